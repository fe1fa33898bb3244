//! A multi-species world as TOML: a version, the species in order, and the field. See `docs/species.md`.

mod beings;
mod counts;
mod read;
mod source;
mod thin;
mod write;

pub(super) use read::{read, read_species};
pub(super) use write::{check, write, write_species};

const VERSION: i64 = 1;
/// The letter of the first species. The others follow it.
const FIRST_LETTER: u8 = b'A';
/// The longest file.
const MOST_BYTES: u64 = 1 << 30;
