//! Looking for a period, in about the square root of its length in stops.
//!
//! *Giant steps* note a key for the state every sqrt(t) generations. Each time t has doubled, sqrt(t) *baby steps* note
//! every state. Once t is past the transient and one period, some baby lies whole periods after some giant.
//!
//! Machines that were built for Hashlife have periods that are powers of two, and get there in less time than those stops
//! take. So a *scout* runs ahead, and looks only at such generations. The clock shares the time between the two, and
//! what either finds is the same.

use super::period::Period;
use super::search::Search;
use crate::base::error::Result;
use crate::base::hash::{Map, new_map};
use crate::model::schedule::Schedule;
use crate::planner::{Itinerary, Moment};
use std::time::Instant;

const FIRST_HORIZON: u64 = 16;
/// A key with its times, in a map that is growing.
const BYTES_PER_KEY: u64 = 160;
/// The scout has so many times the hunter's time for each doubling that it is ahead, after the first few, within bounds.
const SHARE_PER_LEAD: f64 = 0.7;
const SLIGHT_LEAD: f64 = 4.0;
const SHARES: [f64; 2] = [0.2, 4.0];
/// That is halved once it has had so many seconds in vain, and goes on falling.
const HOPEFUL_SECONDS: f64 = 12.0;
/// Giant steps go back to Hashlife for this share of the time so far, if it made the last ones.
const GRACE: f64 = 0.05;
/// Saving a state and coming back to it takes about as long as making so many keys.
const KEYS_PER_DETOUR: f64 = 50.0;

pub(super) struct Hunt {
    most: u64,
    /// The transient and one period are known to take more steps than this.
    horizon: u64,
    seen: Map<u64, Vec<u64>>,
    /// Where the last round's baby steps ended.
    time: u64,
    /// Whether its giant steps ended on Hashlife. The baby steps that follow may lose it the cells.
    giants_leap: bool,
    /// Where the scout is, unless it has nowhere left to look.
    scout: Option<Moment>,
    /// In seconds: what the hunter has spent, in all and since it last marked its place; what the scout has; and what the
    /// last key took.
    hunted: f64,
    unmarked: f64,
    scouted: f64,
    key_seconds: f64,
}

impl Hunt {
    pub fn new(search: &Search, most: u64) -> Self {
        let scout = Some(search.start.clone());
        Self {
            most,
            horizon: 0,
            seen: new_map(),
            time: 0,
            giants_leap: false,
            scout,
            hunted: 0.0,
            scouted: 0.0,
            unmarked: 0.0,
            key_seconds: 0.0,
        }
    }

    pub fn horizon(&self) -> u64 {
        self.horizon
    }

    pub fn is_over(&self) -> bool {
        self.horizon == self.most
    }

    /// All the rounds that are left.
    pub fn finish(&mut self, search: &mut Search) -> Result<Option<Period>> {
        while !self.is_over() {
            if let Some(found) = self.round(search)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Doubles the horizon. The simulation may be anywhere before this, and after it.
    pub fn round(&mut self, search: &mut Search) -> Result<Option<Period>> {
        let started = Instant::now();
        if let Some(found) = self.widen(search)? {
            self.horizon = self.most;
            return Ok(Some(found).filter(|found| found.first_return() <= self.most));
        }
        let seconds = started.elapsed().as_secs_f64();
        (self.hunted, self.unmarked) = (self.hunted + seconds, self.unmarked + seconds);
        if self.is_over() || self.unmarked < self.detour() {
            return Ok(None);
        }
        self.unmarked = 0.0;
        search.mark()?;
        let Some(scout) = self.scout.clone() else { return Ok(None) };
        if self.scouted > 0.0 && self.allowance(search.time_of(&scout.generation)) < self.detour() {
            return Ok(None);
        }
        let started = Instant::now();
        let found = self.send_scout(search, &scout, || started.elapsed().as_secs_f64());
        self.scouted += started.elapsed().as_secs_f64();
        found
    }

    fn detour(&self) -> f64 {
        KEYS_PER_DETOUR * self.key_seconds
    }

    /// The seconds that are left to the scout, when it has got to some time.
    fn allowance(&self, time: u64) -> f64 {
        let share =
            (((time as f64 / self.time as f64).log2() - SLIGHT_LEAD) * SHARE_PER_LEAD).clamp(SHARES[0], SHARES[1]);
        // The root of `scouted * (1 + scouted / HOPEFUL_SECONDS) = share * hunted`.
        let faded = HOPEFUL_SECONDS * ((0.25 + share * self.hunted / HOPEFUL_SECONDS).sqrt() - 0.5);
        faded.max(self.detour()) - self.scouted
    }

    fn widen(&mut self, search: &mut Search) -> Result<Option<Period>> {
        search.go_to(self.time)?;
        let (mut time, horizon) = (search.time(), self.most.min(FIRST_HORIZON.max(2 * self.horizon)));
        if time == 0 {
            self.seen.insert(search.key()?, vec![0]);
        }
        let stride = horizon.isqrt().next_power_of_two();
        let _room = search.simulation.claim((self.seen.len() as u64 + 2 * stride) * BYTES_PER_KEY)?;
        // Each kind of step is a run of its own, so that an engine is chosen for it.
        let giants = Schedule::every(stride, horizon)?.after(time);
        let babies = Schedule::every(1u32, horizon + stride)?.after(time.max(horizon));
        if self.giants_leap {
            search.simulation.favour_hashlife(GRACE * self.hunted);
        }
        for (are_giants, schedule) in [(true, giants), (false, babies)] {
            let mut itinerary = Itinerary::new(schedule, search.start.generation.clone());
            while search.next_stop(&mut itinerary)?.is_some() {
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
                self.giants_leap = search.simulation.is_on_hashlife();
            }
        }
        (self.horizon, self.time) = (horizon, time);
        Ok(None)
    }

    /// It goes on from where it was, or from the hunter if that has overtaken it.
    fn send_scout(&mut self, search: &mut Search, scout: &Moment, spent: impl Fn() -> f64) -> Result<Option<Period>> {
        if search.time_of(&scout.generation) > self.time {
            search.restore(scout)?;
        }
        self.scout = None;
        while spent() < self.allowance(search.time()) {
            let allowance = self.allowance(search.time());
            let goal = (search.time() + 1).next_power_of_two();
            if goal > self.most {
                return Ok(None);
            }
            search.simulation.favour_hashlife(allowance - spent());
            search.advance_towards(goal - search.time(), goal - search.time(), || spent() < allowance)?;
            // Every smaller power of two has been looked at, so this one is the least period.
            if search.time() == goal
                && self.seen.get(&search.key()?).is_some_and(|times| times[0] == 0)
                && let Some(shift) = search.shift_since(&search.start.clone())?
            {
                return search.describe(goal.into(), shift).map(Some);
            }
        }
        self.scout = Some(search.simulation.moment()?);
        Ok(None)
    }
}
