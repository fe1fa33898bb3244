//! Runs a [`SimdTask`] with an instruction set that is chosen at run time.
#![allow(unsafe_code)]

use super::vector::{Lanes, SimdTask};
use crate::model::isa::Isa;

impl Isa {
    /// Runs `task` with this instruction set, or with the best that the processor has if it lacks this one.
    #[inline]
    pub(crate) fn run<T: SimdTask>(self, task: T) -> T::Output {
        match self.min(Self::best()) {
            // SAFETY: `best` found these features on the processor.
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => unsafe { super::x86::run_avx512(task) },
            // SAFETY: `best` found these features on the processor.
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => unsafe { super::x86::run_avx2(task) },
            _ => run_portable(task),
        }
    }
}

/// This is kept out of line so that callers on the SIMD paths do not pay for its stack frame.
#[inline(never)]
fn run_portable<T: SimdTask>(task: T) -> T::Output {
    task.run::<Lanes>()
}
