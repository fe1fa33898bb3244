//! Combining two trees cell by cell, once for each distinct pair of nodes.

use super::answers::Answers;
use crate::base::error::Result;
use crate::kernel::LeafBitmap;
use crate::model::rect::Rect;
use crate::quadtree::node::{LEAF_LEVEL, Level, NodeId, Quad, Tree};
use crate::quadtree::query::Query;
use crate::quadtree::recursion::descend;
use crate::quadtree::store::Store;

/// How a leaf of the base tree is combined with the leaf of the top tree that lies on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlay {
    Or,
    And,
    Xor,
    /// The cells of the base that are not in the top.
    Minus,
    /// Wherever the top is not empty, a query node of both leaves replaces the leaf of the base.
    Attach(Query),
    /// Wherever the top is not empty, such a query node is replaced by its first leaf again.
    Detach(Query),
}

impl Store {
    /// Flips every cell of a rectangle.
    pub fn invert(&mut self, tree: Tree, rect: &Rect) -> Result<Tree> {
        let all = self.rectangle(rect)?;
        self.xor(tree, all)
    }

    /// Replaces the cells of a rectangle by those of `patch`, which must have none outside it.
    pub fn paste(&mut self, tree: Tree, rect: &Rect, patch: Tree) -> Result<Tree> {
        let old = self.crop(tree, rect)?;
        let cleared = self.xor(tree, old)?;
        self.xor(cleared, patch)
    }

    /// Returns the cells that are alive in just one of two trees.
    pub fn xor(&mut self, a: Tree, b: Tree) -> Result<Tree> {
        self.overlay(a, b, Overlay::Xor).and_then(|sum| self.trim(sum))
    }

    /// Returns the cells that are alive in any of some layers.
    pub fn union(&mut self, layers: &[Tree]) -> Result<Tree> {
        layers[1..].iter().try_fold(layers[0], |all, &layer| self.overlay(all, layer, Overlay::Or))
    }

    /// Combines two trees. The outcome has the origin of `base`, and the level of whichever is higher.
    pub fn overlay(&mut self, base: Tree, top: Tree, how: Overlay) -> Result<Tree> {
        let top = self.with_origin(top, base.origin)?;
        let level = base.level.max(top.level);
        let pair = [self.resize(base, level)?.id, self.resize(top, level)?.id];
        let memo = &mut Answers::new(self.budget());
        Ok(Tree { id: descend(level, || self.overlay_nodes(pair, level, how, memo))?, level, ..base })
    }

    fn overlay_nodes(
        &mut self,
        pair @ [base, top]: [NodeId; 2],
        level: Level,
        how: Overlay,
        memo: &mut Answers<[NodeId; 2], NodeId>,
    ) -> Result<NodeId> {
        let empty = self.known_empty(level);
        match how {
            Overlay::And if top == empty => return Ok(empty),
            _ if top == empty => return Ok(base),
            Overlay::Or | Overlay::Xor if base == empty => return Ok(top),
            Overlay::And | Overlay::Minus if base == empty => return Ok(empty),
            Overlay::Or | Overlay::And if base == top => return Ok(base),
            Overlay::Xor | Overlay::Minus if base == top => return Ok(empty),
            _ if level == LEAF_LEVEL => return self.overlay_leaves(pair, how),
            _ => {}
        }
        let unanswered = match memo.recall(pair) {
            Ok(known) => return Ok(known),
            Err(unanswered) => unanswered,
        };
        let [base, top] = pair.map(|id| self.quadrants(id).0);
        let quadrants = Quad::try_from_fn(|index| self.overlay_nodes([base[index], top[index]], level - 1, how, memo))?;
        let id = self.join(quadrants)?;
        memo.try_answer(unanswered, id)
    }

    #[inline(never)]
    fn overlay_leaves(&mut self, pair @ [base, top]: [NodeId; 2], how: Overlay) -> Result<NodeId> {
        let square: LeafBitmap = match how {
            Overlay::Or => self.square(base).merged(self.square(top), |base, top| base | top),
            Overlay::And => self.square(base).merged(self.square(top), |base, top| base & top),
            Overlay::Xor => self.square(base).xor(self.square(top)),
            Overlay::Minus => self.square(base).merged(self.square(top), |base, top| base & !top),
            Overlay::Attach(query) => return self.join(Quad::query(pair, query)),
            Overlay::Detach(_) if self.is_leaf(base) => return Ok(base),
            Overlay::Detach(query) => {
                return Ok(self.quadrants(base).subjects(query).map_or(base, |[leaf, _]| leaf));
            }
        };
        self.leaf(&square)
    }
}
