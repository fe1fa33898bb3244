//! How long each cell of a finite grid has been in its state.

use anyhow::{Context, Result};
use lifeleap::{BigInt, Pattern, Rect};
use std::sync::Arc;

/// Every cell is looked at in every generation, so a larger grid would crawl.
const MOST_CELLS: u64 = 1 << 20;

#[derive(Clone)]
pub struct Ages {
    grid: Rect,
    /// Each cell's state, and its generations in that state.
    cells: Arc<[(u8, u8)]>,
}

impl Ages {
    /// Everything is new.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let size = pattern.topology().size().filter(|size| size.width().saturating_mul(size.height()) <= MOST_CELLS);
        let grid = size.context("ages need a finite grid of at most 2^20 cells")?.rect();
        Ok(Self { cells: pattern.states(&grid)?.into_iter().map(|state| (state, 0)).collect(), grid })
    }

    /// The ages some generations on, unless the grid has changed.
    pub fn after(mut self, pattern: &Pattern, generations: u8) -> Option<Self> {
        let grid = pattern.topology().size().map(|size| size.rect()).filter(|grid| *grid == self.grid)?;
        for ((state, age), now) in Arc::make_mut(&mut self.cells).iter_mut().zip(pattern.states(&grid).ok()?) {
            (*state, *age) = (now, if *state == now { age.saturating_add(generations) } else { 0 });
        }
        Some(self)
    }

    pub fn at(&self, [x, y]: [BigInt; 2]) -> Option<u8> {
        let width = usize::try_from(&self.grid.width).ok()?;
        let x = usize::try_from(x - &self.grid.x).ok().filter(|&x| x < width)?;
        let row = self.cells.chunks(width).nth(usize::try_from(y - &self.grid.y).ok()?)?;
        Some(row[x].1)
    }
}
