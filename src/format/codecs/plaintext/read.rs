//! Reads plaintext, and David Bell's dblife, which is a variant of it.
//!
//! In dblife, rows may have counts, as in `2.3O`, and a line such as `1k1h@!` moves the pattern.
//!
//! The hard part is `#`. Some files use it for live cells and others to start comments, so it starts a comment only
//! before the first row. Even there, a line such as `#####` may be a row of cells or a *banner*, which is a line that
//! is drawn to set off comments. The lines around it decide, and the file is refused if they leave a doubt.

use crate::base::error::{Error, Result};
use crate::format::codecs::shared::{FileInfo, ParsedFile, Property, UNEQUAL_INDENT, read_row};
use crate::format::text::{LONG_COMMENT, LONGEST_TEXT, LinePiece, Lines, looks_like_cells};
use crate::format::values::FileMetadata;
use crate::model::rect::Rect;
use crate::model::topology::Topology;
use crate::quadtree::{Builder, Store};
use bstr::ByteSlice;
use num_traits::Zero;
use std::io::Read;

/// The characters that stand for a live cell.
const LIVE: &[u8] = b"O*oX#";
const ROW_OR_COMMENT: &str = "this may be cells or a comment; write cells as 'O', or start it with '!'";
/// The most bytes of lines that may be held back in case they are a banner. Beyond that they are taken as cells.
const LONGEST_BANNER: usize = 4 << 10;

/// The shape of the rows that have been read so far.
#[derive(Default)]
struct Rows {
    /// How far dblife's commands have moved the pattern east and south.
    corner: [i64; 2],
    /// The y of the next row. A blank line counts as a row, but only after the first row of cells.
    y: u64,
    width: u64,
    /// The number of rows up to the last that was not blank.
    height: u64,
    /// The indent of the first row, which all rows must share.
    indent: Option<usize>,
    /// The line numbers of the first row and of the last, for each only if it might be a banner or a comment.
    doubtful_lines: [Option<u64>; 2],
    /// Whether any row has a live cell that is not written as `#`.
    has_letters: bool,
}

/// Reads the first pattern in a plaintext or dblife file.
pub(crate) fn read(lines: &mut Lines<impl Read>, store: Store) -> Result<ParsedFile> {
    let (mut info, mut rows) = (FileInfo::new(store.budget()), Rows::default());
    let mut builder = Builder::new(store)?;
    // Lines such as `#####` before the first row are held in `waiting`, with their numbers, until a later line shows
    // whether they are a banner.
    let (mut waiting, mut has_hash_comments) = (Vec::<(Vec<u8>, u64)>::new(), false);
    while let Some(LinePiece { bytes: line, number, is_last }) = lines.next_piece(LONGEST_TEXT)? {
        let row = line.trim_ascii();
        let may_wait = rows.height == 0 && (is_solid(row) && is_row(row) || row.is_empty() && !waiting.is_empty());
        if may_wait && waiting.iter().map(|(line, _)| line.len() + 1).sum::<usize>() + line.len() < LONGEST_BANNER {
            waiting.push((line.into(), number));
            continue;
        }
        let is_hash_comment = row.starts_with(b"#") && rows.height == 0 && !is_row(row);
        has_hash_comments |= is_hash_comment;
        let is_banner = is_hash_comment || has_hash_comments && !row.contains(&b'#') && has_letters(row);
        for (line, number) in waiting.extract_if(.., |_| !row.starts_with(b"!")) {
            match line.trim_ascii() {
                [b'#', comment @ ..] if is_banner => info.take_hash_line(comment, number)?,
                _ => rows.add_line(&line, number, &mut builder)?,
            }
        }
        let (has_rows, is_comment) = (rows.height > 0, row.starts_with(b"!") || is_hash_comment);
        let taken = match (row, parse_dblife_move(row)) {
            _ if is_comment && !is_last => Err(Error::too_large(LONG_COMMENT)),
            ([b'!', comment @ ..], _) if has_rows && starts_pattern(&comment.to_str_lossy()) => {
                info.record_second_pattern(number);
                break;
            }
            ([b'!', comment @ ..], _) => take_bang_line(comment, number, &mut info),
            ([b'#', comment @ ..], _) if is_comment => info.take_hash_line(comment, number),
            (_, Some(_)) if has_rows => {
                Err(Error::unsupported("dblife's moves are supported only before the first row"))
            }
            (_, Some([dx, dy])) => {
                rows.corner = [rows.corner[0].saturating_add(dx), rows.corner[1].saturating_add(dy)];
                Ok(())
            }
            _ if is_last => rows.add_line(line, number, &mut builder),
            _ => {
                let indent = rows.start_row(line, number)?;
                let mut width = rows.add_cells(&line[indent..], 0, false, number, &mut builder)?;
                read_rest_of_row(lines, |cells| {
                    rows.add_cells(cells, width, false, number, &mut builder).map(|end| width = end)
                })
            }
        };
        taken.map_err(|error| error.blaming_line(number))?;
        if let Some(position) = info.position.as_ref().filter(|_| rows.height == 0) {
            builder.start_at(position)?;
        }
    }
    if let Some(&(_, line)) = waiting.first().filter(|_| has_hash_comments) {
        return Err(Error::on_line(line, ROW_OR_COMMENT));
    }
    waiting.iter().try_for_each(|(line, number)| rows.add_line(line, *number, &mut builder))?;
    if rows.height == 0 && info.generation.is_zero() {
        check_rowless_file(&mut info)?;
    }
    if let Some(line) = rows.doubtful_lines[0].or(rows.doubtful_lines[1]).filter(|_| rows.has_letters) {
        return Err(Error::on_line(line, ROW_OR_COMMENT));
    }
    let Rows { corner, width, height, .. } = rows;
    let [x, y] = info.corner(Some([width, height]));
    let [x, y] = if info.system.topology == Topology::Plane { [x + corner[0], y + corner[1]] } else { [x, y] };
    let (store, layers) = builder.finish(&[x.clone(), y.clone()])?;
    info.finish(store, layers, Some(Rect::new(x, y, width, height)))
}

/// Returns whether `line`, which starts with `#`, is a row of cells, though perhaps a faulty one. A line such as `#O
/// John Conway` is a comment.
pub(crate) fn is_row(line: &[u8]) -> bool {
    let is_cells = |word: &[u8]| word.iter().all(|byte| *byte == b'.' || LIVE.contains(byte));
    let mut words = line.split(u8::is_ascii_whitespace);
    words.clone().next().is_some_and(|first| is_cells(first) && first.contains(&b'.')) || words.all(is_cells)
}

/// Calls `read` with each remaining piece of a row that is too long to be held whole.
fn read_rest_of_row(lines: &mut Lines<impl Read>, mut read: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    while let Some(LinePiece { bytes, is_last, .. }) = lines.next_piece(LONGEST_TEXT)? {
        if is_last {
            return read(bytes.trim_ascii_end());
        }
        read(bytes)?;
    }
    Ok(())
}

/// Fails if a file with no rows cannot be meant as an empty pattern. The first release of lifeleap wrote an empty
/// pattern as a name, perhaps a blank one, and its comments, so such a file is accepted.
fn check_rowless_file(info: &mut FileInfo) -> Result<()> {
    let FileMetadata { name, comments, .. } = &info.metadata;
    let has_text = comments.iter().any(|comment| !comment.is_empty());
    let has_cells = comments.iter().any(|comment| comment.contains(&b'.') && looks_like_cells(&comment.to_str_lossy()));
    if name.is_none() && has_text || has_cells {
        return Err(Error::on_line(1, "there is no pattern here, only comments"));
    }
    let is_named = name.as_ref().is_some_and(|name| !name.text.is_empty());
    info.warnings.extend(is_named.then(|| "the file may have been cut short: it has a name, and no rows".into()));
    Ok(())
}

/// Returns whether `line` starts with `#` and has no dead cell, so that it might be a banner or an empty comment.
fn is_solid(line: &[u8]) -> bool {
    line.starts_with(b"#") && !line.contains(&b'.')
}

/// Returns whether `row` has a live cell that is not written as `#`.
fn has_letters(row: &[u8]) -> bool {
    row.find_byteset("O*oX").is_some()
}

impl Rows {
    /// Adds a `line` that is a whole row, or is blank.
    fn add_line(&mut self, line: &[u8], number: u64, builder: &mut Builder) -> Result<()> {
        if line.trim_ascii().is_empty() {
            self.y += u64::from(self.height > 0);
            return Ok(());
        }
        self.start_row(line, number)?;
        self.add_cells(line.trim_ascii(), 0, true, number, builder).map(drop)
    }

    /// Starts the row that is on `line`, and returns its indent.
    fn start_row(&mut self, line: &[u8], number: u64) -> Result<usize> {
        let (row, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
        if *self.indent.get_or_insert(indent) != indent {
            return Err(Error::on_line(number, UNEQUAL_INDENT));
        }
        let first = if self.height == 0 { is_solid(row).then_some(number) } else { self.doubtful_lines[0] };
        self.doubtful_lines = [first, row.iter().all(|&byte| byte == b'#').then_some(number)];
        self.has_letters = self.has_letters || has_letters(row);
        (self.y, self.height) = (self.y + 1, self.y + 1);
        Ok(indent)
    }

    /// Adds `cells` to the current row, starting at column `start`, and returns the column after them.
    fn add_cells(
        &mut self,
        cells: &[u8],
        start: u64,
        has_counts: bool,
        line: u64,
        builder: &mut Builder,
    ) -> Result<u64> {
        let (y, column) = (self.y - 1, self.indent.unwrap_or(0) + start as usize);
        let width = read_row(cells, LIVE, has_counts, |x, length| builder.add(start + x, y, length));
        let end = start + width.map_err(|error| error.at(line, column).blaming_line(line))?;
        self.width = self.width.max(end);
        Ok(end)
    }
}

/// Returns how far a `line` of dblife's commands moves the pattern east and south, or `None` if it is no such line. The
/// commands are `vi`'s keys `h`, `j`, `k` and `l`, each perhaps after a count.
pub(crate) fn parse_dblife_move(line: &[u8]) -> Option<[i64; 2]> {
    let (mut moved, mut count) = ([0i64; 2], None);
    for &byte in line.strip_suffix(b"!").unwrap_or(line).trim_ascii().strip_suffix(b"@")? {
        let (axis, sign) = match byte {
            b'0'..=b'9' => {
                count = Some(count.unwrap_or(0i32).checked_mul(10)?.checked_add((byte - b'0').into())?);
                continue;
            }
            b' ' => continue,
            b'h' => (0, -1),
            b'l' => (0, 1),
            b'k' => (1, -1),
            b'j' => (1, 1),
            _ => return None,
        };
        moved[axis] += sign * i64::from(count.take().unwrap_or(1));
    }
    count.is_none().then_some(moved)
}

/// Returns whether a `comment` that follows some rows is one with which our writer starts a pattern.
fn starts_pattern(comment: &str) -> bool {
    let is_number = |text: &str| text.trim().parse::<num_bigint::BigUint>().is_ok();
    comment.starts_with("Name:")
        || comment.strip_prefix("Generation:").is_some_and(|text| text.len() < 2000 && is_number(text))
}

/// Records the text after a `!`: as the rule, the generation or the position if it gives one, or else as a comment.
fn take_bang_line(comment: &[u8], number: u64, info: &mut FileInfo) -> Result<()> {
    let is_field = match comment.to_str_lossy().split_once(':') {
        Some(("Rule", text)) => info.set_property(Property::Rule, text, number)?,
        Some(("Generation", text)) => info.set_property(Property::Generation, text, number)?,
        Some(("Position", text)) => info.set_property(Property::Position, text, number)?,
        _ => false,
    };
    if is_field { Ok(()) } else { info.add_comment(comment) }
}
