//! A torus in tiles that sleep, for a soup that has mostly settled.
//!
//! A pass is six steps. If a pass leaves a tile and its halo as they were, the next one would too, so the tile sleeps
//! until a neighbour's change reaches it. Passes alternate between two copies of the cells. A tile that changes is
//! always stepped again, so by the time it sleeps both copies hold the same.

use super::weave::Split;
use crate::kernel::Kernel;
use crate::kernel::tile::{Change, ColumnPass, HALO, LONGEST_SIDE, RowMasks};
use crate::model::grid::{Grid, low_bits, set_bits};
use crate::workers::Workers;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) const PASS: u64 = HALO as u64;
/// Columns are filled this many at a time, so that they share the cache lines of each row.
const COLUMNS_PER_GROUP: usize = 16;
/// With fewer tiles each, threads spend longer meeting than they save.
const TILES_PER_THREAD: usize = 100;

#[derive(Debug)]
pub(super) struct Tiles {
    /// The present cells, in the columns that `kernel::tile` describes.
    cells: Vec<Vec<u64>>,
    columns: Vec<Column>,
    /// The columns that have a tile awake.
    busy: Vec<usize>,
    widths: Split,
    heights: Split,
    rows: usize,
    /// For a long tile and for a short one.
    masks: [RowMasks; 2],
    awake: usize,
    /// The column in which the last comparison failed, and where the next will probably fail.
    differing: AtomicUsize,
    kernel: Kernel,
    workers: Workers,
}

#[derive(Debug)]
struct Column {
    spare: Vec<u64>,
    /// One bit for each tile.
    awake: Vec<u64>,
    is_busy: bool,
    changes: Vec<Change>,
}

impl Tiles {
    /// Each tile must be able to supply its neighbours' halos.
    pub fn fit(grid: &Grid) -> bool {
        grid.width().min(grid.height()) >= HALO
    }

    pub fn new(grid: &Grid, kernel: Kernel, workers: &Workers) -> Self {
        let [count, rows] = [grid.width(), grid.height()].map(|side| side.div_ceil(LONGEST_SIDE));
        let (widths, heights) = (Split::new(grid.width(), count), Split::new(grid.height(), rows));
        let mut cells = vec![Vec::new(); count];
        let mut groups: Vec<_> = cells.chunks_mut(COLUMNS_PER_GROUP).collect();
        workers.for_each(&mut groups, |group, columns| {
            columns.fill(vec![0; grid.height() + 64]);
            for y in 0..grid.height() {
                for (x, words) in (group * COLUMNS_PER_GROUP..).zip(columns.iter_mut()) {
                    words[HALO + y] =
                        (grid.bits(widths.start(x) as i64, y as i64) & low_bits(widths.length(x))) << HALO;
                }
            }
            columns.iter_mut().for_each(|words| fill_ghosts(words));
        });
        let column = |words: &Vec<u64>| {
            let awake = (0..rows).step_by(64).map(|first| low_bits((rows - first).min(64))).collect();
            Column { spare: vec![0; words.len()], awake, is_busy: true, changes: Vec::new() }
        };
        Self {
            columns: cells.iter().map(column).collect(),
            cells,
            busy: (0..count).collect(),
            widths,
            heights,
            rows,
            masks: [heights.longest, heights.longest - 1].map(RowMasks::new),
            awake: count * rows,
            differing: AtomicUsize::new(0),
            kernel,
            workers: workers.clone(),
        }
    }

    /// The cells that the next pass will step.
    pub fn awake_cells(&self) -> u64 {
        (self.awake * LONGEST_SIDE * LONGEST_SIDE) as u64
    }

    pub fn threads(&self) -> usize {
        self.workers.count(self.awake / TILES_PER_THREAD)
    }

    pub fn pass(&mut self) {
        let (is_parallel, count) = (self.threads() > 1, self.cells.len());
        let step = |x: usize, Column { spare, awake, is_busy, changes }: &mut Column| {
            if !std::mem::take(is_busy) {
                return;
            }
            let (west, east) = ((x + count - 1) % count, (x + 1) % count);
            let tiles = (0..)
                .step_by(64)
                .zip(awake)
                .flat_map(|(first, bits)| set_bits(std::mem::take(bits)).map(move |bit| first + bit));
            self.kernel.step_tiles(ColumnPass {
                from: [west, x, east].map(|x| &self.cells[x][..]),
                widths: [west, x].map(|x| self.widths.length(x)),
                tiles: tiles
                    .map(|y| (y, self.heights.start(y), &self.masks[usize::from(y >= self.heights.long_parts)])),
                to: spare,
                changes,
            });
            fill_ghosts(spare);
        };
        if is_parallel {
            self.workers.for_each(&mut self.columns, step);
        } else {
            self.busy.iter().for_each(|&x| step(x, &mut self.columns[x]));
        }
        self.awake = 0;
        for x in std::mem::take(&mut self.busy) {
            std::mem::swap(&mut self.cells[x], &mut self.columns[x].spare);
            let mut changes = std::mem::take(&mut self.columns[x].changes);
            changes.drain(..).for_each(|change| self.wake_around(x, change));
            self.columns[x].changes = changes;
        }
    }

    fn wake_around(&mut self, x: usize, Change { tile, reaches: [across, down] }: Change) {
        let around = |at: usize, count: usize, [before, after]: [bool; 2]| {
            let (previous, next) = (at.checked_sub(1).unwrap_or(count - 1), if at + 1 < count { at + 1 } else { 0 });
            [if before { previous } else { at }, at, if after { next } else { at }]
        };
        let rows = around(tile, self.rows, down);
        for x in around(x, self.cells.len(), across) {
            let column = &mut self.columns[x];
            if !std::mem::replace(&mut column.is_busy, true) {
                self.busy.push(x);
            }
            for y in rows {
                self.awake += (!column.awake[y / 64] >> (y % 64) & 1) as usize;
                column.awake[y / 64] |= 1 << (y % 64);
            }
        }
    }

    pub fn cells(&self) -> &[Vec<u64>] {
        &self.cells
    }

    /// Most columns are still, so the search for a difference starts where the last one ended.
    pub fn matches(&self, saved: &[Vec<u64>]) -> bool {
        let start = self.differing.load(Ordering::Relaxed);
        let differing = (start..saved.len()).chain(0..start).find(|&x| self.cells[x] != saved[x]);
        differing.inspect(|&x| self.differing.store(x, Ordering::Relaxed)).is_none()
    }

    pub fn write(&self, grid: &mut Grid) {
        grid.words_mut().fill(0);
        // A few rows at a time, so that they stay in the cache while each column visits them.
        for top in (0..grid.height()).step_by(64) {
            for (x, words) in self.cells.iter().enumerate() {
                for y in top..grid.height().min(top + 64) {
                    grid.flip_bits(self.widths.start(x) as i64, y as i64, words[HALO + y] >> HALO);
                }
            }
        }
    }
}

fn fill_ghosts(column: &mut [u64]) {
    let height = column.len() - 64;
    column.copy_within(height..height + HALO, 0);
    column.copy_within(HALO..2 * HALO, HALO + height);
}

#[test]
fn sleeping_changes_nothing_as_a_soup_settles() {
    use crate::kernel::Isa;
    use crate::model::rule::{Counts, Neighbourhood, Rule};
    use crate::naive::{self, Board};

    let cases = [
        ([2, 3, 3], 161, 107, 300),
        ([2, 3, 3], 6, 330, 60),
        ([2, 3, 3], 53, 52, 90),
        ([2, 3, 0], 104, 59, 60),
        ([4, 8, 4], 1300, 470, 3),
    ];
    for (abc @ [a, b, c], width, height, passes) in cases {
        let start = Board::soup(width, height, 1);
        let (rule, workers) = (Rule::totalistic(Neighbourhood::Moore, Counts::contest(a, b, c)), Workers::new(None));
        let expected = Grid::of_board(&start.after(passes * PASS, &naive::contest_rule(abc)));
        for isa in Isa::available() {
            let mut grid = Grid::of_board(&start);
            let mut tiles = Tiles::new(&grid, Kernel::new(&rule, isa), &workers);
            workers.enter(2, || (0..passes).for_each(|_| tiles.pass()));
            tiles.write(&mut grid);
            assert!(grid == expected, "{abc:?} on {width} x {height} with {isa:?}");
            assert!(width != 161 || tiles.awake < 12, "no tile has fallen asleep");
        }
    }
}
