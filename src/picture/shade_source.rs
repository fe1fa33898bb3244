//! The two ways to find the shade of a node: from one layer's tree, or from the trees of all the layers together.
//!
//! If each live state has its own layer, the layers can be shaded separately, from the densities that a snapshot
//! stores. If the layers are the bits of the state, a cell's state shows only when they are all read at once.

use super::Shade;
use crate::kernel::SQUARE_SIDE;
use crate::model::bitmap::{low_bits, set_bits};
use crate::model::states::LayerCoding;
use crate::quadtree::{Answers, Frozen, LEAF_LEVEL, Layered, NodeId, SquareId, states_of};

/// Provides the shades of a snapshot's nodes.
pub(super) trait ShadeSource<'a> {
    /// What names a square of cells: a node of one layer, or a node of each layer.
    type Id: SquareId;

    fn cells(&self) -> &'a Frozen;

    /// Returns the shade of a pixel that covers exactly the node `id`.
    fn shade(&mut self, id: &Self::Id) -> Shade;

    /// Calls `visit` with the position and the shade of each pixel of `leaf` that has live cells. A pixel is 2^`zoom`
    /// cells wide. It may be visited several times, and its densities are then to be added up.
    fn for_each_pixel(&self, leaf: &Self::Id, zoom: u32, visit: impl FnMut([usize; 2], Shade));
}

/// Returns whether a square has no live cell in any layer.
pub(super) fn is_blank(cells: &Frozen, square: &impl SquareId) -> bool {
    square.ids().iter().all(|&id| cells.density(id) == 0.0)
}

/// Shades a single layer, all of whose cells are in `state`.
pub(super) struct OneLayer<'a> {
    pub cells: &'a Frozen,
    pub state: u8,
}

impl<'a> ShadeSource<'a> for OneLayer<'a> {
    type Id = NodeId;

    fn cells(&self) -> &'a Frozen {
        self.cells
    }

    fn shade(&mut self, &id: &NodeId) -> Shade {
        Shade { state: self.state, density: self.cells.density(id) }
    }

    fn for_each_pixel(&self, &leaf: &NodeId, zoom: u32, mut visit: impl FnMut([usize; 2], Shade)) {
        let (square, cell) = (self.cells.square(leaf), 0.25f32.powi(zoom as i32));
        for (row, cells) in (0..SQUARE_SIDE).map(|row| (row, u64::from(square.row(row)))) {
            // Spread each live cell to the westmost cell of its pixel, so that a pixel is visited once for each row.
            let occupied = (0..zoom).fold(cells, |cells, bit| cells | cells >> (1 << bit));
            for first in set_bits(occupied & (u64::MAX / low_bits(1 << zoom))) {
                let count = (cells >> first & low_bits(1 << zoom)).count_ones();
                visit([first >> zoom, row >> zoom], Shade { state: self.state, density: count as f32 * cell });
            }
        }
    }
}

/// Shades all the layers together, by decoding the state of each cell.
pub(super) struct AllLayers<'a> {
    cells: &'a Frozen,
    coding: LayerCoding,
    /// The shades of the nodes that have been visited.
    known: Answers<Layered, Shade>,
}

impl<'a> AllLayers<'a> {
    pub fn new(cells: &'a Frozen, coding: LayerCoding) -> Self {
        Self { cells, coding, known: Answers::new(cells.budget()) }
    }
}

impl<'a> ShadeSource<'a> for AllLayers<'a> {
    type Id = Layered;

    fn cells(&self) -> &'a Frozen {
        self.cells
    }

    fn shade(&mut self, square: &Layered) -> Shade {
        self.known.recall(square.clone()).unwrap_or_else(|key| {
            let mut shade = Shade::default();
            if self.cells.is_leaf(square[0]) {
                self.for_each_pixel(square, LEAF_LEVEL, |_, whole| shade = whole);
            } else {
                let all = square.quadrants_by(|id| self.cells.quadrants(id)).map(|quadrant| self.shade(&quadrant));
                let share = |state: u8| all.iter().filter(|it| it.state == state).map(|it| it.density).sum::<f32>();
                let state = all.iter().map(|it| it.state).max_by(|&a, &b| share(a).total_cmp(&share(b))).unwrap_or(0);
                let sum: f32 = all.iter().map(|it| it.density).sum();
                shade = Shade { state, density: (sum / 4.0).max(sum.min(f32::MIN_POSITIVE)) };
            }
            self.known.answer(key, shade)
        })
    }

    fn for_each_pixel(&self, leaves: &Layered, zoom: u32, mut visit: impl FnMut([usize; 2], Shade)) {
        let states = states_of(leaves.iter().map(|&leaf| self.cells.square(leaf)), self.coding);
        let (side, mut counts) = (1 << zoom, [0u16; 256]);
        for [x, y] in (0..SQUARE_SIDE >> zoom).flat_map(|y| (0..SQUARE_SIDE >> zoom).map(move |x| [x, y])) {
            let live = || {
                states[y * side..][..side].iter().flat_map(|row| &row[x * side..][..side]).filter(|&&state| state > 0)
            };
            live().for_each(|&state| counts[usize::from(state)] += 1);
            if let Some(&state) = live().max_by_key(|&&state| counts[usize::from(state)]) {
                visit([x, y], Shade { state, density: live().count() as f32 / (side * side) as f32 });
                live().for_each(|&state| counts[usize::from(state)] = 0);
            }
        }
    }
}
