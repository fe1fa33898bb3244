//! The [`Simulation`] type, and how one is made, copied and edited.
//!
//! Engines hold the *stored* cells, which are those that differ from the background. Callers give and get the *shown*
//! cells. The two differ only on a finite grid whose background is alive, where each is the inverse of the other.

use super::clock::{Clock, real_clock};
use super::read_tracker::ReadTracker;
use super::stats_recorder::StatsRecorder;
use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::engines::dense::Dense;
use crate::engines::hashlife::LONGEST_RANGE;
use crate::engines::hashlife::reuse::{Record, TRACE_HEADER};
use crate::model::automaton::System;
use crate::model::bitmap::Bitmap;
use crate::model::rect::Rect;
use crate::model::rule::Rule;
use crate::model::settings::{Engine, Settings};
use crate::model::stats::{GpuUse, Method, Sample, Stats};
use crate::model::topology::Size;
use crate::planner::choice::{Planner, Trends};
use crate::planner::cycles::CycleFinder;
use crate::planner::owner::{CurrentCells, Owner};
use crate::planner::runners::{Costs, dense_bytes};
use crate::planner::setup::{Output, Setup, check_engine};
use crate::quadtree::{Frozen, Store, Tree};
use num_bigint::BigUint;
use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

/// The seconds for which a finite grid is left with its first engine, since a review would take about as long.
pub(super) const FIRST_REVIEW: f64 = 200e-6;

/// A saved copy of the shown cells at one generation. It is independent of the simulation, and cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct SavedState {
    pub generation: BigUint,
    pub cells: Arc<Frozen>,
}

/// Cells at a generation, with their rule, their engine, and all that has been learnt about them.
pub(crate) struct Simulation {
    pub(super) setup: Setup,
    pub(super) generation: BigUint,
    pub(super) owner: Owner,
    pub(super) reads: ReadTracker,
    pub(super) planner: Planner,
    pub(super) cycles: CycleFinder,
    pub(super) recorder: StatsRecorder,
    pub(super) clock: Clock,
    /// The estimated time of reading at a stop, if more than a summary is read. It cannot be measured, since it is
    /// mixed up with the reader's own work.
    pub(super) reading_seconds: f64,
    /// The steps since the cells were last loaded or edited.
    pub(super) age: f64,
    /// What the reviews have shown since the cells were last loaded or edited.
    pub(super) trends: Trends,
    /// The number of calls of [`Self::advance`] so far, and the sum of their steps.
    pub(super) calls: (f64, f64),
    /// How often the simulation has been asked to free memory for others since it was last used.
    pub times_asked_to_free: u8,
}

impl Simulation {
    fn new(setup: Setup, generation: BigUint, owner: Owner) -> Self {
        Self {
            planner: Planner::default(),
            recorder: StatsRecorder::new(setup.settings.record_stats.then(Instant::now)),
            cycles: CycleFinder::new(&setup.budget),
            setup,
            generation,
            owner,
            reads: ReadTracker::default(),
            clock: real_clock(),
            reading_seconds: 0.0,
            age: 0.0,
            trends: Trends::new(),
            calls: (0.0, 0.0),
            times_asked_to_free: 0,
        }
    }

    /// Makes a simulation of a torus at generation 0, to be read as frames. `bitmap` holds the literal cells, which are
    /// those that the rule acts on.
    ///
    /// It fails at once unless the dense engine has room for the torus. That engine's memory never grows, so a run that
    /// starts can always be finished.
    pub fn of_torus(mut bitmap: Bitmap, rule: Rule, settings: &Settings, budget: &Budget) -> Result<Self> {
        let size = Size::new(bitmap.width() as u64, bitmap.height() as u64)?;
        let setup = Setup::new(System::literal_torus(rule, size), settings, budget, Output::Frames)?;
        check_engine(&setup.system, settings)?;
        budget.check(dense_bytes(bitmap.sides(), &setup))?;
        Dense::check_room(bitmap.sides(), setup.kernel(), budget)?;
        if rule.background(false) {
            bitmap.invert();
        }
        let owner = Owner::of_bitmap(bitmap, size, &setup)?;
        let mut simulation = Self::new(setup, BigUint::ZERO, owner);
        // The first review is put off only if the grid takes less time to step than to review.
        let Costs { step_seconds, granularity, .. } = simulation.owner.engine().costs(u64::MAX, &simulation.setup);
        simulation.planner.postpone_review(FIRST_REVIEW - step_seconds.unwrap_or(0.0) * granularity as f64);
        Ok(simulation)
    }

    /// Makes a simulation of the `shown` cells, which are a tree in `store` for each layer.
    pub fn of_shown(
        mut store: Store,
        shown: &[Tree],
        system: System,
        generation: BigUint,
        settings: &Settings,
    ) -> Result<Self> {
        let stored = invert_within(&mut store, shown, system.grid_if_shown_inverted(&generation))?;
        let setup = Setup::new(system, settings, store.budget(), Output::Trees)?;
        let owner = Owner::of_trees(store, &stored, &setup)?;
        Ok(Self::new(setup, generation, owner))
    }

    /// Makes a simulation with no live cells, at generation 0.
    pub fn empty(system: System, settings: &Settings, budget: &Budget) -> Result<Self> {
        let mut store = Store::new(settings, budget);
        let layers = vec![store.empty_tree()?; system.automaton.coding().layers()];
        Self::of_shown(store, &layers, system, BigUint::ZERO, settings)
    }

    /// Returns a simulation of the same cells within `budget`, with an empty memo. If an `area` is given, cells outside
    /// it may be left out.
    pub fn copy(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Self> {
        let mut store = Store::new(&self.setup.settings, budget);
        let stored = self.copy_stored_into(&mut store, area)?;
        let setup = Setup::new(self.setup.system.clone(), &self.setup.settings, budget, Output::Trees)?;
        let owner = Owner::of_trees(store, &stored, &setup)?;
        Ok(Self::new(setup, self.generation.clone(), owner))
    }

    pub fn system(&self) -> &System {
        &self.setup.system
    }

    pub fn settings(&self) -> &Settings {
        &self.setup.settings
    }

    pub fn budget(&self) -> &Budget {
        &self.setup.budget
    }

    pub fn generation(&self) -> &BigUint {
        &self.generation
    }

    /// Returns a number of steps after which the cells are known to be as they are now, if one has been found.
    pub fn period(&self) -> Option<&BigUint> {
        self.cycles.found()?.period.as_ref()
    }

    /// Replaces the system and the generation, and the shown cells with what `change` makes of them. If that fails,
    /// nothing changes.
    pub fn edit(
        &mut self,
        system: System,
        generation: BigUint,
        mut change: impl FnMut(&mut Store, &[Tree]) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        let inverted = self.setup.system.grid_if_shown_inverted(&self.generation);
        self.replace(system, generation, |store, stored| {
            let stored = stored(store)?;
            let shown = invert_within(store, &stored, inverted)?;
            change(store, &shown)
        })
    }

    /// Replaces the system, and the generation and the cells with saved ones. If that fails, nothing changes.
    pub fn restore(&mut self, system: System, saved: &SavedState) -> Result<()> {
        self.set_cells(system, saved.generation.clone(), |store| saved.cells.thaw(store))
    }

    /// Replaces the system and the generation, and the shown cells with those that `make` returns. If that fails,
    /// nothing changes.
    pub fn set_cells(
        &mut self,
        system: System,
        generation: BigUint,
        make: impl Fn(&mut Store) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        self.replace(system, generation, |store, _| make(store))
    }

    /// Goes back to a state that this simulation saved, even if there is no room for both it and the present cells. If
    /// other patterns have taken the memory that the saved cells used to occupy, this passes the limit rather than lose
    /// them.
    pub fn force_restore(&mut self, saved: &SavedState) -> Result<()> {
        let restore = |simulation: &mut Self| simulation.restore(simulation.setup.system.clone(), saved);
        let layers = self.setup.system.automaton.coding().layers();
        let restored = restore(self).or_else(|_| {
            self.owner.edit(&self.setup, |store, _| Ok(vec![store.empty_tree()?; layers]))?;
            restore(self)
        });
        restored.or_else(|_| {
            self.owner.charge_store_to(&Budget::UNLIMITED);
            let outcome = restore(self);
            self.owner.charge_store_to(&self.setup.budget);
            outcome
        })
    }

    /// Does the work of every edit. `make` returns the new shown cells, and is given a function that returns the stored
    /// cells which they replace.
    fn replace(
        &mut self,
        system: System,
        generation: BigUint,
        mut make: impl FnMut(&mut Store, &CurrentCells) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        let Setup { system: old, settings, budget, output, .. } = &self.setup;
        let setup = (system != *old).then(|| Setup::new(system.clone(), settings, budget, *output)).transpose()?;
        let from = self.method();
        self.owner.edit(&self.setup, |store, stored| {
            let shown = make(store, stored)?;
            invert_within(store, &shown, system.grid_if_shown_inverted(&generation))
        })?;
        self.generation = generation;
        self.forget_history();
        self.planner.record_edit(from);
        if let Some(setup) = setup {
            if !system.automaton.steps_like(&self.setup.system.automaton) {
                self.owner.forget_results();
            }
            self.planner = Planner::default();
            self.recorder.former_gpu = self.gpu_use();
            self.setup = setup;
            self.owner.restart_hashlife(&self.setup);
        }
        Ok(())
    }

    /// Forgets what has been learnt about the cells, after they have been replaced.
    pub(super) fn forget_history(&mut self) {
        (self.cycles, self.age, self.trends) = (CycleFinder::new(&self.setup.budget), 0.0, Trends::new());
    }

    /// Moves the cells to Hashlife, and postpones the next review for `seconds`. Does nothing if the settings fix the
    /// engine, or if there is no memory for the move.
    pub fn favour_hashlife(&mut self, seconds: f64) {
        if self.fixed_method().is_none() && self.move_to_hashlife().is_ok() {
            self.planner.postpone_review(seconds);
        }
    }

    /// Moves the cells to Hashlife without a review.
    pub(super) fn move_to_hashlife(&mut self) -> Result<()> {
        let from = self.method();
        self.owner.move_to(Method::Hashlife, &self.setup).map(|()| self.planner.record_edit(from))
    }

    pub fn is_on_hashlife(&self) -> bool {
        matches!(self.method(), Method::Hashlife | Method::Streamlife)
    }

    /// Returns the engine that has the cells.
    pub(super) fn method(&self) -> Method {
        self.owner.engine().method()
    }

    /// Returns the only engine that may advance the cells, or `None` if the planner may choose.
    pub(super) fn fixed_method(&self) -> Option<Method> {
        match self.setup.settings.effective_engine() {
            // A review must step a block twice, which is impossible at so long a range.
            Engine::Auto if 2 * self.setup.system.automaton.range() > LONGEST_RANGE => Some(Method::Tiles),
            Engine::Auto => None,
            Engine::Hashlife => Some(Method::Hashlife),
            Engine::Streamlife => Some(Method::Streamlife),
            Engine::Dense if self.setup.stepper.is_circuit() => Some(Method::Dense),
            Engine::Dense | Engine::Tiles => Some(Method::Tiles),
            Engine::Gpu => Some(Method::Gpu),
        }
    }

    /// Returns the running totals.
    pub fn sample(&self) -> Sample {
        let method = self.recorder.method.or(self.fixed_method()).unwrap_or(self.method());
        self.recorder.sample(method, &self.generation, self.owner.store().map(Store::usage))
    }

    /// Writes the record of Hashlife's look-ups to `out`.
    pub fn write_trace(&self, out: &mut dyn Write) -> Result<()> {
        if !self.setup.settings.records_lookups() {
            return Err(Error::invalid("there is no trace unless record_reuse is set, and the engine is Hashlife"));
        }
        let recorded =
            self.owner.hashlife().and_then(|hashlife| Some((hashlife.record.as_ref()?, &hashlife.forest.store)));
        Ok(match recorded {
            Some((record, store)) => Record::lock(record).write_trace(store, out),
            None => out.write_all(TRACE_HEADER.as_bytes()),
        }?)
    }

    pub fn stats(&self) -> Stats {
        Stats { gpu: self.gpu_use(), ..self.recorder.stats(self.sample(), self.owner.hashlife(), &self.setup) }
    }

    fn gpu_use(&self) -> Option<GpuUse> {
        self.setup.gpu.stats().or_else(|| self.recorder.former_gpu.clone())
    }
}

/// Inverts the cells of `layers` within `grid`, if one is given. This converts stored cells to shown ones, and back.
pub(super) fn invert_within(store: &mut Store, layers: &[Tree], grid: Option<Size>) -> Result<Vec<Tree>> {
    layers.iter().map(|&layer| grid.map_or(Ok(layer), |grid| store.invert(layer, &grid.rect()))).collect()
}
