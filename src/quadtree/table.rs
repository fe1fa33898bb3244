//! hashbrown's table of bare arena indices, on huge pages and with a prefetch.
//!
//! hashbrown has no prefetch call, so the addresses come from its private layout: the buckets in reverse order, then
//! one control byte for each. They are only ever hints. If the layout changed, look-ups would be slower, and as right.
#![allow(unsafe_code)]

use super::arena::{HUGE_PAGE, prefetch};
use allocator_api2::alloc::{AllocError, Allocator, Global};
use hashbrown::HashTable;
use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) struct Table {
    pub indices: HashTable<u32, TableAllocator>,
    /// The address of the first control byte.
    control: usize,
}

impl Table {
    /// A table with no room, which holds no memory.
    pub fn empty(huge_pages: bool) -> Self {
        Self { indices: HashTable::new_in(TableAllocator { huge_pages, address: AtomicUsize::new(0) }), control: 0 }
    }

    /// `None` if the system has no more memory.
    pub fn with_capacity(capacity: usize, huge_pages: bool) -> Option<Self> {
        let mut indices = Self::empty(huge_pages).indices;
        indices.try_reserve(capacity, |_| unreachable!("the table is empty")).ok()?;
        let control = indices.allocator().address.load(Ordering::Relaxed) + indices.num_buckets() * size_of::<u32>();
        Some(Self { indices, control })
    }

    /// The size of a table with room for `capacity`.
    pub fn bytes_for(capacity: usize) -> usize {
        (capacity * 8 / 7).next_power_of_two() * (size_of::<u32>() + 1)
    }

    #[inline]
    pub fn prefetch(&self, hash: u64) {
        let bucket = hash as usize & (self.indices.num_buckets() - 1);
        prefetch(std::ptr::without_provenance(self.control + bucket));
        prefetch(std::ptr::without_provenance(self.control.wrapping_sub((bucket + 1) * size_of::<u32>())));
    }
}

/// The global allocator, but it notes the address and looks after the pages of a large table.
pub(super) struct TableAllocator {
    huge_pages: bool,
    address: AtomicUsize,
}

// SAFETY: every block comes from `Global` and goes back to it with the same layout.
unsafe impl Allocator for TableAllocator {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = Global.allocate(layout)?;
        self.address.store(block.addr().get(), Ordering::Relaxed);
        if self.huge_pages && layout.size() >= HUGE_PAGE {
            crate::os::advise_huge_pages(block.as_ptr().cast(), layout.size());
        }
        Ok(block)
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller has finished with this block, which `allocate` got from `Global` with this layout.
        unsafe {
            if layout.size() >= HUGE_PAGE / 8 {
                // The allocator might keep the pages, and they would count against the memory cap.
                crate::os::release(block.as_ptr(), layout.size());
            }
            Global.deallocate(block, layout);
        }
    }
}
