//! What several codecs use.
//!
//! | file | job |
//! |---|---|
//! | `file_info.rs` | collects all that a reader finds apart from the cells, and parses the lines that start with `#` |
//! | `parsed.rs` | the result of a reader |
//! | `unordered.rs` | builds a tree from cells that come in any order |
//! | `row.rs` | parses a row of cells such as `..O.O` |
//! | `limits.rs` | checks that a pattern can be put in a file |

mod file_info;
mod limits;
mod parsed;
mod row;
mod unordered;

pub(crate) use file_info::{FileInfo, LOST_LINE_BREAKS, Property};
pub(crate) use limits::{check_reach, check_two_states, lacks_states};
pub(crate) use parsed::{ParsedFile, RuleInfo};
pub(crate) use row::{UNEQUAL_INDENT, read_row};
pub(crate) use unordered::UnorderedBuilder;
