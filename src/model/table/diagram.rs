//! A decision diagram, which computes any function of a few cells by reading their states one at a time.
//!
//! The diagram has a level for each input, and each of a level's nodes has a branch for every state. Evaluation starts
//! at the only node of the first level, and at each level follows the branch for that input's state. A branch leads to
//! a node of the next level, or in the last level to the outcome. Paths after which the remaining inputs have the same
//! effect share a node, which keeps the diagram far smaller than a full table.
//!
//! ```text
//!   input a          (0)             the diagram of "a AND b", with two states
//!                  0/   \1
//!   input b      (0)     (1)         levels = [[0, 1], [0, 0, 0, 1]]
//!               0/ \1   0/ \1
//!   outcome     0   0   0   1
//! ```

use crate::base::error::{Error, Result};
use crate::base::hash::new_map;
use std::hash::Hash;

/// The most branches that a diagram may have before its equal nodes are merged. It bounds the time and memory of a
/// build.
const MOST_BRANCHES: usize = 1 << 24;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct DecisionDiagram {
    pub states: usize,
    /// The cells that the diagram reads, in order, as offsets east and south of the centre.
    pub inputs: Vec<[i8; 2]>,
    /// The branches of each input's level. The branch of `node` for `state` is at index `node * states + state`. No
    /// level has two equal nodes.
    pub levels: Vec<Vec<u32>>,
}

impl DecisionDiagram {
    /// Builds the diagram of a function that reads its `inputs` in order, and remembers only a *summary* of them.
    ///
    /// The summary begins as `start`. `next(summary, index, state)` returns the summary after reading that the input at
    /// `index` is in `state`, and `outcome` turns the last summary into the centre's new state. Each distinct summary
    /// becomes a node, so the less that a summary remembers, the quicker the build is.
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

    /// Returns what the centre becomes, given a function that returns the state of the cell at each offset.
    pub fn outcome(&self, state_at: impl Fn([i8; 2]) -> u8) -> u8 {
        let steps = self.levels.iter().zip(&self.inputs);
        steps.fold(0, |node, (level, &input)| level[node as usize * self.states + usize::from(state_at(input))]) as u8
    }
}

/// Merges the nodes of each level that have equal branches. It works from the last level to the first, since merging
/// one level can make nodes of the level before it equal.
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
