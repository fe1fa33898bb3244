//! A rule that is a table: its function, in either of two forms, and what else is known about it.

use super::{DecisionDiagram, TransitionMasks};
use crate::model::rule::Rule;
use crate::model::rule::marked::MarkedRule;
use crate::model::symmetry::Symmetry;

/// The most combinations of input states that are tried, to find out whether a table has a symmetry that it does not
/// declare. More would take too long, and the table is then taken not to have it.
const MOST_COMBINATIONS_TRIED: u64 = 1 << 20;

/// The inputs of a table on the Moore neighbourhood: the centre, and then its neighbours clockwise from the north.
pub(crate) const MOORE: [[i8; 2]; 9] = [[0, 0], [0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1]];
/// The inputs of a table on the von Neumann neighbourhood, in the same order.
pub(crate) const VON_NEUMANN: [[i8; 2]; 5] = [[0, 0], [0, -1], [1, 0], [0, 1], [-1, 0]];

/// A rule that may be any function of the states of 3 x 3 cells.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RuleTable {
    pub name: String,
    pub states: usize,
    /// The cells that the rule reads, as offsets east and south of the centre.
    pub inputs: Vec<[i8; 2]>,
    pub lookup: TableForm,
    /// The colour of each state that has its own. The list may be shorter than the number of states.
    pub colours: Vec<Option<[u8; 3]>>,
    /// Symmetries that the rule is known to have. It may have others.
    pub symmetries: Vec<Symmetry>,
    /// If the rule is of the Super family, the two-state rule beneath its marks.
    pub marked: Option<MarkedRule>,
    /// The text of the rule's `.rule` file, if it has one, and whether that text came inside a pattern file. If it did,
    /// it must be saved with the pattern again.
    pub source: Option<(Vec<u8>, bool)>,
}

/// The form in which a table's function is held.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum TableForm {
    /// A decision diagram, which is the faster form.
    Diagram(DecisionDiagram),
    /// The list of transitions, for a rule whose diagram would be too large.
    Masks(TransitionMasks),
}

impl RuleTable {
    /// Returns whether `other` has the same name and the same function, wherever each was read from.
    pub fn is_same_rule(&self, other: &Self) -> bool {
        (&self.name, self.states, &self.inputs, &self.lookup)
            == (&other.name, other.states, &other.inputs, &other.lookup)
    }

    /// Returns the table that `diagram` computes, with no colours and no known symmetries.
    pub fn new(name: &str, diagram: DecisionDiagram) -> Self {
        Self::of(name, diagram.states, diagram.inputs.clone(), TableForm::Diagram(diagram))
    }

    pub(super) fn of(name: &str, states: usize, inputs: Vec<[i8; 2]>, lookup: TableForm) -> Self {
        let (name, colours, symmetries) = (name.into(), Vec::new(), Vec::new());
        Self { name, states, inputs, lookup, colours, symmetries, marked: None, source: None }
    }

    /// Returns what the centre becomes, given a function that returns the state of the cell at each offset.
    pub fn outcome(&self, state_at: impl Fn([i8; 2]) -> u8) -> u8 {
        match &self.lookup {
            TableForm::Diagram(diagram) => diagram.outcome(state_at),
            TableForm::Masks(masks) => masks.outcome(&Vec::from_iter(self.inputs.iter().copied().map(state_at))),
        }
    }

    /// Returns the equivalent two-state rule, if the table has two states.
    pub fn as_rule(&self) -> Option<Rule> {
        let state = |cells: usize, offset: [i8; 2]| u8::from(cells & Rule::weight(offset.map(i64::from)) != 0);
        (self.states == 2).then(|| Rule::from_fn(|cells| self.outcome(|at| state(cells, at)) == 1))
    }

    /// Returns whether the rule is known to have `symmetry`, or is small enough to be tested and proves to have it.
    pub fn has_symmetry(&self, symmetry: Symmetry) -> bool {
        let Self { states, inputs, .. } = self;
        let place = |offset: [i64; 2]| inputs.iter().position(|input| input.map(i64::from) == offset);
        // `cells` has a digit in base `states` for each input.
        let holds = |cells: u64| {
            let state =
                |offset| place(offset).map_or(0, |place| cells / (*states as u64).pow(place as u32) % *states as u64);
            let outcome = |symmetry: Symmetry| self.outcome(|at| state(symmetry.of_offset(at.map(i64::from))) as u8);
            outcome(Symmetry::IDENTITY) == outcome(symmetry)
        };
        let is_closed = inputs.iter().all(|input| place(symmetry.of_offset(input.map(i64::from))).is_some());
        let all = (*states as u64)
            .checked_pow(inputs.len() as u32)
            .filter(|&all| all <= MOST_COMBINATIONS_TRIED && is_closed);
        self.symmetries.contains(&symmetry) || all.is_some_and(|all| (0..all).all(holds))
    }
}

/// Returns the colour of a live `state`, where the colours run evenly from `first` for state 1 to `last` for the last
/// one.
pub(crate) fn gradient([first, last]: [[u8; 3]; 2], state: usize, states: usize) -> [u8; 3] {
    let share = (state - 1) as f32 / (states - 2).max(1) as f32;
    [0, 1, 2].map(|at| (f32::from(first[at]) * (1.0 - share) + f32::from(last[at]) * share).round() as u8)
}
