//! A quick look at a bitmap, for what the other ways of advancing would make of it.

use crate::kernel::{Kernel, PlainStepper};
use crate::model::grid::Grid;
use crate::quadtree::new_map;

/// A tile is one word wide and this many rows tall: two of Hashlife's leaves.
const TILE_ROWS: usize = 32;
/// About this many tiles are stepped, in whole rows, to stand for them all.
const SAMPLE_TILES: usize = 400;
const FEWEST_SAMPLE_ROWS: usize = 6;

/// *Restless* means not the same two steps later. The restless figures are estimates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    /// Different tiles: Hashlife pays for each once.
    pub tiles: f64,
    /// Different tiles that are restless: Hashlife may pay for each again and again.
    pub restless_tiles: f64,
    /// What a step would cost if settled tiles slept, as a share of a woven step.
    pub tiles_cost: f64,
    pub restless_cells: f64,
}

impl Survey {
    pub fn of(grid: &Grid, kernel: Kernel) -> Self {
        let (mut stepper, stride, height) = (PlainStepper::new(kernel.clone()), grid.stride(), grid.height());
        let spacing = (height / TILE_ROWS / (SAMPLE_TILES / stride).max(FEWEST_SAMPLE_ROWS)).max(1);
        // Each tile's hash, and whether it is restless if it has been sampled.
        let (mut tiles, mut hashes) = (new_map::<u64, Option<bool>>(), vec![0u64; stride]);
        let (mut sampled, mut restless_area, mut restless_cells) = (0, 0, 0);
        // One row of tiles, with the two rows on either side that its next two steps depend on.
        let [mut strip, mut next, mut later] = [(); 3].map(|()| Grid::new(grid.width(), TILE_ROWS + 4));
        for (row, top) in (0..height).step_by(TILE_ROWS).enumerate() {
            let rows = TILE_ROWS.min(height - top);
            hashes.fill(0);
            for y in top..top + rows {
                let mix = |hash: u64| hash.rotate_left(23).wrapping_add(hash << 9);
                hashes.iter_mut().zip(grid.row(y)).for_each(|(hash, word)| *hash = mix(*hash) ^ word);
            }
            if row % spacing != spacing / 2 {
                hashes.iter().for_each(|&hash| _ = tiles.entry(hash).or_default());
                continue;
            }
            (0..strip.height())
                .for_each(|y| strip.row_mut(y).copy_from_slice(grid.row((top + y + 2 * height - 2) % height)));
            stepper.step(&strip, &mut next);
            stepper.step(&next, &mut later);
            for (word, &hash) in hashes.iter().enumerate() {
                let changed: u32 = (2..rows + 2).map(|y| (strip.row(y)[word] ^ later.row(y)[word]).count_ones()).sum();
                (sampled, restless_area, restless_cells) =
                    (sampled + 1, restless_area + usize::from(changed > 0), restless_cells + u64::from(changed));
                tiles.insert(hash, Some(changed > 0));
            }
        }
        let count = |wanted: fn(&Option<bool>) -> bool| tiles.values().filter(|&known| wanted(known)).count() as f64;
        Self {
            tiles: tiles.len() as f64,
            restless_tiles: tiles.len() as f64 * count(|&known| known == Some(true)) / count(Option::is_some),
            tiles_cost: restless_area as f64 / sampled as f64 * kernel.tile_overhead(),
            restless_cells: restless_cells as f64 * (stride * height.div_ceil(TILE_ROWS)) as f64 / sampled as f64,
        }
    }
}
