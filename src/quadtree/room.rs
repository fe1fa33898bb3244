//! Keeping the store within its memory limit.
//!
//! Room is granted many items at a time, so that the limit is checked rarely. Threads that share the store can take
//! what the tables and the arenas' pages have room for. Anything more waits until they have all stopped.

use super::arena::{HUGE_PAGE, Run};
use super::interner::Interned;
use super::node::{Node, NodeId};
use super::store::Store;
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Claim};
use crate::base::workers::Workers;
use crate::kernel::Square;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Of nodes, and of leaves.
pub(super) type Counts = [usize; 2];
pub(super) const ITEM_BYTES: Counts = [size_of::<Node>(), size_of::<Square>()];

/// The fewest and the most items that are granted at a time. Between them, it is a share of those that there are.
const SMALLEST_GRANT: Counts = [64, 16];
const LARGEST_GRANT: Counts = [4096, 512];
const ITEMS_PER_GRANTED: usize = 256;
/// Below each capacity, a table grows by so many per cent. While it is small the room costs little, and saves refills.
const GROWTH: [(usize, usize); 3] = [(1 << 14, 300), (1 << 17, 100), (usize::MAX, 55)];
/// They fill no page.
const FEW_ITEMS: usize = 1 << 15;
/// A recursion's frame, and the level's counters.
const BYTES_PER_LEVEL: usize = 500;

/// The threads must stop, so that room can be made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Full;

pub(super) struct Room {
    budget: Budget,
    pub limit: u64,
    claim: Mutex<Claim>,
    /// How many items may exist before the limit must be checked again, unless the store is shared.
    granted: Counts,
    /// What the jump in progress holds beside the store.
    workspace_bytes: u64,
    /// How much of each arena's first huge page has been written. A collection keeps that, to fill it again.
    touched: [usize; 2],
    /// What somebody else has claimed for the store.
    paid_bytes: u64,
    most_ids: usize,
    /// The bytes in use when ids or the system's memory last ran out.
    pub exhausted_at: u64,
    /// How many items there were when a jump last filled the store. It will probably do so again.
    pub brim: Counts,
}

impl Room {
    pub fn new(budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            limit: budget.limit(),
            claim: budget.empty_claim().into(),
            granted: [0; 2],
            workspace_bytes: 0,
            touched: [0; 2],
            paid_bytes: 0,
            most_ids: NodeId::CAPACITY,
            exhausted_at: u64::MAX,
            brim: [0; 2],
        }
    }

    pub fn claim(&self) -> MutexGuard<'_, Claim> {
        self.claim.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn give_back(&self, bytes: u64) {
        let mut claim = self.claim();
        let kept = claim.bytes().saturating_sub(bytes);
        claim.shrink(kept);
    }
}

impl Store {
    pub fn limit(&self) -> u64 {
        self.room.limit
    }

    pub fn budget(&self) -> &Budget {
        &self.room.budget
    }

    /// From now on it grows within another budget.
    pub fn charge_to(&mut self, budget: &Budget) {
        self.room = Room::new(budget);
    }

    /// The same, but what it holds already has been claimed by somebody else.
    pub fn charge_growth_to(&mut self, budget: &Budget) {
        self.charge_to(budget);
        self.room.paid_bytes = self.claim_for(self.lens());
    }

    /// The same, but what it holds already is claimed now, even if that passes the limit.
    pub fn charge_all_to(&mut self, budget: &Budget) {
        self.charge_to(budget);
        self.room.claim().overdraw(self.claim_for(self.lens()));
    }

    #[cfg(test)]
    pub fn limit_ids(&mut self, most: usize) {
        self.drop_tables();
        self.room.most_ids = most;
    }

    pub(super) fn lens(&self) -> Counts {
        [self.nodes.len(), self.leaves.len()]
    }

    /// The bytes that count against the limit once there are so many items.
    fn bytes_with(&self, [nodes, leaves]: Counts) -> u64 {
        let tables = self.nodes.table_bytes(nodes) + self.leaves.table_bytes(leaves);
        (nodes * ITEM_BYTES[0] + leaves * ITEM_BYTES[1] + tables) as u64
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_with(self.lens())
    }

    /// The same if the tables were full, as they nearly are at the limit.
    pub fn packed_bytes(&self) -> u64 {
        self.packed_bytes_of(self.lens())
    }

    pub(super) fn packed_bytes_of(&self, [nodes, leaves]: Counts) -> u64 {
        let tables = nodes * self.nodes.table_bytes_per_item() + leaves * self.leaves.table_bytes_per_item();
        (nodes * ITEM_BYTES[0] + leaves * ITEM_BYTES[1] + tables) as u64
    }

    /// What is claimed for so many: the bytes that count against the limit, the rest of each arena's last page, any
    /// lineage, and what it takes to work on the highest tree.
    pub(super) fn claim_for(&self, lens: Counts) -> u64 {
        let spare = |kind: usize| match lens[kind] * ITEM_BYTES[kind] {
            bytes @ ..=HUGE_PAGE => self.room.touched[kind].saturating_sub(bytes),
            bytes => bytes.next_multiple_of(HUGE_PAGE) - bytes,
        };
        let rounding = spare(0) + spare(1);
        let lineage = self.lineage.as_ref().map_or(0, |lineage| lineage.bytes_with(lens));
        let own = self.bytes_with(lens) + (rounding + lineage + self.empties.len() * BYTES_PER_LEVEL) as u64;
        own.saturating_sub(self.room.paid_bytes) + self.room.workspace_bytes
    }

    /// Before a collection.
    pub(super) fn note_touched(&mut self) {
        let bytes = |kind: usize| (self.lens()[kind] * ITEM_BYTES[kind]).min(HUGE_PAGE);
        self.room.touched = [0, 1].map(|kind| self.room.touched[kind].max(bytes(kind)));
    }

    /// Frees all that the items do not need, until the next is made.
    pub(super) fn shrink_to_fit(&mut self) {
        self.drop_tables();
        let multiples = [0, 1].map(|kind| if self.lens()[kind] * ITEM_BYTES[kind] > HUGE_PAGE { HUGE_PAGE } else { 1 });
        self.nodes.arena.release_beyond(multiples[0]);
        self.leaves.arena.release_beyond(multiples[1]);
        self.room.touched = [0; 2];
        let kept = self.claim_for(self.lens()) - (self.bytes() - self.arena_bytes());
        self.room.claim().shrink(kept);
    }

    /// A jump's stacks grow with the height of its tree, and the store gives way to them.
    pub fn note_workspace(&mut self, bytes: u64) {
        let freed = std::mem::replace(&mut self.room.workspace_bytes, bytes).saturating_sub(bytes);
        self.room.give_back(freed);
    }

    /// Whether a collection is near enough that it is worth noting which results are reused.
    pub(super) fn is_filling_up(&self) -> bool {
        self.counters.collections > 0 || self.bytes() > self.limit() / 4
    }

    /// Frees the tables until the next node is made.
    pub(super) fn drop_tables(&mut self) {
        [0, 1].into_iter().for_each(|kind| self.drop_table(kind));
        self.room.granted = [0; 2];
    }

    /// Its room stays claimed, and may go to the arenas. So the allocator must not keep it, if memory is short.
    fn drop_table(&mut self, kind: usize) {
        let bytes = if kind == 0 { self.nodes.drop_table() } else { self.leaves.drop_table() };
        self.budget().note_freed(bytes as u64);
        self.budget().tidy();
    }

    fn grant_sizes(&self) -> Counts {
        [0, 1].map(|kind| (self.lens()[kind] / ITEMS_PER_GRANTED).clamp(SMALLEST_GRANT[kind], LARGEST_GRANT[kind]))
    }

    /// Makes room for so many more items.
    #[inline]
    pub(super) fn reserve(&mut self, more: Counts) -> Result<()> {
        let (lens, granted) = (self.lens(), self.room.granted);
        let is_granted = lens[0] + more[0] <= granted[0] && lens[1] + more[1] <= granted[1];
        if is_granted { Ok(()) } else { self.grant(1, Workers::none()) }
    }

    /// Makes room for so many runs of each kind of item.
    #[cold]
    pub(super) fn grant(&mut self, runs: usize, workers: &Workers) -> Result<()> {
        let (sizes, limit) = (self.grant_sizes(), self.limit());
        let lens = [0, 1].map(|kind| self.lens()[kind] + runs * sizes[kind]);
        let needed = self.bytes_with(lens);
        if needed > limit {
            return Err(Error::OutOfMemory { needed, limit });
        }
        self.room.claim().resize(self.claim_for(lens))?;
        let is_out_of_ids = lens[0].max(lens[1]) > self.room.most_ids;
        if is_out_of_ids || !self.make_way(lens, workers) {
            (self.room.granted, self.room.exhausted_at) = ([0; 2], self.bytes());
            let limit = self.room.exhausted_at;
            let out_of_ids = Error::OutOfMemory { needed: needed.max(limit + 1), limit };
            return Err(if is_out_of_ids { out_of_ids } else { self.budget().refusal(needed) });
        }
        self.room.granted = lens;
        self.room.claim().resize(self.claim_for(lens))
    }

    /// Grows the arenas and the tables. False if the system has no more memory.
    fn make_way(&mut self, lens: Counts, workers: &Workers) -> bool {
        if !self.nodes.arena.reserve(lens[0]) || !self.leaves.arena.reserve(lens[1]) {
            return false;
        }
        if lens[0] + lens[1] > FEW_ITEMS && workers.at_once() > 1 {
            // Threads that stopped for every page would do little else.
            self.nodes.arena.reserve(lens[0] + lens[0] / 8);
            self.leaves.arena.reserve(lens[1] + lens[1] / 8);
        }
        (0..2).all(|kind| {
            lens[kind] <= [self.nodes.capacity(), self.leaves.capacity()][kind] || {
                let capacity = self.capacity_for(kind, lens);
                self.drop_table(kind);
                if kind == 0 { self.nodes.reindex(capacity, workers) } else { self.leaves.reindex(capacity, workers) }
            }
        })
    }

    /// The capacity of a new table. It leaves room within the limit for the items that are to fill it.
    fn capacity_for(&self, kind: usize, lens: Counts) -> usize {
        let spare = (self.limit() - self.bytes_with(lens)).min(self.budget().room()) as f64;
        let table_bytes = [self.nodes.table_bytes_per_item(), self.leaves.table_bytes_per_item()];
        let (len, brim) = (lens[kind], self.room.brim[kind]);
        let growth = GROWTH.iter().find(|&&(below, _)| len < below).map_or(0, |&(_, growth)| growth);
        let (wanted, affordable) = match brim > len {
            true => (brim + brim / 4, spare / 3.0 / table_bytes[kind] as f64),
            false => (len + len * growth / 100, 1.25 * spare / self.packed_bytes_of(lens) as f64 * len as f64),
        };
        let bytes = |len: usize| if kind == 0 { self.nodes.table_bytes(len) } else { self.leaves.table_bytes(len) };
        let mut more = (wanted.min(self.room.most_ids) - len).min(affordable as usize);
        // A table's size may come in steps.
        while (bytes(len + more) - bytes(len)) as f64 > spare / 2.0 {
            more /= 2;
        }
        len + more
    }

    /// Gives a thread's run more slots, if no more is needed for that than a larger claim.
    #[cold]
    pub(super) fn renew<T: Interned>(&self, run: &mut Run<T>) -> Result<(), Full> {
        let kind = usize::from(T::id(0).is_leaf());
        let (mut claim, mut lens) = (self.room.claim(), self.lens());
        let may_grow_to = |len: usize| {
            lens[kind] = len;
            let more = self.claim_for(lens).saturating_sub(claim.bytes());
            len <= [self.nodes.capacity(), self.leaves.capacity()][kind]
                && self.bytes_with(lens) <= self.limit()
                && claim.grow(more).is_ok()
        };
        run.renew(self.grant_sizes()[kind], may_grow_to).then_some(()).ok_or(Full)
    }
}
