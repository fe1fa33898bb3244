//! The exact transient, period and displacement of a pattern, in about the square root of their length in advances.
//!
//! 1. *Giant steps* note a key for the state every sqrt(t) generations. Each time t has doubled, sqrt(t) *baby steps*
//!    note every state. Once t is past the transient and one period, some baby lies whole periods after some giant.
//! 2. Running for that distance again proves that it is a multiple of the period.
//! 3. Dividing out its prime factors leaves the least period.
//! 4. Bisection finds the first state that returns.

use crate::engine::{Moment, Simulation};
use crate::error::Result;
use crate::hash::new_map;
use crate::model::automaton::Shown;
use crate::model::number::prime_factors;
use crate::model::topology::{Shift, Topology};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;
use std::ops::ControlFlow;

/// A key with its times, in a map that is growing.
const BYTES_PER_KEY: u64 = 160;

/// How a pattern repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Period {
    /// What such a pattern is called.
    pub kind: PeriodKind,
    /// The steps before the first state that comes back.
    pub transient: BigUint,
    /// The fewest steps after which it is the same again, though perhaps in another place.
    pub period: BigUint,
    /// How far east it moves in one period.
    pub dx: BigInt,
    /// How far south it moves in one period.
    pub dy: BigInt,
    /// The fewest steps after which it is back in the same place. A spaceship on the plane never is.
    pub exact_period: Option<BigUint>,
}

/// What a pattern ends as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PeriodKind {
    /// Nothing.
    Dies,
    /// Cells that never change.
    Still,
    /// Cells that repeat in place.
    Oscillator,
    /// Cells that repeat in another place.
    Spaceship,
}

impl Period {
    /// A pattern that does not move.
    pub(super) fn in_place(transient: u64, period: u64, is_empty: bool) -> Self {
        let kind = match period {
            1 if is_empty => PeriodKind::Dies,
            1 => PeriodKind::Still,
            _ => PeriodKind::Oscillator,
        };
        let (dx, dy, exact_period) = (BigInt::ZERO, BigInt::ZERO, Some(period.into()));
        Self { kind, transient: transient.into(), period: period.into(), dx, dy, exact_period }
    }
}

/// A simulation that is run back and forth. It is left wherever the search ends.
pub(crate) struct Search<'a> {
    pub simulation: &'a mut Simulation,
    /// Hears each generation that is reached.
    pub progress: &'a mut dyn FnMut(&BigUint),
}

impl Search<'_> {
    /// `None` if the transient and one period take more than `most` steps.
    pub fn period(&mut self, most: u64) -> Result<Option<Period>> {
        let start = self.simulation.moment()?;
        let Some((time, cyclic, mut period)) = self.find_multiple(most)? else { return Ok(None) };
        for prime in prime_factors(period) {
            while period.is_multiple_of(prime) && self.shift_after(&cyclic, period / prime)?.is_some() {
                period /= prime;
            }
        }
        let shift = self.shift_after(&cyclic, period)?.expect("this period has been proved");
        let (laps, is_empty) = (self.laps_until_home(&shift)?, self.is_empty());
        let transient = self.transient(start, period, time)?;
        let in_place = Period::in_place(transient, period, is_empty);
        Ok((transient + period <= most).then(|| match shift {
            [dx, dy] if dx.is_zero() && dy.is_zero() => in_place,
            [dx, dy] => {
                Period { kind: PeriodKind::Spaceship, dx, dy, exact_period: laps.map(|laps| laps * period), ..in_place }
            }
        }))
    }

    /// A time, the state then, and a number of steps after which that state has been proved to return.
    fn find_multiple(&mut self, most: u64) -> Result<Option<(u64, Moment, u64)>> {
        let (mut seen, mut time, mut horizon) = (new_map::<u64, Vec<u64>>(), 0, most.min(16));
        seen.insert(self.key()?, vec![0]);
        loop {
            let stride = horizon.isqrt().next_power_of_two();
            let _room = self.simulation.claim((seen.len() as u64 + 2 * stride) * BYTES_PER_KEY)?;
            while time < horizon + stride {
                let steps = if time < horizon { (stride - time % stride).min(horizon - time) } else { 1 };
                self.advance(steps)?;
                time += steps;
                let alike = seen.entry(self.key()?).or_default();
                if let Some((now, steps)) = self.prove_any(alike.iter().rev().map(|earlier| time - earlier))? {
                    return Ok(Some((time, now, steps)));
                }
                alike.push(time);
            }
            if horizon == most {
                return Ok(None);
            }
            horizon = most.min(2 * horizon);
        }
    }

    /// The present state, and the first of some growing distances after which it returns. Without one, it stays put.
    fn prove_any(&mut self, distances: impl ExactSizeIterator<Item = u64>) -> Result<Option<(Moment, u64)>> {
        if distances.len() == 0 {
            return Ok(None);
        }
        let (now, mut run) = (self.simulation.moment()?, 0);
        for distance in distances {
            self.advance(distance - std::mem::replace(&mut run, distance))?;
            if self.shift_since(&now)?.is_some() {
                return Ok(Some((now, distance)));
            }
        }
        self.restore(&now).map(|()| None)
    }

    /// The least time from which the state returns after `period`, given that it does from `latest`.
    fn transient(&mut self, start: Moment, period: u64, mut latest: u64) -> Result<u64> {
        if self.shift_after(&start, period)?.is_some() {
            return Ok(0);
        }
        // Two states a period apart, of which the first does not return.
        let (mut time, mut early, mut late) = (0, start, self.simulation.moment()?);
        while latest - time > 1 {
            let steps = 1 << (latest - time - 1).ilog2();
            self.restore(&early)?;
            self.advance(steps)?;
            let middle = self.simulation.moment()?;
            self.restore(&late)?;
            self.advance(steps)?;
            if self.shift_since(&middle)?.is_some() {
                latest = time + steps;
            } else {
                (time, early, late) = (time + steps, middle, self.simulation.moment()?);
            }
        }
        Ok(latest)
    }

    /// How many times the present state must be shifted to be itself again, on a torus.
    fn laps_until_home(&mut self, shift: &Shift) -> Result<Option<BigUint>> {
        let topology @ Topology::Torus(size) = self.simulation.system().topology else { return Ok(None) };
        let mut laps = BigInt::from(size.width()).lcm(&size.height().into());
        for prime in size.sides().into_iter().flat_map(prime_factors) {
            while laps.is_multiple_of(&prime.into()) {
                let total = shift.each_ref().map(|shift| shift * (&laps / prime));
                if !self.simulation.with_shown(|store, shown| store.moves_onto(shown, &total, shown, topology))? {
                    break;
                }
                laps /= prime;
            }
        }
        Ok(Some(laps.into_parts().1))
    }

    fn is_empty(&self) -> bool {
        self.simulation.populations().iter().all(Zero::is_zero)
    }

    /// Whether cells that look the same on an odd and an even generation have different futures.
    fn parity_matters(&self) -> bool {
        let system = self.simulation.system();
        system.automaton.strobes() && system.shown == Shown::Stored && !self.is_empty()
    }

    fn key(&mut self) -> Result<u64> {
        let topology = self.simulation.system().topology;
        let likeness = self.simulation.with_shown(|store, shown| store.likeness(shown, topology))?;
        Ok(likeness.key ^ u64::from(self.parity_matters() && self.simulation.generation().bit(0)))
    }

    /// How an earlier state must be moved to become the present one, if it can be.
    fn shift_since(&mut self, earlier: &Moment) -> Result<Option<Shift>> {
        if self.parity_matters() && earlier.generation.bit(0) != self.simulation.generation().bit(0) {
            return Ok(None);
        }
        let topology = self.simulation.system().topology;
        self.simulation.with_shown(|store, shown| {
            let earlier = earlier.cells.thaw(store)?;
            store.shift_between(&earlier, shown, topology)
        })
    }

    fn shift_after(&mut self, start: &Moment, steps: u64) -> Result<Option<Shift>> {
        self.restore(start)?;
        self.advance(steps)?;
        self.shift_since(start)
    }

    pub(super) fn advance(&mut self, steps: u64) -> Result<()> {
        self.simulation.advance(steps.into(), |generation| {
            (self.progress)(generation);
            ControlFlow::Continue(())
        })
    }

    pub(super) fn restore(&mut self, moment: &Moment) -> Result<()> {
        self.simulation.restore(self.simulation.system().clone(), moment)
    }
}
