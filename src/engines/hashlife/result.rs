//! RESULT: the centre of a square, some generations on.
//!
//! ```text
//!   +---+---+---+---+
//!   |   |   |   |   |      Nine overlapping blocks of half the side are centred on the crossings.
//!   +---1---2---3---+      Advancing each gives a 3 x 3 grid of quarter-side squares, half-way through the jump.
//!   |   |   |   |   |
//!   +---4---5---6---+      Those regroup into four overlapping blocks: 1245, 2356, 4578 and 5689.
//!   |   |   |   |   |      Advancing each gives the four quadrants of the RESULT.
//!   +---7---8---9---+
//!   |   |   |   |   |      For a shorter jump than the square allows, the first advance just takes centres.
//!   +---+---+---+---+
//! ```
//!
//! Each step works on a batch of squares of one level (see `batch`). Every thread runs this same recursion from the same
//! root, and the memo shares out the work: a thread first computes the squares that nobody has taken on, and then
//! helps with the others, by computing them too. That finds their blocks taken or free in just the same way.

use super::batch::{Batch, Bench, Step};
use super::crew::{Pause, Shift};
use crate::quadtree::{BLOCK_LEVEL, Full, Jump, Level, NodeId, Question};

/// One thread's part in a jump.
pub(super) struct Evolver<'a> {
    pub bench: Bench<'a>,
    pub shift: Shift<'a>,
}

impl Evolver<'_> {
    pub fn result<K: Kind>(&mut self, square: NodeId, level: Level, jump: Jump) -> Result<NodeId, Pause> {
        let squares = self.bench.push(square);
        let results = self.advance::<K>(squares, level, jump)?;
        Ok(self.bench.ids(results)[0])
    }

    /// The RESULT of each square.
    pub fn advance<K: Kind>(&mut self, squares: Batch, level: Level, jump: Jump) -> Result<Batch, Pause> {
        let (jump, wanted) = (jump.within(level), squares.len());
        let question = (!jump.fills(level) || jump.odd).then_some(Question::Result(jump));
        let mut computed = 0;
        let results =
            self.memoised(squares, level, question, &mut computed, |this, new| K::compute(this, new, level, jump));
        // After a pause, the others are asked for again.
        self.bench.hand.count(level, if results.is_ok() { wanted - computed } else { 0 }, computed);
        results
    }

    /// The same, without asking whether it is known.
    pub fn compute<K: Kind>(&mut self, squares: Batch, level: Level, jump: Jump) -> Result<Batch, Pause> {
        if level == BLOCK_LEVEL {
            return Ok(K::base_case(&mut self.bench, squares, jump)?);
        }
        let halfway = if jump.fills(level) {
            let nine = K::apply(&mut self.bench, Bench::overlapping_blocks, squares, level)?;
            self.advance::<K>(nine, level - 1, jump)?
        } else {
            K::apply(&mut self.bench, Bench::centres_of_blocks, squares, level)?
        };
        let four = K::apply(&mut self.bench, Bench::regroup, halfway, level)?;
        let quadrants = self.advance::<K>(four, level - 1, jump)?;
        Ok(K::apply(&mut self.bench, Bench::join, quadrants, level)?)
    }

    /// What each square remembers, in its own memo or in the note of a `question`. Counts those that are `computed`.
    #[inline]
    pub fn memoised(
        &mut self,
        squares: Batch,
        level: Level,
        question: Option<Question>,
        computed: &mut usize,
        mut compute: impl FnMut(&mut Self, Batch) -> Result<Batch, Pause>,
    ) -> Result<Batch, Pause> {
        let memos = question.map_or(Ok(squares.clone()), |question| self.bench.notes(squares, level, question))?;
        let (answers, mut unknown) = self.bench.recall(memos);
        while let Some(memos) = self.bench.take_on(&mut unknown) {
            self.shift.check(memos.len(), level, &mut self.bench)?;
            let squares = if question.is_some() { self.bench.subjects(memos.clone()) } else { memos.clone() };
            let found = compute(self, squares)?;
            *computed += self.shift.note(memos.len(), self.bench.memoise(memos, found));
        }
        Ok(answers)
    }
}

/// What is advanced: [`Plain`] squares, or StreamLife's pairs of them (see `streams`).
pub(super) trait Kind: Sized {
    fn apply<'a>(bench: &mut Bench<'a>, step: Step<'a>, squares: Batch, level: Level) -> Result<Batch, Full>;

    /// The central leaf of each block, a jump on.
    fn base_case(bench: &mut Bench, blocks: Batch, jump: Jump) -> Result<Batch, Full>;

    /// [`Evolver::compute`], unless there is a shorter way.
    fn compute(evolver: &mut Evolver, squares: Batch, level: Level, jump: Jump) -> Result<Batch, Pause> {
        evolver.compute::<Self>(squares, level, jump)
    }
}

pub(super) struct Plain;

impl Kind for Plain {
    fn apply<'a>(bench: &mut Bench<'a>, step: Step<'a>, squares: Batch, level: Level) -> Result<Batch, Full> {
        step(bench, squares, level)
    }

    fn base_case(bench: &mut Bench, blocks: Batch, jump: Jump) -> Result<Batch, Full> {
        bench.step_blocks(blocks, jump)
    }
}
