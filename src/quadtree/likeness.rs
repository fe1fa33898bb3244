//! Whether two states are the same cells in another place.
//!
//! A state has a key that ignores position. Unequal keys rule a shift out. Equal keys only suggest one, which is proved
//! by moving one state and comparing ids. No search here gives up: it has the answer, or it fails for lack of memory.

use super::geometry::{Axis, Keep};
use super::landmarks::between;
use super::node::{LEAF_LEVEL, NodeId, Tree};
use super::overlay::Overlay;
use super::store::Store;
use crate::base::error::Result;
use crate::base::hash::digest;
use crate::base::memory::Buffer;
use crate::kernel::SQUARE_SIDE;
use crate::model::grid::set_bits;
use crate::model::profile::{MOST_GUESSES, Profile, totals};
use crate::model::topology::{Shift, Size, Topology};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;

/// A torus with more than this in both its longer side and its population has no profiles.
const LONGEST_PROFILE: u64 = 1 << 24;

impl Store {
    /// A key that is equal for any two states that [`Self::shift_between`] finds a shift between.
    pub fn likeness(&mut self, layers: &[Tree], topology: Topology) -> Result<u64> {
        let Topology::Torus(size) = topology else {
            return Ok(self.fingerprint(layers, &self.anchor(layers, topology)));
        };
        match self.profiles(layers, size)? {
            Some(profiles) => Ok(digest(profiles.map(|profile| profile.key))),
            None => self.key_by_smearing(layers, topology),
        }
    }

    /// A key for a torus that has no profiles. The cells are smeared over ever larger squares, and counted each time. How
    /// much the squares overlap depends on the distances between the cells, and not on where they are.
    fn key_by_smearing(&mut self, layers: &[Tree], torus: Topology) -> Result<u64> {
        let mut key = layers.iter().fold(0, |key, &layer| digest((key, self.population(layer))));
        let (mut smear, mut count, mut side) = (self.union(layers)?, BigUint::ZERO, BigInt::from(1));
        loop {
            for shift in [[side.clone(), BigInt::ZERO], [BigInt::ZERO, side.clone()]] {
                let moved = self.moved(smear, &shift, torus)?;
                smear = self.overlay(smear, moved, Overlay::Or)?;
            }
            let before = std::mem::replace(&mut count, self.population(smear));
            if count == before {
                return Ok(key);
            }
            (key, side) = (digest((key, &count)), side * 2);
        }
    }

    /// The shortest shift that turns one state into another, if there is one. On a torus it may go round the edges, and
    /// on any other grid only along an endless side.
    pub fn shift_between(&mut self, from: &[Tree], to: &[Tree], topology: Topology) -> Result<Option<Shift>> {
        if self.moves_onto(from, &Shift::default(), to, topology)? {
            return Ok(Some(Shift::default()));
        }
        if let Topology::Torus(size) = topology {
            return self.shift_on_torus(from, to, size);
        }
        let [old, new] = [from, to].map(|layers| self.anchor(layers, topology));
        let (shift, is_alike) = (between(&old, &new), self.fingerprint(from, &old) == self.fingerprint(to, &new));
        Ok((is_alike && self.moves_onto(from, &shift, to, topology)?).then_some(shift))
    }

    /// Profiles settle most cases at less cost than the search by landmarks, which can do without them.
    fn shift_on_torus(&mut self, from: &[Tree], to: &[Tree], size: Size) -> Result<Option<Shift>> {
        let topology = Topology::Torus(size);
        if let Ok(Some(old)) = self.profiles(from, size)
            && let Ok(Some(new)) = self.profiles(to, size)
        {
            let guesses = Profile::guesses(old, new, size);
            let sample = self.sample_of(from[0])?;
            for shift in guesses.iter().map(|shift| shift.map(BigInt::from)) {
                if self.stray_cell(sample, &shift, to[0], topology)?.is_none()
                    && self.moves_onto(from, &shift, to, topology)?
                {
                    return Ok(Some(shift));
                }
            }
            if guesses.len() < MOST_GUESSES {
                return Ok(None);
            }
        }
        self.shift_by_landmarks(from, to, topology)
    }

    /// A place that moves with the cells along any endless side.
    fn anchor(&self, layers: &[Tree], topology: Topology) -> Shift {
        let bounds = topology.size().is_none().then(|| self.bounds_of_all(layers)).flatten();
        bounds.map(|bounds| topology.across(&bounds).start()).unwrap_or_default()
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

    fn profiles(&self, layers: &[Tree], size: Size) -> Result<Option<[Profile; 2]>> {
        Ok(self.profile(layers, 0, size)?.zip(self.profile(layers, 1, size)?).map(Into::into))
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
