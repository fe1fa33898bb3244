//! An automaton in a space.
//!
//! Under a two-state B0 rule empty space comes alive, and "the live cells" could mean three things:
//!
//! - the *literal* cells are those that the rule acts on;
//! - the *stored* cells are those that differ from the background. Every engine, tree and bitmap holds these, so that
//!   empty space is all zeros under every such rule;
//! - the *shown* cells are those that users count and edit. [`Shown`] says which of the other two they are.
//!
//! The same holds at a longer range, and under History and Super if the background does not flip. Any other automaton's
//! cells are always literal, so one in which empty space comes alive needs a finite grid.

use super::{Automaton, Family};
use crate::base::error::{Error, Result};
use crate::model::rule::Rule;
use crate::model::species::Species;
use crate::model::topology::{Size, Topology};
use num_bigint::BigUint;

/// The cells that users see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shown {
    /// As in Golly's formats.
    #[default]
    Stored,
    /// As in the contest's format, and in worlds. Only a torus is shown so.
    Literal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct System {
    pub automaton: Automaton,
    pub topology: Topology,
    pub shown: Shown,
    /// Whether the tiling of the plane by its grid evolves as the grid does. If not, that holds for one step only.
    pub keeps_tiling: bool,
}

impl System {
    pub fn new(mut automaton: Automaton, topology: Topology) -> Result<Self> {
        if automaton.fills_empty_space() && topology.size().is_none() {
            let cause = "empty space comes alive, so it needs a finite grid such as :T100,100";
            return Err(Error::unsupported(format!("under {}, {cause}", automaton.quoted())));
        }
        let mut shown = Shown::Stored;
        if let Family::Species(list) = &automaton.family {
            let is_torus = matches!(topology, Topology::Torus(_));
            // A rule's border follows its background, while a world's is always vacant.
            automaton.rule = list[0].as_rule().filter(|rule| list.len() == 1 && (is_torus || !rule.lives(0)));
            shown = if is_torus { Shown::Literal } else { Shown::Stored };
        }
        Ok(Self::of(automaton, topology, shown))
    }

    pub fn of_rule(rule: Rule, topology: Topology) -> Self {
        Self::of(rule.into(), topology, Shown::Stored)
    }

    fn of(automaton: Automaton, topology: Topology, shown: Shown) -> Self {
        let keeps_tiling = topology.symmetries().into_iter().all(|symmetry| automaton.has_symmetry(symmetry));
        Self { automaton, topology, shown, keeps_tiling }
    }

    pub fn literal_torus(rule: Rule, size: Size) -> Self {
        Self::of(rule.into(), Topology::Torus(size), Shown::Literal)
    }

    pub fn of_world(list: Vec<Species>, topology: Topology) -> Result<Self> {
        Self::new(Automaton::of_species(list)?, topology)
    }

    /// Another automaton or space. A torus of literal cells stays one.
    pub fn changed(&self, automaton: Automaton, topology: Topology) -> Result<Self> {
        let keeps_shown = matches!((&automaton.family, topology), (Family::Binary(_), Topology::Torus(_)));
        Self::new(automaton, topology).map(|new| if keeps_shown { Self { shown: self.shown, ..new } } else { new })
    }

    /// Whether it has a two-state rule, on the plane, a torus or a bounded plane. Such a system has engines of its own.
    pub fn is_plain(&self) -> bool {
        self.automaton.rule().is_some() && !matches!(self.topology, Topology::Surface(_))
    }

    /// Whether the shown cells are the stored ones at every generation.
    pub fn shows_stored_cells(&self) -> bool {
        self.shown == Shown::Stored || self.automaton.rule().is_none_or(|rule| !rule.lives(0))
    }

    /// The grid, if at this generation the shown cells are all of it but the stored ones.
    pub fn inverted_grid(&self, generation: &BigUint) -> Option<Size> {
        self.topology.size().filter(|_| self.shown == Shown::Literal && self.automaton.background(generation.bit(0)))
    }
}

/// Life on the plane.
impl Default for System {
    fn default() -> Self {
        Self::of_rule(Rule::life(), Topology::Plane)
    }
}
