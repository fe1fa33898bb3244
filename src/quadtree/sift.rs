//! Finding a small pattern in a large one.
//!
//! The places where it might be are a tree too. Each leaf of the small pattern *sifts* them, 32 at a time, and once for
//! each distinct neighbourhood. Few are left after the first leaf, so the others cost little.

use super::answers::Answers;
use super::node::{LEAF_LEVEL, Level, NodeId, Quad, Tree};
use super::stack::descend;
use super::store::Store;
use crate::base::error::Result;
use crate::base::memory::{BudgetMap, Buffer};
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::grid::set_bits;
use num_bigint::BigInt;
use std::cmp::Reverse;

/// The cells of one leaf that matter, and whether each must be alive. Those that must come first, as they sift the most.
struct Sieve(Vec<([usize; 2], bool)>);

impl Sieve {
    fn new(live: &Square, mask: &Square) -> Self {
        let cells = (0..SQUARE_SIDE).flat_map(|y| set_bits(mask.row(y).into()).map(move |x| [x, y]));
        let mut cells: Vec<_> = cells.map(|[x, y]| ([x, y], live.row(y) >> x & 1 == 1)).collect();
        cells.sort_by_key(|&(_, is_alive)| !is_alive);
        Self(cells)
    }
}

impl Store {
    /// Those of some `moves` that put `wanted` where `layers` agree with it, in every cell of its `mask`. The wanted
    /// layers and the mask are small and centred, and the others are aligned.
    pub fn occurrences(&mut self, layers: &[Tree], wanted: &[Tree], mask: Tree, moves: Tree) -> Result<Tree> {
        let (mut live, mut leaves) = (BudgetMap::new(self.budget()), Buffer::new(self.budget()));
        for (layer, &tree) in wanted.iter().enumerate() {
            self.for_each_leaf(tree, &mut |square, corner| live.insert((layer, corner), *square).map(drop))?;
        }
        self.for_each_leaf(mask, &mut |square, corner| {
            (0..layers.len()).try_for_each(|layer| leaves.push(((layer, corner), *square)))
        })?;
        leaves.sort_by_cached_key(|(leaf, _)| Reverse(live.get(leaf).map_or(0, Square::population)));

        // The places of the present leaf's corner.
        let (mut places, mut at) = (self.with_origin(moves, layers[0].origin)?, [0; 2]);
        for &(leaf @ (layer, corner), mask) in leaves.iter() {
            if self.is_empty(places.id, places.level) {
                break;
            }
            places = self.translate(places, &[0, 1].map(|axis| BigInt::from(corner[axis] - at[axis])))?;
            let sieve = Sieve::new(live.get(&leaf).unwrap_or(&Square::EMPTY), &mask);
            (places, at) = (self.sift(places, layers[layer], &sieve)?, corner);
        }
        self.translate(places, &at.map(|at| BigInt::from(-at)))
    }

    fn sift(&mut self, places: Tree, cells: Tree, sieve: &Sieve) -> Result<Tree> {
        let level = places.level.max(cells.level);
        let ([places, cells], empty) = ([self.resize(places, level)?, self.resize(cells, level)?], self.empty(level)?);
        let (around, memo) = (Quad([cells.id, empty, empty, empty]), &mut Answers::new(self.budget()));
        Ok(Tree { id: descend(level, || self.sift_square(places.id, around, level, sieve, memo))?, ..places })
    }

    /// `around` has the cells of the same square, and of those to its east and south.
    fn sift_square(
        &mut self,
        places: NodeId,
        around: Quad,
        level: Level,
        sieve: &Sieve,
        memo: &mut Answers<(NodeId, Quad), NodeId>,
    ) -> Result<NodeId> {
        let empty = self.known_empty(level);
        if places == empty || around == Quad([empty; 4]) {
            let (_, needs_life) = sieve.0[0];
            return Ok(if needs_life { empty } else { places });
        }
        let question = match memo.recall((places, around)) {
            Ok(known) => return Ok(known),
            Err(question) => question,
        };
        let sifted = if level == LEAF_LEVEL {
            self.sift_leaf(places, around, sieve)?
        } else {
            let (places, grid) = (self.quadrants(places).0, self.sixteenths(around));
            let quadrants = Quad::try_from_fn(|at| {
                self.sift_square(places[at], Quad::within(&grid, at % 2, at / 2), level - 1, sieve, memo)
            })?;
            self.join(quadrants)?
        };
        memo.try_answer(question, sifted)
    }

    #[inline(never)]
    fn sift_leaf(&mut self, places: NodeId, around: Quad, sieve: &Sieve) -> Result<NodeId> {
        let (places, around) = (self.square(places), around.0.map(|leaf| self.square(leaf)));
        let sifted = Square::from_rows(|y| {
            let left = sieve.0.iter().try_fold(places.row(y), |left, &([dx, dy], is_alive)| {
                let cells = (Square::block_row(around, y + dy) >> dx) as u32;
                Some(left & if is_alive { cells } else { !cells }).filter(|&left| left != 0)
            });
            left.unwrap_or(0)
        });
        self.leaf(&sifted)
    }
}
