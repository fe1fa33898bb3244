//! Tools for reading text, which know nothing about any one format's grammar.
//!
//! | file | job |
//! |---|---|
//! | `lines.rs` | splits a stream into numbered lines, or bounded pieces of lines |
//! | `matching.rs` | tests what a line looks like, and strips the quoting from pasted text |

mod lines;
mod matching;

pub(crate) use lines::{LONG_COMMENT, LONGEST_TEXT, LinePiece, Lines, read_error, trimmed};
pub(crate) use matching::{assigns, is_made_of, looks_like_cells, starts_with_any_case, strip_quoting};
