//! Circuits for rules that only count their neighbours: some adders, and then a small function of their sums.

use super::gates::{Basis, Circuit, EAST, Gate, MIDDLE, Op, Signal, WEST};
use super::search::of_few_signals;
use super::ternary;
use crate::model::bitmap::set_bits;
use crate::model::rule::{NeighbourCounts, Neighbourhood, Rule};

/// Returns a circuit for `rule`, or `None` if the rule depends on more than the centre and the number of neighbours.
pub(super) fn circuit(rule: &Rule, basis: Basis) -> Option<Circuit> {
    let counted = |neighbourhood| Some((neighbourhood, rule.counts(neighbourhood)?));
    let mut circuit = Circuit::of_inputs();
    let centre = circuit.add(Gate::Earlier(MIDDLE));
    let output = match [Neighbourhood::Moore, Neighbourhood::VonNeumann, Neighbourhood::Hexagonal]
        .into_iter()
        .find_map(counted)?
    {
        (Neighbourhood::Moore, counts) if basis == Basis::Ternary => ternary::moore(&mut circuit, counts, centre),
        (Neighbourhood::Moore, counts) => {
            let sums = circuit.moore_sums();
            known(&mut circuit, sums, counts).unwrap_or_else(|| of_few_signals(&mut circuit, &sums, rule))
        }
        (neighbourhood, _) => {
            let cells = circuit.cells();
            let mut sums = circuit.count(set_bits(neighbourhood as u64).map(|bit| cells[bit]).collect());
            sums.push(centre);
            of_few_signals(&mut circuit, &sums, rule)
        }
    };
    Some(circuit.ending_in(output).in_basis(basis))
}

/// Adds the gates that follow the `sums`, if `known.txt` lists them for these counts, and returns the last gate.
///
/// A line of the file has the birth and survival sets in hexadecimal, and then the gates, such as `a^e`. The sums are
/// `a` to `e`, and each gate's output takes the next letter.
fn known(
    circuit: &mut Circuit,
    sums: [Signal; 5],
    NeighbourCounts { birth, survival }: NeighbourCounts,
) -> Option<Signal> {
    let (_, rest) = include_str!("known.txt").split_once(&format!("{birth:03x}/{survival:03x} "))?;
    let mut signals = sums.to_vec();
    for gate in rest.lines().next()?.split(' ').map(str::as_bytes) {
        let (op, _) = SYMBOLS.into_iter().find(|&(_, symbol)| symbol == gate[1])?;
        signals.push(circuit.binary(op, signals[usize::from(gate[0] - b'a')], signals[usize::from(gate[2] - b'a')]));
    }
    signals.pop()
}

/// How `known.txt` writes each operation.
pub(super) const SYMBOLS: [(Op, u8); 4] = [(Op::And, b'&'), (Op::Or, b'|'), (Op::Xor, b'^'), (Op::AndNot, b'-')];

impl Circuit {
    /// Adds eleven gates that sum the 3 x 3 cells. Returns four signals that together give the total, and the centre.
    pub(super) fn moore_sums(&mut self) -> [Signal; 5] {
        let (ones, twos) = self.full_adder([WEST, EAST, MIDDLE]);
        let ([odd_ones, mixed_ones], [odd_twos, mixed_twos]) = (self.sliding_adder(ones), self.sliding_adder(twos));
        [odd_ones, mixed_ones, odd_twos, mixed_twos, self.add(Gate::Earlier(MIDDLE))]
    }

    /// Returns the ones and the twos of the sum of three signals.
    fn full_adder(&mut self, [a, b, c]: [Signal; 3]) -> (Signal, Signal) {
        let (one, both) = (self.binary(Op::Xor, a, b), self.binary(Op::And, a, b));
        let carried = self.binary(Op::And, one, c);
        (self.binary(Op::Xor, one, c), self.binary(Op::Or, both, carried))
    }

    /// Sums the signal `newest` over three lines. Returns whether the sum is odd, and whether it is 1 or 2. That takes
    /// three gates and not five, because the difference between two lines serves two sums.
    fn sliding_adder(&mut self, newest: Signal) -> [Signal; 2] {
        let previous = self.add(Gate::Earlier(newest));
        let differs = self.binary(Op::Xor, previous, newest);
        let differed = self.add(Gate::Earlier(differs));
        [self.binary(Op::Xor, differed, newest), self.binary(Op::Or, differed, differs)]
    }

    /// Returns the binary digits of the number of `signals` that are set, lowest first.
    fn count(&mut self, mut signals: Vec<Signal>) -> Vec<Signal> {
        let mut digits = Vec::new();
        while let Some(mut sum) = signals.pop() {
            let mut carry_of = |more: &[Signal]| {
                let carry;
                (sum, carry) = match *more {
                    [a, b] => self.full_adder([a, b, sum]),
                    _ => (self.binary(Op::Xor, more[0], sum), self.binary(Op::And, more[0], sum)),
                };
                carry
            };
            signals = signals.chunks(2).map(&mut carry_of).collect();
            digits.push(sum);
        }
        digits
    }
}
