//! Open addressing without locks.
//!
//! A slot is one word: an index in its low bits, and in the rest a *tag*, some bits of the hash that are never all
//! zero. A bucket is a cache line of slots, which fill from the first. A slot is written once, by compare-and-swap, and
//! everybody tries a key's slots in the same order. So of two threads that insert one key, the later finds the other's.

use super::bucket::{Bucket, SLOTS, Zeroed};
use super::{Finder, Table};
use crate::base::workers::Workers;
use crate::quadtree::arena::{HUGE_PAGE, prefetch};
use crate::quadtree::word::{Company, Word};
use std::hint::select_unpredictable;
use std::ops::Deref;

pub(in crate::quadtree) type LockFree = Buckets<Zeroed>;

#[derive(Clone, Copy)]
pub(in crate::quadtree) struct Buckets<B> {
    buckets: B,
    tag_mask: u32,
}

impl<W: Word, B: Deref<Target = [Bucket<W>]>> Buckets<B> {
    /// Empty buckets, with more slots than `capacity`.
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

    #[inline(always)]
    pub fn probe(&self, hash: u64, fresh: usize, company: Company, is_key: impl Fn(usize) -> bool) -> usize {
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
            for slot in &slots[(empty | 1 << SLOTS).trailing_zeros() as usize..] {
                if let Some(index) = slot.replace(0, tag | fresh as u32, company).map_or_else(found, |_| Some(fresh)) {
                    return index;
                }
            }
            bucket = if bucket + 1 < self.buckets.len() { bucket + 1 } else { 0 };
        }
    }
}

impl LockFree {
    /// Writes to each page of a new table. One that was read first would be mapped twice, and stop every thread.
    pub fn fetch_pages(&self, workers: &Workers) {
        const PAGE: usize = 4096;
        let mut shares = Vec::from_iter(self.buckets.chunks(2 * HUGE_PAGE / size_of::<Bucket>()));
        workers.for_each(&mut shares, |_, buckets| {
            buckets.iter().step_by(PAGE / size_of::<Bucket>()).for_each(|bucket| bucket.0[0].write(0));
        });
    }
}

impl Table for LockFree {
    const BYTES_PER_SLOT: usize = size_of::<Bucket>() / SLOTS;
    const MOST_LOAD: f64 = 1.0;

    fn new(slots: usize, capacity: usize, huge_pages: bool) -> Option<Self> {
        Some(Self::of(Zeroed::new(slots.div_ceil(SLOTS), huge_pages)?, capacity))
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
            // If there is none and the bucket is full, the next will be wanted.
            let overflows = (tagged == 0) & (slots[SLOTS - 1].read() != 0);
            prefetch(std::ptr::from_ref(slots).wrapping_add(overflows.into()).cast());
        }
        select_unpredictable(tagged == 0, 0, word & !self.tag_mask) as usize
    }

    #[inline(always)]
    fn insert(&self, hash: u64, index: usize, company: Company) {
        let slots = &self.buckets[self.home(hash)].0;
        let [_, empty] = Word::scan(slots, 0, 0);
        let first_empty = slots.get(empty.trailing_zeros() as usize);
        if first_empty.is_none_or(|slot| slot.replace(0, self.tag(hash) | index as u32, company).is_err()) {
            self.probe(hash, index, company, |_| false);
        }
    }

    #[inline(always)]
    fn find_or_insert(&self, hash: u64, fresh: usize, company: Company, is_key: impl Fn(usize) -> bool) -> usize {
        self.probe(hash, fresh, company, is_key)
    }
}
