//! A simulation that one pattern has to itself.
//!
//! The simulation is behind a lock so that its garbage can be collected whenever it is idle, even through a shared
//! reference. That makes room for a reader, or for another pattern under the same memory limit.

use crate::base::memory::Reclaimable;
use crate::model::automaton::System;
use crate::model::settings::Settings;
use crate::planner::Simulation;
use num_bigint::BigUint;
use std::sync::{Arc, PoisonError, RwLock};

pub(in crate::pattern) struct PrivateSimulation {
    simulation: Arc<RwLock<Simulation>>,
    /// These three are copies of the simulation's own, so that they can be borrowed without taking the lock.
    pub system: System,
    pub generation: BigUint,
    pub settings: Settings,
}

impl Reclaimable for RwLock<Simulation> {
    fn reclaim(&self) -> bool {
        self.try_write().is_ok_and(|mut simulation| simulation.free_memory())
    }
}

impl PrivateSimulation {
    pub fn new(simulation: Simulation) -> Self {
        let (system, generation) = (simulation.system().clone(), simulation.generation().clone());
        let (settings, budget) = (simulation.settings().clone(), simulation.budget().clone());
        let simulation = Arc::new(RwLock::new(simulation));
        budget.register(Arc::<RwLock<Simulation>>::downgrade(&simulation));
        Self { simulation, system, generation, settings }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Simulation) -> T) -> T {
        read(&self.simulation.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Runs `work`, which may make nodes but must leave the cells as they are.
    pub fn work<T>(&self, work: impl FnOnce(&mut Simulation) -> T) -> T {
        let mut simulation = self.simulation.write().unwrap_or_else(PoisonError::into_inner);
        simulation.times_asked_to_free = 0;
        work(&mut simulation)
    }

    pub fn change<T>(&mut self, change: impl FnOnce(&mut Simulation) -> T) -> T {
        let mut simulation = self.simulation.write().unwrap_or_else(PoisonError::into_inner);
        simulation.times_asked_to_free = 0;
        let outcome = change(&mut simulation);
        self.generation.clone_from(simulation.generation());
        outcome
    }
}
