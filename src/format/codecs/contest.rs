//! The contest's input: a line `w h n m A B C`, then `h` rows of `w` cells, with `.` for dead and `#` for alive.
//!
//! The grid is a torus. It is to be run for `n` steps, with a frame printed every `m`. A cell survives with `A` to `B`
//! neighbours, and is born with exactly `C`.
//!
//! There are two readers: [`read_input`] gives a bitmap for a contest job, and [`read`] gives a tree, as for any
//! format.

use super::shared::{FileInfo, ParsedFile, lacks_states};
use crate::base::error::{Error, Result, quoted};
use crate::base::memory::{Budget, BudgetVec};
use crate::format::text::{LinePiece, Lines};
use crate::format::values::PatternToWrite;
use crate::kernel::text::{Piece, RENDER_SLACK, parse_cells};
use crate::model::automaton::System;
use crate::model::bitmap::{Bitmap, set_bits};
use crate::model::isa::Isa;
use crate::model::rule::{NeighbourCounts, Neighbourhood, Rule};
use crate::model::settings::Settings;
use crate::model::topology::{Size, Topology};
use crate::quadtree::{Builder, Store, Tree};
use std::io::{Read, Write};

/// The longest side that is accepted, in cells. The contest's own bound is 10^4.
const LONGEST_SIDE: u64 = 100_000_000;
/// The most cells that are accepted. The contest's own bound is 10^8.
const MOST_CELLS: u64 = 1 << 36;
/// The most words of a bitmap whose pages are mapped at once, as soon as one row has arrived. That is quicker than a
/// fault for each page, but is wasted if the input is cut short. It covers the largest grid of the contest.
const MOST_WORDS_PREFAULTED: usize = 2 << 20;
/// The most bytes of text that the writer renders at a time.
const WRITTEN_AT_ONCE: usize = 64 << 10;
/// The most bytes of stray spaces that are allowed around a row. It is also the longest header.
const MOST_PADDING: usize = 1 << 16;
/// A row that is longer than this is read in pieces of this many cells, which is a whole number of words.
const LONGEST_PIECE: usize = 1 << 18;
/// [`read`] goes by way of a bitmap, which is faster, if there is memory for this many bitmaps of the grid.
const BITMAPS_IN_ROOM: u64 = 3;

/// A contest input, with its cells as a bitmap.
pub(crate) struct Input {
    pub bitmap: Bitmap,
    pub rule: Rule,
    /// The header's n, which is the number of steps to run.
    pub steps: u64,
    /// The header's m, which is the number of steps between frames.
    pub interval: u64,
}

/// Reads an uncompressed contest input into a bitmap.
pub(crate) fn read_input(source: impl Read, settings: &Settings, budget: &Budget) -> Result<Input> {
    let lines = &mut Lines::new(source, budget);
    let (size, rule, [steps, interval]) = read_header(lines)?;
    Ok(Input { bitmap: read_bitmap(lines, size, settings.isa, budget)?, rule, steps, interval })
}

/// Reads a contest input as a pattern on a torus.
pub(crate) fn read(lines: &mut Lines<impl Read>, mut store: Store, settings: &Settings) -> Result<ParsedFile> {
    let ((size, rule, steps), budget) = (read_header(lines)?, &store.budget().clone());
    let mut info = FileInfo::new(budget);
    (info.system, info.contest_steps) = (System::literal_torus(rule, size), Some(steps));
    let room = BITMAPS_IN_ROOM * size.bitmap_bytes();
    let (store, layers) = if budget.check(room).is_ok() && budget.make_room(room) {
        let tree = store.plant(&read_bitmap(lines, size, settings.isa, budget)?, size.corner())?;
        (store, vec![tree])
    } else {
        read_runs(lines, size, settings.isa, store)?
    };
    info.finish(store, layers, None)
}

/// Returns the size of the torus and the `A B C` of the rule, or fails if the format cannot hold `system`.
pub(crate) fn header_of(system: &System) -> Result<(Size, [u8; 3])> {
    let rule = system.automaton.rule().ok_or_else(|| lacks_states(system))?;
    let Topology::Torus(size) = system.topology else {
        return Err(Error::unsupported("the contest format holds only a torus; put the pattern on one"));
    };
    let abc = rule.counts(Neighbourhood::Moore).and_then(NeighbourCounts::as_contest).ok_or_else(|| {
        Error::unsupported(format!(
            "the contest format cannot hold {rule}: it has one birth count, and a range for survival"
        ))
    })?;
    let [width, height] = size.sides();
    if width.max(height) > LONGEST_SIDE || width * height > MOST_CELLS {
        return Err(Error::too_large("the contest format needs sides up to 10^8, and 2^36 cells at most"));
    }
    Ok((size, abc))
}

/// Writes the header and the rows. The rows show the cells that are actually alive, even under a B0 rule.
pub(crate) fn write(out: &mut dyn Write, pattern: &PatternToWrite) -> Result<()> {
    let ((size, [a, b, c]), [n, m]) = (header_of(pattern.system)?, pattern.contest_steps);
    if n == 0 || m == 0 {
        return Err(Error::invalid("the contest format needs n and m from 1"));
    }
    let (width, inverted) = (size.width() as usize, pattern.system.automaton.background(pattern.generation.bit(0)));
    let (mut text, mut header) = (Vec::new(), Some(format!("{width} {} {n} {m} {a} {b} {c}", size.height())));
    pattern.store.for_each_band(pattern.layers[0], pattern.system.topology.area(), pattern.budget, |band, ends_rows| {
        header.take().map_or(Ok(()), |header| writeln!(out, "{header}"))?;
        for piece in Piece::all(band, WRITTEN_AT_ONCE) {
            text.resize(piece.bytes() + RENDER_SLACK, 0);
            piece.render(Isa::best(), inverted, &mut text);
            let text = &text[..piece.bytes()];
            out.write_all(text.strip_suffix(b"\n").filter(|_| !ends_rows).unwrap_or(text))?;
        }
        Ok(())
    })
}

/// Reads the first line that is not blank, and returns the size of the torus, the rule, and `[n, m]`.
fn read_header(lines: &mut Lines<impl Read>) -> Result<(Size, Rule, [u64; 2])> {
    const FIELDS: [(&str, u64, u64); 7] = [
        ("w", 1, LONGEST_SIDE),
        ("h", 1, LONGEST_SIDE),
        ("n", 1, u64::MAX),
        ("m", 1, u64::MAX),
        ("A", 0, 8),
        ("B", 0, 8),
        ("C", 0, 8),
    ];
    let text = loop {
        match lines.next(MOST_PADDING)? {
            None => return Err(Error::on_line(1, "the input is empty; it should start with the line 'w h n m A B C'")),
            Some(line) if line.trim_ascii().is_empty() => {}
            Some(line) => break String::from_utf8_lossy(line).into_owned(),
        }
    };
    let words: Vec<&str> = text.split_whitespace().collect();
    if words.len() != FIELDS.len() {
        let cause = format!("the header should be the 7 numbers 'w h n m A B C', but is {}", quoted(text.trim()));
        return Err(Error::on_line(lines.number(), cause));
    }
    let mut values = [0; 7];
    for ((value, word), (name, least, most)) in values.iter_mut().zip(words).zip(FIELDS) {
        *value = word.parse().ok().filter(|value| (least..=most).contains(value)).ok_or_else(|| {
            let column = text[..word.as_ptr().addr() - text.as_ptr().addr()].chars().count() + 1;
            Error::at_column(
                lines.number(),
                column,
                format!("{name} is {}, but must be a whole number from {least} to {most}", quoted(word)),
            )
        })?;
    }
    let [width, height, steps, interval, a, b, c] = values;
    if width * height > MOST_CELLS {
        return Err(Error::on_line(lines.number(), format!("a grid of {width} x {height} has more than 2^36 cells")));
    }
    let rule = Rule::totalistic(Neighbourhood::Moore, NeighbourCounts::contest(a as u8, b as u8, c as u8));
    Ok((Size::new(width, height)?, rule, [steps, interval]))
}

/// Reads the rows into a bitmap. Its memory is claimed only after the first row has matched the header, so that a
/// mistyped size is reported as such and not as a lack of memory.
fn read_bitmap(lines: &mut Lines<impl Read>, size: Size, isa: Isa, budget: &Budget) -> Result<Bitmap> {
    let ([width, height], mut words, mut has_room) = (size.bitmap_sides(), BudgetVec::new(budget), false);
    read_rows(lines, size, isa, &mut words, |words| {
        if !has_room && words.len() == width.div_ceil(64) {
            // Running the grid, or converting it, will need as much memory again.
            budget.check(2 * size.bitmap_bytes())?;
            words.reserve(width.div_ceil(64) * (height - 1))?;
            words.prefault(MOST_WORDS_PREFAULTED);
            has_room = true;
        }
        Ok(())
    })?;
    Ok(Bitmap::from_words(width, height, words))
}

/// Reads the rows straight into a tree, for when there is no room for a bitmap.
fn read_runs(lines: &mut Lines<impl Read>, size: Size, isa: Isa, store: Store) -> Result<(Store, Vec<Tree>)> {
    let (corner, stride, mut words) =
        (size.corner().map(Into::into), size.width().div_ceil(64), BudgetVec::new(store.budget()));
    let (mut builder, mut places) =
        (Builder::new(store)?, (0..).flat_map(|y| (0..stride).map(move |word| (64 * word, y))));
    builder.start_at(&corner)?;
    read_rows(lines, size, isa, &mut words, |words| {
        for (cells, (left, y)) in words.as_vec().drain(..).zip(&mut places) {
            for (first, last) in set_bits(cells & !(cells << 1)).zip(set_bits(cells & !(cells >> 1))) {
                builder.add(left + first as u64, y, (last + 1 - first) as u64)?;
            }
        }
        Ok(())
    })?;
    builder.finish(&corner)
}

/// Reads all the rows, and appends their cells to `words`, a bit for each. Every row starts a new word. `take` is
/// called after each row, and after each piece of a long row, and may drain the words.
fn read_rows(
    lines: &mut Lines<impl Read>,
    size: Size,
    isa: Isa,
    words: &mut BudgetVec<u64>,
    mut take: impl FnMut(&mut BudgetVec<u64>) -> Result<()>,
) -> Result<()> {
    let ([width, height], mut count) = (size.bitmap_sides(), 0);
    while count < height {
        let row_start = words.len();
        // Nearly every line is exactly a row and a newline, so try that first, without searching for the line's end.
        if width <= LONGEST_PIECE
            && let [row @ .., b'\n'] = lines.peek(width + 1)?.get(..=width).unwrap_or_default()
            && parse_cells(isa, row, words.reserve(width.div_ceil(64))?) == width
        {
            lines.skip_line(width + 1);
        } else {
            words.as_vec().truncate(row_start);
            let number = lines.number() + 1;
            match read_irregular_row(lines, width.max(height) + MOST_PADDING, isa, words, &mut take)? {
                None => {
                    let cause = format!("the input ends after {count} rows, but the header says h = {height}");
                    return Err(Error::on_line(lines.number(), cause));
                }
                Some(0) => continue,
                Some(cells) if cells == width => {}
                Some(cells) => {
                    let hint = if count == 0 && cells == height { " (are w and h swapped?)" } else { "" };
                    let cause = format!("row has {cells} cells, but the header says w = {width}{hint}");
                    return Err(Error::at_column(number, cells.min(width) + 1, cause));
                }
            }
        }
        count += 1;
        take(words)?;
    }
    while let Some(LinePiece { bytes, number, .. }) = lines.next_piece(LONGEST_PIECE)? {
        if !bytes.trim_ascii().is_empty() {
            let cause = format!("there is more after the last row; the header says h = {height}");
            return Err(Error::on_line(number, cause));
        }
    }
    Ok(())
}

/// Reads a line that is very long, has spaces around it, or otherwise is not just a row and a newline, and appends its
/// cells to `words`. Returns how many cells it has, or `None` at the end of the input.
fn read_irregular_row(
    lines: &mut Lines<impl Read>,
    longest: usize,
    isa: Isa,
    words: &mut BudgetVec<u64>,
    take: &mut impl FnMut(&mut BudgetVec<u64>) -> Result<()>,
) -> Result<Option<usize>> {
    let (indent, mut cells, mut length) = (lines.skip_indent(MOST_PADDING)?, 0, 0);
    while let Some(LinePiece { bytes, number, is_last }) = lines.next_piece(LONGEST_PIECE)? {
        let text = bytes.trim_ascii_end();
        // If an earlier piece of this line ended in spaces, only more spaces may follow.
        let count = if cells == length { parse_cells(isa, text, words.reserve(text.len().div_ceil(64))?) } else { 0 };
        if let Some(stray) = String::from_utf8_lossy(&text[count..text.len().min(count + 4)]).chars().next() {
            let stray = if cells == length { stray } else { ' ' };
            let cause = format!("{} is not a cell; use '.' for dead and '#' for alive", quoted(stray.to_string()));
            return Err(Error::at_column(number, indent + cells + count + 1, cause));
        }
        (cells, length) = (cells + count, length + bytes.len());
        if length > longest {
            return Err(Error::on_line(number, format!("the line is longer than {longest} bytes")));
        }
        if is_last {
            return Ok(Some(cells));
        }
        take(words)?;
    }
    Ok((cells > 0).then_some(cells))
}
