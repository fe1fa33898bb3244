//! The tiles as they are now, for threads to read while they write the next state.

use super::lattice::{Lattice, Place, part_of};
use crate::hash::Map;
use crate::kernel::tile::{HALO, Part, Rows, row};
use crate::kernel::{Cutout, Isa, LANES, Task, Vector};
use crate::model::area::{Area, Motion, Symmetry};
use crate::model::grid::set_bits;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub lattice: &'a Lattice,
    pub ids: &'a Map<Place, u32>,
    pub places: &'a [Place],
    pub layers: usize,
    pub rows: &'a [Rows],
}

/// Part of a tile, as the grid's tiling of the plane shows it.
struct Piece<'a> {
    layers: &'a [Rows],
    /// The cell of its first row's lowest bit.
    corner: [i64; 2],
    part: Part,
    motion: Motion,
}

impl View<'_> {
    /// Copies an area of the grid's tiling.
    #[inline]
    pub fn cut_out(&self, area: Area, cutout: &mut Cutout, isa: Isa) {
        let mut pieces = SmallVec::<[Piece; 9]>::new();
        self.lattice.topology.for_each_piece(area, |piece, motion| {
            self.lattice.for_each_overlap(piece, |place, own, overlap| {
                let Some(&tile) = self.ids.get(&place) else { return };
                let layers = &self.rows[tile as usize * self.layers..][..self.layers];
                let corner = [own.start[0] - HALO as i64, own.start[1]];
                pieces.push(Piece { layers, corner, part: part_of(own, overlap), motion });
            })
        });
        cutout.clear(area, self.layers);
        isa.run((&pieces[..], cutout));
    }
}

impl Task for (&[Piece<'_>], &mut Cutout) {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (pieces, cutout) = self;
        for piece @ &Piece { layers, corner: [x, y], part, motion } in pieces {
            if motion.symmetry != Symmetry::NONE {
                piece.add_turned(cutout);
                continue;
            }
            let [first, end] = part.bands();
            for band in first..end {
                let corner = [x + motion.shift[0], y + motion.shift[1] + (LANES * band) as i64];
                for (layer, rows) in layers.iter().enumerate() {
                    cutout.add::<V>(layer, corner, rows[band].get());
                }
            }
        }
    }
}

impl Piece<'_> {
    fn add_turned(&self, cutout: &mut Cutout) {
        let &Self { layers, corner: [x, top], part, motion } = self;
        for (layer, y) in (0..layers.len()).flat_map(|layer| set_bits(part.rows).map(move |y| (layer, y))) {
            let (first, cells) = (part.columns.trailing_zeros(), row(&layers[layer], y) & part.columns);
            motion.for_each_row([x + i64::from(first), top + y as i64], cells >> first, |cell, word| {
                cutout.add_row(layer, cell, word)
            });
        }
    }
}
