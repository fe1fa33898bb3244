//! Still lifes, oscillators and spaceships on the plane, as short lists of cells.
//!
//! A `shape` steps such a list, and its `orbit` is every phase of one that comes back. A `census` sorts a whole pattern
//! into orbits, and `meetings` proves that those never disturb each other. `separation` takes an orbit apart into
//! objects, each of which has an `apgcode`.

mod apgcode;
mod census;
mod meetings;
mod orbit;
mod separation;
mod sets;
mod shape;

pub(crate) use apgcode::{Length, NOTHING, apgcode, oversized_apgcode};
pub(crate) use census::{Census, Effort, Finder, MOST_BYTES_PER_CELL};
pub(crate) use orbit::{BYTES_PER_CELL, LARGEST_ORBIT, Orbit, largest_orbit};
pub(crate) use sets::Sets;
pub(crate) use shape::{Cell, Physics, clusters, moved};
