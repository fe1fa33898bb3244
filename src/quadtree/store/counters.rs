//! What the store counts as it works. Each thread counts for itself, once for a whole batch, so this costs very little.

use crate::model::stats::Collection;
use crate::quadtree::node::{LEAF_LEVEL, Level};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// The counts of a whole store.
pub(crate) struct Counters {
    /// The counts of each level, from the leaves up. They are brought up to date whenever the threads stop.
    pub(super) levels: Vec<LevelCounters>,
    totals: Totals,
    pub collections: u64,
    /// How many of the collections were done by several threads.
    pub parallel_collections: u64,
    /// An entry for each collection, if statistics are being recorded.
    pub history: Option<Vec<Collection>>,
    /// When the store was made.
    pub started: Instant,
    /// The most bytes that the store held just before a collection.
    pub(super) peak_bytes: u64,
}

/// The hits and the misses of all levels. Threads add to them as they work, so they have a cache line to themselves.
#[derive(Default)]
#[repr(align(64))]
struct Totals([AtomicU64; 2]);

#[derive(Clone, Copy, Default)]
pub(super) struct LevelCounters {
    /// How many times a thread asked for the id of a square.
    pub table_lookups: u64,
    pub hits: u64,
    pub misses: u64,
    /// The jumps that were made by a mosaic of this level.
    pub mosaic_jumps: u64,
}

impl Counters {
    pub(super) fn new(keeps_history: bool) -> Self {
        Self {
            levels: Vec::new(),
            totals: Totals::default(),
            collections: 0,
            parallel_collections: 0,
            history: keeps_history.then(Vec::new),
            started: Instant::now(),
            peak_bytes: 0,
        }
    }

    /// Returns how many RESULTs were found in a memo.
    pub fn hits(&self) -> u64 {
        self.totals.0[0].load(Relaxed)
    }

    /// Returns how many RESULTs had to be computed.
    pub fn misses(&self) -> u64 {
        self.totals.0[1].load(Relaxed)
    }

    /// Returns how many RESULTs had to be computed for squares above a `level`, when the threads last stopped.
    pub fn misses_above(&self, level: Level) -> u64 {
        self.levels.iter().skip((level + 1 - LEAF_LEVEL) as usize).map(|counts| counts.misses).sum()
    }

    /// Returns how many RESULTs had to be computed at each level from the leaves up, when the threads last stopped.
    pub fn misses_by_level(&self) -> impl Iterator<Item = u64> {
        self.levels.iter().map(|counts| counts.misses)
    }

    pub fn count_mosaic(&mut self, level: Level) {
        self.levels[(level - LEAF_LEVEL) as usize].mosaic_jumps += 1;
    }

    /// Returns how many RESULTs were asked for.
    pub fn lookups(&self) -> u64 {
        self.hits() + self.misses()
    }

    /// Takes over all that a thread has counted, and leaves its counters at zero.
    pub(super) fn absorb(&mut self, thread: &mut ThreadCounters) {
        thread.report(self);
        let lowest = std::mem::replace(&mut thread.lowest, usize::MAX);
        for (all, own) in self.levels.iter_mut().zip(&mut thread.levels).skip(lowest) {
            let own = std::mem::take(own);
            all.table_lookups += own.table_lookups;
            all.hits += own.hits;
            all.misses += own.misses;
        }
    }
}

/// What one thread has counted since it last stopped.
#[derive(Default)]
pub(super) struct ThreadCounters {
    levels: Vec<LevelCounters>,
    /// The entries of `levels` before this one are all zero. A jump in a high tree often keeps to the top few levels.
    lowest: usize,
    /// The hits and the misses that are not yet in the store's totals.
    unreported: [u64; 2],
}

impl ThreadCounters {
    /// Makes room to count so many `levels`.
    pub fn prepare(&mut self, levels: usize) {
        self.levels.resize(levels, LevelCounters::default());
    }

    pub fn bytes(&self) -> usize {
        self.levels.capacity() * size_of::<LevelCounters>()
    }

    #[inline(always)]
    fn at(&mut self, level: Level) -> &mut LevelCounters {
        let index = (level - LEAF_LEVEL) as usize;
        self.lowest = self.lowest.min(index);
        &mut self.levels[index]
    }

    #[inline(always)]
    pub fn count(&mut self, level: Level, hits: u64, misses: u64) {
        self.unreported[0] += hits;
        self.unreported[1] += misses;
        let counts = self.at(level);
        (counts.hits, counts.misses) = (counts.hits + hits, counts.misses + misses);
    }

    #[inline(always)]
    pub fn count_table_lookups(&mut self, level: Level, count: usize) {
        self.at(level).table_lookups += count as u64;
    }

    /// Adds the latest hits and misses to the store's totals.
    pub fn report(&mut self, counters: &Counters) {
        for (total, count) in counters.totals.0.iter().zip(std::mem::take(&mut self.unreported)) {
            total.fetch_add(count, Relaxed);
        }
    }
}
