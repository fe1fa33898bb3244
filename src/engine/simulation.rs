//! Cells at a generation, and the legs that advance them.

use super::Setup;
use super::cycle::{CycleFinder, Wish};
use super::forecast::{Outlook, Quote, quotes};
use super::itinerary::{Itinerary, Target};
use super::journal::Journal;
use super::owner::Owner;
use super::planner::{Clock, Planner, real_clock};
use super::reading::{LastNeed, Moment, flip_within};
use super::runners::{Leg, Progress, Tempo, too_little_room};
use super::survey::Survey;
use crate::error::{Error, Result};
use crate::hashlife::FIRST_JUMP;
use crate::model::automaton::System;
use crate::model::grid::Grid;
use crate::model::rule::Rule;
use crate::model::schedule::Schedule;
use crate::model::topology::Size;
use crate::quadtree::{Store, Tree};
use crate::settings::{Engine, Settings};
use crate::stats::{Method, Sample, Stats};
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};
use std::ops::ControlFlow;
use std::time::Instant;

/// The longest that an engine steps without reporting back, in seconds.
const LONGEST_LEG: f64 = 0.05;
/// Moving the cells of an engine that steps costs about as much as making so many keys.
const KEYS_PER_SHIFT: f64 = 200.0;

pub(crate) struct Simulation {
    pub(super) setup: Setup,
    pub(super) generation: BigUint,
    pub(super) owner: Owner,
    pub(super) need: LastNeed,
    planner: Planner,
    cycles: CycleFinder,
    journal: Journal,
    clock: Clock,
    /// The steps since the cells were last put in from outside, and the calls of [`Self::advance`] in all.
    age: f64,
    calls: f64,
}

impl Simulation {
    fn new(setup: Setup, generation: BigUint, owner: Owner) -> Self {
        Self {
            planner: Planner::new(setup.system.topology.size().is_some()),
            journal: Journal::new(setup.settings.record_stats.then(Instant::now)),
            setup,
            generation,
            owner,
            need: LastNeed::default(),
            cycles: CycleFinder::new(),
            clock: real_clock(),
            age: 0.0,
            calls: 0.0,
        }
    }

    /// A torus of literal cells, at generation 0.
    pub fn of_torus(mut grid: Grid, rule: Rule, settings: &Settings) -> Result<Self> {
        let size = Size::new(grid.width() as u64, grid.height() as u64)?;
        let setup = Setup::new(System::literal_torus(rule, size), settings);
        if rule.background(false) {
            grid.invert();
        }
        let owner = Owner::of_grid(grid, size, &setup);
        Ok(Self::new(setup, BigUint::ZERO, owner))
    }

    pub fn of_shown(
        mut store: Store,
        shown: &[Tree],
        system: System,
        generation: BigUint,
        settings: &Settings,
    ) -> Result<Self> {
        let stored = flip_within(&mut store, shown, system.inverted_grid(&generation))?;
        let setup = Setup::new(system, settings);
        let owner = Owner::of_trees(store, &stored, &setup)?;
        Ok(Self::new(setup, generation, owner))
    }

    #[cfg(test)]
    pub(super) fn set_clock(&mut self, clock: Clock) {
        self.clock = clock;
    }

    pub fn system(&self) -> &System {
        &self.setup.system
    }

    pub fn settings(&self) -> &Settings {
        &self.setup.settings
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
            let shown = flip_within(store, &stored, inverted)?;
            change(store, &shown)
        })
    }

    pub fn restore(&mut self, system: System, moment: &Moment) -> Result<()> {
        self.replace(system, moment.generation.clone(), |store, _| moment.cells.thaw(store))
    }

    /// `make` gives the shown cells. It can ask for the stored ones that they replace.
    fn replace(
        &mut self,
        system: System,
        generation: BigUint,
        mut make: impl FnMut(&mut Store, &dyn Fn(&mut Store) -> Result<Vec<Tree>>) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        let from = self.method();
        self.owner.edit(&self.setup, |store, guest, layers| {
            let shown = make(store, &|store| guest.map_or_else(|| Ok(layers.to_vec()), |cells| cells.plant(store)))?;
            flip_within(store, &shown, system.inverted_grid(&generation))
        })?;
        (self.generation, self.cycles, self.age) = (generation, CycleFinder::new(), 0.0);
        self.planner.note_edit(from);
        if system != self.setup.system {
            if system.automaton.rule() != self.setup.system.automaton.rule() {
                self.owner.forget();
            }
            self.planner = Planner::new(system.topology.size().is_some());
            self.setup = Setup::new(system, &self.setup.settings);
            self.owner.restart_hashlife(&self.setup);
        }
        Ok(())
    }

    /// Advances by some steps, unless `progress` asks for a pause. Whoever does this often will probably go on doing it.
    pub fn advance(&mut self, steps: BigUint, progress: impl FnMut(&BigUint) -> ControlFlow<()>) -> Result<()> {
        let mut itinerary = Itinerary::new(Schedule::only(steps), self.generation.clone()).with_sequels(self.calls);
        self.calls += 1.0;
        itinerary.next_stop(self, progress).map(|_| ())
    }

    /// Readies the cells to be read.
    pub(super) fn settle(&mut self) {
        self.owner.engine_mut().settle(&self.setup);
    }

    fn method(&self) -> Method {
        self.owner.engine().method()
    }

    fn tempo(&self, target: &Target) -> Tempo {
        self.owner.engine().tempo(target.gap, &self.setup)
    }

    /// Advances towards a target that has not been reached, perhaps by no steps. After an error nothing has changed.
    pub(super) fn take_leg(&mut self, target: &Target) -> Result<()> {
        self.setup.settings.interrupt.check()?;
        let (mut most, since) = (&target.generation - &self.generation, self.journal.seconds());
        if let Some(skipped) = self.skip_cycles(&most, target)? {
            self.record(Method::Cycle, since, skipped);
            return Ok(());
        }
        let fixed = match self.setup.settings.engine {
            _ if self.setup.system.automaton.rule().is_none() => Some(Method::Dense),
            Engine::Auto => None,
            Engine::Hashlife => Some(Method::Hashlife),
            Engine::Dense => Some(Method::Dense),
            Engine::Tiles => Some(Method::Tiles),
        };
        if let Some(method) = fixed {
            self.owner.hand_to(method, &self.setup)?;
            return self.run_engine(most, target, false, since);
        }
        let mut shortage = None;
        loop {
            let method = self.plan(&mut most, target, &mut shortage)?;
            match self.run_engine(most.clone(), target, true, since) {
                Err(error @ Error::OutOfMemory { .. }) => {
                    self.planner.note_failure(method, 0.0);
                    shortage = Some(error);
                }
                outcome => return outcome,
            }
        }
    }

    /// Passes over as many known cycles as fit in `most` steps, and returns their length.
    fn skip_cycles(&mut self, most: &BigUint, target: &Target) -> Result<Option<BigUint>> {
        let Some(cycle) = self.cycles.found() else { return Ok(None) };
        if let Some(period) = cycle.period.as_ref().filter(|&period| most >= period) {
            return Ok(Some(most - most % period));
        }
        let (laps, tempo) = (most / cycle.steps, self.tempo(target));
        let skipped = &laps * cycle.steps;
        if laps.is_zero() || tempo.step.is_some() && approximate(&skipped) < KEYS_PER_SHIFT * tempo.keys {
            return Ok(None);
        }
        let from = self.method();
        match self.owner.shift(&cycle.shift.each_ref().map(|shift| shift * BigInt::from(laps.clone())), &self.setup) {
            // Stepping is slower, but may need less.
            Err(Error::OutOfMemory { .. }) => self.cycles = CycleFinder::new(),
            outcome => {
                self.planner.note_edit(from);
                return outcome.map(|()| Some(skipped));
            }
        }
        Ok(None)
    }

    /// Gives the cells to the engine that the planner wants, and returns it. `most` may be shortened by steps that were
    /// taken first. If no engine has the memory, the error is the last `shortage`.
    fn plan(&mut self, most: &mut BigUint, target: &Target, shortage: &mut Option<Error>) -> Result<Method> {
        while self.planner.wants_review(self.method(), &self.tempo(target), self.cycles.is_about_to_know()) {
            let current = self.method();
            let Some(Quote { method, stake, .. }) = self.review(most, target) else {
                return Err(shortage.take().unwrap_or_else(|| too_little_room(u64::MAX, &self.setup)));
            };
            if method == current {
                break;
            }
            // Each short jump costs Hashlife a pass over the tree, so the odd steps may be better taken here.
            let (odd_steps, tempo) = (&*most % (1u32 << FIRST_JUMP), self.tempo(target));
            if method == Method::Hashlife
                && !odd_steps.is_zero()
                && odd_steps < *most
                && tempo.step.is_some_and(|step| step * approximate(&odd_steps) < stake)
            {
                let (wanted, since, odd) = (u64::MAX, self.journal.seconds(), self.generation.bit(0));
                let leg =
                    Leg { most: &odd_steps, wanted, gap: target.gap, has_later_stops: true, odd, watch: &mut |_| true };
                let steps = self.owner.engine_mut().advance(leg, &self.setup).unwrap_or_default();
                *most -= &steps;
                self.cycles.pass_over(&steps);
                self.record(current, since, steps);
            }
            let started = (self.clock)(current);
            let outcome = self.owner.hand_to(method, &self.setup);
            let seconds = (self.clock)(self.method()) - started;
            match outcome {
                Ok(()) => {
                    self.planner.note_handover(current, method, seconds);
                    break;
                }
                Err(error @ Error::OutOfMemory { .. }) => *shortage = Some(error),
                Err(error) => return Err(error),
            }
            self.planner.note_failure(method, seconds);
        }
        Ok(self.method())
    }

    fn review(&mut self, most: &BigUint, target: &Target) -> Option<Quote> {
        let current = self.method();
        let started = (self.clock)(current);
        self.settle();
        let survey = Survey::of(self.owner.engine().cells(), self.generation.bit(0), &self.setup);
        let outlook = Outlook {
            steps: (approximate(most) + target.later_steps).min(1e300),
            gap: target.later_gap.max(1),
            need: self.need.get(),
        };
        let quotes = quotes(&survey, current, outlook, &self.setup);
        self.planner.review(current, &survey, &quotes, outlook, (self.clock)(current) - started)
    }

    /// One leg of the engine that has the cells. If it is `judged`, the planner may cut it short.
    fn run_engine(&mut self, mut most: BigUint, target: &Target, is_judged: bool, since: f64) -> Result<()> {
        let (method, tempo) = (self.method(), self.tempo(target));
        let (left, mut wanted) = (approximate(&most) + target.later_steps, self.steps_wanted(&tempo, is_judged));
        match self.cycles.wish(&tempo) {
            Wish::Nowhere => {}
            Wish::About(steps) => wanted = wanted.min(steps),
            Wish::Exactly(steps) => most = most.min(steps.into()),
        }
        let Self { setup, generation, planner, journal, clock, .. } = self;
        let started = if is_judged { clock(method) } else { 0.0 };
        let watch = &mut |progress: Progress| {
            journal.sample_if_due(method, generation, progress.store);
            setup.settings.interrupt.check().is_ok()
                && (!is_judged || planner.has_patience(method, clock(method) - started, &progress))
        };
        let leg = Leg {
            most: &most,
            wanted,
            gap: target.gap,
            has_later_stops: target.later_steps > 0.0,
            odd: generation.bit(0),
            watch,
        };
        let steps = self.owner.engine_mut().advance(leg, setup)?;
        if steps.is_zero() {
            setup.settings.interrupt.check()?;
        }
        if is_judged {
            planner.note_leg(method, approximate(&steps), clock(method) - started, &tempo);
        }
        self.owner.share_memory();
        let odd = self.generation.bit(0) != steps.bit(0);
        self.cycles.observe(&steps, odd, left - approximate(&steps), &tempo, &mut self.owner, &self.setup);
        self.record(method, since, steps);
        Ok(())
    }

    /// A young pattern may grow fast, so its legs are short whatever its steps cost now.
    fn steps_wanted(&self, tempo: &Tempo, is_judged: bool) -> u64 {
        let Some(step) = tempo.step else { return u64::MAX };
        let planned = if is_judged { self.planner.steps_wanted(self.method(), step) } else { f64::MAX };
        planned.min(LONGEST_LEG / step).min(self.age / 2.0) as u64
    }

    fn record(&mut self, method: Method, since: f64, steps: BigUint) {
        self.journal.note_leg(method, since, &self.generation, &steps);
        self.age += approximate(&steps);
        self.generation += steps;
        self.journal.sample_if_due(
            method,
            &self.generation,
            self.owner.hashlife().map(|hashlife| &hashlife.forest.store),
        );
    }

    /// The running totals.
    pub fn sample(&self) -> Sample {
        let next = match self.setup.settings.engine {
            _ if self.setup.system.automaton.rule().is_none() => Method::Dense,
            Engine::Dense => Method::Dense,
            Engine::Tiles => Method::Tiles,
            _ => self.method(),
        };
        self.journal.sample(
            self.journal.method.unwrap_or(next),
            &self.generation,
            self.owner.hashlife().map(|hashlife| &hashlife.forest.store),
        )
    }

    pub fn stats(&self) -> Stats {
        self.journal.stats(self.sample(), self.owner.hashlife())
    }
}

fn approximate(steps: &BigUint) -> f64 {
    steps.to_f64().unwrap_or(f64::MAX).min(1e300)
}
