//! Circuits for AVX-512, in which any function of three signals is one instruction.

use super::gates::{Basis, Circuit, EAST, Gate, MIDDLE, Signal, TABLE_INPUTS, WEST, apply_table};
use crate::model::rule::NeighbourCounts;

/// The truth table that gives the second input where the first is set, and otherwise the third.
const SELECT: u8 = 0xca;

/// Adds the gates of a rule that counts the Moore neighbourhood, and returns its output.
///
/// The total of the 3 x 3 cells is `odd + 2 * (carry + twos) + 4 * fours`. Half of that, rounded down, is the number of
/// *pairs*. It depends on three signals, so any function of it is one gate.
pub(super) fn moore(circuit: &mut Circuit, counts: NeighbourCounts, centre: Signal) -> Signal {
    let (line_ones, line_twos) = circuit.ternary_adder([WEST, EAST, MIDDLE]);
    let [(odd, carry), (twos, fours)] = [line_ones, line_twos].map(|digit| {
        let lines = circuit.on_three_lines(digit);
        circuit.ternary_adder(lines)
    });
    let mut gate = |table, inputs| circuit.add(Gate::Ternary(table, inputs));
    if counts == NeighbourCounts::LIFE {
        // An exhaustive search found these three gates.
        let first = gate(0x16, [twos, carry, fours]);
        let second = gate(0x34, [first, fours, odd]);
        return gate(0xc2, [second, odd, centre]);
    }
    let mut of_pairs = |value: &dyn Fn(usize) -> bool| {
        gate(table(|inputs| value((inputs >> 2) + (inputs >> 1 & 1) + 2 * (inputs & 1))), [carry, twos, fours])
    };
    let outcomes = outcomes(counts, 0);
    let Some(Grouping { outcomes, in_second, choices }) = Grouping::find(counts) else {
        let [born, survives] =
            [1, 2].map(|state| [0, 1].map(|odd| of_pairs(&|pairs| outcomes[2 * pairs + odd] & state != 0)));
        let [born, survives] = [born, survives].map(|[if_even, if_odd]| gate(SELECT, [odd, if_odd, if_even]));
        return gate(SELECT, [centre, survives, born]);
    };
    let group = |pairs: usize| in_second >> pairs & 1;
    let [if_even, if_odd] = [0, 1].map(|odd| of_pairs(&|pairs| outcomes[2 * pairs + odd] != choices[group(pairs)][0]));
    let group = of_pairs(&|pairs| group(pairs) == 1);
    let choice = gate(SELECT, [odd, if_odd, if_even]);
    gate(table(|inputs| choices[inputs >> 2][inputs >> 1 & 1] >> (inputs & 1) & 1 == 1), [group, choice, centre])
}

/// Returns the truth table of `value`, which is given three inputs as the bits of one number.
fn table(value: impl Fn(usize) -> bool) -> u8 {
    (0..8).map(|inputs| u8::from(value(inputs)) << inputs).sum()
}

/// Returns the *outcome* of each total: bit 0 is set if a dead centre is born, and bit 1 if a live one survives. No
/// dead centre has a total of 9, and no live one a total of 0, so those two bits are arbitrary and come from `free`.
fn outcomes(NeighbourCounts { birth, survival }: NeighbourCounts, free: u16) -> [u16; 10] {
    let (born, survives) = (birth | (free & 1) << 9, survival << 1 | free >> 1);
    std::array::from_fn(|total| born >> total & 1 | (survives >> total & 1) << 1)
}

/// A division of the numbers of pairs into two groups, each of which has two different outcomes at most. The end of
/// the circuit then takes five gates, not seven. Every rule with one birth count has such a division.
struct Grouping {
    outcomes: [u16; 10],
    /// Bit n says whether n pairs are in the second group.
    in_second: usize,
    /// The two outcomes of each group.
    choices: [[u16; 2]; 2],
}

impl Grouping {
    fn find(counts: NeighbourCounts) -> Option<Self> {
        (0..4).flat_map(|free| (0..16).map(move |in_second| (outcomes(counts, free), in_second))).find_map(
            |(outcomes, in_second)| {
                let choices = |group: usize| {
                    let members =
                        || (0..10).filter(|total| in_second >> (total / 2) & 1 == group).map(|total| outcomes[total]);
                    let choices = [members().min(), members().max()].map(Option::unwrap_or_default);
                    members().all(|outcome| choices.contains(&outcome)).then_some(choices)
                };
                Some(Self { outcomes, in_second, choices: [choices(0)?, choices(1)?] })
            },
        )
    }
}

impl Circuit {
    /// Returns the ones and the twos of the sum of three signals. The instruction overwrites an operand, so deriving
    /// the twos from the ones, and not from `a`, saves a copy.
    fn ternary_adder(&mut self, [a, b, c]: [Signal; 3]) -> (Signal, Signal) {
        let ones = self.add(Gate::Ternary(0x96, [a, b, c]));
        (ones, self.add(Gate::Ternary(0xd4, [b, c, ones])))
    }

    /// Under the ternary basis, merges each gate that is used once into the gate that uses it, where they fit in one.
    pub(super) fn in_basis(mut self, basis: Basis) -> Self {
        if basis == Basis::Binary {
            return self;
        }
        let mut uses = vec![0; self.gates.len()];
        self.gates.iter().flat_map(Gate::operands).for_each(|&operand| uses[operand] += 1);
        for signal in 0..self.gates.len() {
            let Gate::Binary(_, operands) = self.gates[signal] else { continue };
            let is_spare = |&operand: &Signal| uses[operand] == 1 && self.gates[operand].operands().len() > 1;
            let both: Vec<_> = operands.into_iter().filter(is_spare).collect();
            let merged = [&both[..]].into_iter().chain(both.chunks(1)).find_map(|inner| self.merged(signal, inner));
            self.gates[signal] = merged.unwrap_or(self.gates[signal]);
        }
        self.ending_in(self.output)
    }

    /// Returns one gate that does the work of `outer` and of its `inner` operands, if they have three inputs at most.
    fn merged(&self, outer: Signal, inner: &[Signal]) -> Option<Gate> {
        let mut inputs: Vec<Signal> =
            [outer].iter().chain(inner).flat_map(|&gate| self.gates[gate].operands()).copied().collect();
        inputs.retain(|input| !inner.contains(input));
        inputs.sort_unstable();
        inputs.dedup();
        (!inner.is_empty() && inputs.len() <= 3).then(|| {
            Gate::Ternary(self.table_over(outer, &inputs) as u8, std::array::from_fn(|at| inputs[at % inputs.len()]))
        })
    }

    /// Returns the truth table of `signal` as a function of up to three `inputs`.
    fn table_over(&self, signal: Signal, inputs: &[Signal]) -> u64 {
        match (inputs.iter().position(|&input| input == signal), self.gates[signal]) {
            (Some(at), _) => TABLE_INPUTS[at],
            (None, Gate::Binary(op, [a, b])) => op.apply(self.table_over(a, inputs), self.table_over(b, inputs)),
            (None, Gate::Ternary(table, own)) => apply_table(table, own.map(|input| self.table_over(input, inputs))),
            (None, _) => unreachable!("only logic is merged"),
        }
    }
}
