//! The misses that a run would have under each memory limit.
//!
//! Distances alone do not tell: a lost RESULT is made again from thirteen others, which may be lost too. So the record
//! is replayed against a model of the store. This file says which limits to try, and how many RESULTs each one holds.

use super::Record;
use super::replay::{LANES, Outcome, Replay};
use crate::quadtree::{Level, MOST_KEPT, MOST_LIVE, Store, descend};
use crate::settings::{GcPolicy, Settings};
use crate::stats::Forecast;
use std::array::from_fn;

/// The work in hand, and the least room that is granted, for each level of the tree.
const BYTES_PER_LEVEL: f64 = 1024.0;

impl Record {
    /// From the least limit that the run could work in, to the most that it would fill.
    pub(super) fn miss_curve(&self, store: &Store, settings: &Settings) -> Vec<Forecast> {
        let Some(&height) = self.levels.iter().max().filter(|_| self.misses > 0) else { return Vec::new() };
        // A jump holds the cells as they were, and as they will be.
        let (held, bytes_each) = (2.0 * self.live_bytes as f64, self.grown_bytes as f64 / self.misses as f64);
        let fixed = held + f64::from(height) * BYTES_PER_LEVEL;
        let peak = match store.counters.collections {
            0 => store.held_bytes() as f64,
            _ => (self.live_bytes as f64 + bytes_each * self.levels.len() as f64).max(store.peak_bytes() as f64),
        };
        let least = (fixed / MOST_LIVE).min(peak);
        let keeps_last_epoch = settings.gc == GcPolicy::KeepUseful;
        let limits: [f64; LANES] = from_fn(|lane| least * (peak / least).powf(lane as f64 / LANES as f64));
        let share = if keeps_last_epoch { MOST_KEPT } else { 1.0 };
        let epoch_sizes = limits.map(|limit| (share * (limit - fixed) / bytes_each) as u64);
        let replay = Replay::new(self, epoch_sizes, keeps_last_epoch, settings.batch.get());
        let outcomes = descend(Level::from(height), || replay.run());

        let firsts = self.misses.min(self.levels.len() as u64);
        let mut curve = vec![Forecast { bytes: peak as u64, misses: firsts, extrapolated: false }];
        for (limit, Outcome { misses, excess }) in limits.into_iter().zip(outcomes).rev() {
            let above = curve[curve.len() - 1].misses;
            let misses = misses.max((above as f64 * excess.unwrap_or(1.0).max(1.0)) as u64);
            curve.push(Forecast { bytes: limit as u64, misses, extrapolated: excess.is_some() });
        }
        curve.dedup_by_key(|point| point.bytes);
        curve.reverse();
        curve
    }
}
