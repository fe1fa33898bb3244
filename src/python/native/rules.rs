//! Converts the arguments `rule`, `species` and `rules`, with which a caller replaces a pattern's own rule.

use crate::errors::{exception, value_error};
use crate::numbers::Int;
use lifeleap::{ReadOptions, RuleOverride, Settings, Species, parse_colour};
use pyo3::prelude::*;
use std::path::{Path, PathBuf};

/// The fields of `lifeleap.Species`.
#[derive(FromPyObject)]
pub struct SpeciesFields {
    name: String,
    birth: Vec<Int>,
    survival: Vec<Int>,
    neighbourhood: String,
    colour: Option<String>,
    observe_others: bool,
    push_out: bool,
}

impl SpeciesFields {
    /// Checks the fields, and returns the library's species. `index` is its place in the list, and picks its default
    /// colour.
    fn into_species(self, index: usize) -> PyResult<Species> {
        let counts =
            |counts: Vec<Int>| counts.into_iter().map(|it| it.into_unsigned::<u32>("a tally")).collect::<PyResult<_>>();
        let mut species = Species::new(self.name, index);
        (species.birth, species.survival) = (counts(self.birth)?, counts(self.survival)?);
        species.neighbourhood = self.neighbourhood.parse().map_err(exception)?;
        species.colour = self.colour.map_or(Ok(species.colour), |text| parse_colour(&text)).map_err(exception)?;
        (species.observe_others, species.push_out) = (self.observe_others, self.push_out);
        Ok(species)
    }
}

/// Returns `species` as an instance of the Python class `lifeleap.Species`.
pub fn python_species<'py>(py: Python<'py>, species: &Species) -> PyResult<Bound<'py, PyAny>> {
    let Species { name, colour: [red, green, blue], neighbourhood, survival, birth, observe_others, push_out, .. } =
        species;
    let colour = format!("#{red:02x}{green:02x}{blue:02x}");
    let fields = (name, birth, survival, neighbourhood.to_string(), colour, observe_others, push_out);
    py.import("lifeleap._types")?.call_method1("Species", fields)
}

/// Checks the arguments `rule`, `species` and `rules`, and combines them. If the pattern comes from a `file`, then
/// `.rule` files are first looked for beside it.
pub fn rule_override(
    rule: Option<String>,
    species: Option<Vec<SpeciesFields>>,
    rules: Option<PathBuf>,
    file: Option<&Path>,
    settings: &Settings,
) -> PyResult<RuleOverride> {
    let options = ReadOptions::searching(rules.as_slice()).map_err(|error| value_error(format!("rules={error}")))?;
    let options = options.beside(file.unwrap_or("-".as_ref()));
    let rule = RuleOverride::new(rule.as_deref(), options, settings).map_err(exception)?;
    let Some(species) = species else { return Ok(rule) };
    let species = (0..).zip(species).map(|(index, fields)| fields.into_species(index)).collect::<PyResult<_>>()?;
    rule.with_species(species).map_err(exception)
}
