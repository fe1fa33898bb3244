//! Hashlife's base case for two states: stepping a *block* of 64 x 64 cells, which is four leaves.
//!
//! Nothing is known of the cells outside the block, so wrong cells creep in from its edges at one cell a step. After 16
//! steps they have just not reached the central 32 x 32 cells, which are the block's RESULT.
//!
//! A block fills eight vectors, with one row in each lane. Row y is lane `y / 8` of vector `y % 8`, so the rows above
//! and below a vector are whole vectors too. Only the first and the last vector need their lanes rotated.
//!
//! ```text
//!   +-------+-------+
//!   | nw    |    ne |                  lane 0   lane 1   ...   lane 7
//!   |   +---+---+   |       vector 0   row 0    row 8          row 56
//!   +---+ RESULT+---+       vector 1   row 1    row 9          row 57
//!   |   +---+---+   |       ...
//!   | sw    |    se |       vector 7   row 7    row 15         row 63
//!   +-------+-------+
//! ```

use super::Kernel;
use super::leaf::{LeafBitmap, SQUARE_SIDE};
use super::portable::life;
use super::scan::{LineLayout, LineScan};
use super::vector::{LANES, Lanes, SimdTask, Vector};
use crate::model::isa::Isa;

/// The most steps after which the centre of a block is still right.
const MOST_STEPS: usize = SQUARE_SIDE / 2;

impl Kernel {
    /// Returns the centre of the block `[nw, ne, sw, se]` after `steps` steps from an `odd` or an even generation.
    /// There may be at most 16 steps. Nothing is born in the cells that `walls` marks.
    #[inline]
    pub fn step_block(
        &self,
        block: [&LeafBitmap; 4],
        walls: Option<[&LeafBitmap; 4]>,
        steps: u32,
        odd: bool,
    ) -> LeafBitmap {
        let mut centre = LeafBitmap::EMPTY;
        self.isa.run(StepToCentre(StepBlock { kernel: self, block, walls, steps: steps as usize, odd }, &mut centre));
        centre
    }

    /// Returns all the rows of `block`, `steps` steps after an even generation. There may be at most 16 steps, and
    /// each leaves one more cell wrong at every edge.
    pub fn step_whole_block(&self, block: [&LeafBitmap; 4], steps: u32) -> [u64; 2 * SQUARE_SIDE] {
        self.isa.run(StepBlock { kernel: self, block, walls: None, steps: steps as usize, odd: false })
    }
}

/// The task of stepping a block and returning all its rows.
struct StepBlock<'a> {
    kernel: &'a Kernel,
    block: [&'a LeafBitmap; 4],
    walls: Option<[&'a LeafBitmap; 4]>,
    steps: usize,
    odd: bool,
}

/// The task of stepping a block and writing its centre to a square.
struct StepToCentre<'a>(StepBlock<'a>, &'a mut LeafBitmap);

impl SimdTask for StepToCentre<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        centre_of(self.0.stepped::<V>(), self.1);
    }
}

/// Writes the central 32 x 32 cells of a block's `rows` to `centre`.
#[inline(always)]
pub(super) fn centre_of<V: Vector>(rows: [V; 8], centre: &mut LeafBitmap) {
    for (centre, row) in centre.rows.iter_mut().zip(rows) {
        let words = row.shr(16).words();
        *centre = [words[2] as u32, words[3] as u32, words[4] as u32, words[5] as u32];
    }
}

impl SimdTask for StepBlock<'_> {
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

impl StepBlock<'_> {
    #[inline(always)]
    fn stepped<V: Vector>(&self) -> [V; 8] {
        let mut rows = assemble::<V>(self.block);
        // Life is stepped entirely in registers, except under AVX2, which has too few for a block.
        if self.steps == 0 || self.kernel.is_life && self.kernel.isa != Isa::Avx2 && self.walls.is_none() {
            for _ in 0..self.steps {
                step_life(&mut rows);
            }
        } else {
            self.step_in_memory(&mut rows);
        }
        rows
    }

    /// Steps `rows` in memory, with the rule's loop. Each step moves the lines back by one, so they end at index 0.
    #[inline(always)]
    fn step_in_memory<V: Vector>(&self, rows: &mut [V; 8]) {
        let (rule_loops, mut lines) =
            (self.kernel.rule_loops(LineLayout::Packed, self.odd), [Lanes::default(); MOST_STEPS + 9]);
        // The length is spelt out so that this copy does not become a call to `memcpy`.
        for (line, &row) in lines[self.steps..][..8].iter_mut().zip(&*rows) {
            line.set(row);
        }
        for step in 0..self.steps {
            let lines = &mut lines[self.steps - step - 1..][..10];
            lines[0].set(lines[8].get::<V>().previous_lanes());
            lines[9].set(lines[1].get::<V>().next_lanes());
            rule_loops[step % 2].run(LineScan::in_place(Lanes::words_mut(lines), 0, LANES, 8, LANES));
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

/// Loads four squares into the eight vectors of a block.
#[inline(always)]
pub(super) fn assemble<V: Vector>([nw, ne, sw, se]: [&LeafBitmap; 4]) -> [V; 8] {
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

/// Advances a block by one generation of Life.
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

/// Steps rows `y` and `y + 1`, given the sums of row `y - 1` (`north`), row `y` (`here`) and row `y + 2` (`beyond`).
/// Returns the `north` and `here` for the next two rows.
#[inline(always)]
fn step_two_rows<V: Vector>(rows: &mut [V; 8], y: usize, [north, here]: [(V, V); 2], beyond: (V, V)) -> [(V, V); 2] {
    let south = sum(rows[y + 1]);
    // Without three-input gates, two totals that start from the same lines share work.
    rows[y] = life(if V::HAS_GATES { [north, here, south] } else { [here, south, north] }, rows[y]);
    rows[y + 1] = life([here, south, beyond], rows[y + 1]);
    [south, beyond]
}

/// Returns the ones and the twos of the sum of each cell and its east and west neighbours.
#[inline(always)]
fn sum<V: Vector>(row: V) -> (V, V) {
    V::add(row.shl(1), row.shr(1), row)
}
