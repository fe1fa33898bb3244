//! Hashlife: advancing a quadtree by remembering what each of its squares becomes.
//!
//! Nothing in Life travels faster than one cell a generation. So a square of side 2^n decides what its own centre, of
//! half that side, will be 2^(n-2) generations later, whatever lies outside it. That future centre is the square's
//! *RESULT*. It can be put together from the RESULTs of smaller squares, and each node remembers its own. Equal squares
//! are the same node (see [`crate::quadtree`]), so what has happened once, anywhere, is never worked out again.
//!
//! **Read `textbook.rs` first.** It is the whole algorithm in about a hundred lines, and needs no other file. Then read
//! `result.rs` beside it. That has the same steps under the same names, and is made fast in four ways:
//!
//! | | the textbook | this engine | see |
//! |---|---|---|---|
//! | the recursion ends at | 4 x 4 cells, for one generation | 64 x 64 cells, for 16, in SIMD | `base_case/` |
//! | each step works on | one square | a batch, so that cache misses overlap | `batch.rs`, `steps.rs` |
//! | the memo is | a hash map | one word in each node | `memo.rs` |
//! | the work is done by | one thread | every core | `sharing.rs`, `threads.rs` |
//!
//! A *jump* advances a pattern by 2^k generations. It surrounds the pattern with whatever lies beyond the edges of its
//! grid, takes one RESULT, and removes the surroundings again. A jump either *lands* or leaves the cells as they were.
//! One RESULT serves every rule: only the leaves and the base case differ.
//!
//! | file | what it holds |
//! |---|---|
//! | **The algorithm** | |
//! | `textbook.rs` | plain Hashlife, which the tests also use as an oracle |
//! | `result.rs` | the recursion |
//! | `steps.rs` | its steps: nine squares, their centres, four squares, join, and the base case |
//! | `batch.rs` | the stack of ids on which those steps work |
//! | `base_case/` | stepping a block, for each family of rules |
//! | `memo.rs` | where a RESULT is remembered, for a full jump and for a short one |
//! | **Threads** | |
//! | `jump_thread.rs` | all that one thread has while it works on a jump |
//! | `sharing.rs` | how threads share out the squares of a batch |
//! | `checkpoint.rs` | when a thread must stop |
//! | `threads.rs` | starting and restarting the threads until the RESULT is found |
//! | **Whole jumps** | |
//! | `engine.rs`, `interface.rs` | [`Hashlife::jump`], and the types that its caller needs |
//! | `surround.rs` | tori, walls and other grids |
//! | `pace.rs` | how long a jump to make |
//! | `litter.rs` | collecting early, when a series of huge jumps makes little but garbage |
//! | **Additions** | |
//! | `mosaic/` | leaving out the upper levels of the recursion, where no square is used twice |
//! | `streams.rs`, `traffic.rs` | StreamLife, for streams of spaceships that pass each other |
//! | `watched_box.rs` | noticing whether any cell lived in a box during a jump |
//! | `reuse/` | recording the look-ups, to forecast what a memory limit would cost |

mod base_case;
mod batch;
mod checkpoint;
mod engine;
mod interface;
mod jump_thread;
mod litter;
mod memo;
mod mosaic;
mod pace;
mod result;
pub(crate) mod reuse;
mod sharing;
mod steps;
mod streams;
mod surround;
#[cfg(test)]
mod tests;
#[cfg(any(test, doc))]
mod textbook;
mod threads;
mod traffic;
mod watched_box;

pub(crate) use base_case::{BaseCase, Bits, LayeredBits, Patches, SmallLeaves};
pub(crate) use engine::Hashlife;
pub(crate) use interface::{JumpContext, JumpError, JumpMode, ThreadChoice};
pub(crate) use pace::FIRST_JUMP;
pub(crate) use streams::{can_use_streamlife, two_way_share};
pub(crate) use surround::{LONGEST_RANGE, longest_jump, pieces, tiling};
