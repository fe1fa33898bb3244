//! Every leaf, node and memoised RESULT.
//!
//! Nothing here collects garbage: an operation that lacks room fails with `OutOfMemory`, and a caller that knows the
//! roots can collect and try again. `room` keeps the store within its limit.

use super::counters::Counters;
use super::interner::Interner;
use super::lineage::Lineage;
use super::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, Node, NodeId, Quad, Tree};
use super::pins::Pins;
use super::room::Room;
use crate::base::error::Result;
use crate::base::memory::Budget;
use crate::kernel::Square;
use crate::model::settings::{NodeTable, Settings};

pub(crate) struct Store {
    pub(super) leaves: Interner<Square>,
    pub(super) nodes: Interner<Node>,
    /// The empty square of each level from the leaves up, as far as any tree has reached.
    pub(super) empties: Vec<NodeId>,
    pub(super) pins: Pins,
    /// It is kept only while look-ups are being recorded.
    pub(super) lineage: Option<Lineage>,
    pub(super) room: Room,
    /// The most nodes in a thread's table of recent look-ups.
    pub(super) most_recent: usize,
    pub counters: Counters,
}

impl Store {
    pub fn new(settings: &Settings, budget: &Budget) -> Self {
        Self {
            // A leaf takes so long to make that a lock costs it nothing, and its table spares it wrong guesses.
            leaves: Interner::new(NodeTable::Hashbrown, settings),
            nodes: Interner::new(settings.table, settings),
            empties: Vec::new(),
            pins: Pins::default(),
            lineage: settings.records_lookups().then(Lineage::default),
            room: Room::new(budget),
            most_recent: settings.recent,
            counters: Counters::new(settings.record_stats),
        }
    }

    pub fn leaf(&mut self, square: &Square) -> Result<NodeId> {
        self.reserve([0, 1])?;
        Ok(self.leaves.intern(square))
    }

    /// The node with these quadrants.
    pub fn join(&mut self, quadrants: Quad) -> Result<NodeId> {
        self.reserve([1, 0])?;
        Ok(self.nodes.intern(&quadrants))
    }

    #[inline]
    pub fn square(&self, leaf: NodeId) -> &Square {
        debug_assert!(leaf.is_leaf());
        &self.leaves.arena[leaf.index()]
    }

    #[inline]
    pub fn quadrants(&self, node: NodeId) -> Quad {
        debug_assert!(!node.is_leaf());
        self.nodes.arena[node.index()].quadrants
    }

    /// The quadrants of each of four nodes: a 4 x 4 grid.
    #[inline]
    pub fn sixteenths(&self, Quad([nw, ne, sw, se]): Quad) -> [Quad; 4] {
        [self.quadrants(nw), self.quadrants(ne), self.quadrants(sw), self.quadrants(se)]
    }

    /// The empty square of a level. Whoever makes a tree calls this for its level, so that [`Self::is_empty`] works.
    pub fn empty(&mut self, level: Level) -> Result<NodeId> {
        while self.empties.len() <= (level - LEAF_LEVEL) as usize {
            let next = match self.empties.last() {
                None => self.leaf(&Square::EMPTY)?,
                Some(&below) => self.join(Quad([below; 4]))?,
            };
            self.empties.push(next);
            self.counters.levels.push(Default::default());
        }
        Ok(self.known_empty(level))
    }

    /// The empty square of a level that some tree has reached.
    #[inline]
    pub fn known_empty(&self, level: Level) -> NodeId {
        self.empties[(level - LEAF_LEVEL) as usize]
    }

    #[inline]
    pub fn is_empty(&self, id: NodeId, level: Level) -> bool {
        id == self.known_empty(level)
    }

    pub fn empty_tree(&mut self) -> Result<Tree> {
        Ok(Tree::centred(self.empty(BLOCK_LEVEL)?, BLOCK_LEVEL))
    }

    pub(super) fn known_empty_tree(&self) -> Tree {
        Tree::centred(self.known_empty(BLOCK_LEVEL), BLOCK_LEVEL)
    }
}
