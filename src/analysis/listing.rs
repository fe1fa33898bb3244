//! A simulation's cells as the lists that `objects` works on.

use super::search::Search;
use crate::engine::Itinerary;
use crate::error::Result;
use crate::hash::new_map;
use crate::memory::Claim;
use crate::model::grid::{BLOCK_SIDE, Block, set_bits};
use crate::model::schedule::Schedule;
use crate::model::topology::Shift;
use crate::objects::{BYTES_PER_CELL, Cell, largest_orbit};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// The most cells of a pattern that are listed.
const MOST_LISTED: u64 = 1 << 24;
/// Listed cells lie within 2 to this power of their anchor.
const NEAR_BITS: u64 = 56;

/// The cells of one generation, with room to work on them.
pub(super) struct Listing {
    pub cells: Vec<Cell>,
    pub odd: bool,
    pub room: Claim,
}

impl Search<'_> {
    /// The cells, placed from an anchor, unless they are too many or too far.
    pub(super) fn list(&mut self, anchor: &Shift) -> Result<Option<Listing>> {
        let is_near = |cell: [BigInt; 2]| cell.iter().zip(anchor).all(|(at, anchor)| (at - anchor).bits() <= NEAR_BITS);
        let is_near = self.simulation.bounds().is_none_or(|bounds| is_near(bounds.start()) && is_near(bounds.end()));
        let Some(count) = self.population().to_u64().filter(|&count| count <= MOST_LISTED && is_near) else {
            return Ok(None);
        };
        let Ok(room) = self.simulation.claim(count * BYTES_PER_CELL) else { return Ok(None) };
        let (mut cells, far, budget) = (Vec::with_capacity(count as usize), 1 << NEAR_BITS, self.simulation.budget());
        self.simulation.read_stored(|store, layers| {
            store.for_each_run(layers[0], &anchor.each_ref().map(|at| at - far), budget, |run| {
                cells.extend((run.x..run.x + run.length).map(|x| Cell { y: run.y as i64 - far, x: x as i64 - far }));
                Ok(())
            })
        })?;
        Ok(Some(Listing { cells, odd: self.simulation.generation().bit(0), room }))
    }

    /// Every cell that has lived in the last so many steps, unless they are too many or too far. It goes back to run them.
    pub(super) fn envelope(&mut self, steps: u64, anchor: &Shift) -> Result<Option<Vec<Cell>>> {
        let (now, mut parts) = (self.simulation.moment()?, new_map::<[i64; 2], Block>());
        let most = largest_orbit(self.simulation.budget());
        self.go_to(self.time() - steps)?;
        let mut itinerary = Itinerary::new(Schedule::every(1u32, steps)?, self.simulation.generation().clone());
        while self.next_stop(&mut itinerary)?.is_some() {
            let is_near = self.simulation.for_each_part(anchor, &mut |corner, rows| {
                parts.entry(corner).or_insert([0; BLOCK_SIDE]).iter_mut().zip(rows).for_each(|(all, row)| *all |= row);
            })?;
            if !is_near || (parts.len() * size_of::<Block>()) as u64 > most * size_of::<Cell>() as u64 {
                return self.restore(&now).map(|()| None);
            }
        }
        let rows = parts.iter().flat_map(|(&[left, top], rows)| (top..).zip(rows).map(move |(y, &row)| (left, y, row)));
        let cells = rows.flat_map(|(left, y, row)| set_bits(row).map(move |x| Cell { y, x: left + x as i64 }));
        let mut cells: Vec<_> = cells.take(most as usize + 1).collect();
        let is_whole = cells.len() as u64 <= most;
        cells.sort_unstable();
        cells.dedup();
        Ok(is_whole.then_some(cells))
    }
}
