//! One simulation for many patterns. Between their turns they are trees that are pinned in its store, so they share its
//! nodes and its memo.

use super::cycle::CycleFinder;
use super::planner::Planner;
use super::simulation::Simulation;
use crate::error::Result;
use crate::quadtree::Pin;
use crate::workers::Workers;
use num_bigint::BigUint;
use std::sync::Arc;

/// Each turn starts with so many seconds on Hashlife, where what others have done may be remembered.
const GRACE: f64 = 1e-3;

impl Simulation {
    pub fn use_workers(&mut self, workers: &Arc<Workers>) {
        self.setup.workers = Arc::clone(workers);
    }

    /// Starts a turn of stored cells that were pinned here.
    pub fn check_in(&mut self, layers: &[Pin], generation: &BigUint) {
        self.owner.check_in(layers);
        self.generation.clone_from(generation);
        (self.cycles, self.age, self.calls) = (CycleFinder::new(&self.setup.budget), 0.0, (0.0, 0.0));
        self.planner = Planner::recalling(self.setup.system.topology.size().is_some(), GRACE);
    }

    /// Pins the stored cells.
    pub fn check_out(&mut self) -> Result<Arc<[Pin]>> {
        self.hand_to_hashlife()?;
        let forest = self.owner.forest().expect("Hashlife has the cells");
        Ok((0..forest.layers().len()).map(|layer| forest.store.pin(forest.layers()[layer])).collect())
    }

    /// Frees the memo, and the cells that nobody has pinned.
    pub fn vacate(&mut self) {
        self.owner.check_in(&[]);
        self.owner.forget();
    }
}
