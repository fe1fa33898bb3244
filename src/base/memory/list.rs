//! A list within a budget that grows in pieces. Unlike a [`Buffer`], it never needs room for a copy of itself.

use super::{Budget, Buffer};
use crate::base::error::Result;
use std::ops::{Index, IndexMut};

const PIECE: usize = 1 << 15;

pub(crate) struct ChunkedList<T> {
    pieces: Vec<Buffer<T>>,
    len: usize,
    budget: Budget,
}

impl<T> ChunkedList<T> {
    pub fn new(budget: &Budget) -> Self {
        Self { pieces: Vec::new(), len: 0, budget: budget.clone() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<()> {
        if self.len == self.pieces.len() * PIECE {
            let mut piece = Buffer::new(&self.budget);
            // The first grows as it fills, since most piles are small.
            piece.room_for(self.len.min(PIECE))?;
            self.pieces.push(piece);
        }
        self.pieces[self.len / PIECE].push(item).map(|()| self.len += 1)
    }
}

impl<T> Index<usize> for ChunkedList<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.pieces[index / PIECE][index % PIECE]
    }
}

impl<T> IndexMut<usize> for ChunkedList<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.pieces[index / PIECE][index % PIECE]
    }
}
