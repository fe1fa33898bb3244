//! Lines of comment, packed, since a file may have a million short ones.

use crate::base::error::Result;
use crate::base::memory::{Budget, Claim};
use bstr::ByteSlice;
use std::sync::OnceLock;

/// Blocks double up to this size. They never grow, so none is copied.
const LARGEST_CHUNK: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct Comments {
    /// Whole lines, each with its `\n`.
    chunks: Vec<Vec<u8>>,
    claim: Claim,
    /// Made only for a caller that asks for it.
    list: OnceLock<Vec<String>>,
}

impl Comments {
    pub fn new(budget: &Budget) -> Self {
        Self { chunks: Vec::new(), claim: budget.empty_claim(), list: OnceLock::new() }
    }

    /// Adds a line within the budget.
    pub fn try_push(&mut self, line: &[u8]) -> Result<()> {
        self.new_chunk_for(line).map_or(Ok(()), |size| self.claim.grow(size as u64)).map(|()| self.push(line))
    }

    pub fn push(&mut self, line: &[u8]) {
        self.chunks.extend(self.new_chunk_for(line).map(Vec::with_capacity));
        self.chunks.last_mut().expect("there is one").extend(line.iter().chain(b"\n"));
        self.list.get_mut().into_iter().for_each(|list| list.push(line.to_str_lossy().into()));
    }

    fn new_chunk_for(&self, line: &[u8]) -> Option<usize> {
        let (length, capacity) = self.chunks.last().map_or((0, 0), |last| (last.len(), last.capacity()));
        // Little of a block is left empty for want of room, if it holds many such lines or only this one.
        let size = if line.len() < LARGEST_CHUNK / 16 { (2 * capacity).min(LARGEST_CHUNK) } else { 0 };
        (length + line.len() >= capacity).then_some(size.max(line.len() + 1))
    }

    /// Where they end just now, for [`Self::truncate`].
    pub fn end(&self) -> [usize; 2] {
        [self.chunks.len(), self.chunks.last().map_or(0, Vec::len)]
    }

    pub fn truncate(&mut self, [chunks, bytes]: [usize; 2]) {
        self.chunks.truncate(chunks);
        self.chunks.last_mut().into_iter().for_each(|last| last.truncate(bytes));
        self.claim.shrink(self.chunks.iter().map(|chunk| chunk.capacity() as u64).sum());
        self.list.take();
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.chunks.iter().flat_map(|chunk| chunk.lines())
    }

    pub fn as_slice(&self) -> &[String] {
        self.list.get_or_init(|| self.iter().map(|line| line.to_str_lossy().into()).collect())
    }
}
