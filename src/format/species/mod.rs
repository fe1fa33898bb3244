mod counts;
mod minify;
mod read;
mod toml_text;
mod write;

pub(crate) use read::{SpeciesTable, read_species, species_list};
pub(crate) use toml_text::{TOKEN_BYTES, TomlText, with_toml_text};
pub(crate) use write::{FIRST_LETTER, write_species};
