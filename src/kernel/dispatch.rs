//! Runs a [`SimdTask`] with an instruction set that is chosen at run time.
#![allow(unsafe_code)]

use super::vector::{Lanes, SimdTask, Vector};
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

    /// Runs `work` that uses no vectors, but gains from the instructions that come with them, such as those that count
    /// bits. It must be `#[inline(always)]`.
    #[inline]
    pub(crate) fn run_scalar(self, work: impl FnOnce()) {
        struct Scalar<F>(F);

        impl<F: FnOnce()> SimdTask for Scalar<F> {
            type Output = ();

            #[inline(always)]
            fn run<V: Vector>(self) {
                self.0();
            }
        }
        self.min(Self::Avx2).run(Scalar(work));
    }
}

/// This is kept out of line so that callers on the SIMD paths do not pay for its stack frame.
#[inline(never)]
fn run_portable<T: SimdTask>(task: T) -> T::Output {
    task.run::<Lanes>()
}
