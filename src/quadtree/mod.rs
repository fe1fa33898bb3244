//! Cells as a hash-consed quadtree, and every operation on such trees except advancing them.
//!
//! A square of *level* n has sides of 2^n cells. A square of level 5 is a *leaf*, which is a bitmap of 32 x 32 cells.
//! Any larger square is a *node*, which holds the ids of its four *quadrants*:
//!
//! ```text
//!   +------+------+
//!   |  nw  |  ne  |       x grows to the east, and y to the south.
//!   +------+------+       A square of level 6 has four leaves, and is called a block.
//!   |  sw  |  se  |
//!   +------+------+
//! ```
//!
//! The tree is *hash-consed*: before a leaf or a node is made, a hash table is asked whether an equal one exists. So
//! equal squares always have the same id, which has three consequences. Two squares are compared by comparing two
//! integers. A repetitive pattern takes little memory. And a recursion that remembers its answer for each id takes time
//! in proportion to the distinct nodes, however many cells they stand for. Hashlife (`engines::hashlife`) is one such
//! recursion, and so is nearly everything in `ops`.
//!
//! Read `node.rs` first, and then `store`. Each entry in this table uses only those above it.
//!
//! | file | what it holds |
//! |---|---|
//! | `node.rs` | levels, ids, quadrants and trees, as plain values |
//! | `query.rs` | query nodes, which give a memo to things that are not squares |
//! | `recursion.rs` | enough stack for trees that are thousands of levels high |
//! | `store/` | the memory in which leaves and nodes live, its hash tables, its threads and its garbage collector |
//! | `ops/` | moving, cutting, combining, measuring, reading and copying trees |
//! | `forest.rs` | a store together with its roots, which can therefore collect garbage |
//! | `builder.rs` | making trees from the runs of cells in a file |
//! | `shifts/` | finding out whether one pattern is another in a different place |

mod builder;
mod forest;
mod node;
mod ops;
mod query;
mod recursion;
mod shifts;
mod store;

pub(crate) use builder::{Builder, LONGEST_EXTENT};
pub(crate) use forest::Forest;
pub(crate) use node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
pub(crate) use ops::{
    Answers, CellRun, ConvertBottom, Converter, Frozen, FrozenPins, Keep, Layered, LiveCells, Overlay, SquareId,
    States, Unanswered, states_of,
};
pub(crate) use query::{Jump, Query};
pub(crate) use recursion::{SAFE_LEVELS, descend};
pub(crate) use shifts::Fingerprint;
pub(crate) use store::{MOST_LIVE, Pin, Reader, Store, StoreFull, StoreUsage, ThreadCache, ThreadStore, prefetch};
