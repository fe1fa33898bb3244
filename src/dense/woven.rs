//! A torus in the woven layout, cut into one band for each thread.
//!
//! The layout wants long rows, so a narrow torus is transposed. It needs more than 64 columns and at least 16 rows,
//! so a tiny torus is repeated, which changes nothing about how it evolves.

use super::band::{Band, Edges};
use super::weave::{Split, transposed};
use crate::kernel::{Isa, LANES, Lanes, Sweeper};
use crate::model::grid::Grid;
use crate::model::rule::Rule;
use crate::workers::Workers;

const FEWEST_COLUMNS: usize = 65;
const FEWEST_ROWS: usize = 2 * LANES;
/// With fewer cells each, threads spend longer meeting than they save.
const CELLS_PER_THREAD: u64 = 400_000;
/// Steps in a pass. Deeper passes visit memory and meet other threads less often, but their halos repeat more work.
const DEPTHS: [usize; 8] = [1, 2, 3, 4, 6, 12, 20, 30];
/// Rows of a strip for each step of a pass: the halos add about one part in this many.
const ROWS_PER_STEP: usize = 16;

#[derive(Debug)]
pub(super) struct Woven {
    /// Each band, with the edges that it has published since the last pass began.
    bands: Vec<(Band, Edges)>,
    /// The edges that the next pass reads.
    edges: Vec<Edges>,
    depth: usize,
    is_transposed: bool,
    /// Columns and rows, after transposing and repeating.
    size: (usize, usize),
    sweeper: Sweeper,
    isa: Isa,
    workers: Workers,
}

pub(super) fn threads(cells: u64, workers: &Workers) -> usize {
    workers.count((cells / CELLS_PER_THREAD) as usize)
}

fn repeated(width: usize, height: usize) -> (usize, usize) {
    (FEWEST_COLUMNS.next_multiple_of(width), FEWEST_ROWS.next_multiple_of(height))
}

/// Roughly the vectors handled in a step, ghosts and halos included.
fn cost((width, height): (usize, usize), threads: usize) -> usize {
    (width.div_ceil(64) + 2) * (height.div_ceil(LANES * threads).max(2) + threads.min(2))
}

impl Woven {
    pub fn new(grid: &Grid, rule: &Rule, isa: Isa, workers: &Workers) -> Self {
        let threads = threads(grid.width() as u64 * grid.height() as u64, workers);
        let (upright, on_its_side) = (repeated(grid.width(), grid.height()), repeated(grid.height(), grid.width()));
        let is_transposed = cost(on_its_side, threads) * 10 < cost(upright, threads) * 9;
        let (size, rule) = if is_transposed { (on_its_side, rule.transposed()) } else { (upright, *rule) };
        let turned = is_transposed.then(|| transposed(grid, isa));
        let grid = turned.as_ref().unwrap_or(grid);
        let tiled = (size != (grid.width(), grid.height())).then(|| grid.window(0, 0, size.0, size.1));
        let grid = tiled.as_ref().unwrap_or(grid);

        let count = threads.min(size.1 / FEWEST_ROWS);
        let strip_rows = size.1 / count / LANES;
        let wanted = (strip_rows / ROWS_PER_STEP).max(if count > 1 { 4 } else { 1 }).min(strip_rows - 1);
        let depth = DEPTHS.into_iter().rfind(|&depth| depth <= wanted).unwrap_or(1);
        let spans = Split::new(size.1, count);
        let band = |index| (Band::new(spans.start(index)..spans.start(index + 1), size.0, depth), Edges::default());
        let mut bands: Vec<_> = (0..count).map(band).collect();
        workers.for_each(&mut bands, |_, (band, edges)| {
            band.weave(grid, isa);
            band.publish(depth, edges);
        });
        let (edges, sweeper) = (vec![Edges::default(); count], Sweeper::new(&rule, isa));
        Self { bands, edges, depth, is_transposed, size, sweeper, isa, workers: workers.clone() }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The cells, in pieces whose shapes never change.
    pub fn parts(&self) -> impl Iterator<Item = &[Lanes]> {
        self.bands.iter().map(|(band, _)| band.cells())
    }

    pub fn advance(&mut self, mut steps: u64) {
        while steps > 0 {
            let pass = steps.min(self.depth as u64);
            self.pass(pass as usize);
            steps -= pass;
        }
    }

    fn pass(&mut self, steps: usize) {
        if let [(band, _)] = &mut self.bands[..] {
            return band.pass(steps, None, &self.sweeper, self.isa);
        }
        self.bands.iter_mut().zip(&mut self.edges).for_each(|((_, published), read)| std::mem::swap(published, read));
        let (edges, count) = (&self.edges, self.edges.len());
        self.workers.for_each(&mut self.bands, |index, (band, published)| {
            let neighbours = [&edges[(index + count - 1) % count], &edges[(index + 1) % count]];
            band.pass(steps, Some(neighbours), &self.sweeper, self.isa);
            band.publish(self.depth, published);
        });
    }

    /// Overwrites the grid that this was made from with the cells as they are now.
    pub fn unweave(&self, grid: &mut Grid) {
        let fill = |grid: &mut Grid| {
            self.bands.iter().for_each(|(band, _)| band.unweave(grid, self.isa));
            grid.clear_padding();
        };
        if !self.is_transposed && self.size == (grid.width(), grid.height()) {
            return fill(grid);
        }
        let mut whole = Grid::new(self.size.0, self.size.1);
        fill(&mut whole);
        if self.is_transposed {
            whole = transposed(&whole, self.isa);
        }
        *grid = whole.window(0, 0, grid.width(), grid.height());
    }
}
