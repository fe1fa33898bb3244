//! A species' neighbourhood, which may have any shape within 7 x 7 cells.

use crate::base::error::{Error, Result, quoted};
use crate::model::bitmap::set_bits;
use std::fmt;
use std::str::FromStr;

/// The farthest that a neighbour lies along either axis.
pub(crate) const RANGE: usize = 3;
/// [`RANGE`] in the type that offsets have.
const REACH: i8 = RANGE as i8;
const SIDE: i8 = 2 * REACH + 1;
pub(super) const MOST_NEIGHBOURS: u8 = (SIDE * SIDE - 1) as u8;

/// A function that says whether a named shape includes a cell. It is given the cell's distances from the centre along
/// the two axes, and the shape's range.
type Shape = fn(i8, i8, i8) -> bool;

const PRESETS: [(&str, Shape); 5] = [
    ("moore", |across, down, range| across.max(down) <= range),
    ("cross", |across, down, range| across.min(down) == 0 && across + down <= range),
    ("x", |across, down, range| across == down && across <= range),
    ("diamond", |across, down, range| across + down <= range),
    ("von neumann", |across, down, range| across + down <= range),
];

/// The neighbourhood of a [`Species`](super::Species): any set of the cells within three of a cell, except the cell
/// itself.
///
/// It parses from, and displays as, either a name or a drawing. A name is a shape with an optional range from 1 to 3:
/// `moore`, `von neumann`, `cross 2`, `x 2` or `diamond 3`. A drawing has `C` for the centre, `a` for each neighbour
/// and `.` for any other cell.
///
/// ```
/// let mask: lifeleap::Mask = "a.a\n.C.\na.a".parse()?;
/// assert_eq!(mask.to_string(), "x 1");
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask(u64);

impl Mask {
    /// Returns the eight nearest neighbours.
    pub(crate) fn moore() -> Self {
        Self::preset(PRESETS[0].1, 1)
    }

    fn preset(shape: Shape, range: i8) -> Self {
        let cells = Self((1 << (SIDE * SIDE)) - 1).offsets().filter(|[dx, dy]| shape(dx.abs(), dy.abs(), range));
        cells.fold(Self(0), Self::toggled)
    }

    /// Returns the position of each neighbour, in cells east and south of the centre, in reading order.
    pub fn offsets(self) -> impl Iterator<Item = [i8; 2]> {
        // The mask has a bit for each of the 7 x 7 cells, in reading order.
        set_bits(self.0).map(|bit| [bit as i8 % SIDE - REACH, bit as i8 / SIDE - REACH])
    }

    /// Returns the mask with the cell at (dx, dy) added if it was absent, or removed if it was present. The centre, and
    /// any cell beyond range 3, leave the mask unchanged.
    #[must_use]
    pub fn toggled(self, [dx, dy]: [i8; 2]) -> Self {
        let is_possible = [dx, dy] != [0, 0] && [dx, dy].iter().all(|offset| (-REACH..=REACH).contains(offset));
        if is_possible { Self(self.0 ^ 1 << ((dy + REACH) * SIDE + dx + REACH)) } else { self }
    }

    /// Parses a shape's name and range. Returns `None` if the text does not start with the name of a shape.
    fn named(text: &str) -> Option<Result<Self>> {
        let text = text.to_lowercase();
        let (name, range) = text.split_at(text.find(|letter: char| letter.is_ascii_digit()).unwrap_or(text.len()));
        let letters = |name: &str| name.replace(|letter: char| letter.is_whitespace() || "-_".contains(letter), "");
        let (_, shape) = PRESETS.into_iter().find(|(known, _)| letters(known) == letters(name))?;
        Some(match if range.is_empty() { Ok(1) } else { range.trim().parse() } {
            Ok(range @ 1..=REACH) => Ok(Self::preset(shape, range)),
            _ => Err(Error::malformed(format!("the range is {}, but must be from 1 to {REACH}", quoted(range)))),
        })
    }

    /// Parses a drawing. A mistake in one row is reported as a syntax error on that line of the text.
    fn drawn(text: &str) -> Result<Self> {
        let rows = text.lines().map(str::trim).zip(1..).filter(|(row, _)| !row.is_empty());
        let (mut width, mut centre, mut cells) = (None, None, Vec::new());
        for (y, (row, line)) in rows.enumerate() {
            let (length, first) = (row.chars().count(), *width.get_or_insert(row.chars().count()));
            if length != first {
                return Err(Error::on_line(
                    line,
                    format!("the mask is ragged: this row has {length} cells, and its first has {first}"),
                ));
            }
            for (x, letter) in row.chars().enumerate() {
                match letter {
                    '.' => {}
                    'C' if centre.is_some() => return Err(Error::on_line(line, "the mask has a second centre 'C'")),
                    'C' => centre = Some([x, y]),
                    'a' | '#' | '*' => cells.push(([x, y], line)),
                    _ => {
                        let cause =
                            "is not part of a mask; use 'C' for the centre, 'a' for a neighbour and '.' for the rest";
                        return Err(Error::on_line(line, format!("{} {cause}", quoted(letter.to_string()))));
                    }
                }
            }
        }
        let centre = centre.ok_or_else(|| Error::malformed("the mask has no centre; mark it with 'C'"))?;
        cells.into_iter().try_fold(Self(0), |mask, (cell, line)| {
            if (0..2).any(|axis| cell[axis].abs_diff(centre[axis]) > RANGE) {
                return Err(Error::on_line(line, format!("a neighbour lies more than {RANGE} cells from the centre")));
            }
            Ok(mask.toggled([0, 1].map(|axis| cell[axis].wrapping_sub(centre[axis]) as i8)))
        })
    }
}

impl FromStr for Mask {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::named(text).unwrap_or_else(|| {
            if text.trim().contains('\n') || text.chars().all(|letter| "Ca.#* \r\n".contains(letter)) {
                return Self::drawn(text);
            }
            let names = PRESETS.map(|(name, _)| name).join(", ");
            Err(Error::malformed(format!("{} is not a neighbourhood; draw one, or name one of: {names}", quoted(text))))
        })
    }
}

impl fmt::Display for Mask {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let reach = self.offsets().flatten().map(i8::abs).max().unwrap_or(1);
        if let Some((name, _)) = PRESETS.into_iter().find(|&(_, shape)| Self::preset(shape, reach) == *self) {
            return write!(formatter, "{name} {reach}");
        }
        let letter = |cell: [i8; 2]| match cell {
            [0, 0] => 'C',
            _ if self.offsets().any(|offset| offset == cell) => 'a',
            _ => '.',
        };
        (-reach..=reach).try_for_each(|dy| {
            writeln!(formatter, "{}", (-reach..=reach).map(|dx| letter([dx, dy])).collect::<String>())
        })
    }
}
