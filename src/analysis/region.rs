//! The period of the cells in a box. This can only be observed, since anything may yet arrive from outside.
//!
//! The box is watched at every step, for ever longer, until the later half of what was seen repeats. Jumps then
//! spot-check that forecast all the way to the last step allowed. A box that seems to stay empty is checked exactly,
//! and is said to die only if the future of the whole pattern is known.

use super::identity::{Identity, IdentityKind};
use super::period::Period;
use super::search::Search;
use crate::base::error::Result;
use crate::base::hash::{FixedHashMap, hash_of, new_map};
use crate::kernel::PlainStepper;
use crate::model::bitmap::Bitmap;
use crate::model::rect::Rect;
use crate::model::schedule::Schedule;
use crate::model::topology::{Edges, Topology};
use crate::planner::{RunLoop, Stop};
use hashbrown::hash_map::Entry;
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// The number of steps that are watched at a time. A bitmap of the box with this much margin shows them all, while the
/// whole pattern makes one jump.
const STRETCH: u64 = 64;
/// The number of steps that are watched before a period is first looked for.
const FIRST_WATCH: u64 = 4 * STRETCH;
/// The number of scattered stretches in which a forecast is checked.
const SPOT_CHECKS: u64 = 64;
/// If an empty box is next entered later than this, it is not watched step by step until then.
const LONGEST_WAIT: u64 = 1 << 24;
/// On a grid with joined edges, an empty box is watched for returning spaceships for at most the step limit times 2 to
/// this power.
const JOINED_REACH: u32 = 4;
/// The most stretches in the cache.
const MOST_CACHED: usize = 1 << 10;
/// The places of the eight copies of a torus that surround it when it tiles the plane.
const NEIGHBOURING_COPIES: [[i8; 2]; 8] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

/// The hashes of the box in each step of a stretch, under a hash of everything that they depend on.
type StretchCache = FixedHashMap<u64, Vec<u64>>;

impl Search<'_> {
    /// Returns how the cells in `region` repeat, or `None` if no period was seen within `max_steps`.
    pub fn region_period(&mut self, region: &Rect, max_steps: u64) -> Result<Option<Period>> {
        let Some(region) = &self.simulation.system().topology.clip(region) else {
            return Ok((max_steps > 1).then(|| Period::in_place(0, 1u32, true)));
        };
        let (mut seen, mut wanted, cache) = (Vec::new(), FIRST_WATCH.min(max_steps + 1), &mut new_map());
        loop {
            let _room = self.simulation.claim(wanted.saturating_mul(2 * size_of::<u64>() as u64))?;
            seen.reserve_exact(wanted as usize - seen.len());
            while (seen.len() as u64) < wanted {
                seen.extend(self.watch_stretch(region, STRETCH.min(wanted - seen.len() as u64), cache)?);
            }
            let later = &seen[seen.len() / 2..];
            let period = least_period(later);
            if 2 * period <= later.len() && self.spot_check(region, &seen, period, max_steps, cache)? {
                let is_empty = self.simulation.is_empty_inside(region)?;
                let dies = is_empty && period == 1;
                match if dies { self.next_hit(region, max_steps.saturating_sub(self.time()).into())? } else { None } {
                    Some(hit) if hit > LONGEST_WAIT.into() => return Ok(None),
                    Some(_) => {}
                    None if dies && !self.stays_empty(region, max_steps)? => return Ok(None),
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
            if wanted > max_steps {
                return Ok(None);
            }
            wanted = (2 * wanted).min(max_steps + 1);
        }
    }

    /// Returns the time at which a cell is next alive in `region`, if that is within `steps`. It goes back to where it
    /// began.
    fn next_hit(&mut self, region: &Rect, steps: BigUint) -> Result<Option<BigUint>> {
        let start = self.simulation.save_state()?;
        let mut run_loop = RunLoop::new(Schedule::only(steps), start.generation.clone());
        run_loop.watch(region.clone(), &start.generation);
        let is_hit = self.next_stop(&mut run_loop)? == Some(Stop::Hit);
        let hit = is_hit.then(|| self.simulation.generation() - &self.start.generation);
        self.restore(&start).map(|()| hit)
    }

    /// Returns whether `region`, which is empty from now to the time `max_steps`, is known to stay empty for ever.
    fn stays_empty(&mut self, region: &Rect, max_steps: u64) -> Result<bool> {
        let (now, topology) = (self.simulation.save_state()?, self.simulation.system().topology);
        let empty_steps = max_steps.saturating_sub(self.time());
        self.rewind()?;
        let Identity { kind, repeats, steps, .. } = self.identify(max_steps)?;
        self.restore(&now)?;
        let steps_to_check = match (repeats, kind) {
            (Some(Period { transient, exact_period: Some(period), .. }), _) => transient + period,
            (_, IdentityKind::Grows | IdentityKind::Unknown) => return Ok(false),
            _ if topology.size().is_some() => return Ok(false),
            // All that is left travels in a straight line for ever, at no less than one cell in the steps that were
            // watched.
            _ => {
                let reach =
                    self.simulation.bounds().map_or(0, |bounds| bounds.coordinate_bits()).max(region.coordinate_bits());
                BigUint::from(max_steps.max(steps)) << (reach + 3)
            }
        };
        // Where edges are joined, jumps are short, and so a long wait is costly.
        let is_joined = topology.sides() != [None; 2] && !topology.has_walls();
        if is_joined && steps_to_check > BigUint::from(max_steps) << JOINED_REACH {
            return Ok(false);
        }
        Ok(steps_to_check <= empty_steps.into() || self.next_hit(region, steps_to_check)?.is_none())
    }

    /// Returns whether repeating the last `period` hashes of `seen` forecasts the box in stretches that are spread up
    /// to the time `max_steps`. It goes back to where it began.
    fn spot_check(
        &mut self,
        region: &Rect,
        seen: &[u64],
        period: usize,
        max_steps: u64,
        cache: &mut StretchCache,
    ) -> Result<bool> {
        let (start, cycle) = (self.simulation.save_state()?, &seen[seen.len() - period..]);
        // The spots are counted in stretches from now: the powers of two, some scattered ones, and the last.
        let stretches = (max_steps + 1 - seen.len() as u64) / STRETCH;
        let scattered = (0..SPOT_CHECKS).map(|check| hash_of(check) % stretches.max(1));
        let mut spots: Vec<u64> =
            (0..u64::BITS).map(|bit| 1 << bit).chain(scattered).chain(stretches.checked_sub(1)).collect();
        spots.sort_unstable();
        spots.dedup();
        let (mut passed, mut holds) = (0, true);
        for spot in spots.into_iter().take_while(|&spot| spot < stretches) {
            // Any spot near a scattered one is as good, so the gap is rounded down to a power of two, which is one
            // jump.
            let gap = spot - passed;
            let spot = if spot + 1 < stretches && gap > 0 { passed + (1 << gap.ilog2()) } else { spot };
            self.advance_towards((spot - passed) * STRETCH, (stretches - passed) * STRETCH, || true)?;
            let forecast = cycle.iter().cycle().skip((spot * STRETCH % period as u64) as usize);
            (passed, holds) =
                (spot + 1, self.watch_stretch(region, STRETCH, cache)?.iter().eq(forecast.take(STRETCH as usize)));
            if !holds {
                break;
            }
        }
        self.restore(&start)?;
        Ok(holds)
    }

    /// Advances by `steps`, which are at most [`STRETCH`], and returns a hash of the box before each step.
    fn watch_stretch(&mut self, region: &Rect, steps: u64, cache: &mut StretchCache) -> Result<Vec<u64>> {
        let Some((now, corner)) = self.surroundings(region)? else {
            return (0..steps).map(|_| self.hash_and_step(region)).collect();
        };
        if cache.len() == MOST_CACHED {
            cache.clear();
        }
        let hashes = match cache.entry(hash_of((&now, steps, self.simulation.generation().bit(0)))) {
            Entry::Occupied(seen) => seen.get().clone(),
            Entry::Vacant(new) => new.insert(self.hashes_from_bitmap(now, corner, region, steps)?).clone(),
        };
        self.advance(steps).map(|()| hashes)
    }

    /// Returns a hash of the box before each of `steps` steps, by stepping `now`. That is a bitmap of the box's
    /// surroundings, in which the box starts at `corner`.
    fn hashes_from_bitmap(&self, mut now: Bitmap, corner: [i64; 2], region: &Rect, steps: u64) -> Result<Vec<u64>> {
        let (sides, mut inside) = (region.usize_sides(), Bitmap::new_unclaimed(region.usize_sides()));
        let kernel = self.simulation.kernel();
        let (mut next, mut stepper) =
            (Bitmap::new_unclaimed(now.sides()), PlainStepper::new(now.sides(), kernel, self.simulation.budget())?);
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
            hash_of(&inside)
        });
        Ok(hashes.collect())
    }

    /// Returns a bitmap of all the cells that can affect `region` within a stretch, and the place of the region in it.
    /// Returns `None` if the rule, the grid or the size rules out stepping such a bitmap.
    fn surroundings(&mut self, region: &Rect) -> Result<Option<(Bitmap, [i64; 2])>> {
        let (system, wider) = (self.simulation.system(), region.grown(STRETCH));
        let (area, torus) = match system.topology {
            _ if !wider.is_small() || system.automaton.rule().is_none() || !system.shows_stored_cells() => {
                return Ok(None);
            }
            Topology::Surface(_) => return Ok(None),
            Topology::Plane => (wider, None),
            Topology::Bounded(size) => (size.rect().intersection(&wider).expect("the box is in the grid"), None),
            Topology::Torus(size) if size.width().min(size.height()) < STRETCH => return Ok(None),
            Topology::Torus(size) => (wider, Some(size)),
        };
        let mut cells = self.simulation.excerpt(&area)?.swap_remove(0);
        // Cells that overhang an edge of a torus are found at the opposite edge.
        for (size, copy) in torus.into_iter().flat_map(|size| NEIGHBOURING_COPIES.map(|copy| (size, copy))) {
            let [x, y] = [0, 1].map(|axis| &area.start()[axis] + BigInt::from(size.sides()[axis]) * copy[axis]);
            let moved = Rect { x, y, ..area.clone() };
            if size.rect().intersection(&moved).is_some() {
                cells.merge(&self.simulation.excerpt(&moved)?[0], |own, more| own | more);
            }
        }
        let corner = [&region.x - area.x, &region.y - area.y].map(|margin| margin.to_i64().expect("it is a margin"));
        Ok(Some((cells, corner)))
    }

    /// Returns a hash of the box, and then advances by one step.
    fn hash_and_step(&mut self, region: &Rect) -> Result<u64> {
        let hash = match region.is_small() {
            true => hash_of(self.simulation.excerpt(region)?),
            false => self.simulation.read_inside(region, |store, inside| store.fingerprint(inside, &region.start()))?,
        };
        self.advance(1u32).map(|()| hash)
    }
}

/// Returns the least p for which each item equals the one p places later. That is the number of items less the length
/// of the longest proper prefix that is also a suffix, which is found as in the Knuth-Morris-Pratt algorithm.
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
