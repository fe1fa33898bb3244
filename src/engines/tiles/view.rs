//! A read-only view of the present cells, which all the threads share while they write the next generation.

use super::lattice::{Lattice, Place};
use crate::base::hash::FixedHashMap;
use crate::kernel::tile::{HALO, Surroundings, TilePart, TileRows, row};
use crate::model::bitmap::low_bits;
use crate::model::rect64::{Rect64, RigidMotion};

/// The fields of `Tiles` that a pass reads.
#[derive(Clone, Copy)]
pub(super) struct TileView<'a> {
    pub lattice: &'a Lattice,
    pub ids: &'a FixedHashMap<Place, u32>,
    pub places: &'a [Place],
    pub slots: usize,
    pub rows: &'a [TileRows],
    /// The part of each tile that is not empty, now and one pass ago. Both are empty slices if that is not kept.
    pub used: [&'a [TilePart]; 2],
}

impl TileView<'_> {
    #[inline]
    pub fn cells(&self, tile: u32) -> &[TileRows] {
        &self.rows[tile as usize * self.slots..][..self.slots]
    }

    /// Calls `visit` for each tile that appears in `area`, which is an area of the grid's tiling of the plane and so
    /// may lie beyond the grid's edges. The arguments are the tile, its own area, the part of that which appears, and
    /// the motion that takes it to where it appears.
    #[inline]
    pub fn for_each_copy(&self, area: Rect64, mut visit: impl FnMut(u32, Rect64, Rect64, RigidMotion)) {
        self.lattice.topology.for_each_piece(area, |piece, motion| {
            self.lattice.for_each_overlap(piece, |place, own, overlap| {
                self.ids.get(&place).into_iter().for_each(|&tile| visit(tile, own, overlap, motion))
            })
        });
    }

    /// Returns one `layer` of a tile of bits, with its halo. This is slower than following links, but crosses seams.
    pub fn surroundings(&self, tile: u32, layer: usize) -> Surroundings {
        let (area, mut rows) = (self.lattice.area(self.places[tile as usize]).grown(HALO as i64), [0; _]);
        self.for_each_copy(area, |tile, own, overlap @ Rect64 { start: [x, top], end: [_, bottom] }, motion| {
            let (first, wanted) = (HALO as i64 + x - own.start[0], low_bits(overlap.sides()[0]));
            for y in top..bottom {
                let word = row(&self.cells(tile)[layer], (y - own.start[1]) as usize) >> first & wanted;
                motion.for_each_row([x, y], word, |[x, y], word| {
                    rows[(y - area.start[1]) as usize] |= word << (x - area.start[0])
                });
            }
        });
        rows
    }
}
