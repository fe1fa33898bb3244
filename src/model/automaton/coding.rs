//! How states lie in layers of bits.

use crate::base::error::{Error, Result};
use crate::model::grid::set_bits;

/// Layer n holds bit n of each cell's state; in a world, it holds the cells in state n + 1. State 0 is in no layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Coding {
    pub states: usize,
    pub is_one_hot: bool,
}

impl Coding {
    pub fn binary(states: usize) -> Self {
        Self { states, is_one_hot: false }
    }

    pub fn layers(self) -> usize {
        if self.is_one_hot { self.states - 1 } else { (self.states - 1).ilog2() as usize + 1 }
    }

    pub fn check(self, state: u8) -> Result<()> {
        if usize::from(state) < self.states {
            Ok(())
        } else {
            Err(Error::no_such_state(format!("there is no state {state}")))
        }
    }

    /// Whether each live state is just one layer.
    pub fn has_layer_for_each_state(self) -> bool {
        self.layers() == self.states - 1
    }

    /// A cell is in a layer if these bits of its state are this value. The values of its layers add up to its state.
    #[inline(always)]
    pub fn mask_and_value(self, layer: usize) -> [u8; 2] {
        if self.is_one_hot { [u8::MAX, layer as u8 + 1] } else { [1 << layer; 2] }
    }

    #[inline(always)]
    pub fn has(self, layer: usize, state: u8) -> bool {
        let [mask, value] = self.mask_and_value(layer);
        state & mask == value
    }

    #[inline]
    pub fn state(self, is_in: impl Fn(usize) -> bool) -> u8 {
        (0..self.layers()).filter(|&layer| is_in(layer)).map(|layer| self.mask_and_value(layer)[1]).sum()
    }

    /// Writes the states of up to 64 empty cells, given their word in each layer.
    #[inline]
    pub fn spell(self, words: impl Iterator<Item = u64>, states: &mut [u8]) {
        for (layer, word) in words.enumerate() {
            set_bits(word).for_each(|x| states[x] |= self.mask_and_value(layer)[1]);
        }
    }

    /// One layer's word for up to 64 cells.
    #[inline]
    pub fn word(self, layer: usize, states: &[u8]) -> u64 {
        const ONES: u64 = u64::MAX / 255;
        let [mask, value] = self.mask_and_value(layer).map(|byte| u64::from(byte) * ONES);
        let of_eight = |eight: u64| {
            // The top bit of each byte is set if any of it is; the multiplication gathers those bits.
            let wrong = eight & mask ^ value;
            let is_wrong = (wrong | ((wrong & (0x7f * ONES)) + 0x7f * ONES)) >> 7 & ONES;
            (is_wrong ^ ONES).wrapping_mul(0x0102_0408_1020_4080) >> 56
        };
        let (eights, rest) = states.as_chunks();
        let last = rest.iter().rev().fold(0, |word, &state| word << 1 | u64::from(self.has(layer, state)));
        eights.iter().rev().fold(last, |word, &eight| word << 8 | of_eight(u64::from_le_bytes(eight)))
    }
}
