//! What a reader has learned so far, apart from the cells.

use super::wording::{looks_like_cells, may_name_rule, without_remark};
use super::{About, Format, Loaded, check_reach};
use crate::error::{Error, Result};
use crate::memory::Budget;
use crate::model::automaton::System;
use crate::model::number::{parse_coordinate, parse_steps};
use crate::model::rule::Rule;
use crate::model::topology::Rect;
use crate::quadtree::{Store, Tree};
use num_bigint::{BigInt, BigUint};

/// The most text in a file's comments. Each also counts the room that an empty one takes in `Pattern::comments`.
const MOST_COMMENT_BYTES: usize = 16 << 20;
const BYTES_PER_COMMENT: usize = 24;

pub(super) const LOST_LINE_BREAKS: &str = "there is more on the first line, as if the line breaks were lost";

pub(super) struct Draft {
    format: Format,
    pub system: System,
    pub generation: BigUint,
    pub position: Option<[BigInt; 2]>,
    pub about: About,
    pub warnings: Vec<String>,
    /// Whether an RLE's header has given the rule, which no other line can then change.
    pub has_final_rule: bool,
    /// A line that was passed over, and is to blame if no cells are found.
    suspect: Option<(u64, &'static str)>,
    is_history: bool,
    has_marks: bool,
    comment_bytes: usize,
}

/// Something that a format keeps after a mark that others use for any comment.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Rule,
    Generation,
    Position,
}

impl Draft {
    pub fn new(format: Format, budget: &Budget) -> Self {
        let (system, generation, position, warnings) = Default::default();
        Self {
            format,
            system,
            generation,
            position,
            about: About::new(budget),
            warnings,
            has_final_rule: false,
            suspect: None,
            is_history: false,
            has_marks: false,
            comment_bytes: 0,
        }
    }

    /// Sets a field, or returns false if the text is prose. What is neither that nor a value is an error.
    pub fn set(&mut self, field: Field, text: &str) -> Result<bool> {
        let outcome = match field {
            Field::Rule => self.set_rule(text),
            Field::Generation => self.set_generation(text),
            Field::Position => self.set_position(text),
        };
        let (text, words) = (text.trim(), || text.split_whitespace());
        let is_prose = match field {
            Field::Rule => !may_name_rule(text),
            _ => {
                words().nth(1).is_some()
                    || !text.starts_with(|first: char| first.is_ascii_digit() || "+-".contains(first))
            }
        };
        outcome.map(|()| true).or_else(|error| if is_prose { Ok(false) } else { Err(error) })
    }

    pub fn set_rule(&mut self, text: &str) -> Result<()> {
        let text = without_remark(text);
        let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
        let is_history = name.trim().eq_ignore_ascii_case("LifeHistory");
        let (rule, topology) =
            Rule::parse_with_topology(&if is_history { format!("Life{grid}") } else { text.into() })?;
        (self.system, self.is_history) = (System::of_rule(rule, topology.unwrap_or_default()), is_history);
        Ok(())
    }

    pub fn set_generation(&mut self, text: &str) -> Result<()> {
        self.generation = parse_steps(&text.replace(',', ""))?;
        Ok(())
    }

    pub fn set_position(&mut self, text: &str) -> Result<()> {
        let (x, y) = text.trim().split_once([',', ' ', '\t']).unwrap_or((text, ""));
        self.position = Some([parse_coordinate(x)?, parse_coordinate(y.trim())?]);
        Ok(())
    }

    /// Keeps a comment. The first that starts `Name:` or `Author:` is that instead.
    pub fn comment(&mut self, text: &str) -> Result<()> {
        let (text, about) = (text.strip_prefix(char::is_whitespace).unwrap_or(text), &mut self.about);
        self.comment_bytes += text.trim_end().len() + BYTES_PER_COMMENT;
        if self.comment_bytes > MOST_COMMENT_BYTES {
            return Err(Error::invalid("there are over 16 MiB of comments, counting 24 bytes more for each line"));
        }
        match (text.strip_prefix("Name:"), text.strip_prefix("Author:")) {
            (Some(name), _) if about.name.as_ref().is_none_or(String::is_empty) => {
                about.name = Some(about.title(name.trim())?)
            }
            (_, Some(author)) if about.author.is_none() => about.author = Some(about.title(author.trim())?),
            _ => about.comment(text)?,
        }
        Ok(())
    }

    /// Takes in what follows the `#` of a line, in any format that has such lines.
    pub fn remark(&mut self, line: &str, number: u64) -> Result<()> {
        let word = line.split(char::is_whitespace).next().unwrap_or(line);
        let lacks_space =
            word.strip_prefix(['R', 'r']).is_some_and(|rest| rest.parse::<Rule>().is_ok() && rest.contains('/'));
        let (tag, text) = line.split_at(if lacks_space { 1 } else { word.len() });
        let (is_rle, is_offset) = (
            self.format == Format::Rle,
            text.split_whitespace().map(|word| word.parse::<i64>().is_ok()).eq([true, true]),
        );
        let field = match tag {
            "r" if is_rle && !self.has_final_rule => Some(Field::Rule),
            "R" if !is_rle && !is_offset => Some(Field::Rule),
            "G" if !is_rle => Some(Field::Generation),
            _ => None,
        };
        let taken = match (tag, field.map_or(Ok(false), |field| self.set(field, text))) {
            (_, outcome @ (Ok(true) | Err(_))) => outcome.map(drop),
            ("CXRLE", _) => text.replace(", ", ",").replace(",Gen", " Gen").split_whitespace().try_for_each(|word| {
                match word.split_once('=') {
                    Some(("Pos", position)) => self.set_position(position),
                    Some(("Gen", generation)) => self.set_generation(generation),
                    _ => Ok(()),
                }
            }),
            // Golly ignores the offsets that older programs put in RLE.
            ("R" | "P", _) if is_offset || text.is_empty() => Ok(()),
            ("N", _) if text.is_empty() => Ok(()),
            ("N", _) if self.about.name.is_none() => self.comment(&format!("Name:{text}")),
            ("O", _) if self.about.author.is_none() => self.comment(&format!("Author:{text}")),
            ("C" | "c" | "D" | "N" | "O", _) => self.comment(text),
            _ => return self.prose(line, number),
        };
        taken.map_err(|error| error.blaming_line(number))
    }

    /// Keeps as a comment a line that has no mark of one that we know.
    pub fn prose(&mut self, line: &str, number: u64) -> Result<()> {
        if looks_like_cells(line) {
            self.suspect(number, "this looks like some, but stands where a comment would");
        }
        self.comment(line).map_err(|error| error.blaming_line(number))
    }

    /// Notes why a line would be to blame if no cells were found.
    pub fn suspect(&mut self, line: u64, cause: &'static str) {
        self.suspect.get_or_insert((line, cause));
    }

    pub fn note_second_pattern(&mut self, line: u64) {
        self.suspect(line, "the first pattern is empty, and this starts another");
        self.warnings.push(format!("only the first pattern was read; another starts on line {line}"));
    }

    /// Whether a cell in one of Golly's numbered states is alive.
    pub fn is_alive(&mut self, state: u64) -> Result<bool> {
        match state {
            0 | 1 => {}
            2..=5 if self.is_history => self.has_marks = true,
            6 if self.is_history => {
                return Err(Error::invalid("LifeHistory's state 6 kills its neighbours, and is not supported"));
            }
            _ => return Err(Error::invalid(format!("a cell is in state {state}, which the rule does not have"))),
        }
        Ok(state % 2 == 1)
    }

    /// Where a picture of this size goes if the file gives no position: at the origin, or centred on a finite grid.
    pub fn default_position(&self, size: Option<[u64; 2]>) -> [BigInt; 2] {
        let Some(grid) = self.system.topology.size() else { return Default::default() };
        let fits = |size: &[u64; 2]| (0..2).all(|axis| (1..=grid.sides()[axis]).contains(&size[axis]));
        size.filter(fits).unwrap_or(grid.sides()).map(|side| -BigInt::from(side / 2))
    }

    pub fn finish(mut self, store: Store, layers: Vec<Tree>, frame: Option<Rect>) -> Result<Loaded> {
        layers.iter().try_for_each(|&layer| check_reach(&store, layer))?;
        let bounds = store.bounds_of_all(&layers);
        if let (None, Some((line, cause))) = (&bounds, self.suspect) {
            return Err(Error::on_line(line, format!("no cells were found: {cause}")));
        }
        if self.system.topology.size().zip(bounds).is_some_and(|(size, bounds)| !size.rect().contains(&bounds)) {
            return Err(Error::invalid(format!("there are live cells outside the grid ({})", self.system.topology)));
        }
        let named_rule = |comment: &str| {
            let (key, value) = comment.trim_start().split_once([':', '=', ' '])?;
            let is_named = key.eq_ignore_ascii_case("rule") || key.eq_ignore_ascii_case("r") && value.contains('/');
            is_named
                .then(|| Rule::parse_with_topology(without_remark(value.trim_start_matches([':', '=', ' ']))).ok())?
        };
        let own = self.system.automaton.rule();
        if let Some((other, _)) = self.about.comments.iter().filter_map(named_rule).find(|&(rule, _)| Some(rule) != own)
            && let Some(own) = own
        {
            self.warnings.push(format!("a comment names the rule {other}, but the file's rule is {own}"));
        }
        if self.is_history {
            let marks = if self.has_marks { "; its marks and history were dropped" } else { ", without marks" };
            self.warnings.push(format!("LifeHistory is read as Life{marks}"));
        }
        let Self { system, generation, about, warnings, .. } = self;
        Ok(Loaded { store, layers, system, generation, about, frame, warnings })
    }
}
