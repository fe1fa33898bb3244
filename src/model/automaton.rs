//! Everything that decides what becomes of a state.
//!
//! Under a B0 rule empty space comes alive, and "the live cells" could mean three things:
//!
//! - the *literal* cells are those that the rule acts on;
//! - the *stored* cells are those that differ from the background. Every engine, tree and bitmap holds these, so that
//!   empty space is all zeros under every rule;
//! - the *shown* cells are those that users count and edit. [`Shown`] says which of the other two they are.

use super::rule::Rule;
use super::species::{self, Species};
use super::topology::{Size, Topology};
use crate::error::{Error, Result};
use num_bigint::BigUint;

/// What a cell becomes, given the cells around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Automaton {
    Binary(Rule),
    /// A world. If it has one species that an ordinary rule describes, that is `as_rule`.
    Species {
        list: Vec<Species>,
        as_rule: Option<Rule>,
    },
}

/// The cells that users see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shown {
    /// As in Golly's formats.
    #[default]
    Stored,
    /// As in the contest's format, and in worlds. Only a torus is shown so.
    Literal,
}

/// An automaton in a space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct System {
    pub automaton: Automaton,
    pub topology: Topology,
    pub shown: Shown,
}

impl Automaton {
    /// The two-state rule that it follows, if there is one.
    pub fn rule(&self) -> Option<Rule> {
        match *self {
            Self::Binary(rule) => Some(rule),
            Self::Species { as_rule, .. } => as_rule,
        }
    }

    pub fn species(&self) -> &[Species] {
        match self {
            Self::Binary(_) => &[],
            Self::Species { list, .. } => list,
        }
    }

    /// A state is this many bitmaps or trees: one for each state of a live cell.
    pub fn layers(&self) -> usize {
        self.species().len().max(1)
    }

    /// Whether empty space is alive at a generation.
    pub fn background(&self, generation: &BigUint) -> bool {
        self.rule().is_some_and(|rule| rule.background(generation.bit(0)))
    }

    /// Whether empty space flips every generation.
    pub fn strobes(&self) -> bool {
        self.rule().is_some_and(|rule| rule.strobes())
    }
}

impl System {
    pub fn of_rule(rule: Rule, topology: Topology) -> Self {
        Self { automaton: Automaton::Binary(rule), topology, shown: Shown::Stored }
    }

    pub fn literal_torus(rule: Rule, size: Size) -> Self {
        Self { shown: Shown::Literal, ..Self::of_rule(rule, Topology::Torus(size)) }
    }

    pub fn of_world(list: Vec<Species>, topology: Topology) -> Result<Self> {
        species::check(&list)?;
        if topology == Topology::Plane {
            return Err(Error::invalid("a world needs a torus or a bounded plane"));
        }
        let is_torus = matches!(topology, Topology::Torus(_));
        // A rule's border follows its background, while a world's is always vacant.
        let as_rule = list[0].as_rule().filter(|rule| list.len() == 1 && (is_torus || !rule.lives(0)));
        let shown = if is_torus { Shown::Literal } else { Shown::Stored };
        Ok(Self { automaton: Automaton::Species { list, as_rule }, topology, shown })
    }

    /// The same automaton in another space.
    pub fn moved_to(&self, topology: Topology) -> Result<Self> {
        match (&self.automaton, topology) {
            (Automaton::Species { list, .. }, _) => Self::of_world(list.clone(), topology),
            (Automaton::Binary(_), Topology::Torus(_)) => Ok(Self { topology, ..self.clone() }),
            (&Automaton::Binary(rule), _) => Ok(Self::of_rule(rule, topology)),
        }
    }

    /// Whether it has a two-state rule, and the shown cells are the stored ones at every generation.
    pub fn shows_stored_cells(&self) -> bool {
        self.automaton.rule().is_some_and(|rule| self.shown == Shown::Stored || !rule.lives(0))
    }

    /// The grid, if at this generation the shown cells are all of it but the stored ones.
    pub fn inverted_grid(&self, generation: &BigUint) -> Option<Size> {
        self.topology.size().filter(|_| self.shown == Shown::Literal && self.automaton.background(generation))
    }
}

/// Life on the plane.
impl Default for System {
    fn default() -> Self {
        Self::of_rule(Rule::life(), Topology::Plane)
    }
}
