//! Converts rows of cells from plain to woven, and back. `kernel::woven` describes a woven row.
//!
//! Weaving is a transposition. Up to 64 cells of each section of the row are gathered as one row of a matrix of bits,
//! and the columns of that matrix are the woven words.
//!
//! ```text
//!   plain row                 matrix         woven words
//!                             a b c          word 0: a d g j
//!   a b c d e f g h i j k l   d e f          word 1: b e h k      (with 4 sections, not 64)
//!                             g h i          word 2: c f i l
//!                             j k l
//! ```

use crate::kernel::transpose::transpose_squares;
use crate::kernel::woven::WovenLayout;
use crate::kernel::{LANES, Lanes, Vector};
use crate::model::bitmap::{bits_of_row, low_bits};

/// A length cut into parts whose lengths differ by one at most. The long parts come first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    /// The length of a long part.
    pub longest: usize,
    /// The number of long parts, which is at least one.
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

/// Buffers for weaving, which are reused from row to row.
pub(super) struct Scratch {
    /// A plain row of each strip. Vector k has word k of them all, with one strip in each lane.
    pub plain: Vec<Lanes>,
    matrix: [Lanes; 64],
}

impl Scratch {
    pub fn new() -> Self {
        Self { plain: Vec::new(), matrix: [Lanes::default(); 64] }
    }
}

/// Weaves and unweaves the rows of one torus.
#[derive(Debug)]
pub(super) struct Weaver {
    width: usize,
    sections: Split,
    pub layout: WovenLayout,
}

impl Weaver {
    /// Returns a weaver for rows of `width` cells, of which those from `open_width` on are walls. The rows must have
    /// more cells than `ghosts` for each section.
    pub fn new(width: usize, open_width: usize, spans_lanes: bool, ghosts: usize) -> Self {
        let count = if spans_lanes { 64 * LANES } else { 64 };
        let sections = Split::new(width, count);
        let mask = |has: &dyn Fn(usize) -> bool| {
            Lanes(std::array::from_fn(|lane| (0..64).map(|bit| u64::from(has((64 * lane + bit) % count)) << bit).sum()))
        };
        // The walls are at the end of the row, so a single one lies in the last two words. More may lie in any word.
        let first_walled =
            if width - open_width > 1 { 0 } else { sections.longest - 2 * usize::from(open_width < width) };
        let open =
            |word: usize| (word + ghosts, mask(&|section| (sections.start(section) + word) % width < open_width));
        let layout = WovenLayout {
            stride: sections.longest + 2 * ghosts,
            ghosts,
            spans_lanes,
            long_sections: mask(&|section| section < sections.long_parts),
            after_long_sections: mask(&|section| (section + count - 1) % count < sections.long_parts),
            walled_words: (first_walled..sections.longest)
                .map(open)
                .filter(|(_, open)| open.0 != [!0; LANES])
                .collect(),
        };
        Self { width, sections, layout }
    }

    /// Returns the memory that a [`Scratch`] grows to.
    pub fn scratch_bytes(&self) -> usize {
        (self.width / 64 + 3) * size_of::<Lanes>()
    }

    /// Returns the number of plain rows that share a woven row, one from each strip.
    pub fn strips(&self) -> usize {
        if self.layout.spans_lanes { 1 } else { LANES }
    }

    /// Fills one `woven` row from `rows`, which has a plain row for each strip. If a row is short, the rest is dead.
    #[inline(always)]
    pub fn weave<V: Vector>(
        &self,
        rows: [&[u64]; LANES],
        woven: &mut [Lanes],
        Scratch { plain, matrix }: &mut Scratch,
    ) {
        let Self { width, sections, .. } = *self;
        if !self.layout.spans_lanes {
            plain.clear();
            plain.resize(sections.longest + 2, Lanes::default());
            for (lane, row) in rows.into_iter().enumerate() {
                plain.iter_mut().zip(row).for_each(|(vector, &word)| vector.0[lane] = word);
            }
        }
        for (chunk, words) in woven[self.layout.ghosts..][..sections.longest].chunks_mut(64).enumerate() {
            let side = words.len().next_power_of_two();
            let (matrix, wanted) = (&mut matrix[..side], V::splat(low_bits(side)));
            for section in 0..64 {
                let cells = if self.layout.spans_lanes {
                    V::load(&std::array::from_fn(|lane| {
                        bits_of_row(rows[0], (sections.start(64 * lane + section) + 64 * chunk) as i64)
                    }))
                } else {
                    let x = sections.start(section) + 64 * chunk;
                    plain[x / 64].get::<V>().shr(x as u32 % 64).or(plain[x / 64 + 1].get::<V>().shl(64 - x as u32 % 64))
                };
                let (row, cells) =
                    (&mut matrix[section & (side - 1)], cells.and(wanted).shl((section & !(side - 1)) as u32));
                row.set(if section < side { cells } else { cells.or(row.get()) });
            }
            transpose_squares::<V>(matrix);
            words.copy_from_slice(&matrix[..words.len()]);
        }
        // The last section may be short, and then ends with a copy of the row's first cell.
        if sections.start(64 * LANES / self.strips() - 1) + sections.longest > width {
            for (lane, row) in (LANES - self.strips()..LANES).zip(rows) {
                woven[self.layout.ghosts + sections.longest - 1].0[lane] |= row.first().map_or(0, |word| word << 63);
            }
        }
        self.layout.finish_rows::<V>(woven, self.layout.ghosts);
    }

    /// Converts one `woven` row back, and leaves the rows in the scratch's `plain`. Stray cells may follow their ends.
    #[inline(always)]
    pub fn unweave<V: Vector>(&self, woven: &[Lanes], Scratch { plain, matrix }: &mut Scratch) {
        let sections = self.sections;
        plain.clear();
        plain.resize(self.width / 64 + 3, Lanes::default());
        for (chunk, words) in woven[self.layout.ghosts..][..sections.longest].chunks(64).enumerate() {
            let side = words.len().next_power_of_two();
            let (matrix, wanted) = (&mut matrix[..side], V::splat(low_bits(words.len())));
            matrix[..words.len()].copy_from_slice(words);
            transpose_squares::<V>(matrix);
            // A short section's extra cell lands on the cell that it is a copy of, or after the end of the row.
            let (mut word, mut filling) = (chunk, V::splat(0));
            for section in 0..64 {
                let cells = matrix[section & (side - 1)].get::<V>().shr((section & !(side - 1)) as u32).and(wanted);
                if self.layout.spans_lanes {
                    for (lane, cells) in cells.words().into_iter().enumerate() {
                        let x = sections.start(64 * lane + section) + 64 * chunk;
                        plain[x / 64].0[0] |= cells << (x % 64);
                        plain[x / 64 + 1].0[0] |= cells.unbounded_shr(64 - x as u32 % 64);
                    }
                    continue;
                }
                let x = sections.start(section) + 64 * chunk;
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
