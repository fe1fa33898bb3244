//! The checkpoints that undo, redo and a step back return to.
//!
//! ```text
//!   undos: oldest ... newest   |   the present   |   redos: nearest ... farthest
//! ```
//!
//! Each of the two lists is a stack, whose back is the checkpoint next to the present.

use lifeleap::{BigUint, Rect, Snapshot};
use std::collections::VecDeque;

// The oldest undo is forgotten once any of these three limits is passed. They trade memory for the depth of undo.
const MAX_UNDOS: usize = 1000;
const MAX_UNDO_BYTES: u64 = 256 << 20;
/// Undos may take the memory limit divided by this.
const MEMORY_LIMIT_DIVISOR: u64 = 4;

/// The pattern and the selection, as they were at one moment.
pub struct Checkpoint {
    pub snapshot: Snapshot,
    pub selection: Option<Rect>,
}

/// The checkpoints before and after the present. One is saved before every edit and every advance.
pub struct History {
    undos: VecDeque<Checkpoint>,
    redos: VecDeque<Checkpoint>,
    /// The most memory that the undos may take, not counting the oldest.
    max_bytes: u64,
}

impl History {
    /// Makes an empty history for a pattern whose memory limit, in bytes, is `memory_limit`.
    pub fn new(memory_limit: Option<u64>) -> Self {
        let max_bytes = memory_limit.map_or(MAX_UNDO_BYTES, |limit| MAX_UNDO_BYTES.min(limit / MEMORY_LIMIT_DIVISOR));
        Self { undos: VecDeque::new(), redos: VecDeque::new(), max_bytes }
    }

    /// Frees memory by forgetting the oldest undo, or else the farthest redo. The nearest of each is always kept.
    /// Returns whether there was one to forget.
    pub fn forget_one(&mut self) -> bool {
        let longer = [&mut self.undos, &mut self.redos].into_iter().find(|stack| stack.len() > 1);
        longer.and_then(VecDeque::pop_front).is_some()
    }

    /// Saves `checkpoint` as the newest undo. It forgets all redos, and any undos that are beyond the limits.
    pub fn remember(&mut self, checkpoint: Checkpoint) {
        self.redos.clear();
        self.undos.push_back(checkpoint);
        while self.undos.len() > MAX_UNDOS
            || self.undos.iter().skip(1).map(|undo| undo.snapshot.bytes() as u64).sum::<u64>() > self.max_bytes
        {
            self.undos.pop_front();
        }
    }

    /// Removes and returns the newest undo, without making a redo of the present.
    pub fn discard_last(&mut self) -> Option<Checkpoint> {
        self.undos.pop_back()
    }

    /// Removes and returns the newest undo, if there is one. `now` then becomes the nearest redo.
    pub fn undo(&mut self, now: Checkpoint) -> Option<Checkpoint> {
        self.undos.pop_back().inspect(|_| self.redos.push_back(now))
    }

    /// Removes and returns the nearest redo, if there is one. `now` then becomes the newest undo.
    pub fn redo(&mut self, now: Checkpoint) -> Option<Checkpoint> {
        self.redos.pop_back().inspect(|_| self.undos.push_back(now))
    }

    /// Returns the newest undo that is no later than `generation`. It is the start of the last advance that passed that
    /// generation, so it has all the edits that had been made by then.
    pub fn latest_at_or_before(&self, generation: &BigUint) -> Option<&Snapshot> {
        self.undos.iter().map(|undo| &undo.snapshot).rfind(|snapshot| snapshot.generation() <= generation)
    }
}

#[test]
fn undos_and_then_redos_are_forgotten_except_for_the_nearest() {
    let (mut glider, mut history) = ("xq4_153".parse::<lifeleap::Pattern>().unwrap(), History::new(None));
    let mut next =
        || glider.advance(1u32).map(|()| Checkpoint { snapshot: glider.snapshot().unwrap(), selection: None }).unwrap();
    (1..=6).for_each(|_| history.remember(next()));
    let now = (0..3).fold(next(), |now, _| history.undo(now).unwrap());
    assert_eq!(std::iter::from_fn(|| history.forget_one().then_some(())).count(), 4);
    let kept = [&history.undos[0], &now, &history.redos[0]].map(|it| it.snapshot.generation().clone());
    assert_eq!(kept, [3u32, 4, 5].map(BigUint::from));
}
