//! Catagolue's name for an object, its *apgcode*.
//!
//! Every phase and orientation of the object is spelt out. The name uses the shortest spelling, and of those the first
//! in the alphabet. The apgcode format in `crate::format` explains the spelling, and reads it.

use super::cells::{Cell, ListRule, transformed};
use super::orbit::Orbit;
use crate::model::rect64::Rect64;
use std::fmt::Display;

/// The apgcode of the empty pattern.
pub(crate) const EMPTY_APGCODE: &str = "xs0_0";
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
/// The number of rows that one letter stands for.
const STRIP: i64 = 5;
/// The most empty columns that `y` and a digit stand for.
const LONGEST_SKIP: i64 = 39;

/// Limits on the phases that are spelt out.
#[derive(Clone, Copy)]
pub(crate) struct SizeLimit {
    /// The most cells in a phase's bounding box.
    pub area: u64,
    /// The most letters in the spelling.
    letters: usize,
}

impl SizeLimit {
    /// Catagolue's limits, beyond which it says only what kind of object it has.
    pub const USUAL: Self = Self { area: 40_000, letters: 1280 };
    pub const LONGEST: Self = Self { area: 1 << 26, letters: usize::MAX };
}

/// Returns the apgcode of `orbit`, or `None` if it is too large for `limit`.
pub(crate) fn apgcode(orbit: &Orbit, list_rule: &ListRule, limit: SizeLimit) -> Option<String> {
    let fits = |area: Rect64| {
        area.sides()
            .iter()
            .try_fold(1u64, |cells, &side| cells.checked_mul(side as u64))
            .is_some_and(|cells| cells <= limit.area)
    };
    let is_spelt = |&time: &usize| fits(orbit.boxes[time]) && !orbit.is_odd_at(time as i64);
    let phases = (0..orbit.phases.len()).filter(is_spelt).map(|time| &orbit.phases[time]);
    let spellings = phases.flat_map(|phase| {
        list_rule
            .symmetries
            .iter()
            .map(|&symmetry| spell(phase.iter().map(|&cell| transformed(cell, symmetry)).collect()))
    });
    let best = spellings.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).filter(|best| best.len() <= limit.letters)?;
    Some(format!("x{}_{best}", prefix(orbit.period(), orbit.shift != [0; 2], orbit.phases[0].len())))
}

/// Returns the name of an object that is too large to be spelt out, such as `ov_p30`.
pub(crate) fn oversized_apgcode(period: impl Display, moves: bool, population: impl Display) -> String {
    format!("ov_{}", prefix(period, moves, population))
}

/// Returns `q` and the period for a spaceship, `s` and the population for a still life, or else `p` and the period.
fn prefix(period: impl Display, moves: bool, population: impl Display) -> String {
    match period.to_string() {
        period if moves => format!("q{period}"),
        period if period == "1" => format!("s{population}"),
        period => format!("p{period}"),
    }
}

/// Returns the spelling of `cells`, which may be in any order.
fn spell(mut cells: Vec<Cell>) -> String {
    let (left, top) = cells.iter().fold((i64::MAX, i64::MAX), |(left, top), cell| (left.min(cell.x), top.min(cell.y)));
    let column_of = |cell: &Cell| ((cell.y - top) / STRIP, cell.x - left);
    cells.sort_unstable_by_key(column_of);
    let (mut letters, mut strip, mut x) = (Vec::new(), 0, 0);
    for column in cells.chunk_by(|a, b| column_of(a) == column_of(b)) {
        let (own_strip, own_x) = column_of(&column[0]);
        if own_strip > strip {
            letters.extend((strip..own_strip).map(|_| b'z'));
            (strip, x) = (own_strip, 0);
        }
        let mut gap = own_x - x;
        while gap > 0 {
            let skip = gap.min(LONGEST_SKIP);
            match skip {
                1..=3 => letters.push(b"0wx"[skip as usize - 1]),
                _ => letters.extend([b'y', DIGITS[skip as usize - 4]]),
            }
            gap -= skip;
        }
        letters.push(DIGITS[column.iter().map(|cell| 1 << ((cell.y - top) % STRIP)).sum::<usize>()]);
        x = own_x + 1;
    }
    letters.into_iter().map(char::from).collect()
}
