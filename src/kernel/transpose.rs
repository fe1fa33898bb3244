//! Transposes bitmaps. Eight squares of 64 x 64 bits are transposed at once, one in each lane.

use super::vector::{LANES, Lanes, SimdTask, Vector};
use crate::model::bitmap::Bitmap;
use crate::model::isa::Isa;

/// Overwrites `to` so that its rows are the columns of `from`.
pub(crate) fn transpose(from: &Bitmap, to: &mut Bitmap, isa: Isa) {
    isa.run(Transpose(from, to));
}

struct Transpose<'a>(&'a Bitmap, &'a mut Bitmap);

impl SimdTask for Transpose<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(from, to) = self;
        for top in (0..from.height()).step_by(64 * LANES) {
            for word in 0..from.stride() {
                let mut block = [Lanes::default(); 64];
                for y in 0..(from.height() - top).min(64 * LANES) {
                    block[y % 64].0[y / 64] = from.row(top + y)[word];
                }
                transpose_squares::<V>(&mut block);
                for (x, column) in (64 * word..from.width()).zip(&block) {
                    to.row_mut(x)[top / 64..].iter_mut().zip(column.0).for_each(|(word, cells)| *word = cells);
                }
            }
        }
    }
}

/// Transposes each of the squares of bits that lie side by side in `rows`, by exchanging ever smaller off-diagonal
/// blocks. The number of rows is the side of a square, and must be a power of two up to 64.
#[inline(always)]
pub(crate) fn transpose_squares<V: Vector>(rows: &mut [Lanes]) {
    for side in [32, 16, 8, 4, 2, 1] {
        let low_halves = V::splat(u64::MAX / ((1 << side) + 1));
        for square in rows.chunks_exact_mut(2 * side) {
            let (upper, lower) = square.split_at_mut(side);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let (a, b) = (upper.get::<V>(), lower.get::<V>());
                let exchanged = a.shr(side as u32).xor(b).and(low_halves);
                upper.set(a.xor(exchanged.shl(side as u32)));
                lower.set(b.xor(exchanged));
            }
        }
    }
}
