//! Repeatable random cells.
//!
//! World files store a soup as its seed, so this sequence can never change: one SplitMix64 draw for each cell, in
//! reading order. Its high half decides whether the cell is alive, and its low half its state.

use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::model::bitmap::Bitmap;
use crate::model::states::LayerCoding;
use crate::model::topology::Size;

pub(crate) struct RandomCells {
    /// A cell is alive if the high half of its draw is below this.
    threshold: u64,
    state: u64,
}

impl RandomCells {
    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("the density is {density}, but must be from 0 to 1")));
        }
        Ok(Self { threshold: (density * (1u64 << 32) as f64) as u64, state: seed })
    }

    /// Draws the cells, and returns a bitmap for each layer.
    pub fn bitmaps(mut self, size: Size, coding: LayerCoding, budget: &Budget) -> Result<Vec<Bitmap>> {
        let ([width, height], live_states) = (size.bitmap_sides(), coding.states as u64 - 1);
        let (mut bitmaps, mut states) = (Bitmap::layers(coding.layers(), [width, height], budget)?, [0; 64]);
        for (y, word) in (0..height).flat_map(|y| (0..width.div_ceil(64)).map(move |word| (y, word))) {
            let states = &mut states[..(width - 64 * word).min(64)];
            for state in &mut *states {
                let draw = self.draw();
                *state =
                    (1 + (((draw & 0xffff_ffff) * live_states) >> 32) as u8) * u8::from(draw >> 32 < self.threshold);
            }
            bitmaps
                .iter_mut()
                .enumerate()
                .for_each(|(layer, bitmap)| bitmap.row_mut(y)[word] = coding.encode(layer, states));
        }
        Ok(bitmaps)
    }

    /// Returns whether the cells are so random that no two leaves of their tree would be alike.
    pub fn is_incompressible(&self, layers: usize) -> bool {
        (0.02..0.98).contains(&(self.threshold as f64 / (1u64 << 32) as f64 / layers as f64))
    }

    fn draw(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}
