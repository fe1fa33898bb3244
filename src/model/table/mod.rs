//! Rules that may be any function of 3 x 3 cells: those of `.rule` files, and some that are built in.

mod diagram;
mod marks;
mod sieve;
mod transitions;
mod von_neumann;

pub(crate) use diagram::Diagram;
pub(crate) use marks::super_rule;
pub(crate) use sieve::Sieve;
pub(crate) use transitions::{StateSet, Transitions};

use super::area::Symmetry;
use super::automaton::{Automaton, Family};
use super::rule::Rule;
use super::rule::marked::MarkedRule;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A table with no more neighbourhoods than this is searched for a symmetry that nobody has declared.
const MOST_TRIED: u64 = 1 << 20;

/// The centre, and then its neighbours clockwise from the north.
pub(crate) const MOORE: [[i8; 2]; 9] = [[0, 0], [0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1]];
pub(crate) const VON_NEUMANN: [[i8; 2]; 5] = [[0, 0], [0, -1], [1, 0], [0, 1], [-1, 0]];

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Table {
    pub name: String,
    pub states: usize,
    /// The cells that it asks for, as so far east and south of the centre.
    pub inputs: Vec<[i8; 2]>,
    pub lookup: Lookup,
    /// By state, as far as any is given.
    pub colours: Vec<Option<[u8; 3]>>,
    /// Some that it is known to have.
    pub symmetries: Vec<Symmetry>,
    /// If it is Super, the rule beneath its marks.
    pub marked: Option<MarkedRule>,
    /// The text of its `.rule` file, and whether that came inside a pattern, and so must be saved with it.
    pub source: Option<(Vec<u8>, bool)>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Lookup {
    Diagram(Diagram),
    Sieve(Sieve),
}

impl Table {
    pub fn new(name: &str, diagram: Diagram) -> Self {
        Self::of(name, diagram.states, diagram.inputs.clone(), Lookup::Diagram(diagram))
    }

    fn of(name: &str, states: usize, inputs: Vec<[i8; 2]>, lookup: Lookup) -> Self {
        let (name, colours, symmetries) = (name.into(), Vec::new(), Vec::new());
        Self { name, states, inputs, lookup, colours, symmetries, marked: None, source: None }
    }

    /// What the centre becomes, given the state of the cell at each offset.
    pub fn outcome(&self, state_at: impl Fn([i8; 2]) -> u8) -> u8 {
        match &self.lookup {
            Lookup::Diagram(diagram) => diagram.outcome(state_at),
            Lookup::Sieve(sieve) => sieve.outcome(&Vec::from_iter(self.inputs.iter().copied().map(state_at))),
        }
    }

    pub fn as_rule(&self) -> Option<Rule> {
        let state = |cells: usize, offset: [i8; 2]| u8::from(cells & Rule::weight(offset.map(i64::from)) != 0);
        (self.states == 2).then(|| Rule::from_fn(|cells| self.outcome(|at| state(cells, at)) == 1))
    }

    /// Whether it is WireWorld, under whatever name.
    pub fn is_wireworld(&self) -> bool {
        let Lookup::Diagram(Diagram { states: 4, inputs, levels }) = &self.lookup else { return false };
        // Each node of the diagram, with all that WireWorld would know on the way to it.
        let mut reached = BTreeSet::from([(0, WireWorldSummary::default())]);
        for (&input, level) in inputs.iter().zip(levels) {
            let branches = reached.iter().flat_map(|&from| (0..4).map(move |state| (from, state)));
            let follow = |((node, summary), state): ((u32, WireWorldSummary), u8)| {
                (level[4 * node as usize + usize::from(state)], summary.with(input, state))
            };
            reached = branches.map(follow).collect();
        }
        inputs.len() == MOORE.len() && reached.iter().all(|&(outcome, summary)| outcome == summary.outcome().into())
    }

    pub fn has_symmetry(&self, symmetry: Symmetry) -> bool {
        let Self { states, inputs, .. } = self;
        let place = |offset: [i64; 2]| inputs.iter().position(|input| input.map(i64::from) == offset);
        let holds = |cells: u64| {
            let state =
                |offset| place(offset).map_or(0, |place| cells / (*states as u64).pow(place as u32) % *states as u64);
            let outcome = |symmetry: Symmetry| self.outcome(|at| state(symmetry.of_offset(at.map(i64::from))) as u8);
            outcome(Symmetry::NONE) == outcome(symmetry)
        };
        let is_closed = inputs.iter().all(|input| place(symmetry.of_offset(input.map(i64::from))).is_some());
        let all = (*states as u64).checked_pow(inputs.len() as u32).filter(|&all| all <= MOST_TRIED && is_closed);
        self.symmetries.contains(&symmetry) || all.is_some_and(|all| (0..all).all(holds))
    }
}

/// The colour of a live state, on the way from that of the first to that of the last.
pub(crate) fn gradient([first, last]: [[u8; 3]; 2], state: usize, states: usize) -> [u8; 3] {
    let share = (state - 1) as f32 / (states - 2).max(1) as f32;
    [0, 1, 2].map(|at| (f32::from(first[at]) * (1.0 - share) + f32::from(last[at]) * share).round() as u8)
}

/// A rule that needs no file. Case, and the marks that join words, do not matter.
pub(crate) fn built_in(name: &str) -> Option<Automaton> {
    let table = match &*name.to_ascii_lowercase().replace(['_', '-', '\''], "") {
        "briansbrain" => return Some(Family::Generations("B2/S".parse().ok()?, 3).into()),
        "wireworld" => wireworld(),
        name => von_neumann::named(name)?,
    };
    Some(Family::Table(Arc::new(table)).into())
}

/// What WireWorld needs to know of a neighbourhood.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct WireWorldSummary {
    centre: u8,
    heads: u8,
}

impl WireWorldSummary {
    const HEAD: u8 = 1;
    const TAIL: u8 = 2;
    const WIRE: u8 = 3;

    fn with(self, offset: [i8; 2], state: u8) -> Self {
        match offset {
            [0, 0] => Self { centre: state, ..self },
            _ => Self { heads: self.heads + u8::from(state == Self::HEAD), ..self },
        }
    }

    fn outcome(&self) -> u8 {
        match (self.centre, self.heads) {
            (Self::WIRE, 1 | 2) => Self::HEAD,
            (Self::HEAD, _) => Self::TAIL,
            (Self::TAIL | Self::WIRE, _) => Self::WIRE,
            _ => 0,
        }
    }
}

fn wireworld() -> Table {
    let next = |summary: &WireWorldSummary, input: usize, state| Ok(summary.with(MOORE[input], state));
    let diagram = Diagram::build(4, &MOORE, Default::default(), next, WireWorldSummary::outcome).expect("it is small");
    let colours = vec![None, Some([0, 128, 255]), Some([255, 255, 255]), Some([255, 128, 0])];
    Table { colours, ..Table::new("WireWorld", diagram) }
}
