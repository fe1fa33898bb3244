//! A node's memo: one word that holds its RESULT, or else counts the threads that are computing that RESULT.
//!
//! The count is how threads share out the work. A thread says how many others it expects to find at work, and takes the
//! node on only if that is right. By asking first for nodes with nobody at work, it passes over those that others have
//! taken for as long as any are free.
//!
//! The count is only advice, so it needs no compare-and-swap. If two threads change it at once, both compute the
//! RESULT. If it overwrites a RESULT that has just been found, the thread that did so finds that RESULT again.

use super::raw::{Sharing, Word};
use crate::quadtree::node::NodeId;
use std::sync::atomic::AtomicU32;

/// The word is an id, or else the spare value whose number is the count.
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
        Self(NodeId::spare(0).bits().into())
    }

    /// Returns whether the result is known, and an id that is the result if so. This suits a loop that must not branch.
    #[inline(always)]
    pub fn peek(&self) -> (bool, NodeId) {
        let id = NodeId::of_bits(self.0.read());
        (id.spare_number().is_none(), id)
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

    /// Counts the caller as at work on the result, if it is unknown and at most so many `others` are at work on it.
    /// Returns whether it did.
    #[inline(always)]
    pub fn try_take_on(&self, others: u32, sharing: Sharing) -> bool {
        let count = |threads: u32| NodeId::spare(threads.min(NodeId::SPARE_VALUES - 1)).bits();
        let word = self.0.read();
        let is_free = word >= count(others);
        // A thread that is alone can write the old word back, which saves a branch.
        if sharing == Sharing::OneThread || is_free {
            self.0.write(std::hint::select_unpredictable(is_free, count(others + 1), word));
        }
        is_free
    }

    /// Returns how many threads have taken the result on, or 0 if it is known.
    #[inline(always)]
    pub fn threads_at_work(&self) -> u32 {
        self.peek().1.spare_number().unwrap_or(0)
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
        self.set(NodeId::spare(0));
    }
}
