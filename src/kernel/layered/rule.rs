//! Splits an automaton into a two-state rule, and what it does to its layers with the outcome of that rule.

use super::species::{Species, transposed};
use crate::model::automaton::{Automaton, Family};
use crate::model::rule::Rule;

/// What an automaton does beyond its two-state circuit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::kernel) enum LayerRule {
    /// There are two states, so the circuit's outcome is the new cell.
    Binary,
    /// Generations, with this many states.
    Generations(usize),
    /// History, with the offsets (east, south) of the neighbours that a boundary cell kills.
    History(Vec<[i8; 2]>),
    WireWorld,
    Species(Vec<Species>),
}

impl LayerRule {
    /// Splits `automaton` into what it does to its layers, and the two-state rule for the cells that count as
    /// neighbours. Returns `None` if the automaton is not a circuit.
    pub fn of(automaton: &Automaton) -> Option<(Self, Rule)> {
        if let Some(rule) = automaton.rule() {
            return Some((Self::Binary, rule));
        }
        match &automaton.family {
            &Family::Generations(rule, states) => Some((Self::Generations(states), rule)),
            Family::History(marked) => {
                let is_seen = |at: &[i8; 2]| marked.neighbourhood as usize & Rule::weight(at.map(i64::from)) != 0;
                let neighbours = (0..9).map(|at| [at % 3 - 1, at / 3 - 1]).filter(is_seen).collect();
                Some((Self::History(neighbours), marked.on_odd_states()))
            }
            Family::Table(table) if table.is_wireworld() => {
                Some((Self::WireWorld, Rule::from_fn(|heads| matches!(heads.count_ones(), 1 | 2))))
            }
            Family::Species(list) => Some((Self::Species(list.iter().map(Species::new).collect()), Rule::default())),
            _ => None,
        }
    }

    /// Returns the rule for a grid whose rows and columns are exchanged.
    pub fn transposed(&self) -> Self {
        match self {
            Self::History(neighbours) => Self::History(transposed(neighbours)),
            Self::Species(list) => Self::Species(list.iter().map(Species::transposed).collect()),
            other => other.clone(),
        }
    }

    /// Estimates the number of gates that this adds to the circuit's.
    pub fn gates(&self) -> usize {
        match self {
            Self::Binary => 0,
            Self::Generations(states) => 10 * (states - 1).ilog2() as usize + 10,
            Self::History(_) => 25,
            Self::WireWorld => 15,
            Self::Species(list) => list.iter().map(Species::gates).sum(),
        }
    }
}
