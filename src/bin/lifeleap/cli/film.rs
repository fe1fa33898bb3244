//! Pictures that know the rest of their run: one area for all frames, a view that follows a ship, and a trail.

use super::failure::bad_input;
use super::identify::identify;
use super::look::Look;
use super::reshape::Reshape;
use super::tracer::{FEWEST_LOOKS, OPENING, Tracer};
use super::values::{one_of, signed, steps};
use crate::boxes::{Cell, moved};
use anyhow::Result;
use lifeleap::{BigInt, BigUint, Canvas, Identity, Pattern, Rect, Trail};
use num_integer::Integer;

const TRAILS: &[(&str, Trail)] = &[("history", Trail::History), ("age", Trail::Age)];
/// The looks at the opening and at the rest that will do for finding a history's area. Finding a core is dear.
const LOOKS_AT_BOUNDS: [u32; 2] = [OPENING, FEWEST_LOOKS];
const LOOKS_AT_CORE: [u32; 2] = [100, 8];

#[derive(clap::Args)]
#[command(next_help_heading = "Picture options")]
pub struct Filming {
    /// Show where cells have lived, or colour live ones by their age
    #[arg(long, value_parser = one_of(TRAILS))]
    pub trail: Option<Trail>,
    /// Keep a spaceship or a puffer in view; or move the view by DX,DY in every PERIOD steps
    #[arg(long, value_name = "DX,DY,PERIOD", value_parser = velocity, num_args = 0..=1, require_equals = true)]
    follow: Option<Option<Velocity>>,
    /// Draw one period, which repeats without a seam, from the first step after --steps at which it can
    #[arg(long = "loop", value_name = "PERIOD", value_parser = period, num_args = 0..=1, require_equals = true)]
    #[arg(conflicts_with_all = ["at", "until_hit", "checkpoint"])]
    pub loops: Option<Option<BigUint>>,
}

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
    /// As it is seen in what is written.
    pub fn of(found: &Identity, reshape: &Reshape) -> Option<Self> {
        let (dx, dy) = found.displacement.clone().filter(|(dx, dy)| dx.bits() + dy.bits() > 0)?;
        Some(Self { shift: reshape.turned([dx, dy]), period: found.period.clone()? })
    }

    /// Where a box was some steps ago, if it has moved like this, taken out to whole cells.
    pub fn rewind(&self, area: &Rect, steps: &BigUint) -> Rect {
        let (steps, period) = (BigInt::from(steps.clone()), BigInt::from(self.period.clone()));
        let [least, most] = [Integer::div_floor, Integer::div_ceil]
            .map(|divide| moved(area, &self.shift.each_ref().map(|shift| divide(&(-shift * &steps), &period))));
        least.union(&most)
    }
}

impl Filming {
    pub fn is_any(&self) -> bool {
        self.trail.is_some() || self.follow.is_some() || self.loops.is_some()
    }

    /// The velocity that the user has stated.
    pub fn stated_velocity(&self) -> Option<Velocity> {
        self.follow.clone().flatten()
    }

    pub fn check(&self, pattern: &Pattern) -> Result<()> {
        match pattern.topology() {
            grid if self.follow.is_some() && grid.size().is_some() => {
                Err(bad_input(format!("--follow needs an endless space, and this is a {grid}")))
            }
            _ => Ok(()),
        }
    }

    /// How the view moves, if it does.
    pub fn velocity(&self, pattern: &Pattern, reshape: &Reshape) -> Result<Option<Velocity>> {
        let Some(None) = self.follow else { return Ok(self.stated_velocity()) };
        let refusal = || bad_input("--follow found no spaceship or puffer; give a velocity, as in --follow=1,1,4");
        Velocity::of(&identity(pattern)?, reshape).map(Some).ok_or_else(refusal)
    }
}

/// A copy is asked, since the time that this takes would mislead the planner of the run that follows.
pub fn identity(pattern: &Pattern) -> lifeleap::Result<Identity> {
    identify(&mut pattern.try_clone()?, None, true)
}

/// The box that holds what must be shown of several generations, as seen from the first.
pub struct Reach<'a> {
    pub look: &'a Look,
    pub reshape: &'a Reshape,
    pub velocity: Option<Velocity>,
    pub start: BigUint,
    pub area: Option<Rect>,
}

impl Reach<'_> {
    pub fn include(&mut self, frame: &Pattern) -> lifeleap::Result<()> {
        if self.look.fixed_area(frame).is_none() {
            let extent = self.look.extent(&*self.reshape.apply(frame)?)?;
            self.include_box(extent, frame.generation());
        }
        Ok(())
    }

    pub fn include_box(&mut self, extent: Option<Rect>, generation: &BigUint) {
        let rewound = |extent: Rect| match &self.velocity {
            Some(velocity) => velocity.rewind(&extent, &(generation - &self.start)),
            None => extent,
        };
        self.area = extent.map(rewound).into_iter().chain(self.area.take()).reduce(|all, next| all.union(&next));
    }

    /// A history needs room for all that lived between the frames too.
    pub fn include_history(&mut self, start: &Pattern, end: &BigUint) -> lifeleap::Result<()> {
        if self.velocity.is_some() || self.look.fixed_area(start).is_some() {
            return Ok(());
        }
        let looks = if self.look.fits_core() { LOOKS_AT_CORE } else { LOOKS_AT_BOUNDS };
        Tracer::with_looks(start.try_clone()?, end, looks).catch_up(end, |passed| self.include(passed))
    }

    pub fn canvas(self, first: &Pattern, trail: Option<Trail>) -> lifeleap::Result<Canvas> {
        let canvas = self.look.canvas(&self.look.area(&*self.reshape.apply(first)?, self.area)?, trail)?;
        match self.velocity {
            Some(Velocity { shift, period }) => canvas.following(shift, period, self.start),
            None => Ok(canvas),
        }
    }
}

/// What the frames of a run are drawn with.
pub struct Film {
    pub canvas: Canvas,
    pub tracer: Option<Tracer>,
}
