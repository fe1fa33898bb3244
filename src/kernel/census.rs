//! Counting and hashing the cells of a bitmap.

use super::isa::Task;
use super::vector::{LANES, Vector};
use crate::base::error::Result;
use crate::base::hash::digest;
use crate::base::memory::{Budget, Buffer};
use crate::model::automaton::Coding;
use crate::model::grid::Grid;
use crate::model::isa::Isa;
use crate::model::profile::{Keys, Profile};
use smallvec::{SmallVec, smallvec};

/// A quick hash of many vectors. It only ever suggests that two states are the same.
pub(crate) struct Hash<V>(V);

impl<V: Vector> Hash<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(V::splat(0))
    }

    #[inline(always)]
    pub fn add(&mut self, cells: V) {
        self.0 = self.0.shl(23).plus(self.0.shr(17)).plus(self.0.xor(cells));
    }

    #[inline(always)]
    pub fn finish(self) -> u64 {
        digest(self.0.words())
    }
}

/// The layers' rows are counted apart, which ignores how they lie beside one another.
pub(crate) fn keys(layers: &[Grid], isa: Isa, budget: &Budget) -> Keys {
    layers.iter().fold(Keys { in_place: 0, anywhere: Some(0) }, |keys, grid| Keys {
        in_place: digest((keys.in_place, isa.run(HashWords(grid.words())))),
        anywhere: keys.anywhere.zip(profile(grid, isa, budget).ok().map(|rows| rows.key)).map(digest),
    })
}

/// The profile of its rows.
pub(crate) fn profile(grid: &Grid, isa: Isa, budget: &Budget) -> Result<Profile> {
    let mut counts = Buffer::filled(grid.height(), 0, budget)?;
    isa.run(Count { words: grid.words(), counts: &mut counts });
    Profile::of_counts(&counts)
}

fn population(grid: &Grid, isa: Isa) -> u64 {
    let mut total = [0];
    isa.run(Count { words: grid.words(), counts: &mut total });
    total[0]
}

/// Of state 1, state 2 and so on.
pub(crate) fn populations(layers: &[Grid], coding: Coding, isa: Isa) -> Vec<u64> {
    if coding.has_layer_for_each_state() {
        return layers.iter().map(|layer| population(layer, isa)).collect();
    }
    let words = |start: usize, layer: usize| {
        let (mut words, rest) = ([0; 32], &layers[layer].words()[start..]);
        words.iter_mut().zip(rest).for_each(|(word, &cells)| *word = cells);
        words
    };
    count_states((0..layers[0].words().len()).step_by(32), words, coding, isa)
}

/// The same for the cells at some places, given the `words` of each layer there.
pub(crate) fn count_states<P: Copy, const N: usize>(
    places: impl Iterator<Item = P>,
    words: impl Fn(P, usize) -> [u64; N],
    coding: Coding,
    isa: Isa,
) -> Vec<u64> {
    isa.run(CountStates { places, words, coding })
}

struct CountStates<I, F, const N: usize> {
    places: I,
    words: F,
    coding: Coding,
}

impl<P: Copy, I: Iterator<Item = P>, F: Fn(P, usize) -> [u64; N], const N: usize> Task for CountStates<I, F, N> {
    type Output = Vec<u64>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Vec<u64> {
        let Self { places, words, coding } = self;
        let mut counts = vec![0; coding.states - 1];
        let mut layers: SmallVec<[[u64; N]; 8]> = smallvec![[0; N]; coding.layers()];
        for place in places {
            let mut left = [0; N];
            for (layer, cells) in layers.iter_mut().enumerate() {
                *cells = words(place, layer);
                (0..N).for_each(|at| left[at] |= cells[at]);
            }
            // All the cells in the state of the first that is left are counted together.
            for first in 0..N {
                while left[first] != 0 {
                    let (column, mut state, mut alike) = (left[first].trailing_zeros(), 0, left);
                    for (layer, cells) in layers.iter().enumerate() {
                        let bit = cells[first] >> column & 1;
                        state += bit as usize * usize::from(coding.mask_and_value(layer)[1]);
                        (0..N).for_each(|at| alike[at] &= cells[at] ^ bit.wrapping_sub(1));
                    }
                    counts[state - 1] += alike.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
                    (0..N).for_each(|at| left[at] ^= alike[at]);
                }
            }
        }
        counts
    }
}

/// Counts the live cells in each of some equal parts.
struct Count<'a> {
    words: &'a [u64],
    counts: &'a mut [u64],
}

impl Task for Count<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let parts = self.words.chunks_exact(self.words.len() / self.counts.len());
        for (count, part) in self.counts.iter_mut().zip(parts) {
            for word in part {
                *count += u64::from(word.count_ones());
            }
        }
    }
}

struct HashWords<'a>(&'a [u64]);

impl Task for HashWords<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let ((vectors, rest), mut hash) = (self.0.as_chunks::<LANES>(), Hash::<V>::new());
        for words in vectors {
            hash.add(V::load(words));
        }
        digest((hash.finish(), rest))
    }
}
