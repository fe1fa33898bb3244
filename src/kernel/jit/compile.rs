//! Lays out the loop around a circuit. The generated function does this:
//!
//! ```text
//! for each vector of the width:
//!     feed the circuit two lines, and store nothing
//!     while several lines are left: feed them, and store the output for each
//!     while one line is left:       feed it, and store the output
//! ```
//!
//! | register | holds |
//! |---|---|
//! | `rdi`, `r10`, `r11` | the addresses of the west, middle and east words. Packed lines use only `rdi` |
//! | `rsi` | the address of the output, less two lines |
//! | `rax` | the offset of the present line |
//! | `rcx` | the pitch |
//! | `r8`, `rdx` | the number of lines to write, and how many of those are left |
//! | `r9` | the bytes of the width that are left |

use super::encode::{Assembler, Pointer, Width};
use super::registers::{self, BasicBlock, Operation, Value};
use crate::kernel::circuit::{Circuit, Gate, MIDDLE, WEST};
use crate::kernel::scan::LineLayout;

/// The lines in one turn of a small circuit's loop. With this many, values mostly end a turn in the registers where the
/// next turn wants them.
const UNROLLED_LINES: usize = 4;
/// A larger circuit gains nothing by unrolling, and would overflow the processor's cache of decoded instructions.
const MOST_UNROLLED_GATES: usize = 48;
const PAGE: usize = 4096;

// The second bytes of conditional jumps.
const BELOW: u8 = 0x82;
const NOT_BELOW: u8 = 0x83;
const ZERO: u8 = 0x84;
const NOT_ZERO: u8 = 0x85;

/// Returns the machine code of the loop for `circuit`.
pub(super) fn compile(circuit: &Circuit, layout: LineLayout, width: Width) -> Vec<u8> {
    let mut slots = 0;
    let mut feed = |count: usize, stores: bool| {
        let (bytes, slots_used) = registers::assemble(&basic_block(circuit, layout, count, stores), width);
        slots = slots.max(slots_used);
        bytes
    };
    let turn = if circuit.cost() <= MOST_UNROLLED_GATES { UNROLLED_LINES } else { 1 };
    let sub_rdx = |count: usize| [0x48, 0x83, 0xea, count as u8];

    let mut column = vec![0x31, 0xc0, 0x4c, 0x89, 0xc2]; // xor eax, eax; mov rdx, r8
    column.extend(feed(2, false));
    column.extend(sub_rdx(turn));
    column.extend(skipped_if(BELOW, repeated_while(NOT_BELOW, [&feed(turn, true)[..], &sub_rdx(turn)].concat())));
    if turn > 1 {
        column.extend([0x48, 0x83, 0xc2, turn as u8]); // add rdx, turn
        column.extend(skipped_if(ZERO, repeated_while(NOT_ZERO, [&feed(1, true)[..], &sub_rdx(1)].concat())));
    }
    // Move on to the next vector of the width: add its size to rdi, rsi, r10 and r11, and subtract it from r9.
    for (prefix, operand) in [(0x48, 0xc7), (0x48, 0xc6), (0x49, 0xc2), (0x49, 0xc3), (0x49, 0xe9)] {
        column.extend([prefix, 0x83, operand, width.bytes() as u8]);
    }

    let mut code = Assembler { bytes: Vec::new(), width };
    code.enter(slots);
    code.bytes.extend([0x4c, 0x8d, 0x14, 0x17, 0x4c, 0x8d, 0x1c, 0x57]); // lea r10, [rdi+rdx]; lea r11, [rdi+2*rdx]
    code.bytes.extend([0x48, 0x29, 0xce, 0x48, 0x29, 0xce]); // sub rsi, rcx, twice
    code.bytes.extend(repeated_while(NOT_ZERO, column));
    code.bytes.extend((slots > 0).then_some(0xc9)); // leave
    code.bytes.extend([0xc5, 0xf8, 0x77, 0xc3]); // vzeroupper; ret
    code.bytes
}

fn jump(condition: u8, distance: i32) -> Vec<u8> {
    [&[0x0f, condition][..], &distance.to_le_bytes()].concat()
}

fn skipped_if(condition: u8, body: Vec<u8>) -> Vec<u8> {
    [jump(condition, body.len() as i32), body].concat()
}

fn repeated_while(condition: u8, body: Vec<u8>) -> Vec<u8> {
    let back = jump(condition, -(body.len() as i32 + 6));
    [body, back].concat()
}

impl Assembler {
    /// Makes room on the stack for `slots` vectors. The code touches each page in turn, so as not to skip a guard page.
    fn enter(&mut self, slots: usize) {
        if slots > 0 {
            self.bytes.extend([0x55, 0x48, 0x89, 0xe5, 0x48, 0x83, 0xe4, 0xc0]); // push rbp; mov rbp, rsp; and rsp, -64
        }
        let bytes = slots * self.width.bytes();
        for taken in (0..bytes).step_by(PAGE / 2) {
            self.bytes.extend([0x48, 0x81, 0xec]); // sub rsp, ...
            self.bytes.extend(((bytes - taken).min(PAGE / 2) as u32).to_le_bytes());
            self.bytes.extend([0x48, 0x89, 0x04, 0x24]); // mov [rsp], rax
        }
    }

    pub(super) fn next_line(&mut self) {
        self.bytes.extend([0x48, 0x01, 0xc8]); // add rax, rcx
    }
}

/// Returns the straight-line code that feeds `count` lines to `circuit`, and `stores` its output for each or not.
fn basic_block(circuit: &Circuit, layout: LineLayout, count: usize, stores: bool) -> BasicBlock {
    let remembered =
        || circuit.gates.iter().filter_map(|gate| if let Gate::Earlier(now) = gate { Some(*now) } else { None });
    let mut operations: Vec<Operation> = remembered().map(|_| Operation::Carried).collect();
    let mut carried: Vec<Value> = (0..operations.len()).collect();
    for _ in 0..count {
        let (mut values, mut earlier) = (Vec::with_capacity(circuit.gates.len()), carried.into_iter());
        for (signal, gate) in circuit.gates.iter().enumerate() {
            let operation = match (gate, layout) {
                (Gate::Earlier(_), _) => {
                    values.extend(earlier.next());
                    continue;
                }
                (Gate::Input, LineLayout::Apart) => Operation::Load([Pointer::R10, Pointer::Rdi, Pointer::R11][signal]),
                (Gate::Input, LineLayout::Packed) if signal == MIDDLE => Operation::Load(Pointer::Rdi),
                (Gate::Input, LineLayout::Packed) => Operation::Shift { of: values[MIDDLE], is_left: signal == WEST },
                (gate, _) => Operation::Logic(gate.rewired(|operand| values[operand])),
            };
            values.push(operations.len());
            operations.push(operation);
        }
        operations.extend(stores.then_some(Operation::Store(Pointer::Rsi, values[circuit.output])));
        operations.push(Operation::NextLine);
        carried = remembered().map(|signal| values[signal]).collect();
    }
    BasicBlock { operations, carried }
}
