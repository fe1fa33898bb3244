mod lines;
mod matching;

pub(crate) use lines::{LONG_COMMENT, LONGEST_TEXT, LinePiece, Lines, read_error, trimmed};
pub(crate) use matching::{assigns, is_made_of, looks_like_cells, starts_with_any_case, strip_quoting};
