//! Estimating what each engine would cost, from statistics of the cells.
//!
//! The estimates are rough. They only choose which engine to try, and the clock then judges the trial. All times are in
//! seconds.

use super::cell_stats::{BLOCK_CELLS, CellStats};
use super::estimate::{Estimate, Promise};
use super::rule::SPARE_BYTES;
use crate::engines::hashlife::{FIRST_JUMP, can_use_streamlife, longest_jump, two_way_share};
use crate::engines::{dense, islands, tiles};
use crate::model::bitmap::BLOCK_SIDE;
use crate::model::number::approximate;
use crate::model::stats::Method;
use crate::model::topology::Topology;
use crate::planner::cells::NEAR_LEVEL;
use crate::planner::runners::{bitmap_bytes, dense_bytes, gpu_bytes, islands_bytes, window_margin, window_sides};
use crate::planner::setup::Setup;

/// The time to read one cell of a bitmap.
const SCAN_CELL: f64 = 5e-12;
/// The time to make a new bitmap, for each of its cells.
const ALLOCATE_CELL: f64 = 50e-12;
/// The time to read one block of a tree or of tiles.
const VISIT_BLOCK: f64 = 100e-9;
/// The time to put one block into a tree or into tiles.
const INSERT_BLOCK: f64 = 1000e-9;
/// The time to count the states in a block that has a byte for each cell.
const COUNT_BYTES: f64 = 300e-9;
/// The time of Hashlife's first jump, for each different block, however quiet.
const FIRST_JUMP_OVER_BLOCK: f64 = 5e-6;
/// The time to find the islands in a block, and their periods.
const FIND_ISLANDS: f64 = 4e-6;
/// The time to run an island until it repeats, for each of its cells that changes.
const FOLLOW_CELL: f64 = 0.7e-6;
/// The time to set up an engine or a store, however small.
const START_ENGINE: f64 = 10e-6;

/// Hashlife is slow over a busy block for about this many steps, while its memo fills.
const SLOW_STEPS: f64 = 2048.0;
/// Each of those slow jumps finds more in the memo than the last, so their total cost grows only as this power of their
/// number.
const SLOW_JUMPS_EXPONENT: f64 = 0.75;

/// A trial of islands risks only this share of its startup. The rest goes on finding the islands, and a torus that has
/// not settled usually shows it before that.
pub(super) const ISLANDS_STARTUP_RISKED: f64 = 0.4;

/// A pattern that takes up less than this share of a finite grid behaves much as it would on the plane.
const ROOMY_SHARE: f64 = 0.5;

/// StreamLife is considered if over this share of the blocks has spaceships that go one way, and as many have
/// spaceships that go the other. The blocks must also be varied, or Hashlife may soon have memoised every pairing.
const TWO_WAY_SHARE: f64 = 1.0 / 3.0;
/// A run that has lasted this long has not been finished by Hashlife's memo, so the blocks need not be varied, and a
/// lower share is enough. With less time or a lower share, more runs pay for a trial that fails.
const LONG_RUN_SECONDS: f64 = 1.0;
const TWO_WAY_SHARE_IN_LONG_RUN: f64 = 0.2;
/// StreamLife needs at least this many steps in a row without short jumps.
const SHORTEST_STRETCH: f64 = 4096.0;
/// The blocks are varied if more than this many are different.
const FEWEST_STREAM_BLOCKS: f64 = 500.0;
/// They must also have fewer than this many copies each, on average.
const MOST_STREAM_COPIES: f64 = 4.0;

/// What is read of the cells at a stop. The kinds are in order of cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::planner) enum ReadKind {
    /// A population, a bounding box or a few cells.
    Summary,
    /// A bitmap of most of the grid.
    Bitmap,
    /// The cells as quadtrees.
    Trees,
}

/// The steps that lie ahead, and the stops among them.
#[derive(Clone, Copy, Debug)]
pub(in crate::planner) struct Workload {
    pub steps: f64,
    /// The average number of steps between stops.
    pub gap: u64,
    /// Whether the stops are evenly spaced.
    pub is_even: bool,
}

/// Everything that the estimates are made from.
pub(in crate::planner) struct Estimator<'a> {
    pub cell_stats: &'a CellStats,
    /// The engine that has the cells.
    pub current: Method,
    /// Whether Hashlife has advanced these cells before.
    pub has_memo: bool,
    /// Whether the busy parts of the pattern have been seen to recur.
    pub has_recurred: bool,
    /// The time that this run has taken so far.
    pub seconds_run: f64,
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
    /// Returns an estimate for each engine that could take the cells.
    pub fn estimates(&self) -> Vec<Estimate> {
        self.stepping_engines()
            .chain([self.islands(), Some(self.hashlife()), self.streamlife()].into_iter().flatten())
            .collect()
    }

    /// Returns the estimates for cells that may be a spaceship. They leave the cells to a stepping engine, which will
    /// soon find the period that Hashlife's jumps pass over. Returns `None` if every stepping engine would take far
    /// more memory than the trees' `tree_bytes`.
    pub fn estimates_for_ship(&self, tree_bytes: f64) -> Option<Vec<Estimate>> {
        let is_small =
            |estimate: Estimate| estimate.bytes < 2.0 * tree_bytes + SPARE_BYTES || estimate.method == self.current;
        let last_resort = Estimate { promise: Promise::LastResort, ..self.hashlife() };
        self.stepping_engines().any(is_small).then(|| self.stepping_engines().chain([last_resort]).collect())
    }

    fn stepping_engines(&self) -> impl Iterator<Item = Estimate> {
        [self.dense(), self.tiles(), self.gpu()].into_iter().flatten()
    }

    /// Returns the time that reading the cells takes at each stop, if `method` has them.
    pub fn stop_seconds(&self, method: Method) -> f64 {
        self.reading_seconds(method, self.read_kind)
    }

    /// Returns the time that one kind of read takes, if the engine `from` has the cells.
    fn reading_seconds(&self, from: Method, read_kind: ReadKind) -> f64 {
        let (&CellStats { blocks, distinct_blocks, awake_tiles, .. }, scan) =
            (self.cell_stats, self.bitmap_cells() * SCAN_CELL);
        if read_kind == ReadKind::Summary && from == Method::Tiles && !self.setup.stepper.is_circuit() {
            return blocks * COUNT_BYTES;
        }
        let layers = self.setup.stepper.coding.layers() as f64;
        layers
            * match read_kind {
                ReadKind::Summary if has_trees(from) => (distinct_blocks + self.levels()) * VISIT_BLOCK,
                ReadKind::Summary if from == Method::Tiles && layers == 1.0 => awake_tiles * VISIT_BLOCK / 4.0,
                ReadKind::Summary if from == Method::Tiles => blocks * VISIT_BLOCK,
                ReadKind::Bitmap if !has_bitmap(from) => scan + 2.0 * blocks * VISIT_BLOCK,
                ReadKind::Summary | ReadKind::Bitmap => scan,
                ReadKind::Trees if has_trees(from) => 0.0,
                ReadKind::Trees => {
                    START_ENGINE
                        + blocks.midpoint(distinct_blocks) * INSERT_BLOCK
                        + if has_bitmap(from) { 5.0 * scan } else { 0.0 }
                }
            }
    }

    /// Returns the width and height of the bitmap that would hold the cells, or `None` if it would be too large.
    fn sides(&self) -> Option<[usize; 2]> {
        window_sides(self.cell_stats.bounds.as_ref(), self.setup.system.topology)
    }

    /// Returns the number of cells in that bitmap, which is infinite if there can be none.
    fn bitmap_cells(&self) -> f64 {
        self.sides().map_or(f64::INFINITY, |sides| 8.0 * bitmap_bytes(sides) as f64)
    }

    /// Returns the level of a tree that holds the cells.
    fn levels(&self) -> f64 {
        let space = self.setup.system.topology.size().map(|size| size.rect()).or(self.cell_stats.bounds.clone());
        space.map_or(0.0, |space| approximate(&space.width.max(space.height))).max(BLOCK_SIDE as f64).log2()
    }

    /// Returns an estimate that adds the costs which every engine has to the given times of its `startup` and `step`.
    fn estimate(&self, method: Method, startup: f64, step: f64) -> Estimate {
        let step_time = step + self.stop_seconds(method) / self.workload.gap as f64;
        Estimate {
            method,
            startup: START_ENGINE + startup,
            risked_share: 1.0,
            step_time,
            error: 0.0,
            bytes: 0.0,
            promise: Promise::Slight,
        }
    }

    /// Returns the estimate for a stepping engine that needs `bytes`, or `None` if those exceed the memory limit.
    fn stepping(&self, method: Method, bytes: u64, startup: f64, step: f64) -> Option<Estimate> {
        let fits = method == self.current || self.setup.budget.check(bytes).is_ok();
        fits.then(|| Estimate { bytes: bytes as f64, ..self.estimate(method, startup, step) })
    }

    /// Returns the time to paint the cells on a bitmap, and to make `count` bitmaps for each layer.
    fn bitmap_seconds(&self, count: f64) -> f64 {
        self.reading_seconds(self.current, ReadKind::Bitmap)
            + count * self.setup.stepper.coding.layers() as f64 * self.bitmap_cells() * ALLOCATE_CELL
    }

    fn dense_layout(&self, sides: [usize; 2]) -> dense::LayoutPlan {
        dense::LayoutPlan::new(sides, &self.setup.system, &self.setup.workers)
    }

    fn dense(&self) -> Option<Estimate> {
        let sides = self.sides().filter(|_| self.setup.stepper.is_circuit())?;
        // On an endless grid the engine also stops to measure its window, and often to replace it, whenever a cell
        // might have crossed the margin.
        let gap = if self.setup.system.topology.size().is_some() {
            self.workload.gap
        } else {
            self.workload.gap.min(window_margin(sides) as u64 / 4)
        };
        let step = self.dense_layout(sides).step_seconds(gap, self.setup.kernel());
        self.stepping(Method::Dense, dense_bytes(sides, self.setup), self.bitmap_seconds(2.5), step)
    }

    fn gpu(&self) -> Option<Estimate> {
        let (sides, Setup { gpu, system, settings, budget, .. }) = (self.sides()?, self.setup);
        let bytes = gpu_bytes(sides, self.setup);
        let [startup, step] = gpu.costs(sides, self.workload.gap, bytes, system, settings, budget)?;
        let estimate = self.stepping(Method::Gpu, bytes, self.bitmap_seconds(1.0) + startup, step)?;
        Some(Estimate { promise: if gpu.is_open() { Promise::Slight } else { Promise::Fair }, ..estimate })
    }

    fn tiles(&self) -> Option<Estimate> {
        let (Setup { system, stepper, workers, .. }, &CellStats { tiles, awake_tiles, .. }) =
            (self.setup, self.cell_stats);
        let (step, layers) = (
            |awake| tiles::best_step_seconds(tiles, awake, self.workload.gap, system, stepper, workers),
            stepper.coding.layers(),
        );
        let scan = if has_bitmap(self.current) { self.bitmap_cells() * SCAN_CELL } else { 0.0 };
        // At the start, all the tiles are awake for two passes.
        let startup = layers as f64 * (scan + tiles * INSERT_BLOCK * 0.7)
            + self.workload.gap.min(tiles::sleeping_period(stepper)) as f64 * step(tiles);
        let estimate = self.stepping(
            Method::Tiles,
            (tiles * tiles::tile_bytes(stepper) as f64) as u64,
            startup,
            step(awake_tiles),
        );
        let error = step(awake_tiles + self.cell_stats.awake_tiles_error) - step(awake_tiles);
        estimate.filter(|_| self.levels() < f64::from(NEAR_LEVEL - 2)).map(|estimate| Estimate { error, ..estimate })
    }

    fn hashlife(&self) -> Estimate {
        let (&CellStats { distinct_blocks, busy_share, .. }, Setup { system, stepper, .. }) =
            (self.cell_stats, self.setup);
        // Even if every RESULT is in the memo, a jump visits every level.
        let jump =
            self.levels() * if system.topology == Topology::Plane { INSERT_BLOCK / 2.0 } else { 3.0 * INSERT_BLOCK };
        let jumps_per_step = f64::from(self.workload.gap.count_ones()) / self.workload.gap as f64
            + 1.0 / f64::from(longest_jump(system)).exp2();
        let first_jump = self.workload.gap.min(1 << FIRST_JUMP) as f64;
        // Leaves of bytes are so small that most have been seen before.
        let stepping =
            first_jump * BLOCK_CELLS * stepper.seconds_per_cell() * if stepper.wants_patches() { 0.25 } else { 1.0 };
        let slow_steps = if self.has_memo { 0.0 } else { self.workload.steps.min(SLOW_STEPS) };
        let jumps = (slow_steps / self.workload.gap.min(2 << FIRST_JUMP) as f64).max(1.0).powf(SLOW_JUMPS_EXPONENT);
        let start =
            distinct_blocks * (FIRST_JUMP_OVER_BLOCK * (1.0 + busy_share * (jumps - 1.0)) + busy_share * stepping);
        let estimate = self.estimate(
            Method::Hashlife,
            self.reading_seconds(self.current, ReadKind::Trees) + start,
            jump * jumps_per_step,
        );
        let has_room = system.topology.size().is_none_or(|size| {
            self.cell_stats.blocks * BLOCK_CELLS < ROOMY_SHARE * size.width() as f64 * size.height() as f64
        });
        let promise = match self.current {
            Method::Streamlife => Promise::Slight,
            _ if self.cell_stats.is_repetitive() => Promise::Strong,
            // A pattern that does not repeat in space may yet repeat in time. On a full grid that is rare, so there it
            // must have been seen to.
            _ if (has_room || self.has_recurred) && !self.cell_stats.is_chaotic() => Promise::Fair,
            _ => Promise::Slight,
        };
        Estimate { promise, ..estimate }
    }

    fn streamlife(&self) -> Option<Estimate> {
        let (Setup { system, settings, .. }, hashlife) = (self.setup, self.hashlife());
        let Workload { steps, gap, is_even } = self.workload;
        let is_possible = has_trees(self.current) && can_use_streamlife(gap.ilog2(), system, settings);
        let &CellStats { blocks, distinct_blocks, ref squares, .. } = self.cell_stats;
        let is_varied = distinct_blocks > FEWEST_STREAM_BLOCKS.max(blocks / MOST_STREAM_COPIES);
        // Short jumps undo StreamLife's sorting of the cells, so a stretch ends at each stop that needs them. Unevenly
        // spaced stops are few, so they are ignored unless they are close.
        let needs_short_jumps = is_even && gap.trailing_zeros() < FIRST_JUMP || gap.ilog2() < FIRST_JUMP;
        let stretch = if needs_short_jumps { gap as f64 } else { steps };
        let has_streams =
            |least_share: f64| stretch >= SHORTEST_STRETCH && two_way_share(squares, self.setup.kernel()) > least_share;
        let is_wanted = || match self.seconds_run > LONG_RUN_SECONDS {
            true => has_streams(TWO_WAY_SHARE_IN_LONG_RUN),
            false => is_varied && has_streams(TWO_WAY_SHARE),
        };
        let estimate = Estimate { method: Method::Streamlife, promise: Promise::Strong, ..hashlife };
        (is_possible && (self.current == Method::Streamlife || is_wanted())).then_some(estimate)
    }

    fn islands(&self) -> Option<Estimate> {
        let Setup { system, budget, .. } = self.setup;
        let is_possible = system.is_two_state_on_common_grid()
            && matches!(system.topology, Topology::Torus(_))
            && !self.cell_stats.is_chaotic();
        // Most of this engine's bitmaps are only working room, so it is enough that the limit could hold them.
        let sides = self.sides().filter(|&sides| is_possible && budget.could_hold(islands_bytes(sides, self.setup)))?;
        let first_steps =
            islands::WATCHED_STEPS as f64 * self.dense_layout(sides).plain_step_seconds(self.setup.kernel());
        // Large islands take long to follow, and the steps that are left must repay that. A trial does not risk that
        // time, since it can be given up.
        let following =
            if self.current == Method::Islands { 0.0 } else { self.cell_stats.changing_cells * FOLLOW_CELL };
        let estimate = self.estimate(
            Method::Islands,
            self.bitmap_seconds(islands::BITMAPS as f64) + first_steps + self.cell_stats.blocks * FIND_ISLANDS,
            following / self.workload.steps + 2.0 * self.bitmap_cells() * SCAN_CELL / self.workload.gap as f64,
        );
        Some(Estimate { promise: Promise::Fair, risked_share: ISLANDS_STARTUP_RISKED, ..estimate })
    }
}
