//! Proving the exact transient, period and displacement of a pattern.
//!
//! `period_finder.rs` suggests a multiple of the period, or the user does. Running for that many steps and comparing
//! the trees proves it. Dividing out its prime factors leaves the least period, and a bisection finds the first state
//! that comes back.
//!
//! Two states are compared by `Store::shift_between`. On a torus, the populations of their rows and columns suggest a
//! few shifts to try. If many shifts fit, the quadtree's landmarks decide: a set of cells is halved, in the same way in
//! both states, until one cell is left but for symmetries, and so only one shift.

use super::search::Search;
use crate::analysis::objects::oversized_apgcode;
use crate::base::error::{Error, Result};
use crate::model::number::{prime_factors, small_prime_factors};
use crate::model::rect::Shift;
use crate::model::topology::Topology;
use crate::planner::SavedState;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Zero};
use std::fmt::Display;
use strum::Display;

/// How a pattern repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Period {
    /// What such a pattern is called.
    pub kind: PeriodKind,
    /// The steps before the first state that comes back.
    pub transient: BigUint,
    /// The fewest steps after which the pattern is the same again, though perhaps in another place.
    pub period: BigUint,
    /// How far east the pattern moves in one period.
    pub dx: BigInt,
    /// How far south the pattern moves in one period.
    pub dy: BigInt,
    /// The fewest steps after which the pattern is back in the same place. A spaceship on the plane never is.
    pub exact_period: Option<BigUint>,
}

/// What a pattern ends as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum PeriodKind {
    /// No live cells.
    Dies,
    /// Cells that never change.
    Still,
    /// Cells that repeat in place.
    Oscillator,
    /// Cells that repeat in another place.
    Spaceship,
}

impl Period {
    /// Describes a pattern that does not move.
    pub(super) fn in_place(transient: u64, period: impl Into<BigUint>, is_empty: bool) -> Self {
        let period = period.into();
        let kind = match period.is_one() {
            true if is_empty => PeriodKind::Dies,
            true => PeriodKind::Still,
            false => PeriodKind::Oscillator,
        };
        let (dx, dy, exact_period) = (BigInt::ZERO, BigInt::ZERO, Some(period.clone()));
        Self { kind, transient: transient.into(), period, dx, dy, exact_period }
    }

    /// Describes a pattern on the plane that travels `dx` east and `dy` south in every `steps` steps.
    pub(super) fn at_velocity(transient: u64, period: BigUint, [dx, dy, steps]: [i64; 3]) -> Self {
        let count = BigInt::from(&period / steps as u64);
        Self::on_the_plane(transient, period, [dx * &count, dy * count])
    }

    /// Returns the time at which a state first comes back. A search must have reached that time, so that it fits in 64
    /// bits.
    pub(super) fn first_return(&self) -> u64 {
        u64::try_from(&self.transient + &self.period).expect("the search ran that far")
    }

    /// Returns the apgcode of a pattern that repeats in this way and is too large for its cells to be spelt out.
    pub(super) fn oversized_apgcode(&self, population: impl Display) -> String {
        oversized_apgcode(&self.period, self.kind == PeriodKind::Spaceship, population)
    }

    /// Describes a pattern that has live cells, and that never comes back to its place if it moves.
    fn on_the_plane(transient: u64, period: BigUint, [dx, dy]: Shift) -> Self {
        let in_place = Self::in_place(transient, period, false);
        if dx.is_zero() && dy.is_zero() {
            in_place
        } else {
            Self { kind: PeriodKind::Spaceship, dx, dy, exact_period: None, ..in_place }
        }
    }
}

impl Search<'_> {
    /// Returns the least period if the start comes back after `multiple` steps, and otherwise `None`. `multiple` must
    /// not be zero.
    pub fn period_dividing(&mut self, mut multiple: BigUint) -> Result<Option<Period>> {
        let (primes, rest) = small_prime_factors(multiple.clone());
        let factors: Vec<_> = primes.into_iter().map(BigUint::from).chain(rest.clone()).collect();
        let start = self.start.clone();
        // If any smaller number is a period, then so is `multiple` divided by some prime. The run passes all those on
        // its way.
        'shorter: loop {
            self.rewind()?;
            let divisors = factors.iter().rev().filter(|factor| multiple.is_multiple_of(factor));
            for divisor in divisors.map(|factor| &multiple / factor).collect::<Vec<_>>() {
                self.advance(&start.generation + &divisor - self.simulation.generation())?;
                if self.shift_since(&start)?.is_some() {
                    multiple = divisor;
                    continue 'shorter;
                }
            }
            self.advance(&start.generation + &multiple - self.simulation.generation())?;
            let Some(shift) = self.shift_since(&start)? else { return Ok(None) };
            if rest.is_some_and(|rest| multiple.is_multiple_of(&rest)) {
                return Err(Error::too_large(
                    "that is a period, but its factors are too large to tell whether it is the least",
                ));
            }
            return self.describe(multiple, shift).map(Some);
        }
    }

    /// Returns the full description if the present state comes back after `period` steps. Otherwise returns `None`, and
    /// goes back to the present state. The transient and the least period are known to add up to more than `floor`.
    pub(super) fn prove(&mut self, mut period: u64, floor: u64) -> Result<Option<Period>> {
        let (start, time) = (self.start.clone(), self.time());
        let now = self.save_state()?;
        // Most large patterns that repeat at all do so from the start, and then there is little more to find out.
        let from_start = if period > floor { self.shift_after(&start, period)? } else { None };
        let (cyclic, floor) = if from_start.is_some() { (&start, floor) } else { (&now, 0) };
        let (mut shift, transient) = match from_start {
            Some(shift) => (shift, Some(0)),
            None => match self.shift_after(&now, period)? {
                Some(shift) => (shift, None),
                None => return self.restore(&now).map(|()| None),
            },
        };
        for prime in prime_factors(period) {
            while period.is_multiple_of(prime)
                && period / prime > floor
                && let Some(less) = self.shift_after(cyclic, period / prime)?
            {
                (period, shift) = (period / prime, less);
            }
        }
        let found = self.describe(period.into(), shift)?;
        let transient = transient.map_or_else(|| self.transient(start.clone(), period, time), Ok)?;
        Ok(Some(Period { transient: transient.into(), ..found }))
    }

    /// Describes a cycle, with no transient, that moves by `shift` in `period` steps. The present state must be part of
    /// it.
    pub(super) fn describe(&mut self, period: BigUint, shift: Shift) -> Result<Period> {
        if shift.iter().all(Zero::is_zero) {
            return Ok(Period::in_place(0, period, self.is_empty()));
        }
        let exact_period = self.shifts_until_back(&shift)?.map(|count| count * &period);
        Ok(Period { exact_period, ..Period::on_the_plane(0, period, shift) })
    }

    /// Returns the least time whose state comes back after `period` steps, given that the state at time `latest` does.
    fn transient(&mut self, start: SavedState, period: u64, mut latest: u64) -> Result<u64> {
        if self.shift_after(&start, period)?.is_some() {
            return Ok(0);
        }
        // `early` is the state at `time`, which does not come back, and `late` is the state one period after it.
        let (mut time, mut early, mut late) = (0, start, self.simulation.save_state()?);
        while latest - time > 1 {
            let steps = 1 << (latest - time - 1).ilog2();
            self.restore(&early)?;
            self.advance(steps)?;
            let middle = self.simulation.save_state()?;
            self.restore(&late)?;
            self.advance(steps)?;
            if self.shift_since(&middle)?.is_some() {
                latest = time + steps;
            } else {
                (time, early, late) = (time + steps, middle, self.simulation.save_state()?);
            }
        }
        Ok(latest)
    }

    /// Returns how many times the present state must be moved by `shift` to be itself again, or `None` if the grid is
    /// not a torus.
    fn shifts_until_back(&mut self, shift: &Shift) -> Result<Option<BigUint>> {
        let topology @ Topology::Torus(size) = self.simulation.system().topology else { return Ok(None) };
        let mut count = BigInt::from(size.width()).lcm(&size.height().into());
        for prime in size.sides().into_iter().flat_map(prime_factors) {
            while count.is_multiple_of(&prime.into()) {
                let total = shift.each_ref().map(|shift| shift * (&count / prime));
                if !self.simulation.with_shown(|store, shown| store.moves_onto(shown, &total, shown, topology))? {
                    break;
                }
                count /= prime;
            }
        }
        Ok(Some(count.into_parts().1))
    }
}
