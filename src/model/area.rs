//! Rectangles near the origin, and the eight ways to turn or flip one.

use super::grid::set_bits;
use super::topology::{Rect, Spans};
use std::ops::Neg;

/// The cells from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub start: [i64; 2],
    pub end: [i64; 2],
}

impl Area {
    #[inline]
    pub fn new([x, y]: [i64; 2], [width, height]: [usize; 2]) -> Self {
        Self { start: [x, y], end: [x + width as i64, y + height as i64] }
    }

    #[inline]
    pub fn sides(self) -> [usize; 2] {
        [(self.end[0] - self.start[0]) as usize, (self.end[1] - self.start[1]) as usize]
    }

    pub fn cells(self) -> u64 {
        self.sides().map(|side| side as u64).iter().product()
    }

    #[inline]
    pub fn moved(self, [dx, dy]: [i64; 2]) -> Self {
        Self { start: [self.start[0] + dx, self.start[1] + dy], end: [self.end[0] + dx, self.end[1] + dy] }
    }

    /// As it is seen from a cell.
    #[inline]
    pub fn from(self, [x, y]: [i64; 2]) -> Self {
        self.moved([-x, -y])
    }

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
        self.hull(other) == self
    }

    /// The steps that a king would take from one to the other.
    #[inline]
    pub fn distance(self, other: Self) -> u64 {
        let gap = |axis: usize| (self.start[axis] - other.end[axis]).max(other.start[axis] - self.end[axis]);
        (gap(0).max(gap(1)) + 1).max(0) as u64
    }

    /// The least area that holds both.
    #[inline]
    pub fn hull(self, other: Self) -> Self {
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

/// A turn or a flip about the north-west corner of cell (0, 0): the axes may be swapped, and then each reversed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symmetry {
    pub swaps: bool,
    pub reverses: [bool; 2],
}

impl Symmetry {
    pub const NONE: Self = Self { swaps: false, reverses: [false; 2] };
    pub const QUARTER_TURN: Self = Self { swaps: true, reverses: [true, false] };

    pub fn mirror(axis: usize) -> Self {
        Self { swaps: false, reverses: [axis == 0, axis == 1] }
    }

    pub fn inverse(self) -> Self {
        Self { reverses: self.swapped(self.reverses), ..self }
    }

    #[inline]
    fn swapped<T>(self, [x, y]: [T; 2]) -> [T; 2] {
        if self.swaps { [y, x] } else { [x, y] }
    }

    /// What becomes of a direction, or of a point between cells.
    #[inline]
    pub fn of_offset<T: Neg<Output = T>>(self, offset: [T; 2]) -> [T; 2] {
        let [x, y] = self.swapped(offset);
        [if self.reverses[0] { -x } else { x }, if self.reverses[1] { -y } else { y }]
    }

    /// What becomes of a cell of a square that is turned in its place.
    #[inline]
    pub fn within(self, cell: [usize; 2], side: usize) -> [usize; 2] {
        let cell = self.swapped(cell);
        [0, 1].map(|axis| if self.reverses[axis] { side - 1 - cell[axis] } else { cell[axis] })
    }

    #[inline]
    pub fn of_area(self, area: Area) -> Area {
        let ([left, top], [right, bottom]) = (self.of_offset(area.start), self.of_offset(area.end));
        Area { start: [left.min(right), top.min(bottom)], end: [left.max(right), top.max(bottom)] }
    }
}

/// A symmetry, and then a move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Motion {
    pub symmetry: Symmetry,
    pub shift: [i64; 2],
}

impl Motion {
    /// The one that puts an area on another.
    pub fn between(from: Area, to: Area, symmetry: Symmetry) -> Self {
        Self { symmetry, shift: to.from(symmetry.of_area(from).start).start }
    }

    #[inline]
    pub fn of_area(self, area: Area) -> Area {
        self.symmetry.of_area(area).moved(self.shift)
    }

    /// Visits what becomes of up to 64 cells from one eastwards, as such rows.
    #[inline]
    pub fn for_each_row(self, [x, y]: [i64; 2], cells: u64, mut visit: impl FnMut([i64; 2], u64)) {
        if self.symmetry.swaps {
            set_bits(cells).for_each(|bit| visit(self.of_area(Area::new([x + bit as i64, y], [1; 2])).start, 1));
        } else if cells != 0 {
            let width = cells.ilog2() + 1;
            let cells = if self.symmetry.reverses[0] { cells.reverse_bits() >> (64 - width) } else { cells };
            visit(self.of_area(Area::new([x, y], [width as usize, 1])).start, cells);
        }
    }

    #[inline]
    pub fn inverse(self) -> Self {
        let symmetry = self.symmetry.inverse();
        let [x, y] = symmetry.of_offset(self.shift);
        Self { symmetry, shift: [-x, -y] }
    }
}
