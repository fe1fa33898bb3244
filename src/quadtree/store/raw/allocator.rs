//! The memory of a sharded table, and giving back the memory of any large table.
#![allow(unsafe_code)]

use super::pages::HUGE_PAGE;
use crate::base::os;
use allocator_api2::alloc::{AllocError, Allocator, Global};
use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The global allocator, with two additions. It remembers where it put the last allocation, so that a table can be
/// prefetched. And it asks for huge pages under a large allocation, and gives its pages back when it is freed.
pub(in crate::quadtree::store) struct ShardAllocator {
    huge_pages: bool,
    last_address: AtomicUsize,
}

impl ShardAllocator {
    pub fn new(huge_pages: bool) -> Self {
        Self { huge_pages, last_address: AtomicUsize::new(0) }
    }

    pub fn last_address(&self) -> usize {
        self.last_address.load(Relaxed)
    }
}

// SAFETY: every allocation comes from `Global`, and goes back to it with the same layout.
unsafe impl Allocator for ShardAllocator {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let memory = Global.allocate(layout)?;
        self.last_address.store(memory.addr().get(), Relaxed);
        if self.huge_pages && layout.size() >= HUGE_PAGE {
            os::advise_huge_pages(memory.as_ptr().cast(), layout.size());
        }
        Ok(memory)
    }

    unsafe fn deallocate(&self, memory: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller has finished with this memory, which `allocate` got from `Global` with this layout.
        unsafe {
            release_if_large(memory, layout);
            Global.deallocate(memory, layout);
        }
    }
}

/// Returns the pages of a large allocation to the system, just before it is freed. The allocator might otherwise keep
/// them, and they would count against the memory limit.
///
/// # Safety
/// The caller must own `memory`, which has this `layout`, and must not read it again.
pub(super) unsafe fn release_if_large(memory: NonNull<u8>, layout: Layout) {
    if layout.size() >= HUGE_PAGE / 8 {
        // SAFETY: the caller owns the range, and does not need its contents.
        unsafe { os::release_pages(memory.as_ptr(), layout.size()) };
    }
}
