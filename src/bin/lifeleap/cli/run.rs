//! `lifeleap run`: advance a pattern, and write it.

use super::failure::{bad_input, continued, io_cause, is_closed_pipe, say};
use super::film::{Film, Filming, Reach};
use super::looping;
use super::output::{Kind, Output, hold_open};
use super::refuge::Refuge;
use super::reshape::Reshape;
use super::session::{RunOptions, Subject};
use super::source::Source;
use super::span::{Journey, Span};
use super::tracer::Tracer;
use super::values::duration;
use anyhow::Result;
use lifeleap::{Error, Format, Pattern, Stop, Trail, replaced_file};
use std::io::{IsTerminal, stdout};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The result of a longer run than this is saved as macrocell if its own format refuses it.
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
    output.check(&pattern, Some(&source.file)).and_then(|()| filming.check(&pattern))?;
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
        let (start, started) = (pattern.snapshot()?, Instant::now());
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
        let (mut journey, mut cut_short, started) = (self.journey(pattern, span)?, Ok(()), Instant::now());
        let delivered = self.output.deliver(&journey.ends()[1], |out| {
            let first = self.reshape.apply(journey.pattern())?.snapshot()?;
            let mut animation = canvas.animation(&first, self.output.look.frame_rate(), out)?;
            drop(first);
            let mut has_frames = false;
            let drawn = journey.for_each_frame(|frame| {
                if let Some(tracer) = &mut tracer {
                    tracer.trace_up_to(frame.generation(), &self.reshape, |passed| animation.trace(passed))?;
                }
                Ok(animation.add(&self.reshape.apply(frame)?.snapshot()?).map(|()| has_frames = true)?)
            });
            match drawn {
                Err(error) if has_frames && error.downcast_ref().is_some_and(leaves_something_to_save) => {
                    cut_short = Err(error)
                }
                outcome => outcome?,
            }
            Ok(animation.finish()?)
        });
        delivered.map_err(|error| self.unwritten(&journey, error, started, &mut self.refuge()))?;
        if let Err(error) = cut_short {
            let error = continued(&error, "the animation ends there");
            let is_worth_saving = journey.has_advanced() && self.output.name().is_some();
            return Err(if is_worth_saving { self.sheltered(&journey, &error, &mut self.refuge()) } else { error });
        }
        if !self.options.quiet {
            self.output.warn(journey.pattern(), Some(&canvas), &mut Vec::new());
            journey.warn_of_miss();
        }
        Ok(())
    }

    fn write_frames(&self, pattern: &mut Pattern, span: &Span, mut film: Option<Film>) -> Result<()> {
        let (mut journey, mut refuge, started) = (self.journey(pattern, span)?, self.refuge(), Instant::now());
        let (mut warnings, mut last_complaint) = (Vec::new(), None);
        let pause = || self.checkpoint.and_then(|interval| Instant::now().checked_add(interval));
        while let Some(stop) = journey.next_stop(pause()).map_err(|error| self.stopped(&journey, error, &mut refuge))? {
            if stop == Stop::Pause {
                let complaint = self.save_checkpoint(journey.pattern(), &mut refuge);
                complaint.iter().filter(|_| complaint != last_complaint).for_each(|complaint| say(complaint));
                last_complaint = complaint;
            } else {
                let written = self.write_frame(journey.pattern(), film.as_mut(), &mut warnings);
                written.map_err(|error| self.unwritten(&journey, error, started, &mut refuge))?;
            }
        }
        if !self.options.quiet {
            journey.warn_of_miss();
        }
        Ok(())
    }

    fn write_frame(&self, pattern: &Pattern, mut film: Option<&mut Film>, said: &mut Vec<&'static str>) -> Result<()> {
        let frame = self.reshape.apply(pattern)?;
        if let Some(Film { canvas, tracer: Some(tracer) }) = &mut film {
            tracer.trace_up_to(frame.generation(), &self.reshape, |passed| canvas.trace(passed))?;
        }
        let canvas = self.output.canvas_for(&frame, film.map(|film| &film.canvas))?;
        self.output.write(&frame, canvas.as_deref())?;
        if !self.options.quiet {
            self.output.warn(&frame, canvas.as_deref(), said);
        }
        Ok(())
    }

    /// A checkpoint is for resuming, and so has all the cells. If it fails, the run goes on, and this gives what to say.
    fn save_checkpoint(&self, pattern: &Pattern, refuge: &mut Refuge) -> Option<String> {
        let error = self.output.write(pattern, None).err()?;
        Some(match self.shelter(pattern, refuge) {
            Some(place) => format!("{error:#}; the run goes on, and its checkpoint is in {}", place.display()),
            None => format!("{error:#}; the run goes on, but no checkpoint could be saved anywhere"),
        })
    }

    fn refuge(&self) -> Refuge<'_> {
        Refuge::new("mc", self.options.reports())
    }

    /// Saves all the cells as macrocell, somewhere other than OUT.
    fn shelter(&self, pattern: &Pattern, refuge: &mut Refuge) -> Option<PathBuf> {
        refuge.keep(self.output.path(pattern.generation()).as_deref(), |out| Ok(pattern.write(out, Format::Macrocell)?))
    }

    /// The error for a frame that could not be written. The run so far is saved elsewhere, unless the request was at
    /// fault and the run is quickly made again.
    fn unwritten(
        &self,
        journey: &Journey,
        error: anyhow::Error,
        started: Instant,
        refuge: &mut Refuge,
    ) -> anyhow::Error {
        let is_mishap = io_cause(&error).is_some() || error.downcast_ref().is_some_and(leaves_something_to_save);
        let is_precious = is_mishap || self.checkpoint.is_some() || started.elapsed() > WORTH_KEEPING;
        if journey.has_advanced() && is_precious && !is_closed_pipe(&error) {
            return self.sheltered(journey, &error, refuge);
        }
        error
    }

    fn sheltered(&self, journey: &Journey, error: &anyhow::Error, refuge: &mut Refuge) -> anyhow::Error {
        let (generation, advice) = (journey.pattern().generation(), self.advice(journey, error));
        let outcome = match self.shelter(journey.pattern(), refuge) {
            Some(place) => format!("generation {generation} is saved as macrocell in {}{advice}", place.display()),
            None => format!("generation {generation} could not be saved anywhere"),
        };
        continued(error, &outcome)
    }

    /// The error for a run that cannot go on. Its last finished generation is saved.
    fn stopped(&self, journey: &Journey, error: Error, refuge: &mut Refuge) -> anyhow::Error {
        let (pattern, generation) = (journey.pattern(), journey.pattern().generation());
        // A run that got nowhere must not replace the result of an earlier one.
        let is_free = |path: &PathBuf| journey.has_advanced() || replaced_file(path).is_none_or(|file| !file.exists());
        let path = self.output.path(generation).filter(is_free).filter(|_| leaves_something_to_save(&error));
        let error = anyhow::Error::from(error);
        let Some(path) = path else { return error };
        let (path, advice) = (path.display(), self.advice(journey, &error));
        let outcome = match self.output.write(pattern, None) {
            Err(failure) => return self.sheltered(journey, &continued(&error, &format!("{failure:#}")), refuge),
            Ok(()) if can_resume(self.output.kind(pattern)) => format!("is saved in {path}{advice}"),
            Ok(()) => match self.shelter(pattern, refuge) {
                Some(place) => format!("is shown in {path}, and its cells are in {}{advice}", place.display()),
                None => format!("is shown in {path}, from which the run cannot be resumed"),
            },
        };
        continued(&error, &format!("generation {generation} {outcome}"))
    }

    /// How to finish the job from a file that has all its cells.
    fn advice(&self, journey: &Journey, error: &anyhow::Error) -> String {
        let ([_, end], has_more) = (journey.ends(), journey.is_hit().is_some() || self.reshape.is_any());
        let more = if has_more { " and the same other options" } else { "" };
        let elsewhere = if matches!(error.downcast_ref(), Some(Error::Gpu(_))) { ", on another engine" } else { "" };
        format!("; run that with --to {end}{more} to finish{elsewhere}")
    }
}
