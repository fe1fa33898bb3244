//! Converting a simulation's cells to the lists that `objects/` works on.
//!
//! Listed cells have 64-bit coordinates, which are measured from an *anchor* that may be anywhere on the plane.

use super::search::Search;
use crate::analysis::objects::{BYTES_PER_CELL, Cell, LARGEST_ORBIT, MOST_BYTES_PER_CELL};
use crate::base::error::Result;
use crate::base::memory::{BudgetMap, Claim};
use crate::model::bitmap::{BLOCK_SIDE, Block, set_bits};
use crate::model::rect::Shift;
use crate::model::schedule::Schedule;
use crate::planner::RunLoop;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// The most cells of a pattern that are listed.
const MOST_LISTED: u64 = 1 << 24;
/// The most blocks in an envelope. That many take as much memory as the longest list of its cells would.
const MOST_PARTS: usize = LARGEST_ORBIT as usize * size_of::<Cell>() / size_of::<Block>();
/// Listed cells lie within 2 to this power of their anchor.
const NEAR_BITS: u64 = 56;

/// Cells in reading order, with the memory to work on them.
pub(super) struct CellList {
    pub cells: Vec<Cell>,
    /// Whether the cells are at an odd generation.
    pub odd: bool,
    pub room: Claim,
}

impl Search<'_> {
    /// Returns the live cells, measured from `anchor`, or `None` if they are too many or too far away.
    pub(super) fn list_cells(&mut self, anchor: &Shift) -> Result<Option<CellList>> {
        let is_near = |cell: [BigInt; 2]| cell.iter().zip(anchor).all(|(at, anchor)| (at - anchor).bits() <= NEAR_BITS);
        let is_near = self.simulation.bounds().is_none_or(|bounds| is_near(bounds.start()) && is_near(bounds.end()));
        let Some(count) = self.population().to_u64().filter(|&count| count <= MOST_LISTED && is_near) else {
            return Ok(None);
        };
        // A census makes claims of its own, which cannot collect the simulation's garbage. So room is made for them
        // here.
        if self.simulation.budget().could_hold(count * MOST_BYTES_PER_CELL) {
            drop(self.simulation.claim(count * MOST_BYTES_PER_CELL));
        }
        let Some(room) = self.claim_if_possible(count * BYTES_PER_CELL) else { return Ok(None) };
        let (mut cells, far, budget) = (Vec::with_capacity(count as usize), 1 << NEAR_BITS, self.simulation.budget());
        self.simulation.read_stored(|store, layers| {
            store.for_each_run(layers[0], &anchor.each_ref().map(|at| at - far), budget, |run| {
                cells.extend((run.x..run.x + run.length).map(|x| Cell { y: run.y as i64 - far, x: x as i64 - far }));
                Ok(())
            })
        })?;
        Ok(Some(CellList { cells, odd: self.simulation.generation().bit(0), room }))
    }

    /// Returns every cell that has lived in the last `steps` steps, or `None` if they are too many or too far away. It
    /// goes back to run those steps again, and ends at the present time.
    pub(super) fn envelope(&mut self, steps: u64, anchor: &Shift) -> Result<Option<CellList>> {
        let (now, mut has_room) = (self.simulation.save_state()?, true);
        let mut parts = BudgetMap::<[i64; 2], Block>::new(self.simulation.budget());
        self.go_to(self.time() - steps)?;
        let mut run_loop = RunLoop::new(Schedule::every(1u32, steps)?, self.simulation.generation().clone());
        while self.next_stop(&mut run_loop)?.is_some() {
            let is_near = self.simulation.for_each_part(anchor, &mut |corner, rows| {
                if let Some(parts) = (has_room && parts.len() <= MOST_PARTS).then(|| parts.reserve_one()) {
                    has_room = parts.is_ok();
                    let all = parts.into_iter().flat_map(|parts| parts.entry(corner).or_insert([0; BLOCK_SIDE]));
                    all.zip(rows).for_each(|(all, row)| *all |= row);
                }
            })?;
            if !is_near || !has_room || parts.len() > MOST_PARTS {
                self.has_lacked_room |= !has_room;
                drop(parts);
                return self.restore(&now).map(|()| None);
            }
        }
        let count: u64 = parts.values().flatten().map(|row| u64::from(row.count_ones())).sum();
        let Some(room) = (count <= LARGEST_ORBIT).then(|| self.claim_if_possible(count * BYTES_PER_CELL)).flatten()
        else {
            return Ok(None);
        };
        let rows = parts.iter().flat_map(|(&[left, top], rows)| (top..).zip(rows).map(move |(y, &row)| (left, y, row)));
        let cells = rows.flat_map(|(left, y, row)| set_bits(row).map(move |x| Cell { y, x: left + x as i64 }));
        let mut cells: Vec<_> = cells.collect();
        cells.sort_unstable();
        cells.dedup();
        Ok(Some(CellList { cells, odd: self.simulation.generation().bit(0), room }))
    }
}
