//! The one loop over a run's stops.

use super::simulation::Simulation;
use super::tripwire::Tripwire;
use crate::base::error::Result;
use crate::model::number::approximate;
use crate::model::schedule::Schedule;
use crate::model::topology::Rect;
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
    wire: Option<Tripwire>,
    is_hit: bool,
}

/// The next stop, and what lies beyond it.
#[derive(Debug)]
pub(super) struct Target {
    pub generation: BigUint,
    /// From the stop before, up to `u64::MAX`.
    pub gap: u64,
    /// The gap that is usual from here on, and the steps that are expected after this stop.
    pub later_gap: u64,
    pub later_steps: f64,
    /// The stops that are expected in those.
    pub later_stops: f64,
}

impl Itinerary {
    pub fn new(schedule: Schedule, start: BigUint) -> Self {
        Self { schedule, start, next: None, sequels: 0.0, wire: None, is_hit: false }
    }

    pub(super) fn with_sequels(self, sequels: f64) -> Self {
        Self { sequels, ..self }
    }

    /// From generation `now` on, it ends as soon as a cell is alive in an area of the grid.
    pub fn watch(&mut self, area: Rect, now: &BigUint) {
        self.wire = Some(Tripwire::new(area, now.clone()));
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
            if let Some(wire) = &mut self.wire
                && simulation.inspect(wire)?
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
            simulation.take_leg(target, self.wire.as_ref())?;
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
