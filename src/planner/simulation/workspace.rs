//! One simulation for many patterns. Between their turns they are trees that are pinned in its store, so they share its
//! nodes and its memo.
//!
//! What Hashlife works out in one turn serves later ones, which no plan for one run allows for. So the planner's accounts run on
//! from turn to turn: Hashlife's stake grows with the time that all the turns have taken.

use super::state::{FIRST_REVIEW, Simulation};
use crate::base::error::Result;
use crate::base::memory::Budget;
use crate::base::workers::Workers;
use crate::model::automaton::System;
use crate::model::settings::Settings;
use crate::planner::choice::ReadKind;
use crate::quadtree::{Forest, FrozenPins, Pin};
use num_bigint::BigUint;
use std::sync::Arc;

/// A turn that Hashlife finishes in so many seconds is not worth a survey, unless its grid is finite: stepping a small one
/// is quicker still.
const SHORT_TURN: f64 = 3e-3;

impl Simulation {
    /// One with no cells, and with any frozen pins. Those have kept the room that they need.
    pub fn for_lodgers(
        system: System,
        settings: &Settings,
        budget: &Budget,
        workers: &Arc<Workers>,
        pins: Option<&mut FrozenPins>,
    ) -> Result<Self> {
        let mut simulation = Self::empty(system, settings, if pins.is_some() { &Budget::NONE } else { budget })?;
        (simulation.setup.budget, simulation.setup.workers) = (budget.clone(), Arc::clone(workers));
        if let Some(pins) = pins {
            simulation.forest().store.thaw_pins(pins)?;
            simulation.forest().store.charge_all_to(budget);
        }
        Ok(simulation)
    }

    /// All that its lodgers need of it. After that it is of no use to them.
    pub fn freeze_pins(&mut self) -> Result<FrozenPins> {
        self.owner.check_in(&[]);
        self.owner.forget();
        self.forest().store.freeze_pins()
    }

    fn forest(&mut self) -> &mut Forest {
        self.owner.forest().expect("between turns Hashlife has the cells")
    }

    /// Starts a turn of stored cells that were pinned here.
    pub fn check_in(&mut self, layers: &[Pin], generation: &BigUint) {
        self.owner.check_in(layers);
        self.generation.clone_from(generation);
        self.forget_past();
        self.planner.start(if self.setup.system.topology.size().is_some() { FIRST_REVIEW } else { SHORT_TURN });
    }

    /// Pins the stored cells.
    pub fn check_out(&mut self) -> Result<Arc<[Pin]>> {
        self.reads.note(ReadKind::Trees);
        if !self.is_on_hashlife() {
            let (from, started) = (self.method(), self.now());
            self.move_to_hashlife()?;
            self.planner.record_overhead(from, self.now() - started);
        }
        self.planner.end_run();
        // No other engine keeps the cells from one turn to the next, however many will follow.
        self.calls = (0.0, 0.0);
        let forest = self.forest();
        Ok((0..forest.layers().len()).map(|layer| forest.store.pin(forest.layers()[layer])).collect())
    }
}
