//! A census: a pattern as orbits that each repeat alone. An *orbit* is a group of cells that comes back, with all its
//! phases.
//!
//! Orbits with the same velocity are never near enough to have a neighbour in common. So the pattern is the union of
//! the orbits for as long as no two with different velocities meet. Times are counted from when the census was taken.

use super::box_tree::BoxTrees;
use super::cells::{Cell, ListRule};
use super::orbit::PlacedOrbit;
use crate::base::memory::Claim;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use std::collections::BTreeSet;

pub(crate) struct Census {
    pub orbits: Vec<PlacedOrbit>,
    pub(super) boxes: BoxTrees,
    pub(super) _room: Option<Claim>,
}

impl Census {
    pub fn of(orbits: Vec<PlacedOrbit>) -> Self {
        Self { boxes: BoxTrees::new(&orbits), orbits, _room: None }
    }

    /// Returns what the cells would be at `time` if no orbits met.
    pub fn cells_at(&self, time: i64) -> Vec<Cell> {
        let mut cells: Vec<_> = self.orbits.iter().flat_map(|placed| placed.cells_at(time)).collect();
        cells.sort_unstable();
        cells
    }

    pub fn population_at(&self, time: i64) -> usize {
        self.orbits.iter().map(|placed| placed.population_at(time)).sum()
    }

    /// Returns each object, in its place, with its apgcode.
    pub fn objects<'a>(&'a self, list_rule: &'a ListRule) -> impl Iterator<Item = (PlacedOrbit, &'a str)> {
        self.orbits.iter().flat_map(|placed| {
            let in_place = |(object, code): &'a (PlacedOrbit, String)| {
                (PlacedOrbit { place: placed.place, ..object.clone() }, code.as_str())
            };
            placed.orbit.objects(list_rule).iter().map(in_place)
        })
    }

    /// Returns the least period of the whole and its velocity, if there are any orbits and all have the same velocity.
    /// A velocity is `[dx, dy, steps]` in lowest terms.
    pub fn period(&self) -> Option<(BigUint, [i64; 3])> {
        let velocity = self.orbits.first()?.velocity();
        if self.orbits.iter().any(|placed| placed.velocity() != velocity) {
            return None;
        }
        let periods: BTreeSet<u64> = self.orbits.iter().map(|placed| placed.orbit.period() as u64).collect();
        let mut period = periods.iter().fold(BigUint::from(1u32), |all, &period| all.lcm(&period.into()));
        // Orbits on one track may take each other's places, which makes the period of the whole shorter.
        for prime in periods.into_iter().flat_map(crate::model::number::prime_factors).collect::<BTreeSet<_>>() {
            while (&period % prime).is_zero() && self.repeats_after(&(&period / prime), velocity) {
                period /= prime;
            }
        }
        Some((period, velocity))
    }

    /// Returns whether the whole is the same after `steps`, apart from having moved at the given velocity.
    fn repeats_after(&self, steps: &BigUint, [dx, dy, per]: [i64; 3]) -> bool {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for placed in &self.orbits {
            let time = (steps % placed.orbit.period() as u64).to_i64().expect("it is a remainder");
            if time % per != 0 || placed.orbit.strobes && time % 2 != 0 {
                return false;
            }
            if time != 0 {
                before.extend(placed.cells_at(0));
                after.extend(placed.cells_at(time).map(|cell| cell.moved([dx, dy].map(|speed| -speed * time / per))));
            }
        }
        before.sort_unstable();
        after.sort_unstable();
        before == after
    }
}
