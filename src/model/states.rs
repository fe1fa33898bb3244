//! Cells with more than two states, and how they are split into layers of bits.
//!
//! A cell's *state* is a number from 0 to 255, and state 0 is empty space. Between jumps, cells are always held as
//! *layers*: two-state trees or bitmaps of the same shape. So moving, cutting, comparing and counting are written once,
//! for two states, and applied to each layer in turn. A two-state rule has just one layer.
//!
//! Most automata have a layer for each bit of the state. A multi-species world has a layer for each species instead, so
//! that a species' neighbours can be counted in its own layer.
//!
//! ```text
//!   states     0 1 2 3          states     0 1 2 3
//!   layer 0    . o . o          layer 0    . o . .
//!   layer 1    . . o o          layer 1    . . o .
//!                               layer 2    . . . o
//!   binary                      one-hot, for species
//! ```

use crate::base::error::{Error, Result};
use crate::model::bitmap::set_bits;

/// The most states that an automaton may have, so that a state fits in a byte.
pub(crate) const MOST_STATES: usize = 256;

/// The mapping between the states of cells and layers of bits. State 0 is in no layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LayerCoding {
    /// The number of states, including state 0.
    pub states: usize,
    /// If true, layer n holds the cells in state n + 1. If false, it holds bit n of every cell's state.
    pub is_one_hot: bool,
}

impl LayerCoding {
    /// Returns the mapping that has a layer for each bit of the state.
    pub fn binary(states: usize) -> Self {
        Self { states, is_one_hot: false }
    }

    /// Returns the number of layers.
    pub fn layers(self) -> usize {
        if self.is_one_hot { self.states - 1 } else { (self.states - 1).ilog2() as usize + 1 }
    }

    /// Fails if there is no such state.
    pub fn check(self, state: u8) -> Result<()> {
        if usize::from(state) < self.states {
            Ok(())
        } else {
            Err(Error::no_such_state(format!("there is no state {state}")))
        }
    }

    /// Returns whether layer n holds just the cells in state n + 1. That is also so in binary with two or three states.
    pub fn has_layer_for_each_state(self) -> bool {
        self.layers() == self.states - 1
    }

    /// Returns `[mask, value]` such that a cell is in `layer` exactly when `state & mask == value`. A cell's state is
    /// the sum of the values of the layers that it is in.
    #[inline(always)]
    pub fn mask_and_value(self, layer: usize) -> [u8; 2] {
        if self.is_one_hot { [u8::MAX, layer as u8 + 1] } else { [1 << layer; 2] }
    }

    /// Returns whether a cell in `state` is in `layer`.
    #[inline(always)]
    pub fn has(self, layer: usize, state: u8) -> bool {
        let [mask, value] = self.mask_and_value(layer);
        state & mask == value
    }

    /// Returns the state of a cell, given a function that says whether the cell is in each layer.
    #[inline]
    pub fn state(self, is_in: impl Fn(usize) -> bool) -> u8 {
        (0..self.layers()).filter(|&layer| is_in(layer)).map(|layer| self.mask_and_value(layer)[1]).sum()
    }

    /// Decodes up to 64 cells into `states`, which must be all zero. `words` has the cells' word in each layer.
    #[inline]
    pub fn decode(self, words: impl Iterator<Item = u64>, states: &mut [u8]) {
        for (layer, word) in words.enumerate() {
            set_bits(word).for_each(|x| states[x] |= self.mask_and_value(layer)[1]);
        }
    }

    /// Encodes up to 64 cells: returns their word in `layer`, given their `states`.
    #[inline]
    pub fn encode(self, layer: usize, states: &[u8]) -> u64 {
        const ONES: u64 = u64::MAX / 255;
        let [mask, value] = self.mask_and_value(layer).map(|byte| u64::from(byte) * ONES);
        let of_eight = |eight: u64| {
            // Eight cells are tested at once, one in each byte. A byte of `wrong` is zero if its cell is in the layer.
            // The next line reduces each byte to one bit, and the multiplication gathers those eight bits into the top
            // byte.
            let wrong = eight & mask ^ value;
            let is_wrong = (wrong | ((wrong & (0x7f * ONES)) + 0x7f * ONES)) >> 7 & ONES;
            (is_wrong ^ ONES).wrapping_mul(0x0102_0408_1020_4080) >> 56
        };
        let (eights, rest) = states.as_chunks();
        let last = rest.iter().rev().fold(0, |word, &state| word << 1 | u64::from(self.has(layer, state)));
        eights.iter().rev().fold(last, |word, &eight| word << 8 | of_eight(u64::from_le_bytes(eight)))
    }
}
