//! What `--stats` writes as JSON, and the figures that follow from it.

use lifeleap::stats::{Forecast, LevelCounts, Stats};
use serde::{Deserialize, Serialize};

/// The version of the JSON. Within a version fields are added, but never changed or removed.
pub const VERSION: u32 = 1;

/// What one run did and cost. The names of the fields are those of the JSON.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    /// The time of the whole command, reading and writing included.
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
    pub peak_rss_bytes: Option<u64>,
    pub hardware: Option<Hardware>,
    /// The reason why `hardware` is `None`.
    pub hardware_unavailable: Option<String>,
    /// What had been used when the input had been read.
    pub startup: Option<Usage>,
    /// A hash of the last generation's cells, in hexadecimal.
    pub fingerprint: Option<String>,
    #[serde(flatten)]
    pub stats: Stats,
}

/// What the process had used up to some moment.
#[derive(Serialize, Deserialize)]
pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
    pub hardware: Option<Hardware>,
}

/// The processor's counts of events. Any that it cannot count is `None`.
#[derive(Serialize, Deserialize)]
pub struct Hardware {
    pub instructions: Option<u64>,
    pub cache_misses: Option<u64>,
    pub l1_data_misses: Option<u64>,
    pub tlb_misses: Option<u64>,
}

impl Report {
    /// Returns the number of garbage collections. It is taken from the timeline, since the list of collections has a
    /// limited length.
    pub fn collections(&self) -> u64 {
        self.stats.timeline.last().map_or(0, |now| now.collections)
    }

    pub fn collection_seconds(&self) -> f64 {
        self.stats.collections.iter().fold(0.0, |total, collection| total + collection.seconds)
    }

    /// Returns the time spent advancing, without reading and writing.
    pub fn simulation_seconds(&self) -> f64 {
        self.stats.engines.iter().fold(0.0, |total, engine| total + engine.seconds)
    }

    pub fn cpu_seconds_after_startup(&self) -> Option<f64> {
        Some(self.cpu_seconds? - self.startup.as_ref()?.cpu_seconds?)
    }

    pub fn hit_rate(&self) -> Option<f64> {
        self.stats.timeline.last()?.hit_rate()
    }

    /// Returns the generation that the run reached, in decimal.
    pub fn generation(&self) -> Option<&str> {
        Some(&self.stats.timeline.last()?.generation)
    }

    /// Returns the sum of `count` over all levels.
    fn total(&self, count: fn(&LevelCounts) -> u64) -> u64 {
        self.stats.levels.iter().map(count).sum()
    }

    pub fn lookups(&self) -> u64 {
        self.total(|level| level.lookups)
    }

    pub fn misses(&self) -> u64 {
        self.total(|level| level.misses)
    }

    /// Returns `amount` divided by the number of look-ups. Returns `None` if there were none, or if an engine that
    /// makes no look-ups took some of the steps.
    pub fn per_lookup(&self, amount: f64) -> Option<f64> {
        use lifeleap::stats::Method::{Cycle, Hashlife, Streamlife};
        let is_all_hashlife =
            self.stats.engines.iter().all(|used| matches!(used.engine, Hashlife | Streamlife | Cycle));
        (is_all_hashlife && self.lookups() > 0).then(|| amount / self.lookups() as f64)
    }

    pub fn nanoseconds_per_lookup(&self) -> Option<f64> {
        self.per_lookup(self.simulation_seconds() * 1e9)
    }

    /// Returns the events for each look-up that a hardware `counter` counted after the input had been read.
    pub fn events_per_lookup(&self, counter: fn(&Hardware) -> Option<u64>) -> Option<f64> {
        let (before, after) = (counter(self.startup.as_ref()?.hardware.as_ref()?)?, counter(self.hardware.as_ref()?)?);
        self.per_lookup(after.saturating_sub(before) as f64)
    }

    /// Returns the cap under which the misses are forecast to double. If they never do, it returns the least cap in the
    /// forecast, since less would not hold the nodes that are in use.
    pub fn cliff_bytes(&self) -> Option<u64> {
        self.doubling_bytes().or(self.stats.miss_curve.first().map(|least| least.bytes))
    }

    /// Returns the cap under which the misses are forecast to be twice those of a run with no cap.
    pub fn doubling_bytes(&self) -> Option<u64> {
        let curve = &self.stats.miss_curve;
        let doubled = 2 * curve.last()?.misses;
        let [below, above] = curve.windows(2).rfind(|pair| pair[0].misses >= doubled)? else { return None };
        // The cap is interpolated between the two points, along a straight line on logarithmic axes.
        let logarithms = |point: &Forecast| [point.bytes, point.misses].map(|amount| (amount as f64).ln());
        let ([x0, y0], [x1, y1]) = (logarithms(below), logarithms(above));
        Some((x0 + (x1 - x0) * (y0 - (doubled as f64).ln()) / (y0 - y1)).exp().round() as u64)
    }
}
