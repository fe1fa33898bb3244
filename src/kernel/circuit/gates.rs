//! Circuits and their gates, with the operations that the ways of making a circuit share.

use crate::model::isa::Isa;

/// The output of a gate, named by the gate's index in its circuit.
pub(in crate::kernel) type Signal = usize;

// The three inputs, which are the cells of the newest line.
pub(in crate::kernel) const MIDDLE: Signal = 0;
pub(in crate::kernel) const WEST: Signal = 1;
pub(in crate::kernel) const EAST: Signal = 2;

/// A function of two bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::kernel) enum Op {
    And,
    Or,
    Xor,
    /// The first operand, but not where the second is set.
    AndNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::kernel) enum Gate {
    /// A cell of the newest line. The first three gates of a circuit are inputs, and no others are.
    Input,
    /// The value that a signal had one line ago.
    Earlier(Signal),
    Binary(Op, [Signal; 2]),
    /// Any function of three signals: bit `4a + 2b + c` of the table is its value at (a, b, c).
    Ternary(u8, [Signal; 3]),
}

/// The kind of gate that costs one instruction: one with two inputs, or under AVX-512 any with three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::kernel) enum Basis {
    Binary,
    Ternary,
}

impl Basis {
    /// Returns the basis that suits `isa`.
    pub fn of(isa: Isa) -> Self {
        if isa == Isa::Avx512 { Self::Ternary } else { Self::Binary }
    }
}

/// A list of gates, in which each comes after its operands. In a finished circuit, all of them lead to the output.
#[derive(Clone, Debug)]
pub(in crate::kernel) struct Circuit {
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

/// Applies the `table` of a [`Gate::Ternary`] to each bit of three words.
pub(in crate::kernel) fn apply_table(table: u8, inputs: [u64; 3]) -> u64 {
    let matches =
        |row: usize| (0..3).fold(!0, |all, at| all & if row >> (2 - at) & 1 == 1 { inputs[at] } else { !inputs[at] });
    (0..8).filter(|row| table >> row & 1 == 1).map(matches).fold(0, |any, row| any | row)
}

/// The truth tables of the three inputs of a [`Gate::Ternary`]. Applying any function to them gives its own table.
pub(in crate::kernel) const TABLE_INPUTS: [u64; 3] = [0xf0, 0xcc, 0xaa];

impl Gate {
    pub fn operands(&self) -> &[Signal] {
        match self {
            Self::Input => &[],
            Self::Earlier(signal) => std::slice::from_ref(signal),
            Self::Binary(_, operands) => operands,
            Self::Ternary(_, operands) => operands,
        }
    }

    /// Returns this gate with each operand replaced by `new(operand)`.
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
    /// Returns a circuit that has only its three inputs.
    pub(super) fn of_inputs() -> Self {
        Self { gates: vec![Gate::Input; 3], output: MIDDLE }
    }

    /// Returns the number of instructions that a line takes, apart from loads and stores.
    pub fn cost(&self) -> usize {
        self.gates.iter().filter(|gate| gate.operands().len() > 1).count()
    }

    /// Adds `gate` unless the circuit has it already, and returns its signal.
    pub(super) fn add(&mut self, gate: Gate) -> Signal {
        self.gates.iter().position(|&known| known == gate).unwrap_or_else(|| {
            self.gates.push(gate);
            self.gates.len() - 1
        })
    }

    pub(super) fn binary(&mut self, op: Op, a: Signal, b: Signal) -> Signal {
        self.add(Gate::Binary(op, [a, b]))
    }

    /// Returns the values of the signal `newest` on the last three lines, oldest first.
    pub(super) fn on_three_lines(&mut self, newest: Signal) -> [Signal; 3] {
        let middle = self.add(Gate::Earlier(newest));
        [self.add(Gate::Earlier(middle)), middle, newest]
    }

    /// Returns the nine cells of the neighbourhood, in increasing order of their weights.
    pub(super) fn cells(&mut self) -> [Signal; 9] {
        let columns = [EAST, MIDDLE, WEST].map(|input| self.on_three_lines(input));
        std::array::from_fn(|bit| columns[bit % 3][2 - bit / 3])
    }

    /// Returns the truth table of every gate: its value in each of the 512 neighbourhoods.
    pub(super) fn tables(&self) -> Vec<[u64; 8]> {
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

    /// Returns the circuit whose output is `output`, without the gates that do not lead there.
    pub(super) fn ending_in(&self, output: Signal) -> Self {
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
