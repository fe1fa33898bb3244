//! A decision diagram: any function of a few cells, which asks for their states one at a time.

use crate::base::error::{Error, Result};
use crate::base::hash::new_map;
use std::hash::Hash;

/// The most branches in a diagram, before equal nodes are merged.
const MOST_BRANCHES: usize = 1 << 24;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Diagram {
    pub states: usize,
    /// The cells that it asks for, as so far east and south of the centre.
    pub inputs: Vec<[i8; 2]>,
    /// For each input, its nodes, each with a branch for every state. A branch is a node of the next level, or in the
    /// last an outcome. The first level has one node, and no level has two that are equal.
    pub levels: Vec<Vec<u32>>,
}

impl Diagram {
    /// The diagram of a function that reads its inputs in order, and keeps of them only a *summary*. `next` is given
    /// the summary so far, the number of an input, and its state. The fewer summaries there are, the sooner it is done.
    pub fn build<S: Hash + Eq>(
        states: usize,
        inputs: &[[i8; 2]],
        start: S,
        mut next: impl FnMut(&S, usize, u8) -> Result<S>,
        outcome: impl Fn(&S) -> u8,
    ) -> Result<Self> {
        let (mut summaries, mut levels, mut branches) = (vec![start], Vec::new(), 0);
        for input in 0..inputs.len() {
            branches += summaries.len() * states;
            if branches > MOST_BRANCHES {
                return Err(Error::too_large("the rule is too intricate: its decision diagram has over 2^24 branches"));
            }
            let (mut numbers, mut level) = (new_map::<S, u32>(), Vec::with_capacity(summaries.len() * states));
            for (summary, state) in summaries.iter().flat_map(|summary| (0..states).map(move |state| (summary, state)))
            {
                let (summary, fresh) = (next(summary, input, state as u8)?, numbers.len() as u32);
                let is_last = input + 1 == inputs.len();
                level.push(if is_last { outcome(&summary).into() } else { *numbers.entry(summary).or_insert(fresh) });
            }
            let mut numbered = Vec::from_iter(numbers);
            numbered.sort_unstable_by_key(|&(_, number)| number);
            summaries = numbered.into_iter().map(|(summary, _)| summary).collect();
            levels.push(level);
        }
        merge_equal_nodes(&mut levels, states);
        Ok(Self { states, inputs: inputs.into(), levels })
    }

    /// What the centre becomes, given the state of the cell at each offset.
    pub fn outcome(&self, state_at: impl Fn([i8; 2]) -> u8) -> u8 {
        let steps = self.levels.iter().zip(&self.inputs);
        steps.fold(0, |node, (level, &input)| level[node as usize * self.states + usize::from(state_at(input))]) as u8
    }
}

fn merge_equal_nodes(levels: &mut [Vec<u32>], states: usize) {
    let mut renumbered: Option<Vec<u32>> = None;
    for level in levels.iter_mut().rev() {
        renumbered.iter().for_each(|new| level.iter_mut().for_each(|branch| *branch = new[*branch as usize]));
        let (mut numbers, mut kept) = (new_map::<&[u32], u32>(), Vec::new());
        let number = |node| {
            *numbers.entry(node).or_insert_with(|| {
                kept.extend_from_slice(node);
                (kept.len() / states - 1) as u32
            })
        };
        renumbered = Some(level.chunks(states).map(number).collect());
        drop(numbers);
        *level = kept;
    }
}
