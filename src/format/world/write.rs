use super::{FIRST_LETTER, MOST_BYTES, VERSION};
use crate::base::error::{Error, Result};
use crate::format::Saved;
use crate::format::rle::Encoder;
use crate::model::automaton::System;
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
        ([], _) => Err(Error::unsupported("only a pattern with species can be saved as a world")),
        (_, Topology::Surface(_)) => {
            Err(Error::unsupported(format!("a world file cannot hold a {}; rle and mc can", system.topology.kind())))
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
    field().ok_or_else(|| {
        Error::too_large(
            "this format cannot hold beings so far from (0, 0) or from each other; save the world as rle or mc",
        )
    })
}

pub fn write(out: &mut dyn Write, saved: &Saved) -> Result<()> {
    let (size, corner) = field_of(saved)?;
    let is_drawn = size.width().max(size.height()) <= LONGEST_DRAWN_SIDE;
    let is_inverted = saved.system.automaton.background(saved.generation.bit(0));
    let area = BigUint::from(size.width()) * size.height();
    let population = || {
        let stored: BigUint = saved.layers.iter().map(|&layer| saved.store.population(layer)).sum();
        if is_inverted { &area - stored } else { stored }
    };
    // No cell takes over two bytes.
    if area > (MOST_BYTES / 2).into() && population() > (MOST_BYTES / 16).into() {
        return Err(Error::too_large("the world is too large for a file, which may be 1 GiB at most"));
    }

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
    if is_drawn {
        let mut rows = vec![vec![b'.'; size.width() as usize]; size.height() as usize];
        for_each_run(saved, size, corner, is_inverted, |CellRun { y, x, length }, state| {
            rows[y as usize][x as usize..][..length as usize].fill(FIRST_LETTER + state - 1);
            Ok(())
        })?;
        rows.iter().try_for_each(|row| writeln!(out, "{}", row.escape_ascii()))?;
    } else {
        let mut encoder = Encoder::new(out, b'.');
        for_each_run(
            saved,
            size,
            corner,
            is_inverted,
            |run, state| Ok(encoder.put(run, &[FIRST_LETTER + state - 1])?),
        )?;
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

/// Visits the runs of beings in reading order. If the background is alive, they are the gaps between the stored runs.
fn for_each_run(
    saved: &Saved,
    size: Size,
    corner: [i64; 2],
    is_inverted: bool,
    mut visit: impl FnMut(CellRun, u8) -> Result<()>,
) -> Result<()> {
    let (&Saved { store, layers, system, budget, .. }, corner) = (saved, &corner.map(Into::into));
    if !is_inverted {
        return store.for_each_run_of_states(layers, system.automaton.coding(), corner, budget, visit);
    }
    let (mut x, mut y) = (0, 0);
    let mut fill_up_to = |gap: CellRun| {
        while (y, x) < (gap.y, gap.x) {
            let end = if y < gap.y { size.width() } else { gap.x };
            (end > x).then(|| visit(CellRun { y, x, length: end - x }, 1)).transpose()?;
            (x, y) = if y < gap.y { (0, y + 1) } else { (end, y) };
        }
        x += gap.length;
        Ok(())
    };
    store.for_each_run(layers[0], corner, budget, &mut fill_up_to)?;
    fill_up_to(CellRun { y: size.height(), x: 0, length: 0 })
}
