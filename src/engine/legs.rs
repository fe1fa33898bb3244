//! Advancing a simulation, one leg at a time.

use super::cycle::{Cycle, CycleFinder, Rest, Wish};
use super::forecast::{Need, Outlook, Quote, quotes};
use super::itinerary::Target;
use super::runners::{Leg, Progress, Tempo};
use super::simulation::Simulation;
use super::survey::Survey;
use super::tripwire::Tripwire;
use crate::error::{Error, Result};
use crate::hashlife::FIRST_JUMP;
use crate::model::number::approximate;
use crate::stats::Method;
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

/// The longest that an engine steps without reporting back, in seconds.
const LONGEST_LEG: f64 = 0.05;
/// Moving the cells of an engine that steps costs about as much as making so many keys.
const KEYS_PER_SHIFT: f64 = 200.0;

/// A target, as it looks from the start of a leg. Gaps and later steps leave out whole periods, which are skipped.
struct Aim<'a> {
    /// The steps to it.
    most: BigUint,
    gap: u64,
    later_gap: u64,
    later_steps: f64,
    /// When the leg began, by the journal's clock.
    since: f64,
    wire: Option<&'a Tripwire>,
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
                    self.planner.note_shortage(self.method(), 0.0);
                    shortage = Some(error);
                }
                Err(error @ Error::Gpu(_)) if fixed.is_none() => {
                    self.setup.card.give_up(&error);
                    self.planner.note_shortage(Method::Gpu, 0.0);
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

    /// A skip needs no engine, but planning may yet help the readers at later stops. It cannot if those are whole periods
    /// apart, and want only the summary that tiles keep.
    fn may_skip_unplanned(&mut self, target: &Target) -> bool {
        let is_still =
            self.period().and_then(BigUint::to_u64).is_some_and(|period| target.later_gap.is_multiple_of(period));
        target.later_steps == 0.0 || is_still && self.method() == Method::Tiles && self.need.get() == Need::Summary
    }

    /// Readies the cells to be read at a stop, and returns the time.
    pub(super) fn arrive(&mut self) -> f64 {
        let started = self.now();
        self.owner.ready_to_read(&self.setup);
        let now = self.now();
        self.planner.note_settling(now - started);
        now
    }

    /// Goes on from a stop that was reached at some time.
    pub(super) fn depart(&mut self, arrived: f64) {
        self.planner.note_reading(self.now() - arrived);
    }

    pub(super) fn now(&self) -> f64 {
        (self.clock)(self.method())
    }

    fn tempo(&self, aim: &Aim) -> Tempo {
        self.owner.engine().tempo(aim.gap, &self.setup)
    }

    /// A period that may be skipped. Nothing will enter a box that has stayed empty for the whole of one.
    fn idle_period(&self, wire: Option<&Tripwire>) -> Option<&BigUint> {
        self.period().filter(|&period| wire.is_none_or(|wire| &wire.since + period <= self.generation))
    }

    fn aim_at<'a>(&self, target: &Target, wire: Option<&'a Tripwire>) -> Aim<'a> {
        let period = self.idle_period(wire).and_then(BigUint::to_u64);
        let [gap, later_gap] =
            [target.gap, target.later_gap].map(|gap| period.map_or(gap, |period| gap % period).max(1));
        let later_steps = target.later_steps * (later_gap as f64 / target.later_gap as f64);
        Aim {
            most: &target.generation - &self.generation,
            gap,
            later_gap,
            later_steps,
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
        let is_worth_it = |tempo: Tempo| tempo.step.is_none() || approximate(&skipped) >= KEYS_PER_SHIFT * tempo.keys;
        if laps.is_zero() || aim.wire.is_some() || !is_worth_it(self.tempo(aim)) {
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

    /// Gives the cells to the engine that the planner wants. If none has the memory, the error is the last `shortage`.
    fn plan(&mut self, aim: &mut Aim, shortage: &mut Option<Error>) -> Result<()> {
        while self.planner.wants_review(self.method(), || self.tempo(aim), self.cycles.is_about_to_know()) {
            let current = self.method();
            let Some(Quote { method, stake, .. }) = self.review(aim) else {
                return Err(shortage.take().unwrap_or_else(|| self.setup.budget.shortage(u64::MAX)));
            };
            if method == current {
                break;
            }
            if method == Method::Hashlife && aim.wire.is_none() {
                self.take_odd_steps(aim, stake);
            }
            let started = self.now();
            match self.hand_to(method) {
                Ok(()) => {
                    self.planner.note_handover(current, method, self.now() - started);
                    break;
                }
                Err(error @ Error::OutOfMemory { .. }) => *shortage = Some(error),
                Err(error) => return Err(error),
            }
            self.planner.note_shortage(method, self.now() - started);
        }
        Ok(())
    }

    fn hand_to(&mut self, method: Method) -> Result<()> {
        match self.owner.hand_to(method, &self.setup) {
            Err(Error::OutOfMemory { .. }) if self.cycles.drop_trial() => self.owner.hand_to(method, &self.setup),
            outcome => outcome,
        }
    }

    fn review(&mut self, aim: &Aim) -> Option<Quote> {
        // Making the rule's code is no measure of what a review costs.
        self.setup.kernel().prepare();
        let (current, started) = (self.method(), self.now());
        self.owner.ready_to_read(&self.setup);
        let survey = Survey::of(self.owner.engine().cells(), self.generation.bit(0), &self.setup);
        let to_target =
            approximate(&self.idle_period(aim.wire).map_or_else(|| aim.most.clone(), |period| &aim.most % period));
        let outlook =
            Outlook { steps: (to_target + aim.later_steps).max(1.0), gap: aim.later_gap, need: self.need.get() };
        let mut quotes = quotes(&survey, current, outlook, &self.setup);
        if matches!(current, Method::Dense | Method::Tiles) {
            self.setup.card.consider(&survey, &quotes, outlook, self.planner.so_far(current), &self.setup);
        }
        // Cells that all move are no islands, and islands cannot watch a box.
        let has_islands = aim.wire.is_none() && !self.cycles.found().is_some_and(Cycle::moves);
        quotes.retain(|quote| quote.method != Method::Islands || has_islands);
        self.planner.review(current, &survey, &quotes, outlook, self.now() - started)
    }

    /// Each short jump costs Hashlife a pass over the tree. So before it takes over, the steps that would need such
    /// jumps are taken here, if they cost less than its `stake`.
    fn take_odd_steps(&mut self, aim: &mut Aim, stake: f64) {
        let most = &aim.most % (1u32 << FIRST_JUMP);
        if !most.is_zero()
            && most < aim.most
            && self.tempo(aim).step.is_some_and(|step| step * approximate(&most) < stake)
        {
            let (odd, watch) = (self.generation.bit(0), &mut |_: Progress| true);
            let leg = Leg {
                most: &most,
                wanted: u64::MAX,
                gap: aim.gap,
                has_later_stops: true,
                next_gap: None,
                ahead: aim.later_steps,
                odd,
                wire: None,
                watch,
            };
            // Without the memory for them, they are left to Hashlife.
            let steps = self.owner.engine_mut().advance(leg, &self.setup).unwrap_or_default();
            aim.most -= &steps;
            self.cycles.pass_over(&steps);
            self.record(self.method(), aim.since, steps);
            aim.since = self.journal.seconds();
        }
    }

    /// One leg of the engine that has the cells. If it is `judged`, the planner may cut it short.
    fn run_engine(&mut self, aim: &Aim, is_judged: bool) -> Result<()> {
        let (method, tempo) = (self.method(), self.tempo(aim));
        let (mut most, mut wanted) = (aim.most.clone(), self.steps_wanted(&tempo, is_judged));
        match self.cycles.wish(&tempo) {
            Wish::Nowhere => {}
            Wish::About(steps) => wanted = wanted.min(steps),
            Wish::Exactly(steps) => most = most.min(steps.into()),
        }
        let is_carried = method == Method::Hashlife && self.setup.system.shows_stored_cells();
        let (wire, mut gap) = (aim.wire.filter(|_| is_carried).map(|wire| &wire.area), aim.gap);
        if let Some(&Tripwire { clearance, .. }) = aim.wire.filter(|_| !is_carried) {
            (most, gap) = (most.min(clearance.into()), gap.min(clearance));
        }
        let (in_use, ahead) = (self.owner.engine().method_in_use(), approximate(&aim.most) + aim.later_steps);
        let Self { setup, generation, planner, journal, clock, .. } = self;
        let (started, odd) = (clock(method), generation.bit(0));
        let watch = &mut |progress: Progress| {
            journal.sample_if_due(in_use, generation, progress.store);
            let has_patience = || planner.has_patience(method, clock(method) - started, &progress);
            setup.settings.interrupt.check().is_ok() && (!is_judged || has_patience())
        };
        let has_later_stops = aim.later_steps > 0.0;
        let next_gap = (has_later_stops && most == aim.most).then_some(aim.later_gap);
        let leg = Leg { most: &most, wanted, gap, has_later_stops, next_gap, ahead, odd, wire, watch };
        let steps = self.owner.engine_mut().advance(leg, setup)?;
        if steps.is_zero() {
            setup.settings.interrupt.check()?;
        }
        // The activity may have changed much on the way.
        let expected = tempo.step.zip(self.owner.engine().tempo(aim.gap, setup).step).map(|(a, b)| a.midpoint(b));
        planner.note_leg(method, approximate(&steps), clock(method) - started, expected);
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
        let planned = if is_judged { self.planner.steps_wanted(self.method(), step) } else { f64::MAX };
        planned.min(LONGEST_LEG / step).min(self.age / 2.0) as u64
    }

    fn record(&mut self, method: Method, since: f64, steps: BigUint) {
        self.journal.note_leg(method, since, &self.generation, &steps);
        self.age += approximate(&steps);
        self.generation += steps;
        self.journal.sample_if_due(method, &self.generation, self.owner.store());
    }
}
