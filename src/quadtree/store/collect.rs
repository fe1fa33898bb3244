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
use super::memo::Memo;
use crate::base::error::{Error, Result};
use crate::base::worker_pool::WorkerPool;
use crate::model::bitmap::set_bits;
use crate::model::isa::Isa;
use crate::model::settings::GcPolicy;
use crate::model::stats::Collection;
use crate::quadtree::node::{NodeId, Quad, Tree};
use std::hint::select_unpredictable;

/// The share of the store that is meant to survive: at first, and while dropped results are often computed again.
/// Keeping more means collecting again sooner.
const USUALLY_KEPT: f64 = 0.55;
const KEPT_IF_MISSED: f64 = 0.75;
/// A further share may survive, since choosing again takes time.
const LEEWAY: f64 = 0.08;
/// A result that is worth less than this is dropped even if there is room for it, which makes collections rarer and
/// quicker where little is used again. It is the worth of one that was used only in one tick, three ticks ago.
const LEAST_WORTH: f64 = 0.25;
/// If the survivors fill more of the limit than this, the collection fails, since others would follow without end.
pub(crate) const MOST_LIVE: f64 = 0.9;
/// A collection also fails unless the budget has this many bytes left, which is enough to step one square's blocks.
const LEAST_SPARE: u64 = 64 << 10;
/// The worth of the results is judged from a sample of about this many nodes.
const SAMPLED_NODES: usize = 1 << 10;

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
    /// So are these squares, which need not be parts of any tree.
    pub loose: &'a mut [NodeId],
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
        self.empties.iter().skip(1).for_each(|id| self.nodes.arena[id.node_index()].memo.forget());
    }

    fn mark_and_slide(&mut self, roots: Roots, policy: GcPolicy, workers: &WorkerPool) {
        // The tables must be made again anyway, and dropping them now leaves room for the marks.
        self.drop_tables();
        if roots.in_use.iter().any(|ids| !ids.is_empty()) {
            self.look_for_repeats(workers);
        }

        let (in_use, all) = (Marks::none(self.item_counts(), workers), 0..self.nodes.len());
        roots.in_use.iter().copied().flatten().chain(&self.empties).for_each(|&id| in_use.mark(id));
        let essential = in_use.clone();
        let results_in_use =
            in_use.indices(NODES, all.clone()).filter_map(|index| self.nodes.arena[index].memo.result());
        results_in_use.for_each(|id| essential.mark(id));
        self.pins.forget_dropped();
        roots.trees.iter().map(|tree| tree.id).chain(self.pins.ids()).for_each(|id| essential.mark(id));
        roots.loose.iter().for_each(|&id| essential.mark(id));
        essential.mark_descendants(&self.nodes.arena, self.task_sizes.collection, workers);

        let chosen = self.choose_survivors(&essential, policy, workers);
        let keeps_memos = chosen.is_some();
        let new = Renumbering::new(chosen.unwrap_or(essential));
        self.compact(&new, |id| keeps_memos || in_use.has(id), workers);
        if self.uses.are_noted() {
            self.uses.renumber(new.marks.indices(NODES, all), self.counters.misses());
        }
        self.empties.iter_mut().chain(roots.loose).for_each(|id| *id = new.id(*id));
        roots.trees.iter_mut().for_each(|tree| tree.id = new.id(tree.id));
        self.pins.renumber(|id| new.id(id));
    }

    /// Returns the `essential` items together with the memos that the `policy` keeps, or `None` if it keeps none.
    fn choose_survivors(&mut self, essential: &Marks, policy: GcPolicy, workers: &WorkerPool) -> Option<Marks> {
        match policy {
            GcPolicy::DropAll => None,
            GcPolicy::KeepLive => {
                let is_live = |index: usize| {
                    let node = &self.nodes.arena[index];
                    essential.has(if node.quadrants.is_query() { node.quadrants.0[0] } else { NodeId::node(index) })
                };
                Some(self.with_results(essential, is_live, workers))
                    .filter(|marks| self.share_of(marks) <= KEPT_IF_MISSED)
            }
            GcPolicy::KeepUseful => self.with_useful_results(essential, workers),
        }
    }

    /// Returns the `essential` items together with the results that are worth most, as far as there is room for them.
    ///
    /// How many items some results need is known only once they have been marked. So this starts from the share of the
    /// results that would have been right last time, and tries fewer for as long as that is too many.
    fn with_useful_results(&mut self, essential: &Marks, workers: &WorkerPool) -> Option<Marks> {
        self.note_uses_from_now();
        let (now, len, least) = (self.uses.now(self.counters.misses()), self.nodes.len(), self.share_of(essential));
        let aim = if self.repeats.are_common || least >= USUALLY_KEPT { KEPT_IF_MISSED } else { USUALLY_KEPT };
        if least >= aim {
            return None;
        }
        let sampled =
            (0..len).step_by((len / SAMPLED_NODES) | 1).filter(|&index| self.nodes.arena[index].memo.peek().0);
        let mut worths = Vec::from_iter(sampled.map(|index| self.uses.worth(index, now)));
        worths.sort_unstable_by(|a, b| b.total_cmp(a));
        let mut tried = self.account.share_of_results_kept;
        loop {
            let worth = worths[..(tried * worths.len() as f64) as usize].last()?.max(LEAST_WORTH);
            let marks = self.with_results(essential, self.uses.has_worth(worth, now), workers);
            let kept = self.share_of(&marks);
            let room = (aim - least) / (kept - least);
            if kept <= aim + LEEWAY {
                self.account.share_of_results_kept = (tried * room).clamp(0.05, 1.0);
                return Some(marks);
            }
            // Results share their items, so dropping some of the results frees a smaller share of the items.
            tried *= room * room;
        }
    }

    /// Returns the share of the arenas' bytes that the items with `marks` take.
    fn share_of(&self, marks: &Marks) -> f64 {
        item_bytes(marks.counts()) as f64 / self.arena_bytes() as f64
    }

    /// Returns the `marks` together with each node whose result `is_wanted`, that result, and all their parts.
    fn with_results(&self, marks: &Marks, is_wanted: impl Fn(usize) -> bool + Sync, workers: &WorkerPool) -> Marks {
        let (nodes, task_size, marks) = (&self.nodes.arena, self.task_sizes.collection, marks.clone());
        workers.for_ranges(0..nodes.len(), task_size, |indices| {
            for start in indices.clone().step_by(u64::BITS as usize) {
                // Which are wanted cannot be predicted, so they are listed without a branch.
                let wanted = (start..indices.end.min(start + u64::BITS as usize))
                    .rev()
                    .fold(0, |wanted, index| 2 * wanted + u64::from(is_wanted(index)));
                let known = set_bits(wanted).fold(0, |known, bit| {
                    // An unknown result is a spare value, which is marked already.
                    let (is_known, result) = nodes[start + bit].memo.peek();
                    marks.mark(result);
                    known | u64::from(is_known) << bit
                });
                marks.mark_nodes(start, known);
            }
        });
        marks.mark_descendants(nodes, task_size, workers);
        marks
    }

    /// Slides the survivors down, and renumbers the ids in them. A node keeps its result if the result survives too and
    /// `keeps_memo` holds for the node's old id.
    fn compact(&mut self, new: &Renumbering, keeps_memo: impl Fn(NodeId) -> bool + Sync, workers: &WorkerPool) {
        let task_size = self.task_sizes.collection;
        slide(&mut self.leaves.arena, &new.marks, task_size, workers, |_, &leaf| leaf);
        slide(
            &mut self.nodes.arena,
            &new.marks,
            task_size,
            workers,
            #[inline(always)]
            |index, old| {
                let (result, memo) = (old.memo.peek().1, Memo::default());
                let is_kept = new.marks.has(result) & keeps_memo(NodeId::node(index));
                memo.set(new.id(select_unpredictable(is_kept, result, NodeId::spare(0))));
                let Quad([nw, ne, sw, se]) = old.quadrants;
                Node { quadrants: Quad([new.id(nw), new.id(ne), new.id(sw), new.id(se)]), memo }
            },
        );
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
/// first pack each chunk of `task_size` slots by itself, and then close the gaps between the chunks.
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
        // Renumbering is mostly counting bits.
        Isa::best().run_scalar(
            #[inline(always)]
            || {
                for start in (0..items.len()).step_by(u64::BITS as usize) {
                    for at in set_bits(marks.starting_at(T::KIND, first + start)).map(|bit| start + bit) {
                        items[count] = renumbered(first + at, &items[at]);
                        count += 1;
                    }
                }
            },
        );
        *kept = count;
    });
    let runs = tasks.into_iter().zip((0..).step_by(task_size)).map(|((_, kept), first)| first..first + kept);
    let runs = Vec::from_iter(runs);
    let len = arena.pages.pack(&runs, workers);
    arena.truncate(len);
}
