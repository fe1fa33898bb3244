//! Compact storage for lines of comment. A file may have a million short ones, so they share large allocations.

use crate::base::error::Result;
use crate::base::memory::{Budget, Claim};
use bstr::ByteSlice;
use std::sync::OnceLock;

/// Each new chunk is twice as large as the last, up to this many bytes. A chunk never grows, so none is ever copied.
const LARGEST_CHUNK: usize = 64 << 10;

/// A list of lines of comment.
#[derive(Debug)]
pub(crate) struct Comments {
    /// The text. Each chunk holds whole lines, each with its `\n`.
    chunks: Vec<Vec<u8>>,
    claim: Claim,
    /// The lines as strings, which are made only when [`Self::as_slice`] is first called.
    list: OnceLock<Vec<String>>,
}

impl Comments {
    pub fn new(budget: &Budget) -> Self {
        Self { chunks: Vec::new(), claim: budget.empty_claim(), list: OnceLock::new() }
    }

    /// Adds `line`, or fails if the memory budget has no room for it.
    pub fn try_push(&mut self, line: &[u8]) -> Result<()> {
        self.new_chunk_for(line).map_or(Ok(()), |size| self.claim.grow(size as u64)).map(|()| self.push(line))
    }

    /// Adds `line` without claiming memory for it.
    pub fn push(&mut self, line: &[u8]) {
        self.chunks.extend(self.new_chunk_for(line).map(Vec::with_capacity));
        self.chunks.last_mut().expect("there is one").extend(line.iter().chain(b"\n"));
        self.list.get_mut().into_iter().for_each(|list| list.push(line.to_str_lossy().into()));
    }

    /// Returns the size of the new chunk that `line` needs, or `None` if the line fits in the last chunk.
    fn new_chunk_for(&self, line: &[u8]) -> Option<usize> {
        let (length, capacity) = self.chunks.last().map_or((0, 0), |last| (last.len(), last.capacity()));
        // A long line gets a chunk of its own, so that little of any chunk is left empty.
        let size = if line.len() < LARGEST_CHUNK / 16 { (2 * capacity).min(LARGEST_CHUNK) } else { 0 };
        (length + line.len() >= capacity).then_some(size.max(line.len() + 1))
    }

    /// Returns the position at which the comments end, for passing to [`Self::truncate`] later.
    pub fn end(&self) -> [usize; 2] {
        [self.chunks.len(), self.chunks.last().map_or(0, Vec::len)]
    }

    /// Drops the lines that were added after [`Self::end`] returned this position.
    pub fn truncate(&mut self, [chunks, bytes]: [usize; 2]) {
        self.chunks.truncate(chunks);
        self.chunks.last_mut().into_iter().for_each(|last| last.truncate(bytes));
        self.claim.shrink(self.chunks.iter().map(|chunk| chunk.capacity() as u64).sum());
        self.list.take();
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.chunks.iter().flat_map(|chunk| chunk.lines())
    }

    /// Returns the lines as strings, with U+FFFD for any bytes that are not UTF-8.
    pub fn as_slice(&self) -> &[String] {
        self.list.get_or_init(|| self.iter().map(|line| line.to_str_lossy().into()).collect())
    }
}
