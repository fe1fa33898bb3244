//! Hash-consing: an arena in which no key occurs twice, and a table that finds a key's index.
//!
//! The table holds indices only, so a look-up waits for memory twice: for the table, then for the arena. Looking up a
//! whole batch in passes (ask for the buckets, ask for the items, compare) overlaps the waits of all its keys.

use super::arena::{Arena, Run};
use super::node::{Node, NodeId, Quad};
use super::table::{Finder, LockFree, Sharded, Table};
use super::word::Company;
use crate::base::hash::AHASH;
use crate::base::workers::Workers;
use crate::kernel::Square;
use crate::model::settings::{NodeHasher, NodeTable, Settings};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;

/// How many keys ahead a refill asks for a bucket. Enough to cover a trip to memory; more only crowds the cache.
const PREFETCH_DISTANCE: usize = 32;
/// The items that a thread takes at a time in a refill.
const REFILL_SHARE: usize = if cfg!(test) { 1 << 8 } else { 1 << 15 };

/// Something stored once for each key.
pub(super) trait Interned: Default + Send + Sync {
    type Key: Hash + Eq;

    fn new(key: &Self::Key) -> Self;
    fn key(&self) -> &Self::Key;
    fn id(index: usize) -> NodeId;
}

impl Interned for Square {
    type Key = Self;

    fn new(key: &Self) -> Self {
        *key
    }

    fn key(&self) -> &Self {
        self
    }

    fn id(index: usize) -> NodeId {
        NodeId::leaf(index)
    }
}

impl Interned for Node {
    type Key = Quad;

    fn new(&quadrants: &Quad) -> Self {
        Self { quadrants, ..Self::default() }
    }

    fn key(&self) -> &Quad {
        &self.quadrants
    }

    fn id(index: usize) -> NodeId {
        NodeId::node(index)
    }
}

/// A key of a batch that is to be looked up.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub hash: u64,
    pub position: u32,
    /// An index into the arena, and then, for the first few, that of a key whose guess was wrong.
    guess: u32,
}

enum AnyTable {
    /// Nothing can be interned until [`Interner::reindex`].
    None,
    LockFree(LockFree),
    Sharded(Sharded),
}

macro_rules! with_table {
    ($any:expr, $table:ident => $body:expr) => {
        match $any {
            AnyTable::LockFree($table) => $body,
            AnyTable::Sharded($table) => $body,
            AnyTable::None => unreachable!("room was reserved"),
        }
    };
}

pub(super) struct Interner<T> {
    pub arena: Arena<T>,
    table: AnyTable,
    /// Of the table.
    capacity: usize,
    kind: NodeTable,
    /// The share of the table's slots that `capacity` fills.
    load: f64,
    hasher: NodeHasher,
    huge_pages: bool,
    pub prefetches: bool,
}

impl<T: Interned> Interner<T> {
    pub fn new(kind: NodeTable, &Settings { hasher, huge_pages, prefetch, table_load, .. }: &Settings) -> Self {
        let most_load = if kind == NodeTable::Hashbrown { Sharded::MOST_LOAD } else { LockFree::MOST_LOAD };
        let (arena, load) = (Arena::new(huge_pages), table_load.min(most_load).max(*Settings::TABLE_LOADS.start()));
        Self { arena, table: AnyTable::None, capacity: 0, kind, load, hasher, huge_pages, prefetches: prefetch }
    }

    pub fn len(&self) -> usize {
        self.arena.len()
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn slots(&self) -> usize {
        if self.capacity == 0 { 0 } else { with_table!(&self.table, table => table.slots()) }
    }

    /// One is always empty, so that every search ends.
    fn slots_for(&self, capacity: usize) -> usize {
        (capacity as f64 / self.load) as usize + 1
    }

    /// The size of the table once it has room for `len` items.
    pub fn table_bytes(&self, len: usize) -> usize {
        match len.max(self.capacity) {
            0 => 0,
            capacity if self.kind == NodeTable::Hashbrown => Sharded::bytes_for(self.slots_for(capacity)),
            capacity => LockFree::bytes_for(self.slots_for(capacity)),
        }
    }

    /// Roughly, when it is full.
    pub fn table_bytes_per_item(&self) -> usize {
        let slot = if self.kind == NodeTable::Hashbrown { Sharded::BYTES_PER_SLOT } else { LockFree::BYTES_PER_SLOT };
        self.slots_for(slot)
    }

    /// Returns its bytes.
    pub fn drop_table(&mut self) -> usize {
        let bytes = self.table_bytes(0);
        (self.table, self.capacity) = (AnyTable::None, 0);
        bytes
    }

    /// Refills a new table from the arena, so that two never exist at once. False if the system has no more memory.
    pub fn reindex(&mut self, capacity: usize, workers: &Workers) -> bool {
        self.drop_table();
        let workers = if self.len() > 2 * REFILL_SHARE { workers } else { Workers::none() };
        let slots = self.slots_for(capacity);
        let table = match self.kind {
            NodeTable::Hashbrown => Sharded::new(slots, capacity, self.huge_pages).map(AnyTable::Sharded),
            NodeTable::LockFree => LockFree::new(slots, capacity, self.huge_pages)
                .inspect(|table| table.fetch_pages(workers))
                .map(AnyTable::LockFree),
        };
        let Some(table) = table else { return false };
        let cut =
            |all: Range<usize>| all.clone().step_by(REFILL_SHARE).map(move |at| at..all.end.min(at + REFILL_SHARE));
        let mut shares: Vec<_> = self.arena.filled().into_iter().flat_map(cut).collect();
        let company = if workers.at_once() > 1 { Company::Shared } else { Company::Alone };
        with_table!(&table, table => workers.for_each(&mut shares, |_, share| self.refill(table.finder(), share.clone(), company)));
        (self.table, self.capacity) = (table, capacity);
        true
    }

    fn refill(&self, table: impl Finder, share: Range<usize>, company: Company) {
        let (items, hash_of, mut hashes) = (self.arena.view(), self.hasher(), [0; PREFETCH_DISTANCE]);
        for index in share.start..share.end + PREFETCH_DISTANCE {
            let hash = &mut hashes[index % PREFETCH_DISTANCE];
            if index >= share.start + PREFETCH_DISTANCE {
                table.insert(*hash, index - PREFETCH_DISTANCE, company);
            }
            if index < share.end {
                *hash = hash_of(items.get(index).key());
                if self.prefetches {
                    table.prefetch(*hash);
                }
            }
        }
    }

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
            NodeHasher::Ahash => AHASH.hash_one(key),
            NodeHasher::Sip => sip(key),
        }
    }

    /// The id of a key, which is stored if new. Room for it must have been reserved.
    #[inline]
    pub fn intern(&mut self, key: &T::Key) -> NodeId {
        let (hash, fresh, is_key) = (self.hasher()(key), self.len(), |index| self.arena.view().get(index).key() == key);
        let index =
            with_table!(&self.table, table => table.finder().find_or_insert(hash, fresh, Company::Alone, is_key));
        if index == fresh {
            self.arena.push(T::new(key));
        }
        T::id(index)
    }

    /// Fills in the id of each key. Those that are not `recent` are looked up, and returned. New ones are stored in a
    /// run that `renew` keeps from being empty. The arena must not be empty.
    #[inline]
    pub fn intern_all<'a, 'b, E>(
        &'a self,
        batch: (&[T::Key], &mut [NodeId]),
        recent: impl Fn(u64, &T::Key) -> (bool, NodeId),
        wanted: &'b mut Vec<Wanted>,
        filler: (&mut Run<'a, T>, Company),
        renew: impl FnMut(&mut Run<'a, T>) -> Result<(), E>,
    ) -> Result<&'b [Wanted], E> {
        if self.prefetches {
            self.intern_in_passes::<true, E>(batch, recent, wanted, filler, renew)
        } else {
            self.intern_in_passes::<false, E>(batch, recent, wanted, filler, renew)
        }
    }

    /// `PREFETCHES` is a constant, so that the knob costs these loops nothing.
    #[inline]
    fn intern_in_passes<'a, 'b, const PREFETCHES: bool, E>(
        &'a self,
        (keys, ids): (&[T::Key], &mut [NodeId]),
        recent: impl Fn(u64, &T::Key) -> (bool, NodeId),
        wanted: &'b mut Vec<Wanted>,
        (run, company): (&mut Run<'a, T>, Company),
        mut renew: impl FnMut(&mut Run<'a, T>) -> Result<(), E>,
    ) -> Result<&'b [Wanted], E> {
        wanted.resize(wanted.len().max(keys.len()), Wanted::default());
        let (items, hash_of, ids, wanted) = (self.arena.view(), self.hasher(), &mut ids[..keys.len()], &mut wanted[..]);
        with_table!(&self.table, table => {
            // These passes have no branches, since none could be predicted. Every key is noted, and most are overwritten.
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
            for wanted in wanted.iter_mut() {
                wanted.guess = table.guess(wanted.hash, PREFETCHES) as u32;
                if PREFETCHES {
                    items.prefetch(wanted.guess as usize);
                }
            }
            let mut wrong = 0;
            for index in 0..wanted.len() {
                let Wanted { position, guess, .. } = wanted[index];
                ids[position as usize] = T::id(guess as usize);
                wanted[wrong].guess = index as u32;
                wrong += usize::from(*items.get(guess as usize).key() != keys[position as usize]);
            }
            for index in wanted[..wrong].iter().map(|wrong| wrong.guess as usize) {
                let Wanted { hash, position, .. } = wanted[index];
                if run.is_empty() {
                    renew(run)?;
                }
                let key = &keys[position as usize];
                let fresh = run.stage(T::new(key));
                let found = table.find_or_insert(hash, fresh, company, |index| items.get(index).key() == key);
                run.commit(found == fresh);
                ids[position as usize] = T::id(found);
            }
            Ok(wanted)
        })
    }
}
