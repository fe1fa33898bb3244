//! Questions about a pattern that are answered by running it back and forth: how it repeats, and what it is.
//!
//! Every question is a method of [`Search`], which borrows a simulation, saves and restores its states as it needs, and
//! at the end puts the simulation back as it was. Read `search.rs` first, and then `period_finder.rs` or `identify.rs`.
//!
//! | file | job |
//! |---|---|
//! | `search.rs` | runs a simulation back and forth, and compares its states |
//! | `period_finder.rs` | looks for a multiple of the period |
//! | `period.rs` | proves that multiple, and finds the least period and the transient |
//! | `region.rs` | observes the period of the cells in a box |
//! | `identify.rs` | finds out what a pattern is, with the help of the files below |
//! | `identity.rs` | the answer that `identify.rs` gives |
//! | `ash.rs`, `far_apart.rs` | the lifespan and the objects of a pattern that has settled |
//! | `growth.rs` | what a series of populations suggests |
//! | `emission.rs` | what a gun or a puffer makes |
//! | `cell_list.rs` | converts a simulation's cells to the lists that `objects/` works on |
//! | `objects/` | still lifes, oscillators and spaceships as lists of cells, with no tree and no engine |

mod ash;
mod cell_list;
mod emission;
mod far_apart;
mod growth;
mod identify;
mod identity;
mod period_finder;

pub(crate) mod objects;
mod period;
mod region;
mod search;

pub use identity::{Evidence, Field, Identity, IdentityKind, Object};
pub use period::{Period, PeriodKind};
pub(crate) use search::Search;
