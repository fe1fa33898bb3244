//! `lifeleap run`: advances a pattern, and writes its frames as text or pictures.
//!
//! Most of this folder is there for two reasons. The pictures of a series must share one canvas, which has to be chosen
//! before the first is drawn. And a long run must not be lost because it was stopped, or because its file could not be
//! written. Read this file first, and then `write`.
//!
//! | file | job |
//! |---|---|
//! | `arguments` | the command's options, and the checks that they fit together |
//! | `write` | advances the pattern, and writes each frame |
//! | `rescue` | saves checkpoints, and the cells of a run that fails |
//! | `dry_run` | chooses a series' canvas, by making the run once without drawing |
//! | `looping` | chooses the frames and the canvas of `--loop` |
//! | `canvas` | collects the area that a canvas must show |
//! | `trail` | visits the generations between frames, for `--trail` |
//! | `motion` | the options `--trail`, `--follow` and `--loop` |

mod arguments;
mod canvas;
mod dry_run;
mod looping;
mod motion;
mod rescue;
mod trail;
mod write;

pub use arguments::Arguments;

use crate::cli::options::reports::ReportSubject;
use crate::cli::support::streams::hold_open;
use anyhow::Result;
use lifeleap::Pattern;
use write::write_frames;

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { input, options, output, .. } = arguments;
    let mut monitor = options.monitor(&input.file, output.name())?;
    let mut pattern = input.load(&monitor.settings, options.quiet)?;
    arguments.check(&pattern)?;
    let _pipe = output.name().and_then(hold_open);
    monitor.start_running(output.name().is_some())?;
    let outcome = advance_and_write(arguments, &mut pattern);
    monitor.finish(outcome, ReportSubject::Advanced(&pattern))
}

/// Chooses one canvas for all the frames if they need it, and then makes the run.
fn advance_and_write(arguments: &Arguments, pattern: &mut Pattern) -> Result<()> {
    let Arguments { schedule, output, motion, .. } = arguments;
    if motion.loops.is_some() {
        let (schedule, shared) = looping::find(arguments, pattern)?;
        write_frames(arguments, pattern, &schedule, Some(shared))
    } else if output.format_for(pattern).is_picture() && (schedule.is_series() || motion.is_any_given()) {
        let (shared, dry_outcome) = dry_run::shared_canvas(arguments, pattern)?;
        write_frames(arguments, pattern, schedule, Some(shared)).and(dry_outcome)
    } else {
        write_frames(arguments, pattern, schedule, None)
    }
}
