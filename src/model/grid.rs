//! A rectangle of cells, one bit each.
//!
//! Cell (x, y) is bit `x % 64` of word `x / 64` of row `y`. Bits beyond the width are always zero, so equal grids have
//! equal words.

use crate::base::error::Result;
use crate::base::memory::{Budget, Buffer};
use num_bigint::BigInt;
use std::ops::{Range, RangeFrom};

pub(crate) const BLOCK_SIDE: usize = 64;

/// A square of cells, a word for each row: the piece in which cells pass between trees, tiles and bitmaps.
pub(crate) type Block = [u64; BLOCK_SIDE];

/// The north-west cell of a cell's block. A tree that is moved by whole blocks keeps its leaves.
pub(crate) fn block_corner(cell: [BigInt; 2]) -> [BigInt; 2] {
    cell.map(|at| at & -BigInt::from(BLOCK_SIDE))
}

/// The north-west cells of the aligned blocks that overlap some columns and rows.
pub(crate) fn blocks_over([across, down]: [Range<i64>; 2]) -> impl Iterator<Item = [i64; 2]> {
    let starts = |cells: Range<i64>| (cells.start & -(BLOCK_SIDE as i64)..cells.end).step_by(BLOCK_SIDE);
    starts(down).flat_map(move |y| starts(across.clone()).map(move |x| [x, y]))
}

/// A bitmap. Both sides are at least 1.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid {
    width: usize,
    height: usize,
    words: Buffer<u64>,
}

impl Grid {
    pub fn new([width, height]: [usize; 2], budget: &Budget) -> Result<Self> {
        Ok(Self::from_words(width, height, Buffer::filled(width.div_ceil(64).saturating_mul(height), 0, budget)?))
    }

    /// So many empty grids, or none.
    pub fn layers(count: usize, sides: [usize; 2], budget: &Budget) -> Result<Vec<Self>> {
        let bytes = Self::bytes_for(sides.map(|side| side as u64)).saturating_mul(count as u64);
        budget.empty_claim().resize(bytes)?;
        (0..count).map(|_| Self::new(sides, budget)).collect()
    }

    /// One whose size has a low bound, and so needs no claim.
    pub fn small(sides: [usize; 2]) -> Self {
        Self::new(sides, &Budget::NONE).expect("the system has a little memory")
    }

    pub fn copy(&self, budget: &Budget) -> Result<Self> {
        let mut words = Buffer::new(budget);
        words.room_for(self.words.len())?;
        words.make_present(self.words.len());
        words.as_vec().extend_from_slice(&self.words);
        Ok(Self { words, ..*self })
    }

    pub fn small_copy(&self) -> Self {
        self.copy(&Budget::NONE).expect("the system has a little memory")
    }

    pub fn from_words(width: usize, height: usize, words: Buffer<u64>) -> Self {
        assert!(width > 0 && height > 0 && words.len() == width.div_ceil(64) * height);
        Self { width, height, words }
    }

    #[cfg(test)]
    pub fn of_board(board: &crate::naive::Board) -> Self {
        let mut grid = Self::small([board.width, board.height]);
        board.live_cells().for_each(|(x, y)| grid.set(x, y, true));
        grid
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// The bytes of a grid with some sides, up to `u64::MAX`.
    pub fn bytes_for([width, height]: [u64; 2]) -> u64 {
        (width.div_ceil(64) * 8).saturating_mul(height)
    }

    pub fn sides(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// Words in a row.
    pub fn stride(&self) -> usize {
        self.width.div_ceil(64)
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The caller keeps the bits beyond the width zero, or calls [`Self::clear_padding`].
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

    /// The 64 cells from (x, y) eastwards. Those outside the grid are dead.
    #[inline]
    pub fn bits(&self, x: i64, y: i64) -> u64 {
        if (0..self.height as i64).contains(&y) { bits_of_row(self.row(y as usize), x) } else { 0 }
    }

    pub fn block(&self, [x, y]: [i64; 2]) -> Block {
        let (mut block, (above, words)) = ([0; BLOCK_SIDE], self.rows_from(y));
        let rows = self.words[words].chunks_exact(self.stride());
        block.iter_mut().skip(above).zip(rows).for_each(|(bits, row)| *bits = bits_of_row(row, x));
        block
    }

    /// How many of the rows from y southwards lie above the grid, and the words of those that lie in it.
    fn rows_from(&self, y: i64) -> (usize, RangeFrom<usize>) {
        ((-y).max(0) as usize, y.clamp(0, self.height as i64) as usize * self.stride()..)
    }

    /// Flips the cells that some rows of 64 mark, from (x, y) on. None may lie to the east or the west of the grid.
    #[inline]
    pub fn flip_rows(&mut self, [x, y]: [i64; 2], rows: impl Iterator<Item = u64>) {
        let (stride, (above, words)) = (self.stride(), self.rows_from(y));
        self.words[words].chunks_exact_mut(stride).zip(rows.skip(above)).for_each(|(row, bits)| flip(row, x, bits));
    }

    /// The same for one row, which lies in the grid.
    #[inline]
    pub fn flip(&mut self, [x, y]: [i64; 2], bits: u64) {
        flip(self.row_mut(y as usize), x, bits);
    }

    pub fn clear_padding(&mut self) {
        let (stride, used) = (self.stride(), low_bits((self.width - 1) % 64 + 1));
        self.words.chunks_exact_mut(stride).for_each(|row| row[stride - 1] &= used);
    }

    pub fn invert(&mut self) {
        self.words.iter_mut().for_each(|word| *word = !*word);
        self.clear_padding();
    }

    /// Replaces each word by `combine` of it and its counterpart. Two dead cells must give a dead one.
    pub fn merge(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        self.words.iter_mut().zip(other.words()).for_each(|(word, &theirs)| *word = combine(*word, theirs));
    }

    /// The columns and the rows between the outermost live cells.
    pub fn bounds(&self) -> Option<[Range<i64>; 2]> {
        self.bounds_of(|_, cells| cells)
    }

    /// The same for the dead cells.
    pub fn dead_bounds(&self) -> Option<[Range<i64>; 2]> {
        self.bounds_of(|word, cells| !cells & low_bits((self.width - 64 * word).min(64)))
    }

    /// `chosen` picks some cells from a word of a row.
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

    /// The live cells, in reading order.
    pub fn live_cells(&self) -> impl Iterator<Item = (usize, usize)> {
        let stride = self.stride();
        let words = self.words.iter().enumerate();
        words.flat_map(move |(index, &word)| set_bits(word).map(move |bit| (index % stride * 64 + bit, index / stride)))
    }

    /// Fills an empty grid from the rectangle at (left, top), with dead cells wherever that lies outside this one.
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

    /// Fills an empty grid from the rectangle at a corner of the endless tiling by this one, and returns it.
    pub fn window(&self, corner: [i64; 2], mut window: Self) -> Self {
        self.tile(corner, &mut window);
        window
    }

    /// The same, over a grid that need not be empty.
    pub fn tile(&self, [left, top]: [i64; 2], window: &mut Self) {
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
                flip(window.row_mut(y), x as i64, self.bits(source_x as i64, source_y) & low_bits(count));
                x += count;
                source_x = if source_x + count == self.width { 0 } else { source_x + count };
            }
        }
    }
}

/// The 64 cells of a row from x eastwards. Those beyond its words are dead.
#[inline]
pub(crate) fn bits_of_row(row: &[u64], x: i64) -> u64 {
    let word = |index: i64| u128::from(row.get(index as usize).copied().unwrap_or(0));
    ((word(x >> 6) | word((x >> 6) + 1) << 64) >> (x & 63)) as u64
}

/// Flips the cells of a row that `bits` marks, from x eastwards.
#[inline]
fn flip(row: &mut [u64], x: i64, bits: u64) {
    let spread = u128::from(bits) << (x & 63);
    for (index, part) in [(x >> 6, spread as u64), ((x >> 6) + 1, (spread >> 64) as u64)] {
        row.get_mut(index as usize).into_iter().for_each(|word| *word ^= part);
    }
}

/// A word whose lowest `count` bits are set, for `count` up to 64.
pub(crate) fn low_bits(count: usize) -> u64 {
    ((1u128 << count) - 1) as u64
}

/// The positions of a word's set bits, lowest first.
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
