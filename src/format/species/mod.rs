//! Lists of species as TOML. They appear in a world file, and in the `@SPECIES` section of a `.rule` file.
//!
//! | file | job |
//! |---|---|
//! | `read.rs` | parses the `[[species]]` tables |
//! | `write.rs` | writes those tables |
//! | `counts.rs` | parses the counts for birth and survival |
//! | `toml_text.rs` | runs the TOML parser within the memory limit, and gives its errors their line numbers |
//! | `minify.rs` | shortens a long text before it is parsed |

mod counts;
mod minify;
mod read;
mod toml_text;
mod write;

pub(crate) use read::{SpeciesTable, read_species, species_list};
pub(crate) use toml_text::{TOKEN_BYTES, TomlText, with_toml_text};
pub(crate) use write::{FIRST_LETTER, write_species};
