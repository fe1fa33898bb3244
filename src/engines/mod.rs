//! The ways of advancing cells. No engine knows another, and `planner` chooses between them.
//!
//! | engine | is best for | its cost follows |
//! |---|---|---|
//! | `hashlife` | patterns that repeat themselves in space or time | the squares that it has not seen before |
//! | `dense` | chaos | the area |
//! | `tiles` | ash, ships and guns, and cells that are read often | the area that is changing |
//! | `islands` | a torus on which every part oscillates, but the whole does not repeat | the periods of the parts |
//! | `gpu` | chaos on a large grid | the area |
//!
//! To learn Hashlife, start with `hashlife/textbook.rs`.

pub(crate) mod dense;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
pub(crate) mod hashlife;
pub(crate) mod islands;
pub(crate) mod tiles;
