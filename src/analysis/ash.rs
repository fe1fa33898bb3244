//! When a pattern settled, and into what.
//!
//! A census says where its objects are at any time, past or future. Running it backwards until two objects would have
//! disturbed each other bounds the lifespan from below, and a bisection against the real run then finds it.

use super::identity::{Evidence, Identity, IdentityKind, Object};
use super::period::Period;
use super::search::Search;
use crate::analysis::objects::{
    BYTES_PER_CELL, Census, EMPTY_APGCODE, LARGEST_ORBIT, ListRule, Orbit, SizeLimit, apgcode, moved,
};
use crate::base::error::Result;
use crate::model::rect::Shift;
use crate::planner::SavedState;
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

impl Search<'_> {
    /// Returns the identity of a pattern whose `census`, taken at the present time, proves that it has settled.
    /// `earlier` holds some earlier states in order, beginning with the start.
    pub(super) fn identify_ash(
        &mut self,
        census: &Census,
        earlier: &[SavedState],
        anchor: &Shift,
        list_rule: &ListRule,
    ) -> Result<Identity> {
        let now = self.time() as i64;
        let lifespan = self.lifespan(census, earlier, anchor, list_rule)?;
        let repeats = census.period().map(|(period, velocity)| Period::at_velocity(lifespan, period, velocity));
        let repeats = repeats.or(census.orbits.is_empty().then(|| Period::in_place(lifespan, 1u32, true)));
        let then = lifespan as i64 - now;
        let _room = self.simulation.claim(census.population_at(then) as u64 * BYTES_PER_CELL)?;
        let objects = objects_of(census, then, anchor, list_rule);
        let mut identity = settled_identity(repeats, lifespan, census.population_at(then).into(), objects);
        if let Some(whole) = identity.repeats.as_ref().filter(|_| lifespan == 0) {
            identity.apgcode = Some(whole_apgcode(census, then, self.start.generation.bit(0), whole, list_rule));
        }
        Ok(identity)
    }

    /// Returns the identity of a pattern that repeats as a whole, and is too large to be taken apart into objects.
    pub(super) fn identify_whole(&mut self, found: Period) -> Result<Identity> {
        self.go_to(found.transient.to_u64().expect("a search reached it"))?;
        let (population, lifespan) = (self.population(), self.time());
        if population.is_zero() {
            return Ok(settled_identity(Some(found), lifespan, population, Vec::new()));
        }
        let [x, y] = self.simulation.bounds().map(|bounds| bounds.start()).unwrap_or_default();
        let code = found.oversized_apgcode(&population);
        let [dx, dy] = [&found.dx, &found.dy].map(|shift| shift.to_i64().expect("it is within the period"));
        let period = found.period.to_u64().expect("a search reached it");
        let whole = Object { apgcode: code.clone(), x, y, period, dx, dy, cells: Vec::new() };
        Ok(Identity {
            apgcode: (lifespan == 0).then_some(code),
            ..settled_identity(Some(found), lifespan, population, vec![whole])
        })
    }

    /// Returns the first time at which the cells are those of the census run backwards, and its orbits have met for the
    /// last time. Both stay true from then on, which allows a bisection.
    fn lifespan(
        &mut self,
        census: &Census,
        earlier: &[SavedState],
        anchor: &Shift,
        list_rule: &ListRule,
    ) -> Result<u64> {
        let now = self.time();
        let least = (now as i64 + census.undisturbed_since(now as i64, list_rule)) as u64;
        let has_settled = |search: &mut Self| -> Result<bool> {
            let time = search.time() as i64 - now as i64;
            Ok(search.time() >= least
                && search.population() == census.population_at(time).into()
                && search
                    .list_cells(anchor)?
                    .ok_or_else(|| search.simulation.budget().over_limit_error(u64::MAX))?
                    .cells
                    == census.cells_at(time))
        };
        let (mut settled, mut earlier) = (now, earlier.iter().rev());
        let mut unsettled = loop {
            let Some(saved) = earlier.next() else { return Ok(0) };
            self.restore(saved)?;
            if !has_settled(self)? {
                break saved.clone();
            }
            settled = self.time();
        };
        loop {
            let time = self.time_of(&unsettled.generation);
            if settled - time == 1 {
                return Ok(settled);
            }
            self.restore(&unsettled)?;
            self.advance(time.midpoint(settled).max(least.saturating_sub(1)) - time)?;
            if has_settled(self)? { settled = self.time() } else { unsettled = self.simulation.save_state()? }
        }
    }
}

/// Returns the objects of `census`, in their places at `time`, which is counted from when the census was taken.
pub(super) fn objects_of(census: &Census, time: i64, anchor: &Shift, list_rule: &ListRule) -> Vec<Object> {
    let objects = census.objects(list_rule).map(|(placed, code)| {
        let ([left, top], [dx, dy]) = (placed.bounds_at(time).start, placed.orbit.shift);
        let cells = placed.cells_at(time).map(|cell| (cell.x - left, cell.y - top)).collect();
        let (x, y, period) = (&anchor[0] + left, &anchor[1] + top, placed.orbit.period() as u64);
        Object { apgcode: code.into(), x, y, period, dx, dy, cells }
    });
    objects.collect()
}

/// Returns the proved identity of a pattern that is only `objects` from the time `lifespan` on.
pub(super) fn settled_identity(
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

/// Returns the apgcode of all the cells of `census` as one object, starting from `time`.
fn whole_apgcode(census: &Census, time: i64, odd: bool, whole: &Period, list_rule: &ListRule) -> String {
    let cells = census.cells_at(time);
    let (count, Some(first)) = (cells.len(), cells.first()) else { return EMPTY_APGCODE.into() };
    let is_small = count as u64 <= SizeLimit::USUAL.area && &whole.period * count <= (4 * LARGEST_ORBIT).into();
    let orbit = is_small
        .then(|| Orbit::of(moved(&cells, [-first.x, -first.y]).collect(), odd, list_rule, u64::MAX, LARGEST_ORBIT));
    let code = orbit.flatten().and_then(|orbit| apgcode(&orbit, list_rule, SizeLimit::USUAL));
    code.unwrap_or_else(|| whole.oversized_apgcode(count))
}
