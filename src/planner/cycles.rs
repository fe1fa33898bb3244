//! Noticing that the cells have come back to an earlier state, perhaps in another place, so that whole periods can be
//! skipped. One finder serves all the engines.
//!
//! 1. Now and then the finder records two hashes of the state: one of the cells in place, and one that
//!    stays the same when they move (such as a hash of the rows' populations, taken as a ring). The intervals are
//!    irregular, and grow as the square root of the time. By the birthday paradox, two records soon fall a whole number
//!    of periods apart, whatever the period's factors are.
//! 2. Equal hashes prove nothing. They make a *candidate*: the cells are saved, and compared exactly when they are due
//!    to be back. The populations of the rows and columns suggest how far they have moved.
//! 3. The distance between the two records may be a multiple of the period, so the cells are checked at its divisors on
//!    the way. Checks are made only where the engine can stop cheaply, so the cycle that is proved may still be a
//!    multiple. If many stops lie ahead, a second round of checks finds the least period.
//!
//! The finder never reads a clock, so a run on a fixed engine always does the same work, unless that engine is the GPU.

use super::cells::Form;
use super::owner::Owner;
use super::runners::Costs;
use super::setup::Setup;
use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::base::memory::{Budget, BudgetMap};
use crate::engines::tiles::TILE_CELLS;
use crate::kernel::counts::profile;
use crate::kernel::transpose::transpose;
use crate::model::bitmap::Bitmap;
use crate::model::rect::Shift;
use crate::model::signature::{PatternHashes, Projection};
use crate::model::topology::{Size, Topology};
use crate::quadtree::Frozen;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use std::collections::BTreeSet;

/// On average, each interval between records is longer than the last by the cost of making hashes this many times. A
/// higher number costs less, and notices a cycle later.
const SPACING: f64 = 2.0;
/// Intervals are multiples of the engine's granularity until they are this many times the cost of ending a segment
/// anywhere else.
const EARLY_ENDS_PER_INTERVAL: f64 = 16.0;
/// A candidate is checked at the divisors of its length up to this, and at the length divided by each of those.
const MOST_DIVISORS: u64 = 64;
/// A second round of checks is made only if the cycle will repeat more than this many times in the rest of the run.
const PERIODS_PER_REFINEMENT: f64 = 16.0;
/// A candidate of at most this many steps is soon decided.
const SHORT_PERIOD: u64 = 48;
/// When this many hashes have been recorded, all are forgotten. This bounds their memory.
const MOST_HASHES: usize = 1 << 16;

/// A proved cycle: after `steps` steps the cells are the same, but moved by `shift`.
pub(super) struct Cycle {
    pub steps: u64,
    pub shift: Shift,
    /// A number of steps after which the cells are the same and in the same place, if they ever are.
    pub period: Option<BigUint>,
}

pub(super) struct CycleFinder {
    found: Option<Cycle>,
    candidate: Option<Candidate>,
    /// The steps since the finder was made.
    time: u128,
    /// The time at which each hash was last seen.
    seen: BudgetMap<u64, u128>,
    /// The number of times that hashes have been recorded.
    records: u64,
    /// The time until the next record, in units of the cost of making hashes, so that it suits any engine.
    wait: f64,
    /// After a false candidate, position-free hashes are ignored until `records` reaches this.
    ignore_moves_until: u64,
    /// Whether an engine has lost a state that it was to keep, as the GPU does when its window moves. If so, the finder
    /// keeps later ones itself.
    has_engine_lost_state: bool,
}

/// A suspected cycle that is being checked.
struct Candidate {
    saved: SavedCells,
    /// The hashes of the saved cells.
    hashes: PatternHashes,
    /// The time at which the cells were saved.
    start: u128,
    /// The numbers of steps from `start` at which to compare the cells, with the soonest last. Each divides the first.
    checks: Vec<u64>,
    /// Whether the checks keep to the engine's granularity, and so may find a multiple of the period.
    is_coarse: bool,
}

/// What is left of the run.
#[derive(Clone, Copy)]
pub(super) struct Remaining {
    pub steps: f64,
    pub has_many_stops: bool,
}

/// The cells at the start of a candidate.
enum SavedCells {
    /// A whole finite grid.
    Bitmaps(Vec<Bitmap>, Size),
    Trees(Frozen),
    /// The engine keeps the copy, and can tell only whether the cells are back in the same place.
    InEngine,
}

/// After how many steps the finder would like the next segment to end.
pub(super) enum SegmentEnd {
    Anywhere,
    About(u64),
    Exactly(u64),
}

impl CycleFinder {
    pub fn new(budget: &Budget) -> Self {
        Self {
            found: None,
            candidate: None,
            time: 0,
            seen: BudgetMap::new(budget),
            records: 0,
            wait: SPACING,
            ignore_moves_until: 0,
            has_engine_lost_state: false,
        }
    }

    pub fn found(&self) -> Option<&Cycle> {
        self.found.as_ref()
    }

    /// Returns whether a short candidate is being checked, which a change of engine would only disturb.
    pub fn is_checking_short_period(&self) -> bool {
        self.candidate.as_ref().is_some_and(|candidate| candidate.checks[0] <= SHORT_PERIOD)
    }

    /// Returns where the next segment should end, so that hashes can be recorded or a candidate checked there.
    pub fn wanted_end(&self, costs: &Costs) -> SegmentEnd {
        let steps = (self.wait * costs.hashing_cost).ceil().max(1.0) as u64;
        match &self.candidate {
            _ if self.found.is_some() => SegmentEnd::Anywhere,
            Some(Candidate { start, checks, .. }) => {
                SegmentEnd::Exactly(checks[checks.len() - 1] - (self.time - start) as u64)
            }
            // The first records are multiples of the granularity apart, which the commonest periods divide.
            None if self.records as f64 * SPACING * costs.hashing_cost
                < EARLY_ENDS_PER_INTERVAL * costs.early_end_cost.max(costs.granularity as f64 / 2.0) =>
            {
                SegmentEnd::About(steps)
            }
            // Hashlife makes its short jumps first. If the end were not a multiple of its usual jump, it would make
            // them again whenever that jump changed.
            None if costs.step_seconds.is_none() && steps / costs.granularity > 1 => {
                SegmentEnd::Exactly((steps / costs.granularity - 1) * costs.granularity)
            }
            None => SegmentEnd::Exactly(steps),
        }
    }

    /// Drops the candidate to free the memory of its saved cells. Returns false if there is none.
    pub fn drop_candidate(&mut self) -> bool {
        self.candidate.take().is_some()
    }

    /// Takes account of a segment of `steps` that ended on an `odd` or an even generation, and records hashes or checks
    /// the candidate if either is due.
    pub fn observe(
        &mut self,
        steps: &BigUint,
        odd: bool,
        remaining: Remaining,
        costs: &Costs,
        owner: &mut Owner,
        setup: &Setup,
    ) {
        let Some(steps) = steps.to_u64().filter(|&steps| steps > 0 && self.found.is_none()) else { return };
        self.time += u128::from(steps);
        let is_lost = |candidate: &mut Candidate| {
            matches!(candidate.saved, SavedCells::InEngine) && owner.engine().is_at_saved_state().is_none()
        };
        self.has_engine_lost_state |= self.candidate.take_if(is_lost).is_some();
        if self.candidate.is_some() {
            return self.check_candidate(odd, remaining, owner, setup);
        }
        self.wait -= steps as f64 / costs.hashing_cost;
        if self.wait * costs.hashing_cost < 0.5 * costs.granularity.min(steps) as f64
            && remaining.steps > costs.hashing_cost
        {
            self.record_hashes(hashes_of(odd, owner, setup), remaining.steps, costs, owner, setup);
        }
    }

    /// Records `hashes`. If either has been seen before, and the run has the `steps_left` to gain by it, starts a
    /// candidate.
    fn record_hashes(
        &mut self,
        hashes: PatternHashes,
        steps_left: f64,
        costs: &Costs,
        owner: &mut Owner,
        setup: &Setup,
    ) {
        self.records += 1;
        self.wait = SPACING * self.records as f64 * (0.5 + hash_of(self.records) as f64 / u64::MAX as f64);
        let [exact, shift_invariant] = [Some(hashes.exact), hashes.shift_invariant].map(|key| {
            if self.seen.len() >= MOST_HASHES || self.seen.reserve_one().is_err() {
                self.seen.clear(MOST_HASHES);
            }
            self.seen.insert(key?, self.time).ok()?
        });
        let earlier = exact.or(shift_invariant.filter(|_| self.records >= self.ignore_moves_until));
        let Some(distance) = earlier.and_then(|earlier| u64::try_from(self.time - earlier).ok()) else { return };
        if 2.0 * distance as f64 <= steps_left {
            let granularity = if costs.early_end_cost > costs.hashing_cost { costs.granularity } else { 1 };
            let (checks, is_coarse) = (checks_within(distance, granularity, setup), granularity > 1);
            let is_in_engine = exact.is_some() && !self.has_engine_lost_state && owner.engine_mut().save_state();
            // Without the memory to save the cells, the run goes on with no candidate.
            let saved = if is_in_engine { Some(SavedCells::InEngine) } else { SavedCells::new(owner, setup).ok() };
            self.candidate = saved.map(|saved| Candidate { saved, hashes, start: self.time, checks, is_coarse });
        }
    }

    /// Compares the cells with the saved ones, if a check is due now.
    fn check_candidate(&mut self, odd: bool, remaining: Remaining, owner: &mut Owner, setup: &Setup) {
        let Some(Candidate { saved, hashes: old, start, checks, is_coarse }) = &mut self.candidate else { return };
        let Some(steps) = checks.pop_if(|check| u128::from(*check) == self.time - *start) else { return };
        // Hashes cannot be compared if the engine has changed, so the last check compares the cells whatever the hashes
        // say.
        let is_alike = |new: PatternHashes| {
            new.exact == old.exact || new.shift_invariant.is_some() && new.shift_invariant == old.shift_invariant
        };
        if checks.is_empty() || is_alike(hashes_of(odd, owner, setup)) {
            self.found = saved
                .shift_to(owner, setup)
                .ok()
                .flatten()
                .map(|shift| Cycle::new(steps, shift, setup.system.topology));
        }
        // Only whole periods can be skipped between stops, so with many stops the least period is worth finding.
        let is_worth_refining =
            *is_coarse && remaining.has_many_stops && remaining.steps > PERIODS_PER_REFINEMENT * steps as f64;
        if self.found.take_if(|cycle| is_worth_refining && !cycle.moves()).is_some() {
            (*start, *checks, *is_coarse) = (self.time, checks_within(steps, 1, setup), false);
        } else if self.found.is_some() || checks.is_empty() {
            (self.candidate, self.ignore_moves_until) = (None, self.records + self.records / 4 + 8);
        }
    }
}

/// Returns the divisors of `distance` at which to check a candidate, with the least last. They are multiples of as much
/// of `granularity` as divides `distance`, and are even if the background flips.
fn checks_within(distance: u64, granularity: u64, setup: &Setup) -> Vec<u64> {
    let unit = distance.gcd(&granularity).lcm(&(1 + u64::from(setup.system.automaton.strobes())));
    let units = distance / unit;
    let divisors = (1..=MOST_DIVISORS).filter(|&n| units.is_multiple_of(n)).flat_map(|n| [n, units / n]);
    divisors.collect::<BTreeSet<_>>().into_iter().rev().map(|n| n * unit).collect()
}

/// Returns the engine's hashes for the cells. If the background flips, states that look the same on an odd and an even
/// generation have different futures, so the parity goes into the hashes.
fn hashes_of(odd: bool, owner: &mut Owner, setup: &Setup) -> PatternHashes {
    let PatternHashes { exact, shift_invariant } = owner.engine_mut().hashes(setup);
    let (parity, may_move) =
        (u64::from(odd && setup.system.automaton.strobes()), setup.system.topology.allows_spaceships());
    PatternHashes {
        exact: exact ^ parity,
        shift_invariant: shift_invariant.filter(|_| may_move).map(|key| key ^ parity),
    }
}

impl Cycle {
    /// Makes the cycle, and works out how many of it bring the cells back to their place on `topology`.
    fn new(steps: u64, shift: Shift, topology: Topology) -> Self {
        let cycles_to_return = |axis: usize| match topology {
            Topology::Torus(size) => Some(size.sides()[axis] / shift[axis].magnitude().gcd(&size.sides()[axis].into())),
            _ => shift[axis].is_zero().then(|| 1u32.into()),
        };
        let period =
            cycles_to_return(0).zip(cycles_to_return(1)).map(|(across, down): (BigUint, _)| across.lcm(&down) * steps);
        Self { steps, shift, period }
    }

    /// Returns whether the cells are in another place after one cycle.
    pub fn moves(&self) -> bool {
        self.period != Some(self.steps.into())
    }
}

impl SavedCells {
    /// Saves the present cells, as bitmaps if those would be compact and otherwise as trees.
    fn new(owner: &mut Owner, setup: &Setup) -> Result<Self> {
        owner.engine_mut().prepare_to_read(setup);
        let cells = owner.engine().cells();
        let is_compact = |size: &Size| match cells.form {
            // Only trees can be moved across a shifted or twisted edge.
            _ if matches!(setup.system.topology, Topology::Surface(_)) => false,
            Form::Bitmaps(..) => true,
            Form::Tiles(tiles) => size.bitmap_bytes() <= (tiles.len() * TILE_CELLS / 4) as u64,
            Form::Trees(..) => false,
        };
        match setup.system.topology.size().filter(is_compact) {
            Some(size) => Ok(Self::Bitmaps(cells.bitmaps(size.corner(), size.bitmap_sides(), &setup.budget)?, size)),
            None => owner.with_room(setup, |store, layers| Frozen::new(store, layers, &setup.budget).map(Self::Trees)),
        }
    }

    /// Returns a shift that turns the saved cells into the present ones. It may miss one, which costs only time.
    fn shift_to(&self, owner: &mut Owner, setup: &Setup) -> Result<Option<Shift>> {
        owner.engine_mut().prepare_to_read(setup);
        let topology = setup.system.topology;
        match (self, owner.engine().cells()) {
            (Self::InEngine, _) => Ok((owner.engine().is_at_saved_state() == Some(true)).then(Shift::default)),
            (Self::Trees(saved), _) => owner.with_room(setup, |store, layers| {
                let saved = saved.thaw(store)?;
                if !matches!(topology, Topology::Surface(_)) || topology.translation_bands().is_none() {
                    return store.shift_between(&saved, layers, topology);
                }
                let [old, new] = [store.corner(&saved), store.corner(layers)];
                let shift = [0, 1].map(|axis| &new[axis] - &old[axis]);
                Ok(store.moves_onto(&saved, &shift, layers, topology)?.then_some(shift))
            }),
            (Self::Bitmaps(saved, size), cells) => match cells.form {
                Form::Bitmaps(now, _) => shift_between(saved, now, setup),
                _ => shift_between(saved, &cells.bitmaps(size.corner(), size.bitmap_sides(), &setup.budget)?, setup),
            },
        }
    }
}

/// Returns a shift that turns the bitmaps `old` into `new`. On a torus it tries the few shifts that the populations of
/// the rows and columns suggest, and elsewhere only no shift at all.
fn shift_between(
    old: &[Bitmap],
    new: &[Bitmap],
    setup @ Setup { system, budget, .. }: &Setup,
) -> Result<Option<Shift>> {
    if old == new {
        return Ok(Some(Shift::default()));
    }
    let (Topology::Torus(size), Some(layer)) = (system.topology, old.iter().position(|layer| layer.bounds().is_some()))
    else {
        return Ok(None);
    };
    let profiles = |bitmap: &Bitmap| -> Result<_> {
        let mut turned = Bitmap::new([bitmap.height(), bitmap.width()], budget)?;
        transpose(bitmap, &mut turned, setup.kernel().isa());
        Ok([profile(&turned, setup.kernel().isa(), budget)?, profile(bitmap, setup.kernel().isa(), budget)?])
    };
    let shifts = Projection::candidate_shifts(profiles(&old[layer])?, profiles(&new[layer])?, size);
    let fits = |[dx, dy]: &[i64; 2]| {
        let moved = |old: &Bitmap| Bitmap::new(old.sides(), budget).map(|blank| old.wrapped_copy([-dx, -dy], blank));
        old.iter().zip(new).all(|(old, new)| moved(old).is_ok_and(|moved| moved == *new))
    };
    Ok(shifts.into_iter().find(fits).map(|shift| shift.map(BigInt::from)))
}
