//! Hash tables of bare arena indices, which many threads use at once. The keys stay in the arena.
//!
//! A table has a fixed capacity. It is replaced by a larger one while all threads are stopped.

mod bucket;
mod lock_free;
mod sharded;

#[cfg(test)]
pub(super) use bucket::Bucket;
#[cfg(test)]
pub(super) use lock_free::Buckets;
pub(super) use lock_free::LockFree;
pub(super) use sharded::Sharded;

use super::word::Company;

pub(super) trait Table: Sized + Sync {
    const BYTES_PER_SLOT: usize;
    /// The greatest share of its slots that it may be planned to fill.
    const MOST_LOAD: f64;

    /// A table of at least so many slots, for fewer indices below `capacity`. `None` if the system has no more memory.
    fn new(slots: usize, capacity: usize, huge_pages: bool) -> Option<Self>;

    fn bytes_for(slots: usize) -> usize;

    fn slots(&self) -> usize;

    /// It is a copy, so that a loop can keep in registers what it would otherwise read again after every write.
    fn finder(&self) -> impl Finder;
}

pub(super) trait Finder: Copy {
    /// Starts to load what a look-up will read.
    fn prefetch(&self, hash: u64);

    /// The index that most likely has this hash, or else 0.
    fn guess(&self, hash: u64, prefetches: bool) -> usize;

    /// Adds an index whose key is known not to be there.
    fn insert(&self, hash: u64, index: usize, company: Company) {
        self.find_or_insert(hash, index, company, |_| false);
    }

    /// The index that `is_key`. If there is none, that is `fresh` from now on.
    fn find_or_insert(&self, hash: u64, fresh: usize, company: Company, is_key: impl Fn(usize) -> bool) -> usize;
}
