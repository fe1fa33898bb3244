//! Many steps of a small patch whose surroundings alternate between two states.

use super::Kernel;
use super::isa::Task;
use super::slide::{Lines, Slide};
use super::vector::{LANES, Lanes, Vector};
use crate::model::grid::Grid;

/// A small bitmap in vectors. Each column of words is cut into eight strips, one in each lane, so that the rows
/// above and below a vector are whole vectors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Patch {
    vectors: Vec<Lanes>,
    /// Vectors in a column.
    depth: usize,
}

impl Patch {
    pub fn fill(&mut self, grid: &Grid) {
        self.depth = grid.height().div_ceil(LANES);
        self.vectors.clear();
        self.vectors.resize(grid.stride() * self.depth, Lanes::default());
        for (lane, strip) in grid.words().chunks(self.depth * grid.stride()).enumerate() {
            for (y, row) in strip.chunks(grid.stride()).enumerate() {
                row.iter().enumerate().for_each(|(column, &word)| self.vectors[column * self.depth + y].0[lane] = word);
            }
        }
    }

    /// The inverse of [`Self::fill`], into the words of a grid of the same size.
    pub fn write(&self, words: &mut [u64]) {
        let stride = self.vectors.len() / self.depth;
        for (lane, strip) in words.chunks_mut(self.depth * stride).enumerate() {
            for (y, row) in strip.chunks_mut(stride).enumerate() {
                row.iter_mut()
                    .enumerate()
                    .for_each(|(column, word)| *word = self.vectors[column * self.depth + y].0[lane]);
            }
        }
    }
}

/// An island being stepped.
#[derive(Default)]
pub(crate) struct IslandRun {
    /// The cells that may do as they like. The others are held at `calm`.
    pub restless: Patch,
    /// Calm cells that would have to be reported if they did anything else.
    pub shore: Patch,
    /// At even and at odd steps.
    pub calm: [Patch; 2],
    pub now: Patch,
    /// A state at an even step.
    pub saved: Patch,
    pub step: u64,
    /// Whether step 0 is an odd generation.
    starts_odd: bool,
    lines: Vec<Lanes>,
}

impl IslandRun {
    pub fn starting(odd: bool) -> Self {
        Self { starts_odd: odd, ..Self::default() }
    }
}

/// Why an island stopped.
pub(crate) enum Ending {
    Arrived,
    /// Some of its shore has stirred, and is left so.
    Flooded,
    /// It is in the saved state again, at an even step.
    Returned,
}

impl Kernel {
    /// Goes on up to step `until`, unless something happens first.
    pub fn step_island(&self, island: &mut IslandRun, until: u64) -> Ending {
        self.isa.run((self, island, until))
    }
}

impl Task for (&Kernel, &mut IslandRun, u64) {
    type Output = Ending;

    #[inline(always)]
    fn run<V: Vector>(self) -> Ending {
        let (kernel, island, until) = self;
        // Nearly all islands have one column, and get a loop in which that is a constant.
        match island.now.vectors.len() / island.now.depth {
            1 => step_until::<V>(kernel, island, until, 1),
            columns => step_until::<V>(kernel, island, until, columns),
        }
    }
}

#[inline(always)]
fn step_until<V: Vector>(kernel: &Kernel, island: &mut IslandRun, until: u64, columns: usize) -> Ending {
    let IslandRun { restless, shore, calm: [even, odd], now, saved, step, starts_odd, lines } = island;
    let (depth, now) = (now.depth, &mut now.vectors[..columns * now.depth]);
    let [restless, shore, saved, even, odd] =
        [restless, shore, saved, even, odd].map(|patch| &patch.vectors[..now.len()]);
    let (gap, kind) = (columns * (depth + 2), if columns == 1 { Lines::Packed } else { Lines::Apart });
    let routines = kernel.routines(kind, *starts_odd);
    lines.resize(lines.len().max(3 * gap), Lanes::default());
    let lines = &mut lines[..3 * gap];
    while *step < until {
        if columns == 1 {
            lay_out(
                &mut lines[..depth + 2],
                #[inline(always)]
                |y| now[y].get::<V>(),
            );
        } else {
            (0..columns)
                .for_each(|column| lay_out_apart::<V>(now, depth, column, &mut lines[column * (depth + 2)..], gap));
        }
        routines[*step as usize % 2].run(Slide::in_place(Lanes::words_mut(lines), LANES * gap, LANES, gap - 2, LANES));
        *step += 1;
        let (calm, mut stirred, mut differs) =
            (if step.is_multiple_of(2) { even } else { odd }, V::splat(0), V::splat(0));
        for column in 0..columns {
            for at in column * depth..(column + 1) * depth {
                let (next, calm) = (lines[at + 2 * column].get::<V>(), calm[at].get::<V>());
                let (stirs, kept) = (next.xor(calm).and(shore[at].get()), restless[at].get::<V>().select(next, calm));
                now[at].set(kept.xor(stirs));
                (stirred, differs) = (stirred.or(stirs), differs.or(kept.xor(saved[at].get())));
            }
        }
        if stirred.any_lane() != 0 {
            return Ending::Flooded;
        }
        if step.is_multiple_of(2) && differs.any_lane() == 0 {
            return Ending::Returned;
        }
    }
    Ending::Arrived
}

/// Writes a column's rows as lines, with one more at each end from the strips above and below.
#[inline(always)]
fn lay_out<V: Vector>(lines: &mut [Lanes], row: impl Fn(usize) -> V) {
    let [above, own @ .., below] = lines else { unreachable!("there is a line for each end") };
    let mut cells = row(0);
    below.set(cells.next_lanes());
    for (y, line) in own.iter_mut().enumerate() {
        cells = row(y);
        line.set(cells);
    }
    above.set(cells.previous_lanes());
}

/// The same for one of several columns: its cells' west neighbours, then the cells, then their east neighbours.
#[inline(always)]
fn lay_out_apart<V: Vector>(now: &[Lanes], depth: usize, column: usize, lines: &mut [Lanes], gap: usize) {
    let first = column * depth;
    let [west, own, east] = [first.wrapping_sub(depth), first, first + depth]
        .map(|first| now.get(first..).and_then(|rows| rows.get(..depth)));
    lay_out(
        &mut lines[..depth + 2],
        #[inline(always)]
        |y| row::<V>(own, y).shl(1).or(row::<V>(west, y).shr(63)),
    );
    lay_out(
        &mut lines[gap..][..depth + 2],
        #[inline(always)]
        |y| row::<V>(own, y),
    );
    lay_out(
        &mut lines[2 * gap..][..depth + 2],
        #[inline(always)]
        |y| row::<V>(own, y).shr(1).or(row::<V>(east, y).shl(63)),
    );
}

/// Beyond the outermost columns, cells are dead.
#[inline(always)]
fn row<V: Vector>(column: Option<&[Lanes]>, y: usize) -> V {
    if let Some(rows) = column { rows[y].get() } else { V::splat(0) }
}
