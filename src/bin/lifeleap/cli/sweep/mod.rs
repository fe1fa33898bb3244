//! `lifeleap sweep`: one run under many settings.

mod plan;
mod ranges;
mod vary;

use super::failure::say;
use super::knobs::Knobs;
use super::output::{print, writing};
use super::process::catch_interrupts;
use super::progress::Progress;
use super::refuge::write_report;
use super::source::Overrides;
use super::values::{duration, steps};
use crate::experiment::{Geometry, Results, Trial, draw_plots, write_rows, write_table};
use anyhow::{Context, Result, bail, ensure};
use clap::ArgMatches;
use lifeleap::{BigUint, Error, write_atomically};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// The rows are written again after a run only if they would take no more than one part in so many of the time.
const WRITING_SHARE: u32 = 10;

/// Time one run under every combination of some settings
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap sweep examples/acorn.rle --steps 2^20 --engine hashlife \\
      --vary max-memory=256KiB..4MiB --vary gc=drop-all,keep-useful --reuse -o rows.csv --plots plots
  lifeleap sweep examples/acorn.rle --steps 2^20 --ablate")]
pub struct Arguments {
    /// A pattern, contest input or world, or an apgcode; unless the pattern is varied
    file: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    /// Advance this many generations in each run, unless the steps are varied
    #[arg(long, value_name = "N", value_parser = steps)]
    steps: Option<BigUint>,
    /// pattern, steps, rule or an engine option, and its values: gc=drop-all,keep-live, or a range such as
    /// max-memory=1MiB..64MiB, steps=1e3..1e6:x10 or batch=16..64:+16. The first is the plots' x axis
    #[arg(long, value_name = "KNOB=A,B,...")]
    vary: Vec<String>,
    /// Try each value by itself, beside a run with none; with no --vary, turn off each of Hashlife's tricks
    #[arg(long)]
    ablate: bool,
    /// Add a run with no cap that forecasts the misses under any
    #[arg(long)]
    reuse: bool,
    /// Runs of each combination
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// The time limit of each run; the forecast has 3 times as long, and cachegrind 50
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "60s")]
    timeout: Duration,
    /// Write a row for each run as it ends: JSON if the name ends in .json, else CSV; - prints CSV in place of the table
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Draw SVG plots in this directory
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// Add a run of each combination under valgrind, for simulated cache misses
    #[arg(long)]
    cachegrind: bool,
    /// Its first-level cache of data, such as 32KiB or 48KiB,12,64 [default: like the machine's]
    #[arg(long, value_name = "SIZE[,WAYS[,LINE]]", requires = "cachegrind")]
    l1: Option<Geometry>,
    /// Its last-level cache [default: like the machine's]
    #[arg(long, value_name = "SIZE[,WAYS[,LINE]]", requires = "cachegrind")]
    ll: Option<Geometry>,
    /// Show no progress bar and no warnings
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    knobs: Knobs,
}

pub fn run(arguments: &Arguments, matches: &ArgMatches) -> Result<()> {
    let sweep = arguments.plan(matches)?;
    let (interrupts, mut trials, mut next_writing) = (Arc::default(), Vec::new(), Instant::now());
    let mut has_warned = false;
    catch_interrupts(&interrupts)?;
    let (order, mut progress) = (sweep.order(arguments.repeat, arguments.reuse), Progress::new(arguments.quiet));
    for &turn in &order {
        let trial = Trial::run(&sweep, turn, &interrupts).context("cannot make a run")?;
        if interrupts.load(Ordering::Relaxed) {
            break;
        }
        trials.push(trial);
        let now = Instant::now();
        if now >= next_writing {
            // The rows are all written again each time, so a failure now loses nothing yet.
            let saved = arguments.rows_file().map(|path| {
                writing(
                    &path.to_string_lossy(),
                    write_atomically(path, |out| write_rows(out, &sweep, &trials, is_json(path))),
                )
            });
            if let Some(Err(error)) = saved.filter(|saved| saved.is_err() && !std::mem::replace(&mut has_warned, true))
            {
                say(&format!("warning: {error:#}; the sweep goes on"));
            }
            next_writing = now + now.elapsed() * WRITING_SHARE;
        }
        progress.update(|| trials.len() as f64 / order.len() as f64);
    }
    drop(progress);
    let saved = arguments.rows_file().filter(|_| !trials.is_empty()).map_or(Ok(()), |path| {
        let extension = if is_json(path) { "json" } else { "csv" };
        write_report(path, extension, |out| Ok(write_rows(out, &sweep, &trials, is_json(path))?))
    });
    let (results, is_whole) = (Results::new(&sweep, &trials), trials.len() == order.len());
    let plots = arguments.plots.as_ref().filter(|_| is_whole || results.finished_count() > 0);
    let drawn =
        plots.map_or(Ok(()), |directory| writing(&directory.to_string_lossy(), draw_plots(directory, &results)));
    if arguments.output.is_some() && arguments.rows_file().is_none() {
        print(|out| Ok(write_rows(out, &sweep, &trials, false)?))?;
    } else {
        print(|out| Ok(write_table(out, &results)?))?;
    }
    saved.and(drawn)?;
    if !results.all_agree() {
        bail!("the runs ended with different patterns, which is a fault in lifeleap");
    }
    if !is_whole {
        return Err(Error::Interrupted.into());
    }
    ensure!(!results.all_failed(), "every run failed");
    Ok(())
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

impl Arguments {
    fn rows_file(&self) -> Option<&PathBuf> {
        self.output.as_ref().filter(|path| path.as_os_str() != "-")
    }
}
