//! The instruction sets that the kernel is written for, and which of them this processor has.

use super::names::unknown;
use crate::base::error::Error;
use strum::{Display, EnumString, VariantNames};

/// An instruction set for the SIMD kernels. Asking for one that the processor lacks gives the best that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum Isa {
    /// Plain Rust, which the compiler vectorises for the target's baseline (SSE2, NEON).
    Portable,
    /// x86-64 with AVX2 and BMI2.
    Avx2,
    /// x86-64 with AVX-512 F and BW.
    Avx512,
}

impl Isa {
    /// Returns the instruction sets that this processor has, slowest first.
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
}
