//! Noticing that the cells have come back, perhaps in another place, whichever engine has them.
//!
//! Now and then the state's keys are noted, and all are remembered. The intervals grow slowly and are irregular, so by
//! the birthday paradox two notes fall whole periods apart after about the square root of the period, whatever its
//! factors. Equal keys only start a *trial*: the state is saved, and compared exactly when it is due to be back.

use super::cells::Form;
use super::owner::Owner;
use super::runners::Costs;
use super::setup::Setup;
use crate::base::error::Result;
use crate::base::hash::digest;
use crate::base::memory::{Budget, BudgetMap};
use crate::engines::tiles::TILE_CELLS;
use crate::kernel::census::profile;
use crate::kernel::transpose::transpose;
use crate::model::grid::Grid;
use crate::model::profile::{Keys, Profile};
use crate::model::topology::{Shift, Size, Topology};
use crate::quadtree::Frozen;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use std::collections::BTreeSet;

/// Each interval is longer than the last by the cost of so many keys. More cost less, and notice a cycle later.
const SPACING: f64 = 2.0;
/// An interval ends between an engine's grains once it is this many times the cost of that.
const HALTS_PER_INTERVAL: f64 = 16.0;
/// A trial looks for a shorter period among the divisors up to this, and their partners.
const MOST_DIVISORS: u64 = 64;
/// A period is made shorter, if it can be, when so many laps of it lie ahead.
const LAPS_PER_REFINEMENT: f64 = 16.0;
/// A trial of no more steps than this is soon over.
const SHORT_TRIAL: u64 = 48;
/// With this many keys noted, they are forgotten. It bounds their memory.
const MOST_KEYS: usize = 1 << 16;

/// After `steps`, the cells are the same but for `shift`.
pub(super) struct Cycle {
    pub steps: u64,
    pub shift: Shift,
    /// A number of steps after which they are the same, in the same place.
    pub period: Option<BigUint>,
}

pub(super) struct CycleFinder {
    found: Option<Cycle>,
    trial: Option<Trial>,
    /// The steps since it began to watch.
    time: u128,
    /// When each key was last seen.
    seen: BudgetMap<u64, u128>,
    notes: u64,
    /// The time until the next note, as the keys that could be made in it.
    wait: f64,
    /// After a failed trial there is no other until so many notes have been made.
    wary_until: u64,
    /// An engine has lost a state that it was to keep, as when its window moves. So the finder keeps the next ones.
    has_lost_mark: bool,
}

struct Trial {
    saved: Saved,
    keys: Keys,
    start: u128,
    /// The steps after which to look, the soonest last. Each divides the first.
    looks: Vec<u64>,
    /// Whether they keep to an engine's grain, and so may find a multiple of the period.
    is_coarse: bool,
}

/// What is left of the run.
#[derive(Clone, Copy)]
pub(super) struct Remaining {
    pub steps: f64,
    pub has_many_stops: bool,
}

enum Saved {
    /// A whole finite grid.
    Bitmaps(Vec<Grid>, Size),
    Trees(Frozen),
    /// The engine has it, and can tell only whether the cells are back in the same place.
    Marked,
}

/// Where the finder would like the next leg to end, in steps.
pub(super) enum SegmentEnd {
    Anywhere,
    About(u64),
    Exactly(u64),
}

impl CycleFinder {
    pub fn new(budget: &Budget) -> Self {
        Self {
            found: None,
            trial: None,
            time: 0,
            seen: BudgetMap::new(budget),
            notes: 0,
            wait: SPACING,
            wary_until: 0,
            has_lost_mark: false,
        }
    }

    pub fn found(&self) -> Option<&Cycle> {
        self.found.as_ref()
    }

    /// Whether a short trial is under way, which a change of engine would only spoil.
    pub fn is_checking_short_period(&self) -> bool {
        self.trial.as_ref().is_some_and(|trial| trial.looks[0] <= SHORT_TRIAL)
    }

    pub fn wanted_end(&self, costs: &Costs) -> SegmentEnd {
        let steps = (self.wait * costs.keys_cost).ceil().max(1.0) as u64;
        match &self.trial {
            _ if self.found.is_some() => SegmentEnd::Anywhere,
            Some(Trial { start, looks, .. }) => {
                SegmentEnd::Exactly(looks[looks.len() - 1] - (self.time - start) as u64)
            }
            // The first notes are whole grains apart, as are the commonest periods.
            None if self.notes as f64 * SPACING * costs.keys_cost
                < HALTS_PER_INTERVAL * costs.early_end_cost.max(costs.granularity as f64 / 2.0) =>
            {
                SegmentEnd::About(steps)
            }
            // Hashlife takes its short jumps first, and would take them again whenever its grain moved the note.
            None if costs.step_seconds.is_none() && steps / costs.granularity > 1 => {
                SegmentEnd::Exactly((steps / costs.granularity - 1) * costs.granularity)
            }
            None => SegmentEnd::Exactly(steps),
        }
    }

    /// Frees the state that a trial has saved. False if there is none.
    pub fn drop_candidate(&mut self) -> bool {
        self.trial.take().is_some()
    }

    /// Records a leg that ended on an odd or an even generation, before the `rest` of the run.
    pub fn observe(
        &mut self,
        steps: &BigUint,
        odd: bool,
        rest: Remaining,
        costs: &Costs,
        owner: &mut Owner,
        setup: &Setup,
    ) {
        let Some(steps) = steps.to_u64().filter(|&steps| steps > 0 && self.found.is_none()) else { return };
        self.time += u128::from(steps);
        let is_lost =
            |trial: &mut Trial| matches!(trial.saved, Saved::Marked) && owner.engine().is_at_saved_state().is_none();
        self.has_lost_mark |= self.trial.take_if(is_lost).is_some();
        if self.trial.is_some() {
            return self.look(odd, rest, owner, setup);
        }
        self.wait -= steps as f64 / costs.keys_cost;
        if self.wait * costs.keys_cost < 0.5 * costs.granularity.min(steps) as f64 && rest.steps > costs.keys_cost {
            self.note(keys(odd, owner, setup), rest.steps, costs, owner, setup);
        }
    }

    fn note(&mut self, keys: Keys, left: f64, costs: &Costs, owner: &mut Owner, setup: &Setup) {
        self.notes += 1;
        self.wait = SPACING * self.notes as f64 * (0.5 + digest(self.notes) as f64 / u64::MAX as f64);
        let [in_place, anywhere] = [Some(keys.in_place), keys.anywhere].map(|key| {
            if self.seen.len() >= MOST_KEYS || self.seen.room_for_one().is_err() {
                self.seen.clear(MOST_KEYS);
            }
            self.seen.insert(key?, self.time).ok()?
        });
        let earlier = in_place.or(anywhere.filter(|_| self.notes >= self.wary_until));
        let Some(distance) = earlier.and_then(|earlier| u64::try_from(self.time - earlier).ok()) else { return };
        if 2.0 * distance as f64 <= left {
            let granularity = if costs.early_end_cost > costs.keys_cost { costs.granularity } else { 1 };
            let (looks, is_coarse) = (looks_within(distance, granularity, setup), granularity > 1);
            let is_marked = in_place.is_some() && !self.has_lost_mark && owner.engine_mut().save_state();
            // Without the memory for a trial, the run just goes on.
            let saved = if is_marked { Some(Saved::Marked) } else { Saved::new(owner, setup).ok() };
            self.trial = saved.map(|saved| Trial { saved, keys, start: self.time, looks, is_coarse });
        }
    }

    fn look(&mut self, odd: bool, rest: Remaining, owner: &mut Owner, setup: &Setup) {
        let Some(Trial { saved, keys: old, start, looks, is_coarse }) = &mut self.trial else { return };
        let Some(steps) = looks.pop_if(|look| u128::from(*look) == self.time - *start) else { return };
        // Keys are no guide if the engine has changed, so the last look does without.
        let is_alike =
            |new: Keys| new.in_place == old.in_place || new.anywhere.is_some() && new.anywhere == old.anywhere;
        if looks.is_empty() || is_alike(keys(odd, owner, setup)) {
            self.found = saved
                .shift_to(owner, setup)
                .ok()
                .flatten()
                .map(|shift| Cycle::new(steps, shift, setup.system.topology));
        }
        // Only whole periods are skipped between stops, so the least one is worth a second, finer lap.
        let is_worth_refining = *is_coarse && rest.has_many_stops && rest.steps > LAPS_PER_REFINEMENT * steps as f64;
        if self.found.take_if(|cycle| is_worth_refining && !cycle.moves()).is_some() {
            (*start, *looks, *is_coarse) = (self.time, looks_within(steps, 1, setup), false);
        } else if self.found.is_some() || looks.is_empty() {
            (self.trial, self.wary_until) = (None, self.notes + self.notes / 4 + 8);
        }
    }
}

/// The divisors of a distance that keep to a grain as far as it does, the least last.
fn looks_within(distance: u64, granularity: u64, setup: &Setup) -> Vec<u64> {
    let unit = distance.gcd(&granularity).lcm(&(1 + u64::from(setup.system.automaton.strobes())));
    let units = distance / unit;
    let divisors = (1..=MOST_DIVISORS).filter(|&n| units.is_multiple_of(n)).flat_map(|n| [n, units / n]);
    divisors.collect::<BTreeSet<_>>().into_iter().rev().map(|n| n * unit).collect()
}

/// If empty space flips, states that look the same on an odd and an even generation have different futures.
fn keys(odd: bool, owner: &mut Owner, setup: &Setup) -> Keys {
    let Keys { in_place, anywhere } = owner.engine_mut().keys(setup);
    let (parity, may_move) =
        (u64::from(odd && setup.system.automaton.strobes()), setup.system.topology.has_room_to_drift());
    Keys { in_place: in_place ^ parity, anywhere: anywhere.filter(|_| may_move).map(|key| key ^ parity) }
}

impl Cycle {
    fn new(steps: u64, shift: Shift, topology: Topology) -> Self {
        let laps_home = |axis: usize| match topology {
            Topology::Torus(size) => Some(size.sides()[axis] / shift[axis].magnitude().gcd(&size.sides()[axis].into())),
            _ => shift[axis].is_zero().then(|| 1u32.into()),
        };
        let period = laps_home(0).zip(laps_home(1)).map(|(across, down): (BigUint, _)| across.lcm(&down) * steps);
        Self { steps, shift, period }
    }

    pub fn moves(&self) -> bool {
        self.period != Some(self.steps.into())
    }
}

impl Saved {
    fn new(owner: &mut Owner, setup: &Setup) -> Result<Self> {
        owner.engine_mut().prepare_to_read(setup);
        let cells = owner.engine().cells();
        let is_compact = |size: &Size| match cells.form {
            // Only trees can be moved across a seam.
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

    /// A move that turns this state into the present one. It may miss one, and then the run only goes on stepping.
    fn shift_to(&self, owner: &mut Owner, setup: &Setup) -> Result<Option<Shift>> {
        owner.engine_mut().prepare_to_read(setup);
        let topology = setup.system.topology;
        match (self, owner.engine().cells()) {
            (Self::Marked, _) => Ok((owner.engine().is_at_saved_state() == Some(true)).then(Shift::default)),
            (Self::Trees(saved), _) => owner.with_room(setup, |store, layers| {
                let saved = saved.thaw(store)?;
                if !matches!(topology, Topology::Surface(_)) || topology.bands().is_none() {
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

fn shift_between(old: &[Grid], new: &[Grid], setup @ Setup { system, budget, .. }: &Setup) -> Result<Option<Shift>> {
    if old == new {
        return Ok(Some(Shift::default()));
    }
    let (Topology::Torus(size), Some(layer)) = (system.topology, old.iter().position(|layer| layer.bounds().is_some()))
    else {
        return Ok(None);
    };
    let profiles = |grid: &Grid| -> Result<_> {
        let mut turned = Grid::new([grid.height(), grid.width()], budget)?;
        transpose(grid, &mut turned, setup.kernel().isa());
        Ok([profile(&turned, setup.kernel().isa(), budget)?, profile(grid, setup.kernel().isa(), budget)?])
    };
    let shifts = Profile::guesses(profiles(&old[layer])?, profiles(&new[layer])?, size);
    let fits = |[dx, dy]: &[i64; 2]| {
        let moved = |old: &Grid| Grid::new(old.sides(), budget).map(|blank| old.window([-dx, -dy], blank));
        old.iter().zip(new).all(|(old, new)| moved(old).is_ok_and(|moved| moved == *new))
    };
    Ok(shifts.into_iter().find(fits).map(|shift| shift.map(BigInt::from)))
}
