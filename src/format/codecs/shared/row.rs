//! Parses a row of cells that has a character for each, as in plaintext and in the blocks of Life 1.05.

use crate::base::error::{Error, Result, quoted};
use crate::quadtree::LONGEST_EXTENT;
use bstr::ByteSlice;

/// The message for a row whose indent differs from that of the first row.
pub(crate) const UNEQUAL_INDENT: &str =
    "this row is not indented as the first is; give all the same indent, and write dead cells as '.'";

/// An error in a row, to which the caller has yet to add the row's place in the file.
pub(crate) enum RowError {
    /// The character `letter`, at byte `index` of the row, is not a cell.
    Stray {
        index: usize,
        letter: String,
    },
    Other(Error),
}

impl RowError {
    /// Returns the error for a row that is on `line`, after `indent` other bytes.
    pub fn at(self, line: u64, indent: usize) -> Error {
        match self {
            Self::Stray { index, letter } => {
                let cause = format!("{} is not a cell; use '.' for dead, and 'O' or '*' for alive", quoted(letter));
                Error::at_column(line, indent + index + 1, cause)
            }
            Self::Other(error) => error.blaming_line(line),
        }
    }
}

/// Calls `visit` with the first column and the length of each run of live cells in `row`, and returns the row's width.
/// `live` lists the characters that stand for a live cell, and `.` is a dead one.
///
/// With `has_counts`, the row may have dblife's counts, as in `2.3O`. That program writes no count under 2, and ends
/// each row at its last live cell. Any other digits are refused, since they are probably the states of cells in some
/// other format.
pub(crate) fn read_row(
    row: &[u8],
    live: &[u8],
    has_counts: bool,
    mut visit: impl FnMut(u64, u64) -> Result<()>,
) -> Result<u64, RowError> {
    let mut is_live = [false; 256];
    live.iter().for_each(|&sign| is_live[usize::from(sign)] = true);
    let has_counts = has_counts && row.last().is_some_and(|last| live.contains(last));
    let stray = |index: usize| RowError::Stray { index, letter: String::from_iter(row[index..].chars().next()) };
    let (mut x, mut index, mut count) = (0u64, 0, 1);
    for same in row.chunk_by(|a, b| (a == b) | (a.is_ascii_digit() & b.is_ascii_digit())) {
        if has_counts && same[0].is_ascii_digit() {
            let possible = 2..(LONGEST_EXTENT / 2).saturating_sub(x);
            let number = same.to_str_lossy().parse().ok().filter(|number| possible.contains(number));
            count = number.ok_or_else(|| stray(index))?;
        } else {
            let length = same.len() as u64 + std::mem::replace(&mut count, 1) - 1;
            match same[0] {
                b'.' => {}
                sign if is_live[usize::from(sign)] => visit(x, length).map_err(RowError::Other)?,
                _ => return Err(stray(index)),
            }
            x += length;
        }
        index += same.len();
    }
    Ok(x)
}
