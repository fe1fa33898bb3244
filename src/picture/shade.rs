//! What lies beneath each pixel.

use super::Snapshot;
use super::squares::{AllLayers, OneLayer, Squares, is_blank};
use crate::quadtree::{LEAF_LEVEL, Level, Subject, Tree, descend};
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
    /// The commonest live state, or 0 if all are dead. Beneath a pixel over 32 cells wide, under a rule with over three
    /// states, it is the commonest of those of its quarters.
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
        let (cells, coding) = (&*self.moment.cells, self.system.automaton.coding());
        debug_assert!(cells.trees.iter().all(|tree| tree.is_centred()));
        if !coding.has_layer_for_each_state() {
            return descend(cells.trees[0].level, || {
                Painter::shades(AllLayers::new(cells, coding), &cells.trees, viewport)
            });
        }
        let mut layers = cells
            .trees
            .iter()
            .zip(1..)
            .map(|(&tree, state)| Painter::shades(OneLayer { cells, state }, &[tree], viewport));
        let mut shades = layers.next().unwrap_or_default();
        let mut most = Vec::from_iter(
            shades.iter().take(if coding.states > 2 { usize::MAX } else { 0 }).map(|shade| shade.density),
        );
        for layer in layers {
            for ((shade, most), Shade { state, density }) in shades.iter_mut().zip(&mut most).zip(layer) {
                shade.density += density;
                if density > *most {
                    (*most, shade.state) = (density, state);
                }
            }
        }
        shades
    }
}

struct Painter<'a, S> {
    squares: S,
    viewport: &'a Viewport,
    shades: Vec<Shade>,
}

impl<'a, S: Squares<'a>> Painter<'a, S> {
    fn shades(squares: S, trees: &[Tree], viewport: &'a Viewport) -> Vec<Shade> {
        let mut painter = Self { squares, viewport, shades: vec![Shade::default(); viewport.width * viewport.height] };
        painter.draw_far(S::Id::root(trees), trees[0].level, -trees[0].radius());
        painter.shades
    }

    /// Descends through the levels where positions may be of any size. Only four squares of each can be in view.
    fn draw_far(&mut self, root: S::Id, level: Level, corner: BigInt) {
        let &Viewport { ref x, ref y, zoom, width, height } = self.viewport;
        let mut squares = vec![(root, level, [corner.clone(), corner])];
        while let Some((id, level, corner)) = squares.pop() {
            let cells = self.squares.cells();
            for (quadrant, id) in
                id.quadrants_by(|id| cells.quadrants(id)).into_iter().enumerate().filter(|(_, id)| !is_blank(cells, id))
            {
                let corner = [0, 1].map(|axis| &corner[axis] + (BigInt::from(quadrant >> axis & 1) << (level - 1)));
                let pixel = [(&corner[0], x), (&corner[1], y)].map(|(at, origin)| (at >> zoom) - (origin >> zoom));
                let pixel_levels = (level - 1).saturating_sub(zoom);
                let side = BigInt::from(1) << pixel_levels;
                if pixel.iter().zip([width, height]).any(|(at, length)| *at >= length.into() || -at >= side) {
                    continue;
                }
                match pixel.each_ref().map(BigInt::to_i64) {
                    [Some(x), Some(y)] if pixel_levels <= NEAR_LEVELS => self.draw(&id, level - 1, [x, y]),
                    _ => squares.push((id, level - 1, corner)),
                }
            }
        }
    }

    /// Draws a square whose north-west cell is beneath pixel (x, y).
    fn draw(&mut self, id: &S::Id, level: Level, [x, y]: [i64; 2]) {
        let &Viewport { zoom, width, height, .. } = self.viewport;
        let side = 1i64 << level.saturating_sub(zoom);
        if x >= width as i64 || y >= height as i64 || x + side <= 0 || y + side <= 0 {
            return;
        }
        let Self { squares, shades, .. } = self;
        let mut add = |[dx, dy]: [usize; 2], Shade { state, density }| {
            let (x, y) = ((x + dx as i64) as usize, (y + dy as i64) as usize);
            if x < width && y < height {
                let old = &mut shades[y * width + x];
                *old = Shade {
                    state: if density > old.density { state } else { old.state },
                    density: old.density + density,
                };
            }
        };
        let cells = squares.cells();
        if is_blank(cells, id) {
        } else if level <= zoom {
            let Shade { state, density } = squares.shade(id);
            add(
                [0, 0],
                Shade { state, density: (density * 0.25f32.powf((zoom - level) as f32)).max(f32::MIN_POSITIVE) },
            );
        } else if level == LEAF_LEVEL {
            squares.for_each_pixel(id, zoom, add);
        } else {
            for (quadrant, id) in (0..).zip(&id.quadrants_by(|id| cells.quadrants(id))) {
                self.draw(id, level - 1, [x + quadrant % 2 * (side / 2), y + quadrant / 2 * (side / 2)]);
            }
        }
    }
}
