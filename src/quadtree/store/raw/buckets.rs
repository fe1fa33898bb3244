//! The memory of a lock-free table.
#![allow(unsafe_code)]

use super::allocator::release_if_large;
use super::pages::HUGE_PAGE;
use crate::base::os;
use std::alloc::Layout;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;

pub(in crate::quadtree::store) const WORDS_PER_BUCKET: usize = 16;

/// One cache line of a table.
#[repr(C, align(64))]
pub(in crate::quadtree::store) struct Bucket<W = AtomicU32>(pub [W; WORDS_PER_BUCKET]);

/// A boxed slice of buckets that start as zeros.
///
/// It aligns the buckets itself. If the allocator were asked for aligned zeros, it would write them all, on one thread
/// and before huge pages could be asked for. Unaligned zeros come from the system untouched.
pub(in crate::quadtree::store) struct ZeroedBuckets {
    memory: NonNull<u8>,
    layout: Layout,
    buckets: NonNull<[Bucket]>,
}

// SAFETY: it owns its memory, as a `Box<[Bucket]>` would.
unsafe impl Send for ZeroedBuckets {}
// SAFETY: a shared reference reaches only atomic words.
unsafe impl Sync for ZeroedBuckets {}

impl ZeroedBuckets {
    /// Returns `count` empty buckets, or `None` if the system has no more memory.
    pub fn new(count: usize, huge_pages: bool) -> Option<Self> {
        let layout = Layout::array::<[u8; size_of::<Bucket>()]>(count.checked_add(1)?).ok()?;
        // SAFETY: the layout has at least one bucket, so its size is not zero.
        let memory = NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?;
        if huge_pages && layout.size() >= HUGE_PAGE {
            os::advise_huge_pages(memory.as_ptr(), layout.size());
        }
        // SAFETY: the offset is less than one bucket, and the allocation has a bucket to spare.
        let first = unsafe { memory.add(memory.addr().get().wrapping_neg() % align_of::<Bucket>()) };
        Some(Self { memory, layout, buckets: NonNull::slice_from_raw_parts(first.cast(), count) })
    }
}

impl Deref for ZeroedBuckets {
    type Target = [Bucket];

    #[inline(always)]
    fn deref(&self) -> &[Bucket] {
        // SAFETY: the buckets are aligned, lie inside the allocation, and were initialised with zeros.
        unsafe { self.buckets.as_ref() }
    }
}

impl Drop for ZeroedBuckets {
    fn drop(&mut self) {
        // SAFETY: the memory was allocated with this layout, and nothing borrows it any longer.
        unsafe {
            release_if_large(self.memory, self.layout);
            std::alloc::dealloc(self.memory.as_ptr(), self.layout);
        }
    }
}
