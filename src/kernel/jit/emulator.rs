//! Tests the generated code by decoding it with `iced_x86` and emulating it. That tests the AVX-512 code on processors
//! that lack AVX-512, and shows that no code strays from the words that it was given.

use super::compile::compile;
use super::encode::Width;
use crate::kernel::circuit::tests::assorted_rules;
use crate::kernel::circuit::{Basis, Circuit, apply_table};
use crate::kernel::scan::LineLayout;
use crate::kernel::scan::tests::check;
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};
use std::cell::Cell;

const FROM: u64 = 1 << 32;
const TO: u64 = 2 << 32;
const STACK: u64 = 3 << 32;
const STACK_WORDS: usize = 4096;

struct Machine<'a> {
    general: [u64; 16],
    vectors: [[u64; 8]; 32],
    /// The memory at the addresses `FROM`, `TO` and `STACK`.
    memory: [&'a [Cell<u64>]; 3],
    /// The number of words in a vector register.
    words: usize,
}

impl Machine<'_> {
    fn address(&self, instruction: &Instruction) -> u64 {
        let value = |register: Register| if register == Register::None { 0 } else { self.general[register.number()] };
        let index = value(instruction.memory_index()) * u64::from(instruction.memory_index_scale());
        value(instruction.memory_base()).wrapping_add(index).wrapping_add(instruction.memory_displacement64())
    }

    fn words_at(&self, address: u64, count: usize) -> &[Cell<u64>] {
        &self.memory[(address >> 32) as usize - 1][address as u32 as usize / 8..][..count]
    }

    fn vector(&self, instruction: &Instruction, operand: u32) -> [u64; 8] {
        if instruction.op_kind(operand) == OpKind::Memory {
            let words = self.words_at(self.address(instruction), self.words);
            return std::array::from_fn(|lane| words.get(lane).map_or(0, Cell::get));
        }
        assert_eq!(instruction.op_register(operand).size(), 8 * self.words);
        self.vectors[instruction.op_register(operand).number()]
    }

    fn run_vector(&mut self, instruction: &Instruction) {
        assert_eq!(instruction.op_mask(), Register::None);
        let operand = |operand| self.vector(instruction, operand);
        let lanes = |op: fn(u64, u64) -> u64| std::array::from_fn(|lane| op(operand(1)[lane], operand(2)[lane]));
        let result = match instruction.mnemonic() {
            Mnemonic::Vmovdqu | Mnemonic::Vmovdqu64 => operand(1),
            Mnemonic::Vpand | Mnemonic::Vpandq => lanes(|a, b| a & b),
            Mnemonic::Vpandn | Mnemonic::Vpandnq => lanes(|a, b| !a & b),
            Mnemonic::Vpor | Mnemonic::Vporq => lanes(|a, b| a | b),
            Mnemonic::Vpxor | Mnemonic::Vpxorq => lanes(|a, b| a ^ b),
            Mnemonic::Vpaddq => lanes(u64::wrapping_add),
            Mnemonic::Vpsrlq => operand(1).map(|word| word >> instruction.immediate8()),
            Mnemonic::Vpternlogq if self.words == 8 => {
                let inputs = [0, 1, 2].map(operand);
                std::array::from_fn(|lane| apply_table(instruction.immediate8(), inputs.map(|input| input[lane])))
            }
            other => panic!("{other:?} was not expected"),
        };
        match instruction.op0_kind() {
            OpKind::Memory => {
                self.words_at(self.address(instruction), self.words)
                    .iter()
                    .zip(result)
                    .for_each(|(word, new)| word.set(new));
            }
            _ => self.vectors[instruction.op0_register().number()] = result,
        }
    }

    fn run(&mut self, code: &[u8]) {
        let (mut decoder, (mut is_zero, mut is_below)) = (Decoder::new(64, code, DecoderOptions::NONE), (false, false));
        let [rsp, rbp] = [Register::RSP, Register::RBP].map(Register::number);
        loop {
            let instruction = decoder.decode();
            let target = instruction.op0_register().full_register().number() % 16;
            let source = || match instruction.op1_kind() {
                OpKind::Register => self.general[instruction.op1_register().number()],
                OpKind::Memory => self.address(&instruction),
                _ => instruction.immediate(1),
            };
            match instruction.mnemonic() {
                Mnemonic::Ret => return,
                Mnemonic::Vzeroupper => {}
                Mnemonic::Mov if instruction.op0_kind() == OpKind::Memory => {
                    self.words_at(self.address(&instruction), 1)[0].set(source())
                }
                Mnemonic::Mov | Mnemonic::Lea => self.general[target] = source(),
                Mnemonic::Xor => self.general[target] ^= source(),
                Mnemonic::And => self.general[target] &= source(),
                mnemonic @ (Mnemonic::Add | Mnemonic::Sub) => {
                    let op = if mnemonic == Mnemonic::Add { u64::overflowing_add } else { u64::overflowing_sub };
                    (self.general[target], is_below) = op(self.general[target], source());
                    is_zero = self.general[target] == 0;
                }
                Mnemonic::Push => {
                    self.general[rsp] -= 8;
                    self.words_at(self.general[rsp], 1)[0].set(self.general[target]);
                }
                Mnemonic::Leave => {
                    let frame = self.general[rbp];
                    (self.general[rsp], self.general[rbp]) = (frame + 8, self.words_at(frame, 1)[0].get());
                }
                Mnemonic::Jb if !is_below => {}
                Mnemonic::Jae if is_below => {}
                Mnemonic::Je if !is_zero => {}
                Mnemonic::Jne if is_zero => {}
                Mnemonic::Jb | Mnemonic::Jae | Mnemonic::Je | Mnemonic::Jne => {
                    decoder.set_ip(instruction.near_branch_target());
                    decoder.set_position(instruction.near_branch_target() as usize).unwrap();
                }
                _ => self.run_vector(&instruction),
            }
        }
    }
}

#[test]
fn the_code_for_both_widths_follows_the_rule_and_keeps_the_calling_convention() {
    let stack = vec![Cell::new(0); STACK_WORDS];
    for (width, basis) in [(Width::Ymm, Basis::Binary), (Width::Zmm, Basis::Ternary)] {
        for (rule, layout) in
            assorted_rules().into_iter().flat_map(|rule| [(rule, LineLayout::Apart), (rule, LineLayout::Packed)])
        {
            let (code, words) = (compile(&Circuit::new(&rule, basis), layout, width), width.bytes() / 8);
            check(&rule, layout, |scan| {
                let mut general: [u64; 16] = std::array::from_fn(|register| register as u64 * 0x1234_5678_9abc);
                let sizes = [8 * scan.gap, 8 * scan.pitch, scan.count, 8 * scan.checked_width(layout, words).unwrap()];
                let arguments = [FROM, TO].into_iter().chain(sizes.map(|size| size as u64));
                [7, 6, 2, 1, 8, 9].into_iter().zip(arguments).for_each(|(register, value)| general[register] = value);
                general[4] = STACK + 8 * STACK_WORDS as u64 - 8;
                let mut machine =
                    Machine { general, vectors: [[!0; 8]; 32], memory: [scan.from, scan.to, &stack], words };
                machine.run(&code);
                assert!([3, 4, 5, 12, 13, 14, 15].iter().all(|&kept| machine.general[kept] == general[kept]));
            });
        }
    }
}
