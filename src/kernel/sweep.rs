//! The dense engine's inner loop, over woven rows.
//!
//! A woven row cuts the cells of a grid row into runs and gives each run one bit position: word k holds the k-th
//! cell of every run. A cell's neighbours are then the same bit of the neighbouring words, and stepping needs no
//! shifts. A ghost word at each end, or one for each cell of the range, carries the cells that lie next to the runs' ends.
//!
//! ```text
//!           ghost | word 0  word 1  word 2 | ghost        11 cells on 4 bits
//!   bit 0    10   |   0       1       2    |   3
//!   bit 1     2   |   3       4       5    |   6
//!   bit 2     5   |   6       7       8    |   9
//!   bit 3     8   |   9      10      (0)   |   1          a short run ends with a copy of the next cell
//! ```

use super::slide::{Lines, Routine, Slide, shared};
use super::vector::{LANES, Lanes, Vector};
use super::{Field, Kernel};
use std::cell::Cell;

/// Rows of up to so many vectors are slid down, not along: their ghosts would be too much of the work.
const NARROW_STRIDE: usize = 12;

/// Vectors in one slide along the rows. AVX2 goes over them twice, so three rows of them should stay in the cache.
const PIECE: usize = 96;

/// How a row's cells lie in its vectors.
#[derive(Clone, Debug)]
pub(crate) struct Weave {
    /// Vectors in a row, ghosts included: at least four.
    pub stride: usize,
    /// The ghosts at each end, which are as many as the rule's range.
    pub ghosts: usize,
    /// Whether a row has 512 runs, and fills all the lanes. Otherwise it has 64, and each lane is another row.
    pub is_abreast: bool,
    /// The bits whose runs fill every word, and the bits of the runs after those.
    pub long_runs: Lanes,
    pub after_long_runs: Lanes,
    /// Places in a row that hold walls, each with the bits that are not walls.
    pub walled_words: Vec<(usize, Lanes)>,
}

/// Several steps over a stack of woven rows, in place.
///
/// A step writes each word over its old north-west neighbour, which nothing needs any more. So at a range of 1 the stack
/// loses two rows a step, and what is left of it starts one vector sooner.
pub(crate) struct Sweep<'a> {
    /// For each layer: the spare vectors, one for each cell that the steps reach, and then the rows.
    pub vectors: &'a mut [Lanes],
    /// The vectors from one layer to the next.
    pub layer: usize,
    /// How many rows are left at the end.
    pub rows: usize,
    pub steps: usize,
    pub kernel: &'a Kernel,
    pub routines: [&'a Routine; 2],
    pub scratch: &'a mut Vec<Lanes>,
    /// Rows that go through all the steps before the next ones start, to stay in the cache.
    pub block_rows: usize,
    /// The rows that are walls in some lanes, each with the lanes in which it is not. Row 0 is the first that is
    /// left at the end.
    pub walled_rows: &'a [(isize, Lanes)],
}

impl Weave {
    /// The loops for a first step from an odd or an even generation, and for the step after it.
    #[inline(always)]
    pub fn routines<'a>(&self, kernel: &'a Kernel, odd: bool) -> [&'a Routine; 2] {
        if self.stride <= NARROW_STRIDE { kernel } else { kernel.transposed() }.routines(Lines::Apart, odd)
    }

    /// The kernel has so many `layers`, and that `range`.
    #[inline(always)]
    pub fn sweep<V: Vector>(&self, sweep: Sweep, [layers, range]: [usize; 2]) {
        let Sweep { vectors, layer, rows, steps, kernel, routines, scratch, block_rows, walled_rows } = sweep;
        let (stride, first_step_rows, mut top) = (self.stride, rows + 2 * range * (steps - 1), 0);
        while top < first_step_rows {
            let bottom = first_step_rows.min(top + block_rows);
            // Each step trails the one before it by the rows that it reads beyond its own.
            for step in 0..steps.min(bottom.div_ceil(2 * range)) {
                let (first, spare) = (top.saturating_sub(2 * range * step), (steps - step - 1) * range);
                let (count, vectors) = (bottom - 2 * range * step - first, &mut vectors[spare + first * stride..]);
                let field = Field {
                    words: shared(Lanes::words_mut(&mut vectors[range..])),
                    layer: LANES * layer,
                    source: 0,
                    length: LANES * (count * stride - 2 * range),
                    across: LANES,
                    down: LANES * stride,
                };
                kernel.step_field(field, scratch, |from, to| self.slide(routines[step % 2], from, to, count));
                for start in (0..layers).map(|number| number * layer) {
                    let rows = &mut vectors[start..start + count * stride];
                    for (row, open) in walled_rows {
                        let at = (row + spare as isize - first as isize) as usize;
                        for word in if at < count { &mut rows[at * stride..][..stride] } else { &mut [] } {
                            word.set(word.get::<V>().and(open.get()));
                        }
                    }
                    self.finish_rows::<V>(rows, range);
                }
            }
            top = bottom;
        }
    }

    #[inline(always)]
    fn slide(&self, routine: &Routine, from: &[Cell<u64>], to: &[Cell<u64>], rows: usize) {
        let row = LANES * self.stride;
        if self.stride <= NARROW_STRIDE {
            return routine.run(Slide { from, to, gap: LANES, pitch: row, count: rows, width: row - 2 * LANES });
        }
        // The rows are taken as one, whose lines are columns. What that makes of the ghosts is then replaced.
        let (all, mut first) = (rows * self.stride - 2, 0);
        while first < all {
            let count = if all - first < PIECE * 3 / 2 { all - first } else { PIECE };
            let (from, to) = (&from[LANES * first..], &to[LANES * first..]);
            routine.run(Slide { from, to, gap: row, pitch: LANES, count, width: LANES });
            first += count;
        }
    }

    /// Clears the walls of some rows, and sets their `ghosts`.
    #[inline(always)]
    pub fn finish_rows<V: Vector>(&self, rows: &mut [Lanes], ghosts: usize) {
        for (word, open) in &self.walled_words {
            for row in rows.chunks_exact_mut(self.stride) {
                let cells = row[*word].get::<V>();
                row[*word].set(cells.and(open.get()));
            }
        }
        let (long_runs, after_long_runs) = (self.long_runs.get::<V>(), self.after_long_runs.get::<V>());
        let mut rest = rows;
        while let Some((row, later)) = rest.split_at_mut_checked(self.stride) {
            for ghost in 0..ghosts {
                let (first, last) = (ghosts + ghost, self.stride - 1 - ghosts - ghost);
                let ends = long_runs.select(row[last].get(), row[last - 1].get());
                // A short run's last word already holds the next run's first cell, so its ghost is the second.
                let beyond_ends = after_long_runs.select(row[first].get(), row[first + 1].get());
                let [west, east] = if self.is_abreast {
                    [
                        ends.shl(1).or(ends.previous_lanes().shr(63)),
                        beyond_ends.shr(1).or(beyond_ends.next_lanes().shl(63)),
                    ]
                } else {
                    [ends.rotate_left(), beyond_ends.rotate_right()]
                };
                row[ghosts - 1 - ghost].set(west);
                row[self.stride - ghosts + ghost].set(east);
            }
            rest = later;
        }
    }
}
