//! When a pattern settled, and into what.

use super::identity::{Evidence, Identity, IdentityKind, Object};
use super::period::Period;
use super::search::Search;
use crate::analysis::objects::{
    BYTES_PER_CELL, Census, LARGEST_ORBIT, Length, NOTHING, Orbit, Physics, apgcode, moved,
};
use crate::base::error::Result;
use crate::model::topology::Shift;
use crate::planner::Moment;
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

impl Search<'_> {
    /// The answer for a pattern whose census is final now. It was at some `earlier` moments, in order, the start among them.
    pub(super) fn settled(
        &mut self,
        census: &Census,
        earlier: &[Moment],
        anchor: &Shift,
        physics: &Physics,
    ) -> Result<Identity> {
        let now = self.time() as i64;
        let lifespan = self.lifespan(census, earlier, anchor, physics)?;
        let repeats = census.period().map(|(period, velocity)| Period::at_velocity(lifespan, period, velocity));
        let repeats = repeats.or(census.bodies.is_empty().then(|| Period::in_place(lifespan, 1u32, true)));
        let then = lifespan as i64 - now;
        let _room = self.simulation.claim(census.population_at(then) as u64 * BYTES_PER_CELL)?;
        let objects = objects_of(census, then, anchor, physics);
        let mut identity = ending(repeats, lifespan, census.population_at(then).into(), objects);
        if let Some(whole) = identity.repeats.as_ref().filter(|_| lifespan == 0) {
            identity.apgcode = Some(whole_apgcode(census, then, self.start.generation.bit(0), whole, physics));
        }
        Ok(identity)
    }

    /// The answer for a pattern that repeats as a whole, and is too large to be taken apart.
    pub(super) fn unparted(&mut self, found: Period) -> Result<Identity> {
        self.go_to(found.transient.to_u64().expect("a search reached it"))?;
        let (population, lifespan) = (self.population(), self.time());
        if population.is_zero() {
            return Ok(ending(Some(found), lifespan, population, Vec::new()));
        }
        let [x, y] = self.simulation.bounds().map(|bounds| bounds.start()).unwrap_or_default();
        let code = found.oversized_apgcode(&population);
        let [dx, dy] = [&found.dx, &found.dy].map(|shift| shift.to_i64().expect("it is within the period"));
        let period = found.period.to_u64().expect("a search reached it");
        let whole = Object { apgcode: code.clone(), x, y, period, dx, dy, cells: Vec::new() };
        Ok(Identity {
            apgcode: (lifespan == 0).then_some(code),
            ..ending(Some(found), lifespan, population, vec![whole])
        })
    }

    /// The first time at which the cells are those of the census, run backwards, and its bodies have met for the last
    /// time. From then on they stay so, which allows a bisection.
    fn lifespan(&mut self, census: &Census, earlier: &[Moment], anchor: &Shift, physics: &Physics) -> Result<u64> {
        let now = self.time();
        let least = (now as i64 + census.undisturbed_since(now as i64, physics)) as u64;
        let has_settled = |search: &mut Self| -> Result<bool> {
            let time = search.time() as i64 - now as i64;
            Ok(search.time() >= least
                && search.population() == census.population_at(time).into()
                && search.list(anchor)?.ok_or_else(|| search.simulation.budget().shortage(u64::MAX))?.cells
                    == census.cells_at(time))
        };
        let (mut settled, mut earlier) = (now, earlier.iter().rev());
        let mut restless = loop {
            let Some(moment) = earlier.next() else { return Ok(0) };
            self.restore(moment)?;
            if !has_settled(self)? {
                break moment.clone();
            }
            settled = self.time();
        };
        loop {
            let time = self.time_of(&restless.generation);
            if settled - time == 1 {
                return Ok(settled);
            }
            self.restore(&restless)?;
            self.advance(time.midpoint(settled).max(least.saturating_sub(1)) - time)?;
            if has_settled(self)? { settled = self.time() } else { restless = self.simulation.moment()? }
        }
    }
}

/// Where they are at some time.
pub(super) fn objects_of(census: &Census, time: i64, anchor: &Shift, physics: &Physics) -> Vec<Object> {
    let objects = census.objects(physics).map(|(body, code)| {
        let ([left, top], [dx, dy]) = (body.bounds_at(time).start, body.orbit.shift);
        let cells = body.cells_at(time).map(|cell| (cell.x - left, cell.y - top)).collect();
        let (x, y, period) = (&anchor[0] + left, &anchor[1] + top, body.orbit.period() as u64);
        Object { apgcode: code.into(), x, y, period, dx, dy, cells }
    });
    objects.collect()
}

pub(super) fn ending(
    repeats: Option<Period>,
    lifespan: u64,
    population: BigUint,
    mut objects: Vec<Object>,
) -> Identity {
    objects.sort_by(|a, b| (&a.y, &a.x).cmp(&(&b.y, &b.x)));
    let mut identity = repeats.map(Identity::of_period).unwrap_or_default();
    if identity.kind != IdentityKind::Dies && (lifespan > 0 || identity.repeats.is_none()) {
        identity.kind = IdentityKind::Settles;
    }
    Identity {
        evidence: Some(Evidence::Proved),
        lifespan: Some(lifespan),
        population: Some(population),
        objects,
        ..identity
    }
}

/// Of all the bodies as one, from some time.
fn whole_apgcode(census: &Census, time: i64, odd: bool, whole: &Period, physics: &Physics) -> String {
    let cells = census.cells_at(time);
    let (count, Some(first)) = (cells.len(), cells.first()) else { return NOTHING.into() };
    let is_small = count as u64 <= Length::USUAL.area && &whole.period * count <= (4 * LARGEST_ORBIT).into();
    let orbit = is_small
        .then(|| Orbit::of(moved(&cells, [-first.x, -first.y]).collect(), odd, physics, u64::MAX, LARGEST_ORBIT));
    let code = orbit.flatten().and_then(|orbit| apgcode(&orbit, physics, Length::USUAL));
    code.unwrap_or_else(|| whole.oversized_apgcode(count))
}
