//! Text as people save it: any line ending, a byte-order mark or none, and perhaps an end-of-file mark.
//!
//! Lines stay bytes. Every grammar is in ASCII, and a comment in any other encoding is kept as it is.

use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Buffer};
use bstr::ByteSlice;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{self, ErrorKind, Read};

/// Bytes read at a time: few enough to be parsed while they are still in the cache.
const CHUNK: usize = 128 << 10;
const SMALLEST_READ: usize = 512;

/// DOS ends a text with this byte, and fills its last block with more of them, or with zeros.
const END_MARK: u8 = 0x1a;
const LONGEST_FILLING: usize = 16 << 10;

/// The longest header or comment.
pub(crate) const LONGEST_TEXT: usize = 1 << 20;
pub(crate) const LONG_COMMENT: &str = "a comment is longer than 1 MiB";

/// Some of one line.
pub(crate) struct LinePiece<'a> {
    pub bytes: &'a [u8],
    /// The number of the line.
    pub number: u64,
    pub is_last: bool,
}

/// A reader that hands out lines, and knows their numbers.
pub(crate) struct Lines<R> {
    source: DecodeReaderBytes<R, Vec<u8>>,
    buffer: Buffer<u8>,
    /// The unread bytes are `buffer[start..end]`.
    start: usize,
    end: usize,
    /// The bytes that the source has given, up to a chunk.
    received: usize,
    is_at_end: bool,
    number: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R, budget: &Budget) -> Self {
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Self { source, buffer: Buffer::new(budget), start: 0, end: 0, received: 0, is_at_end: false, number: 0 }
    }

    /// The number of the line last returned, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The unread bytes: at least `wanted`, unless the input ends sooner.
    pub fn peek(&mut self, wanted: usize) -> Result<&[u8]> {
        while self.end - self.start < wanted && !self.is_at_end {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            // The buffer starts small and grows with what has come, so that a tiny input touches little of it.
            let size = (self.end + (4 * self.received).clamp(SMALLEST_READ, CHUNK)).max(self.buffer.len());
            // A long line that is known to come is given its room at once, which saves a copy.
            let room = if self.end > CHUNK { size.max(wanted + CHUNK) } else { size };
            let more = if size > self.buffer.as_vec().capacity() { room } else { size } - self.buffer.len();
            self.buffer.room_for(more)?.resize(size, 0);
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.finish(),
                Ok(count) => (self.end, self.received) = (self.end + count, CHUNK.min(self.received + count)),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(read_error(error)),
            }
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// Drops an end-of-file mark, with the filling around it.
    fn finish(&mut self) {
        let unread = &self.buffer[self.start..self.end];
        let is_filling = |byte: &u8| [END_MARK, 0].contains(byte);
        let tail =
            unread.iter().rposition(|byte| !is_filling(byte) && !byte.is_ascii_whitespace()).map_or(0, |at| at + 1);
        self.end = self.start + unread[tail..].iter().position(is_filling).map_or(unread.len(), |at| tail + at);
        self.is_at_end = true;
    }

    /// Passes over any spaces and tabs that come next, up to `most`, and returns how many.
    pub fn skip_indent(&mut self, most: usize) -> Result<usize> {
        let mut indent = 0;
        while indent < most && matches!(self.peek(1)?, [b' ' | b'\t' | b'\x0c', ..]) {
            (self.start, indent) = (self.start + 1, indent + 1);
        }
        Ok(indent)
    }

    /// Passes over a line of `length` bytes, its ending included, that the caller has seen through [`Self::peek`].
    pub fn skip_line(&mut self, length: usize) {
        self.start += length;
        self.number += 1;
    }

    /// The next line, without its ending. One of over `longest` bytes is an error.
    pub fn next(&mut self, longest: usize) -> Result<Option<&[u8]>> {
        Ok(self.next_numbered(longest)?.map(|line| line.bytes))
    }

    /// The same, with its number.
    pub fn next_numbered(&mut self, longest: usize) -> Result<Option<LinePiece<'_>>> {
        match self.next_piece(longest)? {
            Some(LinePiece { number, is_last: false, .. }) => {
                Err(Error::on_line(number, format!("the line is longer than {longest} bytes")))
            }
            piece => Ok(piece),
        }
    }

    /// The next line that is not blank, without the space around it, and its number.
    pub fn next_non_blank(&mut self) -> Result<Option<(u64, Vec<u8>)>> {
        while let Some(LinePiece { bytes, number, .. }) = self.next_numbered(LONGEST_TEXT)? {
            if let line @ [_, ..] = trimmed(bytes) {
                return Ok(Some((number, line.into())));
            }
        }
        Ok(None)
    }

    /// The rest of the present line, or its next `longest` bytes.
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
        // If what was found is the filling after the text, this look reaches the end and drops it.
        let unread = self.peek(length.min(longest) + LONGEST_FILLING)?;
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

/// Without any kind of space around it, such as the no-break spaces of a web page.
pub(crate) fn trimmed(line: &[u8]) -> &[u8] {
    match line {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => line,
        _ => line.trim_with(char::is_whitespace),
    }
}

/// Tells damaged data from a failure to read it.
pub(crate) fn read_error(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof => {
            Error::malformed(format!("the data cannot be unpacked: {error}"))
        }
        _ => error.downcast().unwrap_or_else(Error::from),
    }
}
