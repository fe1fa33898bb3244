//! Cuts a torus into islands, and puts it together again at a later step.
//!
//! The map always describes the generation at which it was made. A jump starts from the quiet cells, which need no
//! stepping, and draws each island over them as it is after all the steps since that generation.

use super::orbit::{Island, IslandStepper, Orbit, Outcome};
use super::outline::{Outline, outline, wrap};
use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::base::memory::{Budget, BudgetMap, Claim};
use crate::kernel::island::IslandState;
use crate::kernel::{Kernel, PlainStepper};
use crate::model::bitmap::{Bitmap, set_bits};
use crate::model::topology::Edges;
use hashbrown::HashTable;
use num_bigint::BigUint;

/// The number of bitmaps of the torus that a map needs: the four that it keeps, and one while it looks for islands.
pub(super) const BITMAPS: u64 = 5;
/// The steps that are spent on seeing which cells are active. More steps leave fewer islands that escape later.
pub(crate) const WATCHED_STEPS: u64 = 32;
/// The most orbits that are remembered when the map will not be kept. They serve only to let identical islands share
/// their work.
const MOST_REMEMBERED: usize = 1 << 14;
/// An island that escapes this many times in a row is probably a spaceship, which would go on escaping for ever.
const MOST_ESCAPES: usize = 60;

type Cell = (usize, usize);

/// A request for one jump.
pub(crate) struct JumpRequest<'a> {
    pub steps: &'a BigUint,
    /// Whether the jump starts on an odd generation.
    pub odd: bool,
    /// The bytes of memory in which the islands may be kept for later jumps.
    pub room: u64,
    /// A function that is called from time to time with the share of the torus that is done. Returning false abandons
    /// the jump.
    pub go_on: &'a mut dyn FnMut(f64) -> bool,
}

/// The islands of one generation, and how far each has been followed.
pub(super) struct IslandMap {
    /// That generation and the next, which give the values of the quiet cells at even steps and at odd ones.
    quiet: [Bitmap; 2],
    is_odd: bool,
    /// The steps from that generation to the end of the latest jump.
    pub steps_since: BigUint,
    active: Bitmap,
    /// The active cells that are not in any island yet.
    unsolved: Bitmap,
    instances: Vec<Instance>,
    /// An orbit for each different island. Identical islands share one.
    orbits: Vec<Orbit>,
    /// The hash and the number of each orbit. The hashes are stored so that the table can grow without hashing again.
    index: HashTable<(u64, usize)>,
    /// Whether every island is among the `instances`. If memory was too short for that, the map cannot be used again.
    pub is_complete: bool,
    instance_room: Claim,
    /// The memory for the orbits, apart from their recordings, which claim their own.
    orbit_room: Claim,
    recording_bytes: u64,
}

/// One occurrence of an island on the torus.
#[derive(Clone, Copy)]
struct Instance {
    /// One of the island's cells.
    cell: Cell,
    /// The north-west corner of the island's box.
    corner: [i64; 2],
    orbit: usize,
}

impl IslandMap {
    /// Steps `start` for a while, to see which of its cells are active. The islands are found by the first jump.
    pub fn new(start: &Bitmap, is_odd: bool, kernel: &Kernel, budget: &Budget) -> Result<Self> {
        let (mut stepper, blank) =
            (PlainStepper::new(start.sides(), kernel, budget)?, || Bitmap::new(start.sides(), budget));
        let [mut second, mut active, mut now, mut next] = [blank()?, blank()?, blank()?, blank()?];
        let mut step_to = |from: &Bitmap, odd: bool, to: &mut Bitmap| {
            stepper.step(kernel, std::slice::from_ref(from), Edges::Joined, odd, 0, &mut [to.words_mut()])
        };
        step_to(start, is_odd, &mut second);
        for step in 2..WATCHED_STEPS {
            let is_even = step.is_multiple_of(2);
            step_to(if step == 2 { &second } else { &now }, is_odd != is_even, &mut next);
            let quiet = if is_even { start } else { &second };
            for ((active, next), quiet) in active.words_mut().iter_mut().zip(next.words()).zip(quiet.words()) {
                *active |= next ^ quiet;
            }
            std::mem::swap(&mut now, &mut next);
        }
        now.words_mut().copy_from_slice(start.words());
        next.words_mut().copy_from_slice(active.words());
        let (instances, orbits, index, steps_since) = Default::default();
        Ok(Self {
            quiet: [now, second],
            is_odd,
            steps_since,
            active,
            unsolved: next,
            instances,
            orbits,
            index,
            is_complete: true,
            instance_room: budget.empty_claim(),
            orbit_room: budget.empty_claim(),
            recording_bytes: 0,
        })
    }

    /// Returns the torus at the end of a jump, or `None` if it has not settled into islands or the jump was abandoned.
    pub fn solve(&mut self, request: JumpRequest, kernel: &Kernel) -> Result<Option<Bitmap>> {
        self.steps_since += request.steps;
        let end = self.quiet[usize::from(self.steps_since.bit(0))].copy(self.orbit_room.budget())?;
        let unseen = self.instances.is_empty().then(|| self.active.copy(self.orbit_room.budget())).transpose()?;
        Ok(self.draw_all(end, unseen, request, kernel))
    }

    /// Draws the known islands over the quiet cells of `end`. Then it finds and draws the islands of the `unseen`
    /// cells, and of any islands that escaped.
    fn draw_all(
        &mut self,
        mut end: Bitmap,
        unseen: Option<Bitmap>,
        request: JumpRequest,
        kernel: &Kernel,
    ) -> Option<Bitmap> {
        let (JumpRequest { room, go_on, .. }, budget) = (request, &self.orbit_room.budget().clone());
        let spare = if unseen.is_some() { 0 } else { room.saturating_sub(self.bytes()) };
        let mut stepper = IslandStepper { kernel, state: IslandState::starting(self.is_odd), room: spare, budget };
        let (mut escaped, mut instances) = (Vec::new(), std::mem::take(&mut self.instances));
        for (number, &instance) in instances.iter().enumerate() {
            if !self.draw(instance, &mut end, &mut stepper, &mut || go_on(number as f64 / instances.len() as f64))? {
                self.unsolved.set(instance.cell.0, instance.cell.1, true);
                escaped.push(instance.cell);
            }
        }
        // When a new island takes in earlier ones, their cells are recorded here with the new one's place in the list.
        // At the end, any instance that comes before the place recorded for its cell is dropped.
        let mut absorbed = BudgetMap::<Cell, usize>::new(budget);
        self.is_complete &= escaped.iter().all(|&cell| absorbed.insert(cell, instances.len()).is_ok());
        for cell @ (x, y) in unseen.iter().flat_map(Bitmap::live_cells).chain(escaped) {
            let (mut tries, done) = (0..MOST_ESCAPES, y as f64 / end.height() as f64);
            while self.unsolved.get(x, y) {
                tries.next()?;
                let Outline { cells, corner, shape } = outline(&mut self.active, x, y)?;
                let instance =
                    Instance { cell, corner, orbit: self.orbit_of(Island::cut(shape, corner, &self.quiet), room) };
                if self.draw(instance, &mut end, &mut stepper, &mut || go_on(done))? {
                    for (x, y) in cells.into_iter().map(|cell| instance.on_torus(cell, &end)) {
                        if self.is_complete && !self.unsolved.get(x, y) {
                            self.is_complete = absorbed.insert((x, y), instances.len()).is_ok();
                        }
                        self.unsolved.set(x, y, false);
                    }
                    instances.extend(self.is_complete.then_some(instance));
                }
            }
        }
        if !absorbed.is_empty() {
            let mut numbers = 0..;
            instances.retain(|instance| numbers.next() >= Some(absorbed.get(&instance.cell).copied().unwrap_or(0)));
        }
        (self.instances, self.recording_bytes) = (instances, self.recording_bytes + spare - stepper.room);
        Some(end)
    }

    fn bytes(&self) -> u64 {
        self.instance_room.bytes() + self.orbit_room.bytes() + self.recording_bytes
    }

    /// Returns the number of `island`'s orbit, and adds one if no identical island is known. The map stops being
    /// complete once it takes more than `room` bytes.
    fn orbit_of(&mut self, island: Island, room: u64) -> usize {
        // While a vector grows, its old and new buffers together take three times its size.
        let instance_bytes = 3 * size_of::<Instance>() as u64;
        self.is_complete &= self.bytes() < room && self.instance_room.grow(instance_bytes).is_ok();
        let hash = hash_of(&island);
        if let Some(&(_, known)) =
            self.index.find(hash, |&(same, known)| same == hash && self.orbits[known].island == island)
        {
            return known;
        }
        let orbit = Orbit::new(island);
        if self.orbit_room.grow(orbit.bytes()).is_err() || !self.is_complete && self.orbits.len() >= MOST_REMEMBERED {
            (self.orbits, self.index, self.is_complete) = (Vec::new(), HashTable::new(), false);
            self.orbit_room.shrink(orbit.bytes());
        }
        self.orbits.push(orbit);
        self.index.insert_unique(hash, (hash, self.orbits.len() - 1), |&(hash, _)| hash).get().1
    }

    /// Draws an island on `end`, over whatever was drawn for smaller ones that it has taken in, and returns true. If it
    /// escapes instead, this makes the disturbed cells active and returns false. `None` means that `go_on` said no.
    fn draw(
        &mut self,
        instance: Instance,
        end: &mut Bitmap,
        stepper: &mut IslandStepper,
        go_on: &mut dyn FnMut() -> bool,
    ) -> Option<bool> {
        let orbit = &mut self.orbits[instance.orbit];
        let (active, words) = match orbit.seek(&self.steps_since, stepper, go_on)? {
            Outcome::Contained { active, words } => (active, words),
            Outcome::Escaped(border) => {
                border
                    .live_cells()
                    .map(|cell| instance.on_torus(cell, end))
                    .for_each(|(x, y)| self.active.set(x, y, true));
                return Some(false);
            }
        };
        let [left, top] = instance.corner;
        let is_inside = (0..2)
            .all(|axis| (0..=end.sides()[axis] as i64 - active.sides()[axis] as i64).contains(&instance.corner[axis]));
        if is_inside && active.stride() == 1 {
            // Nearly all islands are one word wide and do not wrap. Drawing them takes most of a short jump.
            let (stride, word, bit) = (end.stride(), left as usize / 64, left as u32 % 64);
            let rows = end.words_mut()[top as usize * stride..].chunks_exact_mut(stride);
            for ((row, mask), cells) in rows.zip(active.words()).zip(words) {
                row[word] ^= (row[word] ^ cells << bit) & mask << bit;
                if let Some(next) = row.get_mut(word + 1) {
                    *next ^= (*next ^ cells.unbounded_shr(64 - bit)) & mask.unbounded_shr(64 - bit);
                }
            }
            return Some(true);
        }
        for (y, (masks, words)) in active.words().chunks(active.stride()).zip(words.chunks(active.stride())).enumerate()
        {
            for (x, (&mask, &word)) in
                (0..).step_by(64).zip(masks.iter().zip(words)).filter(|(_, (mask, _))| **mask != 0)
            {
                for bit in set_bits(mask) {
                    let (x, y) = instance.on_torus((x + bit, y), end);
                    end.set(x, y, word >> bit & 1 == 1);
                }
            }
        }
        Some(true)
    }
}

impl Instance {
    fn on_torus(self, (x, y): Cell, torus: &Bitmap) -> Cell {
        wrap(torus, [self.corner[0] + x as i64, self.corner[1] + y as i64])
    }
}
