//! Parses the lines of a macrocell file.
//!
//! The format has no end mark. A file that was cut short is recognised by having more than one square that no later
//! line refers to.

use super::squares::{LineNumber, Squares};
use super::{ORIGIN, RULE_MARK, TEXT_LEVEL};
use crate::base::error::{Error, Result, quoted};
use crate::format::codecs::shared::{FileInfo, LOST_LINE_BREAKS, ParsedFile};
use crate::format::text::{LONGEST_TEXT, Lines};
use crate::model::number::{MOST_BITS_IN_FILE, parse_steps};
use crate::quadtree::{BLOCK_LEVEL, LEAF_LEVEL, Level, Quad, Store, Tree};
use bstr::ByteSlice;
use num_bigint::{BigInt, BigUint};
use std::io::Read;

/// The highest level that is accepted. It allows for the largest coordinates, and for the empty margin that writers
/// add.
const HIGHEST_LEVEL: Level = MOST_BITS_IN_FILE as Level + 4;

/// All that has been read of a file so far.
struct Reader {
    store: Store,
    info: FileInfo,
    squares: Squares,
    timeline: Option<Timeline>,
    /// Whether a line `@RULE` without our prefix has been seen. The rest of the file is then a rule.
    is_in_pasted_rule: bool,
}

/// The progress through a timeline, which is how Golly saves many generations in one file. A timeline has a line
/// `#FRAMES count start step`, and a line `#FRAME index node` for each generation.
struct Timeline {
    /// How many of the promised frames have not been seen yet.
    frames_left: u64,
    /// The index of the frame at the file's generation, and its root once that has been seen.
    present: Option<(BigUint, Option<LineNumber>)>,
}

/// Reads the first pattern in a macrocell file. Of a timeline, it reads the frame at the file's generation.
pub(crate) fn read(lines: &mut Lines<impl Read>, store: Store) -> Result<ParsedFile> {
    let (info, squares) = (FileInfo::new(store.budget()), Squares::new(store.budget()));
    let mut reader = Reader { store, info, squares, timeline: None, is_in_pasted_rule: false };
    let mut has_open_leaf = false;
    loop {
        let number = lines.number() + 1;
        let Some(line) = lines.next(LONGEST_TEXT)? else { break };
        let taken = match line.trim_ascii() {
            [] => Ok(()),
            line @ [b'[', b'M', ..] if reader.squares.len() == 0 => {
                reader.info.rule_info.needs_upgrade = line.ends_with(b"(lifeleap 0.1.0)");
                if line.contains(&b'$') { Err(Error::malformed(LOST_LINE_BREAKS)) } else { Ok(()) }
            }
            [b'[', b'M', ..] if !reader.is_in_pasted_rule => {
                reader.info.record_second_pattern(number);
                break;
            }
            line if reader.take_rule_line(line, number)? => Ok(()),
            [b'#', after_hash @ ..] => reader.take_hash_line(after_hash, number),
            line @ [b'.' | b'*' | b'$', ..] => {
                has_open_leaf = !line.ends_with(b"$");
                parse_text_leaf(line).and_then(|rows| reader.squares.add_text(rows))
            }
            line => reader.take_node_line(line, number),
        };
        taken.map_err(|error| error.blaming_line(number))?;
    }
    if reader.timeline.as_ref().is_some_and(|timeline| timeline.frames_left > 0) {
        return Err(Error::on_line(lines.number(), "the file is cut short: its timeline lacks some frames"));
    }
    if has_open_leaf && reader.squares.len() == 1 {
        return Err(Error::on_line(lines.number(), "the file is cut short: its only leaf does not end with '$'"));
    }
    if reader.squares.unused() > 1 {
        return Err(Error::on_line(lines.number(), "the file is cut short: some nodes are not part of its last one"));
    }
    if reader.timeline.is_some() {
        reader.info.unread.get_or_insert("the other frames of a timeline");
    }
    let Reader { mut store, info, squares, timeline, .. } = reader;
    // The root is usually the last line. A frame of a timeline may repeat an earlier one, and then has no lines of its
    // own.
    let present = timeline.and_then(|timeline| timeline.present?.1).filter(|_| squares.unused() == 0);
    let root = present.unwrap_or(squares.len() as LineNumber);
    let layers = into_trees(&mut store, squares, root)?;
    info.finish(store, layers, None)
}

/// Parses a line such as `.*$..*$***$` into eight rows, each with its westernmost cell in the lowest bit.
fn parse_text_leaf(line: &[u8]) -> Result<[u8; 8]> {
    // The processor cannot predict the cells, so this loop has no branches on them.
    let (mut cells, mut x, mut y, mut is_valid) = (0u64, 0u32, 0u32, true);
    for &byte in line {
        let (is_alive, ends_row) = (byte == b'*', byte == b'$');
        is_valid &= ends_row | (is_alive | (byte == b'.')) & (x | y < 1 << TEXT_LEVEL);
        cells |= u64::from(is_alive).wrapping_shl(8 * y + x);
        (x, y) = ((x + 1) * u32::from(!ends_row), y + u32::from(ends_row));
    }
    is_valid
        .then(|| cells.to_le_bytes())
        .ok_or_else(|| Error::malformed(format!("{} is not a leaf of 8 x 8 cells", quoted(line))))
}

/// Parses a `word` of decimal digits.
fn whole_number(word: &[u8]) -> Option<u32> {
    word.iter().try_fold(0u32, |number, &digit| number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?))
}

impl Reader {
    /// Adds `line` to the carried rule and returns true, if the line is part of one. Such a line either starts with
    /// [`RULE_MARK`], or is in a rule that has been pasted after the last node.
    fn take_rule_line(&mut self, line: &[u8], number: u64) -> Result<bool> {
        self.is_in_pasted_rule |= line.starts_with(b"@RULE");
        let text = line.strip_prefix(RULE_MARK.as_bytes()).or(self.is_in_pasted_rule.then_some(line));
        text.map_or(Ok(false), |text| self.info.take_rule_line(text.trim_ascii(), number))
    }

    /// Handles a line that starts with `#`, given the `bytes` after that. It may be part of a timeline.
    fn take_hash_line(&mut self, bytes: &[u8], number: u64) -> Result<()> {
        let after_hash = bytes.to_str_lossy();
        let numbers: Option<Vec<_>> = after_hash
            .split_whitespace()
            .skip(1)
            .take(4)
            .map(|word| parse_steps(&word.replace(',', "")).ok())
            .collect();
        match (after_hash.split_whitespace().next(), numbers.as_deref(), &mut self.timeline) {
            (Some("FRAMES"), Some([count, start, step]), _) => {
                let is_among = self.info.generation >= *start && step.bits() > 0;
                let present = is_among.then(|| ((&self.info.generation - start) / step, None));
                self.timeline = Some(Timeline { frames_left: count.try_into().unwrap_or(u64::MAX), present });
            }
            (Some("FRAME"), Some([index, node]), Some(timeline)) => {
                let node = LineNumber::try_from(node).ok().filter(|&node| node as usize <= self.squares.len());
                let node = node.ok_or_else(|| Error::malformed("this frame's node has not been defined"))?;
                self.squares.mark_used(node);
                timeline.frames_left = timeline.frames_left.saturating_sub(1);
                timeline
                    .present
                    .iter_mut()
                    .filter(|present| present.0 == *index)
                    .for_each(|present| present.1 = Some(node));
            }
            _ => self.info.take_hash_line(bytes, number)?,
        }
        Ok(())
    }

    /// Handles a line `level nw ne sw se`. At level 1 the four numbers are states, and above it they are lines.
    fn take_node_line(&mut self, line: &[u8], number: u64) -> Result<()> {
        let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let mut numbers = words.map(whole_number);
        let [Some(Some(level)), Some(Some(nw)), Some(Some(ne)), Some(Some(sw)), Some(Some(se)), None] =
            std::array::from_fn(|_| numbers.next())
        else {
            return Err(Error::malformed(format!("{} should be a level and four node numbers", quoted(line))));
        };
        if !(1..=HIGHEST_LEVEL).contains(&level) {
            return Err(Error::malformed(format!("the level is {level}, but must be from 1 to {HIGHEST_LEVEL}")));
        }
        if level > 1 {
            return self.squares.add_node(&mut self.store, level, [nw, ne, sw, se]);
        }
        let mut states = [0; 4];
        for (state, written) in states.iter_mut().zip([nw, ne, sw, se]) {
            *state = self.info.record_state(written.into(), number)?;
        }
        self.squares.add_states(states)
    }
}

/// Returns a tree for each layer of the square on the line `root`.
///
/// A large root keeps the file's own nodes, by taking [`ORIGIN`] as its origin. Moving it by one row to centre it would
/// make every node a new one.
fn into_trees(store: &mut Store, squares: Squares, root: LineNumber) -> Result<Vec<Tree>> {
    if root == 0 {
        return Ok(vec![store.empty_tree()?]);
    }
    let (level, ids) = squares.finish(store, root)?;
    store.empty(level.max(BLOCK_LEVEL))?;
    let tree = |id| {
        if level >= BLOCK_LEVEL {
            return store.trim(Tree { id, level, origin: ORIGIN });
        }
        // A small root is put in the south-east quadrant of the smallest tree, and then moved into place.
        let (empty, radius) = (store.known_empty(LEAF_LEVEL), 1 << (level - 1));
        let block = Tree::centred(store.join(Quad([empty, empty, empty, id]))?, BLOCK_LEVEL);
        store.translate(block, &[-radius, 1 - radius].map(BigInt::from))
    };
    ids.into_iter().map(tree).collect()
}
