//! What a reader has learned so far, apart from the cells.

use super::{About, Loaded};
use crate::error::{Error, Result};
use crate::model::automaton::System;
use crate::model::number::{parse_coordinate, parse_steps};
use crate::model::rule::Rule;
use crate::model::topology::Rect;
use crate::quadtree::{Store, Tree};
use num_bigint::{BigInt, BigUint};

/// The most text in a file's comments. Each also counts the room that an empty one takes.
const MOST_COMMENT_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Draft {
    pub system: System,
    pub generation: BigUint,
    pub position: Option<[BigInt; 2]>,
    pub about: About,
    pub warnings: Vec<String>,
    is_history: bool,
    has_marks: bool,
    comment_bytes: usize,
}

impl Draft {
    pub fn set_rule(&mut self, text: &str) -> Result<()> {
        let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
        self.is_history = name.trim().eq_ignore_ascii_case("LifeHistory");
        let (rule, topology) =
            Rule::parse_with_topology(&if self.is_history { format!("Life{grid}") } else { text.into() })?;
        self.system = System::of_rule(rule, topology.unwrap_or_default());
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
        let text = About::tidy(text.strip_prefix(char::is_whitespace).unwrap_or(text));
        self.comment_bytes += text.len() + size_of::<String>();
        if self.comment_bytes > MOST_COMMENT_BYTES {
            return Err(Error::invalid("there are over 16 MiB of comments"));
        }
        match text.split_once(':') {
            Some(("Name", name)) if self.about.name.is_none() => self.about.name = Some(name.trim().into()),
            Some(("Author", author)) if self.about.author.is_none() => self.about.author = Some(author.trim().into()),
            _ => self.about.comments.push(text),
        }
        Ok(())
    }

    /// Takes in what follows the `#` of a line, in any format that has such lines.
    pub fn remark(&mut self, line: &str) -> Result<()> {
        let (tag, text) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        let is_offset = text.split_whitespace().map(|word| word.parse::<i64>().is_ok()).eq([true, true]);
        match tag {
            "CXRLE" => text.split_whitespace().try_for_each(|word| match word.split_once('=') {
                Some(("Pos", position)) => self.set_position(position),
                Some(("Gen", generation)) => self.set_generation(generation),
                _ => Ok(()),
            }),
            // Golly ignores the offsets that older programs put in RLE.
            "R" | "P" if is_offset => Ok(()),
            "R" | "r" => self.set_rule(text),
            "G" => self.set_generation(text),
            "N" if text.is_empty() => Ok(()),
            "N" if self.about.name.is_none() => self.comment(&format!("Name:{text}")),
            "O" if self.about.author.is_none() => self.comment(&format!("Author:{text}")),
            "C" | "c" | "D" | "N" | "O" => self.comment(text),
            _ => self.comment(line),
        }
    }

    pub fn note_second_pattern(&mut self, line: u64) {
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
        if let (Some(size), Some(bounds)) = (self.system.topology.size(), store.bounds_of_all(&layers))
            && !size.rect().contains(&bounds)
        {
            return Err(Error::invalid(format!("there are live cells outside the grid ({})", self.system.topology)));
        }
        let named_rule = |comment: &String| {
            let (key, value) = comment.split_once([':', '='])?;
            key.trim().eq_ignore_ascii_case("rule").then(|| Rule::parse_with_topology(value).ok())?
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
