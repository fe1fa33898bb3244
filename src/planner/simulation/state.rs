//! Cells at a generation, with all that is known of them. `legs` advances them, and `reading` reads them.

use super::clock::{Clock, real_clock};
use crate::planner::choice::{Planner, Trends};
use crate::planner::cycles::CycleFinder;

use super::read_tracker::ReadTracker;
use super::stats_recorder::StatsRecorder;
use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::engines::dense::Dense;
use crate::engines::hashlife::LONGEST_RANGE;
use crate::engines::hashlife::reuse::{Record, TRACE_HEADER};
use crate::model::automaton::System;
use crate::model::grid::Grid;
use crate::planner::owner::{CurrentCells, Owner};
use crate::planner::runners::{Costs, dense_bytes};
use crate::planner::setup::{Output, Setup, check_engine};

use crate::model::rule::Rule;

use crate::model::settings::{Engine, Settings};
use crate::model::stats::{GpuUse, Method, Sample, Stats};
use crate::model::topology::{Rect, Size};
use crate::quadtree::{Frozen, Store, Tree};
use num_bigint::BigUint;
use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

/// The seconds that a finite grid is left with its engine, since a survey would take about as long.
pub(super) const FIRST_REVIEW: f64 = 200e-6;

/// The shown cells at one generation.
#[derive(Clone, Debug)]
pub(crate) struct Moment {
    pub generation: BigUint,
    pub cells: Arc<Frozen>,
}

pub(crate) struct Simulation {
    pub(super) setup: Setup,
    pub(super) generation: BigUint,
    pub(super) owner: Owner,
    pub(super) reads: ReadTracker,
    pub(super) planner: Planner,
    pub(super) cycles: CycleFinder,
    pub(super) recorder: StatsRecorder,
    pub(super) clock: Clock,
    /// What a stop should take, if more than a summary is read. The clock cannot tell that from the reader's own work.
    pub(super) reading_seconds: f64,
    /// The steps since the cells were last put in from outside.
    pub(super) age: f64,
    /// Of the surveys since then.
    pub(super) trends: Trends,
    /// Of [`Self::advance`]: how many there have been, and their steps.
    pub(super) calls: (f64, f64),
    /// How often it has given way to others since it was last used.
    pub times_given_way: u8,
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
            times_given_way: 0,
        }
    }

    /// A torus of literal cells at generation 0, whose output is frames. If the dense engine has room for it, it can
    /// always be finished; so otherwise it is refused now.
    pub fn of_torus(mut grid: Grid, rule: Rule, settings: &Settings, budget: &Budget) -> Result<Self> {
        let size = Size::new(grid.width() as u64, grid.height() as u64)?;
        let setup = Setup::new(System::literal_torus(rule, size), settings, budget, Output::Frames)?;
        check_engine(&setup.system, settings)?;
        budget.check(dense_bytes(grid.sides(), &setup))?;
        Dense::check_room(grid.sides(), setup.kernel(), budget)?;
        if rule.background(false) {
            grid.invert();
        }
        let owner = Owner::of_grid(grid, size, &setup)?;
        let mut simulation = Self::new(setup, BigUint::ZERO, owner);
        // A grid that takes less time to step than to survey is not surveyed at once.
        let Costs { step_seconds, granularity, .. } = simulation.owner.engine().costs(u64::MAX, &simulation.setup);
        simulation.planner.postpone_review(FIRST_REVIEW - step_seconds.unwrap_or(0.0) * granularity as f64);
        Ok(simulation)
    }

    pub fn of_shown(
        mut store: Store,
        shown: &[Tree],
        system: System,
        generation: BigUint,
        settings: &Settings,
    ) -> Result<Self> {
        let stored = invert_within(&mut store, shown, system.inverted_grid(&generation))?;
        let setup = Setup::new(system, settings, store.budget(), Output::Trees)?;
        let owner = Owner::of_trees(store, &stored, &setup)?;
        Ok(Self::new(setup, generation, owner))
    }

    /// No live cells, at generation 0.
    pub fn empty(system: System, settings: &Settings, budget: &Budget) -> Result<Self> {
        let mut store = Store::new(settings, budget);
        let layers = vec![store.empty_tree()?; system.automaton.coding().layers()];
        Self::of_shown(store, &layers, system, BigUint::ZERO, settings)
    }

    /// The same cells with no memo, within some budget. It may leave out those that are not in some area.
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

    /// A number of steps after which the cells are known to be as they are now.
    pub fn period(&self) -> Option<&BigUint> {
        self.cycles.found()?.period.as_ref()
    }

    /// Replaces the system, the generation and the shown cells, all or nothing.
    pub fn revise(
        &mut self,
        system: System,
        generation: BigUint,
        mut change: impl FnMut(&mut Store, &[Tree]) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        let inverted = self.setup.system.inverted_grid(&self.generation);
        self.replace(system, generation, |store, stored| {
            let stored = stored(store)?;
            let shown = invert_within(store, &stored, inverted)?;
            change(store, &shown)
        })
    }

    pub fn restore(&mut self, system: System, moment: &Moment) -> Result<()> {
        self.put(system, moment.generation.clone(), |store| moment.cells.thaw(store))
    }

    /// The same for shown cells that `make` gives.
    pub fn put(
        &mut self,
        system: System,
        generation: BigUint,
        make: impl Fn(&mut Store) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        self.replace(system, generation, |store, _| make(store))
    }

    /// Goes back to a moment of its own, even if there is no room for both the present cells and those. If others have
    /// taken even the room that those had, it passes the limit rather than lose them.
    pub fn force_restore(&mut self, moment: &Moment) -> Result<()> {
        let restore = |simulation: &mut Self| simulation.restore(simulation.setup.system.clone(), moment);
        let layers = self.setup.system.automaton.coding().layers();
        let restored = restore(self).or_else(|_| {
            self.owner.edit(&self.setup, |store, _| Ok(vec![store.empty_tree()?; layers]))?;
            restore(self)
        });
        restored.or_else(|_| {
            self.owner.charge_store_to(&Budget::NONE);
            let outcome = restore(self);
            self.owner.charge_store_to(&self.setup.budget);
            outcome
        })
    }

    /// `make` gives the shown cells. It can ask for the stored ones that they replace.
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
            invert_within(store, &shown, system.inverted_grid(&generation))
        })?;
        self.generation = generation;
        self.forget_past();
        self.planner.record_edit(from);
        if let Some(setup) = setup {
            if !system.automaton.steps_as(&self.setup.system.automaton) {
                self.owner.forget();
            }
            self.planner = Planner::default();
            self.recorder.former_gpu = self.gpu_use();
            self.setup = setup;
            self.owner.restart_hashlife(&self.setup);
        }
        Ok(())
    }

    /// For cells that have been put in from outside.
    pub(super) fn forget_past(&mut self) {
        (self.cycles, self.age, self.trends) = (CycleFinder::new(&self.setup.budget), 0.0, Trends::new());
    }

    /// Gives Hashlife the next so many seconds, if the engine is the planner's to choose and there is the memory.
    pub fn favour_hashlife(&mut self, seconds: f64) {
        if self.fixed_method().is_none() && self.move_to_hashlife().is_ok() {
            self.planner.postpone_review(seconds);
        }
    }

    /// Without asking the planner.
    pub(super) fn move_to_hashlife(&mut self) -> Result<()> {
        let from = self.method();
        self.owner.move_to(Method::Hashlife, &self.setup).map(|()| self.planner.record_edit(from))
    }

    pub fn is_on_hashlife(&self) -> bool {
        matches!(self.method(), Method::Hashlife | Method::Streamlife)
    }

    /// The engine that has the cells.
    pub(super) fn method(&self) -> Method {
        self.owner.engine().method()
    }

    /// The one engine that may advance the cells, unless the planner has a choice.
    pub(super) fn fixed_method(&self) -> Option<Method> {
        match self.setup.settings.effective_engine() {
            // A survey needs two steps of a block.
            Engine::Auto if 2 * self.setup.system.automaton.range() > LONGEST_RANGE => Some(Method::Tiles),
            Engine::Auto => None,
            Engine::Hashlife => Some(Method::Hashlife),
            Engine::Streamlife => Some(Method::Streamlife),
            Engine::Dense if self.setup.stepper.is_circuit() => Some(Method::Dense),
            Engine::Dense | Engine::Tiles => Some(Method::Tiles),
            Engine::Gpu => Some(Method::Gpu),
        }
    }

    /// The running totals.
    pub fn sample(&self) -> Sample {
        let method = self.recorder.method.or(self.fixed_method()).unwrap_or(self.method());
        self.recorder.sample(method, &self.generation, self.owner.store())
    }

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
        Stats { gpu: self.gpu_use(), ..self.recorder.stats(self.sample(), self.owner.hashlife(), self.settings()) }
    }

    fn gpu_use(&self) -> Option<GpuUse> {
        self.setup.gpu.stats().or_else(|| self.recorder.former_gpu.clone())
    }
}

/// Between stored and shown cells, either way.
pub(super) fn invert_within(store: &mut Store, layers: &[Tree], grid: Option<Size>) -> Result<Vec<Tree>> {
    layers.iter().map(|&layer| grid.map_or(Ok(layer), |grid| store.invert(layer, &grid.rect()))).collect()
}
