//! Where the recursion ends: stepping a block of four leaves to get its central leaf.
//!
//! ```text
//!   +-------+-------+
//!   |       |       |      Wrong cells creep in from the edges at one cell a generation.
//!   |   +---+---+   |      After 16 generations, they have just not reached the centre
//!   +---+       +---+      of a block of 64 x 64 cells.
//!   |   +---+---+   |
//!   |       |       |
//!   +-------+-------+
//! ```
//!
//! RESULT knows a leaf only by its id, so a family of rules needs nothing more than its own [`BaseCase`]. Between jumps
//! the cells are always layers of bits. For a jump they are *packed* into one tree, whose leaves suit the base case:
//!
//! | file | rules | a leaf is | a block goes |
//! |---|---|---|---|
//! | `bits.rs` | two states | 32 x 32 bits | 16 generations |
//! | `small_leaves.rs` | two states, with the `leaf` setting | 16 x 16 or 8 x 8 bits | 8 or 4 |
//! | `layered.rs` | Generations, History, species, long ranges | 32 x 32 bits of each layer | 16, or fewer |
//! | `patches.rs` | rule tables, and WireWorld | 8 x 8 bytes | 4 |
//!
//! At a longer range, a block goes 16 generations divided by the least power of two that covers the range.
//!
//! The walls around a bounded grid are packed as one more layer, in which no cell can be born. So the blocks that touch
//! a wall are different nodes with memos of their own, and all the others share the memos of the endless plane.
//!
//! Read `interface.rs` and then `bits.rs`. `common.rs` has what several of the base cases need.

mod bits;
mod common;
mod interface;
mod layered;
mod patches;
mod small_leaves;

pub(crate) use bits::Bits;
pub(crate) use interface::BaseCase;
pub(crate) use layered::LayeredBits;
pub(crate) use patches::Patches;
pub(crate) use small_leaves::SmallLeaves;
