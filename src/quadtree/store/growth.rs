//! Growing and shrinking a store within its memory limit.
//!
//! Room is *granted* for many items at a time, so that the limit is seldom checked. Only the store's owner can add
//! pages or replace a table. Threads that share the store can reserve more slots for as long as the pages, the tables
//! and the limit have room, and after that they must stop.

use super::arena::Reservation;
use super::contents::Store;
use super::items::{ITEM_BYTES, Item, ItemCounts, KINDS, LEAVES, NODES};
use super::raw::HUGE_PAGE;
use super::uses::{self, Uses};
use crate::base::error::{Error, Result};
use crate::base::worker_pool::WorkerPool;

/// A grant is for one item in `ITEMS_PER_GRANTED` of those that there are, within these bounds. Larger grants are
/// needed less often, but leave more slots unused.
const SMALLEST_GRANT: ItemCounts = [64, 16];
const LARGEST_GRANT: ItemCounts = [4096, 512];
const ITEMS_PER_GRANTED: usize = 256;
/// Below each capacity, a table grows by so many per cent. A small table grows fast, since its memory matters less than
/// the time to refill it.
const GROWTH: [(usize, usize); 3] = [(1 << 14, 300), (1 << 17, 100), (usize::MAX, 55)];
/// This many items are far from filling the first page of an arena.
const FEW_ITEMS: usize = 1 << 15;

/// A store is as good as full if less than one part in so many of its size is left of the limit.
const LEAST_SPARE_PARTS: u64 = 16;
/// A store is filling up once it takes one part in so many of the memory that it can have.
const FILLING_UP: u64 = 4;

/// The error of a thread that cannot add to a shared store. All the threads must stop, so that room can be made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoreFull;

impl Store {
    /// Makes room for so many `more` items.
    #[inline]
    pub(super) fn reserve(&mut self, more: ItemCounts) -> Result<()> {
        let (counts, granted) = (self.item_counts(), self.account.granted);
        let is_granted =
            counts[NODES] + more[NODES] <= granted[NODES] && counts[LEAVES] + more[LEAVES] <= granted[LEAVES];
        if is_granted { Ok(()) } else { self.grant(1, WorkerPool::single_threaded()) }
    }

    /// Makes room for one grant of each kind of item for each of so many `threads`. The `workers` refill any new table.
    /// Running out of ids counts as running out of memory.
    #[cold]
    pub(in crate::quadtree) fn grant(&mut self, threads: usize, workers: &WorkerPool) -> Result<()> {
        if threads > 1 && self.leaves.kind != self.nodes.kind {
            self.drop_table(LEAVES);
            self.leaves.kind = self.nodes.kind;
        }
        let (sizes, limit) = (self.grant_sizes(), self.limit());
        let counts = KINDS.map(|kind| self.item_counts()[kind] + threads * sizes[kind]);
        let needed = self.bytes_with(counts);
        if needed > limit {
            return Err(Error::OutOfMemory { needed, limit });
        }
        self.account.claim().resize(self.claim_for(counts))?;
        let is_out_of_ids = counts[NODES] + counts[LEAVES] > self.account.most_ids;
        if is_out_of_ids || !self.grow_to(counts, workers) {
            (self.account.granted, self.account.exhausted_at) = ([0; 2], self.bytes());
            let limit = self.account.exhausted_at;
            let out_of_ids = Error::OutOfMemory { needed: needed.max(limit + 1), limit };
            return Err(if is_out_of_ids { out_of_ids } else { self.budget().os_refusal_error(needed) });
        }
        self.account.granted = counts;
        // A new table may be larger than the least that was claimed above.
        self.account.claim().resize(self.claim_for(counts))
    }

    fn grant_sizes(&self) -> ItemCounts {
        let counts = self.item_counts();
        KINDS.map(|kind| (counts[kind] / ITEMS_PER_GRANTED).clamp(SMALLEST_GRANT[kind], LARGEST_GRANT[kind]))
    }

    fn table_capacities(&self) -> ItemCounts {
        [self.nodes.capacity(), self.leaves.capacity()]
    }

    /// Grows the arenas and the tables to hold so many items. Returns false if the system has no more memory.
    fn grow_to(&mut self, counts @ [nodes, leaves]: ItemCounts, workers: &WorkerPool) -> bool {
        if !self.nodes.arena.pages.reserve(nodes) || !self.leaves.arena.pages.reserve(leaves) {
            return false;
        }
        if nodes + leaves > FEW_ITEMS && workers.concurrency() > 1 {
            // All the threads must stop for each new page, so pages are added well before they are needed.
            self.nodes.arena.pages.reserve(nodes + nodes / 8);
            self.leaves.arena.pages.reserve(leaves + leaves / 8);
        }
        KINDS.into_iter().all(|kind| {
            counts[kind] <= self.table_capacities()[kind] || {
                let (capacity, task_size) = (self.new_table_capacity(kind, counts), self.task_sizes.refill);
                self.drop_table(kind);
                match kind {
                    NODES => {
                        (!self.uses.are_noted() || self.uses.resize(capacity))
                            && self.nodes.replace_table(capacity, task_size, workers)
                    }
                    _ => self.leaves.replace_table(capacity, task_size, workers),
                }
            }
        })
    }

    /// Returns whether a grant for so many `threads` would need a new table of nodes.
    fn needs_new_node_table(&self, threads: usize) -> bool {
        self.nodes.len() + threads * self.grant_sizes()[NODES] > self.nodes.capacity()
    }

    /// Returns whether a grant for so many `threads` would fill a new table that is hardly larger than the present one.
    /// That takes nearly as long as the collection that would soon follow it, so a store that is mostly the work of
    /// jumps should collect at once.
    pub(in crate::quadtree) fn is_as_good_as_full(&self, threads: usize) -> bool {
        let (len, spare) = (self.nodes.len(), self.limit().saturating_sub(self.bytes()));
        self.nodes.capacity() > 0
            && self.needs_new_node_table(threads)
            && spare < self.bytes() / LEAST_SPARE_PARTS
            && self.counters.misses() > len as u64 / 2
    }

    /// Starts to note the uses of results, if the store may soon have to collect garbage. That needs a new table of
    /// nodes, so it waits until a grant for so many `threads` would need one anyway.
    pub(in crate::quadtree) fn note_uses_if_filling_up(&mut self, threads: usize) {
        let available = || self.limit().min(self.bytes().saturating_add(self.budget().room()));
        if self.needs_new_node_table(threads) && self.bytes() > available() / FILLING_UP {
            self.note_uses_from_now();
        }
    }

    /// Starts to note the uses of results, unless they are being noted already.
    pub(super) fn note_uses_from_now(&mut self) {
        if !self.uses.are_noted() {
            // The histories count as part of the table of nodes, and take its memory until that is made again.
            let full = self.limit().min(FILLING_UP * self.bytes());
            self.drop_table(NODES);
            (self.nodes.extra_bytes_per_item, self.account.granted) = (uses::BYTES_PER_NODE, [0; 2]);
            self.uses.start(self.nodes.len(), self.counters.misses(), full);
        }
    }

    /// Chooses the capacity of the next table for one `kind` of item, when the store must hold `counts` items. Near the
    /// limit a table grows by less than usual, to leave room for the items that are to fill it.
    fn new_table_capacity(&self, kind: usize, counts: ItemCounts) -> usize {
        let spare = (self.limit() - self.bytes_with(counts)).min(self.budget().room()) as f64;
        let table_bytes = [self.nodes.table_bytes_per_item(), self.leaves.table_bytes_per_item()];
        let (len, expected) = (counts[kind], self.account.filled_by_jump[kind]);
        let growth = GROWTH.iter().find(|&&(below, _)| len < below).map_or(0, |&(_, growth)| growth);
        let (wanted, affordable) = if expected > len {
            // This table may take a third of the spare memory.
            (expected + expected / 4, spare / 3.0 / table_bytes[kind] as f64)
        } else {
            // The spare memory will probably be filled by leaves and nodes in their present proportions.
            (len + len * growth / 100, 1.25 * spare / self.packed_bytes_of(counts) as f64 * len as f64)
        };
        let bytes = |len: usize| if kind == NODES { self.nodes.table_bytes(len) } else { self.leaves.table_bytes(len) };
        let mut more = (wanted.min(self.account.most_ids) - len).min(affordable as usize);
        // A table's size may go up in large steps.
        while (bytes(len + more) - bytes(len)) as f64 > spare / 2.0 {
            more /= 2;
        }
        len + more
    }

    /// Gives a thread's `reservation` more slots, provided that the pages, the table and the limit have room for them.
    #[cold]
    pub(super) fn renew<T: Item>(&self, reservation: &mut Reservation<T>) -> Result<(), StoreFull> {
        let (mut claim, mut counts) = (self.account.claim(), self.item_counts());
        let may_grow_to = |len: usize| {
            counts[T::KIND] = len;
            let more = self.claim_for(counts).saturating_sub(claim.bytes());
            len <= self.table_capacities()[T::KIND]
                && counts[NODES] + counts[LEAVES] <= self.account.most_ids
                && self.bytes_with(counts) <= self.limit()
                && claim.grow(more).is_ok()
        };
        if !reservation.renew(self.grant_sizes()[T::KIND], may_grow_to) {
            return Err(StoreFull);
        }
        drop(claim);
        reservation.initialise();
        Ok(())
    }

    /// Frees all memory but that of the items themselves, until the next item is made.
    pub(in crate::quadtree) fn shrink_to_fit(&mut self) {
        self.drop_tables();
        (self.uses, self.nodes.extra_bytes_per_item) = (Uses::default(), 0);
        // An arena is on huge pages, which must be kept whole, once it has outgrown the first.
        let alignment =
            |kind: usize| if self.item_counts()[kind] * ITEM_BYTES[kind] > HUGE_PAGE { HUGE_PAGE } else { 1 };
        let alignments = KINDS.map(alignment);
        self.nodes.arena.release_unused(alignments[NODES]);
        self.leaves.arena.release_unused(alignments[LEAVES]);
        self.account.touched = [0; 2];
        let kept = self.claim_for(self.item_counts()) - (self.bytes() - self.arena_bytes());
        self.account.claim().shrink(kept);
    }

    /// Frees both tables, which are made again when the next item is, and the kept populations.
    pub(super) fn drop_tables(&mut self) {
        self.populations = Default::default();
        KINDS.into_iter().for_each(|kind| self.drop_table(kind));
        self.account.granted = [0; 2];
    }

    /// Frees one table. Its bytes stay claimed and may be spent on the arenas, so if memory is short the allocator is
    /// made to give them back to the system.
    fn drop_table(&mut self, kind: usize) {
        let bytes = if kind == NODES { self.nodes.drop_table() } else { self.leaves.drop_table() };
        self.budget().record_freed(bytes as u64);
        self.budget().trim_heap_if_needed();
    }

    /// Lets the store have at most so many ids.
    #[cfg(test)]
    pub fn limit_ids(&mut self, most: usize) {
        self.drop_tables();
        self.account.most_ids = most;
    }

    /// Makes every lock-free table wide, however small it is.
    #[cfg(test)]
    pub fn widen_tables(&mut self) {
        self.drop_tables();
        (self.nodes.most_narrow, self.leaves.most_narrow) = (0, 0);
    }
}
