//! Questions that take a run to answer. `analysis` does the work.
//!
//! Each leaves the pattern as it was. Under History and Super, each is about the live cells alone: see `marks`.

use super::Pattern;
use crate::analysis::{Identity, Period, Search};
use crate::base::error::{Error, Result};
use crate::model::rect::Rect;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// No search could get this far, so a larger limit is the same as this one.
const LONGEST_SEARCH: u64 = 1 << 60;

/// When [`Pattern::identify`] should give up: after some steps, and perhaps at some time.
///
/// ```
/// let mut glider: lifeleap::Pattern = "bo$2bo$3o!".parse()?;
/// let found = lifeleap::SearchLimit::new(None).identify(&mut glider, |_| {})?;
/// assert_eq!(found.apgcode.as_deref(), Some("xq4_153"));
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SearchLimit {
    steps: BigUint,
    deadline: Option<Instant>,
}

impl SearchLimit {
    /// Allows `max_steps` however long they take. Without those, it allows 2^24 steps or 30 seconds from now, whichever
    /// ends first. These are the limits of the command and of Python.
    pub fn new(max_steps: Option<BigUint>) -> Self {
        max_steps.map_or_else(|| Self::within(Duration::from_secs(30)), |steps| Self { steps, deadline: None })
    }

    /// Allows 2^24 steps, or some `time` from now, whichever ends first.
    pub fn within(time: Duration) -> Self {
        Self { steps: (1u32 << 24).into(), deadline: Instant::now().checked_add(time) }
    }

    /// Returns the most steps that it allows.
    pub fn steps(&self) -> &BigUint {
        &self.steps
    }

    /// Calls [`Pattern::identify`] within this limit. `progress` is called with each generation that is visited.
    ///
    /// # Errors
    /// As for [`Pattern::identify`].
    pub fn identify(&self, pattern: &mut Pattern, mut progress: impl FnMut(&BigUint)) -> Result<Identity> {
        pattern.identify(self.steps.clone(), |generation| {
            progress(generation);
            let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
            if is_late { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }
}

/// # Questions
impl Pattern {
    /// Finds and proves the pattern's period, displacement and transient. Returns `None` unless the transient and one
    /// period fit in `max_steps`. `progress` is called with each generation that the search visits. The pattern is left
    /// as it was.
    ///
    /// # Errors
    /// If memory runs out, or the search is interrupted.
    pub fn period(&mut self, max_steps: impl Into<BigUint>, progress: impl FnMut(&BigUint)) -> Result<Option<Period>> {
        self.search(&max_steps.into(), to_the_end(progress), |search, most| search.period(most))
    }

    /// Finds the period of the cells in `region`, such as a gun without its stream. The answer is observed, and not
    /// proved: the box is watched at every step until it has repeated, and is then spot-checked up to `max_steps`. A
    /// box that empties [dies](crate::PeriodKind::Dies) only if the whole pattern's future is known, and nothing comes
    /// back into the box.
    ///
    /// # Errors
    /// As for [`Self::period`], or if the box is empty.
    pub fn region_period(
        &mut self,
        region: &Rect,
        max_steps: impl Into<BigUint>,
        progress: impl FnMut(&BigUint),
    ) -> Result<Option<Period>> {
        region.check()?;
        self.search(&max_steps.into(), to_the_end(progress), |search, most| search.region_period(region, most))
    }

    /// Checks that the pattern is itself again after `steps`, though perhaps in another place, and if so finds its
    /// least period. `None` is a proof that it is not. This takes little longer than a run of that many steps.
    ///
    /// # Errors
    /// As for [`Self::advance`], or if `steps` is 0, or the least period depends on prime factors that are too large to
    /// find.
    pub fn period_dividing(
        &mut self,
        steps: impl Into<BigUint>,
        progress: impl FnMut(&BigUint),
    ) -> Result<Option<Period>> {
        let steps = steps.into();
        if steps == BigUint::ZERO {
            return Err(Error::invalid("a period is at least 1"));
        }
        self.check_run(&(self.generation() + &steps))?;
        self.search(&BigUint::ZERO, to_the_end(progress), |search, _| search.period_dividing(steps))
    }

    /// Says what the pattern is or becomes, from at most `max_steps` of its run. `progress` is called with each
    /// generation that is visited. It may end the search, which then answers with what it has seen. Nothing else limits
    /// the time, but [`SearchLimit`] has the limits that the command uses.
    ///
    /// A pattern is taken apart into objects only on the plane, under a two-state rule that is the same in all
    /// directions. For any other, this finds what [`Self::period`] does.
    ///
    /// ```
    /// use lifeleap::{IdentityKind, Pattern};
    /// use std::ops::ControlFlow;
    ///
    /// let mut pentomino: Pattern = "x = 3, y = 3\nb2o$2o$bo!".parse()?;
    /// let found = pentomino.identify(1u32 << 24, |_| ControlFlow::Continue(()))?;
    /// assert_eq!((found.kind, found.lifespan, found.census()["xq4_153"]), (IdentityKind::Settles, Some(1103), 6));
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// If memory runs out, or the search is interrupted.
    pub fn identify(
        &mut self,
        max_steps: impl Into<BigUint>,
        progress: impl FnMut(&BigUint) -> ControlFlow<()>,
    ) -> Result<Identity> {
        self.search(&max_steps.into(), progress, |search, most| search.identify(most))
    }

    fn search<T>(
        &mut self,
        max_steps: &BigUint,
        mut progress: impl FnMut(&BigUint) -> ControlFlow<()>,
        find: impl FnOnce(&mut Search, u64) -> Result<T>,
    ) -> Result<T> {
        let most = max_steps.to_u64().unwrap_or(u64::MAX).min(LONGEST_SEARCH);
        self.check_run(&(self.generation() + most))?;
        let mut live = self.without_marks()?;
        live.as_mut()
            .unwrap_or(self)
            .storage
            .change(|simulation| Search::run(simulation, &mut progress, |search| find(search, most)))
    }
}

/// Wraps a progress callback as one that never ends the search.
fn to_the_end(mut progress: impl FnMut(&BigUint)) -> impl FnMut(&BigUint) -> ControlFlow<()> {
    move |generation| {
        progress(generation);
        ControlFlow::Continue(())
    }
}
