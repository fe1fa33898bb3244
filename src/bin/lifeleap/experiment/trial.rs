//! One run of a sweep. It has a process of its own, so that it inherits no other's memory.

use super::cachegrind::{Cachegrind, Geometry, Profile};
use super::report::Report;
use super::sweep::{Round, Sweep, Turn};
use std::fmt;
use std::fs::{self, File};
use std::io;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(5);
/// A run stops itself at its time limit. It is killed after as long again and this much more, which is for reading the
/// pattern and for making the report.
const GRACE: Duration = Duration::from_secs(5);
/// At most so many times slower is a run that records its look-ups.
const RECORDING_SLOWDOWN: u32 = 3;

pub struct Trial {
    pub turn: Turn,
    pub ending: Ending,
    /// Of a run that finished, or that stopped itself.
    pub report: Option<Report>,
    /// Cachegrind's, of the whole run.
    pub profile: Option<Profile>,
    /// Its misses in a run of no steps.
    startup_misses: Option<[u64; 2]>,
}

#[derive(PartialEq, Eq)]
pub enum Ending {
    Finished,
    TimedOut(Duration),
    Failed(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finished => write!(out, "ok"),
            Self::TimedOut(limit) => write!(out, "timed out after {limit:?}"),
            Self::Failed(cause) => write!(out, "failed: {cause}"),
        }
    }
}

/// Those that cachegrind says it used, which are the same in every trial of a sweep.
pub fn simulated_caches(trials: &[Trial]) -> Option<[Geometry; 2]> {
    trials.iter().find_map(|trial| Some(trial.profile.as_ref()?.caches))
}

impl Trial {
    pub fn run(sweep: &Sweep, turn: Turn, interrupted: &AtomicBool) -> io::Result<Self> {
        let reuse: &[&str] = if turn.round == Round::Forecast { &["--reuse"] } else { &[] };
        let mut trial = Self::run_with(sweep, turn, reuse, interrupted)?;
        if trial.profile.is_some() {
            let startup = Self::run_with(sweep, turn, &["--steps=0"], interrupted)?;
            trial.startup_misses = startup.profile.map(|profile| profile.misses);
        }
        Ok(trial)
    }

    fn run_with(sweep: &Sweep, turn: Turn, more_options: &[&str], interrupted: &AtomicBool) -> io::Result<Self> {
        let (scratch, program) = (tempfile::tempdir()?, std::env::current_exe()?);
        let [stats, errors, profile] = ["stats", "errors", "profile"].map(|name| scratch.path().join(name));
        let (mut command, slowdown) = match (turn.round, &sweep.cachegrind) {
            (Round::Cachegrind, Some(cachegrind)) => (cachegrind.command(&program, &profile), Cachegrind::SLOWDOWN),
            (Round::Forecast, _) => (Command::new(program), RECORDING_SLOWDOWN),
            _ => (Command::new(program), 1),
        };
        let limit = sweep.timeout.saturating_mul(slowdown);
        command.args(["info", "--quiet", &format!("--stop-after={}", limit.as_secs_f64()), "--stats"]).arg(&stats);
        for (name, value) in sweep.options(turn) {
            let mut option = std::ffi::OsString::from(format!("--{name}"));
            option.extend(value.iter().flat_map(|value| ["=".as_ref(), value.as_os_str()]));
            command.arg(option);
        }
        command.args(more_options).arg("--").arg(&sweep.input(turn.combination).file);
        let started = Instant::now();
        // Standard input stays, for a pattern that is named `/dev/stdin`.
        let mut child = command.stdout(Stdio::null()).stderr(File::create(&errors)?).spawn()?;
        let ending = loop {
            match child.try_wait()? {
                Some(status) if status.success() => break Ending::Finished,
                Some(status) => {
                    let said = String::from_utf8_lossy(&fs::read(errors)?).into_owned();
                    let said = said.lines().find_map(|line| line.strip_prefix("lifeleap: "));
                    let has_stopped =
                        said == Some(&lifeleap::Error::Interrupted.to_string()) && started.elapsed() > limit;
                    let cause = said.map_or_else(|| status.to_string(), String::from);
                    break if has_stopped { Ending::TimedOut(limit) } else { Ending::Failed(cause) };
                }
                None if started.elapsed().saturating_sub(GRACE) / 2 > limit || interrupted.load(Ordering::Relaxed) => {
                    child.kill().and_then(|()| child.wait())?;
                    break Ending::TimedOut(limit);
                }
                None => std::thread::sleep(POLL),
            }
        };
        let read_report = || Ok::<Report, io::Error>(serde_json::from_slice(&fs::read(stats)?)?);
        let report = match ending {
            Ending::Finished => Some(read_report()?),
            Ending::TimedOut(_) => read_report().ok(),
            Ending::Failed(_) => None,
        };
        let profile =
            fs::read_to_string(profile).ok().filter(|_| report.is_some()).and_then(|text| Profile::parse(&text));
        Ok(Self { turn, ending, report, profile, startup_misses: None })
    }

    pub fn is_timed(&self) -> bool {
        matches!(self.turn.round, Round::Timed(_))
    }

    /// Its report, if it finished.
    pub fn finished(&self) -> Option<&Report> {
        self.report.as_ref().filter(|_| self.ending == Ending::Finished)
    }

    /// In cachegrind's first (0) or last (1) cache, without those of the start-up.
    pub fn simulated_misses_per_lookup(&self, cache: usize) -> Option<f64> {
        let misses = self.profile.as_ref()?.misses[cache].saturating_sub(self.startup_misses?[cache]);
        self.report.as_ref()?.per_lookup(misses as f64)
    }
}
