//! A circuit's loop as x86-64 machine code, made when the rule is first stepped.
//!
//! `compile` lays out the loop, `registers` places its values, and `encode` spells the instructions. They only make
//! bytes. This file maps those bytes and calls them.
#![allow(unsafe_code)]

mod compile;
#[cfg(test)]
mod emulator;
mod encode;
mod registers;

use super::circuit::Circuit;
use super::slide::{Lines, Slide};
use crate::model::isa::Isa;
use encode::Width;
use memmap2::{Mmap, MmapMut};

/// From, to, gap, pitch, lines and width, as in [`Slide`] but in bytes.
type Entry = unsafe extern "sysv64" fn(*const u64, *mut u64, usize, usize, usize, usize);

#[derive(Debug)]
pub(super) struct Code {
    pages: Mmap,
    lines: Lines,
    width: Width,
}

impl Code {
    /// `None` without AVX2, or if the system lets no program make code.
    pub fn new(circuit: &Circuit, lines: Lines, isa: Isa) -> Option<Self> {
        let width = match isa.min(Isa::best()) {
            Isa::Avx512 => Width::Zmm,
            Isa::Avx2 => Width::Ymm,
            Isa::Portable => return None,
        };
        let bytes = compile::compile(circuit, lines, width);
        let mut pages = MmapMut::map_anon(bytes.len()).ok()?;
        pages.copy_from_slice(&bytes);
        // The pages are never writable and executable at once.
        Some(Self { pages: pages.make_exec().ok()?, lines, width })
    }

    #[inline(always)]
    pub fn run(&self, slide: Slide) {
        let Some(width) = slide.checked_width(self.lines, self.width.bytes() / 8) else { return };
        let Slide { from, to, gap, pitch, count, .. } = slide;
        // SAFETY: the pages hold a function of this type, in instructions that `Isa::best` found on the processor. It
        // touches only its stack and the words that `checked_width` has just found to lie in the two slices, and their
        // cells allow it to write.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.pages.as_ptr());
            entry(from.as_ptr().cast(), to.as_ptr().cast_mut().cast(), 8 * gap, 8 * pitch, count, 8 * width);
        }
    }
}
