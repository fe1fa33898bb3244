//! Garbage collection: mark the items to keep, and then slide them down to the start of their arenas.
//!
//! ```text
//!   before:  | A | . | . | B | C | . | D |        after:  | A | B | C | D |
//! ```
//!
//! The survivors get new ids, but keep their order, which is nearly that of their ages. The tables are made afresh.
//!
//! Some items are *essential*: the roots and all their parts. Everything else is there only to save time. Dropping a
//! memoised RESULT is always correct, but it may have to be computed again, so the [`GcPolicy`] chooses some to keep.
//! A collection can run in the middle of a jump, once all its threads have stopped.

use super::arena::Arena;
use super::contents::Store;
use super::items::{Item, ItemCounts, NODES, Node, item_bytes};
use super::marks::{Marks, Renumbering};
use crate::base::error::{Error, Result};
use crate::base::worker_pool::WorkerPool;
use crate::model::settings::GcPolicy;
use crate::model::stats::Collection;
use crate::quadtree::node::{NodeId, Tree};
use std::ops::Range;

/// The greatest share of the store that survives by choice. Keeping more would mean collecting again sooner.
const MOST_KEPT: f64 = 0.6;
/// If the survivors fill more of the limit than this, the collection fails, since others would follow without end.
pub(crate) const MOST_LIVE: f64 = 0.9;
/// A collection also fails unless the budget has this many bytes left, which is enough to step one square's blocks.
const LEAST_SPARE: u64 = 64 << 10;
/// What [`GcPolicy::KeepUseful`] tries to keep, from the most generous choice to the least. Each pair is two shares of
/// the nodes, counted from the newest. All the results in the first share are kept, and the reused ones in the second.
const SHARES_KEPT: [(f64, f64); 5] = [(0.25, 1.0), (0.1, 1.0), (0.0, 1.0), (0.0, 0.5), (0.0, 0.2)];

/// The history lists one collection for each `LIMIT_PER_RECORD` bytes of the limit, or `FEWEST_RECORDS` if that is
/// more.
const LIMIT_PER_RECORD: u64 = 1 << 16;
const FEWEST_RECORDS: u64 = 1 << 14;

/// The ids that the caller still needs. Pins and empty squares are roots too.
pub(in crate::quadtree) struct Roots<'a> {
    /// The ids that each thread of a jump was using when it stopped. These keep their memos, so that the jump finds its
    /// way straight back to where it was.
    pub in_use: &'a [&'a [NodeId]],
    /// These trees are given their new ids.
    pub trees: &'a mut [Tree],
}

impl Store {
    /// Frees all that neither the `roots` nor the `policy` keep. Fails if too little room is left to go on.
    pub(in crate::quadtree) fn collect(&mut self, roots: Roots, policy: GcPolicy, workers: &WorkerPool) -> Result<()> {
        let (started, nodes_before, bytes_before) = (self.counters.started.elapsed(), self.len(), self.arena_bytes());
        self.counters.peak_bytes = self.peak_bytes();
        let is_in_a_jump = roots.in_use.iter().any(|ids| !ids.is_empty());
        self.account.filled_by_jump = if is_in_a_jump { self.item_counts() } else { [0; 2] };
        let workers =
            if self.len() > 4 * self.task_sizes.collection as u64 { workers } else { WorkerPool::single_threaded() };
        self.counters.parallel_collections += u64::from(workers.concurrency() > 1);
        self.record_lineage();
        self.record_touched();

        self.mark_and_slide(roots, policy, workers);
        let outcome = self.make_room_to_go_on(workers);

        self.record_collection(Collection {
            at_seconds: started.as_secs_f64(),
            seconds: (self.counters.started.elapsed() - started).as_secs_f64(),
            nodes_before,
            nodes_after: self.len(),
            bytes_freed: bytes_before - self.arena_bytes(),
        });
        outcome
    }

    /// Returns how many nodes and leaves some trees are made of.
    pub(in crate::quadtree) fn count_parts(&self, trees: &[Tree]) -> ItemCounts {
        let marks = Marks::none(self.item_counts(), WorkerPool::single_threaded());
        trees.iter().for_each(|tree| marks.mark(tree.id));
        marks.mark_descendants(&self.nodes.arena, self.task_sizes.collection, WorkerPool::single_threaded());
        marks.counts()
    }

    /// Drops the only RESULTs that survive every collection. Under some rules they are not empty.
    pub(in crate::quadtree) fn forget_results_of_empty_squares(&mut self) {
        self.empties.iter().skip(1).for_each(|id| self.nodes.arena[id.index()].memo.forget());
    }

    fn mark_and_slide(&mut self, roots: Roots, policy: GcPolicy, workers: &WorkerPool) {
        // The tables must be made again anyway, and dropping them now leaves room for the marks.
        self.drop_tables();

        let (in_use, all) = (Marks::none(self.item_counts(), workers), 0..self.nodes.len());
        roots.in_use.iter().copied().flatten().chain(&self.empties).for_each(|&id| in_use.mark(id));
        let essential = in_use.clone();
        let results_in_use = in_use.indices(NODES, all).filter_map(|index| self.nodes.arena[index].memo.result());
        results_in_use.for_each(|id| essential.mark(id));
        self.pins.forget_dropped();
        roots.trees.iter().map(|tree| tree.id).chain(self.pins.ids()).for_each(|id| essential.mark(id));
        essential.mark_descendants(&self.nodes.arena, self.task_sizes.collection, workers);

        let chosen = self.choose_survivors(&essential, policy, workers);
        let keeps_memos = chosen.is_some();
        let new = Renumbering::new(chosen.unwrap_or(essential));
        self.compact(&new, |id| keeps_memos || in_use.has(id), workers);
        self.empties.iter_mut().for_each(|id| *id = new.id(*id));
        roots.trees.iter_mut().for_each(|tree| tree.id = new.id(tree.id));
        self.pins.renumber(|id| new.id(id));
    }

    /// Returns the `essential` items together with the memos that the `policy` keeps, or `None` if it keeps none.
    fn choose_survivors(&self, essential: &Marks, policy: GcPolicy, workers: &WorkerPool) -> Option<Marks> {
        let count = self.nodes.len();
        match policy {
            GcPolicy::DropAll => None,
            GcPolicy::KeepLive => {
                let is_live = |index: usize, node: &Node| {
                    essential.has(if node.quadrants.is_query() { node.quadrants.0[0] } else { NodeId::node(index) })
                };
                self.with_results(essential, 0..count, is_live, workers)
            }
            GcPolicy::KeepUseful => SHARES_KEPT.into_iter().find_map(|(newest, reused)| {
                let [first_new, first_reused] = [newest, reused].map(|share| count - (count as f64 * share) as usize);
                let is_useful = |index: usize, node: &Node| node.memo.was_reused() | (index >= first_new);
                self.with_results(essential, first_reused..count, is_useful, workers)
            }),
        }
    }

    /// Returns the `marks` together with each node `among` some indices whose result `is_wanted`, that result, and all
    /// their parts. Returns `None` if that would be too much to keep.
    fn with_results(
        &self,
        marks: &Marks,
        among: Range<usize>,
        is_wanted: impl Fn(usize, &Node) -> bool + Sync,
        workers: &WorkerPool,
    ) -> Option<Marks> {
        let (nodes, task_size) = (&self.nodes.arena, self.task_sizes.collection);
        let (marks, mut starts) = (marks.clone(), Vec::from_iter(among.clone().step_by(task_size)));
        workers.for_each(&mut starts, |_, &mut start| {
            for (index, node) in (start..among.end.min(start + task_size)).map(|index| (index, &nodes[index])) {
                if let Some(result) = node.memo.result().filter(|_| is_wanted(index, node)) {
                    marks.mark(NodeId::node(index));
                    marks.mark(result);
                }
            }
        });
        marks.mark_descendants(nodes, task_size, workers);
        (item_bytes(marks.counts()) as f64 <= MOST_KEPT * self.arena_bytes() as f64).then_some(marks)
    }

    /// Slides the survivors down, and renumbers the ids in them. A node keeps its result if the result survives too and
    /// `keeps_memo` holds for the node's old id.
    fn compact(&mut self, new: &Renumbering, keeps_memo: impl Fn(NodeId) -> bool + Sync, workers: &WorkerPool) {
        let task_size = self.task_sizes.collection;
        slide(&mut self.leaves.arena, &new.marks, task_size, workers, |_, &leaf| leaf);
        slide(&mut self.nodes.arena, &new.marks, task_size, workers, |index, old| {
            let mut node = Node::default();
            for (part, old) in node.quadrants.0.iter_mut().zip(old.quadrants.parts()) {
                *part = new.id(old);
            }
            if old.quadrants.is_query() {
                node.quadrants.0[3] = old.quadrants.0[3];
            }
            if let Some(result) = old.memo.result().filter(|&id| new.marks.has(id) && keeps_memo(NodeId::node(index))) {
                node.memo.set(new.id(result));
            }
            node
        });
    }

    /// Checks that a collection has left enough room for the work to go on, and makes new tables.
    fn make_room_to_go_on(&mut self, workers: &WorkerPool) -> Result<()> {
        self.account.claim().shrink(self.claim_for(self.item_counts()));
        // If the ids or the system's memory ran out below the limit, then what was in use at the time is the real
        // limit.
        let (needed, limit) = ((self.bytes() as f64 / MOST_LIVE) as u64, self.limit().min(self.account.exhausted_at));
        if needed > limit {
            return Err(Error::OutOfMemory { needed, limit });
        }
        self.account.claim().grow((needed - self.bytes()).max(LEAST_SPARE))?;
        self.grant(1, workers)
    }

    /// Counts a collection. Once the history is full, its last entry takes in the time and the bytes of all later ones.
    fn record_collection(&mut self, collection: Collection) {
        self.counters.collections += 1;
        let most = (self.limit() / LIMIT_PER_RECORD).max(FEWEST_RECORDS);
        let Some(history) = &mut self.counters.history else { return };
        if self.counters.collections <= most {
            history.push(collection);
        } else if let Some(last) = history.last_mut() {
            last.seconds += collection.seconds;
            last.bytes_freed += collection.bytes_freed;
        }
    }
}

/// Keeps only the marked items of an arena, each as `renumbered` returns it from its old index and contents. Threads
/// first pack each chunk of `task_size` slots by itself, and then one thread closes the gaps between the chunks.
fn slide<T: Item>(
    arena: &mut Arena<T>,
    marks: &Marks,
    task_size: usize,
    workers: &WorkerPool,
    renumbered: impl Fn(usize, &T) -> T + Sync,
) {
    let mut tasks: Vec<_> = arena.chunks_mut(task_size).map(|items| (items, 0)).collect();
    workers.for_each(&mut tasks, |number, (items, kept)| {
        let (first, mut count) = (number * task_size, 0);
        marks.indices(T::KIND, first..first + items.len()).for_each(|index| {
            items[count] = renumbered(index, &items[index - first]);
            count += 1;
        });
        *kept = count;
    });
    let (counts, mut len) = (Vec::from_iter(tasks.into_iter().map(|(_, kept)| kept)), 0);
    for (first, kept) in (0..).step_by(task_size).zip(counts) {
        arena.pages.copy_down(first..first + kept, len);
        len += kept;
    }
    arena.truncate(len);
}
