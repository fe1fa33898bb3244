//! A quick look at the cells, in any form, for what each engine would make of them.
//!
//! A sample of the blocks that are not empty is stepped. The figures are estimates.

use super::Setup;
use super::cells::{Cells, Form};
use crate::hash::{digest, new_map};
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::grid::{BLOCK_SIDE, Block, Grid};
use crate::model::topology::{Rect, Topology};

/// More blocks give surer figures, and take longer.
const SAMPLE: usize = 96;
/// A tile sleeps if it is the same after this many steps.
const SLEEPING_PERIOD: u32 = 12;
/// With more of their cells restless than this, blocks are chaos: they make one big island, and seldom recur.
const MOST_RESTLESS: f64 = 0.2;
/// A tile with its halo, like a block, is as likely to hold something restless as this many squares are.
const SQUARES_PER_TILE: f64 = 3.0;
/// Cells are settling by themselves while they have under this share of the activity of a third of the run ago.
const SETTLING: f64 = 0.9;

#[derive(Clone, Debug)]
pub(super) struct Survey {
    /// The box of the live cells, if they are on the endless plane.
    pub bounds: Option<Rect>,
    /// Blocks that are not empty, and how many different ones there are.
    pub blocks: f64,
    pub distinct_blocks: f64,
    /// The share of them that would keep a tile awake.
    pub awake_share: f64,
    /// The share of their cells that are not the same two steps later.
    pub restless_share: f64,
    /// The tiles that there are, and those awake, if the tile engine has the cells and knows.
    pub tiles: Option<[f64; 2]>,
}

impl Survey {
    pub fn is_chaos(&self) -> bool {
        self.restless_share > MOST_RESTLESS
    }

    /// The sample is the same each time, so that a difference between two surveys is one in the cells.
    pub fn of(cells: Cells, odd: bool, setup: &Setup) -> Self {
        // One from each of some equal parts.
        let spread = |count: usize| {
            let parts = SAMPLE.min(count);
            (0..parts).map(move |part| part * count / parts + digest(part) as usize % (count / parts))
        };
        let (mut distinct, mut tiles_known) = (None, None);
        let (all, mut sample): (f64, Vec<[Square; 4]>) = match cells.form {
            Form::Trees(store, layers) => {
                let found = store.sample_blocks(layers[0], SAMPLE);
                distinct = Some(found.distinct as f64);
                (found.count, found.sample)
            }
            Form::Bitmaps(layers, _) => {
                let [across, down] = layers[0].sides().map(|side| (side / BLOCK_SIDE).max(1));
                let block = |at: usize| Square::quarters(&block_of(&layers[0], [at % across, at / across]));
                let [width, height] = layers[0].sides().map(|side| side as f64 / BLOCK_SIDE as f64);
                (width.max(1.0) * height.max(1.0), spread(across * down).map(block).collect())
            }
            Form::Tiles(tiles) => {
                let corners: Vec<_> = tiles
                    .occupied()
                    .map(|cells| cells.map(|cells| cells.start.midpoint(cells.end) & -(BLOCK_SIDE as i64)))
                    .collect();
                tiles_known = tiles.activity().map(|awake| [tiles.len() as f64, awake]);
                (
                    0.7 * corners.len() as f64,
                    spread(corners.len()).map(|at| Square::quarters(&tiles.read(corners[at]))).collect(),
                )
            }
        };
        let drawn = sample.len() as f64;
        sample.retain(|block| *block != [Square::EMPTY; 4]);
        // What a sample has missed may be there all the same.
        let (kept, blocks) = (sample.len() as f64, all * (sample.len() as f64 + 0.5) / (drawn + 0.5));
        let (mut stirred, mut restless, mut copies) = (0.5, 0, new_map::<u64, f64>());
        for block in &sample {
            let [now, soon, later] =
                [0, 2, SLEEPING_PERIOD].map(|steps| setup.kernel.step_block(block.each_ref(), None, steps, odd));
            stirred += f64::from(now != later);
            restless += (0..SQUARE_SIDE).map(|y| (now.row(y) ^ soon.row(y)).count_ones()).sum::<u32>();
            *copies.entry(digest(block)).or_default() += 1.0;
        }
        // Blocks met only once stand for those not met at all.
        let unseen_share = copies.values().filter(|&&count| count == 1.0).count() as f64 / kept.max(1.0);
        Self {
            bounds: (setup.system.topology == Topology::Plane).then(|| cells.bounds()).flatten(),
            blocks,
            distinct_blocks: distinct.unwrap_or(copies.len() as f64 + unseen_share * (blocks - kept).max(0.0)).max(1.0),
            awake_share: 1.0 - (1.0 - stirred / (kept + 0.5)).powf(SQUARES_PER_TILE),
            restless_share: f64::from(restless) / (kept.max(1.0) * SQUARE_SIDE.pow(2) as f64),
            tiles: tiles_known,
        }
    }
}

/// What the surveys of one run say together.
#[derive(Debug, Default)]
pub(super) struct Trend {
    /// The steps taken before each, and the activity that it found: by its sample, and by the tiles awake.
    activities: Vec<(f64, [f64; 2])>,
    pub is_settling: bool,
    pub is_chaos: bool,
}

impl Trend {
    pub fn is_blank(&self) -> bool {
        self.activities.is_empty()
    }

    pub fn note(&mut self, steps: f64, survey: &Survey) {
        let now = [survey.restless_share * survey.blocks, survey.tiles.map_or(f64::NAN, |[_, awake]| awake)];
        let earlier = self.activities.iter().rfind(|&&(then, _)| then <= steps / 1.5).or(self.activities.first());
        // The tile engine's own count is the surer, but cannot be compared with a sample's.
        let change = |(_, then): &(f64, [f64; 2])| {
            Some(now[1] / then[1]).filter(|ratio| ratio.is_finite()).unwrap_or(now[0] / then[0])
        };
        (self.is_settling, self.is_chaos) =
            (earlier.is_some_and(|earlier| change(earlier) < SETTLING), survey.is_chaos());
        self.activities.push((steps, now));
    }
}

/// A bitmap that is smaller than a block is repeated.
fn block_of(grid: &Grid, place: [usize; 2]) -> Block {
    let [x, y] = place.map(|at| (at * BLOCK_SIDE) as i64);
    if grid.width().min(grid.height()) < BLOCK_SIDE {
        grid.window(x, y, BLOCK_SIDE, BLOCK_SIDE).block([0, 0])
    } else {
        grid.block([x, y])
    }
}
