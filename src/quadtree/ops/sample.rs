//! A random sample of a tree's blocks, from which the planner judges what kind of pattern it has.

use super::answers::Answers;
use super::layers::SquareId;
use crate::quadtree::node::{BLOCK_LEVEL, Level, Tree};
use crate::quadtree::recursion::descend;
use crate::quadtree::store::Store;

/// Figures about the blocks of a tree that are not empty.
pub(crate) struct BlockSample<S> {
    /// How many such blocks there are. This is infinite if they are too many for an `f64`.
    pub count: f64,
    /// How many of them are different.
    pub distinct: usize,
    /// The four leaves of each block that was chosen.
    pub sample: Vec<[S; 4]>,
}

impl Store {
    /// Chooses at most `size` blocks, spread evenly over all those that are not empty.
    pub fn sample_blocks<S: SquareId>(&self, layers: &[Tree], size: usize) -> BlockSample<S> {
        let level = layers[0].level;
        descend(level, || {
            let mut counter = Counter { store: self, counts: Answers::new(self.budget()), distinct: 0 };
            let (count, distinct) = (counter.blocks(&S::root(layers), level), counter.distinct);
            let (size, mut random) =
                (if count.is_finite() { size.min(count as usize) } else { 0 }, fastrand::Rng::with_seed(0));
            let ranks = (0..size).map(|part| (part as f64 + random.f64()) / size as f64 * count);
            BlockSample {
                count,
                distinct,
                sample: ranks.map(|rank| counter.pick(S::root(layers), level, rank)).collect(),
            }
        })
    }
}

struct Counter<'a, S> {
    store: &'a Store,
    counts: Answers<S, f64>,
    /// The distinct blocks that have been met. Some are counted twice if memory is short.
    distinct: usize,
}

impl<S: SquareId> Counter<'_, S> {
    /// Returns the number of blocks in a square that are not empty.
    fn blocks(&mut self, square: &S, level: Level) -> f64 {
        if square.is_blank(self.store, level) {
            return 0.0;
        }
        self.counts.recall(square.clone()).unwrap_or_else(|unanswered| {
            self.distinct += usize::from(level == BLOCK_LEVEL);
            let count = match level {
                BLOCK_LEVEL => 1.0,
                _ => square.quadrants(self.store).iter().map(|quadrant| self.blocks(quadrant, level - 1)).sum(),
            };
            self.counts.answer(unanswered, count)
        })
    }

    /// Returns the leaves of the block that has `rank` others before it in `square`, not counting empty ones.
    fn pick(&mut self, mut square: S, level: Level, mut rank: f64) -> [S; 4] {
        let store = self.store;
        for level in (BLOCK_LEVEL..level).rev() {
            // Rounding may leave the rank beyond the last quadrant, which is then the one that is taken.
            for quadrant in square.quadrants(store).into_iter().filter(|it| !it.is_blank(store, level)) {
                let within = self.blocks(&quadrant, level);
                square = quadrant;
                if rank < within {
                    break;
                }
                rank -= within;
            }
        }
        square.quadrants(store)
    }
}
