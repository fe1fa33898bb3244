//! A hash map within a budget.

use super::{Budget, Claim};
use crate::base::error::Result;
use crate::base::hash::{Map, new_map};
use std::hash::Hash;
use std::ops::Deref;

/// A map this small claims nothing, so that there is always some room for one.
const FREE_BYTES: u64 = 128 << 10;

#[derive(Debug)]
pub(crate) struct BudgetMap<K, V> {
    map: Map<K, V>,
    claim: Claim,
}

impl<K: Hash + Eq, V> BudgetMap<K, V> {
    pub fn new(budget: &Budget) -> Self {
        Self { map: new_map(), claim: budget.empty_claim() }
    }

    /// The map, to which the caller may add one key.
    #[inline]
    pub fn room_for_one(&mut self) -> Result<&mut Map<K, V>> {
        if self.map.len() == self.map.capacity() {
            self.grow()?;
        }
        Ok(&mut self.map)
    }

    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Result<Option<V>> {
        Ok(self.room_for_one()?.insert(key, value))
    }

    /// The same for a cache, which forgets everything rather than take most of the room that is left.
    #[inline]
    pub fn insert_or_forget(&mut self, key: K, value: V) -> Result<()> {
        if self.map.len() == self.map.capacity() {
            let bytes = self.map.allocation_size() as u64;
            if bytes > FREE_BYTES && !self.claim.budget().has_room(8 * bytes) {
                self.map.clear();
            }
        }
        self.insert(key, value).map(drop)
    }

    /// Forgets everything, but keeps room for so many keys.
    pub fn clear(&mut self, kept: usize) {
        self.map.clear();
        self.map.shrink_to(kept);
        self.claim.shrink(self.map.allocation_size() as u64);
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let old = self.map.allocation_size() as u64;
        if old > FREE_BYTES {
            // It and its double both exist for a moment.
            self.claim.resize(3 * old)?;
        }
        let is_given = self.map.try_reserve(1).is_ok();
        self.claim.shrink(self.map.allocation_size() as u64);
        if is_given { Ok(()) } else { Err(self.claim.budget().refusal(2 * old)) }
    }
}

impl<K, V> Deref for BudgetMap<K, V> {
    type Target = Map<K, V>;

    #[inline]
    fn deref(&self) -> &Map<K, V> {
        &self.map
    }
}
