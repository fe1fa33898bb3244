//! A stack onto which several values can be pushed before they are known.

use std::ops::{Deref, DerefMut};

/// A stack of plain values. Unlike a `Vec`, it can grow without writing anything, because it keeps the slots of the
/// values that it has popped. That matters where a few values are pushed at a time, millions of times a second.
#[derive(Clone, Default)]
pub(crate) struct Stack<T> {
    slots: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> Stack<T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Pushes so many slots, which hold stale values until the caller overwrites them. Returns what was on the stack
    /// before, and the new slots.
    #[inline(always)]
    pub fn push_slots(&mut self, count: usize) -> (&mut [T], &mut [T]) {
        let old_len = self.len;
        self.len += count;
        if self.len > self.slots.len() {
            self.add_slots();
        }
        self.slots[..self.len].split_at_mut(old_len)
    }

    #[cold]
    fn add_slots(&mut self) {
        self.slots.resize(self.len, T::default());
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.push_slots(1).1[0] = value;
    }

    /// Pushes a copy of the value at `position`.
    #[inline(always)]
    pub fn push_copy(&mut self, position: usize) {
        self.push(self[position]);
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Pops the top value, and puts it in place of the one at `position`.
    pub fn swap_remove(&mut self, position: usize) {
        self[position] = self[self.len - 1];
        self.len -= 1;
    }

    /// Returns the memory that the stack holds.
    pub fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<T>()
    }
}

impl<T> Deref for Stack<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.slots[..self.len]
    }
}

impl<T> DerefMut for Stack<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.slots[..self.len]
    }
}

#[test]
fn popped_values_are_seen_again_only_in_slots_that_are_yet_to_be_written() {
    let mut stack = Stack::default();
    (1..=4).for_each(|value| stack.push(value));
    stack.swap_remove(0);
    stack.truncate(9);
    assert_eq!(*stack, [4, 2, 3]);
    stack.truncate(1);
    let (below, slots) = stack.push_slots(5);
    assert_eq!((&*below, &*slots), (&[4][..], &[2, 3, 4, 0, 0][..]));
    stack.push_copy(1);
    assert_eq!(stack.last(), Some(&2));
}
