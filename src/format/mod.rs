//! Bytes in, bytes out. `docs/formats.md` says what each format keeps, and the limits.
//!
//! A writer checks everything before its first byte, so a refusal leaves no partial output.

mod about;
mod apgcode;
mod caveat;
mod comments;
pub(crate) mod contest;
mod draft;
mod life;
mod lines;
mod macrocell;
mod mcell;
mod options;
mod packing;
mod plaintext;
mod reading;
mod rle;
mod rules;
mod scatter;
mod sniff;
mod tape;
mod upgrade;
mod wording;
mod world;

pub(crate) use about::{About, Title};
pub(crate) use caveat::caveat;
use draft::Draft;
pub use options::ReadOptions;
pub(crate) use packing::Source;
use reading::Reading;

use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::model::automaton::{Family, SPECIES_RULE, System};
use crate::model::number::FARTHEST_BITS;
use crate::model::rule::Rule;
use crate::model::rule::notation::Audience;
use crate::model::settings::Settings;
use crate::model::topology::{Rect, Topology};
use crate::quadtree::{LONGEST_EXTENT, Store, Tree};
use lines::Lines;
use num_bigint::BigUint;
use packing::Enclosed;
use sniff::Start;
use std::io::{Read, Write};
use std::path::Path;
use tape::Tape;

/// A way of storing a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's `#CXRLE` line: `.rle`.
    Rle,
    /// Golly's quadtree, which holds a pattern of any size: `.mc`.
    Macrocell,
    /// Rows of `.` and `O`: `.cells`.
    Plaintext,
    /// Blocks of `.` and `*`: `.lif`.
    Life105,
    /// A line for each live cell: `.life`.
    Life106,
    /// The contest's input, a torus of `.` and `#`: `.in`.
    Contest,
    /// A multi-species world: `.toml`.
    World,
    /// Catagolue's name for a still life, an oscillator or a spaceship, such as `xq4_153`: `.apgcode`. A
    /// pattern that was read from one has [`Self::Rle`] for its format.
    Apgcode,
    /// Mirek's Cellebration, which is only read: `.mcl`. Such a pattern too has [`Self::Rle`] for its format.
    MCell,
}

impl Format {
    /// Each that can be written, with the name that the command knows it by.
    pub const NAMES: &[(&str, Self)] = Self::INPUT_NAMES.split_last().expect("MCell is the last").1;

    /// The same for those that can be read.
    pub const INPUT_NAMES: &[(&str, Self)] = &[
        ("rle", Self::Rle),
        ("mc", Self::Macrocell),
        ("cells", Self::Plaintext),
        ("life105", Self::Life105),
        ("life106", Self::Life106),
        ("contest", Self::Contest),
        ("toml", Self::World),
        ("apgcode", Self::Apgcode),
        ("mcell", Self::MCell),
    ];

    /// The format that a file's extension names, before any `.gz`.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        Some(match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?.1 {
            "rle" => Self::Rle,
            "mc" => Self::Macrocell,
            "cells" => Self::Plaintext,
            "lif" | "life105" => Self::Life105,
            "life" | "life106" => Self::Life106,
            "in" | "contest" => Self::Contest,
            "toml" => Self::World,
            "apgcode" => Self::Apgcode,
            "mcl" => Self::MCell,
            _ => return None,
        })
    }
}

/// What a file held.
pub(crate) struct Loaded {
    pub store: Store,
    /// The shown cells.
    pub layers: Vec<Tree>,
    pub system: System,
    pub generation: BigUint,
    pub about: About,
    /// The box that the file says its pattern fills, dead margins included.
    pub frame: Option<Rect>,
    /// The n and the m of a contest input.
    pub contest_steps: Option<[u64; 2]>,
    pub warnings: Vec<String>,
    /// What the file has besides, and would lose if the pattern were written over it.
    pub unread: Option<&'static str>,
}

/// What a file is to hold.
pub(crate) struct Saved<'a> {
    pub store: &'a Store,
    /// The stored cells, aligned.
    pub layers: &'a [Tree],
    pub system: &'a System,
    pub generation: &'a BigUint,
    pub about: &'a About,
    /// Whether a rule goes with it even if its name would find that here.
    pub carries_rule: bool,
    /// The n and the m of a contest input.
    pub contest_steps: [u64; 2],
    /// For the writer's own use.
    pub budget: &'a Budget,
}

/// Reads any format, packed or not.
pub(crate) fn read(source: Source, settings: &Settings, options: &ReadOptions) -> Result<(Format, Loaded)> {
    let (budget, mut enclosed) = (settings.budget(), Enclosed::default());
    let (format, reading) = packing::unpack(source, &budget, &mut enclosed, |text| {
        read_text(text, options.format, Store::new(settings, &budget), settings)
    })?;
    let format = if matches!(format, Format::Apgcode | Format::MCell) { Format::Rle } else { format };
    Ok((format, reading.settle(enclosed, options)?))
}

fn read_text(
    text: &mut dyn Read,
    named: Option<Format>,
    store: Store,
    settings: &Settings,
) -> Result<(Format, Reading)> {
    let mut text = Tape::new(text, store.budget());
    let start = Start::read(&mut Lines::new(&mut text, store.budget()))?;
    let format = named.map_or_else(|| start.format(), Ok)?;
    text.rewind();
    let mut lines = Lines::new(text, store.budget());
    let reading = match format {
        Format::Rle => rle::read(&mut lines, store, start.rle_opening()?),
        Format::Macrocell => macrocell::read(&mut lines, store),
        Format::Plaintext => plaintext::read(&mut lines, store),
        Format::Life105 | Format::Life106 => life::read(&mut lines, store),
        Format::Contest => contest::load(&mut lines, store, settings),
        Format::World => world::read(lines, store),
        Format::Apgcode => apgcode::read(&mut lines, store),
        Format::MCell => mcell::read(&mut lines, store),
    };
    Ok((format, reading?))
}

/// Fails if a format cannot hold a system, whatever the cells.
pub(crate) fn check(format: Format, system: &System) -> Result<()> {
    match format {
        Format::Contest => contest::header_of(system).map(|_| ()),
        Format::World => world::check(system),
        Format::Apgcode => apgcode::rule_of(system).map(|_| ()),
        Format::Rle | Format::Macrocell => Ok(()),
        Format::MCell => Err(Error::unsupported("MCell's format is only read; write .rle or .mc")),
        _ if system.automaton.rule().is_some()
            || matches!(&system.automaton.family, Family::Range(rule) if rule.states == 2) =>
        {
            Ok(())
        }
        _ => Err(lacks_states(system)),
    }
}

fn lacks_states(System { automaton, .. }: &System) -> Error {
    let cause = format!("this format cannot hold the rule {} with its states; rle and mc can", automaton.quoted());
    Error::unsupported(match (automaton.species(), automaton.marked()) {
        (_, Some(marked)) => format!("{cause}, and --rule {} drops the marks", marked.spelling(Audience::People)),
        ([], _) => cause,
        _ => "this format cannot hold a multi-species world; save it as a world (.toml), or as rle or mc".into(),
    })
}

pub(crate) fn write(out: &mut dyn Write, format: Format, saved: &Saved) -> Result<()> {
    check(format, saved.system)?;
    saved.layers.iter().try_for_each(|&layer| check_reach(saved.store, layer))?;
    match format {
        Format::Rle => rle::write(out, saved),
        Format::Macrocell => macrocell::write(out, saved),
        Format::Plaintext => plaintext::write(out, saved),
        Format::Life105 => life::write_blocks(out, saved),
        Format::Life106 => life::write_cells(out, saved),
        Format::Contest => contest::write(out, saved),
        Format::World => world::write(out, saved),
        Format::Apgcode => apgcode::write(out, saved),
        Format::MCell => unreachable!("it has been refused"),
    }
}

/// Fails if cells are farther out than any file may put them.
fn check_reach(store: &Store, tree: Tree) -> Result<()> {
    if u64::from(tree.level) > FARTHEST_BITS && store.bounds(tree).is_some_and(|bounds| bounds.reach() > FARTHEST_BITS)
    {
        return Err(Error::too_large("cells lie far beyond 2^4096, where no file can hold them"));
    }
    Ok(())
}

/// The most runs, cells or characters that a format other than macrocell is asked to spell out.
const MOST_ITEMS: u64 = 1 << 30;

impl Saved<'_> {
    fn is_life_on_the_plane(&self) -> bool {
        self.system.automaton.rule() == Some(Rule::life()) && self.system.topology == Topology::Plane
    }

    /// The first layer and the bounding box of all, for a format whose length grows with `items` of each.
    fn spelled_out(&self, items: impl Fn(Tree, &Rect) -> BigUint) -> Result<(Tree, Rect)> {
        let bounds = self.store.bounds_of_all(self.layers).unwrap_or_else(|| Rect::new(0, 0, 0u32, 0u32));
        if *(&bounds.width).max(&bounds.height) >= (LONGEST_EXTENT / 2).into()
            || self.layers.iter().map(|&layer| items(layer, &bounds)).sum::<BigUint>() > MOST_ITEMS.into()
        {
            return Err(Error::too_large("the pattern is too large for this format; save it as macrocell (mc)"));
        }
        Ok((self.layers[0], bounds))
    }

    /// With its grid.
    fn rule(&self) -> String {
        let System { automaton, topology, .. } = self.system;
        let is_world = self.carries_rule && !automaton.species().is_empty();
        format!(
            "{}{}",
            if is_world { SPECIES_RULE.into() } else { automaton.spelling(Audience::Golly) },
            topology.suffix()
        )
    }

    /// The same, for a format in which a rule is known only by its notation.
    fn notation(&self) -> String {
        self.system
            .automaton
            .rule()
            .map_or_else(|| self.rule(), |rule| rule.spelling(Audience::Golly) + &self.system.topology.suffix())
    }
}
