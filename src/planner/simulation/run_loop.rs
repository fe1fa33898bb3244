//! The one loop over a run's stops.

use super::segments::{KEYS_PER_SHIFT, Target};
use super::state::Simulation;
use super::watched_box::WatchedBox;
use crate::base::error::{Error, Result};
use crate::model::number::approximate;
use crate::model::schedule::Schedule;
use crate::model::stats::Method;
use crate::model::topology::Rect;
use crate::planner::choice::ReadKind;
use crate::planner::cycles::Cycle;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::ops::ControlFlow;

/// Why a [`Run`](crate::Run) has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It is at a step of its schedule.
    Frame,
    /// It was asked to, on the way to one.
    Pause,
    /// A cell is alive in the box that it was [watching](crate::Run::until_hit). This is its last stop.
    Hit,
}

/// The stops of a run that are still to come.
#[derive(Debug)]
pub(crate) struct Itinerary {
    schedule: Schedule,
    /// The generation of the schedule's step 0.
    start: BigUint,
    next: Option<Target>,
    /// How many more runs like this one are likely to follow it.
    sequels: f64,
    watched_box: Option<WatchedBox>,
    is_hit: bool,
}

impl Itinerary {
    pub fn new(schedule: Schedule, start: BigUint) -> Self {
        Self { schedule, start, next: None, sequels: 0.0, watched_box: None, is_hit: false }
    }

    fn with_sequels(self, sequels: f64) -> Self {
        Self { sequels, ..self }
    }

    /// From generation `now` on, it ends as soon as a cell is alive in an area of the grid.
    pub fn watch(&mut self, area: Rect, now: &BigUint) {
        self.watched_box = Some(WatchedBox::new(area, now.clone()));
    }

    pub fn last_generation(&self) -> BigUint {
        &self.start + self.schedule.last_step()
    }

    /// The generation of the next stop, for cells that are at `now`.
    pub fn next_generation(&mut self, now: &BigUint) -> Option<&BigUint> {
        self.next = self.next.take().or_else(|| self.target_after(now));
        self.next.as_ref().map(|target| &target.generation)
    }

    /// Advances to the next stop, and settles there, even after an error. `None` if there are no more. Between legs
    /// `progress` hears the generation, and may ask for a pause.
    pub fn next_stop(
        &mut self,
        simulation: &mut Simulation,
        progress: impl FnMut(&BigUint) -> ControlFlow<()>,
    ) -> Result<Option<Stop>> {
        self.next_generation(simulation.generation());
        let Some(target) = self.next.take() else { return Ok(None) };
        let stop = self.travel(simulation, &target, progress);
        simulation.arrive();
        self.next = Some(target).filter(|target| !self.is_hit && *simulation.generation() < target.generation);
        stop.map(Some)
    }

    fn travel(
        &mut self,
        simulation: &mut Simulation,
        target: &Target,
        mut progress: impl FnMut(&BigUint) -> ControlFlow<()>,
    ) -> Result<Stop> {
        let mut wants_pause = false;
        loop {
            if let Some(watched_box) = &mut self.watched_box
                && simulation.inspect(watched_box)?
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

    fn target_after(&mut self, now: &BigUint) -> Option<Target> {
        let step = self.schedule.next().filter(|_| !self.is_hit)?;
        let (last, interval) = (self.schedule.last_step(), self.schedule.interval(&step));
        let (later_steps, generation) =
            (approximate(&(last - &step)) + self.sequels * approximate(last), step + &self.start);
        let gap = if generation > *now { (&generation - now).to_u64().unwrap_or(u64::MAX) } else { 1 };
        let later_gap = if self.sequels > 0.0 { gap } else { interval.min(later_steps as u64) };
        let later_stops =
            self.schedule.listed_frames_left().map_or(later_steps / later_gap.max(1) as f64, |frames| frames as f64);
        let later_gap = if later_steps > gap as f64 { later_gap } else { gap };
        Some(Target { generation, gap, later_gap, later_steps, later_stops })
    }
}

impl Simulation {
    /// Advances by some steps, unless `progress` asks for a pause. Whoever does this often will probably go on.
    pub fn advance(&mut self, steps: BigUint, progress: impl FnMut(&BigUint) -> ControlFlow<()>) -> Result<()> {
        // Many short runs are no sign that many long ones will follow.
        let ((calls, past), now) = (self.calls, approximate(&steps));
        let sequels = calls.min((past / now.max(1.0)).floor());
        let mut itinerary = Itinerary::new(Schedule::only(steps), self.generation.clone()).with_sequels(sequels);
        self.calls = (calls + 1.0, past + now);
        itinerary.next_stop(self, progress).map(|_| ())
    }

    /// Advances towards a target that has not been reached, perhaps by no steps. After an error the cells are still
    /// those of the generation.
    fn take_segment(&mut self, target: &Target, watched_box: Option<&WatchedBox>) -> Result<()> {
        self.setup.settings.interrupt.check()?;
        let (mut approach, fixed, mut shortage) = (self.approach_to(target, watched_box), self.fixed_method(), None);
        if self.may_skip_unplanned(target) && self.skip_cycles(&approach)? {
            return Ok(());
        }
        loop {
            match fixed {
                Some(method) => self.move_to(method)?,
                None => self.plan(&mut approach, &mut shortage)?,
            }
            if self.skip_cycles(&approach)? {
                return Ok(());
            }
            match self.run_engine(&approach, fixed.is_none()) {
                Err(Error::OutOfMemory { .. }) if self.cycles.drop_candidate() || self.owner.drop_memo() => {}
                Err(error @ Error::OutOfMemory { .. }) if fixed.is_none() => {
                    self.planner.record_failure(self.method(), 0.0);
                    shortage = Some(error);
                }
                Err(error @ Error::Gpu(_)) if fixed.is_none() => {
                    self.setup.gpu.give_up(&error);
                    self.planner.record_failure(Method::Gpu, 0.0);
                }
                Err(error) => {
                    // Its work is counted, so its time must be.
                    let method = self.owner.engine().method_in_use();
                    self.recorder.record_segment(method, approach.since, &self.generation, &BigUint::ZERO);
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
            || (flies_far || is_still && self.method() == Method::Tiles) && self.reads.read_kind() == ReadKind::Summary
    }
}
