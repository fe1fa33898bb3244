//! A hash table made of many of `hashbrown`'s tables, each behind a lock.
//!
//! The hash chooses one of these *shards*, and there are so many that two threads seldom want the same one.
//!
//! `hashbrown` cannot prefetch, so the addresses to prefetch are worked out from its private layout: the buckets in
//! reverse order, and then a control byte for each. They are used only as hints. If that layout changed, look-ups would
//! be slower but still right.

use super::interface::{Finder, Table};
use crate::quadtree::store::raw::{ShardAllocator, Sharing, prefetch};
use hashbrown::HashTable;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A large table has from this many shards to twice as many.
const SHARDS: usize = 256;
/// A table is not split into shards with fewer buckets than this, since small shards would fill unevenly.
const FEWEST_BUCKETS: usize = 1 << 9;

pub(in crate::quadtree::store) struct Sharded {
    shards: Box<[Shard]>,
    /// The number of buckets in each shard. A bucket of `hashbrown` holds one entry.
    buckets: usize,
}

/// An index, and the low half of its key's hash, which rules out most wrong keys and lets an overfull shard grow.
type Entry = [u32; 2];

#[repr(align(64))]
struct Shard {
    entries: Mutex<HashTable<Entry, ShardAllocator>>,
    /// The address of the first control byte.
    control: usize,
}

/// Returns the number of shards in a table of at least `slots` slots, and the number of buckets in each.
fn shape(slots: usize) -> (usize, usize) {
    let all = slots.max(16);
    let each = (1 << (all / SHARDS).max(FEWEST_BUCKETS).ilog2()).min(all.next_power_of_two());
    (all.div_ceil(each), each)
}

/// Makes a whole hash out of half of one, since `hashbrown` uses both the lowest bits and the highest.
fn spread(half: u32) -> u64 {
    u64::from(half) << u32::BITS | u64::from(half)
}

impl Sharded {
    /// The greatest share of its slots that may be filled. `hashbrown` would allow more, but some shards get more
    /// entries than the average.
    pub const MOST_LOAD: f64 = 0.77;

    /// Returns an empty table of at least `slots` slots, or `None` if the system has no more memory.
    pub fn new(slots: usize, huge_pages: bool) -> Option<Self> {
        let (count, buckets) = shape(slots);
        let shard = |_| {
            let mut entries = HashTable::new_in(ShardAllocator::new(huge_pages));
            entries.try_reserve(buckets / 8 * 7, |_: &Entry| unreachable!("the table is empty")).ok()?;
            let control = entries.allocator().last_address() + buckets * size_of::<Entry>();
            Some(Shard { entries: entries.into(), control })
        };
        Some(Self { shards: (0..count).map(shard).collect::<Option<_>>()?, buckets })
    }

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
    fn find_or_insert(&self, hash: u64, fresh: usize, _: Sharing, is_key: impl Fn(usize) -> bool) -> usize {
        let (mut entries, half) = (self.lock(hash), hash as u32);
        let entry = entries.entry(
            spread(half),
            |entry| entry[1] == half && is_key(entry[0] as usize),
            |entry| spread(entry[1]),
        );
        entry.or_insert([fresh as u32, half]).get()[0] as usize
    }
}
