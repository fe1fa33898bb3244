//! Reading a tree: its population, its bounding box, and single cells.

use super::answers::Answers;
use super::geometry::Axis;
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::low_bits;
use crate::model::rect::{Rect, Spans, moved};
use crate::model::topology::Size;
use crate::quadtree::node::{LEAF_LEVEL, Level, NodeId, Tree};
use crate::quadtree::store::Store;
use num_bigint::{BigInt, BigUint, Sign};
use num_traits::ToPrimitive;
use std::ops::Range;

/// The highest level whose population always fits in 64 bits.
const SMALL_LEVEL: Level = 31;

/// The memo of populations is started afresh once it is this many times as large as one count needs, unless it has only
/// a few. A larger one is slower to search.
const MOST_GROWTH: usize = 3;
const FEW_POPULATIONS: usize = 1 << 12;
/// It is kept only while there is so much spare memory for each of its bytes.
const ROOM_PER_KEPT_BYTE: u64 = 16;

struct KnownPopulations {
    counts: Answers<NodeId, u64>,
    /// The most answers that one count has added.
    largest_count: usize,
}

type DeadBounds = Answers<(NodeId, Spans), Option<Spans>>;

impl Store {
    /// Returns the number of live cells.
    ///
    /// Small squares are counted from the bottom up, with a memo. The populations of larger ones may be long numbers,
    /// so the levels above are counted from the top down, which holds fewer of them.
    ///
    /// The memo is kept for the next count, since most of a pattern's squares are the same from one stop to the next.
    pub fn population(&self, tree: Tree) -> BigUint {
        let fresh = || Box::new(KnownPopulations { counts: Answers::new(self.budget()), largest_count: 0 });
        let mut known = self.populations.take().unwrap_or_else(fresh);
        let (level, KnownPopulations { counts, largest_count }) = (tree.level.min(SMALL_LEVEL), &mut *known);
        let known_before = counts.len();
        let mut totals = self.count_cells(&tree.id, level..=tree.level, 1, |&id, copies, totals| {
            totals[0] += copies * self.small_population(id, level, counts);
        });
        *largest_count = counts.len().saturating_sub(known_before).max(*largest_count);
        if counts.len() <= FEW_POPULATIONS.max(MOST_GROWTH * *largest_count)
            && self.budget().room() / ROOM_PER_KEPT_BYTE > counts.bytes()
        {
            self.populations.put(known);
        }
        totals.remove(0)
    }

    fn small_population(&self, id: NodeId, level: Level, counts: &mut Answers<NodeId, u64>) -> u64 {
        if level == LEAF_LEVEL {
            return self.square(id).population().into();
        }
        counts.recall(id).unwrap_or_else(|unanswered| {
            let quadrants = self.quadrants(id).0.into_iter().filter(|&quadrant| !self.is_empty(quadrant, level - 1));
            let total = quadrants.map(|quadrant| self.small_population(quadrant, level - 1, counts)).sum();
            counts.answer(unanswered, total)
        })
    }

    /// Returns the smallest rectangle around the dead cells of a finite grid of this `size`, if there are any.
    pub fn dead_bounds(&self, tree: Tree, size: Size) -> Option<Rect> {
        let (corner, side, grid) = (tree.near_corner(), 1i64 << tree.level, [0, 1].map(|axis| size.span(axis)));
        let own = moved(grid.clone(), corner.map(|at| -at)).map(|span| span.start.max(0)..span.end.min(side));
        let inside = self.dead_within(tree.id, tree.level, own, &mut Answers::new(self.budget()));
        // Any part of the grid that lies beyond the tree is dead.
        let beyond = [0, 1].into_iter().flat_map(|axis| {
            [grid[axis].start..corner[axis], corner[axis] + side..grid[axis].end]
                .into_iter()
                .filter(|span| !span.is_empty())
                .map(move |span| if axis == 0 { [span, size.span(1)] } else { [size.span(0), span] })
        });
        inside.map(|spans| moved(spans, corner)).into_iter().chain(beyond).reduce(hull).map(Rect::of_spans)
    }

    /// Returns the smallest box around the dead cells in a `part` of a square. Both the part and the box are measured
    /// from the square's north-west cell.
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
        known.recall((id, part.clone())).unwrap_or_else(|unanswered| {
            let half = 1 << (level - 1);
            let quadrants = (0..).zip(self.quadrants(id).0).filter_map(|(quadrant, id)| {
                let corner = [quadrant % 2 * half, quadrant / 2 * half];
                let own = moved(part.clone(), corner.map(|at| -at)).map(|span| span.start.max(0)..span.end.min(half));
                self.dead_within(id, level - 1, own, known).map(|spans| moved(spans, corner))
            });
            let all = quadrants.reduce(hull);
            known.answer(unanswered, all)
        })
    }

    /// Returns the smallest rectangle around the live cells, if there are any.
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
        // Most cells have small coordinates, and arithmetic on long numbers would take most of the time.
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

    /// Returns whether a cell is alive. `x` and `y` give each bit of its offsets from the tree's north-west cell.
    fn is_alive_at(&self, tree: Tree, [x, y]: [impl Fn(Level) -> bool; 2]) -> bool {
        let quadrant = |level: Level| usize::from(x(level)) + 2 * usize::from(y(level));
        let leaf = (LEAF_LEVEL..tree.level).rev().fold(tree.id, |id, level| self.quadrants(id).0[quadrant(level)]);
        let [x, y] = [x, y].map(|bit| (0..LEAF_LEVEL).map(|level| usize::from(bit(level)) << level).sum::<usize>());
        self.square(leaf).row(y) >> x & 1 == 1
    }

    /// Returns the number of empty columns or rows at the west or north (`side` 0), or at the east or south (`side` 1),
    /// of a tree that is not empty. It follows the outermost squares that are not empty down through the levels.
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

/// Returns the smallest box that holds two others.
fn hull(a: Spans, b: Spans) -> Spans {
    [0, 1].map(|axis| a[axis].start.min(b[axis].start)..a[axis].end.max(b[axis].end))
}

/// Returns a bit for each column (axis 0) or row (axis 1) of a leaf that has a live cell.
fn occupied(square: &LeafBitmap, axis: Axis) -> u32 {
    (0..SQUARE_SIDE)
        .fold(0, |used, y| used | if axis == 0 { square.row(y) } else { u32::from(square.row(y) != 0) << y })
}
