//! Hash-consing: an arena in which no key occurs twice, and a table that finds the index of each key.
//!
//! To *intern* a key is to return the id of the item that has it, after adding such an item if there was none.
//!
//! The table holds only indices, so one look-up waits for memory twice: for the table's bucket, and then for the item
//! whose key must be compared. [`Interner::intern_all`] hides most of that time. It takes a whole batch of keys through
//! each stage before it starts the next, so that the waits of all the keys overlap.

use super::arena::{Arena, Reservation};
use super::items::Item;
use super::raw::Sharing;
use super::table::{Finder, LockFree, MOST_NARROW, Sharded, Table};
use crate::base::hash::AHASH;
use crate::base::worker_pool::WorkerPool;
use crate::model::settings::{NodeHasher, NodeTable, Settings};
use crate::quadtree::node::NodeId;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::ops::Range;

/// How many keys ahead a refill prefetches buckets. This covers a trip to memory, and more would only fill the cache.
const PREFETCH_DISTANCE: usize = 32;

/// A key of a batch that must be looked up in the table.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub hash: u64,
    /// The key's position in its batch.
    pub position: u32,
    /// The index at which the key probably is. Once that has been checked, the field is used again to make a list of
    /// the keys whose guesses were wrong.
    guess: u32,
}

enum AnyTable {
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

/// All the items of one kind.
pub(super) struct Interner<T> {
    pub arena: Arena<T>,
    table: AnyTable,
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
        let (hash, fresh, is_key) = (self.hasher()(key), self.len(), |index: usize| self.arena[index].key() == key);
        let index =
            with_table!(&self.table, table => table.finder().find_or_insert(hash, fresh, Sharing::OneThread, is_key));
        if index == fresh {
            self.arena.push(T::new(key));
        }
        T::id(index)
    }

    /// Interns a batch of keys, while other threads may be doing so too, and fills in the id of each.
    ///
    /// Each key is first offered, with its hash, to `recent`, which returns whether it knows the id and what that is.
    /// The other keys are looked up in the table, and are returned in a part of the scratch space `wanted`. New items
    /// go into the reservation, and `renew` is called whenever that is used up. The arena must not be empty.
    #[inline]
    pub fn intern_all<'a, 'b, E>(
        &self,
        keys_and_ids: (&[T::Key], &mut [NodeId]),
        recent: impl Fn(u64, &T::Key) -> (bool, NodeId),
        wanted: &'b mut Vec<Wanted>,
        writer: (&mut Reservation<'a, T>, Sharing),
        renew: impl FnMut(&mut Reservation<'a, T>) -> Result<(), E>,
    ) -> Result<&'b [Wanted], E> {
        if self.prefetches {
            self.intern_in_passes::<true, E>(keys_and_ids, recent, wanted, writer, renew)
        } else {
            self.intern_in_passes::<false, E>(keys_and_ids, recent, wanted, writer, renew)
        }
    }

    /// Does the work of [`Self::intern_all`]. `PREFETCHES` is a constant, so that the setting costs the loops nothing.
    ///
    /// The first three passes have no branch that depends on a key, since none could be predicted. To make a list, they
    /// write every candidate at its end, and then add 0 or 1 to its length.
    #[inline]
    fn intern_in_passes<'a, 'b, const PREFETCHES: bool, E>(
        &self,
        (keys, ids): (&[T::Key], &mut [NodeId]),
        recent: impl Fn(u64, &T::Key) -> (bool, NodeId),
        wanted: &'b mut Vec<Wanted>,
        (reservation, sharing): (&mut Reservation<'a, T>, Sharing),
        mut renew: impl FnMut(&mut Reservation<'a, T>) -> Result<(), E>,
    ) -> Result<&'b [Wanted], E> {
        wanted.resize(wanted.len().max(keys.len()), Wanted::default());
        let (hash_of, ids, wanted) = (self.hasher(), &mut ids[..keys.len()], &mut wanted[..]);
        with_table!(&self.table, table => {
            // 1. Hash each key, start to load its bucket, and list the keys that are not recent.
            let (table, mut count) = (table.finder(), 0);
            for (position, (key, id)) in (0..).zip(keys.iter().zip(&mut *ids)) {
                let hash = hash_of(key);
                if PREFETCHES {
                    table.prefetch(hash);
                }
                let (is_recent, recent_id) = recent(hash, key);
                (*id, wanted[count].hash, wanted[count].position) = (recent_id, hash, position);
                count += usize::from(!is_recent);
            }
            let wanted = &mut wanted[..count];

            // 2. Guess each key's index from its bucket, and start to load that item.
            let items = reservation.all_items();
            for wanted in wanted.iter_mut() {
                wanted.guess = table.guess(wanted.hash, PREFETCHES) as u32;
                if PREFETCHES {
                    items.prefetch(wanted.guess as usize);
                }
            }

            // 3. Compare the keys, and list the guesses that were wrong. Some may be items that another thread has just
            //    made.
            let (items, mut wrong) = (reservation.all_items(), 0);
            for index in 0..wanted.len() {
                let Wanted { position, guess, .. } = wanted[index];
                ids[position as usize] = T::id(guess as usize);
                wanted[wrong].guess = index as u32;
                wrong += usize::from(!T::has_key(items.get(guess as usize), &keys[position as usize]));
            }

            // 4. Search properly for those. Most are new, and an item must be written before its index is in the table.
            for index in wanted[..wrong].iter().map(|wrong| wrong.guess as usize) {
                let Wanted { hash, position, .. } = wanted[index];
                if reservation.is_empty() {
                    renew(reservation)?;
                }
                let key = &keys[position as usize];
                let fresh = reservation.stage(key);
                let is_key = |index| T::has_key(reservation.all_items().get(index), key);
                let found = table.find_or_insert(hash, fresh, sharing, is_key);
                reservation.commit(found == fresh);
                ids[position as usize] = T::id(found);
            }
            Ok(wanted)
        })
    }

    /// Returns the hash function. Its keys are fixed, so that a run's counts repeat.
    #[inline(always)]
    fn hasher(&self) -> impl Fn(&T::Key) -> u64 + use<T> {
        #[cold]
        #[inline(never)]
        fn sip(key: &impl Hash) -> u64 {
            BuildHasherDefault::<DefaultHasher>::new().hash_one(key)
        }
        let hasher = self.hasher;
        #[inline(always)]
        move |key| match hasher {
            // `hash_one` goes through `Hash for &T`, which the compiler does not inline for a leaf.
            #[expect(clippy::manual_hash_one)]
            NodeHasher::Ahash => {
                let mut state = AHASH.build_hasher();
                key.hash(&mut state);
                state.finish()
            }
            NodeHasher::Sip => sip(key),
        }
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
        let cut = |all: Range<usize>| all.clone().step_by(task_size).map(move |at| at..all.end.min(at + task_size));
        let mut tasks: Vec<_> = self.arena.filled().into_iter().flat_map(cut).collect();
        let sharing = Sharing::among(workers.concurrency());
        with_table!(&table, table => {
            workers.for_each(&mut tasks, |_, indices| self.refill(table.finder(), indices.clone(), sharing));
        });
        self.parallel_refills += u64::from(sharing == Sharing::ManyThreads);
        (self.table, self.capacity) = (table, capacity);
        true
    }

    /// Inserts some items into a new table. Each bucket is prefetched some turns of the loop before it is written.
    fn refill(&self, table: impl Finder, indices: Range<usize>, sharing: Sharing) {
        let (hash_of, mut hashes) = (self.hasher(), [0; PREFETCH_DISTANCE]);
        for index in indices.start..indices.end + PREFETCH_DISTANCE {
            let hash = &mut hashes[index % PREFETCH_DISTANCE];
            if index >= indices.start + PREFETCH_DISTANCE {
                table.insert(*hash, index - PREFETCH_DISTANCE, sharing);
            }
            if index < indices.end {
                *hash = hash_of(self.arena[index].key());
                if self.prefetches {
                    table.prefetch(*hash);
                }
            }
        }
    }
}
