//! What every engine of a simulation works with, and the check that an engine can run a rule.
//!
//! `gpu.rs` opens and tunes the GPU. Without the `gpu` feature, `no_gpu.rs` takes its place.

#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
mod gpu;

use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Claim};
use crate::base::worker_pool::WorkerPool;
use crate::engines::hashlife::LONGEST_RANGE;
use crate::kernel::Kernel;
use crate::kernel::states::Stepper;
use crate::model::automaton::System;
use crate::model::settings::{Engine, Settings};
use gpu::GpuManager;
use std::sync::Arc;

/// Fails if `settings` name an engine that cannot run `system`.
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

/// The parts of a simulation that stay the same while it runs.
pub(super) struct Setup {
    pub system: System,
    pub settings: Settings,
    /// The rule, compiled for stepping.
    pub stepper: Stepper,
    /// The memory that `stepper` takes.
    _rule_room: Claim,
    pub workers: Arc<WorkerPool>,
    pub gpu: GpuManager,
    pub budget: Budget,
    pub output: Output,
}

/// The form in which the cells will be wanted. Every engine reserves memory for it, so that a run which has started can
/// deliver its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Output {
    /// A bitmap of the whole grid at each stop.
    Frames,
    /// The cells as trees, so that they can be saved even if the run fails.
    Trees,
}

impl Setup {
    pub fn new(system: System, settings: &Settings, budget: &Budget, output: Output) -> Result<Self> {
        Ok(Self {
            _rule_room: budget.claim(Stepper::bytes_for(&system.automaton))?,
            stepper: Stepper::new(&system.automaton, settings.isa),
            system,
            workers: WorkerPool::new(settings.threads).into(),
            gpu: GpuManager::default(),
            settings: settings.clone(),
            budget: budget.clone(),
            output,
        })
    }

    pub fn kernel(&self) -> &Kernel {
        &self.stepper.kernel
    }

    /// Returns the helper threads for Hashlife. It gets none if its look-ups are recorded, since those have an order
    /// only on one thread. It also gets none if statistics are recorded and no number of threads was given, since its
    /// counts are reproducible only on one thread.
    pub fn hashlife_workers(&self) -> &WorkerPool {
        let Settings { record_stats, record_reuse, threads, .. } = self.settings;
        if record_reuse || record_stats && threads.is_none() { WorkerPool::single_threaded() } else { &self.workers }
    }
}
