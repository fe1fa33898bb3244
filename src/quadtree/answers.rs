//! The memo of a question about a tree, which must be answered however little memory is left.
//!
//! At first every answer is kept. When there is no room for more, only those are kept that took some work, so asking
//! again is still cheap.

use crate::memory::{Budget, Notes};
use std::hash::Hash;

/// If answers as dear as this cannot be kept, keeping to the limit would look like a hang.
const MOST_VISITS_FORGONE: u64 = 1 << 14;

pub(super) struct Answers<K, V> {
    kept: Notes<K, V>,
    /// The visits that it would take to find again all that has not been kept.
    visits: u64,
    /// An answer is kept if it took more than this.
    visits_forgone: u64,
}

/// An answer is being worked out.
pub(super) struct Question<K> {
    key: K,
    visits_before: u64,
}

impl<K: Hash + Eq, V: Clone> Answers<K, V> {
    pub fn new(budget: &Budget) -> Self {
        Self { kept: Notes::new(budget), visits: 0, visits_forgone: 0 }
    }

    #[inline]
    pub fn recall(&mut self, key: K) -> Result<V, Question<K>> {
        self.visits += 1;
        self.kept.get(&key).cloned().ok_or(Question { key, visits_before: self.visits - 1 })
    }

    #[inline]
    pub fn answer(&mut self, Question { key, visits_before }: Question<K>, value: V) -> V {
        if self.visits - visits_before > self.visits_forgone {
            self.visits = visits_before + 1;
            if self.kept.insert(key, value.clone()).is_err() {
                self.keep_fewer();
            }
        }
        value
    }

    #[cold]
    fn keep_fewer(&mut self) {
        self.visits_forgone = 4 * self.visits_forgone.max(1);
        if self.visits_forgone > MOST_VISITS_FORGONE { self.kept.overdraw() } else { self.kept.clear(usize::MAX) }
    }
}
