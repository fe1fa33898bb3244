//! Encodes the few vector instructions that circuits need, with VEX prefixes for AVX2 and EVEX for AVX-512.

use crate::kernel::circuit::Op;

/// The size of the vector registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Width {
    /// AVX2.
    Ymm,
    /// AVX-512.
    Zmm,
}

impl Width {
    pub fn bytes(self) -> usize {
        if self == Self::Zmm { 64 } else { 32 }
    }

    /// Returns the number of vector registers.
    pub fn registers(self) -> usize {
        self.bytes() / 2
    }
}

/// A vector register's number.
pub(super) type Register = u8;

/// The general registers that point at words, by their numbers.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pointer {
    Rsi = 6,
    Rdi = 7,
    R10 = 10,
    R11 = 11,
}

/// Where an operand is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    Register(Register),
    /// This many vectors above `rsp`.
    Stack(usize),
    /// At the address in a pointer register, plus `rax`.
    Line(Pointer),
}

/// An opcode, with the map that it is in and the prefix that it has, as VEX and EVEX number them.
#[derive(Clone, Copy)]
struct Opcode {
    map: u8,
    prefix: u8,
    byte: u8,
}

const fn integer(byte: u8) -> Opcode {
    Opcode { map: 1, prefix: 1, byte }
}

const LOAD: Opcode = Opcode { map: 1, prefix: 2, byte: 0x6f };
const STORE: Opcode = Opcode { map: 1, prefix: 2, byte: 0x7f };
const TERNARY_LOGIC: Opcode = Opcode { map: 3, prefix: 1, byte: 0x25 };

pub(super) struct Assembler {
    pub bytes: Vec<u8>,
    pub width: Width,
}

impl Assembler {
    pub fn load(&mut self, to: Register, from: Place) {
        self.vector(LOAD, to, 0, from);
    }

    pub fn store(&mut self, to: Place, from: Register) {
        self.vector(STORE, from, 0, to);
    }

    /// Emits `to = a op b`. Only `a` may be in memory, since that is what `vpandn` allows.
    pub fn binary(&mut self, op: Op, to: Register, a: Place, b: Register) {
        let byte = match op {
            Op::And => 0xdb,
            Op::Or => 0xeb,
            Op::Xor => 0xef,
            Op::AndNot => 0xdf,
        };
        self.vector(integer(byte), to, b, a);
    }

    /// Emits `a = table(a, b, c)`.
    pub fn ternary(&mut self, table: u8, a: Register, b: Register, c: Place) {
        self.vector(TERNARY_LOGIC, a, b, c);
        self.bytes.push(table);
    }

    /// Emits a shift of each word by one bit. It is an addition, since more of a processor's units can add than shift.
    pub fn shift_left(&mut self, to: Register, from: Register) {
        self.vector(integer(0xd4), to, from, Place::Register(from));
    }

    pub fn shift_right(&mut self, to: Register, from: Register) {
        self.vector(integer(0x73), 2, to, Place::Register(from));
        self.bytes.push(1);
    }

    /// Emits a vector instruction. `reg`, `vvvv` and `rm` are the manuals' names for its three operand fields.
    fn vector(&mut self, Opcode { map, prefix, byte }: Opcode, reg: Register, vvvv: Register, rm: Place) {
        let rm_number = match rm {
            Place::Register(register) => register,
            Place::Stack(_) => 4,
            Place::Line(pointer) => pointer as u8,
        };
        // The high bits of register numbers are stored inverted.
        let not_bit = |number: u8, bit: u8| !number >> bit & 1;
        let first = not_bit(reg, 3) << 7 | not_bit(rm_number, 4) << 6 | not_bit(rm_number, 3) << 5 | map;
        let second = (!vvvv & 15) << 3 | 4 | prefix;
        match self.width {
            Width::Ymm => self.bytes.extend([0xc4, first, second, byte]),
            Width::Zmm => {
                self.bytes.extend([
                    0x62,
                    first | not_bit(reg, 4) << 4,
                    0x80 | second,
                    0x40 | not_bit(vvvv, 4) << 3,
                    byte,
                ]);
            }
        }
        let reg = (reg & 7) << 3;
        match rm {
            Place::Register(_) => self.bytes.push(0xc0 | reg | rm_number & 7),
            Place::Line(_) => self.bytes.extend([reg | 4, rm_number & 7]),
            Place::Stack(slot) => {
                self.bytes.extend([0x80 | reg | 4, 0x24]);
                self.bytes.extend(((slot * self.width.bytes()) as u32).to_le_bytes());
            }
        }
    }
}
