//! How far to run, and where to stop on the way.

use super::failure::bad_input;
use super::progress::{Progress, fraction};
use super::values::steps;
use anyhow::Result;
use lifeleap::{BigUint, Pattern, Schedule};
use std::ops::ControlFlow;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Span {
    /// Advance this many generations, written like 1000000, 1e6, 10^6 or 2^20
    #[arg(long, value_name = "N", value_parser = steps, group = "distance", allow_negative_numbers = true)]
    steps: Option<BigUint>,
    /// Advance to this generation
    #[arg(long, value_name = "G", value_parser = steps, group = "distance", allow_negative_numbers = true)]
    to: Option<BigUint>,
    /// Give steps 0, M, 2M, ... as well as the last
    #[arg(long, value_name = "M", value_parser = steps, requires = "distance")]
    pub every: Option<BigUint>,
}

/// One pass over the frames of a run.
pub struct Journey {
    schedule: Schedule,
    start: BigUint,
    progress: Progress,
}

impl Span {
    pub fn journey(&self, pattern: &Pattern, quiet: bool) -> Result<Journey> {
        let start = pattern.generation().clone();
        let steps = match &self.to {
            Some(to) if *to < start => {
                return Err(bad_input(format!("the pattern is already at generation {start}, beyond {to}")));
            }
            Some(to) => to - &start,
            None => self.steps.clone().unwrap_or_default(),
        };
        let schedule = match &self.every {
            Some(every) => Schedule::every(every.clone(), steps)?,
            None => Schedule::only(steps),
        };
        Ok(Journey { schedule, start, progress: Progress::new(quiet) })
    }
}

impl Journey {
    /// The generation of the last frame.
    pub fn end(&self) -> BigUint {
        &self.start + self.schedule.last_step()
    }

    /// The generation of the next frame.
    pub fn next_stop(&mut self) -> Option<BigUint> {
        self.schedule.next().map(|step| step + &self.start)
    }

    /// Advances towards a generation, but pauses soon after `pause`. True on arrival.
    pub fn approach(
        &mut self,
        pattern: &mut Pattern,
        stop: &BigUint,
        pause: Option<Instant>,
    ) -> lifeleap::Result<bool> {
        pattern.advance_with(stop - pattern.generation(), |generation| {
            self.progress.update(|| fraction(&(generation - &self.start), self.schedule.last_step()));
            if pause.is_some_and(|pause| Instant::now() >= pause) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        let has_arrived = pattern.generation() == stop;
        if has_arrived && *stop == self.end() {
            // The bar must be gone before the result is printed.
            self.progress = Progress::new(true);
        }
        Ok(has_arrived)
    }

    pub fn for_each_frame(
        mut self,
        pattern: &mut Pattern,
        mut visit: impl FnMut(&Pattern) -> Result<()>,
    ) -> Result<()> {
        while let Some(stop) = self.next_stop() {
            self.approach(pattern, &stop, None)?;
            visit(pattern)?;
        }
        Ok(())
    }
}
