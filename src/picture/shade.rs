//! A viewport, which lays pixels over the cells, and a shade, which summarises the cells beneath one pixel.

use num_bigint::BigInt;

/// The brightness of a pixel whose live cells are very sparse. It is well above zero, so that a lone glider stays
/// visible.
const DIMMEST: f32 = 0.4;

/// A rectangle of pixels laid over the cells, for [`Snapshot::shades`](crate::Snapshot::shades).
///
/// Each pixel covers a square of 2^`zoom` x 2^`zoom` cells, whose coordinates start at multiples of 2^`zoom`. So `x`
/// and `y` are in effect rounded down to such multiples.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Viewport {
    /// Any column of cells beneath the westmost pixels.
    pub x: BigInt,
    /// Any row of cells beneath the northmost pixels.
    pub y: BigInt,
    /// The side of a pixel is 2^`zoom` cells.
    pub zoom: u32,
    /// The number of pixels across.
    pub width: usize,
    /// The number of pixels down.
    pub height: usize,
}

impl Viewport {
    /// Returns the viewport of `width` by `height` pixels, each 2^`zoom` cells wide, whose first pixel covers cell (x,
    /// y).
    pub fn new(x: impl Into<BigInt>, y: impl Into<BigInt>, zoom: u32, width: usize, height: usize) -> Self {
        Self { x: x.into(), y: y.into(), zoom, width, height }
    }
}

/// A summary of the cells beneath one pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shade {
    /// The commonest live state, or 0 if all the cells are dead.
    ///
    /// It is approximate for a pixel over 32 cells wide under a rule with more than three states, other than a
    /// multi-species world's. There it is the commonest among the states of the pixel's four quarters.
    pub state: u8,
    /// The share of the cells that are alive, from 0 to 1. It is above zero if any cell is alive.
    pub density: f32,
}

impl Shade {
    /// Returns how strongly the state's colour shows against the background, from [`DIMMEST`] to 1.
    pub(super) fn brightness(self) -> f32 {
        DIMMEST + (1.0 - DIMMEST) * self.density.sqrt()
    }
}
