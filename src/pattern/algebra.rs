//! New patterns from old. All of it is done on the trees, and costs what their distinct nodes cost.

use super::Pattern;
use super::home::Loan;
use crate::base::error::{Error, Result};
use crate::model::automaton::{Coding, System};
use crate::model::number::MOST_BITS;
use crate::model::topology::{Rect, Shift, Size, Topology};
use crate::model::transform::Transform;
use crate::quadtree::{Overlay, Store, Tree};
use num_bigint::BigInt;
use num_traits::Zero;

/// How two patterns are combined, cell by cell. A cell that is kept keeps its state: the first's, if both have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// The cells that are alive in either.
    Or,
    /// Those that are alive in both.
    And,
    /// Those that are alive in just one.
    Xor,
    /// Those that are alive in the first, and not in the second.
    Minus,
}

impl Pattern {
    /// The cells inside a rectangle, where they are.
    ///
    /// # Errors
    /// If the rectangle is empty, or memory runs out.
    pub fn cropped(&self, area: &Rect) -> Result<Self> {
        area.check()?;
        let mut copy = Self { frame: None, ..self.in_home(self.home.copy(Some(area), || self.settings().budget())?) };
        let crop = |store: &mut Store, layers: &[Tree]| layers.iter().map(|&layer| store.crop(layer, area)).collect();
        copy.revise(self.home.system().clone(), crop).map(|()| copy)
    }

    /// Moved east and south, and round the edges of a torus.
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

    /// Turned or flipped about cell (0, 0). A torus or a bounded plane turns with it. The rule stays as it is, and so
    /// does each cell's state.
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

    /// Combined with another, each where it is. The outcome has this one's rule, space, generation and name.
    ///
    /// # Errors
    /// If it would have a cell in a state that the rule lacks or outside the grid, or memory runs out.
    pub fn combined(&self, operation: Operation, other: &Self) -> Result<Self> {
        let adds = matches!(operation, Operation::Or | Operation::Xor);
        if adds {
            self.check_states_of(other)?;
        }
        let (loan, codings) = (other.home.lend_to(&self.home)?, [other, self].map(|it| it.automaton().coding()));
        self.derived(self.topology(), |store, own| {
            let theirs = if adds { recoded(store, &loan, codings)? } else { loan.layers(store)? };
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

    /// Fails unless the states that another's cells are in mean something here.
    pub(super) fn check_states_of(&self, other: &Self) -> Result<()> {
        if self.automaton() == other.automaton() {
            return Ok(());
        }
        for (state, _) in (1..).zip(other.populations()).filter(|(_, count)| !count.is_zero()) {
            let [own, theirs] = [self, other].map(|world| world.species().get(state - 1).map(|it| &it.name));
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

    pub(super) fn derived(
        &self,
        topology: Topology,
        change: impl FnMut(&mut Store, &[Tree]) -> Result<Vec<Tree>>,
    ) -> Result<Self> {
        let mut copy = Self { frame: None, ..self.try_clone()? };
        copy.revise(System { topology, ..self.home.system().clone() }, change).map(|()| copy)
    }
}

fn too_far() -> Error {
    Error::too_large("cells must lie within 2^4096 of the origin")
}

pub(super) fn check_place(store: &Store, layers: &[Tree], topology: Topology) -> Result<()> {
    if topology == Topology::Plane && layers.iter().all(|layer| u64::from(layer.level) <= MOST_BITS) {
        return Ok(());
    }
    match store.bounds_of_all(layers) {
        Some(bounds) if !topology.across(&bounds).contains(&bounds) => {
            Err(Error::outside_grid(format!("some cells would lie outside the {topology}")))
        }
        Some(bounds) if bounds.reach() > MOST_BITS + 1 => Err(too_far()),
        _ => Ok(()),
    }
}

/// Borrowed cells, taken from one coding to another that has all their states.
pub(super) fn recoded(store: &mut Store, loan: &Loan, [from, to]: [Coding; 2]) -> Result<Vec<Tree>> {
    let layers = loan.layers(store)?;
    if from == to { Ok(layers) } else { store.recode(&layers, [from, to], |state| state) }
}

pub(super) fn turned_grid(topology: Topology, transform: Transform) -> Topology {
    let swapped = |size: Size| Size::new(size.height(), size.width()).expect("these are a grid's sides");
    match topology {
        Topology::Torus(size) if transform.symmetry().swaps => Topology::Torus(swapped(size)),
        Topology::Bounded(size) if transform.symmetry().swaps => Topology::Bounded(swapped(size)),
        _ => topology,
    }
}

/// Turned about cell (0, 0), onto a grid that has been turned too.
pub(super) fn turned(store: &mut Store, layers: &[Tree], transform: Transform, grid: Topology) -> Result<Vec<Tree>> {
    let symmetry = transform.symmetry();
    // A tree turns about the corner of a cell, which leaves each reversed axis one short. On a torus with an even side,
    // that last move takes a line round the edge.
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
