use crate::base::error::{Error, Result, quoted};
use crate::quadtree::LONGEST_EXTENT;
use bstr::ByteSlice;

pub(crate) const UNEQUAL_INDENT: &str =
    "this row is not indented as the first is; give all the same indent, and write dead cells as '.'";

/// What went wrong in a row whose place in the file is not yet known.
pub(crate) enum RowError {
    Stray { index: usize, letter: String },
    Other(Error),
}

impl RowError {
    pub fn at(self, line: u64, indent: usize) -> Error {
        match self {
            Self::Stray { index, letter } => {
                let cause = format!("{} is not a cell; use '.' for dead, and 'O' or '*' for alive", quoted(letter));
                Error::at(line, indent + index + 1, cause)
            }
            Self::Other(error) => error.blaming_line(line),
        }
    }
}

/// Visits the start and the length of each run of `live` signs in a row of text, and returns its width.
///
/// dblife has no count under 2, and ends each row at its last live cell. Digits that do otherwise are no counts, and are
/// probably the states of a picture in some other format.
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
