//! `lifeleap < in`: the contest job.

use crate::failure::{BadInput, in_file};
use crate::knobs::{Knobs, one_of};
use crate::output::raw_stdout;
use crate::progress::Progress;
use anyhow::Result;
use clap::CommandFactory;
use lifeleap::Error;
use lifeleap::contest::{Frames, Job};
use std::io::{IsTerminal, stdin};

const SCHEDULES: &[(&str, Frames)] = &[("offset", Frames::Offset), ("multiples", Frames::Multiples)];

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Print steps 1, 1+m, 1+2m, ... (offset) or 1, m, 2m, ... (multiples); both end with n
    #[arg(long, default_value = "offset", value_parser = one_of(SCHEDULES))]
    schedule: Frames,
    #[command(flatten)]
    knobs: Knobs,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if stdin().is_terminal() {
        eprintln!("{}", crate::Arguments::command().render_help());
        return Err(
            BadInput("there is no input: redirect a contest job to standard input, or name a command".into()).into()
        );
    }
    let mut job = Job::read(stdin(), &arguments.knobs.settings()).map_err(|error| in_file("stdin", error))?;
    job.set_frames(arguments.schedule);
    let output = raw_stdout()?;
    job.prepare(&output);
    let (mut progress, steps) = (Progress::new(arguments.knobs.quiet || output.is_terminal()), job.steps());
    job.run(output, |done| progress.update(|| done as f64 / steps as f64)).map_err(|error| match error {
        Error::Io(_) => anyhow::Error::new(error).context("cannot write the frames"),
        other => other.into(),
    })
}
