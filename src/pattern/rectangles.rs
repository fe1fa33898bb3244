//! Cells in and out as arrays of states, a rectangle at a time.

use super::Pattern;
use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::model::bitmap::Bitmap;
use crate::model::rect::Rect;
use crate::planner::Simulation;
use num_traits::ToPrimitive;

const WORD: usize = u64::BITS as usize;

/// # Arrays of cells
impl Pattern {
    /// Returns the state of every cell of `area`, row by row.
    ///
    /// ```
    /// let glider: lifeleap::Pattern = "bo$2bo$3o!".parse()?;
    /// assert_eq!(glider.states(&lifeleap::Rect::new(1, 1, 2u32, 2u32))?, [0, 1, 1, 1]);
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rectangle is empty, or memory runs out.
    pub fn states(&self, area: &Rect) -> Result<Vec<u8>> {
        area.check()?;
        self.storage.work(|simulation| states_in(simulation, area))
    }

    /// Sets the state of every cell of `area`, row by row. Any part of `area` outside a finite grid is ignored.
    ///
    /// # Errors
    /// If there is not one state for each cell, or as for [`Self::fill`].
    pub fn set_states(&mut self, area: &Rect, states: &[u8]) -> Result<()> {
        if &area.width * &area.height != states.len().into() {
            let Rect { width, height, .. } = area;
            return Err(Error::invalid(format!("{} states do not fill {width} x {height} cells", states.len())));
        }
        let coding = self.automaton().coding();
        coding.check(states.iter().copied().max().unwrap_or(0))?;
        let Some(inside) = self.within_grid(area)? else { return Ok(()) };
        let ([width, height], [stride, _]) = (inside.usize_sides(), area.usize_sides());
        let [left, top] = [&inside.x - &area.x, &inside.y - &area.y].map(|at| at.to_usize().expect("it is inside"));
        let bytes = Bitmap::bytes_for([width as u64, height as u64]) * coding.layers() as u64;
        let mut bitmaps = self.storage.work(|simulation| {
            simulation.claim(bytes)?;
            Bitmap::layers(coding.layers(), [width, height], simulation.budget())
        })?;
        for (layer, bitmap) in bitmaps.iter_mut().enumerate() {
            for (y, row) in states.chunks(stride).skip(top).take(height).enumerate() {
                let words = bitmap.row_mut(y).iter_mut().zip(row[left..][..width].chunks(WORD));
                words.for_each(|(word, states)| *word = coding.encode(layer, states));
            }
        }
        self.paste_bitmaps(&inside, &bitmaps)
    }
}

/// Returns the states of `area`, which must not be empty, row by row.
pub(super) fn states_in(simulation: &mut Simulation, area: &Rect) -> Result<Vec<u8>> {
    let coding = simulation.system().automaton.coding();
    let count = (&area.width * &area.height).to_u64().unwrap_or(u64::MAX);
    let sides = [&area.width, &area.height].map(|side| side.to_u64().unwrap_or(u64::MAX));
    Budget::UNLIMITED.check_os(count)?;
    Budget::UNLIMITED.check_os(count + Bitmap::bytes_for(sides) * coding.layers() as u64)?;
    let (bitmaps, mut states) = (simulation.excerpt(area)?, vec![0; count as usize]);
    for (y, row) in states.chunks_mut(sides[0] as usize).enumerate() {
        for (word, states) in row.chunks_mut(WORD).enumerate() {
            coding.decode(bitmaps.iter().map(|bitmap| bitmap.row(y)[word]), states);
        }
    }
    Ok(states)
}
