//! The steps of a run at which the cells are read, and how the gap between two such steps is split into jumps.

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive, Zero};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The steps of a run at which a *frame* is wanted, that is, at which the caller will read the cells.
///
/// Steps are counted from the start of the run. A schedule is an iterator that gives them in increasing order, and the
/// run's last step is always among them.
///
/// ```
/// use lifeleap::Schedule;
///
/// let steps: Vec<String> = Schedule::every(4u32, 10u32)?.map(|step| step.to_string()).collect();
/// assert_eq!(steps, ["0", "4", "8", "10"]);
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schedule {
    /// The step of the next frame, or `None` once the last has been given.
    next: Option<BigUint>,
    spacing: Spacing,
    last: BigUint,
}

/// Where the frames after the first fall.
#[derive(Clone, Debug)]
enum Spacing {
    /// On the steps that leave the remainder `phase` when divided by `interval`.
    Even { phase: BigUint, interval: BigUint },
    /// On the listed steps, which are in increasing order.
    Listed(Arc<[BigUint]>),
}

impl Schedule {
    /// Returns the schedule of step 0, each multiple of `interval` before `last`, and `last`.
    ///
    /// # Errors
    /// Fails if `interval` is zero.
    pub fn every(interval: impl Into<BigUint>, last: impl Into<BigUint>) -> crate::Result<Self> {
        let interval = interval.into();
        if interval.is_zero() {
            return Err(crate::Error::invalid("the number of steps between frames must be at least 1"));
        }
        Ok(Self {
            next: Some(BigUint::ZERO),
            spacing: Spacing::Even { phase: BigUint::ZERO, interval },
            last: last.into(),
        })
    }

    /// Returns the schedule of step `last` alone.
    pub fn only(last: impl Into<BigUint>) -> Self {
        let (last, spacing) = (last.into(), Spacing::Even { phase: BigUint::ZERO, interval: BigUint::one() });
        Self { next: Some(last.clone()), spacing, last }
    }

    /// Returns the schedule of the given `steps`. They may be in any order, and repeats are ignored.
    ///
    /// # Errors
    /// Fails if there are no steps.
    pub fn at(steps: impl IntoIterator<Item = impl Into<BigUint>>) -> crate::Result<Self> {
        let steps: BTreeSet<BigUint> = steps.into_iter().map(Into::into).collect();
        let last = steps.last().ok_or_else(|| crate::Error::invalid("a schedule needs at least one step"))?.clone();
        Ok(Self { next: steps.first().cloned(), spacing: Spacing::Listed(steps.into_iter().collect()), last })
    }

    /// Returns the schedule of step 0, each power of two before `last`, and `last`.
    pub fn doubling(last: impl Into<BigUint>) -> Self {
        let last = last.into();
        let powers = (0..last.bits()).map(|k| BigUint::one() << k);
        Self::at(powers.chain([BigUint::ZERO, last.clone()])).expect("there are some")
    }

    /// Returns the schedule of a contest job: step 1, each later step that equals `phase` modulo `m`, and the last
    /// step, `n`. Neither `n` nor `m` may be zero.
    pub(crate) fn contest(n: u64, m: u64, phase: u64) -> Self {
        let spacing = Spacing::Even { phase: (phase % m).into(), interval: m.into() };
        Self { next: Some(BigUint::one()), spacing, last: n.into() }
    }

    /// Returns the schedule without the steps up to and including `step`.
    pub(crate) fn after(self, step: u64) -> Self {
        let step = BigUint::from(step);
        let later = (step < self.last).then(|| self.following(&step).min(self.last.clone()));
        Self { next: self.next.clone().and_then(|next| if next > step { Some(next) } else { later }), ..self }
    }

    /// Returns the step at which the run ends.
    pub fn last_step(&self) -> &BigUint {
        &self.last
    }

    /// Returns the usual gap between the frames to come, or `u64::MAX` if that is less. `step` is the step that the
    /// iterator gave last. For listed steps the gap is the one from `step` to the next, and `u64::MAX` if there is
    /// none.
    pub(crate) fn interval(&self, step: &BigUint) -> u64 {
        match &self.spacing {
            Spacing::Even { interval, .. } => interval.to_u64(),
            Spacing::Listed(_) => self.next.as_ref().and_then(|next| (next - step).to_u64()),
        }
        .unwrap_or(u64::MAX)
    }

    /// Returns how many frames are still to come.
    pub fn frames_left(&self) -> BigUint {
        match (&self.next, &self.spacing) {
            (None, _) => BigUint::ZERO,
            (Some(next), _) if *next == self.last => BigUint::one(),
            (Some(next), Spacing::Listed(steps)) => (1 + steps.len() - steps.partition_point(|at| at <= next)).into(),
            (Some(next), Spacing::Even { interval, .. }) => {
                (&self.last + interval - 1u32 - self.following(next)) / interval + 2u32
            }
        }
    }

    /// Returns how many frames are still to come if their steps are listed, and `None` if they are evenly spaced.
    pub(crate) fn listed_frames_left(&self) -> Option<u64> {
        matches!(self.spacing, Spacing::Listed(_)).then(|| self.frames_left().to_u64()).flatten()
    }

    /// Returns the first step after `step` that the spacing gives, which may be beyond the last. `step` must be before
    /// the last.
    fn following(&self, step: &BigUint) -> BigUint {
        match &self.spacing {
            Spacing::Even { phase, interval } => step + interval - (step + interval - phase) % interval,
            Spacing::Listed(steps) => steps[steps.partition_point(|at| at <= step)].clone(),
        }
    }
}

impl Iterator for Schedule {
    type Item = BigUint;

    fn next(&mut self) -> Option<BigUint> {
        let step = self.next.take()?;
        self.next = (step < self.last).then(|| self.following(&step).min(self.last.clone()));
        Some(step)
    }
}

/// Returns k such that the next jump across `gap` generations is 2^k long, with k at most `limit`. The gap must not be
/// zero.
///
/// Short jumps come first: a growing pattern is cheapest while it is small, and what then remains of the gap is a
/// multiple of every longer jump.
pub(crate) fn next_jump(gap: &BigUint, limit: u32) -> u32 {
    gap.trailing_zeros().map_or(0, |zeros| zeros.min(limit.into()) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(schedule: Schedule) -> Vec<u64> {
        schedule.map(|step| step.try_into().unwrap()).collect()
    }

    #[test]
    fn contest_schedules_print_the_steps_of_their_definitions() {
        for (n, m, phase) in (1..30).flat_map(|n| (1..35).flat_map(move |m| [(n, m, 0), (n, m, 1)])) {
            let expected: Vec<u64> = (1..=n).filter(|&step| step == 1 || step == n || step % m == phase % m).collect();
            let schedule = Schedule::contest(n, m, phase);
            assert_eq!(schedule.frames_left(), expected.len().into(), "n={n} m={m} phase={phase}");
            assert_eq!(steps(schedule), expected);
        }
    }

    #[test]
    fn listed_and_doubling_schedules_give_each_step_once_and_in_order() {
        let cases = [
            (Schedule::at([7u32, 3, 7, 100]).unwrap(), vec![3, 7, 100]),
            (Schedule::doubling(0u32), vec![0]),
            (Schedule::doubling(8u32), vec![0, 1, 2, 4, 8]),
            (Schedule::doubling(9u32), vec![0, 1, 2, 4, 8, 9]),
        ];
        for (schedule, expected) in cases {
            assert_eq!((schedule.frames_left(), steps(schedule)), (expected.len().into(), expected));
        }
        assert!(Schedule::at([0u32; 0]).is_err());
    }

    #[test]
    fn the_largest_values_do_not_overflow() {
        assert_eq!(steps(Schedule::contest(u64::MAX, u64::MAX, 1)), [1, u64::MAX]);
        assert_eq!(steps(Schedule::contest(u64::MAX, 1 << 63, 1)), [1, (1 << 63) + 1, u64::MAX]);
    }

    #[test]
    fn jumps_land_exactly_on_the_end_of_the_gap() {
        let (mut gap, mut jumps) = (BigUint::from(45u32), Vec::new());
        while !gap.is_zero() {
            let k = next_jump(&gap, 4);
            gap -= 1u32 << k;
            jumps.push(1 << k);
        }
        assert_eq!(jumps, [1, 4, 8, 16, 16]);
    }
}
