//! Questions about a tree, answered once for each distinct node.

use super::geometry::{Axis, within_leaf};
use super::node::{LEAF_LEVEL, Level, NodeId, Tree};
use super::stack::descend;
use super::store::Store;
use crate::hash::{Map, new_map};
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::topology::Rect;
use num_bigint::{BigInt, BigUint};

/// The highest level whose population always fits in 64 bits.
const SMALL_LEVEL: Level = 31;

/// Counts live cells, remembering each node's count.
struct Census<'a> {
    store: &'a Store,
    small: Map<NodeId, u64>,
    large: Map<NodeId, BigUint>,
}

impl<'a> Census<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, small: new_map(), large: new_map() }
    }

    pub fn population(&mut self, id: NodeId, level: Level) -> BigUint {
        if level <= SMALL_LEVEL {
            return self.small_population(id).into();
        }
        if let Some(known) = self.large.get(&id) {
            return known.clone();
        }
        let mut total = BigUint::ZERO;
        for quadrant in self.store.quadrants(id).0 {
            total += self.population(quadrant, level - 1);
        }
        self.large.entry(id).or_insert(total).clone()
    }

    fn small_population(&mut self, id: NodeId) -> u64 {
        if id.is_leaf() {
            return self.store.square(id).population().into();
        }
        if let Some(&known) = self.small.get(&id) {
            return known;
        }
        let total = self.store.quadrants(id).0.into_iter().map(|quadrant| self.small_population(quadrant)).sum();
        self.small.insert(id, total);
        total
    }
}

impl Store {
    pub fn population(&self, tree: Tree) -> BigUint {
        descend(tree.level, || Census::new(self).population(tree.id, tree.level))
    }

    /// The least rectangle around the live cells, if there are any.
    pub fn bounds(&self, tree: Tree) -> Option<Rect> {
        if self.is_empty(tree.id, tree.level) {
            return None;
        }
        let start = [0, 1].map(|axis| self.margin(tree, axis, 0) - tree.radius());
        let end = [0, 1].map(|axis| tree.radius() - self.margin(tree, axis, 1));
        Some(Rect::between(start, end))
    }

    pub fn bounds_of_all(&self, trees: &[Tree]) -> Option<Rect> {
        trees.iter().filter_map(|&tree| self.bounds(tree)).reduce(|all, next| all.union(&next))
    }

    pub fn is_alive(&self, tree: Tree, cell: &[BigInt; 2]) -> bool {
        let [x, y] = cell.each_ref().map(|at| at + tree.radius());
        if [&x, &y].iter().any(|at| **at < BigInt::ZERO || at.bits() > tree.level.into()) {
            return false;
        }
        let quadrant = |level: Level| usize::from(x.bit(level.into())) + 2 * usize::from(y.bit(level.into()));
        let leaf = (LEAF_LEVEL..tree.level).rev().fold(tree.id, |id, level| self.quadrants(id).0[quadrant(level)]);
        self.square(leaf).row(within_leaf(y.magnitude())) >> within_leaf(x.magnitude()) & 1 == 1
    }

    /// The empty columns or rows at the near (0) or far (1) side of a tree that is not empty.
    fn margin(&self, tree: Tree, axis: Axis, side: usize) -> BigInt {
        let (mut outermost, mut margin) = (vec![tree.id], BigUint::ZERO);
        for level in (LEAF_LEVEL..tree.level).rev() {
            let half = |half: usize| -> Vec<NodeId> {
                let quadrants = outermost.iter().flat_map(|&id| self.quadrants(id).0.into_iter().enumerate());
                quadrants
                    .filter(|&(index, id)| index >> axis & 1 == half && !self.is_empty(id, level))
                    .map(|(_, id)| id)
                    .collect()
            };
            let outer = half(side);
            margin.set_bit(level.into(), outer.is_empty());
            outermost = if outer.is_empty() { half(1 - side) } else { outer };
            outermost.sort_unstable();
            outermost.dedup();
        }
        let used = outermost.iter().fold(0, |used, &leaf| used | occupied(self.square(leaf), axis));
        (margin + if side == 0 { used.trailing_zeros() } else { used.leading_zeros() }).into()
    }
}

/// The columns or the rows of a leaf that have live cells.
fn occupied(square: &Square, axis: Axis) -> u32 {
    (0..SQUARE_SIDE)
        .fold(0, |used, y| used | if axis == 0 { square.row(y) } else { u32::from(square.row(y) != 0) << y })
}
