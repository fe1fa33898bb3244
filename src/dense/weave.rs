//! Changes of layout: plain rows to woven rows (see `kernel::sweep`) and back, and transposition.
//!
//! All are 64 x 64 bit transposes at heart, done for eight rows at once, one in each lane.

use crate::kernel::{Isa, LANES, Lanes, Task, Vector, fill_ghosts};
use crate::model::grid::{Grid, low_bits};

/// A length cut into parts that differ by at most one, the long ones first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    /// The length of a long part.
    pub longest: usize,
    /// How many parts are long: at least one.
    pub long_parts: usize,
}

impl Split {
    pub fn new(length: usize, parts: usize) -> Self {
        let longest = length.div_ceil(parts);
        Self { longest, long_parts: length - (longest - 1) * parts }
    }

    pub fn start(self, part: usize) -> usize {
        part * (self.longest - 1) + part.min(self.long_parts)
    }

    pub fn length(self, part: usize) -> usize {
        self.longest - usize::from(part >= self.long_parts)
    }
}

/// Weaves eight rows of a grid over 64 cells wide, one into each lane of `woven`.
pub(super) struct Weave<'a> {
    pub rows: [&'a [u64]; LANES],
    pub width: usize,
    pub woven: &'a mut [Lanes],
    pub scratch: &'a mut Vec<Lanes>,
}

impl Task for Weave<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (runs, plain) = (Split::new(self.width, 64), self.scratch);
        plain.clear();
        plain.resize(runs.longest + 2, Lanes::default());
        for (lane, row) in self.rows.into_iter().enumerate() {
            plain.iter_mut().zip(row).for_each(|(vector, &word)| vector.0[lane] = word);
            // The last run may be short, and then ends with a copy of the row's first cell.
            plain[self.width / 64].0[lane] |= (row[0] & 1) << (self.width % 64);
        }
        for (chunk, words) in self.woven[1..=runs.longest].chunks_mut(64).enumerate() {
            let mut block = [V::splat(0); 64];
            for (run, cells) in block.iter_mut().enumerate() {
                let x = runs.start(run) + 64 * chunk;
                let (low, high, bit) = (plain[x / 64].get::<V>(), plain[x / 64 + 1].get::<V>(), x as u32 % 64);
                *cells = low.shr(bit).or(high.shl(64 - bit));
            }
            transpose(&mut block);
            for (word, &cells) in words.iter_mut().zip(&block) {
                word.set(cells);
            }
        }
        fill_ghosts(self.woven, V::splat(low_bits(runs.long_parts)));
    }
}

/// The inverse of [`Weave`]: leaves word k of each of the eight plain rows in `plain[k]`.
pub(super) struct Unweave<'a> {
    pub woven: &'a [Lanes],
    pub width: usize,
    pub plain: &'a mut Vec<Lanes>,
}

impl Task for Unweave<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (runs, plain) = (Split::new(self.width, 64), self.plain);
        plain.clear();
        plain.resize(runs.longest + 2, Lanes::default());
        for (chunk, words) in self.woven[1..=runs.longest].chunks(64).enumerate() {
            let mut block = [V::splat(0); 64];
            for (cells, word) in block.iter_mut().zip(words) {
                *cells = word.get();
            }
            transpose(&mut block);
            // A short run's extra cell lands on the cell that it copies, or in the padding.
            for (run, cells) in block.iter().enumerate() {
                let x = runs.start(run) + 64 * chunk;
                let (low, high, bit) = (plain[x / 64].get::<V>(), plain[x / 64 + 1].get::<V>(), x as u32 % 64);
                plain[x / 64].set(low.or(cells.shl(bit)));
                plain[x / 64 + 1].set(high.or(cells.shr(64 - bit)));
            }
        }
    }
}

/// The grid with its rows and columns exchanged.
pub(super) fn transposed(grid: &Grid, isa: Isa) -> Grid {
    isa.run(Transpose(grid))
}

struct Transpose<'a>(&'a Grid);

impl Task for Transpose<'_> {
    type Output = Grid;

    #[inline(always)]
    fn run<V: Vector>(self) -> Grid {
        let (from, mut to) = (self.0, Grid::new(self.0.height(), self.0.width()));
        for top in (0..from.height()).step_by(64 * LANES) {
            for word in 0..from.stride() {
                let mut block = [Lanes::default(); 64];
                for y in 0..(from.height() - top).min(64 * LANES) {
                    block[y % 64].0[y / 64] = from.row(top + y)[word];
                }
                transpose(&mut block);
                for (x, column) in (64 * word..from.width()).zip(&block) {
                    to.row_mut(x)[top / 64..].iter_mut().zip(column.0).for_each(|(word, cells)| *word = cells);
                }
            }
        }
        to
    }
}

/// Transposes the 64 x 64 bit matrix in each lane, by exchanging ever smaller off-diagonal blocks.
#[inline(always)]
fn transpose<V: Vector>(rows: &mut [V; 64]) {
    for side in [32, 16, 8, 4, 2, 1] {
        let low_halves = V::splat(u64::MAX / ((1 << side) + 1));
        for pair in 0..32 {
            let upper = (pair & !(side - 1)) << 1 | pair & (side - 1);
            let (a, b) = (rows[upper], rows[upper + side]);
            rows[upper] = low_halves.select(a, b.shl(side as u32));
            rows[upper + side] = low_halves.select(a.shr(side as u32), b);
        }
    }
}
