//! The dense engine's inner loop, which steps *woven* rows.
//!
//! In a plain bitmap a cell's east and west neighbours are other bits of its word, and fetching them takes shifts. A
//! woven row avoids those. The cells of a row are cut into *sections*, one for each bit position, and word k holds the
//! k-th cell of every section. A cell's neighbours are then the same bit of the neighbouring words.
//!
//! A *ghost* word at each end of the row holds copies of the cells that lie next to the sections' ends, and is filled
//! again after each step. At a longer range there is a ghost for each cell of the range. This is a row of 11 cells,
//! numbered from 0, on a torus, as it would be woven into words of 4 bits:
//!
//! ```text
//!           ghost | word 0  word 1  word 2 | ghost
//!   bit 0    10   |   0       1       2    |   3
//!   bit 1     2   |   3       4       5    |   6
//!   bit 2     5   |   6       7       8    |   9
//!   bit 3     8   |   9      10      (0)   |   1          a short section ends with a copy of the next cell
//! ```

use super::Kernel;
use super::layered::StridedLayers;
use super::rule_loop::RuleLoop;
use super::scan::{LineLayout, LineScan, shared};
use super::vector::{LANES, Lanes, Vector};
use std::cell::Cell;

/// Rows of up to this many vectors are scanned from north to south. Longer rows are scanned from west to east, which
/// steps the ghosts as well and so would waste too much work on short ones.
const NARROW_STRIDE: usize = 12;

/// The vectors in one scan along the rows. AVX2 goes over them twice, so three rows of them should fit in the cache.
const PIECE: usize = 96;

/// How a row's cells lie in its vectors.
#[derive(Clone, Debug)]
pub(crate) struct WovenLayout {
    /// The number of vectors in a row, ghosts included. It is at least four.
    pub stride: usize,
    /// The number of ghosts at each end of a row, which is the rule's range.
    pub ghosts: usize,
    /// Whether a row has 512 sections, and so spans all the lanes. Otherwise it has 64, and each lane is another row.
    pub spans_lanes: bool,
    /// The bits whose sections are long, which means that they have a cell of their own in every word.
    pub long_sections: Lanes,
    /// The bits whose sections come just after a long one.
    pub after_long_sections: Lanes,
    /// The index of each word of a row that holds walls, with a mask of its bits that are not walls.
    pub walled_words: Vec<(usize, Lanes)>,
}

/// Several steps over a stack of woven rows, made in place.
///
/// A step writes each word over its old north-west neighbour, which nothing needs any more. So at a range of 1 the
/// stack loses two rows a step, and what is left of it starts one vector sooner.
pub(crate) struct WovenPass<'a> {
    /// The cells, layer after layer. Each layer starts with `steps * range` spare vectors, which the rows move into.
    pub vectors: &'a mut [Lanes],
    /// The number of vectors from one layer to the next.
    pub layer_pitch: usize,
    /// The number of rows that are left at the end.
    pub rows: usize,
    pub steps: usize,
    pub kernel: &'a Kernel,
    /// The loops for the first step and the second, which then alternate.
    pub rule_loops: [&'a RuleLoop; 2],
    pub scratch: &'a mut Vec<Lanes>,
    /// The number of rows that go through all the steps before the next rows start, so as to stay in the cache.
    pub block_rows: usize,
    /// The rows that are walls in some lanes, each with a mask of the lanes in which it is not. Row 0 is the first of
    /// the rows that are left at the end.
    pub walled_rows: &'a [(isize, Lanes)],
}

impl WovenLayout {
    /// Returns the loops for a step from an `odd` or an even generation, and for the step after it. A scan along the
    /// rows takes columns as its lines, so it needs the transposed rule.
    #[inline(always)]
    pub fn rule_loops<'a>(&self, kernel: &'a Kernel, odd: bool) -> [&'a RuleLoop; 2] {
        if self.stride <= NARROW_STRIDE { kernel } else { kernel.transposed() }.rule_loops(LineLayout::Apart, odd)
    }

    /// Carries out `pass`. `layers` and `range` are the kernel's, and are given apart so that they can be constants.
    #[inline(always)]
    pub fn step<V: Vector>(&self, pass: WovenPass, [layers, range]: [usize; 2]) {
        let WovenPass { vectors, layer_pitch, rows, steps, kernel, rule_loops, scratch, block_rows, walled_rows } =
            pass;
        let (stride, first_step_rows, mut top) = (self.stride, rows + 2 * range * (steps - 1), 0);
        while top < first_step_rows {
            let bottom = first_step_rows.min(top + block_rows);
            // Each step lags behind the one before it, by the rows that it reads beyond its own.
            for step in 0..steps.min(bottom.div_ceil(2 * range)) {
                let (first, spare) = (top.saturating_sub(2 * range * step), (steps - step - 1) * range);
                let (count, vectors) = (bottom - 2 * range * step - first, &mut vectors[spare + first * stride..]);
                let cells = StridedLayers {
                    words: shared(Lanes::words_mut(&mut vectors[range..])),
                    layer_pitch: LANES * layer_pitch,
                    source: 0,
                    length: LANES * (count * stride - 2 * range),
                    across: LANES,
                    down: LANES * stride,
                };
                kernel.step_strided(cells, scratch, |from, to| self.scan(rule_loops[step % 2], from, to, count));
                for start in (0..layers).map(|layer| layer * layer_pitch) {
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

    /// Applies the two-state circuit once, and writes `rows` rows.
    #[inline(always)]
    fn scan(&self, rule_loop: &RuleLoop, from: &[Cell<u64>], to: &[Cell<u64>], rows: usize) {
        let row = LANES * self.stride;
        if self.stride <= NARROW_STRIDE {
            return rule_loop.run(LineScan { from, to, gap: LANES, pitch: row, count: rows, width: row - 2 * LANES });
        }
        // The rows are scanned as one long row. That spoils the ghosts, but they are filled again afterwards.
        let (all, mut first) = (rows * self.stride - 2, 0);
        while first < all {
            let count = if all - first < PIECE * 3 / 2 { all - first } else { PIECE };
            let (from, to) = (&from[LANES * first..], &to[LANES * first..]);
            rule_loop.run(LineScan { from, to, gap: row, pitch: LANES, count, width: LANES });
            first += count;
        }
    }

    /// Clears the walls in `rows`, and fills the `ghosts` at each end of each row.
    #[inline(always)]
    pub fn finish_rows<V: Vector>(&self, rows: &mut [Lanes], ghosts: usize) {
        for (word, open) in &self.walled_words {
            for row in rows.chunks_exact_mut(self.stride) {
                let cells = row[*word].get::<V>();
                row[*word].set(cells.and(open.get()));
            }
        }
        let (long_sections, after_long_sections) = (self.long_sections.get::<V>(), self.after_long_sections.get::<V>());
        let mut rest = rows;
        while let Some((row, later)) = rest.split_at_mut_checked(self.stride) {
            for ghost in 0..ghosts {
                let (first, last) = (ghosts + ghost, self.stride - 1 - ghosts - ghost);
                let ends = long_sections.select(row[last].get(), row[last - 1].get());
                // A short section's last word already holds the next section's first cell, so its ghost is the second.
                let beyond_ends = after_long_sections.select(row[first].get(), row[first + 1].get());
                let [west, east] = if self.spans_lanes {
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
