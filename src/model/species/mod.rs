//! Multi-species Life, in which several species share one grid and each has its own neighbourhood and counts.
//!
//! A pattern under such a rule is called a *world*. This file has a [`Species`], which states the model, and the checks
//! on a list of them. `mask.rs` has their neighbourhoods. `docs/species.md` is the user's guide.

mod mask;

use mask::MOST_NEIGHBOURS;
pub use mask::Mask;
pub(crate) use mask::RANGE;

use crate::base::error::{Error, Result, quoted};
use crate::model::rule::{CENTRE, Rule};
use std::collections::BTreeSet;

/// The most species in a world: one for each letter from A to X, as in multi-state RLE.
pub(crate) const MOST_SPECIES: usize = 24;

/// The default colours of species, chosen to be easy to tell apart.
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

/// One species of a multi-species world, with the rule that it follows.
///
/// A cell is vacant or holds one species. A species' *tally* at a cell is the number of that cell's neighbours which
/// hold the species. At each step, every species claims cells according to its tallies. Of the species that claim a
/// cell, the last in the world's list wins it, and a cell that none claims becomes vacant.
///
/// ```
/// use lifeleap::Species;
///
/// let mut moss = Species::new("moss", 0);
/// moss.neighbourhood = "cross 2".parse()?;
/// moss.birth = lifeleap::parse_counts("2-3")?;
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Species {
    /// The species' name, which must differ from the others in its world.
    pub name: String,
    /// The species' colour in pictures, as red, green and blue.
    pub colour: [u8; 3],
    /// The neighbours over which its tally is counted.
    pub neighbourhood: Mask,
    /// The tallies at which the species claims a cell that it already holds.
    pub survival: BTreeSet<u32>,
    /// The tallies at which the species claims a vacant cell.
    pub birth: BTreeSet<u32>,
    /// Whether `survival` is tested against the sum of all species' tallies, instead of this species' own.
    pub observe_others: bool,
    /// Whether `birth` also applies to cells that another species holds.
    pub push_out: bool,
}

impl Species {
    /// Returns a species that follows Conway's Life. It has the default colour for position `index` in a world's list.
    pub fn new(name: impl Into<String>, index: usize) -> Self {
        // When the colours run out they are used again, but darker.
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

    /// Returns the two-state rule that a world of this species alone follows, or `None` if it looks beyond 3 x 3 cells.
    pub(crate) fn as_rule(&self) -> Option<Rule> {
        let weight = |[dx, dy]: [i8; 2]| (dx.abs() <= 1 && dy.abs() <= 1).then(|| Rule::weight([dx.into(), dy.into()]));
        let mask: usize = self.neighbourhood.offsets().map(weight).sum::<Option<_>>()?;
        let counts = |cells| if cells & CENTRE == 0 { &self.birth } else { &self.survival };
        Some(Rule::from_fn(|cells| counts(cells).contains(&(cells & mask).count_ones())))
    }
}

/// Parses a colour written like `#ff8000`, and returns its red, green and blue.
///
/// # Errors
/// Fails unless the text is `#` and six hexadecimal digits.
pub fn parse_colour(text: &str) -> Result<[u8; 3]> {
    let digits = text
        .strip_prefix('#')
        .filter(|digits| digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let refusal = || Error::malformed(format!("{} is not a colour; write one like \"#ff8000\"", quoted(text)));
    let [_, colour @ ..] = number.ok_or_else(refusal)?.to_be_bytes();
    Ok(colour)
}

/// Parses a species' birth or survival counts, such as `2-3` or `1, 5-8`: numbers and ranges, separated by spaces or
/// commas.
///
/// # Errors
/// Fails if the text is malformed, if a count is over 48, or if a range runs backwards.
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
pub(crate) enum FaultyField {
    Name,
    Survival,
    Birth,
}

/// Finds the first fault in a list of species. Returns the index of the species, the part at fault, and a message.
pub(crate) fn find_fault(list: &[Species]) -> Option<(usize, FaultyField, String)> {
    // A cell holds at most one species, so the sum of all tallies counts each neighbour at most once.
    let seen_by_any: BTreeSet<_> = list.iter().flat_map(|species| species.neighbourhood.offsets()).collect();
    list.iter().enumerate().find_map(|(index, species)| {
        let (name, own) = (quoted(&species.name), species.neighbourhood.offsets().count());
        let unreachable = |part, counts: &BTreeSet<u32>, most: usize| {
            let count = counts.last().filter(|&&count| count as usize > most)?;
            Some((index, part, format!("no tally of {name} can reach {count}; the most is {most}")))
        };
        if index == MOST_SPECIES {
            Some((index, FaultyField::Name, format!("a world has at most {MOST_SPECIES} species")))
        } else if species.name.trim().is_empty() || species.name.contains(char::is_control) {
            Some((
                index,
                FaultyField::Name,
                format!("{name} cannot be a name: it is empty, or has a control character"),
            ))
        } else if list[..index].iter().any(|earlier| earlier.name == species.name) {
            Some((index, FaultyField::Name, format!("there is already a species named {name}")))
        } else {
            let observed = if species.observe_others { seen_by_any.len() } else { own };
            unreachable(FaultyField::Survival, &species.survival, observed)
                .or_else(|| unreachable(FaultyField::Birth, &species.birth, own))
        }
    })
}

/// Fails unless `list` is a valid list of species for a world.
pub(crate) fn check(list: &[Species]) -> Result<()> {
    match find_fault(list) {
        None if list.is_empty() => Err(Error::invalid("a world needs at least one species")),
        None => Ok(()),
        Some((.., cause)) => Err(Error::invalid(cause)),
    }
}
