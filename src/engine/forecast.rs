//! What each engine would cost, in seconds, going by a survey. The figures are rough: they choose what to try, and the
//! clock then judges the try.

use super::Setup;
use super::cells::NEAR_LEVEL;
use super::runners::{bitmap_bytes, dense_bytes, gpu_bytes, islands_bytes, window_sides};
use super::survey::{BLOCK_CELLS, Survey};
use crate::hashlife::longest_jump;
use crate::kernel::tile::HALO;
use crate::model::grid::BLOCK_SIDE;
use crate::model::number::approximate;
use crate::model::topology::{Size, Topology};
use crate::stats::Method;
use crate::workers::Workers;
use crate::{dense, islands, tiles};

/// A block that is not empty has this many tiles, counting the empty ones that lie beside it.
const TILES_PER_BLOCK: f64 = 1.8;

// For each cell of a bitmap: reading or clearing it, and making a new one.
const SCAN: f64 = 5e-12;
const NEW_BITMAP: f64 = 50e-12;
// For each block: drawing it on a bitmap, putting it in a tree (a copy takes half), and counting it in one.
const PAINT: f64 = 200e-9;
const PLANT: f64 = 1000e-9;
const COUNT: f64 = 80e-9;
/// Setting up anything, however small.
const START: f64 = 10e-6;
const NEW_TILE: f64 = 700e-9;
/// What Hashlife spends on look-ups for each base case, and on each level of the tree in any jump.
const LOOK_UPS: f64 = 450e-9;
const JUMP_LEVEL: f64 = 0.5e-6;
/// With fewer different blocks, another thread is of no use to Hashlife.
const BLOCKS_PER_THREAD: f64 = 1000.0;
/// For each restless cell: finding and following its island, and writing it at a stop.
const SOLVE: f64 = 0.5e-6;
const REWRITE: f64 = 10e-9;

/// What the reader at a stop wants of the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// A population and a box, or less.
    Summary,
    Bitmap,
    Trees,
}

/// The rest of the run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlook {
    pub steps: f64,
    /// The steps between stops.
    pub gap: u64,
    pub need: Need,
}

/// What one engine would cost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quote {
    pub method: Method,
    /// Taking the cells from another engine, and getting up to speed.
    pub entry: f64,
    /// What is lost in finding out whether it is any good, once it has the cells.
    pub stake: f64,
    /// For each step: advancing, and the reader's share.
    pub step: f64,
    pub reading: f64,
    /// For Hashlife, a step if all is remembered.
    pub best_step: f64,
}

impl Quote {
    /// All that a step costs.
    pub fn rate(&self) -> f64 {
        self.step + self.reading
    }
}

/// A quote from each engine that could have the cells.
pub(super) fn quotes(survey: &Survey, current: Method, outlook: Outlook, setup: &Setup) -> Vec<Quote> {
    let job = Job::new(survey, current, outlook, setup);
    [job.dense(), job.tiles(), Some(job.hashlife()), job.islands(), job.gpu()].into_iter().flatten().collect()
}

/// What is to be quoted for.
struct Job<'a> {
    survey: &'a Survey,
    current: Method,
    outlook: Outlook,
    setup: &'a Setup,
    /// Of the bitmap that would hold the cells, if there can be one, and its cells.
    sides: Option<[usize; 2]>,
    area: f64,
    /// The longer side of the grid, or of the pattern.
    extent: f64,
    /// The tiles that there would be, and the work of a pass in whole tiles.
    tiles: f64,
    awake: f64,
}

fn has_bitmap(method: Method) -> bool {
    matches!(method, Method::Dense | Method::Islands | Method::Gpu)
}

impl<'a> Job<'a> {
    fn new(survey: &'a Survey, current: Method, outlook: Outlook, setup: &'a Setup) -> Self {
        let topology = setup.system.topology;
        let sides = window_sides(survey.bounds.as_ref(), topology);
        let area = sides.map_or(f64::INFINITY, |sides| 8.0 * bitmap_bytes(sides) as f64);
        let space = topology.size().map(Size::rect).or(survey.bounds.clone());
        let extent = space.map_or(0.0, |space| approximate(&space.width.max(space.height))).max(BLOCK_SIDE as f64);
        // The fewer tiles are awake, the fewer of their bands are.
        let (share, count) = (survey.awake_share * (0.5 + 0.5 * survey.awake_share), TILES_PER_BLOCK * survey.blocks);
        let [tiles, awake] = survey.tiles.unwrap_or([count, share * count]);
        Self { survey, current, outlook, setup, sides, area, extent, tiles, awake }
    }

    /// Getting what is needed from an engine that has the cells.
    fn copy(&self, from: Method, need: Need) -> f64 {
        let (&Survey { blocks, distinct_blocks, .. }, scan) = (self.survey, self.area * SCAN);
        let layers = self.setup.system.automaton.coding().layers() as f64;
        layers
            * match need {
                Need::Summary if from == Method::Tiles && !self.setup.system.is_plain() => blocks * PAINT,
                Need::Summary if from == Method::Hashlife => distinct_blocks * COUNT + self.extent.log2() * JUMP_LEVEL,
                Need::Summary if from == Method::Tiles => self.awake * COUNT / 4.0,
                Need::Bitmap if !has_bitmap(from) => scan + blocks * PAINT,
                Need::Summary | Need::Bitmap => scan,
                Need::Trees if from == Method::Hashlife => 0.0,
                Need::Trees => {
                    START + blocks.midpoint(distinct_blocks) * PLANT + if has_bitmap(from) { 5.0 * scan } else { 0.0 }
                }
            }
    }

    fn quote(&self, method: Method, entry: f64, stake: f64, step: f64) -> Quote {
        let reading = self.copy(method, self.outlook.need) / self.outlook.gap as f64;
        Quote { method, entry, stake, step, reading, best_step: step }
    }

    fn fits(&self, method: Method, bytes: u64) -> bool {
        method == self.current || self.setup.budget.check(bytes).is_ok()
    }

    fn cut(&self, sides: [usize; 2]) -> dense::Cut {
        dense::Cut::new(sides, &self.setup.system, &self.setup.workers)
    }

    fn dense(&self) -> Option<Quote> {
        let sides = self.sides.filter(|&sides| {
            self.setup.stepper.is_circuit() && self.fits(Method::Dense, dense_bytes(sides, self.setup))
        })?;
        let entry = START + self.copy(self.current, Need::Bitmap) + 2.5 * self.area * NEW_BITMAP;
        Some(self.quote(Method::Dense, entry, 0.0, self.cut(sides).step_seconds(self.outlook.gap, self.setup.kernel())))
    }

    fn gpu(&self) -> Option<Quote> {
        let sides = self.sides?;
        let [upload, step] = self.setup.card.costs(sides, self.outlook.gap, self.setup)?;
        let entry = START + self.copy(self.current, Need::Bitmap) + self.area * NEW_BITMAP + upload;
        self.fits(Method::Gpu, gpu_bytes(sides, self.setup)).then(|| self.quote(Method::Gpu, entry, 0.0, step))
    }

    fn tiles(&self) -> Option<Quote> {
        let (Setup { system, stepper, workers, .. }, gap) = (self.setup, self.outlook.gap);
        let is_near = self.extent < f64::from(NEAR_LEVEL - 2).exp2();
        (is_near && self.fits(Method::Tiles, (self.tiles * tiles::tile_bytes(stepper.coding.layers()) as f64) as u64))
            .then(|| {
                let step = |awake| tiles::best_step_seconds(self.tiles, awake, gap, system, stepper, workers);
                let scan = if has_bitmap(self.current) { self.area * SCAN } else { 0.0 };
                // All the tiles are awake for two passes.
                let entry = START + scan + self.tiles * NEW_TILE + gap.min(2 * HALO as u64) as f64 * step(self.tiles);
                self.quote(Method::Tiles, entry, 0.0, step(self.awake))
            })
    }

    /// For Hashlife: a block's 16 steps, and what is spent on each different block at either end of a jump.
    fn base_case_and_packing(&self) -> [f64; 2] {
        let automaton = &self.setup.system.automaton;
        if automaton.rule().is_some() {
            return [1.25 * 16.0 * BLOCK_CELLS * self.setup.kernel().seconds_per_cell() + LOOK_UPS, 0.0];
        }
        let (stepper, layers) = (&self.setup.stepper, automaton.coding().layers() as f64);
        // Patches are so small that most have been seen before.
        let stepping =
            BLOCK_CELLS * 16.0 * stepper.seconds_per_cell() * if stepper.wants_patches() { 0.25 } else { 1.0 };
        [stepping + layers * stepper.range as f64 * LOOK_UPS, 3.0 * layers * PLANT]
    }

    fn hashlife(&self) -> Quote {
        let (&Survey { distinct_blocks, awake_share, .. }, topology) = (self.survey, self.setup.system.topology);
        let [base_case, packing] = self.base_case_and_packing();
        let surround =
            if topology == Topology::Plane { 0.0 } else { 2.0 * START + 8.0 * distinct_blocks.sqrt() * LOOK_UPS };
        // The blocks that each thread has.
        let threads = self.setup.hashlife_workers().count((distinct_blocks / BLOCKS_PER_THREAD) as usize);
        let blocks = distinct_blocks / Workers::speed_up(threads);
        let (jump, changing) =
            (self.extent.log2() * JUMP_LEVEL + surround + distinct_blocks * packing, blocks * awake_share);
        let gap = self.outlook.gap;
        let jumps_per_step =
            f64::from(gap.count_ones()) / gap as f64 + 1.0 / f64::from(longest_jump(&self.setup.system)).exp2();
        // A block is four base cases for every 16 steps. A jump of any length looks up those that have changed.
        let step = changing * base_case / 4.0 + (jump + 4.0 * changing * LOOK_UPS) * jumps_per_step;
        let first_jumps = 2.0 * jump + 6.0 * blocks * base_case;
        let quote = self.quote(Method::Hashlife, self.copy(self.current, Need::Trees), first_jumps, step);
        Quote { best_step: (jump + 0.5 * changing * LOOK_UPS) * jumps_per_step, ..quote }
    }

    fn islands(&self) -> Option<Quote> {
        let is_possible = self.setup.system.is_plain()
            && matches!(self.setup.system.topology, Topology::Torus(_))
            && !self.survey.is_restless();
        // Most of its bitmaps are working room.
        let fits = |&sides: &_| self.setup.budget.could_hold(islands_bytes(sides, self.setup));
        let sides = self.sides.filter(|sides| is_possible && fits(sides))?;
        let restless = self.survey.restless_share * self.survey.blocks * BLOCK_CELLS;
        let watch = islands::WATCHED_STEPS as f64 * self.cut(sides).plain_step_seconds(self.setup.kernel());
        // A grid that has not settled usually shows it at once, so the watch is most of the stake.
        let stake = 5.0 * START + watch + 6.0 * self.area * NEW_BITMAP + restless * SOLVE / 30.0;
        let stop = 2.0 * self.area * SCAN + restless * REWRITE;
        let step = stop / self.outlook.gap as f64 + restless * SOLVE / self.outlook.steps;
        Some(self.quote(Method::Islands, self.copy(self.current, Need::Bitmap), stake, step))
    }
}
