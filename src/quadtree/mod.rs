//! Cells as a hash-consed quadtree, and every operation on such trees but advancing them.
//!
//! Equal squares are the same node. Comparing squares is therefore comparing ids, a repetitive pattern takes little
//! room, and a recursion that remembers its answer for each node costs what the distinct nodes cost.
//!
//! Nearly all the time goes to cache misses in the node table. So a node is 20 bytes, leaves are large enough for
//! SIMD, and nodes can be looked up in batches, whose misses overlap. Read `node` and `store` first.

mod answers;
mod arena;
mod bitmap;
mod builder;
mod collect;
mod convert;
mod copies;
mod counters;
mod fingerprint;
mod forest;
mod frozen;
mod geometry;
mod hand;
mod interner;
mod landmarks;
mod lattice;
mod layers;
mod likeness;
mod lineage;
mod marks;
mod measure;
mod memo;
mod node;
mod overlay;
mod pins;
#[cfg(test)]
mod races;
mod recent;
mod room;
mod runs;
mod sample;
mod sift;
mod spread;
mod stack;
mod store;
mod table;
mod word;

pub(crate) use answers::{Answers, Unanswered};
pub(crate) use arena::prefetch;
pub(crate) use builder::{Builder, LONGEST_EXTENT};
pub(crate) use collect::MOST_LIVE;
pub(crate) use convert::{Bottom, Converter};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use forest::Forest;
pub(crate) use frozen::{Frozen, Walk};
pub(crate) use geometry::Keep;
pub(crate) use hand::{Hand, Kit, Reader};
pub(crate) use layers::{Layered, States, Subject, states_of};
pub(crate) use node::{BLOCK_LEVEL, Jump, LEAF_LEVEL, Level, NodeId, Quad, Question, Tree};
pub(crate) use overlay::Overlay;
pub(crate) use pins::{FrozenPins, Pin};
pub(crate) use room::Full;
pub(crate) use runs::CellRun;
pub(crate) use stack::{SAFE_LEVELS, descend};
pub(crate) use store::Store;
pub(crate) use word::Company;
