//! Looking for a period, with a number of stops that is about the square root of its length.
//!
//! This is the baby-step giant-step method. The search goes in rounds, and each round doubles the time t. *Giant steps*
//! record a position-free key for the state about every sqrt(t) generations. At the end of the round, about sqrt(t)
//! *baby steps* record the key of every state. Once t is past the transient and one period, some baby step lies a whole
//! number of periods after some giant step, and their keys are equal. `period.rs` then proves it.
//!
//! ```text
//! |-------|-------|-------|-------|||||||||
//! 0          giant steps          t  baby steps
//! ```
//!
//! Machines that were built for Hashlife have periods that are powers of two, and Hashlife reaches those in less time
//! than all the stops would take. So a *probe* runs ahead of the main search, and looks only at powers of two. The
//! clock shares the time between the two, but the answer is the same whichever finds it.

use super::period::Period;
use super::search::Search;
use crate::base::error::Result;
use crate::base::hash::{FixedHashMap, new_map};
use crate::model::schedule::Schedule;
use crate::planner::{RunLoop, SavedState};
use std::time::Instant;

/// The steps that the first round covers.
const FIRST_HORIZON: u64 = 16;
/// The memory that a key and its times take, in a map that is growing.
const BYTES_PER_KEY: u64 = 160;
/// For each doubling of the time by which the probe is ahead, it gets this many times the main search's seconds. A
/// higher number finds powers of two sooner, and all other periods later.
const SHARE_PER_LEAD: f64 = 0.7;
/// The number of those doublings that do not count.
const SLIGHT_LEAD: f64 = 4.0;
/// The least and the most seconds that the probe gets for each second of the main search.
const SHARES: [f64; 2] = [0.2, 4.0];
/// The probe's share is halved once it has run for this many seconds in vain, and goes on falling.
const FADING_SECONDS: f64 = 12.0;
/// If Hashlife made the last giant steps, it gets the next ones without a review for this share of the time so far.
const HASHLIFE_SHARE: f64 = 0.05;
/// Saving a state and coming back to it takes about as long as making this many keys.
const KEYS_PER_DETOUR: f64 = 50.0;

/// A search for a period, which can be run a round at a time.
pub(super) struct PeriodFinder {
    /// The most steps that the transient and one period may take.
    max_steps: u64,
    /// The transient and one period are known to take more steps than this.
    horizon: u64,
    /// The times at which each key was seen.
    seen: FixedHashMap<u64, Vec<u64>>,
    /// The time at which the last round's baby steps ended.
    time: u64,
    /// Whether Hashlife had the cells at the end of the last giant steps. The baby steps may have moved them elsewhere.
    giants_used_hashlife: bool,
    /// The state that the probe has reached, or `None` if it has no power of two left to look at.
    probe: Option<SavedState>,
    /// The seconds that the main search has taken.
    main_seconds: f64,
    /// The seconds that the main search has taken since it last saved its state.
    unsaved_seconds: f64,
    /// The seconds that the probe has taken.
    probe_seconds: f64,
    /// The seconds that making the last key took.
    key_seconds: f64,
}

impl PeriodFinder {
    pub fn new(search: &Search, max_steps: u64) -> Self {
        let probe = Some(search.start.clone());
        Self {
            max_steps,
            horizon: 0,
            seen: new_map(),
            time: 0,
            giants_used_hashlife: false,
            probe,
            main_seconds: 0.0,
            probe_seconds: 0.0,
            unsaved_seconds: 0.0,
            key_seconds: 0.0,
        }
    }

    pub fn horizon(&self) -> u64 {
        self.horizon
    }

    pub fn is_over(&self) -> bool {
        self.horizon == self.max_steps
    }

    /// Runs all the rounds that are left, and returns the period if one is found.
    pub fn finish(&mut self, search: &mut Search) -> Result<Option<Period>> {
        while !self.is_over() {
            if let Some(found) = self.round(search)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Doubles the horizon, and then runs the probe if its turn has come. The simulation may be at any time before this
    /// call, and is left at any time.
    pub fn round(&mut self, search: &mut Search) -> Result<Option<Period>> {
        let started = Instant::now();
        if let Some(found) = self.double_horizon(search)? {
            self.horizon = self.max_steps;
            return Ok(Some(found).filter(|found| found.first_return() <= self.max_steps));
        }
        let seconds = started.elapsed().as_secs_f64();
        (self.main_seconds, self.unsaved_seconds) = (self.main_seconds + seconds, self.unsaved_seconds + seconds);
        if self.is_over() || self.unsaved_seconds < self.detour_seconds() {
            return Ok(None);
        }
        self.unsaved_seconds = 0.0;
        search.save_state()?;
        let Some(probe) = self.probe.clone() else { return Ok(None) };
        if self.probe_seconds > 0.0
            && self.probe_seconds_left(search.time_of(&probe.generation)) < self.detour_seconds()
        {
            return Ok(None);
        }
        let started = Instant::now();
        let found = self.run_probe(search, &probe, || started.elapsed().as_secs_f64());
        self.probe_seconds += started.elapsed().as_secs_f64();
        found
    }

    /// Returns roughly the seconds that switching to the probe and back takes.
    fn detour_seconds(&self) -> f64 {
        KEYS_PER_DETOUR * self.key_seconds
    }

    /// Returns the seconds that the probe may still take, when it has reached `time`.
    fn probe_seconds_left(&self, time: u64) -> f64 {
        let share =
            (((time as f64 / self.time as f64).log2() - SLIGHT_LEAD) * SHARE_PER_LEAD).clamp(SHARES[0], SHARES[1]);
        // This solves `faded * (1 + faded / FADING_SECONDS) = share * main_seconds`.
        let faded = FADING_SECONDS * ((0.25 + share * self.main_seconds / FADING_SECONDS).sqrt() - 0.5);
        faded.max(self.detour_seconds()) - self.probe_seconds
    }

    /// Takes one round's giant steps and baby steps, and tries to prove each match of keys.
    fn double_horizon(&mut self, search: &mut Search) -> Result<Option<Period>> {
        search.go_to(self.time)?;
        let (mut time, horizon) = (search.time(), self.max_steps.min(FIRST_HORIZON.max(2 * self.horizon)));
        if time == 0 {
            self.seen.insert(search.key()?, vec![0]);
        }
        let stride = horizon.isqrt().next_power_of_two();
        let _room = search.simulation.claim((self.seen.len() as u64 + 2 * stride) * BYTES_PER_KEY)?;
        // Each kind of step is a run of its own, so that an engine is chosen for it.
        let giants = Schedule::every(stride, horizon)?.after(time);
        let babies = Schedule::every(1u32, horizon + stride)?.after(time.max(horizon));
        if self.giants_used_hashlife {
            search.simulation.favour_hashlife(HASHLIFE_SHARE * self.main_seconds);
        }
        for (are_giants, schedule) in [(true, giants), (false, babies)] {
            let mut run_loop = RunLoop::new(schedule, search.start.generation.clone());
            while search.next_stop(&mut run_loop)?.is_some() {
                let started = Instant::now();
                let alike = self.seen.entry(search.key()?).or_default();
                (time, self.key_seconds) = (search.time(), started.elapsed().as_secs_f64());
                for earlier in alike.iter().rev() {
                    if let Some(found) = search.prove(time - earlier, self.horizon)? {
                        return Ok(Some(found));
                    }
                }
                alike.push(time);
            }
            if are_giants {
                self.giants_used_hashlife = search.simulation.is_on_hashlife();
            }
        }
        (self.horizon, self.time) = (horizon, time);
        Ok(None)
    }

    /// Runs the probe on from its state, or from the main search's if that is later, until its seconds are used up.
    /// `spent` returns the seconds since this call began.
    fn run_probe(
        &mut self,
        search: &mut Search,
        probe: &SavedState,
        spent: impl Fn() -> f64,
    ) -> Result<Option<Period>> {
        if search.time_of(&probe.generation) > self.time {
            search.restore(probe)?;
        }
        self.probe = None;
        while spent() < self.probe_seconds_left(search.time()) {
            let limit = self.probe_seconds_left(search.time());
            let goal = (search.time() + 1).next_power_of_two();
            if goal > self.max_steps {
                return Ok(None);
            }
            search.simulation.favour_hashlife(limit - spent());
            search.advance_towards(goal - search.time(), goal - search.time(), || spent() < limit)?;
            // No smaller power of two was a period, so this one is the least.
            if search.time() == goal
                && self.seen.get(&search.key()?).is_some_and(|times| times[0] == 0)
                && let Some(shift) = search.shift_since(&search.start.clone())?
            {
                return search.describe(goal.into(), shift).map(Some);
            }
        }
        self.probe = Some(search.simulation.save_state()?);
        Ok(None)
    }
}

impl Search<'_> {
    /// Returns how the pattern repeats, or `None` if the transient and one period take more than `max_steps`.
    pub fn period(&mut self, max_steps: u64) -> Result<Option<Period>> {
        PeriodFinder::new(self, max_steps).finish(self)
    }
}
