use super::{FIRST_LETTER, MOST_BYTES, VERSION};
use crate::error::{Error, Result};
use crate::format::Saved;
use crate::format::rle::Encoder;
use crate::memory::Buffer;
use crate::model::area::Area;
use crate::model::automaton::System;
use crate::model::grid::{Grid, set_bits};
use crate::model::species::Species;
use crate::model::topology::{Rect, Size, Topology};
use crate::quadtree::CellRun;
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};
use std::io::{self, Write};
use toml::Value;

/// A field with no longer side than this is written as rows, which people can edit.
const LONGEST_DRAWN_SIDE: u64 = 120;

/// Fails unless a system is a world, on a grid that the format has a word for.
pub fn check(system: &System) -> Result<()> {
    match (system.automaton.species(), system.topology) {
        ([], _) => Err(Error::invalid("only a pattern with species can be saved as a world")),
        (_, Topology::Surface(_)) => {
            Err(Error::invalid(format!("a world file cannot hold a {}; rle and mc can", system.topology.kind())))
        }
        _ => Ok(()),
    }
}

/// The grid, or on the plane the box of the beings.
fn field_of(saved: &Saved) -> Result<(Size, [i64; 2])> {
    if let Some(size) = saved.system.topology.size() {
        return Ok((size, size.corner()));
    }
    let Rect { x, y, width, height } =
        saved.store.bounds_of_all(saved.layers).unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32));
    let field = || {
        Some((
            Size::new(width.to_u32()?.into(), height.to_u32()?.into()).ok()?,
            [x.to_i32()?.into(), y.to_i32()?.into()],
        ))
    };
    let is_readable = |(size, _): &(Size, _)| {
        saved.budget.check(size.bitmap_bytes().saturating_mul(2 * saved.layers.len() as u64)).is_ok()
    };
    field().filter(is_readable).ok_or_else(|| {
        Error::invalid(
            "this format cannot hold beings so far from (0, 0) or from each other; save the world as rle or mc",
        )
    })
}

pub fn write(out: &mut dyn Write, saved: &Saved) -> Result<()> {
    let (size, corner) = field_of(saved)?;
    // It could not be read again within the same limit, and might take for ever.
    saved.budget.check(size.bitmap_bytes())?;
    let (is_drawn, is_inverted) = (
        size.width().max(size.height()) <= LONGEST_DRAWN_SIDE,
        saved.system.automaton.background(saved.generation.bit(0)),
    );
    let area = BigUint::from(size.width()) * size.height();
    let population = || {
        let stored: BigUint = saved.layers.iter().map(|&layer| saved.store.population(layer)).sum();
        if is_inverted { &area - stored } else { stored }
    };
    // No cell takes over two bytes.
    if area > (MOST_BYTES / 2).into() && population() > (MOST_BYTES / 16).into() {
        return Err(Error::invalid("the world is too large for a file, which may be 1 GiB at most"));
    }
    let mut letters = Buffer::filled(size.width() as usize, b'.', saved.budget)?;

    writeln!(out, "version = {VERSION}")?;
    for (key, text) in [("name", &saved.about.name), ("author", &saved.about.author)] {
        text.iter().try_for_each(|text| writeln!(out, "{key} = {}", Value::from(&*text.text)))?;
    }
    let mut comments = saved.about.comments.iter().map(|line| Value::from(&*String::from_utf8_lossy(line)));
    if let Some(first) = comments.next() {
        write!(out, "comments = [{first}")?;
        comments.try_for_each(|comment| write!(out, ", {comment}"))?;
        writeln!(out, "]")?;
    }
    if !saved.generation.is_zero() {
        writeln!(out, "generation = \"{}\"", saved.generation)?;
    }
    write_species(out, saved.system.automaton.species())?;
    writeln!(out, "\n[field]\nwidth = {}\nheight = {}", size.width(), size.height())?;
    match (saved.system.topology, corner) {
        (Topology::Plane, [x, y]) => writeln!(out, "border = \"none\"\nposition = [{x}, {y}]"),
        (Topology::Torus(_), _) => writeln!(out, "border = \"torus\""),
        _ => writeln!(out, "border = \"vacant\""),
    }?;
    writeln!(out, "{} = \"\"\"", if is_drawn { "rows" } else { "rle" })?;
    let mut for_each_row = |visit: &mut dyn FnMut(&[u8]) -> io::Result<()>| {
        saved.store.for_each_band(saved.layers, Area::new(corner, size.bitmap_sides()), saved.budget, |bands| {
            if is_inverted {
                bands[0].invert();
            }
            Ok((0..bands[0].height()).try_for_each(|y| visit(spell(bands, y, &mut letters)))?)
        })
    };
    if is_drawn {
        for_each_row(&mut |row| writeln!(out, "{}", row.escape_ascii()))?;
    } else {
        let (mut encoder, mut ys) = (Encoder::new(out, b'.'), 0..);
        for_each_row(&mut |row| write_runs(&mut encoder, ys.next().unwrap_or(0), row))?;
        encoder.finish()?;
    }
    Ok(writeln!(out, "\"\"\"")?)
}

pub fn write_species(out: &mut dyn Write, list: &[Species]) -> io::Result<()> {
    list.iter().zip(FIRST_LETTER..).try_for_each(|(species, letter)| write_one_species(out, species, letter))
}

fn write_one_species(out: &mut dyn Write, species: &Species, letter: u8) -> io::Result<()> {
    let Species { name, colour: [red, green, blue], neighbourhood, survival, birth, observe_others, push_out } =
        species;
    writeln!(out, "\n[[species]] # {}\nname = {}", char::from(letter), Value::from(&**name))?;
    writeln!(out, "colour = \"#{red:02x}{green:02x}{blue:02x}\"")?;
    writeln!(out, "neighbourhood = {}", Value::from(neighbourhood.to_string()))?;
    writeln!(out, "survival = {:?}\nbirth = {:?}", Vec::from_iter(survival), Vec::from_iter(birth))?;
    writeln!(out, "observe_others = {observe_others}\npush_out = {push_out}")
}

fn spell<'a>(grids: &[Grid], y: usize, row: &'a mut [u8]) -> &'a [u8] {
    row.fill(b'.');
    for (grid, letter) in grids.iter().zip(FIRST_LETTER..) {
        for (cells, &word) in row.chunks_mut(64).zip(grid.row(y)) {
            set_bits(word).for_each(|x| cells[x] = letter);
        }
    }
    row
}

fn write_runs(encoder: &mut Encoder, y: u64, row: &[u8]) -> io::Result<()> {
    let mut x = 0;
    for same in row.chunk_by(|a, b| a == b) {
        let run = CellRun { y, x, length: same.len() as u64 };
        x += run.length;
        if same[0] != b'.' {
            encoder.put(run, &same[..1])?;
        }
    }
    Ok(())
}
