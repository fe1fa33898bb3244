//! Marking the items that survive a collection, and working out their new ids.
//!
//! Ids wrap round, so the leaves lie just before the spare values, and those just before the nodes. One row of bits
//! covers them all. The spare values are always marked, and so never change.
//!
//! ```text
//!   | <--- leaves | spare | nodes ---> |
//!                         0
//! ```

use super::arena::Arena;
use super::items::{ItemCounts, LEAVES, NODES, Node};
use crate::base::worker_pool::WorkerPool;
use crate::model::bitmap::set_bits;
use crate::quadtree::node::NodeId;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const WORD: usize = u64::BITS as usize;
const SPARE_WORDS: usize = NodeId::SPARE_VALUES as usize / WORD;

/// A set of items.
pub(super) struct Marks {
    words: Vec<AtomicU64>,
    /// The word that has the first nodes.
    first_of_nodes: usize,
    /// Whether several threads may mark at once.
    is_shared: bool,
}

impl Clone for Marks {
    fn clone(&self) -> Self {
        Self { words: self.words.iter().map(|word| word.load(Relaxed).into()).collect(), ..*self }
    }
}

impl Marks {
    /// Returns the empty set, for a store of so many items that will be marked by these `workers`.
    pub fn none(counts: ItemCounts, workers: &WorkerPool) -> Self {
        let first_of_nodes = counts[LEAVES].div_ceil(WORD) + SPARE_WORDS;
        let word =
            |at| AtomicU64::new(if (first_of_nodes - SPARE_WORDS..first_of_nodes).contains(&at) { !0 } else { 0 });
        let words = (0..first_of_nodes + counts[NODES].div_ceil(WORD)).map(word).collect();
        Self { words, first_of_nodes, is_shared: workers.concurrency() > 1 }
    }

    /// Returns the number of the word that has an id's bit, and that bit.
    #[inline(always)]
    fn place(&self, id: NodeId) -> (usize, u64) {
        let position = id.bits().wrapping_add((self.first_of_nodes * WORD) as u32) as usize;
        (position / WORD, 1 << (position % WORD))
    }

    #[inline(always)]
    pub fn mark(&self, id: NodeId) {
        let (word, bit) = self.place(id);
        self.set(word, bit);
    }

    /// Marks a `set` of the 64 nodes from index `start` on, which must be a multiple of 64.
    #[inline(always)]
    pub fn mark_nodes(&self, start: usize, set: u64) {
        self.set(self.first_of_nodes + start / WORD, set);
    }

    #[inline(always)]
    fn set(&self, word: usize, bits: u64) {
        let word = &self.words[word];
        if !self.is_shared {
            word.store(word.load(Relaxed) | bits, Relaxed);
        } else if word.load(Relaxed) & bits != bits {
            word.fetch_or(bits, Relaxed);
        }
    }

    #[inline(always)]
    pub fn has(&self, id: NodeId) -> bool {
        let (word, bit) = self.place(id);
        self.words[word].load(Relaxed) & bit != 0
    }

    /// Returns the marks of 64 items of one `kind`, from index `start` on, which must be a multiple of 64.
    #[inline(always)]
    pub fn starting_at(&self, kind: usize, start: usize) -> u64 {
        let number = start / WORD;
        match kind {
            NODES => self.words[self.first_of_nodes + number].load(Relaxed),
            _ => self.words[self.first_of_nodes - SPARE_WORDS - 1 - number].load(Relaxed).reverse_bits(),
        }
    }

    /// Returns in order the marked indices of one `kind` of item. The range `among` must start at a multiple of 64, and
    /// end at one or at the end of the arena.
    pub fn indices(&self, kind: usize, among: Range<usize>) -> impl Iterator<Item = usize> {
        among.step_by(WORD).flat_map(move |start| set_bits(self.starting_at(kind, start)).map(move |bit| start + bit))
    }

    pub fn counts(&self) -> ItemCounts {
        let count = |words: &[AtomicU64]| words.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum();
        [count(&self.words[self.first_of_nodes..]), count(&self.words[..self.first_of_nodes - SPARE_WORDS])]
    }

    /// Marks everything that the marked nodes are made of, down to the leaves. Each thread takes `task_size` nodes at a
    /// time.
    ///
    /// A node is nearly always newer than its parts. So one sweep from the newest node to the oldest does nearly all
    /// the work, with no recursion and no random reads. Sweeps are repeated until one finds nothing left to visit.
    pub fn mark_descendants(&self, nodes: &Arena<Node>, task_size: usize, workers: &WorkerPool) {
        let (mut visited, words_per_task) = (vec![0u64; self.words.len() - self.first_of_nodes], task_size / WORD);
        let mut tasks: Vec<_> = visited.chunks_mut(words_per_task).enumerate().rev().map(|task| (task, true)).collect();
        while tasks.iter().any(|&(_, had_work)| had_work) {
            workers.for_each(&mut tasks, |_, ((number, visited), had_work)| {
                *had_work = false;
                for (offset, visited) in visited.iter_mut().enumerate().rev() {
                    let word = *number * words_per_task + offset;
                    // Marks that this makes in the same word are found by the next turn of the loop.
                    while let unvisited @ 1.. = self.starting_at(NODES, word * WORD) & !*visited {
                        (*visited, *had_work) = (*visited | unvisited, true);
                        let quadrants = set_bits(unvisited).map(|bit| nodes[word * WORD + bit].quadrants);
                        quadrants.for_each(|quad| quad.0.into_iter().for_each(|id| self.mark(id)));
                    }
                }
            });
        }
    }
}

/// The new id of each survivor. It is the number of survivors between it and the first node.
pub(super) struct Renumbering {
    pub marks: Marks,
    /// The new id of the first survivor in each word of the marks.
    firsts: Vec<u32>,
}

impl Renumbering {
    pub fn new(marks: Marks) -> Self {
        let lowest = (marks.counts()[LEAVES] as u32 + NodeId::SPARE_VALUES).wrapping_neg();
        let running = |next: &mut u32, word: &AtomicU64| {
            Some(std::mem::replace(next, next.wrapping_add(word.load(Relaxed).count_ones())))
        };
        Self { firsts: marks.words.iter().scan(lowest, running).collect(), marks }
    }

    #[inline(always)]
    pub fn id(&self, old: NodeId) -> NodeId {
        let (word, bit) = self.marks.place(old);
        let earlier = self.marks.words[word].load(Relaxed) & (bit - 1);
        NodeId::of_bits(self.firsts[word].wrapping_add(earlier.count_ones()))
    }
}

#[test]
fn the_marks_of_a_store_that_has_all_the_ids_lie_in_order() {
    for leaves in [1, 1 << 31, NodeId::CAPACITY - 1] {
        let counts = [NodeId::CAPACITY - leaves, leaves];
        let first_of_nodes = leaves.div_ceil(WORD) + SPARE_WORDS;
        let marks = Marks { words: Vec::new(), first_of_nodes, is_shared: false };
        let ids =
            [NodeId::leaf(leaves - 1), NodeId::leaf(0), NodeId::NONE, NodeId::node(0), NodeId::node(counts[0] - 1)];
        assert!(ids.map(|id| marks.place(id)).is_sorted());
        assert!(ids[0].node_index() >= counts[NODES] && ids[4].leaf_index() >= counts[LEAVES]);
    }
}
