//! Writes species as `[[species]]` tables.

use crate::model::species::Species;
use std::io::{self, Write};
use toml::Value;

/// The letter that stands for the first species in a field. The others follow it in the alphabet.
pub(crate) const FIRST_LETTER: u8 = b'A';

/// Writes a table for each species in `list`, with its letter in a comment.
pub(crate) fn write_species(out: &mut dyn Write, list: &[Species]) -> io::Result<()> {
    list.iter().zip(FIRST_LETTER..).try_for_each(|(species, letter)| write_one_species(out, species, letter))
}

fn write_one_species(out: &mut dyn Write, species: &Species, letter: u8) -> io::Result<()> {
    let Species { name, colour: [red, green, blue], neighbourhood, survival, birth, observe_others, push_out } =
        species;
    writeln!(out, "\n[[species]] # {}\nname = {}", char::from(letter), Value::from(&**name))?;
    writeln!(out, "colour = \"#{red:02x}{green:02x}{blue:02x}\"")?;
    writeln!(out, "neighbourhood = {}", Value::from(neighbourhood.to_string()))?;
    writeln!(out, "survival = {:?}\nbirth = {:?}", Vec::from_iter(survival), Vec::from_iter(birth))?;
    writeln!(out, "observe_others = {observe_others}\npush_out = {push_out}")
}
