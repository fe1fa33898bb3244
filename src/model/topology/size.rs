//! The size of a finite grid, and where such a grid lies.

use crate::base::error::{Error, Result};
use crate::model::bitmap::Bitmap;
use crate::model::rect::Rect;
use std::ops::Range;

/// The width and the height of a finite grid, each from 1 to 2^40.
///
/// The grid is centred on the origin, as in Golly: its north-west cell is (-floor(width / 2), -floor(height / 2)).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub(super) width: u64,
    pub(super) height: u64,
}

impl Size {
    const LONGEST_SIDE: u64 = 1 << 40;

    /// Returns the size with the given sides.
    ///
    /// # Errors
    /// Fails if a side is 0 or over 2^40.
    pub fn new(width: u64, height: u64) -> Result<Self> {
        if [width, height].iter().all(|side| (1..=Self::LONGEST_SIDE).contains(side)) {
            return Ok(Self { width, height });
        }
        Err(Error::invalid(format!("a grid of {width} x {height} is impossible: each side is from 1 to 2^40")))
    }

    /// Returns the number of columns.
    pub fn width(self) -> u64 {
        self.width
    }

    /// Returns the number of rows.
    pub fn height(self) -> u64 {
        self.height
    }

    /// Returns the rectangle of cells that a grid of this size covers.
    pub fn rect(self) -> Rect {
        let [x, y] = self.corner();
        Rect::new(x, y, self.width, self.height)
    }

    /// Returns the bytes of one bitmap of the whole grid.
    pub(crate) fn bitmap_bytes(self) -> u64 {
        Bitmap::bytes_for(self.sides())
    }

    /// Returns the sides for a bitmap of the whole grid. A side that does not fit in a `usize` becomes `usize::MAX`, so
    /// that allocating the bitmap fails.
    pub(crate) fn bitmap_sides(self) -> [usize; 2] {
        self.sides().map(|side| usize::try_from(side).unwrap_or(usize::MAX))
    }

    pub(crate) fn sides(self) -> [u64; 2] {
        [self.width, self.height]
    }

    /// Returns the grid's north-west cell.
    pub(crate) fn corner(self) -> [i64; 2] {
        self.sides().map(|side| -((side / 2) as i64))
    }

    /// Returns the grid's columns if `axis` is 0, or its rows if it is 1.
    pub(crate) fn span(self, axis: usize) -> Range<i64> {
        self.corner()[axis]..self.corner()[axis] + self.sides()[axis] as i64
    }
}
