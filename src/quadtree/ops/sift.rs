//! Finding every occurrence of a small pattern in a large one.
//!
//! The places where the small pattern might be are themselves held as a tree, with a live cell for each. Every leaf of
//! the small pattern in turn *sifts* those places: it removes the ones at which it disagrees with the large pattern.
//! That is done for 32 places at a time, and once for each distinct neighbourhood. Few places are left after the first
//! leaf, so the other leaves cost little.

use super::answers::Answers;
use crate::base::error::Result;
use crate::base::memory::{BudgetMap, BudgetVec};
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::set_bits;
use crate::quadtree::node::{LEAF_LEVEL, Level, NodeId, Quad, Tree};
use crate::quadtree::recursion::descend;
use crate::quadtree::store::Store;
use num_bigint::BigInt;
use std::cmp::Reverse;

/// The cells that matter in one leaf of the small pattern, each with whether it must be alive. The live ones come
/// first, because they rule out the most places.
struct RequiredCells(Vec<([usize; 2], bool)>);

impl RequiredCells {
    fn new(live: &LeafBitmap, mask: &LeafBitmap) -> Self {
        let cells = (0..SQUARE_SIDE).flat_map(|y| set_bits(mask.row(y).into()).map(move |x| [x, y]));
        let mut cells: Vec<_> = cells.map(|[x, y]| ([x, y], live.row(y) >> x & 1 == 1)).collect();
        cells.sort_by_key(|&(_, is_alive)| !is_alive);
        Self(cells)
    }
}

impl Store {
    /// Returns those of the `moves` that put the small pattern `wanted` where `layers` agree with it in every cell of
    /// its `mask`. A live cell at (x, y) stands for a move by (x, y). The wanted layers and the mask must be small and
    /// centred, and `layers` must be aligned.
    pub fn occurrences(&mut self, layers: &[Tree], wanted: &[Tree], mask: Tree, moves: Tree) -> Result<Tree> {
        let (mut live, mut leaves) = (BudgetMap::new(self.budget()), BudgetVec::new(self.budget()));
        for (layer, &tree) in wanted.iter().enumerate() {
            self.for_each_leaf(tree, &mut |square, corner| live.insert((layer, corner), *square).map(drop))?;
        }
        self.for_each_leaf(mask, &mut |square, corner| {
            (0..layers.len()).try_for_each(|layer| leaves.push(((layer, corner), *square)))
        })?;
        leaves.sort_by_cached_key(|(leaf, _)| Reverse(live.get(leaf).map_or(0, LeafBitmap::population)));

        // The candidates are moved from leaf to leaf, so that they are always the places of the present leaf's corner.
        let (mut places, mut at) = (self.with_origin(moves, layers[0].origin)?, [0; 2]);
        for &(leaf @ (layer, corner), mask) in leaves.iter() {
            if self.is_empty(places.id, places.level) {
                break;
            }
            places = self.translate(places, &[0, 1].map(|axis| BigInt::from(corner[axis] - at[axis])))?;
            let required = RequiredCells::new(live.get(&leaf).unwrap_or(&LeafBitmap::EMPTY), &mask);
            (places, at) = (self.sift(places, layers[layer], &required)?, corner);
        }
        self.translate(places, &at.map(|at| BigInt::from(-at)))
    }

    /// Returns the `places` at which the `required` cells, with their north-west corner there, agree with `cells`.
    fn sift(&mut self, places: Tree, cells: Tree, required: &RequiredCells) -> Result<Tree> {
        let level = places.level.max(cells.level);
        let ([places, cells], empty) = ([self.resize(places, level)?, self.resize(cells, level)?], self.empty(level)?);
        let (around, memo) = (Quad([cells.id, empty, empty, empty]), &mut Answers::new(self.budget()));
        Ok(Tree { id: descend(level, || self.sift_square(places.id, around, level, required, memo))?, ..places })
    }

    /// Sifts one square of places. `around` holds the cells of that square, and of the three to its east and south.
    fn sift_square(
        &mut self,
        places: NodeId,
        around: Quad,
        level: Level,
        required: &RequiredCells,
        memo: &mut Answers<(NodeId, Quad), NodeId>,
    ) -> Result<NodeId> {
        let empty = self.known_empty(level);
        if places == empty || around == Quad([empty; 4]) {
            let (_, needs_life) = required.0[0];
            return Ok(if needs_life { empty } else { places });
        }
        let unanswered = match memo.recall((places, around)) {
            Ok(known) => return Ok(known),
            Err(unanswered) => unanswered,
        };
        let sifted = if level == LEAF_LEVEL {
            self.sift_leaf(places, around, required)?
        } else {
            let (places, grid) = (self.quadrants(places).0, self.sixteenths(around));
            let quadrants = Quad::try_from_fn(|at| {
                self.sift_square(places[at], Quad::within(&grid, at % 2, at / 2), level - 1, required, memo)
            })?;
            self.join(quadrants)?
        };
        memo.try_answer(unanswered, sifted)
    }

    #[inline(never)]
    fn sift_leaf(&mut self, places: NodeId, around: Quad, required: &RequiredCells) -> Result<NodeId> {
        let (places, around) = (self.square(places), around.0.map(|leaf| self.square(leaf)));
        let sifted = LeafBitmap::from_rows(|y| {
            let left = required.0.iter().try_fold(places.row(y), |left, &([dx, dy], is_alive)| {
                let cells = (LeafBitmap::block_row(around, y + dy) >> dx) as u32;
                Some(left & if is_alive { cells } else { !cells }).filter(|&left| left != 0)
            });
            left.unwrap_or(0)
        });
        self.leaf(&sifted)
    }
}
