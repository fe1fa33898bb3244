//! Hash-consing: an arena in which no key occurs twice, and a table that finds a key's index.
//!
//! The table holds indices only, so a look-up waits for memory twice: for the table, then for the arena. Looking up a
//! whole batch in three passes (ask for the buckets, ask for the entries, compare) overlaps the waits of all its keys.

use super::arena::Arena;
use super::node::{Memo, Node, NodeId, Quad};
use super::table::Table;
use crate::hash::AHASH;
use crate::kernel::Square;
use crate::settings::{NodeHasher, Settings};
use hashbrown::hash_table::Entry;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// How many keys ahead a refill asks for a bucket. Enough to cover a trip to memory; more only crowds the cache.
const PREFETCH_DISTANCE: usize = 16;
/// Below this capacity a table grows fourfold: the room costs little, and refills are saved.
const SMALL_TABLE: usize = 1 << 14;

/// Something stored once for each key.
pub(super) trait Interned: Copy {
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
        Self { quadrants, memo: Memo::UNKNOWN }
    }

    fn key(&self) -> &Quad {
        &self.quadrants
    }

    fn id(index: usize) -> NodeId {
        NodeId::node(index)
    }
}

pub(super) struct Interner<T> {
    pub arena: Arena<T>,
    table: Table,
    hasher: NodeHasher,
    huge_pages: bool,
    hashes: Vec<u64>,
}

#[inline(always)]
fn hash(hasher: NodeHasher, key: &impl Hash) -> u64 {
    #[inline(never)]
    fn sip(key: &impl Hash) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(key)
    }
    match hasher {
        NodeHasher::Ahash => AHASH.hash_one(key),
        NodeHasher::Sip => sip(key),
    }
}

impl<T: Interned> Interner<T> {
    pub fn new(&Settings { hasher, huge_pages, .. }: &Settings) -> Self {
        Self { arena: Arena::new(huge_pages), table: Table::empty(huge_pages), hasher, huge_pages, hashes: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.arena.len()
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The memory in use once there are `len` entries.
    pub fn bytes_with(&self, len: usize) -> usize {
        len * size_of::<T>() + Table::bytes_for(len.max(self.table.indices.capacity()))
    }

    /// Makes room for `len` entries in all. False if the system has no more memory.
    pub fn reserve(&mut self, len: usize) -> bool {
        let capacity = self.table.indices.capacity();
        let roomy = if capacity < SMALL_TABLE { len.max(4 * capacity) } else { len };
        self.arena.reserve(len) && (len <= capacity || self.reindex(roomy))
    }

    /// Frees the table. Nothing can be interned until [`Self::reserve`] has rebuilt it.
    pub fn drop_table(&mut self) {
        self.table = Table::empty(self.huge_pages);
    }

    /// Refills a new table from the arena, so that two tables never exist at once.
    fn reindex(&mut self, capacity: usize) -> bool {
        self.drop_table();
        let Some(mut table) = Table::with_capacity(capacity, self.huge_pages) else { return false };
        let mut hashes = [0; PREFETCH_DISTANCE];
        for index in 0..self.len() + PREFETCH_DISTANCE {
            let slot = &mut hashes[index % PREFETCH_DISTANCE];
            if let Some(earlier) = index.checked_sub(PREFETCH_DISTANCE) {
                table.indices.insert_unique(*slot, earlier as u32, |_| unreachable!("room was reserved"));
            }
            if index < self.len() {
                *slot = hash(self.hasher, self.arena[index].key());
                table.prefetch(*slot);
            }
        }
        self.table = table;
        true
    }

    /// The id of a key, which is stored if new. Room for it must have been reserved.
    #[inline]
    pub fn intern(&mut self, key: &T::Key) -> NodeId {
        self.intern_hashed(key, hash(self.hasher, key))
    }

    #[inline(always)]
    fn intern_hashed(&mut self, key: &T::Key, hash: u64) -> NodeId {
        let is_key = |&index: &u32| self.arena[index as usize].key() == key;
        match self.table.indices.entry(hash, is_key, |_| unreachable!("room was reserved")) {
            Entry::Occupied(entry) => T::id(*entry.get() as usize),
            Entry::Vacant(entry) => {
                entry.insert(self.arena.len() as u32);
                self.arena.push(T::new(key));
                T::id(self.arena.len() - 1)
            }
        }
    }

    /// Appends the id of each key to `ids`. Room for all of them must have been reserved.
    pub fn intern_all(&mut self, keys: &[T::Key], ids: &mut Vec<NodeId>) {
        let mut hashes = std::mem::take(&mut self.hashes);
        hashes.clear();
        hashes.extend(keys.iter().map(|key| hash(self.hasher, key)).inspect(|&hash| self.table.prefetch(hash)));
        let base = ids.len();
        ids.extend(hashes.iter().map(|&hash| self.likely_id(hash)));
        for ((id, key), &hash) in ids[base..].iter_mut().zip(keys).zip(&hashes) {
            if *id == NodeId::NONE || self.arena[id.index()].key() != key {
                *id = self.intern_hashed(key, hash);
            }
        }
        self.hashes = hashes;
    }

    /// The first entry that the table offers for a hash, which starts to load.
    #[inline(always)]
    fn likely_id(&self, hash: u64) -> NodeId {
        self.table.indices.find(hash, |_| true).map_or(NodeId::NONE, |&index| {
            self.arena.prefetch(index as usize);
            T::id(index as usize)
        })
    }
}
