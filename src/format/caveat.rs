//! Warnings about files that lifeleap can write and read back, but that another program would refuse or misread.

use super::codecs::apgcode;
use super::values::Format;
use crate::model::automaton::{Family, ShownCells, System};
use crate::model::rect::Rect;
use crate::model::rule::Rule;
use crate::model::topology::Topology;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// The longest side of a grid that Golly accepts, in cells.
const LONGEST_GRID_SIDE: u64 = 2_000_000_000;
/// The length in bytes at which Golly cuts a line, in any format but macrocell.
const LONGEST_LINE: u32 = 20_000;

/// Returns the most serious warning that applies to writing a pattern in `format`, in words for the user. `bounds`
/// computes the bounding box of the live cells, and is called only if that is needed.
pub(crate) fn caveat(
    format: Format,
    system: &System,
    generation: &BigUint,
    bounds: impl FnOnce() -> Option<Rect>,
) -> Option<&'static str> {
    match format {
        Format::Apgcode if apgcode::rule_of(system).ok() != Some(Rule::life()) => {
            return Some("an apgcode does not name its rule, and is read as Life unless one is given");
        }
        // The rest concerns only the formats that Golly reads.
        Format::Rle | Format::Macrocell | Format::Plaintext | Format::Life105 | Format::Life106 => {}
        _ => return None,
    }
    let (bounds, background_flips) = ((format != Format::Macrocell).then(bounds).flatten(), system.automaton.strobes());
    let is_far = |bounds: &Rect| {
        let corners = [bounds.start(), bounds.end().map(|end| end - 1u32)];
        corners.as_flattened().iter().any(|at| at.to_i32().is_none())
            || bounds.width.to_i32().and(bounds.height.to_i32()).is_none()
    };
    let family = &system.automaton.family;
    Some(match format {
        _ if matches!(family, Family::Species(_)) && system.automaton.rule().is_none() => {
            "only lifeleap can run the species that this file carries"
        }
        Format::Macrocell if matches!(family, Family::Range(_)) => {
            "Golly cannot read macrocell under Larger than Life, but can read rle"
        }
        _ if matches!(family, Family::Range(rule) if !golly_has_grid(system.topology, rule.range)) => {
            "under Larger than Life, Golly has only tori and bounded planes whose sides are twice the range or more"
        }
        _ if system.topology.sides().into_iter().flatten().any(|side| side > LONGEST_GRID_SIDE) => {
            "Golly cannot read a grid with a side over 2 * 10^9"
        }
        _ if bounds.as_ref().is_some_and(is_far) => {
            "Golly cannot read positions past 32 bits from this format, but can from mc"
        }
        Format::Macrocell if background_flips => {
            "Golly cannot read macrocell under a B0 rule whose background flips, but can read rle"
        }
        Format::Plaintext if bounds.is_some_and(|bounds| bounds.width >= LONGEST_LINE.into()) => {
            "Golly cannot read plaintext rows of 20,000 cells or more, but can read rle"
        }
        Format::Plaintext | Format::Life105 | Format::Life106 if background_flips && generation.bit(0) => {
            "this B0 rule needs the generation's parity, which other programs cannot read from this format; rle keeps it"
        }
        _ if system.shown == ShownCells::Literal && system.automaton.rule().is_some_and(|rule| rule.lives(0)) => {
            "under this B0 rule, this format holds the cells that differ from the background"
        }
        _ => return None,
    })
}

/// Returns whether Golly supports `topology` under a Larger than Life rule with this `range`.
fn golly_has_grid(topology: Topology, range: usize) -> bool {
    !matches!(topology, Topology::Surface(_))
        && topology.sides().into_iter().flatten().all(|side| side >= 2 * range as u64)
}
