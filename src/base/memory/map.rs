//! A hash map that keeps within the memory limit.

use super::{Budget, Claim};
use crate::base::error::Result;
use crate::base::hash::{FixedHashMap, new_map};
use std::hash::Hash;
use std::ops::Deref;

/// A map of up to this size grows without claiming anything, so that a small map works even when memory is full.
const UNCLAIMED_BYTES: u64 = 128 << 10;

/// A hash map that holds a [`Claim`] for its table. It is read as an ordinary map, but an insertion can fail.
#[derive(Debug)]
pub(crate) struct BudgetMap<K, V> {
    map: FixedHashMap<K, V>,
    claim: Claim,
}

impl<K: Hash + Eq, V> BudgetMap<K, V> {
    pub fn new(budget: &Budget) -> Self {
        Self { map: new_map(), claim: budget.empty_claim() }
    }

    /// Reserves room for one more key, and returns the inner map. The caller must add no more than one.
    #[inline]
    pub fn reserve_one(&mut self) -> Result<&mut FixedHashMap<K, V>> {
        if self.map.len() == self.map.capacity() {
            self.grow()?;
        }
        Ok(&mut self.map)
    }

    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Result<Option<V>> {
        Ok(self.reserve_one()?.insert(key, value))
    }

    /// Inserts into a map that is only a cache. If the map is full, and growing would take much of the memory that is
    /// left, it first forgets all its entries.
    #[inline]
    pub fn insert_or_forget(&mut self, key: K, value: V) -> Result<()> {
        if self.map.len() == self.map.capacity() {
            let bytes = self.map.allocation_size() as u64;
            // Growing can fail although there was room, if another thread claims that room first.
            if bytes > UNCLAIMED_BYTES && (!self.claim.budget().has_room(8 * bytes) || self.grow().is_err()) {
                self.map.clear();
            }
        }
        self.insert(key, value).map(drop)
    }

    /// Removes every entry, and frees all but the room for `kept` keys.
    pub fn clear(&mut self, kept: usize) {
        self.map.clear();
        self.map.shrink_to(kept);
        self.claim.shrink(self.map.allocation_size() as u64);
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let old = self.map.allocation_size() as u64;
        if old > UNCLAIMED_BYTES {
            // The old table and the new one, which is twice as large, both exist for a moment.
            self.claim.resize(3 * old)?;
        }
        let is_allocated = self.map.try_reserve(1).is_ok();
        self.claim.shrink(self.map.allocation_size() as u64);
        if is_allocated { Ok(()) } else { Err(self.claim.budget().os_refusal_error(2 * old)) }
    }
}

impl<K, V> Deref for BudgetMap<K, V> {
    type Target = FixedHashMap<K, V>;

    #[inline]
    fn deref(&self) -> &FixedHashMap<K, V> {
        &self.map
    }
}
