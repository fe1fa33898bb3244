//! Advancing a simulation by one segment: either on the engine that has the cells, or by skipping whole cycles.

use super::state::Simulation;
use super::watched_box::WatchedBox;
use crate::base::error::{Error, Result};
use crate::model::number::approximate;
use crate::model::stats::Method;
use crate::planner::choice::{Work, is_jumping};
use crate::planner::cycles::{Cycle, CycleFinder, Remaining, SegmentEnd};
use crate::planner::runners::{Costs, Progress, Segment};
use crate::quadtree::{Store, StoreUsage};
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

/// The most seconds that a stepping engine runs without reporting back. A shorter time answers interrupts sooner.
const LONGEST_SEGMENT: f64 = 0.05;
/// Moving the cells of a stepping engine costs about as much as making its hashes this many times.
pub(super) const HASHINGS_PER_SHIFT: f64 = 200.0;
/// Between stops that are fewer steps apart than this, much of a stepping engine's time goes to stopping.
const SHORT_GAP: u64 = 32;

/// The next stop, and what lies beyond it.
#[derive(Debug)]
pub(super) struct Target {
    pub generation: BigUint,
    /// The steps from the previous stop to this one, up to `u64::MAX`.
    pub gap: u64,
    /// The usual number of steps between later stops.
    pub later_gap: u64,
    /// The number of steps that are expected after this stop.
    pub later_steps: f64,
    /// The number of stops that are expected after this one.
    pub later_stops: f64,
}

/// The way to a [`Target`] from the start of a segment. The gaps and the later steps are the target's, less the whole
/// periods that will be skipped.
pub(super) struct Approach<'a> {
    /// The steps to the target.
    pub max_steps: BigUint,
    pub gap: u64,
    pub later_gap: u64,
    pub later_steps: f64,
    pub later_stops: f64,
    /// When the segment began, by the clock of the statistics.
    pub since: f64,
    pub watched_box: Option<&'a WatchedBox>,
}

impl Simulation {
    /// Reads the clock by which engines are judged.
    pub(super) fn now(&self) -> f64 {
        (self.clock)(self.method())
    }

    fn costs(&self, gap: u64) -> Costs {
        self.owner.engine().costs(gap, &self.setup)
    }

    /// Returns whether moving the cells costs their engine less than taking `steps` steps does.
    fn is_shift_cheaper_than(&self, steps: f64) -> bool {
        let costs = self.costs(steps as u64);
        costs.step_seconds.is_none() || steps >= HASHINGS_PER_SHIFT * costs.hashing_cost
    }

    /// Returns the period in place, if one is known and may be skipped. A watched box must first have stayed empty for
    /// a whole period, since then nothing will ever enter it.
    fn skippable_period(&self, watched_box: Option<&WatchedBox>) -> Option<&BigUint> {
        self.period()
            .filter(|&period| watched_box.is_none_or(|watched_box| &watched_box.since + period <= self.generation))
    }

    /// Returns the length of the cycle that will be skipped on the way to a stop that is `steps` away, whether or not
    /// the cells move in that cycle.
    pub(super) fn skipped_period(&self, steps: f64, watched_box: Option<&WatchedBox>) -> Option<u64> {
        // Whole periods in place are skipped first, so moving the cells must be cheaper than the steps that those
        // leave.
        let idle = self.skippable_period(watched_box).and_then(BigUint::to_u64);
        let left = idle.map_or(steps, |period| steps % period as f64).max(1.0);
        let can_shift = |cycle: &&Cycle| cycle.moves() && watched_box.is_none() && self.is_shift_cheaper_than(left);
        self.cycles.found().filter(can_shift).map(|cycle| cycle.steps).or(idle)
    }

    /// Returns the way to `target` from the present generation.
    pub(super) fn approach_to<'a>(&self, target: &Target, watched_box: Option<&'a WatchedBox>) -> Approach<'a> {
        let to_step = |gap: u64| self.skipped_period(gap as f64, watched_box).map_or(gap, |period| gap % period).max(1);
        let gap = to_step(target.gap);
        let later_gap = if target.later_gap == target.gap { gap } else { to_step(target.later_gap) };
        let later_steps = target.later_steps * (later_gap as f64 / target.later_gap as f64);
        Approach {
            max_steps: &target.generation - &self.generation,
            gap,
            later_gap,
            later_steps,
            later_stops: target.later_stops,
            since: self.recorder.seconds(),
            watched_box,
        }
    }

    /// Skips as many known cycles as fit before the target, and returns whether that was any.
    pub(super) fn skip_cycles(&mut self, approach: &Approach) -> Result<bool> {
        let Some(cycle) = self.cycles.found() else { return Ok(false) };
        if let Some(period) =
            self.skippable_period(approach.watched_box).filter(|&period| approach.max_steps >= *period)
        {
            self.finish_segment(Method::Cycle, approach.since, &approach.max_steps - &approach.max_steps % period);
            return Ok(true);
        }
        let cycles = &approach.max_steps / cycle.steps;
        let skipped = &cycles * cycle.steps;
        if cycles.is_zero() || approach.watched_box.is_some() || !self.is_shift_cheaper_than(approximate(&skipped)) {
            return Ok(false);
        }
        let (from, shift) = (self.method(), cycle.shift.each_ref().map(|shift| shift * BigInt::from(cycles.clone())));
        match self.owner.shift(&shift, &self.setup) {
            // Stepping is slower than moving the cells, but may need less memory.
            Err(Error::OutOfMemory { .. }) => {
                self.cycles = CycleFinder::new(&self.setup.budget);
                return Ok(false);
            }
            outcome => outcome?,
        }
        self.planner.record_edit(from);
        self.finish_segment(Method::Cycle, approach.since, skipped);
        Ok(true)
    }

    /// Moves the cells to the engine `method`, and drops the cycle finder's saved cells if memory is short.
    pub(super) fn move_to(&mut self, method: Method) -> Result<()> {
        match self.owner.move_to(method, &self.setup) {
            Err(Error::OutOfMemory { .. }) if self.cycles.drop_candidate() => self.owner.move_to(method, &self.setup),
            outcome => outcome,
        }
    }

    /// Runs one segment on the engine that has the cells, and reports it to the planner, the cycle finder and the
    /// statistics. If `is_planned`, the planner sets its length and may have it abandoned.
    pub(super) fn run_engine(&mut self, approach: &Approach, is_planned: bool) -> Result<()> {
        let (method, costs) = (self.method(), self.costs(approach.gap));
        let (mut max_steps, mut wanted_steps) = (approach.max_steps.clone(), self.steps_wanted(&costs, is_planned));
        match self.cycles.wanted_end(&costs) {
            SegmentEnd::Anywhere => {}
            SegmentEnd::About(steps) => wanted_steps = wanted_steps.min(steps),
            SegmentEnd::Exactly(steps) => max_steps = max_steps.min(steps.into()),
        }
        // Hashlife watches a box during its jumps. Any other engine must stop before a cell could reach the box.
        let is_watched_by_hashlife = self.is_on_hashlife() && self.setup.system.shows_stored_cells();
        let (watched_box, mut gap) = (
            approach.watched_box.filter(|_| is_watched_by_hashlife).map(|watched_box| &watched_box.area),
            approach.gap,
        );
        if let Some(&WatchedBox { clearance, .. }) = approach.watched_box.filter(|_| !is_watched_by_hashlife) {
            (max_steps, gap) = (max_steps.min(clearance.into()), gap.min(clearance));
        }
        let (in_use, steps_ahead) =
            (self.owner.engine().method_in_use(), approximate(&approach.max_steps) + approach.later_steps);
        let Self { setup, generation, planner, recorder, clock, .. } = self;
        let (started, odd) = (clock(method), generation.bit(0));
        let work = |steps, store: Option<StoreUsage>| Work {
            seconds: clock(method) - started,
            steps,
            bytes: store.map_or(0, |store| store.bytes) as f64,
        };
        let keep_going = &mut |progress: Progress| {
            recorder.sample_if_due(in_use, generation, progress.store, &setup.settings);
            let may_continue = || planner.may_continue(method, work(progress.steps, progress.store));
            setup.settings.interrupt.check().is_ok() && (!is_planned || may_continue())
        };
        let has_later_stops = approach.later_steps > 0.0;
        let next_gap = (has_later_stops && max_steps == approach.max_steps).then_some(approach.later_gap);
        let segment = Segment {
            max_steps: &max_steps,
            wanted_steps,
            gap,
            has_later_stops,
            next_gap,
            steps_ahead,
            odd,
            watched_box,
            keep_going,
        };
        let steps = self.owner.engine_mut().advance(segment, setup)?;
        if steps.is_zero() {
            setup.settings.interrupt.check()?;
        }
        planner.record_segment(method, work(approximate(&steps), self.owner.store().map(Store::usage)));
        // The first, short gaps of a widening series say little about the engine's speed over the rest.
        if !is_jumping(method) && approach.gap < approach.later_gap.min(SHORT_GAP) {
            planner.restart_timing();
        }
        if method == Method::Islands && steps.is_zero() {
            planner.record_failure(method, 0.0);
        }
        self.owner.drop_memo_if_cramped();
        let remaining = Remaining {
            steps: approximate(&(&approach.max_steps - &steps)) + approach.later_steps,
            has_many_stops: approach.later_steps > approach.later_gap as f64,
        };
        self.cycles.observe(&steps, odd != steps.bit(0), remaining, &costs, &mut self.owner, &self.setup);
        self.finish_segment(self.owner.engine().method_in_use(), approach.since, steps);
        Ok(())
    }

    /// Returns roughly how many steps a stepping engine should take in the next segment. A young pattern may grow fast,
    /// so its segments are short however little its steps cost now.
    fn steps_wanted(&self, costs: &Costs, is_planned: bool) -> u64 {
        let Some(step) = costs.step_seconds else { return u64::MAX };
        let planned = if is_planned { self.planner.seconds_wanted() / step } else { f64::MAX };
        planned.min(LONGEST_SEGMENT / step).min(self.age / 2.0) as u64
    }

    /// Adds `steps` to the generation, and records them in the statistics as a segment that began at `since`.
    fn finish_segment(&mut self, method: Method, since: f64, steps: BigUint) {
        self.recorder.record_segment(method, since, &self.generation, &steps);
        self.age += approximate(&steps);
        self.generation += steps;
        self.recorder.sample_if_due(
            method,
            &self.generation,
            self.owner.store().map(Store::usage),
            &self.setup.settings,
        );
    }
}
