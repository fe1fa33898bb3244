//! What every question needs: running a simulation back and forth, and comparing its states.

use crate::base::error::{Error, Result};
use crate::base::memory::Claim;
use crate::model::automaton::Shown;
use crate::model::schedule::Schedule;
use crate::model::topology::Shift;
use crate::planner::{Itinerary, Moment, Simulation, Stop};
use num_bigint::BigUint;
use num_traits::Zero;
use std::ops::ControlFlow;

/// Hears each generation that is reached, and may end the search.
type Progress<'a> = dyn FnMut(&BigUint) -> ControlFlow<()> + 'a;

/// A simulation that is run back and forth. It is left wherever the search ends.
pub(crate) struct Search<'a> {
    pub(super) simulation: &'a mut Simulation,
    progress: &'a mut Progress<'a>,
    /// Whether that has ended it, which unwinds as an interruption.
    pub(super) is_called_off: bool,
    /// Whether it has left something untried for lack of memory.
    pub(super) has_lacked_room: bool,
    /// The state that it began with, from which its times are counted.
    pub(super) start: Moment,
    /// The last two that were marked, as places to run on from.
    marks: [Moment; 2],
}

impl<'a> Search<'a> {
    /// Runs a search, and puts the simulation back as it was.
    pub fn run<T>(
        simulation: &'a mut Simulation,
        progress: &'a mut Progress<'a>,
        find: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = simulation.moment()?;
        let mut search = Self {
            marks: [start.clone(), start.clone()],
            start,
            simulation,
            progress,
            is_called_off: false,
            has_lacked_room: false,
        };
        let found = find(&mut search);
        let Self { simulation, start, marks, .. } = search;
        drop(marks);
        let restored =
            if *simulation.generation() == start.generation { Ok(()) } else { simulation.force_restore(&start) };
        found.and_then(|found| restored.map(|()| found))
    }

    /// Room for work that can be done without.
    pub(super) fn claim_if_possible(&mut self, bytes: u64) -> Option<Claim> {
        self.simulation.claim(bytes).inspect_err(|_| self.has_lacked_room = true).ok()
    }

    pub(super) fn advance(&mut self, steps: impl Into<BigUint>) -> Result<()> {
        self.reporting(|| true, |simulation, progress| simulation.advance(steps.into(), progress))
    }

    /// The first steps of a longer run, for which the engine is chosen. It stops short if it may not go on.
    pub(super) fn advance_towards(&mut self, steps: u64, all: u64, may_go_on: impl Fn() -> bool) -> Result<()> {
        let mut itinerary = Itinerary::new(Schedule::at([steps, all])?, self.simulation.generation().clone());
        self.reporting(may_go_on, |simulation, progress| itinerary.next_stop(simulation, progress)).map(|_| ())
    }

    pub(super) fn next_stop(&mut self, itinerary: &mut Itinerary) -> Result<Option<Stop>> {
        self.reporting(|| true, |simulation, progress| itinerary.next_stop(simulation, progress))
    }

    fn reporting<T>(
        &mut self,
        may_go_on: impl Fn() -> bool,
        run: impl FnOnce(&mut Simulation, &mut Progress) -> Result<T>,
    ) -> Result<T> {
        let outcome = run(self.simulation, &mut |generation| {
            self.is_called_off |= (self.progress)(generation).is_break();
            if !self.is_called_off && may_go_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        if self.is_called_off { Err(Error::Interrupted) } else { Ok(outcome) }
    }

    /// Advances one step at a time, and returns the population after each.
    pub(super) fn populations(&mut self, steps: u64) -> Result<Vec<i64>> {
        let mut itinerary =
            Itinerary::new(Schedule::every(1u32, steps)?.after(0), self.simulation.generation().clone());
        let mut populations = Vec::with_capacity(steps as usize);
        while self.next_stop(&mut itinerary)?.is_some() {
            populations.push(self.population().try_into().unwrap_or(i64::MAX));
        }
        Ok(populations)
    }

    /// The steps since the start, which are below 2^64.
    pub(super) fn time(&self) -> u64 {
        self.time_of(self.simulation.generation())
    }

    pub(super) fn time_of(&self, generation: &BigUint) -> u64 {
        u64::try_from(generation - &self.start.generation).expect("no search gets so far")
    }

    /// Goes to a state of its own run.
    pub(super) fn restore(&mut self, moment: &Moment) -> Result<()> {
        if *self.simulation.generation() == moment.generation {
            return Ok(());
        }
        self.simulation.restore(self.simulation.system().clone(), moment)
    }

    pub(super) fn mark(&mut self) -> Result<Moment> {
        let now = self.simulation.moment()?;
        self.marks = [self.marks[1].clone(), now.clone()];
        Ok(now)
    }

    /// Runs to a time from the latest state before it that is at hand.
    pub(super) fn go_to(&mut self, time: u64) -> Result<()> {
        let (goal, now) = (&self.start.generation + time, self.simulation.generation().clone());
        let known = self.marks.iter().chain([&self.start]).filter(|moment| moment.generation <= goal);
        let latest = known.max_by_key(|moment| &moment.generation).expect("the start is one").clone();
        if now > goal || now < latest.generation {
            self.restore(&latest)?;
        }
        self.advance(goal - self.simulation.generation())
    }

    pub(super) fn rewind(&mut self) -> Result<()> {
        self.restore(&self.start.clone())
    }

    pub(super) fn population(&self) -> BigUint {
        self.simulation.populations().into_iter().sum()
    }

    /// Whether no cell is alive, though there may be marks.
    pub(super) fn is_empty(&self) -> bool {
        if self.simulation.system().automaton.has_marks() {
            return self.simulation.populations().iter().step_by(2).all(Zero::is_zero);
        }
        self.simulation.is_empty()
    }

    /// Whether cells that look the same on an odd and an even generation have different futures.
    fn parity_matters(&self) -> bool {
        let system = self.simulation.system();
        system.automaton.strobes() && system.shown == Shown::Stored && !self.is_empty()
    }

    /// It is the same for states that are the same, wherever they are.
    pub(super) fn key(&mut self) -> Result<u64> {
        Ok(self.simulation.position_free_hash()?
            ^ u64::from(self.parity_matters() && self.simulation.generation().bit(0)))
    }

    /// How an earlier state must be moved to become the present one, if it can be.
    pub(super) fn shift_since(&mut self, earlier: &Moment) -> Result<Option<Shift>> {
        if self.parity_matters() && earlier.generation.bit(0) != self.simulation.generation().bit(0) {
            return Ok(None);
        }
        let topology = self.simulation.system().topology;
        self.simulation.with_shown(|store, shown| {
            let earlier = earlier.cells.thaw(store)?;
            store.shift_between(&earlier, shown, topology)
        })
    }

    pub(super) fn shift_after(&mut self, start: &Moment, steps: u64) -> Result<Option<Shift>> {
        self.go_to(self.time_of(&start.generation) + steps)?;
        self.shift_since(start)
    }
}
