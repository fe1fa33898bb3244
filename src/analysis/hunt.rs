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
use crate::engine::Moment;
use crate::error::Result;
use crate::hash::{Map, new_map};
use std::time::Instant;

const FIRST_HORIZON: u64 = 16;
/// A key with its times, in a map that is growing.
const BYTES_PER_KEY: u64 = 160;
/// The scout has as much time as the others once it is so many doublings ahead of them, and before that less.
const FULL_LEAD: f64 = 6.0;
/// It does not set out for less than this, in seconds.
const SHORTEST_SORTIE: f64 = 0.01;

pub(super) struct Hunt {
    most: u64,
    /// The transient and one period are known to take more steps than this.
    horizon: u64,
    seen: Map<u64, Vec<u64>>,
    /// Where the last round's baby steps ended.
    hunter: Moment,
    /// Where the scout is, unless it has nowhere left to look, and the seconds that it is owed.
    scout: Option<Moment>,
    owed: f64,
}

impl Hunt {
    pub fn new(search: &Search, most: u64) -> Self {
        let start = search.start.clone();
        Self { most, horizon: 0, seen: new_map(), scout: Some(start.clone()), hunter: start, owed: 0.0 }
    }

    pub fn horizon(&self) -> u64 {
        self.horizon
    }

    pub fn is_over(&self) -> bool {
        self.horizon == self.most
    }

    /// Doubles the horizon. The simulation may be anywhere before this, and after it.
    pub fn round(&mut self, search: &mut Search) -> Result<Option<Period>> {
        let started = Instant::now();
        if let Some(found) = self.widen(search)? {
            self.horizon = self.most;
            return Ok(Some(found).filter(|found| &found.transient + &found.period <= self.most.into()));
        }
        let Some(scout) = self.scout.take().filter(|_| !self.is_over()) else { return Ok(None) };
        let lead = (search.time_of(&scout.generation) as f64 / self.horizon as f64).log2();
        self.owed += started.elapsed().as_secs_f64() * (lead / FULL_LEAD).clamp(1.0 / FULL_LEAD, 1.0);
        if self.owed < SHORTEST_SORTIE {
            self.scout = Some(scout);
            return Ok(None);
        }
        let started = Instant::now();
        let found = self.send_scout(search, &scout, || started.elapsed().as_secs_f64());
        self.owed -= started.elapsed().as_secs_f64();
        found
    }

    fn widen(&mut self, search: &mut Search) -> Result<Option<Period>> {
        search.restore(&self.hunter)?;
        let (mut time, horizon) = (search.time(), self.most.min(FIRST_HORIZON.max(2 * self.horizon)));
        if time == 0 {
            self.seen.insert(search.key()?, vec![0]);
        }
        let stride = horizon.isqrt().next_power_of_two();
        let _room = search.simulation.claim((self.seen.len() as u64 + 2 * stride) * BYTES_PER_KEY)?;
        while time < horizon + stride {
            let steps = if time < horizon { (stride - time % stride).min(horizon - time) } else { 1 };
            search.advance(steps)?;
            time += steps;
            let alike = self.seen.entry(search.key()?).or_default();
            for earlier in alike.iter().rev() {
                if let Some(found) = search.prove(time - earlier, self.horizon)? {
                    return Ok(Some(found));
                }
            }
            alike.push(time);
        }
        (self.horizon, self.hunter) = (horizon, search.simulation.moment()?);
        Ok(None)
    }

    /// It goes on from where it was, or from the hunter if that has overtaken it.
    fn send_scout(&mut self, search: &mut Search, scout: &Moment, spent: impl Fn() -> f64) -> Result<Option<Period>> {
        search.restore(if scout.generation > self.hunter.generation { scout } else { &self.hunter })?;
        while spent() < self.owed {
            let goal = (search.time() + 1).next_power_of_two();
            if goal > self.most {
                return Ok(None);
            }
            search.advance_while(goal - search.time(), || spent() < self.owed)?;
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
