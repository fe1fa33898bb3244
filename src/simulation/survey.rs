//! A quick look at a bitmap, for what Hashlife and islands would make of it.

use crate::grid::Grid;
use crate::kernel::{Kernel, PlainStepper};

/// A tile is one word wide and this many rows tall: two of Hashlife's leaves.
const TILE_ROWS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    /// Different tiles: Hashlife pays for each once.
    pub tiles: usize,
    /// Different tiles that are not the same two steps later: Hashlife may pay for each again and again.
    pub restless_tiles: usize,
    /// Cells that are not the same two steps later.
    pub restless_cells: u64,
}

impl Survey {
    pub fn of(grid: &Grid, kernel: Kernel) -> Self {
        let (mut stepper, stride) = (PlainStepper::new(kernel), grid.stride());
        let (mut tiles, mut restless_cells) = (Vec::new(), 0);
        // One row of tiles at a time, with the two rows on either side that its next two steps depend on.
        let blank = || Grid::new(grid.width(), TILE_ROWS + 4);
        let (mut strip, mut next, mut later) = (blank(), blank(), blank());
        for top in (0..grid.height()).step_by(TILE_ROWS) {
            for y in 0..strip.height() {
                strip.row_mut(y).copy_from_slice(grid.row((top + y + 2 * grid.height() - 2) % grid.height()));
            }
            stepper.step(&strip, &mut next);
            stepper.step(&next, &mut later);
            let first = tiles.len();
            tiles.resize(first + stride, (0u64, false));
            for y in (2..TILE_ROWS + 2).take(grid.height() - top) {
                for ((hash, restless), (now, later)) in
                    tiles[first..].iter_mut().zip(strip.row(y).iter().zip(later.row(y)))
                {
                    *hash = (hash.rotate_left(23) ^ now).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                    if now != later {
                        *restless = true;
                        restless_cells += u64::from((now ^ later).count_ones());
                    }
                }
            }
        }
        tiles.sort_unstable();
        tiles.dedup();
        Self {
            tiles: tiles.len(),
            restless_tiles: tiles.iter().filter(|(_, restless)| *restless).count(),
            restless_cells,
        }
    }
}
