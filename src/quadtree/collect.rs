//! Garbage collection: mark, then slide the survivors down. They keep their order, which is nearly that of their ages.

use super::arena::Arena;
use super::marks::{Marks, Renumbering, SHARE};
use super::node::{Node, NodeId, Tree};
use super::room::{Counts, ITEM_BYTES};
use super::store::Store;
use crate::base::error::{Error, Result};
use crate::base::workers::Workers;
use crate::model::settings::GcPolicy;
use crate::model::stats::Collection;
use std::ops::Range;

/// The most of the store that survives by choice. Keeping more means collecting again sooner.
const MOST_KEPT: f64 = 0.6;
/// If what must survive fills more of the limit than this, collections would follow one another without end.
pub(crate) const MOST_LIVE: f64 = 0.9;
/// Others who share the limit must leave so many bytes, which is enough for the base case of one square.
const LEAST_SPARE: u64 = 64 << 10;
/// What to keep, most generous first: the newest share of all results, and the newest share of the reused ones.
const SHARES_KEPT: [(f64, f64); 5] = [(0.25, 1.0), (0.1, 1.0), (0.0, 1.0), (0.0, 0.5), (0.0, 0.2)];

/// Collections are recorded up to one for so many bytes of the limit, or up to so many if that is more.
/// The last record takes in the time and the bytes of all that follow it.
const LIMIT_PER_RECORD: u64 = 1 << 16;
const FEWEST_RECORDS: u64 = 1 << 14;

/// The ids that the caller still needs.
pub(super) struct Roots<'a> {
    /// What a jump's threads were working on when they stopped. These keep their results too.
    pub trails: &'a [&'a [NodeId]],
    /// They are renumbered in place.
    pub pinned: &'a mut [Tree],
}

impl Store {
    /// Frees what `policy` does not keep. Fails if the roots alone leave too little room to go on.
    pub(super) fn collect(&mut self, roots: Roots, policy: GcPolicy, workers: &Workers) -> Result<()> {
        let (started, nodes_before, bytes_before) = (self.counters.started.elapsed(), self.len(), self.arena_bytes());
        self.counters.peak_bytes = self.peak_bytes();
        self.room.brim = if roots.trails.iter().all(|trail| trail.is_empty()) { [0; 2] } else { self.lens() };
        let workers = if self.len() > 4 * SHARE as u64 { workers } else { Workers::none() };
        self.note_lineage();
        self.note_touched();
        self.mark_and_slide(roots, policy, workers);
        self.room.claim().shrink(self.claim_for(self.lens()));
        // Ids or the system's memory may have run out below the limit. Then what was in use is the real limit.
        let (needed, limit) = ((self.bytes() as f64 / MOST_LIVE) as u64, self.limit().min(self.room.exhausted_at));
        let outcome = if needed > limit {
            Err(Error::OutOfMemory { needed, limit })
        } else {
            let has_room = self.room.claim().grow((needed - self.bytes()).max(LEAST_SPARE));
            has_room.and_then(|()| self.grant(1, workers))
        };

        let collection = Collection {
            at_seconds: started.as_secs_f64(),
            seconds: (self.counters.started.elapsed() - started).as_secs_f64(),
            nodes_before,
            nodes_after: self.len(),
            bytes_freed: bytes_before - self.arena_bytes(),
        };
        self.counters.collections += 1;
        let most = (self.limit() / LIMIT_PER_RECORD).max(FEWEST_RECORDS);
        match self.counters.history.as_mut() {
            Some(history) if self.counters.collections <= most => history.push(collection),
            history => history.and_then(|history| history.last_mut()).into_iter().for_each(|last| {
                last.seconds += collection.seconds;
                last.bytes_freed += collection.bytes_freed;
            }),
        }
        outcome
    }

    /// The nodes and leaves that some trees are made of.
    pub(super) fn count_parts(&self, trees: &[Tree]) -> Counts {
        let marks = Marks::none(self.lens(), Workers::none());
        trees.iter().for_each(|tree| marks.mark(tree.id));
        marks.complete(self, Workers::none());
        marks.counts()
    }

    fn mark_and_slide(&mut self, roots: Roots, policy: GcPolicy, workers: &Workers) {
        // The tables must be rebuilt anyway, and their room covers the marks.
        self.drop_tables();
        let (in_hand, all) = (Marks::none(self.lens(), workers), 0..self.nodes.len());
        roots.trails.iter().copied().flatten().chain(&self.empties).for_each(|&id| in_hand.mark(id));
        let essential = in_hand.clone();
        in_hand
            .indices(0, all.clone())
            .filter_map(|at| self.nodes.arena[at].memo.result())
            .for_each(|id| essential.mark(id));
        self.pins.sweep();
        roots.pinned.iter().map(|tree| tree.id).chain(self.pins.ids()).for_each(|id| essential.mark(id));
        essential.complete(self, workers);

        let is_live = |index: usize, node: &Node| {
            essential.has(if node.quadrants.is_note() { node.quadrants.0[0] } else { NodeId::node(index) })
        };
        let with_useful = |(newest, reused): (f64, f64)| {
            let [first_new, first_reused] = [newest, reused].map(|share| all.end - (all.end as f64 * share) as usize);
            let is_useful = |index: usize, node: &Node| node.memo.was_reused() | (index >= first_new);
            self.with_results(&essential, first_reused..all.end, is_useful, workers)
        };
        let marks = match policy {
            GcPolicy::DropAll => None,
            GcPolicy::KeepLive => self.with_results(&essential, all.clone(), is_live, workers),
            GcPolicy::KeepUseful => SHARES_KEPT.into_iter().find_map(with_useful),
        };
        let forgetful = marks.is_none();
        let new = Renumbering::new(marks.unwrap_or(essential));
        self.compact(&new, |id| !forgetful || in_hand.has(id), workers);
        self.empties.iter_mut().for_each(|id| *id = new.id(*id));
        roots.pinned.iter_mut().for_each(|tree| tree.id = new.id(tree.id));
        self.pins.renumber(|id| new.id(id));
    }

    /// Adds to some marks the nodes whose results are wanted, and those results, unless that would keep too much.
    fn with_results(
        &self,
        marks: &Marks,
        among: Range<usize>,
        is_wanted: impl Fn(usize, &Node) -> bool + Sync,
        workers: &Workers,
    ) -> Option<Marks> {
        let (marks, mut starts) = (marks.clone(), Vec::from_iter(among.clone().step_by(SHARE)));
        workers.for_each(&mut starts, |_, &mut start| {
            let nodes = self.nodes.arena.view();
            for (index, node) in (start..among.end.min(start + SHARE)).map(|index| (index, nodes.get(index))) {
                if let Some(result) = node.memo.result().filter(|_| is_wanted(index, node)) {
                    marks.mark(NodeId::node(index));
                    marks.mark(result);
                }
            }
        });
        marks.complete(self, workers);
        let weight = |[nodes, leaves]: Counts| (nodes * ITEM_BYTES[0] + leaves * ITEM_BYTES[1]) as f64;
        (weight(marks.counts()) <= MOST_KEPT * weight(self.lens())).then_some(marks)
    }

    /// Only the survivors for which `remembers` holds keep their memos.
    fn compact(&mut self, new: &Renumbering, remembers: impl Fn(NodeId) -> bool + Sync, workers: &Workers) {
        slide(&mut self.leaves.arena, &new.marks, 1, workers, |_, &leaf| leaf);
        slide(&mut self.nodes.arena, &new.marks, 0, workers, |index, old| {
            let mut node = Node::default();
            for (part, old) in node.quadrants.0.iter_mut().zip(old.quadrants.parts()) {
                *part = new.id(old);
            }
            if old.quadrants.is_note() {
                node.quadrants.0[3] = old.quadrants.0[3];
            }
            if let Some(result) = old.memo.result().filter(|&id| new.marks.has(id) && remembers(NodeId::node(index))) {
                node.memo.set(new.id(result));
            }
            node
        });
    }
}

/// Keeps only the marked items of one kind, each as `renewed` makes it. Threads pack the shares, and then those close up.
fn slide<T: Default + Send>(
    arena: &mut Arena<T>,
    marks: &Marks,
    kind: usize,
    workers: &Workers,
    renewed: impl Fn(usize, &T) -> T + Sync,
) {
    let mut shares: Vec<_> = arena.chunks_mut(SHARE).map(|items| (items, 0)).collect();
    workers.for_each(&mut shares, |number, (items, kept)| {
        let (first, mut count) = (number * SHARE, 0);
        marks.indices(kind, first..first + items.len()).for_each(|index| {
            items[count] = renewed(index, &items[index - first]);
            count += 1;
        });
        *kept = count;
    });
    let (counts, mut len) = (Vec::from_iter(shares.into_iter().map(|(_, kept)| kept)), 0);
    for (first, kept) in (0..).step_by(SHARE).zip(counts) {
        arena.copy_down(first..first + kept, len);
        len += kept;
    }
    arena.truncate(len);
}
