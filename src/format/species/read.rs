//! Parses the `[[species]]` tables of a TOML text, and checks the species.

use super::counts::Counts;
use super::toml_text::TomlText;
use crate::base::error::{Error, Result};
use crate::base::memory::Budget;
use crate::model::species::{FaultyField, Species, check, find_fault, parse_colour};
use serde::Deserialize;
use toml::Spanned;

/// One `[[species]]` table, as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SpeciesTable {
    name: Spanned<String>,
    #[serde(alias = "color")]
    colour: Option<Spanned<String>>,
    #[serde(alias = "neighborhood")]
    neighbourhood: Spanned<String>,
    survival: Spanned<Counts>,
    birth: Spanned<Counts>,
    #[serde(default)]
    observe_others: bool,
    #[serde(default)]
    push_out: bool,
}

/// Parses a `text` that has only species. `line` is the number of the line before the text in its file, for errors.
pub(crate) fn read_species(text: &str, line: u64, budget: &Budget) -> Result<Vec<Species>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct OnlySpecies {
        species: Spanned<Vec<SpeciesTable>>,
    }
    let toml_text = TomlText::of(text.as_bytes());
    let _room = toml_text.claim_room(toml_text.token_bytes(), budget)?;
    toml_text.parse().and_then(|OnlySpecies { species }| species_list(&species, &toml_text)).map_err(
        |error| match error {
            Error::Syntax { line: within, cause, .. } => Error::on_line(line + within, cause),
            other => other,
        },
    )
}

/// Converts parsed `tables` to species, and checks them. An error names the line of `toml_text` that is at fault.
pub(crate) fn species_list(tables: &Spanned<Vec<SpeciesTable>>, toml_text: &TomlText) -> Result<Vec<Species>> {
    let (line, tables) = (toml_text.line(tables), tables.get_ref());
    let one = |(index, table): (usize, &SpeciesTable)| {
        let defaults = Species::new(table.name.get_ref(), index);
        let neighbourhood = table.neighbourhood.get_ref().parse().map_err(|error| match error {
            Error::Syntax { line, cause, .. } => {
                Error::on_line(toml_text.text_line(&table.neighbourhood) + line - 1, cause)
            }
            other => other.blaming_line(toml_text.line(&table.neighbourhood)),
        })?;
        let colour = table
            .colour
            .as_ref()
            .map(|text| parse_colour(text.get_ref()).map_err(|error| error.blaming_line(toml_text.line(text))));
        Ok(Species {
            colour: colour.transpose()?.unwrap_or(defaults.colour),
            neighbourhood,
            survival: table.survival.get_ref().0.clone(),
            birth: table.birth.get_ref().0.clone(),
            observe_others: table.observe_others,
            push_out: table.push_out,
            ..defaults
        })
    };
    let list = tables.iter().enumerate().map(one).collect::<Result<Vec<_>>>()?;
    let Some((index, part, cause)) = find_fault(&list) else {
        return check(&list).map(|()| list).map_err(|error| error.blaming_line(line));
    };
    let line = match part {
        FaultyField::Name => toml_text.line(&tables[index].name),
        FaultyField::Survival => toml_text.line(&tables[index].survival),
        FaultyField::Birth => toml_text.line(&tables[index].birth),
    };
    Err(Error::on_line(line, cause))
}
