//! Questions about a tree, answered once for each distinct node.

use super::answers::Answers;
use super::geometry::Axis;
use super::node::{LEAF_LEVEL, Level, NodeId, Tree};
use super::store::Store;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::grid::low_bits;
use crate::model::topology::{Rect, Size, Spans, moved};
use num_bigint::{BigInt, BigUint, Sign};
use num_traits::ToPrimitive;
use std::ops::Range;

/// The highest level whose population always fits in 64 bits.
const SMALL_LEVEL: Level = 31;

type DeadBounds = Answers<(NodeId, Spans), Option<Spans>>;

impl Store {
    /// The counts of high squares are long numbers, so those are not kept.
    pub fn population(&self, tree: Tree) -> BigUint {
        let (level, counts) = (tree.level.min(SMALL_LEVEL), &mut Answers::new(self.budget()));
        let mut totals = self.count_cells(&tree.id, level..=tree.level, 1, |&id, copies, totals| {
            totals[0] += copies * self.small_population(id, level, counts);
        });
        totals.remove(0)
    }

    fn small_population(&self, id: NodeId, level: Level, counts: &mut Answers<NodeId, u64>) -> u64 {
        if level == LEAF_LEVEL {
            return self.square(id).population().into();
        }
        counts.recall(id).unwrap_or_else(|question| {
            let quadrants = self.quadrants(id).0.into_iter().filter(|&quadrant| !self.is_empty(quadrant, level - 1));
            let total = quadrants.map(|quadrant| self.small_population(quadrant, level - 1, counts)).sum();
            counts.answer(question, total)
        })
    }

    /// The least rectangle around the dead cells of a finite grid.
    pub fn dead_bounds(&self, tree: Tree, size: Size) -> Option<Rect> {
        let (corner, side, grid) = (tree.near_corner(), 1i64 << tree.level, [0, 1].map(|axis| size.span(axis)));
        let own = moved(grid.clone(), corner.map(|at| -at)).map(|span| span.start.max(0)..span.end.min(side));
        let inside = self.dead_within(tree.id, tree.level, own, &mut Answers::new(self.budget()));
        // Whatever of the grid lies beyond the tree is dead.
        let beyond = [0, 1].into_iter().flat_map(|axis| {
            [grid[axis].start..corner[axis], corner[axis] + side..grid[axis].end]
                .into_iter()
                .filter(|span| !span.is_empty())
                .map(move |span| if axis == 0 { [span, size.span(1)] } else { [size.span(0), span] })
        });
        inside.map(|spans| moved(spans, corner)).into_iter().chain(beyond).reduce(hull).map(Rect::of_spans)
    }

    /// Both the `part` that is looked at and the answer are reckoned from the square's north-west cell.
    fn dead_within(&self, id: NodeId, level: Level, part: Spans, known: &mut DeadBounds) -> Option<Spans> {
        if part.iter().any(Range::is_empty) {
            return None;
        }
        if self.is_empty(id, level) {
            return Some(part);
        }
        if level == LEAF_LEVEL {
            let columns = low_bits(part[0].end as usize) ^ low_bits(part[0].start as usize);
            let dead = part[1].clone().map(|y| (y, !u64::from(self.square(id).row(y as usize)) & columns));
            let row = |(y, dead): (i64, u64)| [dead.trailing_zeros().into()..i64::from(dead.ilog2()) + 1, y..y + 1];
            return dead.filter(|&(_, dead)| dead != 0).map(row).reduce(hull);
        }
        known.recall((id, part.clone())).unwrap_or_else(|question| {
            let half = 1 << (level - 1);
            let quadrants = (0..).zip(self.quadrants(id).0).filter_map(|(quadrant, id)| {
                let corner = [quadrant % 2 * half, quadrant / 2 * half];
                let own = moved(part.clone(), corner.map(|at| -at)).map(|span| span.start.max(0)..span.end.min(half));
                self.dead_within(id, level - 1, own, known).map(|spans| moved(spans, corner))
            });
            let all = quadrants.reduce(hull);
            known.answer(question, all)
        })
    }

    /// The least rectangle around the live cells, if there are any.
    pub fn bounds(&self, tree: Tree) -> Option<Rect> {
        if self.is_empty(tree.id, tree.level) {
            return None;
        }
        let start = [0, 1].map(|axis| tree.origin[axis] - tree.radius() + self.margin(tree, axis, 0));
        let end = [0, 1].map(|axis| tree.origin[axis] + tree.radius() - self.margin(tree, axis, 1));
        Some(Rect::between(start, end))
    }

    pub fn bounds_of_all(&self, trees: &[Tree]) -> Option<Rect> {
        trees.iter().filter_map(|&tree| self.bounds(tree)).reduce(|all, next| all.union(&next))
    }

    pub fn is_alive(&self, tree: Tree, cell: &[BigInt; 2]) -> bool {
        // Most cells are near, and long numbers would take most of the time.
        let near = |axis: usize| cell[axis].to_i64().map(|at| at.wrapping_sub(tree.near_corner()[axis]) as u64);
        if tree.level < 62
            && let (Some(x), Some(y)) = (near(0), near(1))
        {
            return (x | y) >> tree.level == 0
                && self.is_alive_at(tree, [x, y].map(|at| move |bit| at >> bit & 1 == 1));
        }
        let offsets = [0, 1].map(|axis| (&cell[axis] - tree.origin[axis] + tree.radius()).into_parts());
        offsets.iter().all(|(sign, at)| *sign != Sign::Minus && at.bits() <= tree.level.into())
            && self.is_alive_at(tree, offsets.each_ref().map(|(_, at)| |bit: Level| at.bit(bit.into())))
    }

    /// Given each bit of a cell's offsets from the tree's corner.
    fn is_alive_at(&self, tree: Tree, [x, y]: [impl Fn(Level) -> bool; 2]) -> bool {
        let quadrant = |level: Level| usize::from(x(level)) + 2 * usize::from(y(level));
        let leaf = (LEAF_LEVEL..tree.level).rev().fold(tree.id, |id, level| self.quadrants(id).0[quadrant(level)]);
        let [x, y] = [x, y].map(|bit| (0..LEAF_LEVEL).map(|level| usize::from(bit(level)) << level).sum::<usize>());
        self.square(leaf).row(y) >> x & 1 == 1
    }

    /// The empty columns or rows at the near (0) or far (1) side of a tree that is not empty.
    fn margin(&self, tree: Tree, axis: Axis, side: usize) -> BigInt {
        let (mut outermost, mut margin) = (vec![tree.id], BigUint::ZERO);
        for level in (LEAF_LEVEL..tree.level).rev() {
            let half = |half: usize| -> Vec<NodeId> {
                let quadrants = outermost.iter().flat_map(|&id| self.quadrants(id).0.into_iter().enumerate());
                quadrants
                    .filter(|&(index, id)| index >> axis & 1 == half && !self.is_empty(id, level))
                    .map(|(_, id)| id)
                    .collect()
            };
            let outer = half(side);
            margin.set_bit(level.into(), outer.is_empty());
            outermost = if outer.is_empty() { half(1 - side) } else { outer };
            outermost.sort_unstable();
            outermost.dedup();
        }
        let used = outermost.iter().fold(0, |used, &leaf| used | occupied(self.square(leaf), axis));
        (margin + if side == 0 { used.trailing_zeros() } else { used.leading_zeros() }).into()
    }
}

fn hull(a: Spans, b: Spans) -> Spans {
    [0, 1].map(|axis| a[axis].start.min(b[axis].start)..a[axis].end.max(b[axis].end))
}

/// The columns or the rows of a leaf that have live cells.
fn occupied(square: &Square, axis: Axis) -> u32 {
    (0..SQUARE_SIDE)
        .fold(0, |used, y| used | if axis == 0 { square.row(y) } else { u32::from(square.row(y) != 0) << y })
}
