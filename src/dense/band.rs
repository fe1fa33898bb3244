//! One thread's share of a woven torus.
//!
//! A band of rows is cut into eight strips, one in each lane, so a vector is full however narrow the grid is. A short
//! strip ends with a copy of the next strip's first row. Before a pass of d steps, each strip gets a halo of d rows
//! from the strips above and below it. The pass leaves the strips d rows nearer the top of the buffer.

use super::weave::{Split, Unweave, Weave};
use crate::kernel::{Isa, LANES, Lanes, Sweep, Sweeper, Task, Vector};
use crate::model::grid::{Grid, low_bits};
use std::ops::Range;

/// Vectors that stay in the first-level cache from one step to the next.
const BLOCK_VECTORS: usize = 352;
/// Each step of a block reads two rows more than it writes, which this many rows make up for.
const FEWEST_BLOCK_ROWS: usize = 4;
/// Passes between moves of the strips back down the buffer: more cost less copying, and more cache.
const PASSES_PER_MOVE: usize = 4;

#[derive(Debug)]
pub(super) struct Band {
    /// The rows of the torus that the band holds: at least 16.
    span: Range<usize>,
    width: usize,
    strips: Split,
    /// All ones in the lanes whose strips are long.
    long_strips: Lanes,
    long_runs: u64,
    /// Vectors in a row.
    stride: usize,
    buffer: Vec<Lanes>,
    /// The buffer row where the strips start now.
    top: usize,
    /// The lowest value of `top` that leaves room for a halo below.
    home: usize,
}

/// A band's first and last rows, for its neighbours' halos.
#[derive(Clone, Debug, Default)]
pub(super) struct Edges {
    first: Vec<u64>,
    last: Vec<u64>,
}

impl Band {
    /// `depth` is the most steps in a pass, and no more than the rows of a short strip.
    pub fn new(span: Range<usize>, width: usize, depth: usize) -> Self {
        let (strips, runs) = (Split::new(span.len(), LANES), Split::new(width, 64));
        let long_strips = Lanes(std::array::from_fn(|lane| u64::from(lane < strips.long_parts).wrapping_neg()));
        let (stride, home) = (runs.longest + 2, (PASSES_PER_MOVE * depth).max(BLOCK_VECTORS / 4 / (runs.longest + 2)));
        let mut buffer = Vec::new();
        crate::os::reserve_present(&mut buffer, (home + strips.longest + depth) * stride);
        Self { span, width, strips, long_strips, long_runs: low_bits(runs.long_parts), stride, buffer, top: home, home }
    }

    fn rows(&self, rows: Range<usize>) -> Range<usize> {
        rows.start * self.stride..rows.end * self.stride
    }

    pub fn cells(&self) -> &[Lanes] {
        &self.buffer[self.rows(self.top..self.top + self.strips.longest)]
    }

    /// The row of the torus at row `y` of a lane's strip.
    fn torus_row(&self, lane: usize, y: usize) -> usize {
        self.span.start + self.strips.start(lane) + y
    }

    pub fn weave(&mut self, grid: &Grid, isa: Isa) {
        self.buffer.resize(self.buffer.capacity(), Lanes::default());
        let scratch = &mut Vec::new();
        for y in 0..self.strips.longest {
            let rows = std::array::from_fn(|lane| grid.row(self.torus_row(lane, y) % grid.height()));
            let woven = self.rows(self.top + y..self.top + y + 1);
            isa.run(Weave { rows, width: self.width, woven: &mut self.buffer[woven], scratch });
        }
    }

    /// Writes the band's rows, perhaps with stray bits in their padding.
    pub fn unweave(&self, grid: &mut Grid, isa: Isa) {
        let mut plain = Vec::new();
        for (y, woven) in self.cells().chunks_exact(self.stride).enumerate() {
            isa.run(Unweave { woven, width: self.width, plain: &mut plain });
            for lane in (0..LANES).filter(|&lane| y < self.strips.length(lane)) {
                let row = grid.row_mut(self.torus_row(lane, y));
                row.iter_mut().zip(&plain).for_each(|(word, vector)| *word = vector.0[lane]);
            }
        }
    }

    pub fn publish(&self, depth: usize, edges: &mut Edges) {
        let end = self.top + self.strips.length(LANES - 1);
        edges.first.clear();
        edges.first.extend(self.buffer[self.rows(self.top..self.top + depth + 1)].iter().map(|vector| vector.0[0]));
        edges.last.clear();
        edges.last.extend(self.buffer[self.rows(end - depth..end)].iter().map(|vector| vector.0[LANES - 1]));
    }

    /// Takes `steps` steps, given the edges of the bands above and below. A band without any is the whole torus.
    pub fn pass(&mut self, steps: usize, neighbours: Option<[&Edges; 2]>, sweeper: &Sweeper, isa: Isa) {
        let height = self.strips.longest;
        if self.top < steps {
            let cells = self.rows(self.top..self.top + height);
            self.buffer.copy_within(cells, self.home * self.stride);
            self.top = self.home;
        }
        let with_halos = self.rows(self.top - steps..self.top + height + steps);
        let (rows, stride, halo) = (&mut self.buffer[with_halos], self.stride, steps * self.stride);
        isa.run(WrapStrips { rows, stride, halo, long_strips: &self.long_strips });
        if let Some([above, below]) = neighbours {
            let copied_row = if self.strips.long_parts < LANES { stride } else { 0 };
            let lower_halo = rows.len() - halo;
            let from_above = &above.last[above.last.len() - halo..];
            rows.iter_mut().zip(from_above).for_each(|(vector, &word)| vector.0[0] = word);
            let from_below = &below.first[copied_row..];
            rows[lower_halo..].iter_mut().zip(from_below).for_each(|(vector, &word)| vector.0[LANES - 1] = word);
        }
        let block_rows = if steps == 1 { height } else { (BLOCK_VECTORS / stride).max(FEWEST_BLOCK_ROWS) };
        sweeper.run(Sweep { rows, stride, long_runs: self.long_runs, steps, block_rows });
        self.top -= steps;
    }
}

/// Fills each strip's halos from the strips in the lanes beside it, the last lane lying above the first.
struct WrapStrips<'a> {
    rows: &'a mut [Lanes],
    stride: usize,
    /// Vectors in each halo.
    halo: usize,
    long_strips: &'a Lanes,
}

impl Task for WrapStrips<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (above, rest) = self.rows.split_at_mut(self.halo);
        let (cells, below) = rest.split_at_mut(rest.len() - self.halo);
        let (long, tail) = (self.long_strips.get::<V>(), cells.len() - self.halo);
        for ((halo, if_long), if_short) in above.iter_mut().zip(&cells[tail..]).zip(&cells[tail - self.stride..]) {
            halo.set(long.select(if_long.get(), if_short.get()).previous_lanes());
        }
        let follows_long = long.previous_lanes();
        for ((halo, if_long), if_short) in below.iter_mut().zip(&*cells).zip(&cells[self.stride..]) {
            halo.set(follows_long.select(if_long.get(), if_short.get()).next_lanes());
        }
    }
}
