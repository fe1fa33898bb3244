//! A cache of the items that one thread looked up most recently, small enough to stay in its core's own cache.
//!
//! Neighbouring squares overlap, so over half of all look-ups are for a node that was wanted a moment ago. Finding it
//! here costs one cache line that no other thread writes.

use super::items::{Item, ItemCounts};
use super::raw::SharedView;

/// The cache of each kind of item is this many times smaller than that of nodes.
const THINNING: ItemCounts = [1, 8];
/// A store has at most one entry for a node for so many of its bytes, so that a small job has little to clear.
const BYTES_PER_NODE: u64 = 1 << 8;
/// However small the store is, it may have so many.
const FEWEST_NODES: u64 = 8;

/// The recent items of one kind.
pub(super) struct Recent<T: Item> {
    /// The label and the index of each item. Their number is a power of two, and the low bits of a hash choose one.
    entries: Vec<(T::Label, u32)>,
    /// Whether the cache is switched on. If it is not, it has one entry, which is never written.
    pub is_used: bool,
    /// The store's count of collections when the cache was last cleared.
    collections: u64,
}

impl<T: Item> Default for Recent<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), is_used: false, collections: 0 }
    }
}

impl<T: Item> Recent<T> {
    /// Sizes the cache for a store of so many `bytes`, with at `most` so many nodes. Clears it if it grows, or if the
    /// store's count of `collections` has changed, since a collection changes indices.
    pub fn prepare(&mut self, most: usize, bytes: u64, collections: u64) {
        let nodes: usize = 1 << (bytes / BYTES_PER_NODE).max(FEWEST_NODES).min(most as u64).max(1).ilog2();
        let size = nodes.div_ceil(THINNING[T::KIND]);
        if size > self.entries.len() || collections != self.collections {
            *self = Self { entries: vec![(T::NO_LABEL, 0); size], is_used: most > 0, collections };
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    /// Returns whether the cache knows which of the `items` has this `key`, and an index that is that item's if so.
    #[inline(always)]
    pub fn get(&self, hash: u64, key: &T::Key, items: SharedView<T>) -> (bool, usize) {
        let (label, index) = self.entries[hash as usize & (self.entries.len() - 1)];
        let has_key = || T::IS_LABELLED_BY_KEY || T::has_key(items.get(index as usize), key);
        (label == T::label(hash, key) && has_key(), index as usize)
    }

    #[inline(always)]
    pub fn put(&mut self, hash: u64, key: &T::Key, index: usize) {
        let mask = self.entries.len() - 1;
        self.entries[hash as usize & mask] = (T::label(hash, key), index as u32);
    }
}

#[test]
fn the_cache_is_as_large_as_is_allowed_and_useful() {
    let size = |most, bytes| {
        let mut recent = Recent::<super::items::Node>::default();
        recent.prepare(most, bytes, 0);
        recent.is_used.then_some(recent.entries.len())
    };
    assert_eq!([size(0, 1 << 30), size(100, 1 << 30), size(usize::MAX, 1 << 20)], [None, Some(64), Some(1 << 12)]);
}
