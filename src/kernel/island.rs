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
        let (kernel, IslandRun { restless, shore, calm, now, saved, step, starts_odd, lines }, until) = self;
        let (depth, now) = (now.depth, &mut now.vectors[..]);
        let (restless, shore, saved) =
            (&restless.vectors[..now.len()], &shore.vectors[..now.len()], &saved.vectors[..now.len()]);
        let columns = now.len() / depth;
        let (gap, kind) = (columns * (depth + 2), if columns == 1 { Lines::Packed } else { Lines::Apart });
        let routines = kernel.routines(kind, *starts_odd);
        lines.resize(lines.len().max(3 * gap), Lanes::default());
        while *step < until {
            for column in 0..columns {
                lay_out::<V>(now, depth, column, &mut lines[column * (depth + 2)..], gap);
            }
            routines[*step as usize % 2].run(Slide::in_place(
                Lanes::words_mut(lines),
                LANES * gap,
                LANES,
                gap - 2,
                LANES,
            ));
            *step += 1;
            let (calm, mut stirred, mut differs) =
                (&calm[*step as usize % 2].vectors[..now.len()], V::splat(0), V::splat(0));
            for column in 0..columns {
                for at in column * depth..(column + 1) * depth {
                    let (next, calm) = (lines[at + 2 * column].get::<V>(), calm[at].get::<V>());
                    let (stirs, kept) =
                        (next.xor(calm).and(shore[at].get()), restless[at].get::<V>().select(next, calm));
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
}

/// Writes a column's lines, with one more at each end: packed if it is the only column, and otherwise apart.
#[inline(always)]
fn lay_out<V: Vector>(now: &[Lanes], depth: usize, column: usize, lines: &mut [Lanes], gap: usize) {
    let streams = if now.len() == depth { 1 } else { 3 };
    for (y, at) in (column * depth..(column + 1) * depth).enumerate() {
        let cells = now[at].get::<V>();
        let mut line = [cells; 3];
        if streams == 3 {
            let (west, east) = (now.get(at.wrapping_sub(depth)).copied(), now.get(at + depth).copied());
            line[0] = cells.shl(1).or(west.unwrap_or_default().get::<V>().shr(63));
            line[2] = cells.shr(1).or(east.unwrap_or_default().get::<V>().shl(63));
        }
        for (stream, &cells) in line[..streams].iter().enumerate() {
            lines[stream * gap + y + 1].set(cells);
            if y == 0 {
                lines[stream * gap + depth + 1].set(cells.next_lanes());
            }
            if y == depth - 1 {
                lines[stream * gap].set(cells.previous_lanes());
            }
        }
    }
}
