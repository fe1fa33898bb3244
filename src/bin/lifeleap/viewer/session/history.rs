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
    redos: VecDeque<State>,
    most_bytes: u64,
}

impl History {
    pub fn new(cap: Option<u64>) -> Self {
        let most_bytes = cap.map_or(MOST_UNDO_BYTES, |cap| MOST_UNDO_BYTES.min(cap / HISTORIES_IN_CAP));
        Self { undos: VecDeque::new(), redos: VecDeque::new(), most_bytes }
    }

    /// Makes room by forgetting the oldest undo, or else the farthest redo. The nearest of each is kept.
    pub fn forget_one(&mut self) -> bool {
        let longer = [&mut self.undos, &mut self.redos].into_iter().find(|states| states.len() > 1);
        longer.and_then(VecDeque::pop_front).is_some()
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
        self.undos.pop_back().inspect(|_| self.redos.push_back(now))
    }

    pub fn redo(&mut self, now: State) -> Option<State> {
        self.redos.pop_back().inspect(|_| self.undos.push_back(now))
    }

    /// The start of the last advance that passed a generation, and so has all the edits that were made by then.
    pub fn ancestor(&self, generation: &BigUint) -> Option<&Snapshot> {
        self.undos.iter().map(|state| &state.snapshot).rfind(|snapshot| snapshot.generation() <= generation)
    }
}

#[test]
fn undos_and_then_redos_give_way_but_for_the_nearest() {
    let (mut glider, mut history) = ("xq4_153".parse::<lifeleap::Pattern>().unwrap(), History::new(None));
    let mut next =
        || glider.advance(1u32).map(|()| State { snapshot: glider.snapshot().unwrap(), selection: None }).unwrap();
    (1..=6).for_each(|_| history.remember(next()));
    let now = (0..3).fold(next(), |now, _| history.undo(now).unwrap());
    assert_eq!(std::iter::from_fn(|| history.forget_one().then_some(())).count(), 4);
    let kept = [&history.undos[0], &now, &history.redos[0]].map(|state| state.snapshot.generation().clone());
    assert_eq!(kept, [3u32, 4, 5].map(BigUint::from));
}
