//! Questions that take a run to answer. Each leaves the pattern as it was, and is about its live cells: see `marks`.

use super::Pattern;
use crate::analysis::{Identity, Period, Search};
use crate::base::error::{Error, Result};
use crate::model::topology::Rect;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::ops::ControlFlow;

/// No search could get this far, so a larger limit is the same as this one.
const LONGEST_SEARCH: u64 = 1 << 60;

impl Pattern {
    /// Proves how the pattern repeats, if its transient and one period fit in `max_steps`. The pattern is left as it
    /// was. `progress` hears of each generation that the search visits.
    ///
    /// # Errors
    /// If memory runs out, or the search is interrupted.
    pub fn period(&mut self, max_steps: impl Into<BigUint>, progress: impl FnMut(&BigUint)) -> Result<Option<Period>> {
        self.search(&max_steps.into(), to_the_end(progress), |search, most| search.period(most))
    }

    /// The same for the cells in a box, such as a gun without its stream. This is observed, and not proved: the box
    /// is watched at every step until it has repeated, and then spot-checked up to `max_steps`. A box that empties
    /// [dies](crate::PeriodKind::Dies) only if the whole pattern's future is known, and nothing in it comes back.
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

    /// Proves that the pattern is itself again after so many steps, though perhaps in another place, and finds the
    /// fewest after which it is. `None` is proof that it is not. This takes little longer than a run of those steps.
    ///
    /// # Errors
    /// As for [`Self::advance`], or if the steps are 0, or the least period turns on factors too large to find.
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

    /// Says what the pattern is or becomes, from at most `max_steps` of its run. `progress` hears of each generation that
    /// is visited, and may end the search, which then answers with what it has seen. Nothing else limits its time.
    ///
    /// Objects are known on the plane, under a two-state rule that is the same in all directions. Of any other pattern it
    /// finds what [`Self::period`] does.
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
            .home
            .change(|simulation| Search::run(simulation, &mut progress, |search| find(search, most)))
    }
}

fn to_the_end(mut progress: impl FnMut(&BigUint)) -> impl FnMut(&BigUint) -> ControlFlow<()> {
    move |generation| {
        progress(generation);
        ControlFlow::Continue(())
    }
}
