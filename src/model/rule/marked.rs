//! The two-state rule beneath History or Super, whose odd states are alive and whose even ones are marks.

use super::notation::Audience;
use super::{Neighbourhood, Rule};

/// The state that kills what lives beside it.
pub(crate) const BOUNDARY: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MarkedRule {
    pub rule: Rule,
    /// The cells whose marks act on a cell. It is the one that the rule was written for, even if a smaller would do.
    pub neighbourhood: Neighbourhood,
}

impl MarkedRule {
    /// What the odd states follow. As in Golly, where empty space is alive for good they are the cells that differ
    /// from it. Golly refuses a background that flips, and under such a rule they are the literal cells.
    pub fn on_odd_states(&self) -> Rule {
        if self.rule.strobes() { self.rule } else { self.rule.on_stored_cells(false) }
    }

    /// What comes before `History` or `Super` in its name.
    pub fn spelling(&self, audience: Audience) -> String {
        match self.rule.halves_in(self.neighbourhood, audience) {
            _ if self.rule == Rule::life() => "Life".into(),
            Some([birth, survival, suffix]) => format!("B{birth}/S{survival}{suffix}"),
            None => self.rule.map_string(self.neighbourhood),
        }
    }
}
