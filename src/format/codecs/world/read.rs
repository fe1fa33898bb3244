//! Reads a world file.
//!
//! The TOML parser needs the whole text at once. Most of a large file is the field's RLE, so that is decoded as it
//! arrives and kept from the parser. The structs named `...RuleTable` mirror the file's tables.

use super::field::FieldReader;
use super::{MOST_BYTES, VERSION};
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, BudgetVec, Claim};
use crate::format::codecs::shared::{FileInfo, ParsedFile};
use crate::format::species::{SpeciesTable, TOKEN_BYTES, TomlText, species_list, with_toml_text};
use crate::format::text::Lines;
use crate::model::automaton::System;
use crate::model::soup::RandomCells;
use crate::model::states::LayerCoding;
use crate::model::topology::{Size, Topology};
use crate::quadtree::Store;
use serde::Deserialize;
use std::io::Read;
use toml::Spanned;

/// The line with which our writer starts the field's RLE.
const RLE_OPENING: &str = r#"rle = """"#;

/// A file's version. It is parsed first and alone, so that the keys of a later version are not reported as mistakes.
#[derive(Deserialize)]
struct Versioned {
    version: Spanned<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WorldTable {
    version: i64,
    name: Option<String>,
    author: Option<String>,
    #[serde(default)]
    comments: Vec<String>,
    generation: Option<Spanned<toml::Value>>,
    species: Spanned<Vec<SpeciesTable>>,
    field: Spanned<FieldTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FieldTable {
    width: Option<u64>,
    height: Option<u64>,
    #[serde(default)]
    border: Border,
    position: Option<[i32; 2]>,
    rows: Option<Spanned<String>>,
    rle: Option<Spanned<String>>,
    soup: Option<Spanned<SoupTable>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Border {
    #[default]
    Vacant,
    Torus,
    None,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SoupTable {
    density: f64,
    #[serde(default)]
    seed: u64,
}

/// The size and the place of a field, and the random soup that fills it if the file gives one instead of beings.
struct FieldLayout {
    size: Size,
    topology: Topology,
    corner: [i64; 2],
    soup: Option<RandomCells>,
}

/// Reads a world. This takes `lines` by value, so that its buffer is freed before the TOML is parsed.
pub(crate) fn read(mut lines: Lines<impl Read>, store: Store) -> Result<ParsedFile> {
    let budget = &store.budget().clone();
    let mut field_reader = FieldReader::new(store)?;
    let text = read_toml_text(&mut lines, &mut field_reader, budget)?;
    drop(lines);
    let unread = TomlText::of(&text).unread();
    let (mut info, FieldLayout { size, corner, soup, .. }) =
        with_toml_text(text, budget, |toml_text, room| parse(toml_text, room, &mut field_reader))?;
    info.unread = unread;
    let species = info.system.automaton.species().len();
    let (mut store, mut layers) = field_reader.finish(corner, species)?;
    if let Some(soup) = soup {
        let bitmaps = soup.bitmaps(size, LayerCoding { states: species + 1, is_one_hot: true }, budget)?;
        layers = bitmaps.into_iter().map(|bitmap| store.plant(&bitmap, corner)).collect::<Result<_>>()?;
    }
    info.finish(store, layers, None)
}

/// Returns the text of the file in UTF-8, with `\n` for line endings.
///
/// The field's RLE would be most of the text, and many times the size of its trees. So if the field's size comes before
/// it, as in every file that we write, its lines go to `field_reader` and are left blank in the text.
fn read_toml_text(
    lines: &mut Lines<impl Read>,
    field_reader: &mut FieldReader,
    budget: &Budget,
) -> Result<BudgetVec<u8>> {
    let (mut text, mut bytes) = (BudgetVec::new(budget), 0);
    // `decoding` holds the number of species for as long as lines are going to `field_reader`.
    let (mut decoding, mut has_opened) = (None, false);
    loop {
        let number = lines.number() + 1;
        let Some(mut line) = lines.next(MOST_BYTES as usize)? else { break };
        bytes += line.len() as u64 + 1;
        if bytes > MOST_BYTES {
            return Err(Error::on_line(number, "a world file may be 1 GiB at most"));
        }
        // From the first line with a quote or an escape, the rest is left to the TOML parser.
        decoding = decoding.filter(|_| memchr::memchr2(b'"', b'\\', line).is_none());
        if let Some(species) = decoding {
            field_reader.add_rle(std::mem::take(&mut line), number, species)?;
        }
        let _copy = budget.claim(if str::from_utf8(line).is_ok() { 0 } else { 4 * line.len() as u64 })?;
        let line = String::from_utf8_lossy(line);
        text.reserve(line.len() + 1)?.extend(line.trim_end().bytes().chain([b'\n']));
        if line.trim() == RLE_OPENING
            && !std::mem::replace(&mut has_opened, true)
            && let Some((field, species)) = field_so_far(&text, budget)
        {
            field_reader.open(field.size, field.corner)?;
            decoding = Some(species);
        }
    }
    Ok(text)
}

/// Returns the field's layout and the number of species, if `text` would be a whole world once its RLE was closed.
fn field_so_far(text: &[u8], budget: &Budget) -> Option<(FieldLayout, usize)> {
    let closed = BudgetVec::collect(text.iter().chain(br#"""""#).copied(), budget).ok()?;
    let world: WorldTable = with_toml_text(closed, budget, |toml_text, _room| toml_text.parse()).ok()?;
    let (field, species) = (world.field.get_ref(), world.species.get_ref().len());
    let size = Size::new(field.width?, field.height?).ok()?;
    (world.version == VERSION).then(|| (field.layout(size), species))
}

impl FieldTable {
    /// Returns the layout of this field, given its `size`.
    fn layout(&self, size: Size) -> FieldLayout {
        let topology = match self.border {
            Border::Vacant => Topology::Bounded(size),
            Border::Torus => Topology::Torus(size),
            Border::None => Topology::Plane,
        };
        let corner = topology.size().map_or(self.position.unwrap_or_default().map(i64::from), Size::corner);
        FieldLayout { size, topology, corner, soup: None }
    }
}

/// Parses the whole TOML text, and adds any beings in it to `field_reader`. `room` is the memory that has been claimed
/// for the parser.
fn parse(toml_text: &TomlText, mut room: Claim, field_reader: &mut FieldReader) -> Result<(FileInfo, FieldLayout)> {
    let Versioned { version } = toml_text.parse()?;
    if *version.get_ref() != VERSION {
        let cause = format!("this world is in format version {}, but this lifeleap reads {VERSION}", version.get_ref());
        return Err(Error::on_line(toml_text.line(&version), cause));
    }
    let world: WorldTable = toml_text.parse()?;
    // The parser's tokens have been freed, so little but the strings still needs memory.
    room.shrink(
        toml_text.text.len() as u64
            + (world.comments.len() as u64 + world.species.get_ref().len() as u64 * 9) * TOKEN_BYTES,
    );
    let (species, budget) = (species_list(&world.species, toml_text)?, room.budget());
    let field = read_field(world.field.get_ref(), species.len(), budget, toml_text, field_reader)
        .map_err(|error| error.blaming_line(toml_text.line(&world.field)))?;

    let mut info = FileInfo::new(budget);
    info.system =
        System::of_world(species, field.topology).map_err(|error| error.blaming_line(toml_text.line(&world.field)))?;
    world
        .comments
        .iter()
        .flat_map(|comment| comment.split('\n'))
        .try_for_each(|line| info.metadata.add_comment(line.as_bytes()))?;
    let [name, author] =
        [world.name, world.author].map(|text| text.map(|text| info.metadata.new_title(text.as_bytes())).transpose());
    (info.metadata.name, info.metadata.author) = (name?, author?);
    if let Some(generation) = &world.generation {
        let text = generation.get_ref().as_str().map_or_else(|| generation.get_ref().to_string(), str::to_owned);
        info.set_generation(&text).map_err(|error| error.blaming_line(toml_text.line(generation)))?;
    }
    Ok((info, field))
}

/// Checks the field's `table`, adds the beings in its rows or its RLE to `field_reader`, and returns its layout.
fn read_field(
    table: &FieldTable,
    species: usize,
    budget: &Budget,
    toml_text: &TomlText,
    field_reader: &mut FieldReader,
) -> Result<FieldLayout> {
    if [table.rows.is_some(), table.rle.is_some(), table.soup.is_some()].iter().filter(|&&given| given).count() > 1 {
        return Err(Error::malformed("the field may have only one of rows, rle and soup"));
    }
    let rows =
        || table.rows.iter().flat_map(|rows| (toml_text.text_line(rows)..).zip(rows.get_ref().lines().map(str::trim)));
    let rows = || rows().filter(|(_, row)| !row.is_empty());
    let width = table.width.or(rows().map(|(_, row)| row.chars().count() as u64).max());
    let height = table.height.or(table.rows.as_ref().map(|_| rows().count() as u64));
    let (width, height) =
        width.zip(height).ok_or_else(|| Error::malformed("the field needs a width and a height, or rows"))?;
    let field = table.layout(Size::new(width, height)?);
    if table.position.is_some() && field.topology != Topology::Plane {
        return Err(Error::malformed("only a field whose border is \"none\" has a position"));
    }
    if let Some(table) = &table.soup {
        // A soup needs a bitmap and a tree for each species.
        budget.check(field.size.bitmap_bytes().saturating_mul(2 * species as u64))?;
        let soup = RandomCells::new(table.get_ref().density, table.get_ref().seed)
            .map_err(|error| error.blaming_line(toml_text.line(table)))?;
        return Ok(FieldLayout { soup: Some(soup), ..field });
    }

    field_reader.open(field.size, field.corner)?;
    for (y, (line, row)) in (0..).zip(rows()) {
        field_reader.add_row(y, row, line, species).map_err(|error| error.blaming_line(line))?;
    }
    for (line, text) in table.rle.iter().flat_map(|rle| (toml_text.text_line(rle)..).zip(rle.get_ref().lines())) {
        field_reader.add_rle(text.as_bytes(), line, species)?;
    }
    field_reader.check(table.rle.as_ref().map_or(0, |rle| toml_text.line(rle)), species).map(|()| field)
}
