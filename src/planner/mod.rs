//! Advancing cells on whichever engine suits them, and skipping whole cycles.
//!
//! A run is a series of *legs*: one Hashlife jump, a short stretch of steps, a leap over islands, or a number of whole
//! periods. Between legs the cells are a finished generation, and the engine may change. A *stop* is a generation at
//! which somebody wants to read them.
//!
//! - `runners` put each engine behind one trait, and `owner` holds whichever has the cells.
//! - `cells` reads them in any form, and converts them.
//! - `planner` picks the engine at `reviews`, from a `survey` of the cells, `hindsight`, the `offers`, and the clock.
//! - `cycle` notices when they repeat, and `card` opens the GPU when a run is worth it.
//! - A `simulation` takes `legs`, and its `itinerary` is the one loop over stops.
//! - `lodging` lets many patterns take turns in one simulation, and a `tripwire` stops a run when a cell enters a box.

#[cfg_attr(not(feature = "gpu"), path = "no_card.rs")]
mod card;
mod cells;
mod choice;
mod cycle;
mod hindsight;
mod itinerary;
mod journal;
mod legs;
mod lodging;
mod offers;
mod owner;
mod reading;
mod reviews;
mod runners;
mod simulation;
mod survey;
#[cfg(test)]
mod tests;
mod tripwire;

pub(crate) use itinerary::Itinerary;
pub use itinerary::Stop;
pub(crate) use owner::READER_BYTES_PER_NODE;
pub(crate) use reading::{Moment, surely};
pub(crate) use simulation::Simulation;

use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Claim};
use crate::base::workers::Workers;
use crate::engines::hashlife::LONGEST_RANGE;
use crate::kernel::Kernel;
use crate::kernel::states::Stepper;
use crate::model::automaton::System;
use crate::model::settings::{Engine, Settings};
use card::Card;
use std::sync::Arc;

/// Fails if the settings name an engine that cannot run a system.
pub(crate) fn check_engine(system: &System, settings: &Settings) -> Result<()> {
    let automaton = &system.automaton;
    match settings.effective_engine() {
        Engine::Streamlife if automaton.rule().is_none() => Err(Error::unsupported(format!(
            "StreamLife runs only two states on 3 x 3 cells, and not {}",
            automaton.quoted()
        ))),
        Engine::Hashlife if automaton.range() > LONGEST_RANGE => {
            Err(Error::unsupported(format!("Hashlife runs ranges up to {LONGEST_RANGE}; use another engine")))
        }
        Engine::Gpu => Card::check(system),
        _ => Ok(()),
    }
}

/// What every engine works with.
struct Setup {
    system: System,
    settings: Settings,
    stepper: Stepper,
    _rule_room: Claim,
    workers: Arc<Workers>,
    card: Card,
    budget: Budget,
    output: Output,
}

/// What every engine must leave room for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    /// A bitmap of the grid at each stop.
    Frames,
    /// The cells as trees, so that they can be saved whatever happens.
    Trees,
}

impl Setup {
    fn new(system: System, settings: &Settings, budget: &Budget, output: Output) -> Result<Self> {
        Ok(Self {
            _rule_room: budget.claim(Stepper::bytes_for(&system.automaton))?,
            stepper: Stepper::new(&system.automaton, settings.isa),
            system,
            workers: Workers::new(settings.threads).into(),
            card: Card::default(),
            settings: settings.clone(),
            budget: budget.clone(),
            output,
        })
    }

    fn kernel(&self) -> &Kernel {
        &self.stepper.kernel
    }

    /// Hashlife's counts repeat only on one thread, so that is what it gets if they are recorded and no number is given.
    /// Its look-ups have an order only on one thread, too.
    fn hashlife_workers(&self) -> &Workers {
        let Settings { record_stats, record_reuse, threads, .. } = self.settings;
        if record_reuse || record_stats && threads.is_none() { Workers::none() } else { &self.workers }
    }
}
