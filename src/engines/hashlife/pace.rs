//! How far Hashlife jumps at once.
//!
//! A longer jump shares more of its work, but it reports no progress and loses more if it is interrupted. So the jump
//! doubles while it is cheap, or while doubling it costs much less than twice as much. Cost is counted in RESULTs
//! computed instead of seconds, so that a run on Hashlife alone makes the same jumps every time.
//!
//! Every length of a jump here is an exponent: k stands for 2^k generations.

use crate::quadtree::{Forest, SAFE_LEVELS, StoreUsage};

/// The length of a run's first jump. Much shorter ones would cost about as much.
pub(crate) const FIRST_JUMP: u32 = 6;
/// The RESULTs in a jump that is over at once, in one that takes about a second, and in one that takes about ten.
const TRIVIAL_WORK: u64 = 1 << 12;
const BRISK_WORK: u64 = 1 << 22;
const SLOW_WORK: u64 = 1 << 25;
/// More collections than this in one jump mean that its memos do not fit in memory.
const MOST_COLLECTIONS: u64 = 4;
/// A busy torus makes jumps this much shorter than its longest, which keeps the margin of copies around it thin.
const BUSY_TORUS_BACKOFF: u32 = 2;
/// A jump is hopeless once it has passed both of these. The first is several times what 16 generations take when there
/// is room for all their memos.
const HOPELESS_MISSES_PER_NODE: u64 = 16;
const HOPELESS_COLLECTIONS: u64 = 16;

/// The longest jump to make next, and the evidence for it.
#[derive(Debug)]
pub(super) struct Pace {
    limit: u32,
    /// The length and the work of the last jump that was as long as the limit allowed.
    last: (u32, u64),
}

impl Pace {
    pub fn new() -> Self {
        Self { limit: FIRST_JUMP, last: (0, 0) }
    }

    /// Returns the longest jump to make next.
    pub fn limit(&self) -> u32 {
        self.limit
    }

    /// Makes the next jump shorter than `k`, which must be at least 1.
    pub fn stay_under(&mut self, k: u32) {
        self.limit = k - 1;
    }

    /// Adjusts the limit after a jump of length `k` that computed `work` RESULTs and took so many `collections`. The
    /// grid allows no jump beyond the `longest`.
    pub fn record(&mut self, k: u32, work: u64, collections: u64, longest: u32) {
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

/// Returns a function that tells whether the jump of length `k`, which is about to start, has become hopeless.
///
/// In a very high tree, whatever a collection drops must be computed again at every level. So under a tight memory
/// limit, even a jump that is too short to be worth shortening may never land.
pub(super) fn hopelessness_test(forest: &Forest, k: u32) -> impl Fn(StoreUsage) -> bool + use<> {
    let store = &forest.store;
    let is_at_risk = forest.layers()[0].level > SAFE_LEVELS && k <= FIRST_JUMP;
    let spare_misses = (store.len() * HOPELESS_MISSES_PER_NODE) << k.min(FIRST_JUMP).saturating_sub(4);
    let most_misses = store.counters.misses() + spare_misses;
    let most_collections = store.counters.collections + HOPELESS_COLLECTIONS;
    move |usage| is_at_risk && usage.misses > most_misses && usage.collections > most_collections
}
