//! The options that say how a run uses the machine, and the one that reports on it.

use super::process::catch_interrupts;
use super::values::{memory_size, one_of};
use crate::experiment::Meter;
use anyhow::{Context, Result};
use lifeleap::stats::Stats;
use lifeleap::{Engine, GcPolicy, Isa, NodeHasher, NodeTable, Settings, write_atomically};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub const ISA_VARIABLE: &str = "LIFELEAP_ISA";

const SWITCH: &[(&str, bool)] = &[("on", true), ("off", false)];

/// No knob changes a result, and `sweep` can vary each.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Engine options", about = None, long_about = None)]
pub struct Knobs {
    /// Which engine steps the cells; the result is the same [default: auto]
    #[arg(long, value_parser = one_of(Engine::NAMES))]
    engine: Option<Engine>,
    /// The most threads to use [default: every core, but one for hashlife and streamlife under --stats or sweep]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The most memory to use, such as 512MiB or 4GB [default: 3/4 of what is available]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    max_memory: Option<u64>,
    /// Which memoised results survive a garbage collection [default: keep-useful]
    #[arg(long, value_name = "POLICY", value_parser = one_of(GcPolicy::NAMES))]
    gc: Option<GcPolicy>,
    /// Hashlife jumps at most 2^K generations at once
    #[arg(long, value_name = "K")]
    max_jump: Option<u32>,
    /// The hash function of the node tables [default: ahash]
    #[arg(long, value_parser = one_of(NodeHasher::NAMES))]
    hasher: Option<NodeHasher>,
    /// The kind of table in which Hashlife finds its nodes [default: lock-free]
    #[arg(long, value_name = "KIND", value_parser = one_of(NodeTable::NAMES))]
    table: Option<NodeTable>,
    /// Whether to ask for huge pages for the node store [default: on]
    #[arg(long, value_name = "SWITCH", value_parser = one_of(SWITCH))]
    huge_pages: Option<bool>,
    /// The best instruction set to use [default: the best that the processor has]
    #[arg(long, env = ISA_VARIABLE, value_parser = one_of(Isa::NAMES))]
    isa: Option<Isa>,
}

/// The defaults, but for the memory.
pub fn limited_settings(max_memory: Option<u64>) -> Settings {
    super::process::share_one_heap(max_memory.is_some());
    let mut settings = Settings::default();
    settings.max_memory = max_memory;
    settings
}

impl Knobs {
    pub fn settings(&self) -> Settings {
        let mut settings = limited_settings(self.max_memory);
        settings.engine = self.engine.unwrap_or(settings.engine);
        settings.threads = self.threads;
        settings.gc = self.gc.unwrap_or(settings.gc);
        settings.max_jump = self.max_jump;
        settings.hasher = self.hasher.unwrap_or(settings.hasher);
        settings.table = self.table.unwrap_or(settings.table);
        settings.huge_pages = self.huge_pages.unwrap_or(settings.huge_pages);
        settings.isa = self.isa.unwrap_or(settings.isa);
        settings
    }
}

/// What every command that simulates takes.
#[derive(clap::Args, Default)]
#[command(about = None, long_about = None)]
pub struct RunOptions {
    /// Show no progress bar and no warnings
    #[arg(long, short)]
    pub quiet: bool,
    /// Write what the run did and cost, as JSON; - prints a summary on standard error
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    #[command(flatten)]
    knobs: Knobs,
}

/// A run that has started.
pub struct Session<'a> {
    pub settings: Settings,
    pub interrupts: Arc<AtomicBool>,
    /// Where the statistics go, if they are wanted.
    report: Option<(&'a Path, Meter)>,
}

impl RunOptions {
    /// The statistics must replace neither the `input` nor the `result`.
    pub fn start(&self, input: &Path, result: Option<&Path>) -> Result<Session<'_>> {
        let (mut settings, interrupts) = (self.knobs.settings(), Arc::<AtomicBool>::default());
        (settings.record_stats, settings.interrupt) = (self.stats.is_some(), Arc::clone(&interrupts).into());
        if let Some(path) = self.stats.as_ref().filter(|path| path.as_os_str() != "-") {
            super::clash::check(path, input, result)?;
            super::output::check_writable(path)?;
        }
        Ok(Session { settings, interrupts, report: self.stats.as_deref().map(|path| (path, Meter::start())) })
    }
}

impl Session<'_> {
    /// From now on a signal stops the run tidily, if it `has_a_file` to write or there are statistics to give.
    pub fn catch_interrupts(&self, has_a_file: bool) -> std::io::Result<()> {
        if has_a_file || self.report.is_some() { catch_interrupts(&self.interrupts) } else { Ok(()) }
    }

    /// Reports on a run, even one that failed. `subject` gives its statistics, and the fingerprint of its last state.
    pub fn finish(self, outcome: Result<()>, subject: impl FnOnce() -> (Stats, Option<u64>)) -> Result<()> {
        let Some((path, meter)) = self.report else { return outcome };
        let report = meter.stop(subject);
        let written = if path.as_os_str() == "-" {
            write!(std::io::stderr(), "{report}")
        } else {
            write_atomically(path, |out| {
                serde_json::to_writer_pretty(&mut *out, &report).map_err(Into::into).and_then(|()| writeln!(out))
            })
        };
        outcome.and(written.with_context(|| format!("cannot write {}", path.display())))
    }
}
