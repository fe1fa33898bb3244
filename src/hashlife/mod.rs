//! Hashlife: two ideas, and what it takes to make them fast.
//!
//! **Hash-consing.** The cells are a quadtree in which equal squares are the same node. Comparing squares is comparing
//! ids, and a repetitive pattern takes little room.
//!
//! **Memoised RESULT.** Nothing travels faster than one cell a generation, so a square of side 2^n fixes its own
//! central half 2^(n-2) generations on. That is its RESULT. It is made from the RESULTs of smaller squares, and each
//! node remembers its own.
//!
//! Nearly all the time goes to cache misses in the node table. So a node is 20 bytes, leaves are large enough for
//! SIMD, and RESULT works on batches of nodes, whose misses can overlap.
//!
//! Read `node`, `store` and `result` first. Cells are stored as differences from the background, so empty space stays
//! empty under every rule, B0 included.

mod arena;
mod bitmap;
mod builder;
mod collect;
mod counters;
mod frozen;
mod geometry;
mod interner;
mod likeness;
mod measure;
mod node;
mod recent;
mod result;
mod runs;
mod stack;
mod store;
mod table;
mod universe;

pub(crate) use builder::{Builder, LONGEST_EXTENT};
pub(crate) use frozen::Frozen;
pub(crate) use likeness::Shift;
pub(crate) use node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
pub(crate) use runs::Run;
pub(crate) use store::{Map, Store, digest, new_map};
pub(crate) use universe::Universe;
