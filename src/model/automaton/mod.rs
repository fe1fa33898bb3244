//! Everything that decides what becomes of a cell.

mod coding;
mod colours;
mod notation;
mod system;

pub(crate) use coding::Coding;
pub(crate) use notation::{SPECIES_RULE, Spelling, spelling};
pub(crate) use system::{Shown, System};

use super::area::Symmetry;
use super::range::RangeRule;
use super::rule::Rule;
use super::rule::marked::MarkedRule;
use super::species::{self, Species};
use super::table::Table;
use crate::base::error::{Result, quoted};
use std::sync::Arc;

pub(crate) const MOST_STATES: usize = 256;
const HISTORY_STATES: usize = 7;

/// What a cell becomes, given the cells around it: a [`Rule`], or one with more states or a longer range.
///
/// It displays as its simplest notation, or its name. Clones are cheap.
///
/// ```
/// let brain: lifeleap::Automaton = "B2/S/C3".parse()?;
/// assert_eq!((brain.to_string().as_str(), brain.states(), brain.rule()), ("/2/3", 3, None));
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    pub(crate) family: Family,
    rule: Option<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Binary(Rule),
    /// The rule acts on state 1. A cell that does not survive goes through all the later states, of so many, to 0.
    Generations(Rule, usize),
    /// The rule acts on the odd states, and the even ones say what has been there.
    History(MarkedRule),
    Range(Arc<RangeRule>),
    Table(Arc<Table>),
    Species(Arc<[Species]>),
}

impl From<Rule> for Automaton {
    fn from(rule: Rule) -> Self {
        Family::Binary(rule).into()
    }
}

impl From<Family> for Automaton {
    fn from(family: Family) -> Self {
        let rule = match &family {
            Family::Binary(rule) => Some(*rule),
            Family::Range(range) => range.as_rule(),
            Family::Table(table) => table.as_rule().filter(|rule| !rule.lives(0)),
            // What a world's is depends on its grid too.
            Family::Generations(..) | Family::History(_) | Family::Species(_) => None,
        };
        Self { family, rule }
    }
}

impl From<Table> for Automaton {
    fn from(table: Table) -> Self {
        Family::Table(Arc::new(table)).into()
    }
}

impl Automaton {
    pub(crate) fn of_species(list: Vec<Species>) -> Result<Self> {
        species::check(&list).map(|()| Family::Species(list.into()).into())
    }

    /// The two-state rule on 3 x 3 cells that it follows, if there is one.
    pub fn rule(&self) -> Option<Rule> {
        self.rule
    }

    /// The species of a world. Any other automaton has none.
    pub fn species(&self) -> &[Species] {
        if let Family::Species(list) = &self.family { list } else { &[] }
    }

    /// How many states a cell can be in, from 2 to 256. State 0 is empty space.
    pub fn states(&self) -> usize {
        match &self.family {
            Family::Binary(_) => 2,
            Family::Generations(_, states) => *states,
            Family::History(_) => HISTORY_STATES,
            Family::Range(rule) => rule.states,
            Family::Table(table) => table.states,
            Family::Species(list) => list.len() + 1,
        }
    }

    /// The farthest that a cell looks along either axis.
    pub fn range(&self) -> usize {
        match &self.family {
            Family::Range(rule) => rule.range,
            Family::Species(list) => {
                let offsets = list.iter().flat_map(|species| species.neighbourhood.offsets()).flatten();
                offsets.fold(1, |range, offset| range.max(offset.unsigned_abs().into()))
            }
            _ => 1,
        }
    }

    pub(crate) fn coding(&self) -> Coding {
        Coding { states: self.states(), is_one_hot: !self.species().is_empty() }
    }

    /// Whether what is remembered under one holds under the other.
    pub(crate) fn steps_as(&self, other: &Self) -> bool {
        self.rule == other.rule && (self.rule.is_some() || self == other)
    }

    /// If it is History or Super, the rule beneath its marks.
    pub(crate) fn marked(&self) -> Option<MarkedRule> {
        match &self.family {
            Family::History(marked) => Some(*marked),
            Family::Table(table) => table.marked,
            _ => None,
        }
    }

    /// Whether it is History or Super, whose odd states are alive and whose even ones are only marks.
    pub fn has_marks(&self) -> bool {
        self.marked().is_some()
    }

    /// How many of the first layers it takes to tell which cells are alive, if marks do not count.
    pub(crate) fn live_layers(&self) -> usize {
        if self.has_marks() { 1 } else { self.coding().layers() }
    }

    /// Whether empty space is alive at an odd or an even generation, and so the stored cells are the dead ones.
    pub(crate) fn background(&self, odd: bool) -> bool {
        match (&self.family, self.marked()) {
            (Family::Range(rule), _) => rule.background(odd),
            (_, Some(marked)) => marked.rule.background(false),
            _ => self.rule.is_some_and(|rule| rule.background(odd)),
        }
    }

    /// Whether empty space flips every generation, as under B0 without S8. The generation's parity then matters.
    pub fn strobes(&self) -> bool {
        self.background(false) != self.background(true)
    }

    /// Whether stored cells appear where there were none near. Under an automaton with a background, none ever does.
    pub(crate) fn fills_empty_space(&self) -> bool {
        match &self.family {
            Family::Binary(_) => false,
            Family::Generations(rule, _) => rule.lives(0),
            Family::History(marked) => marked.on_odd_states().lives(0),
            Family::Range(rule) => rule.on_stored_cells(false).birth.iter().any(|counts| counts.contains(&0)),
            Family::Table(table) => table.outcome(|_| 0) != 0,
            Family::Species(list) => list.iter().any(|species| species.birth.contains(&0)),
        }
    }

    /// Whether a pattern that is turned so has the same future, turned. It may say no if it cannot tell.
    fn has_symmetry(&self, symmetry: Symmetry) -> bool {
        let turned = |offset: [i8; 2]| symmetry.of_offset(offset.map(i64::from)).map(|at| at as i8);
        match &self.family {
            Family::Binary(rule) | Family::Generations(rule, _) => rule.has_symmetry(symmetry),
            Family::History(it) => it.rule.has_symmetry(symmetry) && it.neighbourhood.has_symmetry(symmetry),
            Family::Range(rule) => rule.has_symmetry(symmetry),
            Family::Table(table) => table.has_symmetry(symmetry),
            Family::Species(list) => list
                .iter()
                .map(|species| species.neighbourhood)
                .all(|mask| mask.offsets().all(|offset| mask.offsets().any(|other| other == turned(offset)))),
        }
    }

    /// For a message.
    pub(crate) fn quoted(&self) -> String {
        if self.species().is_empty() { quoted(self.to_string()) } else { "these species".into() }
    }
}
