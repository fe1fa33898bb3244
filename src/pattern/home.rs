//! Where a pattern's cells live: in a simulation of their own, or in a workspace. Nothing else needs to know which.

use super::own::Own;
use super::workspace::Lodger;
use crate::base::error::Result;
use crate::base::memory::Budget;
use crate::model::automaton::System;
use crate::model::settings::Settings;
use crate::model::topology::Rect;
use crate::planner::{Moment, Simulation};
use crate::quadtree::{Pin, Store, Tree};
use num_bigint::BigUint;
use std::sync::Arc;

pub(super) enum Home {
    Own(Box<Own>),
    Shared(Lodger),
}

/// One pattern's shown cells, on their way to another's store.
pub(super) enum Loan {
    /// They are there already.
    Pinned(Arc<[Pin]>),
    Copied(Moment),
}

impl Loan {
    pub fn layers(&self, store: &mut Store) -> Result<Vec<Tree>> {
        match self {
            Self::Pinned(layers) => Ok(layers.iter().map(Pin::tree).collect()),
            Self::Copied(moment) => moment.cells.thaw(store),
        }
    }
}

impl From<Simulation> for Home {
    fn from(simulation: Simulation) -> Self {
        Self::Own(Box::new(Own::new(simulation)))
    }
}

impl Home {
    pub fn system(&self) -> &System {
        match self {
            Self::Own(own) => &own.system,
            Self::Shared(lodger) => lodger.system(),
        }
    }

    pub fn generation(&self) -> &BigUint {
        match self {
            Self::Own(own) => &own.generation,
            Self::Shared(lodger) => &lodger.generation,
        }
    }

    pub fn settings(&self) -> &Settings {
        match self {
            Self::Own(own) => &own.settings,
            Self::Shared(lodger) => lodger.workspace.settings(),
        }
    }

    pub fn budget(&self) -> Budget {
        self.read(|simulation| simulation.budget().clone())
    }

    /// It may leave out the cells that are not in some area. Outside a workspace, it is within `budget`.
    pub fn copy(&self, area: Option<&Rect>, budget: impl FnOnce() -> Budget) -> Result<Self> {
        match self {
            Self::Own(own) => {
                let budget = budget();
                own.work(|simulation| simulation.copy(area, &budget)).map(Self::from)
            }
            Self::Shared(lodger) => Ok(Self::Shared(lodger.clone())),
        }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Simulation) -> T) -> T {
        match self {
            Self::Own(own) => own.read(read),
            Self::Shared(lodger) => lodger.read(|simulation| read(simulation)),
        }
    }

    /// `work` may make nodes and collect garbage, but must leave the cells as they are.
    pub fn work<T>(&self, work: impl FnOnce(&mut Simulation) -> T) -> T {
        match self {
            Self::Own(own) => own.work(work),
            Self::Shared(lodger) => lodger.read(work),
        }
    }

    /// Runs an operation that may make nodes on the shown cells. If memory runs out, it may be run again.
    pub fn compute<T>(&self, operation: impl FnMut(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        self.work(|simulation| simulation.with_shown(operation))
    }

    /// `change` must keep the system.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Simulation) -> Result<T>) -> Result<T> {
        match self {
            Self::Own(own) => own.change(change),
            Self::Shared(lodger) => lodger.change(change),
        }
    }

    /// `change` ends with this system, or fails and changes nothing.
    pub fn change_to(&mut self, system: &System, change: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        if self.system() == system {
            return self.change(change);
        }
        match self {
            Self::Own(own) => own.change(change).map(|()| own.system.clone_from(system)),
            Self::Shared(lodger) => {
                let mut own = lodger.read(|simulation| simulation.copy(None, &simulation.budget().clone()))?;
                let generation = change(&mut own).map(|()| own.generation().clone())?;
                let moved = own.with_shown(|own, shown| {
                    lodger.workspace.lodge(system, &generation, |store| store.import(own, shown))
                });
                moved.map(|moved| *lodger = moved)
            }
        }
    }

    pub fn lend_to(&self, borrower: &Self) -> Result<Loan> {
        match (self, borrower) {
            (Self::Shared(own), Self::Shared(other))
                if own.lives_with(other) && own.system().inverted_grid(&own.generation).is_none() =>
            {
                Ok(Loan::Pinned(Arc::clone(&own.layers)))
            }
            _ => self.work(Simulation::moment).map(Loan::Copied),
        }
    }
}
