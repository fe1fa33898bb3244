//! The one loop that takes every run from stop to stop.
//!
//! A *stop* is a generation at which the cells are read: a frame, or the end. [`RunLoop::next_stop`] takes segments
//! until it reaches the next one. Between segments it reports progress and looks at the watched box, if there is one.
//! The cells stay in their engine at a stop.

use super::segments::{HASHINGS_PER_SHIFT, Target};
use super::state::Simulation;
use super::watched_box::WatchedBox;
use crate::base::error::{Error, Result};
use crate::model::number::approximate;
use crate::model::rect::Rect;
use crate::model::schedule::Schedule;
use crate::model::stats::Method;
use crate::planner::choice::ReadKind;
use crate::planner::cycles::Cycle;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::ops::ControlFlow;

/// Why a [`Run`](crate::Run) has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The run is at a step of its schedule.
    Frame,
    /// The run was asked to pause on the way to such a step.
    Pause,
    /// A cell is alive in the box that the run was [watching](crate::Run::until_hit). This is the run's last stop.
    Hit,
}

/// A run in progress: the stops that are still to come, and the loop that takes a simulation to each.
#[derive(Debug)]
pub(crate) struct RunLoop {
    schedule: Schedule,
    /// The generation of the schedule's step 0.
    start: BigUint,
    /// The stop that has been taken from the schedule but not yet reached.
    next: Option<Target>,
    /// The number of runs like this one that are likely to follow it. The planner counts their steps as lying ahead.
    likely_repeats: f64,
    watched_box: Option<WatchedBox>,
    /// Whether a cell has entered the watched box, which ends the run.
    is_hit: bool,
}

impl RunLoop {
    pub fn new(schedule: Schedule, start: BigUint) -> Self {
        Self { schedule, start, next: None, likely_repeats: 0.0, watched_box: None, is_hit: false }
    }

    fn with_likely_repeats(self, likely_repeats: f64) -> Self {
        Self { likely_repeats, ..self }
    }

    /// Makes the run end as soon as a cell is alive in `area`, which must lie on the grid, from generation `now` on.
    pub fn watch(&mut self, area: Rect, now: &BigUint) {
        self.watched_box = Some(WatchedBox::new(area, now.clone()));
    }

    pub fn last_generation(&self) -> BigUint {
        &self.start + self.schedule.last_step()
    }

    /// Returns the generation of the next stop, for cells that are at generation `now`.
    pub fn next_generation(&mut self, now: &BigUint) -> Option<&BigUint> {
        self.next = self.next.take().or_else(|| self.target_after(now));
        self.next.as_ref().map(|target| &target.generation)
    }

    /// Advances `simulation` to the next stop, and returns why it stopped, or `None` if there are no more stops. The
    /// cells can be read afterwards, even after an error. Between segments, `progress` is given the generation, and may
    /// ask for a pause.
    pub fn next_stop(
        &mut self,
        simulation: &mut Simulation,
        progress: impl FnMut(&BigUint) -> ControlFlow<()>,
    ) -> Result<Option<Stop>> {
        self.next_generation(simulation.generation());
        let Some(target) = self.next.take() else { return Ok(None) };
        let stop = self.run_to(simulation, &target, progress);
        simulation.arrive_at_stop();
        self.next = Some(target).filter(|target| !self.is_hit && *simulation.generation() < target.generation);
        stop.map(Some)
    }

    fn run_to(
        &mut self,
        simulation: &mut Simulation,
        target: &Target,
        mut progress: impl FnMut(&BigUint) -> ControlFlow<()>,
    ) -> Result<Stop> {
        let mut wants_pause = false;
        loop {
            if let Some(watched_box) = &mut self.watched_box
                && simulation.is_box_hit(watched_box)?
            {
                self.is_hit = true;
                return Ok(Stop::Hit);
            }
            if *simulation.generation() >= target.generation {
                return Ok(Stop::Frame);
            }
            if wants_pause {
                return Ok(Stop::Pause);
            }
            simulation.take_segment(target, self.watched_box.as_ref())?;
            wants_pause = progress(simulation.generation()).is_break();
        }
    }

    /// Takes the next stop from the schedule, and works out what lies beyond it.
    fn target_after(&mut self, now: &BigUint) -> Option<Target> {
        let step = self.schedule.next().filter(|_| !self.is_hit)?;
        let (last, interval) = (self.schedule.last_step(), self.schedule.interval(&step));
        let (later_steps, generation) =
            (approximate(&(last - &step)) + self.likely_repeats * approximate(last), step + &self.start);
        let gap = if generation > *now { (&generation - now).to_u64().unwrap_or(u64::MAX) } else { 1 };
        let later_gap = if self.likely_repeats > 0.0 { gap } else { interval.min(later_steps as u64) };
        let later_stops =
            self.schedule.listed_frames_left().map_or(later_steps / later_gap.max(1) as f64, |frames| frames as f64);
        let later_gap = if later_steps > gap as f64 { later_gap } else { gap };
        Some(Target { generation, gap, later_gap, later_steps, later_stops })
    }
}

impl Simulation {
    /// Advances by `steps`, unless `progress` asks for a pause. A caller that has done this often will probably go on,
    /// so the planner treats the calls as parts of one longer run.
    pub fn advance(&mut self, steps: BigUint, progress: impl FnMut(&BigUint) -> ControlFlow<()>) -> Result<()> {
        // Many short runs are no sign that many long ones will follow.
        let ((calls, past), now) = (self.calls, approximate(&steps));
        let likely_repeats = calls.min((past / now.max(1.0)).floor());
        let mut run_loop =
            RunLoop::new(Schedule::only(steps), self.generation.clone()).with_likely_repeats(likely_repeats);
        self.calls = (calls + 1.0, past + now);
        run_loop.next_stop(self, progress).map(|_| ())
    }

    /// Advances by one segment towards `target`, which must not have been reached. An abandoned segment takes no steps.
    /// After an error the cells are still those of the simulation's generation.
    ///
    /// If memory runs out, this first drops the cycle finder's saved cells, then Hashlife's idle memo, and then lets
    /// the planner try another engine.
    fn take_segment(&mut self, target: &Target, watched_box: Option<&WatchedBox>) -> Result<()> {
        self.setup.settings.interrupt.check()?;
        let (mut approach, fixed, mut over_limit_error) =
            (self.approach_to(target, watched_box), self.fixed_method(), None);
        if self.may_skip_unplanned(target) && self.skip_cycles(&approach)? {
            return Ok(());
        }
        loop {
            match fixed {
                Some(method) => self.move_to(method)?,
                None => self.plan(&mut approach, &mut over_limit_error)?,
            }
            if self.skip_cycles(&approach)? {
                return Ok(());
            }
            match self.run_engine(&approach, fixed.is_none()) {
                Err(Error::OutOfMemory { .. }) if self.cycles.drop_candidate() || self.owner.drop_memo() => {}
                Err(error @ Error::OutOfMemory { .. }) if fixed.is_none() => {
                    self.planner.record_failure(self.method(), 0.0);
                    over_limit_error = Some(error);
                }
                Err(error @ Error::Gpu(_)) if fixed.is_none() => {
                    self.setup.gpu.give_up(&error);
                    self.planner.record_failure(Method::Gpu, 0.0);
                }
                Err(error) => {
                    // The failed segment's work is in the statistics, so its time must be too.
                    let method = self.owner.engine().method_in_use();
                    self.recorder.record_segment(method, approach.since, &self.generation, &BigUint::ZERO);
                    return Err(error);
                }
                Ok(()) => return Ok(()),
            }
        }
    }

    /// Returns whether known cycles may be skipped without first choosing an engine.
    ///
    /// Skipping needs no engine, but a better engine may make reading at later stops cheaper. That cannot be so if
    /// there are no later stops. Nor can it if only a summary is read, and either tiles keep that summary from one
    /// period to the next, or the pattern is a spaceship that will be moved as a tree anyway.
    fn may_skip_unplanned(&self, target: &Target) -> bool {
        let is_still =
            self.period().and_then(BigUint::to_u64).is_some_and(|period| target.later_gap.is_multiple_of(period));
        let moves_far = self.cycles.found().is_some_and(Cycle::moves) && target.later_gap as f64 >= HASHINGS_PER_SHIFT;
        target.later_steps == 0.0
            || (moves_far || is_still && self.method() == Method::Tiles) && self.reads.read_kind() == ReadKind::Summary
    }
}
