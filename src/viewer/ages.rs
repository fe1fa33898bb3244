//! How long each cell of a finite grid has been in its state.

use anyhow::{Context, Result};
use lifeleap::{BigInt, Pattern, Viewport};

/// Every cell is looked at in every generation, so a larger grid would crawl.
const MOST_CELLS: u64 = 1 << 20;

#[derive(Clone)]
pub struct Ages {
    grid: Viewport,
    /// Each cell's state, and its generations in that state.
    cells: Vec<(u8, u8)>,
}

impl Ages {
    /// Everything is new.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let size = pattern.topology().size().filter(|size| size.width().saturating_mul(size.height()) <= MOST_CELLS);
        let size = size.context("ages need a finite grid of at most 2^20 cells")?;
        let grid = Viewport::new(size.rect().x, size.rect().y, 0, size.width() as usize, size.height() as usize);
        Ok(Self { cells: pattern.try_snapshot()?.shades(&grid).iter().map(|shade| (shade.state, 0)).collect(), grid })
    }

    /// The ages some generations on, unless the grid has changed.
    pub fn after(self, pattern: &Pattern, generations: u8) -> Option<Self> {
        let mut now = Self::new(pattern).ok().filter(|now| now.grid == self.grid)?;
        for ((state, age), (old_state, old_age)) in now.cells.iter_mut().zip(self.cells) {
            *age = if *state == old_state { old_age.saturating_add(generations) } else { 0 };
        }
        Some(now)
    }

    pub fn at(&self, [x, y]: [BigInt; 2]) -> Option<u8> {
        let x = usize::try_from(x - &self.grid.x).ok().filter(|&x| x < self.grid.width)?;
        let y = usize::try_from(y - &self.grid.y).ok().filter(|&y| y < self.grid.height)?;
        Some(self.cells[y * self.grid.width + x].1)
    }
}
