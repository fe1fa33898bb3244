//! Making leaves and nodes, one at a time.
//!
//! Each of these returns the id of an equal square if the store has one, and adds a new square only if it has not.

use super::contents::Store;
use crate::base::error::Result;
use crate::kernel::LeafBitmap;
use crate::quadtree::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};

impl Store {
    /// Returns the leaf that has these cells.
    pub fn leaf(&mut self, square: &LeafBitmap) -> Result<NodeId> {
        self.reserve([0, 1])?;
        Ok(self.leaves.intern(square))
    }

    /// Returns the node that has these quadrants.
    pub fn join(&mut self, quadrants: Quad) -> Result<NodeId> {
        self.reserve([1, 0])?;
        Ok(self.nodes.intern(&quadrants))
    }

    /// Returns the empty square of a level. Whoever makes a tree must call this for the tree's level, so that
    /// [`Self::is_empty`] has an id to compare with.
    pub fn empty(&mut self, level: Level) -> Result<NodeId> {
        while self.empties.len() <= (level - LEAF_LEVEL) as usize {
            let next = match self.empties.last() {
                None => self.leaf(&LeafBitmap::EMPTY)?,
                Some(&below) => self.join(Quad([below; 4]))?,
            };
            self.empties.push(next);
            self.counters.levels.push(Default::default());
        }
        Ok(self.known_empty(level))
    }

    /// Returns the smallest empty tree.
    pub fn empty_tree(&mut self) -> Result<Tree> {
        Ok(Tree::centred(self.empty(BLOCK_LEVEL)?, BLOCK_LEVEL))
    }
}
