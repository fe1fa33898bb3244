//! Advancing a pattern, at once or from frame to frame.

use super::Pattern;
use super::rectangles::states_in;
use crate::base::error::{Error, Result};
use crate::model::number::MOST_BITS;
use crate::model::rect::Rect;
use crate::model::schedule::Schedule;
use crate::planner::{RunLoop, Simulation, Stop, check_engine};
use num_bigint::BigUint;
use std::ops::ControlFlow;

/// A pattern on its way through a [`Schedule`], which [`Pattern::run`] starts. This is quicker than calling
/// [`Pattern::advance`] for each frame, because the engines know the whole run in advance.
///
/// ```
/// use lifeleap::{Pattern, Schedule, Settings};
/// use std::ops::ControlFlow;
///
/// let mut pattern = Pattern::read("x = 3, y = 3\nb2o$2o$bo!".as_bytes(), &Settings::default())?;
/// let (mut run, mut populations) = (pattern.run(Schedule::every(1u32, 3u32)?), Vec::new());
/// while run.next_stop(|_| ControlFlow::Continue(()))?.is_some() {
///     populations.push(run.pattern().population().to_string());
/// }
/// assert_eq!(populations, ["5", "6", "7", "9"]);
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Debug)]
pub struct Run<'a> {
    pattern: &'a mut Pattern,
    run_loop: RunLoop,
}

impl Run<'_> {
    /// Advances to the next step of the schedule, and says why it stopped. Returns `None` once the schedule is
    /// finished.
    ///
    /// `progress` is called every so often with the generation that has been reached, and may ask for a pause there.
    /// The next call then goes on towards the same step.
    ///
    /// # Errors
    /// As for [`Pattern::advance`].
    pub fn next_stop(&mut self, progress: impl FnMut(&BigUint) -> ControlFlow<()>) -> Result<Option<Stop>> {
        let Some(generation) = self.run_loop.next_generation(self.pattern.generation()) else { return Ok(None) };
        self.pattern.check_run(generation)?;
        self.pattern.declared_box.take_if(|_| generation > self.pattern.storage.generation());
        self.pattern.storage.change(|simulation| self.run_loop.next_stop(simulation, progress))
    }

    /// Calls `read` at each remaining step of the schedule. In a workspace this is a single turn, and so as quick as it
    /// is outside one. After an interruption, another call carries on.
    #[doc(hidden)]
    pub fn read_frames(&mut self, mut read: impl FnMut(Frame) -> Result<()>) -> Result<()> {
        let last = self.run_loop.last_generation();
        self.pattern.check_run(&last)?;
        self.pattern.declared_box.take_if(|_| last > *self.pattern.storage.generation());
        self.pattern.storage.change(|simulation| {
            while self.run_loop.next_stop(simulation, |_| ControlFlow::Continue(()))?.is_some() {
                read(Frame(simulation))?;
            }
            Ok(())
        })
    }

    /// Makes the run end at the first generation that has a live cell in `area`, which may be the present one. That
    /// stop is a [`Stop::Hit`].
    ///
    /// # Errors
    /// If the box is empty, or has no cell on the grid.
    pub fn until_hit(mut self, area: &Rect) -> Result<Self> {
        area.check()?;
        let topology = self.pattern.topology();
        let area =
            topology.clip(area).ok_or_else(|| Error::outside_grid(format!("the box lies outside the {topology}")))?;
        self.run_loop.watch(area, self.pattern.generation());
        Ok(self)
    }

    /// Returns the pattern as it is now.
    pub fn pattern(&self) -> &Pattern {
        self.pattern
    }
}

/// The cells at one step of [`Run::read_frames`].
#[doc(hidden)]
pub struct Frame<'a>(&'a mut Simulation);

impl Frame<'_> {
    /// See [`Pattern::generation`].
    pub fn generation(&self) -> &BigUint {
        self.0.generation()
    }

    /// See [`Pattern::populations`].
    pub fn populations(&self) -> Vec<BigUint> {
        self.0.populations()
    }

    /// See [`Pattern::bounds`].
    pub fn bounds(&self) -> Option<Rect> {
        self.0.bounds()
    }

    /// See [`Pattern::states`].
    ///
    /// # Errors
    /// As for [`Pattern::states`].
    pub fn states(&mut self, area: &Rect) -> Result<Vec<u8>> {
        area.check().and_then(|()| states_in(self.0, area))
    }
}

/// # Advancing
///
/// [`advance`](Self::advance) goes straight to one generation. [`run`](Self::run) does everything else: frames on the
/// way, progress, pauses, and waiting for a box to be hit. The other two methods are short forms of `run`.
impl Pattern {
    /// Advances the pattern by `steps` generations.
    ///
    /// # Errors
    /// If memory runs out, the run is interrupted, or the generation would reach 2^4096. The pattern is then at the
    /// last finished generation that fits in memory.
    pub fn advance(&mut self, steps: impl Into<BigUint>) -> Result<()> {
        self.advance_with(steps, |_| ControlFlow::Continue(()))
    }

    /// Advances as [`Self::advance`] does, but calls `progress` every so often, which may end the run early. Unlike a
    /// [`Run`], it lets the planner count a series of calls as one long run.
    #[doc(hidden)]
    pub fn advance_with(
        &mut self,
        steps: impl Into<BigUint>,
        progress: impl FnMut(&BigUint) -> ControlFlow<()>,
    ) -> Result<()> {
        let steps = steps.into();
        self.check_run(&(self.generation() + &steps))?;
        self.declared_box.take_if(|_| steps.bits() > 0);
        self.storage.change(|simulation| simulation.advance(steps, progress))
    }

    /// Advances to the first generation that has a live cell in `area`, which may be the present one, but by no more
    /// than `most` steps. Returns whether the box was hit.
    ///
    /// ```
    /// use lifeleap::{Pattern, Rect};
    ///
    /// let mut glider: Pattern = "x = 3, y = 3\nbo$2bo$3o!".parse()?;
    /// assert!(glider.advance_until_hit(&Rect::new(0, 1_000_000, 1u64 << 40, 1u32), u64::MAX)?);
    /// assert_eq!(*glider.generation(), 3_999_989u32.into());
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Self::advance`] and [`Run::until_hit`].
    pub fn advance_until_hit(&mut self, area: &Rect, most: impl Into<BigUint>) -> Result<bool> {
        let stop = self.run(Schedule::only(most)).until_hit(area)?.next_stop(|_| ControlFlow::Continue(()))?;
        Ok(stop == Some(Stop::Hit))
    }

    /// Starts a run through `schedule`, whose steps are counted from the present generation.
    pub fn run(&mut self, schedule: Schedule) -> Run<'_> {
        Run { run_loop: RunLoop::new(schedule, self.generation().clone()), pattern: self }
    }

    /// Advances to each step of `schedule`, counted from the present generation, and shows the pattern to `visit`
    /// there.
    ///
    /// # Errors
    /// As for [`Self::advance`], or whatever `visit` returns.
    pub fn for_each_frame<E: From<Error>>(
        &mut self,
        schedule: Schedule,
        mut visit: impl FnMut(&Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut run = self.run(schedule);
        while run.next_stop(|_| ControlFlow::Continue(()))?.is_some() {
            visit(run.pattern())?;
        }
        Ok(())
    }

    /// Fails if `generation` is beyond the limit, or the settings name an engine that cannot run this pattern.
    pub(super) fn check_run(&self, generation: &BigUint) -> Result<()> {
        check_generation(generation)?;
        check_engine(self.storage.system(), self.settings())
    }
}

pub(super) fn check_generation(generation: &BigUint) -> Result<()> {
    if generation.bits() > MOST_BITS { Err(Error::too_large("the generation must stay below 2^4096")) } else { Ok(()) }
}
