//! Life 1.05, which is blocks of `.` and `*` each after a line `#P x y`, and Life 1.06, which is a line `x y` for each
//! live cell. As in Golly, either may have a rule after `#R`.

use super::lines::Lines;
use super::plaintext::for_each_live_run;
use super::scatter::Scatter;
use super::{Draft, Loaded, Saved};
use crate::error::{Error, Result, quoted};
use crate::model::grid::low_bits;
use crate::model::number::parse_coordinate;
use crate::quadtree::Store;
use num_bigint::BigInt;
use num_traits::Zero;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};

/// Life 1.05 allows 80 characters on a line.
const BLOCK_SIDE: u64 = 64;

pub(super) fn read(lines: &mut Lines<impl Read>, mut store: Store) -> Result<Loaded> {
    let (mut draft, mut scatter) = (Draft::default(), Scatter::default());
    let (mut corner, mut y, mut has_header) = (<[BigInt; 2]>::default(), 0, false);
    while let Some((number, line)) = lines.next_text()? {
        let taken = match line.strip_prefix('#') {
            Some(remark) if remark.to_ascii_lowercase().starts_with("life 1.0") => {
                if std::mem::replace(&mut has_header, true) {
                    draft.note_second_pattern(number);
                    break;
                }
                Ok(())
            }
            Some("P") => {
                (corner, y) = Default::default();
                Ok(())
            }
            Some(remark) if remark.starts_with('P') && !remark[1..].starts_with(char::is_alphabetic) => {
                point(&remark[1..]).map(|point| (corner, y) = (point, 0))
            }
            Some(remark) => draft.remark(remark),
            None if line.starts_with(['.', '*', 'O', 'o']) => {
                let add = |x, length| (x..x + length).try_for_each(|x| scatter.add(&corner, [x, y], &store));
                for_each_live_run(line.as_bytes(), add).map(|()| y += 1).map_err(|error| error.at(number, 0))
            }
            None => point(&line).and_then(|cell| scatter.add(&cell, [0, 0], &store)),
        };
        taken.map_err(|error| error.blaming_line(number))?;
    }
    let tree = scatter.plant(&mut store)?;
    draft.finish(store, vec![tree], None)
}

fn point(text: &str) -> Result<[BigInt; 2]> {
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [x, y] => Ok([parse_coordinate(x)?, parse_coordinate(y)?]),
        _ => Err(Error::invalid(format!("{} should be two numbers, x and y", quoted(text.trim())))),
    }
}

fn write_header(out: &mut dyn Write, saved: &Saved, version: &str) -> io::Result<()> {
    writeln!(out, "#Life {version}")?;
    saved.about.write(out, ["#D Name:", "#D Author:", "#D"])?;
    if !saved.is_life_on_the_plane() {
        writeln!(out, "#R {}", saved.rule())?;
    } else if version == "1.05" {
        writeln!(out, "#N")?;
    }
    if saved.generation.is_zero() { Ok(()) } else { writeln!(out, "#G {}", saved.generation) }
}

pub(super) fn write_cells(out: &mut dyn Write, saved: &Saved) -> Result<()> {
    let (tree, bounds) = saved.spelled_out(|tree, _| saved.store.population(tree))?;
    write_header(out, saved, "1.06")?;
    Ok(saved.store.for_each_run(tree, &bounds.start(), |run| {
        let y = (&bounds.y + run.y).to_string();
        (run.x..run.x + run.length).try_for_each(|x| writeln!(out, "{} {y}", &bounds.x + x))
    })?)
}

pub(super) fn write_blocks(out: &mut dyn Write, saved: &Saved) -> Result<()> {
    let (tree, bounds) = saved.spelled_out(|tree, _| saved.store.population(tree))?;
    write_header(out, saved, "1.05")?;
    let mut flush = |band: u64, blocks: BTreeMap<u64, Vec<u64>>| {
        for (column, rows) in blocks {
            let blank = rows.iter().take_while(|&&row| row == 0).count();
            writeln!(out, "#P {} {}", &bounds.x + column * BLOCK_SIDE, &bounds.y + band * BLOCK_SIDE + blank)?;
            for row in &rows[blank..] {
                let cells = (0..=row.checked_ilog2().unwrap_or(0)).map(|x| if row >> x & 1 == 1 { '*' } else { '.' });
                writeln!(out, "{}", cells.collect::<String>())?;
            }
        }
        io::Result::Ok(())
    };
    let (mut band, mut blocks) = (0, BTreeMap::<u64, Vec<u64>>::new());
    saved.store.for_each_run(tree, &bounds.start(), |run| {
        if run.y / BLOCK_SIDE != band {
            flush(std::mem::replace(&mut band, run.y / BLOCK_SIDE), std::mem::take(&mut blocks))?;
        }
        let end = run.x + run.length;
        for column in run.x / BLOCK_SIDE..end.div_ceil(BLOCK_SIDE) {
            let (rows, y) = (blocks.entry(column).or_default(), (run.y % BLOCK_SIDE) as usize);
            let before = |x: u64| low_bits(x.saturating_sub(column * BLOCK_SIDE).min(BLOCK_SIDE) as usize);
            rows.resize(y + 1, 0);
            rows[y] |= before(end) & !before(run.x);
        }
        io::Result::Ok(())
    })?;
    Ok(flush(band, blocks)?)
}
