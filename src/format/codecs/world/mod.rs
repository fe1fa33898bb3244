//! A multi-species world as TOML: a version, the species in order, and the field. `docs/species.md` describes it.
//!
//! The *field* is the world's grid, and a *being* is a live cell of some species. The field's beings are given as rows
//! of letters, as RLE, or as a random soup. The list of species is read and written by `format/species/`.
//!
//! | file | job |
//! |---|---|
//! | `read.rs` | parses a file |
//! | `field.rs` | decodes the field's rows or its RLE into trees |
//! | `write.rs` | writes a file |

mod field;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::{check, write};

/// The version of the format that is read and written.
const VERSION: i64 = 1;
/// The greatest length of a file, in bytes.
const MOST_BYTES: u64 = 1 << 30;
