//! A quick look at the cells, in any form, for what each engine would make of them.
//!
//! A sample of the blocks that are not empty is stepped. The figures are estimates.

use crate::base::hash::{digest, new_map};
use crate::engines::tiles::{TILE_CELLS, sheet_load, sleeping_period};
use crate::kernel::states::Scratch;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::area::Area;
use crate::model::grid::{BLOCK_SIDE, Block, Grid};
use crate::model::topology::{Rect, Spans};
use crate::planner::cells::{Cells, Form};
use crate::planner::setup::Setup;
use crate::quadtree::{Layered, NodeId, Store, Subject, Tree};
use std::collections::BTreeSet;

pub(super) const BLOCK_CELLS: f64 = (BLOCK_SIDE * BLOCK_SIDE) as f64;
/// More blocks give surer figures, and take longer.
const SAMPLE: usize = 96;
/// With more of their cells restless than this, blocks are chaos, or one big island.
const MOST_RESTLESS: f64 = 0.2;
/// Cells are repetitive if they have this many blocks for each different one.
const COPIES: f64 = 1.5;
/// A sample may well meet so many more busy blocks than another of the same cells, and so many more restless cells.
const CHANCE_BLOCKS: f64 = 2.0;
const CHANCE_CELLS: f64 = 100.0;
/// A block that is not empty has this many tiles, counting the empty ones that lie beside it.
const TILES_PER_BLOCK: f64 = 1.8;

#[derive(Clone, Debug)]
pub(in crate::planner) struct CellStats {
    /// The box of the live cells, if the grid is endless.
    pub bounds: Option<Rect>,
    /// Blocks that are not empty, and how many different ones there are.
    pub blocks: f64,
    pub distinct_blocks: f64,
    /// The share of those in which something happens that would keep a tile awake.
    pub busy_share: f64,
    /// The tiles that there would be, and the work of a pass in whole ones.
    pub tiles: f64,
    pub awake_tiles: f64,
    /// The cells that are not the same two steps later.
    pub restless_cells: f64,
    /// How much higher those two would be, had the sample happened on a few more busy blocks.
    pub chance_tiles: f64,
    pub chance_cells: f64,
    /// A hash of the central square of each busy block of the sample.
    pub busy_squares: Vec<u64>,
    /// Each layer of each block of the sample.
    pub squares: Vec<[Square; 4]>,
}

impl CellStats {
    pub fn is_restless(&self) -> bool {
        self.restless_cells > MOST_RESTLESS * self.blocks * BLOCK_CELLS
    }

    pub fn is_repetitive(&self) -> bool {
        self.blocks > COPIES * self.distinct_blocks
    }

    /// The sample is the same each time, so that a difference between two surveys is one in the cells.
    pub fn of(cells: Cells, odd: bool, Setup { system, stepper, .. }: &Setup) -> Self {
        // Bytes take longer to step.
        let (size, layers) = (if stepper.is_circuit() { SAMPLE } else { SAMPLE / 4 }, cells.layers());
        let Sample { all, distinct, squares } = Sample::of(cells, size);
        let (drawn, mut kept, mut copies) = ((squares.len() / layers) as f64, 0.0, new_map::<u64, f64>());
        let (mut busy_squares, mut load, mut restless, mut centres, mut scratch) =
            (Vec::new(), 0.0, 0, Vec::new(), Scratch::default());
        for block in squares.chunks(layers).filter(|block| block.iter().any(|layer| *layer != [Square::EMPTY; 4])) {
            let borrowed = Vec::from_iter(block.iter().map(<[_; 4]>::each_ref));
            centres.clear();
            for steps in [0, 2, sleeping_period(stepper) as usize] {
                stepper.step_layers(&borrowed, None, steps, odd, &mut scratch, &mut centres);
            }
            let [now, soon, later] = [0, 1, 2].map(|time| &centres[time * layers..][..layers]);
            let changes = |then: &[Square]| -> [u32; SQUARE_SIDE] {
                std::array::from_fn(|y| {
                    now.iter().zip(then).fold(0, |any, (now, then)| any | (now.row(y) ^ then.row(y)))
                })
            };
            restless += changes(soon).iter().map(|row| row.count_ones()).sum::<u32>();
            if let Some(changed) = bounds_of(changes(later)) {
                busy_squares.push(digest(now));
                load += sheet_load(1, changed.grown(2 * stepper.range as i64).cells());
            }
            kept += 1.0;
            *copies.entry(digest(block)).or_default() += 1.0;
        }
        // What a sample has missed may be there all the same.
        let blocks = all * (kept + 0.5) / (drawn + 0.5);
        let met = |times: f64| copies.values().filter(|&&count| count == times).count() as f64;
        let estimate = || copies.len() as f64 + kinds_missed([met(1.0), met(2.0)], kept, blocks);
        // Only the central quarter of each block has been seen. A tile with its halo is about three such squares, and the
        // fewer tiles are awake, the fewer of their bands are.
        let (squares_each, stirred) = (4.0 * blocks / kept.max(1.0), busy_squares.len() as f64);
        let busy_share = |more: f64| 1.0 - (1.0 - ((stirred + more + 0.5) / (kept + 0.5)).min(1.0)).powi(3);
        let tiles = if system.automaton.fills_empty_space() {
            system.topology.area().sides().iter().map(|&side| side as f64).product::<f64>() / TILE_CELLS as f64
        } else {
            TILES_PER_BLOCK * blocks
        };
        let awake_tiles = |more: f64| match stepper.is_circuit() {
            true => tiles * busy_share(more) * (0.5 + 0.5 * busy_share(more)),
            false => (load + (more + 0.05) * sheet_load(1, 0)) * squares_each + sheet_load(1, 0),
        };
        let unseen = (1.0 - 1.0 / squares_each).max(0.0);
        Self {
            bounds: system.topology.size().is_none().then(|| cells.bounds()).flatten(),
            blocks,
            distinct_blocks: distinct.unwrap_or_else(estimate).max(1.0),
            busy_share: busy_share(0.0),
            tiles,
            awake_tiles: awake_tiles(0.0),
            chance_tiles: awake_tiles(unseen * CHANCE_BLOCKS) - awake_tiles(0.0),
            chance_cells: unseen * CHANCE_CELLS * squares_each,
            restless_cells: f64::from(restless) * squares_each,
            busy_squares,
            squares,
        }
    }
}

/// The least area around the cells of some rows.
fn bounds_of(rows: [u32; SQUARE_SIDE]) -> Option<Area> {
    let (top, bottom) = (rows.iter().position(|&row| row != 0)?, rows.iter().rposition(|&row| row != 0)?);
    let any = rows.iter().fold(0, |any, row| any | row);
    Some(Area { start: [any.trailing_zeros().into(), top as i64], end: [(any.ilog2() + 1).into(), bottom as i64 + 1] })
}

/// Blocks that are spread over all those that may hold something.
struct Sample {
    all: f64,
    /// It is given if the cells' form tells.
    distinct: Option<f64>,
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
                Self { all: width.max(1.0) * height.max(1.0), distinct: None, squares }
            }
            Form::Tiles(tiles) => {
                let (count, mut occupied) = (tiles.occupied().count(), tiles.occupied().enumerate());
                let corner =
                    |at: usize| occupied.find(|&(number, _)| number == at).map(|(_, cells)| middle_block(cells));
                // Tiles are smaller than blocks, and one block must not be taken for two copies.
                let corners = BTreeSet::from_iter(spread(count).filter_map(corner));
                let block = |corner| (0..tiles.layers()).map(move |layer| Square::quarters(&tiles.read(layer, corner)));
                let all = ((count * TILE_CELLS) as f64 / BLOCK_CELLS).max(corners.len() as f64);
                Self { all, distinct: None, squares: corners.into_iter().flat_map(block).collect() }
            }
        }
    }

    fn of_trees<S: Subject>(store: &Store, layers: &[Tree], size: usize) -> Self {
        let found = store.sample_blocks::<S>(layers, size);
        let squares = |block: &[S; 4], layer: usize| block.each_ref().map(|leaves| *store.square(leaves.ids()[layer]));
        let squares = found.sample.iter().flat_map(|block| (0..layers.len()).map(move |layer| squares(block, layer)));
        Self { all: found.count, distinct: Some(found.distinct as f64), squares: squares.collect() }
    }
}

/// How many different blocks a sample of `kept` out of `all` has missed, going by those that it met `once` and `twice`.
/// This is Chao and Lin's estimate, but for a few pairs, which may be chance.
fn kinds_missed([once, twice]: [f64; 2], kept: f64, all: f64) -> f64 {
    if kept == 0.0 {
        return all;
    }
    if once == 0.0 || all <= kept {
        return 0.0;
    }
    once * once / (2.0 * (twice - 3.0).max(0.0) + once * kept / (all - kept))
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
