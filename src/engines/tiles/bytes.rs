//! Copies and compares rectangles of tiles that have a byte for each cell, as a table or a long range needs.
//!
//! The rows are short, so each rectangle is taken in vertical *strips* of a fixed width, which compile to single vector
//! instructions.

use crate::kernel::Lanes;
use crate::kernel::states::ByteGrid;
use crate::kernel::tile::{HEIGHT, TileRows, WIDTH};
use crate::model::rect64::Rect64;
use crate::model::symmetry::Symmetry;

/// The number of words in one row of a tile.
pub(super) const ROW_WORDS: usize = WIDTH.div_ceil(8);
/// The number of slots that a tile of bytes takes. A slot has one word for each row.
pub(super) const SLOTS: usize = ROW_WORDS;

/// Views the slots of a tile as rows of bytes.
#[inline]
pub(super) fn byte_grid(tile: &[TileRows]) -> ByteGrid<&[u8]> {
    ByteGrid { cells: Lanes::as_bytes(tile.as_flattened()), stride: 8 * ROW_WORDS }
}

#[inline]
pub(super) fn byte_grid_mut(tile: &mut [TileRows]) -> ByteGrid<&mut [u8]> {
    ByteGrid { cells: Lanes::as_bytes_mut(tile.as_flattened_mut()), stride: 8 * ROW_WORDS }
}

/// Calls a function whose constant parameter is the widest strip that fits in `$width`. The function's loops are
/// vectorised only if it is not inlined.
macro_rules! in_strips {
    ($width:expr, $function:ident $arguments:tt) => {
        match $width {
            32.. => $function::<32> $arguments,
            16.. => $function::<16> $arguments,
            8.. => $function::<8> $arguments,
            4.. => $function::<4> $arguments,
            _ => $function::<1> $arguments,
        }
    };
}

/// Returns the first column of each strip of `N` bytes. The last strip may overlap the one before it.
#[inline(always)]
fn strips<const N: usize>(width: usize) -> impl Iterator<Item = usize> {
    (0..width).step_by(N).map(move |x| x.min(width - N))
}

/// Copies a rectangle with these `sides` out of `from`, and writes it to `to` as `symmetry` turns or flips it.
#[inline]
pub(super) fn copy(from: ByteGrid<&[u8]>, to: ByteGrid<&mut [u8]>, sides: [usize; 2], symmetry: Symmetry) {
    #[inline(never)]
    fn straight<const N: usize>(from: ByteGrid<&[u8]>, to: ByteGrid<&mut [u8]>, [width, height]: [usize; 2]) {
        for x in strips::<N>(width) {
            (0..height).for_each(|y| {
                to.cells[y * to.stride + x..][..N].copy_from_slice(&from.cells[y * from.stride + x..][..N])
            });
        }
    }
    if symmetry == Symmetry::IDENTITY {
        return in_strips!(sides[0], straight(from, to, sides));
    }
    let corner = symmetry.of_area(Rect64::new([0; 2], sides)).start;
    let index = |cell: [i64; 2]| {
        let [x, y] = symmetry.of_area(Rect64::new(cell, [1; 2])).relative_to(corner).start;
        y * to.stride as i64 + x
    };
    let (first, east, south) = (index([0, 0]), index([1, 0]) - index([0, 0]), index([0, 1]) - index([0, 0]));
    for (y, row) in (0..sides[1] as i64).zip(from.cells.chunks(from.stride)) {
        (0..).zip(&row[..sides[0]]).for_each(|(x, &state)| to.cells[(first + x * east + y * south) as usize] = state);
    }
}

/// Returns the first `N` of `cells` as words, padded with zeros. The compiler keeps words in registers, whereas it
/// would spill bytes to the stack.
#[inline(always)]
fn words<const N: usize, const WORDS: usize>(cells: &[u8]) -> [u64; WORDS] {
    let mut bytes = [[0; 8]; WORDS];
    bytes.as_flattened_mut()[..N].copy_from_slice(&cells[..N]);
    bytes.map(u64::from_le_bytes)
}

/// Returns the smallest area around the bytes that are not zero, in a rectangle no taller than a tile. `read([x, y])`
/// gives row y of the strip that starts at column x.
#[inline(always)]
fn marked<const N: usize, const WORDS: usize>(
    [width, height]: [usize; 2],
    mut read: impl FnMut([usize; 2]) -> [u64; WORDS],
) -> Option<Rect64> {
    let (mut first, mut last, mut rows) = (usize::MAX, 0, 0u64);
    for x in strips::<N>(width) {
        let mut columns = [0; WORDS];
        for y in 0..height {
            let marks = read([x, y]);
            columns = std::array::from_fn(|at| columns[at] | marks[at]);
            rows |= u64::from(marks.iter().fold(0, |any, word| any | word) != 0) << y;
        }
        for (x, word) in (x..).step_by(8).zip(columns).filter(|&(_, word)| word != 0) {
            (first, last) =
                (first.min(x + word.trailing_zeros() as usize / 8), last.max(x + word.ilog2() as usize / 8));
        }
    }
    let bottom = rows.checked_ilog2()?;
    Some(Rect64 { start: [first as i64, rows.trailing_zeros().into()], end: [last as i64 + 1, i64::from(bottom) + 1] })
}

/// Copies a rectangle with these `sides`, and returns the smallest area around the cells of `to` that changed.
#[inline]
pub(super) fn overwrite(from: ByteGrid<&[u8]>, to: ByteGrid<&mut [u8]>, sides: [usize; 2]) -> Option<Rect64> {
    #[inline(never)]
    fn by<const N: usize>(from: ByteGrid<&[u8]>, to: ByteGrid<&mut [u8]>, sides: [usize; 2]) -> Option<Rect64> {
        marked::<N, 4>(sides, |[x, y]| {
            let (new, old) = (&from.cells[y * from.stride + x..][..N], &mut to.cells[y * to.stride + x..][..N]);
            let (is, was) = (words::<N, 4>(new), words::<N, 4>(old));
            old.copy_from_slice(new);
            std::array::from_fn(|at| is[at] ^ was[at])
        })
    }
    in_strips!(sides[0], by(from, to, sides))
}

/// Returns the smallest area around the cells that are not empty, in a rectangle with these `sides`.
pub(super) fn occupied(byte_grid: ByteGrid<&[u8]>, sides: [usize; 2]) -> Option<Rect64> {
    #[inline(never)]
    fn by<const N: usize>(byte_grid: ByteGrid<&[u8]>, sides: [usize; 2]) -> Option<Rect64> {
        marked::<N, 4>(sides, |[x, y]| words::<N, 4>(&byte_grid.cells[y * byte_grid.stride + x..]))
    }
    in_strips!(sides[0], by(byte_grid, sides))
}

/// Returns the smallest area around the cells of `tile` that are not empty. The whole tile is read as one strip.
pub(super) fn occupied_in_tile(tile: &[TileRows]) -> Option<Rect64> {
    const STRIDE: usize = 8 * ROW_WORDS;
    let cells = &byte_grid(tile).cells[..HEIGHT * STRIDE];
    marked::<STRIDE, ROW_WORDS>([STRIDE, HEIGHT], |[_, y]| words::<STRIDE, ROW_WORDS>(&cells[y * STRIDE..]))
}
