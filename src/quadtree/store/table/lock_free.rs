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
//! In a very large table the index would leave too little room. So a *wide* table has a byte for each tag, and a slot
//! is the index plus one. A tag is written just after its slot, so a slot that has no tag yet may still be full.
//!
//! ```text
//!   a wide bucket:  | 12 tags | 4 unused bytes | 12 slots |
//! ```
//!
//! A slot is written once, by compare-and-swap, and all threads try a key's slots in the same order. So when two
//! threads insert the same key, the one that loses the race finds the winner's index, and both return the same id.

use super::interface::{Finder, Table};
use crate::base::worker_pool::WorkerPool;
use crate::quadtree::store::raw::{Bucket, HUGE_PAGE, Sharing, WORDS_PER_BUCKET, Word, ZeroedBuckets, prefetch};
use std::hint::select_unpredictable;
use std::ops::Deref;

/// The most items for which a table should not be wide. Their indices leave 7 bits for a tag. A wide table takes a
/// third more memory, but with shorter tags too many keys would be compared in vain.
pub(in crate::quadtree::store) const MOST_NARROW: usize = 1 << 25;

pub(in crate::quadtree::store) type LockFree<const WIDE: bool> = Buckets<ZeroedBuckets, WIDE>;

/// A table whose buckets are owned by `B`, or borrowed by it.
#[derive(Clone, Copy)]
pub(in crate::quadtree::store) struct Buckets<B, const WIDE: bool> {
    buckets: B,
    /// The bits of a slot that hold its tag, if the table is not wide.
    tag_mask: u32,
}

impl<B, const WIDE: bool> Buckets<B, WIDE> {
    const SLOTS: usize = if WIDE { 12 } else { WORDS_PER_BUCKET };
    /// The word of a bucket that is its first slot.
    const FIRST_SLOT: usize = WORDS_PER_BUCKET - Self::SLOTS;
}

impl<W: Word, B: Deref<Target = [Bucket<W>]>, const WIDE: bool> Buckets<B, WIDE> {
    /// Makes a table for indices below `capacity`. The `buckets` must be empty, and have more slots than that.
    pub fn of(buckets: B, capacity: usize) -> Self {
        Self { buckets, tag_mask: if WIDE { 0 } else { !(capacity.next_power_of_two() as u32 - 1) } }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.buckets.len() as u128) >> u64::BITS) as usize
    }

    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        if WIDE {
            u32::from(hash as u8).max(1)
        } else {
            (hash as u32 & self.tag_mask).max(self.tag_mask.wrapping_neg())
        }
    }

    /// Returns two sets of a bucket's slots, as bits: those that have this `tag`, and those that have none.
    #[inline(always)]
    fn scan(&self, Bucket(words): &Bucket<W>, tag: u32) -> [u32; 2] {
        if WIDE {
            W::scan_bytes(&words.as_chunks().0[0], tag as u8).map(|bytes| bytes & ((1 << Self::SLOTS) - 1))
        } else {
            W::scan(words, self.tag_mask, tag)
        }
    }

    /// Returns the first slot in a `set`. If the set is empty, it returns some other word of the bucket.
    #[inline(always)]
    fn first(Bucket(words): &Bucket<W>, set: u32) -> &W {
        &words[(Self::FIRST_SLOT + (set | 1 << Self::SLOTS).trailing_zeros() as usize) % WORDS_PER_BUCKET]
    }

    /// Returns the index in a slot that holds this `word`.
    #[inline(always)]
    fn index(&self, word: u32) -> usize {
        (if WIDE { word.wrapping_sub(1) } else { word & !self.tag_mask }) as usize
    }

    /// Fills a `slot` that had no tag. If another thread has filled it, this fails and returns what that thread wrote.
    #[inline(always)]
    fn fill(Bucket(words): &Bucket<W>, slot: usize, (tag, index): (u32, usize), sharing: Sharing) -> Result<(), u32> {
        words[Self::FIRST_SLOT + slot].replace(0, if WIDE { index as u32 + 1 } else { tag | index as u32 }, sharing)?;
        if WIDE {
            words[slot / 4].set_bits(tag << (slot % 4 * 8), sharing);
        }
        Ok(())
    }

    /// Does what [`Finder::find_or_insert`] does, on any kind of word.
    #[inline(always)]
    pub fn probe(&self, hash: u64, fresh: usize, sharing: Sharing, is_key: impl Fn(usize) -> bool) -> usize {
        let (mut number, tag) = (self.home(hash), self.tag(hash));
        let may_match = |word: u32| WIDE || word & self.tag_mask == tag;
        let found = |word: u32| Some(self.index(word)).filter(|&index| may_match(word) && is_key(index));
        loop {
            let bucket = &self.buckets[number];
            let [mut tagged, untagged] = self.scan(bucket, tag);
            while tagged != 0 {
                if let Some(index) = found(Self::first(bucket, tagged).read()) {
                    return index;
                }
                tagged &= tagged - 1;
            }
            // Another thread may fill any of the other slots first, perhaps with this very key.
            for slot in (untagged | 1 << Self::SLOTS).trailing_zeros() as usize..Self::SLOTS {
                if let Some(index) =
                    Self::fill(bucket, slot, (tag, fresh), sharing).map_or_else(found, |()| Some(fresh))
                {
                    return index;
                }
            }
            number = if number + 1 < self.buckets.len() { number + 1 } else { 0 };
        }
    }
}

impl<const WIDE: bool> LockFree<WIDE> {
    /// Returns an empty table of at least `slots` slots, or `None` if the system has no more memory. All its indices
    /// will be below `capacity`, which is less than `slots`.
    ///
    /// The `workers` write to each of its pages, so that the system provides the memory. A page that was read first
    /// would be mapped twice, and the second mapping would interrupt every thread.
    pub fn new(slots: usize, capacity: usize, huge_pages: bool, workers: &WorkerPool) -> Option<Self> {
        const PAGE: usize = 4096;
        let buckets = ZeroedBuckets::new(slots.div_ceil(Self::SLOTS), huge_pages)?;
        workers.for_ranges(0..buckets.len(), 2 * HUGE_PAGE / size_of::<Bucket>(), |numbers| {
            buckets[numbers].iter().step_by(PAGE / size_of::<Bucket>()).for_each(|bucket| bucket.0[0].write(0));
        });
        Some(Self::of(buckets, capacity))
    }
}

impl<const WIDE: bool> Table for LockFree<WIDE> {
    const BYTES_PER_SLOT: usize = size_of::<Bucket>() / Self::SLOTS;

    fn bytes_for(slots: usize) -> usize {
        slots.div_ceil(Self::SLOTS) * size_of::<Bucket>()
    }

    fn slots(&self) -> usize {
        self.buckets.len() * Self::SLOTS
    }

    #[inline(always)]
    fn finder(&self) -> impl Finder {
        Buckets::<_, WIDE> { buckets: &*self.buckets, tag_mask: self.tag_mask }
    }
}

impl<const WIDE: bool> Finder for Buckets<&[Bucket], WIDE> {
    #[inline(always)]
    fn prefetch(&self, hash: u64) {
        prefetch(self.buckets.as_ptr().wrapping_add(self.home(hash)).cast());
    }

    #[inline(always)]
    fn guess(&self, hash: u64, prefetches: bool) -> usize {
        let bucket = &self.buckets[self.home(hash)];
        let [tagged, _] = self.scan(bucket, self.tag(hash));
        // Whether there is a match cannot be predicted, so it must not be a branch.
        let word = Self::first(bucket, tagged).read();
        if prefetches {
            // If there is no match and the bucket is full, the search will go on to the next bucket.
            let overflows = (tagged == 0) & (bucket.0[WORDS_PER_BUCKET - 1].read() != 0);
            prefetch(std::ptr::from_ref(bucket).wrapping_add(overflows.into()).cast());
        }
        select_unpredictable(tagged == 0, 0, self.index(word))
    }

    #[inline(always)]
    fn insert(&self, hash: u64, index: usize, sharing: Sharing) {
        let bucket = &self.buckets[self.home(hash)];
        let slot = self.scan(bucket, 0)[1].trailing_zeros() as usize;
        if slot >= Self::SLOTS || Self::fill(bucket, slot, (self.tag(hash), index), sharing).is_err() {
            self.probe(hash, index, sharing, |_| false);
        }
    }

    #[inline(always)]
    fn find_or_insert(&self, hash: u64, fresh: usize, sharing: Sharing, is_key: impl Fn(usize) -> bool) -> usize {
        self.probe(hash, fresh, sharing, is_key)
    }
}
