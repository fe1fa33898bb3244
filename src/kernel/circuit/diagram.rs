//! A circuit for any table, however patternless: a decision diagram over five cells, on functions of the other four.
//!
//! A function f of a cell x and some others is `f0 ^ (x & (f0 ^ f1))`, where f0 and f1 are f with x dead and alive.
//! Any two of f0, f1 and their difference will do, so the simplest two are taken, and equal functions are made once.
//! There are so few functions of four cells that most are soon within two gates of those already made.

use super::{Circuit, Op, Signal};
use crate::base::hash::{Map, new_map};
use crate::model::rule::Rule;

/// A function of the first four cells.
type Leaf = u16;
const LEAF_CELLS: [Leaf; 4] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

/// Orders of the cells, by the bits of their weights, that suit isotropic rules. The last cell is decided first.
pub(super) const ORDERS: [[usize; 9]; 2] = [[1, 3, 5, 7, 0, 2, 6, 8, 4], [0, 1, 3, 4, 2, 6, 5, 7, 8]];

/// Under the rule, some cell must come alive.
pub(super) fn circuit(rule: &Rule, order: [usize; 9]) -> Circuit {
    let mut circuit = Circuit::of_inputs();
    let cells = circuit.cells();
    let mut diagram = Diagram {
        circuit,
        cells: order.map(|bit| cells[bit]),
        made: new_map(),
        leaves: Vec::new(),
        recipes: vec![None; 1 << 15],
    };
    (0..4).for_each(|cell| diagram.note_leaf(LEAF_CELLS[cell], diagram.cells[cell]));
    let lives = |index: usize| rule.lives(order.iter().enumerate().map(|(at, bit)| (index >> at & 1) << bit).sum());
    let table: Vec<Leaf> =
        (0..32).map(|leaf| (0..16).map(|at| Leaf::from(lives(16 * leaf + at)) << at).sum()).collect();
    let output = diagram.make(&table);
    diagram.circuit.ending_in(output)
}

/// Every function that is made is clear when all its cells are, and set somewhere.
struct Diagram {
    circuit: Circuit,
    cells: [Signal; 9],
    made: Map<Vec<Leaf>, Signal>,
    /// The first 256 leaves that were made.
    leaves: Vec<(Leaf, Signal)>,
    /// For half of each leaf, a gate on two of `leaves` that makes it.
    recipes: Vec<Option<(Op, u8, u8)>>,
}

/// The function or its opposite, whichever is clear when all cells are, and whether it is the opposite.
fn normalised(table: impl Iterator<Item = Leaf>) -> (Vec<Leaf>, bool) {
    let mut table: Vec<Leaf> = table.collect();
    let flip = (table[0] & 1).wrapping_neg();
    table.iter_mut().for_each(|leaf| *leaf ^= flip);
    // Cells that do not matter are dropped.
    while table.len() > 1 && table[..table.len() / 2] == table[table.len() / 2..] {
        table.truncate(table.len() / 2);
    }
    (table, flip != 0)
}

impl Diagram {
    fn make(&mut self, table: &[Leaf]) -> Signal {
        if let Some(&known) = self.made.get(table) {
            return known;
        }
        if let &[leaf] = table {
            return self.make_leaf(leaf);
        }
        let (dead, alive) = table.split_at(table.len() / 2);
        let signal = self.decide(self.cells[4 + dead.len().ilog2() as usize], dead, alive);
        self.made.insert(table.to_vec(), signal);
        signal
    }

    /// The function that is `dead` or `alive` as a cell is.
    fn decide(&mut self, cell: Signal, dead: &[Leaf], alive: &[Leaf]) -> Signal {
        let (difference, is_opposite) = normalised(dead.iter().zip(alive).map(|(dead, alive)| dead ^ alive));
        let [dead, alive] = [dead, alive].map(|half| normalised(half.iter().copied()).0);
        let (base, op) = match (self.guess_cost(&alive) < self.guess_cost(&dead), is_opposite) {
            (false, false) => (dead, Op::And),
            (false, true) => (dead, Op::AndNot),
            (true, false) => (alive, Op::AndNot),
            (true, true) => (alive, Op::Or),
        };
        let base = (base != [0]).then(|| self.make(&base));
        let change = match (difference != [0]).then(|| self.make(&difference)) {
            None => is_opposite.then_some(cell),
            Some(difference) if is_opposite => Some(self.circuit.binary(op, cell, difference)),
            Some(difference) => Some(self.circuit.binary(op, difference, cell)),
        };
        let parts = base.into_iter().chain(change);
        parts.reduce(|base, change| self.circuit.binary(Op::Xor, base, change)).expect("the function is set somewhere")
    }

    fn guess_cost(&self, table: &[Leaf]) -> u32 {
        let cost = |&leaf: &Leaf| match leaf ^ (leaf & 1).wrapping_neg() {
            0 => 0,
            leaf if self.made.contains_key(&[leaf][..]) => 2,
            leaf => 4 - u32::from(self.recipe(leaf).is_some()),
        };
        if self.made.contains_key(table) { 0 } else { table.iter().map(cost).sum() }
    }

    fn recipe(&self, leaf: Leaf) -> Option<(Op, u8, u8)> {
        self.recipes[usize::from(leaf / 2)]
    }

    fn make_leaf(&mut self, leaf: Leaf) -> Signal {
        let signal = if let Some((op, a, b)) = self.recipe(leaf) {
            self.circuit.binary(op, self.leaves[usize::from(a)].1, self.leaves[usize::from(b)].1)
        } else if let Some(&(known, signal)) = self.leaves.iter().find(|(known, _)| self.recipe(leaf ^ known).is_some())
        {
            let rest = self.make(&[leaf ^ known]);
            self.circuit.binary(Op::Xor, rest, signal)
        } else {
            let halves = |cell: usize| {
                let [dead, alive] = [leaf & !LEAF_CELLS[cell], (leaf & LEAF_CELLS[cell]) >> (1 << cell)];
                (dead != alive).then(|| (cell, [dead, alive].map(|half| half | half << (1 << cell))))
            };
            let (cell, [dead, alive]) = (0..4).rev().find_map(halves).expect("some cell matters");
            self.decide(self.cells[cell], &[dead], &[alive])
        };
        self.note_leaf(leaf, signal);
        signal
    }

    fn note_leaf(&mut self, leaf: Leaf, signal: Signal) {
        self.made.insert(vec![leaf], signal);
        let Ok(new) = u8::try_from(self.leaves.len()) else { return };
        for (&(known, _), old) in self.leaves.iter().zip(0..) {
            let gates = [
                (Op::And, new, old),
                (Op::Or, new, old),
                (Op::Xor, new, old),
                (Op::AndNot, new, old),
                (Op::AndNot, old, new),
            ];
            for (made, recipe) in
                [leaf & known, leaf | known, leaf ^ known, leaf & !known, known & !leaf].into_iter().zip(gates)
            {
                self.recipes[usize::from(made / 2)].get_or_insert(recipe);
            }
        }
        self.leaves.push((leaf, signal));
    }
}
