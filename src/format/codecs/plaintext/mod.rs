//! Plaintext: comments after `!`, and rows of `.` for dead cells and `O` for live ones.
//!
//! ```text
//! !Name: Glider
//! .O.
//! ..O
//! OOO
//! ```
//!
//! The format has no place for a rule, a position or a generation. They go in comments such as `!Rule: B36/S23`, which
//! only lifeleap reads.
//!
//! `read.rs` has the reader, and `write.rs` the writer.

mod read;
mod write;

pub(crate) use read::{is_row, parse_dblife_move, read};
pub(crate) use write::write;
