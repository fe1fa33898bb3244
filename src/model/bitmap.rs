//! A bitmap: a rectangle of cells with one bit each.
//!
//! Each row is a whole number of 64-bit words. Cell (x, y) is bit `x % 64` of word `x / 64` of row `y`, so a word's
//! lowest bit is its westmost cell. The *padding* beyond the width is always zero, so equal bitmaps have equal words.
//!
//! ```text
//!          word 0            word 1
//!        +-----------------+---------+-------+
//! row 0  | x = 0 ... 63    | 64 ...  | 0 0 0 |
//! row 1  |                 |         | 0 0 0 |
//!        +-----------------+---------+-------+
//!         <--------- width --------->  padding
//! ```

use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use num_bigint::BigInt;
use std::ops::{Range, RangeFrom};

/// The side of a [`Block`], in cells.
pub(crate) const BLOCK_SIDE: usize = 64;

/// A square of 64 x 64 cells, with a word for each row. Cells pass between trees, tiles and bitmaps in blocks.
pub(crate) type Block = [u64; BLOCK_SIDE];

/// Rounds the coordinates of `cell` down to multiples of 64. A tree that is moved by such amounts keeps its leaves.
pub(crate) fn block_corner(cell: [BigInt; 2]) -> [BigInt; 2] {
    cell.map(|at| at & -BigInt::from(BLOCK_SIDE))
}

/// Returns the north-west cell of each aligned block that overlaps the given columns and rows, in reading order.
pub(crate) fn blocks_over([across, down]: [Range<i64>; 2]) -> impl Iterator<Item = [i64; 2]> {
    let starts = |cells: Range<i64>| (cells.start & -(BLOCK_SIDE as i64)..cells.end).step_by(BLOCK_SIDE);
    starts(down).flat_map(move |y| starts(across.clone()).map(move |x| [x, y]))
}

/// A rectangle of cells with one bit each. Both sides are at least 1.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bitmap {
    width: usize,
    height: usize,
    words: BudgetVec<u64>,
}

impl Bitmap {
    /// Returns an empty bitmap, whose memory is claimed from `budget`.
    pub fn new([width, height]: [usize; 2], budget: &Budget) -> Result<Self> {
        Ok(Self::from_words(width, height, BudgetVec::filled(width.div_ceil(64).saturating_mul(height), 0, budget)?))
    }

    /// Returns `count` empty bitmaps. If there is no room for them all, this fails before it allocates any.
    pub fn layers(count: usize, sides: [usize; 2], budget: &Budget) -> Result<Vec<Self>> {
        let bytes = Self::bytes_for(sides.map(|side| side as u64)).saturating_mul(count as u64);
        budget.empty_claim().resize(bytes)?;
        (0..count).map(|_| Self::new(sides, budget)).collect()
    }

    /// Returns an empty bitmap that is not counted against the memory limit. The caller must know that it is small.
    pub fn new_unclaimed(sides: [usize; 2]) -> Self {
        Self::new(sides, &Budget::UNLIMITED).expect("the system has a little memory")
    }

    pub fn copy(&self, budget: &Budget) -> Result<Self> {
        let mut words = BudgetVec::new(budget);
        words.reserve(self.words.len())?;
        words.prefault(self.words.len());
        words.as_vec().extend_from_slice(&self.words);
        Ok(Self { words, ..*self })
    }

    /// Returns a copy that is not counted against the memory limit. The caller must know that it is small.
    pub fn copy_unclaimed(&self) -> Self {
        self.copy(&Budget::UNLIMITED).expect("the system has a little memory")
    }

    pub fn from_words(width: usize, height: usize, words: BudgetVec<u64>) -> Self {
        assert!(width > 0 && height > 0 && words.len() == width.div_ceil(64) * height);
        Self { width, height, words }
    }

    /// Returns the live cells of a board of the naive simulator.
    #[cfg(test)]
    pub fn of_board(board: &crate::naive::Board) -> Self {
        let mut bitmap = Self::new_unclaimed([board.width, board.height]);
        board.live_cells().for_each(|(x, y)| bitmap.set(x, y, true));
        bitmap
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// Returns the bytes that a bitmap with the given sides would take, or `u64::MAX` if that overflows.
    pub fn bytes_for([width, height]: [u64; 2]) -> u64 {
        (width.div_ceil(64) * 8).saturating_mul(height)
    }

    pub fn sides(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// Returns the number of words in a row.
    pub fn stride(&self) -> usize {
        self.width.div_ceil(64)
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Returns all the words. The caller must keep the padding zero, or call [`Self::clear_padding`] afterwards.
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    pub fn row(&self, y: usize) -> &[u64] {
        &self.words[y * self.stride()..][..self.stride()]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [u64] {
        let stride = self.stride();
        &mut self.words[y * stride..][..stride]
    }

    pub fn get(&self, x: usize, y: usize) -> bool {
        self.row(y)[x / 64] >> (x % 64) & 1 == 1
    }

    pub fn set(&mut self, x: usize, y: usize, alive: bool) {
        let word = &mut self.row_mut(y)[x / 64];
        *word = *word & !(1 << (x % 64)) | u64::from(alive) << (x % 64);
    }

    /// Returns the 64 cells from (x, y) eastwards. Any that lie outside the bitmap are dead.
    #[inline]
    pub fn bits(&self, x: i64, y: i64) -> u64 {
        if (0..self.height as i64).contains(&y) { bits_of_row(self.row(y as usize), x) } else { 0 }
    }

    /// Returns the block whose north-west cell is (x, y). Any cells that lie outside the bitmap are dead.
    pub fn block(&self, [x, y]: [i64; 2]) -> Block {
        let (mut block, (above, words)) = ([0; BLOCK_SIDE], self.rows_from(y));
        let rows = self.words[words].chunks_exact(self.stride());
        block.iter_mut().skip(above).zip(rows).for_each(|(bits, row)| *bits = bits_of_row(row, x));
        block
    }

    /// Of the rows from `y` southwards, returns how many lie above the bitmap, and the indices of the words of those
    /// that lie in it.
    fn rows_from(&self, y: i64) -> (usize, RangeFrom<usize>) {
        ((-y).max(0) as usize, y.clamp(0, self.height as i64) as usize * self.stride()..)
    }

    /// XORs successive rows of 64 cells into the bitmap, with the first starting at (x, y). Rows above or below the
    /// bitmap are ignored, but no set bit may fall to the east or the west of it.
    #[inline]
    pub fn xor_rows(&mut self, [x, y]: [i64; 2], rows: impl Iterator<Item = u64>) {
        let (stride, (above, words)) = (self.stride(), self.rows_from(y));
        self.words[words].chunks_exact_mut(stride).zip(rows.skip(above)).for_each(|(row, bits)| xor_row(row, x, bits));
    }

    /// XORs `bits` into the 64 cells from (x, y) eastwards. Every set bit must fall inside the bitmap, and so must row
    /// `y`.
    #[inline]
    pub fn xor_row(&mut self, [x, y]: [i64; 2], bits: u64) {
        xor_row(self.row_mut(y as usize), x, bits);
    }

    /// Clears the bits beyond the width in the last word of each row.
    pub fn clear_padding(&mut self) {
        let (stride, used) = (self.stride(), low_bits((self.width - 1) % 64 + 1));
        self.words.chunks_exact_mut(stride).for_each(|row| row[stride - 1] &= used);
    }

    pub fn invert(&mut self) {
        self.words.iter_mut().for_each(|word| *word = !*word);
        self.clear_padding();
    }

    /// Replaces each word by `combine(word, other's word)`. The two bitmaps must have equal sides, and `combine` must
    /// make a dead cell from two dead cells.
    pub fn merge(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        self.words.iter_mut().zip(other.words()).for_each(|(word, &theirs)| *word = combine(*word, theirs));
    }

    /// Returns the columns and the rows of the live cells' bounding box, or `None` if no cell is alive.
    pub fn bounds(&self) -> Option<[Range<i64>; 2]> {
        self.bounds_of(|_, cells| cells)
    }

    /// Returns the columns and the rows of the dead cells' bounding box, or `None` if no cell is dead.
    pub fn dead_bounds(&self) -> Option<[Range<i64>; 2]> {
        self.bounds_of(|word, cells| !cells & low_bits((self.width - 64 * word).min(64)))
    }

    /// Returns the bounding box of the cells that `chosen` picks. It is given a word's index in its row, and the word.
    fn bounds_of(&self, chosen: impl Fn(usize, u64) -> u64) -> Option<[Range<i64>; 2]> {
        let is_used = |y: &usize| self.row(*y).iter().enumerate().any(|(word, &cells)| chosen(word, cells) != 0);
        let (top, bottom) = ((0..self.height).find(is_used)?, (0..self.height).rfind(is_used)?);
        let column = |word: usize| {
            Some((64 * word as i64, (top..=bottom).fold(0, |any, y| any | chosen(word, self.row(y)[word]))))
                .filter(|&(_, any)| any != 0)
        };
        let ((left, first), (right, last)) =
            ((0..self.stride()).find_map(column)?, (0..self.stride()).rev().find_map(column)?);
        Some([
            left + i64::from(first.trailing_zeros())..right + i64::from(last.ilog2()) + 1,
            top as i64..bottom as i64 + 1,
        ])
    }

    /// Returns the (x, y) of each live cell, in reading order.
    pub fn live_cells(&self) -> impl Iterator<Item = (usize, usize)> {
        let stride = self.stride();
        let words = self.words.iter().enumerate();
        words.flat_map(move |(index, &word)| set_bits(word).map(move |bit| (index % stride * 64 + bit, index / stride)))
    }

    /// Copies the rectangle whose north-west cell is (left, top) into `cropped`, which must be empty. Cells that lie
    /// outside this bitmap are dead.
    pub fn crop_into(&self, [left, top]: [i64; 2], cropped: &mut Self) {
        for y in top.max(0)..(top + cropped.height as i64).min(self.height as i64) {
            let (from, to) = (self.row(y as usize), cropped.row_mut((y - top) as usize));
            if left % 64 == 0 {
                let [skipped, dropped] = [-left, left].map(|cells| cells.max(0) as usize / 64);
                to.iter_mut().skip(skipped).zip(from.iter().skip(dropped)).for_each(|(word, cells)| *word = *cells);
            } else {
                to.iter_mut().enumerate().for_each(|(at, word)| *word = bits_of_row(from, left + 64 * at as i64));
            }
        }
        cropped.clear_padding();
    }

    /// Fills `window` as [`Self::copy_wrapped_into`] does, and returns it.
    pub fn wrapped_copy(&self, corner: [i64; 2], mut window: Self) -> Self {
        self.copy_wrapped_into(corner, &mut window);
        window
    }

    /// Overwrites `window` with the rectangle whose north-west cell is (left, top), taking this bitmap to be a torus:
    /// the rectangle wraps round the edges as often as it needs to.
    pub fn copy_wrapped_into(&self, [left, top]: [i64; 2], window: &mut Self) {
        let [width, height] = window.sides();
        if left.min(top) >= 0 && left as usize + width <= self.width && top as usize + height <= self.height {
            return self.crop_into([left, top], window);
        }
        window.words.fill(0);
        for y in 0..height {
            let source_y = (top + y as i64).rem_euclid(self.height as i64);
            let (mut x, mut source_x) = (0, left.rem_euclid(self.width as i64) as usize);
            while x < width {
                let count = (width - x).min(self.width - source_x).min(64);
                xor_row(window.row_mut(y), x as i64, self.bits(source_x as i64, source_y) & low_bits(count));
                x += count;
                source_x = if source_x + count == self.width { 0 } else { source_x + count };
            }
        }
    }
}

/// Returns the 64 cells of `row` from `x` eastwards. Any that lie beyond either end of the row are dead.
#[inline]
pub(crate) fn bits_of_row(row: &[u64], x: i64) -> u64 {
    let word = |index: i64| u128::from(row.get(index as usize).copied().unwrap_or(0));
    ((word(x >> 6) | word((x >> 6) + 1) << 64) >> (x & 63)) as u64
}

/// XORs `bits` into the 64 cells of `row` from `x` eastwards. Any that lie beyond either end of the row are ignored.
#[inline]
fn xor_row(row: &mut [u64], x: i64, bits: u64) {
    let spread = u128::from(bits) << (x & 63);
    for (index, part) in [(x >> 6, spread as u64), ((x >> 6) + 1, (spread >> 64) as u64)] {
        row.get_mut(index as usize).into_iter().for_each(|word| *word ^= part);
    }
}

/// Returns a word whose lowest `count` bits are set, for `count` up to 64.
pub(crate) fn low_bits(count: usize) -> u64 {
    ((1u128 << count) - 1) as u64
}

/// Returns the positions of a word's set bits, lowest first.
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
