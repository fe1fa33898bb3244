//! Comparing the cells of two patterns, in place or up to a move and a turn. States are compared by their numbers.

use super::Pattern;
use super::algebra::{recoded, turned, turned_grid};
use crate::base::error::Result;
use crate::model::automaton::Family;
use crate::model::rect::Shift;
use crate::model::states::LayerCoding;
use crate::model::topology::Topology;
use crate::model::transform::Transform;
use crate::planner::or_panic;
use crate::quadtree::{Store, Tree};
use num_bigint::BigInt;

/// A transform followed by a move, which together put one pattern on another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// How the pattern is turned or flipped.
    pub transform: Transform,
    /// How far east it is then moved.
    pub dx: BigInt,
    /// How far south it is then moved.
    pub dy: BigInt,
}

/// Two patterns are equal if they have the same cells, rule and topology. Their generations do not count, so under a
/// rule whose background flips, an odd and an even generation may be equal and yet have different futures.
///
/// # Panics
/// If memory runs out. [`Pattern::has_same_cells`] returns an error instead.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        let is_same_rule = match (&self.automaton().family, &other.automaton().family) {
            (Family::Table(own), Family::Table(theirs)) => own.is_same_rule(theirs),
            _ => self.automaton() == other.automaton(),
        };
        is_same_rule && self.topology() == other.topology() && or_panic(self.has_same_cells(other))
    }
}

impl Eq for Pattern {}

/// # Comparing
impl Pattern {
    /// Returns whether `other` has the same live cells, in the same places and states. Unlike `==`, this ignores the
    /// rules and the grids.
    ///
    /// # Errors
    /// If memory runs out. Outside a workspace, this needs room for a copy of `other`.
    pub fn has_same_cells(&self, other: &Self) -> Result<bool> {
        self.beside(other, |store, own, theirs| store.moves_onto(theirs, &Shift::default(), own, Topology::Plane))
    }

    /// Returns the first of `transforms` after which this pattern can be moved onto `other`, with the shortest such
    /// move. If both patterns are on the same torus, shifted torus or tube, the move may go round the edges.
    ///
    /// # Errors
    /// As for [`Self::has_same_cells`].
    pub fn placement_on(&self, other: &Self, transforms: &[Transform]) -> Result<Option<Placement>> {
        if self.population() != other.population() {
            return Ok(None);
        }
        let [sides, other_sides] = [self, other].map(|pattern| pattern.bounds().map(|it| [it.width, it.height]));
        let fits = |transform: Transform| {
            let swaps = usize::from(transform.symmetry().swaps);
            sides.iter().zip(&other_sides).all(|(own, other)| own[swaps] == other[0] && own[1 - swaps] == other[1])
        };
        self.beside(other, |store, own, theirs| {
            for &transform in transforms {
                let grid = turned_grid(self.topology(), transform);
                let grid =
                    if grid == other.topology() && grid.translation_bands().is_some() { grid } else { Topology::Plane };
                if grid == Topology::Plane && !fits(transform) {
                    continue;
                }
                let turned = turned(store, own, transform, grid)?;
                let shift = match grid {
                    Topology::Surface(_) => shift_on_surface(store, &turned, theirs, grid)?,
                    _ => store.shift_between(&turned, theirs, grid)?,
                };
                if let Some([dx, dy]) = shift {
                    return Ok(Some(Placement { transform, dx, dy }));
                }
            }
            Ok(None)
        })
    }

    /// Runs `operation` on the shown cells of this pattern and of `other`, after bringing both into one store and one
    /// coding.
    pub(super) fn beside<T>(
        &self,
        other: &Self,
        operation: impl Fn(&mut Store, &[Tree], &[Tree]) -> Result<T>,
    ) -> Result<T> {
        let [own, theirs] = [self, other].map(|pattern| pattern.automaton().coding());
        let common = if own == theirs { own } else { LayerCoding::binary(own.states.max(theirs.states)) };
        let lent = other.storage.lend_to(&self.storage)?;
        self.storage.compute(|store, layers| {
            let layers =
                if own == common { layers.to_vec() } else { store.recode(layers, [own, common], |state| state)? };
            recoded(store, &lent, [theirs, common]).and_then(|theirs| operation(store, &layers, &theirs))
        })
    }
}

/// Returns the shortest move round a tube or a shifted torus that puts `from` on `to`. A turn may have left `from`
/// partly outside the grid, or too large for it.
fn shift_on_surface(store: &mut Store, from: &[Tree], to: &[Tree], grid: Topology) -> Result<Option<Shift>> {
    let Some(bounds) = store.bounds_of_all(from) else { return store.shift_between(from, to, grid) };
    let room = grid.extent_over(&bounds);
    if bounds.width > room.width || bounds.height > room.height {
        return Ok(None);
    }
    // To wrap the cells onto the grid, slide them straight into it, and then move them back round its edges.
    let inwards = [0, 1].map(|axis| {
        BigInt::ZERO.clamp(&room.start()[axis] - &bounds.start()[axis], &room.end()[axis] - &bounds.end()[axis])
    });
    let back = inwards.each_ref().map(|by| -by);
    let wrap = |&layer| store.translate(layer, &inwards).and_then(|inside| store.moved(inside, &back, grid));
    let from = from.iter().map(wrap).collect::<Result<Vec<_>>>()?;
    store.shift_by_landmarks(&from, to, grid)
}
