//! Noticing that the store is filling up with *litter*.
//!
//! A pattern that has spread over a vast area is mostly empty, and its tree has many more levels than a jump needs.
//! Each jump makes new nodes at all those levels, for the new places of a few cells, and they are never wanted again. A
//! series such as `--every 10^30` makes thousands of such jumps, and little else. It would fill all the memory that it
//! may have, and be slower for it. So it is made to collect its garbage early.

use crate::quadtree::{Level, Store};

/// Squares above this level are larger than any machine, and hold only what has flown off.
const HIGHEST_BUSY_LEVEL: Level = 24;
/// A store is not tidied until it has so many bytes, and this many times as many as were left the last time.
const LEAST_BYTES: u64 = 16 << 20;
const LEAST_GROWTH: u64 = 4;

#[derive(Default)]
pub(super) struct Litter {
    /// How many RESULTs have been computed since the store was last tidied, and how many of those were litter.
    results: u64,
    litter: u64,
    /// The store's bytes after it was last tidied.
    tidy_bytes: u64,
}

impl Litter {
    /// Returns the count of all the RESULTs that the `store` has computed, and of those that would be litter in a jump
    /// of 2^k generations. Those are the short jumps of vast squares.
    pub fn counts(store: &Store, k: Level) -> [u64; 2] {
        [store.counters.misses(), store.counters.misses_above(HIGHEST_BUSY_LEVEL.max(k + 2))]
    }

    /// Records a jump, given the [counts](Self::counts) before and after it.
    pub fn record(&mut self, before: [u64; 2], after: [u64; 2]) {
        self.results += after[0] - before[0];
        self.litter += after[1] - before[1];
    }

    /// Returns whether all the RESULTs should be dropped. Computing the useful ones again then takes less time than the
    /// litter did.
    pub fn has_piled_up(&self, store: &Store) -> bool {
        2 * self.litter > self.results && store.bytes() > LEAST_BYTES.max(LEAST_GROWTH * self.tidy_bytes)
    }

    pub fn after_tidying(store: &Store) -> Self {
        Self { results: 0, litter: 0, tidy_bytes: store.bytes() }
    }
}
