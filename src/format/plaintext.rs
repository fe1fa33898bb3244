//! Plaintext: comments after `!`, then rows of `.` and `O`.
//!
//! The format has no rule, position or generation. They go in comments of their own, which only lifeleap reads.

use super::lines::{Lines, decode};
use super::{Draft, Loaded, MOST_ITEMS, Saved};
use crate::error::{Error, Result, quoted};
use crate::model::topology::{Rect, Topology};
use crate::quadtree::{Builder, Store};
use num_traits::{ToPrimitive, Zero};
use std::io::{self, Read, Write};

pub(super) fn read(lines: &mut Lines<impl Read>, mut store: Store) -> Result<Loaded> {
    let (mut draft, mut builder) = (Draft::default(), Builder::new(&mut store));
    // `y` counts blank lines too, but only after the first row.
    let (mut y, mut width, mut height) = (0, 0, 0);
    let (mut first_indent, mut uneven_line, mut has_dots) = (None, None, false);
    loop {
        let number = lines.number() + 1;
        let Some(line) = lines.next(MOST_ITEMS as usize)? else { break };
        let (row, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
        match row {
            [] => y += u64::from(height > 0),
            [b'!', remark @ ..]
                if height > 0 && [&b"Name:"[..], b"Generation:"].iter().any(|key| remark.starts_with(key)) =>
            {
                draft.note_second_pattern(number);
                break;
            }
            [b'!', remark @ ..] => note(&decode(remark), &mut draft).map_err(|error| error.blaming_line(number))?,
            [b'#', remark @ ..] if remark.iter().any(|byte| !b".#O*".contains(byte)) => {
                draft.remark(&decode(remark)).map_err(|error| error.blaming_line(number))?;
            }
            _ => {
                for_each_live_run(row, |x, length| builder.add(x, y, length))
                    .map_err(|error| error.at(number, indent))?;
                has_dots |= row.contains(&b'.');
                uneven_line = uneven_line.or((*first_indent.get_or_insert(indent) != indent).then_some(number));
                y += 1;
                (width, height) = (width.max(row.len() as u64), y);
            }
        }
    }
    if let Some(line) = uneven_line.filter(|_| !has_dots) {
        return Err(Error::on_line(line, "the rows are indented differently; write dead cells as '.', not as spaces"));
    }
    let [x, y] = draft.position.take().unwrap_or_else(|| draft.default_position(Some([width, height])));
    let tree = builder.finish(&[x.clone(), y.clone()])?;
    draft.finish(store, vec![tree], Some(Rect::new(x, y, width, height)))
}

fn note(remark: &str, draft: &mut Draft) -> Result<()> {
    match remark.split_once(':') {
        Some(("Rule", rule)) => draft.set_rule(rule),
        Some(("Generation", generation)) => draft.set_generation(generation),
        Some(("Position", position)) => draft.set_position(position),
        _ => draft.comment(remark),
    }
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

/// Visits the start and the length of each run of live cells in a row of text.
pub(super) fn for_each_live_run(row: &[u8], mut visit: impl FnMut(u64, u64) -> Result<()>) -> Result<(), RowError> {
    let mut x = 0;
    for same in row.chunk_by(|a, b| a == b) {
        match same[0] {
            b'.' => {}
            b'O' | b'*' | b'o' | b'X' | b'#' => visit(x as u64, same.len() as u64).map_err(RowError::Other)?,
            _ => return Err(RowError::Stray { index: x, letter: decode(&row[x..]).chars().take(1).collect() }),
        }
        x += same.len();
    }
    Ok(())
}

pub(super) fn write(out: &mut dyn Write, saved: &Saved) -> Result<()> {
    let (tree, bounds) = saved.spelled_out(|_, bounds| &bounds.width * &bounds.height)?;
    if saved.about.name.is_none() && bounds.width.is_zero() {
        writeln!(out, "!Name:")?;
    }
    saved.about.write(out, ["!Name:", "!Author:", "!"])?;
    if !saved.is_life_on_the_plane() {
        writeln!(out, "!Rule: {}", saved.rule())?;
    }
    if !saved.generation.is_zero() {
        writeln!(out, "!Generation: {}", saved.generation)?;
    }
    if !bounds.x.is_zero() || !bounds.y.is_zero() || saved.system.topology != Topology::Plane {
        writeln!(out, "!Position: {},{}", bounds.x, bounds.y)?;
    }
    let Some(width @ 1..) = bounds.width.to_usize() else { return Ok(()) };
    let (mut row, mut y) = ([vec![b'.'; width], vec![b'\n']].concat(), 0);
    saved.store.for_each_run(tree, &bounds.start(), |run| {
        for _ in std::mem::replace(&mut y, run.y)..run.y {
            out.write_all(&row)?;
            row[..width].fill(b'.');
        }
        row[run.x as usize..][..run.length as usize].fill(b'O');
        io::Result::Ok(())
    })?;
    Ok(out.write_all(&row)?)
}
