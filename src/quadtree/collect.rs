//! Garbage collection: mark, then slide the survivors down.
//!
//! A node is younger than its quadrants, and sliding keeps that order. So marking is one sweep from the newest node to
//! the oldest, with no recursion and no random reads, and a survivor's new index is the number of survivors before it.

use super::node::{Memo, Node, NodeId, Quad, Tree};
use super::store::Store;
use crate::error::{Error, Result};
use crate::hash::new_map;
use crate::kernel::Square;
use crate::model::grid::set_bits;
use crate::settings::GcPolicy;
use crate::stats::Collection;

/// The most of the store that survives by choice. Keeping more means collecting again sooner.
const MOST_KEPT: f64 = 0.6;
/// If what must survive fills more of the limit than this, collections would follow one another without end.
const MOST_LIVE: f64 = 0.9;
/// What to keep, most generous first: the newest share of all results, and the newest share of the reused ones.
const SHARES_KEPT: [(f64, f64); 5] = [(0.25, 1.0), (0.1, 1.0), (0.0, 1.0), (0.0, 0.5), (0.0, 0.2)];

/// Collections are recorded up to one for so many bytes of the limit, or up to so many if that is more.
/// The last record takes in the time and the bytes of all that follow it.
const LIMIT_PER_RECORD: u64 = 1 << 16;
const FEWEST_RECORDS: u64 = 1 << 14;

/// The ids that the caller still needs. A collection renumbers them in place.
pub(super) struct Roots<'a> {
    /// These keep their results too, which the recursion is about to read.
    pub stack: &'a mut [NodeId],
    pub pinned: &'a mut [Tree],
}

/// One bit for each node, then one for each leaf.
#[derive(Clone)]
struct Marks([Vec<u64>; 2]);

impl Marks {
    fn mark(&mut self, id: NodeId) {
        self.0[usize::from(id.is_leaf())][id.index() / 64] |= 1 << (id.index() % 64);
    }

    fn has(&self, id: NodeId) -> bool {
        self.0[usize::from(id.is_leaf())][id.index() / 64] >> (id.index() % 64) & 1 == 1
    }

    fn mark_with_result(&mut self, id: NodeId, memo: Memo) {
        self.mark(id);
        if let Some(result) = memo.result() {
            self.mark(result);
        }
    }

    /// The marked indices of nodes (0) or leaves (1), in order.
    fn indices(&self, kind: usize) -> impl Iterator<Item = usize> {
        self.0[kind].iter().enumerate().flat_map(|(word, &bits)| set_bits(bits).map(move |bit| word * 64 + bit))
    }

    fn counts(&self) -> [usize; 2] {
        self.0.each_ref().map(|words| words.iter().map(|word| word.count_ones() as usize).sum())
    }
}

/// The new id of each survivor.
struct Renumbering {
    marks: Marks,
    /// The survivors before each word of marks.
    before: [Vec<u32>; 2],
}

impl Renumbering {
    fn new(marks: Marks) -> Self {
        let running = |total: &mut u32, word: &u64| Some(std::mem::replace(total, *total + word.count_ones()));
        Self { before: marks.0.each_ref().map(|words| words.iter().scan(0, running).collect()), marks }
    }

    fn id(&self, old: NodeId) -> NodeId {
        let (kind, word) = (usize::from(old.is_leaf()), old.index() / 64);
        let earlier = self.marks.0[kind][word] & ((1 << (old.index() % 64)) - 1);
        let index = (self.before[kind][word] + earlier.count_ones()) as usize;
        if old.is_leaf() { NodeId::leaf(index) } else { NodeId::node(index) }
    }

    fn memo(&self, old: Memo) -> Memo {
        match old.result() {
            Some(result) if self.marks.has(result) => Memo::known(self.id(result)),
            Some(_) => Memo::UNKNOWN,
            None => old,
        }
    }
}

impl Store {
    /// Frees what `policy` does not keep. Fails if the roots alone leave too little room to go on.
    pub(super) fn collect(&mut self, roots: Roots, policy: GcPolicy) -> Result<()> {
        let (started, nodes_before, bytes_before) = (self.counters.started.elapsed(), self.len(), self.arena_bytes());
        self.counters.peak_bytes = self.counters.peak_bytes.max(self.held_bytes());
        self.mark_and_slide(roots, policy);
        self.claim.shrink(self.claim_for(self.nodes.len(), self.leaves.len()));
        // Ids or the system's memory may have run out below the limit. Then what was in use is the real limit.
        let (needed, limit) = ((self.bytes() as f64 / MOST_LIVE) as u64, self.limit.min(self.exhausted_at));
        let outcome = if needed > limit {
            Err(Error::OutOfMemory { needed, limit })
        } else {
            self.claim.grow(needed - self.bytes()).and_then(|()| self.reserve(0, 0))
        };

        let collection = Collection {
            at_seconds: started.as_secs_f64(),
            seconds: (self.counters.started.elapsed() - started).as_secs_f64(),
            nodes_before,
            nodes_after: self.len(),
            bytes_freed: bytes_before - self.arena_bytes(),
        };
        self.counters.collections += 1;
        let most = (self.limit / LIMIT_PER_RECORD).max(FEWEST_RECORDS);
        match self.counters.history.as_mut() {
            Some(history) if self.counters.collections <= most => history.push(collection),
            history => history.and_then(|history| history.last_mut()).into_iter().for_each(|last| {
                last.seconds += collection.seconds;
                last.bytes_freed += collection.bytes_freed;
            }),
        }
        outcome
    }

    /// Frees the tables until the next node is made.
    pub(super) fn drop_tables(&mut self) {
        self.nodes.drop_table();
        self.leaves.drop_table();
        self.granted = (0, 0);
    }

    /// The nodes that some trees are made of.
    pub(super) fn count_nodes(&self, trees: &[Tree]) -> u64 {
        let mut marks = self.no_marks();
        trees.iter().for_each(|tree| marks.mark(tree.id));
        self.mark_descendants(&mut marks);
        marks.counts()[0] as u64
    }

    fn mark_and_slide(&mut self, roots: Roots, policy: GcPolicy) {
        // The tables must be rebuilt anyway, and their room covers the marks.
        self.drop_tables();
        self.recent.clear();
        let mut in_hand = self.no_marks();
        roots.stack.iter().chain(&self.empties).for_each(|&id| in_hand.mark(id));
        let mut essential = self.with_results(&in_hand);
        roots.pinned.iter().for_each(|tree| essential.mark(tree.id));
        self.mark_descendants(&mut essential);

        let marks = match policy {
            GcPolicy::DropAll => None,
            GcPolicy::KeepLive => self.if_small_enough(self.with_results(&essential)),
            GcPolicy::KeepUseful => {
                SHARES_KEPT.into_iter().find_map(|shares| self.if_small_enough(self.with_useful(&essential, shares)))
            }
        };
        let forgetful = marks.is_none();
        let new = Renumbering::new(marks.unwrap_or(essential));
        self.compact(&new, |id| !forgetful || in_hand.has(id));
        roots.stack.iter_mut().chain(&mut self.empties).for_each(|id| *id = new.id(*id));
        roots.pinned.iter_mut().for_each(|tree| tree.id = new.id(tree.id));
    }

    fn no_marks(&self) -> Marks {
        Marks([self.nodes.len(), self.leaves.len()].map(|len| vec![0; len.div_ceil(64)]))
    }

    /// Adds the results of the marked nodes.
    fn with_results(&self, marks: &Marks) -> Marks {
        let mut more = marks.clone();
        marks.indices(0).for_each(|index| more.mark_with_result(NodeId::node(index), self.nodes.arena[index].memo));
        for (&(node, _), &memo) in self.short_memos.iter().filter(|((node, _), _)| marks.has(*node)) {
            more.mark_with_result(node, memo);
        }
        more
    }

    /// Adds the nodes whose results are new or were reused, and those results.
    fn with_useful(&self, marks: &Marks, (newest, reused): (f64, f64)) -> Marks {
        let count = self.nodes.len();
        let [first_new, first_reused] = [newest, reused].map(|share| count - (count as f64 * share) as usize);
        let is_useful = |index, memo: Memo| {
            if memo.was_reused() { index >= first_reused } else { index >= first_new && memo.result().is_some() }
        };
        let mut more = marks.clone();
        let full = (first_reused..count).map(|index| (NodeId::node(index), self.nodes.arena[index].memo));
        let short = self.short_memos.iter().map(|(&(node, _), &memo)| (node, memo));
        full.chain(short)
            .filter(|(node, memo)| is_useful(node.index(), *memo))
            .for_each(|(node, memo)| more.mark_with_result(node, memo));
        more
    }

    /// Completes the marks, unless that would keep too much.
    fn if_small_enough(&self, mut marks: Marks) -> Option<Marks> {
        self.mark_descendants(&mut marks);
        let shorts = self.short_memos.keys().filter(|(node, _)| marks.has(*node)).count();
        let weight = |[nodes, leaves]: [usize; 2], shorts: usize| {
            ((nodes + 3 * shorts) * size_of::<Node>() + leaves * size_of::<Square>()) as f64
        };
        let before = weight([self.nodes.len(), self.leaves.len()], self.short_memos.len());
        (weight(marks.counts(), shorts) <= MOST_KEPT * before).then_some(marks)
    }

    fn mark_descendants(&self, marks: &mut Marks) {
        for word in (0..marks.0[0].len()).rev() {
            // Marking may add lower bits to this very word.
            let mut unvisited = !0;
            while let Some(bit) = (marks.0[0][word] & unvisited).checked_ilog2() {
                unvisited = (1 << bit) - 1;
                self.nodes.arena[word * 64 + bit as usize].quadrants.0.into_iter().for_each(|id| marks.mark(id));
            }
        }
    }

    /// Slides the survivors down. Only those for which `remembers` holds keep their memos.
    fn compact(&mut self, new: &Renumbering, remembers: impl Fn(NodeId) -> bool) {
        let (nodes, leaves) = (&mut self.nodes.arena, &mut self.leaves.arena);
        for (to, from) in new.marks.indices(0).enumerate() {
            let Node { quadrants, memo } = nodes[from];
            let memo = if remembers(NodeId::node(from)) { new.memo(memo) } else { Memo::UNKNOWN };
            nodes[to] = Node { quadrants: Quad(quadrants.0.map(|id| new.id(id))), memo };
        }
        for (to, from) in new.marks.indices(1).enumerate() {
            leaves[to] = leaves[from];
        }
        let [node_count, leaf_count] = new.marks.counts();
        nodes.truncate(node_count);
        leaves.truncate(leaf_count);
        let old = std::mem::replace(&mut self.short_memos, new_map());
        let kept = old.into_iter().filter(|&((node, _), _)| new.marks.has(node) && remembers(node));
        let renumbered = kept.map(|((node, jump), memo)| ((new.id(node), jump), new.memo(memo)));
        self.short_memos.extend(renumbered.filter(|&(_, memo)| memo != Memo::UNKNOWN));
    }
}
