use super::beings::Beings;
use super::counts::Counts;
use super::source::{Source, TOKEN_BYTES, with_source};
use super::{MOST_BYTES, VERSION};
use crate::error::{Error, Result};
use crate::format::lines::Lines;
use crate::format::{Draft, Format, Reading};
use crate::memory::{Budget, Buffer, Claim};
use crate::model::automaton::{Coding, System};
use crate::model::grid::Grid;
use crate::model::soup::Soup;
use crate::model::species::{Part, Species, check, find_fault, parse_colour};
use crate::model::topology::{Size, Topology};
use crate::quadtree::Store;
use serde::Deserialize;
use std::io::Read;
use toml::Spanned;

const RLE_OPENING: &str = r#"rle = """"#;

/// Read first and alone, so that a later version's keys are not reported as mistakes.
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
struct SpeciesTable {
    name: Spanned<String>,
    #[serde(alias = "color")]
    colour: Option<Spanned<String>>,
    #[serde(alias = "neighborhood")]
    neighbourhood: Spanned<String>,
    survival: Spanned<Counts>,
    birth: Spanned<Counts>,
    #[serde(default)]
    observe_others: bool,
    #[serde(default)]
    push_out: bool,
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

pub fn read(mut lines: Lines<impl Read>, mut store: Store) -> Result<Reading> {
    // The text is gone before the trees are made.
    let (draft, grids, position) = {
        let budget = store.budget();
        let (text, begun) = whole_text(&mut lines, budget)?;
        drop(lines);
        let unread = Source::of(&text).unread();
        let (mut draft, grids, position) = with_source(text, budget, |source, room| parse(source, room, begun))?;
        draft.unread = unread;
        (draft, grids, position)
    };
    let corner = draft.system.topology.size().map_or(position.map(i64::from), Size::corner);
    let layers = grids.into_iter().map(|grid| store.plant(&grid, corner)).collect::<Result<_>>()?;
    draft.finish(store, layers, None)
}

/// In UTF-8, with plain line endings. The field's RLE would be most of it, and many times the size of its cells. So if
/// the field's size comes first, as in every file that we write, those lines are decoded as they come and left blank.
fn whole_text(lines: &mut Lines<impl Read>, budget: &Budget) -> Result<(Buffer<u8>, Option<Beings>)> {
    let (mut text, mut bytes) = (Buffer::new(budget), 0);
    let (mut begun, mut has_opened, mut is_decoding) = (None::<(Beings, usize)>, false, false);
    loop {
        let number = lines.number() + 1;
        let Some(mut line) = lines.next(MOST_BYTES as usize)? else { break };
        bytes += line.len() as u64 + 1;
        if bytes > MOST_BYTES {
            return Err(Error::on_line(number, "a world file may be 1 GiB at most"));
        }
        // Quotes and escapes are for the parser, and so is whatever follows them.
        is_decoding &= memchr::memchr2(b'"', b'\\', line).is_none();
        if let Some((beings, species)) = begun.as_mut().filter(|_| is_decoding) {
            beings.add_rle(std::mem::take(&mut line), number, *species)?;
        }
        let _copy = budget.claim(if str::from_utf8(line).is_ok() { 0 } else { 4 * line.len() as u64 })?;
        let line = String::from_utf8_lossy(line);
        text.room_for(line.len() + 1)?.extend(line.trim_end().bytes().chain([b'\n']));
        if line.trim() == RLE_OPENING && !std::mem::replace(&mut has_opened, true) {
            begun = field_so_far(&text, budget).map(|(size, species)| (Beings::new(size, budget), species));
            is_decoding = begun.is_some();
        }
    }
    Ok((text, begun.map(|(beings, _)| beings)))
}

/// The size of the field and the number of species, if a text is a world but for the end of its RLE.
fn field_so_far(text: &[u8], budget: &Budget) -> Option<(Size, usize)> {
    let closed = Buffer::collect(text.iter().chain(br#"""""#).copied(), budget).ok()?;
    let world: WorldTable = with_source(closed, budget, |source, _room| source.parse()).ok()?;
    let (field, species) = (world.field.get_ref(), world.species.get_ref().len());
    let size = Size::new(field.width?, field.height?).ok()?;
    (world.version == VERSION && check_room(size, species, budget).is_ok()).then_some((size, species))
}

/// For the bitmaps, and their trees.
fn check_room(size: Size, species: usize, budget: &Budget) -> Result<()> {
    budget.check(size.bitmap_bytes().saturating_mul(2 * species as u64))
}

/// The species in a text that follows some line of a file, and has nothing else.
pub fn read_species(text: &str, line: u64, budget: &Budget) -> Result<Vec<Species>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct OnlySpecies {
        species: Spanned<Vec<SpeciesTable>>,
    }
    let source = Source::of(text.as_bytes());
    let _room = source.claim_room(source.token_bytes(), budget)?;
    source.parse().and_then(|OnlySpecies { species }| species_list(&species, &source)).map_err(|error| match error {
        Error::Syntax { line: within, cause, .. } => Error::on_line(line + within, cause),
        other => other,
    })
}

/// All about a world, a bitmap for each species, and where those lie if it is on the plane.
fn parse(source: &Source, mut room: Claim, begun: Option<Beings>) -> Result<(Draft, Vec<Grid>, [i32; 2])> {
    let Versioned { version } = source.parse()?;
    if *version.get_ref() != VERSION {
        let cause = format!("this world is in format version {}, but this lifeleap reads {VERSION}", version.get_ref());
        return Err(Error::on_line(source.line(&version), cause));
    }
    let world: WorldTable = source.parse()?;
    // Little but the strings is left.
    room.shrink(
        source.text.len() as u64
            + (world.comments.len() as u64 + world.species.get_ref().len() as u64 * 9) * TOKEN_BYTES,
    );
    let (species, budget) = (species_list(&world.species, source)?, room.budget());
    let (topology, grids) = field(world.field.get_ref(), species.len(), budget, source, begun)
        .map_err(|error| error.blaming_line(source.line(&world.field)))?;

    let mut draft = Draft::new(Format::World, budget);
    draft.system =
        System::of_world(species, topology).map_err(|error| error.blaming_line(source.line(&world.field)))?;
    world
        .comments
        .iter()
        .flat_map(|comment| comment.split('\n'))
        .try_for_each(|line| draft.about.comment(line.as_bytes()))?;
    let [name, author] =
        [world.name, world.author].map(|text| text.map(|text| draft.about.title(text.as_bytes())).transpose());
    (draft.about.name, draft.about.author) = (name?, author?);
    if let Some(generation) = &world.generation {
        let text = generation.get_ref().as_str().map_or_else(|| generation.get_ref().to_string(), str::to_owned);
        draft.set_generation(&text).map_err(|error| error.blaming_line(source.line(generation)))?;
    }
    Ok((draft, grids, world.field.get_ref().position.unwrap_or_default()))
}

fn species_list(tables: &Spanned<Vec<SpeciesTable>>, source: &Source) -> Result<Vec<Species>> {
    let (line, tables) = (source.line(tables), tables.get_ref());
    let one = |(index, table): (usize, &SpeciesTable)| {
        let defaults = Species::new(table.name.get_ref(), index);
        let neighbourhood = table.neighbourhood.get_ref().parse().map_err(|error| match error {
            Error::Syntax { line, cause, .. } => {
                Error::on_line(source.text_line(&table.neighbourhood) + line - 1, cause)
            }
            other => other.blaming_line(source.line(&table.neighbourhood)),
        })?;
        let colour = table
            .colour
            .as_ref()
            .map(|text| parse_colour(text.get_ref()).map_err(|error| error.blaming_line(source.line(text))));
        Ok(Species {
            colour: colour.transpose()?.unwrap_or(defaults.colour),
            neighbourhood,
            survival: table.survival.get_ref().0.clone(),
            birth: table.birth.get_ref().0.clone(),
            observe_others: table.observe_others,
            push_out: table.push_out,
            ..defaults
        })
    };
    let list = tables.iter().enumerate().map(one).collect::<Result<Vec<_>>>()?;
    let Some((index, part, cause)) = find_fault(&list) else {
        return check(&list).map(|()| list).map_err(|error| error.blaming_line(line));
    };
    let line = match part {
        Part::Name => source.line(&tables[index].name),
        Part::Survival => source.line(&tables[index].survival),
        Part::Birth => source.line(&tables[index].birth),
    };
    Err(Error::on_line(line, cause))
}

/// The topology, and a bitmap for each species.
fn field(
    table: &FieldTable,
    species: usize,
    budget: &Budget,
    source: &Source,
    begun: Option<Beings>,
) -> Result<(Topology, Vec<Grid>)> {
    if [table.rows.is_some(), table.rle.is_some(), table.soup.is_some()].iter().filter(|&&given| given).count() > 1 {
        return Err(Error::invalid("the field may have only one of rows, rle and soup"));
    }
    let rows =
        || table.rows.iter().flat_map(|rows| (source.text_line(rows)..).zip(rows.get_ref().lines().map(str::trim)));
    let rows = || rows().filter(|(_, row)| !row.is_empty());
    let width = table.width.or(rows().map(|(_, row)| row.chars().count() as u64).max());
    let height = table.height.or(table.rows.as_ref().map(|_| rows().count() as u64));
    let (width, height) =
        width.zip(height).ok_or_else(|| Error::invalid("the field needs a width and a height, or rows"))?;
    let size = Size::new(width, height)?;
    let topology = match table.border {
        Border::Vacant => Topology::Bounded(size),
        Border::Torus => Topology::Torus(size),
        Border::None => Topology::Plane,
    };
    if table.position.is_some() && topology != Topology::Plane {
        return Err(Error::invalid("only a field whose border is \"none\" has a position"));
    }
    check_room(size, species, budget)?;
    if let Some(table) = &table.soup {
        let soup = Soup::new(table.get_ref().density, table.get_ref().seed)
            .map_err(|error| error.blaming_line(source.line(table)))?;
        return Ok((topology, soup.grids(size, Coding { states: species + 1, is_one_hot: true }, budget)?));
    }

    let mut beings = begun.unwrap_or_else(|| Beings::new(size, budget));
    for (y, (line, row)) in (0..).zip(rows()) {
        beings.add_row(y, row, line, species).map_err(|error| error.blaming_line(line))?;
    }
    for (line, text) in table.rle.iter().flat_map(|rle| (source.text_line(rle)..).zip(rle.get_ref().lines())) {
        beings.add_rle(text.as_bytes(), line, species)?;
    }
    Ok((topology, beings.finish(table.rle.as_ref().map_or(0, |rle| source.line(rle)), species)?))
}
