//! The contest job: read a torus, print the frames that its header asks for.
//!
//! ```
//! use lifeleap::{Settings, contest::Job};
//!
//! let input = "5 3 1 1 2 3 3\n.....\n.###.\n.....\n";
//! let mut frames = Vec::new();
//! Job::read(input.as_bytes(), &Settings::default())?.run(&mut frames, |_| {})?;
//! assert_eq!(frames, b"..#..\n..#..\n..#..\n");
//! # Ok::<(), lifeleap::Error>(())
//! ```

mod printer;

use crate::engine::{Itinerary, Simulation};
use crate::error::Result;
use crate::format;
use crate::model::schedule::Schedule;
use crate::settings::Settings;
use crate::stats::Stats;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;
use printer::{Frame, Printer};
use std::fs::File;
use std::io::{Read, Write};
use std::ops::ControlFlow;

/// The memory limit unless the settings give one. More would not make a contest-sized job faster.
const DEFAULT_MEMORY: u64 = 768 << 20;
/// The most text kept for the frames of a cycle, as a share of the memory limit.
const CYCLE_TEXT_SHARE: u64 = 3;
/// Room for a longer output is not reserved in advance: it may never all be written.
const MOST_RESERVED: u64 = 16 << 30;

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
}

impl Job {
    /// Reads a whole input.
    ///
    /// # Errors
    /// If it is malformed, or too large for the memory allowed.
    pub fn read(source: impl Read, settings: &Settings) -> Result<Self> {
        let format::contest::Input { grid, rule, steps, interval } = format::contest::read(source, settings)?;
        let frame_bytes = (grid.width() as u64 + 1) * grid.height() as u64;
        let mut settings = settings.clone();
        settings.default_memory = settings.default_memory.min(DEFAULT_MEMORY.max(2 * frame_bytes));
        Ok(Self {
            simulation: Simulation::of_torus(grid, rule, &settings)?,
            steps,
            interval,
            frames: Frames::Offset,
            frame_bytes,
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

    fn schedule(&self) -> Schedule {
        Schedule::contest(self.steps, self.interval, u64::from(self.frames == Frames::Offset))
    }

    /// Readies a file or a pipe to take the output quickly. This is optional, and changes no contents.
    pub fn prepare(&self, output: &File) {
        let bytes = (self.schedule().frames_left() * self.frame_bytes).to_u64().unwrap_or(u64::MAX);
        if bytes > printer::BLOCK as u64 {
            crate::os::prepare_output(output, if bytes <= MOST_RESERVED { bytes } else { 0 });
        }
    }

    /// Writes the frames. `progress` is called often, with the steps done so far.
    ///
    /// # Errors
    /// If writing fails, memory runs out, or the run is interrupted.
    pub fn run(&mut self, output: impl Write + Send, mut progress: impl FnMut(u64)) -> Result<()> {
        let settings = self.simulation.settings().clone();
        printer::print(output, self.frame_bytes, &settings, |printer| self.print_frames(printer, &mut progress))
    }

    /// What the run has done so far, and what it cost.
    pub fn stats(&self) -> Stats {
        self.simulation.stats()
    }

    fn print_frames(&mut self, printer: &mut Printer, progress: &mut impl FnMut(u64)) -> Result<()> {
        let (mut itinerary, mut may_replay) = (Itinerary::new(self.schedule(), BigUint::ZERO), true);
        while let Some(frame) = self.next_frame(&mut itinerary, progress)? {
            printer.frame(frame)?;
            // Only the gap after the first frame can differ from m, until the last.
            if may_replay && self.simulation.period().is_some() && *self.simulation.generation() > 1u32.into() {
                may_replay = false;
                if self.replay(&mut itinerary, printer, progress)? {
                    itinerary = Itinerary::new(Schedule::only(self.steps), BigUint::ZERO);
                }
            }
        }
        Ok(())
    }

    fn next_frame(&mut self, itinerary: &mut Itinerary, progress: &mut impl FnMut(u64)) -> Result<Option<Frame<'_>>> {
        let stop = itinerary.next_stop(&mut self.simulation, |generation| {
            progress(generation.to_u64().unwrap_or(u64::MAX));
            ControlFlow::Continue(())
        })?;
        stop.map(|_| self.simulation.bitmap().map(|(stored, inverted)| Frame { stored, inverted })).transpose()
    }

    /// Prints all the remaining frames but the last by repeating the text of one cycle, if that is worth while.
    fn replay(
        &mut self,
        itinerary: &mut Itinerary,
        printer: &mut Printer,
        progress: &mut impl FnMut(u64),
    ) -> Result<bool> {
        let Some((period, now)) =
            self.simulation.period().and_then(BigUint::to_u64).zip(self.simulation.generation().to_u64())
        else {
            return Ok(false);
        };
        let (cycle_frames, frames) =
            (period / period.gcd(&self.interval), (self.steps - now).saturating_sub(1) / self.interval);
        let cycle_bytes = cycle_frames.saturating_mul(self.frame_bytes);
        if frames / 2 < cycle_frames || !self.simulation.settings().allows(cycle_bytes.saturating_mul(CYCLE_TEXT_SHARE))
        {
            return Ok(false);
        }
        let mut text = Vec::new();
        for _ in 0..cycle_frames {
            self.next_frame(itinerary, progress)?.into_iter().for_each(|frame| printer.render(frame, &mut text));
        }
        let (interval, interrupt) = (self.interval, &self.simulation.settings().interrupt);
        printer.repeat(text, self.frame_bytes as usize, frames, |printed| {
            progress(now + printed * interval);
            interrupt.check()
        })?;
        Ok(true)
    }
}
