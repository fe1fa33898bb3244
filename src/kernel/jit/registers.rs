//! Allocates registers for straight-line code, and assembles it. When there are too few registers, the value whose next
//! use is farthest off goes to the stack (Belady's rule).
//!
//! The values that a circuit remembers from line to line are *carried* from one basic block to the next. The nth of
//! them must start and end every block in register n, which is its *home*.

use super::encode::{Assembler, Place, Pointer, Register, Width};
use crate::kernel::circuit::{Gate, Op, TABLE_INPUTS, apply_table};

/// The result of an operation, named by the operation's index in its basic block.
pub(super) type Value = usize;

#[derive(Clone, Copy)]
pub(super) enum Operation {
    /// A value from the block before. These operations come first, and the nth is in register n.
    Carried,
    Load(Pointer),
    /// A shift of each word by one bit.
    Shift {
        of: Value,
        is_left: bool,
    },
    Logic(Gate),
    Store(Pointer, Value),
    NextLine,
}

/// Straight-line code.
pub(super) struct BasicBlock {
    pub operations: Vec<Operation>,
    /// The values that are carried to the next block. They are all different.
    pub carried: Vec<Value>,
}

impl Operation {
    fn operands(&self) -> &[Value] {
        match self {
            Self::Shift { of: value, .. } | Self::Store(_, value) => std::slice::from_ref(value),
            Self::Logic(gate) => gate.operands(),
            _ => &[],
        }
    }
}

/// Returns a basic block's machine code, and the number of stack slots that it needs. Operations whose results are not
/// used are left out.
pub(super) fn assemble(BasicBlock { operations, carried }: &BasicBlock, width: Width) -> (Vec<u8>, usize) {
    let mut uses = vec![Vec::new(); operations.len()];
    carried.iter().for_each(|&value| uses[value].push(operations.len()));
    let is_needed = |at: usize, uses: &[Vec<usize>]| {
        !uses[at].is_empty() || matches!(operations[at], Operation::Store(..) | Operation::NextLine)
    };
    for (at, operation) in operations.iter().enumerate().rev() {
        if is_needed(at, &uses) {
            operation.operands().iter().for_each(|&operand| uses[operand].push(at));
        }
    }
    let needed: Vec<_> = (0..operations.len()).filter(|&at| is_needed(at, &uses)).collect();
    let code = Assembler { bytes: Vec::new(), width };
    let mut allocator = Allocator { code, registers: vec![None; width.registers()], slots: Vec::new(), uses, carried };
    needed.into_iter().for_each(|at| allocator.emit(at, operations[at]));
    allocator.move_carried_home();
    (allocator.code.bytes, allocator.slots.len())
}

struct Allocator<'a> {
    code: Assembler,
    /// The value in each register.
    registers: Vec<Option<Value>>,
    /// The value in each slot of the stack.
    slots: Vec<Option<Value>>,
    /// For each value, the operations that have yet to use it, with the next one last.
    uses: Vec<Vec<usize>>,
    carried: &'a [Value],
}

impl Allocator<'_> {
    /// Emits the instructions for `operation`, whose result is `value`.
    fn emit(&mut self, value: Value, operation: Operation) {
        match operation {
            Operation::Carried => self.registers[value] = Some(value),
            Operation::NextLine => self.code.next_line(),
            Operation::Load(pointer) => {
                let to = self.allocate(value, &[]);
                self.code.load(to, Place::Line(pointer));
            }
            Operation::Store(pointer, of) => {
                let from = self.fetch(of, &[]);
                self.code.store(Place::Line(pointer), from);
                self.record_uses(&[of]);
            }
            Operation::Shift { of, is_left } => {
                let from = self.fetch(of, &[]);
                self.record_uses(&[of]);
                let to = self.allocate(value, &[]);
                if is_left { self.code.shift_left(to, from) } else { self.code.shift_right(to, from) }
            }
            Operation::Logic(Gate::Binary(op, [a, b])) => {
                let [a, b] = if op != Op::AndNot && self.register_of(b).is_none() { [b, a] } else { [a, b] };
                let (second, first) = (self.fetch(b, &[a]), self.place_of(a));
                // An operand's slot must not be given away before it is read, but its register may be.
                let [in_register, on_stack] =
                    if let Place::Stack(_) = first { [&[b][..], &[a]] } else { [&[a, b][..], &[]] };
                self.record_uses(in_register);
                let to = self.allocate(value, &[]);
                self.code.binary(op, to, first, second);
                self.record_uses(on_stack);
            }
            Operation::Logic(Gate::Ternary(table, operands)) => self.emit_ternary(value, table, operands),
            Operation::Logic(Gate::Input | Gate::Earlier(_)) => unreachable!("these become loads and carried values"),
        }
    }

    /// Emits a three-input gate. The instruction overwrites its first operand, and only its last may be in memory, so
    /// the operands are reordered to suit it, and the `table` with them.
    fn emit_ternary(&mut self, value: Value, table: u8, operands: [Value; 3]) {
        let is_dying = |operand: Value| self.uses[operand][0] == value;
        let mut order = [0, 1, 2];
        order.sort_by_key(|&at| match self.register_of(operands[at]) {
            Some(_) if is_dying(operands[at]) => 0,
            None => 1,
            Some(_) => 2,
        });
        if self.register_of(operands[order[1]]).is_none() {
            order.swap(1, 2);
        }
        let ([a, b, c], is_in_place) = (order.map(|at| operands[at]), is_dying(operands[order[0]]));
        let table =
            apply_table(table, [0, 1, 2].map(|old| TABLE_INPUTS[order.iter().position(|&at| at == old).unwrap_or(0)]));
        let second = self.fetch(b, &operands);
        let to = self.register_of(a).filter(|_| is_in_place).unwrap_or_else(|| {
            let to = self.allocate(value, &operands);
            self.code.load(to, self.place_of(a));
            to
        });
        self.code.ternary(table as u8, to, second, self.place_of(c));
        self.record_uses(&operands);
        self.registers[usize::from(to)] = Some(value);
    }

    /// Moves each carried value to the register where the next block wants it.
    fn move_carried_home(&mut self) {
        loop {
            let misplaced = || (0..self.carried.len()).filter(|&home| self.registers[home] != Some(self.carried[home]));
            let Some(home) = misplaced().find(|&home| self.registers[home].is_none()).or(misplaced().next()) else {
                return;
            };
            if let Some(occupant) = self.registers[home] {
                // The moves form a cycle, which is broken with a spare register. There is one, since the registers
                // outnumber the carried values.
                let spare = self.registers.iter().rposition(Option::is_none).expect("a register is free");
                self.move_to(spare, occupant);
            }
            self.move_to(home, self.carried[home]);
        }
    }

    fn move_to(&mut self, register: usize, value: Value) {
        self.code.load(register as Register, self.place_of(value));
        self.registers.iter_mut().for_each(|held| _ = held.take_if(|held| *held == value));
        self.registers[register] = Some(value);
    }

    fn register_of(&self, value: Value) -> Option<Register> {
        self.registers.iter().position(|&held| held == Some(value)).map(|register| register as Register)
    }

    fn place_of(&self, value: Value) -> Place {
        let on_stack = || Place::Stack(self.slots.iter().position(|&held| held == Some(value)).expect("it is in use"));
        self.register_of(value).map_or_else(on_stack, Place::Register)
    }

    /// Brings `value` into a register, without evicting any of the `spared` values.
    fn fetch(&mut self, value: Value, spared: &[Value]) -> Register {
        self.register_of(value).unwrap_or_else(|| {
            let (from, to) = (self.place_of(value), self.allocate(value, spared));
            self.code.load(to, from);
            to
        })
    }

    /// Finds a register for `value`: its home if it will be carried and that is free, otherwise the highest that is
    /// free, since the homes are the lowest. If none is free, a value that is not `spared` is evicted.
    fn allocate(&mut self, value: Value, spared: &[Value]) -> Register {
        let home =
            self.carried.iter().position(|&carried| carried == value).filter(|&home| self.registers[home].is_none());
        let register =
            home.or_else(|| self.registers.iter().rposition(Option::is_none)).unwrap_or_else(|| self.evict(spared));
        self.registers[register] = Some(value);
        register as Register
    }

    /// Moves the value whose next use is farthest off to the stack, and returns its register. All must be in use.
    fn evict(&mut self, spared: &[Value]) -> usize {
        let held = self.registers.iter().flatten().enumerate().filter(|(_, value)| !spared.contains(value));
        let (register, &value) = held.max_by_key(|&(_, &value)| self.uses[value].last()).expect("few are spared");
        if !self.slots.contains(&Some(value)) {
            let slot = self.slots.iter().position(Option::is_none).unwrap_or(self.slots.len());
            self.slots.resize(self.slots.len().max(slot + 1), None);
            self.slots[slot] = Some(value);
            self.code.store(Place::Stack(slot), register as Register);
        }
        register
    }

    /// Records one use of each of `values`, and frees the registers and slots of those that have no more uses.
    fn record_uses(&mut self, values: &[Value]) {
        for &value in values {
            self.uses[value].pop();
            if self.uses[value].is_empty() {
                self.registers
                    .iter_mut()
                    .chain(&mut self.slots)
                    .for_each(|held| _ = held.take_if(|held| *held == value));
            }
        }
    }
}
