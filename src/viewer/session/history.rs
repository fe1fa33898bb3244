//! The states that undo, redo and a step back return to.

use lifeleap::{BigUint, Rect, Snapshot};
use std::collections::VecDeque;

/// The oldest undo is forgotten beyond either of these.
const MOST_UNDOS: usize = 1000;
const MOST_UNDO_BYTES: usize = 256 << 20;

pub struct State {
    pub snapshot: Snapshot,
    pub selection: Option<Rect>,
}

/// A state is remembered before every edit and every advance.
#[derive(Default)]
pub struct History {
    undos: VecDeque<State>,
    redos: Vec<State>,
}

impl History {
    pub fn remember(&mut self, state: State) {
        self.redos.clear();
        self.undos.push_back(state);
        while self.undos.len() > MOST_UNDOS
            || self.undos.iter().skip(1).map(|state| state.snapshot.bytes()).sum::<usize>() > MOST_UNDO_BYTES
        {
            self.undos.pop_front();
        }
    }

    /// Takes back the last state, and leaves nothing to redo.
    pub fn retract(&mut self) -> Option<State> {
        self.undos.pop_back()
    }

    pub fn undo(&mut self, now: State) -> Option<State> {
        self.undos.pop_back().inspect(|_| self.redos.push(now))
    }

    pub fn redo(&mut self, now: State) -> Option<State> {
        self.redos.pop().inspect(|_| self.undos.push_back(now))
    }

    /// The start of the last advance that passed a generation, and so has all the edits that were made by then.
    pub fn ancestor(&self, generation: &BigUint) -> Option<&Snapshot> {
        self.undos.iter().map(|state| &state.snapshot).rfind(|snapshot| snapshot.generation() <= generation)
    }
}
