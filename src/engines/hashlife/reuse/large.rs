//! Vectors that are far larger than the caches.

use crate::base::os;

/// A full vector grows to this many times its length.
const GROWTH: usize = 16;

/// Makes room in a `vector` for so many `more` items, on huge pages.
#[inline]
pub(super) fn reserve<T>(vector: &mut Vec<T>, more: usize) {
    if vector.capacity() - vector.len() < more {
        // A vector grows by a lot, because each move touches fresh pages, whereas addresses that are never touched cost
        // nothing unless they are limited.
        if os::address_limit().is_some() || vector.try_reserve(more + (GROWTH - 1) * vector.len()).is_err() {
            vector.reserve(more);
        }
        os::advise_huge_pages(vector.as_mut_ptr().cast(), vector.capacity() * size_of::<T>());
    }
}

/// Returns a vector of `length` copies of `value`, on huge pages.
pub(super) fn filled<T: Clone>(length: usize, value: T) -> Vec<T> {
    let mut vector = Vec::new();
    reserve(&mut vector, length);
    vector.resize(length, value);
    vector
}

#[inline(always)]
pub(super) fn prefetch<T>(item: &T) {
    crate::quadtree::prefetch(std::ptr::from_ref(item).cast());
}
