//! A random sample of a tree's blocks, in the time that its distinct nodes take.

use super::node::{BLOCK_LEVEL, Level, NodeId, Tree};
use super::stack::descend;
use super::store::Store;
use crate::hash::{Map, new_map};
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
        let (mut counts, mut distinct) = (new_map(), 0);
        let count = descend(tree.level, || self.count_blocks(tree.id, tree.level, &mut counts, &mut distinct));
        let (size, mut random) =
            (if count.is_finite() { size.min(count as usize) } else { 0 }, fastrand::Rng::with_seed(0));
        let mut pick = |part: usize| {
            let (mut rank, mut id) = ((part as f64 + random.f64()) / size as f64 * count, tree.id);
            for _ in BLOCK_LEVEL..tree.level {
                // Rounding may leave the rank past the last, which is then taken.
                for (quadrant, &within) in
                    self.quadrants(id).0.into_iter().filter_map(|id| Some((id, counts.get(&id)?)))
                {
                    id = quadrant;
                    if rank < within {
                        break;
                    }
                    rank -= within;
                }
            }
            self.quadrants(id).0.map(|leaf| *self.square(leaf))
        };
        BlockSample { count, distinct, sample: (0..size).map(&mut pick).collect() }
    }

    fn count_blocks(&self, id: NodeId, level: Level, counts: &mut Map<NodeId, f64>, distinct: &mut usize) -> f64 {
        if self.is_empty(id, level) {
            return 0.0;
        }
        if let Some(&known) = counts.get(&id) {
            return known;
        }
        let mut count = 0.0;
        if level == BLOCK_LEVEL {
            (count, *distinct) = (1.0, *distinct + 1);
        } else {
            for quadrant in self.quadrants(id).0 {
                count += self.count_blocks(quadrant, level - 1, counts, distinct);
            }
        }
        counts.insert(id, count);
        count
    }
}
