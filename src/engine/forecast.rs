//! What each engine would cost, in seconds, going by a survey. The figures are rough: they choose what to try, and the
//! clock then judges the try.

use super::Setup;
use super::runners::{TILE_BYTES_WITH_TREE, TREE_BITMAPS, bitmap_bytes, islands_bytes, window_sides};
use super::survey::Survey;
use crate::hashlife::longest_jump;
use crate::model::grid::BLOCK_SIDE;
use crate::model::topology::Topology;
use crate::stats::Method;
use crate::{dense, islands, tiles};
use num_traits::ToPrimitive;

const BLOCK_CELLS: f64 = (BLOCK_SIDE * BLOCK_SIDE) as f64;
/// A block that is not empty has this many tiles, counting the empty ones that lie beside it.
const TILES_PER_BLOCK: f64 = 1.8;

// For each cell of a bitmap: reading or clearing it, and making a new one.
const SCAN: f64 = 5e-12;
const NEW_BITMAP: f64 = 50e-12;
// For each block: drawing it on a bitmap, putting it in a tree, and counting it in one.
const PAINT: f64 = 200e-9;
const PLANT: f64 = 1000e-9;
const COUNT: f64 = 80e-9;
const NEW_STORE: f64 = 10e-6;
const NEW_TILE: f64 = 700e-9;
/// What Hashlife spends on look-ups for each base case, and on each level of the tree in any jump.
const LOOK_UPS: f64 = 450e-9;
const JUMP_LEVEL: f64 = 0.5e-6;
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
    let (&Survey { blocks, distinct_blocks, awake_share, restless_share, .. }, gap) = (survey, outlook.gap as f64);
    let (topology, per_cell) = (setup.system.topology, setup.kernel.seconds_per_cell());
    let sides = window_sides(survey.bounds.as_ref(), topology);
    let area = sides.map_or(f64::INFINITY, |sides| 8.0 * bitmap_bytes(sides) as f64);
    let extent = survey
        .bounds
        .iter()
        .flat_map(|bounds| [&bounds.width, &bounds.height])
        .map(|side| side.to_f64().unwrap_or(f64::MAX));
    let extent =
        extent.chain(topology.size().iter().flat_map(|size| size.sides().map(|side| side as f64))).fold(64.0, f64::max);
    let [tile_count, awake] = survey
        .tiles
        .unwrap_or([1.0, awake_share * (0.5 + 0.5 * awake_share)].map(|share| share * TILES_PER_BLOCK * blocks));
    let has_bitmap = |method| matches!(method, Method::Dense | Method::Islands);

    // Copying the cells from one engine in the form that is needed.
    let copy = |from: Method, need: Need| match need {
        Need::Summary if from == Method::Hashlife => distinct_blocks * COUNT + extent.log2() * JUMP_LEVEL,
        Need::Summary if from == Method::Tiles => awake * COUNT / 4.0,
        Need::Bitmap if !has_bitmap(from) => area * SCAN + blocks * PAINT,
        Need::Summary | Need::Bitmap => area * SCAN,
        Need::Trees if from == Method::Hashlife => 0.0,
        Need::Trees => NEW_STORE + blocks * PLANT + if has_bitmap(from) { 5.0 * area * SCAN } else { 0.0 },
    };
    let quote = |method, entry, stake, step| Quote {
        method,
        entry,
        stake,
        step,
        reading: copy(method, outlook.need) / gap,
        best_step: step,
    };
    let cut = |sides| dense::Cut::new(sides, topology.edges(), &setup.workers);
    let mut quotes = Vec::new();

    if let Some(sides) = sides.filter(|&sides| {
        current == Method::Dense
            || setup.settings.allows(bitmap_bytes(sides).saturating_mul(dense::BITMAPS + TREE_BITMAPS))
    }) {
        let step = cut(sides).step_seconds(outlook.gap, &setup.kernel);
        quotes.push(quote(Method::Dense, copy(current, Need::Bitmap) + 2.5 * area * NEW_BITMAP + 10e-6, 0.0, step));
    }
    if extent < 1e17
        && (current == Method::Tiles || setup.settings.allows((tile_count * TILE_BYTES_WITH_TREE as f64) as u64))
    {
        let step = |awake| tiles::best_step_seconds(tile_count, awake, outlook.gap, &setup.kernel, &setup.workers);
        let scan = if has_bitmap(current) { area * SCAN } else { 0.0 };
        quotes.push(quote(
            Method::Tiles,
            scan + tile_count * NEW_TILE + gap.min(12.0) * step(tile_count) + 10e-6,
            0.0,
            step(awake),
        ));
    }

    // A block is four base cases for every 16 steps. A jump of any length redoes those that have changed.
    let (base_case, changing) = (16.0 * 1.25 * BLOCK_CELLS * per_cell + LOOK_UPS, distinct_blocks * awake_share);
    let longest = f64::from(longest_jump(topology)).exp2();
    let jump = extent.log2() * JUMP_LEVEL
        + if topology == Topology::Plane { 0.0 } else { 20e-6 + 8.0 * distinct_blocks.sqrt() * LOOK_UPS };
    let jumps_per_step = f64::from(outlook.gap.count_ones()) / gap + 1.0 / longest;
    let step = changing * base_case / 4.0 + (jump + 4.0 * changing * LOOK_UPS) * jumps_per_step;
    let first_jumps = 2.0 * jump + distinct_blocks * 6.0 * base_case;
    let best_step = (jump + 0.5 * changing * LOOK_UPS) * jumps_per_step;
    quotes.push(Quote { best_step, ..quote(Method::Hashlife, copy(current, Need::Trees), first_jumps, step) });

    if let Some(sides) = sides.filter(|&sides| {
        matches!(topology, Topology::Torus(_)) && !survey.is_chaos() && setup.settings.allows(islands_bytes(sides))
    }) {
        let (restless, watch) = (
            restless_share * blocks * BLOCK_CELLS,
            islands::WATCHED_STEPS as f64 * cut(sides).plain_step_seconds(&setup.kernel),
        );
        // A grid that has not settled usually shows it at once, so the watch is most of the stake.
        let stake = watch + 6.0 * area * NEW_BITMAP + restless * SOLVE / 30.0 + 50e-6;
        let step = (2.0 * area * SCAN + restless * REWRITE) / gap + restless * SOLVE / outlook.steps;
        quotes.push(quote(Method::Islands, copy(current, Need::Bitmap), stake, step));
    }
    quotes
}
