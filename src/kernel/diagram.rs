//! Rules that do more than count all eight neighbours, as binary decision diagrams.
//!
//! Each decision looks at one of the nine cells and picks between two earlier decisions, which is one `select` on 512
//! cells. Equal decisions are shared, so a von Neumann rule needs about a dozen and no rule more than 141.

use super::logic::Logic;
use super::vector::Vector;
use crate::rule::Rule;

/// An index into the values: 0 is dead, 1 is alive, and decision i is i + 2.
type Slot = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Decision {
    /// The cell, in reading order.
    cell: u8,
    if_alive: Slot,
    if_dead: Slot,
}

#[derive(Clone, Debug)]
pub(super) struct Diagram {
    decisions: Vec<Decision>,
    outcome: Slot,
}

impl Diagram {
    pub fn new(rule: &Rule) -> Self {
        let mut diagram = Self { decisions: Vec::new(), outcome: 0 };
        diagram.outcome = diagram.decide(rule, 0, 0);
        diagram
    }

    /// The slot that holds the outcome once the cells before `cell` are known to be `known`.
    fn decide(&mut self, rule: &Rule, cell: u8, known: usize) -> Slot {
        if cell == 9 {
            return rule.lives(known).into();
        }
        let if_dead = self.decide(rule, cell + 1, known << 1);
        let if_alive = self.decide(rule, cell + 1, known << 1 | 1);
        if if_dead == if_alive {
            return if_dead;
        }
        let decision = Decision { cell, if_alive, if_dead };
        let index = self.decisions.iter().position(|&earlier| earlier == decision).unwrap_or_else(|| {
            self.decisions.push(decision);
            self.decisions.len() - 1
        });
        index as Slot + 2
    }

    #[inline(always)]
    pub fn evaluator<V: Vector>(&self) -> Evaluator<'_, V> {
        let mut values = [V::splat(0); 256];
        values[1] = V::splat(!0);
        Evaluator { diagram: self, values }
    }
}

pub(super) struct Evaluator<'a, V> {
    diagram: &'a Diagram,
    values: [V; 256],
}

impl<V: Vector> Logic<V> for Evaluator<'_, V> {
    type Line = [V; 3];

    #[inline(always)]
    fn line(west: V, middle: V, east: V) -> [V; 3] {
        [west, middle, east]
    }

    #[inline(always)]
    fn next(&mut self, north: [V; 3], here: [V; 3], south: [V; 3], _centre: V) -> V {
        let lines = [north, here, south];
        let cells = lines.as_flattened();
        for (decision, slot) in self.diagram.decisions.iter().zip(2..=Slot::MAX) {
            let (if_alive, if_dead) = (self.values[decision.if_alive as usize], self.values[decision.if_dead as usize]);
            self.values[slot as usize] = cells[decision.cell as usize].select(if_alive, if_dead);
        }
        self.values[self.diagram.outcome as usize]
    }
}
