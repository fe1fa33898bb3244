//! Stamping a small pattern at every cell of a large one: a convolution.
//!
//! Each leaf of the small one, the *brush*, takes one pass over the large one's distinct neighbourhoods.

use super::answers::Answers;
use super::node::{LEAF_LEVEL, Level, NodeId, Quad, Tree};
use super::overlay::Overlay;
use super::stack::descend;
use super::store::Store;
use crate::base::error::Result;
use crate::base::memory::Buffer;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::grid::set_bits;
use crate::model::settings::Interrupt;
use num_bigint::BigInt;

impl Store {
    /// Every sum of a cell's place and a place in the brush, whose level is below 63.
    pub fn spread(&mut self, tree: Tree, brush: Tree, interrupt: &Interrupt) -> Result<Tree> {
        let mut leaves = Buffer::new(self.budget());
        self.for_each_leaf(brush, &mut |square, corner| leaves.push((*square, corner)))?;
        let (level, mut all) = (tree.level + 1, self.empty_tree()?);
        let (tree, empty) = (self.resize(tree, level)?, self.empty(level)?);
        for (bristles, corner) in leaves.iter() {
            interrupt.check()?;
            let (around, memo) = (Quad([empty, empty, empty, tree.id]), &mut Answers::new(self.budget()));
            let id = descend(level, || self.spread_square(around, level, bristles, memo))?;
            let stroke = self.translate(Tree { id, ..tree }, &corner.map(BigInt::from))?;
            all = self.overlay(stroke, all, Overlay::Or)?;
        }
        Ok(all)
    }

    /// What becomes of the last of four squares. The others lie to its west and north.
    fn spread_square(
        &mut self,
        around: Quad,
        level: Level,
        bristles: &Square,
        memo: &mut Answers<Quad, NodeId>,
    ) -> Result<NodeId> {
        if around == Quad([self.known_empty(level); 4]) {
            return Ok(around.0[3]);
        }
        let question = match memo.recall(around) {
            Ok(known) => return Ok(known),
            Err(question) => question,
        };
        let spread = if level == LEAF_LEVEL {
            self.spread_leaf(around, bristles)?
        } else {
            let grid = self.sixteenths(around);
            let quadrants = Quad::try_from_fn(|at| {
                self.spread_square(Quad::within(&grid, 1 + at % 2, 1 + at / 2), level - 1, bristles, memo)
            })?;
            self.join(quadrants)?
        };
        memo.try_answer(question, spread)
    }

    #[inline(never)]
    fn spread_leaf(&mut self, around: Quad, bristles: &Square) -> Result<NodeId> {
        let (block, mut rows) = (Square::rows_of_block(around.0.map(|leaf| self.square(leaf))), [0; SQUARE_SIDE]);
        for (dx, dy) in (0..SQUARE_SIDE).flat_map(|y| set_bits(bristles.row(y).into()).map(move |x| (x, y))) {
            rows.iter_mut().zip(&block[SQUARE_SIDE - dy..]).for_each(|(row, source)| *row |= source << dx);
        }
        self.leaf(&Square::from_rows(|y| (rows[y] >> SQUARE_SIDE) as u32))
    }
}
