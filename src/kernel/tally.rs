//! Tallies over any neighbourhood up to 7 x 7, for multi-species worlds.
//!
//! A tally is a binary number in six vectors, one for each digit. As in `plain`, a strip of rows is copied once for
//! each sideways offset, so that every neighbour of a word is a whole word at a fixed distance.

use super::isa::{Isa, Task};
use super::vector::{LANES, Lanes, Table, Vector};
use crate::model::grid::{Grid, set_bits};
use crate::model::species::RANGE;
use std::ops::Range;

/// No cell has over 48 neighbours, and each holds one being at most. So even a sum of tallies fits.
const DIGITS: usize = 6;

/// The tallies of 512 cells.
pub(crate) type Tallies = [Lanes; DIGITS];

/// Counts one layer's beings around each cell of a strip.
#[derive(Debug, Default)]
pub(crate) struct Tallier {
    /// The strip and the rows around it. In copy i, each cell is replaced by the one `i - RANGE` to its east.
    copies: [Vec<u64>; 2 * RANGE + 1],
    zeros: Vec<u64>,
}

/// The cells to count around.
pub(crate) struct Strip<'a> {
    pub layer: &'a Grid,
    pub rows: Range<usize>,
    /// Whether the edges are joined, or else nothing lies beyond them.
    pub wraps: bool,
}

impl Tallier {
    /// What it will hold, for strips of so many rows and words in a row.
    pub fn bytes_for(rows: usize, stride: usize) -> usize {
        (2 * RANGE + 2) * ((rows + 2 * RANGE) * stride + LANES) * size_of::<u64>()
    }

    /// Fills `tallies` for the strip's words, taken as one flat array. `offsets` are the neighbours, as (east, south).
    pub fn count(&mut self, isa: Isa, strip: Strip, offsets: &[[i8; 2]], tallies: &mut Vec<Tallies>) {
        isa.run(Count { tallier: self, strip, offsets, tallies });
    }

    #[inline(always)]
    fn copy(&mut self, Strip { layer, rows, wraps }: &Strip, offsets: &[[i8; 2]]) {
        let (stride, height) = (layer.stride(), layer.height() as isize);
        let reach = offsets.iter().map(|[_, dy]| dy.unsigned_abs()).max().unwrap_or(0) as isize;
        let words = (rows.len() + 2 * RANGE) * stride + LANES;
        let mut middle = std::mem::take(&mut self.copies[RANGE]);
        middle.resize(words, 0);
        let needed = (RANGE - reach as usize) * stride..(rows.len() + RANGE + reach as usize) * stride;
        for (row, y) in middle[needed.clone()].chunks_exact_mut(stride).zip(rows.start as isize - reach..) {
            match (0..height).contains(&y) {
                true => row.copy_from_slice(layer.row(y as usize)),
                false if *wraps => row.copy_from_slice(layer.row(y.rem_euclid(height) as usize)),
                false => row.fill(0),
            }
        }
        for (copy, dx) in self.copies.iter_mut().zip(-(RANGE as i8)..) {
            if dx != 0 && offsets.iter().any(|&[wanted, _]| wanted == dx) {
                copy.resize(words, 0);
                shift_rows(&middle[needed.clone()], layer.width(), dx, *wraps, &mut copy[needed.clone()]);
            }
        }
        self.copies[RANGE] = middle;
        self.zeros.resize(words, 0);
    }
}

/// Replaces each cell by the one `dx` to its east. What lands in the padding is left there.
#[inline(always)]
fn shift_rows(from: &[u64], width: usize, dx: i8, wraps: bool, to: &mut [u64]) {
    let (stride, distance, last) = (width.div_ceil(64), u32::from(dx.unsigned_abs()), from.len() - 1);
    let pairs = from[..last].iter().zip(&from[1..]);
    if dx > 0 {
        to.iter_mut().zip(pairs).for_each(|(word, (here, east))| *word = here >> distance | east << (64 - distance));
        to[last] = from[last] >> distance;
    } else {
        to[1..]
            .iter_mut()
            .zip(pairs)
            .for_each(|(word, (west, here))| *word = here << distance | west >> (64 - distance));
        to[0] = from[0] << distance;
    }
    // The cells at one end of each row have been taken from the wrong row.
    let wrong = width.min(distance as usize);
    for x in if dx > 0 { width - wrong..width } else { 0..wrong } {
        let source = (x as isize + isize::from(dx)).rem_euclid(width as isize) as usize;
        for (from, to) in from.chunks_exact(stride).zip(to.chunks_exact_mut(stride)) {
            let cell = from[source / 64] >> (source % 64) & u64::from(wraps);
            to[x / 64] = to[x / 64] & !(1 << (x % 64)) | cell << (x % 64);
        }
    }
}

struct Count<'a> {
    tallier: &'a mut Tallier,
    strip: Strip<'a>,
    offsets: &'a [[i8; 2]],
    tallies: &'a mut Vec<Tallies>,
}

impl Task for Count<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { tallier, strip, offsets, tallies } = self;
        tallier.copy(&strip, offsets);
        let stride = strip.layer.stride();
        let vectors = (strip.rows.len() * stride).div_ceil(LANES);
        let mut taps = [&tallier.zeros.as_chunks::<LANES>().0[..vectors]; (2 * RANGE + 1).pow(2) - 1];
        for (tap, offset) in taps.iter_mut().zip(offsets) {
            let [column, row] = offset.map(|offset| RANGE.wrapping_add_signed(offset.into()));
            *tap = &tallier.copies[column][row * stride..].as_chunks().0[..vectors];
        }
        tallies.resize(vectors, Tallies::default());
        let fours = &taps.as_chunks::<4>().0[..offsets.len().div_ceil(4)];
        if offsets.len() < 16 { sum::<V, 4>(fours, tallies) } else { sum::<V, DIGITS>(fours, tallies) }
    }
}

/// Adds neighbours four at a time: three full adders leave a single carry, worth four.
#[inline(always)]
fn sum<V: Vector, const USED: usize>(taps: &[[&[[u64; LANES]]; 4]], tallies: &mut [Tallies]) {
    for (at, tally) in tallies.iter_mut().enumerate() {
        let mut digits = [V::splat(0); DIGITS];
        for [a, b, c, d] in taps {
            let (ones, first_two) = V::add(digits[0], V::load(&a[at]), V::load(&b[at]));
            let (ones, second_two) = V::add(ones, V::load(&c[at]), V::load(&d[at]));
            let (twos, mut carry) = V::add(digits[1], first_two, second_two);
            (digits[0], digits[1]) = (ones, twos);
            for digit in &mut digits[2..USED] {
                (*digit, carry) = (digit.xor(carry), digit.and(carry));
            }
        }
        for (stored, digit) in tally.iter_mut().zip(digits) {
            stored.set(digit);
        }
    }
}

/// Adds `tallies` to `totals`.
pub(crate) fn add_tallies(isa: Isa, tallies: &[Tallies], totals: &mut [Tallies]) {
    isa.run(Add(tallies, totals));
}

struct Add<'a>(&'a [Tallies], &'a mut [Tallies]);

impl Task for Add<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        for (tally, total) in self.0.iter().zip(self.1) {
            let mut carry = V::splat(0);
            for (digit, total) in tally.iter().zip(total) {
                let sum;
                (sum, carry) = V::add(digit.get(), total.get(), carry);
                total.set(sum);
            }
        }
    }
}

/// Marks the cells whose tallies are in a set, in which bit n stands for a tally of n.
pub(crate) fn mark_members(isa: Isa, tallies: &[Tallies], set: u64, members: &mut Vec<u64>) {
    members.clear();
    members.resize(tallies.len() * LANES, (set & 1).wrapping_neg());
    isa.run(Mark { tallies, set, members: members.as_chunks_mut().0 });
}

struct Mark<'a> {
    tallies: &'a [Tallies],
    set: u64,
    members: &'a mut [[u64; LANES]],
}

impl Task for Mark<'_> {
    type Output = ();

    /// Membership flips at each threshold where the set starts or stops.
    #[inline(always)]
    fn run<V: Vector>(self) {
        for threshold in set_bits((self.set ^ self.set << 1) & !1) {
            let mut is_zero = [V::splat(0); DIGITS];
            for (place, is_zero) in is_zero.iter_mut().enumerate() {
                *is_zero = V::splat((threshold as u64 >> place & 1).wrapping_sub(1));
            }
            for (tally, members) in self.tallies.iter().zip(&mut *self.members) {
                // From the lowest digit up: a greater digit wins, a lesser one loses, an equal one changes nothing.
                let mut reaches = V::splat(!0);
                for (digit, is_zero) in tally.iter().zip(is_zero) {
                    reaches = V::gate::<Table<0xe8>>(reaches, digit.get(), is_zero);
                }
                *members = V::load(members).xor(reaches).words();
            }
        }
    }
}
