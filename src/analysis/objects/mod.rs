//! Still lifes, oscillators and spaceships on the plane, as short lists of cells. Nothing here uses a tree or an
//! engine.
//!
//! An *orbit* is every phase of some cells that come back, perhaps in another place. A *census* divides a whole pattern
//! into orbits, and proves that none will ever disturb another. Each orbit is then taken apart into *objects*, which
//! are named by their apgcodes. Read `cells.rs`, `orbit.rs` and `census_taker.rs` first.
//!
//! | file | job |
//! |---|---|
//! | `cells.rs` | lists of cells, and stepping them |
//! | `orbit.rs` | the phases of cells that come back |
//! | `census_taker.rs` | divides a pattern into orbits |
//! | `census.rs` | the result, and what follows from it |
//! | `box_tree.rs` | finds the pairs of orbits that ever come close |
//! | `collisions.rs` | proves that those pairs do not disturb each other |
//! | `separation.rs` | takes an orbit apart into objects |
//! | `apgcode.rs` | names an object |
//! | `disjoint_sets.rs` | union-find |

mod apgcode;
mod box_tree;
mod cells;
mod census;
mod census_taker;
mod collisions;
mod disjoint_sets;
mod orbit;
mod separation;

pub(crate) use apgcode::{EMPTY_APGCODE, SizeLimit, apgcode, oversized_apgcode};
pub(crate) use cells::{Cell, ListRule, clusters, moved};
pub(crate) use census::Census;
pub(crate) use census_taker::{CensusLimits, CensusTaker, MOST_BYTES_PER_CELL};
pub(crate) use disjoint_sets::DisjointSets;
pub(crate) use orbit::{BYTES_PER_CELL, LARGEST_ORBIT, Orbit, largest_orbit};
