//! The memory of an arena: an array of slots that grows without moving, in pages taken from `bumpalo`.
//!
//! A `Vec` would hold two copies of itself while it grew, and could not be aligned to the system's huge pages.
//!
//! # Why no index can cause undefined behaviour
//!
//! 1. Every access checks that its index is below `initialised`. All such slots lie in a page and have been written.
//! 2. An item is [made of words](MadeOfWords), so whatever was last written to a slot is a valid item.
//! 3. A [`Pages`] follows Rust's usual rule: it lends out `&T`, and is written only through `&mut self`.
//! 4. To let several threads write, the `Pages` is moved into a [`SharedPages`], so no `&T` can still exist. That type
//!    shows each slot only as atomic words, so there can be no data race.
//!
//! A thread that reads a slot which another is writing may therefore get a mixture of two items, but nothing worse.
//! Keeping threads to their own slots is a matter of getting right answers, and is left to safe code in `arena.rs`.
#![allow(unsafe_code)]

use super::prefetch::prefetch;
use crate::base::os;
use crate::base::worker_pool::WorkerPool;
use bumpalo::Bump;
use std::alloc::Layout;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// The bytes in one of the system's huge pages. One of our pages is several of these.
pub(in crate::quadtree::store) const HUGE_PAGE: usize = 2 << 20;

/// An arena that has never needed more bytes than this asks for no huge pages, and leaves its one page to the next
/// arena when it is dropped. Getting a page from the system takes longer than reading a small pattern does.
const SMALL_ARENA: usize = 64 << 10;
/// Enough for the two arenas of one store.
const MOST_RECYCLED: usize = 2;

thread_local! {
    /// The allocators of small arenas that have been dropped, each with the size of its page in bytes.
    static RECYCLED: RefCell<Vec<(Bump, usize)>> = const { RefCell::new(Vec::new()) };
}

/// A type whose memory can also be seen as atomic 32-bit words.
///
/// # Safety
/// Both `Self` and `Self::Atomic` must consist of 32-bit words with no padding, for which every value is valid. Every
/// word of `Self::Atomic` must be an `AtomicU32`. The compiler checks that their sizes and alignments agree.
pub(in crate::quadtree::store) unsafe trait MadeOfWords: Sized + Send + Sync {
    type Atomic: Sync;
}

/// Slots for items, which have one owner. Items are never dropped.
pub(in crate::quadtree::store) struct Pages<T> {
    bump: Bump,
    /// For each page, the address of its first slot less that slot's index. Adding any index in the page to this gives
    /// the address of its slot, which saves an instruction in every access.
    bases: Vec<*mut T>,
    /// The slots below this index lie in a page and have been written. It is atomic for the sake of [`SharedPages`].
    initialised: AtomicUsize,
    huge_pages: bool,
    /// 0 while the arena is small, and after that the number of pages. Any advice on huge pages covers this many.
    large_pages: usize,
}

// SAFETY: the pages belong to `bump`, which moves with them, and nothing else points into them.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: `bump` is used only through `&mut self`. A shared reference gives out only `&T`, or, inside a `SharedPages`,
// only atomic words.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T> Pages<T> {
    /// The slots in a page. It is a power of two, so that an index is quick to split, and a page fills at least four
    /// huge pages exactly.
    pub const PAGE_SLOTS: usize = {
        let whole = HUGE_PAGE >> size_of::<T>().trailing_zeros();
        if size_of::<T>().is_power_of_two() { 4 * whole } else { whole }
    };
    const PAGE_BYTES: usize = Self::PAGE_SLOTS * size_of::<T>();

    /// Returns the first byte of each page.
    fn page_starts(&self) -> impl Iterator<Item = *mut u8> {
        self.bases.iter().enumerate().map(|(number, base)| base.wrapping_add(number * Self::PAGE_SLOTS).cast())
    }

    /// Returns how many slots there are from `index` to the end of its page.
    fn left_in_page(index: usize) -> usize {
        Self::PAGE_SLOTS - index % Self::PAGE_SLOTS
    }
}

/// Returns the address of a slot, given the base of each page.
///
/// # Safety
/// `index` must lie within those pages.
#[inline(always)]
unsafe fn slot<T>(bases: &[*mut T], index: usize) -> *mut T {
    // SAFETY: the caller promises that the page exists.
    unsafe { bases.get_unchecked(index / Pages::<T>::PAGE_SLOTS).wrapping_add(index) }
}

/// Panics unless a slot has been written.
#[inline(always)]
fn check(index: usize, initialised: usize) {
    #[cold]
    #[inline(never)]
    fn fail() -> ! {
        panic!("an id names nothing in this store")
    }
    if index >= initialised {
        fail();
    }
}

impl<T: MadeOfWords> Pages<T> {
    /// Returns an array with no pages yet. This allocates nothing.
    pub fn new(huge_pages: bool) -> Self {
        Self { bump: Bump::new(), bases: Vec::new(), initialised: 0.into(), huge_pages, large_pages: 0 }
    }

    /// Moves all the pages out, and leaves none.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.huge_pages))
    }

    /// Returns the number of slots in all the pages.
    pub fn capacity(&self) -> usize {
        self.bases.len() * Self::PAGE_SLOTS
    }

    /// Adds pages until there are at least `slots` slots. Returns false if the system has no more memory.
    pub fn reserve(&mut self, slots: usize) -> bool {
        let bytes = Self::PAGE_BYTES;
        let layout = Layout::from_size_align(bytes, HUGE_PAGE).expect("a page is a few megabytes");
        if self.bases.is_empty() {
            self.use_recycled_page();
        }
        while self.capacity() < slots {
            // Left to itself, `bumpalo` takes twice as many addresses each time, which matters if they are limited.
            let most = os::address_limit().map(|_| self.bump.allocated_bytes() + bytes + 2 * HUGE_PAGE);
            self.bump.set_allocation_limit(most);
            let Ok(page) = self.bump.try_alloc_layout(layout) else { return false };
            self.bases.push(page.as_ptr().cast::<T>().wrapping_sub(self.capacity()));
        }
        if slots * size_of::<T>() > SMALL_ARENA {
            let first = std::mem::replace(&mut self.large_pages, self.bases.len());
            for (number, page) in self.page_starts().enumerate().skip(first).filter(|_| self.huge_pages) {
                // The arena begins on ordinary pages, so that a small pattern does not pay for clearing a huge one.
                let skipped = if number == 0 { HUGE_PAGE } else { 0 };
                os::advise_huge_pages(page.wrapping_add(skipped), bytes - skipped);
            }
        }
        true
    }

    /// Takes over the allocator of a small arena that this thread has dropped, if there is one. There must be no pages.
    fn use_recycled_page(&mut self) {
        let _ = RECYCLED.try_with(|recycled| {
            if let Some((bump, _)) = recycled.borrow_mut().extract_if(.., |it| it.1 == Self::PAGE_BYTES).next() {
                self.bump = bump;
            }
        });
    }

    /// Returns the item at `index`. Panics if that slot has never been written.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        check(index, self.initialised.load(Relaxed));
        // SAFETY: the slot lies in a page and holds an item. It can be overwritten only through `&mut self`, or after
        // `self` has been moved into a `SharedPages`, and the borrow prevents both.
        unsafe { &*slot(&self.bases, index) }
    }

    /// Writes the slot at `index`. Panics unless it lies in a page and all the slots before it have been written.
    #[inline]
    pub fn set(&mut self, index: usize, item: T) {
        let (capacity, initialised) = (self.capacity(), self.initialised.get_mut());
        assert!(index <= *initialised && index < capacity);
        *initialised += usize::from(index == *initialised);
        // SAFETY: the slot lies in a page, and `&mut self` shows that nothing borrows it.
        unsafe { slot(&self.bases, index).write(item) };
    }

    /// Returns the first `len` items in chunks of `size`, which must divide the slots in a page.
    pub fn chunks_mut(&mut self, len: usize, size: usize) -> impl Iterator<Item = &mut [T]> {
        assert!(len <= *self.initialised.get_mut() && Self::PAGE_SLOTS.is_multiple_of(size));
        let bases = &self.bases[..];
        // SAFETY: each chunk has been written and lies within one page. None overlaps another, and `self` stays
        // borrowed for as long as they live.
        (0..len)
            .step_by(size)
            .map(move |start| unsafe { std::slice::from_raw_parts_mut(slot(bases, start), size.min(len - start)) })
    }

    /// Packs the items in some `runs`, which must be in order and must not overlap, at the start of the pages. Returns
    /// how many they are.
    ///
    /// The runs are copied in *waves*. A wave is one run, or else as many as will all land below the first of them, and
    /// those are copied in parallel.
    pub fn pack(&mut self, runs: &[Range<usize>], workers: &WorkerPool) -> usize {
        let ends = runs.iter().flat_map(|run| [run.start, run.end]).chain([*self.initialised.get_mut()]);
        assert!(ends.is_sorted());
        let (mut rest, mut len) = (runs, 0);
        while let Some(first) = rest.first() {
            let mut wave = Vec::new();
            while let [run, later @ ..] = rest
                && (wave.is_empty() || len + run.len() <= first.start)
            {
                wave.push((run.clone(), len));
                (rest, len) = (later, len + run.len());
            }
            // SAFETY: `&mut self` shows that nothing borrows the items, and the runs have been written. No two land in
            // the same place, and unless a run is alone in its wave, none lands on a run of the wave.
            workers.for_each(&mut wave, |_, (from, to)| unsafe { self.copy_down(from.clone(), *to) });
        }
        len
    }

    /// Copies the items in the range `from` so that they start at `to`, which must be no higher.
    ///
    /// # Safety
    /// All the items up to the end of the range must have been written. Nothing may borrow or write the range
    /// meanwhile, nor use the slots that it is copied to.
    unsafe fn copy_down(&self, mut from: Range<usize>, mut to: usize) {
        while !from.is_empty() && to < from.start {
            let count = from.len().min(Self::left_in_page(to)).min(Self::left_in_page(from.start));
            // SAFETY: both ranges lie within a page, and an item is only words, which may be copied.
            unsafe { slot(&self.bases, from.start).copy_to(slot(&self.bases, to), count) };
            (from.start, to) = (from.start + count, to + count);
        }
    }

    /// Forgets all but the first `len` items, and returns the memory after them to the system, from the next multiple
    /// of `alignment` bytes onwards. The pages keep their addresses, and can be written again.
    pub fn release_after(&mut self, len: usize, alignment: usize) {
        let initialised = self.initialised.get_mut();
        *initialised = len.min(*initialised);
        for (number, page) in self.page_starts().enumerate().skip(len / Self::PAGE_SLOTS) {
            let used = len.saturating_sub(number * Self::PAGE_SLOTS) * size_of::<T>();
            let kept = used.next_multiple_of(alignment).clamp(used, Self::PAGE_BYTES);
            // SAFETY: the range is the end of one of our pages, and lies beyond every slot that can be read.
            unsafe { os::release_pages(page.add(kept), Self::PAGE_BYTES - kept) };
        }
    }
}

impl<T> Drop for Pages<T> {
    fn drop(&mut self) {
        for page in self.page_starts().take(self.large_pages).filter(|_| self.huge_pages) {
            os::advise_small_pages(page, Self::PAGE_BYTES);
        }
        if self.large_pages == 0 && self.bases.len() == 1 && os::address_limit().is_none() {
            let mut bump = std::mem::take(&mut self.bump);
            bump.reset();
            let _ = RECYCLED.try_with(|recycled| {
                let mut recycled = recycled.borrow_mut();
                recycled.insert(0, (bump, Self::PAGE_BYTES));
                recycled.truncate(MOST_RECYCLED);
            });
        }
    }
}

/// Slots that any number of threads may read and write at once, as atomic words. No pages can be added.
pub(in crate::quadtree::store) struct SharedPages<T> {
    /// This must never be lent out, since [`Pages::get`] would give a plain reference to words that may change.
    pages: Pages<T>,
    /// The slots below this index are initialised, or some thread is zeroing them.
    started: AtomicUsize,
}

impl<T: MadeOfWords> SharedPages<T> {
    pub fn new(pages: Pages<T>) -> Self {
        const { assert!(size_of::<T>() == size_of::<T::Atomic>() && align_of::<T>() == align_of::<T::Atomic>()) };
        Self { started: pages.initialised.load(Relaxed).into(), pages }
    }

    /// Moves the pages out again, and leaves none.
    pub fn take(&mut self) -> Pages<T> {
        self.pages.take()
    }

    pub fn capacity(&self) -> usize {
        self.pages.capacity()
    }

    /// Makes every slot below `end` usable, by zeroing those that have never been written. Panics if they lack a page.
    pub fn initialise_to(&self, end: usize) {
        assert!(end <= self.capacity());
        let start = self.started.fetch_max(end, Relaxed).min(end);
        let mut next = start;
        while next < end {
            let count = (end - next).min(Pages::<T>::left_in_page(next));
            // SAFETY: the slots lie within one page, and zeros are valid words. `fetch_max` gave them to this thread
            // alone, and nobody can read them until this thread raises `initialised` past `start`.
            unsafe { slot(&self.pages.bases, next).write_bytes(0, count) };
            next += count;
        }
        // Threads zero their slots at the same time, but `initialised` must rise in order.
        while self.pages.initialised.load(Acquire) < start {
            std::thread::yield_now();
        }
        if start < end {
            self.pages.initialised.store(end, Release);
        }
    }

    /// Returns the slots that are usable now. They include every slot whose index this thread has made or been told.
    #[inline(always)]
    pub fn view(&self) -> SharedView<'_, T> {
        SharedView { bases: &self.pages.bases, len: self.pages.initialised.load(Acquire) }
    }
}

/// The first `len` slots of a [`SharedPages`], much like a slice. A loop can keep it in registers.
pub(in crate::quadtree::store) struct SharedView<'a, T> {
    bases: &'a [*mut T],
    len: usize,
}

impl<T> Copy for SharedView<'_, T> {}

impl<T> Clone for SharedView<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T: MadeOfWords> SharedView<'a, T> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// Returns the slot at `index`. Panics if it is not in the view.
    #[inline(always)]
    pub fn get(self, index: usize) -> &'a T::Atomic {
        check(index, self.len);
        // SAFETY: the slot lies in a page, and the acquiring load of `len` showed this thread that it has been written.
        // It has the layout of `T::Atomic`, and while the pages are shared every further access to it is atomic.
        unsafe { &*slot(self.bases, index).cast() }
    }

    /// Starts to load the slot at `index` into the cache, if it is in the view. It asks for both ends of the slot,
    /// which may lie in different cache lines.
    #[inline(always)]
    pub fn prefetch(self, index: usize) {
        if index < self.len {
            let start = std::ptr::from_ref(self.get(index)).cast::<u8>();
            prefetch(start);
            prefetch(start.wrapping_add(size_of::<T>() - 1));
        }
    }

    /// Starts to load so many `BYTES` from after the cache line in which the slot at `index` starts, if that slot is in
    /// the view.
    #[inline(always)]
    pub fn prefetch_after<const BYTES: usize>(self, index: usize) {
        const LINE: usize = 64;
        if index < self.len {
            let start = std::ptr::from_ref(self.get(index)).cast::<u8>();
            (1..BYTES / LINE + 1).for_each(|line| prefetch(start.wrapping_add(line * LINE)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::atomic::AtomicU32;

    // SAFETY: each is one word.
    unsafe impl MadeOfWords for u32 {
        type Atomic = AtomicU32;
    }

    fn counting_to(items: usize) -> Pages<u32> {
        let mut pages = Pages::new(true);
        assert!(pages.reserve(items));
        (0..items).for_each(|item| pages.set(item, item as u32));
        pages
    }

    fn panics<T>(action: impl FnOnce() -> T) -> bool {
        catch_unwind(AssertUnwindSafe(action)).is_err()
    }

    #[test]
    fn only_a_small_arena_leaves_its_page_to_the_next() {
        let recycled_after = |items: usize| {
            assert_eq!(*counting_to(items).get(items - 1), items as u32 - 1);
            RECYCLED.with_borrow(Vec::len)
        };
        let one = usize::from(os::address_limit().is_none());
        assert_eq!([9, 5, SMALL_ARENA, 7].map(recycled_after), [one, one, 0, one]);
    }

    #[test]
    fn threads_pack_runs_across_pages_in_order() {
        let (len, random) = (Pages::<u32>::PAGE_SLOTS * 5 / 2, &mut fastrand::Rng::with_seed(1));
        let runs =
            Vec::from_iter((0..len - 50_000).step_by(50_000).map(|start| start..start + random.usize(..=50_000)));
        let mut pages = counting_to(len);
        let kept = pages.pack(&runs, &WorkerPool::with_exact_threads(4));
        assert!((0..kept).map(|index| *pages.get(index) as usize).eq(runs.into_iter().flatten()));
    }

    #[test]
    fn slots_that_are_unwritten_or_released_cannot_be_reached() {
        let mut pages = counting_to(10);
        assert!(panics(|| *pages.get(10)) && panics(|| pages.set(11, 0)));
        assert!(panics(|| pages.chunks_mut(11, 4).count()) && panics(|| pages.chunks_mut(10, 3).count()));
        let workers = WorkerPool::single_threaded();
        assert!(panics(|| pages.pack(&[0..1, 5..11], workers)) && panics(|| pages.pack(&[0..5, 4..8], workers)));
        pages.release_after(4, usize::MAX / 2);
        assert!(*pages.get(3) == 3 && panics(|| *pages.get(4)));

        let shared = SharedPages::new(pages.take());
        assert!(panics(|| *pages.get(0)) && panics(|| pages.set(0, 0)));
        assert!(panics(|| shared.view().get(4)) && panics(|| shared.initialise_to(shared.capacity() + 1)));
        shared.view().prefetch(usize::MAX);
        shared.view().prefetch_after::<640>(usize::MAX);
        shared.initialise_to(6);
        assert_eq!([3, 4, 5].map(|index| shared.view().get(index).load(Relaxed)), [3, 0, 0]);
    }
}
