//! The states that undo, redo and a step back return to.

use lifeleap::{BigUint, Rect, Snapshot};
use std::collections::VecDeque;

/// The oldest undo is forgotten beyond so many, so many bytes, or this share of a memory cap.
const MOST_UNDOS: usize = 1000;
const MOST_UNDO_BYTES: u64 = 256 << 20;
const HISTORIES_IN_CAP: u64 = 4;

pub struct State {
    pub snapshot: Snapshot,
    pub selection: Option<Rect>,
}

/// A state is remembered before every edit and every advance.
pub struct History {
    undos: VecDeque<State>,
    redos: Vec<State>,
    most_bytes: u64,
}

impl History {
    pub fn new(cap: Option<u64>) -> Self {
        let most_bytes = cap.map_or(MOST_UNDO_BYTES, |cap| MOST_UNDO_BYTES.min(cap / HISTORIES_IN_CAP));
        Self { undos: VecDeque::new(), redos: Vec::new(), most_bytes }
    }

    /// Makes room by forgetting the oldest state, unless it is the only one.
    pub fn forget_oldest(&mut self) -> bool {
        self.undos.len() > 1 && self.undos.pop_front().is_some()
    }

    pub fn remember(&mut self, state: State) {
        self.redos.clear();
        self.undos.push_back(state);
        while self.undos.len() > MOST_UNDOS
            || self.undos.iter().skip(1).map(|state| state.snapshot.bytes() as u64).sum::<u64>() > self.most_bytes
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
