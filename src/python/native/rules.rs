//! The rule and the species that a pattern is asked to have.

use crate::errors::{exception, invalid};
use crate::numbers::Int;
use lifeleap::{Automaton, Pattern, ReadOptions, Result, Rule, Settings, Size, Species, Topology, parse_colour};
use pyo3::prelude::*;
use std::path::{Path, PathBuf};

/// What the command's `--rule` and `--rules` say, and a world file's species.
pub struct Wishes {
    /// As it parses with no pattern at hand, and as it was given.
    rule: Option<(Result<ParsedRule>, String)>,
    species: Option<Vec<Species>>,
    options: ReadOptions,
}

type ParsedRule = (Automaton, Option<Topology>);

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
    fn checked(self, index: usize) -> PyResult<Species> {
        let counts =
            |counts: Vec<Int>| counts.into_iter().map(|it| it.small::<u32>("a tally")).collect::<PyResult<_>>();
        let mut species = Species::new(self.name, index);
        (species.birth, species.survival) = (counts(self.birth)?, counts(self.survival)?);
        species.neighbourhood = self.neighbourhood.parse().map_err(exception)?;
        species.colour = self.colour.map_or(Ok(species.colour), |text| parse_colour(&text)).map_err(exception)?;
        (species.observe_others, species.push_out) = (self.observe_others, self.push_out);
        Ok(species)
    }
}

pub fn python_species<'py>(py: Python<'py>, species: &Species) -> PyResult<Bound<'py, PyAny>> {
    let Species { name, colour: [red, green, blue], neighbourhood, survival, birth, observe_others, push_out, .. } =
        species;
    let colour = format!("#{red:02x}{green:02x}{blue:02x}");
    let fields = (name, birth, survival, neighbourhood.to_string(), colour, observe_others, push_out);
    py.import("lifeleap._types")?.call_method1("Species", fields)
}

impl Wishes {
    /// `file` is the pattern's, if it has one.
    pub fn new(
        rule: Option<String>,
        species: Option<Vec<SpeciesFields>>,
        rules: Option<PathBuf>,
        file: Option<&Path>,
        settings: &Settings,
    ) -> PyResult<Self> {
        if let Some(missing) = rules.as_ref().filter(|directory| !directory.is_dir()) {
            return Err(invalid(format!("rules={missing:?}: there is no such directory")));
        }
        if species.is_some() && rule.as_ref().is_some_and(|rule| !rule.trim_start().starts_with(':')) {
            return Err(invalid("species take the place of a rule, which can then be only a grid, such as ':T80,60'"));
        }
        let species = species.map(|list| (0..).zip(list).map(|(index, fields)| fields.checked(index)).collect());
        let mut options = ReadOptions::default();
        (options.rule_directories, options.falls_back_to_plane) = (rules.into_iter().collect(), rule.is_some());
        let options = options.beside(file.unwrap_or("-".as_ref()));
        let rule = rule.map(|text| (Automaton::parse_within(&text, &options, settings), text));
        Ok(Self { rule, species: species.transpose()?, options })
    }

    /// For text that may have states which only the wanted automaton has.
    pub fn options(&self, settings: &Settings) -> Result<ReadOptions> {
        let mut options = self.options.clone();
        options.fallback = match (&self.species, &self.rule) {
            (Some(species), _) => {
                // Any species can live on a finite grid.
                let mut world = Pattern::new(Rule::life(), Topology::Bounded(Size::new(1, 1)?), settings)?;
                world.set_species(species.clone())?;
                Some(world.automaton().clone())
            }
            (None, Some((Ok((automaton, _)), _))) => Some(automaton.clone()),
            (None, _) => None,
        };
        Ok(options)
    }

    /// Gives a pattern the rule or the species, and any grid.
    pub fn impose(self, mut pattern: Pattern) -> Result<Pattern> {
        if let Some((parsed, text)) = self.rule {
            let (automaton, grid) = pattern.own_rule(&text).unwrap_or(parsed)?;
            if grid.is_some() || automaton != *pattern.automaton() {
                pattern.set_automaton(automaton, grid)?;
            }
        }
        self.species.map_or(Ok(()), |species| pattern.set_species(species)).map(|()| pattern)
    }
}
