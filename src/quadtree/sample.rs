//! A random sample of a tree's blocks, in the time that its distinct nodes take.

use super::answers::Answers;
use super::node::{BLOCK_LEVEL, Level, NodeId, Tree};
use super::stack::descend;
use super::store::Store;
use crate::kernel::Square;

/// Of the blocks that are not empty.
pub(crate) struct BlockSample {
    /// It may be infinite.
    pub count: f64,
    pub distinct: usize,
    pub sample: Vec<[Square; 4]>,
}

impl Store {
    /// Takes at most `size` blocks, spread evenly over them all.
    pub fn sample_blocks(&self, tree: Tree, size: usize) -> BlockSample {
        descend(tree.level, || {
            let mut counter = Counter { store: self, counts: Answers::new(self.budget()), distinct: 0 };
            let (count, distinct) = (counter.blocks(tree.id, tree.level), counter.distinct);
            let (size, mut random) =
                (if count.is_finite() { size.min(count as usize) } else { 0 }, fastrand::Rng::with_seed(0));
            let ranks = (0..size).map(|part| (part as f64 + random.f64()) / size as f64 * count);
            BlockSample { count, distinct, sample: ranks.map(|rank| counter.pick(tree, rank)).collect() }
        })
    }
}

struct Counter<'a> {
    store: &'a Store,
    counts: Answers<NodeId, f64>,
    /// Too many, if memory is short.
    distinct: usize,
}

impl Counter<'_> {
    fn blocks(&mut self, id: NodeId, level: Level) -> f64 {
        if self.store.is_empty(id, level) {
            return 0.0;
        }
        self.counts.recall(id).unwrap_or_else(|question| {
            self.distinct += usize::from(level == BLOCK_LEVEL);
            let count = match level {
                BLOCK_LEVEL => 1.0,
                _ => self.store.quadrants(id).0.into_iter().map(|id| self.blocks(id, level - 1)).sum(),
            };
            self.counts.answer(question, count)
        })
    }

    /// The block that has so many before it.
    fn pick(&mut self, tree: Tree, mut rank: f64) -> [Square; 4] {
        let (store, mut id) = (self.store, tree.id);
        for level in (BLOCK_LEVEL..tree.level).rev() {
            // Rounding may leave the rank past the last, which is then taken.
            for quadrant in store.quadrants(id).0.into_iter().filter(|&id| !store.is_empty(id, level)) {
                let within = self.blocks(quadrant, level);
                id = quadrant;
                if rank < within {
                    break;
                }
                rank -= within;
            }
        }
        store.quadrants(id).0.map(|leaf| *store.square(leaf))
    }
}
