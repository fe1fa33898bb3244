//! Writes a world file.

use super::{MOST_BYTES, VERSION};
use crate::base::error::{Error, Result};
use crate::format::codecs::rle::Encoder;
use crate::format::species::{FIRST_LETTER, write_species};
use crate::format::values::PatternToWrite;
use crate::model::automaton::System;
use crate::model::rect::Rect;
use crate::model::topology::{Size, Topology};
use crate::quadtree::CellRun;
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};
use std::io::Write;
use toml::Value;

/// A field whose sides are no longer than this is written as rows, which people can edit. A larger one is RLE.
const LONGEST_DRAWN_SIDE: u64 = 120;

/// Fails unless `system` has species, and a grid that the format can describe.
pub(crate) fn check(system: &System) -> Result<()> {
    match (system.automaton.species(), system.topology) {
        ([], _) => Err(Error::unsupported("only a pattern with species can be saved as a world")),
        (_, Topology::Surface(_)) => {
            Err(Error::unsupported(format!("a world file cannot hold a {}; rle and mc can", system.topology.kind())))
        }
        _ => Ok(()),
    }
}

/// Returns the size and the north-west cell of the field. On the endless plane, that is the bounding box of the beings.
fn field_of(pattern: &PatternToWrite) -> Result<(Size, [i64; 2])> {
    if let Some(size) = pattern.system.topology.size() {
        return Ok((size, size.corner()));
    }
    let Rect { x, y, width, height } =
        pattern.store.bounds_of_all(pattern.layers).unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32));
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

/// Writes the metadata, the species and the field.
pub(crate) fn write(out: &mut dyn Write, pattern: &PatternToWrite) -> Result<()> {
    let (size, corner) = field_of(pattern)?;
    let is_drawn = size.width().max(size.height()) <= LONGEST_DRAWN_SIDE;
    let is_inverted = pattern.system.automaton.background(pattern.generation.bit(0));
    let area = BigUint::from(size.width()) * size.height();
    let population = || {
        let stored: BigUint = pattern.layers.iter().map(|&layer| pattern.store.population(layer)).sum();
        if is_inverted { &area - stored } else { stored }
    };
    // A file takes at most two bytes for each cell of the field, and is also short if the beings are few.
    if area > (MOST_BYTES / 2).into() && population() > (MOST_BYTES / 16).into() {
        return Err(Error::too_large("the world is too large for a file, which may be 1 GiB at most"));
    }

    writeln!(out, "version = {VERSION}")?;
    for (key, text) in [("name", &pattern.metadata.name), ("author", &pattern.metadata.author)] {
        text.iter().try_for_each(|text| writeln!(out, "{key} = {}", Value::from(&*text.text)))?;
    }
    let mut comments = pattern.metadata.comments.iter().map(|line| Value::from(&*String::from_utf8_lossy(line)));
    if let Some(first) = comments.next() {
        write!(out, "comments = [{first}")?;
        comments.try_for_each(|comment| write!(out, ", {comment}"))?;
        writeln!(out, "]")?;
    }
    if !pattern.generation.is_zero() {
        writeln!(out, "generation = \"{}\"", pattern.generation)?;
    }
    write_species(out, pattern.system.automaton.species())?;
    writeln!(out, "\n[field]\nwidth = {}\nheight = {}", size.width(), size.height())?;
    match (pattern.system.topology, corner) {
        (Topology::Plane, [x, y]) => writeln!(out, "border = \"none\"\nposition = [{x}, {y}]"),
        (Topology::Torus(_), _) => writeln!(out, "border = \"torus\""),
        _ => writeln!(out, "border = \"vacant\""),
    }?;
    writeln!(out, "{} = \"\"\"", if is_drawn { "rows" } else { "rle" })?;
    if is_drawn {
        let mut rows = vec![vec![b'.'; size.width() as usize]; size.height() as usize];
        for_each_run(pattern, size, corner, is_inverted, |CellRun { y, x, length }, state| {
            rows[y as usize][x as usize..][..length as usize].fill(FIRST_LETTER + state - 1);
            Ok(())
        })?;
        rows.iter().try_for_each(|row| writeln!(out, "{}", row.escape_ascii()))?;
    } else {
        let mut encoder = Encoder::new(out, b'.');
        for_each_run(pattern, size, corner, is_inverted, |run, state| {
            Ok(encoder.put(run, &[FIRST_LETTER + state - 1])?)
        })?;
        encoder.finish()?;
    }
    Ok(writeln!(out, "\"\"\"")?)
}

/// Calls `visit` with each run of beings and its state, in reading order. `is_inverted` says that the background is
/// alive, and the beings are then the gaps between the stored runs.
fn for_each_run(
    pattern: &PatternToWrite,
    size: Size,
    corner: [i64; 2],
    is_inverted: bool,
    mut visit: impl FnMut(CellRun, u8) -> Result<()>,
) -> Result<()> {
    let (&PatternToWrite { store, layers, system, budget, .. }, corner) = (pattern, &corner.map(Into::into));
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
