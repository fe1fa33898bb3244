//! The colour of each state of an automaton.

use super::{Automaton, Family};
use crate::model::table::gradient;

/// History's colours from state 1 on: alive, once alive, marked and alive, marked, alive from the start, and boundary.
const HISTORY: [[u8; 3]; 6] = [[0, 255, 0], [0, 0, 160], [216, 255, 216], [255, 0, 0], [255, 255, 0], [96, 96, 96]];
/// The colours of the first and the last live state, where an automaton has no colours of its own. They are Golly's.
const DEFAULT_ENDS: [[u8; 3]; 2] = [[255, 0, 0], [255, 255, 0]];

impl Automaton {
    /// Returns the colour in which `state` is drawn, as red, green and blue.
    ///
    /// State 0 is black unless a `.rule` file says otherwise. A state that the automaton does not have is black too.
    pub fn colour(&self, state: u8) -> [u8; 3] {
        let state = usize::from(state);
        let own = match &self.family {
            Family::Table(table) => table.colours.get(state).copied().flatten(),
            Family::History(_) => state.checked_sub(1).and_then(|index| HISTORY.get(index).copied()),
            Family::Species(list) => state.checked_sub(1).and_then(|index| Some(list.get(index)?.colour)),
            Family::Binary(_) | Family::Generations(..) | Family::Range(_) => None,
        };
        own.unwrap_or_else(|| match self.states() {
            states if !(1..states).contains(&state) => [0; 3],
            2 => [u8::MAX; 3],
            states => gradient(DEFAULT_ENDS, state, states),
        })
    }
}
