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

mod result;
mod universe;

pub(crate) use universe::Universe;
