//! A simulation that one pattern has to itself.
//!
//! It is behind a lock so that its garbage can be collected whenever it is idle: for a reader that needs room, or for
//! another pattern under the same limit.

use crate::engine::Simulation;
use crate::memory::Hoarder;
use crate::model::automaton::System;
use crate::settings::Settings;
use num_bigint::BigUint;
use std::sync::{Arc, PoisonError, RwLock};

pub(super) struct Own {
    inside: Arc<RwLock<Inside>>,
    /// These are the simulation's, where they can be borrowed without the lock.
    pub system: System,
    pub generation: BigUint,
    pub settings: Settings,
}

struct Inside {
    simulation: Simulation,
    /// How often it has given way since it last made nodes.
    concessions: u8,
}

impl Hoarder for RwLock<Inside> {
    fn give_way(&self) -> bool {
        self.try_write().is_ok_and(|mut inside| {
            let Inside { simulation, concessions } = &mut *inside;
            simulation.give_way(concessions)
        })
    }
}

impl Own {
    pub fn new(simulation: Simulation) -> Self {
        let (system, generation) = (simulation.system().clone(), simulation.generation().clone());
        let (settings, budget) = (simulation.settings().clone(), simulation.budget().clone());
        let inside = Arc::new(RwLock::new(Inside { simulation, concessions: 0 }));
        budget.enrol(Arc::<RwLock<Inside>>::downgrade(&inside));
        Self { inside, system, generation, settings }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Simulation) -> T) -> T {
        read(&self.inside.read().unwrap_or_else(PoisonError::into_inner).simulation)
    }

    /// `work` may make nodes, but must leave the cells as they are.
    pub fn work<T>(&self, work: impl FnOnce(&mut Simulation) -> T) -> T {
        let mut inside = self.inside.write().unwrap_or_else(PoisonError::into_inner);
        inside.concessions = 0;
        work(&mut inside.simulation)
    }

    pub fn change<T>(&mut self, change: impl FnOnce(&mut Simulation) -> T) -> T {
        let mut inside = self.inside.write().unwrap_or_else(PoisonError::into_inner);
        inside.concessions = 0;
        let outcome = change(&mut inside.simulation);
        self.generation.clone_from(inside.simulation.generation());
        outcome
    }
}
