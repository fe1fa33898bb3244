//! The text of a `.rule` file, and its sections: each starts with a line such as `@TABLE`.
//!
//! `@SPECIES` is our own: it has the species of a world, as in its file.

use super::{Shelf, table, tree};
use crate::error::{Error, Result};
use crate::format::lines::{LONGEST_TEXT, Lines, decode};
use crate::format::{About, Saved, world};
use crate::memory::Budget;
use crate::model::automaton::{Automaton, Family, SPECIES_RULE};
use crate::model::table::{Table, gradient};
use std::io::Read;

const MOST_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub(in crate::format) struct RuleFile {
    pub name: String,
    /// Its path, for messages. One that is part of a pattern's text has none, and starts on a line of that.
    path: Option<String>,
    first_line: u64,
    text: String,
    lines: u64,
    /// Pictures are left out.
    is_in_icons: bool,
}

/// A line's number, and its text without any comment. None is blank.
pub(super) type Line<'a> = (u64, &'a str);

/// Its heading's line, and the lines under that.
struct Section<'a> {
    line: u64,
    title: &'a str,
    text: &'a str,
}

impl<'a> Section<'a> {
    fn lines(&self) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let lines = self.text.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
        (self.line + 1..).zip(lines).filter(|(_, line)| !line.is_empty())
    }
}

impl RuleFile {
    /// The one that a line of a pattern starts, if that is `@RULE` and a name.
    pub fn starting_at(line: &str, number: u64) -> Option<Self> {
        let mut words = line.split_whitespace();
        (words.next() == Some("@RULE")).then_some(Self::new(words.next()?, None, number))
    }

    fn new(name: &str, path: Option<String>, first_line: u64) -> Self {
        Self { name: name.into(), path, first_line, text: String::new(), lines: 0, is_in_icons: false }
    }

    pub fn read(name: &str, path: &str, source: impl Read) -> Result<Self> {
        let mut file = Self::new(name, Some(path.into()), 1);
        let filled = Lines::new(source, &Budget::NONE).and_then(|mut lines| {
            while let Some(line) = lines.next_whole(LONGEST_TEXT)? {
                file.push(&decode(line.bytes), line.number)?;
            }
            Ok(())
        });
        filled.map_err(|error| file.blame(error)).map(|()| file)
    }

    /// Adds a line. Any that have been passed over are blank.
    pub fn push(&mut self, line: &str, number: u64) -> Result<()> {
        self.is_in_icons = title_of(line).map_or(self.is_in_icons, |title| title == "@ICONS");
        if !self.is_in_icons {
            let breaks = number - self.first_line - std::mem::replace(&mut self.lines, number - self.first_line);
            self.text.extend(std::iter::repeat_n("\n", breaks as usize).chain([&*About::tidy(line.trim())]));
        }
        if self.text.len() > MOST_BYTES { Err(Error::on_line(number, "a rule may be 64 MiB at most")) } else { Ok(()) }
    }

    fn blame(&self, error: Error) -> Error {
        match (error, &self.path) {
            (Error::Syntax { line, cause, .. }, Some(path)) => Error::invalid(format!("{path}:{line}: {cause}")),
            (error @ (Error::Invalid(_) | Error::Io(_)), Some(path)) => Error::invalid(format!("{path}: {error}")),
            (error, _) => error,
        }
    }

    /// The first with any of some titles.
    fn section(&self, titles: &[&str]) -> Option<Section<'_>> {
        let starts =
            self.text.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
        let mut headings = (self.first_line..)
            .zip(starts)
            .filter_map(|(number, (at, line))| Some((number, at..at + line.len(), title_of(line)?)));
        let (line, heading, title) = headings.find(|(.., title)| titles.contains(title))?;
        let end = headings.next().map_or(self.text.len(), |(_, next, _)| next.start);
        Some(Section { line, title, text: &self.text[heading.end..end] })
    }

    /// `None` if it has only colours or icons. One that `is_carried` by a pattern is saved with it again.
    pub(super) fn automaton(&self, is_carried: bool, shelf: &Shelf) -> Result<Option<Automaton>> {
        let Some(section) = self.section(&["@TABLE", "@TREE", "@SPECIES"]) else { return Ok(None) };
        let table = match section.title {
            "@TABLE" => table::read(&self.name, section.lines(), shelf.budget),
            "@TREE" => tree::read(section.lines()).map(|diagram| Table::new(&self.name, diagram)),
            _ => {
                let species = world::read_species(section.text, section.line, shelf.budget);
                return species.and_then(Automaton::of_species).map(Some).map_err(|error| self.blame(error));
            }
        };
        let mut table = table.map_err(|error| self.blame(error.blaming_line(section.line)))?;
        let states = table.states;
        table.colours =
            self.colours(states).or_else(|| shelf.shared_with(&self.name)?.colours(states)).unwrap_or_default();
        // The name in a zip file's member is that of the member.
        let first = self.text.split('\n').next().filter(|first| title_of(first) == Some("@RULE")).unwrap_or("");
        table.source = Some((format!("@RULE {}\n{}\n", self.name, self.text[first.len()..].trim()), is_carried));
        Ok(Some(table.into()))
    }

    /// As in Golly, a line that makes no sense is passed over.
    fn colours(&self, states: usize) -> Option<Vec<Option<[u8; 3]>>> {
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

fn title_of(line: &str) -> Option<&str> {
    line.split_whitespace().next().filter(|word| matches!(word.as_bytes(), [b'@', b'A'..=b'Z', ..]))
}

/// The rule that a pattern file must carry, since no name would find it, or that it is asked to.
pub(in crate::format) fn source_of(saved: &Saved) -> Option<String> {
    let automaton = &saved.system.automaton;
    match &automaton.family {
        Family::Table(table) => {
            let (text, is_carried) = table.source.as_ref()?;
            (*is_carried || saved.carries_rule).then(|| text.clone())
        }
        Family::Species(list) if automaton.rule().is_none() || saved.carries_rule => {
            let mut text = format!("@RULE {SPECIES_RULE}\n@SPECIES").into_bytes();
            world::write_species(&mut text, list).expect("it is written to memory");
            String::from_utf8(text).ok()
        }
        _ => None,
    }
}
