//! An automaton together with the grid that it runs on. That is everything that decides a pattern's future.
//!
//! # Literal, stored and shown cells
//!
//! Under a two-state rule with B0, a dead cell with no live neighbours is born, so all of empty space comes alive at
//! once. It then stays alive if a fully surrounded cell survives. Otherwise it *strobes*: it is alive at odd
//! generations and dead at even ones. The state of empty space is called the *background*, and because of it "the live
//! cells" can mean three things.
//!
//! - The *literal* cells are those that the rule acts on. There may be infinitely many.
//! - The *stored* cells are those that differ from the background. Every engine, tree and bitmap holds these, so empty
//!   space is all zeros under every rule. The rule is rewritten to act on them ([`Rule::on_stored_cells`]), and if the
//!   background strobes, there is one such rule for even generations and another for odd ones.
//! - The *shown* cells are those that users count and edit. They are the stored cells, as in Golly, except on a torus
//!   that came from a contest input or a multi-species world, where they are the literal cells. [`ShownCells`] says
//!   which.
//!
//! ```text
//!   literal    o o o . o o o      the background is alive, and one cell is dead
//!   stored     . . . o . . .
//! ```
//!
//! A two-state rule of longer range has a background in the same way. So do History and Super, unless it would strobe.
//! Under every other automaton the three kinds of cell are the same, so if empty space comes alive the grid must be
//! finite.

use super::{Automaton, Family};
use crate::base::error::{Error, Result};
use crate::model::rule::Rule;
use crate::model::species::Species;
use crate::model::topology::{Size, Topology};
use num_bigint::BigUint;

/// Which cells users see: see the [module's documentation](self).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ShownCells {
    /// The cells that differ from the background, as in Golly's formats.
    #[default]
    Stored,
    /// The cells that the rule acts on, as in the contest's format and in worlds. This is used only on a torus.
    Literal,
}

/// An automaton, the grid that it runs on, and which cells users see.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct System {
    pub automaton: Automaton,
    pub topology: Topology,
    pub shown: ShownCells,
    /// Whether a tiling of the plane by the grid stays a tiling as it evolves, which needs the automaton to have the
    /// symmetries that the seams apply. If not, the tiling is right for one step only, and must then be made again.
    pub keeps_tiling: bool,
}

impl System {
    /// Puts `automaton` on a grid. Fails if it would fill empty space and the grid is not finite.
    pub fn new(mut automaton: Automaton, topology: Topology) -> Result<Self> {
        if automaton.fills_empty_space() && topology.size().is_none() {
            let cause = "empty space comes alive, so it needs a finite grid such as :T100,100";
            return Err(Error::unsupported(format!("under {}, {cause}", automaton.quoted())));
        }
        let mut shown = ShownCells::Stored;
        if let Family::Species(list) = &automaton.family {
            let is_torus = matches!(topology, Topology::Torus(_));
            // A world of one species may be an ordinary rule. But under B0 the border of a bounded plane follows the
            // background, whereas a world's border is always vacant, so then only a torus will do.
            automaton.rule = list[0].as_rule().filter(|rule| list.len() == 1 && (is_torus || !rule.lives(0)));
            shown = if is_torus { ShownCells::Literal } else { ShownCells::Stored };
        }
        Ok(Self::of(automaton, topology, shown))
    }

    /// Puts a two-state rule on a grid, which cannot fail.
    pub fn of_rule(rule: Rule, topology: Topology) -> Self {
        Self::of(rule.into(), topology, ShownCells::Stored)
    }

    fn of(automaton: Automaton, topology: Topology, shown: ShownCells) -> Self {
        let keeps_tiling = topology.symmetries().into_iter().all(|symmetry| automaton.has_symmetry(symmetry));
        Self { automaton, topology, shown, keeps_tiling }
    }

    /// Puts a two-state rule on a torus whose literal cells are shown, as the contest requires.
    pub fn literal_torus(rule: Rule, size: Size) -> Self {
        Self::of(rule.into(), Topology::Torus(size), ShownCells::Literal)
    }

    /// Puts the species in `list` on a grid.
    pub fn of_world(list: Vec<Species>, topology: Topology) -> Result<Self> {
        Self::new(Automaton::of_species(list)?, topology)
    }

    /// Returns what replaces this when a pattern's automaton or grid is changed. If the new one is a two-state rule on
    /// a torus, the same kind of cells is shown as before.
    pub fn changed(&self, automaton: Automaton, topology: Topology) -> Result<Self> {
        let keeps_shown = matches!((&automaton.family, topology), (Family::Binary(_), Topology::Torus(_)));
        Self::new(automaton, topology).map(|new| if keeps_shown { Self { shown: self.shown, ..new } } else { new })
    }

    /// Returns whether this is a two-state rule on 3 x 3 cells, on the plane, a torus or a bounded plane.
    pub fn is_two_state_on_common_grid(&self) -> bool {
        self.automaton.rule().is_some() && !matches!(self.topology, Topology::Surface(_))
    }

    /// Returns whether the shown cells are the stored ones at every generation.
    pub fn shows_stored_cells(&self) -> bool {
        self.shown == ShownCells::Stored || self.automaton.rule().is_none_or(|rule| !rule.lives(0))
    }

    /// Returns the size of the grid if, at `generation`, the shown cells are just those cells of it that are not
    /// stored. Returns `None` if they are the stored cells.
    pub fn grid_if_shown_inverted(&self, generation: &BigUint) -> Option<Size> {
        self.topology
            .size()
            .filter(|_| self.shown == ShownCells::Literal && self.automaton.background(generation.bit(0)))
    }
}

/// The default is Conway's Life on the plane.
impl Default for System {
    fn default() -> Self {
        Self::of_rule(Rule::life(), Topology::Plane)
    }
}
