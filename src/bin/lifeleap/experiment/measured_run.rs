//! Makes one run of a sweep. The run is `lifeleap info --stats` in a child process, so that it inherits no other run's
//! memory.

use super::cachegrind::{CacheGeometry, Cachegrind, Profile};
use super::plan::{PlannedRun, Round, SweepPlan};
use super::report::Report;
use std::fmt;
use std::fs::{self, File};
use std::io;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How often the child is checked for having ended. It times itself, so this does not affect what is measured.
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// A run stops itself at its time limit. It is killed after twice its limit and this much more, which allows for
/// reading the pattern and making the report.
const KILL_DELAY: Duration = Duration::from_secs(5);
/// A run that records its look-ups is at most about this many times slower, and its time limit is raised to match.
const RECORDING_SLOWDOWN: u32 = 3;

/// A run that has been made, and what was measured in it.
pub struct MeasuredRun {
    pub planned: PlannedRun,
    pub status: Status,
    /// The statistics, if the run finished or stopped itself at its time limit.
    pub report: Option<Report>,
    /// What cachegrind counted in the whole process, if it was used.
    pub profile: Option<Profile>,
    /// Cachegrind's misses in a run of no steps, which are those of starting up.
    startup_misses: Option<[u64; 2]>,
}

/// How a run ended.
#[derive(PartialEq, Eq)]
pub enum Status {
    Finished,
    /// The run reached this time limit.
    TimedOut(Duration),
    Failed(String),
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finished => write!(out, "ok"),
            Self::TimedOut(limit) => write!(out, "timed out after {limit:?}"),
            Self::Failed(cause) => write!(out, "failed: {cause}"),
        }
    }
}

/// Returns the first-level and last-level caches that cachegrind says it simulated. They are the same in all of a
/// sweep's `runs`.
pub fn simulated_caches(runs: &[MeasuredRun]) -> Option<[CacheGeometry; 2]> {
    runs.iter().find_map(|run| Some(run.profile.as_ref()?.caches))
}

impl MeasuredRun {
    /// Makes the `planned` run, and waits for it to end. It is killed if `interrupted` is set.
    pub fn run(plan: &SweepPlan, planned: PlannedRun, interrupted: &AtomicBool) -> io::Result<Self> {
        let reuse: &[&str] = if planned.round == Round::Forecast { &["--reuse"] } else { &[] };
        let mut run = Self::run_with(plan, planned, reuse, interrupted)?;
        if run.profile.is_some() {
            let startup = Self::run_with(plan, planned, &["--steps=0"], interrupted)?;
            run.startup_misses = startup.profile.map(|profile| profile.misses);
        }
        Ok(run)
    }

    /// Runs one child process, which gets `more_options` after those of the `planned` run.
    fn run_with(
        plan: &SweepPlan,
        planned: PlannedRun,
        more_options: &[&str],
        interrupted: &AtomicBool,
    ) -> io::Result<Self> {
        let (scratch, program) = (tempfile::tempdir()?, std::env::current_exe()?);
        let [stats, errors, profile] = ["stats", "errors", "profile"].map(|name| scratch.path().join(name));
        let (mut command, slowdown) = match (planned.round, &plan.cachegrind) {
            (Round::Cachegrind, Some(cachegrind)) => (cachegrind.command(&program, &profile), Cachegrind::SLOWDOWN),
            (Round::Forecast, _) => (Command::new(program), RECORDING_SLOWDOWN),
            _ => (Command::new(program), 1),
        };
        let limit = plan.timeout.saturating_mul(slowdown);
        command.args(["info", "--quiet", &format!("--stop-after={}", limit.as_secs_f64()), "--stats"]).arg(&stats);
        for (name, value) in plan.options(planned) {
            let mut option = std::ffi::OsString::from(format!("--{name}"));
            option.extend(value.iter().flat_map(|value| ["=".as_ref(), value.as_os_str()]));
            command.arg(option);
        }
        command.args(more_options).arg("--").arg(&plan.input(planned.combination).file);
        let started = Instant::now();
        // The child inherits standard input, in case the pattern is named `/dev/stdin`.
        let mut child = command.stdout(Stdio::null()).stderr(File::create(&errors)?).spawn()?;
        let status = loop {
            match child.try_wait()? {
                Some(exit) if exit.success() => break Status::Finished,
                Some(exit) => {
                    let said = String::from_utf8_lossy(&fs::read(errors)?).into_owned();
                    let said = said.lines().find_map(|line| line.strip_prefix("lifeleap: "));
                    let has_stopped =
                        said == Some(&lifeleap::Error::Interrupted.to_string()) && started.elapsed() > limit;
                    let cause = said.map_or_else(|| exit.to_string(), String::from);
                    break if has_stopped { Status::TimedOut(limit) } else { Status::Failed(cause) };
                }
                None if started.elapsed().saturating_sub(KILL_DELAY) / 2 > limit
                    || interrupted.load(Ordering::Relaxed) =>
                {
                    child.kill().and_then(|()| child.wait())?;
                    break Status::TimedOut(limit);
                }
                None => std::thread::sleep(POLL_INTERVAL),
            }
        };
        let read_report = || Ok::<Report, io::Error>(serde_json::from_slice(&fs::read(stats)?)?);
        let report = match status {
            Status::Finished => Some(read_report()?),
            Status::TimedOut(_) => read_report().ok(),
            Status::Failed(_) => None,
        };
        let profile =
            fs::read_to_string(profile).ok().filter(|_| report.is_some()).and_then(|text| Profile::parse(&text));
        Ok(Self { planned, status, report, profile, startup_misses: None })
    }

    pub fn is_timed(&self) -> bool {
        matches!(self.planned.round, Round::Timed(_))
    }

    /// Returns the run's report, if the run finished.
    pub fn finished(&self) -> Option<&Report> {
        self.report.as_ref().filter(|_| self.status == Status::Finished)
    }

    /// Returns the misses for each look-up in cachegrind's first (0) or last (1) `cache`, without those of starting up.
    pub fn simulated_misses_per_lookup(&self, cache: usize) -> Option<f64> {
        let misses = self.profile.as_ref()?.misses[cache].saturating_sub(self.startup_misses?[cache]);
        self.report.as_ref()?.per_lookup(misses as f64)
    }
}
