//! The options for pictures that depend on more than one generation: a trail, a view that follows a ship, and a loop.

use crate::cli::options::reshape::ReshapeOptions;
use crate::cli::options::values::{signed, steps, variant};
use crate::cli::support::failure::bad_input;
use crate::rectangles::{Cell, moved};
use anyhow::Result;
use lifeleap::{BigInt, BigUint, Identity, Pattern, Rect, SearchLimit, Trail};
use num_integer::Integer;

/// The options `--trail`, `--follow` and `--loop`. The last two are `Some(None)` if they are given without a value.
#[derive(clap::Args)]
#[command(next_help_heading = "Picture options")]
pub struct MotionOptions {
    /// Show where cells have lived, or colour live ones by their age
    #[arg(long, value_parser = variant::<Trail>())]
    pub trail: Option<Trail>,
    /// Keep a spaceship or a puffer in view; or move the view by DX,DY in every PERIOD steps
    #[arg(long, value_name = "DX,DY,PERIOD", value_parser = velocity, num_args = 0..=1, require_equals = true)]
    follow: Option<Option<Velocity>>,
    /// Draw one period, which repeats without a seam, from the first step after --steps at which it can
    #[arg(long = "loop", value_name = "PERIOD", value_parser = period, num_args = 0..=1, require_equals = true)]
    #[arg(conflicts_with_all = ["at", "until_hit", "checkpoint"])]
    pub loops: Option<Option<BigUint>>,
}

/// A move by `shift` cells in every `period` steps.
#[derive(Clone)]
pub struct Velocity {
    pub shift: Cell,
    pub period: BigUint,
}

fn period(text: &str) -> Result<BigUint, String> {
    Some(steps(text)?).filter(|steps| steps.bits() > 0).ok_or("a period is at least 1".into())
}

fn velocity(text: &str) -> Result<Velocity, String> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [dx, dy, time] => Ok(Velocity { shift: [signed(dx)?, signed(dy)?], period: period(time)? }),
        _ => Err("give the cells east and south, and the steps that those take, such as 1,1,4".into()),
    }
}

impl Velocity {
    /// Returns the velocity of the `found` pattern as it appears after `reshape`, or `None` if it does not move.
    pub fn of(found: &Identity, reshape: &ReshapeOptions) -> Option<Self> {
        let (dx, dy) = found.displacement.clone().filter(|(dx, dy)| dx.bits() + dy.bits() > 0)?;
        Some(Self { shift: reshape.transform_shift([dx, dy]), period: found.period.clone()? })
    }

    /// Returns where `area` was `steps` steps ago, if it moves at this velocity. The box is widened to whole cells.
    pub fn rewind(&self, area: &Rect, steps: &BigUint) -> Rect {
        let (steps, period) = (BigInt::from(steps.clone()), BigInt::from(self.period.clone()));
        let [least, most] = [Integer::div_floor, Integer::div_ceil]
            .map(|divide| moved(area, &self.shift.each_ref().map(|shift| divide(&(-shift * &steps), &period))));
        least.union(&most)
    }
}

impl MotionOptions {
    pub fn is_any_given(&self) -> bool {
        self.trail.is_some() || self.follow.is_some() || self.loops.is_some()
    }

    /// Returns the velocity that was given as the value of `--follow`.
    pub fn stated_velocity(&self) -> Option<Velocity> {
        self.follow.clone().flatten()
    }

    /// Fails if `--follow` is asked for on a finite grid.
    pub fn check(&self, pattern: &Pattern) -> Result<()> {
        match pattern.topology() {
            grid if self.follow.is_some() && grid.size().is_some() => {
                Err(bad_input(format!("--follow needs an endless space, and this is a {grid}")))
            }
            _ => Ok(()),
        }
    }

    /// Returns how the view moves, or `None` without `--follow`. If no velocity was stated, `pattern` is identified to
    /// find one.
    pub fn velocity(&self, pattern: &Pattern, reshape: &ReshapeOptions) -> Result<Option<Velocity>> {
        let Some(None) = self.follow else { return Ok(self.stated_velocity()) };
        let refusal = || bad_input("--follow found no spaceship or puffer; give a velocity, as in --follow=1,1,4");
        Velocity::of(&identify_copy(pattern)?, reshape).map(Some).ok_or_else(refusal)
    }
}

/// Identifies a copy of `pattern`. If the pattern itself were used, the time that the search takes would mislead the
/// planner in the run that follows.
pub fn identify_copy(pattern: &Pattern) -> lifeleap::Result<Identity> {
    let mut copy = pattern.try_clone()?;
    SearchLimit::new(None).identify(&mut copy, |_| {})
}
