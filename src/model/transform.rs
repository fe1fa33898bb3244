//! The eight ways to turn or flip a pattern, by name.

use super::area::Symmetry;
use crate::base::error::{Error, quoted};
use num_bigint::BigInt;
use std::fmt;
use std::str::FromStr;

/// A turn or a flip about cell (0, 0). It parses from, and displays as, lifelib's name for it, such as `flip_x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    pub const ALL: &[Self] = &[
        Self::Identity,
        Self::Rccw,
        Self::Rcw,
        Self::Rot180,
        Self::FlipX,
        Self::FlipY,
        Self::SwapXy,
        Self::SwapXyFlip,
    ];

    fn facts(self) -> (&'static str, bool, [bool; 2]) {
        match self {
            Self::Identity => ("identity", false, [false, false]),
            Self::Rccw => ("rccw", true, [false, true]),
            Self::Rcw => ("rcw", true, [true, false]),
            Self::Rot180 => ("rot180", false, [true, true]),
            Self::FlipX => ("flip_x", false, [true, false]),
            Self::FlipY => ("flip_y", false, [false, true]),
            Self::SwapXy => ("swap_xy", true, [false, false]),
            Self::SwapXyFlip => ("swap_xy_flip", true, [true, true]),
        }
    }

    /// lifelib's name for it.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// Where it takes a cell, or a move.
    pub fn apply(self, cell: [BigInt; 2]) -> [BigInt; 2] {
        self.symmetry().of_offset(cell)
    }

    pub(crate) fn symmetry(self) -> Symmetry {
        let (_, swaps, reverses) = self.facts();
        Symmetry { swaps, reverses }
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Transform {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|transform| transform.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|transform| transform.name()).collect();
            Error::malformed(format!("{} is none of {}", quoted(name), names.join(", ")))
        })
    }
}
