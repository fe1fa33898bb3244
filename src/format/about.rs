//! The words that come with a pattern.

use super::comments::Comments;
use crate::error::Result;
use crate::memory::{Budget, Claim};
use std::borrow::Cow;
use std::io::{self, Write};
use std::iter::repeat;

/// In bytes. Golly cuts a line at 10,000 or more, and reads the rest as cells.
const LONGEST_LINE: usize = 1000;

/// Each string is one line, with nothing in it that a terminal would act on.
#[derive(Debug)]
pub(crate) struct About {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Comments,
    /// For the name and the author.
    claim: Claim,
}

/// A copy is outside the limit.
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

    pub fn tidy(text: &str) -> Cow<'_, str> {
        let text = text.trim_end();
        if text.contains(is_unsafe) { text.replace(is_unsafe, "\u{fffd}").into() } else { text.into() }
    }

    /// Adds a line from a file to the comments.
    pub(super) fn comment(&mut self, text: &str) -> Result<()> {
        let _copy = self.claim.budget().claim(tidying_bytes(text))?;
        self.comments.try_push(&Self::tidy(text))
    }

    /// A line from a file, made fit to be the name or the author.
    pub(super) fn title(&mut self, text: &str) -> Result<String> {
        self.claim.grow(tidying_bytes(text).max(text.len() as u64)).map(|()| Self::tidy(text).into())
    }

    /// Writes each line after the mark that a format uses for a name, an author or a comment. The rest of a long line
    /// goes in comments.
    pub(super) fn write(&self, out: &mut dyn Write, marks @ [.., comment]: [&str; 3]) -> io::Result<()> {
        let titles =
            marks.into_iter().zip([&self.name, &self.author]).filter_map(|(mark, line)| Some((mark, line.as_deref()?)));
        for (mark, line) in titles.chain(repeat(comment).zip(self.comments.iter())) {
            let mut pieces = [mark].into_iter().chain(repeat(comment)).zip(wrapped(line));
            pieces.try_for_each(|(mark, piece)| writeln!(out, "{}", format!("{mark} {piece}").trim_end()))?;
        }
        Ok(())
    }
}

fn is_unsafe(letter: char) -> bool {
    letter.is_control() && letter != '\t'
}

/// The most that a tidy copy of some text takes, if one is needed: a control character becomes three bytes.
fn tidying_bytes(text: &str) -> u64 {
    if text.contains(is_unsafe) { 4 * text.len() as u64 } else { 0 }
}

/// A line in pieces, cut at spaces if it has any.
fn wrapped(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let line = rest.take()?;
        if line.len() <= LONGEST_LINE {
            return Some(line);
        }
        let end = (0..=LONGEST_LINE).rfind(|&end| line.is_char_boundary(end)).unwrap_or(0);
        let space = line[..end].rfind(' ').filter(|&space| space > 0);
        rest = Some(&line[space.map_or(end, |space| space + 1)..]);
        Some(&line[..space.unwrap_or(end)])
    })
}
