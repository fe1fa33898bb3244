//! Taking a pattern apart into groups of cells that are near each other.

use super::Pattern;
use super::lists::{block_of, plant};
use crate::analysis::objects::DisjointSets;
use crate::base::error::{Error, Result};
use crate::base::hash::new_map;
use crate::base::memory::Claim;
use crate::kernel::SQUARE_SIDE;
use crate::model::rect::Shift;
use crate::model::rect64::Rect64;
use crate::model::topology::Topology;
use crate::quadtree::{Frozen, LiveCells, Overlay};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// The memory that one cell takes in the list, the map and the sets, and the extra for each 64 bits of its coordinates.
const BYTES_PER_CELL: u64 = 240;
const BYTES_PER_DIGIT: u64 = 16;
/// A halo must lie within 2^`HALO_BITS` cells of its centre, so that a component's width always fits in 64 bits.
const HALO_BITS: u64 = 20;

/// # Taking a pattern apart
impl Pattern {
    /// Splits the pattern into its connected parts. `halo` says which cells are connected: those that it covers when
    /// its (0, 0) is placed on a cell are connected to that cell, across joined edges too.
    ///
    /// The parts are in the order of their first cells. That order goes through the quadtree quadrant by quadrant, and
    /// through each 8 x 8 square row by row.
    ///
    /// ```
    /// use lifeleap::Pattern;
    ///
    /// let (pair, halo): (Pattern, Pattern) = ("2ob2o$2ob2o!".parse()?, "3o$3o$3o!".parse()?);
    /// assert_eq!(pair.components(&halo.moved(-1, -1)?)?.len(), 2);
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the halo reaches 2^20, there is no memory for a list of the cells, or the run is interrupted.
    pub fn components(&self, halo: &Self) -> Result<Vec<Self>> {
        if halo.bounds().is_some_and(|bounds| bounds.coordinate_bits() > HALO_BITS) {
            return Err(Error::too_large(format!("a halo must lie within 2^{HALO_BITS} cells of (0, 0)")));
        }
        let ((cells, _room), halo) = (self.cells_by_quadrants()?, halo.cells()?);
        let (topology, mut sets, mut indices) = (self.topology(), DisjointSets::new(cells.len()), new_map());
        indices.extend(cells.iter().zip(0..));
        for (index, [x, y]) in cells.iter().enumerate() {
            self.settings().interrupt.check()?;
            let neighbours = halo.iter().filter_map(|(dx, dy, _)| indices.get(&on_grid([x + dx, y + dy], topology)));
            neighbours.for_each(|&neighbour| _ = sets.join(index, neighbour));
        }
        sets.gather(&cells).iter().map(|part| self.with_only(part)).collect()
    }

    /// Lists the live cells in the order that `components` promises. The claim covers the memory for working on them.
    fn cells_by_quadrants(&self) -> Result<(Vec<Shift>, Claim)> {
        let digits = self.bounds().map_or(0, |bounds| bounds.coordinate_bits() / u64::from(u64::BITS));
        let count = self.population().to_u64().unwrap_or(u64::MAX);
        let bytes = count.saturating_mul(BYTES_PER_CELL + digits * BYTES_PER_DIGIT);
        let room = self.storage.work(|simulation| simulation.claim(bytes))?;
        let frozen = self.storage.compute(|store, layers| {
            let live = store.union(layers).and_then(|live| store.with_origin(live, [0; 2]))?;
            Frozen::new(store, &[live], store.budget())
        })?;
        let mut cells: Vec<_> = LiveCells::new(frozen).map(|(_, cell)| cell).collect();
        // The walk takes each leaf row by row.
        let leaf_of = |cell: &Shift| cell.each_ref().map(|at| at >> SQUARE_SIDE.ilog2());
        for leaf in cells.chunk_by_mut(|a, b| leaf_of(a) == leaf_of(b)) {
            leaf.sort_by_cached_key(|[x, y]| [y.bit(4), x.bit(4), y.bit(3), x.bit(3)]);
        }
        Ok((cells, room))
    }

    /// Returns a copy that has only `cells`, which must be near each other.
    fn with_only(&self, cells: &[&Shift]) -> Result<Self> {
        self.settings().interrupt.check()?;
        // Moving a tree by a whole number of leaves is cheap, since its leaves stay the same.
        let anchor = cells[0].each_ref().map(|at| at >> SQUARE_SIDE.ilog2() << SQUARE_SIDE.ilog2());
        let from_anchor = |cell: &Shift, axis: usize| (&cell[axis] - &anchor[axis]).to_i64().expect("it is near");
        let mut near: Vec<_> = cells.iter().map(|cell| (from_anchor(cell, 0), from_anchor(cell, 1), 1)).collect();
        near.sort_by_key(block_of);
        self.derived(self.topology(), |store, layers| {
            let part = plant(store, &near, |_| true).and_then(|part| store.translate(part, &anchor))?;
            layers.iter().map(|&layer| store.overlay(layer, part, Overlay::And)).collect()
        })
    }
}

/// Returns the cell of the grid that shows at `place`, when copies of the grid tile the plane. A place beyond a wall is
/// returned as it is.
fn on_grid(mut place: Shift, topology: Topology) -> Shift {
    let sides = topology.sides();
    if sides == [None; 2] {
        return place;
    }
    // Only finite sides wrap, so a coordinate along an endless side is left out.
    let near = [0, 1].map(|axis| sides[axis].map_or(0, |_| place[axis].to_i64().expect("it is near the grid")));
    topology.for_each_piece(Rect64::new(near, [1, 1]), |cell, _| {
        (0..2).for_each(|axis| place[axis] += BigInt::from(cell.start[axis] - near[axis]));
    });
    place
}
