//! Where a pattern's cells are kept: in a `private` simulation, or in one that is `shared` within a workspace.
//!
//! [`Storage`] hides the difference from the rest of `pattern`. It lends out the simulation in one of three ways:
//! to [read](Storage::read) it, to [work](Storage::work) in it without changing the cells, or to
//! [change](Storage::change) the cells.

mod private;
mod shared;

pub(super) use shared::SharedSimulations;

use crate::base::error::Result;
use crate::base::memory::Budget;
use crate::model::automaton::System;
use crate::model::rect::Rect;
use crate::model::settings::Settings;
use crate::planner::{SavedState, Simulation};
use crate::quadtree::{Pin, Store, Tree};
use num_bigint::BigUint;
use private::PrivateSimulation;
use shared::Member;
use std::sync::Arc;

pub(super) enum Storage {
    Private(Box<PrivateSimulation>),
    Shared(Member),
}

/// One pattern's shown cells, in a form that can be used in another pattern's store.
pub(super) enum LentCells {
    /// The two patterns share a store, so the trees are there already.
    Pinned(Arc<[Pin]>),
    /// The trees have been copied out of their own store.
    Copied(SavedState),
}

impl LentCells {
    /// Returns the cells as trees of the borrower's `store`, one for each layer.
    pub fn layers(&self, store: &mut Store) -> Result<Vec<Tree>> {
        match self {
            Self::Pinned(layers) => Ok(layers.iter().map(Pin::tree).collect()),
            Self::Copied(saved) => saved.cells.thaw(store),
        }
    }
}

impl From<Simulation> for Storage {
    fn from(simulation: Simulation) -> Self {
        Self::Private(Box::new(PrivateSimulation::new(simulation)))
    }
}

impl Storage {
    pub fn system(&self) -> &System {
        match self {
            Self::Private(private) => &private.system,
            Self::Shared(member) => member.system(),
        }
    }

    pub fn generation(&self) -> &BigUint {
        match self {
            Self::Private(private) => &private.generation,
            Self::Shared(member) => &member.generation,
        }
    }

    pub fn settings(&self) -> &Settings {
        match self {
            Self::Private(private) => &private.settings,
            Self::Shared(member) => &member.workspace.settings,
        }
    }

    pub fn budget(&self) -> Budget {
        self.read(|simulation| simulation.budget().clone())
    }

    /// Returns a copy, which may leave out the cells beyond `area`. A private copy takes its memory from `budget`, and
    /// a shared one takes none.
    pub fn copy(&self, area: Option<&Rect>, budget: impl FnOnce() -> Budget) -> Result<Self> {
        match self {
            Self::Private(private) => {
                let budget = budget();
                private.work(|simulation| simulation.copy(area, &budget)).map(Self::from)
            }
            Self::Shared(member) => Ok(Self::Shared(member.clone())),
        }
    }

    /// Returns a copy that is kept in `workspace`.
    pub fn copy_into(&self, workspace: &Arc<SharedSimulations>) -> Result<Self> {
        let (system, generation) = (self.system(), self.generation());
        let member = match self {
            Self::Private(_) => {
                self.compute(|own, shown| workspace.add(system, generation, |store| store.import(own, shown)))
            }
            // The source may be in the same simulation as the copy will be, so its turn has to end first.
            Self::Shared(member) => {
                let saved = member.work(Simulation::save_state)?;
                workspace.add(system, generation, |store| saved.cells.thaw(store))
            }
        };
        member.map(Self::Shared)
    }

    pub fn read<T>(&self, read: impl FnOnce(&Simulation) -> T) -> T {
        match self {
            Self::Private(private) => private.read(read),
            Self::Shared(member) => member.work(|simulation| read(simulation)),
        }
    }

    /// Runs `work`, which may make nodes and collect garbage, but must leave the cells as they are.
    pub fn work<T>(&self, work: impl FnOnce(&mut Simulation) -> T) -> T {
        match self {
            Self::Private(private) => private.work(work),
            Self::Shared(member) => member.work(work),
        }
    }

    /// Runs `operation` on the trees of the shown cells. If memory runs out, the garbage is collected and it is run
    /// again.
    pub fn compute<T>(&self, operation: impl FnMut(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        self.work(|simulation| simulation.with_shown(operation))
    }

    /// Runs `change`, which may change the cells and the generation, but not the automaton or the topology.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Simulation) -> Result<T>) -> Result<T> {
        match self {
            Self::Private(private) => private.change(change),
            Self::Shared(member) => member.change(change),
        }
    }

    /// Runs `change`, which must either leave the simulation under `system`, or fail and change nothing.
    pub fn change_to(&mut self, system: &System, change: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        if self.system() == system {
            return self.change(change);
        }
        match self {
            Self::Private(private) => private.change(change).map(|()| private.system.clone_from(system)),
            // The other members keep their system. So a private copy is changed, and then joins the simulation of the
            // new one.
            Self::Shared(member) => {
                let mut copy = member.work(|simulation| simulation.copy(None, &simulation.budget().clone()))?;
                let generation = change(&mut copy).map(|()| copy.generation().clone())?;
                let moved = copy.with_shown(|own, shown| {
                    member.workspace.add(system, &generation, |store| store.import(own, shown))
                });
                moved.map(|moved| *member = moved)
            }
        }
    }

    /// Makes the shown cells available to an operation in `borrower`'s store.
    pub fn lend_to(&self, borrower: &Self) -> Result<LentCells> {
        match (self, borrower) {
            (Self::Shared(own), Self::Shared(other))
                if own.shares_store_with(other) && own.system().grid_if_shown_inverted(&own.generation).is_none() =>
            {
                Ok(LentCells::Pinned(Arc::clone(&own.layers)))
            }
            _ => self.work(Simulation::save_state).map(LentCells::Copied),
        }
    }
}
