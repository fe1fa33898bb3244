//! What each engine would cost, going by a survey. The prices are rough: they choose what to try, and the clock then
//! judges the try.

use super::cell_stats::{BLOCK_CELLS, CellStats};
use super::estimate::{Estimate, Promise};
use super::rule::MEMORY_ALLOWED;
use crate::engines::hashlife::{FIRST_JUMP, can_part_streams, longest_jump, two_way_share};
use crate::engines::{dense, islands, tiles};
use crate::model::grid::BLOCK_SIDE;
use crate::model::number::approximate;
use crate::model::stats::Method;
use crate::model::topology::Topology;
use crate::planner::cells::NEAR_LEVEL;
use crate::planner::runners::{bitmap_bytes, dense_bytes, gpu_bytes, islands_bytes, window_margin, window_sides};
use crate::planner::setup::Setup;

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
pub(in crate::planner) enum ReadKind {
    /// A population and a box, or less.
    Summary,
    Bitmap,
    Trees,
}

/// The steps that lie ahead, and the stops among them.
#[derive(Clone, Copy, Debug)]
pub(in crate::planner) struct Workload {
    pub steps: f64,
    /// The steps between stops, on average.
    pub gap: u64,
    /// Whether that is the gap to each of them.
    pub is_even: bool,
}

/// What offers are made for.
pub(in crate::planner) struct Estimator<'a> {
    pub cell_stats: &'a CellStats,
    pub current: Method,
    /// Whether Hashlife has advanced these cells before.
    pub has_memo: bool,
    /// Whether their busy parts have been seen to repeat.
    pub has_recurred: bool,
    pub workload: Workload,
    /// What is read at each stop.
    pub read_kind: ReadKind,
    pub setup: &'a Setup,
}

fn has_bitmap(method: Method) -> bool {
    matches!(method, Method::Dense | Method::Islands | Method::Gpu)
}

fn has_trees(method: Method) -> bool {
    matches!(method, Method::Hashlife | Method::Streamlife)
}

impl Estimator<'_> {
    /// One from each engine that could have the cells.
    pub fn estimates(&self) -> Vec<Estimate> {
        self.steppers()
            .chain([self.islands(), Some(self.hashlife()), self.streamlife()].into_iter().flatten())
            .collect()
    }

    /// The same for cells that may be a spaceship. A stepper would soon find its period, which Hashlife's jumps pass
    /// over. `None` if that would take far more memory than the trees do.
    pub fn estimates_for_ship(&self, tree_bytes: f64) -> Option<Vec<Estimate>> {
        let is_light = |estimate: Estimate| {
            estimate.bytes < 2.0 * tree_bytes + MEMORY_ALLOWED[0] || estimate.method == self.current
        };
        let last_resort = Estimate { promise: Promise::LastResort, ..self.hashlife() };
        self.steppers().any(is_light).then(|| self.steppers().chain([last_resort]).collect())
    }

    fn steppers(&self) -> impl Iterator<Item = Estimate> {
        [self.dense(), self.tiles(), self.gpu()].into_iter().flatten()
    }

    /// The seconds that reading an engine's cells takes at each stop.
    pub fn stop_seconds(&self, method: Method) -> f64 {
        self.reading(method, self.read_kind)
    }

    /// The seconds that getting something from an engine takes.
    fn reading(&self, from: Method, read_kind: ReadKind) -> f64 {
        let (&CellStats { blocks, distinct_blocks, awake_tiles, .. }, scan) = (self.cell_stats, self.area() * SCAN);
        if read_kind == ReadKind::Summary && from == Method::Tiles && !self.setup.stepper.is_circuit() {
            return blocks * COUNT_BYTES;
        }
        let layers = self.setup.stepper.coding.layers() as f64;
        layers
            * match read_kind {
                ReadKind::Summary if has_trees(from) => (distinct_blocks + self.levels()) * LOOK,
                ReadKind::Summary if from == Method::Tiles && layers == 1.0 => awake_tiles * LOOK / 4.0,
                ReadKind::Summary if from == Method::Tiles => blocks * LOOK,
                ReadKind::Bitmap if !has_bitmap(from) => scan + 2.0 * blocks * LOOK,
                ReadKind::Summary | ReadKind::Bitmap => scan,
                ReadKind::Trees if has_trees(from) => 0.0,
                ReadKind::Trees => {
                    START + blocks.midpoint(distinct_blocks) * PLANT + if has_bitmap(from) { 5.0 * scan } else { 0.0 }
                }
            }
    }

    /// Of the bitmap that would hold the cells, if there can be one.
    fn sides(&self) -> Option<[usize; 2]> {
        window_sides(self.cell_stats.bounds.as_ref(), self.setup.system.topology)
    }

    fn area(&self) -> f64 {
        self.sides().map_or(f64::INFINITY, |sides| 8.0 * bitmap_bytes(sides) as f64)
    }

    /// Of a tree that holds the cells.
    fn levels(&self) -> f64 {
        let space = self.setup.system.topology.size().map(|size| size.rect()).or(self.cell_stats.bounds.clone());
        space.map_or(0.0, |space| approximate(&space.width.max(space.height))).max(BLOCK_SIDE as f64).log2()
    }

    fn estimate(&self, method: Method, entry: f64, step: f64) -> Estimate {
        let price = step + self.stop_seconds(method) / self.workload.gap as f64;
        Estimate { method, entry: START + entry, price, error: 0.0, bytes: 0.0, promise: Promise::Slight }
    }

    /// Unless it would not fit.
    fn stepping(&self, method: Method, bytes: u64, entry: f64, step: f64) -> Option<Estimate> {
        let fits = method == self.current || self.setup.budget.check(bytes).is_ok();
        fits.then(|| Estimate { bytes: bytes as f64, ..self.estimate(method, entry, step) })
    }

    /// Painting the cells, and making so many bitmaps for each layer.
    fn bitmaps(&self, count: f64) -> f64 {
        self.reading(self.current, ReadKind::Bitmap)
            + count * self.setup.stepper.coding.layers() as f64 * self.area() * NEW_BITMAP
    }

    fn cut(&self, sides: [usize; 2]) -> dense::Cut {
        dense::Cut::new(sides, &self.setup.system, &self.setup.workers)
    }

    fn dense(&self) -> Option<Estimate> {
        let sides = self.sides().filter(|_| self.setup.stepper.is_circuit())?;
        // A window is unwoven, and often made anew, each time that its margin may have been crossed.
        let gap = if self.setup.system.topology.size().is_some() {
            self.workload.gap
        } else {
            self.workload.gap.min(window_margin(sides) as u64 / 4)
        };
        let step = self.cut(sides).step_seconds(gap, self.setup.kernel());
        self.stepping(Method::Dense, dense_bytes(sides, self.setup), self.bitmaps(2.5), step)
    }

    fn gpu(&self) -> Option<Estimate> {
        let (sides, Setup { gpu, system, settings, budget, .. }) = (self.sides()?, self.setup);
        let bytes = gpu_bytes(sides, self.setup);
        let [entry, step] = gpu.costs(sides, self.workload.gap, bytes, system, settings, budget)?;
        let estimate = self.stepping(Method::Gpu, bytes, self.bitmaps(1.0) + entry, step)?;
        Some(Estimate { promise: if gpu.is_open() { Promise::Slight } else { Promise::Fair }, ..estimate })
    }

    fn tiles(&self) -> Option<Estimate> {
        let (Setup { system, stepper, workers, .. }, &CellStats { tiles, awake_tiles, .. }) =
            (self.setup, self.cell_stats);
        let (step, layers) = (
            |awake| tiles::best_step_seconds(tiles, awake, self.workload.gap, system, stepper, workers),
            stepper.coding.layers(),
        );
        let scan = if has_bitmap(self.current) { self.area() * SCAN } else { 0.0 };
        // All the tiles are awake for two passes.
        let entry = layers as f64 * (scan + tiles * PLANT * 0.7)
            + self.workload.gap.min(tiles::sleeping_period(stepper)) as f64 * step(tiles);
        let estimate =
            self.stepping(Method::Tiles, (tiles * tiles::tile_bytes(stepper) as f64) as u64, entry, step(awake_tiles));
        let error = step(awake_tiles + self.cell_stats.chance_tiles) - step(awake_tiles);
        estimate.filter(|_| self.levels() < f64::from(NEAR_LEVEL - 2)).map(|estimate| Estimate { error, ..estimate })
    }

    fn hashlife(&self) -> Estimate {
        let (&CellStats { distinct_blocks, busy_share, .. }, Setup { system, stepper, .. }) =
            (self.cell_stats, self.setup);
        // Even if all is remembered, a jump looks at every level.
        let jump = self.levels() * if system.topology == Topology::Plane { PLANT / 2.0 } else { 3.0 * PLANT };
        let jumps_per_step = f64::from(self.workload.gap.count_ones()) / self.workload.gap as f64
            + 1.0 / f64::from(longest_jump(system)).exp2();
        let first_jump = self.workload.gap.min(1 << FIRST_JUMP) as f64;
        // Patches are so small that most have been seen before.
        let stepping =
            first_jump * BLOCK_CELLS * stepper.seconds_per_cell() * if stepper.wants_patches() { 0.25 } else { 1.0 };
        let slow_steps = if self.has_memo { 0.0 } else { self.workload.steps.min(SLOW_STEPS) };
        let jumps = (slow_steps / self.workload.gap.min(2 << FIRST_JUMP) as f64).max(1.0).powf(LEARNING);
        let start = distinct_blocks * (LEARN * (1.0 + busy_share * (jumps - 1.0)) + busy_share * stepping);
        let estimate =
            self.estimate(Method::Hashlife, self.reading(self.current, ReadKind::Trees) + start, jump * jumps_per_step);
        let has_room = system.topology.size().is_none_or(|size| {
            self.cell_stats.blocks * BLOCK_CELLS < ROOMY_SHARE * size.width() as f64 * size.height() as f64
        });
        let promise = match self.current {
            Method::Streamlife => Promise::Slight,
            _ if self.cell_stats.is_repetitive() => Promise::Strong,
            // What does not repeat in space may yet in time. On a full grid that is rare, so it must have been seen to.
            _ if (has_room || self.has_recurred) && !self.cell_stats.is_restless() => Promise::Fair,
            _ => Promise::Slight,
        };
        Estimate { promise, ..estimate }
    }

    fn streamlife(&self) -> Option<Estimate> {
        let (Setup { system, settings, .. }, hashlife) = (self.setup, self.hashlife());
        let Workload { steps, gap, is_even } = self.workload;
        let is_possible = has_trees(self.current) && can_part_streams(gap.ilog2(), system, settings);
        let &CellStats { blocks, distinct_blocks, ref squares, .. } = self.cell_stats;
        let is_varied = distinct_blocks > FEWEST_STREAM_BLOCKS.max(blocks / MOST_STREAM_COPIES);
        // Short jumps undo its work, so a stretch ends at each stop that needs them. Uneven stops are few.
        let needs_short_jumps = is_even && gap.trailing_zeros() < FIRST_JUMP || gap.ilog2() < FIRST_JUMP;
        let stretch = if needs_short_jumps { gap as f64 } else { steps };
        let has_streams =
            || is_varied && stretch >= SHORTEST_STRETCH && two_way_share(squares, self.setup.kernel()) > TWO_WAY_SHARE;
        let estimate = Estimate { method: Method::Streamlife, promise: Promise::Strong, ..hashlife };
        (is_possible && (self.current == Method::Streamlife || has_streams())).then_some(estimate)
    }

    fn islands(&self) -> Option<Estimate> {
        let Setup { system, budget, .. } = self.setup;
        let is_possible =
            system.is_plain() && matches!(system.topology, Topology::Torus(_)) && !self.cell_stats.is_restless();
        // Most of its bitmaps are working room.
        let sides = self.sides().filter(|&sides| is_possible && budget.could_hold(islands_bytes(sides, self.setup)))?;
        let watch = islands::WATCHED_STEPS as f64 * self.cut(sides).plain_step_seconds(self.setup.kernel());
        let estimate = self.estimate(
            Method::Islands,
            self.bitmaps(islands::BITMAPS as f64) + watch + self.cell_stats.blocks * PART,
            2.0 * self.area() * SCAN / self.workload.gap as f64,
        );
        Some(Estimate { promise: Promise::Fair, ..estimate })
    }
}
