//! RESULT: the centre of a square, some generations on.
//!
//! This is the recursion of `textbook.rs`, step for step, and that file explains why it works.
//!
//! ```text
//!   +---+---+---+---+
//!   |   |   |   |   |                +---+---+---+
//!   +---1---2---3---+  nine_squares  | 1 | 2 | 3 |  four_squares  +---+---+
//!   |   |   |   |   |     result     +---a---b---+     result     | a | b |
//!   +---4---5---6---+  ----------->  | 4 | 5 | 6 |  ----------->  +---+---+
//!   |   |   |   |   |  (or, if the   +---c---d---+      join      | c | d |
//!   +---7---8---9---+  jump is short | 7 | 8 | 9 |                +---+---+
//!   |   |   |   |   |  nine_centres) +---+---+---+
//!   +---+---+---+---+
//! ```
//!
//! There are three differences to see here. Where the textbook has one square, this has a [`Batch`] of squares of one
//! level. Any step may fail, which means only that the thread must stop for a while (see [`Abort`]). And the recursion
//! is generic over a [`Kind`], so that StreamLife can use it too: for plain Hashlife, `K::apply(self, step, ..)` is
//! just `step(self, ..)`.
//!
//! Two things are kept out of the way. `memo.rs` chooses the word that remembers each RESULT, and `sharing.rs` looks in
//! it, and divides the squares that are still unknown among the threads.

use super::batch::Batch;
use super::checkpoint::Abort;
use super::jump_thread::JumpThread;
use super::steps::{self, Step, four_squares, join, nine_centres, nine_squares};
use crate::quadtree::{BLOCK_LEVEL, Jump, Level, StoreFull};

impl JumpThread<'_> {
    /// Returns the centre of each of the `squares` after the `jump`, or after a full jump if that is shorter.
    pub fn result<K: Kind>(&mut self, squares: Batch, level: Level, jump: Jump) -> Result<Batch, Abort> {
        let jump = jump.within(level);
        self.memoised_result(squares, level, jump, |thread, unknown| K::compute(thread, unknown, level, jump))
    }

    /// Computes the RESULTs of `squares` that are not in the memo.
    pub fn compute<K: Kind>(&mut self, squares: Batch, level: Level, jump: Jump) -> Result<Batch, Abort> {
        if level == BLOCK_LEVEL {
            return Ok(K::base_case(self, squares, jump)?);
        }
        let halfway = if jump.is_full(level) {
            let nine = K::apply(self, nine_squares, squares, level)?;
            self.result::<K>(nine, level - 1, jump)?
        } else {
            K::apply(self, nine_centres, squares, level)?
        };
        let four = K::apply(self, four_squares, halfway, level)?;
        let quadrants = self.result::<K>(four, level - 1, jump)?;
        Ok(K::apply(self, join, quadrants, level)?)
    }
}

/// What the ids in a batch stand for: [`Plain`] squares, or StreamLife's pairs of squares (see `streams.rs`).
pub(super) trait Kind: Sized {
    /// Takes a batch through one `step` of the RESULTs of squares of `level`.
    fn apply(thread: &mut JumpThread, step: Step, batch: Batch, level: Level) -> Result<Batch, StoreFull>;

    /// Returns the central leaf of each of the `blocks` after the `jump`.
    fn base_case(thread: &mut JumpThread, blocks: Batch, jump: Jump) -> Result<Batch, StoreFull>;

    /// Calls [`JumpThread::compute`], unless this kind knows a short cut.
    fn compute(thread: &mut JumpThread, squares: Batch, level: Level, jump: Jump) -> Result<Batch, Abort> {
        thread.compute::<Self>(squares, level, jump)
    }
}

/// Ordinary Hashlife.
pub(super) struct Plain;

impl Kind for Plain {
    fn apply(thread: &mut JumpThread, step: Step, batch: Batch, level: Level) -> Result<Batch, StoreFull> {
        step(thread, batch, level)
    }

    fn base_case(thread: &mut JumpThread, blocks: Batch, jump: Jump) -> Result<Batch, StoreFull> {
        steps::base_case(thread, blocks, jump)
    }
}
