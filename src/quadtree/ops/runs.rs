//! Listing the runs of live cells in a tree in reading order, without a bitmap. This is how RLE is written.
//!
//! The tree is cut into a north and a south *strip*, and so is each of those, until the strips are one leaf high. A
//! strip keeps a list of its squares. If there is no room for that list, the strip borrows the list of a strip that
//! contains it, and finds its own squares within those each time that they are wanted.

use super::answers::Answers;
use super::layers::{Layered, SquareId};
use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use crate::kernel::SQUARE_SIDE;
use crate::model::bitmap::set_bits;
use crate::model::states::LayerCoding;
use crate::quadtree::node::{LEAF_LEVEL, Level, NodeId, Tree};
use crate::quadtree::recursion::descend;
use crate::quadtree::store::Store;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use std::rc::Rc;

const SIDE: u64 = SQUARE_SIDE as u64;
/// A strip's list may always have `SHORT_LIST` bytes. It may have more while `LISTS_IN_ROOM` times its size is free.
const SHORT_LIST: usize = 16 << 10;
const LISTS_IN_ROOM: u64 = 4;

/// Cells in one state that lie side by side in a row, and cannot be extended at either end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CellRun {
    pub y: u64,
    pub x: u64,
    pub length: u64,
}

/// Copies of one square, side by side.
struct Stretch<S> {
    x: u64,
    copies: u64,
    id: S,
}

/// The squares of one level that lie in one row of such squares, and are not empty.
struct Strip<S> {
    level: Level,
    top: u64,
    /// The strip's own squares if `depth` is 0, and otherwise the squares that are `depth` levels above them.
    list: Rc<BudgetVec<Stretch<S>>>,
    depth: Level,
    /// For each of those levels, a bit that is set if the strip lies in the south half. Bit 0 is for the lowest level.
    halves: u64,
}

/// Joins pieces of runs that touch and have the same state, and passes each run to `visit` once it is whole.
struct Joiner<F> {
    open: Option<(CellRun, u8)>,
    visit: F,
}

impl<F: FnMut(CellRun, u8) -> Result<()>> Joiner<F> {
    #[inline]
    fn add(&mut self, next: CellRun, state: u8) -> Result<()> {
        match &mut self.open {
            Some((run, own)) if (run.x + run.length, run.y, *own) == (next.x, next.y, state) => {
                run.length += next.length;
                Ok(())
            }
            open => open.replace((next, state)).map_or(Ok(()), |(run, state)| (self.visit)(run, state)),
        }
    }

    fn finish(mut self) -> Result<()> {
        self.open.map_or(Ok(()), |(run, state)| (self.visit)(run, state))
    }
}

impl Store {
    /// Visits each run, with its position relative to `origin`. All the runs must lie within 2^63 cells to the east and
    /// south of that. Positions are reckoned modulo 2^64, so that the height of the tree does not matter.
    pub fn for_each_run(
        &self,
        tree: Tree,
        origin: &[BigInt; 2],
        budget: &Budget,
        mut visit: impl FnMut(CellRun) -> Result<()>,
    ) -> Result<()> {
        let mut runs = Joiner { open: None, visit: |run, _| visit(run) };
        self.for_each_leaf_row(
            &[tree],
            origin,
            budget,
            #[inline(always)]
            |&Stretch { x, copies, id }, y, row| match self.square(id).row(row) {
                0 => Ok(()),
                u32::MAX => runs.add(CellRun { y, x, length: copies * SIDE }, 1),
                cells => (0..copies).map(|copy| x.wrapping_add(copy * SIDE)).try_for_each(|left| {
                    let (firsts, lasts) = (cells & !(cells << 1), cells & !(cells >> 1));
                    set_bits(firsts.into()).zip(set_bits(lasts.into())).try_for_each(|(first, last)| {
                        let (x, length) = (left.wrapping_add(first as u64), (last + 1 - first) as u64);
                        runs.add(CellRun { y, x, length }, 1)
                    })
                }),
            },
        )?;
        runs.finish()
    }

    /// Visits each run of some aligned layers with its state, as [`Self::for_each_run`] does for one layer.
    pub fn for_each_run_of_states(
        &self,
        layers: &[Tree],
        coding: LayerCoding,
        origin: &[BigInt; 2],
        budget: &Budget,
        visit: impl FnMut(CellRun, u8) -> Result<()>,
    ) -> Result<()> {
        let mut runs = Joiner { open: None, visit };
        self.for_each_leaf_row(layers, origin, budget, |&Stretch::<Layered> { x, copies, ref id }, y, row| {
            let (mut states, words) = ([0; SQUARE_SIDE], id.iter().map(|&leaf| u64::from(self.square(leaf).row(row))));
            coding.decode(words.clone(), &mut states);
            match words.fold(0, |any, word| any | word) {
                0 => Ok(()),
                _ if states == [states[0]; SQUARE_SIDE] => runs.add(CellRun { y, x, length: copies * SIDE }, states[0]),
                cells => (0..copies).map(|copy| x.wrapping_add(copy * SIDE)).try_for_each(|left| {
                    set_bits(cells).try_for_each(|at| {
                        runs.add(CellRun { y, x: left.wrapping_add(at as u64), length: 1 }, states[at])
                    })
                }),
            }
        })?;
        runs.finish()
    }

    /// Visits each row of each stretch of leaves in reading order, with the row's y and its number within the leaf.
    fn for_each_leaf_row<S: SquareId>(
        &self,
        layers: &[Tree],
        origin: &[BigInt; 2],
        budget: &Budget,
        mut visit: impl FnMut(&Stretch<S>, u64, usize) -> Result<()>,
    ) -> Result<()> {
        let corner = layers[0].corner();
        let wrapped = |axis: usize| ((&corner[axis] - &origin[axis]) & BigInt::from(u64::MAX)).to_u64();
        let [x, top] = [0, 1].map(|axis| wrapped(axis).expect("it was masked"));
        let list = BudgetVec::collect([Stretch { x, copies: 1, id: S::root(layers) }], budget)?.into();
        let mut strips = vec![Strip { level: layers[0].level, top, list, depth: 0, halves: 0 }];
        while let Some(strip) = strips.pop() {
            let Strip { level, top, ref list, depth, halves } = strip;
            if level == LEAF_LEVEL {
                for (row, y) in (0..SQUARE_SIDE).map(|row| (row, top.wrapping_add(row as u64))) {
                    match depth {
                        0 => list.iter().try_for_each(
                            #[inline(always)]
                            |leaves| visit(leaves, y, row),
                        )?,
                        _ => self.for_each_stretch(&strip, &mut |leaves| visit(leaves, y, row))?,
                    }
                }
                continue;
            }
            let (level, depth) = (level - 1, depth + 1);
            for (half, top) in [(1, top.wrapping_add(1u64.unbounded_shl(level))), (0, top)] {
                let half = Strip { level, top, list: Rc::clone(list), depth, halves: halves << 1 | half };
                match self.list(&half) {
                    Ok(list) if list.is_empty() => {}
                    Ok(list) => strips.push(Strip { list: list.into(), depth: 0, halves: 0, ..half }),
                    Err(_) if depth < u64::BITS => strips.push(half),
                    Err(over_limit_error) => return Err(over_limit_error),
                }
            }
        }
        Ok(())
    }

    /// Returns the list of a strip's own squares, or fails if that would take too much of the memory that is left.
    fn list<S: SquareId>(&self, strip: &Strip<S>) -> Result<BudgetVec<Stretch<S>>> {
        let (side, budget) = (1u64.unbounded_shl(strip.level), strip.list.budget());
        let mut list = BudgetVec::<Stretch<S>>::new(budget);
        self.for_each_stretch(strip, &mut |&Stretch { x, copies, ref id }| {
            if let Some(last) =
                list.last_mut().filter(|last| last.id == *id && last.x.wrapping_add(last.copies * side) == x)
            {
                last.copies += copies;
                return Ok(());
            }
            let bytes = size_of_val(&list[..]);
            if list.len().is_power_of_two() && bytes > SHORT_LIST && !budget.has_room(LISTS_IN_ROOM * bytes as u64) {
                return Err(budget.over_limit_error(budget.claimed() + bytes as u64));
            }
            list.push(Stretch { x, copies, id: id.clone() })
        })?;
        Ok(list)
    }

    /// Visits the squares of a strip from west to east.
    #[inline]
    fn for_each_stretch<S: SquareId>(
        &self,
        strip: &Strip<S>,
        visit: &mut impl FnMut(&Stretch<S>) -> Result<()>,
    ) -> Result<()> {
        strip.list.iter().try_for_each(|stretch| match strip.depth {
            0 => visit(stretch),
            depth => self.for_each_part(stretch, depth, strip, visit),
        })
    }

    /// Visits the squares of a strip that lie within a stretch of squares that are `depth` levels higher.
    fn for_each_part<S: SquareId>(
        &self,
        &Stretch { x, copies, ref id }: &Stretch<S>,
        depth: Level,
        strip: &Strip<S>,
        visit: &mut impl FnMut(&Stretch<S>) -> Result<()>,
    ) -> Result<()> {
        let (depth, quadrants) = (depth - 1, id.quadrants(self));
        let (level, pair) = (strip.level + depth, &quadrants[2 * (strip.halves >> depth & 1) as usize..][..2]);
        let mut go_down = |x, copies, id: &S| match (Stretch { x, copies, id: id.clone() }) {
            _ if id.is_blank(self, level) => Ok(()),
            part if depth == 0 => visit(&part),
            part => self.for_each_part(&part, depth, strip, visit),
        };
        if pair[0] == pair[1] {
            return go_down(x, 2 * copies, &pair[0]);
        }
        let side = 1u64.unbounded_shl(level);
        (0..2 * copies).try_for_each(|index| go_down(x.wrapping_add(index * side), 1, &pair[index as usize % 2]))
    }

    /// Returns the number of runs in a tree, or `u64::MAX` if there are more.
    pub fn count_runs(&self, tree: Tree) -> u64 {
        descend(tree.level, || {
            self.run_starts([self.known_empty(tree.level), tree.id], &mut Answers::new(self.budget()))
        })
    }

    /// Returns the number of runs that start in the square `id`, given the square to its `west`.
    fn run_starts(&self, pair @ [west, id]: [NodeId; 2], memo: &mut Answers<[NodeId; 2], u64>) -> u64 {
        if self.is_leaf(id) {
            let (west, cells) = (self.square(west), self.square(id));
            let starts = |y| cells.row(y) & !(cells.row(y) << 1 | west.row(y) >> (SQUARE_SIDE - 1));
            return (0..SQUARE_SIDE).map(|y| u64::from(starts(y).count_ones())).sum();
        }
        memo.recall(pair).unwrap_or_else(|unanswered| {
            let (beside, [nw, ne, sw, se]) = (self.quadrants(west).0, self.quadrants(id).0);
            let mut count = 0u64;
            for pair in [[beside[1], nw], [nw, ne], [beside[3], sw], [sw, se]] {
                count = count.saturating_add(self.run_starts(pair, memo));
            }
            memo.answer(unanswered, count)
        })
    }
}
