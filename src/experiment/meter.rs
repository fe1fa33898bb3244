//! What the operating system and the processor say about this process.

use super::report::{Hardware, Report, VERSION};
use lifeleap::stats::Stats;
use std::time::Instant;

pub struct Meter {
    started: Instant,
    /// Or why there are none.
    counters: Result<system::Counters, String>,
}

impl Meter {
    pub fn start() -> Self {
        Self { counters: system::Counters::open(), started: Instant::now() }
    }

    /// `subject` is called once the clock and the counters have been read, so that it is not measured.
    pub fn stop(self, subject: impl FnOnce() -> (Stats, Option<u64>)) -> Report {
        let (seconds, hardware) = (self.started.elapsed().as_secs_f64(), self.counters.map(system::Counters::read));
        let (stats, fingerprint) = subject();
        Report {
            version: VERSION,
            seconds,
            peak_rss_bytes: system::peak_rss_bytes(),
            hardware_unavailable: hardware.as_ref().err().cloned(),
            hardware: hardware.ok(),
            fingerprint: fingerprint.map(|fingerprint| format!("{fingerprint:016x}")),
            stats,
        }
    }
}

#[cfg(all(target_os = "linux", not(lifeleap_portable)))]
mod system {
    use super::Hardware;
    use perf_event::events::{self, Cache, CacheOp, CacheResult, Event, WhichCache};
    use perf_event::{Builder, Counter};

    pub struct Counters([std::io::Result<Counter>; 4]);

    impl Counters {
        pub fn open() -> Result<Self, String> {
            let read_misses = |which| Event::from(Cache { which, operation: CacheOp::READ, result: CacheResult::MISS });
            let events = [
                events::Hardware::INSTRUCTIONS.into(),
                events::Hardware::CACHE_MISSES.into(),
                read_misses(WhichCache::L1D),
                read_misses(WhichCache::DTLB),
            ];
            let counters = events.map(|event| {
                let mut builder = Builder::new().kind(event);
                builder.inherit(true);
                let mut counter = builder.build()?;
                counter.enable().map(|()| counter)
            });
            match &counters {
                [Err(error), Err(_), Err(_), Err(_)] => {
                    Err(format!("the kernel grants no hardware perf_event: {error}"))
                }
                _ => Ok(Self(counters)),
            }
        }

        pub fn read(self) -> Hardware {
            let [instructions, cache_misses, l1_data_misses, tlb_misses] = self.0.map(|counter| {
                // The kernel shares too few counters by turns, and says for how long each one ran.
                let read = counter.ok()?.read_count_and_time().ok()?;
                (u128::from(read.count) * u128::from(read.time_enabled))
                    .checked_div(read.time_running.into())?
                    .try_into()
                    .ok()
            });
            Hardware { instructions, cache_misses, l1_data_misses, tlb_misses }
        }
    }

    pub fn peak_rss_bytes() -> Option<u64> {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
        kilobytes.parse::<u64>().ok().map(|kilobytes| kilobytes << 10)
    }
}

#[cfg(not(all(target_os = "linux", not(lifeleap_portable))))]
mod system {
    pub enum Counters {}

    impl Counters {
        pub fn open() -> Result<Self, String> {
            Err("hardware counters are read only on Linux".into())
        }

        pub fn read(self) -> super::Hardware {
            match self {}
        }
    }

    pub fn peak_rss_bytes() -> Option<u64> {
        None
    }
}
