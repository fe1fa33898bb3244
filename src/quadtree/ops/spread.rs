//! Stamping a small pattern, the *brush*, at every live cell of a large one. This is a convolution.
//!
//! Each leaf of the brush takes one pass over the distinct neighbourhoods of the large pattern.

use super::answers::Answers;
use super::overlay::Overlay;
use crate::base::error::Result;
use crate::base::memory::BudgetVec;
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::set_bits;
use crate::model::settings::Interrupt;
use crate::quadtree::node::{LEAF_LEVEL, Level, NodeId, Quad, Tree};
use crate::quadtree::recursion::descend;
use crate::quadtree::store::Store;
use num_bigint::BigInt;

impl Store {
    /// Returns the tree of every sum of a live cell of `tree` and a live cell of `brush`. The brush's level must be
    /// below 63.
    pub fn spread(&mut self, tree: Tree, brush: Tree, interrupt: &Interrupt) -> Result<Tree> {
        let mut leaves = BudgetVec::new(self.budget());
        self.for_each_leaf(brush, &mut |square, corner| leaves.push((*square, corner)))?;
        let (level, mut all) = (tree.level + 1, self.empty_tree()?);
        let (tree, empty) = (self.resize(tree, level)?, self.empty(level)?);
        for (brush_leaf, corner) in leaves.iter() {
            interrupt.check()?;
            let (around, memo) = (Quad([empty, empty, empty, tree.id]), &mut Answers::new(self.budget()));
            let id = descend(level, || self.spread_square(around, level, brush_leaf, memo))?;
            let stroke = self.translate(Tree { id, ..tree }, &corner.map(BigInt::from))?;
            all = self.overlay(stroke, all, Overlay::Or)?;
        }
        Ok(all)
    }

    /// Returns the south-east square of `around`, after one leaf of the brush has been stamped at every cell of all
    /// four.
    fn spread_square(
        &mut self,
        around: Quad,
        level: Level,
        brush_leaf: &LeafBitmap,
        memo: &mut Answers<Quad, NodeId>,
    ) -> Result<NodeId> {
        if around == Quad([self.known_empty(level); 4]) {
            return Ok(around.0[3]);
        }
        let unanswered = match memo.recall(around) {
            Ok(known) => return Ok(known),
            Err(unanswered) => unanswered,
        };
        let spread = if level == LEAF_LEVEL {
            self.spread_leaf(around, brush_leaf)?
        } else {
            let grid = self.sixteenths(around);
            let quadrants = Quad::try_from_fn(|at| {
                self.spread_square(Quad::within(&grid, 1 + at % 2, 1 + at / 2), level - 1, brush_leaf, memo)
            })?;
            self.join(quadrants)?
        };
        memo.try_answer(unanswered, spread)
    }

    #[inline(never)]
    fn spread_leaf(&mut self, around: Quad, brush_leaf: &LeafBitmap) -> Result<NodeId> {
        let (block, mut rows) = (LeafBitmap::rows_of_block(around.0.map(|leaf| self.square(leaf))), [0; SQUARE_SIDE]);
        for (dx, dy) in (0..SQUARE_SIDE).flat_map(|y| set_bits(brush_leaf.row(y).into()).map(move |x| (x, y))) {
            rows.iter_mut().zip(&block[SQUARE_SIDE - dy..]).for_each(|(row, source)| *row |= source << dx);
        }
        self.leaf(&LeafBitmap::from_rows(|y| (rows[y] >> SQUARE_SIDE) as u32))
    }
}
