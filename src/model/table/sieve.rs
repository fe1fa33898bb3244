//! A list of transitions as bits, for a table whose decision diagram would be too large.
//!
//! Each input lets through the transitions that allow its state, 64 at a time, and the first that passes them all wins.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sieve {
    states: usize,
    /// For each 64 transitions, each input and each state.
    allowed: Vec<u64>,
    outcomes: Vec<u8>,
}

impl Sieve {
    pub fn new(states: usize) -> Self {
        Self { states, allowed: Vec::new(), outcomes: Vec::new() }
    }

    /// Adds a transition, which `allows` some states of each of so many inputs.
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

    pub fn groups(&self) -> usize {
        self.outcomes.len().div_ceil(64)
    }

    /// That of the first transition that matches the states of the inputs. One must.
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
