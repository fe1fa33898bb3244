use super::printer::{self, FrameCells, Printer};
use super::reserve::{Reservation, ReservingWriter};
use crate::base::error::{Error, Result};
use crate::base::memory::Buffer;
use crate::format;
use crate::kernel::text::RENDER_SLACK;
use crate::model::schedule::Schedule;
use crate::model::settings::Settings;
use crate::model::stats::Stats;
use crate::planner::{Itinerary, Simulation};
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;
use std::fs::File;
use std::io::{Read, Write};
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

/// The memory limit unless the settings give one. More would not make a contest-sized job faster.
const DEFAULT_MEMORY: u64 = 768 << 20;
/// The most text kept for the frames of a cycle, as a share of the memory limit.
const CYCLE_TEXT_SHARE: u64 = 3;

/// Which steps are printed. Both end with step n, and they agree when m = 1 or m > n.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    steps: u64,
    interval: u64,
    frames: Frames,
    frame_bytes: u64,
    /// The step of the last frame that has been written, or 0.
    printed: u64,
    /// Whether a write has failed, so that nobody knows where the output ends.
    is_broken: bool,
    reservation: Mutex<Option<Reservation>>,
}

impl Job {
    /// Reads a whole input.
    ///
    /// # Errors
    /// If it is malformed, or too large for the memory allowed.
    pub fn read(source: impl Read, settings: &Settings) -> Result<Self> {
        let budget = &settings.budget();
        let format::contest::Input { grid, rule, steps, interval } =
            format::contest::read_input(source, settings, budget)?;
        let frame_bytes = (grid.width() as u64 + 1) * grid.height() as u64;
        // A narrow grid has a word for each row.
        budget.bound_default(DEFAULT_MEMORY.max(2 * frame_bytes).max(16 * size_of_val(grid.words()) as u64));
        Ok(Self {
            simulation: Simulation::of_torus(grid, rule, settings, budget)?,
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

    /// The header's n.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The frames that are yet to be written. If they have been changed since an interruption, those that lie behind
    /// the cells are left out.
    fn schedule(&self) -> Schedule {
        let passed = self.printed.max(self.generation().saturating_sub(1));
        Schedule::contest(self.steps, self.interval, u64::from(self.frames == Frames::Offset)).after(passed)
    }

    /// Readies a file or a pipe to take the output quickly. This is optional, and changes no contents.
    pub fn prepare(&self, output: &File) {
        let bytes = (self.schedule().frames_left() * self.frame_bytes).to_u64().unwrap_or(u64::MAX);
        if bytes > printer::BUFFER_BYTES as u64 && !crate::base::os::widen_pipe(output) {
            let reservation = output.try_clone().ok().map(|file| Reservation::new(file, bytes));
            *self.reservation.lock().unwrap_or_else(PoisonError::into_inner) = reservation;
        }
    }

    /// Writes the frames. `progress` is called often, with the steps done so far. A run that was interrupted ends
    /// with a whole frame, and the next one goes on from there.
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

    /// What the run has done so far, and what it cost.
    pub fn stats(&self) -> Stats {
        self.simulation.stats()
    }

    /// As [`Pattern::write_trace`](crate::Pattern::write_trace).
    ///
    /// # Errors
    /// If [`Settings::record_reuse`] is not set, or `out` fails.
    pub fn write_trace(&self, mut out: impl std::io::Write) -> Result<()> {
        self.simulation.write_trace(&mut out)
    }

    fn print_frames(&mut self, printer: &mut Printer, progress: &mut impl FnMut(u64)) -> Result<()> {
        let (mut itinerary, mut may_replay) = (Itinerary::new(self.schedule(), BigUint::ZERO), true);
        while let Some(frame) = self.next_frame(&mut itinerary, progress)? {
            printer.print_frame(frame)?;
            self.printed = self.generation();
            // Only the gap after the first frame can differ from m, until the last.
            if may_replay && self.simulation.period().is_some() && self.printed > 1 {
                may_replay = false;
                if self.replay(&mut itinerary, printer, progress)? {
                    itinerary = Itinerary::new(self.schedule(), BigUint::ZERO);
                }
            }
        }
        Ok(())
    }

    fn generation(&self) -> u64 {
        self.simulation.generation().to_u64().unwrap_or(u64::MAX)
    }

    fn next_frame(
        &mut self,
        itinerary: &mut Itinerary,
        progress: &mut impl FnMut(u64),
    ) -> Result<Option<FrameCells<'_>>> {
        let stop = itinerary.next_stop(&mut self.simulation, |generation| {
            progress(generation.to_u64().unwrap_or(u64::MAX));
            ControlFlow::Continue(())
        })?;
        stop.map(|_| self.simulation.bitmap().map(|(stored, inverted)| FrameCells { stored, inverted })).transpose()
    }

    /// Prints all the remaining frames but the last by repeating the text of one cycle, if that is worth while.
    fn replay(
        &mut self,
        itinerary: &mut Itinerary,
        printer: &mut Printer,
        progress: &mut impl FnMut(u64),
    ) -> Result<bool> {
        let Some(period) = self.simulation.period().and_then(BigUint::to_u64) else { return Ok(false) };
        let (now, interval, budget) = (self.printed, self.interval, self.simulation.budget());
        let (cycle_frames, frames) = (period / period.gcd(&interval), (self.steps - now).saturating_sub(1) / interval);
        let (cycle_bytes, mut text) = (cycle_frames.saturating_mul(self.frame_bytes), Buffer::new(budget));
        let is_small =
            budget.check(cycle_bytes.saturating_mul(CYCLE_TEXT_SHARE)).is_ok() && budget.has_room(cycle_bytes);
        if frames / 2 < cycle_frames || !is_small || text.room_for(cycle_bytes as usize + RENDER_SLACK).is_err() {
            return Ok(false);
        }
        let rendered = (0..cycle_frames).try_for_each(|_| {
            self.next_frame(itinerary, progress)?.map_or(Ok(()), |frame| printer.render(frame, &mut text))
        });
        // The cells have passed those frames, so they are printed whatever has happened.
        let frames = if rendered.is_ok() { frames } else { text.len() as u64 / self.frame_bytes };
        let (printed, interrupt) = (&mut self.printed, &self.simulation.settings().interrupt);
        printer.repeat(&text, self.frame_bytes as usize, frames, |count| {
            *printed = now + count * interval;
            progress(*printed);
            interrupt.check()
        })?;
        match rendered {
            // Without the text there is room to go on.
            Ok(()) | Err(Error::OutOfMemory { .. }) => Ok(true),
            Err(error) => Err(error),
        }
    }
}
