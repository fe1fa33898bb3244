//! The options of `lifeleap run`, and the checks that they fit together.

use super::motion::MotionOptions;
use crate::cli::options::input::InputOptions;
use crate::cli::options::output::{OutputFormat, OutputOptions};
use crate::cli::options::reports::RunOptions;
use crate::cli::options::reshape::ReshapeOptions;
use crate::cli::options::schedule::{FrameCursor, ScheduleOptions};
use crate::cli::options::values::duration;
use crate::cli::support::failure::bad_input;
use anyhow::Result;
use lifeleap::Pattern;
use std::io::{IsTerminal, stdout};
use std::time::Duration;

/// Advance a pattern or a world, and write it in any format
#[derive(clap::Args)]
#[group(skip)]
#[command(mut_group("end", |end| end.arg("loops").required(true)))]
#[command(after_help = "Examples:
  lifeleap run examples/gosper-gun.rle --steps 10^100 -o far.mc
  lifeleap run examples/gosper-gun.rle --loop --margin 4 --grid --theme light -o gun.gif
  lifeleap run examples/acorn.rle --steps 5206 --fit core --trail history --caption -o acorn.png
  lifeleap run examples/gosper-gun.rle --steps 10^100 --crop 0,0,100,100 --transform rcw
  lifeleap run xq4_153 --steps 0 --format cells")]
pub struct Arguments {
    #[command(flatten)]
    pub(super) input: InputOptions,
    #[command(flatten)]
    pub(super) schedule: ScheduleOptions,
    #[command(flatten)]
    pub(super) reshape: ReshapeOptions,
    /// Also save to OUT this often, such as 30s, 10m or 2h; --to on that file resumes the run
    #[arg(long, value_name = "INTERVAL", value_parser = duration, requires = "path", conflicts_with_all = ["every", "at"])]
    pub(super) checkpoint: Option<Duration>,
    #[command(flatten)]
    pub(super) options: RunOptions,
    #[command(flatten)]
    pub(super) output: OutputOptions,
    #[command(flatten)]
    pub(super) motion: MotionOptions,
}

impl Arguments {
    /// Fails if the options contradict each other or do not suit `pattern`, so that no run is made in vain.
    pub(super) fn check(&self, pattern: &Pattern) -> Result<()> {
        let Self { input, schedule, checkpoint, output, motion, .. } = self;
        let (format, to_file) = (output.format_for(pattern), output.name().is_some());
        if motion.is_any_given() && !format.is_picture() {
            return Err(bad_input("--trail, --follow and --loop are only for pictures; write .png or .gif"));
        }
        let has_many_frames = schedule.has_many_frames() || motion.loops.is_some();
        if has_many_frames && to_file && !self.is_animation(pattern) && !output.is_numbered() {
            return Err(bad_input(
                "with --every, --at or --loop, the output file must be a GIF or have {} in its name, as in 'gen{}.rle'",
            ));
        }
        if checkpoint.is_some() && !(to_file && format.can_resume()) {
            return Err(bad_input(
                "a checkpoint needs a file in a format that keeps the generation, such as mc or rle",
            ));
        }
        output.check(pattern, Some(&input.file)).and_then(|()| motion.check(pattern))
    }

    /// Returns whether all the frames go into one GIF.
    pub(super) fn is_animation(&self, pattern: &Pattern) -> bool {
        self.output.format_for(pattern) == OutputFormat::Gif
            && (self.schedule.is_series() || self.motion.loops.is_some())
            && !self.output.is_numbered()
    }

    /// Starts a run of `pattern` on `schedule`. It has no progress bar if its frames are printed on the terminal.
    pub(super) fn start<'a>(&self, pattern: &'a mut Pattern, schedule: &ScheduleOptions) -> Result<FrameCursor<'a>> {
        let fills_terminal = schedule.is_series() && self.output.name().is_none() && stdout().is_terminal();
        schedule.start(pattern, self.options.quiet || fills_terminal)
    }
}
