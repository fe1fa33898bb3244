//! The *engines*, which are the ways of advancing cells. They all give the same cells, but each is fastest on a
//! different kind of pattern. No engine knows another: `planner` chooses between them, and moves the cells across.
//!
//! | engine | is best for | its cost follows |
//! |---|---|---|
//! | `hashlife` | patterns that repeat themselves in space or time | the squares that it has not seen before |
//! | `dense` | chaos | the area |
//! | `tiles` | ash, ships and guns, and cells that are read often | the area that is changing |
//! | `islands` | a torus on which every part oscillates, but the whole does not repeat | the periods of the parts |
//! | `gpu` | chaos on a large grid | the area |
//!
//! To learn Hashlife, start with `hashlife/textbook.rs`. The other engines take on what Hashlife is bad at, and can be
//! read in any order. Every engine holds *stored* cells, which are those that differ from the background, so empty
//! space is all zeros under every rule. They leave the rule itself to `kernel`.
//!
//! `planner/runners/mod.rs` lists the steps for adding an engine.

pub(crate) mod dense;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
pub(crate) mod hashlife;
pub(crate) mod islands;
pub(crate) mod tiles;
