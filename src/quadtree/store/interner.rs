//! Hash-consing: an arena in which no key occurs twice, and a table that finds the index of each key.
//!
//! To *intern* a key is to return the id of the item that has it, after adding such an item if there was none.
//! This file does so for one key at a time, and `passes.rs` for a batch.

use super::arena::Arena;
use super::items::Item;
use super::raw::Sharing;
use super::table::{Finder, LockFree, MOST_NARROW, Sharded, Table};
use crate::base::hash::AHASH;
use crate::base::worker_pool::{WorkerPool, cut};
use crate::model::settings::{NodeHasher, NodeTable, Settings};
use crate::quadtree::node::NodeId;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::ops::Range;

/// A refill hashes this many keys before it inserts them. By then the first bucket has arrived from memory.
const REFILLED_AT_ONCE: usize = 256;

pub(super) enum AnyTable {
    /// Nothing can be interned until [`Interner::replace_table`] has been called.
    None,
    Narrow(LockFree<false>),
    Wide(LockFree<true>),
    Sharded(Sharded),
}

/// Which kind of table to make.
enum Layout {
    Narrow,
    Wide,
    Sharded,
}

/// Compiles `$body` once for each kind of table, so that no loop in it has to ask which kind it has.
macro_rules! with_table {
    ($any:expr, $table:ident => $body:expr) => {
        match $any {
            AnyTable::Narrow($table) => $body,
            AnyTable::Wide($table) => $body,
            AnyTable::Sharded($table) => $body,
            AnyTable::None => unreachable!("room was reserved"),
        }
    };
}
pub(super) use with_table;

/// All the items of one kind.
pub(super) struct Interner<T> {
    pub arena: Arena<T>,
    pub table: AnyTable,
    /// The most items that the table may hold.
    capacity: usize,
    /// The kind of the next table that is made.
    pub kind: NodeTable,
    /// The bytes that the store keeps beside the table for each item that it may hold, and counts as part of it.
    pub extra_bytes_per_item: usize,
    /// A lock-free table for more items than this keeps its tags apart from its indices.
    pub most_narrow: usize,
    /// The share of the table's slots that `capacity` items fill.
    load: f64,
    hasher: NodeHasher,
    /// These are fixed, so that a run's counts repeat. They take fewer instructions to read than constants would.
    seeds: ahash::RandomState,
    huge_pages: bool,
    pub prefetches: bool,
    /// How many times a new table has been filled by several threads.
    pub parallel_refills: u64,
}

impl<T: Item> Interner<T> {
    pub fn new(kind: NodeTable, &Settings { hasher, huge_pages, prefetch, table_load, .. }: &Settings) -> Self {
        Self {
            arena: Arena::new(huge_pages),
            table: AnyTable::None,
            capacity: 0,
            kind,
            extra_bytes_per_item: 0,
            most_narrow: MOST_NARROW,
            load: table_load.max(*Settings::TABLE_LOADS.start()),
            hasher,
            seeds: AHASH,
            huge_pages,
            prefetches: prefetch,
            parallel_refills: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.arena.len()
    }

    /// Returns the id of `key`, and adds an item if the key is new. The arena and the table must have room for one.
    #[inline]
    pub fn intern(&mut self, key: &T::Key) -> NodeId {
        let (hash, fresh, is_key) = (self.hash(key), self.len(), |index: usize| self.arena[index].key() == key);
        let index =
            with_table!(&self.table, table => table.finder().find_or_insert(hash, fresh, Sharing::OneThread, is_key));
        if index == fresh {
            self.arena.push(T::new(key));
        }
        T::id(index)
    }

    /// Writes the hash of each of the `keys`, and starts to load its bucket.
    #[inline(always)]
    pub fn hash_all<'a>(&self, keys: impl Iterator<Item = &'a T::Key>, hashes: &mut [u64], table: impl Finder)
    where
        T: 'a,
    {
        let keys_and_hashes = keys.zip(hashes);
        // The usual settings have a loop of their own, which does not ask what they are.
        if self.prefetches && self.hasher == NodeHasher::Ahash {
            return keys_and_hashes.for_each(|(key, hash)| {
                *hash = self.ahash(key);
                table.prefetch(*hash);
            });
        }
        for (key, hash) in keys_and_hashes {
            *hash = self.hash(key);
            if self.prefetches {
                table.prefetch(*hash);
            }
        }
    }

    #[inline(always)]
    fn hash(&self, key: &T::Key) -> u64 {
        #[cold]
        #[inline(never)]
        fn sip(key: &impl Hash) -> u64 {
            BuildHasherDefault::<DefaultHasher>::new().hash_one(key)
        }
        match self.hasher {
            NodeHasher::Ahash => self.ahash(key),
            NodeHasher::Sip => sip(key),
        }
    }

    /// `hash_one` would go through `Hash for &T`, which the compiler does not inline for a leaf.
    #[expect(clippy::manual_hash_one)]
    #[inline(always)]
    fn ahash(&self, key: &T::Key) -> u64 {
        let mut state = self.seeds.build_hasher();
        key.hash(&mut state);
        state.finish()
    }
}

/// The size of the table, and replacing it.
impl<T: Item> Interner<T> {
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn slots(&self) -> usize {
        if self.capacity == 0 { 0 } else { with_table!(&self.table, table => table.slots()) }
    }

    fn layout_for(&self, capacity: usize) -> Layout {
        match self.kind {
            NodeTable::Hashbrown => Layout::Sharded,
            _ if capacity <= self.most_narrow => Layout::Narrow,
            _ => Layout::Wide,
        }
    }

    /// Returns the slots that `capacity` items need. At least one slot stays empty, so that every search ends.
    fn slots_for(&self, capacity: usize) -> usize {
        let most_load = if self.kind == NodeTable::Hashbrown { Sharded::MOST_LOAD } else { 1.0 };
        (capacity as f64 / self.load.min(most_load)) as usize + 1
    }

    /// Returns the bytes of the present table, or of the smallest that holds `len` items if the present one cannot.
    pub fn table_bytes(&self, len: usize) -> usize {
        let capacity = len.max(self.capacity);
        let bytes_for = match self.layout_for(capacity) {
            _ if capacity == 0 => return 0,
            Layout::Narrow => LockFree::<false>::bytes_for,
            Layout::Wide => LockFree::<true>::bytes_for,
            Layout::Sharded => Sharded::bytes_for,
        };
        bytes_for(self.slots_for(capacity)) + capacity * self.extra_bytes_per_item
    }

    /// Returns roughly the bytes that a full table takes for each item.
    pub fn table_bytes_per_item(&self) -> usize {
        let slot = match self.layout_for(self.len()) {
            Layout::Narrow => LockFree::<false>::BYTES_PER_SLOT,
            Layout::Wide => LockFree::<true>::BYTES_PER_SLOT,
            Layout::Sharded => Sharded::BYTES_PER_SLOT,
        };
        self.slots_for(slot) + self.extra_bytes_per_item
    }

    /// Frees the table, and returns how many bytes it had.
    pub fn drop_table(&mut self) -> usize {
        let bytes = self.table_bytes(0);
        (self.table, self.capacity) = (AnyTable::None, 0);
        bytes
    }

    /// Makes a table for `capacity` items, and returns false if the system has no more memory.
    ///
    /// The old table is dropped first, so that two never exist at once. The new one is filled from the arena, by
    /// threads that take `task_size` items at a time.
    pub fn replace_table(&mut self, capacity: usize, task_size: usize, workers: &WorkerPool) -> bool {
        self.drop_table();
        let workers = if self.len() > 2 * task_size { workers } else { WorkerPool::single_threaded() };
        let slots = self.slots_for(capacity);
        let table = match self.layout_for(capacity) {
            Layout::Narrow => LockFree::new(slots, capacity, self.huge_pages, workers).map(AnyTable::Narrow),
            Layout::Wide => LockFree::new(slots, capacity, self.huge_pages, workers).map(AnyTable::Wide),
            Layout::Sharded => Sharded::new(slots, self.huge_pages).map(AnyTable::Sharded),
        };
        let Some(table) = table else { return false };
        let mut tasks: Vec<_> = self.arena.filled().into_iter().flat_map(|all| cut(all, task_size)).collect();
        let sharing = Sharing::among(workers.concurrency());
        with_table!(&table, table => {
            workers.for_each(&mut tasks, |_, indices| self.refill(table.finder(), indices.clone(), sharing));
        });
        self.parallel_refills += u64::from(sharing == Sharing::ManyThreads);
        (self.table, self.capacity) = (table, capacity);
        true
    }

    /// Inserts some items into a new table.
    fn refill(&self, table: impl Finder, indices: Range<usize>, sharing: Sharing) {
        let mut hashes = [0; REFILLED_AT_ONCE];
        for indices in cut(indices, REFILLED_AT_ONCE) {
            self.hash_all(indices.clone().map(|index| self.arena[index].key()), &mut hashes, table);
            indices.zip(&hashes).for_each(|(index, &hash)| table.insert(hash, index, sharing));
        }
    }
}
