//! The [`Automaton`] type, the families of rule that it can hold, and what the rest of the crate asks about a rule.

use crate::base::error::{Result, quoted};
use crate::model::range::RangeRule;
use crate::model::rule::Rule;
use crate::model::rule::marked::MarkedRule;
use crate::model::species::{self, Species};
use crate::model::states::LayerCoding;
use crate::model::symmetry::Symmetry;
use crate::model::table::RuleTable;
use std::sync::Arc;

const HISTORY_STATES: usize = 7;

/// Any rule that lifeleap can run: what a cell becomes, given the cells around it.
///
/// An automaton is a two-state [`Rule`], or a rule with up to 256 states or a longer range: Generations, History,
/// Super, Larger than Life, a `.rule` file's table or tree, or the rule of a multi-species world. It parses from
/// Golly's notations and names, which `docs/rules.md` lists. It displays as its simplest notation, or else as its name.
/// Clones are cheap.
///
/// ```
/// let brain: lifeleap::Automaton = "B2/S/C3".parse()?;
/// assert_eq!((brain.to_string().as_str(), brain.states(), brain.rule()), ("/2/3", 3, None));
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    pub(crate) family: Family,
    /// The equivalent two-state rule on 3 x 3 cells, if there is one. The engines run that in place of the family.
    pub(super) rule: Option<Rule>,
}

/// The families of rule, each with its definition.
///
/// Where every family needs its own answer, the match has no wildcard arm, so that the compiler points to it when a
/// family is added.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// Two states on 3 x 3 cells.
    Binary(Rule),
    /// A rule and a number of states. Only cells in state 1 count as alive. One that does not survive passes through
    /// each later state in turn, and then returns to state 0.
    Generations(Rule, usize),
    /// A two-state rule with seven states. The odd states are alive, and the even ones record what has been there.
    History(MarkedRule),
    /// Larger than Life and HROT, which count the live cells in a wide neighbourhood.
    Range(Arc<RangeRule>),
    /// Any function of 3 x 3 cells: a `.rule` file, Super, WireWorld, or one of von Neumann's rules.
    Table(Arc<RuleTable>),
    /// A multi-species world. The species at index n is state n + 1.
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
            // Whether a world follows a two-state rule depends on its grid too, so `System::new` decides that.
            Family::Generations(..) | Family::History(_) | Family::Species(_) => None,
        };
        Self { family, rule }
    }
}

impl From<RuleTable> for Automaton {
    fn from(table: RuleTable) -> Self {
        Family::Table(Arc::new(table)).into()
    }
}

impl Automaton {
    /// Returns the automaton of a world with the species in `list`, or fails if the list is not valid.
    pub(crate) fn of_species(list: Vec<Species>) -> Result<Self> {
        species::check(&list).map(|()| Family::Species(list.into()).into())
    }

    /// Returns the two-state rule on 3 x 3 cells that the automaton follows, or `None` if it has more states or a
    /// longer range. A table under which empty space comes alive has none either, since it has no background as a
    /// [`Rule`] does.
    pub fn rule(&self) -> Option<Rule> {
        self.rule
    }

    /// Returns the species of a multi-species world. For any other automaton the list is empty.
    pub fn species(&self) -> &[Species] {
        if let Family::Species(list) = &self.family { list } else { &[] }
    }

    /// Returns how many states a cell can be in, from 2 to 256. State 0 is empty space.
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

    /// Returns how far a cell's neighbourhood extends along either axis. It is 1 for 3 x 3 cells.
    pub fn range(&self) -> usize {
        match &self.family {
            Family::Range(rule) => rule.range,
            Family::Species(list) => {
                let offsets = list.iter().flat_map(|species| species.neighbourhood.offsets()).flatten();
                offsets.fold(1, |range, offset| range.max(offset.unsigned_abs().into()))
            }
            Family::Binary(_) | Family::Generations(..) | Family::History(_) | Family::Table(_) => 1,
        }
    }

    /// Returns how the states are split into layers.
    pub(crate) fn coding(&self) -> LayerCoding {
        LayerCoding { states: self.states(), is_one_hot: !self.species().is_empty() }
    }

    /// Returns whether both automata step cells alike, so that results memoised under one are valid under the other.
    pub(crate) fn steps_like(&self, other: &Self) -> bool {
        self.rule == other.rule && (self.rule.is_some() || self == other)
    }

    /// If the automaton is History or Super, returns the two-state rule beneath its marks.
    pub(crate) fn marked(&self) -> Option<MarkedRule> {
        match &self.family {
            Family::History(marked) => Some(*marked),
            Family::Table(table) => table.marked,
            Family::Binary(_) | Family::Generations(..) | Family::Range(_) | Family::Species(_) => None,
        }
    }

    /// Returns whether the automaton is of the History or the Super family, in which the odd states are alive and the
    /// even ones only mark cells.
    pub fn has_marks(&self) -> bool {
        self.marked().is_some()
    }

    /// Returns how many layers, from the first, show which cells are alive. With marks that is one, the odd states'
    /// layer.
    pub(crate) fn live_layers(&self) -> usize {
        if self.has_marks() { 1 } else { self.coding().layers() }
    }

    /// Returns whether empty space is alive at an `odd` or an even generation. If so, the stored cells are the dead
    /// ones.
    pub(crate) fn background(&self, odd: bool) -> bool {
        match &self.family {
            Family::Range(rule) => rule.background(odd),
            Family::Binary(_) | Family::Species(_) => self.rule.is_some_and(|rule| rule.background(odd)),
            // Only a background that is always alive counts under History and Super. Other tables have none.
            Family::History(_) | Family::Table(_) => self.marked().is_some_and(|marked| marked.rule.background(false)),
            Family::Generations(..) => false,
        }
    }

    /// Returns whether empty space flips between dead and alive at every generation, as it does under a rule with B0
    /// and without S8. What a pattern does then depends on whether its generation is odd or even.
    pub fn strobes(&self) -> bool {
        self.background(false) != self.background(true)
    }

    /// Returns whether stored cells appear where there were none within range. That never happens under an automaton
    /// with a background, since there the background comes alive instead.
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

    /// Returns whether applying `symmetry` to a pattern always applies it to the pattern's future too. The answer may
    /// be false where that is too costly to find out.
    pub(super) fn has_symmetry(&self, symmetry: Symmetry) -> bool {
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

    /// Returns a short description of the automaton for an error message.
    pub(crate) fn quoted(&self) -> String {
        if self.species().is_empty() { quoted(self.to_string()) } else { "these species".into() }
    }
}
