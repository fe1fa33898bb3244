//! Whether two states are the same cells in another place.
//!
//! A [`Likeness`] has a key that ignores position, and an anchor that moves with the cells. Equal keys suggest a
//! match and the anchors suggest the shift. Only moving one state and comparing ids proves it.

use super::geometry::{Axis, Keep};
use super::node::{LEAF_LEVEL, NodeId, Tree};
use super::store::Store;
use crate::error::Result;
use crate::hash::digest;
use crate::kernel::SQUARE_SIDE;
use crate::memory::Buffer;
use crate::model::grid::set_bits;
use crate::model::profile::{Profile, totals};
use crate::model::topology::{Shift, Size, Topology};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;

/// On a torus with more than this in both its longer side and its population, no shift is looked for.
const LONGEST_PROFILE: u64 = 1 << 24;

#[derive(Clone, Debug)]
pub(crate) struct Likeness {
    pub key: u64,
    anchor: Anchor,
}

#[derive(Clone, Debug)]
enum Anchor {
    Corner(Shift),
    Profiles([Profile; 2], Size),
}

impl Store {
    pub fn likeness(&self, layers: &[Tree], topology: Topology) -> Result<Likeness> {
        if let Topology::Torus(size) = topology
            && let Some(x) = self.profile(layers, 0, size)?
            && let Some(y) = self.profile(layers, 1, size)?
        {
            return Ok(Likeness { key: digest([x.key, y.key]), anchor: Anchor::Profiles([x, y], size) });
        }
        // On any other grid, cells are followed only along an endless side.
        let bounds = topology.size().is_none().then(|| self.bounds_of_all(layers)).flatten();
        let corner = bounds.map(|bounds| topology.across(&bounds).start()).unwrap_or_default();
        Ok(Likeness { key: self.fingerprint(layers, &corner), anchor: Anchor::Corner(corner) })
    }

    /// The shortest shift that turns one state into another, if there is one.
    pub fn shift_between(&mut self, from: &[Tree], to: &[Tree], topology: Topology) -> Result<Option<Shift>> {
        if self.moves_onto(from, &Shift::default(), to, topology)? {
            return Ok(Some(Shift::default()));
        }
        let [old, new] = [self.likeness(from, topology)?, self.likeness(to, topology)?];
        let shifts: Vec<Shift> = match (old.anchor, new.anchor) {
            (Anchor::Profiles(old, size), Anchor::Profiles(new, _)) => {
                Profile::shifts(old, new, size).into_iter().map(|shift| shift.map(BigInt::from)).collect()
            }
            (Anchor::Corner([x, y]), Anchor::Corner([new_x, new_y])) if old.key == new.key => {
                vec![[new_x - x, new_y - y]]
            }
            _ => Vec::new(),
        };
        for shift in shifts {
            if self.moves_onto(from, &shift, to, topology)? {
                return Ok(Some(shift));
            }
        }
        Ok(None)
    }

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

    /// Moves every cell, round the edges if they are joined.
    pub fn moved(&mut self, tree: Tree, shift: &Shift, topology: Topology) -> Result<Tree> {
        let Some((along, by)) = topology.bands().filter(|_| topology != Topology::Plane) else {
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

    /// The pieces of a tree that has slid along an axis, each with the times that it has gone round.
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

    /// The corner of the cells' box. It moves with them unless they lie across a seam, so it is good for a guess.
    pub fn corner(&self, layers: &[Tree]) -> Shift {
        self.bounds_of_all(layers).map(|bounds| bounds.start()).unwrap_or_default()
    }

    /// The profile of a torus's columns (0) or rows (1), unless it would be too long.
    pub fn profile(&self, layers: &[Tree], axis: Axis, size: Size) -> Result<Option<Profile>> {
        let population = || layers.iter().map(|&tree| self.population(tree)).sum::<BigUint>();
        if size.width().max(size.height()) > LONGEST_PROFILE && population() > LONGEST_PROFILE.into() {
            return Ok(None);
        }
        let mut lines = Buffer::new(self.budget());
        for (layer, &tree) in layers.iter().enumerate() {
            self.count_lines(tree, axis, digest(layer) | 1, &mut lines)?;
        }
        Ok(Some(Profile::new(&mut totals(lines), size.sides()[axis])))
    }

    /// Appends (column or row, `weight` times some of its live cells). Equal squares in one line are visited once.
    fn count_lines(&self, tree: Tree, axis: Axis, weight: u64, lines: &mut Buffer<(i64, u64)>) -> Result<()> {
        let mut squares = Buffer::collect([((tree.near_corner()[axis], tree.id), weight)], self.budget())?;
        for level in (LEAF_LEVEL..tree.level).rev() {
            let quadrants = squares.iter().flat_map(|&((at, id), copies)| {
                let place = move |(index, id): (i64, NodeId)| ((at + ((index >> axis & 1) << level), id), copies);
                (0..).zip(self.quadrants(id).0).filter(|&(_, id)| !self.is_empty(id, level)).map(place)
            });
            squares = totals(Buffer::collect(quadrants, self.budget())?);
        }
        for line in squares.chunk_by(|a, b| a.0.0 == b.0.0) {
            let mut counts = [0u64; SQUARE_SIDE];
            for &((_, leaf), copies) in line {
                for (y, row) in (0..SQUARE_SIDE).map(|y| (y, self.square(leaf).row(y))) {
                    let mut add =
                        |at: usize, cells: u32| counts[at] = counts[at].wrapping_add(copies.wrapping_mul(cells.into()));
                    if axis == 0 { set_bits(row.into()).for_each(|x| add(x, 1)) } else { add(y, row.count_ones()) }
                }
            }
            lines.room_for(SQUARE_SIDE)?.extend((line[0].0.0..).zip(counts).filter(|&(_, count)| count != 0));
        }
        Ok(())
    }
}
