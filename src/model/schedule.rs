//! Which steps are printed, and how the gap between two of them splits into jumps.

use num_bigint::BigUint;
use num_traits::{One, Zero};

/// The steps of a run at which a frame is wanted, in increasing order. The last step is always among them.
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
    next: Option<BigUint>,
    /// Frames after the first fall on the steps that leave this remainder when divided by `interval`.
    phase: BigUint,
    interval: BigUint,
    last: BigUint,
}

impl Schedule {
    /// Steps 0, `interval`, 2 `interval`, ... and `last`.
    ///
    /// # Errors
    /// If `interval` is zero.
    pub fn every(interval: impl Into<BigUint>, last: impl Into<BigUint>) -> crate::Result<Self> {
        let interval = interval.into();
        if interval.is_zero() {
            return Err(crate::Error::invalid("the number of steps between frames must be at least 1"));
        }
        Ok(Self { next: Some(BigUint::ZERO), phase: BigUint::ZERO, interval, last: last.into() })
    }

    /// Step `last` alone.
    pub fn only(last: impl Into<BigUint>) -> Self {
        let last = last.into();
        Self { next: Some(last.clone()), phase: BigUint::ZERO, interval: BigUint::one(), last }
    }

    /// Step 1, the later steps among `phase`, `phase + m`, ..., and `n`. Neither `n` nor `m` is zero.
    pub(crate) fn contest(n: u64, m: u64, phase: u64) -> Self {
        Self { next: Some(BigUint::one()), phase: (phase % m).into(), interval: m.into(), last: n.into() }
    }

    /// Leaves out the steps up to one.
    pub(crate) fn after(self, step: u64) -> Self {
        let step = BigUint::from(step);
        let later = (step < self.last).then(|| self.following(&step).min(self.last.clone()));
        Self { next: self.next.clone().and_then(|next| if next > step { Some(next) } else { later }), ..self }
    }

    /// The step at which the run ends.
    pub fn last_step(&self) -> &BigUint {
        &self.last
    }

    pub(crate) fn interval(&self) -> &BigUint {
        &self.interval
    }

    /// How many frames are still to come.
    pub fn frames_left(&self) -> BigUint {
        match &self.next {
            None => BigUint::ZERO,
            Some(next) if *next == self.last => BigUint::one(),
            Some(next) => (&self.last + &self.interval - 1u32 - self.following(next)) / &self.interval + 2u32,
        }
    }

    fn following(&self, step: &BigUint) -> BigUint {
        let past_a_frame = (step + &self.interval - &self.phase) % &self.interval;
        step + &self.interval - past_a_frame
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

/// The k of the next jump of 2^k steps across a non-empty gap, with k at most `limit`.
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
