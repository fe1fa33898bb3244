//! Choosing an instruction set at run time.
#![allow(unsafe_code)]

use super::vector::{Lanes, Vector};

/// An instruction set for the SIMD kernels. One that the processor lacks stands for the best that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Isa {
    /// Plain Rust, which the compiler vectorises for the target's baseline (SSE2, NEON).
    Portable,
    /// x86-64 with AVX2 and BMI2.
    Avx2,
    /// x86-64 with AVX-512 F and BW.
    Avx512,
}

/// Work that is generic over the instruction set. Mark `run` `#[inline(always)]`.
pub(crate) trait Task {
    type Output;

    fn run<V: Vector>(self) -> Self::Output;
}

impl Isa {
    /// Each, with the name that the command knows it by.
    pub const NAMES: &[(&str, Self)] = &[("avx512", Self::Avx512), ("avx2", Self::Avx2), ("portable", Self::Portable)];

    /// The instruction sets that this processor has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Portable, Self::Avx2, Self::Avx512].into_iter().filter(|&isa| isa <= Self::best())
    }

    pub(crate) fn best() -> Self {
        static BEST: std::sync::LazyLock<Isa> = std::sync::LazyLock::new(Isa::detect);
        *BEST
    }

    fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("bmi2") && has!("popcnt") {
                return if has!("avx512f") && has!("avx512bw") { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Portable
    }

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
