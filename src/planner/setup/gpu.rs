//! When a simulation opens the GPU, and what it knows of the GPU's speed.
//!
//! Opening a device and tuning a shader can take seconds. Until that is done, the GPU's estimate assumes a middling
//! device and a slow start. If the planner chooses it all the same, the device is opened on another thread while the
//! run goes on without it. From then on the GPU is one more stepping engine, with measured costs.

use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::engines::gpu::{Device, Layout, Program, ShaderRule, Software, Timing};
use crate::model::automaton::System;
use crate::model::settings::{Engine, Interrupt, Settings};
use crate::model::stats::GpuUse;
use crate::model::topology::Topology;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

/// The seconds that opening the GPU is taken to cost the run.
const OPENING: f64 = 0.15;
/// A GPU that has the cells is tuned only after it has had them for this many seconds.
const LEAST_SPENT: f64 = 0.25;
/// A GPU that has the cells is tuned only if this many seconds of steps lie ahead.
const LEAST_AHEAD: f64 = 2.0;
/// The shader is tuned again when the grid has become this many times as large.
const GROWTH_PER_TUNING: u64 = 4;
/// The seconds of a step on a middling GPU: a fixed part, and a part for each byte of the grid.
const ASSUMED_STEP: [f64; 2] = [1e-6, 0.8e-12];
/// The seconds of a download from a middling GPU: a fixed part, and a part for each byte of the grid.
const ASSUMED_DOWNLOAD: [f64; 2] = [200e-6, 200e-12];
/// Making the buffers and filling them takes about as long as this many downloads.
const DOWNLOADS_PER_STARTUP: f64 = 8.0;

/// Opens the GPU for one simulation, and keeps its tuned shader.
#[derive(Default)]
pub(in crate::planner) struct GpuManager(Mutex<State>);

#[derive(Default)]
struct State {
    /// A device that a test has provided, and the seconds to report for a step on it.
    test_device: Option<(Arc<Device>, f64)>,
    /// The shader, once the GPU is open.
    program: Option<Program>,
    /// The thread that is opening the GPU, and the interrupt that cancels it.
    opening: Option<(JoinHandle<Result<Program>>, Interrupt)>,
    /// The size of the bitmap at the last tuning.
    tuned_bytes: u64,
    /// Why the planner does without the GPU.
    failure: Option<String>,
}

impl GpuManager {
    /// Fails if no shader can step `system`.
    pub fn check(system: &System) -> Result<()> {
        shader_rule(system).map(drop)
    }

    /// Locks the state, and first takes in the result of the opening thread if that has finished.
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if state.opening.as_ref().is_some_and(|(thread, _)| thread.is_finished()) {
            state.finish_opening();
        }
        state
    }

    pub fn is_open(&self) -> bool {
        self.state().program.is_some()
    }

    /// Returns whether the GPU is open. If it is not, starts to open it in the background, with a shader tuned for
    /// `steps` steps of a bitmap with the given `sides`.
    pub fn open(
        &self,
        sides: Option<[usize; 2]>,
        steps: f64,
        system: &System,
        settings: &Settings,
        budget: &Budget,
    ) -> bool {
        let mut state = self.state();
        let (Some(shader_rule), Some(sides), None) = (ShaderRule::of(system), sides, &state.program) else {
            return state.program.is_some();
        };
        let layout = Layout::new(sides, shader_rule.layers());
        // What a driver allocates cannot be counted against a memory limit.
        if settings.gpu.is_none() && (settings.max_memory.is_some() || crate::base::os::address_limit().is_some()) {
            state.failure = Some("none was looked for, since memory is capped; --gpu on allows one".into());
            return false;
        }
        let (test_device, budget, cancel) = (state.test_device.clone(), budget.clone(), Interrupt::default());
        let interrupt = cancel.clone();
        let open = move || {
            let device = test_device.map_or_else(|| Device::shared(Software::Refused), |(device, _)| Ok(device))?;
            interrupt.check()?;
            Program::tuned(&device, shader_rule, layout, steps, &budget, &interrupt)
        };
        state.opening = std::thread::Builder::new().spawn(open).ok().map(|thread| (thread, cancel));
        state.tuned_bytes = layout.bitmap_bytes();
        false
    }

    /// Returns the seconds that the GPU needs to take a bitmap with the given `sides`, and the seconds of a step if
    /// stops are `gap` steps apart. Returns `None` if the GPU cannot be used. It is opened only if the budget has room
    /// for twice `host_bytes`, which is what it would take of the host's memory.
    pub fn costs(
        &self,
        sides: [usize; 2],
        gap: u64,
        host_bytes: u64,
        system: &System,
        settings: &Settings,
        budget: &Budget,
    ) -> Option<[f64; 2]> {
        let (state, layout) = (self.state(), Layout::new(sides, system.automaton.coding().layers()));
        if state.failure.is_some() || state.opening.is_some() {
            return None;
        }
        let Some(program) = &state.program else {
            let assume = |[once, each]: [f64; 2]| once + each * layout.bitmap_bytes() as f64;
            let may_open = settings.gpu != Some(false)
                && ShaderRule::of(system).is_some()
                && budget.has_room(host_bytes.saturating_mul(2));
            return may_open.then(|| [OPENING, assume(ASSUMED_STEP) + assume(ASSUMED_DOWNLOAD) / gap as f64]);
        };
        let measured =
            |timing: Timing| [DOWNLOADS_PER_STARTUP * timing.download, timing.step + timing.download / gap as f64];
        let pretended = state.test_device.as_ref().map(|&(_, step)| [step; 2]);
        pretended.or(program.timing().map(|timing| measured(timing.on(layout)))).filter(|_| program.can_step(layout))
    }

    /// Returns a shader for `layout`. If there is none yet, this opens the GPU at once, and accepts a software device.
    pub fn program(&self, layout: Layout, system: &System, settings: &Settings) -> Result<Program> {
        let mut state = self.state();
        let is_usable = |program: &&Program| program.can_step(layout) && !program.device().is_lost();
        if let Some(program) = state.program.as_ref().filter(is_usable) {
            return Ok(program.clone());
        }
        let device = match (&state.test_device, &state.program) {
            (Some((device, _)), _) => Arc::clone(device),
            // The planner measured this device, so it must not be given another.
            (None, Some(program)) if settings.engine == Engine::Auto => Arc::clone(program.device()),
            (None, _) => Device::shared(Software::Allowed)?,
        };
        Ok(state.program.insert(Program::likeliest(&device, shader_rule(system)?, layout)?).clone())
    }

    /// Tunes the shader now if that is due, and returns whether there is a new one. The GPU has had the cells for
    /// `spent` seconds, and has `steps` ahead that take `step` seconds each.
    pub fn tune(
        &self,
        layout: Layout,
        spent: f64,
        [steps, step]: [f64; 2],
        system: &System,
        settings: &Settings,
        budget: &Budget,
    ) -> bool {
        let mut state = self.state();
        let Some(program) = state.program.clone() else { return false };
        let tune =
            || Program::tuned(program.device(), shader_rule(system)?, layout, steps, budget, &settings.interrupt);
        // If tuning fails, the shader in use is as good as it was.
        let tuned = state.starts_tuning(layout, spent, steps * step).then(tune).and_then(Result::ok);
        tuned.map(|tuned| state.program = Some(tuned)).is_some()
    }

    /// Stops the planner from choosing the GPU again, and keeps `error` as the reason.
    pub fn give_up(&self, error: &Error) {
        self.state().failure = Some(error.to_string());
    }

    pub fn stats(&self) -> Option<GpuUse> {
        let state = self.state();
        let device = state.program.as_ref().map(Program::device);
        (device.is_some() || state.failure.is_some()).then(|| GpuUse {
            adapter: device.map(|device| device.name().into()),
            backend: device.map(|device| device.backend().into()),
            tile: state.program.as_ref().map(Program::tile),
            failure: state.failure.clone(),
        })
    }

    /// Makes the simulation use `device`, and report `step` seconds for a step on it.
    #[cfg(test)]
    pub fn provide(&self, device: &Arc<Device>, step: f64) {
        self.state().test_device = Some((Arc::clone(device), step));
    }

    /// Opens the GPU at once, and prevents any tuning.
    #[cfg(test)]
    pub fn open_without_tuning(&self, layout: Layout, system: &System, settings: &Settings) {
        self.program(layout, system, settings).unwrap();
        self.state().tuned_bytes = u64::MAX;
    }

    /// Waits until the opening thread has finished. Returns false if no opening has been started.
    #[cfg(test)]
    pub fn wait(&self) -> bool {
        let mut state = self.state();
        state.finish_opening();
        state.tuned_bytes > 0
    }
}

impl State {
    /// Returns whether a tuning is due, after `spent` seconds with `ahead` more to come, and if so records it as made.
    fn starts_tuning(&mut self, layout: Layout, spent: f64, ahead: f64) -> bool {
        let is_due = spent >= LEAST_SPENT
            && ahead >= LEAST_AHEAD
            && layout.bitmap_bytes() / GROWTH_PER_TUNING >= self.tuned_bytes
            && self.opening.is_none()
            && self.failure.is_none();
        self.tuned_bytes = if is_due { layout.bitmap_bytes() } else { self.tuned_bytes };
        is_due
    }

    fn finish_opening(&mut self) {
        match self.opening.take().map(|(thread, _)| thread.join()) {
            Some(Ok(Ok(program))) => self.program = Some(program),
            Some(Ok(Err(error))) => self.failure = Some(error.to_string()),
            Some(Err(_)) => self.failure = Some("the GPU could not be opened".into()),
            None => {}
        }
    }
}

/// Waits for the opening thread, since a process that ends while its driver is at work may crash.
impl Drop for State {
    fn drop(&mut self) {
        self.opening.iter().for_each(|(_, cancel)| cancel.trigger());
        self.finish_opening();
    }
}

/// Returns how the GPU steps `system`, or an error that says what it can run.
fn shader_rule(system: &System) -> Result<ShaderRule> {
    ShaderRule::of(system).ok_or_else(|| {
        let runs = match system.topology {
            Topology::Surface(_) => "the plane, and finite tori and bounded planes with no shift or twist".into(),
            _ => format!("two states on 3 x 3 cells and Generations, and not {}", system.automaton.quoted()),
        };
        Error::unsupported(format!("the GPU runs only {runs}; use another engine"))
    })
}
