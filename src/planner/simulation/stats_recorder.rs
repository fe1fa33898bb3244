//! Gathers a simulation's [`Stats`]: which engines ran when, and a timeline of Hashlife's counters.

use crate::engines::hashlife::reuse::Record;
use crate::model::settings::Settings;
use crate::model::stats::{EngineUse, GpuUse, Jumps, Method, Sample, Stats, Switch};
use crate::planner::runners::HashlifeRunner;
use crate::planner::setup::Setup;
use crate::quadtree::{Store, StoreUsage};
use num_bigint::BigUint;
use std::time::{Duration, Instant};

/// When the timeline has this many samples, every other one is dropped and the spacing doubles.
const MOST_SAMPLES: usize = 400;
/// The seconds between samples at the start.
const FIRST_SPACING: f64 = 0.002;
const OBSERVER_SPACING: Duration = Duration::from_millis(200);
/// Switches of engine beyond this many are left out. A run with a frame after every few cycles could make millions.
const MOST_SWITCHES: usize = 10_000;
/// The most bits in the generations of all the switches, so fewer are kept if the generations are long numbers.
const MOST_SWITCH_BITS: usize = 1 << 21;

pub(super) struct StatsRecorder {
    /// When the simulation was made, or `None` if times are not being recorded.
    started: Option<Instant>,
    /// The seconds and the steps of each method that has been used.
    uses: Vec<(Method, f64, BigUint)>,
    switches: Vec<Switch>,
    timeline: Vec<Sample>,
    /// The least number of seconds between samples.
    spacing: f64,
    /// When the observer might first have been told of the run, and when it last was.
    observed: Option<[Instant; 2]>,
    /// The method of the last segment.
    pub method: Option<Method>,
    /// How the GPU was used under an earlier rule or grid.
    pub former_gpu: Option<GpuUse>,
}

impl StatsRecorder {
    pub fn new(started: Option<Instant>) -> Self {
        let (uses, switches, timeline) = Default::default();
        Self {
            started,
            uses,
            switches,
            timeline,
            spacing: FIRST_SPACING,
            observed: None,
            method: None,
            former_gpu: None,
        }
    }

    /// Returns the seconds since the start, or 0 if times are not being recorded.
    pub fn seconds(&self) -> f64 {
        self.started.map_or(0.0, |started| started.elapsed().as_secs_f64())
    }

    /// Records a segment of `steps` that began at `since` seconds and at `generation`.
    pub fn record_segment(&mut self, method: Method, since: f64, generation: &BigUint, steps: &BigUint) {
        let is_switch = self.method.replace(method) != Some(method);
        let most = MOST_SWITCHES.min(MOST_SWITCH_BITS / generation.bits().max(1) as usize);
        if is_switch && self.started.is_some() && self.switches.len() < most {
            self.switches.push(Switch { seconds: since, generation: generation.to_string(), engine: method });
        }
        let seconds = self.seconds() - since;
        match self.uses.iter_mut().find(|(known, ..)| *known == method) {
            Some((_, total_seconds, total_steps)) => {
                *total_seconds += seconds;
                *total_steps += steps;
            }
            None => self.uses.push((method, seconds, steps.clone())),
        }
    }

    /// Takes a sample for the observer and for the timeline, as far as one is due.
    pub fn sample_if_due(
        &mut self,
        method: Method,
        generation: &BigUint,
        store: Option<StoreUsage>,
        settings: &Settings,
    ) {
        if let Some(observer) = &settings.observer {
            let now = Instant::now();
            let [first, last] = *self.observed.get_or_insert([now; 2]);
            if now - last >= OBSERVER_SPACING {
                self.observed = Some([first, now]);
                let seconds = (now - self.started.unwrap_or(first)).as_secs_f64();
                observer.tell(&Sample { seconds, ..self.sample(method, generation, store) });
            }
        }
        if self.started.is_none()
            || self.timeline.last().is_some_and(|last| self.seconds() < last.seconds + self.spacing)
        {
            return;
        }
        if self.timeline.len() == MOST_SAMPLES {
            self.timeline = std::mem::take(&mut self.timeline).into_iter().step_by(2).collect();
            self.spacing *= 2.0;
        }
        self.timeline.push(self.sample(method, generation, store));
    }

    /// Returns the running totals at this moment.
    pub fn sample(&self, engine: Method, generation: &BigUint, store: Option<StoreUsage>) -> Sample {
        let store = store.unwrap_or_default();
        Sample {
            seconds: self.seconds(),
            generation: generation.to_string(),
            engine,
            nodes: store.items,
            store_bytes: store.held_bytes,
            resident_bytes: crate::base::os::resident_bytes(),
            lookups: store.hits + store.misses,
            hits: store.hits,
            collections: store.collections,
            thrashing: store.thrashing,
        }
    }

    /// Returns all the statistics but the GPU's, with `now` as the last sample of the timeline.
    pub fn stats(
        &self,
        now: Sample,
        hashlife: Option<&HashlifeRunner>,
        Setup { settings, workers, .. }: &Setup,
    ) -> Stats {
        let store = hashlife.map(|hashlife| &hashlife.forest.store);
        let engine_use = |(engine, seconds, steps): &(Method, f64, BigUint)| EngineUse {
            engine: *engine,
            seconds: *seconds,
            steps: steps.to_string(),
        };
        let mut collections = store.and_then(|store| store.counters.history.clone()).unwrap_or_default();
        // The store has a clock of its own, which started when it was made.
        let offset = store.map_or(0.0, |store| self.seconds() - store.counters.started.elapsed().as_secs_f64());
        collections.iter_mut().for_each(|collection| collection.at_seconds += offset);
        let record = hashlife.and_then(|hashlife| hashlife.record.as_ref()).map(Record::lock);
        let profile = record.zip(store).map(|(mut record, store)| record.profile(store, settings));
        let (reuse, miss_curve) = profile.unwrap_or_default();
        Stats {
            reuse,
            miss_curve,
            gpu: None,
            parallel_seconds: workers.parallel_seconds(),
            engines: self.uses.iter().map(engine_use).collect(),
            switches: self.switches.clone(),
            jumps: hashlife
                .iter()
                .flat_map(|hashlife| &hashlife.jumps)
                .map(|(&exponent, &count)| Jumps { exponent, count })
                .collect(),
            levels: store.map(Store::level_counts).unwrap_or_default(),
            store: store.map(Store::size).unwrap_or_default(),
            collections,
            timeline: self.timeline.iter().cloned().chain([now]).collect(),
        }
    }
}
