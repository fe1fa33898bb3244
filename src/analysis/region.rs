//! The period of the cells in a box, which can only be observed: anything may yet arrive from outside.
//!
//! The box is watched at every step, for ever longer, until the later half of what was seen has repeated. Jumps then
//! spot-check that forecast all the way to the last step allowed. That it stays empty is checked exactly, and
//! is said only if the future of the whole pattern is known.

use super::identity::{Identity, IdentityKind};
use super::period::Period;
use super::search::Search;
use crate::base::error::Result;
use crate::base::hash::{Map, digest, new_map};
use crate::kernel::PlainStepper;
use crate::model::grid::Grid;
use crate::model::schedule::Schedule;
use crate::model::topology::{Edges, Rect, Topology};
use crate::planner::{Itinerary, Stop};
use hashbrown::hash_map::Entry;
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// Steps watched at a time. A bitmap with this much margin shows them all, while the whole pattern makes one jump.
const GLANCE: u64 = 64;
const FIRST_WATCH: u64 = 4 * GLANCE;
const SPOT_CHECKS: u64 = 64;
/// A box that is empty is not watched step by step for a cell that comes later than this.
const LONGEST_WAIT: u64 = 1 << 24;
/// On a joined grid, a box is watched for ships that come round for no more than 2 to this power times the limit.
const JOINED_REACH: u32 = 4;
/// So many glances are remembered.
const MOST_KNOWN: usize = 1 << 10;
const LAPS: [[i8; 2]; 8] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

/// What glances saw, by a hash of all that they depend on.
type Known = Map<u64, Vec<u64>>;

impl Search<'_> {
    /// `None` if no period was seen within `most` steps.
    pub fn region_period(&mut self, region: &Rect, most: u64) -> Result<Option<Period>> {
        let Some(region) = &self.simulation.system().topology.clip(region) else {
            return Ok((most > 1).then(|| Period::in_place(0, 1u32, true)));
        };
        let (mut seen, mut wanted, known) = (Vec::new(), FIRST_WATCH.min(most + 1), &mut new_map());
        loop {
            let _room = self.simulation.claim(wanted.saturating_mul(2 * size_of::<u64>() as u64))?;
            seen.reserve_exact(wanted as usize - seen.len());
            while (seen.len() as u64) < wanted {
                seen.extend(self.glance(region, GLANCE.min(wanted - seen.len() as u64), known)?);
            }
            let later = &seen[seen.len() / 2..];
            let period = least_period(later);
            if 2 * period <= later.len() && self.spot_check(region, &seen, period, most, known)? {
                let is_empty = self.simulation.is_empty_inside(region)?;
                let dies = is_empty && period == 1;
                match if dies { self.next_hit(region, most.saturating_sub(self.time()).into())? } else { None } {
                    Some(hit) if hit > LONGEST_WAIT.into() => return Ok(None),
                    Some(_) => {}
                    None if dies && !self.stays_empty(region, most)? => return Ok(None),
                    None => {
                        let last = (0..seen.len() - period).rfind(|&step| seen[step] != seen[step + period]);
                        return Ok(Some(Period::in_place(
                            last.map_or(0, |last| last as u64 + 1),
                            period as u64,
                            is_empty,
                        )));
                    }
                }
            }
            if wanted > most {
                return Ok(None);
            }
            wanted = (2 * wanted).min(most + 1);
        }
    }

    /// When a cell is next alive in a box, if that is within some steps. Comes back to where it started.
    fn next_hit(&mut self, region: &Rect, steps: BigUint) -> Result<Option<BigUint>> {
        let start = self.simulation.moment()?;
        let mut itinerary = Itinerary::new(Schedule::only(steps), start.generation.clone());
        itinerary.watch(region.clone(), &start.generation);
        let is_hit = self.next_stop(&mut itinerary)? == Some(Stop::Hit);
        let hit = is_hit.then(|| self.simulation.generation() - &self.start.generation);
        self.restore(&start).map(|()| hit)
    }

    /// Whether a box that is empty from now to step `most` is known to stay so for ever.
    fn stays_empty(&mut self, region: &Rect, most: u64) -> Result<bool> {
        let (now, topology) = (self.simulation.moment()?, self.simulation.system().topology);
        let empty_steps = most.saturating_sub(self.time());
        self.rewind()?;
        let Identity { kind, repeats, steps, .. } = self.identify(most)?;
        self.restore(&now)?;
        let steps_to_check = match (repeats, kind) {
            (Some(Period { transient, exact_period: Some(period), .. }), _) => transient + period,
            (_, IdentityKind::Grows | IdentityKind::Unknown) => return Ok(false),
            _ if topology.size().is_some() => return Ok(false),
            // All that is left goes straight on for ever, at one cell or more in so many steps.
            _ => {
                let reach = self.simulation.bounds().map_or(0, |bounds| bounds.reach()).max(region.reach());
                BigUint::from(most.max(steps)) << (reach + 3)
            }
        };
        // Where edges are joined, jumps are short, and so a long wait is dear.
        let is_joined = topology.sides() != [None; 2] && !topology.has_walls();
        if is_joined && steps_to_check > BigUint::from(most) << JOINED_REACH {
            return Ok(false);
        }
        Ok(steps_to_check <= empty_steps.into() || self.next_hit(region, steps_to_check)?.is_none())
    }

    /// Whether the last `period` of `seen` forecasts glances spread up to step `most`. Comes back to where it started.
    fn spot_check(&mut self, region: &Rect, seen: &[u64], period: usize, most: u64, known: &mut Known) -> Result<bool> {
        let (start, cycle) = (self.simulation.moment()?, &seen[seen.len() - period..]);
        // In glances from now: the first few, then scattered ones, then the last.
        let glances = (most + 1 - seen.len() as u64) / GLANCE;
        let scattered = (0..SPOT_CHECKS).map(|check| digest(check) % glances.max(1));
        let mut spots: Vec<u64> =
            (0..u64::BITS).map(|bit| 1 << bit).chain(scattered).chain(glances.checked_sub(1)).collect();
        spots.sort_unstable();
        spots.dedup();
        let (mut passed, mut holds) = (0, true);
        for spot in spots.into_iter().take_while(|&spot| spot < glances) {
            // Any spot near a scattered one is as good, and a power of two is one jump.
            let gap = spot - passed;
            let spot = if spot + 1 < glances && gap > 0 { passed + (1 << gap.ilog2()) } else { spot };
            self.advance_towards((spot - passed) * GLANCE, (glances - passed) * GLANCE, || true)?;
            let forecast = cycle.iter().cycle().skip((spot * GLANCE % period as u64) as usize);
            (passed, holds) = (spot + 1, self.glance(region, GLANCE, known)?.iter().eq(forecast.take(GLANCE as usize)));
            if !holds {
                break;
            }
        }
        self.restore(&start)?;
        Ok(holds)
    }

    /// Advances up to [`GLANCE`] steps, and returns a hash of the box before each.
    fn glance(&mut self, region: &Rect, steps: u64, known: &mut Known) -> Result<Vec<u64>> {
        let Some((now, corner)) = self.surroundings(region)? else {
            return (0..steps).map(|_| self.hash_and_step(region)).collect();
        };
        if known.len() == MOST_KNOWN {
            known.clear();
        }
        let hashes = match known.entry(digest((&now, steps, self.simulation.generation().bit(0)))) {
            Entry::Occupied(seen) => seen.get().clone(),
            Entry::Vacant(new) => new.insert(self.foresee(now, corner, region, steps)?).clone(),
        };
        self.advance(steps).map(|()| hashes)
    }

    /// The same hashes, from a bitmap of the box's surroundings.
    fn foresee(&self, mut now: Grid, corner: [i64; 2], region: &Rect, steps: u64) -> Result<Vec<u64>> {
        let (sides, mut inside) = (region.small_sides(), Grid::small(region.small_sides()));
        let kernel = self.simulation.kernel();
        let (mut next, mut stepper) =
            (Grid::small(now.sides()), PlainStepper::new(now.sides(), kernel, self.simulation.budget())?);
        let (is_odd, stride) = (self.simulation.generation().bit(0), now.stride());
        let hashes = (0..steps as usize).map(|step| {
            now.crop_into(corner, &mut inside);
            // Rows that are farther from the box than there are steps left can no longer reach it.
            let (reach, first) = (steps as usize - step - 1, corner[1] as usize);
            let (top, bottom) = (first.saturating_sub(reach), now.height().min(first + sides[1] + reach));
            let rows = &mut next.words_mut()[top * stride..bottom * stride];
            stepper.step(
                kernel,
                std::slice::from_ref(&now),
                Edges::Walled,
                is_odd != (step % 2 == 1),
                top,
                &mut [rows],
            );
            std::mem::swap(&mut now, &mut next);
            digest(&inside)
        });
        Ok(hashes.collect())
    }

    /// All that can reach a box within a glance, and where in that the box starts, if a bitmap can be stepped for it.
    fn surroundings(&mut self, region: &Rect) -> Result<Option<(Grid, [i64; 2])>> {
        let (system, wider) = (self.simulation.system(), region.grown(GLANCE));
        let (area, torus) = match system.topology {
            _ if !wider.is_small() || system.automaton.rule().is_none() || !system.shows_stored_cells() => {
                return Ok(None);
            }
            Topology::Surface(_) => return Ok(None),
            Topology::Plane => (wider, None),
            Topology::Bounded(size) => (size.rect().intersection(&wider).expect("the box is in the grid"), None),
            Topology::Torus(size) if size.width().min(size.height()) < GLANCE => return Ok(None),
            Topology::Torus(size) => (wider, Some(size)),
        };
        let mut cells = self.simulation.excerpt(&area)?.swap_remove(0);
        // What overhangs an edge of a torus lies a lap away.
        for (size, lap) in torus.into_iter().flat_map(|size| LAPS.map(|lap| (size, lap))) {
            let [x, y] = [0, 1].map(|axis| &area.start()[axis] + BigInt::from(size.sides()[axis]) * lap[axis]);
            let moved = Rect { x, y, ..area.clone() };
            if size.rect().intersection(&moved).is_some() {
                cells.merge(&self.simulation.excerpt(&moved)?[0], |own, more| own | more);
            }
        }
        let corner = [&region.x - area.x, &region.y - area.y].map(|margin| margin.to_i64().expect("it is a margin"));
        Ok(Some((cells, corner)))
    }

    fn hash_and_step(&mut self, region: &Rect) -> Result<u64> {
        let hash = match region.is_small() {
            true => digest(self.simulation.excerpt(region)?),
            false => self.simulation.read_inside(region, |store, inside| store.fingerprint(inside, &region.start()))?,
        };
        self.advance(1u32).map(|()| hash)
    }
}

/// The least p for which each item equals the one p later: the length, less the longest prefix that is also a suffix.
fn least_period(items: &[u64]) -> usize {
    let (mut borders, mut border) = (vec![0; items.len()], 0);
    for (end, item) in items.iter().enumerate().skip(1) {
        while border > 0 && *item != items[border] {
            border = borders[border - 1];
        }
        border += usize::from(*item == items[border]);
        borders[end] = border;
    }
    items.len() - border
}
