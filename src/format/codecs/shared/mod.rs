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
