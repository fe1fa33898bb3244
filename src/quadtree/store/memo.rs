//! A node's memo: one word that holds its RESULT, or else counts the threads that are computing that RESULT.
//!
//! The count is how threads share out the work. A thread says how many others it expects to find at work, and takes the
//! node on only if that is right. By asking first for nodes with nobody at work, it passes over those that others have
//! taken for as long as any are free. No thread depends on another, since all that finish write the same RESULT.

use super::raw::{Sharing, Word};
use crate::quadtree::node::NodeId;
use std::sync::atomic::AtomicU32;

/// This bit is set once a known result has been used again since the last collection, which then prefers to keep it.
const REUSED: u32 = 1 << 31;
/// While the result is unknown, the word is this plus the number of threads at work. Every id is less than this.
const UNKNOWN: u32 = REUSED - (1 << 16);

#[derive(Debug)]
#[repr(transparent)]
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

    /// Returns whether the result is known, and an id that is the result if so. This suits a loop that must not branch.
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

    /// Counts the caller as at work on the result, if it is unknown and exactly `others` threads are at work on it.
    /// Returns whether it did.
    #[inline(always)]
    pub fn try_take_on(&self, others: u32, sharing: Sharing) -> bool {
        let (word, wanted) = (self.0.read(), UNKNOWN + others);
        if sharing == Sharing::OneThread {
            self.0.write(word + u32::from(word == wanted));
            return word == wanted;
        }
        word == wanted && self.0.compare_and_swap(wanted, wanted + 1).is_ok()
    }

    /// Returns how many threads have taken the result on, or 0 if it is known.
    #[inline(always)]
    pub fn threads_at_work(&self) -> u32 {
        (self.0.read() & !REUSED).saturating_sub(UNKNOWN)
    }

    /// Sets the count of threads back to 0, if the result is still unknown. All threads must have stopped.
    pub fn reset_threads_at_work(&self) {
        if self.result().is_none() {
            self.forget();
        }
    }

    /// Makes the result unknown, with no thread at work on it.
    #[inline(always)]
    pub fn forget(&self) {
        self.0.write(UNKNOWN);
    }

    /// Marks the result as reused, if it is known.
    ///
    /// A known result never changes, so this needs no compare-and-swap. It writes only the first time, so that a
    /// popular node's cache line can stay in every core at once.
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
