//! Converts between the contest's rows of `.` and `#` and bits, 64 cells at a time.

use super::vector::{SimdTask, Vector};
use crate::model::bitmap::{Bitmap, low_bits};
use crate::model::isa::Isa;

const DEAD: u8 = b'.';
const ALIVE: u8 = b'#';

/// Appends the cells at the start of `text` to `words`, and returns their number. It stops at the first other byte.
pub(crate) fn parse_cells(isa: Isa, text: &[u8], words: &mut Vec<u64>) -> usize {
    isa.run(Parse { text, words })
}

struct Parse<'a> {
    text: &'a [u8],
    words: &'a mut Vec<u64>,
}

impl SimdTask for Parse<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<V: Vector>(self) -> usize {
        let (whole, rest) = self.text.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        let mut cells = 0;
        for chunk in whole.iter().chain([&last]) {
            let alive = V::find_bytes(chunk, ALIVE);
            let count = (alive | V::find_bytes(chunk, DEAD)).trailing_ones() as usize;
            if count < 64 {
                self.words.extend((count > 0).then_some(alive & low_bits(count)));
                return cells + count;
            }
            self.words.push(alive);
            cells += 64;
        }
        cells
    }
}

/// The number of bytes that [`Piece::render`] may overwrite after the end of its text.
pub(crate) const RENDER_SLACK: usize = 64;

/// A piece of a bitmap that is rendered at one go: some whole rows, or a part of one long row.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    words: &'a [u64],
    width: usize,
    /// Whether a newline follows each row of the piece.
    ends_rows: bool,
}

impl<'a> Piece<'a> {
    /// Cuts `bitmap` into pieces whose text takes at most `bytes` bytes each.
    pub fn all(bitmap: &'a Bitmap, bytes: usize) -> impl Iterator<Item = Self> {
        let (width, stride) = (bitmap.width(), bitmap.stride());
        let (rows, part) = (bytes / (width + 1), (bytes - 1) / 64);
        bitmap.words().chunks(rows.max(1) * stride).flat_map(move |whole| {
            let parts = whole.chunks(if rows > 0 { whole.len() } else { part }).enumerate();
            parts.map(move |(index, words)| {
                let ends_rows = rows > 0 || index * part + words.len() == stride;
                Self { words, width: if ends_rows { width - 64 * index * part } else { 64 * part }, ends_rows }
            })
        })
    }

    /// Returns the length of the piece's text.
    pub fn bytes(self) -> usize {
        self.words.len() / self.width.div_ceil(64) * (self.width + usize::from(self.ends_rows))
    }

    /// Writes the piece to the start of `text`. If `inverted` is true, a set bit is a dead cell.
    pub fn render(self, isa: Isa, inverted: bool, text: &mut [u8]) {
        let letters = if inverted { [ALIVE, DEAD] } else { [DEAD, ALIVE] };
        isa.run(Render { words: self.words, width: self.width, letters, text });
    }
}

struct Render<'a> {
    words: &'a [u64],
    width: usize,
    /// The characters for a clear bit and for a set one.
    letters: [u8; 2],
    text: &'a mut [u8],
}

impl SimdTask for Render<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        for (y, row) in self.words.chunks_exact(self.width.div_ceil(64)).enumerate() {
            let line = &mut self.text[y * (self.width + 1)..];
            for (chunk, &word) in line[..row.len() * 64].as_chunks_mut().0.iter_mut().zip(row) {
                *chunk = V::bits_to_bytes(word, self.letters[0], self.letters[1]);
            }
            line[self.width] = b'\n';
        }
    }
}
