//! A simulation that one pattern has to itself.
//!
//! It is behind a lock so that its garbage can be collected whenever it is idle: for a reader that needs room, or for
//! another pattern under the same limit.

use crate::base::memory::Reclaimable;
use crate::model::automaton::System;
use crate::model::settings::Settings;
use crate::planner::Simulation;
use num_bigint::BigUint;
use std::sync::{Arc, PoisonError, RwLock};

pub(super) struct Own {
    simulation: Arc<RwLock<Simulation>>,
    /// These are the simulation's, where they can be borrowed without the lock.
    pub system: System,
    pub generation: BigUint,
    pub settings: Settings,
}

impl Reclaimable for RwLock<Simulation> {
    fn give_way(&self) -> bool {
        self.try_write().is_ok_and(|mut simulation| simulation.give_way())
    }
}

impl Own {
    pub fn new(simulation: Simulation) -> Self {
        let (system, generation) = (simulation.system().clone(), simulation.generation().clone());
        let (settings, budget) = (simulation.settings().clone(), simulation.budget().clone());
        let simulation = Arc::new(RwLock::new(simulation));
        budget.enrol(Arc::<RwLock<Simulation>>::downgrade(&simulation));
        Self { simulation, system, generation, settings }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Simulation) -> T) -> T {
        read(&self.simulation.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// `work` may make nodes, but must leave the cells as they are.
    pub fn work<T>(&self, work: impl FnOnce(&mut Simulation) -> T) -> T {
        let mut simulation = self.simulation.write().unwrap_or_else(PoisonError::into_inner);
        simulation.times_given_way = 0;
        work(&mut simulation)
    }

    pub fn change<T>(&mut self, change: impl FnOnce(&mut Simulation) -> T) -> T {
        let mut simulation = self.simulation.write().unwrap_or_else(PoisonError::into_inner);
        simulation.times_given_way = 0;
        let outcome = change(&mut simulation);
        self.generation.clone_from(simulation.generation());
        outcome
    }
}
