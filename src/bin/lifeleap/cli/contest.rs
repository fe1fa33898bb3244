//! `lifeleap < in`: the contest job.

use super::failure::{bad_input, in_file};
use super::output::{raw_stdout, writing};
use super::progress::Progress;
use super::session::{RunOptions, Subject};
use super::values::one_of;
use anyhow::Result;
use clap::CommandFactory;
use lifeleap::contest::{Frames, Job};
use std::io::{IsTerminal, stdin};

const SCHEDULES: &[(&str, Frames)] = &[("offset", Frames::Offset), ("multiples", Frames::Multiples)];

#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Arguments {
    /// Print steps 1, 1+m, 1+2m, ... (offset) or 1, m, 2m, ... (multiples); both end with n
    #[arg(long, default_value = "offset", value_parser = one_of(SCHEDULES))]
    schedule: Frames,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(Arguments { schedule, options }: &Arguments) -> Result<()> {
    if stdin().is_terminal() {
        eprintln!("{}", super::Arguments::command().render_help());
        return Err(bad_input("there is no input: redirect a contest job to standard input, or name a command"));
    }
    let mut session = options.start("-".as_ref(), None)?;
    let mut job = Job::read(stdin(), &session.settings).map_err(|error| in_file("stdin", error))?;
    session.begin(false)?;
    job.set_frames(*schedule);
    let output = raw_stdout()?;
    job.prepare(&output);
    let (mut progress, steps) = (Progress::new(options.quiet || output.is_terminal()), job.steps());
    let outcome = job.run(output, |done| progress.update(|| done as f64 / steps as f64));
    drop(progress);
    session.finish(writing("the frames", outcome), Subject::Job(&job))?;
    super::process::leave_driver_behind(0);
    Ok(())
}
