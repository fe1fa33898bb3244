//! The space that a pattern lives in, and rectangles of it. x grows eastwards and y southwards.

use super::grid::Grid;
use super::surface::Surface;
use num_bigint::{BigInt, BigUint};
use std::ops::Range;

/// A move east and south.
pub(crate) type Shift = [BigInt; 2];

/// The space that a pattern lives in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// Endless in every direction.
    #[default]
    Plane,
    /// A rectangle whose opposite edges are joined.
    Torus(Size),
    /// A rectangle beyond which nothing lives.
    Bounded(Size),
    /// Any other of Golly's grids.
    Surface(Surface),
}

/// The sides of a finite grid, each from 1 to 2^40. Its north-west cell is (-floor(width / 2), -floor(height / 2)).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    width: u64,
    height: u64,
}

/// A rectangle of cells.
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

/// What lies beyond the edges of a bitmap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edges {
    /// The cells at the opposite edge.
    Joined,
    /// Empty space in which nothing is born.
    Walled,
}

impl Topology {
    /// The endless plane has no edges, so any will do for a bitmap that its cells do not reach the edges of.
    pub(crate) fn edges(self) -> Edges {
        if self.has_walls() { Edges::Walled } else { Edges::Joined }
    }

    /// The sides of the grid, unless either is endless.
    pub fn size(&self) -> Option<Size> {
        let [width, height] = self.sides();
        Some(Size { width: width?, height: height? })
    }

    /// The part of a rectangle that lies on the grid, if any does.
    pub fn clip(&self, rect: &Rect) -> Option<Rect> {
        self.across(rect).intersection(rect)
    }

    /// The grid, but along an endless side only as much of it as a rectangle spans.
    pub(crate) fn across(self, rect: &Rect) -> Rect {
        let (mut start, mut end, grid) = (rect.start(), rect.end(), self.area());
        for axis in (0..2).filter(|&axis| self.sides()[axis].is_some()) {
            (start[axis], end[axis]) = (grid.start[axis].into(), grid.end[axis].into());
        }
        Rect::between(start, end)
    }
}

/// The columns and the rows of a rectangle that is near the origin.
pub(crate) type Spans = [Range<i64>; 2];

pub(crate) fn moved([across, down]: Spans, [x, y]: [i64; 2]) -> Spans {
    [across.start + x..across.end + x, down.start + y..down.end + y]
}

impl Size {
    const LONGEST_SIDE: u64 = 1 << 40;

    /// # Errors
    /// If a side is 0 or over 2^40.
    pub fn new(width: u64, height: u64) -> crate::Result<Self> {
        if [width, height].iter().all(|side| (1..=Self::LONGEST_SIDE).contains(side)) {
            return Ok(Self { width, height });
        }
        Err(crate::Error::invalid(format!("a grid of {width} x {height} is impossible: each side is from 1 to 2^40")))
    }

    /// The number of columns.
    pub fn width(self) -> u64 {
        self.width
    }

    /// The number of rows.
    pub fn height(self) -> u64 {
        self.height
    }

    /// The cells that the grid covers.
    pub fn rect(self) -> Rect {
        let [x, y] = self.corner();
        Rect::new(x, y, self.width, self.height)
    }

    pub(crate) fn bitmap_bytes(self) -> u64 {
        Grid::bytes_for(self.sides())
    }

    /// Sides that do not fit are too long for any bitmap.
    pub(crate) fn bitmap_sides(self) -> [usize; 2] {
        self.sides().map(|side| usize::try_from(side).unwrap_or(usize::MAX))
    }

    pub(crate) fn sides(self) -> [u64; 2] {
        [self.width, self.height]
    }

    pub(crate) fn corner(self) -> [i64; 2] {
        self.sides().map(|side| -((side / 2) as i64))
    }

    /// Its columns (0) or rows (1).
    pub(crate) fn span(self, axis: usize) -> Range<i64> {
        self.corner()[axis]..self.corner()[axis] + self.sides()[axis] as i64
    }
}

impl Rect {
    /// The move that centres it, as a finite grid is.
    pub(crate) fn centring(&self) -> Shift {
        [(&self.x, &self.width), (&self.y, &self.height)].map(|(start, side)| -BigInt::from(side / 2u32) - start)
    }

    /// The rectangle whose north-west cell is (x, y).
    pub fn new(
        x: impl Into<BigInt>,
        y: impl Into<BigInt>,
        width: impl Into<BigUint>,
        height: impl Into<BigUint>,
    ) -> Self {
        Self { x: x.into(), y: y.into(), width: width.into(), height: height.into() }
    }

    /// The rectangle from `start` up to, but not including, `end`, which is not before it.
    pub(crate) fn between([x, y]: [BigInt; 2], [right, bottom]: [BigInt; 2]) -> Self {
        Self { width: (right - &x).into_parts().1, height: (bottom - &y).into_parts().1, x, y }
    }

    pub(crate) fn of_spans([across, down]: Spans) -> Self {
        Self::new(across.start, down.start, across.end.abs_diff(across.start), down.end.abs_diff(down.start))
    }

    /// The bits of its farthest coordinate.
    pub(crate) fn reach(&self) -> u64 {
        self.start().iter().chain(&self.end()).map(BigInt::bits).max().unwrap_or(0)
    }

    /// Fails if the rectangle is empty, or absurdly far or large.
    pub(crate) fn check(&self) -> crate::Result<()> {
        if self.reach() > crate::model::number::MOST_BITS + 4 {
            return Err(crate::Error::too_large("a rectangle must lie within 2^4096 cells of the origin"));
        }
        self.intersection(self).map(|_| ()).ok_or_else(|| crate::Error::invalid("a rectangle must be at least 1 x 1"))
    }

    /// Whether it is cheaper to read as a bitmap than as a tree.
    pub(crate) fn is_small(&self) -> bool {
        const MOST_CELLS: u32 = 1 << 22;
        (&self.width + 63u32) * &self.height <= MOST_CELLS.into()
    }

    pub(crate) fn small_sides(&self) -> [usize; 2] {
        [&self.width, &self.height].map(|side| side.try_into().expect("it is small"))
    }

    pub(crate) fn start(&self) -> [BigInt; 2] {
        [self.x.clone(), self.y.clone()]
    }

    /// The column and the row just beyond the rectangle.
    pub(crate) fn end(&self) -> [BigInt; 2] {
        [&self.x + BigInt::from(self.width.clone()), &self.y + BigInt::from(self.height.clone())]
    }

    pub(crate) fn grown(&self, margin: u64) -> Self {
        Self::new(&self.x - margin, &self.y - margin, &self.width + 2 * margin, &self.height + 2 * margin)
    }

    /// The cells that are in both, if there are any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let ([right, bottom], [other_right, other_bottom]) = (self.end(), other.end());
        let start = [(&self.x).max(&other.x).clone(), (&self.y).max(&other.y).clone()];
        let end = [right.min(other_right), bottom.min(other_bottom)];
        (start[0] < end[0] && start[1] < end[1]).then(|| Self::between(start, end))
    }

    /// The least rectangle that holds both.
    pub fn union(&self, other: &Self) -> Self {
        let ([right, bottom], [other_right, other_bottom]) = (self.end(), other.end());
        let start = [(&self.x).min(&other.x).clone(), (&self.y).min(&other.y).clone()];
        Self::between(start, [right.max(other_right), bottom.max(other_bottom)])
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.union(other) == *self
    }
}
