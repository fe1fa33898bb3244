//! Asks the operating system and the processor what this process has used. Apart from the time that has passed, the
//! figures are known only on Linux.

use super::report::{Hardware, Report, Usage, VERSION};
use lifeleap::stats::Stats;
use std::time::Instant;

/// Measures the time, the memory and the hardware events of a run.
pub struct ResourceMeter {
    started: Instant,
    /// The hardware counters, or the reason why there are none.
    counters: Result<system::Counters, String>,
    /// What had been used when the input had been read.
    startup: Option<Usage>,
}

impl ResourceMeter {
    pub fn start() -> Self {
        Self { counters: system::Counters::open(), started: Instant::now(), startup: None }
    }

    fn read(&mut self) -> Usage {
        let hardware = self.counters.as_mut().ok().map(system::Counters::read);
        Usage { seconds: self.started.elapsed().as_secs_f64(), cpu_seconds: system::cpu_seconds(), hardware }
    }

    /// Records that the input has been read.
    pub fn end_startup(&mut self) {
        self.startup = Some(self.read());
    }

    /// Returns the report on the run. `subject` returns the library's statistics and the pattern's fingerprint. It is
    /// called after the clock and the counters have been read, so that it is not measured.
    pub fn stop(mut self, subject: impl FnOnce() -> (Stats, Option<u64>)) -> Report {
        let Usage { seconds, cpu_seconds, hardware } = self.read();
        let (stats, fingerprint) = subject();
        Report {
            version: VERSION,
            seconds,
            cpu_seconds,
            peak_rss_bytes: system::peak_rss_bytes(),
            hardware,
            hardware_unavailable: self.counters.err(),
            startup: self.startup,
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

        pub fn read(&mut self) -> Hardware {
            let [instructions, cache_misses, l1_data_misses, tlb_misses] = self.0.each_mut().map(|counter| {
                // If the processor has too few counters, the kernel gives them to the events in turn. So a count is
                // scaled up by the share of the time for which it ran.
                let read = counter.as_mut().ok()?.read_count_and_time().ok()?;
                (u128::from(read.count) * u128::from(read.time_enabled))
                    .checked_div(read.time_running.into())?
                    .try_into()
                    .ok()
            });
            Hardware { instructions, cache_misses, l1_data_misses, tlb_misses }
        }
    }

    /// Returns the processor time that all the threads have used.
    pub fn cpu_seconds() -> Option<f64> {
        let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
        std::time::Duration::try_from(time).ok().map(|time| time.as_secs_f64())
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

        pub fn read(&mut self) -> super::Hardware {
            match *self {}
        }
    }

    pub fn cpu_seconds() -> Option<f64> {
        None
    }

    pub fn peak_rss_bytes() -> Option<u64> {
        None
    }
}
