//! Statistics of the cells, from which the cost of each engine is estimated.
//!
//! A sample of the *blocks* (squares of 64 x 64 cells) that are not empty is stepped a few times, and what happens in
//! their centres is scaled up to the whole pattern. A block is *busy* if its centre is not the same after the period
//! with which tiles sleep. The cells may be in any engine's form.

use crate::base::hash::{hash_of, new_map};
use crate::engines::tiles::{TILE_CELLS, byte_grid_load, sleeping_period};
use crate::kernel::states::Scratch;
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::{BLOCK_SIDE, Bitmap, Block};
use crate::model::rect::{Rect, Spans};
use crate::model::rect64::Rect64;
use crate::planner::cells::{Cells, Form};
use crate::planner::setup::Setup;
use crate::quadtree::{Layered, NodeId, SquareId, Store, Tree};
use std::collections::BTreeSet;

pub(super) const BLOCK_CELLS: f64 = (BLOCK_SIDE * BLOCK_SIDE) as f64;
/// The number of blocks in a sample. More give surer figures, and take longer.
const SAMPLE_BLOCKS: usize = 96;
/// If more than this share of the cells in the blocks are changing, the pattern is chaos or one big island.
const CHAOTIC_SHARE: f64 = 0.2;
/// A pattern is repetitive if it has more than this many blocks for each different one.
const REPETITIVE_COPIES: f64 = 1.5;
/// By chance, one sample may well have this many more busy blocks than another of the same cells.
const BUSY_BLOCKS_ERROR: f64 = 2.0;
/// By chance, one sample may well have this many more changing cells than another of the same cells.
const CHANGING_CELLS_ERROR: f64 = 100.0;
/// The number of tiles for each block that is not empty, counting the empty tiles beside it.
const TILES_PER_BLOCK: f64 = 1.8;

/// Estimates for the whole pattern, and the sample that they came from.
#[derive(Clone, Debug)]
pub(in crate::planner) struct CellStats {
    /// The bounding box of the live cells, if the grid is endless.
    pub bounds: Option<Rect>,
    /// The number of blocks that are not empty.
    pub blocks: f64,
    /// The number of different blocks among those.
    pub distinct_blocks: f64,
    /// The share of the pattern in which something happens that would keep a tile awake.
    pub busy_share: f64,
    /// The number of tiles that the tile engine would have.
    pub tiles: f64,
    /// The work of one pass of the tile engine, in whole tiles.
    pub awake_tiles: f64,
    /// The number of cells that are not the same two steps later.
    pub changing_cells: f64,
    /// The sampling error of `awake_tiles`: how much higher it would be if the sample had met a few more busy blocks.
    pub awake_tiles_error: f64,
    /// The sampling error of `changing_cells`.
    pub changing_cells_error: f64,
    /// A hash of the central square of each busy block of the sample.
    pub busy_squares: Vec<u64>,
    /// The sample: each layer of each block, as its four quadrants.
    pub squares: Vec<[LeafBitmap; 4]>,
}

impl CellStats {
    pub fn is_chaotic(&self) -> bool {
        self.changing_cells > CHAOTIC_SHARE * self.blocks * BLOCK_CELLS
    }

    pub fn is_repetitive(&self) -> bool {
        self.blocks > REPETITIVE_COPIES * self.distinct_blocks
    }

    /// Samples `cells`, which are at an `odd` or an even generation. The sample is drawn in the same way each time, so
    /// a difference between two results reflects a difference in the cells.
    pub fn of(cells: Cells, odd: bool, Setup { system, stepper, .. }: &Setup) -> Self {
        // Rules that are stepped as bytes are slower, so they get a smaller sample.
        let (size, layers) = (if stepper.is_circuit() { SAMPLE_BLOCKS } else { SAMPLE_BLOCKS / 4 }, cells.layers());
        let BlockSample { all, distinct, squares } = BlockSample::of(cells, size);
        let (drawn, mut kept, mut copies) = ((squares.len() / layers) as f64, 0.0, new_map::<u64, f64>());
        let (mut busy_squares, mut load, mut changing, mut centres, mut scratch) =
            (Vec::new(), 0.0, 0, Vec::new(), Scratch::default());
        for block in squares.chunks(layers).filter(|block| block.iter().any(|layer| *layer != [LeafBitmap::EMPTY; 4])) {
            let borrowed = Vec::from_iter(block.iter().map(<[_; 4]>::each_ref));
            centres.clear();
            for steps in [0, 2, sleeping_period(stepper) as usize] {
                stepper.step_layers(&borrowed, None, steps, odd, &mut scratch, &mut centres);
            }
            let [now, soon, later] = [0, 1, 2].map(|time| &centres[time * layers..][..layers]);
            let changes = |then: &[LeafBitmap]| -> [u32; SQUARE_SIDE] {
                std::array::from_fn(|y| {
                    now.iter().zip(then).fold(0, |any, (now, then)| any | (now.row(y) ^ then.row(y)))
                })
            };
            changing += changes(soon).iter().map(|row| row.count_ones()).sum::<u32>();
            if let Some(changed) = bounds_of(changes(later)) {
                busy_squares.push(hash_of(now));
                load += byte_grid_load(1, changed.grown(2 * stepper.range as i64).cell_count());
            }
            kept += 1.0;
            *copies.entry(hash_of(block)).or_default() += 1.0;
        }
        // The halves keep the estimate above zero, since the sample may have missed what there is.
        let blocks = all * (kept + 0.5) / (drawn + 0.5);
        let met = |times: f64| copies.values().filter(|&&count| count == times).count() as f64;
        let estimate = || copies.len() as f64 + kinds_missed([met(1.0), met(2.0)], kept, blocks);
        // Only the central quarter of each block has been seen. A tile with its halo is about three such squares, and
        // the fewer tiles are awake, the fewer of their rows are.
        let (squares_each, busy) = (4.0 * blocks / kept.max(1.0), busy_squares.len() as f64);
        let busy_share = |more: f64| 1.0 - (1.0 - ((busy + more + 0.5) / (kept + 0.5)).min(1.0)).powi(3);
        let tiles = if system.automaton.fills_empty_space() {
            system.topology.area().sides().iter().map(|&side| side as f64).product::<f64>() / TILE_CELLS as f64
        } else {
            TILES_PER_BLOCK * blocks
        };
        let awake_tiles = |more: f64| match stepper.is_circuit() {
            true => tiles * busy_share(more) * (0.5 + 0.5 * busy_share(more)),
            false => (load + (more + 0.05) * byte_grid_load(1, 0)) * squares_each + byte_grid_load(1, 0),
        };
        let unseen = (1.0 - 1.0 / squares_each).max(0.0);
        Self {
            bounds: system.topology.size().is_none().then(|| cells.bounds()).flatten(),
            blocks,
            distinct_blocks: distinct.unwrap_or_else(estimate).max(1.0),
            busy_share: busy_share(0.0),
            tiles,
            awake_tiles: awake_tiles(0.0),
            awake_tiles_error: awake_tiles(unseen * BUSY_BLOCKS_ERROR) - awake_tiles(0.0),
            changing_cells_error: unseen * CHANGING_CELLS_ERROR * squares_each,
            changing_cells: f64::from(changing) * squares_each,
            busy_squares,
            squares,
        }
    }
}

/// Returns the bounding box of the set bits in `rows`.
fn bounds_of(rows: [u32; SQUARE_SIDE]) -> Option<Rect64> {
    let (top, bottom) = (rows.iter().position(|&row| row != 0)?, rows.iter().rposition(|&row| row != 0)?);
    let any = rows.iter().fold(0, |any, row| any | row);
    Some(Rect64 {
        start: [any.trailing_zeros().into(), top as i64],
        end: [(any.ilog2() + 1).into(), bottom as i64 + 1],
    })
}

/// Blocks that are spread evenly over all those that may hold live cells.
struct BlockSample {
    /// The number of blocks that the sample was drawn from.
    all: f64,
    /// The number of different blocks in the whole pattern, if the cells' form tells. Only trees do.
    distinct: Option<f64>,
    /// Each layer of each block, as its four quadrants.
    squares: Vec<[LeafBitmap; 4]>,
}

impl BlockSample {
    /// Draws up to `size` blocks.
    fn of(cells: Cells, size: usize) -> Self {
        // Divides `0..count` into equal parts, and picks one number from each.
        let spread = |count: usize| {
            let parts = size.min(count);
            (0..parts).map(move |part| part * count / parts + hash_of(part) as usize % (count / parts))
        };
        let middle_block = |cells: Spans| cells.map(|cells| cells.start.midpoint(cells.end) & -(BLOCK_SIDE as i64));
        match cells.form {
            Form::Trees(store, layers @ [_]) => Self::of_trees::<NodeId>(store, layers, size),
            Form::Trees(store, layers) => Self::of_trees::<Layered>(store, layers, size),
            Form::Bitmaps(layers, _) => {
                let [across, down] = layers[0].sides().map(|side| (side / BLOCK_SIDE).max(1));
                let block = |at: usize| {
                    layers.iter().map(move |layer| LeafBitmap::quarters(&block_of(layer, [at % across, at / across])))
                };
                let [width, height] = layers[0].sides().map(|side| side as f64 / BLOCK_SIDE as f64);
                let squares = spread(across * down).flat_map(block).collect();
                Self { all: width.max(1.0) * height.max(1.0), distinct: None, squares }
            }
            Form::Tiles(tiles) => {
                let (count, mut occupied) = (tiles.occupied().count(), tiles.occupied().enumerate());
                let corner =
                    |at: usize| occupied.find(|&(number, _)| number == at).map(|(_, cells)| middle_block(cells));
                // Tiles are smaller than blocks, so two may lead to one block, which must not count as two copies.
                let corners = BTreeSet::from_iter(spread(count).filter_map(corner));
                let block =
                    |corner| (0..tiles.layers()).map(move |layer| LeafBitmap::quarters(&tiles.read(layer, corner)));
                let all = ((count * TILE_CELLS) as f64 / BLOCK_CELLS).max(corners.len() as f64);
                Self { all, distinct: None, squares: corners.into_iter().flat_map(block).collect() }
            }
        }
    }

    fn of_trees<S: SquareId>(store: &Store, layers: &[Tree], size: usize) -> Self {
        let found = store.sample_blocks::<S>(layers, size);
        let squares = |block: &[S; 4], layer: usize| block.each_ref().map(|leaves| *store.square(leaves.ids()[layer]));
        let squares = found.sample.iter().flat_map(|block| (0..layers.len()).map(move |layer| squares(block, layer)));
        Self { all: found.count, distinct: Some(found.distinct as f64), squares: squares.collect() }
    }
}

/// Estimates how many different blocks a sample of `kept` out of `all` has missed, from the numbers that it met exactly
/// `once` and `twice`. This is Chao and Lin's estimator, except that the first three pairs are put down to chance.
fn kinds_missed([once, twice]: [f64; 2], kept: f64, all: f64) -> f64 {
    if kept == 0.0 {
        return all;
    }
    if once == 0.0 || all <= kept {
        return 0.0;
    }
    once * once / (2.0 * (twice - 3.0).max(0.0) + once * kept / (all - kept))
}

/// Returns the block of `bitmap` at `place`, which is counted in blocks. A bitmap that is smaller than a block is
/// repeated to fill one.
fn block_of(bitmap: &Bitmap, place: [usize; 2]) -> Block {
    let [x, y] = place.map(|at| (at * BLOCK_SIDE) as i64);
    if bitmap.width().min(bitmap.height()) < BLOCK_SIDE {
        bitmap.wrapped_copy([x, y], Bitmap::new_unclaimed([BLOCK_SIDE; 2])).block([0, 0])
    } else {
        bitmap.block([x, y])
    }
}
