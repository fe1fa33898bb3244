//! Moving cells round the joined edges of a grid.

use crate::base::error::Result;
use crate::model::rect::Shift;
use crate::model::topology::Topology;
use crate::quadtree::node::Tree;
use crate::quadtree::ops::{Axis, Keep};
use crate::quadtree::store::Store;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

impl Store {
    /// Returns whether `shift` turns each of the layers `from` into the same layer of `to`.
    pub fn moves_onto(&mut self, from: &[Tree], shift: &Shift, to: &[Tree], topology: Topology) -> Result<bool> {
        for (&from, &to) in from.iter().zip(to) {
            let moved = self.moved(from, shift, topology)?;
            let moved = self.with_origin(moved, to.origin)?;
            if self.trim(moved)? != self.trim(to)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Moves every cell by `shift`, going round the edges of the grid where they are joined.
    pub fn moved(&mut self, tree: Tree, shift: &Shift, topology: Topology) -> Result<Tree> {
        let Some((along, by)) = topology.translation_bands().filter(|_| topology != Topology::Plane) else {
            return self.translate(tree, shift);
        };
        let mut whole = self.empty_tree()?;
        for (band, strip) in self.wrapped(tree, 1 - along, &shift[1 - along], topology)? {
            for (_, piece) in self.wrapped(strip, along, &(&shift[along] + band * by), topology)? {
                whole = self.xor(whole, piece)?;
            }
        }
        Ok(whole)
    }

    /// Slides a tree along an axis, and returns the pieces that the grid's edge cuts it into. Each comes with the
    /// number of times that it has gone round the grid.
    fn wrapped(&mut self, tree: Tree, axis: Axis, by: &BigInt, topology: Topology) -> Result<Vec<(BigInt, Tree)>> {
        let side = topology.sides()[axis].map(BigInt::from);
        let (laps, rest) = side.as_ref().map_or((BigInt::ZERO, by.clone()), |side| by.div_mod_floor(side));
        let Some(side) = side.filter(|_| !rest.is_zero()) else {
            return Ok(vec![(laps, self.slide(tree, axis, rest)?)]);
        };
        let seam = topology.area().end[axis] - &rest;
        let (near, far) = (self.cut(tree, axis, &seam, Keep::Before)?, self.cut(tree, axis, &seam, Keep::FromThereOn)?);
        Ok(vec![(&laps + 1, self.slide(far, axis, &rest - side)?), (laps, self.slide(near, axis, rest)?)])
    }
}

/// Returns the shift that takes one cell to another.
pub(super) fn between(from: &Shift, to: &Shift) -> Shift {
    [0, 1].map(|axis| &to[axis] - &from[axis])
}
