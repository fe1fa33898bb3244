//! Rules as circuits.
//!
//! A 3 x 3 neighbourhood is three parallel *lines* of three cells. A circuit is fed one line at a time, and answers for
//! the centre of the last three. Each line serves three neighbourhoods, so what the circuit has worked out from it is
//! not worked out again: an [`Earlier`](Gate::Earlier) gate hands it on.
//!
//! ```text
//!   256 128  64     Earlier(Earlier(..))
//!    32  16   8     Earlier(..)
//!     4   2   1     WEST  MIDDLE  EAST: the newest line
//! ```
//!
//! No gate makes a one out of zeros, so empty space must stay empty under the rule.

mod counting;
mod diagram;
#[cfg(test)]
mod polish;
mod search;
mod ternary;

use crate::model::rule::Rule;

/// Most rules in use count their neighbours in all but a few neighbourhoods. With more exceptions than this, mending
/// a circuit that counts takes long, and gives no smaller one than a diagram.
const MOST_EXCEPTIONS: usize = 64;

/// A gate's place in its circuit, and so its output.
pub(super) type Signal = usize;

pub(super) const MIDDLE: Signal = 0;
pub(super) const WEST: Signal = 1;
pub(super) const EAST: Signal = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    And,
    Or,
    Xor,
    /// The first operand, but not where the second is set.
    AndNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gate {
    /// The first three gates, and no others.
    Input,
    /// What a signal was one line ago.
    Earlier(Signal),
    Binary(Op, [Signal; 2]),
    /// Any function of three signals: bit `4a + 2b + c` of the table is its value at (a, b, c).
    Ternary(u8, [Signal; 3]),
}

/// The gates that cost one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Basis {
    Binary,
    Ternary,
}

/// Each gate comes after its operands, and all lead to the output.
#[derive(Clone, Debug)]
pub(super) struct Circuit {
    pub gates: Vec<Gate>,
    pub output: Signal,
}

impl Op {
    #[inline(always)]
    pub fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
        }
    }
}

/// Applies a [`Gate::Ternary`]'s table to each bit.
pub(super) fn apply_table(table: u8, inputs: [u64; 3]) -> u64 {
    let matches =
        |row: usize| (0..3).fold(!0, |all, at| all & if row >> (2 - at) & 1 == 1 { inputs[at] } else { !inputs[at] });
    (0..8).filter(|row| table >> row & 1 == 1).map(matches).fold(0, |any, row| any | row)
}

/// The three inputs of a [`Gate::Ternary`], as tables themselves.
pub(super) const TABLE_INPUTS: [u64; 3] = [0xf0, 0xcc, 0xaa];

impl Gate {
    pub fn operands(&self) -> &[Signal] {
        match self {
            Self::Input => &[],
            Self::Earlier(signal) => std::slice::from_ref(signal),
            Self::Binary(_, operands) => operands,
            Self::Ternary(_, operands) => operands,
        }
    }

    /// The same gate on other operands.
    pub fn rewired(self, new: impl Fn(Signal) -> Signal) -> Self {
        match self {
            Self::Input => self,
            Self::Earlier(signal) => Self::Earlier(new(signal)),
            Self::Binary(op, operands) => Self::Binary(op, operands.map(new)),
            Self::Ternary(table, operands) => Self::Ternary(table, operands.map(new)),
        }
    }
}

impl Circuit {
    pub fn new(rule: &Rule, basis: Basis) -> Self {
        debug_assert!(!rule.lives(0));
        counting::circuit(rule, basis).unwrap_or_else(|| {
            let nearest = rule.nearest_totalistic();
            let exceptions = (0..512).filter(|&cells| rule.lives(cells) != nearest.lives(cells)).count();
            let nearly = counting::circuit(&nearest, Basis::Binary).filter(|_| exceptions <= MOST_EXCEPTIONS);
            let corrected = nearly.map(|nearly| search::corrected(nearly, rule));
            let circuits = diagram::ORDERS.map(|order| diagram::circuit(rule, order)).into_iter().chain(corrected);
            circuits.map(|circuit| circuit.in_basis(basis)).min_by_key(Self::cost).expect("there is a diagram")
        })
    }

    fn of_inputs() -> Self {
        Self { gates: vec![Gate::Input; 3], output: MIDDLE }
    }

    /// The instructions that a line takes, apart from loads and stores.
    pub fn cost(&self) -> usize {
        self.gates.iter().filter(|gate| gate.operands().len() > 1).count()
    }

    fn add(&mut self, gate: Gate) -> Signal {
        self.gates.iter().position(|&known| known == gate).unwrap_or_else(|| {
            self.gates.push(gate);
            self.gates.len() - 1
        })
    }

    fn binary(&mut self, op: Op, a: Signal, b: Signal) -> Signal {
        self.add(Gate::Binary(op, [a, b]))
    }

    /// A signal on the last three lines, oldest first.
    fn on_three_lines(&mut self, newest: Signal) -> [Signal; 3] {
        let middle = self.add(Gate::Earlier(newest));
        [self.add(Gate::Earlier(middle)), middle, newest]
    }

    /// The nine cells, lightest first.
    fn cells(&mut self) -> [Signal; 9] {
        let columns = [EAST, MIDDLE, WEST].map(|input| self.on_three_lines(input));
        std::array::from_fn(|bit| columns[bit % 3][2 - bit / 3])
    }

    /// The value of every gate in each of the 512 neighbourhoods.
    fn tables(&self) -> Vec<[u64; 8]> {
        let mut tables: Vec<[u64; 8]> = Vec::with_capacity(self.gates.len());
        let table_of = |value: &dyn Fn(usize) -> u64| {
            std::array::from_fn(|word| (0..64).fold(0, |table, bit| table | value(64 * word + bit) << bit))
        };
        for (signal, &gate) in self.gates.iter().enumerate() {
            tables.push(match gate {
                Gate::Input => table_of(&|cells| cells as u64 >> [1, 2, 0][signal] & 1),
                Gate::Earlier(now) => table_of(&|cells| tables[now][0] >> (cells >> 3) & 1),
                Gate::Binary(op, [a, b]) => std::array::from_fn(|word| op.apply(tables[a][word], tables[b][word])),
                Gate::Ternary(table, inputs) => {
                    std::array::from_fn(|word| apply_table(table, inputs.map(|input| tables[input][word])))
                }
            });
        }
        tables
    }

    /// The circuit that ends in `output`, without the gates that do not lead there.
    fn ending_in(&self, output: Signal) -> Self {
        let mut is_needed: Vec<bool> = (0..self.gates.len()).map(|signal| signal <= EAST || signal == output).collect();
        for signal in (0..=output).rev() {
            if is_needed[signal] {
                self.gates[signal].operands().iter().for_each(|&operand| is_needed[operand] = true);
            }
        }
        let (mut gates, mut renumbered) = (Vec::new(), Vec::new());
        for (gate, is_needed) in self.gates.iter().zip(is_needed) {
            renumbered.push(gates.len());
            gates.extend(is_needed.then(|| gate.rewired(|operand| renumbered[operand])));
        }
        Self { gates, output: renumbered[output] }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::model::rule::{Counts, Neighbourhood};

    /// Rules of every kind that has a circuit of its own shape.
    pub fn assorted_rules() -> Vec<Rule> {
        let named = ["B3/S23", "B36/S23", "B/S", "B/S012345678", "B1357/S02468", "B2/S34H", "B13/S024V", "B2-a/S12"];
        let random = (0..12).map(|seed| {
            let (mut random, odds) = (fastrand::Rng::with_seed(seed), [2, 2, 9, 200][seed as usize % 4]);
            let outcomes: Vec<bool> = (0..512).map(|cells| cells > 0 && random.u8(..odds) == 0).collect();
            Rule::from_fn(|cells| outcomes[cells])
        });
        let copies = (0..9).map(|bit| Rule::from_fn(|cells| cells >> bit & 1 == 1));
        named.into_iter().map(|text| text.parse().unwrap()).chain(random).chain(copies).collect()
    }

    fn checked_cost(rule: &Rule, basis: Basis) -> usize {
        let circuit = Circuit::new(rule, basis);
        let table = circuit.tables()[circuit.output];
        assert_eq!(Rule::from_fn(|cells| table[cells / 64] >> (cells % 64) & 1 == 1), *rule, "{basis:?}");
        circuit.cost()
    }

    #[test]
    fn any_rule_gets_a_true_circuit_of_bounded_size() {
        for rule in assorted_rules() {
            assert!(checked_cost(&rule, Basis::Binary) <= 160, "{rule}");
            assert!(checked_cost(&rule, Basis::Ternary) <= 95, "{rule}");
        }
    }

    #[test]
    fn a_rule_that_counts_takes_under_twice_the_gates_of_life() {
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!([Basis::Binary, Basis::Ternary].map(|basis| checked_cost(&Rule::life(), basis)), [17, 9]);
        for _ in 0..300 {
            let rule = Rule::totalistic(
                Neighbourhood::Moore,
                Counts { birth: random.u16(..256) << 1, survival: random.u16(..512) },
            );
            assert!(checked_cost(&rule, Basis::Binary) <= 28, "{rule}");
            assert!(checked_cost(&rule, Basis::Ternary) <= 13, "{rule}");
        }
    }

    #[test]
    fn a_contest_rule_takes_few_more_gates_than_life() {
        for (a, b, c) in (0..9).flat_map(|a| (0..9).flat_map(move |b| (0..9).map(move |c| (a, b, c)))) {
            let rule = Rule::totalistic(Neighbourhood::Moore, Counts::contest(a, b, c));
            for stored in [false, true].map(|odd| rule.on_stored_cells(odd)) {
                assert!(
                    checked_cost(&stored, Basis::Binary) <= 21 && checked_cost(&stored, Basis::Ternary) <= 11,
                    "{rule}"
                );
            }
        }
    }
}
