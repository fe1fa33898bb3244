//! Rectangles and displacements whose coordinates may be of any size.

use super::number::MOST_BITS;
use crate::base::error::{Error, Result};
use num_bigint::{BigInt, BigUint};
use std::ops::Range;

/// A displacement east and south.
pub(crate) type Shift = [BigInt; 2];

/// A rectangle with 64-bit coordinates, as its range of columns and its range of rows.
pub(crate) type Spans = [Range<i64>; 2];

/// Returns the columns and rows moved `x` cells east and `y` cells south.
pub(crate) fn moved([across, down]: Spans, [x, y]: [i64; 2]) -> Spans {
    [across.start + x..across.end + x, down.start + y..down.end + y]
}

/// A rectangle of cells, whose position and sides may be of any size. x grows eastwards and y southwards.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rect {
    /// The westmost column.
    pub x: BigInt,
    /// The northmost row.
    pub y: BigInt,
    /// The number of columns.
    pub width: BigUint,
    /// The number of rows.
    pub height: BigUint,
}

impl Rect {
    /// Returns the shift that centres the rectangle on the origin, as a finite grid is centred.
    pub(crate) fn centring(&self) -> Shift {
        [(&self.x, &self.width), (&self.y, &self.height)].map(|(start, side)| -BigInt::from(side / 2u32) - start)
    }

    /// Returns the rectangle whose north-west cell is (x, y).
    pub fn new(
        x: impl Into<BigInt>,
        y: impl Into<BigInt>,
        width: impl Into<BigUint>,
        height: impl Into<BigUint>,
    ) -> Self {
        Self { x: x.into(), y: y.into(), width: width.into(), height: height.into() }
    }

    /// Returns the rectangle from (x, y) up to, but not including, (right, bottom). Neither side may be negative.
    pub(crate) fn between([x, y]: [BigInt; 2], [right, bottom]: [BigInt; 2]) -> Self {
        Self { width: (right - &x).into_parts().1, height: (bottom - &y).into_parts().1, x, y }
    }

    pub(crate) fn of_spans([across, down]: Spans) -> Self {
        Self::new(across.start, down.start, across.end.abs_diff(across.start), down.end.abs_diff(down.start))
    }

    /// Returns the number of bits in the magnitude of the coordinate that is farthest from the origin.
    pub(crate) fn coordinate_bits(&self) -> u64 {
        self.start().iter().chain(&self.end()).map(BigInt::bits).max().unwrap_or(0)
    }

    /// Fails if the rectangle is empty, or if it extends far beyond the limit on coordinates.
    pub(crate) fn check(&self) -> Result<()> {
        if self.coordinate_bits() > MOST_BITS + 4 {
            return Err(Error::too_large("a rectangle must lie within 2^4096 cells of the origin"));
        }
        self.intersection(self).map(|_| ()).ok_or_else(|| Error::invalid("a rectangle must be at least 1 x 1"))
    }

    /// Returns whether the rectangle is small enough that reading its cells as a bitmap is cheaper than as a tree.
    pub(crate) fn is_small(&self) -> bool {
        const MOST_CELLS: u32 = 1 << 22;
        (&self.width + 63u32) * &self.height <= MOST_CELLS.into()
    }

    /// Returns the width and the height as plain integers. Panics if either does not fit.
    pub(crate) fn usize_sides(&self) -> [usize; 2] {
        [&self.width, &self.height].map(|side| side.try_into().expect("it is small"))
    }

    /// Returns the north-west cell.
    pub(crate) fn start(&self) -> [BigInt; 2] {
        [self.x.clone(), self.y.clone()]
    }

    /// Returns the column and the row just beyond the south-east cell.
    pub(crate) fn end(&self) -> [BigInt; 2] {
        [&self.x + BigInt::from(self.width.clone()), &self.y + BigInt::from(self.height.clone())]
    }

    /// Returns the rectangle with `margin` cells added on every side.
    pub(crate) fn grown(&self, margin: u64) -> Self {
        Self::new(&self.x - margin, &self.y - margin, &self.width + 2 * margin, &self.height + 2 * margin)
    }

    /// Returns the cells that are in both rectangles, or `None` if there are none.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let ([right, bottom], [other_right, other_bottom]) = (self.end(), other.end());
        let start = [(&self.x).max(&other.x).clone(), (&self.y).max(&other.y).clone()];
        let end = [right.min(other_right), bottom.min(other_bottom)];
        (start[0] < end[0] && start[1] < end[1]).then(|| Self::between(start, end))
    }

    /// Returns the smallest rectangle that contains both.
    pub fn union(&self, other: &Self) -> Self {
        let ([right, bottom], [other_right, other_bottom]) = (self.end(), other.end());
        let start = [(&self.x).min(&other.x).clone(), (&self.y).min(&other.y).clone()];
        Self::between(start, [right.max(other_right), bottom.max(other_bottom)])
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.union(other) == *self
    }
}
