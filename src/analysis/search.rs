//! What every question needs: running a simulation back and forth, and comparing its states.
//!
//! A simulation can only go forwards, so going back means restoring a saved state and running on from there. A *time*
//! is a number of steps since the search began.

use crate::base::error::{Error, Result};
use crate::base::memory::Claim;
use crate::model::automaton::ShownCells;
use crate::model::rect::Shift;
use crate::model::schedule::Schedule;
use crate::planner::{RunLoop, SavedState, Simulation, Stop};
use num_bigint::BigUint;
use num_traits::Zero;
use std::ops::ControlFlow;

/// A callback that is given each generation that is reached, and may end the search.
type Progress<'a> = dyn FnMut(&BigUint) -> ControlFlow<()> + 'a;

/// A simulation that is being run back and forth. Its methods leave the simulation wherever they finish, unless they
/// say otherwise, and [`Self::run`] puts it back at the end.
pub(crate) struct Search<'a> {
    pub(super) simulation: &'a mut Simulation,
    progress: &'a mut Progress<'a>,
    /// Whether `progress` has ended the search, which then unwinds with [`Error::Interrupted`].
    pub(super) is_called_off: bool,
    /// Whether the search has left something untried for lack of memory.
    pub(super) has_lacked_room: bool,
    /// The state at time 0.
    pub(super) start: SavedState,
    /// The last two states that [`Self::save_state`] saved, as places to run on from.
    recent_states: [SavedState; 2],
}

impl<'a> Search<'a> {
    /// Runs `find` as a search of `simulation`, and then puts the simulation back as it was, even after an error.
    pub fn run<T>(
        simulation: &'a mut Simulation,
        progress: &'a mut Progress<'a>,
        find: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = simulation.save_state()?;
        let mut search = Self {
            recent_states: [start.clone(), start.clone()],
            start,
            simulation,
            progress,
            is_called_off: false,
            has_lacked_room: false,
        };
        let found = find(&mut search);
        let Self { simulation, start, recent_states, .. } = search;
        drop(recent_states);
        let restored =
            if *simulation.generation() == start.generation { Ok(()) } else { simulation.force_restore(&start) };
        found.and_then(|found| restored.map(|()| found))
    }

    /// Claims `bytes` for optional work. If there is no room, records that and returns `None`.
    pub(super) fn claim_if_possible(&mut self, bytes: u64) -> Option<Claim> {
        self.simulation.claim(bytes).inspect_err(|_| self.has_lacked_room = true).ok()
    }

    pub(super) fn advance(&mut self, steps: impl Into<BigUint>) -> Result<()> {
        self.reporting(|| true, |simulation, progress| simulation.advance(steps.into(), progress))
    }

    /// Takes the first `steps` of a run of `all` steps, so that the engine is chosen for the longer run. It stops short
    /// if `may_go_on` returns false.
    pub(super) fn advance_towards(&mut self, steps: u64, all: u64, may_go_on: impl Fn() -> bool) -> Result<()> {
        let mut run_loop = RunLoop::new(Schedule::at([steps, all])?, self.simulation.generation().clone());
        self.reporting(may_go_on, |simulation, progress| run_loop.next_stop(simulation, progress)).map(|_| ())
    }

    pub(super) fn next_stop(&mut self, run_loop: &mut RunLoop) -> Result<Option<Stop>> {
        self.reporting(|| true, |simulation, progress| run_loop.next_stop(simulation, progress))
    }

    /// Calls `run` with a callback that reports progress, and that asks for a pause if the search is called off or
    /// `may_go_on` returns false. Fails if the search was called off.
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
        let mut run_loop = RunLoop::new(Schedule::every(1u32, steps)?.after(0), self.simulation.generation().clone());
        let mut populations = Vec::with_capacity(steps as usize);
        while self.next_stop(&mut run_loop)?.is_some() {
            populations.push(self.population().try_into().unwrap_or(i64::MAX));
        }
        Ok(populations)
    }

    /// Returns the steps since the start, which must be below 2^64.
    pub(super) fn time(&self) -> u64 {
        self.time_of(self.simulation.generation())
    }

    pub(super) fn time_of(&self, generation: &BigUint) -> u64 {
        u64::try_from(generation - &self.start.generation).expect("no search gets so far")
    }

    /// Goes to `saved`, which must be a state of this search's own run.
    pub(super) fn restore(&mut self, saved: &SavedState) -> Result<()> {
        if *self.simulation.generation() == saved.generation {
            return Ok(());
        }
        self.simulation.restore(self.simulation.system().clone(), saved)
    }

    /// Saves and returns the present state, and keeps it as a place for [`Self::go_to`] to run on from.
    pub(super) fn save_state(&mut self) -> Result<SavedState> {
        let now = self.simulation.save_state()?;
        self.recent_states = [self.recent_states[1].clone(), now.clone()];
        Ok(now)
    }

    /// Runs to `time` from the latest state before it: the present one, a recently saved one, or the start.
    pub(super) fn go_to(&mut self, time: u64) -> Result<()> {
        let (goal, now) = (&self.start.generation + time, self.simulation.generation().clone());
        let known = self.recent_states.iter().chain([&self.start]).filter(|saved| saved.generation <= goal);
        let latest = known.max_by_key(|saved| &saved.generation).expect("the start is one").clone();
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

    /// Returns whether no cell is alive. The marks of History and Super rules do not count as alive.
    pub(super) fn is_empty(&self) -> bool {
        if self.simulation.system().automaton.has_marks() {
            return self.simulation.populations().iter().step_by(2).all(Zero::is_zero);
        }
        self.simulation.is_empty()
    }

    /// Returns whether cells that look the same on an odd and an even generation have different futures.
    fn parity_matters(&self) -> bool {
        let system = self.simulation.system();
        system.automaton.strobes() && system.shown == ShownCells::Stored && !self.is_empty()
    }

    /// Returns a hash of the present state, which is equal for states that differ only in position.
    pub(super) fn key(&mut self) -> Result<u64> {
        Ok(self.simulation.position_free_hash()?
            ^ u64::from(self.parity_matters() && self.simulation.generation().bit(0)))
    }

    /// Returns the shift that turns the `earlier` state into the present one, if there is one.
    pub(super) fn shift_since(&mut self, earlier: &SavedState) -> Result<Option<Shift>> {
        if self.parity_matters() && earlier.generation.bit(0) != self.simulation.generation().bit(0) {
            return Ok(None);
        }
        let topology = self.simulation.system().topology;
        self.simulation.with_shown(|store, shown| {
            let earlier = earlier.cells.thaw(store)?;
            store.shift_between(&earlier, shown, topology)
        })
    }

    /// Runs to `steps` after `start`, and returns the shift that turns `start` into that state, if there is one.
    pub(super) fn shift_after(&mut self, start: &SavedState, steps: u64) -> Result<Option<Shift>> {
        self.go_to(self.time_of(&start.generation) + steps)?;
        self.shift_since(start)
    }
}
