//! `lifeleap sweep`: times one run under many settings.
//!
//! This folder turns the arguments into a `SweepPlan`, and makes the plan's runs. What a plan is, how a run is measured
//! and how the results are shown are all in `crate::experiment`. Read this file first.
//!
//! | file | job |
//! |---|---|
//! | `arguments` | the command's options |
//! | `planning` | checks the arguments, and makes the plan |
//! | `vary` | parses one `--vary` |
//! | `ranges` | expands a range such as `1MiB..64MiB` into its values |

mod arguments;
mod planning;
mod ranges;
mod vary;

pub use arguments::Arguments;

use crate::cli::support::failure::say;
use crate::cli::support::fallback::write_report;
use crate::cli::support::process::catch_interrupts;
use crate::cli::support::progress::Progress;
use crate::cli::support::streams::{explain_write_error, print};
use crate::experiment::{MeasuredRun, PlannedRun, Results, SweepPlan, draw_plots, write_rows, write_table};
use anyhow::{Context, Result, bail, ensure};
use clap::ArgMatches;
use lifeleap::{Error, write_atomically};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

/// After the file of rows has been written, it is left alone for this many times as long as that took. So a sweep of
/// many short runs spends little of its time on writing.
const WRITING_SHARE: u32 = 10;

/// Makes the sweep, and writes its rows, plots and table. `matches` holds the arguments as they were typed.
pub fn run(arguments: &Arguments, matches: &ArgMatches) -> Result<()> {
    let plan = arguments.plan(matches)?;
    let order = plan.order(arguments.repeat, arguments.reuse);
    let runs = measure_runs(arguments, &plan, &order)?;
    let saved = arguments.rows_file().filter(|_| !runs.is_empty()).map_or(Ok(()), |path| {
        let extension = if is_json(path) { "json" } else { "csv" };
        write_report(path, extension, |out| Ok(write_rows(out, &plan, &runs, is_json(path))?))
    });
    let (results, is_whole) = (Results::new(&plan, &runs), runs.len() == order.len());
    let plots = arguments.plots.as_ref().filter(|_| is_whole || results.finished_count() > 0);
    let drawn = plots
        .map_or(Ok(()), |directory| explain_write_error(&directory.to_string_lossy(), draw_plots(directory, &results)));
    if arguments.output.is_some() && arguments.rows_file().is_none() {
        print(|out| Ok(write_rows(out, &plan, &runs, false)?))?;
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

/// Makes the runs of `order`, or as many as finish before an interrupt. The file of rows is kept up to date meanwhile,
/// so that even a sweep that is killed leaves its results.
fn measure_runs(arguments: &Arguments, plan: &SweepPlan, order: &[PlannedRun]) -> Result<Vec<MeasuredRun>> {
    let interrupted = Arc::default();
    catch_interrupts(&interrupted)?;
    let (mut runs, mut progress) = (Vec::new(), Progress::new(arguments.quiet));
    let (mut next_writing, mut has_warned) = (Instant::now(), false);
    for &planned in order {
        let run = MeasuredRun::run(plan, planned, &interrupted).context("cannot make a run")?;
        if interrupted.load(Ordering::Relaxed) {
            break;
        }
        runs.push(run);
        let now = Instant::now();
        if let Some(path) = arguments.rows_file().filter(|_| now >= next_writing) {
            // The rows are all written again each time, so a failure here loses nothing yet.
            let saved = write_atomically(path, |out| write_rows(out, plan, &runs, is_json(path)));
            if let Err(error) = explain_write_error(&path.to_string_lossy(), saved)
                && !has_warned
            {
                say(&format!("warning: {error:#}; the sweep goes on"));
                has_warned = true;
            }
            next_writing = now + now.elapsed() * WRITING_SHARE;
        }
        progress.update(|| runs.len() as f64 / order.len() as f64);
    }
    Ok(runs)
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}
