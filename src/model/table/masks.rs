//! A list of transitions held as bit masks, for a table whose decision diagram would be too large.
//!
//! Transitions are taken in groups of 64, with a bit for each. For every input and every state, a group has a mask of
//! the transitions that allow that input to be in that state. The AND of one mask from each input leaves the
//! transitions that match, and the lowest set bit is the first of them.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TransitionMasks {
    states: usize,
    /// The masks, ordered by group, then by input, then by state.
    allowed: Vec<u64>,
    /// The outcome of each transition.
    outcomes: Vec<u8>,
}

impl TransitionMasks {
    pub fn new(states: usize) -> Self {
        Self { states, allowed: Vec::new(), outcomes: Vec::new() }
    }

    /// Appends a transition over the given number of `inputs`. `allows(input, state)` says whether it allows that input
    /// to be in that state.
    pub fn push(&mut self, inputs: usize, allows: impl Fn(usize, u8) -> bool, outcome: u8) {
        let (group, bit, length) = (self.outcomes.len() / 64, self.outcomes.len() % 64, inputs * self.states);
        self.allowed.resize((group + 1) * length, 0);
        for (at, word) in self.allowed[group * length..].iter_mut().enumerate() {
            *word |= u64::from(allows(at / self.states, (at % self.states) as u8)) << bit;
        }
        self.outcomes.push(outcome);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.allowed[..]) + self.outcomes.len()
    }

    /// Returns the number of groups of 64 transitions.
    pub fn groups(&self) -> usize {
        self.outcomes.len().div_ceil(64)
    }

    /// Returns the outcome of the first transition that matches the inputs' `states`. Panics if none matches.
    #[inline]
    pub fn outcome(&self, states: &[u8]) -> u8 {
        for (group, allowed) in self.allowed.chunks_exact(states.len() * self.states).enumerate() {
            let inputs = allowed.chunks_exact(self.states).zip(states);
            let passed = inputs.fold(!0, |passed, (allowed, &state)| passed & allowed[usize::from(state)]);
            if passed != 0 {
                return self.outcomes[64 * group + passed.trailing_zeros() as usize];
            }
        }
        unreachable!("the last transitions keep each state")
    }
}
