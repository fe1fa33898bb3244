//! The eight ways to turn or flip a pattern, by name.

use super::names::unknown;
use super::symmetry::Symmetry;
use crate::base::error::Error;
use num_bigint::BigInt;
use strum::{Display, EnumString, VariantArray, VariantNames};

/// A turn or a flip about cell (0, 0). It parses from, and displays as, lifelib's name for it, such as `flip_x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantArray, VariantNames)]
#[strum(serialize_all = "snake_case", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum Transform {
    /// (x, y) stays where it is.
    Identity,
    /// A quarter turn counterclockwise, to (y, -x).
    Rccw,
    /// A quarter turn clockwise, to (-y, x).
    Rcw,
    /// A half turn, to (-x, -y).
    Rot180,
    /// To (-x, y).
    FlipX,
    /// To (x, -y).
    FlipY,
    /// To (y, x).
    SwapXy,
    /// To (-y, -x).
    SwapXyFlip,
}

impl Transform {
    /// All eight, with the identity first.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;

    /// Returns where the transform takes a cell, or what it makes of a move.
    pub fn apply(self, cell: [BigInt; 2]) -> [BigInt; 2] {
        self.symmetry().of_offset(cell)
    }

    pub(crate) fn symmetry(self) -> Symmetry {
        let (swaps, reverses) = match self {
            Self::Identity => (false, [false, false]),
            Self::Rccw => (true, [false, true]),
            Self::Rcw => (true, [true, false]),
            Self::Rot180 => (false, [true, true]),
            Self::FlipX => (false, [true, false]),
            Self::FlipY => (false, [false, true]),
            Self::SwapXy => (true, [false, false]),
            Self::SwapXyFlip => (true, [true, true]),
        };
        Symmetry { swaps, reverses }
    }
}
