//! What each engine would cost, going by a survey. The prices are rough: they choose what to try, and the clock then
//! judges the try.

use super::Setup;
use super::cells::NEAR_LEVEL;
use super::choice::{BYTES_AT_STAKE, Offer, Promise};
use super::runners::{bitmap_bytes, dense_bytes, gpu_bytes, islands_bytes, window_margin, window_sides};
use super::survey::{BLOCK_CELLS, Survey};
use crate::engines::hashlife::{FIRST_JUMP, can_part_streams, longest_jump, two_way_share};
use crate::engines::{dense, islands, tiles};
use crate::model::grid::BLOCK_SIDE;
use crate::model::number::approximate;
use crate::model::stats::Method;
use crate::model::topology::Topology;

// In seconds, for each cell of a bitmap: reading it, and making a new one.
const SCAN: f64 = 5e-12;
const NEW_BITMAP: f64 = 50e-12;
// For each block: looking at it, and putting it in a tree or in tiles.
const LOOK: f64 = 100e-9;
const PLANT: f64 = 1000e-9;
/// Counting the states in a block that has a byte for each cell.
const COUNT_BYTES: f64 = 300e-9;
/// Hashlife's first jump over a block, however quiet.
const LEARN: f64 = 5e-6;
/// Finding the islands in a block, and their periods.
const PART: f64 = 4e-6;
/// Setting up anything, however small.
const START: f64 = 10e-6;

/// Hashlife is slow over a busy block for about so many steps. Each jump in those finds more in the memo than the last, so
/// their cost grows only as this power of their number.
const SLOW_STEPS: f64 = 2048.0;
const LEARNING: f64 = 0.75;

/// Cells that take up less than this share of a grid behave much as they would on the plane.
const ROOMY_SHARE: f64 = 0.5;

/// StreamLife is tried if this share of the blocks has ships that go one way, and as many the other. But Hashlife soon
/// knows all their pairings in a short stretch of steps, or if few blocks are different, or if each has many copies.
const TWO_WAY_SHARE: f64 = 1.0 / 3.0;
const SHORTEST_STRETCH: f64 = 4096.0;
const FEWEST_STREAM_BLOCKS: f64 = 500.0;
const MOST_STREAM_COPIES: f64 = 4.0;

/// What the reader at a stop wants of the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// A population and a box, or less.
    Summary,
    Bitmap,
    Trees,
}

/// The steps that lie ahead, and the stops among them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    pub steps: f64,
    /// The steps between stops, on average.
    pub gap: u64,
    /// Whether that is the gap to each of them.
    pub is_even: bool,
}

/// What offers are made for.
pub(super) struct Job<'a> {
    pub survey: &'a Survey,
    pub holder: Method,
    /// Whether Hashlife has advanced these cells before.
    pub has_memo: bool,
    /// Whether their busy parts have been seen to repeat.
    pub has_recurred: bool,
    pub course: Course,
    /// What is read at each stop.
    pub need: Need,
    pub setup: &'a Setup,
}

fn has_bitmap(method: Method) -> bool {
    matches!(method, Method::Dense | Method::Islands | Method::Gpu)
}

fn has_trees(method: Method) -> bool {
    matches!(method, Method::Hashlife | Method::Streamlife)
}

impl Job<'_> {
    /// One from each engine that could have the cells.
    pub fn offers(&self) -> Vec<Offer> {
        self.steppers()
            .chain([self.islands(), Some(self.hashlife()), self.streamlife()].into_iter().flatten())
            .collect()
    }

    /// The same for cells that may be a spaceship. A stepper would soon find its period, which Hashlife's jumps pass
    /// over. `None` if that would take far more memory than the trees do.
    pub fn offers_for_ship(&self, tree_bytes: f64) -> Option<Vec<Offer>> {
        let is_light = |offer: Offer| offer.bytes < 2.0 * tree_bytes + BYTES_AT_STAKE[0] || offer.method == self.holder;
        let last_resort = Offer { promise: Promise::LastResort, ..self.hashlife() };
        self.steppers().any(is_light).then(|| self.steppers().chain([last_resort]).collect())
    }

    fn steppers(&self) -> impl Iterator<Item = Offer> {
        [self.dense(), self.tiles(), self.gpu()].into_iter().flatten()
    }

    /// The seconds that reading an engine's cells takes at each stop.
    pub fn stop_seconds(&self, method: Method) -> f64 {
        self.reading(method, self.need)
    }

    /// The seconds that getting something from an engine takes.
    fn reading(&self, from: Method, need: Need) -> f64 {
        let (&Survey { blocks, distinct_blocks, awake_tiles, .. }, scan) = (self.survey, self.area() * SCAN);
        if need == Need::Summary && from == Method::Tiles && !self.setup.stepper.is_circuit() {
            return blocks * COUNT_BYTES;
        }
        let layers = self.setup.stepper.coding.layers() as f64;
        layers
            * match need {
                Need::Summary if has_trees(from) => (distinct_blocks + self.levels()) * LOOK,
                Need::Summary if from == Method::Tiles && layers == 1.0 => awake_tiles * LOOK / 4.0,
                Need::Summary if from == Method::Tiles => blocks * LOOK,
                Need::Bitmap if !has_bitmap(from) => scan + 2.0 * blocks * LOOK,
                Need::Summary | Need::Bitmap => scan,
                Need::Trees if has_trees(from) => 0.0,
                Need::Trees => {
                    START + blocks.midpoint(distinct_blocks) * PLANT + if has_bitmap(from) { 5.0 * scan } else { 0.0 }
                }
            }
    }

    /// Of the bitmap that would hold the cells, if there can be one.
    fn sides(&self) -> Option<[usize; 2]> {
        window_sides(self.survey.bounds.as_ref(), self.setup.system.topology)
    }

    fn area(&self) -> f64 {
        self.sides().map_or(f64::INFINITY, |sides| 8.0 * bitmap_bytes(sides) as f64)
    }

    /// Of a tree that holds the cells.
    fn levels(&self) -> f64 {
        let space = self.setup.system.topology.size().map(|size| size.rect()).or(self.survey.bounds.clone());
        space.map_or(0.0, |space| approximate(&space.width.max(space.height))).max(BLOCK_SIDE as f64).log2()
    }

    fn offer(&self, method: Method, entry: f64, step: f64) -> Offer {
        let price = step + self.stop_seconds(method) / self.course.gap as f64;
        Offer { method, entry: START + entry, price, error: 0.0, bytes: 0.0, promise: Promise::Slight }
    }

    /// Unless it would not fit.
    fn stepper(&self, method: Method, bytes: u64, entry: f64, step: f64) -> Option<Offer> {
        let fits = method == self.holder || self.setup.budget.check(bytes).is_ok();
        fits.then(|| Offer { bytes: bytes as f64, ..self.offer(method, entry, step) })
    }

    /// Painting the cells, and making so many bitmaps for each layer.
    fn bitmaps(&self, count: f64) -> f64 {
        self.reading(self.holder, Need::Bitmap)
            + count * self.setup.stepper.coding.layers() as f64 * self.area() * NEW_BITMAP
    }

    fn cut(&self, sides: [usize; 2]) -> dense::Cut {
        dense::Cut::new(sides, &self.setup.system, &self.setup.workers)
    }

    fn dense(&self) -> Option<Offer> {
        let sides = self.sides().filter(|_| self.setup.stepper.is_circuit())?;
        // A window is unwoven, and often made anew, each time that its margin may have been crossed.
        let gap = if self.setup.system.topology.size().is_some() {
            self.course.gap
        } else {
            self.course.gap.min(window_margin(sides) as u64 / 4)
        };
        let step = self.cut(sides).step_seconds(gap, self.setup.kernel());
        self.stepper(Method::Dense, dense_bytes(sides, self.setup), self.bitmaps(2.5), step)
    }

    fn gpu(&self) -> Option<Offer> {
        let (sides, card) = (self.sides()?, &self.setup.card);
        let [entry, step] = card.costs(sides, self.course.gap, self.setup)?;
        let offer = self.stepper(Method::Gpu, gpu_bytes(sides, self.setup), self.bitmaps(1.0) + entry, step)?;
        Some(Offer { promise: if card.is_open() { Promise::Slight } else { Promise::Fair }, ..offer })
    }

    fn tiles(&self) -> Option<Offer> {
        let (Setup { system, stepper, workers, .. }, &Survey { tiles, awake_tiles, .. }) = (self.setup, self.survey);
        let (step, layers) = (
            |awake| tiles::best_step_seconds(tiles, awake, self.course.gap, system, stepper, workers),
            stepper.coding.layers(),
        );
        let scan = if has_bitmap(self.holder) { self.area() * SCAN } else { 0.0 };
        // All the tiles are awake for two passes.
        let entry = layers as f64 * (scan + tiles * PLANT * 0.7)
            + self.course.gap.min(tiles::sleeping_period(stepper)) as f64 * step(tiles);
        let offer =
            self.stepper(Method::Tiles, (tiles * tiles::tile_bytes(stepper) as f64) as u64, entry, step(awake_tiles));
        let error = step(awake_tiles + self.survey.chance_tiles) - step(awake_tiles);
        offer.filter(|_| self.levels() < f64::from(NEAR_LEVEL - 2)).map(|offer| Offer { error, ..offer })
    }

    fn hashlife(&self) -> Offer {
        let (&Survey { distinct_blocks, busy_share, .. }, Setup { system, stepper, .. }) = (self.survey, self.setup);
        // Even if all is remembered, a jump looks at every level.
        let jump = self.levels() * if system.topology == Topology::Plane { PLANT / 2.0 } else { 3.0 * PLANT };
        let jumps_per_step = f64::from(self.course.gap.count_ones()) / self.course.gap as f64
            + 1.0 / f64::from(longest_jump(system)).exp2();
        let first_jump = self.course.gap.min(1 << FIRST_JUMP) as f64;
        // Patches are so small that most have been seen before.
        let stepping =
            first_jump * BLOCK_CELLS * stepper.seconds_per_cell() * if stepper.wants_patches() { 0.25 } else { 1.0 };
        let slow_steps = if self.has_memo { 0.0 } else { self.course.steps.min(SLOW_STEPS) };
        let jumps = (slow_steps / self.course.gap.min(2 << FIRST_JUMP) as f64).max(1.0).powf(LEARNING);
        let start = distinct_blocks * (LEARN * (1.0 + busy_share * (jumps - 1.0)) + busy_share * stepping);
        let offer = self.offer(Method::Hashlife, self.reading(self.holder, Need::Trees) + start, jump * jumps_per_step);
        let has_room = system.topology.size().is_none_or(|size| {
            self.survey.blocks * BLOCK_CELLS < ROOMY_SHARE * size.width() as f64 * size.height() as f64
        });
        let promise = match self.holder {
            Method::Streamlife => Promise::Slight,
            _ if self.survey.is_repetitive() => Promise::Strong,
            // What does not repeat in space may yet in time. On a full grid that is rare, so it must have been seen to.
            _ if (has_room || self.has_recurred) && !self.survey.is_restless() => Promise::Fair,
            _ => Promise::Slight,
        };
        Offer { promise, ..offer }
    }

    fn streamlife(&self) -> Option<Offer> {
        let (Setup { system, settings, .. }, hashlife) = (self.setup, self.hashlife());
        let Course { steps, gap, is_even } = self.course;
        let is_possible = has_trees(self.holder) && can_part_streams(gap.ilog2(), system, settings);
        let &Survey { blocks, distinct_blocks, ref squares, .. } = self.survey;
        let is_varied = distinct_blocks > FEWEST_STREAM_BLOCKS.max(blocks / MOST_STREAM_COPIES);
        // Short jumps undo its work, so a stretch ends at each stop that needs them. Uneven stops are few.
        let needs_short_jumps = is_even && gap.trailing_zeros() < FIRST_JUMP || gap.ilog2() < FIRST_JUMP;
        let stretch = if needs_short_jumps { gap as f64 } else { steps };
        let has_streams =
            || is_varied && stretch >= SHORTEST_STRETCH && two_way_share(squares, self.setup.kernel()) > TWO_WAY_SHARE;
        let offer = Offer { method: Method::Streamlife, promise: Promise::Strong, ..hashlife };
        (is_possible && (self.holder == Method::Streamlife || has_streams())).then_some(offer)
    }

    fn islands(&self) -> Option<Offer> {
        let Setup { system, budget, .. } = self.setup;
        let is_possible =
            system.is_plain() && matches!(system.topology, Topology::Torus(_)) && !self.survey.is_restless();
        // Most of its bitmaps are working room.
        let sides = self.sides().filter(|&sides| is_possible && budget.could_hold(islands_bytes(sides, self.setup)))?;
        let watch = islands::WATCHED_STEPS as f64 * self.cut(sides).plain_step_seconds(self.setup.kernel());
        let offer = self.offer(
            Method::Islands,
            self.bitmaps(islands::BITMAPS as f64) + watch + self.survey.blocks * PART,
            2.0 * self.area() * SCAN / self.course.gap as f64,
        );
        Some(Offer { promise: Promise::Fair, ..offer })
    }
}
