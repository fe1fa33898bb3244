//! Forecasting the misses that a run would have under each memory limit.
//!
//! Distances alone cannot tell that, because a lost RESULT is computed again from thirteen others, which may be lost
//! too. So the record is replayed against models of smaller stores. This file chooses the limits to try, and works out
//! how many RESULTs each of them would hold.

use super::lanes::{LANES, Lanes};
use super::record::Record;
use super::replay::{Outcome, Replay};
use crate::model::number::LEAST_MEMORY;
use crate::model::settings::{GcPolicy, Settings};
use crate::model::stats::Forecast;
use crate::quadtree::{Level, MOST_LIVE, Store, descend};

/// The ratio of one limit to the next. Each limit loses RESULTs at different times, so closer ones make the replay
/// longer.
const SPACING: f64 = std::f64::consts::SQRT_2;
/// What each level of the tree needs in any case, for the batches in progress and the smallest grant of room.
const BYTES_PER_LEVEL: f64 = 1024.0;
/// The share of the store that one epoch fills. A model keeps two, which is more than would fit, because the real
/// collector chooses better than by age alone. This value was fitted to Golly's patterns.
const EPOCH_SHARE: f64 = 0.76;

impl Record {
    /// Returns a forecast for each of some limits, from the least that the run could work in to the most that it would
    /// fill.
    pub(super) fn miss_curve(&self, store: &Store, settings: &Settings) -> Vec<Forecast> {
        let Some(&height) = self.levels.iter().max().filter(|_| self.misses > 0) else { return Vec::new() };
        let firsts = self.levels.iter().filter(|&&level| level > 0).count() as u64;
        // A jump holds the pattern twice: as it was, and as it will be.
        let (held, bytes_each) = (2.0 * self.live_bytes as f64, self.grown_bytes as f64 / self.misses as f64);
        let fixed = held + f64::from(height) * BYTES_PER_LEVEL;
        let peak = match store.counters.collections {
            0 => store.held_bytes() as f64,
            _ => (self.live_bytes as f64 + bytes_each * firsts as f64).max(store.peak_bytes() as f64),
        };
        let least = (fixed / MOST_LIVE).max(LEAST_MEMORY.as_u64() as f64).min(peak);
        let keeps_last_epoch = settings.gc == GcPolicy::KeepUseful;
        let count = ((peak / least).log(SPACING).round() as usize).clamp(1, LANES);
        let limits = Vec::from_iter((0..count).map(|lane| least * (peak / least).powf(lane as f64 / count as f64)));
        let share = if keeps_last_epoch { EPOCH_SHARE } else { 1.0 };
        let epoch_sizes = Vec::from_iter(limits.iter().map(|limit| (share * (limit - fixed) / bytes_each) as i32));
        let replay = Replay::new(self, firsts, Lanes::new(&epoch_sizes, keeps_last_epoch), settings.batch.get());
        let outcomes = descend(Level::from(height), || replay.run());

        let mut curve = vec![Forecast { bytes: peak as u64, misses: firsts, extrapolated: false }];
        for (limit, Outcome { misses, excess }) in limits.into_iter().rev().zip(outcomes.into_iter().rev()) {
            let above = curve[curve.len() - 1].misses;
            let misses = misses.max((above as f64 * excess.unwrap_or(1.0).max(1.0)) as u64);
            curve.push(Forecast { bytes: limit as u64, misses, extrapolated: excess.is_some() });
        }
        curve.dedup_by_key(|point| point.bytes);
        curve.reverse();
        curve
    }
}
