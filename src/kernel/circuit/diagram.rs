//! Makes a circuit for any rule, however patternless. It is a decision diagram over five of the cells, which ends in
//! *small functions* of the other four.
//!
//! A function f of a cell x and some others is `f0 ^ (x & (f0 ^ f1))`, where f0 and f1 are f with x dead and alive.
//! It can be made from their difference and either one of them, so the simpler is taken, and equal functions are made
//! only once. There are so few small functions that most are soon within two gates of those already made.

use super::gates::{Circuit, Op, Signal};
use crate::base::hash::{FixedHashMap, new_map};
use crate::model::rule::Rule;

/// The truth table of a function of the first four cells. A slice of them is the table of a function of more cells.
type SmallFunction = u16;
/// The first four cells themselves, as functions.
const CELL_FUNCTIONS: [SmallFunction; 4] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

/// Orders of the cells that suit isotropic rules. Cell n is the one whose weight is 2^n. The last is decided first.
pub(super) const ORDERS: [[usize; 9]; 2] = [[1, 3, 5, 7, 0, 2, 6, 8, 4], [0, 1, 3, 4, 2, 6, 5, 7, 8]];

/// Returns a circuit for `rule` that takes the cells in some `order`. The rule must have some live outcome.
pub(super) fn circuit(rule: &Rule, order: [usize; 9]) -> Circuit {
    let mut circuit = Circuit::of_inputs();
    let cells = circuit.cells();
    let mut diagram = DiagramBuilder {
        circuit,
        cells: order.map(|bit| cells[bit]),
        made: new_map(),
        small_functions: Vec::new(),
        recipes: vec![None; 1 << 15],
    };
    (0..4).for_each(|cell| diagram.record_small(CELL_FUNCTIONS[cell], diagram.cells[cell]));
    let lives = |index: usize| rule.lives(order.iter().enumerate().map(|(at, bit)| (index >> at & 1) << bit).sum());
    let table: Vec<SmallFunction> =
        (0..32).map(|function| (0..16).map(|at| SmallFunction::from(lives(16 * function + at)) << at).sum()).collect();
    let output = diagram.make(&table);
    diagram.circuit.ending_in(output)
}

/// A circuit that is being built. Every function in it is clear when all its cells are, and is set in some other case.
struct DiagramBuilder {
    circuit: Circuit,
    cells: [Signal; 9],
    /// The signal of each function that has been made.
    made: FixedHashMap<Vec<SmallFunction>, Signal>,
    /// The first 256 small functions that were made.
    small_functions: Vec<(SmallFunction, Signal)>,
    /// For each small function, a gate on two of `small_functions` that makes it, if there is one. A function's lowest
    /// bit is always clear, so its index is half its table.
    recipes: Vec<Option<(Op, u8, u8)>>,
}

/// Returns the function `table` or its opposite, whichever is clear when all the cells are, and whether that is the
/// opposite.
fn normalised(table: impl Iterator<Item = SmallFunction>) -> (Vec<SmallFunction>, bool) {
    let mut table: Vec<SmallFunction> = table.collect();
    let flip = (table[0] & 1).wrapping_neg();
    table.iter_mut().for_each(|function| *function ^= flip);
    // Cells that do not matter are dropped.
    while table.len() > 1 && table[..table.len() / 2] == table[table.len() / 2..] {
        table.truncate(table.len() / 2);
    }
    (table, flip != 0)
}

impl DiagramBuilder {
    /// Returns the signal for the function `table`, adding whatever gates it needs.
    fn make(&mut self, table: &[SmallFunction]) -> Signal {
        if let Some(&known) = self.made.get(table) {
            return known;
        }
        if let &[function] = table {
            return self.make_small(function);
        }
        let (dead, alive) = table.split_at(table.len() / 2);
        let signal = self.decide(self.cells[4 + dead.len().ilog2() as usize], dead, alive);
        self.made.insert(table.to_vec(), signal);
        signal
    }

    /// Makes the function that equals `dead` where `cell` is dead, and `alive` where it is alive.
    fn decide(&mut self, cell: Signal, dead: &[SmallFunction], alive: &[SmallFunction]) -> Signal {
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

    /// Returns a rough measure of the gates that making `table` would add.
    fn guess_cost(&self, table: &[SmallFunction]) -> u32 {
        let cost = |&function: &SmallFunction| match function ^ (function & 1).wrapping_neg() {
            0 => 0,
            function if self.made.contains_key(&[function][..]) => 2,
            function => 4 - u32::from(self.recipe(function).is_some()),
        };
        if self.made.contains_key(table) { 0 } else { table.iter().map(cost).sum() }
    }

    fn recipe(&self, function: SmallFunction) -> Option<(Op, u8, u8)> {
        self.recipes[usize::from(function / 2)]
    }

    /// Makes a small function: in one gate if it has a recipe, otherwise in two, and otherwise by deciding on a cell.
    fn make_small(&mut self, function: SmallFunction) -> Signal {
        let signal = if let Some((op, a, b)) = self.recipe(function) {
            self.circuit.binary(op, self.small_functions[usize::from(a)].1, self.small_functions[usize::from(b)].1)
        } else if let Some(&(known, signal)) =
            self.small_functions.iter().find(|(known, _)| self.recipe(function ^ known).is_some())
        {
            let rest = self.make(&[function ^ known]);
            self.circuit.binary(Op::Xor, rest, signal)
        } else {
            let halves = |cell: usize| {
                let [dead, alive] =
                    [function & !CELL_FUNCTIONS[cell], (function & CELL_FUNCTIONS[cell]) >> (1 << cell)];
                (dead != alive).then(|| (cell, [dead, alive].map(|half| half | half << (1 << cell))))
            };
            let (cell, [dead, alive]) = (0..4).rev().find_map(halves).expect("some cell matters");
            self.decide(self.cells[cell], &[dead], &[alive])
        };
        self.record_small(function, signal);
        signal
    }

    /// Records that `signal` computes `function`, and adds recipes for the functions that are one gate from it.
    fn record_small(&mut self, function: SmallFunction, signal: Signal) {
        self.made.insert(vec![function], signal);
        let Ok(new) = u8::try_from(self.small_functions.len()) else { return };
        for (&(known, _), old) in self.small_functions.iter().zip(0..) {
            let gates = [
                (Op::And, new, old),
                (Op::Or, new, old),
                (Op::Xor, new, old),
                (Op::AndNot, new, old),
                (Op::AndNot, old, new),
            ];
            for (made, recipe) in
                [function & known, function | known, function ^ known, function & !known, known & !function]
                    .into_iter()
                    .zip(gates)
            {
                self.recipes[usize::from(made / 2)].get_or_insert(recipe);
            }
        }
        self.small_functions.push((function, signal));
    }
}
