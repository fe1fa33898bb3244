//! Advancing a simulation, one leg at a time.

use super::choice::{Effort, is_gambler};
use super::cycle::{Cycle, CycleFinder, Rest, Wish};
use super::itinerary::Target;
use super::offers::Need;
use super::runners::{Leg, Progress, Tempo};
use super::simulation::Simulation;
use super::tripwire::Tripwire;
use crate::base::error::{Error, Result};
use crate::model::number::approximate;
use crate::model::stats::Method;
use crate::quadtree::Store;
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

/// The longest that an engine steps without reporting back, in seconds.
const LONGEST_LEG: f64 = 0.05;
/// Moving the cells of an engine that steps costs about as much as making so many keys.
const KEYS_PER_SHIFT: f64 = 200.0;
/// Between stops that are closer than this, much of a stepper's time goes to stopping.
const SHORT_GAP: u64 = 32;

/// A target, as it looks from the start of a leg. Gaps and later steps leave out whole periods, which are skipped.
pub(super) struct Aim<'a> {
    /// The steps to it.
    pub most: BigUint,
    pub gap: u64,
    pub later_gap: u64,
    pub later_steps: f64,
    pub later_stops: f64,
    /// When the leg began, by the journal's clock.
    pub since: f64,
    pub wire: Option<&'a Tripwire>,
}

impl Simulation {
    /// Advances towards a target that has not been reached, perhaps by no steps. After an error the cells are still
    /// those of the generation.
    pub(super) fn take_leg(&mut self, target: &Target, wire: Option<&Tripwire>) -> Result<()> {
        self.setup.settings.interrupt.check()?;
        let (mut aim, fixed, mut shortage) = (self.aim_at(target, wire), self.fixed_method(), None);
        if self.may_skip_unplanned(target) && self.skip_cycles(&aim)? {
            return Ok(());
        }
        loop {
            match fixed {
                Some(method) => self.hand_to(method)?,
                None => self.plan(&mut aim, &mut shortage)?,
            }
            if self.skip_cycles(&aim)? {
                return Ok(());
            }
            match self.run_engine(&aim, fixed.is_none()) {
                Err(Error::OutOfMemory { .. }) if self.cycles.drop_trial() || self.owner.drop_memo() => {}
                Err(error @ Error::OutOfMemory { .. }) if fixed.is_none() => {
                    self.planner.note_failure(self.method(), 0.0);
                    shortage = Some(error);
                }
                Err(error @ Error::Gpu(_)) if fixed.is_none() => {
                    self.setup.card.give_up(&error);
                    self.planner.note_failure(Method::Gpu, 0.0);
                }
                Err(error) => {
                    // Its work is counted, so its time must be.
                    let method = self.owner.engine().method_in_use();
                    self.journal.note_leg(method, aim.since, &self.generation, &BigUint::ZERO);
                    return Err(error);
                }
                Ok(()) => return Ok(()),
            }
        }
    }

    /// A skip needs no engine, but planning may yet help the readers at later stops. If they want only a summary, it
    /// cannot when tiles keep that from one period to the next, or when a ship will be moved in its tree anyway.
    fn may_skip_unplanned(&self, target: &Target) -> bool {
        let is_still =
            self.period().and_then(BigUint::to_u64).is_some_and(|period| target.later_gap.is_multiple_of(period));
        let flies_far = self.cycles.found().is_some_and(Cycle::moves) && target.later_gap as f64 >= KEYS_PER_SHIFT;
        target.later_steps == 0.0
            || (flies_far || is_still && self.method() == Method::Tiles) && self.reads.need() == Need::Summary
    }

    pub(super) fn now(&self) -> f64 {
        (self.clock)(self.method())
    }

    fn tempo(&self, gap: u64) -> Tempo {
        self.owner.engine().tempo(gap, &self.setup)
    }

    /// Whether moving the cells costs their engine less than so many steps do.
    fn is_shift_cheaper_than(&self, steps: f64) -> bool {
        let tempo = self.tempo(steps as u64);
        tempo.step.is_none() || steps >= KEYS_PER_SHIFT * tempo.keys
    }

    /// A period that may be skipped. Nothing will enter a box that has stayed empty for the whole of one.
    fn idle_period(&self, wire: Option<&Tripwire>) -> Option<&BigUint> {
        self.period().filter(|&period| wire.is_none_or(|wire| &wire.since + period <= self.generation))
    }

    /// The steps of a cycle that will be skipped on the way to a stop so many `steps` off, whether or not the cells move in it.
    pub(super) fn skipped_period(&self, steps: f64, wire: Option<&Tripwire>) -> Option<u64> {
        // Whole periods go first, and a shift must be worth the steps that they leave.
        let idle = self.idle_period(wire).and_then(BigUint::to_u64);
        let left = idle.map_or(steps, |period| steps % period as f64).max(1.0);
        let can_shift = |cycle: &&Cycle| cycle.moves() && wire.is_none() && self.is_shift_cheaper_than(left);
        self.cycles.found().filter(can_shift).map(|cycle| cycle.steps).or(idle)
    }

    fn aim_at<'a>(&self, target: &Target, wire: Option<&'a Tripwire>) -> Aim<'a> {
        let to_step = |gap: u64| self.skipped_period(gap as f64, wire).map_or(gap, |period| gap % period).max(1);
        let gap = to_step(target.gap);
        let later_gap = if target.later_gap == target.gap { gap } else { to_step(target.later_gap) };
        let later_steps = target.later_steps * (later_gap as f64 / target.later_gap as f64);
        Aim {
            most: &target.generation - &self.generation,
            gap,
            later_gap,
            later_steps,
            later_stops: target.later_stops,
            since: self.journal.seconds(),
            wire,
        }
    }

    /// Passes over as many known cycles as fit before the target, if that is any.
    fn skip_cycles(&mut self, aim: &Aim) -> Result<bool> {
        let Some(cycle) = self.cycles.found() else { return Ok(false) };
        if let Some(period) = self.idle_period(aim.wire).filter(|&period| aim.most >= *period) {
            self.record(Method::Cycle, aim.since, &aim.most - &aim.most % period);
            return Ok(true);
        }
        let laps = &aim.most / cycle.steps;
        let skipped = &laps * cycle.steps;
        if laps.is_zero() || aim.wire.is_some() || !self.is_shift_cheaper_than(approximate(&skipped)) {
            return Ok(false);
        }
        let (from, shift) = (self.method(), cycle.shift.each_ref().map(|shift| shift * BigInt::from(laps.clone())));
        match self.owner.shift(&shift, &self.setup) {
            // Stepping is slower, but may need less.
            Err(Error::OutOfMemory { .. }) => {
                self.cycles = CycleFinder::new(&self.setup.budget);
                return Ok(false);
            }
            outcome => outcome?,
        }
        self.planner.note_edit(from);
        self.record(Method::Cycle, aim.since, skipped);
        Ok(true)
    }

    pub(super) fn hand_to(&mut self, method: Method) -> Result<()> {
        match self.owner.hand_to(method, &self.setup) {
            Err(Error::OutOfMemory { .. }) if self.cycles.drop_trial() => self.owner.hand_to(method, &self.setup),
            outcome => outcome,
        }
    }

    /// One leg of the engine that has the cells. If it is `judged`, the planner may cut it short.
    pub(super) fn run_engine(&mut self, aim: &Aim, is_judged: bool) -> Result<()> {
        let (method, tempo) = (self.method(), self.tempo(aim.gap));
        let (mut most, mut wanted) = (aim.most.clone(), self.steps_wanted(&tempo, is_judged));
        match self.cycles.wish(&tempo) {
            Wish::Nowhere => {}
            Wish::About(steps) => wanted = wanted.min(steps),
            Wish::Exactly(steps) => most = most.min(steps.into()),
        }
        let is_carried = self.is_on_hashlife() && self.setup.system.shows_stored_cells();
        let (wire, mut gap) = (aim.wire.filter(|_| is_carried).map(|wire| &wire.area), aim.gap);
        if let Some(&Tripwire { clearance, .. }) = aim.wire.filter(|_| !is_carried) {
            (most, gap) = (most.min(clearance.into()), gap.min(clearance));
        }
        let (in_use, ahead) = (self.owner.engine().method_in_use(), approximate(&aim.most) + aim.later_steps);
        let Self { setup, generation, planner, journal, clock, .. } = self;
        let (started, odd) = (clock(method), generation.bit(0));
        let effort = |steps, store: Option<&Store>| Effort {
            seconds: clock(method) - started,
            steps,
            bytes: store.map_or(0, Store::bytes) as f64,
        };
        let watch = &mut |progress: Progress| {
            journal.sample_if_due(in_use, generation, progress.store);
            let has_patience = || planner.has_patience(method, effort(progress.steps, progress.store));
            setup.settings.interrupt.check().is_ok() && (!is_judged || has_patience())
        };
        let has_later_stops = aim.later_steps > 0.0;
        let next_gap = (has_later_stops && most == aim.most).then_some(aim.later_gap);
        let leg = Leg { most: &most, wanted, gap, has_later_stops, next_gap, ahead, odd, wire, watch };
        let steps = self.owner.engine_mut().advance(leg, setup)?;
        if steps.is_zero() {
            setup.settings.interrupt.check()?;
        }
        planner.note_leg(method, effort(approximate(&steps), self.owner.store()));
        // The first gaps of a widening series say little of the rest.
        if !is_gambler(method) && aim.gap < aim.later_gap.min(SHORT_GAP) {
            planner.time_afresh();
        }
        if method == Method::Islands && steps.is_zero() {
            planner.note_failure(method, 0.0);
        }
        self.owner.share_memory();
        let rest = Rest {
            steps: approximate(&(&aim.most - &steps)) + aim.later_steps,
            has_many_stops: aim.later_steps > aim.later_gap as f64,
        };
        self.cycles.observe(&steps, odd != steps.bit(0), rest, &tempo, &mut self.owner, &self.setup);
        self.record(self.owner.engine().method_in_use(), aim.since, steps);
        Ok(())
    }

    /// A young pattern may grow fast, so its legs are short whatever its steps cost now.
    fn steps_wanted(&self, tempo: &Tempo, is_judged: bool) -> u64 {
        let Some(step) = tempo.step else { return u64::MAX };
        let planned = if is_judged { self.planner.seconds_wanted() / step } else { f64::MAX };
        planned.min(LONGEST_LEG / step).min(self.age / 2.0) as u64
    }

    fn record(&mut self, method: Method, since: f64, steps: BigUint) {
        self.journal.note_leg(method, since, &self.generation, &steps);
        self.age += approximate(&steps);
        self.generation += steps;
        self.journal.sample_if_due(method, &self.generation, self.owner.store());
    }
}
