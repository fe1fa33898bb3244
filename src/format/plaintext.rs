//! Plaintext: comments after `!`, and rows of `.` and `O`. Since `#` is a live cell too, it starts a comment only before
//! the first row.
//!
//! The format has no rule, position or generation. They go in comments of their own, which only lifeleap reads.
//! David Bell's dblife is the same, but its rows may have counts, as in `2.3O`, and a line such as `1k1h@!` moves them.

use super::draft::Field;
use super::lines::{LONG_COMMENT, LONGEST_TEXT, Lines, Piece};
use super::wording::looks_like_cells;
use super::{About, Draft, Format, Reading, Saved};
use crate::base::error::{Error, Result, quoted};
use crate::model::topology::{Rect, Topology};
use crate::quadtree::{Builder, LONGEST_EXTENT, Store};
use bstr::ByteSlice;
use num_traits::{ToPrimitive, Zero};
use std::io::{self, Read, Write};

/// The signs of a live cell.
const LIVE: &[u8] = b"O*oX#";
pub(super) const UNEQUAL_INDENT: &str =
    "this row is not indented as the first is; give all the same indent, and write dead cells as '.'";
const ROW_OR_COMMENT: &str = "this may be cells or a comment; write cells as 'O', or start it with '!'";
/// No banner has more bytes.
const LONGEST_BANNER: usize = 4 << 10;

/// The rows so far.
#[derive(Default)]
struct Picture {
    /// Where they start, after dblife's moves.
    corner: [i64; 2],
    /// Blank lines count too, but only after the first row.
    y: u64,
    width: u64,
    height: u64,
    indent: Option<usize>,
    /// The lines of the first row and of the last, if each might be a ruled line or a comment.
    rules: [Option<u64>; 2],
    has_letters: bool,
}

pub(super) fn read(lines: &mut Lines<impl Read>, store: Store) -> Result<Reading> {
    let (mut draft, mut picture) = (Draft::new(Format::Plaintext, store.budget()), Picture::default());
    let mut builder = Builder::new(store)?;
    // Lines such as `#####` before the first row wait for what follows them to show whether they are a banner.
    let (mut waiting, mut has_hash_comments) = (Vec::<(Vec<u8>, u64)>::new(), false);
    while let Some(Piece { bytes: line, number, is_last }) = lines.next_piece(LONGEST_TEXT)? {
        let row = line.trim_ascii();
        let may_wait = picture.height == 0 && (is_solid(row) && is_row(row) || row.is_empty() && !waiting.is_empty());
        if may_wait && waiting.iter().map(|(line, _)| line.len() + 1).sum::<usize>() + line.len() < LONGEST_BANNER {
            waiting.push((line.into(), number));
            continue;
        }
        let is_hash_comment = row.starts_with(b"#") && picture.height == 0 && !is_row(row);
        has_hash_comments |= is_hash_comment;
        let is_banner = is_hash_comment || has_hash_comments && !row.contains(&b'#') && has_letters(row);
        for (line, number) in waiting.extract_if(.., |_| !row.starts_with(b"!")) {
            match line.trim_ascii() {
                [b'#', remark @ ..] if is_banner => draft.remark(remark, number)?,
                _ => picture.add_line(&line, number, &mut builder)?,
            }
        }
        let (has_rows, is_comment) = (picture.height > 0, row.starts_with(b"!") || is_hash_comment);
        let taken = match (row, move_in(row)) {
            _ if is_comment && !is_last => Err(Error::malformed(LONG_COMMENT)),
            ([b'!', remark @ ..], _) if has_rows && starts_pattern(&remark.to_str_lossy()) => {
                draft.note_second_pattern(number);
                break;
            }
            ([b'!', remark @ ..], _) => note(remark, number, &mut draft),
            ([b'#', remark @ ..], _) if is_comment => draft.remark(remark, number),
            (_, Some(_)) if has_rows => {
                Err(Error::unsupported("dblife's moves are supported only before the first row"))
            }
            (_, Some([dx, dy])) => {
                picture.corner = [picture.corner[0].saturating_add(dx), picture.corner[1].saturating_add(dy)];
                Ok(())
            }
            _ if is_last => picture.add_line(line, number, &mut builder),
            _ => {
                let indent = picture.start_row(line, number)?;
                let mut width = picture.add_cells(&line[indent..], 0, false, number, &mut builder)?;
                read_rest_of_row(lines, |cells| {
                    picture.add_cells(cells, width, false, number, &mut builder).map(|end| width = end)
                })
            }
        };
        taken.map_err(|error| error.blaming_line(number))?;
        if let Some(position) = draft.position.as_ref().filter(|_| picture.height == 0) {
            builder.start_at(position)?;
        }
    }
    if let Some(&(_, line)) = waiting.first().filter(|_| has_hash_comments) {
        return Err(Error::on_line(line, ROW_OR_COMMENT));
    }
    waiting.iter().try_for_each(|(line, number)| picture.add_line(line, *number, &mut builder))?;
    if picture.height == 0 && draft.generation.is_zero() {
        judge_lack_of_rows(&mut draft)?;
    }
    if let Some(line) = picture.rules[0].or(picture.rules[1]).filter(|_| picture.has_letters) {
        return Err(Error::on_line(line, ROW_OR_COMMENT));
    }
    let Picture { corner, width, height, .. } = picture;
    let [x, y] = draft.corner(Some([width, height]));
    let [x, y] = if draft.system.topology == Topology::Plane { [x + corner[0], y + corner[1]] } else { [x, y] };
    let (store, layers) = builder.finish(&[x.clone(), y.clone()])?;
    draft.finish(store, layers, Some(Rect::new(x, y, width, height)))
}

/// Whether a line that starts with `#` is a row, though perhaps a faulty one. `#O` and a name is a comment.
pub(super) fn is_row(line: &[u8]) -> bool {
    let is_cells = |word: &[u8]| word.iter().all(|byte| *byte == b'.' || LIVE.contains(byte));
    let mut words = line.split(u8::is_ascii_whitespace);
    words.clone().next().is_some_and(|first| is_cells(first) && first.contains(&b'.')) || words.all(is_cells)
}

/// A very long row is not held whole.
fn read_rest_of_row(lines: &mut Lines<impl Read>, mut read: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    while let Some(Piece { bytes, is_last, .. }) = lines.next_piece(LONGEST_TEXT)? {
        if is_last {
            return read(bytes.trim_ascii_end());
        }
        read(bytes)?;
    }
    Ok(())
}

/// The first release wrote an empty pattern as a name, if only a blank one, and its comments.
fn judge_lack_of_rows(draft: &mut Draft) -> Result<()> {
    let About { name, comments, .. } = &draft.about;
    let has_text = comments.iter().any(|comment| !comment.is_empty());
    let has_cells = comments.iter().any(|comment| comment.contains(&b'.') && looks_like_cells(&comment.to_str_lossy()));
    if name.is_none() && has_text || has_cells {
        return Err(Error::on_line(1, "there is no pattern here, only comments"));
    }
    let is_named = name.as_ref().is_some_and(|name| !name.text.is_empty());
    draft.warnings.extend(is_named.then(|| "the file may have been cut short: it has a name, and no rows".into()));
    Ok(())
}

/// Whether a line starts with `#` and has no dead cell, so that it might be a ruled line or an empty comment.
fn is_solid(line: &[u8]) -> bool {
    line.starts_with(b"#") && !line.contains(&b'.')
}

fn has_letters(row: &[u8]) -> bool {
    row.find_byteset("O*oX").is_some()
}

impl Picture {
    /// A whole row, or a blank line.
    fn add_line(&mut self, line: &[u8], number: u64, builder: &mut Builder) -> Result<()> {
        if line.trim_ascii().is_empty() {
            self.y += u64::from(self.height > 0);
            return Ok(());
        }
        self.start_row(line, number)?;
        self.add_cells(line.trim_ascii(), 0, true, number, builder).map(drop)
    }

    /// Returns its indent.
    fn start_row(&mut self, line: &[u8], number: u64) -> Result<usize> {
        let (row, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
        if *self.indent.get_or_insert(indent) != indent {
            return Err(Error::on_line(number, UNEQUAL_INDENT));
        }
        let first = if self.height == 0 { is_solid(row).then_some(number) } else { self.rules[0] };
        self.rules = [first, row.iter().all(|&byte| byte == b'#').then_some(number)];
        self.has_letters = self.has_letters || has_letters(row);
        (self.y, self.height) = (self.y + 1, self.y + 1);
        Ok(indent)
    }

    /// Adds to the last row from some column, and returns the next.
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

/// How far a line of dblife's commands moves east and south. They are `vi`'s keys, each perhaps after a count.
pub(super) fn move_in(line: &[u8]) -> Option<[i64; 2]> {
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

/// Whether a comment after some rows is how we start another pattern.
fn starts_pattern(remark: &str) -> bool {
    let is_number = |text: &str| text.trim().parse::<num_bigint::BigUint>().is_ok();
    remark.starts_with("Name:")
        || remark.strip_prefix("Generation:").is_some_and(|text| text.len() < 2000 && is_number(text))
}

fn note(remark: &[u8], number: u64, draft: &mut Draft) -> Result<()> {
    let is_field = match remark.to_str_lossy().split_once(':') {
        Some(("Rule", text)) => draft.set(Field::Rule, text, number)?,
        Some(("Generation", text)) => draft.set(Field::Generation, text, number)?,
        Some(("Position", text)) => draft.set(Field::Position, text, number)?,
        _ => false,
    };
    if is_field { Ok(()) } else { draft.comment(remark) }
}

/// What went wrong in a row whose place in the file is not yet known.
pub(super) enum RowError {
    Stray { index: usize, letter: String },
    Other(Error),
}

impl RowError {
    pub fn at(self, line: u64, indent: usize) -> Error {
        match self {
            Self::Stray { index, letter } => {
                let cause = format!("{} is not a cell; use '.' for dead, and 'O' or '*' for alive", quoted(letter));
                Error::at(line, indent + index + 1, cause)
            }
            Self::Other(error) => error.blaming_line(line),
        }
    }
}

/// Visits the start and the length of each run of `live` signs in a row of text, and returns its width.
///
/// dblife has no count under 2, and ends each row at its last live cell. Digits that do otherwise are no counts, and are
/// probably the states of a picture in some other format.
pub(super) fn read_row(
    row: &[u8],
    live: &[u8],
    has_counts: bool,
    mut visit: impl FnMut(u64, u64) -> Result<()>,
) -> Result<u64, RowError> {
    let mut is_live = [false; 256];
    live.iter().for_each(|&sign| is_live[usize::from(sign)] = true);
    let has_counts = has_counts && row.last().is_some_and(|last| live.contains(last));
    let stray = |index: usize| RowError::Stray { index, letter: String::from_iter(row[index..].chars().next()) };
    let (mut x, mut index, mut count) = (0u64, 0, 1);
    for same in row.chunk_by(|a, b| (a == b) | (a.is_ascii_digit() & b.is_ascii_digit())) {
        if has_counts && same[0].is_ascii_digit() {
            let possible = 2..(LONGEST_EXTENT / 2).saturating_sub(x);
            let number = same.to_str_lossy().parse().ok().filter(|number| possible.contains(number));
            count = number.ok_or_else(|| stray(index))?;
        } else {
            let length = same.len() as u64 + std::mem::replace(&mut count, 1) - 1;
            match same[0] {
                b'.' => {}
                sign if is_live[usize::from(sign)] => visit(x, length).map_err(RowError::Other)?,
                _ => return Err(stray(index)),
            }
            x += length;
        }
        index += same.len();
    }
    Ok(x)
}

pub(super) fn write(out: &mut dyn Write, saved: &Saved) -> Result<()> {
    let (tree, bounds) = saved.spelled_out(|_, bounds| &bounds.width * &bounds.height)?;
    saved.about.write(out, ["!Name:", "!Author:", "!"])?;
    if !saved.is_life_on_the_plane() {
        writeln!(out, "!Rule: {}", saved.notation())?;
    }
    if !saved.generation.is_zero() {
        writeln!(out, "!Generation: {}", saved.generation)?;
    }
    if !bounds.x.is_zero() || !bounds.y.is_zero() || saved.system.topology != Topology::Plane {
        writeln!(out, "!Position: {},{}", bounds.x, bounds.y)?;
    }
    let Some(width @ 1..) = bounds.width.to_u64() else { return Ok(writeln!(out, ".")?) };
    let mut canvas = Canvas { out, width, start: 0, text: Vec::new() };
    canvas.clear();
    saved.store.for_each_run(tree, &bounds.start(), saved.budget, |run| {
        let first = run.y * (width + 1) + run.x;
        Ok(canvas.draw(first, first + run.length)?)
    })?;
    let end = bounds.height.to_u64().unwrap_or(0) * (width + 1);
    canvas.draw(end, end)?;
    Ok(canvas.out.write_all(&canvas.text[..(end - canvas.start) as usize])?)
}

/// A stretch of the rows' text, which moves on as cells are drawn.
struct Canvas<'a> {
    out: &'a mut dyn Write,
    width: u64,
    /// Where in the whole text it starts.
    start: u64,
    text: Vec<u8>,
}

impl Canvas<'_> {
    const BYTES: usize = 16 << 10;

    fn clear(&mut self) {
        self.text.clear();
        self.text.resize(Self::BYTES, b'.');
        let first_end = (self.width - self.start % (self.width + 1)) as usize;
        self.text.iter_mut().skip(first_end).step_by(self.width as usize + 1).for_each(|end| *end = b'\n');
    }

    #[inline]
    fn draw(&mut self, first: u64, end: u64) -> io::Result<()> {
        loop {
            let [from, to] = [first, end].map(|at| (at.saturating_sub(self.start) as usize).min(Self::BYTES));
            self.text[from..to].fill(b'O');
            if end <= self.start + Self::BYTES as u64 {
                return Ok(());
            }
            self.out.write_all(&self.text)?;
            self.start += Self::BYTES as u64;
            self.clear();
        }
    }
}
