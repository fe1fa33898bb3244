//! The runs of live cells in a tree, in reading order, without a bitmap.

use super::answers::Answers;
use super::node::{LEAF_LEVEL, Level, NodeId, Tree};
use super::stack::descend;
use super::store::Store;
use crate::error::Result;
use crate::kernel::SQUARE_SIDE;
use crate::memory::{Budget, Buffer};
use crate::model::grid::set_bits;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// Live cells side by side, with a dead one at each end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CellRun {
    pub y: u64,
    pub x: u64,
    pub length: u64,
}

/// Copies of one square, side by side.
#[derive(Clone, Copy)]
struct Stretch {
    x: u64,
    copies: u64,
    id: NodeId,
}

impl Store {
    /// Visits each run, placed relative to `origin`. All must lie within 2^63 cells east and south of that: positions
    /// are reckoned modulo 2^64, so that the height of the tree does not matter.
    pub fn for_each_run(
        &self,
        tree: Tree,
        origin: &[BigInt; 2],
        budget: &Budget,
        mut visit: impl FnMut(CellRun) -> Result<()>,
    ) -> Result<()> {
        let corner = tree.corner();
        let wrapped = |axis: usize| ((&corner[axis] - &origin[axis]) & BigInt::from(u64::MAX)).to_u64();
        let [x, y] = [0, 1].map(|axis| wrapped(axis).expect("it was masked"));
        let mut strips = vec![(tree.level, y, Buffer::collect([Stretch { x, copies: 1, id: tree.id }], budget)?)];
        while let Some((level, y, strip)) = strips.pop() {
            if level == LEAF_LEVEL {
                (0..SQUARE_SIDE).try_for_each(|row| self.visit_row(&strip, y, row, &mut visit))?;
                continue;
            }
            for (half, y) in [(1, y.wrapping_add(1u64.unbounded_shl(level - 1))), (0, y)] {
                let strip = self.half_strip(&strip, level - 1, half)?;
                strips.extend((!strip.is_empty()).then_some((level - 1, y, strip)));
            }
        }
        Ok(())
    }

    /// The squares of `level` in the north (0) or south (1) half of a strip, without the empty ones.
    fn half_strip(&self, strip: &Buffer<Stretch>, level: Level, half: usize) -> Result<Buffer<Stretch>> {
        let (side, mut halves) = (1u64.unbounded_shl(level), Buffer::<Stretch>::new(strip.budget()));
        let mut push = |x: u64, copies, id| match halves.last_mut() {
            _ if self.is_empty(id, level) => Ok(()),
            Some(last) if last.id == id && last.x.wrapping_add(last.copies * side) == x => {
                last.copies += copies;
                Ok(())
            }
            _ => halves.push(Stretch { x, copies, id }),
        };
        for &Stretch { x, copies, id } in strip.iter() {
            let pair = self.quadrants(id).0.as_chunks::<2>().0[half];
            if pair[0] == pair[1] {
                push(x, 2 * copies, pair[0])?;
            } else {
                (0..2 * copies)
                    .try_for_each(|index| push(x.wrapping_add(index * side), 1, pair[index as usize % 2]))?;
            }
        }
        Ok(halves)
    }

    fn visit_row(
        &self,
        leaves: &[Stretch],
        top: u64,
        row: usize,
        visit: &mut impl FnMut(CellRun) -> Result<()>,
    ) -> Result<()> {
        const SIDE: u64 = SQUARE_SIDE as u64;
        let (y, mut open) = (top.wrapping_add(row as u64), None::<CellRun>);
        let mut add = |x: u64, length| match &mut open {
            Some(run) if run.x + run.length == x => {
                run.length += length;
                Ok(())
            }
            _ => open.replace(CellRun { y, x, length }).map_or(Ok(()), &mut *visit),
        };
        for &Stretch { x, copies, id } in leaves {
            match self.square(id).row(row) {
                0 => {}
                u32::MAX => add(x, copies * SIDE)?,
                cells => {
                    for left in (0..copies).map(|copy| x.wrapping_add(copy * SIDE)) {
                        let (firsts, lasts) = (cells & !(cells << 1), cells & !(cells >> 1));
                        for (first, last) in set_bits(firsts.into()).zip(set_bits(lasts.into())) {
                            add(left.wrapping_add(first as u64), (last + 1 - first) as u64)?;
                        }
                    }
                }
            }
        }
        open.map_or(Ok(()), visit)
    }

    /// How many runs there are, up to `u64::MAX`.
    pub fn count_runs(&self, tree: Tree) -> u64 {
        descend(tree.level, || {
            self.run_starts([self.known_empty(tree.level), tree.id], &mut Answers::new(self.budget()))
        })
    }

    /// The runs that start in a square, given the square to its west.
    fn run_starts(&self, pair @ [west, id]: [NodeId; 2], memo: &mut Answers<[NodeId; 2], u64>) -> u64 {
        if id.is_leaf() {
            let (west, cells) = (self.square(west), self.square(id));
            let starts = |y| cells.row(y) & !(cells.row(y) << 1 | west.row(y) >> (SQUARE_SIDE - 1));
            return (0..SQUARE_SIDE).map(|y| u64::from(starts(y).count_ones())).sum();
        }
        memo.recall(pair).unwrap_or_else(|question| {
            let (beside, [nw, ne, sw, se]) = (self.quadrants(west).0, self.quadrants(id).0);
            let mut count = 0u64;
            for pair in [[beside[1], nw], [nw, ne], [beside[3], sw], [sw, se]] {
                count = count.saturating_add(self.run_starts(pair, memo));
            }
            memo.answer(question, count)
        })
    }
}
