//! What `--stats` writes as JSON, and the figures that follow from it.

use lifeleap::stats::{Forecast, LevelCounts, Stats};
use serde::{Deserialize, Serialize};

/// Within a version fields are added, but never changed or removed.
pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    /// Reading and writing included.
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
    pub peak_rss_bytes: Option<u64>,
    pub hardware: Option<Hardware>,
    pub hardware_unavailable: Option<String>,
    pub startup: Option<Startup>,
    /// Of the last state.
    pub fingerprint: Option<String>,
    #[serde(flatten)]
    pub stats: Stats,
}

/// The same figures when the input had been read.
#[derive(Serialize, Deserialize)]
pub struct Startup {
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
    pub hardware: Option<Hardware>,
}

#[derive(Serialize, Deserialize)]
pub struct Hardware {
    pub instructions: Option<u64>,
    pub cache_misses: Option<u64>,
    pub l1_data_misses: Option<u64>,
    pub tlb_misses: Option<u64>,
}

impl Report {
    /// Not every one may have a record of its own.
    pub fn collections(&self) -> u64 {
        self.stats.timeline.last().map_or(0, |now| now.collections)
    }

    pub fn collection_seconds(&self) -> f64 {
        self.stats.collections.iter().fold(0.0, |total, collection| total + collection.seconds)
    }

    /// The time spent advancing, without reading and writing.
    pub fn simulation_seconds(&self) -> f64 {
        self.stats.engines.iter().fold(0.0, |total, engine| total + engine.seconds)
    }

    pub fn cpu_seconds_after_startup(&self) -> Option<f64> {
        Some(self.cpu_seconds? - self.startup.as_ref()?.cpu_seconds?)
    }

    pub fn hit_rate(&self) -> Option<f64> {
        self.stats.timeline.last()?.hit_rate()
    }

    /// In decimal.
    pub fn generation(&self) -> Option<&str> {
        Some(&self.stats.timeline.last()?.generation)
    }

    fn total(&self, count: fn(&LevelCounts) -> u64) -> u64 {
        self.stats.levels.iter().map(count).sum()
    }

    pub fn lookups(&self) -> u64 {
        self.total(|level| level.lookups)
    }

    pub fn misses(&self) -> u64 {
        self.total(|level| level.misses)
    }

    /// An amount for each look-up of a RESULT. There is none if another engine took some of the steps.
    pub fn per_lookup(&self, amount: f64) -> Option<f64> {
        use lifeleap::stats::Method::{Cycle, Hashlife, Streamlife};
        let is_all_hashlife =
            self.stats.engines.iter().all(|used| matches!(used.engine, Hashlife | Streamlife | Cycle));
        (is_all_hashlife && self.lookups() > 0).then(|| amount / self.lookups() as f64)
    }

    pub fn nanoseconds_per_lookup(&self) -> Option<f64> {
        self.per_lookup(self.simulation_seconds() * 1e9)
    }

    /// What a hardware counter gained after the start-up, for each look-up.
    pub fn events_per_lookup(&self, counter: fn(&Hardware) -> Option<u64>) -> Option<f64> {
        let (before, after) = (counter(self.startup.as_ref()?.hardware.as_ref()?)?, counter(self.hardware.as_ref()?)?);
        self.per_lookup(after.saturating_sub(before) as f64)
    }

    /// The memory cap under which the misses are forecast to double, or else that at which the forecast ends, since less
    /// would not hold the work in hand.
    pub fn cliff_bytes(&self) -> Option<u64> {
        self.doubling_bytes().or(self.stats.miss_curve.first().map(|least| least.bytes))
    }

    pub fn doubling_bytes(&self) -> Option<u64> {
        let curve = &self.stats.miss_curve;
        let doubled = 2 * curve.last()?.misses;
        let [below, above] = curve.windows(2).rfind(|pair| pair[0].misses >= doubled)? else { return None };
        // A straight line between them, on logarithmic axes.
        let logarithms = |point: &Forecast| [point.bytes, point.misses].map(|amount| (amount as f64).ln());
        let ([x0, y0], [x1, y1]) = (logarithms(below), logarithms(above));
        Some((x0 + (x1 - x0) * (y0 - (doubled as f64).ln()) / (y0 - y1)).exp().round() as u64)
    }
}
