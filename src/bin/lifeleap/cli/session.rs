//! What every command that simulates shares: its options, its signals, and the reports on it.

use super::failure::{bad_input, say};
use super::knobs::Knobs;
use super::output::{check_writable, writing};
use super::process::catch_interrupts;
use super::refuge::write_report;
use super::values::duration;
use crate::experiment::Meter;
use anyhow::Result;
use lifeleap::contest::Job;
use lifeleap::stats::Stats;
use lifeleap::{Engine, Pattern, Settings};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

#[derive(clap::Args, Default)]
#[command(about = None, long_about = None)]
pub struct RunOptions {
    /// Show no progress bar and no warnings
    #[arg(long, short)]
    pub quiet: bool,
    /// Write what the run did and cost, as JSON; - prints a summary on standard error
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Run on Hashlife, and add to the statistics how its RESULTs were reused, and the misses under any memory cap
    #[arg(long)]
    reuse: bool,
    /// Run on Hashlife, and write each look-up of a RESULT as CSV; .gz compresses
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// How a sweep ends a run so that it still reports
    #[arg(long, hide = true, value_parser = duration)]
    stop_after: Option<Duration>,
    #[command(flatten)]
    knobs: Knobs,
}

/// A run that has started.
pub struct Session<'a> {
    pub settings: Settings,
    pub interrupts: Arc<AtomicBool>,
    options: &'a RunOptions,
    /// Where the statistics go, if they are wanted.
    report: Option<(&'a Path, Meter)>,
}

/// What was run.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    LastState(&'a Pattern),
    /// A pattern that is back where it began.
    Searched(&'a Pattern),
    Job(&'a Job),
}

impl RunOptions {
    /// The files that are written when the run is over.
    pub fn reports(&self) -> impl Iterator<Item = &Path> {
        self.stats.iter().chain(&self.trace).map(PathBuf::as_path)
    }

    /// No report may replace the `input`, the `result` or the other.
    pub fn start(&self, input: &Path, result: Option<&Path>) -> Result<Session<'_>> {
        let (mut settings, interrupts) = (self.knobs.settings(), Arc::<AtomicBool>::default());
        let stats = self.stats.as_deref().or(self.reuse.then_some(Path::new("-")));
        (settings.record_stats, settings.interrupt) = (stats.is_some(), Arc::clone(&interrupts).into());
        settings.record_reuse = self.reuse || self.trace.is_some();
        if settings.record_reuse {
            check_engine_has_reuse(settings.engine)?;
        }
        if self.trace.as_ref().is_some_and(|path| path.as_os_str() == "-") {
            return Err(bad_input("a trace needs a file or a pipe of its own, and not standard output"));
        }
        let stats_file = stats.filter(|path| path.as_os_str() != "-");
        for path in stats_file.into_iter().chain(self.trace.as_deref()) {
            super::clash::check(path, input, result)?;
            check_writable(path)?;
        }
        let files = [stats_file, self.trace.as_deref()].map(|path| path.and_then(lifeleap::replaced_file));
        if files[0].is_some() && files[0] == files[1] {
            return Err(bad_input("--stats and --trace name the same file"));
        }
        Ok(Session { settings, interrupts, options: self, report: stats.map(|path| (path, Meter::start())) })
    }
}

pub fn check_engine_has_reuse(engine: Engine) -> Result<()> {
    match engine {
        Engine::Auto | Engine::Hashlife => Ok(()),
        _ => Err(bad_input("only Hashlife's look-ups can be recorded, so leave out --engine")),
    }
}

impl Session<'_> {
    /// Records that the input has been read. From now on a signal stops the run tidily, if it `has_a_file` to write or
    /// there is a report to give.
    pub fn begin(&mut self, has_a_file: bool) -> std::io::Result<()> {
        self.report.iter_mut().for_each(|(_, meter)| meter.end_startup());
        self.options.stop_after.into_iter().for_each(|delay| self.settings.interrupt.trigger_after(delay));
        let has_a_report = self.report.is_some() || self.options.trace.is_some();
        if has_a_file || has_a_report { catch_interrupts(&self.interrupts) } else { Ok(()) }
    }

    /// Reports on a run, even one that failed.
    pub fn finish(self, outcome: Result<()>, subject: Subject) -> Result<()> {
        let reported = self.report.map_or(Ok(()), |(path, meter)| {
            let report = meter.stop(|| subject.stats_and_fingerprint());
            if path.as_os_str() == "-" {
                return writing("the statistics", write!(std::io::stderr(), "{report}"));
            }
            write_report(path, "json", |out| {
                serde_json::to_writer_pretty(&mut *out, &report).map_err(std::io::Error::from)?;
                Ok(writeln!(out)?)
            })
        });
        let traced = self.options.trace.as_ref().map_or(Ok(()), |path| {
            if self.interrupts.load(Ordering::Relaxed) && !self.options.quiet {
                say("writing the trace so far; another Ctrl-C gives it up");
            }
            write_report(path, "csv", |out| Ok(subject.write_trace(out)?))
        });
        outcome.and(reported).and(traced)
    }
}

impl Subject<'_> {
    fn stats_and_fingerprint(self) -> (Stats, Option<u64>) {
        match self {
            Self::LastState(pattern) => (pattern.stats(), Some(pattern.fingerprint())),
            Self::Searched(pattern) => (pattern.stats(), None),
            Self::Job(job) => (job.stats(), None),
        }
    }

    fn write_trace(self, out: &mut dyn Write) -> lifeleap::Result<()> {
        match self {
            Self::LastState(pattern) | Self::Searched(pattern) => pattern.write_trace(out),
            Self::Job(job) => job.write_trace(out),
        }
    }
}
