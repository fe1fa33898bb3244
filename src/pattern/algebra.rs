//! Making new patterns from old ones: cropping, moving, turning and combining.
//!
//! All of it is done on the trees, so its cost follows the number of distinct nodes, and not the number of cells.

use super::Pattern;
use super::storage::LentCells;
use crate::base::error::{Error, Result};
use crate::model::automaton::System;
use crate::model::names::unknown;
use crate::model::number::MOST_BITS;
use crate::model::rect::{Rect, Shift};
use crate::model::states::LayerCoding;
use crate::model::topology::{Size, Topology};
use crate::model::transform::Transform;
use crate::quadtree::{Overlay, Store, Tree};
use num_bigint::BigInt;
use num_traits::Zero;
use std::borrow::Borrow;
use std::ops::{BitAnd, BitOr, BitXor, Sub};
use strum::{Display, EnumString, VariantNames};

/// How two patterns are combined, cell by cell. A cell that is kept keeps its state. If it is alive in both patterns,
/// that is its state in the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum Operation {
    /// Keeps the cells that are alive in either pattern. The operator is `|`.
    Or,
    /// Keeps the cells that are alive in both. The operator is `&`.
    And,
    /// Keeps the cells that are alive in exactly one. The operator is `^`.
    Xor,
    /// Keeps the cells that are alive in the first, and not in the second. The operator is `-`.
    Minus,
}

/// # New patterns from old
impl Pattern {
    /// Returns the cells inside `area`, in the places where they are.
    ///
    /// # Errors
    /// If the rectangle is empty, or memory runs out.
    pub fn cropped(&self, area: &Rect) -> Result<Self> {
        area.check()?;
        let mut copy = Self {
            declared_box: None,
            ..self.with_storage(self.storage.copy(Some(area), || self.settings().budget())?)
        };
        let crop = |store: &mut Store, layers: &[Tree]| layers.iter().map(|&layer| store.crop(layer, area)).collect();
        copy.edit(self.storage.system().clone(), crop).map(|()| copy)
    }

    /// Returns a copy that is moved `dx` cells east and `dy` south. On a torus, cells go round the edges.
    ///
    /// # Errors
    /// If a cell would leave any other finite grid or reach 2^4096, or memory runs out.
    pub fn moved(&self, dx: impl Into<BigInt>, dy: impl Into<BigInt>) -> Result<Self> {
        let (shift, topology) = ([dx.into(), dy.into()], self.topology());
        if shift.iter().any(|shift| shift.bits() > MOST_BITS + 1) {
            return Err(too_far());
        }
        self.derived(topology, |store, layers| {
            let moved = layers.iter().map(|&layer| store.moved(layer, &shift, topology)).collect::<Result<Vec<_>>>()?;
            check_place(store, &moved, topology).map(|()| moved)
        })
    }

    /// Returns a copy that is turned or flipped about cell (0, 0). A torus or a bounded plane turns with the cells. The
    /// rule and the states stay as they are, even if they have directions.
    ///
    /// # Errors
    /// As for [`Self::moved`].
    pub fn transformed(&self, transform: Transform) -> Result<Self> {
        let topology = turned_grid(self.topology(), transform);
        self.derived(topology, |store, layers| {
            let turned = turned(store, layers, transform, topology)?;
            check_place(store, &turned, topology).map(|()| turned)
        })
    }

    /// Returns this pattern combined with `other`, each in the place where it is. The result has this pattern's rule,
    /// topology, generation and name. The operators `|`, `&`, `^` and `-` are short for this.
    ///
    /// ```
    /// let (row, cell): (lifeleap::Pattern, lifeleap::Pattern) = ("3o!".parse()?, "bo!".parse()?);
    /// assert_eq!((&row - &cell)?, "obo!".parse()?);
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell would be outside the grid or in a state that the rule lacks, or memory runs out.
    pub fn combined(&self, operation: Operation, other: &Self) -> Result<Self> {
        let adds = matches!(operation, Operation::Or | Operation::Xor);
        if adds {
            self.check_states_of(other)?;
        }
        let (lent, codings) = (other.storage.lend_to(&self.storage)?, [other, self].map(|it| it.automaton().coding()));
        self.derived(self.topology(), |store, own| {
            let theirs = if adds { recoded(store, &lent, codings)? } else { lent.layers(store)? };
            if adds {
                check_place(store, &theirs, self.topology())?;
            }
            let (mine, yours) = (store.union(own)?, store.union(&theirs)?);
            let layer = |index: usize| match operation {
                Operation::And => store.overlay(own[index], yours, Overlay::And),
                Operation::Minus => store.overlay(own[index], yours, Overlay::Minus),
                Operation::Or if own.len() == 1 => store.overlay(mine, yours, Overlay::Or),
                Operation::Xor if own.len() == 1 => store.overlay(mine, yours, Overlay::Xor),
                Operation::Or | Operation::Xor => {
                    let lost = if operation == Operation::Xor { yours } else { store.empty_tree()? };
                    let kept = store.overlay(own[index], lost, Overlay::Minus)?;
                    let added = store.overlay(theirs[index], mine, Overlay::Minus)?;
                    store.overlay(kept, added, Overlay::Or)
                }
            };
            (0..own.len()).map(layer).collect()
        })
    }

    /// Fails if `other` has a cell in a state that this pattern's automaton lacks, or that is another species here.
    pub(super) fn check_states_of(&self, other: &Self) -> Result<()> {
        if self.automaton() == other.automaton() {
            return Ok(());
        }
        for (state, _) in (1..).zip(other.populations()).filter(|(_, count)| !count.is_zero()) {
            let [own, theirs] =
                [self, other].map(|world| world.automaton().species().get(state - 1).map(|it| &it.name));
            if state >= self.automaton().states() {
                let rule = self.automaton().quoted();
                return Err(Error::no_such_state(format!(
                    "a cell is in state {state}, and there is none under {rule}"
                )));
            }
            if own.zip(theirs).is_some_and(|(own, theirs)| own != theirs) {
                return Err(Error::invalid(format!("species {state} has another name in each world")));
            }
        }
        Ok(())
    }

    /// Returns a copy on `topology`, whose trees are what `change` makes of this pattern's.
    pub(super) fn derived(
        &self,
        topology: Topology,
        change: impl FnMut(&mut Store, &[Tree]) -> Result<Vec<Tree>>,
    ) -> Result<Self> {
        let mut copy = Self { declared_box: None, ..self.try_clone()? };
        copy.edit(System { topology, ..self.storage.system().clone() }, change).map(|()| copy)
    }
}

/// Implements an operator for patterns and for references to them. It returns a `Result`, as [`Pattern::combined`]
/// does.
macro_rules! operator {
    ($operator:ident, $method:ident, $operation:ident) => {
        operator!($operator, $method, $operation, Pattern);
        operator!($operator, $method, $operation, &Pattern);
    };
    ($operator:ident, $method:ident, $operation:ident, $left:ty) => {
        impl<Right: Borrow<Pattern>> $operator<Right> for $left {
            type Output = Result<Pattern>;

            fn $method(self, other: Right) -> Result<Pattern> {
                self.combined(Operation::$operation, other.borrow())
            }
        }
    };
}

operator!(BitOr, bitor, Or);
operator!(BitAnd, bitand, And);
operator!(BitXor, bitxor, Xor);
operator!(Sub, sub, Minus);

fn too_far() -> Error {
    Error::too_large("cells must lie within 2^4096 of the origin")
}

/// Fails if a live cell lies outside the grid, or 2^4096 from the origin.
pub(super) fn check_place(store: &Store, layers: &[Tree], topology: Topology) -> Result<()> {
    if topology == Topology::Plane && layers.iter().all(|layer| u64::from(layer.level) <= MOST_BITS) {
        return Ok(());
    }
    match store.bounds_of_all(layers) {
        Some(bounds) if !topology.extent_over(&bounds).contains(&bounds) => {
            Err(Error::outside_grid(format!("some cells would lie outside the {topology}")))
        }
        Some(bounds) if bounds.coordinate_bits() > MOST_BITS + 1 => Err(too_far()),
        _ => Ok(()),
    }
}

/// Returns lent cells as layers in the coding `to`, which must have all their states.
pub(super) fn recoded(store: &mut Store, lent: &LentCells, [from, to]: [LayerCoding; 2]) -> Result<Vec<Tree>> {
    let layers = lent.layers(store)?;
    if from == to { Ok(layers) } else { store.recode(&layers, [from, to], |state| state) }
}

/// Returns the grid after a transform. A quarter turn swaps the sides of a torus or a bounded plane.
pub(super) fn turned_grid(topology: Topology, transform: Transform) -> Topology {
    let swapped = |size: Size| Size::new(size.height(), size.width()).expect("these are a grid's sides");
    match topology {
        Topology::Torus(size) if transform.symmetry().swaps => Topology::Torus(swapped(size)),
        Topology::Bounded(size) if transform.symmetry().swaps => Topology::Bounded(swapped(size)),
        _ => topology,
    }
}

/// Turns or flips trees about cell (0, 0). `grid` is the topology after the turn.
pub(super) fn turned(store: &mut Store, layers: &[Tree], transform: Transform, grid: Topology) -> Result<Vec<Tree>> {
    let symmetry = transform.symmetry();
    // A tree turns about the corner of a cell, and not its centre, so each reversed axis then needs a move by one cell.
    // On a torus with an even side, that move takes one line of cells round the edge.
    let wraps = |axis: usize| matches!(grid, Topology::Torus(size) if size.sides()[axis] % 2 == 0);
    let [straight, round] =
        [false, true].map(|round| [0, 1].map(|axis| symmetry.reverses[axis] && wraps(axis) == round));
    let turn = |layer: &Tree| {
        if transform == Transform::Identity {
            return Ok(*layer);
        }
        let origin = symmetry.of_offset(layer.origin.map(i64::from));
        let shift: Shift = [0, 1].map(|axis| (origin[axis] + i64::from(straight[axis])).into());
        let turned = store.turn(Tree::centred(layer.id, layer.level), symmetry)?;
        let turned = store.translate(turned, &shift)?;
        if round == [false; 2] { Ok(turned) } else { store.moved(turned, &round.map(BigInt::from), grid) }
    };
    layers.iter().map(turn).collect()
}
