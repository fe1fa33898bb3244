//! Handles *seams*: edges that are joined with a shift or a twist, as on a Klein bottle.
//!
//! The layouts can only join edges straight. So a grid with seams is given *margins*, which are filled with the cells
//! that lie across each seam. Wrong cells creep into the margins from outside, and before they reach the grid the
//! margins are filled again.
//!
//! ```text
//!   +-----------+
//!   | h  g  f  e|   margin: the last rows, mirrored
//!   +-----------+
//!   | a  b  c  d|
//!   |           |   a grid whose north and south edges are joined with a twist
//!   | e  f  g  h|
//!   +-----------+
//!   | d  c  b  a|   margin: the first rows, mirrored
//!   +-----------+
//! ```

use crate::model::automaton::System;
use crate::model::bitmap::{Bitmap, low_bits};
use crate::model::rect64::Rect64;
use crate::model::topology::Topology;

/// Filling the margins, and weaving the grid again, takes about as long as twice this many steps.
const REFILL_STEPS: usize = 4;
/// The margins last for a multiple of this many steps, which is a multiple of the depth of any pass.
const STEP_MULTIPLE: usize = 12;

#[derive(Clone, Copy, Debug)]
pub(super) struct Margins {
    /// The width of the margin at each end of each axis.
    pub widths: [usize; 2],
    /// The number of steps that the margins are good for, once filled.
    pub steps: u64,
}

impl Margins {
    /// Returns the margins for a grid with these `sides`. Wider margins add cells to every step, and narrower ones must
    /// be filled more often, so the width balances those two costs.
    pub fn new(sides: [usize; 2], System { automaton, topology, keeps_tiling, .. }: &System) -> Self {
        let (has_seam, range) = ([0, 1].map(|axis| topology.is_twisted_or_shifted_across(axis)), automaton.range());
        let Some(side) = (0..2).filter(|&axis| has_seam[axis]).map(|axis| sides[axis]).min() else {
            return Self { widths: [0; 2], steps: u64::MAX };
        };
        let balanced = (REFILL_STEPS * side / range / (1 + usize::from(has_seam == [true; 2]))).isqrt();
        let steps = if *keeps_tiling { balanced.max(1).next_multiple_of(STEP_MULTIPLE) } else { 1 };
        Self { widths: has_seam.map(|has| usize::from(has) * steps * range), steps: steps as u64 }
    }

    pub fn exist(&self) -> bool {
        self.widths != [0; 2]
    }

    /// Overwrites the margins of `bitmap` with the cells that `topology` puts there.
    pub fn fill(&self, bitmap: &mut Bitmap, topology: Topology) {
        let (own, [across, down]) = (topology.area(), self.widths.map(|width| width as i64));
        let all = Rect64 {
            start: [own.start[0] - across, own.start[1] - down],
            end: [own.end[0] + across, own.end[1] + down],
        };
        let margins = [
            Rect64 { end: [all.end[0], own.start[1]], ..all },
            Rect64 { start: [all.start[0], own.end[1]], ..all },
            Rect64 { start: [all.start[0], own.start[1]], end: [own.start[0], own.end[1]] },
            Rect64 { start: [own.end[0], own.start[1]], end: [all.end[0], own.end[1]] },
        ];
        let place = |[x, y]: [i64; 2]| [x - all.start[0], y - all.start[1]];
        for margin in margins.into_iter().filter(|margin| margin.cell_count() > 0) {
            for (cell, wanted) in words_of(margin) {
                let [x, y] = place(cell);
                bitmap.xor_row([x, y], bitmap.bits(x, y) & wanted);
            }
            topology.for_each_piece(margin, |piece, motion| {
                for (cell, wanted) in words_of(piece) {
                    let [x, y] = place(cell);
                    motion.for_each_row(cell, bitmap.bits(x, y) & wanted, |cell, cells| {
                        bitmap.xor_row(place(cell), cells)
                    });
                }
            });
        }
    }
}

/// Cuts an area into rows of up to 64 cells. Returns the westmost cell of each, and a mask with a bit for each cell.
fn words_of(Rect64 { start: [left, top], end: [right, bottom] }: Rect64) -> impl Iterator<Item = ([i64; 2], u64)> {
    (top..bottom)
        .flat_map(move |y| (left..right).step_by(64).map(move |x| ([x, y], low_bits((right - x).min(64) as usize))))
}
