//! Everything that decides what becomes of a state.

use crate::error::{Error, Result};
use crate::model::rule::Rule;
use crate::model::species::{self, Species};
use crate::model::topology::Topology;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Laws {
    /// Unused if `is_mixed`.
    pub rule: Rule,
    pub topology: Topology,
    /// Empty unless this is a world.
    pub species: Vec<Species>,
    /// Whether this is a world that no ordinary rule describes.
    pub is_mixed: bool,
    /// Whether users see the cells of a B0 torus as they are, as in the contest's format. Otherwise they see where
    /// the cells differ from the background, as in Golly's, and as trees always hold them.
    pub is_literal: bool,
}

impl Laws {
    pub fn of_rule(rule: Rule, topology: Topology) -> Self {
        Self { rule, topology, ..Self::default() }
    }

    pub fn of_world(species: Vec<Species>, topology: Topology) -> Result<Self> {
        species::check(&species)?;
        if topology == Topology::Plane {
            return Err(Error::invalid("a world needs a torus or a bounded plane"));
        }
        let is_torus = matches!(topology, Topology::Torus(_));
        // A rule's border follows its background, while a world's is always vacant.
        let rule = species[0].as_rule().filter(|rule| species.len() == 1 && (is_torus || !rule.lives(0)));
        Ok(Self { rule: rule.unwrap_or_default(), topology, species, is_mixed: rule.is_none(), is_literal: is_torus })
    }

    pub fn layers(&self) -> usize {
        self.species.len().max(1)
    }
}
