//! Placing the values of straight-line code in registers. When there are too few, the value whose next use is farthest
//! off goes to the stack (Belady's rule).

use super::encode::{Assembler, Place, Pointer, Register, Width};
use crate::kernel::circuit::{Gate, Op, TABLE_INPUTS, apply_table};

/// What a step makes, named by the step's place in its block.
pub(super) type Value = usize;

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// A value from the block before. These come first, and the nth is in register n.
    Carried,
    Load(Pointer),
    Shift {
        of: Value,
        is_left: bool,
    },
    Logic(Gate),
    Store(Pointer, Value),
    NextLine,
}

pub(super) struct Block {
    pub steps: Vec<Step>,
    /// The values for the block after, all different.
    pub carried: Vec<Value>,
}

impl Step {
    fn operands(&self) -> &[Value] {
        match self {
            Self::Shift { of: value, .. } | Self::Store(_, value) => std::slice::from_ref(value),
            Self::Logic(gate) => gate.operands(),
            _ => &[],
        }
    }
}

/// A block's code, and the slots on the stack that it needs. Steps that lead to nothing are left out.
pub(super) fn assemble(Block { steps, carried }: &Block, width: Width) -> (Vec<u8>, usize) {
    let mut uses = vec![Vec::new(); steps.len()];
    carried.iter().for_each(|&value| uses[value].push(steps.len()));
    let is_needed =
        |at: usize, uses: &[Vec<usize>]| !uses[at].is_empty() || matches!(steps[at], Step::Store(..) | Step::NextLine);
    for (at, step) in steps.iter().enumerate().rev() {
        if is_needed(at, &uses) {
            step.operands().iter().for_each(|&operand| uses[operand].push(at));
        }
    }
    let needed: Vec<_> = (0..steps.len()).filter(|&at| is_needed(at, &uses)).collect();
    let code = Assembler { bytes: Vec::new(), width };
    let mut placer = Placer { code, registers: vec![None; width.registers()], slots: Vec::new(), uses, carried };
    needed.into_iter().for_each(|at| placer.place(at, steps[at]));
    placer.hand_on();
    (placer.code.bytes, placer.slots.len())
}

struct Placer<'a> {
    code: Assembler,
    registers: Vec<Option<Value>>,
    slots: Vec<Option<Value>>,
    /// For each value, the steps that have yet to use it, the next one last.
    uses: Vec<Vec<usize>>,
    carried: &'a [Value],
}

impl Placer<'_> {
    fn place(&mut self, value: Value, step: Step) {
        match step {
            Step::Carried => self.registers[value] = Some(value),
            Step::NextLine => self.code.next_line(),
            Step::Load(pointer) => {
                let to = self.claim(value, &[]);
                self.code.load(to, Place::Line(pointer));
            }
            Step::Store(pointer, of) => {
                let from = self.fetch(of, &[]);
                self.code.store(Place::Line(pointer), from);
                self.spend(&[of]);
            }
            Step::Shift { of, is_left } => {
                let from = self.fetch(of, &[]);
                self.spend(&[of]);
                let to = self.claim(value, &[]);
                if is_left { self.code.shift_left(to, from) } else { self.code.shift_right(to, from) }
            }
            Step::Logic(Gate::Binary(op, [a, b])) => {
                let [a, b] = if op != Op::AndNot && self.register_of(b).is_none() { [b, a] } else { [a, b] };
                let (second, first) = (self.fetch(b, &[a]), self.place_of(a));
                // An operand's slot must not be given away before it is read, but its register may be.
                let [in_register, on_stack] =
                    if let Place::Stack(_) = first { [&[b][..], &[a]] } else { [&[a, b][..], &[]] };
                self.spend(in_register);
                let to = self.claim(value, &[]);
                self.code.binary(op, to, first, second);
                self.spend(on_stack);
            }
            Step::Logic(Gate::Ternary(table, operands)) => self.place_ternary(value, table, operands),
            Step::Logic(Gate::Input | Gate::Earlier(_)) => unreachable!("these become loads and carried values"),
        }
    }

    /// The instruction overwrites its first operand, and only its last may be in memory.
    fn place_ternary(&mut self, value: Value, table: u8, operands: [Value; 3]) {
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
            let to = self.claim(value, &operands);
            self.code.load(to, self.place_of(a));
            to
        });
        self.code.ternary(table as u8, to, second, self.place_of(c));
        self.spend(&operands);
        self.registers[usize::from(to)] = Some(value);
    }

    /// Moves each carried value to the register where the next block wants it.
    fn hand_on(&mut self) {
        loop {
            let misplaced = || (0..self.carried.len()).filter(|&home| self.registers[home] != Some(self.carried[home]));
            let Some(home) = misplaced().find(|&home| self.registers[home].is_none()).or(misplaced().next()) else {
                return;
            };
            if let Some(lodger) = self.registers[home] {
                // The moves make a ring. There are more registers than carried values.
                let spare = self.registers.iter().rposition(Option::is_none).expect("a register is free");
                self.shift_to(spare, lodger);
            }
            self.shift_to(home, self.carried[home]);
        }
    }

    fn shift_to(&mut self, register: usize, value: Value) {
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

    /// Brings a value into a register, sparing those of some others.
    fn fetch(&mut self, value: Value, spared: &[Value]) -> Register {
        self.register_of(value).unwrap_or_else(|| {
            let (from, to) = (self.place_of(value), self.claim(value, spared));
            self.code.load(to, from);
            to
        })
    }

    /// Finds a register for a value: its home if it will be carried, else one that is nobody's home if possible.
    fn claim(&mut self, value: Value, spared: &[Value]) -> Register {
        let home =
            self.carried.iter().position(|&carried| carried == value).filter(|&home| self.registers[home].is_none());
        let register =
            home.or_else(|| self.registers.iter().rposition(Option::is_none)).unwrap_or_else(|| self.evict(spared));
        self.registers[register] = Some(value);
        register as Register
    }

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

    /// Records one use of each value, and frees the places of those that have no more.
    fn spend(&mut self, values: &[Value]) {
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
