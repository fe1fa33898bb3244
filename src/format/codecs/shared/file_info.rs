//! What a reader has learned so far, apart from the cells.

use super::limits::check_reach;
use super::parsed::{ParsedFile, RuleInfo};
use crate::base::error::{Error, Result, quoted};
use crate::base::memory::Budget;
use crate::format::rules::{RuleFile, may_name_rule, without_remark};
use crate::format::text::looks_like_cells;
use crate::format::values::{About, Loaded};
use crate::model::automaton::System;
use crate::model::number::{parse_coordinate, parse_steps};
use crate::model::rule::Rule;
use crate::model::rule::notation::split_grid;
use crate::model::topology::Rect;
use crate::quadtree::{Store, Tree};
use bstr::ByteSlice;
use num_bigint::{BigInt, BigUint};

/// The most text in a file's comments. Each also counts the room that an empty one takes in `Pattern::comments`.
const MOST_COMMENT_BYTES: usize = 16 << 20;
const BYTES_PER_COMMENT: usize = 24;
/// The value of each unknown key is kept, and is later looked for as a rule.
const MOST_IGNORED_VALUES: usize = 256;
const LONGEST_IGNORED_VALUE: usize = 4 << 10;

pub(crate) const LOST_LINE_BREAKS: &str = "there is more on the first line, as if the line breaks were lost";

pub(crate) struct FileInfo {
    is_rle: bool,
    /// If the file names its rule, only the grid is known so far: see [`Reading`].
    pub system: System,
    pub generation: BigUint,
    pub position: Option<[BigInt; 2]>,
    pub about: About,
    pub contest_steps: Option<[u64; 2]>,
    pub warnings: Vec<String>,
    pub unread: Option<&'static str>,
    pub rule_info: RuleInfo,
    /// Whether an RLE's header has given the rule, which no other line can then change.
    pub has_final_rule: bool,
    /// A line that was passed over, and is to blame if no cells are found.
    line_to_blame: Option<(u64, &'static str)>,
    comment_bytes: usize,
    budget: Budget,
}

/// Something that a format keeps after a mark that others use for any comment.
#[derive(Clone, Copy)]
pub(crate) enum Property {
    Rule,
    Generation,
    Position,
}

impl FileInfo {
    pub fn new(budget: &Budget) -> Self {
        let (system, generation, position, contest_steps, warnings, unread, rule_info, line_to_blame) =
            Default::default();
        Self {
            is_rle: false,
            system,
            generation,
            position,
            about: About::new(budget),
            contest_steps,
            warnings,
            unread,
            rule_info,
            has_final_rule: false,
            line_to_blame,
            comment_bytes: 0,
            budget: budget.clone(),
        }
    }

    pub fn for_rle(budget: &Budget) -> Self {
        Self { is_rle: true, ..Self::new(budget) }
    }

    /// Sets a field, or returns false if the text is prose. What is meant as a value must be one.
    pub fn set_property(&mut self, property: Property, text: &str, line: u64) -> Result<bool> {
        let is_number = text.trim_start().starts_with(|first: char| first.is_ascii_digit() || "+-".contains(first));
        match property {
            Property::Rule if may_name_rule(text) => self.set_rule(text, line),
            Property::Generation if is_number => self.set_generation(text)?,
            Property::Position if is_number => self.set_position(text)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Records the rule and the grid. Whether they can be had is seen in the end.
    pub fn set_rule(&mut self, text: &str, line: u64) {
        let text = without_remark(text);
        self.system.topology = split_grid(text).ok().and_then(|(_, topology)| topology).unwrap_or_default();
        self.rule_info.rule = Some((text.into(), line));
    }

    /// Whether its rule is spelled out, and has two states.
    pub fn has_two_state_notation(&self) -> bool {
        self.rule_info.rule.as_ref().is_none_or(|(text, _)| Rule::parse_with_topology(text).is_ok())
    }

    /// Takes a line if it is part of a rule that the file carries, as all are after one that is `@RULE` and a name.
    pub fn take_rule_line(&mut self, line: &[u8], number: u64) -> Result<bool> {
        self.rule_info.carried.extend(RuleFile::starting_at(line, number, &self.budget));
        self.rule_info.carried.last_mut().map(|file| file.push(line, number)).transpose().map(|taken| taken.is_some())
    }

    pub fn set_generation(&mut self, text: &str) -> Result<()> {
        self.generation = parse_steps(&text.trim().replace(',', ""))?;
        Ok(())
    }

    fn set_position(&mut self, text: &str) -> Result<()> {
        let (x, y) = text.split_once(',').or(text.trim().split_once(char::is_whitespace)).unwrap_or((text, ""));
        self.position = Some([parse_coordinate(x.trim())?, parse_coordinate(y.trim())?]);
        Ok(())
    }

    /// Keeps a comment. The first that starts `Name:` or `Author:` is that instead.
    pub fn add_comment(&mut self, text: &[u8]) -> Result<()> {
        let (text, about) = (text.strip_prefix(b" ").or(text.strip_prefix(b"\t")).unwrap_or(text), &mut self.about);
        self.comment_bytes += text.trim_ascii_end().len() + BYTES_PER_COMMENT;
        if self.comment_bytes > MOST_COMMENT_BYTES {
            return Err(Error::too_large("there are over 16 MiB of comments, counting 24 bytes more for each line"));
        }
        match (text.strip_prefix(b"Name:"), text.strip_prefix(b"Author:")) {
            (Some(name), _) if about.name.as_ref().is_none_or(|old| old.text.is_empty()) => {
                about.name = Some(about.new_title(name)?);
            }
            (_, Some(author)) if about.author.is_none() => about.author = Some(about.new_title(author)?),
            _ => about.add_comment(text)?,
        }
        Ok(())
    }

    /// Takes in what follows the `#` of a line, in any format that has such lines.
    pub fn take_hash_line(&mut self, line: &[u8], number: u64) -> Result<()> {
        self.parse_hash_line(line, number).map_err(|error| error.blaming_line(number))
    }

    fn parse_hash_line(&mut self, line: &[u8], number: u64) -> Result<()> {
        if let Some((tag, pairs)) = line.split_at_checked("CXRLE".len())
            && tag.eq_ignore_ascii_case(b"CXRLE")
        {
            return self.take_cxrle_line(&pairs.to_str_lossy(), number);
        }
        let word =
            line.fields_with(char::is_whitespace).next().filter(|word| line.starts_with(word)).unwrap_or_default();
        let is_rule = |text: &[u8]| text.contains(&b'/') && Rule::parse_with_topology(&text.to_str_lossy()).is_ok();
        let lacks_space = matches!(word, [b'R' | b'r', rest @ ..] if is_rule(rest));
        let (tag, rest) = line.split_at(if lacks_space { 1 } else { word.len() });
        let (text, is_rle) = (&*rest.to_str_lossy(), self.is_rle);
        let is_offset = text.split_whitespace().map(|word| word.parse::<i64>().is_ok()).eq([true, true]);
        match tag {
            b"R" | b"P" if text.is_empty() => Ok(()),
            // Golly does not apply the offsets that older programs put in RLE.
            b"R" | b"P" if is_offset => self.add_comment(line),
            b"r" if is_rle && !self.has_final_rule && self.set_property(Property::Rule, text, number)? => Ok(()),
            b"R" if !is_rle && self.set_property(Property::Rule, text, number)? => Ok(()),
            b"G" if !is_rle && self.set_property(Property::Generation, text, number)? => Ok(()),
            b"N" if text.is_empty() => Ok(()),
            b"N" if self.about.name.is_none() => self.add_comment(&[b"Name:", rest].concat()),
            b"O" if self.about.author.is_none() => self.add_comment(&[b"Author:", rest].concat()),
            b"C" | b"c" | b"D" | b"N" | b"O" => self.add_comment(rest),
            _ => self.add_unmarked_comment(line, number),
        }
    }

    /// Takes in Golly's `Pos=1,2 Gen=3`, with any spaces. Other programs may add keys of their own.
    fn take_cxrle_line(&mut self, pairs: &str, number: u64) -> Result<()> {
        let malformed =
            || Error::malformed(format!("#CXRLE should have pairs like 'Pos=1,2 Gen=3', not {}", quoted(pairs.trim())));
        let mut pieces = pairs.split('=').map(str::trim).peekable();
        let mut key = pieces.next().unwrap_or_default();
        while let Some(piece) = pieces.next() {
            // Between two equals signs lie a value and the next key.
            let keyless = if pieces.peek().is_some() { piece.trim_end_matches(char::is_alphabetic) } else { piece };
            match (&*key.to_ascii_lowercase(), keyless.trim_end_matches([' ', '\t', ','])) {
                ("pos", value) => self.set_position(value)?,
                ("gen", value) => self.set_generation(value)?,
                _ if key.is_empty() || !key.chars().all(char::is_alphabetic) => return Err(malformed()),
                (_, value)
                    if value.len() > LONGEST_IGNORED_VALUE
                        || self.rule_info.ignored_values.len() >= MOST_IGNORED_VALUES =>
                {
                    return Err(Error::too_large(
                        "#CXRLE has over 256 unknown keys, or one with a value of over 4 KiB",
                    ));
                }
                (_, value) => self.rule_info.ignored_values.push((value.into(), number)),
            }
            key = &piece[keyless.len()..];
        }
        if key.is_empty() { Ok(()) } else { Err(malformed()) }
    }

    /// Keeps as a comment a line that has no mark of one that we know.
    pub fn add_unmarked_comment(&mut self, line: &[u8], number: u64) -> Result<()> {
        if looks_like_cells(&line.to_str_lossy()) {
            self.blame_if_empty(number, "this looks like some, but stands where a comment would");
        }
        self.add_comment(line).map_err(|error| error.blaming_line(number))
    }

    /// Records why a line would be to blame if no cells were found.
    pub fn blame_if_empty(&mut self, line: u64, cause: &'static str) {
        self.line_to_blame.get_or_insert((line, cause));
    }

    pub fn record_second_pattern(&mut self, line: u64) {
        self.blame_if_empty(line, "the first pattern is empty, and this starts another");
        self.warnings.push(format!("only the first pattern was read; another starts on line {line}"));
        self.unread = Some("a second pattern");
    }

    /// Records that a cell is in a state. Whether the rule has it is seen in the end.
    #[inline]
    pub fn record_state(&mut self, state: u64, line: u64) -> Result<u8> {
        let state = u8::try_from(state)
            .map_err(|_| Error::no_such_state(format!("a cell is in state {state}, which no rule has")))?;
        if state > self.rule_info.highest_states.last().map_or(1, |&(highest, _)| highest) {
            self.rule_info.highest_states.push((state, line));
        }
        Ok(state)
    }

    /// Where a picture of this size starts. If the file gives no position, it is at the origin, or centred on a grid.
    pub fn corner(&self, size: Option<[u64; 2]>) -> [BigInt; 2] {
        if let Some(position) = &self.position {
            return position.clone();
        }
        let sides = self.system.topology.sides();
        let fits = |size: &[u64; 2]| (0..2).all(|axis| (1..=sides[axis].unwrap_or(u64::MAX)).contains(&size[axis]));
        let size = size.filter(|size| sides != [None; 2] && fits(size));
        size.unwrap_or(sides.map(|side| side.unwrap_or(0))).map(|side| -BigInt::from(side / 2))
    }

    pub fn finish(self, store: Store, layers: Vec<Tree>, frame: Option<Rect>) -> Result<ParsedFile> {
        layers.iter().try_for_each(|&layer| check_reach(&store, layer))?;
        if let Some((line, cause)) = self.line_to_blame.filter(|_| store.bounds_of_all(&layers).is_none()) {
            return Err(Error::on_line(line, format!("no cells were found: {cause}")));
        }
        let Self { system, generation, about, contest_steps, warnings, unread, rule_info, .. } = self;
        let loaded = Loaded { store, layers, system, generation, about, frame, contest_steps, warnings, unread };
        Ok(ParsedFile { loaded, rule_info })
    }
}
