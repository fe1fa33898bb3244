//! Cells as a hash-consed quadtree, and every operation on such trees but advancing them.

mod arena;
mod bitmap;
mod builder;
pub(crate) mod collect;
mod counters;
mod frozen;
pub(crate) mod geometry;
mod interner;
pub(crate) mod likeness;
mod measure;
pub(crate) mod node;
mod recent;
mod runs;
pub(crate) mod stack;
pub(crate) mod store;
mod table;

pub(crate) use builder::{Builder, LONGEST_EXTENT};
pub(crate) use frozen::Frozen;
pub(crate) use likeness::Shift;
pub(crate) use node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
pub(crate) use runs::Run;
pub(crate) use store::{Map, Store, digest, new_map};
