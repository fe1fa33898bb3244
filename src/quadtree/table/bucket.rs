//! The memory of a lock-free table.
#![allow(unsafe_code)]

use crate::base::os;
use crate::quadtree::arena::HUGE_PAGE;
use std::alloc::Layout;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;

pub(super) const SLOTS: usize = 16;

#[repr(C, align(64))]
pub(in crate::quadtree) struct Bucket<W = AtomicU32>(pub [W; SLOTS]);

/// Empty buckets. They are aligned here: asked to align a block, the allocator would clear it by hand, on one thread
/// and before huge pages could be asked for.
pub(in crate::quadtree) struct Zeroed {
    block: NonNull<u8>,
    layout: Layout,
    buckets: NonNull<[Bucket]>,
}

// SAFETY: it owns its block, which holds only atomic words.
unsafe impl Send for Zeroed {}
// SAFETY: as above.
unsafe impl Sync for Zeroed {}

impl Zeroed {
    /// `None` if the system has no more memory.
    pub fn new(count: usize, huge_pages: bool) -> Option<Self> {
        let layout = Layout::array::<[u8; size_of::<Bucket>()]>(count + 1).ok()?;
        // SAFETY: the size is not zero.
        let block = NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?;
        if huge_pages && layout.size() >= HUGE_PAGE {
            os::advise_huge_pages(block.as_ptr(), layout.size());
        }
        // SAFETY: the block has a bucket to spare.
        let first = unsafe { block.add(block.addr().get().wrapping_neg() % align_of::<Bucket>()) };
        Some(Self { block, layout, buckets: NonNull::slice_from_raw_parts(first.cast(), count) })
    }
}

impl Deref for Zeroed {
    type Target = [Bucket];

    #[inline(always)]
    fn deref(&self) -> &[Bucket] {
        // SAFETY: they are aligned and inside the block, and zero is a valid word.
        unsafe { self.buckets.as_ref() }
    }
}

impl Drop for Zeroed {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout, and nothing borrows it now.
        unsafe {
            release_if_large(self.block, self.layout);
            std::alloc::dealloc(self.block.as_ptr(), self.layout);
        }
    }
}

/// The allocator might keep the pages of a freed block, and they would count against the memory cap.
///
/// # Safety
/// The caller owns the block and has finished with it.
pub(super) unsafe fn release_if_large(block: NonNull<u8>, layout: Layout) {
    if layout.size() >= HUGE_PAGE / 8 {
        // SAFETY: as above.
        unsafe { os::release(block.as_ptr(), layout.size()) };
    }
}
