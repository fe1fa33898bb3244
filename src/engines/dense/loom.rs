//! Between plain rows and woven ones (see `kernel::sweep`).
//!
//! Up to 64 cells of each run are gathered in a bit matrix, whose transpose is that many woven words.

use crate::kernel::sweep::Weave;
use crate::kernel::transpose::transpose_squares;
use crate::kernel::{LANES, Lanes, Vector};
use crate::model::grid::{bits_of_row, low_bits};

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

    #[inline(always)]
    pub fn start(self, part: usize) -> usize {
        part * (self.longest - 1) + part.min(self.long_parts)
    }

    #[inline(always)]
    pub fn length(self, part: usize) -> usize {
        self.longest - usize::from(part >= self.long_parts)
    }
}

/// Room for weaving, which serves row after row.
pub(super) struct Scratch {
    /// Word k of each strip's row.
    pub plain: Vec<Lanes>,
    matrix: [Lanes; 64],
}

impl Scratch {
    pub fn new() -> Self {
        Self { plain: Vec::new(), matrix: [Lanes::default(); 64] }
    }
}

/// How the rows of one torus are woven.
#[derive(Debug)]
pub(super) struct Loom {
    width: usize,
    runs: Split,
    pub weave: Weave,
}

impl Loom {
    /// A row must have more cells than `ghosts` for each run. Those from `open_width` on are walls.
    pub fn new(width: usize, open_width: usize, is_abreast: bool, ghosts: usize) -> Self {
        let count = if is_abreast { 64 * LANES } else { 64 };
        let runs = Split::new(width, count);
        let mask = |has: &dyn Fn(usize) -> bool| {
            Lanes(std::array::from_fn(|lane| (0..64).map(|bit| u64::from(has((64 * lane + bit) % count)) << bit).sum()))
        };
        // Walls are at the end of the row, so they lie in the last two words unless they fill a whole run.
        let first_walled = if width - open_width > 1 { 0 } else { runs.longest - 2 * usize::from(open_width < width) };
        let open = |word: usize| (word + ghosts, mask(&|run| (runs.start(run) + word) % width < open_width));
        let weave = Weave {
            stride: runs.longest + 2 * ghosts,
            ghosts,
            is_abreast,
            long_runs: mask(&|run| run < runs.long_parts),
            after_long_runs: mask(&|run| (run + count - 1) % count < runs.long_parts),
            walled_words: (first_walled..runs.longest).map(open).filter(|(_, open)| open.0 != [!0; LANES]).collect(),
        };
        Self { width, runs, weave }
    }

    /// What a [`Scratch`] grows to.
    pub fn scratch_bytes(&self) -> usize {
        (self.width / 64 + 3) * size_of::<Lanes>()
    }

    /// The rows that share a woven row.
    pub fn strips(&self) -> usize {
        if self.weave.is_abreast { 1 } else { LANES }
    }

    /// Weaves a row for each strip. A row may be short, and the rest is then dead.
    #[inline(always)]
    pub fn weave<V: Vector>(
        &self,
        rows: [&[u64]; LANES],
        woven: &mut [Lanes],
        Scratch { plain, matrix }: &mut Scratch,
    ) {
        let Self { width, runs, .. } = *self;
        if !self.weave.is_abreast {
            plain.clear();
            plain.resize(runs.longest + 2, Lanes::default());
            for (lane, row) in rows.into_iter().enumerate() {
                plain.iter_mut().zip(row).for_each(|(vector, &word)| vector.0[lane] = word);
            }
        }
        for (chunk, words) in woven[self.weave.ghosts..][..runs.longest].chunks_mut(64).enumerate() {
            let side = words.len().next_power_of_two();
            let (matrix, wanted) = (&mut matrix[..side], V::splat(low_bits(side)));
            for run in 0..64 {
                let cells = if self.weave.is_abreast {
                    V::load(&std::array::from_fn(|lane| {
                        bits_of_row(rows[0], (runs.start(64 * lane + run) + 64 * chunk) as i64)
                    }))
                } else {
                    let x = runs.start(run) + 64 * chunk;
                    plain[x / 64].get::<V>().shr(x as u32 % 64).or(plain[x / 64 + 1].get::<V>().shl(64 - x as u32 % 64))
                };
                let (row, cells) = (&mut matrix[run & (side - 1)], cells.and(wanted).shl((run & !(side - 1)) as u32));
                row.set(if run < side { cells } else { cells.or(row.get()) });
            }
            transpose_squares::<V>(matrix);
            words.copy_from_slice(&matrix[..words.len()]);
        }
        // The last run may be short, and then ends with a copy of the row's first cell.
        if runs.start(64 * LANES / self.strips() - 1) + runs.longest > width {
            for (lane, row) in (LANES - self.strips()..LANES).zip(rows) {
                woven[self.weave.ghosts + runs.longest - 1].0[lane] |= row.first().map_or(0, |word| word << 63);
            }
        }
        self.weave.finish_rows::<V>(woven, self.weave.ghosts);
    }

    /// The inverse of [`Self::weave`]. Leaves the rows in `plain`, then stray cells.
    #[inline(always)]
    pub fn unweave<V: Vector>(&self, woven: &[Lanes], Scratch { plain, matrix }: &mut Scratch) {
        let runs = self.runs;
        plain.clear();
        plain.resize(self.width / 64 + 3, Lanes::default());
        for (chunk, words) in woven[self.weave.ghosts..][..runs.longest].chunks(64).enumerate() {
            let side = words.len().next_power_of_two();
            let (matrix, wanted) = (&mut matrix[..side], V::splat(low_bits(words.len())));
            matrix[..words.len()].copy_from_slice(words);
            transpose_squares::<V>(matrix);
            // A short run's extra cell lands on the cell that it copies, or after the last.
            let (mut word, mut filling) = (chunk, V::splat(0));
            for run in 0..64 {
                let cells = matrix[run & (side - 1)].get::<V>().shr((run & !(side - 1)) as u32).and(wanted);
                if self.weave.is_abreast {
                    for (lane, cells) in cells.words().into_iter().enumerate() {
                        let x = runs.start(64 * lane + run) + 64 * chunk;
                        plain[x / 64].0[0] |= cells << (x % 64);
                        plain[x / 64 + 1].0[0] |= cells.unbounded_shr(64 - x as u32 % 64);
                    }
                    continue;
                }
                let x = runs.start(run) + 64 * chunk;
                if x / 64 != word {
                    merge(&mut plain[word], filling);
                    (word, filling) = (x / 64, V::splat(0));
                }
                filling = filling.or(cells.shl(x as u32 % 64));
                if x % 64 + words.len() > 64 {
                    merge(&mut plain[word + 1], cells.shr(64 - x as u32 % 64));
                }
            }
            merge(&mut plain[word], filling);
        }
    }
}

#[inline(always)]
fn merge<V: Vector>(word: &mut Lanes, cells: V) {
    word.set(cells.or(word.get()));
}
