//! `lifeleap run`: advance a pattern, and write it.

use super::failure::bad_input;
use super::film::{Film, Filming, Reach};
use super::looping;
use super::output::{Kind, Output, hold_open};
use super::reshape::Reshape;
use super::session::{RunOptions, Subject};
use super::source::Source;
use super::span::{Journey, Span};
use super::tracer::Tracer;
use super::values::duration;
use anyhow::{Result, anyhow};
use lifeleap::{Canvas, Error, Format, Pattern, Stop, Trail, replaced_file};
use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const WORTH_KEEPING: Duration = Duration::from_secs(5);
/// After an interrupted rehearsal, at most so long is spent on drawing the first of its frames.
const ENCORE: Duration = Duration::from_secs(1);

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
    source: Source,
    #[command(flatten)]
    span: Span,
    #[command(flatten)]
    reshape: Reshape,
    /// Also save to OUT this often, such as 30s, 10m or 2h; --to on that file resumes the run
    #[arg(long, value_name = "INTERVAL", value_parser = duration, requires = "path", conflicts_with_all = ["every", "at"])]
    checkpoint: Option<Duration>,
    #[command(flatten)]
    options: RunOptions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    filming: Filming,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { source, span, reshape, checkpoint, options, output, filming } = arguments;
    let mut session = options.start(&source.file, output.name())?;
    let mut pattern = source.load(&session.settings, options.quiet)?;
    let (kind, to_file) = (output.kind(&pattern), output.path(pattern.generation()).is_some());
    if filming.is_any() && matches!(kind, Kind::Text(_)) {
        return Err(bad_input("--trail, --follow and --loop are only for pictures; write .png or .gif"));
    }
    let is_animation = kind == Kind::Gif && (span.is_series() || filming.loops.is_some()) && !output.is_numbered();
    if (span.has_many_frames() || filming.loops.is_some()) && to_file && !is_animation && !output.is_numbered() {
        return Err(bad_input(
            "with --every, --at or --loop, the output file must be a GIF or have {} in its name, as in 'gen{}.rle'",
        ));
    }
    if checkpoint.is_some() && !(to_file && can_resume(kind)) {
        return Err(bad_input("a checkpoint needs a file in a format that keeps the generation, such as mc or rle"));
    }
    output.check(&pattern).and_then(|()| filming.check(&pattern))?;
    let _pipe = output.name().and_then(hold_open);
    session.begin(to_file)?;
    let write = |pattern: &mut Pattern, span: &Span, film: Option<Film>| match film {
        Some(film) if is_animation => arguments.animate(pattern, span, film),
        film => arguments.write_frames(pattern, span, film),
    };
    let outcome = if filming.loops.is_some() {
        looping::find(&mut pattern, span, filming, &output.look, reshape, options.quiet)
            .and_then(|(span, film)| write(&mut pattern, &span, Some(film)))
    } else {
        arguments.rehearse(&mut pattern).and_then(|(film, rehearsed)| write(&mut pattern, span, film).and(rehearsed))
    };
    session.finish(outcome, Subject::LastState(&pattern))
}

fn leaves_something_to_save(error: &Error) -> bool {
    matches!(error, Error::Interrupted | Error::OutOfMemory { .. } | Error::RecordFull { .. } | Error::Gpu(_))
}

fn can_resume(kind: Kind) -> bool {
    matches!(kind, Kind::Text(format) if ![Format::Contest, Format::Apgcode].contains(&format))
}

/// `OUT.mc`, or else `OUT.2.mc` and so on, but not the `report` that is to come. Beside a device or a
/// descriptor is no place for it.
fn unused_macrocell_name(output: &Path, report: Option<&Path>) -> PathBuf {
    let stem = if replaced_file(output).is_some() { output.as_os_str() } else { "lifeleap".as_ref() };
    let endings = [".mc".into()].into_iter().chain((2u64..).map(|number| format!(".{number}.mc")));
    let mut names = endings.map(|ending| PathBuf::from(OsString::from_iter([stem, ending.as_ref()])));
    let is_free = |name: &PathBuf| {
        name.symlink_metadata().is_err() && report.is_none_or(|report| replaced_file(report) != replaced_file(name))
    };
    names.find(is_free).expect("not every name is taken")
}

impl Arguments {
    fn journey<'a>(&self, pattern: &'a mut Pattern, span: &Span) -> Result<Journey<'a>> {
        let fills_terminal =
            span.is_series() && self.output.path(pattern.generation()).is_none() && stdout().is_terminal();
        span.journey(pattern, self.options.quiet || fills_terminal)
    }

    /// The film for pictures that depend on more than their own frame. Its area and its trail may need a rehearsal of the
    /// run. If that is cut short, some frames are drawn all the same, and its error comes after them.
    fn rehearse(&self, pattern: &mut Pattern) -> Result<(Option<Film>, Result<()>)> {
        let (look, reshape, trail) = (&self.output.look, &self.reshape, self.filming.trail);
        if matches!(self.output.kind(pattern), Kind::Text(_)) || !(self.span.is_series() || self.filming.is_any()) {
            return Ok((None, Ok(())));
        }
        let (velocity, mut end) = (self.filming.velocity(pattern, reshape)?, pattern.generation().clone());
        let (mut reach, mut rehearsed) = (Reach { look, reshape, velocity, start: end.clone(), area: None }, Ok(()));
        if look.fixed_area(pattern).is_none() || trail.is_some() && self.span.may_end_early() {
            rehearsed = self.run_and_return(pattern, |frame| {
                end = frame.generation().clone();
                Ok(reach.include(frame)?)
            })?;
        } else if trail.is_some() {
            [_, end] = self.span.journey(pattern, true)?.ends();
        }
        if trail == Some(Trail::History) && rehearsed.is_ok() {
            reach.include_history(pattern, &end)?;
        }
        let canvas = reach.canvas(pattern, trail)?;
        let tracer = trail.map(|trail| pattern.try_clone().map(|copy| Tracer::new(copy, &end, trail, &canvas)));
        Ok((Some(Film { tracer: tracer.transpose()?, canvas }), rehearsed))
    }

    /// The inner error is one after which it is still worth drawing.
    fn run_and_return(&self, pattern: &mut Pattern, visit: impl FnMut(&Pattern) -> Result<()>) -> Result<Result<()>> {
        let (start, started) = (pattern.try_snapshot()?, Instant::now());
        let rehearsed = self.journey(pattern, &self.span)?.for_each_frame(visit);
        match rehearsed.as_ref().map_err(|error| error.downcast_ref()) {
            Ok(()) | Err(Some(Error::OutOfMemory { .. })) => {}
            Err(Some(Error::Interrupted)) => {
                let (interrupt, encore) = (pattern.settings().interrupt.clone(), ENCORE.min(started.elapsed()));
                interrupt.reset();
                std::thread::Builder::new().spawn(move || {
                    std::thread::sleep(encore);
                    interrupt.trigger();
                })?;
            }
            Err(_) => return rehearsed.map(Ok),
        }
        pattern.restore(&start)?;
        Ok(rehearsed)
    }

    fn animate(&self, pattern: &mut Pattern, span: &Span, Film { canvas, mut tracer }: Film) -> Result<()> {
        let (mut journey, mut cut_short) = (self.journey(pattern, span)?, Ok(()));
        self.output.deliver(&journey.ends()[1], |out| {
            let first = self.reshape.apply(journey.pattern())?.try_snapshot()?;
            let mut animation = canvas.animation(&first, self.output.look.frame_rate(), out)?;
            let drawn = journey.for_each_frame(|frame| {
                if let Some(tracer) = &mut tracer {
                    tracer.trace_up_to(frame.generation(), &self.reshape, |passed| animation.trace(passed))?;
                }
                Ok(animation.add(&self.reshape.apply(frame)?.try_snapshot()?)?)
            });
            match drawn {
                Err(error) if error.downcast_ref().is_some_and(leaves_something_to_save) => cut_short = Err(error),
                outcome => outcome?,
            }
            Ok(animation.finish()?)
        })?;
        cut_short.map_err(|error| anyhow!("{error}; the animation ends there"))?;
        if !self.options.quiet {
            self.output.warn(journey.pattern(), Some(&canvas), &mut Vec::new());
            journey.warn_of_miss();
        }
        Ok(())
    }

    fn write_frames(&self, pattern: &mut Pattern, span: &Span, mut film: Option<Film>) -> Result<()> {
        let started = Instant::now();
        let (mut journey, mut warnings, mut refuge) = (self.journey(pattern, span)?, Vec::new(), None);
        let pause = || self.checkpoint.and_then(|interval| Instant::now().checked_add(interval));
        while let Some(stop) = journey.next_stop(pause()).map_err(|error| self.rescue(&journey, error, &mut refuge))? {
            // A result that took a while is worth keeping in another format.
            let is_precious = self.checkpoint.is_some() || started.elapsed() > WORTH_KEEPING;
            // A checkpoint is for resuming, and so is left whole.
            let frame = if stop == Stop::Pause {
                Cow::Borrowed(journey.pattern())
            } else {
                self.reshape.apply(journey.pattern())?
            };
            if let Some(Film { canvas, tracer: Some(tracer) }) = &mut film {
                tracer.trace_up_to(frame.generation(), &self.reshape, |passed| canvas.trace(passed))?;
            }
            let canvas = self.output.canvas_for(&frame, film.as_ref().map(|film| &film.canvas))?;
            match self.save(&frame, canvas.as_deref(), is_precious.then_some(&mut refuge))? {
                Some(path) if stop != Stop::Pause => {
                    let is_apgcode = self.output.kind(&frame) == Kind::Text(Format::Apgcode);
                    let cause = if is_apgcode { "has no apgcode" } else { "is too large for that format" };
                    return Err(bad_input(format!(
                        "the pattern {cause}; it is saved as macrocell in {}",
                        path.display()
                    )));
                }
                None if !self.options.quiet => self.output.warn(&frame, canvas.as_deref(), &mut warnings),
                _ => {}
            }
        }
        if !self.options.quiet {
            journey.warn_of_miss();
        }
        Ok(())
    }

    /// Writes a frame. If it is too large for its format, and there may be a `refuge`, writes macrocell there instead
    /// and returns where. A run keeps to the first refuge that it finds.
    fn save(
        &self,
        pattern: &Pattern,
        canvas: Option<&Canvas>,
        refuge: Option<&mut Option<PathBuf>>,
    ) -> Result<Option<PathBuf>> {
        let is_too_large =
            |error: &anyhow::Error| matches!(error.downcast_ref(), Some(Error::Invalid(_) | Error::OutOfMemory { .. }));
        match (self.output.write(pattern, canvas), self.output.path(pattern.generation()).zip(refuge)) {
            (Err(refusal), Some((path, refuge))) if is_too_large(&refusal) => {
                let path = refuge.get_or_insert_with(|| unused_macrocell_name(&path, self.options.stats.as_deref()));
                pattern.save(&path).map(|()| Some(path.clone())).map_err(|_| refusal)
            }
            (outcome, _) => outcome.map(|()| None),
        }
    }

    /// Saves the last finished generation of a run that cannot go on, and says how to resume it.
    fn rescue(&self, journey: &Journey, error: Error, refuge: &mut Option<PathBuf>) -> anyhow::Error {
        let (pattern, [start, end]) = (journey.pattern(), journey.ends());
        let generation = pattern.generation();
        // A run that got nowhere must not replace the result of an earlier one.
        let path = self
            .output
            .path(generation)
            .filter(|path| *generation > start || replaced_file(path).is_none_or(|file| !file.exists()));
        let Some(path) = path.filter(|_| leaves_something_to_save(&error)) else { return error.into() };
        match self.save(pattern, None, Some(refuge)) {
            Err(failure) => anyhow!("{error}; and generation {generation} could not be saved: {failure:#}"),
            Ok(other) => {
                let marks = if pattern.automaton().to_string() == "LifeHistory" { " --marks" } else { "" };
                let has_more = journey.is_hit().is_some() || self.reshape.is_any();
                let more = if has_more { " and the same other options" } else { "" };
                let elsewhere = if matches!(error, Error::Gpu(_)) { ", on another engine" } else { "" };
                let advice = can_resume(self.output.kind(pattern))
                    .then(|| format!("; run that with --to {end}{marks}{more} to finish{elsewhere}"));
                anyhow!(
                    "{error}; generation {generation} is saved in {}{}",
                    other.unwrap_or(path).display(),
                    advice.unwrap_or_default()
                )
            }
        }
    }
}
