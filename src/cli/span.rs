//! How far to run, and where to stop on the way.

use super::failure::bad_input;
use super::progress::{Progress, fraction};
use super::values::steps;
use anyhow::Result;
use lifeleap::{BigUint, Pattern, Run, Schedule, Stop};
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

/// One pass over the frames of a run, with its progress bar.
pub struct Journey<'a> {
    run: Run<'a>,
    start: BigUint,
    steps: BigUint,
    progress: Progress,
}

impl Span {
    pub fn journey<'a>(&self, pattern: &'a mut Pattern, quiet: bool) -> Result<Journey<'a>> {
        let start = pattern.generation().clone();
        let steps = match &self.to {
            Some(to) if *to < start => {
                return Err(bad_input(format!("the pattern is already at generation {start}, beyond {to}")));
            }
            Some(to) => to - &start,
            None => self.steps.clone().unwrap_or_default(),
        };
        let schedule = match &self.every {
            Some(every) => Schedule::every(every.clone(), steps.clone())?,
            None => Schedule::only(steps.clone()),
        };
        Ok(Journey { run: pattern.run(schedule), start, steps, progress: Progress::new(quiet) })
    }
}

impl Journey<'_> {
    /// The generations of the first frame and of the last.
    pub fn ends(&self) -> [BigUint; 2] {
        [self.start.clone(), &self.start + &self.steps]
    }

    pub fn pattern(&self) -> &Pattern {
        self.run.pattern()
    }

    /// Advances to the next frame, but pauses soon after `pause`.
    pub fn next_stop(&mut self, pause: Option<Instant>) -> lifeleap::Result<Option<Stop>> {
        let stop = self.run.next_stop(|generation| {
            self.progress.update(|| fraction(&(generation - &self.start), &self.steps));
            if pause.is_some_and(|pause| Instant::now() >= pause) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        if self.pattern().generation() - &self.start == self.steps {
            // The bar must be gone before the result is printed.
            self.progress = Progress::new(true);
        }
        Ok(stop)
    }

    pub fn for_each_frame(mut self, mut visit: impl FnMut(&Pattern) -> Result<()>) -> Result<()> {
        while self.next_stop(None)?.is_some() {
            visit(self.pattern())?;
        }
        Ok(())
    }
}
