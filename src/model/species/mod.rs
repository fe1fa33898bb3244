//! Multi-species Life: several kinds of being on one field, each with its own neighbourhood and counts.
//!
//! `docs/species.md` states the model. A field is one bitmap for each species, and no two overlap.

mod mask;

use mask::MOST_NEIGHBOURS;
pub use mask::Mask;
pub(crate) use mask::RANGE;

use crate::base::error::{Error, Result, quoted};
use crate::model::rule::{CENTRE, Rule};
use std::collections::BTreeSet;

/// One for each letter from A to X, as in multi-state RLE.
pub(crate) const MOST_SPECIES: usize = 24;

/// Colours that are easy to tell apart, for species that name none.
const COLOURS: [[u8; 3]; 8] = [
    [0x56, 0xb4, 0xe9],
    [0xe6, 0x9f, 0x00],
    [0x00, 0xc0, 0x8b],
    [0xe0, 0x6c, 0xb0],
    [0xf0, 0xe4, 0x42],
    [0xf0, 0x50, 0x32],
    [0x90, 0x80, 0xff],
    [0xe0, 0xe0, 0xe0],
];

/// A kind of being. Its *tally* at a cell is the number of its own beings in that cell's neighbourhood.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Species {
    /// Its name, which no other species of the world has.
    pub name: String,
    /// Red, green and blue.
    pub colour: [u8; 3],
    /// The cells that a cell looks at.
    pub neighbourhood: Mask,
    /// The tallies at which it claims a cell that it holds.
    pub survival: BTreeSet<u32>,
    /// The tallies at which it claims a vacant cell.
    pub birth: BTreeSet<u32>,
    /// Whether survival goes by the sum of all species' tallies.
    pub observe_others: bool,
    /// Whether it may be born in another species' cell.
    pub push_out: bool,
}

impl Species {
    /// A species that follows Conway's Life, in the default colour for place `index` of the list.
    pub fn new(name: impl Into<String>, index: usize) -> Self {
        // Each further round of the colours is darker.
        let dimmed = |channel: u8| (usize::from(channel) * 3 / (3 + index / COLOURS.len() % 3)) as u8;
        Self {
            name: name.into(),
            colour: COLOURS[index % COLOURS.len()].map(dimmed),
            neighbourhood: Mask::moore(),
            survival: [2, 3].into(),
            birth: [3].into(),
            observe_others: false,
            push_out: false,
        }
    }

    /// The ordinary rule that a world of this species alone follows, if it looks no farther than one cell.
    pub(crate) fn as_rule(&self) -> Option<Rule> {
        let weight = |[dx, dy]: [i8; 2]| (dx.abs() <= 1 && dy.abs() <= 1).then(|| Rule::weight([dx.into(), dy.into()]));
        let mask: usize = self.neighbourhood.offsets().map(weight).sum::<Option<_>>()?;
        let counts = |cells| if cells & CENTRE == 0 { &self.birth } else { &self.survival };
        Some(Rule::from_fn(|cells| counts(cells).contains(&(cells & mask).count_ones())))
    }
}

/// Reads a colour written like `#ff8000`, as its red, green and blue.
///
/// # Errors
/// If it is written any other way.
pub fn parse_colour(text: &str) -> Result<[u8; 3]> {
    let digits = text
        .strip_prefix('#')
        .filter(|digits| digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let refusal = || Error::malformed(format!("{} is not a colour; write one like \"#ff8000\"", quoted(text)));
    let [_, colour @ ..] = number.ok_or_else(refusal)?.to_be_bytes();
    Ok(colour)
}

/// Reads counts and ranges of them, with spaces or commas between, such as `2-3` or `1, 5-8`.
///
/// # Errors
/// If they are written any other way, a count is over 48, or a range runs backwards.
pub fn parse_counts(text: &str) -> Result<BTreeSet<u32>> {
    let (closed_up, mut counts) = (Vec::from_iter(text.split(['-', '–']).map(str::trim)).join("-"), BTreeSet::new());
    for word in closed_up.split([' ', '\t', ',']).filter(|word| !word.is_empty()) {
        let (least, most) = word.split_once('-').unwrap_or((word, word));
        let (least, most) = (least.parse::<u8>().ok().zip(most.parse::<u8>().ok()))
            .filter(|(least, most)| least <= most && *most <= MOST_NEIGHBOURS)
            .ok_or_else(|| {
                Error::malformed(format!(
                    "{} is no count or range from 0 to {MOST_NEIGHBOURS}; write them like 2-3, or 1 5-8",
                    quoted(word)
                ))
            })?;
        counts.extend(u32::from(least)..=most.into());
    }
    Ok(counts)
}

/// The part of a species that is at fault.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Name,
    Survival,
    Birth,
}

/// The first thing wrong with any species of a list: its place, the part, and the cause.
pub(crate) fn find_fault(list: &[Species]) -> Option<(usize, Part, String)> {
    // A cell holds one being at most, so the sum of all tallies counts each place once.
    let seen_by_any: BTreeSet<_> = list.iter().flat_map(|species| species.neighbourhood.offsets()).collect();
    list.iter().enumerate().find_map(|(index, species)| {
        let (name, own) = (quoted(&species.name), species.neighbourhood.offsets().count());
        let unreachable = |part, counts: &BTreeSet<u32>, most: usize| {
            let count = counts.last().filter(|&&count| count as usize > most)?;
            Some((index, part, format!("no tally of {name} can reach {count}; the most is {most}")))
        };
        if index == MOST_SPECIES {
            Some((index, Part::Name, format!("a world has at most {MOST_SPECIES} species")))
        } else if species.name.trim().is_empty() || species.name.contains(char::is_control) {
            Some((index, Part::Name, format!("{name} cannot be a name: it is empty, or has a control character")))
        } else if list[..index].iter().any(|earlier| earlier.name == species.name) {
            Some((index, Part::Name, format!("there is already a species named {name}")))
        } else {
            let observed = if species.observe_others { seen_by_any.len() } else { own };
            unreachable(Part::Survival, &species.survival, observed)
                .or_else(|| unreachable(Part::Birth, &species.birth, own))
        }
    })
}

pub(crate) fn check(list: &[Species]) -> Result<()> {
    match find_fault(list) {
        None if list.is_empty() => Err(Error::invalid("a world needs at least one species")),
        None => Ok(()),
        Some((.., cause)) => Err(Error::invalid(cause)),
    }
}
