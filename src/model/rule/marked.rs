//! The two-state rule beneath History or Super.
//!
//! Those families add *marks* to a two-state rule, for annotating patterns. The odd states are alive and the even ones
//! are dead, and which odd or even state a cell is in records something of its past.

use super::notation::Dialect;
use super::{Neighbourhood, Rule};

/// The *boundary* state, which kills any live cell beside it. It is the only mark that affects which cells live.
pub(crate) const BOUNDARY: u8 = 6;

/// A two-state rule, as History or Super uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MarkedRule {
    pub rule: Rule,
    /// The neighbours whose marks affect a cell. It is the neighbourhood that the rule was written for, even if the
    /// rule itself would fit in a smaller one.
    pub neighbourhood: Neighbourhood,
}

impl MarkedRule {
    /// Returns the rule that the odd states follow. As in Golly, if the background is always alive then the odd states
    /// are the cells that differ from it. Golly refuses a background that strobes, and here they are then the literal
    /// cells.
    pub fn on_odd_states(&self) -> Rule {
        if self.rule.strobes() { self.rule } else { self.rule.on_stored_cells(false) }
    }

    /// Returns the part of the automaton's name that comes before `History` or `Super`.
    pub fn notation(&self, dialect: Dialect) -> String {
        match self.rule.halves_in(self.neighbourhood, dialect) {
            _ if self.rule == Rule::life() => "Life".into(),
            Some([birth, survival, suffix]) => format!("B{birth}/S{survival}{suffix}"),
            None => self.rule.map_string(self.neighbourhood),
        }
    }
}
