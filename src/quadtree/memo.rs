//! What a node remembers, and how threads share out the work of finding it.
//!
//! Until its result is known, a memo counts the threads that have set to work on it. A thread joins only a crowd of
//! the size that it names, so it can pass over work that others have taken while there is any that nobody has. No
//! thread depends on another: all who finish write the same result.

use super::node::NodeId;
use super::word::{Company, Word};
use std::sync::atomic::AtomicU32;

/// The result has saved work since the last collection.
const REUSED: u32 = 1 << 31;
/// Values from this one up are this plus the size of the crowd. No id is among them.
const UNKNOWN: u32 = REUSED - (1 << 16);

#[derive(Debug)]
pub(super) struct Memo<W = AtomicU32>(W);

impl Default for Memo {
    fn default() -> Self {
        Self::unknown()
    }
}

impl<W: Word + From<u32>> Memo<W> {
    pub fn unknown() -> Self {
        Self(UNKNOWN.into())
    }

    /// Whether the result is known, and if so what it is.
    #[inline(always)]
    pub fn peek(&self) -> (bool, NodeId) {
        let bits = self.0.read() & !REUSED;
        (bits < UNKNOWN, NodeId::of_bits(bits))
    }

    #[inline(always)]
    pub fn result(&self) -> Option<NodeId> {
        let (is_known, result) = self.peek();
        is_known.then_some(result)
    }

    #[inline(always)]
    pub fn set(&self, result: NodeId) {
        self.0.write(result.bits());
    }

    /// Joins those who are at work on it, if there are just so many.
    #[inline(always)]
    pub fn join(&self, crowd: u32, company: Company) -> bool {
        let (word, wanted) = (self.0.read(), UNKNOWN + crowd);
        if company == Company::Alone {
            self.0.write(word + u32::from(word == wanted));
            return word == wanted;
        }
        word == wanted && self.0.compare_and_swap(wanted, wanted + 1).is_ok()
    }

    /// How many threads have set to work on it, unless it is known.
    #[inline(always)]
    pub fn crowd(&self) -> u32 {
        (self.0.read() & !REUSED).saturating_sub(UNKNOWN)
    }

    /// Records that nobody is at work on it, when all threads have stopped.
    pub fn dismiss_crowd(&self) {
        if self.result().is_none() {
            self.forget();
        }
    }

    pub fn forget(&self) {
        self.0.write(UNKNOWN);
    }

    /// Only a known result is marked, and that changes no more. Writing only when needed keeps a busy line clean.
    #[inline(always)]
    pub fn mark_reused(&self) {
        let word = self.0.read();
        if word < UNKNOWN {
            self.0.write(word | REUSED);
        }
    }

    pub fn was_reused(&self) -> bool {
        self.0.read() & REUSED != 0
    }
}
