//! The memo of a recursion over a tree, which makes do with the memory that is left.
//!
//! At first every answer is kept. When there is no room for more, only those are kept that took some work, so asking
//! again is still cheap.

use crate::error::Result;
use crate::memory::{Budget, Notes};
use std::hash::Hash;

/// An operation that can fail does so rather than forgo answers that took more visits than this.
const TOLERABLE_VISITS: u64 = 32;
/// One that cannot fail passes the limit rather than forgo dearer ones than this, which would look like a hang.
const MOST_VISITS_FORGONE: u64 = 1 << 9;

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

    /// Fails if so few answers can be kept that going on would be many times slower.
    #[inline]
    pub fn try_answer(&mut self, Question { key, visits_before }: Question<K>, value: V) -> Result<V> {
        if self.visits - visits_before > self.visits_forgone {
            self.visits = visits_before + 1;
            if let Err(shortage) = self.kept.insert(key, value.clone()) {
                self.keep_fewer();
                if self.visits_forgone > TOLERABLE_VISITS {
                    return Err(shortage);
                }
            }
        }
        Ok(value)
    }

    #[inline]
    pub fn answer(&mut self, question: Question<K>, value: V) -> V {
        self.try_answer(question, value.clone()).unwrap_or(value)
    }

    #[cold]
    fn keep_fewer(&mut self) {
        self.visits_forgone = 4 * self.visits_forgone.max(2);
        if self.visits_forgone > MOST_VISITS_FORGONE { self.kept.overdraw() } else { self.kept.clear(usize::MAX) }
    }
}
