//! [`Stepper`] steps any automaton, and this folder also has the loops for those that are not circuits.
//!
//! A circuit is stepped on bitmaps, by the stepper's [`Kernel`](super::Kernel). A rule table, or a rule that counts
//! over a long range, is stepped on a [`ByteGrid`], which has a byte for each cell. Each such step reads a rectangle
//! and writes all of it but a margin as wide as the range. The new cells start at index 0, so they move north-west:
//!
//! ```text
//!   current              next
//!   . . . . . .          A B C D ? ?
//!   . a b c d .   -->    E F G H ? ?      A is the next state of a, and so on.
//!   . e f g h .          ? ? ? ? ? ?      The bytes marked ? are garbage.
//!   . . . . . .          ? ? ? ? ? ?
//! ```
//!
//! | file | job |
//! |---|---|
//! | `stepper.rs` | [`Stepper`], which picks the loop for an automaton. Read it first |
//! | `byte_grid.rs` | rows of bytes, and their buffers |
//! | `stages.rs`, `table.rs` | a rule table's decision diagram as a few plain tables, and the loop for those |
//! | `masks.rs` | the slower loop for a rule table that is kept as a list of transitions |
//! | `range.rs` | the loop for a long range |
//! | `patches.rs` | Hashlife's base case for rule tables |
//! | `blocks.rs` | its base case for the other rules that are not two states on 3 x 3 cells |

mod blocks;
mod byte_grid;
mod masks;
mod patches;
mod range;
mod stages;
mod stepper;
mod table;

pub(crate) use byte_grid::ByteGrid;
pub(crate) use patches::PATCH_SIDE;
pub(crate) use stepper::{Scratch, Stepper};
