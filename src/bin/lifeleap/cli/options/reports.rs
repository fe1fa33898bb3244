//! The options of every command that simulates, and the monitor that writes the reports which they ask for.
//!
//! A *report* is the statistics of `--stats` or the trace of `--trace`. A command calls [`RunOptions::monitor`] before
//! it reads its input, [`RunMonitor::start_running`] after that, and [`RunMonitor::finish`] at the end.

use super::knobs::Knobs;
use super::values::duration;
use crate::cli::support::failure::{bad_input, say};
use crate::cli::support::fallback::write_report;
use crate::cli::support::overwrite::check_overwrites_nothing;
use crate::cli::support::process::catch_interrupts;
use crate::cli::support::progress;
use crate::cli::support::streams::{check_writable, explain_write_error, is_standard_stream};
use crate::experiment::ResourceMeter;
use anyhow::Result;
use lifeleap::Observer;
use lifeleap::contest::Job;
use lifeleap::stats::Stats;
use lifeleap::{Engine, Pattern, Settings};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The options of every command that simulates.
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

/// Measures a run, lets signals stop it, and writes its reports.
pub struct RunMonitor<'a> {
    /// The settings with which the pattern must be loaded.
    pub settings: Settings,
    /// The flag that a signal sets, and that stops the run.
    interrupted: Arc<AtomicBool>,
    options: &'a RunOptions,
    /// Where the statistics go and what measures them, if they are wanted.
    report: Option<(&'a Path, ResourceMeter)>,
}

/// The pattern or the job that the reports are about.
#[derive(Clone, Copy)]
pub enum ReportSubject<'a> {
    /// A pattern that has been advanced. The statistics include a fingerprint of its cells.
    Advanced(&'a Pattern),
    /// A pattern that a search has put back where it began, so that a fingerprint would say nothing.
    Searched(&'a Pattern),
    Job(&'a Job),
}

impl RunOptions {
    /// Returns the files that are written when the run is over.
    pub fn report_files(&self) -> impl Iterator<Item = &Path> {
        self.stats.iter().chain(&self.trace).map(PathBuf::as_path)
    }

    /// Checks the options, and starts measuring. Fails if a report would replace the `input`, the `result` or the other
    /// report.
    pub fn monitor(&self, input: &Path, result: Option<&Path>) -> Result<RunMonitor<'_>> {
        let (mut settings, interrupted) = (self.knobs.settings(), Arc::<AtomicBool>::default());
        let stats = self.stats.as_deref().or(self.reuse.then_some(Path::new("-")));
        (settings.record_stats, settings.interrupt) = (stats.is_some(), Arc::clone(&interrupted).into());
        settings.observer = (!self.quiet).then(|| Observer::new(progress::observe));
        settings.record_reuse = self.reuse || self.trace.is_some();
        if settings.record_reuse {
            check_engine_has_reuse(settings.engine)?;
        }
        if self.trace.as_ref().is_some_and(|path| is_standard_stream(path)) {
            return Err(bad_input("a trace needs a file or a pipe of its own, and not standard output"));
        }
        let stats_file = stats.filter(|path| !is_standard_stream(path));
        for path in stats_file.into_iter().chain(self.trace.as_deref()) {
            check_overwrites_nothing(path, input, result)?;
            check_writable(path)?;
        }
        let files = [stats_file, self.trace.as_deref()].map(|path| path.and_then(lifeleap::replaced_file));
        if files[0].is_some() && files[0] == files[1] {
            return Err(bad_input("--stats and --trace name the same file"));
        }
        Ok(RunMonitor {
            settings,
            interrupted,
            options: self,
            report: stats.map(|path| (path, ResourceMeter::start())),
        })
    }
}

/// Fails unless `engine` can record its look-ups of RESULTs.
pub fn check_engine_has_reuse(engine: Engine) -> Result<()> {
    match engine {
        Engine::Auto | Engine::Hashlife => Ok(()),
        _ => Err(bad_input("only Hashlife's look-ups can be recorded, so leave out --engine")),
    }
}

impl RunMonitor<'_> {
    /// Records that the input has been read. From then on a signal stops the run tidily if there is something to write
    /// afterwards: a report, or an output file (`has_a_file`).
    pub fn start_running(&mut self, has_a_file: bool) -> std::io::Result<()> {
        self.report.iter_mut().for_each(|(_, meter)| meter.end_startup());
        self.options.stop_after.into_iter().for_each(|delay| self.settings.interrupt.trigger_after(delay));
        let has_a_report = self.report.is_some() || self.options.trace.is_some();
        if has_a_file || has_a_report { catch_interrupts(&self.interrupted) } else { Ok(()) }
    }

    /// Writes the reports, even if the run failed. Returns the error of `outcome`, or else any error in writing them.
    pub fn finish(self, outcome: Result<()>, subject: ReportSubject) -> Result<()> {
        let reported = self.report.map_or(Ok(()), |(path, meter)| {
            let report = meter.stop(|| subject.stats_and_fingerprint());
            if is_standard_stream(path) {
                return explain_write_error("the statistics", write!(std::io::stderr(), "{report}"));
            }
            write_report(path, "json", |out| {
                serde_json::to_writer_pretty(&mut *out, &report).map_err(std::io::Error::from)?;
                Ok(writeln!(out)?)
            })
        });
        let traced = self.options.trace.as_ref().map_or(Ok(()), |path| {
            if self.interrupted.load(Ordering::Relaxed) && !self.options.quiet {
                say("writing the trace so far; another Ctrl-C gives it up");
            }
            write_report(path, "csv", |out| Ok(subject.write_trace(out)?))
        });
        outcome.and(reported).and(traced)
    }
}

impl ReportSubject<'_> {
    fn stats_and_fingerprint(self) -> (Stats, Option<u64>) {
        match self {
            Self::Advanced(pattern) => (pattern.stats(), Some(pattern.fingerprint())),
            Self::Searched(pattern) => (pattern.stats(), None),
            Self::Job(job) => (job.stats(), None),
        }
    }

    fn write_trace(self, out: &mut dyn Write) -> lifeleap::Result<()> {
        match self {
            Self::Advanced(pattern) | Self::Searched(pattern) => pattern.write_trace(out),
            Self::Job(job) => job.write_trace(out),
        }
    }
}
