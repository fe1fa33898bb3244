//! `lifeleap < in`: reads a contest job from standard input, and prints its frames.

use crate::cli::options::reports::{ReportSubject, RunOptions};
use crate::cli::options::values::variant;
use crate::cli::support::failure::{bad_input, in_file};
use crate::cli::support::process::exit_without_gpu_cleanup;
use crate::cli::support::progress::Progress;
use crate::cli::support::streams::{explain_write_error, raw_stdout};
use anyhow::Result;
use lifeleap::contest::{Frames, Job};
use std::io::{IsTerminal, stdin};

#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Arguments {
    /// Print steps 1, 1+m, 1+2m, ... (offset) or 1, m, 2m, ... (multiples); both end with n
    #[arg(long, default_value = "offset", value_parser = variant::<Frames>())]
    schedule: Frames,
    #[command(flatten)]
    options: RunOptions,
}

/// Runs the job. `parser` builds the whole program's parser, and is called only if its help must be shown.
pub fn run(Arguments { schedule, options }: &Arguments, parser: fn() -> clap::Command) -> Result<()> {
    if stdin().is_terminal() {
        eprintln!("{}", parser().render_help());
        return Err(bad_input("there is no input: redirect a contest job to standard input, or name a command"));
    }
    let mut monitor = options.monitor("-".as_ref(), None)?;
    let mut job = Job::read(stdin(), &monitor.settings).map_err(|error| in_file("stdin", error))?;
    monitor.start_running(false)?;
    job.set_frames(*schedule);
    let output = raw_stdout()?;
    job.prepare(&output);
    let (mut progress, steps) = (Progress::new(options.quiet || output.is_terminal()), job.steps());
    let outcome = job.run(output, |done| progress.update(|| done as f64 / steps as f64));
    drop(progress);
    monitor.finish(explain_write_error("the frames", outcome), ReportSubject::Job(&job))?;
    exit_without_gpu_cleanup(0);
    Ok(())
}
