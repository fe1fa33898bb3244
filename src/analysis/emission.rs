//! What a gun or a puffer makes in a period.
//!
//! To someone who moves with it, it is the same after a period, and so is its trail but for one more piece at the far
//! end. Whatever else there is, such as what was left when it started, just goes its own way. So the islands of two
//! states are paired off under a shift. If the rest of each has settled, the difference is what was emitted.

use super::ash::Listing;
use super::search::Search;
use crate::error::Result;
use crate::hash::{Map, digest, new_map};
use crate::model::number::prime_factors;
use crate::model::topology::Shift;
use crate::objects::{Cell, Effort, Finder, clusters, moved};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A machine may flip over, or turn, before it repeats, and so take these many of its population's periods.
const MULTIPLES: [u64; 5] = [1, 2, 3, 4, 8];
/// So many pairs of the rarest islands suggest shifts, and the commonest few of those are tried.
const MOST_VOTES: usize = 1 << 14;
const MOST_SHIFTS: usize = 6;
/// What is emitted may be as large as a Cordership.
const EFFORT: Effort = Effort { steps: 1 << 14, cells: 1 << 19, reach: 64 };

#[derive(Clone)]
pub(super) struct Emission {
    pub period: u64,
    pub shift: [i64; 2],
    pub objects: BTreeMap<String, u64>,
}

/// Touching cells, by a hash of their shape and by their first cell.
struct Islands(Map<(u64, Cell), Vec<Cell>>);

impl Islands {
    fn of(cells: &[Cell]) -> Self {
        let shape = |cells: &[Cell]| digest(moved(cells, [-cells[0].x, -cells[0].y]).collect::<Vec<_>>());
        let mut islands = new_map();
        islands.extend(clusters(cells, 1).into_iter().map(|cells| ((shape(&cells), cells[0]), cells)));
        Self(islands)
    }

    fn by_shape(&self) -> BTreeMap<u64, Vec<Cell>> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        self.0.keys().for_each(|&(shape, place)| places.entry(shape).or_default().push(place));
        places
    }

    /// The cells of those that, when moved, are not among the others.
    fn unpaired(&self, shift: [i64; 2], others: &Self) -> Vec<Cell> {
        let unpaired =
            self.0.iter().filter(|&(&(shape, place), _)| !others.0.contains_key(&(shape, place.moved(shift))));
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
        let (now, time) = (self.simulation.moment()?, self.time());
        let Some(listing) = self.list(anchor)? else { return Ok(None) };
        let (old, strobes) = (Islands::of(&listing.cells), finder.physics.strobes);
        let mut after = |period: u64| -> Result<Option<Emission>> {
            if time + period > most || strobes && period % 2 == 1 {
                return Ok(None);
            }
            self.restore(&now)?;
            self.advance(period)?;
            Ok(self.list(anchor)?.and_then(|new| explain(&old, &new, period, finder)))
        };
        let mut found = MULTIPLES.into_iter().find_map(|times| after(times * cycle).transpose()).transpose()?;
        if let Some(found) = &mut found {
            // What it emits may have periods of its own, which the population shows too.
            for prime in prime_factors(found.period) {
                while found.period.is_multiple_of(prime)
                    && let Some(less) = after(found.period / prime)?
                {
                    *found = less;
                }
            }
        }
        self.restore(&now).map(|()| found)
    }
}

fn explain(old: &Islands, later: &Listing, period: u64, finder: &mut Finder) -> Option<Emission> {
    let (new, effort) = (Islands::of(&later.cells), Effort { cells: EFFORT.cells.min(later.largest_orbit), ..EFFORT });
    let mut counts = |cells: &[Cell]| {
        let census = finder.census(cells, later.odd, effort).filter(|census| census.is_final(&finder.physics))?;
        Some(
            census
                .counts(&finder.physics)
                .into_iter()
                .map(|(code, count)| (code.to_owned(), count))
                .collect::<BTreeMap<_, _>>(),
        )
    };
    let mut tries: Vec<_> =
        old.likely_shifts(&new, period).into_iter().map(|shift| (old.unpaired(shift, &new), shift)).collect();
    tries.sort_by_key(|(rest, _)| rest.len());
    tries.into_iter().find_map(|(rest, shift)| {
        let (before, mut objects) = (counts(&rest)?, counts(&new.unpaired(shift.map(|at| -at), old))?);
        for (code, count) in before {
            let left = objects.remove(&code)?.checked_sub(count)?;
            objects.extend((left > 0).then_some((code, left)));
        }
        (!objects.is_empty()).then_some(Emission { period, shift, objects })
    })
}
