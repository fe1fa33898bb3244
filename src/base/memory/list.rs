//! A list that keeps within the memory limit, and grows in chunks. Unlike a [`BudgetVec`], it never needs room for a
//! copy of itself.

use super::{Budget, BudgetVec};
use crate::base::error::Result;
use std::ops::{Index, IndexMut};

/// The items in each chunk. Larger chunks mean fewer allocations, but more unused room in the last one.
const CHUNK: usize = 1 << 15;

pub(crate) struct ChunkedList<T> {
    chunks: Vec<BudgetVec<T>>,
    len: usize,
    budget: Budget,
}

impl<T> ChunkedList<T> {
    pub fn new(budget: &Budget) -> Self {
        Self { chunks: Vec::new(), len: 0, budget: budget.clone() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<()> {
        if self.len == self.chunks.len() * CHUNK {
            let mut chunk = BudgetVec::new(&self.budget);
            // The first chunk starts empty and grows as it fills, since most lists are short.
            chunk.reserve(self.len.min(CHUNK))?;
            self.chunks.push(chunk);
        }
        self.chunks[self.len / CHUNK].push(item).map(|()| self.len += 1)
    }
}

impl<T> Index<usize> for ChunkedList<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.chunks[index / CHUNK][index % CHUNK]
    }
}

impl<T> IndexMut<usize> for ChunkedList<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.chunks[index / CHUNK][index % CHUNK]
    }
}
