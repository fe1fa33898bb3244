//! The tiles as they are now, for threads to read while they write the next state.

use super::lattice::{Lattice, Place};
use crate::base::hash::Map;
use crate::kernel::tile::{HALO, Part, Rows, Surroundings, row};
use crate::model::area::{Area, Motion};
use crate::model::grid::low_bits;

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub lattice: &'a Lattice,
    pub ids: &'a Map<Place, u32>,
    pub places: &'a [Place],
    pub slots: usize,
    pub rows: &'a [Rows],
    /// Now, and one pass ago.
    pub used: [&'a [Part]; 2],
}

impl View<'_> {
    #[inline]
    pub fn cells(&self, tile: u32) -> &[Rows] {
        &self.rows[tile as usize * self.slots..][..self.slots]
    }

    /// Visits the tiles that an area of the grid's tiling shows: each one, its own area, the part of that which
    /// is shown, and the motion that takes it there.
    #[inline]
    pub fn for_each_shown(&self, area: Area, mut visit: impl FnMut(u32, Area, Area, Motion)) {
        self.lattice.topology.for_each_piece(area, |piece, motion| {
            self.lattice.for_each_overlap(piece, |place, own, overlap| {
                self.ids.get(&place).into_iter().for_each(|&tile| visit(tile, own, overlap, motion))
            })
        });
    }

    /// One layer of a tile of bits, with its halo.
    pub fn surroundings(&self, tile: u32, layer: usize) -> Surroundings {
        let (area, mut rows) = (self.lattice.area(self.places[tile as usize]).grown(HALO as i64), [0; _]);
        self.for_each_shown(area, |tile, own, overlap @ Area { start: [x, top], end: [_, bottom] }, motion| {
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
