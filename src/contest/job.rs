//! Runs a contest input, and prints its frames.

use super::printer::{self, FrameCells, Printer};
use super::reserve::{Reservation, ReservingWriter};
use crate::base::error::{Error, Result};
use crate::base::memory::BudgetVec;
use crate::format;
use crate::kernel::text::RENDER_SLACK;
use crate::model::names::unknown;
use crate::model::schedule::Schedule;
use crate::model::settings::Settings;
use crate::model::stats::Stats;
use crate::planner::{RunLoop, Simulation};
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;
use std::fs::File;
use std::io::{Read, Write};
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};
use strum::{Display, EnumString, VariantNames};

/// The memory limit if the settings give none, in bytes. More would not make a job of the contest's size faster.
const DEFAULT_MEMORY: u64 = 768 << 20;
/// The text of a cycle's frames is kept only if it takes no more than the memory limit divided by this.
const CYCLE_TEXT_SHARE: u64 = 3;

/// Which steps are printed, where n is the number of steps and m the interval in the header. Both choices end with step
/// n, and they agree when m = 1 or m > n.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum Frames {
    /// Steps 1, 1 + m, 1 + 2m, ..., as the contest's statement says.
    #[default]
    Offset,
    /// Steps 1, m, 2m, ..., as in the contest's published examples.
    Multiples,
}

/// A contest input, ready to run.
pub struct Job {
    simulation: Simulation,
    /// The header's n, which is the number of steps to run.
    steps: u64,
    /// The header's m, which is the number of steps between frames.
    interval: u64,
    frames: Frames,
    /// The length of the text of one frame.
    frame_bytes: u64,
    /// The step of the last frame that has been written, or 0 before the first.
    printed: u64,
    /// Whether a write has failed. The job cannot then be resumed, since it is unknown where the output ends.
    is_broken: bool,
    /// The output file that [`Self::prepare`] was given, until [`Self::run`] takes it.
    reservation: Mutex<Option<Reservation>>,
}

impl Job {
    /// Reads a whole contest input from `source`.
    ///
    /// # Errors
    /// If the input is malformed, or too large for the memory allowed.
    pub fn read(source: impl Read, settings: &Settings) -> Result<Self> {
        let budget = &settings.budget();
        let format::contest::Input { bitmap, rule, steps, interval } =
            format::contest::read_input(source, settings, budget)?;
        let frame_bytes = (bitmap.width() as u64 + 1) * bitmap.height() as u64;
        // The default is raised for a large grid. A narrow one takes a word for each row, which may be more than its
        // text.
        budget.set_default_ceiling(DEFAULT_MEMORY.max(2 * frame_bytes).max(16 * size_of_val(bitmap.words()) as u64));
        Ok(Self {
            simulation: Simulation::of_torus(bitmap, rule, settings, budget)?,
            steps,
            interval,
            frames: Frames::Offset,
            frame_bytes,
            printed: 0,
            is_broken: false,
            reservation: Mutex::default(),
        })
    }

    /// Chooses which steps are printed.
    pub fn set_frames(&mut self, frames: Frames) {
        self.frames = frames;
    }

    /// Returns the number of steps that the header asks for, which is its n.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Returns the steps whose frames are yet to be written. If [`Self::set_frames`] was called after an interruption,
    /// any steps that the simulation has already passed are left out.
    fn schedule(&self) -> Schedule {
        let passed = self.printed.max(self.generation().saturating_sub(1));
        Schedule::contest(self.steps, self.interval, u64::from(self.frames == Frames::Offset)).after(passed)
    }

    /// Prepares the file or pipe `output` to take the frames quickly, by reserving disk space or enlarging the pipe's
    /// buffer. This is optional, and does not change what is written.
    pub fn prepare(&self, output: &File) {
        let bytes = (self.schedule().frames_left() * self.frame_bytes).to_u64().unwrap_or(u64::MAX);
        if bytes > printer::BUFFER_BYTES as u64 && !crate::base::os::widen_pipe(output) {
            let reservation = output.try_clone().ok().map(|file| Reservation::new(file, bytes));
            *self.reservation.lock().unwrap_or_else(PoisonError::into_inner) = reservation;
        }
    }

    /// Runs the job, and writes its frames to `output`. `progress` is called often, with the number of steps done so
    /// far. If a run is interrupted, its output ends with a whole frame, and the next call goes on from there.
    ///
    /// # Errors
    /// If writing fails or has failed before, memory runs out, the run is interrupted, or the job has been finished.
    pub fn run(&mut self, output: impl Write + Send, mut progress: impl FnMut(u64)) -> Result<()> {
        if self.is_broken || self.printed == self.steps {
            let cause = if self.is_broken { "its output was cut short" } else { "it has been finished" };
            return Err(Error::invalid(format!("this job cannot be run again, since {cause}; read it again")));
        }
        let (settings, budget) = (self.simulation.settings().clone(), self.simulation.budget().clone());
        let reservation = self.reservation.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        let outcome =
            printer::print(ReservingWriter { output, reservation }, self.frame_bytes, &settings, &budget, |printer| {
                self.print_frames(printer, &mut progress)
            });
        self.is_broken = matches!(outcome, Err(Error::Io(_)));
        outcome
    }

    /// Returns what the run has done so far, and what that cost.
    pub fn stats(&self) -> Stats {
        self.simulation.stats()
    }

    /// Writes the record of the run's look-ups, as [`Pattern::write_trace`](crate::Pattern::write_trace) does.
    ///
    /// # Errors
    /// If [`Settings::record_reuse`] is not set, or `out` fails.
    pub fn write_trace(&self, mut out: impl std::io::Write) -> Result<()> {
        self.simulation.write_trace(&mut out)
    }

    /// Prints all the remaining frames. Once the simulation has found a cycle, this tries once to replay it.
    fn print_frames(&mut self, printer: &mut Printer, progress: &mut impl FnMut(u64)) -> Result<()> {
        let (mut run_loop, mut may_replay) = (RunLoop::new(self.schedule(), BigUint::ZERO), true);
        while let Some(frame) = self.next_frame(&mut run_loop, progress)? {
            printer.print_frame(frame)?;
            self.printed = self.generation();
            // Replaying needs frames that are m steps apart. That holds from the second frame until the last but one.
            if may_replay && self.simulation.period().is_some() && self.printed > 1 {
                may_replay = false;
                if self.replay(&mut run_loop, printer, progress)? {
                    run_loop = RunLoop::new(self.schedule(), BigUint::ZERO);
                }
            }
        }
        Ok(())
    }

    fn generation(&self) -> u64 {
        self.simulation.generation().to_u64().unwrap_or(u64::MAX)
    }

    /// Advances to the next step that is printed and returns its cells, or returns `None` after the last.
    fn next_frame(&mut self, run_loop: &mut RunLoop, progress: &mut impl FnMut(u64)) -> Result<Option<FrameCells<'_>>> {
        let stop = run_loop.next_stop(&mut self.simulation, |generation| {
            progress(generation.to_u64().unwrap_or(u64::MAX));
            ControlFlow::Continue(())
        })?;
        stop.map(|_| self.simulation.bitmap().map(|(stored, inverted)| FrameCells { stored, inverted })).transpose()
    }

    /// Prints all the remaining frames but the last, by rendering the frames of one cycle and repeating their text.
    ///
    /// Returns false, having done nothing, if the text would be too large or would not be used at least twice. If it
    /// returns true, `run_loop` is out of date, and the caller must make a new one.
    fn replay(
        &mut self,
        run_loop: &mut RunLoop,
        printer: &mut Printer,
        progress: &mut impl FnMut(u64),
    ) -> Result<bool> {
        let Some(period) = self.simulation.period().and_then(BigUint::to_u64) else { return Ok(false) };
        let (now, interval, budget) = (self.printed, self.interval, self.simulation.budget());
        let (cycle_frames, frames) = (period / period.gcd(&interval), (self.steps - now).saturating_sub(1) / interval);
        let (cycle_bytes, mut text) = (cycle_frames.saturating_mul(self.frame_bytes), BudgetVec::new(budget));
        let is_small =
            budget.check(cycle_bytes.saturating_mul(CYCLE_TEXT_SHARE)).is_ok() && budget.has_room(cycle_bytes);
        if frames / 2 < cycle_frames || !is_small || text.reserve(cycle_bytes as usize + RENDER_SLACK).is_err() {
            return Ok(false);
        }
        let rendered = (0..cycle_frames).try_for_each(|_| {
            self.next_frame(run_loop, progress)?.map_or(Ok(()), |frame| printer.render(frame, &mut text))
        });
        // If rendering stopped early, the simulation has still passed the frames that it rendered, so those are
        // printed.
        let frames = if rendered.is_ok() { frames } else { text.len() as u64 / self.frame_bytes };
        let (printed, interrupt) = (&mut self.printed, &self.simulation.settings().interrupt);
        printer.repeat(&text, self.frame_bytes as usize, frames, |count| {
            *printed = now + count * interval;
            progress(*printed);
            interrupt.check()
        })?;
        match rendered {
            // The text is freed on return, which leaves room to print the rest in the ordinary way.
            Ok(()) | Err(Error::OutOfMemory { .. }) => Ok(true),
            Err(error) => Err(error),
        }
    }
}
