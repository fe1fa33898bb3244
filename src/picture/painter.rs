//! Finds the shade of each pixel of a viewport, by descending a snapshot's quadtrees.
//!
//! The descent skips nodes that are empty or out of view, and stops at any node that lies beneath a single pixel. So
//! its cost follows the number of pixels, however many cells there are.

use super::shade_source::{AllLayers, OneLayer, ShadeSource, is_blank};
use super::{Shade, Snapshot, Viewport};
use crate::quadtree::{LEAF_LEVEL, Level, SquareId, Tree, descend};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// A node that is in view, and at most 2 to this power pixels wide, has pixel coordinates that safely fit in 64 bits.
const NEAR_LEVELS: Level = 40;

impl Snapshot {
    /// Returns the shade of each pixel of `viewport`, in reading order. Use this to draw a pattern in a way of your
    /// own.
    pub fn shades(&self, viewport: &Viewport) -> Vec<Shade> {
        let (cells, coding) = (&*self.saved.cells, self.system.automaton.coding());
        debug_assert!(cells.trees.iter().all(|tree| tree.is_centred()));
        if !coding.has_layer_for_each_state() {
            return descend(cells.trees[0].level, || {
                Painter::shades(AllLayers::new(cells, coding), &cells.trees, viewport)
            });
        }
        // Each live state has its own layer. Shade the layers one by one, add up their densities, and give each pixel
        // the state of its densest layer. With only one layer there is no need to remember the greatest densities.
        let mut layers = cells
            .trees
            .iter()
            .zip(1..)
            .map(|(&tree, state)| Painter::shades(OneLayer { cells, state }, &[tree], viewport));
        let mut shades = layers.next().unwrap_or_default();
        let mut greatest = Vec::from_iter(
            shades.iter().take(if coding.states > 2 { usize::MAX } else { 0 }).map(|shade| shade.density),
        );
        for layer in layers {
            for ((shade, greatest), Shade { state, density }) in shades.iter_mut().zip(&mut greatest).zip(layer) {
                shade.density += density;
                if density > *greatest {
                    (*greatest, shade.state) = (density, state);
                }
            }
        }
        shades
    }
}

/// A descent of a quadtree that fills in the shades of a viewport.
struct Painter<'a, S> {
    source: S,
    viewport: &'a Viewport,
    shades: Vec<Shade>,
}

impl<'a, S: ShadeSource<'a>> Painter<'a, S> {
    /// Returns the shades of `viewport`. `trees` are the layers that `source` reads, and are centred on the origin.
    fn shades(source: S, trees: &[Tree], viewport: &'a Viewport) -> Vec<Shade> {
        let mut painter = Self { source, viewport, shades: vec![Shade::default(); viewport.width * viewport.height] };
        painter.draw_far(S::Id::root(trees), trees[0].level, -trees[0].radius());
        painter.shades
    }

    /// Draws a tree whose north-west cell is (corner, corner). This descends through the top levels, where positions
    /// need big integers, and leaves the rest to [`Self::draw`]. At most four nodes of each top level can be in view.
    fn draw_far(&mut self, root: S::Id, level: Level, corner: BigInt) {
        let &Viewport { ref x, ref y, zoom, width, height } = self.viewport;
        let mut pending = vec![(root, level, [corner.clone(), corner])];
        while let Some((id, level, corner)) = pending.pop() {
            let cells = self.source.cells();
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
                    _ => pending.push((id, level - 1, corner)),
                }
            }
        }
    }

    /// Draws a node whose north-west cell is beneath pixel (x, y).
    fn draw(&mut self, id: &S::Id, level: Level, [x, y]: [i64; 2]) {
        let &Viewport { zoom, width, height, .. } = self.viewport;
        let side = 1i64 << level.saturating_sub(zoom);
        if x >= width as i64 || y >= height as i64 || x + side <= 0 || y + side <= 0 {
            return;
        }
        let Self { source, shades, .. } = self;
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
        let cells = source.cells();
        if is_blank(cells, id) {
        } else if level <= zoom {
            let Shade { state, density } = source.shade(id);
            add(
                [0, 0],
                Shade { state, density: (density * 0.25f32.powf((zoom - level) as f32)).max(f32::MIN_POSITIVE) },
            );
        } else if level == LEAF_LEVEL {
            source.for_each_pixel(id, zoom, add);
        } else {
            for (quadrant, id) in (0..).zip(&id.quadrants_by(|id| cells.quadrants(id))) {
                self.draw(id, level - 1, [x + quadrant % 2 * (side / 2), y + quadrant / 2 * (side / 2)]);
            }
        }
    }
}
