//! Many steps of a small patch whose surroundings alternate between two states.

use super::logic::Logic;
use super::vector::{LANES, Lanes, Vector};
use super::{Kernel, Stepper};
use crate::model::grid::Grid;

/// A small bitmap in vectors. Each column of words is cut into eight strips, one in each lane, so that the rows
/// above and below a vector are whole vectors. There is an empty column at each side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Patch {
    vectors: Vec<Lanes>,
    /// Vectors in a column.
    depth: usize,
}

impl Patch {
    pub fn new(grid: &Grid) -> Self {
        let depth = grid.height().div_ceil(LANES);
        let mut vectors = vec![Lanes::default(); (grid.stride() + 2) * depth];
        for (lane, strip) in grid.words().chunks(depth * grid.stride()).enumerate() {
            for (y, row) in strip.chunks(grid.stride()).enumerate() {
                (1..).zip(row).for_each(|(column, &word)| vectors[column * depth + y].0[lane] = word);
            }
        }
        Self { vectors, depth }
    }

    /// The inverse of [`Self::new`], given a grid of the same size.
    pub fn to_grid(&self, like: &Grid) -> Grid {
        let word = |y: usize, column: usize| self.vectors[column * self.depth + y % self.depth].0[y / self.depth];
        let words = (0..like.height()).flat_map(|y| (1..=like.stride()).map(move |column| word(y, column)));
        Grid::from_words(like.width(), like.height(), words.collect())
    }
}

/// An island on its way.
pub(crate) struct Voyage {
    /// The cells that may do as they like. The others are held at `calm`.
    pub restless: Patch,
    /// Calm cells that would have to be reported if they did anything else.
    pub shore: Patch,
    /// At even and at odd steps.
    pub calm: [Patch; 2],
    pub now: Patch,
    pub spare: Patch,
    /// A state at an even step.
    pub saved: Patch,
    pub step: u64,
}

pub(crate) enum Halt {
    Arrived,
    Flooded,
    /// It is in the saved state again, at an even step.
    Returned,
}

impl Kernel {
    /// Goes on up to step `until`, unless something happens first.
    pub fn sail(&self, voyage: &mut Voyage, until: u64) -> Halt {
        let mut halt = Halt::Arrived;
        self.run(Sail { voyage, until, halt: &mut halt });
        halt
    }
}

struct Sail<'a> {
    voyage: &'a mut Voyage,
    until: u64,
    halt: &'a mut Halt,
}

impl Stepper for Sail<'_> {
    #[inline(always)]
    fn step<V: Vector, L: Logic<V>>(self, mut logic: L) {
        let Voyage { restless, shore, calm, now, spare, saved, step } = self.voyage;
        let (depth, length) = (now.depth, now.vectors.len());
        let (restless, shore, saved) =
            (&restless.vectors[..length], &shore.vectors[..length], &saved.vectors[..length]);
        while *step < self.until {
            *step += 1;
            let (from, to, calm) =
                (&now.vectors[..length], &mut spare.vectors[..length], &calm[*step as usize % 2].vectors[..length]);
            let (mut stirred, mut differs) = (V::splat(0), V::splat(0));
            let mut top = depth;
            while top + depth < length {
                let (first, last) = (neighbours::<V>(from, top, depth), neighbours::<V>(from, top + depth - 1, depth));
                let mut north = L::line(last[0].previous_lanes(), last[1].previous_lanes(), last[2].previous_lanes());
                let mut here = L::line(first[0], first[1], first[2]);
                let below_last = [first[0].next_lanes(), first[1].next_lanes(), first[2].next_lanes()];
                for at in top..top + depth {
                    let [west, middle, east] =
                        if at + 1 < top + depth { neighbours(from, at + 1, depth) } else { below_last };
                    let south = L::line(west, middle, east);
                    let (next, calm) = (logic.next(north, here, south, from[at].get()), calm[at].get::<V>());
                    // A stirred shore is kept, for the caller to see.
                    let stirs = next.xor(calm).and(shore[at].get());
                    let kept = restless[at].get::<V>().select(next, calm);
                    to[at].set(kept.xor(stirs));
                    (stirred, differs) = (stirred.or(stirs), differs.or(kept.xor(saved[at].get())));
                    (north, here) = (here, south);
                }
                top += depth;
            }
            std::mem::swap(&mut now.vectors, &mut spare.vectors);
            if stirred.words() != [0; LANES] {
                *self.halt = Halt::Flooded;
                return;
            }
            if step.is_multiple_of(2) && differs.words() == [0; LANES] {
                *self.halt = Halt::Returned;
                return;
            }
        }
    }
}

/// Each cell's west neighbour, the cell itself, and its east neighbour.
#[inline(always)]
fn neighbours<V: Vector>(vectors: &[Lanes], at: usize, depth: usize) -> [V; 3] {
    let cells = vectors[at].get::<V>();
    [
        cells.shl(1).or(vectors[at - depth].get::<V>().shr(63)),
        cells,
        cells.shr(1).or(vectors[at + depth].get::<V>().shl(63)),
    ]
}
