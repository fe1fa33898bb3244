//! What a gun or a puffer makes in a period.
//!
//! To someone who moves with it, it is the same after a period, and so is its trail but for one more piece at the far
//! end. Whatever else there is, such as what was left when it started, just goes its own way. So the islands of two
//! states are paired off under a shift. If the rest of each has settled, the difference is what was emitted. A period
//! later, the rest must be no larger: otherwise only the front has repeated, and not the trail.

use super::listing::Listing;
use super::search::Search;
use crate::analysis::objects::{Cell, Effort, Finder, clusters, moved};
use crate::base::error::Result;
use crate::base::hash::{Map, digest, new_map};
use crate::base::memory::Claim;
use crate::model::number::prime_factors;
use crate::model::topology::Shift;
use crate::planner::Moment;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A machine may flip over, or turn, before it repeats, and so take these many of its population's periods.
const MULTIPLES: [u64; 5] = [1, 2, 3, 4, 8];
/// So many pairs of the rarest islands suggest shifts, and the commonest few of those are tried.
const MOST_VOTES: usize = 1 << 14;
const MOST_SHIFTS: usize = 6;
/// What was left at the start is mostly small, but what is emitted may be as large as a Cordership.
const LEFT_EFFORT: Effort = Effort { steps: 1 << 8, cells: 1 << 12, reach: 16 };
const EMITTED_EFFORT: Effort = Effort { steps: 1 << 14, cells: 1 << 19, reach: 256 };

pub(super) struct Emission {
    pub period: u64,
    pub shift: [i64; 2],
    pub objects: Counts,
}

type Counts = BTreeMap<String, u64>;

/// Touching cells, by a hash of their shape and by their first cell.
struct Islands {
    all: Map<(u64, Cell), Vec<Cell>>,
    _room: Claim,
}

/// Judges periods from one state.
struct Trial<'a, 'b> {
    search: &'a mut Search<'b>,
    finder: &'a mut Finder,
    anchor: &'a Shift,
    most: u64,
    start: Moment,
    old: Islands,
}

impl Islands {
    fn of(Listing { cells, room, .. }: Listing) -> Self {
        let shape = |cells: &[Cell]| digest(moved(cells, [-cells[0].x, -cells[0].y]).collect::<Vec<_>>());
        let mut islands = new_map();
        islands.extend(clusters(&cells, 1).into_iter().map(|cells| ((shape(&cells), cells[0]), cells)));
        Self { all: islands, _room: room }
    }

    fn by_shape(&self) -> BTreeMap<u64, Vec<Cell>> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        self.all.keys().for_each(|&(shape, place)| places.entry(shape).or_default().push(place));
        places
    }

    /// The cells of those that, when moved, are not among the others.
    fn unpaired(&self, shift: [i64; 2], others: &Self) -> Vec<Cell> {
        let unpaired =
            self.all.iter().filter(|&(&(shape, place), _)| !others.all.contains_key(&(shape, place.moved(shift))));
        let mut cells: Vec<_> = unpaired.flat_map(|(_, cells)| cells).copied().collect();
        cells.sort_unstable();
        cells
    }

    /// Moves that may have taken these to some later ones in so many steps.
    fn likely_shifts(&self, later: &Self, steps: u64) -> Vec<[i64; 2]> {
        let (old, new, mut votes, mut cast) = (self.by_shape(), later.by_shape(), BTreeMap::<_, usize>::new(), 0);
        let mut alike: Vec<_> = old.iter().filter_map(|(shape, old)| Some((old, new.get(shape)?))).collect();
        alike.sort_by_key(|(old, new)| old.len() * new.len());
        for (old, new) in alike {
            cast += old.len() * new.len();
            if cast > MOST_VOTES {
                break;
            }
            let shifts = old.iter().flat_map(|&old| new.iter().map(move |new| new.from(old)));
            let possible = shifts.filter(|shift| *shift != [0; 2] && shift.iter().all(|at| at.unsigned_abs() <= steps));
            // The rarer a shape is, the more it tells.
            possible.for_each(|shift| *votes.entry(shift).or_default() += MOST_VOTES / new.len());
        }
        let mut shifts: Vec<_> = votes.into_iter().collect();
        shifts.sort_by_key(|&(_, votes)| Reverse(votes));
        shifts.into_iter().map(|(shift, _)| shift).take(MOST_SHIFTS).chain([[0; 2]]).collect()
    }
}

impl Search<'_> {
    /// For a pattern whose population gains the same in each `cycle` of steps. It goes no further than `most`, and ends
    /// where it began.
    pub(super) fn emission(
        &mut self,
        cycle: u64,
        most: u64,
        anchor: &Shift,
        finder: &mut Finder,
    ) -> Result<Option<Emission>> {
        let Some(listing) = self.list(anchor)? else { return Ok(None) };
        let (start, old) = (self.simulation.moment()?, Islands::of(listing));
        let mut trial = Trial { search: self, finder, anchor, most, start, old };
        let mut found = MULTIPLES.into_iter().find_map(|times| trial.of(times * cycle).transpose()).transpose()?;
        if let Some(found) = &mut found {
            // What it emits may have periods of its own, which the population shows too.
            for prime in prime_factors(found.period) {
                while found.period.is_multiple_of(prime)
                    && let Some(less) = trial.of(found.period / prime)?
                {
                    *found = less;
                }
            }
        }
        trial.search.restore(&trial.start).map(|()| found)
    }
}

impl Trial<'_, '_> {
    fn of(&mut self, period: u64) -> Result<Option<Emission>> {
        if self.search.time_of(&self.start.generation) + 2 * period > self.most
            || self.finder.physics.strobes && period % 2 == 1
        {
            return Ok(None);
        }
        self.search.restore(&self.start)?;
        let Some(new) = self.islands_after(period)? else { return Ok(None) };
        let shifts = self.old.likely_shifts(&new, period).into_iter();
        let mut tries: Vec<_> = shifts.map(|shift| (self.old.unpaired(shift, &new), shift)).collect();
        tries.sort_by_key(|(rest, _)| rest.len());
        let explain = |(rest, shift): (Vec<Cell>, [i64; 2])| {
            let left = self.counts(&rest, LEFT_EFFORT)?;
            let mut objects = self.counts(&new.unpaired(shift.map(|at| -at), &self.old), EMITTED_EFFORT)?;
            for (code, &count) in &left {
                let more = objects.remove(code)?.checked_sub(count)?;
                objects.extend((more > 0).then(|| (code.clone(), more)));
            }
            (!objects.is_empty()).then_some((Emission { period, shift, objects }, left))
        };
        let Some((emission, left)) = tries.into_iter().find_map(explain) else { return Ok(None) };
        let later = self
            .islands_after(period)?
            .and_then(|later| self.counts(&new.unpaired(emission.shift, &later), LEFT_EFFORT));
        Ok(later.is_some_and(|later| later.values().sum::<u64>() <= left.values().sum()).then_some(emission))
    }

    fn islands_after(&mut self, steps: u64) -> Result<Option<Islands>> {
        self.search.advance(steps)?;
        Ok(self.search.list(self.anchor)?.map(Islands::of))
    }

    /// The objects among some cells, if they have settled.
    fn counts(&mut self, cells: &[Cell], effort: Effort) -> Option<Counts> {
        let (census, mut counts) =
            (self.finder.census(cells, cells, self.start.generation.bit(0), effort)?, Counts::new());
        census.objects(&self.finder.physics).for_each(|(_, code)| *counts.entry(code.into()).or_default() += 1);
        Some(counts)
    }
}
