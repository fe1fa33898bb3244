//! A growable array that never moves: pages taken from a `bumpalo` arena.
//!
//! A `Vec` would hold two copies of itself while it grew, and could not promise huge pages.
//! Invariant: the first `len` slots are initialised.
#![allow(unsafe_code)]

use crate::os;
use bumpalo::Bump;
use std::alloc::Layout;
use std::ops::{Index, IndexMut};
use std::ptr::NonNull;

pub(super) const HUGE_PAGE: usize = 2 << 20;

pub(super) struct Arena<T> {
    bump: Bump,
    pages: Vec<NonNull<T>>,
    len: usize,
    huge_pages: bool,
}

// SAFETY: the pages belong to `bump`, which moves with them, and nothing else points into them.
unsafe impl<T: Send> Send for Arena<T> {}
// SAFETY: `bump` is used only through `&mut self`; a shared reference can only read slots.
unsafe impl<T: Sync> Sync for Arena<T> {}

impl<T: Copy> Arena<T> {
    /// The fewest slots, a power of two, that fill whole huge pages four times over or more.
    const PAGE_SLOTS: usize = {
        let whole = HUGE_PAGE >> size_of::<T>().trailing_zeros();
        if size_of::<T>().is_power_of_two() { 4 * whole } else { whole }
    };

    pub fn new(huge_pages: bool) -> Self {
        Self { bump: Bump::new(), pages: Vec::new(), len: 0, huge_pages }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.pages.len() * Self::PAGE_SLOTS
    }

    /// Makes room for `slots` in all. False if the system has no more memory.
    pub fn reserve(&mut self, slots: usize) -> bool {
        let bytes = Self::PAGE_SLOTS * size_of::<T>();
        let layout = Layout::from_size_align(bytes, HUGE_PAGE).expect("a page is a few megabytes");
        while self.capacity() < slots {
            // Left to itself, it would take twice as many addresses each time.
            let most = os::address_limit().map(|_| self.bump.allocated_bytes() + bytes + 2 * HUGE_PAGE);
            self.bump.set_allocation_limit(most);
            let Ok(page) = self.bump.try_alloc_layout(layout) else { return false };
            if self.huge_pages {
                // A small pattern should not pay for clearing a huge page.
                let small = if self.pages.is_empty() { HUGE_PAGE } else { 0 };
                os::advise_huge_pages(page.as_ptr().wrapping_add(small), bytes - small);
            }
            self.pages.push(page.cast());
        }
        true
    }

    /// Appends to the room made by [`Self::reserve`].
    #[inline]
    pub fn push(&mut self, value: T) {
        let page = self.pages[self.len / Self::PAGE_SLOTS];
        // SAFETY: the offset is inside the page, which is aligned for `T` and not borrowed.
        unsafe { page.add(self.len % Self::PAGE_SLOTS).write(value) };
        self.len += 1;
    }

    /// Keeps the first `len` slots, and returns the memory of the rest to the system.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        // Addresses can be given back only all at once.
        if os::address_limit().is_some() && self.pages.len() > 1 && self.len <= Self::PAGE_SLOTS / 8 {
            let kept: Vec<T> = (0..self.len).map(|index| self[index]).collect();
            *self = Self::new(self.huge_pages);
            assert!(self.reserve(kept.len()), "two pages have just been freed");
            kept.into_iter().for_each(|value| self.push(value));
        }
        for (number, page) in self.pages.iter().enumerate().skip(self.len / Self::PAGE_SLOTS) {
            let used = self.len.saturating_sub(number * Self::PAGE_SLOTS) * size_of::<T>();
            let kept = used.next_multiple_of(HUGE_PAGE);
            // SAFETY: the range is the end of one of our pages, beyond every initialised slot.
            unsafe { os::release(page.as_ptr().cast::<u8>().add(kept), Self::PAGE_SLOTS * size_of::<T>() - kept) };
        }
    }

    #[inline]
    fn slot(&self, index: usize) -> NonNull<T> {
        assert!(index < self.len);
        // SAFETY: `push` found a page for every index below `len`, and the offset is inside it.
        unsafe { self.pages.get_unchecked(index / Self::PAGE_SLOTS).add(index % Self::PAGE_SLOTS) }
    }

    /// Starts to load a slot into the cache: both ends, since it may straddle two lines.
    #[inline]
    pub fn prefetch(&self, index: usize) {
        let start = self.slot(index).as_ptr().cast::<u8>();
        prefetch(start);
        prefetch(start.wrapping_add(size_of::<T>() - 1));
    }
}

impl<T: Copy> Index<usize> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        // SAFETY: the slot is initialised, and the borrow of `self` covers it.
        unsafe { self.slot(index).as_ref() }
    }
}

impl<T: Copy> IndexMut<usize> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        // SAFETY: the slot is initialised, and the exclusive borrow of `self` covers it.
        unsafe { self.slot(index).as_mut() }
    }
}

/// Hints that an address will soon be read. Any address is allowed.
#[inline]
pub(super) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
    let _ = address;
}
