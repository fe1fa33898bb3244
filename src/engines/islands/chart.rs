//! Cutting a torus into islands, and putting it together again at a later step.

use super::orbit::{Fate, Island, Orbit, Runner};
use super::outline::{outline, wrap};
use super::{Leap, WATCHED_STEPS};
use crate::base::error::Result;
use crate::base::hash::digest;
use crate::base::memory::{Budget, BudgetMap, Claim};
use crate::kernel::island::IslandRun;
use crate::kernel::{Kernel, PlainStepper};
use crate::model::grid::{Grid, set_bits};
use crate::model::topology::Edges;
use hashbrown::HashTable;
use num_bigint::BigUint;

/// Those that it keeps, and one while it first looks for islands.
pub(super) const BITMAPS: u64 = 5;
/// Before a last stop, so many islands are remembered, only so that identical ones share their work.
const MOST_REMEMBERED: usize = 1 << 14;
/// An island that floods this many times in a row is probably a spaceship, which would for ever.
const MOST_FLOODS: usize = 60;

type Cell = (usize, usize);

/// The islands of one generation, and how far each has been followed.
pub(super) struct Chart {
    /// That generation, and the next.
    calm: [Grid; 2],
    is_odd: bool,
    pub steps_since: BigUint,
    restless: Grid,
    /// The restless cells that are in no island yet.
    unsolved: Grid,
    sightings: Vec<Sighting>,
    /// Identical islands share one, which `index` finds. That keeps their hashes, so that it can grow without them.
    orbits: Vec<Orbit>,
    index: HashTable<(u64, usize)>,
    /// Whether every island is among the sightings.
    pub is_whole: bool,
    sighting_room: Claim,
    /// Their films claim their own.
    orbit_room: Claim,
    film_bytes: u64,
}

/// An island's place on the torus.
#[derive(Clone, Copy)]
struct Sighting {
    /// One of its cells.
    cell: Cell,
    corner: [i64; 2],
    orbit: usize,
}

impl Chart {
    pub fn new(start: &Grid, is_odd: bool, kernel: &Kernel, budget: &Budget) -> Result<Self> {
        let (mut stepper, blank) =
            (PlainStepper::new(start.sides(), kernel, budget)?, || Grid::new(start.sides(), budget));
        let [mut second, mut restless, mut now, mut next] = [blank()?, blank()?, blank()?, blank()?];
        let mut step_to = |from: &Grid, odd: bool, to: &mut Grid| {
            stepper.step(kernel, std::slice::from_ref(from), Edges::Joined, odd, 0, &mut [to.words_mut()])
        };
        step_to(start, is_odd, &mut second);
        for step in 2..WATCHED_STEPS {
            let is_even = step.is_multiple_of(2);
            step_to(if step == 2 { &second } else { &now }, is_odd != is_even, &mut next);
            let calm = if is_even { start } else { &second };
            for ((restless, next), calm) in restless.words_mut().iter_mut().zip(next.words()).zip(calm.words()) {
                *restless |= next ^ calm;
            }
            std::mem::swap(&mut now, &mut next);
        }
        now.words_mut().copy_from_slice(start.words());
        next.words_mut().copy_from_slice(restless.words());
        let (sightings, orbits, index, steps_since) = Default::default();
        Ok(Self {
            calm: [now, second],
            is_odd,
            steps_since,
            restless,
            unsolved: next,
            sightings,
            orbits,
            index,
            is_whole: true,
            sighting_room: budget.empty_claim(),
            orbit_room: budget.empty_claim(),
            film_bytes: 0,
        })
    }

    /// The torus some steps after the last leap.
    pub fn solve(&mut self, leap: Leap, kernel: &Kernel) -> Result<Option<Grid>> {
        self.steps_since += leap.steps;
        let end = self.calm[usize::from(self.steps_since.bit(0))].copy(self.orbit_room.budget())?;
        let unseen = self.sightings.is_empty().then(|| self.restless.copy(self.orbit_room.budget())).transpose()?;
        Ok(self.land_all(end, unseen, leap, kernel))
    }

    /// Writes the known islands over the calm cells of `end`, and then those of the `unseen` cells.
    fn land_all(&mut self, mut end: Grid, unseen: Option<Grid>, leap: Leap, kernel: &Kernel) -> Option<Grid> {
        let (Leap { room, go_on, .. }, budget) = (leap, &self.orbit_room.budget().clone());
        let spare = if unseen.is_some() { 0 } else { room.saturating_sub(self.bytes()) };
        let mut runner = Runner { kernel, run: IslandRun::starting(self.is_odd), room: spare, budget };
        let (mut flooded, mut sightings) = (Vec::new(), std::mem::take(&mut self.sightings));
        for (number, &sighting) in sightings.iter().enumerate() {
            if !self.land(sighting, &mut end, &mut runner, &mut || go_on(number as f64 / sightings.len() as f64))? {
                self.unsolved.set(sighting.cell.0, sighting.cell.1, true);
                flooded.push(sighting.cell);
            }
        }
        // An island that takes in earlier ones is noted under their cells, with its place in the list.
        let mut absorbed = BudgetMap::<Cell, usize>::new(budget);
        self.is_whole &= flooded.iter().all(|&cell| absorbed.insert(cell, sightings.len()).is_ok());
        for cell @ (x, y) in unseen.iter().flat_map(Grid::live_cells).chain(flooded) {
            let (mut tries, done) = (0..MOST_FLOODS, y as f64 / end.height() as f64);
            while self.unsolved.get(x, y) {
                tries.next()?;
                let (cells, corner, shape) = outline(&mut self.restless, x, y)?;
                let sighting =
                    Sighting { cell, corner, orbit: self.orbit_of(Island::cut(shape, corner, &self.calm), room) };
                if self.land(sighting, &mut end, &mut runner, &mut || go_on(done))? {
                    for (x, y) in cells.into_iter().map(|cell| sighting.on_torus(cell, &end)) {
                        if self.is_whole && !self.unsolved.get(x, y) {
                            self.is_whole = absorbed.insert((x, y), sightings.len()).is_ok();
                        }
                        self.unsolved.set(x, y, false);
                    }
                    sightings.extend(self.is_whole.then_some(sighting));
                }
            }
        }
        if !absorbed.is_empty() {
            let mut numbers = 0..;
            sightings.retain(|sighting| numbers.next() >= Some(absorbed.get(&sighting.cell).copied().unwrap_or(0)));
        }
        (self.sightings, self.film_bytes) = (sightings, self.film_bytes + spare - runner.room);
        Some(end)
    }

    fn bytes(&self) -> u64 {
        self.sighting_room.bytes() + self.orbit_room.bytes() + self.film_bytes
    }

    fn orbit_of(&mut self, island: Island, room: u64) -> usize {
        // A vector that grows is there three times over.
        let sighting_bytes = 3 * size_of::<Sighting>() as u64;
        self.is_whole &= self.bytes() < room && self.sighting_room.grow(sighting_bytes).is_ok();
        let hash = digest(&island);
        if let Some(&(_, known)) =
            self.index.find(hash, |&(same, known)| same == hash && self.orbits[known].island == island)
        {
            return known;
        }
        let orbit = Orbit::new(island);
        if self.orbit_room.grow(orbit.bytes()).is_err() || !self.is_whole && self.orbits.len() >= MOST_REMEMBERED {
            (self.orbits, self.index, self.is_whole) = (Vec::new(), HashTable::new(), false);
            self.orbit_room.shrink(orbit.bytes());
        }
        self.orbits.push(orbit);
        self.index.insert_unique(hash, (hash, self.orbits.len() - 1), |&(hash, _)| hash).get().1
    }

    /// Writes an island's cells, over whatever was written for smaller ones that it has taken in. If it floods
    /// instead, makes the stirred cells restless and returns false.
    fn land(
        &mut self,
        sighting: Sighting,
        end: &mut Grid,
        runner: &mut Runner,
        go_on: &mut dyn FnMut() -> bool,
    ) -> Option<bool> {
        let orbit = &mut self.orbits[sighting.orbit];
        let (restless, words) = match orbit.seek(&self.steps_since, runner, go_on)? {
            Fate::Arrives { restless, words } => (restless, words),
            Fate::Floods(shore) => {
                shore
                    .live_cells()
                    .map(|cell| sighting.on_torus(cell, end))
                    .for_each(|(x, y)| self.restless.set(x, y, true));
                return Some(false);
            }
        };
        let [left, top] = sighting.corner;
        let is_inside = (0..2).all(|axis| {
            (0..=end.sides()[axis] as i64 - restless.sides()[axis] as i64).contains(&sighting.corner[axis])
        });
        if is_inside && restless.stride() == 1 {
            // Nearly all islands are so, and this is most of the time between frames.
            let (stride, word, bit) = (end.stride(), left as usize / 64, left as u32 % 64);
            let rows = end.words_mut()[top as usize * stride..].chunks_exact_mut(stride);
            for ((row, mask), cells) in rows.zip(restless.words()).zip(words) {
                row[word] ^= (row[word] ^ cells << bit) & mask << bit;
                if let Some(next) = row.get_mut(word + 1) {
                    *next ^= (*next ^ cells.unbounded_shr(64 - bit)) & mask.unbounded_shr(64 - bit);
                }
            }
            return Some(true);
        }
        for (y, (masks, words)) in
            restless.words().chunks(restless.stride()).zip(words.chunks(restless.stride())).enumerate()
        {
            for (x, (&mask, &word)) in
                (0..).step_by(64).zip(masks.iter().zip(words)).filter(|(_, (mask, _))| **mask != 0)
            {
                for bit in set_bits(mask) {
                    let (x, y) = sighting.on_torus((x + bit, y), end);
                    end.set(x, y, word >> bit & 1 == 1);
                }
            }
        }
        Some(true)
    }
}

impl Sighting {
    fn on_torus(self, (x, y): Cell, torus: &Grid) -> Cell {
        wrap(torus, [self.corner[0] + x as i64, self.corner[1] + y as i64])
    }
}
