//! Where a pattern's cells live: in a simulation of their own, or in a workspace. Nothing else needs to know which.

use super::workspace::Lodger;
use crate::engine::{Moment, Simulation};
use crate::error::Result;
use crate::memory::Budget;
use crate::model::automaton::System;
use crate::model::topology::Rect;
use crate::quadtree::{Pin, Store, Tree};
use crate::settings::Settings;
use num_bigint::BigUint;
use std::sync::Arc;

pub(super) enum Home {
    Own(Box<Simulation>),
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
        Self::Own(Box::new(simulation))
    }
}

impl Home {
    pub fn system(&self) -> &System {
        match self {
            Self::Own(simulation) => simulation.system(),
            Self::Shared(lodger) => lodger.system(),
        }
    }

    pub fn generation(&self) -> &BigUint {
        match self {
            Self::Own(simulation) => simulation.generation(),
            Self::Shared(lodger) => &lodger.generation,
        }
    }

    pub fn settings(&self) -> &Settings {
        match self {
            Self::Own(simulation) => simulation.settings(),
            Self::Shared(lodger) => lodger.workspace.settings(),
        }
    }

    /// It may leave out the cells that are not in some area.
    pub fn copy_of(&self, area: Option<&Rect>) -> Result<Self> {
        match self {
            Self::Own(simulation) => simulation.copy_of(area).map(Self::from),
            Self::Shared(lodger) => Ok(Self::Shared(lodger.clone())),
        }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Simulation) -> T) -> T {
        match self {
            Self::Own(simulation) => read(simulation),
            Self::Shared(lodger) => lodger.read(|simulation| read(simulation)),
        }
    }

    /// Runs an operation that may make nodes on the shown cells. If that takes a copy, it is made within `budget`.
    pub fn compute<T>(&self, budget: &Budget, operation: impl FnMut(&mut Store, &[Tree]) -> Result<T>) -> Result<T> {
        match self {
            Self::Own(simulation) => simulation.with_shown_copy(budget, operation),
            Self::Shared(lodger) => lodger.read(|simulation| simulation.with_shown(operation)),
        }
    }

    /// `change` must keep the system.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Simulation) -> Result<T>) -> Result<T> {
        match self {
            Self::Own(simulation) => change(simulation),
            Self::Shared(lodger) => lodger.change(change),
        }
    }

    /// `change` ends with this system, or fails and changes nothing.
    pub fn change_to(&mut self, system: &System, change: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        match self {
            Self::Shared(lodger) if lodger.system() != system => {
                let mut own = lodger.read(|simulation| simulation.copy())?;
                change(&mut own)?;
                *lodger = lodger.workspace.lodge(system, &own.moment()?)?;
                Ok(())
            }
            _ => self.change(change),
        }
    }

    pub fn lend_to(&self, borrower: &Self) -> Result<Loan> {
        match (self, borrower) {
            (Self::Shared(own), Self::Shared(other))
                if own.lives_with(other) && own.system().inverted_grid(&own.generation).is_none() =>
            {
                Ok(Loan::Pinned(Arc::clone(&own.layers)))
            }
            _ => self.read(Simulation::moment).map(Loan::Copied),
        }
    }
}
