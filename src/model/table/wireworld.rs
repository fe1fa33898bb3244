//! WireWorld, in which electrons travel along wires. It is also the simplest example of building a table from a
//! function.
//!
//! An electron's head becomes its tail, and its tail becomes wire. Wire becomes a head if one or two of its neighbours
//! are heads.

use super::{DecisionDiagram, MOORE, RuleTable, TableForm};
use std::collections::BTreeSet;

/// All that WireWorld needs to know about a cell and its neighbours.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Summary {
    centre: u8,
    /// The number of neighbours that are electron heads.
    heads: u8,
}

impl Summary {
    const HEAD: u8 = 1;
    const TAIL: u8 = 2;
    const WIRE: u8 = 3;

    /// Returns the summary after reading that the cell at `offset` is in `state`.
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

/// Returns the table of WireWorld.
pub(in crate::model) fn wireworld() -> RuleTable {
    let next = |summary: &Summary, input: usize, state| Ok(summary.with(MOORE[input], state));
    let diagram = DecisionDiagram::build(4, &MOORE, Default::default(), next, Summary::outcome).expect("it is small");
    let colours = vec![None, Some([0, 128, 255]), Some([255, 255, 255]), Some([255, 128, 0])];
    RuleTable { colours, ..RuleTable::new("WireWorld", diagram) }
}

impl RuleTable {
    /// Returns whether the table computes WireWorld, whatever it is called. If so, the kernel can step it as a circuit.
    pub fn is_wireworld(&self) -> bool {
        let TableForm::Diagram(DecisionDiagram { states: 4, inputs, levels }) = &self.lookup else { return false };
        // Walk the diagram a level at a time, pairing each node with WireWorld's summary of every path that reaches it.
        let mut reached = BTreeSet::from([(0, Summary::default())]);
        for (&input, level) in inputs.iter().zip(levels) {
            let branches = reached.iter().flat_map(|&from| (0..4).map(move |state| (from, state)));
            let follow = |((node, summary), state): ((u32, Summary), u8)| {
                (level[4 * node as usize + usize::from(state)], summary.with(input, state))
            };
            reached = branches.map(follow).collect();
        }
        inputs.len() == MOORE.len() && reached.iter().all(|&(outcome, summary)| outcome == summary.outcome().into())
    }
}
