//! A vector that keeps within the memory limit.

use super::{Budget, Claim};
use crate::base::error::Result;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

/// The largest block that an allocator may copy in order to grow it. A larger block has its pages remapped instead,
/// unless its alignment is unusual.
const LARGEST_COPIED: u64 = 32 << 20;

/// A vector that holds a [`Claim`] for its capacity. Whatever makes it grow can fail.
#[derive(Debug)]
pub(crate) struct BudgetVec<T> {
    items: Vec<T>,
    claim: Claim,
}

impl<T> BudgetVec<T> {
    pub fn new(budget: &Budget) -> Self {
        Self { items: Vec::new(), claim: budget.empty_claim() }
    }

    /// Returns a vector of `length` copies of `value`.
    pub fn filled(length: usize, value: T, budget: &Budget) -> Result<Self>
    where
        T: Clone,
    {
        let mut buffer = Self::new(budget);
        buffer.reserve(length)?;
        buffer.prefault(length);
        buffer.items.resize(length, value);
        Ok(buffer)
    }

    pub fn collect(items: impl IntoIterator<Item = T>, budget: &Budget) -> Result<Self> {
        let (mut buffer, mut items) = (Self::new(budget), items.into_iter());
        buffer.reserve(items.size_hint().0)?;
        items.try_for_each(|item| buffer.push(item))?;
        Ok(buffer)
    }

    pub fn budget(&self) -> &Budget {
        self.claim.budget()
    }

    /// Reserves room for `more` further items, and returns the inner vector. The caller must add no more than that.
    #[inline]
    pub fn reserve(&mut self, more: usize) -> Result<&mut Vec<T>> {
        if self.items.capacity() - self.items.len() < more {
            self.grow(more)?;
        }
        Ok(&mut self.items)
    }

    /// Returns the inner vector. The caller must not make it grow beyond the room that has been reserved.
    #[inline]
    pub fn as_vec(&mut self) -> &mut Vec<T> {
        &mut self.items
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<()> {
        self.reserve(1).map(|items| items.push(item))
    }

    /// Maps the pages for the next `more` items in one call, which is quicker than a page fault for each page. Their
    /// room must have been reserved.
    pub fn prefault(&mut self, more: usize) {
        crate::base::os::prefault(&mut self.items, more);
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Result<()> {
        let (old, each, length) = (self.claim.bytes(), size_of::<T>() as u64, self.items.len());
        let capacity = self.budget().next_capacity(self.items.capacity(), length.saturating_add(more).max(4), each);
        let new = (capacity as u64).saturating_mul(each);
        // While the allocator copies the items, the old block and the new one both exist.
        let copied = if align_of::<T>() <= align_of::<u128>() { old.min(LARGEST_COPIED) } else { old };
        self.claim.resize(new.saturating_add(copied))?;
        let is_allocated = self.items.try_reserve_exact(capacity - length).is_ok();
        self.claim.shrink(if is_allocated { new } else { old });
        if is_allocated { Ok(()) } else { Err(self.budget().os_refusal_error(new)) }
    }
}

impl<T> Deref for BudgetVec<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for BudgetVec<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<T: PartialEq> PartialEq for BudgetVec<T> {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl<T: Eq> Eq for BudgetVec<T> {}

impl<T: Hash> Hash for BudgetVec<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.items.hash(hasher);
    }
}
