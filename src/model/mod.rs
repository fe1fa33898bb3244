//! Plain values: what is simulated, where, and for how long. Nothing here steps a cell.

pub(crate) mod area;
pub(crate) mod automaton;
pub(crate) mod grid;
pub(crate) mod isa;
pub(crate) mod number;
pub(crate) mod profile;
pub(crate) mod range;
pub(crate) mod rule;
pub(crate) mod schedule;
pub(crate) mod settings;
pub(crate) mod soup;
pub(crate) mod species;
pub mod stats;
pub(crate) mod surface;
pub(crate) mod table;
pub(crate) mod topology;
pub(crate) mod transform;
