//! Running each combination of knobs in a process of its own, so that none inherits another's memory.

use super::report::Report;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// About how many times slower a run is under cachegrind. Its time limit grows to match.
const CACHEGRIND_SLOWDOWN: u32 = 50;
const POLL: Duration = Duration::from_millis(5);

#[derive(Clone)]
pub struct Varied {
    pub knob: String,
    pub values: Vec<String>,
}

pub struct Sweep {
    pub file: PathBuf,
    /// The options that every run gets.
    pub options: Vec<OsString>,
    pub varied: Vec<Varied>,
    pub timeout: Duration,
}

/// One run's place in a sweep.
#[derive(Clone, Copy)]
pub struct Turn {
    pub combination: usize,
    /// Counted from 1. `None` is the run under cachegrind, whose time means nothing.
    pub round: Option<u16>,
}

pub struct Trial {
    pub turn: Turn,
    /// Or why there is none.
    pub report: Result<Report, String>,
    /// Simulated misses of data in the first-level and the last-level cache.
    pub simulated_misses: Option<[u64; 2]>,
}

impl Trial {
    /// Whether all the runs that finished did so with the same cells.
    pub fn all_agree(trials: &[Self]) -> bool {
        let mut fingerprints =
            trials.iter().filter_map(|trial| trial.report.as_ref().ok()).map(|report| &report.fingerprint);
        fingerprints.next().is_none_or(|first| fingerprints.all(|other| other == first))
    }
}

impl Sweep {
    pub fn has_valgrind() -> bool {
        Command::new("valgrind").arg("--version").output().is_ok()
    }

    pub fn combinations(&self) -> usize {
        self.varied.iter().map(|varied| varied.values.len()).product()
    }

    /// The value of each knob in a combination. The first knob changes fastest.
    pub fn values(&self, mut combination: usize) -> Vec<&str> {
        let mut values = Vec::new();
        for varied in &self.varied {
            values.push(&*varied.values[combination % varied.values.len()]);
            combination /= varied.values.len();
        }
        values
    }

    /// Each round runs every combination once, every other one backwards, so that a slow spell hits them all alike.
    pub fn order(&self, repeat: u16, cachegrind: bool) -> Vec<Turn> {
        let count = self.combinations();
        let turns = |round: Option<u16>| {
            let is_backwards = round.is_some_and(|round| round % 2 == 0);
            (0..count)
                .map(move |place| Turn { combination: if is_backwards { count - 1 - place } else { place }, round })
        };
        (1..=repeat).map(Some).chain(cachegrind.then_some(None)).flat_map(turns).collect()
    }

    pub fn run(&self, turn: Turn, interrupted: &AtomicBool) -> io::Result<Trial> {
        let scratch = tempfile::tempdir()?;
        let [stats, errors, profile] = ["stats", "errors", "profile"].map(|name| scratch.path().join(name));
        let (mut command, limit) = match turn.round {
            Some(_) => (Command::new(std::env::current_exe()?), self.timeout),
            None => (cachegrind(&profile)?, self.timeout.saturating_mul(CACHEGRIND_SLOWDOWN)),
        };
        let knobs = self
            .varied
            .iter()
            .zip(self.values(turn.combination))
            .map(|(varied, value)| format!("--{}={value}", varied.knob));
        command
            .args(["info", "--quiet", "--stats"])
            .arg(&stats)
            .args(&self.options)
            .args(knobs)
            .arg("--")
            .arg(&self.file);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&errors)?).spawn()?;
        let started = Instant::now();
        let report = loop {
            match child.try_wait()? {
                Some(status) if status.success() => {
                    break serde_json::from_slice(&fs::read(stats)?).map_err(|error| error.to_string());
                }
                Some(status) => {
                    let said = fs::read_to_string(errors)?;
                    let said = said.lines().find_map(|line| line.strip_prefix("lifeleap: "));
                    break Err(format!("failed: {}", said.map_or_else(|| status.to_string(), String::from)));
                }
                None if started.elapsed() > limit || interrupted.load(Ordering::Relaxed) => {
                    child.kill().and_then(|()| child.wait())?;
                    break Err(format!("timed out after {limit:?}"));
                }
                None => std::thread::sleep(POLL),
            }
        };
        let profile = fs::read_to_string(profile).ok().filter(|_| report.is_ok());
        Ok(Trial { turn, report, simulated_misses: profile.as_deref().and_then(data_misses) })
    }
}

fn cachegrind(profile: &Path) -> io::Result<Command> {
    let (mut command, mut option) = (Command::new("valgrind"), OsString::from("--cachegrind-out-file="));
    option.push(profile);
    command.args(["--quiet", "--tool=cachegrind", "--cache-sim=yes"]).arg(option).arg(std::env::current_exe()?);
    Ok(command)
}

/// Reads the totals from cachegrind's file, in which one line names the events and another counts them.
fn data_misses(profile: &str) -> Option<[u64; 2]> {
    let line = |start| profile.lines().find_map(|line| line.strip_prefix(start)).map(str::split_whitespace);
    let count = |wanted: &str| {
        line("events:")?.zip(line("summary:")?).find(|&(event, _)| event == wanted)?.1.parse::<u64>().ok()
    };
    Some([count("D1mr")? + count("D1mw")?, count("DLmr")? + count("DLmw")?])
}

#[test]
fn cachegrind_totals_add_reads_and_writes() {
    let profile = "events: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw\n1 2 3\nsummary: 900 1 1 500 40 7 300 20 2\n";
    assert_eq!(data_misses(profile), Some([60, 9]));
}
