mod read;
mod write;

pub(crate) use read::{is_row, parse_dblife_move, read};
pub(crate) use write::write;
