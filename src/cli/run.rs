//! `lifeleap run`: advance a pattern, and write it.

use super::failure::{bad_input, catch_interrupts};
use super::knobs::RunOptions;
use super::output::{Kind, Output};
use super::source::Source;
use super::span::{Journey, Span};
use super::values::duration;
use anyhow::{Result, anyhow};
use lifeleap::{Error, Format, Pattern, Rect, Stop};
use std::io::{IsTerminal, stdout};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

const WORTH_KEEPING: Duration = Duration::from_secs(5);

/// Advance a pattern or a world, and write it in any format
#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("end").args(["steps", "to"]).required(true))]
#[command(after_help = "Examples:
  lifeleap run examples/gosper-gun.rle --steps 10^100 -o far.mc
  lifeleap run examples/gosper-gun.rle --steps 120 --every 1 -o gun.gif
  lifeleap run xq4_153 --steps 0 --format cells")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    span: Span,
    /// Also save to OUT this often, such as 30s, 10m or 2h; --to on that file resumes the run
    #[arg(long, value_name = "INTERVAL", value_parser = duration, requires = "path", conflicts_with = "every")]
    checkpoint: Option<Duration>,
    #[command(flatten)]
    options: RunOptions,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (mut settings, meter) = arguments.options.start()?;
    let interrupts = Arc::new(AtomicBool::new(false));
    settings.interrupt = Arc::clone(&interrupts).into();
    let mut pattern = arguments.source.load(&settings, arguments.options.quiet)?;
    let (kind, to_file) = (arguments.output.kind(&pattern), arguments.output.path(pattern.generation()).is_some());
    let is_animation = kind == Kind::Gif && arguments.span.every.is_some() && !arguments.output.is_numbered();
    if arguments.span.every.is_some() && to_file && !is_animation && !arguments.output.is_numbered() {
        return Err(bad_input("with --every, the output file must be a GIF or have {} in its name, as in 'gen{}.rle'"));
    }
    if arguments.checkpoint.is_some() && !(to_file && can_resume(kind)) {
        return Err(bad_input("a checkpoint needs a file in a format that keeps the generation, such as mc or rle"));
    }
    arguments.output.check(&pattern)?;
    if to_file {
        catch_interrupts(&interrupts)?;
    }
    let outcome = if is_animation { arguments.animate(&mut pattern) } else { arguments.write_frames(&mut pattern) };
    arguments.options.finish(meter, outcome, || (pattern.stats(), Some(pattern.fingerprint())))
}

fn leaves_something_to_save(error: &Error) -> bool {
    matches!(error, Error::Interrupted | Error::OutOfMemory { .. })
}

fn can_resume(kind: Kind) -> bool {
    matches!(kind, Kind::Text(format) if format != Format::Contest)
}

impl Arguments {
    fn journey<'a>(&self, pattern: &'a mut Pattern) -> Result<Journey<'a>> {
        let fills_terminal =
            self.span.every.is_some() && self.output.path(pattern.generation()).is_none() && stdout().is_terminal();
        self.span.journey(pattern, self.options.quiet || fills_terminal)
    }

    /// For a series of pictures of the plane, a rehearsal finds the area that holds every frame.
    fn reach(&self, pattern: &mut Pattern) -> Result<Option<Rect>> {
        let is_series = self.span.every.is_some() && !matches!(self.output.kind(pattern), Kind::Text(_));
        if !is_series || self.output.viewport.is_some() || pattern.topology().size().is_some() {
            return Ok(None);
        }
        let (start, mut reach) = (pattern.snapshot(), None::<Rect>);
        self.journey(pattern)?.for_each_frame(|frame| {
            reach = reach.take().into_iter().chain(frame.bounds()).reduce(|all, next| all.union(&next));
            Ok(())
        })?;
        pattern.restore(&start)?;
        Ok(reach)
    }

    fn animate(&self, pattern: &mut Pattern) -> Result<()> {
        let reach = self.reach(pattern)?;
        let (journey, mut cut_short) = (self.journey(pattern)?, Ok(()));
        self.output.deliver(&journey.ends()[1], |out| {
            let first = journey.pattern();
            let mut animation =
                self.output.canvas(first, reach)?.animation(&first.snapshot(), self.output.frame_rate(), out)?;
            match journey.for_each_frame(|frame| Ok(animation.add(&frame.snapshot())?)) {
                Err(error) if error.downcast_ref().is_some_and(leaves_something_to_save) => cut_short = Err(error),
                outcome => outcome?,
            }
            Ok(animation.finish()?)
        })?;
        cut_short.map_err(|error| anyhow!("{error}; the animation ends there"))
    }

    fn write_frames(&self, pattern: &mut Pattern) -> Result<()> {
        let (reach, started) = (self.reach(pattern)?, Instant::now());
        let (mut journey, mut has_warned) = (self.journey(pattern)?, self.options.quiet);
        let pause = || self.checkpoint.and_then(|interval| Instant::now().checked_add(interval));
        while let Some(stop) = journey.next_stop(pause()).map_err(|error| self.rescue(&journey, error))? {
            has_warned = has_warned || self.output.warn(journey.pattern());
            // A result that took a while is worth keeping in another format.
            let is_precious = self.checkpoint.is_some() || started.elapsed() > WORTH_KEEPING;
            if let Some(path) =
                self.save(journey.pattern(), reach.clone(), is_precious)?.filter(|_| stop == Stop::Frame)
            {
                return Err(bad_input(format!(
                    "the pattern is too large for that format; it is saved as macrocell in {}",
                    path.display()
                )));
            }
        }
        Ok(())
    }

    /// Writes a frame. If it is too large for its format, `or_else` writes macrocell beside it, and returns where.
    fn save(&self, pattern: &Pattern, reach: Option<Rect>, or_else: bool) -> Result<Option<PathBuf>> {
        match (self.output.write(pattern, reach), self.output.path(pattern.generation())) {
            (Err(refusal), Some(mut path)) if or_else && matches!(refusal.downcast_ref(), Some(Error::Invalid(_))) => {
                path.as_mut_os_string().push(".mc");
                pattern.save(&path).map(|()| Some(path)).map_err(|_| refusal)
            }
            (outcome, _) => outcome.map(|()| None),
        }
    }

    /// Saves the last finished generation of a run that cannot go on, and says how to resume it.
    fn rescue(&self, journey: &Journey, error: Error) -> anyhow::Error {
        let (pattern, [start, end]) = (journey.pattern(), journey.ends());
        let generation = pattern.generation();
        // A run that got nowhere must not replace the result of an earlier one.
        let path = self.output.path(generation).filter(|path| *generation > start || !path.exists());
        let Some(path) = path.filter(|_| leaves_something_to_save(&error)) else { return error.into() };
        match self.save(pattern, None, true) {
            Err(failure) => anyhow!("{error}; and generation {generation} could not be saved: {failure:#}"),
            Ok(other) => {
                let advice =
                    can_resume(self.output.kind(pattern)).then(|| format!("; run that with --to {end} to finish"));
                anyhow!(
                    "{error}; generation {generation} is saved in {}{}",
                    other.unwrap_or(path).display(),
                    advice.unwrap_or_default()
                )
            }
        }
    }
}
