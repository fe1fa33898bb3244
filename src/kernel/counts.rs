//! Counts and hashes the cells of bitmaps, for populations and for finding cycles.

use super::vector::{LANES, SimdTask, Vector};
use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::base::memory::{Budget, BudgetVec};
use crate::model::bitmap::Bitmap;
use crate::model::isa::Isa;
use crate::model::signature::{PatternHashes, Projection};
use crate::model::states::LayerCoding;
use smallvec::{SmallVec, smallvec};

/// A quick hash of many vectors. It is weak, so equal hashes only suggest that the cells are equal.
pub(crate) struct VectorHash<V>(V);

impl<V: Vector> VectorHash<V> {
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
        hash_of(self.0.words())
    }
}

/// Returns the hashes by which the cycle finder recognises these cells. Each layer's rows are counted separately, so
/// the `shift_invariant` key ignores how the layers are aligned with one another.
pub(crate) fn hashes(layers: &[Bitmap], isa: Isa, budget: &Budget) -> PatternHashes {
    layers.iter().fold(PatternHashes { exact: 0, shift_invariant: Some(0) }, |keys, bitmap| PatternHashes {
        exact: hash_of((keys.exact, isa.run(HashWords(bitmap.words())))),
        shift_invariant: keys.shift_invariant.zip(profile(bitmap, isa, budget).ok().map(|rows| rows.key)).map(hash_of),
    })
}

/// Returns the profile of the populations of `bitmap`'s rows.
pub(crate) fn profile(bitmap: &Bitmap, isa: Isa, budget: &Budget) -> Result<Projection> {
    let mut counts = BudgetVec::filled(bitmap.height(), 0, budget)?;
    isa.run(CountBits { words: bitmap.words(), counts: &mut counts });
    Projection::of_counts(&counts)
}

fn population(bitmap: &Bitmap, isa: Isa) -> u64 {
    let mut total = [0];
    isa.run(CountBits { words: bitmap.words(), counts: &mut total });
    total[0]
}

/// Returns the number of cells in state 1, in state 2, and so on.
pub(crate) fn populations(layers: &[Bitmap], coding: LayerCoding, isa: Isa) -> Vec<u64> {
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

/// Returns the number of cells in state 1, in state 2, and so on, over all `places`. `words(place, layer)` gives the
/// cells of one layer at a place.
pub(crate) fn count_states<P: Copy, const N: usize>(
    places: impl Iterator<Item = P>,
    words: impl Fn(P, usize) -> [u64; N],
    coding: LayerCoding,
    isa: Isa,
) -> Vec<u64> {
    isa.run(CountStates { places, words, coding })
}

struct CountStates<I, F, const N: usize> {
    places: I,
    words: F,
    coding: LayerCoding,
}

impl<P: Copy, I: Iterator<Item = P>, F: Fn(P, usize) -> [u64; N], const N: usize> SimdTask for CountStates<I, F, N> {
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
            // Take the first cell that is left, count all the cells that are in its state, and remove them.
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

/// Cuts `words` into as many equal parts as there are `counts`, and adds each part's live cells to its count.
struct CountBits<'a> {
    words: &'a [u64],
    counts: &'a mut [u64],
}

impl SimdTask for CountBits<'_> {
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

impl SimdTask for HashWords<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let ((vectors, rest), mut hash) = (self.0.as_chunks::<LANES>(), VectorHash::<V>::new());
        for words in vectors {
            hash.add(V::load(words));
        }
        hash_of((hash.finish(), rest))
    }
}
