//! How long each cell of a finite grid has been in its state, for colouring by age.

use anyhow::{Context, Result};
use lifeleap::{BigInt, Pattern, Rect};
use std::sync::Arc;

/// The largest grid whose ages are tracked. Every cell is looked at in every generation, so a larger one would be slow.
const MAX_CELLS: u64 = 1 << 20;

/// The age of every cell of a grid. Cloning is cheap, so each scene has a copy.
#[derive(Clone)]
pub struct Ages {
    grid: Rect,
    /// Each cell's state and the generations that it has spent in that state, up to 255, in reading order.
    cells: Arc<[(u8, u8)]>,
}

impl Ages {
    /// Gives every cell of `pattern` the age 0. Fails if its grid is endless or too large.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let size = pattern.topology().size().filter(|size| size.width().saturating_mul(size.height()) <= MAX_CELLS);
        let grid = size.context("ages need a finite grid of at most 2^20 cells")?.rect();
        Ok(Self { cells: pattern.states(&grid)?.into_iter().map(|state| (state, 0)).collect(), grid })
    }

    /// Returns the ages once the cells have become those of `pattern`, `generations` later. A cell whose state has
    /// changed starts again from 0. Returns `None` if the grid's size has changed, or the cells cannot be read.
    pub fn after(mut self, pattern: &Pattern, generations: u8) -> Option<Self> {
        let grid = pattern.topology().size().map(|size| size.rect()).filter(|grid| *grid == self.grid)?;
        for ((state, age), now) in Arc::make_mut(&mut self.cells).iter_mut().zip(pattern.states(&grid).ok()?) {
            (*state, *age) = (now, if *state == now { age.saturating_add(generations) } else { 0 });
        }
        Some(self)
    }

    /// Returns the age of a cell, or `None` if it is off the grid.
    pub fn at(&self, [x, y]: [BigInt; 2]) -> Option<u8> {
        let width = usize::try_from(&self.grid.width).ok()?;
        let x = usize::try_from(x - &self.grid.x).ok().filter(|&x| x < width)?;
        let row = self.cells.chunks(width).nth(usize::try_from(y - &self.grid.y).ok()?)?;
        Some(row[x].1)
    }
}
