use super::counts::Counts;
use super::thin::thinned;
use super::{FIRST_LETTER, MOST_BYTES, VERSION};
use crate::error::{Error, Result, quoted};
use crate::format::lines::Lines;
use crate::format::rle::{Decoder, Extras};
use crate::format::{About, Draft, Format, Reading};
use crate::memory::{Budget, Buffer, Claim};
use crate::model::automaton::{Coding, System};
use crate::model::grid::Grid;
use crate::model::soup::Soup;
use crate::model::species::{Part, Species, check, find_fault, parse_colour};
use crate::model::topology::{Size, Topology};
use crate::quadtree::{CellRun, Store};
use serde::Deserialize;
use std::io::Read;
use toml::Spanned;
use toml_parser::lexer::TokenKind;

// What the TOML parser takes: for any token, for a key or a value, for one that may open a table, and in addresses
// alone for each byte.
const TOKEN_BYTES: u64 = 56;
const VALUE_BYTES: u64 = 130;
const TABLE_BYTES: u64 = 1500;
const RESERVED_PER_BYTE: u64 = 8;
/// Below this much for its tokens, a text is not worth thinning.
const THIN_ENOUGH: u64 = 1 << 20;
/// Its messages quote keys and values, which may be of any length.
const LONGEST_MESSAGE: usize = 300;

/// Read first and alone, so that a later version's keys are not reported as mistakes.
#[derive(Deserialize)]
struct Versioned {
    version: Spanned<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WorldTable {
    #[serde(rename = "version")]
    _version: i64,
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

/// The file's text, which turns places into line numbers.
struct Source<'a> {
    text: &'a str,
    /// The places where thinning has left out a line.
    gaps: &'a [u32],
}

impl<'a> Source<'a> {
    fn of(text: &'a [u8]) -> Self {
        Self { text: str::from_utf8(text).expect("it has been decoded"), gaps: &[] }
    }

    fn token_bytes(&self) -> u64 {
        let bytes_of = |token: toml_parser::lexer::Token| match token.kind() {
            TokenKind::Dot | TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => TABLE_BYTES,
            TokenKind::Comma | TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment => TOKEN_BYTES,
            _ => VALUE_BYTES,
        };
        toml_parser::Source::new(self.text).lex().map(bytes_of).sum()
    }

    /// What a world that is written from this one would lack. Our own comments are only the species' letters.
    fn unread(&self) -> Option<&'static str> {
        let is_remark =
            |token: toml_parser::lexer::Token| token.kind() == TokenKind::Comment && token.span().len() > "# A".len();
        if self.text.contains(char::REPLACEMENT_CHARACTER) {
            return Some("text that is not UTF-8");
        }
        toml_parser::Source::new(self.text).lex().any(is_remark).then_some("comments after '#'")
    }

    /// The room to parse it in, with so much for its tokens. A string is copied, and twice if it has escapes.
    fn claim_room(&self, tokens: u64, budget: &Budget) -> Result<Claim> {
        let length = self.text.len() as u64;
        let claim = budget.claim(tokens + length * (1 + u64::from(self.text.contains('\\'))))?;
        budget.check_system(claim.bytes() + RESERVED_PER_BYTE * length).map(|()| claim)
    }

    fn line_at(&self, offset: usize) -> u64 {
        let breaks = memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset.min(self.text.len())]).count();
        (breaks + self.gaps.partition_point(|&gap| gap as usize <= offset)) as u64 + 1
    }

    fn line<T>(&self, value: &Spanned<T>) -> u64 {
        self.line_at(value.span().start)
    }

    /// The line on which a string's text starts. TOML drops a line break straight after the opening quotes.
    fn text_line(&self, string: &Spanned<String>) -> u64 {
        let opening = self.text.as_bytes().get(string.span().start..).unwrap_or_default();
        self.line(string) + u64::from(opening.starts_with(b"\"\"\"\n") || opening.starts_with(b"'''\n"))
    }

    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            let cause: String = error.message().chars().take(LONGEST_MESSAGE).collect();
            let cause = cause.replace("unknown field", "unknown key").replace("missing field", "missing key");
            Error::on_line(
                self.line_at(error.span().map_or(0, |span| span.start)),
                String::from_utf8_lossy(&About::tidy(cause.replace('\n', "; ").replace('\t', " ").as_bytes())),
            )
        })
    }
}

pub fn read(mut lines: Lines<impl Read>, mut store: Store) -> Result<Reading> {
    // The text is gone before the trees are made.
    let (draft, grids, position) = {
        let (mut text, budget) = (whole_text(&mut lines, store.budget())?, store.budget());
        drop(lines);
        let unread = Source::of(&text).unread();
        let (mut tokens, mut gaps) = (Source::of(&text).token_bytes(), Buffer::new(budget));
        if tokens > THIN_ENOUGH {
            (text, gaps) = thinned(Source::of(&text).text, budget)?;
            tokens = Source::of(&text).token_bytes();
        }
        let source = Source { gaps: &gaps, ..Source::of(&text) };
        let (mut draft, grids, position) = parse(&source, source.claim_room(tokens, budget)?)?;
        draft.unread = unread;
        (draft, grids, position)
    };
    let corner = draft.system.topology.size().map_or(position.map(i64::from), Size::corner);
    let layers = grids.into_iter().map(|grid| store.plant(&grid, corner)).collect::<Result<_>>()?;
    draft.finish(store, layers, None)
}

/// In UTF-8, with plain line endings.
fn whole_text(lines: &mut Lines<impl Read>, budget: &Budget) -> Result<Buffer<u8>> {
    let mut text = Buffer::new(budget);
    while let Some(line) = lines.next(MOST_BYTES as usize)? {
        let _copy = budget.claim(if str::from_utf8(line).is_ok() { 0 } else { 4 * line.len() as u64 })?;
        let line = String::from_utf8_lossy(line);
        text.room_for(line.len() + 1)?.extend(line.trim_end().bytes().chain([b'\n']));
        if text.len() as u64 > MOST_BYTES {
            return Err(Error::on_line(lines.number(), "a world file may be 1 GiB at most"));
        }
    }
    Ok(text)
}

/// The species in a text that follows some line of a file, and has nothing else.
pub fn read_species(text: &str, line: u64, budget: &Budget) -> Result<Vec<Species>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct OnlySpecies {
        species: Spanned<Vec<SpeciesTable>>,
    }
    let source = Source { text, gaps: &[] };
    let _room = source.claim_room(source.token_bytes(), budget)?;
    source.parse().and_then(|OnlySpecies { species }| species_list(&species, &source)).map_err(|error| match error {
        Error::Syntax { line: within, cause, .. } => Error::on_line(line + within, cause),
        other => other,
    })
}

/// All about a world, a bitmap for each species, and where those lie if it is on the plane.
fn parse(source: &Source, mut room: Claim) -> Result<(Draft, Vec<Grid>, [i32; 2])> {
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
    let (topology, grids) = field(world.field.get_ref(), species.len(), budget, source)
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
fn field(table: &FieldTable, species: usize, budget: &Budget, source: &Source) -> Result<(Topology, Vec<Grid>)> {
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
    budget.check(size.bitmap_bytes().saturating_mul(2 * species as u64))?;
    if let Some(table) = &table.soup {
        let soup = Soup::new(table.get_ref().density, table.get_ref().seed)
            .map_err(|error| error.blaming_line(source.line(table)))?;
        return Ok((topology, soup.grids(size, Coding { states: species + 1, is_one_hot: true }, budget)?));
    }

    let mut grids = Grid::layers(species, size.bitmap_sides(), budget)?;
    let unknown = |letter: char| {
        let known: String = ('A'..).take(species).collect();
        Error::invalid(format!(
            "{} is no species; the letters are '.' and, in order, {known}",
            quoted(letter.to_string())
        ))
    };
    let mut add = |CellRun { x, y, length }, state: u64| {
        let letter = || char::from(if state > 26 { b'p' } else { FIRST_LETTER - 1 + state as u8 });
        let grid = grids.get_mut(state as usize - 1).ok_or_else(|| unknown(letter()))?;
        if x + length > width || y >= height {
            return Err(Error::invalid(format!("a being lies outside the field of {width} x {height}")));
        }
        (x..x + length).for_each(|x| grid.set(x as usize, y as usize, true));
        Ok(())
    };
    for (y, (line, row)) in (0..).zip(rows()) {
        for (x, letter) in (0..).zip(row.chars()).filter(|&(_, letter)| letter != '.') {
            let state = letter.to_digit(36).and_then(|digit| digit.checked_sub(10)).ok_or_else(|| unknown(letter));
            state
                .and_then(|index| add(CellRun { x, y, length: 1 }, u64::from(index) + 1))
                .map_err(|error| error.blaming_line(line))?;
        }
    }
    if let Some(rle) = &table.rle {
        let (mut decoder, mut has_ended) = (Decoder::new(Extras::TwoStates), false);
        for (line, text) in (source.text_line(rle)..).zip(rle.get_ref().lines().map(str::as_bytes)) {
            let after_end = if has_ended { Some(text) } else { decoder.feed(text, line, &mut add)? };
            has_ended = after_end.is_some();
            if after_end.is_some_and(|text| !text.trim_ascii().is_empty()) {
                return Err(Error::on_line(line, "there is more after the '!'"));
            }
        }
        decoder.finish(source.line(rle))?;
    }
    Ok((topology, grids))
}
