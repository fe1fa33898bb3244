//! Collects all that a reader finds in a file apart from the cells: the rule, the position, the comments and so on.
//!
//! Most formats keep these on lines that start with `#` and a letter, so those lines are parsed here for all of them.
//! People also write prose after the same letters, as in `#G is for glider`, and that is kept as a comment.

use super::limits::check_reach;
use super::parsed::{ParsedFile, RuleInfo};
use crate::base::error::{Error, Result, quoted};
use crate::base::memory::Budget;
use crate::format::rules::{RuleFile, may_name_rule, without_remark};
use crate::format::text::looks_like_cells;
use crate::format::values::{FileMetadata, LoadedPattern};
use crate::model::automaton::System;
use crate::model::number::{parse_coordinate, parse_steps};
use crate::model::rect::Rect;
use crate::model::rule::Rule;
use crate::model::rule::notation::split_topology;
use crate::quadtree::{Store, Tree};
use bstr::ByteSlice;
use num_bigint::{BigInt, BigUint};

/// The most bytes that a file's comments may take in all.
const MOST_COMMENT_BYTES: usize = 16 << 20;
/// What each comment counts for besides its text. It is the size of an empty string in `Pattern::comments`.
const BYTES_PER_COMMENT: usize = 24;
/// The most unknown keys that `#CXRLE` lines may have. Each value is kept, and may later be looked up as a rule.
const MOST_IGNORED_VALUES: usize = 256;
/// The longest value of such a key, in bytes.
const LONGEST_IGNORED_VALUE: usize = 4 << 10;

/// The message for a file whose first line seems to have the whole pattern on it.
pub(crate) const LOST_LINE_BREAKS: &str = "there is more on the first line, as if the line breaks were lost";

/// All that a reader has found so far, apart from the cells.
pub(crate) struct FileInfo {
    /// Whether the file is an RLE, which has its rule after `#r`. Other formats use `#R`, and `#G` for the generation.
    is_rle: bool,
    /// The rule and the grid. If the file names its rule, only the grid is set here, and the name is in `rule_info`.
    pub system: System,
    pub generation: BigUint,
    /// The north-west cell of the pattern, if the file gives it.
    pub position: Option<[BigInt; 2]>,
    pub metadata: FileMetadata,
    /// See [`LoadedPattern::contest_steps`].
    pub contest_steps: Option<[u64; 2]>,
    pub warnings: Vec<String>,
    /// See [`LoadedPattern::unread`].
    pub unread: Option<&'static str>,
    pub rule_info: RuleInfo,
    /// Whether an RLE's header has given the rule, which no other line can then change.
    pub has_final_rule: bool,
    /// The number of a line that may have hidden some cells, and the reason. It is reported if no cells are found.
    line_to_blame: Option<(u64, &'static str)>,
    /// The size of the comments so far, as it counts towards [`MOST_COMMENT_BYTES`].
    comment_bytes: usize,
    budget: Budget,
}

/// A value that some format keeps in what other programs treat as a comment.
#[derive(Clone, Copy)]
pub(crate) enum Property {
    Rule,
    Generation,
    Position,
}

impl FileInfo {
    /// Starts on a file in any format but RLE. Its rule is Life on the plane until it says otherwise.
    pub fn new(budget: &Budget) -> Self {
        let (system, generation, position, contest_steps, warnings, unread, rule_info, line_to_blame) =
            Default::default();
        Self {
            is_rle: false,
            system,
            generation,
            position,
            metadata: FileMetadata::new(budget),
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

    /// Starts on an RLE file.
    pub fn for_rle(budget: &Budget) -> Self {
        Self { is_rle: true, ..Self::new(budget) }
    }

    /// Sets `property` from `text`, which is on `line`. Returns false if the text is prose and not a value, and fails
    /// if it is meant as a value but is malformed.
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

    /// Records `text`, which is on `line`, as the rule and the grid. Any fault in them is reported once the whole file
    /// has been read.
    pub fn set_rule(&mut self, text: &str, line: u64) {
        let text = without_remark(text);
        self.system.topology = split_topology(text).ok().and_then(|(_, topology)| topology).unwrap_or_default();
        self.rule_info.rule = Some((text.into(), line));
    }

    /// Returns whether the rule is known to have two states without looking up a `.rule` file.
    pub fn has_two_state_notation(&self) -> bool {
        self.rule_info.rule.as_ref().is_none_or(|(text, _)| Rule::parse_with_topology(text).is_ok())
    }

    /// Adds `line` to the rule that the file carries and returns true, if the line is part of one. A line that has
    /// `@RULE` and a name starts a rule, and every line that is offered after it is taken.
    pub fn take_rule_line(&mut self, line: &[u8], number: u64) -> Result<bool> {
        self.rule_info.carried.extend(RuleFile::starting_at(line, number, &self.budget));
        self.rule_info.carried.last_mut().map(|file| file.push(line, number)).transpose().map(|taken| taken.is_some())
    }

    /// Sets the generation from `text`, which may have commas between its digits.
    pub fn set_generation(&mut self, text: &str) -> Result<()> {
        self.generation = parse_steps(&text.trim().replace(',', ""))?;
        Ok(())
    }

    /// Sets the position from `text`, which has two numbers with a comma or a space between them.
    fn set_position(&mut self, text: &str) -> Result<()> {
        let (x, y) = text.split_once(',').or(text.trim().split_once(char::is_whitespace)).unwrap_or((text, ""));
        self.position = Some([parse_coordinate(x.trim())?, parse_coordinate(y.trim())?]);
        Ok(())
    }

    /// Adds `text` to the comments. The first text that starts with `Name:` sets the name instead, and likewise for
    /// `Author:`.
    pub fn add_comment(&mut self, text: &[u8]) -> Result<()> {
        let (text, metadata) =
            (text.strip_prefix(b" ").or(text.strip_prefix(b"\t")).unwrap_or(text), &mut self.metadata);
        self.comment_bytes += text.trim_ascii_end().len() + BYTES_PER_COMMENT;
        if self.comment_bytes > MOST_COMMENT_BYTES {
            return Err(Error::too_large("there are over 16 MiB of comments, counting 24 bytes more for each line"));
        }
        match (text.strip_prefix(b"Name:"), text.strip_prefix(b"Author:")) {
            (Some(name), _) if metadata.name.as_ref().is_none_or(|old| old.text.is_empty()) => {
                metadata.name = Some(metadata.new_title(name)?);
            }
            (_, Some(author)) if metadata.author.is_none() => metadata.author = Some(metadata.new_title(author)?),
            _ => metadata.add_comment(text)?,
        }
        Ok(())
    }

    /// Records the property or the comment on a line that starts with `#`. `line` is the text after the `#`.
    pub fn take_hash_line(&mut self, line: &[u8], number: u64) -> Result<()> {
        self.parse_hash_line(line, number).map_err(|error| error.blaming_line(number))
    }

    /// Does the work of [`Self::take_hash_line`], but may leave the line's number out of an error.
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
            // Older programs put an offset here. Golly does not apply it, so it is kept as a comment.
            b"R" | b"P" if is_offset => self.add_comment(line),
            b"r" if is_rle && !self.has_final_rule && self.set_property(Property::Rule, text, number)? => Ok(()),
            b"R" if !is_rle && self.set_property(Property::Rule, text, number)? => Ok(()),
            b"G" if !is_rle && self.set_property(Property::Generation, text, number)? => Ok(()),
            b"N" if text.is_empty() => Ok(()),
            b"N" if self.metadata.name.is_none() => self.add_comment(&[b"Name:", rest].concat()),
            b"O" if self.metadata.author.is_none() => self.add_comment(&[b"Author:", rest].concat()),
            b"C" | b"c" | b"D" | b"N" | b"O" => self.add_comment(rest),
            _ => self.add_unmarked_comment(line, number),
        }
    }

    /// Parses the `pairs` that follow Golly's `#CXRLE`, such as `Pos=1,2 Gen=3`. They may have spaces anywhere, and
    /// other programs may add keys of their own.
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

    /// Keeps as a comment a `line` that has no known comment prefix. If it looks like cells, it is blamed should the
    /// pattern turn out to be empty.
    pub fn add_unmarked_comment(&mut self, line: &[u8], number: u64) -> Result<()> {
        if looks_like_cells(&line.to_str_lossy()) {
            self.blame_if_empty(number, "this looks like some, but stands where a comment would");
        }
        self.add_comment(line).map_err(|error| error.blaming_line(number))
    }

    /// Arranges for [`Self::finish`] to fail with `line` and `cause` if the pattern has no cells. The first call wins.
    pub fn blame_if_empty(&mut self, line: u64, cause: &'static str) {
        self.line_to_blame.get_or_insert((line, cause));
    }

    /// Records that another pattern starts on `line`, and will not be read.
    pub fn record_second_pattern(&mut self, line: u64) {
        self.blame_if_empty(line, "the first pattern is empty, and this starts another");
        self.warnings.push(format!("only the first pattern was read; another starts on line {line}"));
        self.unread = Some("a second pattern");
    }

    /// Records that a cell on `line` is in `state`, and returns the state as a byte. Whether the rule has that state is
    /// checked once the whole file has been read.
    #[inline]
    pub fn record_state(&mut self, state: u64, line: u64) -> Result<u8> {
        let state = u8::try_from(state)
            .map_err(|_| Error::no_such_state(format!("a cell is in state {state}, which no rule has")))?;
        if state > self.rule_info.highest_states.last().map_or(1, |&(highest, _)| highest) {
            self.rule_info.highest_states.push((state, line));
        }
        Ok(state)
    }

    /// Returns the north-west cell of a pattern that has this `size`. If the file gives no position, the pattern starts
    /// at the origin on the plane, and is centred on a finite grid.
    pub fn corner(&self, size: Option<[u64; 2]>) -> [BigInt; 2] {
        if let Some(position) = &self.position {
            return position.clone();
        }
        let sides = self.system.topology.sides();
        let fits = |size: &[u64; 2]| (0..2).all(|axis| (1..=sides[axis].unwrap_or(u64::MAX)).contains(&size[axis]));
        let size = size.filter(|size| sides != [None; 2] && fits(size));
        size.unwrap_or(sides.map(|side| side.unwrap_or(0))).map(|side| -BigInt::from(side / 2))
    }

    /// Combines this information with the cells. `declared_box` is the box that the file says its pattern fills, if
    /// any.
    pub fn finish(self, store: Store, layers: Vec<Tree>, declared_box: Option<Rect>) -> Result<ParsedFile> {
        layers.iter().try_for_each(|&layer| check_reach(&store, layer))?;
        if let Some((line, cause)) = self.line_to_blame.filter(|_| store.bounds_of_all(&layers).is_none()) {
            return Err(Error::on_line(line, format!("no cells were found: {cause}")));
        }
        let Self { system, generation, metadata, contest_steps, warnings, unread, rule_info, .. } = self;
        let loaded = LoadedPattern {
            store,
            layers,
            system,
            generation,
            metadata,
            declared_box,
            contest_steps,
            warnings,
            unread,
        };
        Ok(ParsedFile { loaded, rule_info })
    }
}
