//! Hashlife's base case: a 64 x 64 block, stepped in registers.
//!
//! A row is one lane. Row y lives in lane `y / 8` of vector `y % 8`, so the rows above and below a vector are whole
//! neighbouring vectors. Wrong cells creep in from the block's edges at one cell a step, and after the 16 steps
//! allowed they have just not reached the central square.

use super::logic::Logic;
use super::vector::{LANES, Vector};
use super::{Kernel, Stepper};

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

    #[inline]
    pub fn row(&self, y: usize) -> u32 {
        self.rows[y % 8][y / 8]
    }

    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut u32 {
        &mut self.rows[y % 8][y / 8]
    }

    pub fn population(&self) -> u32 {
        self.rows.as_flattened().iter().map(|row| row.count_ones()).sum()
    }
}

impl std::hash::Hash for Square {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        for rows in &self.rows {
            hasher.write_u128(rows.iter().rev().fold(0, |packed, &row| packed << 32 | u128::from(row)));
        }
    }
}

impl Kernel {
    /// The central square of the block `[nw, ne, sw, se]` after `steps` steps, at most 16.
    ///
    /// Cells are stored as differences from the background, whose value `background` gives for even and odd numbers
    /// of steps. Cells that `walls` marks are held at the background.
    #[inline]
    pub fn step_block(
        &self,
        block: [&Square; 4],
        walls: Option<[&Square; 4]>,
        steps: u32,
        background: [bool; 2],
    ) -> Square {
        let mut centre = Square::EMPTY;
        self.run(Block { block, walls, steps, background, centre: &mut centre });
        centre
    }
}

struct Block<'a> {
    block: [&'a Square; 4],
    walls: Option<[&'a Square; 4]>,
    steps: u32,
    background: [bool; 2],
    centre: &'a mut Square,
}

impl Stepper for Block<'_> {
    #[inline(always)]
    fn step<V: Vector, L: Logic<V>>(self, mut logic: L) {
        let background = self.background.map(|alive| u64::from(alive).wrapping_neg());
        let mut rows = assemble::<V>(self.block, background[0]);
        match self.walls {
            None => {
                for _ in 0..self.steps {
                    step_rows(&mut logic, &mut rows);
                }
            }
            Some(walls) => {
                let walls = assemble::<V>(walls, 0);
                for step in 1..=self.steps as usize {
                    step_rows(&mut logic, &mut rows);
                    for (row, wall) in rows.iter_mut().zip(walls) {
                        *row = wall.select(V::splat(background[step % 2]), *row);
                    }
                }
            }
        }
        for (centre, row) in self.centre.rows.iter_mut().zip(rows) {
            let words = row.xor(V::splat(background[self.steps as usize % 2])).shr(16).words();
            *centre = [words[2] as u32, words[3] as u32, words[4] as u32, words[5] as u32];
        }
    }
}

#[inline(always)]
fn assemble<V: Vector>([nw, ne, sw, se]: [&Square; 4], background: u64) -> [V; 8] {
    let mut rows = [V::splat(0); 8];
    for (index, row) in rows.iter_mut().enumerate() {
        let west = widen::<V>(nw.rows[index], sw.rows[index]);
        let east = widen::<V>(ne.rows[index], se.rows[index]);
        *row = west.or(east.shl(32)).xor(V::splat(background));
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
pub(super) fn step_rows<V: Vector, L: Logic<V>>(logic: &mut L, rows: &mut [V; 8]) {
    let below_last = rows[0].next_lanes();
    let mut north = line::<V, L>(rows[7].previous_lanes());
    let mut here = line::<V, L>(rows[0]);
    for y in [0, 2, 4, 6] {
        let south = line::<V, L>(rows[y + 1]);
        let beyond = line::<V, L>(if y < 6 { rows[y + 2] } else { below_last });
        rows[y] = logic.next_sharing_south(north, here, south, rows[y]);
        rows[y + 1] = logic.next(here, south, beyond, rows[y + 1]);
        (north, here) = (south, beyond);
    }
}

#[inline(always)]
fn line<V: Vector, L: Logic<V>>(row: V) -> L::Line {
    L::line(row.shl(1), row, row.shr(1))
}
