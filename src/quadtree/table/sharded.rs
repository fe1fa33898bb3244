//! hashbrown's tables, each behind a lock. The hash picks one of so many that threads seldom meet.
//!
//! hashbrown has no prefetch call, so the addresses come from its private layout: the buckets in reverse order, then
//! one control byte for each. They are only ever hints. If the layout changed, look-ups would be slower, and as right.
#![allow(unsafe_code)]

use super::bucket::release_if_large;
use super::{Finder, Table};
use crate::quadtree::arena::{HUGE_PAGE, prefetch};
use crate::quadtree::word::Company;
use allocator_api2::alloc::{AllocError, Allocator, Global};
use hashbrown::HashTable;
use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A larger table has this many shards or up to twice as many.
const SHARDS: usize = 256;
const FEWEST_BUCKETS: usize = 1 << 9;

pub(in crate::quadtree) struct Sharded {
    shards: Box<[Shard]>,
    /// Of each shard.
    buckets: usize,
}

/// An index, and the low half of its hash. hashbrown needs that only if a shard outgrows its room.
type Entry = [u32; 2];

#[repr(align(64))]
struct Shard {
    entries: Mutex<HashTable<Entry, ShardAllocator>>,
    /// The address of the first control byte.
    control: usize,
}

/// How many shards, and the buckets of each.
fn shape(slots: usize) -> (usize, usize) {
    let all = slots.max(16);
    let each = (1 << (all / SHARDS).max(FEWEST_BUCKETS).ilog2()).min(all.next_power_of_two());
    (all.div_ceil(each), each)
}

/// hashbrown takes the bucket from the low bits of a hash, and its tag from the top seven.
fn spread(half: u32) -> u64 {
    u64::from(half) << u32::BITS | u64::from(half)
}

impl Sharded {
    #[inline(always)]
    fn shard(&self, hash: u64) -> &Shard {
        &self.shards[((u128::from(hash) * self.shards.len() as u128) >> u64::BITS) as usize]
    }

    #[inline(always)]
    fn lock(&self, hash: u64) -> MutexGuard<'_, HashTable<Entry, ShardAllocator>> {
        self.shard(hash).entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Table for Sharded {
    const BYTES_PER_SLOT: usize = size_of::<Entry>() + 1;
    /// hashbrown would allow more, but a shard may get more than its share.
    const MOST_LOAD: f64 = 0.77;

    fn new(slots: usize, _: usize, huge_pages: bool) -> Option<Self> {
        let (count, buckets) = shape(slots);
        let shard = |_| {
            let mut entries = HashTable::new_in(ShardAllocator { huge_pages, address: AtomicUsize::new(0) });
            entries.try_reserve(buckets / 8 * 7, |_: &Entry| unreachable!("the table is empty")).ok()?;
            let control = entries.allocator().address.load(Ordering::Relaxed) + buckets * size_of::<Entry>();
            Some(Shard { entries: entries.into(), control })
        };
        Some(Self { shards: (0..count).map(shard).collect::<Option<_>>()?, buckets })
    }

    fn bytes_for(slots: usize) -> usize {
        let (count, buckets) = shape(slots);
        count * (buckets * Self::BYTES_PER_SLOT + size_of::<Shard>())
    }

    fn slots(&self) -> usize {
        self.shards.len() * self.buckets
    }

    fn finder(&self) -> impl Finder {
        self
    }
}

impl Finder for &Sharded {
    #[inline(always)]
    fn prefetch(&self, hash: u64) {
        let (control, bucket) = (self.shard(hash).control, hash as usize & (self.buckets - 1));
        prefetch(std::ptr::without_provenance(control + bucket));
        prefetch(std::ptr::without_provenance(control.wrapping_sub((bucket + 1) * size_of::<Entry>())));
    }

    #[inline(always)]
    fn guess(&self, hash: u64, _: bool) -> usize {
        self.lock(hash).find(spread(hash as u32), |entry| entry[1] == hash as u32).map_or(0, |entry| entry[0] as usize)
    }

    #[inline(always)]
    fn find_or_insert(&self, hash: u64, fresh: usize, _: Company, is_key: impl Fn(usize) -> bool) -> usize {
        let (mut entries, half) = (self.lock(hash), hash as u32);
        let entry = entries.entry(
            spread(half),
            |entry| entry[1] == half && is_key(entry[0] as usize),
            |entry| spread(entry[1]),
        );
        entry.or_insert([fresh as u32, half]).get()[0] as usize
    }
}

/// The global allocator, but it notes the address and looks after the pages of a large shard.
struct ShardAllocator {
    huge_pages: bool,
    address: AtomicUsize,
}

// SAFETY: every block comes from `Global` and goes back to it with the same layout.
unsafe impl Allocator for ShardAllocator {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = Global.allocate(layout)?;
        self.address.store(block.addr().get(), Ordering::Relaxed);
        if self.huge_pages && layout.size() >= HUGE_PAGE {
            crate::base::os::advise_huge_pages(block.as_ptr().cast(), layout.size());
        }
        Ok(block)
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller has finished with this block, which `allocate` got from `Global` with this layout.
        unsafe {
            release_if_large(block, layout);
            Global.deallocate(block, layout);
        }
    }
}
