//! Cells in and out as lists of coordinates.

use super::Pattern;
use crate::base::error::{Error, Result};
use crate::base::memory::BudgetVec;
use crate::model::bitmap::BLOCK_SIDE;
use crate::model::rect::Rect;
use crate::quadtree::{CellRun, Overlay, Store, Tree};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// Listed cells must lie within 2^`NEAR_BITS` of the origin, so that their coordinates fit in 64 bits.
const NEAR_BITS: u32 = 60;

type Cell = (i64, i64, u8);

fn too_far() -> Error {
    Error::too_large(format!("listed cells must lie within 2^{NEAR_BITS} of the origin"))
}

/// # Lists of cells
impl Pattern {
    /// Returns the x, the y and the state of each live cell, in reading order.
    ///
    /// ```
    /// let blinker: lifeleap::Pattern = "x = 3, y = 1\n3o!".parse()?;
    /// assert_eq!(blinker.cells()?, [(0, 0, 1), (1, 0, 1), (2, 0, 1)]);
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the memory limit has no room for the list, or any cell is 2^60 from the origin. [Crop](Self::cropped) or
    /// [move](Self::moved) such a pattern first.
    pub fn cells(&self) -> Result<Vec<(i64, i64, u8)>> {
        if self.bounds().is_some_and(|bounds| bounds.coordinate_bits() > NEAR_BITS.into()) {
            return Err(too_far());
        }
        let (count, coding) = (self.population().to_u64().unwrap_or(u64::MAX), self.automaton().coding());
        let (bytes, far) = (count.saturating_mul(size_of::<Cell>() as u64), 1i64 << NEAR_BITS);
        self.storage.compute(|store, shown| {
            let budget = store.budget();
            let _room = budget.check(bytes).and_then(|()| budget.claim(bytes))?;
            let mut cells = Vec::with_capacity(count as usize);
            store.for_each_run_of_states(shown, coding, &[(-far).into(), (-far).into()], budget, |run, state| {
                let CellRun { x, y, length } = run;
                cells.extend((x..x + length).map(|x| (x as i64 - far, y as i64 - far, state)));
                Ok(())
            })?;
            Ok(cells)
        })
    }

    /// Puts one cell in a state. A cell outside a finite grid is ignored.
    ///
    /// # Errors
    /// As for [`Self::fill`].
    pub fn set_cell(&mut self, x: impl Into<BigInt>, y: impl Into<BigInt>, state: u8) -> Result<()> {
        self.fill(&Rect::new(x, y, 1u32, 1u32), state)
    }

    /// Sets many cells, each given as x, y and state, far more quickly than [`set_cell`](Self::set_cell) would. They
    /// may come in any order. Those outside a finite grid are ignored, and if a cell comes twice, the later state
    /// stands.
    ///
    /// # Errors
    /// If there is no such state, a cell is 2^60 from the origin, or memory runs out.
    pub fn set_cells(&mut self, cells: impl IntoIterator<Item = (i64, i64, u8)>) -> Result<()> {
        let (coding, topology) = (self.automaton().coding(), self.topology());
        let mut cells = BudgetVec::collect(cells, &self.storage.budget())?;
        for &(x, y, state) in cells.iter() {
            coding.check(state)?;
            if x.unsigned_abs().max(y.unsigned_abs()) >> NEAR_BITS > 0 {
                return Err(too_far());
            }
        }
        cells.sort_by_key(block_of);
        self.edit(self.storage.system().clone(), |store, layers| {
            let named = plant(store, &cells, |_| true)?;
            let set = |(index, &layer): (usize, &Tree)| {
                let kept = store.overlay(layer, named, Overlay::Minus)?;
                let mut new = plant(store, &cells, |state| coding.has(index, state))?;
                if let Some(bounds) = store.bounds(new).filter(|_| topology.sides() != [None; 2]) {
                    new = store.crop(new, &topology.extent_over(&bounds))?;
                }
                store.overlay(kept, new, Overlay::Or)
            };
            layers.iter().enumerate().map(set).collect()
        })?;
        self.declared_box = None;
        Ok(())
    }
}

/// Returns the north-west corner of the block that a cell lies in.
pub(super) fn block_of(&(x, y, _): &Cell) -> [i64; 2] {
    [x, y].map(|at| at & -(BLOCK_SIDE as i64))
}

/// Builds the tree of those `cells` whose last state `is_wanted`. The cells must be sorted by [`block_of`].
pub(super) fn plant(store: &mut Store, cells: &[Cell], is_wanted: impl Fn(u8) -> bool) -> Result<Tree> {
    let blocks = cells.chunk_by(|a, b| block_of(a) == block_of(b)).map(|block| block_of(&block[0]));
    store.plant_blocks(BudgetVec::collect(blocks, store.budget())?, &|corner @ [left, top]| {
        let (first, mut rows) = (cells.partition_point(|cell| block_of(cell) < corner), [0; BLOCK_SIDE]);
        for &(x, y, state) in cells[first..].iter().take_while(|cell| block_of(cell) == corner) {
            let row = &mut rows[(y - top) as usize];
            *row = *row & !(1 << (x - left)) | u64::from(is_wanted(state)) << (x - left);
        }
        rows
    })
}
