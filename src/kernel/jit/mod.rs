//! Generates a circuit's loop as x86-64 machine code, when a rule is first stepped. Any rule then runs as fast as if
//! its loop had been written by hand, without the crate having to contain a loop for every rule.
//!
//! | file | job |
//! |---|---|
//! | `compile.rs` | lays out the loop around the circuit. Read it first |
//! | `registers.rs` | assigns the circuit's values to registers |
//! | `encode.rs` | encodes the vector instructions |
//! | `emulator.rs` | tests the code by decoding and emulating it |
//!
//! Those files only make bytes, and are safe Rust. This one maps the bytes as executable, and calls them.
#![allow(unsafe_code)]

mod compile;
#[cfg(test)]
mod emulator;
mod encode;
mod registers;

use super::circuit::Circuit;
use super::scan::{LineLayout, LineScan};
use crate::model::isa::Isa;
use encode::Width;
use memmap2::{Mmap, MmapMut};

/// The generated function. It takes the `from`, `to`, `gap`, `pitch`, `count` and `width` of a [`LineScan`], with the
/// distances in bytes.
type Entry = unsafe extern "sysv64" fn(*const u64, *mut u64, usize, usize, usize, usize);

/// A circuit's loop, in executable memory.
#[derive(Debug)]
pub(super) struct Code {
    pages: Mmap,
    layout: LineLayout,
    width: Width,
}

impl Code {
    /// Generates the loop. Returns `None` if `isa` is portable, or if the system does not let programs make code.
    pub fn new(circuit: &Circuit, layout: LineLayout, isa: Isa) -> Option<Self> {
        let width = match isa.min(Isa::best()) {
            Isa::Avx512 => Width::Zmm,
            Isa::Avx2 => Width::Ymm,
            Isa::Portable => return None,
        };
        let bytes = compile::compile(circuit, layout, width);
        let mut pages = MmapMut::map_anon(bytes.len()).ok()?;
        pages.copy_from_slice(&bytes);
        // The pages are never writable and executable at once.
        Some(Self { pages: pages.make_exec().ok()?, layout, width })
    }

    #[inline(always)]
    pub fn run(&self, scan: LineScan) {
        let Some(width) = scan.checked_width(self.layout, self.width.bytes() / 8) else { return };
        let LineScan { from, to, gap, pitch, count, .. } = scan;
        // SAFETY: the pages hold a function of this type, in instructions that `Isa::best` found on the processor. It
        // touches only its stack and the words that `checked_width` has just found to lie in the two slices, and it may
        // write to those because they are `Cell`s.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.pages.as_ptr());
            entry(from.as_ptr().cast(), to.as_ptr().cast_mut().cast(), 8 * gap, 8 * pitch, count, 8 * width);
        }
    }
}
