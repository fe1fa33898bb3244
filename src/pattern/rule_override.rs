//! Putting a pattern under another rule than its file names, as the command's `--rule` and Python's `rule=` do.

use super::Pattern;
use crate::base::error::{Error, Result};
use crate::format::ReadOptions;
use crate::model::automaton::{Automaton, System};
use crate::model::settings::Settings;
use crate::model::species::Species;
use crate::model::topology::Topology;

/// A rule, a grid or some species that a pattern is to have in place of its own.
///
/// Read the pattern with [`read_options`](Self::read_options), and then [`apply`](Self::apply) the override. The file
/// then opens even if its own rule is unknown, and the new rule may be one that only the file carries.
///
/// ```
/// use lifeleap::{ReadOptions, RuleOverride, Settings};
///
/// let settings = Settings::default();
/// let highlife = RuleOverride::new(Some("B36/S23:T20,20"), ReadOptions::default(), &settings)?;
/// let mut pattern = highlife.read_options().read("x = 3, y = 1, rule = Lost\n3o!".as_bytes(), &settings)?;
/// highlife.apply(&mut pattern)?;
/// assert_eq!(pattern.automaton().to_string(), "B36/S23");
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Debug)]
pub struct RuleOverride {
    rule: Option<NamedRule>,
    topology: Option<Topology>,
    species: Option<Vec<Species>>,
    options: ReadOptions,
}

#[derive(Debug)]
struct NamedRule {
    text: String,
    /// What the text means without the pattern. An error here does not count if the text names the pattern's own rule.
    parsed: Result<(Automaton, Option<Topology>)>,
}

impl RuleOverride {
    /// Prepares to change the rule to `rule`, which may end in a grid's suffix such as `:T80,60`, or be only that
    /// suffix. `options` says where `.rule` files are.
    ///
    /// # Errors
    /// If memory runs out. A rule that is misspelt or missing is reported by [`apply`](Self::apply).
    pub fn new(rule: Option<&str>, mut options: ReadOptions, settings: &Settings) -> Result<Self> {
        let Some(text) = rule else { return Ok(Self { rule: None, topology: None, species: None, options }) };
        let parsed = match Automaton::parse_within(text, &options, settings) {
            Err(error @ Error::OutOfMemory { .. }) => return Err(error),
            parsed => parsed,
        };
        options.fallback = parsed.as_ref().ok().map(|(automaton, _)| automaton.clone());
        options.falls_back_to_plane = true;
        Ok(Self { rule: Some(NamedRule { text: text.into(), parsed }), topology: None, species: None, options })
    }

    /// Also moves the pattern to `topology`.
    #[must_use]
    pub fn with_topology(mut self, topology: Topology) -> Self {
        (self.topology, self.options.falls_back_to_plane) = (Some(topology), true);
        self
    }

    /// Also makes the pattern a world of `species`.
    ///
    /// # Errors
    /// If the rule is more than a grid's suffix, or as for [`Pattern::set_species`].
    pub fn with_species(mut self, species: Vec<Species>) -> Result<Self> {
        if self.rule.as_ref().is_some_and(|rule| !rule.text.trim_start().starts_with(':')) {
            let cause = "species take the place of a rule, which can then be only a grid, such as ':T80,60'";
            return Err(Error::invalid(cause));
        }
        self.options.fallback = Some(Automaton::of_species(species.clone())?);
        Ok(Self { species: Some(species), ..self })
    }

    /// Returns the options with which to read the pattern.
    pub fn read_options(&self) -> &ReadOptions {
        &self.options
    }

    /// Gives `pattern` the new rule, grid and species.
    ///
    /// # Errors
    /// As for [`Self::resolve`], [`Pattern::set_automaton`] and [`Pattern::set_species`]. If memory runs out while the
    /// species are set, the grid has changed already.
    pub fn apply(mut self, pattern: &mut Pattern) -> Result<()> {
        let species = self.species.take();
        let (automaton, topology) = self.resolve(pattern)?;
        if let Some(species) = &species {
            // The species are refused before the grid changes, so that a refusal leaves the pattern as it was.
            System::of_world(species.clone(), topology.unwrap_or(pattern.topology()))?;
        }
        if topology.is_some() || automaton != *pattern.automaton() {
            pattern.set_automaton(automaton, topology)?;
        }
        species.map_or(Ok(()), |species| pattern.set_species(species))
    }

    /// Returns the automaton that the rule stands for in `pattern`, and the new grid if there is one. It changes
    /// nothing.
    ///
    /// # Errors
    /// If the rule is misspelt or cannot be found, or its suffix names another grid than [`Self::with_topology`] did.
    pub fn resolve(self, pattern: &Pattern) -> Result<(Automaton, Option<Topology>)> {
        let own = pattern.automaton();
        let (automaton, suffix) = self.rule.map_or_else(|| Ok((own.clone(), None)), |rule| rule.resolve(own))?;
        match suffix.zip(self.topology) {
            Some((suffix, topology)) if suffix != topology => {
                Err(Error::invalid(format!("the rule's suffix names a {suffix}, but a {topology} was asked for too")))
            }
            _ => Ok((automaton, self.topology.or(suffix))),
        }
    }
}

impl NamedRule {
    /// Prefers the pattern's `own` automaton, if the text names it or names only a grid. Its `.rule` file may be
    /// nowhere but in the pattern's file.
    fn resolve(self, own: &Automaton) -> Result<(Automaton, Option<Topology>)> {
        let (name, grid) = self.text.split_once(':').map_or((&*self.text, None), |(name, grid)| (name, Some(grid)));
        // A lone species may be spelt like a plain rule. Whoever names that rule wants an ordinary pattern.
        let is_species_like_a_rule = own.rule().is_some() && !own.species().is_empty();
        let is_own =
            name.trim().is_empty() && grid.is_some() || own.to_string() == name.trim() && !is_species_like_a_rule;
        if is_own { Ok((own.clone(), grid.map(str::parse).transpose()?)) } else { self.parsed }
    }
}
