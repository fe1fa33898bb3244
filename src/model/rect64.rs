//! Rectangles with 64-bit coordinates, and the rigid motions that carry one onto another.
//!
//! The engines use these in their loops, where the big integers of a [`Rect`] would be too slow. Here and throughout
//! the crate, a pair is `[x, y]`, and an *axis* is an index into one: 0 for east and 1 for south.

use super::symmetry::Symmetry;

use super::bitmap::set_bits;
use super::rect::{Rect, Spans};

/// The rectangle of cells from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rect64 {
    pub start: [i64; 2],
    pub end: [i64; 2],
}

impl Rect64 {
    /// Returns the rectangle whose north-west cell is (x, y).
    #[inline]
    pub fn new([x, y]: [i64; 2], [width, height]: [usize; 2]) -> Self {
        Self { start: [x, y], end: [x + width as i64, y + height as i64] }
    }

    #[inline]
    pub fn sides(self) -> [usize; 2] {
        [(self.end[0] - self.start[0]) as usize, (self.end[1] - self.start[1]) as usize]
    }

    /// Returns the number of cells.
    pub fn cell_count(self) -> u64 {
        self.sides().map(|side| side as u64).iter().product()
    }

    #[inline]
    pub fn moved(self, [dx, dy]: [i64; 2]) -> Self {
        Self { start: [self.start[0] + dx, self.start[1] + dy], end: [self.end[0] + dx, self.end[1] + dy] }
    }

    /// Returns the rectangle in coordinates whose origin is cell (x, y).
    #[inline]
    pub fn relative_to(self, [x, y]: [i64; 2]) -> Self {
        self.moved([-x, -y])
    }

    /// Returns the rectangle with a margin of `by` cells added on every side.
    #[inline]
    pub fn grown(self, by: i64) -> Self {
        Self { start: [self.start[0] - by, self.start[1] - by], end: [self.end[0] + by, self.end[1] + by] }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let start = [self.start[0].max(other.start[0]), self.start[1].max(other.start[1])];
        let end = [self.end[0].min(other.end[0]), self.end[1].min(other.end[1])];
        (start[0] < end[0] && start[1] < end[1]).then_some(Self { start, end })
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// Returns the number of king's moves between the nearest cells of the two rectangles, which is 0 if they overlap.
    #[inline]
    pub fn distance(self, other: Self) -> u64 {
        let gap = |axis: usize| (self.start[axis] - other.end[axis]).max(other.start[axis] - self.end[axis]);
        (gap(0).max(gap(1)) + 1).max(0) as u64
    }

    /// Returns the smallest rectangle that contains both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            start: [self.start[0].min(other.start[0]), self.start[1].min(other.start[1])],
            end: [self.end[0].max(other.end[0]), self.end[1].max(other.end[1])],
        }
    }

    pub fn spans(self) -> Spans {
        [0, 1].map(|axis| self.start[axis]..self.end[axis])
    }

    pub fn rect(self) -> Rect {
        Rect::of_spans(self.spans())
    }
}

impl Symmetry {
    /// Returns the image of a rectangle.
    #[inline]
    pub fn of_area(self, area: Rect64) -> Rect64 {
        let ([left, top], [right, bottom]) = (self.of_offset(area.start), self.of_offset(area.end));
        Rect64 { start: [left.min(right), top.min(bottom)], end: [left.max(right), top.max(bottom)] }
    }
}

/// A rigid motion of the plane: a rotation or a reflection, followed by a shift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RigidMotion {
    pub symmetry: Symmetry,
    pub shift: [i64; 2],
}

impl RigidMotion {
    /// Returns the motion that applies `symmetry`, and then shifts the image of `from` onto `to`.
    pub fn between(from: Rect64, to: Rect64, symmetry: Symmetry) -> Self {
        Self { symmetry, shift: to.relative_to(symmetry.of_area(from).start).start }
    }

    /// Returns the image of a rectangle.
    #[inline]
    pub fn of_area(self, area: Rect64) -> Rect64 {
        self.symmetry.of_area(area).moved(self.shift)
    }

    /// Visits the image of a row of up to 64 `cells` that starts at (x, y). `visit` is given rows in the same form: a
    /// start, and a bit for each cell. If the motion turns rows into columns, each live cell is visited on its own.
    #[inline]
    pub fn for_each_row(self, [x, y]: [i64; 2], cells: u64, mut visit: impl FnMut([i64; 2], u64)) {
        if self.symmetry.swaps {
            set_bits(cells).for_each(|bit| visit(self.of_area(Rect64::new([x + bit as i64, y], [1; 2])).start, 1));
        } else if cells != 0 {
            let width = cells.ilog2() + 1;
            let cells = if self.symmetry.reverses[0] { cells.reverse_bits() >> (64 - width) } else { cells };
            visit(self.of_area(Rect64::new([x, y], [width as usize, 1])).start, cells);
        }
    }

    #[inline]
    pub fn inverse(self) -> Self {
        let symmetry = self.symmetry.inverse();
        let [x, y] = symmetry.of_offset(self.shift);
        Self { symmetry, shift: [-x, -y] }
    }
}
