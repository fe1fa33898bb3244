use super::beings::Beings;
use super::counts::Counts;
use super::source::{Source, TOKEN_BYTES, with_source};
use super::{MOST_BYTES, VERSION};
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Buffer, Claim};
use crate::format::lines::Lines;
use crate::format::{Draft, Format, Reading};
use crate::model::automaton::{Coding, System};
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

/// Where a field lies, and the soup that fills it in place of any beings.
struct Field {
    size: Size,
    topology: Topology,
    corner: [i64; 2],
    soup: Option<Soup>,
}

pub fn read(mut lines: Lines<impl Read>, store: Store) -> Result<Reading> {
    let budget = &store.budget().clone();
    let mut beings = Beings::new(store)?;
    let text = whole_text(&mut lines, &mut beings, budget)?;
    drop(lines);
    let unread = Source::of(&text).unread();
    let (mut draft, Field { size, corner, soup, .. }) =
        with_source(text, budget, |source, room| parse(source, room, &mut beings))?;
    draft.unread = unread;
    let species = draft.system.automaton.species().len();
    let (mut store, mut layers) = beings.finish(corner, species)?;
    if let Some(soup) = soup {
        let grids = soup.grids(size, Coding { states: species + 1, is_one_hot: true }, budget)?;
        layers = grids.into_iter().map(|grid| store.plant(&grid, corner)).collect::<Result<_>>()?;
    }
    draft.finish(store, layers, None)
}

/// In UTF-8, with plain line endings. The field's RLE would be most of it, and many times the size of its cells. So if
/// the field's size comes first, as in every file that we write, those lines are decoded as they come and left blank.
fn whole_text(lines: &mut Lines<impl Read>, beings: &mut Beings, budget: &Budget) -> Result<Buffer<u8>> {
    let (mut text, mut bytes) = (Buffer::new(budget), 0);
    // While lines are being decoded, it has the number of species.
    let (mut decoding, mut has_opened) = (None, false);
    loop {
        let number = lines.number() + 1;
        let Some(mut line) = lines.next(MOST_BYTES as usize)? else { break };
        bytes += line.len() as u64 + 1;
        if bytes > MOST_BYTES {
            return Err(Error::on_line(number, "a world file may be 1 GiB at most"));
        }
        // Quotes and escapes are for the parser, and so is whatever follows them.
        decoding = decoding.filter(|_| memchr::memchr2(b'"', b'\\', line).is_none());
        if let Some(species) = decoding {
            beings.add_rle(std::mem::take(&mut line), number, species)?;
        }
        let _copy = budget.claim(if str::from_utf8(line).is_ok() { 0 } else { 4 * line.len() as u64 })?;
        let line = String::from_utf8_lossy(line);
        text.room_for(line.len() + 1)?.extend(line.trim_end().bytes().chain([b'\n']));
        if line.trim() == RLE_OPENING
            && !std::mem::replace(&mut has_opened, true)
            && let Some((field, species)) = field_so_far(&text, budget)
        {
            beings.open(field.size, field.corner)?;
            decoding = Some(species);
        }
    }
    Ok(text)
}

/// The field and the number of species, if a text is a world but for the end of its RLE.
fn field_so_far(text: &[u8], budget: &Budget) -> Option<(Field, usize)> {
    let closed = Buffer::collect(text.iter().chain(br#"""""#).copied(), budget).ok()?;
    let world: WorldTable = with_source(closed, budget, |source, _room| source.parse()).ok()?;
    let (field, species) = (world.field.get_ref(), world.species.get_ref().len());
    let size = Size::new(field.width?, field.height?).ok()?;
    (world.version == VERSION).then(|| (field.placed(size), species))
}

impl FieldTable {
    fn placed(&self, size: Size) -> Field {
        let topology = match self.border {
            Border::Vacant => Topology::Bounded(size),
            Border::Torus => Topology::Torus(size),
            Border::None => Topology::Plane,
        };
        let corner = topology.size().map_or(self.position.unwrap_or_default().map(i64::from), Size::corner);
        Field { size, topology, corner, soup: None }
    }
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

/// All about a world but its beings, which are added to those that have been decoded already.
fn parse(source: &Source, mut room: Claim, beings: &mut Beings) -> Result<(Draft, Field)> {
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
    let field = field(world.field.get_ref(), species.len(), budget, source, beings)
        .map_err(|error| error.blaming_line(source.line(&world.field)))?;

    let mut draft = Draft::new(Format::World, budget);
    draft.system =
        System::of_world(species, field.topology).map_err(|error| error.blaming_line(source.line(&world.field)))?;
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
    Ok((draft, field))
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

fn field(table: &FieldTable, species: usize, budget: &Budget, source: &Source, beings: &mut Beings) -> Result<Field> {
    if [table.rows.is_some(), table.rle.is_some(), table.soup.is_some()].iter().filter(|&&given| given).count() > 1 {
        return Err(Error::malformed("the field may have only one of rows, rle and soup"));
    }
    let rows =
        || table.rows.iter().flat_map(|rows| (source.text_line(rows)..).zip(rows.get_ref().lines().map(str::trim)));
    let rows = || rows().filter(|(_, row)| !row.is_empty());
    let width = table.width.or(rows().map(|(_, row)| row.chars().count() as u64).max());
    let height = table.height.or(table.rows.as_ref().map(|_| rows().count() as u64));
    let (width, height) =
        width.zip(height).ok_or_else(|| Error::malformed("the field needs a width and a height, or rows"))?;
    let field = table.placed(Size::new(width, height)?);
    if table.position.is_some() && field.topology != Topology::Plane {
        return Err(Error::malformed("only a field whose border is \"none\" has a position"));
    }
    if let Some(table) = &table.soup {
        // For its bitmaps, and their trees.
        budget.check(field.size.bitmap_bytes().saturating_mul(2 * species as u64))?;
        let soup = Soup::new(table.get_ref().density, table.get_ref().seed)
            .map_err(|error| error.blaming_line(source.line(table)))?;
        return Ok(Field { soup: Some(soup), ..field });
    }

    beings.open(field.size, field.corner)?;
    for (y, (line, row)) in (0..).zip(rows()) {
        beings.add_row(y, row, line, species).map_err(|error| error.blaming_line(line))?;
    }
    for (line, text) in table.rle.iter().flat_map(|rle| (source.text_line(rle)..).zip(rle.get_ref().lines())) {
        beings.add_rle(text.as_bytes(), line, species)?;
    }
    beings.check(table.rle.as_ref().map_or(0, |rle| source.line(rle)), species).map(|()| field)
}
