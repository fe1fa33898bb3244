//! Counting and hashing the cells of a bitmap.

use super::isa::{Isa, Task};
use super::vector::{LANES, Vector};
use crate::hash::digest;
use crate::model::grid::Grid;
use crate::model::profile::{Keys, Profile};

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

pub(crate) fn keys(grid: &Grid, isa: Isa) -> Keys {
    Keys { in_place: isa.run(HashWords(grid.words())), anywhere: Some(Profile::of_counts(&row_counts(grid, isa)).key) }
}

/// The live cells of each row.
pub(crate) fn row_counts(grid: &Grid, isa: Isa) -> Vec<u64> {
    isa.run(CountRows(grid))
}

struct CountRows<'a>(&'a Grid);

impl Task for CountRows<'_> {
    type Output = Vec<u64>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Vec<u64> {
        let mut counts = vec![0; self.0.height()];
        for (count, row) in counts.iter_mut().zip(self.0.words().chunks_exact(self.0.stride())) {
            for word in row {
                *count += u64::from(word.count_ones());
            }
        }
        counts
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
