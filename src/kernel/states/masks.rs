//! Steps a rule table one cell at a time, by finding the first of its transitions that matches.

use crate::model::table::{MOORE, TransitionMasks};

#[derive(Debug)]
pub(super) struct MaskRule {
    masks: TransitionMasks,
    /// The offset (east, south) of each input from the neighbourhood's north-west corner.
    inputs: Vec<[usize; 2]>,
}

impl MaskRule {
    pub fn new(masks: &TransitionMasks, inputs: &[[i8; 2]]) -> Self {
        Self { masks: masks.clone(), inputs: inputs.iter().map(|input| input.map(|at| (at + 1) as usize)).collect() }
    }

    pub fn seconds_per_cell(&self) -> f64 {
        (self.inputs.len() * (2 + self.masks.groups())) as f64 * 0.25e-9
    }

    /// Steps `current`, and writes `width` by `height` new cells to `next`.
    pub fn step(&self, current: &[u8], stride: usize, [width, height]: [usize; 2], next: &mut [u8]) {
        let (mut last, mut outcome) = (None, 0);
        for cell in (0..height).flat_map(|y| y * stride..y * stride + width) {
            let mut states = [0; MOORE.len()];
            states.iter_mut().zip(&self.inputs).for_each(|(state, [x, y])| *state = current[cell + y * stride + x]);
            // Reusing the last outcome speeds up empty space, which usually matches nothing and so would be slowest.
            if last.replace(states) != Some(states) {
                outcome = self.masks.outcome(&states[..self.inputs.len()]);
            }
            next[cell] = outcome;
        }
    }
}
