//! Lets the start of a stream be read twice: once to detect the format, and once to parse it.

use crate::base::memory::{Budget, BudgetVec};
use std::collections::VecDeque;
use std::io::{self, Read};

/// Small reads are gathered into buffers of up to this many bytes.
const PIECE: usize = 16 << 10;

/// A reader that can go back to its start once, even if its source is a pipe.
///
/// It keeps all that is read until [`Self::rewind`] is called. Then it replays those bytes, freeing them as it goes,
/// and continues with the rest of the source.
pub(crate) struct Rewindable<R> {
    source: R,
    /// The bytes that are kept for replaying.
    pieces: VecDeque<BudgetVec<u8>>,
    /// How many bytes of the first piece have been replayed, or `None` before rewinding.
    replayed: Option<usize>,
    /// Whether the source has ended. It must not be read again, since a terminal would wait for a second end of file.
    is_at_end: bool,
    budget: Budget,
}

impl<R> Rewindable<R> {
    pub fn new(source: R, budget: &Budget) -> Self {
        Self { source, pieces: VecDeque::new(), replayed: None, is_at_end: false, budget: budget.clone() }
    }

    pub fn rewind(&mut self) {
        self.replayed = Some(0);
    }

    fn keep(&mut self, bytes: &[u8]) -> crate::Result<()> {
        if self.pieces.back().is_none_or(|last| last.len() + bytes.len() > PIECE) {
            self.pieces.push_back(BudgetVec::new(&self.budget));
        }
        self.pieces.back_mut().expect("there is one").reserve(bytes.len())?.extend_from_slice(bytes);
        Ok(())
    }
}

impl<R: Read> Read for Rewindable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let (Some(replayed), Some(piece)) = (&mut self.replayed, self.pieces.front()) {
            let count = (&piece[*replayed..]).read(buffer)?;
            *replayed += count;
            if *replayed == piece.len() {
                *replayed = 0;
                self.pieces.pop_front();
            }
            return Ok(count);
        }
        let count = if self.is_at_end { 0 } else { self.source.read(buffer)? };
        self.is_at_end |= count == 0 && !buffer.is_empty();
        if self.replayed.is_none() && count > 0 {
            self.keep(&buffer[..count]).map_err(io::Error::other)?;
        }
        Ok(count)
    }
}
