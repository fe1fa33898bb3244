//! The contest's input: a line `w h n m A B C`, then `h` rows of `w` cells, `.` dead and `#` alive.

use super::lines::Lines;
use super::{Draft, Format, Reading, Saved};
use crate::error::{Error, Result, quoted};
use crate::kernel::Isa;
use crate::kernel::text::{Piece, RENDER_SLACK, parse_cells};
use crate::memory::{Budget, Buffer};
use crate::model::automaton::System;
use crate::model::grid::Grid;
use crate::model::rule::{Counts, Neighbourhood, Rule};
use crate::model::topology::{Size, Topology};
use crate::quadtree::Store;
use crate::settings::Settings;
use std::io::{Read, Write};

/// The longest side, and the most cells. The contest's own bounds are 10^4 and 10^8.
const LONGEST_SIDE: u64 = 100_000_000;
const MOST_CELLS: u64 = 1 << 36;
/// The pages for the largest contest grid are taken as soon as one row has arrived.
const MOST_WORDS_ON_TRUST: usize = 2 << 20;
const WRITTEN_AT_ONCE: usize = 64 << 10;
/// Stray spaces allowed around a row.
const MOST_PADDING: usize = 1 << 16;

pub(crate) struct Input {
    pub grid: Grid,
    pub rule: Rule,
    pub steps: u64,
    pub interval: u64,
}

pub(crate) fn read(source: impl Read, settings: &Settings, budget: &Budget) -> Result<Input> {
    read_lines(&mut Lines::new(source, budget), settings, budget)
}

/// The input as a pattern: a torus and its rule.
pub(super) fn load(lines: &mut Lines<impl Read>, mut store: Store, settings: &Settings) -> Result<Reading> {
    let Input { grid, rule, steps, interval } = read_lines(lines, settings, store.budget())?;
    let (size, mut draft) =
        (Size::new(grid.width() as u64, grid.height() as u64)?, Draft::new(Format::Contest, store.budget()));
    (draft.system, draft.contest_steps) = (System::literal_torus(rule, size), Some([steps, interval]));
    let tree = store.plant(&grid, size.corner())?;
    draft.finish(store, vec![tree], None)
}

/// The size of a system's torus and its rule's `A B C`, if the format can hold them.
pub(super) fn header_of(system: &System) -> Result<(Size, [u8; 3])> {
    let rule = system.automaton.rule().ok_or_else(|| super::lacks_states(system))?;
    let Topology::Torus(size) = system.topology else {
        return Err(Error::invalid("the contest format holds only a torus; put the pattern on one"));
    };
    let abc = rule.counts(Neighbourhood::Moore).and_then(Counts::as_contest).ok_or_else(|| {
        Error::invalid(format!(
            "the contest format cannot hold {rule}: it has one birth count, and a range for survival"
        ))
    })?;
    let [width, height] = size.sides();
    if width.max(height) > LONGEST_SIDE || width * height > MOST_CELLS {
        return Err(Error::invalid("the contest format needs sides up to 10^8, and 2^36 cells at most"));
    }
    Ok((size, abc))
}

pub(super) fn write(out: &mut dyn Write, saved: &Saved) -> Result<()> {
    let ((size, [a, b, c]), [n, m]) = (header_of(saved.system)?, saved.contest_steps);
    if n == 0 || m == 0 {
        return Err(Error::invalid("the contest format needs n and m from 1"));
    }
    let (width, inverted) = (size.width() as usize, saved.system.automaton.background(saved.generation.bit(0)));
    let (mut text, mut header) = (Vec::new(), Some(format!("{width} {} {n} {m} {a} {b} {c}", size.height())));
    saved.store.for_each_band(saved.layers, saved.system.topology.area(), saved.budget, |bands| {
        header.take().map_or(Ok(()), |header| writeln!(out, "{header}"))?;
        for piece in Piece::all(&bands[0], WRITTEN_AT_ONCE) {
            text.resize(piece.bytes() + RENDER_SLACK, 0);
            piece.render(Isa::best(), inverted, &mut text);
            out.write_all(&text[..piece.bytes()])?;
        }
        Ok(())
    })
}

fn read_lines(lines: &mut Lines<impl Read>, settings: &Settings, budget: &Budget) -> Result<Input> {
    let [width, height, steps, interval, a, b, c] = header(lines)?;
    if width * height > MOST_CELLS {
        return Err(Error::on_line(lines.number(), format!("a grid of {width} x {height} has more than 2^36 cells")));
    }
    let grid = rows(lines, width as usize, height as usize, settings.isa, budget)?;
    let rule = Rule::totalistic(Neighbourhood::Moore, Counts::contest(a as u8, b as u8, c as u8));
    Ok(Input { grid, rule, steps, interval })
}

fn header(lines: &mut Lines<impl Read>) -> Result<[u64; 7]> {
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
            Error::at(
                lines.number(),
                column,
                format!("{name} is {}, but must be a whole number from {least} to {most}", quoted(word)),
            )
        })?;
    }
    Ok(values)
}

/// Reads the grid. Room is claimed for it all once the first row has shown that the header is no mere slip.
fn rows(lines: &mut Lines<impl Read>, width: usize, height: usize, isa: Isa, budget: &Budget) -> Result<Grid> {
    let (mut words, mut count) = (Buffer::new(budget), 0);
    loop {
        let row_start = words.len();
        // Nearly every line is exactly a row and a newline, which needs no search for its end.
        if let [row @ .., b'\n'] = lines.peek(width + 1)?.get(..=width).unwrap_or_default()
            && count < height
            && parse_cells(isa, row, words.room_for(width.div_ceil(64))?) == width
        {
            lines.skip_line(width + 1);
        } else {
            words.as_vec().truncate(row_start);
            let number = lines.number() + 1;
            let Some(line) = lines.next(width.max(height) + MOST_PADDING)? else { break };
            if line.trim_ascii().is_empty() {
                continue;
            }
            if count == height {
                return Err(Error::on_line(
                    number,
                    format!("there is more after the last row; the header says h = {height}"),
                ));
            }
            let cells = untidy_row(line, number, isa, words.room_for(line.trim_ascii().len().div_ceil(64))?)?;
            if cells != width {
                let hint = if count == 0 && cells == height { " (are w and h swapped?)" } else { "" };
                let cause = format!("row has {cells} cells, but the header says w = {width}{hint}");
                return Err(Error::at(number, cells.min(width) + 1, cause));
            }
        }
        count += 1;
        if count == 1 {
            // Whatever is done with a grid needs as much again.
            budget.check(2 * Grid::bytes_for([width, height].map(|side| side as u64)))?;
            words.room_for(width.div_ceil(64) * (height - 1))?;
            words.make_present(MOST_WORDS_ON_TRUST);
        }
    }
    if count < height {
        let cause = format!("the input ends after {count} rows, but the header says h = {height}");
        return Err(Error::on_line(lines.number(), cause));
    }
    Ok(Grid::from_words(width, height, words))
}

/// Appends the cells of a line that may have spaces around it, and returns how many there are.
fn untidy_row(line: &[u8], number: u64, isa: Isa, words: &mut Vec<u64>) -> Result<usize> {
    let (row, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
    let cells = parse_cells(isa, row, words);
    match String::from_utf8_lossy(&row[cells..row.len().min(cells + 4)]).chars().next() {
        None => Ok(cells),
        Some(stray) => {
            let cause = format!("{} is not a cell; use '.' for dead and '#' for alive", quoted(stray.to_string()));
            Err(Error::at(number, indent + cells + 1, cause))
        }
    }
}
