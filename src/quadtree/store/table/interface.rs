//! What a table must do.

use crate::quadtree::store::raw::Sharing;

/// A hash table of a fixed size.
pub(in crate::quadtree::store) trait Table: Sized + Sync {
    const BYTES_PER_SLOT: usize;

    /// Returns the bytes that a table of at least `slots` slots takes.
    fn bytes_for(slots: usize) -> usize;

    fn slots(&self) -> usize;

    fn finder(&self) -> impl Finder;
}

/// The operations of a [`Table`]. A finder is a small copy of the table's fields, which a loop can keep in registers.
/// Through a reference, they would be read again after every write.
pub(in crate::quadtree::store) trait Finder: Copy {
    /// Starts to load the memory that a look-up of `hash` will read.
    fn prefetch(&self, hash: u64);

    /// Returns an index whose key probably has this hash, or 0 if none is found quickly. The caller must check the key.
    /// If `prefetches` is set, this may start to load what [`Self::find_or_insert`] would read next.
    fn guess(&self, hash: u64, prefetches: bool) -> usize;

    /// Adds an index whose key is known not to be in the table.
    fn insert(&self, hash: u64, index: usize, sharing: Sharing) {
        self.find_or_insert(hash, index, sharing, |_| false);
    }

    /// Returns the index for which `is_key` holds. If there is none, this adds the index `fresh` and returns that.
    fn find_or_insert(&self, hash: u64, fresh: usize, sharing: Sharing, is_key: impl Fn(usize) -> bool) -> usize;
}
