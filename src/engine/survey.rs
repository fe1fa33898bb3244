//! A quick look at the cells, in any form, for what each engine would make of them.
//!
//! A sample of the blocks that are not empty is stepped. The figures are estimates.

use super::Setup;
use super::cells::{Cells, Form};
use crate::hash::{digest, new_map};
use crate::kernel::states::Scratch;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::grid::{BLOCK_SIDE, Block, Grid};
use crate::model::topology::{Rect, Spans};
use crate::quadtree::{Layered, NodeId, Store, Subject, Tree};
use std::ops::Range;

pub(super) const BLOCK_CELLS: f64 = (BLOCK_SIDE * BLOCK_SIDE) as f64;
/// More blocks give surer figures, and take longer.
const SAMPLE: usize = 96;
/// With more states, each block takes longer.
const SMALL_SAMPLE: usize = 24;
/// A tile sleeps if it is the same after this many steps.
const SLEEPING_PERIOD: u32 = 12;
/// With more of their cells restless than this, blocks make one big island.
const MOST_RESTLESS: f64 = 0.2;
/// Such blocks are chaos, unless over this share of the sample are copies of each other.
const MOST_COPIES: f64 = 0.3;
/// Cells are spreading while they have over this many times the blocks of a third of the run ago.
const SPREADING: f64 = 1.4;
/// A tile with its halo, like a block, is as likely to hold something restless as this many squares are.
const SQUARES_PER_TILE: f64 = 3.0;
/// Cells are steady while their activity is within these shares of a third of the run ago. With less, they are settling.
const STEADY: Range<f64> = 0.9..1.15;
/// So many tiles wake and sleep as a few spaceships pass, which is no trend.
const FEW_TILES: f64 = 8.0;

#[derive(Clone, Debug)]
pub(super) struct Survey {
    /// The box of the live cells, if the grid is endless.
    pub bounds: Option<Rect>,
    /// Blocks that are not empty, and how many different ones there are.
    pub blocks: f64,
    pub distinct_blocks: f64,
    /// The share of them that would keep a tile awake.
    pub awake_share: f64,
    /// The share of their cells that are not the same two steps later.
    pub restless_share: f64,
    /// The share of the sample that is in it more than once.
    pub copied_share: f64,
    /// The tiles that there are, and the work of a pass in whole ones, if the tile engine has the cells and knows. For a
    /// mosaic, the areas that are due and their cells in blocks.
    pub tiles: Option<[f64; 2]>,
}

impl Survey {
    pub fn is_restless(&self) -> bool {
        self.restless_share > MOST_RESTLESS
    }

    /// The sample is the same each time, so that a difference between two surveys is one in the cells.
    pub fn of(cells: Cells, odd: bool, setup: &Setup) -> Self {
        let size = if setup.system.is_plain() { SAMPLE } else { SMALL_SAMPLE };
        let (Sample { all, distinct, tiles, squares }, layers) = (Sample::of(cells, size), cells.layers());
        let (drawn, mut kept) = ((squares.len() / layers) as f64, 0.0);
        let (mut stirred, mut restless, mut copies) = (0.5, 0, new_map::<u64, f64>());
        let (mut centres, mut scratch) = (Vec::new(), Scratch::default());
        for block in squares.chunks(layers).filter(|block| block.iter().any(|layer| *layer != [Square::EMPTY; 4])) {
            centres.clear();
            if setup.system.automaton.rule().is_some() {
                let after = |steps| setup.kernel().step_block(block[0].each_ref(), None, steps, odd);
                centres.extend([0, 2, SLEEPING_PERIOD].map(after));
            } else {
                let (stepper, block) = (&setup.stepper, Vec::from_iter(block.iter().map(<[_; 4]>::each_ref)));
                for steps in [0, 2, if stepper.is_circuit() { 12 / stepper.range as usize } else { 2 }] {
                    stepper.step_layers(&block, None, steps, odd, &mut scratch, &mut centres);
                }
            }
            let [now, soon, later] = [0, 1, 2].map(|time| &centres[time * layers..][..layers]);
            let changes = |y| now.iter().zip(soon).fold(0, |any, (now, soon)| any | (now.row(y) ^ soon.row(y)));
            (kept, stirred) = (kept + 1.0, stirred + f64::from(now != later));
            restless += (0..SQUARE_SIDE).map(|y| changes(y).count_ones()).sum::<u32>();
            *copies.entry(digest(block)).or_default() += 1.0;
        }
        // What a sample has missed may be there all the same.
        let blocks = all * (kept + 0.5) / (drawn + 0.5);
        let met = |times: f64| copies.values().filter(|&&count| count == times).count() as f64;
        let estimate = || copies.len() as f64 + kinds_missed([met(1.0), met(2.0)], kept, blocks);
        Self {
            bounds: setup.system.topology.size().is_none().then(|| cells.bounds()).flatten(),
            blocks,
            distinct_blocks: distinct.unwrap_or_else(estimate).max(1.0),
            awake_share: 1.0 - (1.0 - stirred / (kept + 0.5)).powf(SQUARES_PER_TILE),
            restless_share: f64::from(restless) / (kept.max(1.0) * SQUARE_SIDE.pow(2) as f64),
            copied_share: 1.0 - met(1.0) / kept.max(1.0),
            tiles,
        }
    }
}

/// Blocks that are spread over all those that may hold something.
struct Sample {
    all: f64,
    /// These two are given if the cells' form tells.
    distinct: Option<f64>,
    tiles: Option<[f64; 2]>,
    /// Each layer of each block.
    squares: Vec<[Square; 4]>,
}

impl Sample {
    fn of(cells: Cells, size: usize) -> Self {
        // One from each of some equal parts.
        let spread = |count: usize| {
            let parts = size.min(count);
            (0..parts).map(move |part| part * count / parts + digest(part) as usize % (count / parts))
        };
        let middle_block = |cells: Spans| cells.map(|cells| cells.start.midpoint(cells.end) & -(BLOCK_SIDE as i64));
        match cells.form {
            Form::Trees(store, layers @ [_]) => Self::of_trees::<NodeId>(store, layers, size),
            Form::Trees(store, layers) => Self::of_trees::<Layered>(store, layers, size),
            Form::Bitmaps(layers, _) => {
                let [across, down] = layers[0].sides().map(|side| (side / BLOCK_SIDE).max(1));
                let block = |at: usize| {
                    layers.iter().map(move |layer| Square::quarters(&block_of(layer, [at % across, at / across])))
                };
                let [width, height] = layers[0].sides().map(|side| side as f64 / BLOCK_SIDE as f64);
                let squares = spread(across * down).flat_map(block).collect();
                Self { all: width.max(1.0) * height.max(1.0), distinct: None, tiles: None, squares }
            }
            Form::Tiles(tiles) => {
                let (count, mut occupied) = (tiles.occupied().count(), tiles.occupied().enumerate());
                let block = |at: usize| {
                    let (_, cells) = occupied.find(|&(number, _)| number == at)?;
                    let corner = middle_block(cells);
                    Some((0..tiles.layers()).map(move |layer| Square::quarters(&tiles.read(layer, corner))))
                };
                let (squares, load) = (
                    spread(count).filter_map(block).flatten().collect(),
                    tiles.activity().map(|awake| [tiles.len() as f64, awake]),
                );
                Self { all: 0.7 * count as f64, distinct: None, tiles: load, squares }
            }
        }
    }

    fn of_trees<S: Subject>(store: &Store, layers: &[Tree], size: usize) -> Self {
        let found = store.sample_blocks::<S>(layers, size);
        let squares = |block: &[S; 4], layer: usize| block.each_ref().map(|leaves| *store.square(leaves.ids()[layer]));
        let squares = found.sample.iter().flat_map(|block| (0..layers.len()).map(move |layer| squares(block, layer)));
        Self { all: found.count, distinct: Some(found.distinct as f64), tiles: None, squares: squares.collect() }
    }
}

/// How many different blocks a sample of `kept` out of `all` has missed, going by those that it met `once` and `twice`.
/// This is Chao and Lin's estimate, but for one pair, which may be chance.
fn kinds_missed([once, twice]: [f64; 2], kept: f64, all: f64) -> f64 {
    if once == 0.0 || all <= kept {
        return 0.0;
    }
    once * once / (2.0 * (twice - 1.0).max(0.0) + once * kept / (all - kept))
}

/// What the surveys of one run say together.
#[derive(Debug, Default)]
pub(super) struct Trend {
    sightings: Vec<Sighting>,
    pub is_settling: bool,
    pub is_steady: bool,
    pub is_spreading: bool,
    pub is_chaos: bool,
    /// Whether most blocks are copies of others.
    pub is_repetitive: bool,
    /// Like `is_chaos`, but whether or not the blocks are copies.
    pub is_restless: bool,
}

/// What is kept of a survey.
#[derive(Debug)]
struct Sighting {
    /// The steps taken before it.
    steps: f64,
    blocks: f64,
    /// The activity by the sample, and by the tiles awake.
    restless: f64,
    awake: Option<f64>,
}

impl Trend {
    pub fn is_blank(&self) -> bool {
        self.sightings.is_empty()
    }

    pub fn note(&mut self, steps: f64, survey: &Survey) {
        let (blocks, awake) = (survey.blocks, survey.tiles.map(|[_, awake]| awake));
        let now = Sighting { steps, blocks, restless: survey.restless_share * blocks, awake };
        let earlier = self.sightings.iter().rfind(|then| then.steps <= steps / 1.5).or(self.sightings.first());
        // The tile engine's own count is the surer, but cannot be compared with a sample's.
        let change = |then: &Sighting| {
            let counted = now.awake.zip(then.awake).map(|(now, then)| (now + FEW_TILES) / (then + FEW_TILES));
            counted.unwrap_or(now.restless / then.restless)
        };
        // A sample can miss the thin edge at which a pattern grows, but not the growth.
        self.is_spreading = earlier.is_some_and(|then| blocks > SPREADING * then.blocks);
        self.is_settling = !self.is_spreading && earlier.is_some_and(|then| change(then) < STEADY.start);
        self.is_steady =
            !(self.is_settling || self.is_spreading || earlier.is_some_and(|then| change(then) > STEADY.end));
        self.is_restless = survey.is_restless();
        self.is_chaos = self.is_restless && survey.copied_share <= MOST_COPIES;
        self.is_repetitive = blocks > 2.0 * survey.distinct_blocks;
        self.sightings.push(now);
    }
}

/// A bitmap that is smaller than a block is repeated.
fn block_of(grid: &Grid, place: [usize; 2]) -> Block {
    let [x, y] = place.map(|at| (at * BLOCK_SIDE) as i64);
    if grid.width().min(grid.height()) < BLOCK_SIDE {
        grid.window([x, y], Grid::small([BLOCK_SIDE; 2])).block([0, 0])
    } else {
        grid.block([x, y])
    }
}
