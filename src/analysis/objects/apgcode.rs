//! Catagolue's name for an object: of the spellings of all its phases and orientations, the shortest, and of those the
//! first in the alphabet. `format/apgcode` says how one is spelt, and reads it.

use super::orbit::Orbit;
use super::shape::{Cell, Physics, turned};
use crate::model::area::Area;
use std::fmt::Display;

pub(crate) const NOTHING: &str = "xs0_0";
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP: i64 = 5;
/// The most empty columns that `y` and a digit stand for.
const LONGEST_SKIP: i64 = 39;

/// The largest phase that is spelt: the cells of its box, and its letters.
#[derive(Clone, Copy)]
pub(crate) struct Length {
    pub area: u64,
    letters: usize,
}

impl Length {
    /// Beyond this, Catagolue says only what kind of object it is.
    pub const USUAL: Self = Self { area: 40_000, letters: 1280 };
    pub const LONGEST: Self = Self { area: 1 << 26, letters: usize::MAX };
}

/// `None` if it is too large.
pub(crate) fn apgcode(orbit: &Orbit, physics: &Physics, most: Length) -> Option<String> {
    let fits = |area: Area| {
        area.sides()
            .iter()
            .try_fold(1u64, |cells, &side| cells.checked_mul(side as u64))
            .is_some_and(|cells| cells <= most.area)
    };
    let is_spelt = |&time: &usize| fits(orbit.boxes[time]) && !orbit.is_odd_at(time as i64);
    let phases = (0..orbit.phases.len()).filter(is_spelt).map(|time| &orbit.phases[time]);
    let spellings = phases.flat_map(|phase| {
        physics.symmetries.iter().map(|&turn| spell(phase.iter().map(|&cell| turned(cell, turn)).collect()))
    });
    let best = spellings.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).filter(|best| best.len() <= most.letters)?;
    Some(format!("x{}_{best}", prefix(orbit.period(), orbit.shift != [0; 2], orbit.phases[0].len())))
}

pub(crate) fn oversized_apgcode(period: impl Display, moves: bool, population: impl Display) -> String {
    format!("ov_{}", prefix(period, moves, population))
}

fn prefix(period: impl Display, moves: bool, population: impl Display) -> String {
    match period.to_string() {
        period if moves => format!("q{period}"),
        period if period == "1" => format!("s{population}"),
        period => format!("p{period}"),
    }
}

/// The cells may be in any order.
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
