//! One simulation that serves many patterns.
//!
//! A workspace has one simulation for each rule and grid, and its patterns take *turns* in it. Between its turns a
//! pattern is a set of *pins*: roots that are held in the simulation's store, and that a garbage collection keeps and
//! renumbers. So the patterns share their nodes and Hashlife's memo.
//!
//! What Hashlife computes in one turn serves later ones, which a plan for a single run would not allow for. So the
//! planner's accounts carry over from turn to turn, earlier turns count as part of the run, and Hashlife's loss limit
//! grows with the time that all the turns have taken. Each turn starts on Hashlife, without a review.

use super::state::{FIRST_REVIEW, Simulation};
use crate::base::error::Result;
use crate::base::memory::Budget;
use crate::base::worker_pool::WorkerPool;
use crate::model::automaton::System;
use crate::model::settings::Settings;
use crate::planner::choice::ReadKind;
use crate::quadtree::{Forest, FrozenPins, Pin};
use num_bigint::BigUint;
use std::sync::Arc;

/// The seconds before the first review of a turn on an endless grid, since a turn that Hashlife finishes so soon is not
/// worth one. A finite grid waits only for [`FIRST_REVIEW`], since stepping a small one is quicker still.
const SHORT_TURN: f64 = 3e-3;

impl Simulation {
    /// Makes an empty simulation for a workspace, and restores any frozen `pins` into its store. Those have kept the
    /// memory that they need, so they are restored whatever the limit.
    pub fn for_workspace(
        system: System,
        settings: &Settings,
        budget: &Budget,
        workers: &Arc<WorkerPool>,
        pins: Option<&mut FrozenPins>,
    ) -> Result<Self> {
        // A mosaic does not remember the large squares, and a later turn may well want them.
        let settings = &Settings { mosaic: false, ..settings.clone() };
        let mut simulation = Self::empty(system, settings, if pins.is_some() { &Budget::UNLIMITED } else { budget })?;
        (simulation.setup.budget, simulation.setup.workers) = (budget.clone(), Arc::clone(workers));
        if let Some(pins) = pins {
            simulation.forest().store.thaw_pins(pins)?;
            simulation.forest().store.charge_all_to(budget);
        }
        Ok(simulation)
    }

    /// Returns a compact copy of all the pinned trees, which is all that the workspace's patterns need of this
    /// simulation. The simulation is of no use to them afterwards.
    pub fn freeze_pins(&mut self) -> Result<FrozenPins> {
        self.owner.load_pins(&[]);
        self.owner.forget_results();
        self.forest().store.freeze_pins()
    }

    fn forest(&mut self) -> &mut Forest {
        self.owner.forest().expect("between turns Hashlife has the cells")
    }

    /// Starts a turn, with the stored cells that are pinned as `layers` and are at `generation`.
    pub fn begin_turn(&mut self, layers: &[Pin], generation: &BigUint) {
        self.owner.load_pins(layers);
        self.generation.clone_from(generation);
        self.forget_history();
        self.planner.start(if self.setup.system.topology.size().is_some() { FIRST_REVIEW } else { SHORT_TURN });
    }

    /// Ends a turn: moves the stored cells to Hashlife, and returns a pin for each layer.
    pub fn end_turn(&mut self) -> Result<Arc<[Pin]>> {
        self.reads.record(ReadKind::Trees);
        if !self.is_on_hashlife() {
            let (from, started) = (self.method(), self.now());
            self.move_to_hashlife()?;
            self.planner.record_overhead(from, self.now() - started);
        }
        self.planner.end_run();
        // No other engine keeps the cells from one turn to the next, so later calls must not count as part of its run.
        self.calls = (0.0, 0.0);
        let forest = self.forest();
        Ok((0..forest.layers().len()).map(|layer| forest.store.pin(forest.layers()[layer])).collect())
    }
}
