//! A simulation's dealings with the graphics card: when to open it, and what is known of its speed.
//!
//! Opening a card and tuning a shader take up to seconds. So until that is done the card is offered on hopes, with a dear
//! entry, and the planner's try of it only starts to open it, on another thread. After that it is one more stepper.

use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::engines::gpu::{Device, Layout, Program, Software, Stepping, Timing};
use crate::model::automaton::System;
use crate::model::settings::{Engine, Interrupt, Settings};
use crate::model::stats::GpuUse;
use crate::model::topology::Topology;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

/// What opening it costs the run, in seconds.
const OPENING: f64 = 0.15;
/// A card that has the cells is tuned once it has had them for so many seconds, if so many more lie ahead.
const LEAST_SPENT: f64 = 0.25;
const LEAST_AT_STAKE: f64 = 2.0;
/// It is tuned again when the grid has become this many times as large.
const GROWTH_PER_TRIAL: u64 = 4;
// Hopes of a middling card, in seconds: a step and a download, each at all and for each byte.
const HOPED_STEP: [f64; 2] = [1e-6, 0.8e-12];
const HOPED_DOWNLOAD: [f64; 2] = [200e-6, 200e-12];
/// Making the buffers and filling them takes about as long as so many downloads.
const DOWNLOADS_PER_ENTRY: f64 = 8.0;

#[derive(Default)]
pub(in crate::planner) struct GpuManager(Mutex<State>);

#[derive(Default)]
struct State {
    /// A device that a test has provided, and the seconds that a step on it is to be priced at.
    stand_in: Option<(Arc<Device>, f64)>,
    program: Option<Program>,
    /// The thread that is opening it, and what calls that off.
    opening: Option<(JoinHandle<Result<Program>>, Interrupt)>,
    /// The bytes of the bitmap at the last trial.
    tried_bytes: u64,
    /// Why `auto` does without.
    failure: Option<String>,
}

impl GpuManager {
    /// Fails if no shader steps a system.
    pub fn check(system: &System) -> Result<()> {
        stepping(system).map(drop)
    }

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

    /// True if it is open. If not, it starts to open it, for a run with so many `steps` ahead.
    pub fn open(
        &self,
        sides: Option<[usize; 2]>,
        steps: f64,
        system: &System,
        settings: &Settings,
        budget: &Budget,
    ) -> bool {
        let mut state = self.state();
        let (Some(stepping), Some(sides), None) = (Stepping::of(system), sides, &state.program) else {
            return state.program.is_some();
        };
        let layout = Layout::new(sides, stepping.layers());
        // What a driver allocates cannot be counted against a cap.
        if settings.gpu.is_none() && (settings.max_memory.is_some() || crate::base::os::address_limit().is_some()) {
            state.failure = Some("none was looked for, since memory is capped; --gpu on allows one".into());
            return false;
        }
        let (stand_in, budget, cancel) = (state.stand_in.clone(), budget.clone(), Interrupt::default());
        let interrupt = cancel.clone();
        let open = move || {
            let device = stand_in.map_or_else(|| Device::shared(Software::Refused), |(device, _)| Ok(device))?;
            interrupt.check()?;
            Program::tuned(&device, stepping, layout, steps, &budget, &interrupt)
        };
        state.opening = std::thread::Builder::new().spawn(open).ok().map(|thread| (thread, cancel));
        state.tried_bytes = layout.bitmap_bytes();
        false
    }

    /// In seconds, if it could have a bitmap: taking the cells, and a step.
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
            let hope = |[once, each]: [f64; 2]| once + each * layout.bitmap_bytes() as f64;
            let may_open = settings.gpu != Some(false)
                && Stepping::of(system).is_some()
                && budget.has_room(host_bytes.saturating_mul(2));
            return may_open.then(|| [OPENING, hope(HOPED_STEP) + hope(HOPED_DOWNLOAD) / gap as f64]);
        };
        let measured =
            |timing: Timing| [DOWNLOADS_PER_ENTRY * timing.download, timing.step + timing.download / gap as f64];
        let pretended = state.stand_in.as_ref().map(|&(_, step)| [step; 2]);
        pretended.or(program.timing().map(|timing| measured(timing.on(layout)))).filter(|_| program.can_step(layout))
    }

    /// A shader for a grid. If there is none yet, the card is opened now, even if it is only a software device.
    pub fn program(&self, layout: Layout, system: &System, settings: &Settings) -> Result<Program> {
        let mut state = self.state();
        let is_usable = |program: &&Program| program.can_step(layout) && !program.device().is_lost();
        if let Some(program) = state.program.as_ref().filter(is_usable) {
            return Ok(program.clone());
        }
        let device = match (&state.stand_in, &state.program) {
            (Some((device, _)), _) => Arc::clone(device),
            // Another device must not be slipped to `auto`.
            (None, Some(program)) if settings.engine == Engine::Auto => Arc::clone(program.device()),
            (None, _) => Device::shared(Software::Allowed)?,
        };
        Ok(state.program.insert(Program::likeliest(&device, stepping(system)?, layout)?).clone())
    }

    /// Makes a trial now, if one is due for a card that has had the cells for `spent` seconds, and has some `steps` of
    /// so many seconds each ahead. True if there is then a new shader.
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
        let trial = || Program::tuned(program.device(), stepping(system)?, layout, steps, budget, &settings.interrupt);
        // If it fails, the shader in use is as good as it was.
        let tuned = state.starts_trial(layout, spent, steps * step).then(trial).and_then(Result::ok);
        tuned.map(|tuned| state.program = Some(tuned)).is_some()
    }

    /// It gives no more offers.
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

    #[cfg(test)]
    pub fn provide(&self, device: &Arc<Device>, step: f64) {
        self.state().stand_in = Some((Arc::clone(device), step));
    }

    /// Opens it at once, and for good.
    #[cfg(test)]
    pub fn open_without_trial(&self, layout: Layout, system: &System, settings: &Settings) {
        self.program(layout, system, settings).unwrap();
        self.state().tried_bytes = u64::MAX;
    }

    /// Waits for it to be opened. False if that has not been started.
    #[cfg(test)]
    pub fn wait(&self) -> bool {
        let mut state = self.state();
        state.finish_opening();
        state.tried_bytes > 0
    }
}

impl State {
    fn starts_trial(&mut self, layout: Layout, spent: f64, at_stake: f64) -> bool {
        let is_due = spent >= LEAST_SPENT
            && at_stake >= LEAST_AT_STAKE
            && layout.bitmap_bytes() / GROWTH_PER_TRIAL >= self.tried_bytes
            && self.opening.is_none()
            && self.failure.is_none();
        self.tried_bytes = if is_due { layout.bitmap_bytes() } else { self.tried_bytes };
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

/// A process that ends while its driver is at work may crash.
impl Drop for State {
    fn drop(&mut self) {
        self.opening.iter().for_each(|(_, cancel)| cancel.trigger());
        self.finish_opening();
    }
}

fn stepping(system: &System) -> Result<Stepping> {
    Stepping::of(system).ok_or_else(|| {
        let runs = match system.topology {
            Topology::Surface(_) => "the plane, and finite tori and bounded planes with no shift or twist".into(),
            _ => format!("two states on 3 x 3 cells and Generations, and not {}", system.automaton.quoted()),
        };
        Error::unsupported(format!("the GPU runs only {runs}; use another engine"))
    })
}
