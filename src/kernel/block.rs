//! Hashlife's base case: a 64 x 64 block.
//!
//! A row is one lane. Row y lives in lane `y / 8` of vector `y % 8`, so the rows above and below a vector are whole
//! neighbouring vectors. Wrong cells creep in from the block's edges at one cell a step, and after the 16 steps
//! allowed they have just not reached the central square.

use super::Kernel;
use super::isa::Task;
use super::portable::life;
use super::slide::{Lines, Slide};
use super::vector::{LANES, Lanes, Vector};
use crate::model::isa::Isa;

/// The most steps after which the central square is right.
const MOST_STEPS: usize = SQUARE_SIDE / 2;
pub(crate) const SQUARE_SIDE: usize = 32;

/// 32 x 32 cells: a quarter of a block. Cell x of a row is its bit x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub(crate) struct Square {
    /// Row y is `rows[y % 8][y / 8]`, the order in which a block wants them.
    rows: [[u32; 4]; 8],
}

impl Square {
    pub const EMPTY: Self = Self { rows: [[0; 4]; 8] };
    pub const FULL: Self = Self { rows: [[!0; 4]; 8] };

    #[inline]
    pub fn from_rows(mut row: impl FnMut(usize) -> u32) -> Self {
        let mut square = Self::EMPTY;
        (0..SQUARE_SIDE).for_each(|y| *square.row_mut(y) = row(y));
        square
    }

    /// The nw, ne, sw and se squares of a block.
    pub fn quarters(rows: &[u64; 2 * SQUARE_SIDE]) -> [Self; 4] {
        [0, 1, 2, 3].map(|at| Self::from_rows(|y| (rows[at / 2 * SQUARE_SIDE + y] >> (at % 2 * SQUARE_SIDE)) as u32))
    }

    /// The rows of the block that four squares make.
    #[inline]
    pub fn rows_of_block(block: [&Self; 4]) -> [u64; 2 * SQUARE_SIDE] {
        std::array::from_fn(|y| Self::block_row(block, y))
    }

    /// A row of the block that four squares make.
    #[inline]
    pub fn block_row(block: [&Self; 4], y: usize) -> u64 {
        let (pair, y) = (&block[y / SQUARE_SIDE * 2..], y % SQUARE_SIDE);
        u64::from(pair[1].row(y)) << SQUARE_SIDE | u64::from(pair[0].row(y))
    }

    #[inline]
    pub fn row(&self, y: usize) -> u32 {
        self.rows[y % 8][y / 8]
    }

    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut u32 {
        &mut self.rows[y % 8][y / 8]
    }

    /// The same room, used for a *patch* of 8 x 8 bytes. Each row is a word of states, and one with 255 for each wall.
    #[inline]
    pub fn patch(mut row: impl FnMut(usize) -> [u64; 2]) -> Self {
        let halves = |[states, walls]: [u64; 2]| [states, states >> 32, walls, walls >> 32].map(|half| half as u32);
        Self { rows: std::array::from_fn(|y| halves(row(y))) }
    }

    #[inline]
    pub fn patch_row(&self, y: usize) -> [u64; 2] {
        [0, 2].map(|low| u64::from(self.rows[y][low]) | u64::from(self.rows[y][low + 1]) << 32)
    }

    /// The cells that are alive in just one of two squares.
    #[inline]
    pub fn xor(&self, other: &Self) -> Self {
        self.merged(other, |own, other| own ^ other)
    }

    /// Each row is made from that row of two squares.
    #[inline]
    pub fn merged(&self, other: &Self, merge: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            rows: std::array::from_fn(|y| std::array::from_fn(|lane| merge(self.rows[y][lane], other.rows[y][lane]))),
        }
    }

    pub fn population(&self) -> u32 {
        self.rows.as_flattened().iter().map(|row| row.count_ones()).sum()
    }
}

impl std::hash::Hash for Square {
    #[inline(always)]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        for rows in &self.rows {
            hasher.write_u128(rows.iter().rev().fold(0, |packed, &row| packed << 32 | u128::from(row)));
        }
    }
}

impl Kernel {
    /// The central square of the block `[nw, ne, sw, se]` after at most 16 steps from an odd or an even generation.
    /// Nothing is born in the cells that `walls` marks.
    #[inline]
    pub fn step_block(&self, block: [&Square; 4], walls: Option<[&Square; 4]>, steps: u32, odd: bool) -> Square {
        let mut centre = Square::EMPTY;
        self.isa.run(Centre(Block { kernel: self, block, walls, steps: steps as usize, odd }, &mut centre));
        centre
    }

    /// All the rows of a block, at most 16 steps after an even generation. As many cells at each edge are wrong.
    pub fn step_whole_block(&self, block: [&Square; 4], steps: u32) -> [u64; 2 * SQUARE_SIDE] {
        self.isa.run(Block { kernel: self, block, walls: None, steps: steps as usize, odd: false })
    }
}

struct Block<'a> {
    kernel: &'a Kernel,
    block: [&'a Square; 4],
    walls: Option<[&'a Square; 4]>,
    steps: usize,
    odd: bool,
}

struct Centre<'a>(Block<'a>, &'a mut Square);

impl Task for Centre<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        centre_of(self.0.stepped::<V>(), self.1);
    }
}

#[inline(always)]
pub(super) fn centre_of<V: Vector>(rows: [V; 8], centre: &mut Square) {
    for (centre, row) in centre.rows.iter_mut().zip(rows) {
        let words = row.shr(16).words();
        *centre = [words[2] as u32, words[3] as u32, words[4] as u32, words[5] as u32];
    }
}

impl Task for Block<'_> {
    type Output = [u64; 2 * SQUARE_SIDE];

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let mut rows = [0; 2 * SQUARE_SIDE];
        for (y, vector) in self.stepped::<V>().into_iter().enumerate() {
            for (lane, word) in vector.words().into_iter().enumerate() {
                rows[8 * lane + y] = word;
            }
        }
        rows
    }
}

impl Block<'_> {
    #[inline(always)]
    fn stepped<V: Vector>(&self) -> [V; 8] {
        let mut rows = assemble::<V>(self.block);
        // AVX2 has too few registers for a block, and generated code is the better there.
        if self.steps == 0 || self.kernel.is_life && self.kernel.isa != Isa::Avx2 && self.walls.is_none() {
            for _ in 0..self.steps {
                step_life(&mut rows);
            }
        } else {
            self.slide(&mut rows);
        }
        rows
    }

    #[inline(always)]
    fn slide<V: Vector>(&self, rows: &mut [V; 8]) {
        let (routines, mut lines) = (self.kernel.routines(Lines::Packed, self.odd), [Lanes::default(); MOST_STEPS + 9]);
        // With its length unknown, this copy becomes a call to `memcpy`.
        for (line, &row) in lines[self.steps..][..8].iter_mut().zip(&*rows) {
            line.set(row);
        }
        for step in 0..self.steps {
            let lines = &mut lines[self.steps - step - 1..][..10];
            lines[0].set(lines[8].get::<V>().previous_lanes());
            lines[9].set(lines[1].get::<V>().next_lanes());
            routines[step % 2].run(Slide::in_place(Lanes::words_mut(lines), 0, LANES, 8, LANES));
            if let Some(walls) = self.walls {
                for (line, wall) in lines.iter_mut().zip(assemble::<V>(walls)) {
                    line.set(line.get::<V>().and(wall.not()));
                }
            }
        }
        for (row, line) in rows.iter_mut().zip(&lines) {
            *row = line.get();
        }
    }
}

#[inline(always)]
pub(super) fn assemble<V: Vector>([nw, ne, sw, se]: [&Square; 4]) -> [V; 8] {
    let mut rows = [V::splat(0); 8];
    for (index, row) in rows.iter_mut().enumerate() {
        let west = widen::<V>(nw.rows[index], sw.rows[index]);
        let east = widen::<V>(ne.rows[index], se.rows[index]);
        *row = west.or(east.shl(32));
    }
    rows
}

#[inline(always)]
fn widen<V: Vector>(north: [u32; 4], south: [u32; 4]) -> V {
    let mut words = [0; LANES];
    for lane in 0..4 {
        (words[lane], words[lane + 4]) = (north[lane].into(), south[lane].into());
    }
    V::load(&words)
}

#[inline(always)]
fn step_life<V: Vector>(rows: &mut [V; 8]) {
    let below_last = sum(rows[0].next_lanes());
    let sums = [sum(rows[7].previous_lanes()), sum(rows[0])];
    // As a loop this would not be unrolled, and the rows would be kept in memory.
    let sums = step_two_rows(rows, 0, sums, sum(rows[2]));
    let sums = step_two_rows(rows, 2, sums, sum(rows[4]));
    let sums = step_two_rows(rows, 4, sums, sum(rows[6]));
    step_two_rows(rows, 6, sums, below_last);
}

/// Takes the sums of the row above `y`, of that row, and of the row `beyond` the next. Returns those for the next two.
#[inline(always)]
fn step_two_rows<V: Vector>(rows: &mut [V; 8], y: usize, [north, here]: [(V, V); 2], beyond: (V, V)) -> [(V, V); 2] {
    let south = sum(rows[y + 1]);
    // Without three-input gates, two totals that start from the same lines share work.
    rows[y] = life(if V::HAS_GATES { [north, here, south] } else { [here, south, north] }, rows[y]);
    rows[y + 1] = life([here, south, beyond], rows[y + 1]);
    [south, beyond]
}

#[inline(always)]
fn sum<V: Vector>(row: V) -> (V, V) {
    V::add(row.shl(1), row.shr(1), row)
}
