//! The words that come with a pattern.

use std::io::{self, Write};
use std::iter::repeat;

/// In bytes. Golly cuts a line at 10,000 or more, and reads the rest as cells.
const LONGEST_LINE: usize = 1000;

/// Each string is one line, with nothing in it that a terminal would act on.
#[derive(Clone, Debug, Default)]
pub(crate) struct About {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
}

impl About {
    pub fn tidy(text: &str) -> String {
        let is_unsafe = |letter: char| letter.is_control() && letter != '\t';
        text.trim_end().replace(is_unsafe, "\u{fffd}")
    }

    /// Writes each line after the mark that a format uses for a name, an author or a comment. The rest of a long line
    /// goes in comments.
    pub(super) fn write(&self, out: &mut dyn Write, marks @ [.., comment]: [&str; 3]) -> io::Result<()> {
        for (mark, lines) in marks.into_iter().zip([self.name.as_slice(), self.author.as_slice(), &self.comments]) {
            for line in lines {
                let mut pieces = [mark].into_iter().chain(repeat(comment)).zip(wrapped(line));
                pieces.try_for_each(|(mark, piece)| writeln!(out, "{}", format!("{mark} {piece}").trim_end()))?;
            }
        }
        Ok(())
    }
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
