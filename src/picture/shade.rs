//! What lies beneath each pixel.

use super::Snapshot;
use crate::kernel::SQUARE_SIDE;
use crate::model::grid::{low_bits, set_bits};
use crate::quadtree::{Frozen, LEAF_LEVEL, Level, NodeId};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// The brightness of a pixel with a single live cell among any number, so that a lone glider stays visible.
const DIMMEST: f32 = 0.4;
/// A square of up to 2 to this power pixels, near the viewport, has coordinates that fit in 64 bits.
const NEAR_LEVELS: Level = 40;

/// A rectangle of pixels laid over the cells. Pixels are aligned to multiples of their own side.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Viewport {
    /// A column beneath the westmost pixels.
    pub x: BigInt,
    /// A row beneath the northmost pixels.
    pub y: BigInt,
    /// The side of a pixel is 2^`zoom` cells.
    pub zoom: u32,
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
}

impl Viewport {
    /// The pixels from the one over cell (x, y), with 2^`zoom` cells to the side of each.
    pub fn new(x: impl Into<BigInt>, y: impl Into<BigInt>, zoom: u32, width: usize, height: usize) -> Self {
        Self { x: x.into(), y: y.into(), zoom, width, height }
    }
}

/// The cells beneath one pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shade {
    /// The commonest live state, or 0 if all are dead.
    pub state: u8,
    /// The share that are alive. It is above zero if any is.
    pub density: f32,
}

impl Shade {
    pub(super) fn brightness(self) -> f32 {
        DIMMEST + (1.0 - DIMMEST) * self.density.sqrt()
    }
}

impl Snapshot {
    /// The pixels of a viewport, in reading order.
    pub fn shades(&self, viewport: &Viewport) -> Vec<Shade> {
        let (cells, pixels) = (&self.moment.cells, viewport.width * viewport.height);
        let (mut shades, mut most) = (vec![Shade::default(); pixels], vec![0.0; pixels]);
        for (tree, state) in cells.trees.iter().zip(1..) {
            let mut layer = Layer { cells, viewport, densities: vec![0.0; pixels] };
            debug_assert!(tree.is_centred());
            layer.draw_far(tree.id, tree.level, -tree.radius());
            for ((shade, most), density) in shades.iter_mut().zip(&mut most).zip(layer.densities) {
                shade.density += density;
                if density > *most {
                    (*most, shade.state) = (density, state);
                }
            }
        }
        shades
    }
}

struct Layer<'a> {
    cells: &'a Frozen,
    viewport: &'a Viewport,
    densities: Vec<f32>,
}

impl Layer<'_> {
    /// Descends through the levels where positions may be of any size. Only four squares of each can be in view.
    fn draw_far(&mut self, root: NodeId, level: Level, corner: BigInt) {
        let &Viewport { ref x, ref y, zoom, width, height } = self.viewport;
        let mut squares = vec![(root, level, [corner.clone(), corner])];
        while let Some((id, level, corner)) = squares.pop() {
            for (quadrant, id) in
                self.cells.quadrants(id).0.into_iter().enumerate().filter(|&(_, id)| self.cells.density(id) > 0.0)
            {
                let corner = [0, 1].map(|axis| &corner[axis] + (BigInt::from(quadrant >> axis & 1) << (level - 1)));
                let pixel = [(&corner[0], x), (&corner[1], y)].map(|(at, origin)| (at >> zoom) - (origin >> zoom));
                let pixel_levels = (level - 1).saturating_sub(zoom);
                let side = BigInt::from(1) << pixel_levels;
                if pixel.iter().zip([width, height]).any(|(at, length)| *at >= length.into() || -at >= side) {
                    continue;
                }
                match pixel.each_ref().map(BigInt::to_i64) {
                    [Some(x), Some(y)] if pixel_levels <= NEAR_LEVELS => self.draw(id, level - 1, [x, y]),
                    _ => squares.push((id, level - 1, corner)),
                }
            }
        }
    }

    /// Draws a square whose north-west cell is beneath pixel (x, y).
    fn draw(&mut self, id: NodeId, level: Level, [x, y]: [i64; 2]) {
        let &Viewport { zoom, width, height, .. } = self.viewport;
        let side = 1i64 << level.saturating_sub(zoom);
        if x >= width as i64 || y >= height as i64 || x + side <= 0 || y + side <= 0 {
            return;
        }
        let density = self.cells.density(id);
        if density == 0.0 {
        } else if level <= zoom {
            self.add([x, y], (density * 0.25f32.powf((zoom - level) as f32)).max(f32::MIN_POSITIVE));
        } else if level == LEAF_LEVEL {
            let (square, cell) = (self.cells.square(id), 0.25f32.powi(zoom as i32));
            for (row, cells) in (0..SQUARE_SIDE).map(|row| (row, u64::from(square.row(row)))) {
                // Spreads each live cell to the first cell of its pixel, so that a pixel is visited once a row.
                let occupied = (0..zoom).fold(cells, |cells, bit| cells | cells >> (1 << bit));
                for first in set_bits(occupied & (u64::MAX / low_bits(1 << zoom))) {
                    let count = (cells >> first & low_bits(1 << zoom)).count_ones();
                    self.add([x + (first >> zoom) as i64, y + (row >> zoom) as i64], count as f32 * cell);
                }
            }
        } else {
            for (quadrant, id) in (0..).zip(self.cells.quadrants(id).0) {
                self.draw(id, level - 1, [x + quadrant % 2 * (side / 2), y + quadrant / 2 * (side / 2)]);
            }
        }
    }

    fn add(&mut self, [x, y]: [i64; 2], density: f32) {
        let &Viewport { width, height, .. } = self.viewport;
        if (x as usize) < width && (y as usize) < height {
            self.densities[y as usize * width + x as usize] += density;
        }
    }
}
