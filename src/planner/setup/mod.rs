#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
mod gpu;

use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Claim};
use crate::base::workers::Workers;
use crate::engines::hashlife::LONGEST_RANGE;
use crate::kernel::Kernel;
use crate::kernel::states::Stepper;
use crate::model::automaton::System;
use crate::model::settings::{Engine, Settings};
use gpu::GpuManager;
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
        Engine::Gpu => GpuManager::check(system),
        _ => Ok(()),
    }
}

/// What every engine works with.
pub(super) struct Setup {
    pub system: System,
    pub settings: Settings,
    pub stepper: Stepper,
    _rule_room: Claim,
    pub workers: Arc<Workers>,
    pub gpu: GpuManager,
    pub budget: Budget,
    pub output: Output,
}

/// What every engine must leave room for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Output {
    /// A bitmap of the grid at each stop.
    Frames,
    /// The cells as trees, so that they can be saved whatever happens.
    Trees,
}

impl Setup {
    pub fn new(system: System, settings: &Settings, budget: &Budget, output: Output) -> Result<Self> {
        Ok(Self {
            _rule_room: budget.claim(Stepper::bytes_for(&system.automaton))?,
            stepper: Stepper::new(&system.automaton, settings.isa),
            system,
            workers: Workers::new(settings.threads).into(),
            gpu: GpuManager::default(),
            settings: settings.clone(),
            budget: budget.clone(),
            output,
        })
    }

    pub fn kernel(&self) -> &Kernel {
        &self.stepper.kernel
    }

    /// Hashlife's counts repeat only on one thread, so that is what it gets if they are recorded and no number is given.
    /// Its look-ups have an order only on one thread, too.
    pub fn hashlife_workers(&self) -> &Workers {
        let Settings { record_stats, record_reuse, threads, .. } = self.settings;
        if record_reuse || record_stats && threads.is_none() { Workers::none() } else { &self.workers }
    }
}
