//! How far Hashlife jumps at once.
//!
//! Longer jumps share more work, but report no progress and lose more when interrupted. So the jump grows while it is
//! cheap, or while doubling it costs much less than double. Cost is counted in RESULTs, not seconds, so that a run
//! on Hashlife alone makes the same jumps every time.

use crate::quadtree::{Forest, SAFE_LEVELS, Store};

/// The first jump, as a power of two. Much shorter ones cost about the same.
pub(crate) const FIRST_JUMP: u32 = 6;
/// RESULTs in a jump that is over in a blink, in about a second, and in about ten.
const TRIVIAL_WORK: u64 = 1 << 12;
const BRISK_WORK: u64 = 1 << 22;
const SLOW_WORK: u64 = 1 << 25;
/// More collections than this in one jump mean that its memo does not fit.
const MOST_COLLECTIONS: u64 = 4;
/// A busy torus jumps this many powers of two short of its longest, which keeps the tiled margin thin.
const BUSY_TORUS_BACKOFF: u32 = 2;
/// Several times what a base case's worth of steps takes, with room to remember.
const HOPELESS_MISSES_PER_NODE: u64 = 16;
const HOPELESS_COLLECTIONS: u64 = 16;

#[derive(Debug)]
pub(super) struct Pace {
    limit: u32,
    /// The exponent and the work of the last jump that was as long as allowed.
    last: (u32, u64),
}

impl Pace {
    pub fn new() -> Self {
        Self { limit: FIRST_JUMP, last: (0, 0) }
    }

    /// The longest jump to make next, as a power of two.
    pub fn limit(&self) -> u32 {
        self.limit
    }

    /// Makes the next jump shorter than 2^k, which is over 1.
    pub fn stay_under(&mut self, k: u32) {
        self.limit = k - 1;
    }

    /// Records a jump on a grid that allows none beyond 2^`longest` generations.
    pub fn note(&mut self, k: u32, work: u64, collections: u64, longest: u32) {
        if k < self.limit {
            return;
        }
        let (last_k, last_work) = std::mem::replace(&mut self.last, (k, work));
        let doubling_paid = last_k < k && work < last_work + last_work / 2;
        let halving_failed = last_k > k && work > last_work - last_work / 4;
        if doubling_paid || halving_failed || (work < BRISK_WORK && collections < 2) {
            self.limit += 1;
        } else if work > SLOW_WORK || collections > MOST_COLLECTIONS {
            self.limit = self.limit.saturating_sub(1).max(FIRST_JUMP);
        }
        let backoff = if work < TRIVIAL_WORK { 0 } else { BUSY_TORUS_BACKOFF };
        self.limit = self.limit.min(longest.saturating_sub(backoff).max(FIRST_JUMP));
    }
}

/// A test of whether a jump of 2^k steps, about to start, has become hopeless. In a very high tree, what a collection
/// forgets is worked out again at every level, so even a jump that cannot be shortened may never land.
pub(super) fn futility(forest: &Forest, k: u32) -> impl Fn(&Store) -> bool + use<> {
    let store = &forest.store;
    let is_at_risk = forest.layers()[0].level > SAFE_LEVELS && k <= FIRST_JUMP;
    let spare_misses = (store.len() * HOPELESS_MISSES_PER_NODE) << k.min(FIRST_JUMP).saturating_sub(4);
    let most_misses = store.counters.misses() + spare_misses;
    let most_collections = store.counters.collections + HOPELESS_COLLECTIONS;
    move |store| is_at_risk && store.counters.misses() > most_misses && store.counters.collections > most_collections
}
