//! The words that come with a pattern. They are kept as bytes, so that any encoding is written back as it was read.

use super::comments::Comments;
use crate::base::error::Result;
use crate::base::memory::{Budget, Claim};
use bstr::ByteSlice;
use std::borrow::Cow;
use std::io::{self, Write};
use std::iter::repeat;

/// In bytes. Golly cuts a line at 10,000 or more, and reads the rest as cells.
const LONGEST_LINE: usize = 1000;
/// A byte that is replaced becomes three, and a title is held as bytes and as text.
const MOST_GROWTH: u64 = 3;

/// Each text is one line, with nothing in it that a terminal would act on.
#[derive(Debug)]
pub(crate) struct About {
    pub name: Option<Title>,
    pub author: Option<Title>,
    pub comments: Comments,
    /// For the name and the author.
    claim: Claim,
}

/// A name or an author.
#[derive(Clone, Debug)]
pub(crate) struct Title {
    bytes: Vec<u8>,
    pub text: String,
}

impl Title {
    pub fn new(line: &[u8]) -> Self {
        let bytes = About::tidy(line.trim_ascii()).into_owned();
        Self { text: bytes.to_str_lossy().into(), bytes }
    }
}

/// A copy is for a caller who changes the words, and those are the caller's memory.
impl Clone for About {
    fn clone(&self) -> Self {
        let mut copy = Self { name: self.name.clone(), author: self.author.clone(), ..Self::new(&Budget::NONE) };
        self.comments.iter().for_each(|line| copy.comments.push(line));
        copy
    }
}

impl About {
    pub fn new(budget: &Budget) -> Self {
        Self { name: None, author: None, comments: Comments::new(budget), claim: budget.empty_claim() }
    }

    /// A line with its control characters replaced.
    pub fn tidy(line: &[u8]) -> Cow<'_, [u8]> {
        let (line, mut tidy) = (line.trim_ascii_end(), Vec::new());
        if !line.chars().any(is_unsafe) {
            return line.into();
        }
        for chunk in <[u8]>::utf8_chunks(line) {
            tidy.extend(chunk.valid().replace(is_unsafe, "\u{fffd}").as_bytes().iter().chain(chunk.invalid()));
        }
        tidy.into()
    }

    /// Adds a line from a file to the comments.
    pub(in crate::format) fn add_comment(&mut self, line: &[u8]) -> Result<()> {
        let copies = if line.chars().any(is_unsafe) { 2 * MOST_GROWTH } else { 0 };
        let _room = self.claim.budget().claim(copies * line.len() as u64)?;
        self.comments.try_push(&Self::tidy(line))
    }

    /// A line from a file, made fit to be the name or the author.
    pub(in crate::format) fn new_title(&mut self, line: &[u8]) -> Result<Title> {
        self.claim.grow(2 * MOST_GROWTH * line.len() as u64).map(|()| Title::new(line))
    }

    /// Writes each line after the mark that a format uses for a name, an author or a comment. The rest of a long line
    /// goes in comments.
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

fn is_unsafe(letter: char) -> bool {
    letter.is_control() && letter != '\t'
}

/// A line in pieces, cut at spaces if it has any.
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
