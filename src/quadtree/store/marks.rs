//! Marking the items that survive a collection, and working out their new ids.

use super::arena::Arena;
use super::items::{ItemCounts, NODES, Node};
use crate::base::worker_pool::WorkerPool;
use crate::model::bitmap::set_bits;
use crate::quadtree::node::NodeId;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// A set of items, with one bit for each node and one for each leaf.
pub(super) struct Marks {
    words: [Vec<AtomicU64>; 2],
    /// Whether several threads may mark at once.
    is_shared: bool,
}

impl Clone for Marks {
    fn clone(&self) -> Self {
        let copy = |words: &Vec<AtomicU64>| words.iter().map(|word| word.load(Relaxed).into()).collect();
        Self { words: self.words.each_ref().map(copy), ..*self }
    }
}

impl Marks {
    /// Returns the empty set, for a store of so many items that will be marked by these `workers`.
    pub fn none(counts: ItemCounts, workers: &WorkerPool) -> Self {
        let words = counts.map(|len| std::iter::repeat_with(AtomicU64::default).take(len.div_ceil(64)).collect());
        Self { words, is_shared: workers.concurrency() > 1 }
    }

    #[inline(always)]
    fn word(&self, id: NodeId) -> &AtomicU64 {
        &self.words[usize::from(id.is_leaf())][id.index() / 64]
    }

    #[inline(always)]
    pub fn mark(&self, id: NodeId) {
        let (word, bit) = (self.word(id), 1 << (id.index() % 64));
        if !self.is_shared {
            word.store(word.load(Relaxed) | bit, Relaxed);
        } else if word.load(Relaxed) & bit == 0 {
            word.fetch_or(bit, Relaxed);
        }
    }

    #[inline(always)]
    pub fn has(&self, id: NodeId) -> bool {
        self.word(id).load(Relaxed) >> (id.index() % 64) & 1 == 1
    }

    /// Returns in order the marked indices of one `kind` of item. The range `among` must start at a multiple of 64, and
    /// end at one or at the end of the arena.
    pub fn indices(&self, kind: usize, among: Range<usize>) -> impl Iterator<Item = usize> {
        let words = (among.start / 64..among.end.div_ceil(64)).map(move |at| (at, self.words[kind][at].load(Relaxed)));
        words.flat_map(|(word, bits)| set_bits(bits).map(move |bit| word * 64 + bit))
    }

    pub fn counts(&self) -> ItemCounts {
        self.words.each_ref().map(|words| words.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum())
    }

    /// Marks everything that the marked nodes are made of, down to the leaves. Each thread takes `task_size` nodes at a
    /// time.
    ///
    /// A node is nearly always newer than its parts. So one sweep from the newest node to the oldest does nearly all
    /// the work, with no recursion and no random reads. Sweeps are repeated until one finds nothing left to visit.
    pub fn mark_descendants(&self, nodes: &Arena<Node>, task_size: usize, workers: &WorkerPool) {
        let (mut visited, words_per_task) = (vec![0u64; self.words[NODES].len()], task_size / 64);
        let mut tasks: Vec<_> = visited.chunks_mut(words_per_task).enumerate().rev().map(|task| (task, true)).collect();
        while tasks.iter().any(|&(_, had_work)| had_work) {
            workers.for_each(&mut tasks, |_, ((number, visited), had_work)| {
                *had_work = false;
                for (offset, visited) in visited.iter_mut().enumerate().rev() {
                    let word = *number * words_per_task + offset;
                    while let Some(bit) = (self.words[NODES][word].load(Relaxed) & !*visited).checked_ilog2() {
                        (*visited, *had_work) = (*visited | 1 << bit, true);
                        nodes[word * 64 + bit as usize].quadrants.parts().into_iter().for_each(|id| self.mark(id));
                    }
                }
            });
        }
    }
}

/// The new id of each survivor. Its new index is the number of survivors before it.
pub(super) struct Renumbering {
    pub marks: Marks,
    /// The number of survivors before each word of the marks.
    before: [Vec<u32>; 2],
}

impl Renumbering {
    pub fn new(marks: Marks) -> Self {
        let running = |total: &mut u32, word: &AtomicU64| {
            Some(std::mem::replace(total, *total + word.load(Relaxed).count_ones()))
        };
        Self { before: marks.words.each_ref().map(|words| words.iter().scan(0, running).collect()), marks }
    }

    #[inline(always)]
    pub fn id(&self, old: NodeId) -> NodeId {
        let earlier = self.marks.word(old).load(Relaxed) & ((1 << (old.index() % 64)) - 1);
        let index = (self.before[usize::from(old.is_leaf())][old.index() / 64] + earlier.count_ones()) as usize;
        if old.is_leaf() { NodeId::leaf(index) } else { NodeId::node(index) }
    }
}
