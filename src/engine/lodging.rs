//! One simulation for many patterns. Between their turns they are trees that are pinned in its store, so they share its
//! nodes and its memo.
//!
//! What Hashlife works out in one turn serves later ones, which no plan for one run allows for. So each pattern starts
//! with a *grace* on Hashlife, and whatever time a turn then spends on other engines is the next one's grace. If Hashlife
//! is no use after all, that at most doubles the time.

use super::cycle::CycleFinder;
use super::owner::Owner;
use super::planner::Planner;
use super::simulation::Simulation;
use super::{Output, Setup};
use crate::error::Result;
use crate::memory::Budget;
use crate::model::automaton::System;
use crate::quadtree::{Pin, Shelf, Store};
use crate::settings::Settings;
use crate::workers::Workers;
use num_bigint::BigUint;
use std::sync::Arc;

/// In seconds.
const LEAST_GRACE: f64 = 3e-3;

impl Simulation {
    /// One with no cells, and with the pins of a shelf if there is one. Those had room before, so they have it again.
    pub fn for_lodgers(
        system: System,
        settings: &Settings,
        budget: &Budget,
        workers: &Arc<Workers>,
        shelf: Option<&mut Shelf>,
    ) -> Result<Self> {
        let setup = Setup { workers: Arc::clone(workers), ..Setup::new(system, settings, budget, Output::Trees) };
        let mut store = Store::new(settings, if shelf.is_some() { &Budget::NONE } else { budget });
        let layers = vec![store.empty_tree()?; setup.system.automaton.coding().layers()];
        let mut owner = Owner::of_trees(store, &layers, &setup)?;
        if let Some(shelf) = shelf {
            let store = &mut owner.forest().expect("Hashlife has the cells").store;
            store.unshelve(shelf)?;
            store.charge_to(budget);
        }
        Ok(Self::new(setup, BigUint::ZERO, owner))
    }

    /// All that its lodgers need of it. After that it is of no use to them.
    pub fn shelve(&mut self) -> Result<Shelf> {
        self.vacate();
        self.owner.forest().expect("Hashlife has the cells").store.shelve()
    }

    /// Starts a turn of stored cells that were pinned here.
    pub fn check_in(&mut self, layers: &[Pin], generation: &BigUint) {
        self.owner.check_in(layers);
        self.generation.clone_from(generation);
        (self.cycles, self.age) = (CycleFinder::new(&self.setup.budget), 0.0);
        self.start_with_grace(self.planner.unused_grace());
    }

    /// Pins the stored cells. A run that is not done will go on as it was planned, and earns no grace.
    pub fn check_out(&mut self, is_done: bool) -> Result<Arc<[Pin]>> {
        if !self.is_on_hashlife() {
            let started = self.now();
            self.hand_to_hashlife()?;
            self.planner.note_settling(self.now() - started);
            // Nor does a series, which no call of `advance` has made.
            self.planner
                .regret()
                .filter(|_| is_done && self.calls.0 > 0.0)
                .into_iter()
                .for_each(|seconds| self.start_with_grace(seconds));
        }
        // No other engine keeps the cells from one turn to the next, however many will follow.
        self.calls = (0.0, 0.0);
        let forest = self.owner.forest().expect("Hashlife has the cells");
        Ok((0..forest.layers().len()).map(|layer| forest.store.pin(forest.layers()[layer])).collect())
    }

    fn start_with_grace(&mut self, seconds: f64) {
        self.planner = Planner::recalling(self.setup.system.topology.size().is_some(), seconds.max(LEAST_GRACE));
    }

    /// Frees the memo, and the cells that nobody has pinned.
    pub fn vacate(&mut self) {
        self.owner.check_in(&[]);
        self.owner.forget();
    }
}
