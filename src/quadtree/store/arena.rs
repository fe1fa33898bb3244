//! An array of items that grows at its end, and to which several threads can add at once.
//!
//! Each thread takes a [`Reservation`] of slots, and fills them without a lock. It writes a slot before it tells any
//! other thread the index, and indices pass between threads only through a [`Word`](super::raw::Word). So whoever has
//! an index sees the whole item.
//!
//! ```text
//!   | items ....... | thread 1: items, unused | thread 2: items, unused |
//!   0                                                                  len
//! ```
//!
//! When the threads stop, unused slots at the very end are taken off `len`. Any others become *spare*: they are gaps
//! among the items, and are the first slots to be reserved again.

use super::items::Item;
use super::raw::{HUGE_PAGE, Pages, SharedPages, SharedView};
use crate::base::os;
use std::ops::{Index, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) struct Arena<T> {
    /// While threads share the store, the pages are in the `SharedStore` instead, and there are none here.
    pub pages: Pages<T>,
    /// Threads change this only while they hold the lock on `spare`.
    len: AtomicUsize,
    /// The ranges of spare slots. They hold default items.
    spare: Mutex<Vec<Range<usize>>>,
}

impl<T: Item> Arena<T> {
    pub fn new(huge_pages: bool) -> Self {
        Self { pages: Pages::new(huge_pages), len: 0.into(), spare: Mutex::default() }
    }

    /// Returns the number of slots that are filled, reserved or spare.
    #[inline]
    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Range<usize>>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the ranges of slots that hold items, in order. No thread may have a reservation.
    pub fn filled(&self) -> Vec<Range<usize>> {
        let mut gaps = self.spare().clone();
        gaps.sort_unstable_by_key(|gap| gap.start);
        gaps.push(self.len()..self.len());
        gaps.into_iter().scan(0, |start, gap| Some(std::mem::replace(start, gap.end)..gap.start)).collect()
    }

    /// Appends an item. The pages must have room for it.
    #[inline]
    pub fn push(&mut self, item: T) {
        let len = self.len.get_mut();
        self.pages.set(*len, item);
        *len += 1;
    }

    /// Returns all the slots in chunks of `size`, which must be a power of two and no more than a page.
    pub fn chunks_mut(&mut self, size: usize) -> impl Iterator<Item = &mut [T]> {
        self.pages.chunks_mut(*self.len.get_mut(), size)
    }

    /// Keeps the first `len` slots, which must all hold items, and returns the memory of the rest to the system.
    pub fn truncate(&mut self, len: usize) {
        let (len, page_slots) = (len.min(self.len()), Pages::<T>::PAGE_SLOTS);
        (self.len, self.spare) = (len.into(), Mutex::default());
        // If addresses are limited, they are worth giving back too. That can only be done for all the pages at once.
        if os::address_limit().is_some() && self.pages.capacity() > page_slots && len <= page_slots / 8 {
            let kept: Vec<T> = self.chunks_mut(page_slots).flatten().map(std::mem::take).collect();
            drop(self.pages.take());
            assert!(self.pages.reserve(len), "two pages have just been freed");
            kept.into_iter().enumerate().for_each(|(index, item)| self.pages.set(index, item));
        }
        self.release_unused(HUGE_PAGE);
    }

    /// Returns to the system the memory after the last slot, from the next multiple of `alignment` bytes onwards.
    pub fn release_unused(&mut self, alignment: usize) {
        self.pages.release_after(self.len(), alignment);
    }
}

impl<T: Item> Index<usize> for Arena<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        self.pages.get(index)
    }
}

/// Slots of an arena that one thread fills, and no other.
pub(super) struct Reservation<'a, T: Item> {
    arena: &'a Arena<T>,
    pages: &'a SharedPages<T>,
    /// The slots that are still unused.
    slots: Range<usize>,
}

impl<'a, T: Item> Reservation<'a, T> {
    /// Returns a reservation that has no slots yet. The `pages` must be those that were taken from the `arena`.
    pub fn new(arena: &'a Arena<T>, pages: &'a SharedPages<T>) -> Self {
        Self { arena, pages, slots: 0..0 }
    }

    /// Returns all the items that the arena has now, whichever thread made them.
    #[inline(always)]
    pub fn all_items(&self) -> SharedView<'a, T> {
        self.pages.view()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Reserves more slots, and returns whether it got any. It takes spare ones if there are some. Otherwise it takes
    /// `size` new ones, if the pages have room and `may_grow_to` accepts the arena's new length.
    pub fn renew(&mut self, size: usize, may_grow_to: impl FnOnce(usize) -> bool) -> bool {
        let (mut spare, arena) = (self.arena.spare(), self.arena);
        let new = || Some(arena.len()..arena.len() + size).filter(|new| new.end <= self.pages.capacity());
        self.slots = spare.pop().or_else(|| new().filter(|new| may_grow_to(new.end))).unwrap_or_default();
        arena.len.fetch_max(self.slots.end, Relaxed);
        !self.is_empty()
    }

    /// Makes the slots from [`Self::renew`] usable. This may touch fresh memory, so the caller should hold no lock.
    pub fn initialise(&self) {
        self.pages.initialise_to(self.slots.end);
    }

    /// Writes an item with this `key` into the next slot, and returns its index. The slot stays unused, and will be
    /// written again, unless [`Self::commit`] is told that the index has been published.
    #[inline(always)]
    pub fn stage(&mut self, key: &T::Key) -> usize {
        assert!(!self.is_empty());
        T::write(self.all_items().get(self.slots.start), key);
        self.slots.start
    }

    /// Moves on to the next slot, if the index of the staged one `is_published` in a table.
    #[inline(always)]
    pub fn commit(&mut self, is_published: bool) {
        self.slots.start += usize::from(is_published);
    }
}

/// Gives back the unused slots.
impl<T: Item> Drop for Reservation<'_, T> {
    fn drop(&mut self) {
        let (mut spare, unused) = (self.arena.spare(), self.slots.clone());
        if unused.end == self.arena.len() {
            self.arena.len.store(unused.start, Relaxed);
        } else if !unused.is_empty() {
            unused.clone().for_each(|index| T::write(self.all_items().get(index), T::default().key()));
            spare.push(unused);
        }
    }
}
