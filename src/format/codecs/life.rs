//! The formats Life 1.05 and Life 1.06. One reader serves both. As in Golly, either may have a rule after `#R`.
//!
//! ```text
//! #Life 1.05                                #Life 1.06
//! #P -1 -1     a block's north-west cell    0 -1     x and y of each live cell
//! .*           the block's rows             1 0
//! ..*                                       -1 1
//! *
//! ```

use super::shared::{FileInfo, LOST_LINE_BREAKS, ParsedFile, UNEQUAL_INDENT, UnorderedBuilder, read_row};
use crate::base::error::{Error, Result, quoted};
use crate::format::text::{LONGEST_TEXT, LinePiece, Lines, is_made_of, starts_with_any_case, trimmed};
use crate::format::values::{Format, PatternToWrite};
use crate::model::bitmap::{low_bits, set_bits};
use crate::model::number::parse_coordinate;
use crate::quadtree::Store;
use bstr::ByteSlice;
use num_bigint::BigInt;
use num_traits::Zero;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};

/// The side of the blocks that are written, in cells. A row fits in a word, and in the 80 characters that Life 1.05
/// allows on a line.
const BLOCK_SIDE: u64 = 64;
/// The memory that the writer takes for each block, apart from its rows.
const BLOCK_BYTES: usize = 80;
/// When memory is short, the writer flushes a band of blocks before it is complete, but only once it takes this many
/// bytes. A lower value would split the output into more blocks.
const LEAST_WRITTEN_EARLY: u64 = 256 << 10;
const HASH_IS_NO_CELL: &str = "'#' is not a cell; use '.' for dead, and '*' for alive";

/// Returns the format that a line `#Life 1.05` or `#Life 1.06` declares, given the text after its `#`.
pub(crate) fn version(after_hash: &str) -> Option<Format> {
    let number = starts_with_any_case(after_hash, "Life")
        .then(|| after_hash["Life".len()..].trim_start())?
        .strip_prefix("1.0")?;
    Some(if number.starts_with('6') { Format::Life106 } else { Format::Life105 })
}

/// Returns whether the text after a `#` starts a block: it is `P` and perhaps a position, and not a word of prose.
pub(crate) fn starts_block(after_hash: &str) -> bool {
    after_hash.strip_prefix('P').is_some_and(|rest| !rest.trim_start().starts_with(char::is_alphabetic))
}

/// Reads the first pattern in a file of either version.
pub(crate) fn read(lines: &mut Lines<impl Read>, store: Store) -> Result<ParsedFile> {
    let (mut info, mut builder) = (FileInfo::new(store.budget()), UnorderedBuilder::new(store)?);
    let (mut corner, mut y, mut has_header) = (<[BigInt; 2]>::default(), 0, false);
    // These describe the current block. `doubtful` is the number of a line such as `#####` under one of its rows. That
    // is a comment if the block ends there, and an error if more rows follow.
    let (mut is_in_block, mut block_indent, mut doubtful) = (false, None, None);
    while let Some(LinePiece { bytes: whole, number, .. }) = lines.next_numbered(LONGEST_TEXT)? {
        let (bytes, indent) = (trimmed(whole), whole.len() - whole.trim_ascii_start().len());
        let line = bytes.to_str_lossy();
        if line.strip_prefix('#').is_some_and(starts_block) {
            (is_in_block, block_indent, doubtful) = (true, None, None);
        }
        is_in_block |= line.starts_with(['.', '*']);
        let is_like_row = line.starts_with('#') && line.chars().all(|sign| ".#*".contains(sign));
        doubtful = doubtful.or((is_like_row && y > 0).then_some(number));
        let taken = match line.strip_prefix('#') {
            Some(after_hash) if version(after_hash).is_some() => {
                if std::mem::replace(&mut has_header, true) {
                    info.record_second_pattern(number);
                    break;
                }
                if after_hash.split_once("1.0").is_some_and(|(_, rest)| rest.split_whitespace().nth(1).is_some()) {
                    info.blame_if_empty(number, LOST_LINE_BREAKS);
                }
                Ok(())
            }
            Some("P") => {
                (corner, y) = Default::default();
                Ok(())
            }
            Some(after_hash) if starts_block(after_hash) => {
                parse_point(&after_hash[1..]).map(|point| (corner, y) = (point, 0))
            }
            Some(after_hash) if is_inclusion(after_hash) => {
                Err(Error::unsupported("Xlife's #I, which takes in another pattern, is not supported"))
            }
            Some(after_hash) if is_in_block && is_like_row && after_hash.contains('.') => {
                Err(Error::malformed(HASH_IS_NO_CELL))
            }
            Some(_) => info.take_hash_line(&bytes[1..], number),
            None if line.is_empty() => Ok(()),
            None if line.starts_with(['.', '*', 'O', 'o']) => {
                if let Some(line) = doubtful {
                    return Err(Error::on_line(line, HASH_IS_NO_CELL));
                }
                if *block_indent.get_or_insert(indent) != indent {
                    return Err(Error::on_line(number, UNEQUAL_INDENT));
                }
                let add = |x, length| (x..x + length).try_for_each(|x| builder.add(&corner, [x, y]));
                read_row(bytes, b"*Oo", false, add).map(|_| y += 1).map_err(|error| error.at(number, 0))
            }
            None => parse_point(&line).and_then(|cell| builder.add(&cell, [0, 0])),
        };
        taken.map_err(|error| error.blaming_line(number))?;
    }
    let (store, layers) = builder.finish()?;
    info.finish(store, layers, None)
}

/// Returns whether the text after a `#` is Xlife's command to include a pattern: `I`, a name, and numbers that place
/// it.
fn is_inclusion(after_hash: &str) -> bool {
    let mut words = after_hash.split_whitespace();
    words.next() == Some("I")
        && words.nth(1).is_some_and(|first| [first].into_iter().chain(words).all(|word| word.parse::<i64>().is_ok()))
}

/// Parses an x and a y with spaces between them.
fn parse_point(text: &str) -> Result<[BigInt; 2]> {
    match text.split_whitespace().take(3).collect::<Vec<_>>()[..] {
        [x, y] => Ok([parse_coordinate(x)?, parse_coordinate(y)?]),
        _ => Err(Error::malformed(format!("{} should be two numbers, x and y", quoted(text.trim())))),
    }
}

/// Writes the lines before the cells. `version` is "1.05" or "1.06".
fn write_header(out: &mut dyn Write, pattern: &PatternToWrite, version: &str) -> io::Result<()> {
    writeln!(out, "#Life {version}")?;
    pattern.metadata.write(out, ["#D Name:", "#D Author:", "#D"])?;
    if !pattern.is_life_on_the_plane() {
        writeln!(
            out,
            "#R {}",
            if version == "1.05" { survival_first(pattern.rule_notation()) } else { pattern.rule_notation() }
        )?;
    } else if version == "1.05" {
        writeln!(out, "#N")?;
    }
    if pattern.generation.is_zero() { Ok(()) } else { writeln!(out, "#G {}", pattern.generation) }
}

/// Respells a `rule` such as `B36/S23` as `23/36`, keeping any suffix. Life 1.05 has no spelling of its own for other
/// kinds of rule, so those are returned unchanged.
fn survival_first(rule: String) -> String {
    let Some((birth, rest)) = rule.strip_prefix('B').and_then(|rule| rule.split_once("/S")) else { return rule };
    let (survival, suffix) = rest.split_at(rest.find(['H', 'V', ':']).unwrap_or(rest.len()));
    if is_made_of(birth, "") && is_made_of(survival, "") { format!("{survival}/{birth}{suffix}") } else { rule }
}

/// Writes Life 1.06, which has a line for each live cell.
pub(crate) fn write_106(out: &mut dyn Write, pattern: &PatternToWrite) -> Result<()> {
    let (tree, bounds) = pattern.bounds_within_limit(|tree, _| pattern.store.population(tree))?;
    write_header(out, pattern, "1.06")?;
    pattern.store.for_each_run(tree, &bounds.start(), pattern.budget, |run| {
        let y = (&bounds.y + run.y).to_string();
        Ok((run.x..run.x + run.length).try_for_each(|x| writeln!(out, "{} {y}", &bounds.x + x))?)
    })
}

/// Writes Life 1.05. The cells arrive in reading order, so they are gathered into a *band*, which is one row of blocks.
/// The band is written when the cells move on to the next.
pub(crate) fn write_105(out: &mut dyn Write, pattern: &PatternToWrite) -> Result<()> {
    let (tree, bounds) = pattern.bounds_within_limit(|tree, _| pattern.store.population(tree))?;
    write_header(out, pattern, "1.05")?;
    let mut flush = |band: u64, blocks: BTreeMap<u64, Vec<u64>>| {
        for (column, rows) in blocks {
            let blank = rows.iter().take_while(|&&row| row == 0).count();
            writeln!(out, "#P {} {}", &bounds.x + column * BLOCK_SIDE, &bounds.y + band * BLOCK_SIDE + blank)?;
            for row in &rows[blank..] {
                let (mut line, length) =
                    ([b'.'; BLOCK_SIDE as usize + 1], row.checked_ilog2().unwrap_or(0) as usize + 1);
                set_bits(*row).for_each(|x| line[x] = b'*');
                line[length] = b'\n';
                out.write_all(&line[..=length])?;
            }
        }
        io::Result::Ok(())
    };
    let (mut band, mut blocks, mut room) = (0, BTreeMap::<u64, Vec<u64>>::new(), pattern.budget.empty_claim());
    pattern.store.for_each_run(tree, &bounds.start(), pattern.budget, |run| {
        let end = run.x + run.length;
        for column in run.x / BLOCK_SIDE..end.div_ceil(BLOCK_SIDE) {
            // Blocks may overlap, so a band can be written in parts.
            let is_full = room.bytes() > LEAST_WRITTEN_EARLY && !pattern.budget.has_room(room.bytes());
            if run.y / BLOCK_SIDE != band || is_full {
                flush(std::mem::replace(&mut band, run.y / BLOCK_SIDE), std::mem::take(&mut blocks))?;
                room.shrink(0);
            }
            let (rows, y) = (blocks.entry(column).or_default(), (run.y % BLOCK_SIDE) as usize);
            let before = |x: u64| low_bits(x.saturating_sub(column * BLOCK_SIDE).min(BLOCK_SIDE) as usize);
            if rows.capacity() <= y {
                let more = (y + 1).next_power_of_two() - rows.capacity();
                room.grow((more * size_of::<u64>() + if rows.is_empty() { BLOCK_BYTES } else { 0 }) as u64)?;
                rows.reserve_exact(rows.capacity() + more - rows.len());
            }
            rows.resize(y + 1, 0);
            rows[y] |= before(end) & !before(run.x);
        }
        Ok(())
    })?;
    Ok(flush(band, blocks)?)
}
