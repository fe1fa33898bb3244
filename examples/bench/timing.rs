//! Times whole processes by the wall clock.

use crate::Outcome;
use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// A program is run again until it has taken this long in all, and its best time counts.
const BUDGET: Duration = Duration::from_secs(3);
const MOST_RUNS: usize = 5;
/// The time after which a run is stopped.
const LIMIT: Duration = Duration::from_secs(15);

pub struct Timing {
    /// The time that the run took, or `None` if it was stopped at the limit.
    pub seconds: Option<f64>,
    /// The most memory that the run was seen to use. It is sampled, and only on Linux, so a very short run has none.
    pub peak_mib: Option<u64>,
}

impl fmt::Display for Timing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.seconds.map_or(format!(">{}", LIMIT.as_secs()), |seconds| format!("{seconds:.3}")))
    }
}

/// Returns the path of the command that `./build.sh` has built.
pub fn lifeleap() -> Outcome<PathBuf> {
    let path = std::env::current_exe()?.with_file_name("../lifeleap").with_extension(std::env::consts::EXE_EXTENSION);
    if path.exists() { Ok(path) } else { Err("run ./build.sh first, and this with --release".into()) }
}

/// Returns whether `program` can be started and, if there are any `arguments`, whether it succeeds with them.
pub fn is_installed(program: &str, arguments: &[&str]) -> bool {
    Command::new(program).args(arguments).output().is_ok_and(|output| arguments.is_empty() || output.status.success())
}

/// Runs `command` a few times, reading from `input` and writing to `output`. Returns its best time and its highest
/// peak.
pub fn time_best(command: &mut Command, input: &Path, output: &Path) -> Outcome<Timing> {
    let (started, mut runs) = (Instant::now(), Vec::new());
    while runs.is_empty() || (runs.len() < MOST_RUNS && started.elapsed() < BUDGET) {
        runs.push(time_once(
            command.stdin(File::open(input)?).stdout(File::create(output)?).stderr(Stdio::null()),
            LIMIT,
        )?);
    }
    let seconds = runs.iter().filter_map(|run| run.seconds).reduce(f64::min);
    Ok(Timing { seconds, peak_mib: runs.iter().filter_map(|run| run.peak_mib).max() })
}

/// Runs `command` once, and stops it if it takes longer than `limit`.
pub fn time_once(command: &mut Command, limit: Duration) -> Outcome<Timing> {
    let started = Instant::now();
    let mut child = command.spawn()?;
    let (id, (finished, signal)) = (child.id(), channel::<()>());
    let watcher = std::thread::spawn(move || {
        let mut peak = None;
        while signal.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout) {
            let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
            peak = peak.max(
                status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next()?.parse::<u64>().ok()),
            );
        }
        peak.map(|kilobytes| kilobytes >> 10)
    });
    let seconds = loop {
        match child.try_wait()? {
            Some(status) if status.success() => break Some(started.elapsed().as_secs_f64()),
            Some(status) => return Err(format!("{command:?} failed: {status}").into()),
            None if started.elapsed() > limit => break child.kill().and_then(|()| child.wait()).map(|_| None)?,
            // This keeps the error of polling under one percent.
            None => std::thread::sleep(started.elapsed() / 200),
        }
    };
    drop(finished);
    Ok(Timing { seconds, peak_mib: watcher.join().unwrap_or_default() })
}
