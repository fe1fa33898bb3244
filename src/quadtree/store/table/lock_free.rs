//! A hash table with open addressing and no locks.
//!
//! ```text
//!   a bucket:  | slot | slot | slot |  0  |  0  | ... |      16 slots in one cache line, filled from the first
//!   a slot:    |   tag   |    index    |                     one 32-bit word
//! ```
//!
//! The high bits of a key's hash choose its *home* bucket, and a full bucket overflows into the next. The *tag* is as
//! many other bits of the hash as the index leaves room for. It is never zero, so a zero slot is empty.
//!
//! A slot is written once, by compare-and-swap, and all threads try a key's slots in the same order. So when two
//! threads insert the same key, the one that loses the race finds the winner's index, and both return the same id.

use super::interface::{Finder, Table};
use crate::base::worker_pool::WorkerPool;
use crate::quadtree::store::raw::{
    Bucket, HUGE_PAGE, SLOTS_PER_BUCKET as SLOTS, Sharing, Word, ZeroedBuckets, prefetch,
};
use std::hint::select_unpredictable;
use std::ops::Deref;

pub(in crate::quadtree::store) type LockFree = Buckets<ZeroedBuckets>;

/// A table whose buckets are owned by `B`, or borrowed by it.
#[derive(Clone, Copy)]
pub(in crate::quadtree::store) struct Buckets<B> {
    buckets: B,
    /// The bits of a slot that hold its tag.
    tag_mask: u32,
}

impl<W: Word, B: Deref<Target = [Bucket<W>]>> Buckets<B> {
    /// Makes a table for indices below `capacity`. The `buckets` must be empty, and have more slots than that.
    pub fn of(buckets: B, capacity: usize) -> Self {
        Self { buckets, tag_mask: !(capacity.next_power_of_two() as u32 - 1) }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.buckets.len() as u128) >> u64::BITS) as usize
    }

    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        (hash as u32 & self.tag_mask).max(self.tag_mask.wrapping_neg())
    }

    /// Does what [`Finder::find_or_insert`] does, on any kind of word.
    #[inline(always)]
    pub fn probe(&self, hash: u64, fresh: usize, sharing: Sharing, is_key: impl Fn(usize) -> bool) -> usize {
        let (mut bucket, mask, tag) = (self.home(hash), self.tag_mask, self.tag(hash));
        let found = |word: u32| Some((word & !mask) as usize).filter(|&index| word & mask == tag && is_key(index));
        loop {
            let slots = &self.buckets[bucket].0;
            let [mut tagged, empty] = W::scan(slots, mask, tag);
            while tagged != 0 {
                if let Some(index) = found(slots[tagged.trailing_zeros() as usize % SLOTS].read()) {
                    return index;
                }
                tagged &= tagged - 1;
            }
            // Another thread may fill any of the empty slots first, perhaps with this very key.
            for slot in &slots[(empty | 1 << SLOTS).trailing_zeros() as usize..] {
                if let Some(index) = slot.replace(0, tag | fresh as u32, sharing).map_or_else(found, |_| Some(fresh)) {
                    return index;
                }
            }
            bucket = if bucket + 1 < self.buckets.len() { bucket + 1 } else { 0 };
        }
    }
}

impl LockFree {
    /// Writes to each page of a new table, so that the system provides its memory. A page that was read first would be
    /// mapped twice, and the second mapping would interrupt every thread.
    pub fn touch_pages(&self, workers: &WorkerPool) {
        const PAGE: usize = 4096;
        let mut tasks = Vec::from_iter(self.buckets.chunks(2 * HUGE_PAGE / size_of::<Bucket>()));
        workers.for_each(&mut tasks, |_, buckets| {
            buckets.iter().step_by(PAGE / size_of::<Bucket>()).for_each(|bucket| bucket.0[0].write(0));
        });
    }
}

impl Table for LockFree {
    const BYTES_PER_SLOT: usize = size_of::<Bucket>() / SLOTS;
    const MOST_LOAD: f64 = 1.0;

    fn new(slots: usize, capacity: usize, huge_pages: bool) -> Option<Self> {
        Some(Self::of(ZeroedBuckets::new(slots.div_ceil(SLOTS), huge_pages)?, capacity))
    }

    fn bytes_for(slots: usize) -> usize {
        slots.div_ceil(SLOTS) * size_of::<Bucket>()
    }

    fn slots(&self) -> usize {
        self.buckets.len() * SLOTS
    }

    #[inline(always)]
    fn finder(&self) -> impl Finder {
        Buckets { buckets: &*self.buckets, tag_mask: self.tag_mask }
    }
}

impl Finder for Buckets<&[Bucket]> {
    #[inline(always)]
    fn prefetch(&self, hash: u64) {
        prefetch(self.buckets.as_ptr().wrapping_add(self.home(hash)).cast());
    }

    #[inline(always)]
    fn guess(&self, hash: u64, prefetches: bool) -> usize {
        let slots = &self.buckets[self.home(hash)].0;
        let [tagged, _] = Word::scan(slots, self.tag_mask, self.tag(hash));
        // Whether there is a match cannot be predicted, so it must not be a branch.
        let word = slots[(tagged | 1 << SLOTS).trailing_zeros() as usize % SLOTS].read();
        if prefetches {
            // If there is no match and the bucket is full, the search will go on to the next bucket.
            let overflows = (tagged == 0) & (slots[SLOTS - 1].read() != 0);
            prefetch(std::ptr::from_ref(slots).wrapping_add(overflows.into()).cast());
        }
        select_unpredictable(tagged == 0, 0, word & !self.tag_mask) as usize
    }

    #[inline(always)]
    fn insert(&self, hash: u64, index: usize, sharing: Sharing) {
        let slots = &self.buckets[self.home(hash)].0;
        let [_, empty] = Word::scan(slots, 0, 0);
        let first_empty = slots.get(empty.trailing_zeros() as usize);
        if first_empty.is_none_or(|slot| slot.replace(0, self.tag(hash) | index as u32, sharing).is_err()) {
            self.probe(hash, index, sharing, |_| false);
        }
    }

    #[inline(always)]
    fn find_or_insert(&self, hash: u64, fresh: usize, sharing: Sharing, is_key: impl Fn(usize) -> bool) -> usize {
        self.probe(hash, fresh, sharing, is_key)
    }
}
