//! The options that say how far a run goes and where its frames are, and the cursor that takes a pattern through those
//! frames.

use super::values::{area, steps};
use crate::cli::support::failure::{bad_input, say};
use crate::cli::support::progress::{Progress, fraction};
use anyhow::Result;
use lifeleap::{BigUint, Pattern, Rect, Run, Schedule, Stop};
use std::ops::ControlFlow;
use std::time::Instant;

/// Returns how many steps to wait for a hit on `area` if the run has no other end: 2^64, or more if the box is very far
/// away.
fn longest_wait(area: &Rect) -> BigUint {
    BigUint::from(1u32) << (area.x.bits().max(area.y.bits()) + 32).clamp(64, 4095)
}

/// How far a run goes, and where it stops for a frame.
#[derive(clap::Args, Default)]
#[command(group = clap::ArgGroup::new("end").args(["steps", "to", "at", "until_hit"]).multiple(true))]
pub struct ScheduleOptions {
    /// Advance this many generations, written like 1000000, 1e6, 10^6 or 2^20
    #[arg(long, value_name = "N", value_parser = steps, group = "distance", allow_negative_numbers = true)]
    steps: Option<BigUint>,
    /// Advance to this generation
    #[arg(long, value_name = "G", value_parser = steps, group = "distance", allow_negative_numbers = true)]
    to: Option<BigUint>,
    /// Give steps 0, M, 2M, ... as well as the last; x2 gives 0, 1, 2, 4, ...
    #[arg(long, value_name = "M", value_parser = every, requires = "end")]
    every: Option<Every>,
    /// Give these steps, such as 1e3,1e6
    #[arg(long, value_name = "N,...", value_parser = steps, value_delimiter = ',', conflicts_with = "every")]
    at: Vec<BigUint>,
    /// Stop at the first generation that has a live cell in this box, if that is sooner; without --steps, wait 2^64 or
    /// more
    #[arg(long, value_name = "X,Y,W,H", value_parser = area, allow_hyphen_values = true)]
    until_hit: Option<Rect>,
}

/// The value of `--every`.
#[derive(Clone)]
enum Every {
    Steps(BigUint),
    Doubling,
}

fn every(text: &str) -> Result<Every, String> {
    match text.trim() {
        "x2" | "X2" => Ok(Every::Doubling),
        text if text.starts_with(['x', 'X']) => Err("steps can only be doubled, with x2; --at lists any others".into()),
        _ => steps(text).map(Every::Steps),
    }
}

/// A run in progress, which is advanced from frame to frame, with its progress bar.
pub struct FrameCursor<'a> {
    run: Run<'a>,
    /// The generation at which the run started.
    start: BigUint,
    /// The length of the whole run, unless a hit ends it early.
    steps: BigUint,
    progress: Progress,
    /// Whether the box of `--until-hit` has been hit, or `None` if there is no box.
    is_hit: Option<bool>,
}

impl ScheduleOptions {
    /// Returns the options that `--every` and `--steps` would give.
    pub fn every(every: BigUint, steps: BigUint) -> Self {
        Self { every: Some(Every::Steps(every)), steps: Some(steps), ..Self::default() }
    }

    /// Returns the value of `--every`, which is 1 by default, or `None` if the steps double.
    pub fn gap(&self) -> Option<BigUint> {
        match &self.every {
            None => Some(1u32.into()),
            Some(Every::Steps(every)) => Some(every.clone()),
            Some(Every::Doubling) => None,
        }
    }

    /// Returns options with only the `--steps` or `--to` of these.
    pub fn last_frame_only(&self) -> Self {
        Self { steps: self.steps.clone(), to: self.to.clone(), ..Self::default() }
    }

    /// Returns whether `--every` or `--at` was given.
    pub fn is_series(&self) -> bool {
        self.every.is_some() || !self.at.is_empty()
    }

    pub fn may_end_early(&self) -> bool {
        self.until_hit.is_some()
    }

    /// Returns whether the run could have more than one frame. A series of a single `--at` has only one.
    pub fn has_many_frames(&self) -> bool {
        self.every.is_some() || self.at.iter().chain(&self.steps).chain(&self.to).count() > 1
    }

    /// Starts a run of `pattern`, with a progress bar unless `quiet`. No step is taken until the cursor is advanced.
    pub fn start<'a>(&self, pattern: &'a mut Pattern, quiet: bool) -> Result<FrameCursor<'a>> {
        let start = pattern.generation().clone();
        let steps = match &self.to {
            Some(to) if *to < start => {
                return Err(bad_input(format!("the pattern is already at generation {start}, beyond {to}")));
            }
            Some(to) => Some(to - &start),
            None => self.steps.clone(),
        };
        let steps =
            steps.or(self.at.iter().max().cloned()).or(self.until_hit.as_ref().map(longest_wait)).unwrap_or_default();
        if let Some(late) = self.at.iter().find(|&at| *at > steps) {
            return Err(bad_input(format!("--at {late} is beyond the last step, {steps}")));
        }
        let mut run = pattern.run(match &self.every {
            Some(Every::Steps(every)) => Schedule::every(every.clone(), steps.clone())?,
            Some(Every::Doubling) => Schedule::doubling(steps.clone()),
            None if self.at.is_empty() => Schedule::only(steps.clone()),
            None => Schedule::at(self.at.iter().chain([&steps]).cloned())?,
        });
        if let Some(area) = &self.until_hit {
            run = run.until_hit(area)?;
        }
        Ok(FrameCursor {
            run,
            start,
            steps,
            progress: Progress::new(quiet),
            is_hit: self.until_hit.as_ref().map(|_| false),
        })
    }
}

impl FrameCursor<'_> {
    /// Returns the generation at which the run ends, unless a hit ends it early.
    pub fn last_generation(&self) -> BigUint {
        &self.start + &self.steps
    }

    pub fn pattern(&self) -> &Pattern {
        self.run.pattern()
    }

    pub fn has_advanced(&self) -> bool {
        *self.pattern().generation() > self.start
    }

    /// Returns whether the box of `--until-hit` has been hit, or `None` if there is no box.
    pub fn is_hit(&self) -> Option<bool> {
        self.is_hit
    }

    /// Warns if the box of `--until-hit` was never hit. This is for output that does not say so itself.
    pub fn warn_of_miss(&self) {
        if self.is_hit == Some(false) {
            say(&format!("nothing entered the box within {} steps", self.steps));
        }
    }

    /// Advances to the next frame, or returns `Stop::Pause` soon after the time `pause`. Returns `None` when the run is
    /// over.
    pub fn next_stop(&mut self, pause: Option<Instant>) -> lifeleap::Result<Option<Stop>> {
        let stop = self.run.next_stop(|generation| {
            self.progress.update(|| fraction(&(generation - &self.start), &self.steps));
            if pause.is_some_and(|pause| Instant::now() >= pause) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        self.is_hit.iter_mut().for_each(|is_hit| *is_hit |= stop == Some(Stop::Hit));
        if self.is_hit == Some(true) || self.pattern().generation() - &self.start == self.steps {
            // The bar must be gone before the result is printed.
            self.progress = Progress::new(true);
        }
        Ok(stop)
    }

    /// Advances to the end of the run, and calls `visit` with each frame.
    pub fn for_each_frame(&mut self, mut visit: impl FnMut(&Pattern) -> Result<()>) -> Result<()> {
        while self.next_stop(None)?.is_some() {
            visit(self.pattern())?;
        }
        Ok(())
    }
}
