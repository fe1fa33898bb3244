//! A multi-species world as TOML: a version, the species in order, and the field. See `docs/species.md`.

mod field;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::{check, write};

const VERSION: i64 = 1;
/// The longest file.
const MOST_BYTES: u64 = 1 << 30;
