//! What a store contains, and how its leaves and nodes are read.

use super::account::Account;
use super::counters::Counters;
use super::interner::Interner;
use super::items::{ItemCounts, Node};
use super::kept::Kept;
use super::lineage::Lineage;
use super::pins::{Pin, Pins};
use super::repeats::Repeats;
use super::uses::Uses;
use crate::base::memory::Budget;
use crate::kernel::LeafBitmap;
use crate::model::settings::{NodeTable, Settings};
use crate::quadtree::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};

/// Every leaf, node and memoised RESULT of some trees.
///
/// A store never collects garbage of its own accord. An operation that lacks room fails with `OutOfMemory`, and a
/// caller that knows the roots (a [`Forest`](crate::quadtree::Forest)) can then collect and try again.
pub(crate) struct Store {
    pub(super) leaves: Interner<LeafBitmap>,
    pub(super) nodes: Interner<Node>,
    /// The empty square of each level, from the leaves up to the highest level that any tree has reached.
    pub(super) empties: Vec<NodeId>,
    pub(in crate::quadtree) pins: Pins,
    /// This is kept only while look-ups are being recorded.
    pub(super) lineage: Option<Lineage>,
    /// What the last count of cells has left for the next. A collection drops it.
    pub(in crate::quadtree) populations: Kept,
    pub(super) uses: Uses,
    pub(super) repeats: Repeats,
    pub(super) account: Account,
    /// The most nodes in a thread's cache of recent look-ups.
    pub(super) most_recent: usize,
    pub task_sizes: TaskSizes,
    pub counters: Counters,
}

/// How many items a thread takes at a time, when several threads work through the whole store. Larger tasks cost less
/// to hand out, and smaller ones are shared more evenly. A store of only a few tasks is left to one thread.
#[derive(Clone, Copy)]
pub(crate) struct TaskSizes {
    /// For filling a new table.
    pub refill: usize,
    /// For collecting garbage. It must be a power of two from 2^6 to 2^16.
    pub collection: usize,
}

impl Store {
    pub fn new(settings: &Settings, budget: &Budget) -> Self {
        Self {
            // Leaves have the table with locks until several threads want it. It keeps more of each hash, so fewer
            // leaves are compared in vain.
            leaves: Interner::new(NodeTable::Hashbrown, settings),
            nodes: Interner::new(settings.table, settings),
            empties: Vec::new(),
            pins: Pins::default(),
            lineage: settings.records_lookups().then(Lineage::default),
            populations: Kept::default(),
            repeats: Repeats::default(),
            uses: Uses::default(),
            account: Account::new(budget),
            most_recent: settings.recent,
            task_sizes: TaskSizes { refill: 1 << 15, collection: 1 << 14 },
            counters: Counters::new(settings.record_stats),
        }
    }

    #[inline]
    pub fn is_leaf(&self, id: NodeId) -> bool {
        id.leaf_index() < self.leaves.len()
    }

    /// Returns the cells of a leaf.
    #[inline]
    pub fn square(&self, leaf: NodeId) -> &LeafBitmap {
        &self.leaves.arena[leaf.leaf_index()]
    }

    /// Returns the four quadrants of a node.
    #[inline]
    pub fn quadrants(&self, node: NodeId) -> Quad {
        self.nodes.arena[node.node_index()].quadrants
    }

    /// Returns the quadrants of each of four nodes. They make a 4 x 4 grid, as [`Quad::within`] takes it.
    #[inline]
    pub fn sixteenths(&self, Quad([nw, ne, sw, se]): Quad) -> [Quad; 4] {
        [self.quadrants(nw), self.quadrants(ne), self.quadrants(sw), self.quadrants(se)]
    }

    /// Returns the empty square of a level. [`Self::empty`] must have been called for this level or a higher one.
    #[inline]
    pub fn known_empty(&self, level: Level) -> NodeId {
        self.empties[(level - LEAF_LEVEL) as usize]
    }

    /// Returns whether the square `id`, which is of `level`, has no live cells.
    #[inline]
    pub fn is_empty(&self, id: NodeId, level: Level) -> bool {
        id == self.known_empty(level)
    }

    /// Returns the smallest empty tree. The store must have held some tree already.
    pub(in crate::quadtree) fn known_empty_tree(&self) -> Tree {
        Tree::centred(self.known_empty(BLOCK_LEVEL), BLOCK_LEVEL)
    }

    /// Returns the highest level that any tree has reached.
    pub(in crate::quadtree) fn highest_level(&self) -> Level {
        LEAF_LEVEL + self.empties.len() as Level - 1
    }

    /// Returns the number of leaves and nodes together, including query nodes and garbage.
    pub fn len(&self) -> u64 {
        (self.nodes.len() + self.leaves.len()) as u64
    }

    pub(in crate::quadtree) fn node_count(&self) -> u64 {
        self.nodes.len() as u64
    }

    pub(in crate::quadtree) fn item_counts(&self) -> ItemCounts {
        [self.nodes.len(), self.leaves.len()]
    }

    /// Returns a handle that keeps `tree` through collections for as long as it lives.
    pub fn pin(&mut self, tree: Tree) -> Pin {
        self.pins.add(tree)
    }
}
