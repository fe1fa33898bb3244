//! Tiles with a byte for each cell, as a table or a long range needs. Rectangles of them are copied and compared in strips
//! of a fixed width, since their rows are short.

use crate::kernel::Lanes;
use crate::kernel::states::Sheet;
use crate::kernel::tile::{HEIGHT, Rows, WIDTH};
use crate::model::area::{Area, Symmetry};

/// The words of one row, and the layers of bits whose room a tile takes.
pub(super) const ROW_WORDS: usize = WIDTH.div_ceil(8);
pub(super) const SLOTS: usize = ROW_WORDS;

#[inline]
pub(super) fn sheet(tile: &[Rows]) -> Sheet<&[u8]> {
    Sheet { cells: Lanes::as_bytes(tile.as_flattened()), stride: 8 * ROW_WORDS }
}

#[inline]
pub(super) fn sheet_mut(tile: &mut [Rows]) -> Sheet<&mut [u8]> {
    Sheet { cells: Lanes::as_bytes_mut(tile.as_flattened_mut()), stride: 8 * ROW_WORDS }
}

/// Calls a function whose constant is the widest strip that fits. Its loops are vectorised only if it is not inlined.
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

/// Where each strip starts. The last may overlap the one before it.
#[inline(always)]
fn strips<const N: usize>(width: usize) -> impl Iterator<Item = usize> {
    (0..width).step_by(N).map(move |x| x.min(width - N))
}

impl Sheet<&[u8]> {
    /// The part from a cell on.
    #[inline]
    pub(super) fn at(&self, [x, y]: [i64; 2]) -> Self {
        Sheet { cells: &self.cells[y as usize * self.stride + x as usize..], stride: self.stride }
    }
}

impl Sheet<&mut [u8]> {
    #[inline]
    pub(super) fn at(&mut self, [x, y]: [i64; 2]) -> Sheet<&mut [u8]> {
        Sheet { cells: &mut self.cells[y as usize * self.stride + x as usize..], stride: self.stride }
    }
}

/// `sides` are those of the rectangle that is read.
#[inline]
pub(super) fn copy(from: Sheet<&[u8]>, to: Sheet<&mut [u8]>, sides: [usize; 2], symmetry: Symmetry) {
    #[inline(never)]
    fn straight<const N: usize>(from: Sheet<&[u8]>, to: Sheet<&mut [u8]>, [width, height]: [usize; 2]) {
        for x in strips::<N>(width) {
            (0..height).for_each(|y| {
                to.cells[y * to.stride + x..][..N].copy_from_slice(&from.cells[y * from.stride + x..][..N])
            });
        }
    }
    if symmetry == Symmetry::NONE {
        return in_strips!(sides[0], straight(from, to, sides));
    }
    let corner = symmetry.of_area(Area::new([0; 2], sides)).start;
    let index = |cell: [i64; 2]| {
        let [x, y] = symmetry.of_area(Area::new(cell, [1; 2])).from(corner).start;
        y * to.stride as i64 + x
    };
    let (first, east, south) = (index([0, 0]), index([1, 0]) - index([0, 0]), index([0, 1]) - index([0, 0]));
    for (y, row) in (0..sides[1] as i64).zip(from.cells.chunks(from.stride)) {
        (0..).zip(&row[..sides[0]]).for_each(|(x, &state)| to.cells[(first + x * east + y * south) as usize] = state);
    }
}

/// A row of a strip, and zeros after it. The compiler keeps words in registers, where it would spill bytes.
#[inline(always)]
fn words<const N: usize, const WORDS: usize>(cells: &[u8]) -> [u64; WORDS] {
    let mut bytes = [[0; 8]; WORDS];
    bytes.as_flattened_mut()[..N].copy_from_slice(&cells[..N]);
    bytes.map(u64::from_le_bytes)
}

/// The least area around the bytes that are not zero, in the rows that `read` gives of each strip of a tile.
#[inline(always)]
fn marked<const N: usize, const WORDS: usize>(
    [width, height]: [usize; 2],
    mut read: impl FnMut([usize; 2]) -> [u64; WORDS],
) -> Option<Area> {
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
    Some(Area { start: [first as i64, rows.trailing_zeros().into()], end: [last as i64 + 1, i64::from(bottom) + 1] })
}

/// Copies a rectangle, and returns the least area around what that changed.
#[inline]
pub(super) fn overwrite(from: Sheet<&[u8]>, to: Sheet<&mut [u8]>, sides: [usize; 2]) -> Option<Area> {
    #[inline(never)]
    fn by<const N: usize>(from: Sheet<&[u8]>, to: Sheet<&mut [u8]>, sides: [usize; 2]) -> Option<Area> {
        marked::<N, 4>(sides, |[x, y]| {
            let (new, old) = (&from.cells[y * from.stride + x..][..N], &mut to.cells[y * to.stride + x..][..N]);
            let (is, was) = (words::<N, 4>(new), words::<N, 4>(old));
            old.copy_from_slice(new);
            std::array::from_fn(|at| is[at] ^ was[at])
        })
    }
    in_strips!(sides[0], by(from, to, sides))
}

/// The least area around the cells that are not empty.
pub(super) fn occupied(sheet: Sheet<&[u8]>, sides: [usize; 2]) -> Option<Area> {
    #[inline(never)]
    fn by<const N: usize>(sheet: Sheet<&[u8]>, sides: [usize; 2]) -> Option<Area> {
        marked::<N, 4>(sides, |[x, y]| words::<N, 4>(&sheet.cells[y * sheet.stride + x..]))
    }
    in_strips!(sides[0], by(sheet, sides))
}

/// The same for a whole tile, as one strip.
pub(super) fn occupied_in_tile(tile: &[Rows]) -> Option<Area> {
    const STRIDE: usize = 8 * ROW_WORDS;
    let cells = &sheet(tile).cells[..HEIGHT * STRIDE];
    marked::<STRIDE, ROW_WORDS>([STRIDE, HEIGHT], |[_, y]| words::<STRIDE, ROW_WORDS>(&cells[y * STRIDE..]))
}
