//! Holds the text of a `.rule` file, and splits it into sections, each of which starts with a line such as `@TABLE`.
//!
//! The section `@SPECIES` is our own addition. It lists the species of a world, as a world file does.

use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, BudgetVec};
use crate::format::text::{LONGEST_TEXT, Lines, trimmed};
use crate::format::values::FileMetadata;
use crate::model::table::gradient;
use bstr::ByteSlice;
use std::borrow::Cow;
use std::io::Read;

/// The greatest length of a rule's text, in bytes.
const MOST_BYTES: usize = 64 << 20;

/// The text of one rule, from a file of its own or from inside a pattern file.
#[derive(Debug)]
pub(crate) struct RuleFile {
    pub name: String,
    /// The file's path, for error messages. A rule that is part of a pattern's text has none.
    path: Option<String>,
    /// The number of the rule's first line: 1 in a file of its own, or else its line in the pattern file.
    first_line: u64,
    /// The lines, without the spaces around them.
    text: BudgetVec<u8>,
    /// The number of line breaks in `text`.
    lines: u64,
}

/// The red, green and blue of each state, for the states that have been given a colour.
pub(super) type Colours = Vec<Option<[u8; 3]>>;

/// The number of a line that is not blank, and its text without any comment.
pub(super) type Line<'a> = (u64, Cow<'a, str>);

/// One section of a rule.
pub(super) struct Section<'a> {
    /// The number of the line that has the title.
    pub line: u64,
    /// The title, such as `@TABLE`.
    pub title: &'a [u8],
    /// The lines under the title.
    pub text: &'a [u8],
}

impl<'a> Section<'a> {
    /// Returns the lines that have anything but a comment.
    pub fn lines(&self) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let lines = self.text.lines().map(|line| trimmed(line.split_once_str("#").map_or(line, |(text, _)| text)));
        (self.line + 1..).zip(lines.map(String::from_utf8_lossy)).filter(|(_, line)| !line.is_empty())
    }
}

impl RuleFile {
    /// Returns an empty rule if `line` is `@RULE` and a name. `number` is that line's number in its pattern file.
    pub fn starting_at(line: &[u8], number: u64, budget: &Budget) -> Option<Self> {
        let mut words = line.fields_with(char::is_whitespace);
        words.next().filter(|&first| first == b"@RULE")?;
        Some(Self::new(&words.next()?.to_str_lossy(), None, number, budget))
    }

    fn new(name: &str, path: Option<String>, first_line: u64, budget: &Budget) -> Self {
        Self { name: name.into(), path, first_line, text: BudgetVec::new(budget), lines: 0 }
    }

    /// Reads the rule called `name` from `source`, which is the whole of the file at `path`.
    pub fn read(name: &str, path: &str, source: impl Read, budget: &Budget) -> Result<Self> {
        let (mut file, mut lines) = (Self::new(name, Some(path.into()), 1, budget), Lines::new(source, budget));
        let mut fill = || {
            while let Some(line) = lines.next_numbered(LONGEST_TEXT)? {
                file.push(line.bytes, line.number)?;
            }
            Ok(())
        };
        fill().map_err(|error| file.blame(error)).map(|()| file)
    }

    /// Adds `line`, which has this `number`. Any lines that have been skipped are left blank, to keep the numbering.
    pub fn push(&mut self, line: &[u8], number: u64) -> Result<()> {
        let breaks = (number - self.first_line - std::mem::replace(&mut self.lines, number - self.first_line)) as usize;
        let line = FileMetadata::sanitise(trimmed(line));
        if self.text.len() + breaks + line.len() > MOST_BYTES {
            return Err(Error::on_line(number, "a rule may be 64 MiB at most"));
        }
        self.text.reserve(breaks + line.len())?.extend(std::iter::repeat_n(&b'\n', breaks).chain(&*line));
        Ok(())
    }

    /// Adds the file's path to an `error` in this rule. An error in a carried rule is returned as it is, since its line
    /// number already refers to the pattern file.
    pub(super) fn blame(&self, error: Error) -> Error {
        match (error, &self.path) {
            (Error::Syntax { line, cause, .. }, Some(path)) => Error::bad_rule(format!("{path}:{line}: {cause}")),
            (error, Some(path)) if error.is_bad_input() || matches!(error, Error::Io(_)) => {
                Error::bad_rule(format!("{path}: {error}"))
            }
            (error, _) => error,
        }
    }

    /// Returns the first section that has any of these `titles`.
    pub(super) fn section(&self, titles: &[&str]) -> Option<Section<'_>> {
        let starts =
            self.text.lines_with_terminator().scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
        let mut headings = (self.first_line..)
            .zip(starts)
            .filter_map(|(number, (at, line))| Some((number, at..at + line.len(), title_of(line)?)));
        let (line, heading, title) =
            headings.find(|(.., title)| titles.iter().any(|wanted| wanted.as_bytes() == *title))?;
        let end = headings.next().map_or(self.text.len(), |(_, next, _)| next.start);
        Some(Section { line, title, text: &self.text[heading.end..end] })
    }

    /// Returns the text in the form in which a pattern file carries it, starting with `@RULE` and the rule's name.
    pub(super) fn text_to_carry(&self, budget: &Budget) -> Result<Vec<u8>> {
        // A rule is named after its file, whatever its own `@RULE` line says, so that line is replaced.
        let first = self.text.lines().next().filter(|first| title_of(first) == Some(b"@RULE")).unwrap_or_default();
        let _room = budget.claim(self.text.len() as u64)?;
        Ok([b"@RULE ", self.name.as_bytes(), b"\n", self.text[first.len()..].trim_ascii(), b"\n"].concat())
    }

    /// Returns the colours in the `@COLORS` section, if there is one. A line gives either a state and its colour, or
    /// the two ends of a gradient over the live states. As in Golly, a line that makes no sense is skipped.
    pub(super) fn colours(&self, states: usize) -> Option<Colours> {
        let mut colours = vec![None; states];
        for (_, line) in self.section(&["@COLORS"])?.lines() {
            let words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
            match Vec::from_iter(words.map_while(|word| word.parse::<u8>().ok()))[..] {
                [r, g, b, last_r, last_g, last_b, ..] => {
                    let ends = [[r, g, b], [last_r, last_g, last_b]];
                    (1..states).for_each(|state| colours[state] = Some(gradient(ends, state, states)));
                }
                [state, r, g, b, ..] => {
                    colours.get_mut(usize::from(state)).into_iter().for_each(|it| *it = Some([r, g, b]))
                }
                _ => {}
            }
        }
        Some(colours)
    }
}

/// Returns the title, such as `@TABLE`, if `line` starts a section.
fn title_of(line: &[u8]) -> Option<&[u8]> {
    line.split(u8::is_ascii_whitespace).next().filter(|word| matches!(word, [b'@', b'A'..=b'Z', ..]))
}
