//! Repeatable random cells.
//!
//! World files store a soup as its seed, so this sequence can never change: one SplitMix64 draw for each cell, in
//! reading order. Its high half decides whether the cell is alive, and its low half the species.

use crate::error::{Error, Result};
use crate::memory::Budget;
use crate::model::grid::Grid;
use crate::model::topology::Size;

pub(crate) struct Soup {
    /// Out of 2^32.
    threshold: u64,
    state: u64,
}

impl Soup {
    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("the density is {density}, but must be from 0 to 1")));
        }
        Ok(Self { threshold: (density * (1u64 << 32) as f64) as u64, state: seed })
    }

    /// A bitmap for each species.
    pub fn grids(mut self, size: Size, species: usize, budget: &Budget) -> Result<Vec<Grid>> {
        let [width, height] = size.bitmap_sides();
        let (mut grids, mut words) = (Grid::layers(species, [width, height], budget)?, vec![0; species]);
        for (y, word) in (0..height).flat_map(|y| (0..width.div_ceil(64)).map(move |word| (y, word))) {
            for bit in 0..(width - 64 * word).min(64) {
                let draw = self.draw();
                words[(((draw & 0xffff_ffff) * species as u64) >> 32) as usize] |=
                    u64::from(draw >> 32 < self.threshold) << bit;
            }
            grids.iter_mut().zip(&mut words).for_each(|(grid, cells)| grid.row_mut(y)[word] = std::mem::take(cells));
        }
        Ok(grids)
    }

    /// Whether it is so random that no two leaves of a tree would be alike.
    pub fn is_incompressible(&self, species: usize) -> bool {
        (0.02..0.98).contains(&(self.threshold as f64 / (1u64 << 32) as f64 / species as f64))
    }

    fn draw(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}
