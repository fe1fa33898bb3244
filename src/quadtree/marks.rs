//! Which nodes and leaves are wanted, and what they are called once the others have gone.

use super::node::NodeId;
use super::room::Counts;
use super::store::Store;
use crate::base::workers::Workers;
use crate::model::grid::set_bits;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The items that a thread takes at a time.
pub(super) const SHARE: usize = if cfg!(test) { 1 << 8 } else { 1 << 14 };

/// One bit for each node, then one for each leaf.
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
    pub fn none(lens: Counts, workers: &Workers) -> Self {
        let words = lens.map(|len| std::iter::repeat_with(AtomicU64::default).take(len.div_ceil(64)).collect());
        Self { words, is_shared: workers.at_once() > 1 }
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

    /// The marked indices of nodes (0) or leaves (1), in order, in a range that starts at a multiple of 64.
    pub fn indices(&self, kind: usize, among: Range<usize>) -> impl Iterator<Item = usize> {
        let words = (among.start / 64..among.end.div_ceil(64)).map(move |at| (at, self.words[kind][at].load(Relaxed)));
        words.flat_map(|(word, bits)| set_bits(bits).map(move |bit| word * 64 + bit))
    }

    pub fn counts(&self) -> Counts {
        self.words.each_ref().map(|words| words.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum())
    }

    /// Marks all that the marked nodes are made of.
    ///
    /// A node is nearly always younger than its parts, so one sweep from the newest to the oldest does nearly all, with
    /// no recursion and no random reads. What was marked behind a sweep is left for the next.
    pub fn complete(&self, store: &Store, workers: &Workers) {
        let mut visited = vec![0u64; self.words[0].len()];
        let mut shares: Vec<_> = visited.chunks_mut(SHARE / 64).enumerate().rev().map(|share| (share, true)).collect();
        while shares.iter().any(|&(_, had_work)| had_work) {
            workers.for_each(&mut shares, |_, ((number, visited), had_work)| {
                let nodes = store.nodes.arena.view();
                *had_work = false;
                for (offset, visited) in visited.iter_mut().enumerate().rev() {
                    let word = *number * SHARE / 64 + offset;
                    while let Some(bit) = (self.words[0][word].load(Relaxed) & !*visited).checked_ilog2() {
                        (*visited, *had_work) = (*visited | 1 << bit, true);
                        nodes.get(word * 64 + bit as usize).quadrants.parts().into_iter().for_each(|id| self.mark(id));
                    }
                }
            });
        }
    }
}

/// A survivor's new index is the number of survivors before it.
pub(super) struct Renumbering {
    pub marks: Marks,
    /// The survivors before each word of marks.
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
