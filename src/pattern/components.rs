//! Taking a pattern apart into the cells that hang together.

use super::Pattern;
use super::cells::{block_of, plant};
use crate::analysis::objects::Sets;
use crate::base::error::{Error, Result};
use crate::base::hash::new_map;
use crate::base::memory::Claim;
use crate::kernel::SQUARE_SIDE;
use crate::model::area::Area;
use crate::model::topology::{Shift, Topology};
use crate::quadtree::{Frozen, Overlay, Walk};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// What a cell takes in the list, the map and the sets, and what each of its coordinates' digits takes.
const BYTES_PER_CELL: u64 = 240;
const BYTES_PER_DIGIT: u64 = 16;
/// A halo lies within 2 to this power of its centre, so that no component is too wide for 64 bits.
const HALO_BITS: u64 = 20;

impl Pattern {
    /// The smallest parts such that no cell has another part's cell in its halo. That is `halo`, moved so that its
    /// (0, 0) is on the cell, and it reaches across joined edges. They are in the order of their first cells, if each square
    /// down to 8 x 8 is taken quadrant by quadrant.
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
        if halo.bounds().is_some_and(|bounds| bounds.reach() > HALO_BITS) {
            return Err(Error::too_large(format!("a halo must lie within 2^{HALO_BITS} cells of (0, 0)")));
        }
        let ((cells, _room), halo) = (self.cells_by_quadrants()?, halo.cells()?);
        let (topology, mut sets, mut indices) = (self.topology(), Sets::new(cells.len()), new_map());
        indices.extend(cells.iter().zip(0..));
        for (index, [x, y]) in cells.iter().enumerate() {
            self.settings().interrupt.check()?;
            let neighbours = halo.iter().filter_map(|(dx, dy, _)| indices.get(&on_grid([x + dx, y + dy], topology)));
            neighbours.for_each(|&neighbour| _ = sets.join(index, neighbour));
        }
        sets.gather(&cells).iter().map(|part| self.with_only(part)).collect()
    }

    fn cells_by_quadrants(&self) -> Result<(Vec<Shift>, Claim)> {
        let digits = self.bounds().map_or(0, |bounds| bounds.reach() / u64::from(u64::BITS));
        let count = self.population().to_u64().unwrap_or(u64::MAX);
        let bytes = count.saturating_mul(BYTES_PER_CELL + digits * BYTES_PER_DIGIT);
        let room = self.home.work(|simulation| simulation.claim(bytes))?;
        let frozen = self.home.compute(|store, layers| {
            let live = store.union(layers).and_then(|live| store.with_origin(live, [0; 2]))?;
            Frozen::new(store, &[live], store.budget())
        })?;
        let mut cells: Vec<_> = Walk::new(frozen).map(|(_, cell)| cell).collect();
        // The walk takes each leaf row by row.
        let leaf_of = |cell: &Shift| cell.each_ref().map(|at| at >> SQUARE_SIDE.ilog2());
        for leaf in cells.chunk_by_mut(|a, b| leaf_of(a) == leaf_of(b)) {
            leaf.sort_by_cached_key(|[x, y]| [y.bit(4), x.bit(4), y.bit(3), x.bit(3)]);
        }
        Ok((cells, room))
    }

    /// Some of its cells, which are near each other.
    fn with_only(&self, cells: &[&Shift]) -> Result<Self> {
        self.settings().interrupt.check()?;
        // A tree that is moved by whole leaves keeps them.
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

/// The cell of a grid that lies at some place in its tiling. A place beyond a wall stays as it is.
fn on_grid(mut place: Shift, topology: Topology) -> Shift {
    let sides = topology.sides();
    if sides == [None; 2] {
        return place;
    }
    // Along an endless side, nothing changes.
    let near = [0, 1].map(|axis| sides[axis].map_or(0, |_| place[axis].to_i64().expect("it is near the grid")));
    topology.for_each_piece(Area::new(near, [1, 1]), |cell, _| {
        (0..2).for_each(|axis| place[axis] += BigInt::from(cell.start[axis] - near[axis]));
    });
    place
}
