//! How much memory a store takes, and which budget it is charged to.
//!
//! | measure | the items, and |
//! |---|---|
//! | [`Store::arena_bytes`] | nothing else |
//! | [`Store::held_bytes`] | the tables that exist now |
//! | [`Store::bytes`] | the tables that they need, even if those have been dropped. This is held against the limit |
//! | [`Store::packed_bytes`] | tables that are just full, as they nearly are at the limit |
//! | [`Store::claim_for`] | the tables that they need, and all overheads. This is claimed from the budget |

use super::account::Account;
use super::contents::Store;
use super::items::{ITEM_BYTES, ItemCounts, KINDS, LEAVES, NODES, item_bytes};
use super::raw::HUGE_PAGE;
use crate::base::memory::{Budget, Claim};

/// What each level of the highest tree takes outside the arenas: a frame of a recursion, and the level's counters.
const BYTES_PER_LEVEL: usize = 500;

impl Store {
    pub fn limit(&self) -> u64 {
        self.account.limit
    }

    pub fn budget(&self) -> &Budget {
        &self.account.budget
    }

    /// Moves the store to another budget. Its memory is claimed there when it next grows.
    pub fn charge_to(&mut self, budget: &Budget) {
        (self.account, self.populations) = (Account::new(budget), Default::default());
    }

    /// Moves the store to another budget, in which somebody else has already claimed what it holds now.
    pub fn charge_growth_to(&mut self, budget: &Budget) {
        self.charge_to(budget);
        self.account.paid_bytes = self.claim_for(self.item_counts());
    }

    /// Moves the store to another budget, and claims its memory there at once, even if that passes the limit.
    pub fn charge_all_to(&mut self, budget: &Budget) {
        self.charge_to(budget);
        self.account.claim().overdraw(self.claim_for(self.item_counts()));
    }

    /// Hands over the store's claim, and leaves it with none.
    pub(in crate::quadtree) fn take_claim(&mut self) -> Claim {
        std::mem::replace(&mut *self.account.claim(), self.budget().empty_claim())
    }

    /// Sets the bytes that the threads of a jump hold outside the store, which must leave room for them.
    pub fn set_scratch_bytes(&mut self, bytes: u64) {
        let freed = std::mem::replace(&mut self.account.scratch_bytes, bytes).saturating_sub(bytes);
        self.account.give_back(freed);
    }

    pub(super) fn arena_bytes(&self) -> u64 {
        item_bytes(self.item_counts()) as u64
    }

    pub fn held_bytes(&self) -> u64 {
        self.bytes_with_tables_for(self.item_counts(), [0; 2])
    }

    /// Returns the most that [`Self::held_bytes`] has been.
    pub fn peak_bytes(&self) -> u64 {
        self.counters.peak_bytes.max(self.held_bytes())
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_with(self.item_counts())
    }

    /// Returns what [`Self::bytes`] would be with so many items.
    pub(super) fn bytes_with(&self, counts: ItemCounts) -> u64 {
        self.bytes_with_tables_for(counts, counts)
    }

    /// Returns the bytes of so many `items`, and of the tables once they have at least these `capacities`.
    fn bytes_with_tables_for(&self, items: ItemCounts, capacities: ItemCounts) -> u64 {
        let tables = self.nodes.table_bytes(capacities[NODES]) + self.leaves.table_bytes(capacities[LEAVES]);
        (item_bytes(items) + tables) as u64
    }

    pub fn packed_bytes(&self) -> u64 {
        self.packed_bytes_of(self.item_counts())
    }

    /// Returns what [`Self::packed_bytes`] would be with so many items.
    pub(in crate::quadtree) fn packed_bytes_of(&self, counts @ [nodes, leaves]: ItemCounts) -> u64 {
        let tables = nodes * self.nodes.table_bytes_per_item() + leaves * self.leaves.table_bytes_per_item();
        (item_bytes(counts) + tables) as u64
    }

    /// Returns the bytes to claim for so many items. The overheads are the memory that the system has provided beyond
    /// the end of each arena, any lineage, what it takes to work on the highest tree, and the threads' scratch space.
    pub(super) fn claim_for(&self, counts: ItemCounts) -> u64 {
        let beyond_the_end = |kind: usize| match counts[kind] * ITEM_BYTES[kind] {
            bytes @ ..=HUGE_PAGE => self.account.touched[kind].saturating_sub(bytes),
            bytes => bytes.next_multiple_of(HUGE_PAGE) - bytes,
        };
        let rounding = beyond_the_end(NODES) + beyond_the_end(LEAVES);
        let lineage = self.lineage.as_ref().map_or(0, |lineage| lineage.bytes_with(counts));
        let own = self.bytes_with(counts) + (rounding + lineage + self.empties.len() * BYTES_PER_LEVEL) as u64;
        own.saturating_sub(self.account.paid_bytes) + self.account.scratch_bytes
    }

    /// Records how much of each arena's first huge page has been written, before a collection shortens the arenas.
    pub(super) fn record_touched(&mut self) {
        let bytes = |kind: usize| (self.item_counts()[kind] * ITEM_BYTES[kind]).min(HUGE_PAGE);
        self.account.touched = KINDS.map(|kind| self.account.touched[kind].max(bytes(kind)));
    }
}
