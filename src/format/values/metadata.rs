//! A pattern's name, author and comments. They are kept as bytes, so text in any encoding is written back as it was
//! read.

use super::comments::Comments;
use crate::base::error::Result;
use crate::base::memory::{Budget, Claim};
use bstr::ByteSlice;
use std::borrow::Cow;
use std::io::{self, Write};
use std::iter::repeat;

/// The length in bytes at which comments are wrapped. Golly cuts a line at 10,000 bytes or more, and reads the rest as
/// cells.
const LONGEST_LINE: usize = 1000;
/// The factor by which a text can grow when it is made safe, since one byte may be replaced by U+FFFD, which has three.
const MOST_GROWTH: u64 = 3;

/// A pattern's name, author and comments. Each text is one line, with no control characters that a terminal would act
/// on.
#[derive(Debug)]
pub(crate) struct FileMetadata {
    pub name: Option<MetadataText>,
    pub author: Option<MetadataText>,
    pub comments: Comments,
    /// The memory that has been claimed for the name and the author.
    claim: Claim,
}

/// A pattern's name or its author.
#[derive(Clone, Debug)]
pub(crate) struct MetadataText {
    /// The text as it is written to files.
    bytes: Vec<u8>,
    /// The text as it is shown, with U+FFFD for any bytes that are not UTF-8.
    pub text: String,
}

impl MetadataText {
    pub fn new(line: &[u8]) -> Self {
        let bytes = FileMetadata::sanitise(line.trim_ascii()).into_owned();
        Self { text: bytes.to_str_lossy().into(), bytes }
    }
}

/// A copy claims no memory from any budget. Copies are made only when a caller edits the text, which then counts as the
/// caller's own memory.
impl Clone for FileMetadata {
    fn clone(&self) -> Self {
        let mut copy = Self { name: self.name.clone(), author: self.author.clone(), ..Self::new(&Budget::UNLIMITED) };
        self.comments.iter().for_each(|line| copy.comments.push(line));
        copy
    }
}

impl FileMetadata {
    pub fn new(budget: &Budget) -> Self {
        Self { name: None, author: None, comments: Comments::new(budget), claim: budget.empty_claim() }
    }

    /// Returns `line` without its trailing spaces, and with U+FFFD in place of each control character but the tab.
    pub fn sanitise(line: &[u8]) -> Cow<'_, [u8]> {
        let (line, mut sanitise) = (line.trim_ascii_end(), Vec::new());
        if !line.chars().any(is_unsafe) {
            return line.into();
        }
        for chunk in <[u8]>::utf8_chunks(line) {
            sanitise.extend(chunk.valid().replace(is_unsafe, "\u{fffd}").as_bytes().iter().chain(chunk.invalid()));
        }
        sanitise.into()
    }

    /// Adds a line from a file to the comments, within the memory budget.
    pub(in crate::format) fn add_comment(&mut self, line: &[u8]) -> Result<()> {
        let copies = if line.chars().any(is_unsafe) { 2 * MOST_GROWTH } else { 0 };
        let _room = self.claim.budget().claim(copies * line.len() as u64)?;
        self.comments.try_push(&Self::sanitise(line))
    }

    /// Makes a name or an author from a line of a file, and claims the memory for both its bytes and its text.
    pub(in crate::format) fn new_title(&mut self, line: &[u8]) -> Result<MetadataText> {
        self.claim.grow(2 * MOST_GROWTH * line.len() as u64).map(|()| MetadataText::new(line))
    }

    /// Writes the name, the author and the comments, a line each. `prefixes` are what the format puts before each of
    /// those three. A line that is too long is continued in comments.
    pub(in crate::format) fn write(&self, out: &mut dyn Write, prefixes @ [.., comment]: [&str; 3]) -> io::Result<()> {
        let titles = prefixes.into_iter().zip([&self.name, &self.author]);
        let titles = titles.filter_map(|(prefix, title)| Some((prefix, &title.as_ref()?.bytes[..])));
        for (prefix, line) in titles.chain(repeat(comment).zip(self.comments.iter())) {
            for (prefix, piece) in [prefix].into_iter().chain(repeat(comment)).zip(wrapped(line)) {
                out.write_all([prefix.as_bytes(), b" ", piece].concat().trim_ascii_end())?;
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

/// Returns whether a terminal might act on `letter` rather than show it.
fn is_unsafe(letter: char) -> bool {
    letter.is_control() && letter != '\t'
}

/// Splits `line` into pieces of at most [`LONGEST_LINE`] bytes, at spaces where it has any.
fn wrapped(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let line = rest.take()?;
        if line.len() <= LONGEST_LINE {
            return Some(line);
        }
        let end = line.char_indices().map(|(start, ..)| start).take_while(|&start| start <= LONGEST_LINE).last()?;
        let space = line[..end].rfind_byte(b' ').filter(|&space| space > 0);
        rest = Some(&line[space.map_or(end, |space| space + 1)..]);
        Some(&line[..space.unwrap_or(end)])
    })
}
