//! A growable array that never moves: pages taken from a `bumpalo` arena.
//!
//! A `Vec` would hold two copies of itself while it grew, and could not promise huge pages. Threads append at once:
//! each takes a [`Run`] of slots, which is its alone, and writes a slot before it tells any other thread its index.
//!
//! Invariants: every slot below `len` is initialised, but for what is left of the runs in use. Indices come only from
//! [`Arena::push`] and [`Run::stage`], and pass between threads only by release and acquire.
#![allow(unsafe_code)]

use crate::base::os;
use bumpalo::Bump;
use std::alloc::Layout;
use std::cell::RefCell;
use std::ops::{Index, Range};
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// An arena that has needed no more than this asks for no huge pages, and passes its page on. Getting one from the system
/// takes longer than reading a small pattern does.
const SMALL_ARENA: usize = 64 << 10;
/// A store has two arenas.
const MOST_PASSED_ON: usize = 2;

thread_local! {
    /// Each with the bytes of its page.
    static PASSED_ON: RefCell<Vec<(Bump, usize)>> = const { RefCell::new(Vec::new()) };
}

/// Items are never dropped.
pub(super) struct Arena<T> {
    bump: Bump,
    pages: Vec<NonNull<T>>,
    /// It changes only under the lock of `spare`.
    len: AtomicUsize,
    /// The ends of runs that were not used up. They hold default items, and are dealt out again.
    spare: Mutex<Vec<Range<usize>>>,
    huge_pages: bool,
    /// All its pages, unless it has always been small. If it wants huge pages, it has asked for them there.
    large_pages: usize,
}

// SAFETY: the pages belong to `bump`, which moves with them, and nothing else points into them.
unsafe impl<T: Send> Send for Arena<T> {}
// SAFETY: `bump` is used only through `&mut self`, and a shared reference writes only to slots of its own run.
unsafe impl<T: Send + Sync> Sync for Arena<T> {}

impl<T> Arena<T> {
    /// The fewest slots, a power of two, that fill whole huge pages four times over or more.
    const PAGE_SLOTS: usize = {
        let whole = HUGE_PAGE >> size_of::<T>().trailing_zeros();
        if size_of::<T>().is_power_of_two() { 4 * whole } else { whole }
    };
    const PAGE_BYTES: usize = Self::PAGE_SLOTS * size_of::<T>();
}

impl<T: Default> Arena<T> {
    pub fn new(huge_pages: bool) -> Self {
        Self {
            bump: Bump::new(),
            pages: Vec::new(),
            len: 0.into(),
            spare: Mutex::default(),
            huge_pages,
            large_pages: 0,
        }
    }

    /// The slots dealt out, spare ones included.
    #[inline]
    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    pub fn capacity(&self) -> usize {
        self.pages.len() * Self::PAGE_SLOTS
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Range<usize>>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The slots that hold items, in order, while no run is in use.
    pub fn filled(&self) -> Vec<Range<usize>> {
        let mut gaps = self.spare().clone();
        gaps.sort_unstable_by_key(|gap| gap.start);
        gaps.push(self.len()..self.len());
        gaps.into_iter().scan(0, |start, gap| Some(std::mem::replace(start, gap.end)..gap.start)).collect()
    }

    /// Makes room for `slots` in all. False if the system has no more memory.
    pub fn reserve(&mut self, slots: usize) -> bool {
        let bytes = Self::PAGE_BYTES;
        let layout = Layout::from_size_align(bytes, HUGE_PAGE).expect("a page is a few megabytes");
        if self.pages.is_empty() {
            self.inherit();
        }
        while self.capacity() < slots {
            // Left to itself, it would take twice as many addresses each time.
            let most = os::address_limit().map(|_| self.bump.allocated_bytes() + bytes + 2 * HUGE_PAGE);
            self.bump.set_allocation_limit(most);
            let Ok(page) = self.bump.try_alloc_layout(layout) else { return false };
            self.pages.push(page.cast());
        }
        if slots * size_of::<T>() > SMALL_ARENA {
            let first = std::mem::replace(&mut self.large_pages, self.pages.len());
            for (number, page) in self.pages.iter().enumerate().skip(first).filter(|_| self.huge_pages) {
                // A small pattern should not pay for clearing a huge page.
                let small = if number == 0 { HUGE_PAGE } else { 0 };
                os::advise_huge_pages(page.as_ptr().cast::<u8>().wrapping_add(small), bytes - small);
            }
        }
        true
    }

    /// Takes over the page of one that has been dropped, if there is one.
    fn inherit(&mut self) {
        let _ = PASSED_ON.try_with(|passed_on| {
            if let Some((bump, _)) = passed_on.borrow_mut().extract_if(.., |it| it.1 == Self::PAGE_BYTES).next() {
                self.bump = bump;
            }
        });
    }

    /// Appends to the room made by [`Self::reserve`].
    #[inline]
    pub fn push(&mut self, item: T) {
        assert!(self.len() < self.capacity());
        // SAFETY: the slot is inside a page, and nothing is borrowed.
        unsafe { self.view().slot(self.len()).write(item) };
        *self.len.get_mut() += 1;
    }

    /// Keeps the first `len` slots, which all hold items, and returns the memory of the rest to the system.
    pub fn truncate(&mut self, len: usize) {
        let len = len.min(self.len());
        (self.len, self.spare) = (len.into(), Mutex::default());
        // Addresses can be given back only all at once.
        if os::address_limit().is_some() && self.pages.len() > 1 && len <= Self::PAGE_SLOTS / 8 {
            let kept: Vec<T> = self.chunks_mut(Self::PAGE_SLOTS).flatten().map(std::mem::take).collect();
            *self = Self::new(self.huge_pages);
            assert!(self.reserve(len), "two pages have just been freed");
            kept.into_iter().for_each(|item| self.push(item));
        }
        self.release_beyond(HUGE_PAGE);
    }

    /// Returns to the system the memory after the slots, from the next multiple of some bytes.
    pub fn release_beyond(&mut self, multiple: usize) {
        let len = self.len();
        for (number, page) in self.pages.iter().enumerate().skip(len / Self::PAGE_SLOTS) {
            let used = len.saturating_sub(number * Self::PAGE_SLOTS) * size_of::<T>();
            let kept = used.next_multiple_of(multiple);
            // SAFETY: the range is the end of one of our pages, beyond every initialised slot.
            unsafe { os::release(page.as_ptr().cast::<u8>().add(kept), Self::PAGE_BYTES - kept) };
        }
    }

    /// All the slots, so many at a time. That is a power of two, and no more than a page.
    pub fn chunks_mut(&mut self, size: usize) -> impl Iterator<Item = &mut [T]> {
        assert!(Self::PAGE_SLOTS.is_multiple_of(size));
        let (len, view) = (self.len(), self.view());
        // SAFETY: each chunk is initialised and inside one page, none overlaps another, and `self` is borrowed for them.
        (0..len).step_by(size).map(move |start| unsafe {
            std::slice::from_raw_parts_mut(view.slot(start).as_ptr(), size.min(len - start))
        })
    }

    /// Copies some slots of one page to the same or a lower index.
    pub fn copy_down(&mut self, mut from: Range<usize>, mut to: usize) {
        assert!(to <= from.start && from.end <= self.len());
        while !from.is_empty() && to < from.start {
            let left_in_page = |index: usize| Self::PAGE_SLOTS - index % Self::PAGE_SLOTS;
            let count = from.len().min(left_in_page(to)).min(left_in_page(from.start));
            // SAFETY: both ranges are initialised and inside a page, nothing is borrowed, and no item is ever dropped.
            unsafe { self.view().slot(from.start).copy_to(self.view().slot(to), count) };
            (from.start, to) = (from.start + count, to + count);
        }
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_, T> {
        View(&self.pages)
    }

    pub fn empty_run(&self) -> Run<'_, T> {
        Run { arena: self, slots: 0..0 }
    }
}

impl<T> Drop for Arena<T> {
    fn drop(&mut self) {
        for page in self.pages.iter().take(self.large_pages).filter(|_| self.huge_pages) {
            os::advise_small_pages(page.as_ptr().cast(), Self::PAGE_BYTES);
        }
        if self.large_pages == 0 && self.pages.len() == 1 && os::address_limit().is_none() {
            let mut bump = std::mem::take(&mut self.bump);
            bump.reset();
            let _ = PASSED_ON.try_with(|passed_on| {
                let mut passed_on = passed_on.borrow_mut();
                passed_on.insert(0, (bump, Self::PAGE_BYTES));
                passed_on.truncate(MOST_PASSED_ON);
            });
        }
    }
}

impl<T: Default> Index<usize> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        assert!(index < self.len());
        self.view().get(index)
    }
}

/// An arena's items, for a loop that should keep the way to them in registers.
pub(super) struct View<'a, T>(&'a [NonNull<T>]);

impl<T> Copy for View<'_, T> {}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T: Default> View<'a, T> {
    #[inline(always)]
    fn slot(self, index: usize) -> NonNull<T> {
        debug_assert!(index / Arena::<T>::PAGE_SLOTS < self.0.len());
        // SAFETY: no index is dealt out until it has a page, and the offset is inside that.
        unsafe { self.0.get_unchecked(index / Arena::<T>::PAGE_SLOTS).add(index % Arena::<T>::PAGE_SLOTS) }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> &'a T {
        // SAFETY: whoever has an index has seen its slot written, and it is not written again while `'a` lasts.
        unsafe { self.slot(index).as_ref() }
    }

    /// Starts to load a slot into the cache: both ends, since it may straddle two lines.
    #[inline(always)]
    pub fn prefetch(self, index: usize) {
        let start = self.slot(index).as_ptr().cast::<u8>();
        prefetch(start);
        prefetch(start.wrapping_add(size_of::<T>() - 1));
    }
}

/// Slots that one thread fills.
pub(super) struct Run<'a, T: Default> {
    arena: &'a Arena<T>,
    slots: Range<usize>,
}

impl<T: Default> Run<'_, T> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Takes spare slots, or else `size` new ones if the arena `may_grow_to` that length. False if it gets none.
    pub fn renew(&mut self, size: usize, may_grow_to: impl FnOnce(usize) -> bool) -> bool {
        let (mut spare, arena) = (self.arena.spare(), self.arena);
        let new = || Some(arena.len()..arena.len() + size).filter(|new| new.end <= arena.capacity());
        self.slots = spare.pop().or_else(|| new().filter(|new| may_grow_to(new.end))).unwrap_or_default();
        arena.len.fetch_max(self.slots.end, Relaxed);
        !self.is_empty()
    }

    /// Writes an item in the next slot, and returns its index. Nobody may be told that but by [`Self::commit`].
    #[inline(always)]
    pub fn stage(&mut self, item: T) -> usize {
        assert!(!self.is_empty());
        // SAFETY: the slot is this run's, and no other thread has its index.
        unsafe { self.arena.view().slot(self.slots.start).write(item) };
        self.slots.start
    }

    /// Gives up the staged slot, if its index `is_published`.
    #[inline(always)]
    pub fn commit(&mut self, is_published: bool) {
        self.slots.start += usize::from(is_published);
    }
}

impl<T: Default> Drop for Run<'_, T> {
    fn drop(&mut self) {
        let (mut spare, left) = (self.arena.spare(), self.slots.clone());
        if left.end == self.arena.len() {
            self.arena.len.store(left.start, Relaxed);
        } else if !left.is_empty() {
            while !self.is_empty() {
                self.stage(T::default());
                self.commit(true);
            }
            spare.push(left);
        }
    }
}

/// Hints that an address will soon be read. Any address is allowed.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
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

#[test]
fn only_a_small_arena_passes_its_page_on() {
    let waiting_after = |items: usize| {
        let mut arena = Arena::<u64>::new(true);
        assert!(arena.reserve(items));
        (0..items).for_each(|item| arena.push(item as u64));
        assert_eq!((arena.len(), arena[items - 1]), (items, items as u64 - 1));
        drop(arena);
        PASSED_ON.with_borrow(Vec::len)
    };
    let one = usize::from(os::address_limit().is_none());
    assert_eq!([9, 5, SMALL_ARENA, 7].map(waiting_after), [one, one, 0, one]);
}
