//! The words that come with a pattern.

use std::io::{self, Write};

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

    /// Writes each line after the mark that a format uses for a name, an author or a comment.
    pub(super) fn write(&self, out: &mut dyn Write, marks: [&str; 3]) -> io::Result<()> {
        for (mark, lines) in marks.into_iter().zip([self.name.as_slice(), self.author.as_slice(), &self.comments]) {
            lines.iter().try_for_each(|line| writeln!(out, "{}", format!("{mark} {line}").trim_end()))?;
        }
        Ok(())
    }
}
