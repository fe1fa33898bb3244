//! One thread's use of a shared store.
//!
//! A [`ThreadStore`] makes leaves and nodes, and reads and writes memos. It does so for a whole batch of squares at a
//! time, so that their cache misses overlap, and it never waits for another thread's result.
//!
//! Whether a memo is known cannot be predicted, so the loops here do not branch on it. To make a list, they write every
//! candidate at its end, and then add 0 or 1 to its length.

use super::contents::Store;
use super::counters::ThreadCounters;
use super::growth::StoreFull;
use super::items::Node;
use super::passes::{Notes, Passes};
use super::recent::Recent;
use super::shared::{Reader, SharedStore};
use crate::base::stack::Stack;
use crate::kernel::LeafBitmap;
use crate::quadtree::node::{LEAF_LEVEL, Level, NodeId, Quad};
use std::hint::select_unpredictable;

/// A thread notes its uses of results this many at a time, since nothing else should wait for their cache misses.
const USES_AT_ONCE: usize = 256;

/// What a thread keeps from one [`ThreadStore`] to the next. It must always be used with the same store.
#[derive(Default)]
pub(crate) struct ThreadCache {
    recent: (Recent<Node>, Recent<LeafBitmap>),
    notes: Notes,
    /// The nodes whose results have been wanted, and whose uses have yet to be noted.
    used: Vec<NodeId>,
    counters: ThreadCounters,
}

impl ThreadCache {
    pub fn bytes(&self) -> usize {
        self.recent.0.bytes()
            + self.recent.1.bytes()
            + self.counters.bytes()
            + self.used.capacity() * size_of::<NodeId>()
    }
}

/// One thread's access to a [`SharedStore`].
pub(crate) struct ThreadStore<'a> {
    shared: &'a SharedStore<'a>,
    nodes: Passes<'a, Node>,
    leaves: Passes<'a, LeafBitmap>,
    notes: &'a mut Notes,
    counters: &'a mut ThreadCounters,
    used: &'a mut Vec<NodeId>,
    /// Whether a collection is near enough for it to be worth noting which results are used.
    notes_uses: bool,
}

impl<'a> ThreadStore<'a> {
    pub fn new(shared: &'a SharedStore<'a>, cache: &'a mut ThreadCache) -> Self {
        let (store, ThreadCache { recent, notes, used, counters }) = (shared.without_items(), cache);
        let (nodes, leaves) = shared.passes(recent);
        counters.prepare(store.empties.len());
        Self { shared, nodes, leaves, notes, counters, used, notes_uses: store.uses.are_noted() }
    }

    /// See [`SharedStore::without_items`].
    pub fn without_items(&self) -> &'a Store {
        self.shared.without_items()
    }

    /// Returns a reader for every id that this thread knows. The methods that tell the thread new ids all take
    /// `&mut self`, so the reader cannot be kept until it is out of date.
    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        self.shared.reader()
    }

    /// Does [`Store::join`] for each of the `quads`, and pushes the nodes on `ids`. Their `level` is for the counters.
    #[inline(never)]
    pub fn join_all(&mut self, quads: &[Quad], level: Level, ids: &mut Stack<NodeId>) -> Result<(), StoreFull> {
        self.counters.count_table_lookups(level, quads.len());
        self.nodes.intern_all(quads, ids, self.notes)
    }

    /// Does [`Store::leaf`] for each of the `squares`, and pushes the leaves on `ids`.
    #[inline(never)]
    pub fn leaf_all(&mut self, squares: &[LeafBitmap], ids: &mut Stack<NodeId>) -> Result<(), StoreFull> {
        self.counters.count_table_lookups(LEAF_LEVEL, squares.len());
        self.leaves.intern_all(squares, ids, self.notes)
    }

    /// Writes into `results` what the memo of each of the `nodes` holds, or the node itself if that is unknown. Pushes
    /// the positions of those on `unknown`, counting the first result as position `first`.
    #[inline(never)]
    pub fn recall(&mut self, nodes: &[NodeId], results: &mut [NodeId], first: usize, unknown: &mut Stack<u32>) {
        if self.notes_uses {
            self.record_uses(nodes);
        }
        let (reader, (earlier, positions), mut count) = (self.shared.reader(), unknown.push_slots(nodes.len()), 0);
        for (position, (&node, slot)) in (first as u32..).zip(nodes.iter().zip(results)) {
            let (is_known, result) = reader.memo(node).peek();
            (*slot, positions[count]) = (select_unpredictable(is_known, result, node), position);
            count += usize::from(!is_known);
        }
        let len = earlier.len() + count;
        unknown.truncate(len);
    }

    /// Remembers that the results of some `nodes` have been wanted.
    #[inline(never)]
    fn record_uses(&mut self, nodes: &[NodeId]) {
        let store = self.shared.without_items();
        if self.used.len() >= USES_AT_ONCE {
            store.note_uses(self.used);
        }
        store.uses.prefetch(nodes);
        self.used.extend_from_slice(nodes);
    }

    /// Does [`Self::recall`] again for the `nodes` at some `positions`. Moves the positions that are still unknown to
    /// the front, and returns how many they are.
    #[inline(always)]
    pub fn recall_again(&mut self, nodes: &mut [NodeId], positions: &mut [u32]) -> usize {
        let (reader, mut count) = (self.shared.reader(), 0);
        for index in 0..positions.len() {
            let node = &mut nodes[positions[index] as usize];
            let (is_known, result) = reader.memo(*node).peek();
            (*node, positions[count]) = (select_unpredictable(is_known, result, *node), positions[index]);
            count += usize::from(!is_known);
        }
        count
    }

    /// Goes through the `nodes` at some `positions`, takes on each one that has at most `others` threads at work on it,
    /// and pushes it on `nodes`. So a node that occurs twice is taken on only once. Stops when it has taken `most`,
    /// and returns how many positions it has gone through.
    #[inline(always)]
    pub fn take_on(&self, nodes: &mut Stack<NodeId>, positions: &[u32], others: u32, most: usize) -> usize {
        let (reader, sharing, base, mut seen) = (self.shared.reader(), self.shared.sharing, nodes.len(), 0);
        let ((candidates, taken), mut count) = (nodes.push_slots(most.min(positions.len())), 0);
        while count < taken.len() && seen < positions.len() {
            taken[count] = candidates[positions[seen] as usize];
            count += usize::from(reader.memo(taken[count]).try_take_on(others, sharing));
            seen += 1;
        }
        nodes.truncate(base + count);
        seen
    }

    /// Writes each of the `results` into the memo of its node. Returns how many no other thread had written first.
    #[inline]
    pub fn memoise(&self, nodes: &[NodeId], results: &[NodeId]) -> usize {
        let (reader, mut first) = (self.shared.reader(), 0);
        for (&node, &result) in nodes.iter().zip(results) {
            let memo = reader.memo(node);
            first += usize::from(memo.result().is_none());
            memo.set(result);
        }
        first
    }

    /// Counts RESULTs of one level: the `hits` were remembered, and the `misses` were computed.
    #[inline]
    pub fn count(&mut self, level: Level, hits: usize, misses: usize) {
        self.counters.count(level, hits as u64, misses as u64);
    }

    /// Adds this thread's counts to the store's totals. Every thread writes those, so it should do so seldom.
    pub fn report(&mut self) {
        self.counters.report(&self.shared.without_items().counters);
    }
}

impl Store {
    /// Tidies up after one thread, once all of them have stopped. It takes over the counts in the thread's `cache`, and
    /// frees the nodes that the thread took on but did not finish. All those nodes must be among the ids `in_use`.
    pub fn finish_thread(&mut self, cache: &mut ThreadCache, in_use: &[NodeId]) {
        self.counters.absorb(&mut cache.counters);
        self.note_uses(&mut cache.used);
        let nodes = in_use.iter().filter(|&&id| !self.is_leaf(id));
        nodes.for_each(|id| self.nodes.arena[id.node_index()].memo.reset_threads_at_work());
    }

    #[inline(never)]
    fn note_uses(&self, used: &mut Vec<NodeId>) {
        if !used.is_empty() {
            self.uses.note(used, self.uses.now(self.counters.misses()));
        }
        used.clear();
    }
}
