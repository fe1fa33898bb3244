//! Whether two patterns are the same cells in different places.
//!
//! A pattern has a key, its *likeness*, that does not depend on its position. Unequal keys rule out a shift. Equal keys
//! only suggest one, which is then proved by moving one pattern and comparing ids. No search here gives up: it finds
//! the answer, or it fails for lack of memory.
//!
//! On a torus a pattern has no corner to measure from. There the key comes from its *profiles*, which are the numbers
//! of live cells in each column and in each row, taken as rings.

use super::wrap::between;
use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::base::memory::BudgetVec;
use crate::kernel::SQUARE_SIDE;
use crate::model::bitmap::set_bits;
use crate::model::rect::Shift;
use crate::model::signature::{MOST_CANDIDATE_SHIFTS, Projection, sum_by_key};
use crate::model::topology::{Size, Topology};
use crate::quadtree::node::{LEAF_LEVEL, NodeId, Tree};
use crate::quadtree::ops::{Axis, Overlay};
use crate::quadtree::store::Store;
use num_bigint::{BigInt, BigUint};

/// Profiles are not made if both the longer side of the torus and its population are greater than this.
const LONGEST_PROFILE: u64 = 1 << 24;

impl Store {
    /// Returns a key that is equal for any two patterns between which [`Self::shift_between`] finds a shift.
    pub fn likeness(&mut self, layers: &[Tree], topology: Topology) -> Result<u64> {
        let Topology::Torus(size) = topology else {
            return Ok(self.fingerprint(layers, &self.anchor(layers, topology)));
        };
        match self.profiles(layers, size)? {
            Some(profiles) => Ok(hash_of(profiles.map(|profile| profile.key))),
            None => self.key_by_smearing(layers, topology),
        }
    }

    /// Returns a key for a torus that is too large for profiles. The cells are smeared over ever larger squares, and
    /// counted each time. How much those squares overlap depends on the distances between the cells, but not on where
    /// they are.
    fn key_by_smearing(&mut self, layers: &[Tree], torus: Topology) -> Result<u64> {
        let mut key = layers.iter().fold(0, |key, &layer| hash_of((key, self.population(layer))));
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
            (key, side) = (hash_of((key, &count)), side * 2);
        }
    }

    /// Returns the shortest shift that turns the layers `from` into the layers `to`, if there is one. On a torus the
    /// shift may go round the edges. On any other grid it may go only along an endless side.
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

    /// Finds the shift on a torus. The profiles suggest a few shifts to try, which settles most cases cheaply. If there
    /// are no profiles, or they suggest too many, the search by landmarks decides.
    fn shift_on_torus(&mut self, from: &[Tree], to: &[Tree], size: Size) -> Result<Option<Shift>> {
        let topology = Topology::Torus(size);
        if let Ok(Some(old)) = self.profiles(from, size)
            && let Ok(Some(new)) = self.profiles(to, size)
        {
            let guesses = Projection::candidate_shifts(old, new, size);
            let sample = self.sample_of(from[0])?;
            for shift in guesses.iter().map(|shift| shift.map(BigInt::from)) {
                if self.stray_cell(sample, &shift, to[0], topology)?.is_none()
                    && self.moves_onto(from, &shift, to, topology)?
                {
                    return Ok(Some(shift));
                }
            }
            if guesses.len() < MOST_CANDIDATE_SHIFTS {
                return Ok(None);
            }
        }
        self.shift_by_landmarks(from, to, topology)
    }

    /// Returns a position that moves with the cells along any endless side of the grid.
    fn anchor(&self, layers: &[Tree], topology: Topology) -> Shift {
        let bounds = topology.size().is_none().then(|| self.bounds_of_all(layers)).flatten();
        bounds.map(|bounds| topology.extent_over(&bounds).start()).unwrap_or_default()
    }

    /// Returns the north-west corner of the box around the cells. It moves with the cells unless they lie across a
    /// joined edge, so it is good enough for guessing a shift.
    pub fn corner(&self, layers: &[Tree]) -> Shift {
        self.bounds_of_all(layers).map(|bounds| bounds.start()).unwrap_or_default()
    }

    fn profiles(&self, layers: &[Tree], size: Size) -> Result<Option<[Projection; 2]>> {
        Ok(self.profile(layers, 0, size)?.zip(self.profile(layers, 1, size)?).map(Into::into))
    }

    /// Returns the profile of a torus's columns (axis 0) or rows (axis 1), or `None` if it would be too long.
    pub fn profile(&self, layers: &[Tree], axis: Axis, size: Size) -> Result<Option<Projection>> {
        let population = || layers.iter().map(|&tree| self.population(tree)).sum::<BigUint>();
        if size.width().max(size.height()) > LONGEST_PROFILE && population() > LONGEST_PROFILE.into() {
            return Ok(None);
        }
        let mut lines = BudgetVec::new(self.budget());
        for (layer, &tree) in layers.iter().enumerate() {
            self.count_lines(tree, axis, hash_of(layer) | 1, &mut lines)?;
        }
        Ok(Some(Projection::new(&mut sum_by_key(lines), size.sides()[axis])))
    }

    /// Appends to `lines` pairs of a column or a row and `weight` times its number of live cells. Equal squares that
    /// cover the same columns or rows are visited only once.
    fn count_lines(&self, tree: Tree, axis: Axis, weight: u64, lines: &mut BudgetVec<(i64, u64)>) -> Result<()> {
        let mut squares = BudgetVec::collect([((tree.near_corner()[axis], tree.id), weight)], self.budget())?;
        for level in (LEAF_LEVEL..tree.level).rev() {
            let quadrants = squares.iter().flat_map(|&((at, id), copies)| {
                let place = move |(index, id): (i64, NodeId)| ((at + ((index >> axis & 1) << level), id), copies);
                (0..).zip(self.quadrants(id).0).filter(|&(_, id)| !self.is_empty(id, level)).map(place)
            });
            squares = sum_by_key(BudgetVec::collect(quadrants, self.budget())?);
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
            lines.reserve(SQUARE_SIDE)?.extend((line[0].0.0..).zip(counts).filter(|&(_, count)| count != 0));
        }
        Ok(())
    }
}
