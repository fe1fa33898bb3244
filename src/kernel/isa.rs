//! Choosing an instruction set at run time.
#![allow(unsafe_code)]

use super::vector::{Lanes, Vector};
use crate::model::isa::Isa;

/// Work that is generic over the instruction set. Mark `run` `#[inline(always)]`.
pub(crate) trait Task {
    type Output;

    fn run<V: Vector>(self) -> Self::Output;
}

impl Isa {
    #[inline]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self.min(Self::best()) {
            // SAFETY: `best` found these features on the processor.
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => unsafe { super::x86::run_avx512(task) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => unsafe { super::x86::run_avx2(task) },
            _ => run_portable(task),
        }
    }
}

/// Kept out of line so that callers on the SIMD paths do not pay for its stack frame.
#[inline(never)]
fn run_portable<T: Task>(task: T) -> T::Output {
    task.run::<Lanes>()
}
