//! Finding what a gun or a puffer makes in a period.
//!
//! To an observer who moves with the machine, it is the same after a period, and so is its trail, but for one more
//! piece at the far end. So two states a period apart are laid over each other with a shift, and their *components*
//! (groups of touching cells) are paired off.
//!
//! ```text
//! time t              debris      o   o   o   [puffer]
//! time t + period     debris      o   o   o   o   [puffer]
//!                                     <-- paired off ---->
//! ```
//!
//! What is unpaired in the first state is debris, such as what was left when the machine started. If the unpaired cells
//! of both states have settled, the difference between their censuses is what was emitted. A period later, the debris
//! must be no larger. Otherwise only the front has repeated, and not the trail.

use super::cell_list::CellList;
use super::search::Search;
use crate::analysis::objects::{Cell, CensusLimits, CensusTaker, clusters, moved};
use crate::base::error::Result;
use crate::base::hash::{FixedHashMap, hash_of, new_map};
use crate::base::memory::Claim;
use crate::model::number::prime_factors;
use crate::model::rect::Shift;
use crate::planner::SavedState;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The multiples of the population's period that are tried, since a machine may flip or rotate before it repeats.
const MULTIPLES: [u64; 5] = [1, 2, 3, 4, 8];
/// The most pairs of like components that vote for shifts. The rarest shapes vote first.
const MOST_VOTES: usize = 1 << 14;
/// The number of shifts with the most votes that are tried.
const MOST_SHIFTS: usize = 6;
/// The limits of a census of debris, which is mostly small.
const DEBRIS_LIMITS: CensusLimits = CensusLimits { steps: 1 << 8, cells: 1 << 12, reach: 16 };
/// The limits of a census of what is emitted, which may be as large as a Cordership.
const EMITTED_LIMITS: CensusLimits = CensusLimits { steps: 1 << 14, cells: 1 << 19, reach: 256 };

/// A machine that moves by `shift` and makes `objects` in every `period` steps.
pub(super) struct Emission {
    pub period: u64,
    pub shift: [i64; 2],
    pub objects: Counts,
}

/// The number of objects with each apgcode.
type Counts = BTreeMap<String, u64>;

/// The groups of touching cells in one state, each under a hash of its shape and its first cell.
struct Components {
    all: FixedHashMap<(u64, Cell), Vec<Cell>>,
    _room: Claim,
}

/// Tries periods, each from the state `start`, whose components are `old`.
struct PeriodTest<'a, 'b> {
    search: &'a mut Search<'b>,
    census_taker: &'a mut CensusTaker,
    anchor: &'a Shift,
    max_steps: u64,
    start: SavedState,
    old: Components,
}

impl Components {
    fn of(CellList { cells, room, .. }: CellList) -> Self {
        let shape = |cells: &[Cell]| hash_of(moved(cells, [-cells[0].x, -cells[0].y]).collect::<Vec<_>>());
        let mut components = new_map();
        components.extend(clusters(&cells, 1).into_iter().map(|cells| ((shape(&cells), cells[0]), cells)));
        Self { all: components, _room: room }
    }

    /// Returns the places at which each shape occurs.
    fn by_shape(&self) -> BTreeMap<u64, Vec<Cell>> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        self.all.keys().for_each(|&(shape, place)| places.entry(shape).or_default().push(place));
        places
    }

    /// Returns the cells of those components that, when moved by `shift`, are not among `others`.
    fn unpaired(&self, shift: [i64; 2], others: &Self) -> Vec<Cell> {
        let unpaired =
            self.all.iter().filter(|&(&(shape, place), _)| !others.all.contains_key(&(shape, place.moved(shift))));
        let mut cells: Vec<_> = unpaired.flat_map(|(_, cells)| cells).copied().collect();
        cells.sort_unstable();
        cells
    }

    /// Returns the shifts that most likely took these components to the `later` ones in `steps` steps, and then no
    /// shift.
    fn likely_shifts(&self, later: &Self, steps: u64) -> Vec<[i64; 2]> {
        let (old, new, mut votes, mut cast) = (self.by_shape(), later.by_shape(), BTreeMap::<_, usize>::new(), 0);
        let mut alike: Vec<_> = old.iter().filter_map(|(shape, old)| Some((old, new.get(shape)?))).collect();
        alike.sort_by_key(|(old, new)| old.len() * new.len());
        for (old, new) in alike {
            cast += old.len() * new.len();
            if cast > MOST_VOTES {
                break;
            }
            let shifts = old.iter().flat_map(|&old| new.iter().map(move |new| new.offset_from(old)));
            let possible = shifts.filter(|shift| *shift != [0; 2] && shift.iter().all(|at| at.unsigned_abs() <= steps));
            // A vote from a rarer shape counts for more.
            possible.for_each(|shift| *votes.entry(shift).or_default() += MOST_VOTES / new.len());
        }
        let mut shifts: Vec<_> = votes.into_iter().collect();
        shifts.sort_by_key(|&(_, votes)| Reverse(votes));
        shifts.into_iter().map(|(shift, _)| shift).take(MOST_SHIFTS).chain([[0; 2]]).collect()
    }
}

impl Search<'_> {
    /// Returns what is emitted by a pattern whose population gains the same in every `cycle` steps, if that can be
    /// found. It runs no further than the time `max_steps`, and goes back to where it began.
    pub(super) fn emission(
        &mut self,
        cycle: u64,
        max_steps: u64,
        anchor: &Shift,
        census_taker: &mut CensusTaker,
    ) -> Result<Option<Emission>> {
        let Some(list) = self.list_cells(anchor)? else { return Ok(None) };
        let (start, old) = (self.simulation.save_state()?, Components::of(list));
        let mut test = PeriodTest { search: self, census_taker, anchor, max_steps, start, old };
        let mut found =
            MULTIPLES.into_iter().find_map(|times| test.try_period(times * cycle).transpose()).transpose()?;
        if let Some(found) = &mut found {
            // The population also shows the periods of the emitted objects, so the machine's own period may be shorter.
            for prime in prime_factors(found.period) {
                while found.period.is_multiple_of(prime)
                    && let Some(less) = test.try_period(found.period / prime)?
                {
                    *found = less;
                }
            }
        }
        test.search.restore(&test.start).map(|()| found)
    }
}

impl PeriodTest<'_, '_> {
    /// Returns what is emitted, if the pattern is a machine that repeats after `period` steps.
    fn try_period(&mut self, period: u64) -> Result<Option<Emission>> {
        if self.search.time_of(&self.start.generation) + 2 * period > self.max_steps
            || self.census_taker.list_rule.strobes && period % 2 == 1
        {
            return Ok(None);
        }
        self.search.restore(&self.start)?;
        let Some(new) = self.components_after(period)? else { return Ok(None) };
        let shifts = self.old.likely_shifts(&new, period).into_iter();
        let mut tries: Vec<_> = shifts.map(|shift| (self.old.unpaired(shift, &new), shift)).collect();
        tries.sort_by_key(|(rest, _)| rest.len());
        let explain = |(rest, shift): (Vec<Cell>, [i64; 2])| {
            let debris = self.counts(&rest, DEBRIS_LIMITS)?;
            let mut objects = self.counts(&new.unpaired(shift.map(|at| -at), &self.old), EMITTED_LIMITS)?;
            for (code, &count) in &debris {
                let more = objects.remove(code)?.checked_sub(count)?;
                objects.extend((more > 0).then(|| (code.clone(), more)));
            }
            (!objects.is_empty()).then_some((Emission { period, shift, objects }, debris))
        };
        let Some((emission, debris)) = tries.into_iter().find_map(explain) else { return Ok(None) };
        let later = self
            .components_after(period)?
            .and_then(|later| self.counts(&new.unpaired(emission.shift, &later), DEBRIS_LIMITS));
        Ok(later.is_some_and(|later| later.values().sum::<u64>() <= debris.values().sum()).then_some(emission))
    }

    fn components_after(&mut self, steps: u64) -> Result<Option<Components>> {
        self.search.advance(steps)?;
        Ok(self.search.list_cells(self.anchor)?.map(Components::of))
    }

    /// Counts the objects among `cells`, or returns `None` if they have not settled.
    fn counts(&mut self, cells: &[Cell], limits: CensusLimits) -> Option<Counts> {
        let (census, mut counts) =
            (self.census_taker.census(cells, cells, self.start.generation.bit(0), limits)?, Counts::new());
        census.objects(&self.census_taker.list_rule).for_each(|(_, code)| *counts.entry(code.into()).or_default() += 1);
        Some(counts)
    }
}
