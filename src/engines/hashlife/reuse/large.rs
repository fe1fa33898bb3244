//! Vectors that are far larger than the caches.

use crate::base::os;

const GROWTH: usize = 16;

/// Makes room for so many more items, on huge pages.
#[inline]
pub(super) fn reserve<T>(vector: &mut Vec<T>, more: usize) {
    if vector.capacity() - vector.len() < more {
        // Each move touches fresh pages, while addresses that are never touched cost nothing unless they are limited.
        if os::address_limit().is_some() || vector.try_reserve(more + (GROWTH - 1) * vector.len()).is_err() {
            vector.reserve(more);
        }
        os::advise_huge_pages(vector.as_mut_ptr().cast(), vector.capacity() * size_of::<T>());
    }
}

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
