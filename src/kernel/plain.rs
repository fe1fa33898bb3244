//! One step of a plain [`Grid`]. It needs no change of layout, so it wins when few steps are wanted.
//!
//! A strip of rows is copied three times: shifted one cell east, not at all, and one cell west. The three cells of
//! each line are then at the same bit of three words.

use super::Kernel;
use super::isa::Task;
use super::slide::{Lines, Slide, shared};
use super::vector::{LANES, Vector};
use crate::error::Result;
use crate::memory::{Budget, Buffer};
use crate::model::grid::{Grid, low_bits};
use crate::model::topology::Edges;

/// Words in a strip: its copies should fit in the first-level cache.
const STRIP_WORDS: usize = 768;
/// The rows above and below a strip are copied too, which this many rows make up for.
const FEWEST_STRIP_ROWS: usize = 12;

#[derive(Debug)]
pub(crate) struct PlainStepper {
    /// Each cell's west neighbour, the cell itself, its east neighbour, and what it becomes.
    copies: Buffer<u64>,
}

/// The rows of a strip, and the words from one of its copies to the next, if there are so many rows to step.
fn strip_of(stride: usize, rows: usize) -> (usize, usize) {
    let rows = (STRIP_WORDS / stride).max(FEWEST_STRIP_ROWS).min(rows);
    (rows, ((rows + 2) * stride).next_multiple_of(LANES) + LANES)
}

impl PlainStepper {
    /// For up to so many rows of a width at a time.
    pub fn new(sides: [usize; 2], budget: &Budget) -> Result<Self> {
        Ok(Self { copies: Buffer::filled(Self::bytes_for(sides) as usize / size_of::<u64>(), 0, budget)? })
    }

    pub fn bytes_for([width, rows]: [usize; 2]) -> u64 {
        let (stride, (rows, gap)) = (width.div_ceil(64), strip_of(width.div_ceil(64), rows));
        ((3 * gap + rows * stride + 3 * LANES) * size_of::<u64>()) as u64
    }

    /// Writes the generation after `from`, which is odd or even, to `to`: whole rows, from row `top` on.
    pub fn step(&mut self, kernel: &Kernel, from: &Grid, edges: Edges, odd: bool, top: usize, to: &mut [u64]) {
        kernel.isa.run(Step { copies: &mut self.copies, kernel, from, edges, odd, top, to });
    }
}

struct Step<'a> {
    copies: &'a mut [u64],
    kernel: &'a Kernel,
    from: &'a Grid,
    edges: Edges,
    odd: bool,
    top: usize,
    to: &'a mut [u64],
}

impl Task for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { copies, kernel, from, edges, odd, top, to } = self;
        let (stride, used) = (from.stride(), low_bits((from.width() - 1) % 64 + 1));
        let (strip_rows, gap) = strip_of(stride, to.len() / stride);
        let misalignment = copies.as_ptr().addr() / 8 % LANES;
        let (copies, next) = copies[LANES - misalignment..].split_at_mut(3 * gap);
        for (strip, out) in to.chunks_mut(strip_rows * stride).enumerate() {
            let count = out.len() / stride;
            copy_strip(from, edges, top + strip * strip_rows, count, copies);
            let slide = Slide { from: shared(copies), to: shared(next), gap, pitch: stride, count, width: stride };
            kernel.routine(Lines::Apart, odd).run(slide);
            out.copy_from_slice(&next[..out.len()]);
            for row in out.chunks_exact_mut(stride) {
                row[stride - 1] &= used;
            }
        }
    }
}

/// Fills the three copies with `rows` rows from `top`, and the row on either side.
#[inline(always)]
fn copy_strip(grid: &Grid, edges: Edges, top: usize, rows: usize, copies: &mut [u64]) {
    let (stride, height, gap) = (grid.stride(), grid.height(), copies.len() / 3);
    let (west, rest) = copies.split_at_mut(gap);
    let (middle, east) = rest.split_at_mut(gap);
    let middle = &mut middle[..(rows + 2) * stride];
    middle[stride..][..rows * stride].copy_from_slice(&grid.words()[top * stride..][..rows * stride]);
    for (row, y, wrapped) in [(0, top.wrapping_sub(1), height - 1), (rows + 1, top + rows, 0)] {
        let row = &mut middle[row * stride..][..stride];
        match edges {
            _ if y < height => row.copy_from_slice(grid.row(y)),
            Edges::Joined => row.copy_from_slice(grid.row(wrapped)),
            Edges::Walled => row.fill(0),
        }
    }
    let (earlier, later) = (&middle[..middle.len() - 1], &middle[1..]);
    for (((west, east), earlier), later) in west[1..].iter_mut().zip(east.iter_mut()).zip(earlier).zip(later) {
        *west = later << 1 | earlier >> 63;
        *east = earlier >> 1 | later << 63;
    }
    let (last_bit, joined) = ((grid.width() - 1) % 64, u64::from(edges == Edges::Joined));
    for row in 0..rows + 2 {
        let (first, last) = (row * stride, row * stride + stride - 1);
        west[first] = middle[first] << 1 | middle[last] >> last_bit & joined;
        east[last] = middle[last] >> 1 | (middle[first] & joined) << last_bit;
    }
}
