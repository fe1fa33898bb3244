//! Circuits for an instruction set in which any function of three signals is one instruction.

use super::{Basis, Circuit, EAST, Gate, MIDDLE, Signal, TABLE_INPUTS, WEST, apply_table};
use crate::model::rule::Counts;

/// The second input where the first is set, else the third.
const SELECT: u8 = 0xca;

/// Adds a rule that counts the Moore neighbourhood.
///
/// The total of a 3 x 3 block is `odd + 2 * (carry + twos) + 4 * fours`. Half of that, rounded down, is the number of
/// *pairs*, and any function of it is one gate.
pub(super) fn moore(circuit: &mut Circuit, counts: Counts, centre: Signal) -> Signal {
    let (line_ones, line_twos) = circuit.ternary_adder([WEST, EAST, MIDDLE]);
    let [(odd, carry), (twos, fours)] = [line_ones, line_twos].map(|digit| {
        let lines = circuit.on_three_lines(digit);
        circuit.ternary_adder(lines)
    });
    let mut gate = |table, inputs| circuit.add(Gate::Ternary(table, inputs));
    if counts == Counts::LIFE {
        // An exhaustive search gives these three gates.
        let first = gate(0x16, [twos, carry, fours]);
        let second = gate(0x34, [first, fours, odd]);
        return gate(0xc2, [second, odd, centre]);
    }
    let mut of_pairs = |value: &dyn Fn(usize) -> bool| {
        gate(table(|inputs| value((inputs >> 2) + (inputs >> 1 & 1) + 2 * (inputs & 1))), [carry, twos, fours])
    };
    let fates = fates(counts, 0);
    let Some(Grouping { fates, in_second, choices }) = Grouping::find(counts) else {
        let [born, survives] =
            [1, 2].map(|state| [0, 1].map(|odd| of_pairs(&|pairs| fates[2 * pairs + odd] & state != 0)));
        let [born, survives] = [born, survives].map(|[if_even, if_odd]| gate(SELECT, [odd, if_odd, if_even]));
        return gate(SELECT, [centre, survives, born]);
    };
    let group = |pairs: usize| in_second >> pairs & 1;
    let [if_even, if_odd] = [0, 1].map(|odd| of_pairs(&|pairs| fates[2 * pairs + odd] != choices[group(pairs)][0]));
    let group = of_pairs(&|pairs| group(pairs) == 1);
    let choice = gate(SELECT, [odd, if_odd, if_even]);
    gate(table(|inputs| choices[inputs >> 2][inputs >> 1 & 1] >> (inputs & 1) & 1 == 1), [group, choice, centre])
}

fn table(value: impl Fn(usize) -> bool) -> u8 {
    (0..8).map(|inputs| u8::from(value(inputs)) << inputs).sum()
}

/// For each total, bit 0 if a dead centre is born and bit 1 if a live one survives. No dead centre has a total of 9,
/// and no live one a total of 0: `free` has those two bits.
fn fates(Counts { birth, survival }: Counts, free: u16) -> [u16; 10] {
    let (born, survives) = (birth | (free & 1) << 9, survival << 1 | free >> 1);
    std::array::from_fn(|total| born >> total & 1 | (survives >> total & 1) << 1)
}

/// The numbers of pairs in two groups, each of which has two fates at most. The rule then takes five gates, not seven.
/// Every rule with one birth count has such groups.
struct Grouping {
    fates: [u16; 10],
    /// Bit n says whether n pairs are in the second group.
    in_second: usize,
    choices: [[u16; 2]; 2],
}

impl Grouping {
    fn find(counts: Counts) -> Option<Self> {
        (0..4).flat_map(|free| (0..16).map(move |in_second| (fates(counts, free), in_second))).find_map(
            |(fates, in_second)| {
                let choices = |group: usize| {
                    let members =
                        || (0..10).filter(|total| in_second >> (total / 2) & 1 == group).map(|total| fates[total]);
                    let choices = [members().min(), members().max()].map(Option::unwrap_or_default);
                    members().all(|fate| choices.contains(&fate)).then_some(choices)
                };
                Some(Self { fates, in_second, choices: [choices(0)?, choices(1)?] })
            },
        )
    }
}

impl Circuit {
    /// The instruction overwrites an operand. Deriving the twos from the ones, not from `a`, saves a copy.
    fn ternary_adder(&mut self, [a, b, c]: [Signal; 3]) -> (Signal, Signal) {
        let ones = self.add(Gate::Ternary(0x96, [a, b, c]));
        (ones, self.add(Gate::Ternary(0xd4, [b, c, ones])))
    }

    /// Where the basis allows, merges each gate that is used once into the gate that uses it.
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

    /// One gate for `outer` and some of its operands, if together they have three inputs at most.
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

    fn table_over(&self, signal: Signal, inputs: &[Signal]) -> u64 {
        match (inputs.iter().position(|&input| input == signal), self.gates[signal]) {
            (Some(at), _) => TABLE_INPUTS[at],
            (None, Gate::Binary(op, [a, b])) => op.apply(self.table_over(a, inputs), self.table_over(b, inputs)),
            (None, Gate::Ternary(table, own)) => apply_table(table, own.map(|input| self.table_over(input, inputs))),
            (None, _) => unreachable!("only logic is merged"),
        }
    }
}
