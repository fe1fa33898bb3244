//! Splits a stream into numbered lines. It accepts any line ending, a byte-order mark, and a DOS end-of-file mark.
//!
//! Lines are handed out as bytes. Every format's grammar is in ASCII, so a comment in another encoding can be kept as
//! it is. Each call says how long a line it will accept, so that no input can make the buffer grow without limit.

use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, BudgetVec};
use bstr::ByteSlice;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{self, ErrorKind, Read};

/// The most bytes that are read at a time. They are few enough to be parsed while they are still in the cache.
const CHUNK: usize = 128 << 10;
/// The size of the first read, in bytes.
const SMALLEST_READ: usize = 512;

/// DOS ends a text with this byte, and pads the last disk block with more of them, or with zeros.
const END_MARK: u8 = 0x1a;
/// The most padding that is recognised at the end of a text, in bytes.
const LONGEST_PADDING: usize = 16 << 10;

/// The longest header or comment line, in bytes.
pub(crate) const LONGEST_TEXT: usize = 1 << 20;
/// The message for a comment that is longer than [`LONGEST_TEXT`].
pub(crate) const LONG_COMMENT: &str = "a comment is longer than 1 MiB";

/// A line, or a part of a long line, without its line ending.
pub(crate) struct LinePiece<'a> {
    pub bytes: &'a [u8],
    /// The number of the line, counted from 1.
    pub number: u64,
    /// Whether this piece reaches the end of its line.
    pub is_last: bool,
}

/// A reader that hands out lines, or pieces of long lines, and keeps count of them.
pub(crate) struct Lines<R> {
    /// The input, with any byte-order mark removed and UTF-16 converted to UTF-8.
    source: DecodeReaderBytes<R, Vec<u8>>,
    buffer: BudgetVec<u8>,
    /// The unread bytes are `buffer[start..end]`.
    start: usize,
    end: usize,
    /// How many bytes the source has given, counted up to [`CHUNK`]. It sets the size of the next read.
    received: usize,
    /// Whether the source has no more bytes to give.
    is_at_end: bool,
    /// How many lines have been read to their ends.
    number: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R, budget: &Budget) -> Self {
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Self { source, buffer: BudgetVec::new(budget), start: 0, end: 0, received: 0, is_at_end: false, number: 0 }
    }

    /// Returns the number of the last line that was read to its end, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Returns the unread bytes without consuming them. There are at least `wanted`, unless the input ends sooner.
    pub fn peek(&mut self, wanted: usize) -> Result<&[u8]> {
        while self.end - self.start < wanted && !self.is_at_end {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            // The buffer starts small and grows with the input, so that a tiny file touches little memory.
            let size = (self.end + (4 * self.received).clamp(SMALLEST_READ, CHUNK)).max(self.buffer.len());
            // If a long line is expected, its room is reserved all at once, which saves copying it.
            let room = if self.end > CHUNK { size.max(wanted + CHUNK) } else { size };
            let more = if size > self.buffer.as_vec().capacity() { room } else { size } - self.buffer.len();
            self.buffer.reserve(more)?.resize(size, 0);
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.finish(),
                Ok(count) => (self.end, self.received) = (self.end + count, CHUNK.min(self.received + count)),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(read_error(error)),
            }
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// Records that the source has ended, and drops any end-of-file mark and its padding from the unread bytes.
    fn finish(&mut self) {
        let unread = &self.buffer[self.start..self.end];
        let is_padding = |byte: &u8| [END_MARK, 0].contains(byte);
        let tail =
            unread.iter().rposition(|byte| !is_padding(byte) && !byte.is_ascii_whitespace()).map_or(0, |at| at + 1);
        self.end = self.start + unread[tail..].iter().position(is_padding).map_or(unread.len(), |at| tail + at);
        self.is_at_end = true;
    }

    /// Skips up to `most` spaces, tabs and form feeds, and returns how many it skipped.
    pub fn skip_indent(&mut self, most: usize) -> Result<usize> {
        let mut indent = 0;
        while indent < most && matches!(self.peek(1)?, [b' ' | b'\t' | b'\x0c', ..]) {
            (self.start, indent) = (self.start + 1, indent + 1);
        }
        Ok(indent)
    }

    /// Skips a line that the caller has already seen through [`Self::peek`]. `length` includes the line ending.
    pub fn skip_line(&mut self, length: usize) {
        self.start += length;
        self.number += 1;
    }

    /// Returns the next line without its ending, or `None` at the end of the input. A line of over `longest` bytes is
    /// an error.
    pub fn next(&mut self, longest: usize) -> Result<Option<&[u8]>> {
        Ok(self.next_numbered(longest)?.map(|line| line.bytes))
    }

    /// Returns the next line as [`Self::next`] does, together with its number.
    pub fn next_numbered(&mut self, longest: usize) -> Result<Option<LinePiece<'_>>> {
        match self.next_piece(longest)? {
            Some(LinePiece { number, is_last: false, .. }) => {
                Err(Error::on_line(number, format!("the line is longer than {longest} bytes")))
            }
            piece => Ok(piece),
        }
    }

    /// Returns the number and the text of the next line that is not blank, without the spaces around it.
    pub fn next_non_blank(&mut self) -> Result<Option<(u64, Vec<u8>)>> {
        while let Some(LinePiece { bytes, number, .. }) = self.next_numbered(LONGEST_TEXT)? {
            if let line @ [_, ..] = trimmed(bytes) {
                return Ok(Some((number, line.into())));
            }
        }
        Ok(None)
    }

    /// Returns the rest of the current line, or its next `longest` bytes if the rest is longer than that.
    pub fn next_piece(&mut self, longest: usize) -> Result<Option<LinePiece<'_>>> {
        let mut length = 0;
        while length <= longest
            && let Some(unsearched @ [_, ..]) = self.peek(length + 1)?.get(length..)
        {
            let found = memchr::memchr2(b'\n', b'\r', unsearched);
            length += found.unwrap_or(unsearched.len());
            if found.is_some() {
                break;
            }
        }
        // Look far enough ahead to reach the end of the input, and drop its padding, if that is all that remains.
        let unread = self.peek(length.min(longest) + LONGEST_PADDING)?;
        let (length, ending) = match unread.get(length..).unwrap_or_default() {
            _ if length.min(unread.len()) > longest => (longest, None),
            [] => (unread.len(), Some(0)),
            [b'\r', b'\n', ..] => (length, Some(2)),
            _ => (length, Some(1)),
        };
        let (start, number) = (self.start, self.number + 1);
        self.start += length + ending.unwrap_or(0);
        if self.start == start {
            return Ok(None);
        }
        self.number += u64::from(ending.is_some());
        Ok(Some(LinePiece { bytes: &self.buffer[start..start + length], number, is_last: ending.is_some() }))
    }
}

/// Returns `line` without any kind of space around it, including the no-break spaces of a web page.
pub(crate) fn trimmed(line: &[u8]) -> &[u8] {
    match line {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => line,
        _ => line.trim_with(char::is_whitespace),
    }
}

/// Converts an I/O error from reading, and tells damaged compressed data from a failure of the system. An [`Error`]
/// that a reader has wrapped in an I/O error is unwrapped.
pub(crate) fn read_error(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof => {
            Error::malformed(format!("the data cannot be unpacked: {error}"))
        }
        _ => error.downcast().unwrap_or_else(Error::from),
    }
}
