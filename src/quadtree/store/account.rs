//! The store's account with its memory budget: the figures from which `bytes.rs` and `growth.rs` work.

use super::items::ItemCounts;
use crate::base::memory::{Budget, Claim};
use crate::quadtree::node::NodeId;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) struct Account {
    pub budget: Budget,
    /// The budget's limit when the account was opened.
    pub limit: u64,
    claim: Mutex<Claim>,
    /// How many items the store's owner may make before the limit must be checked again.
    pub granted: ItemCounts,
    /// The bytes that the threads of a jump hold outside the store. They are claimed together with it.
    pub scratch_bytes: u64,
    /// For each arena, how many bytes of its first huge page have been written. A collection does not give those back.
    pub touched: [usize; 2],
    /// The bytes of the store that somebody else has already claimed.
    pub paid_bytes: u64,
    /// The most items that can have ids.
    pub most_ids: usize,
    /// The bytes that were in use when the ids, or the system's memory, last ran out.
    pub exhausted_at: u64,
    /// How many items there were at the last collection, if that was in the middle of a jump, and otherwise none. The
    /// jump will probably fill the store again, so the next tables are made large enough at once.
    pub filled_by_jump: ItemCounts,
    /// The share of the results that the next collection will first try to keep.
    pub share_of_results_kept: f64,
}

impl Account {
    pub fn new(budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            limit: budget.limit(),
            claim: budget.empty_claim().into(),
            granted: [0; 2],
            scratch_bytes: 0,
            touched: [0; 2],
            paid_bytes: 0,
            most_ids: NodeId::CAPACITY,
            exhausted_at: u64::MAX,
            filled_by_jump: [0; 2],
            share_of_results_kept: 0.4,
        }
    }

    pub fn claim(&self) -> MutexGuard<'_, Claim> {
        self.claim.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the claim smaller by so many `bytes`.
    pub fn give_back(&self, bytes: u64) {
        let mut claim = self.claim();
        let kept = claim.bytes().saturating_sub(bytes);
        claim.shrink(kept);
    }
}
