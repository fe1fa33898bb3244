//! Arrangements of 3 x 3 cells, and the three neighbourhoods within them.
//!
//! An *arrangement* says which of the nine cells are alive. It is a number from 0 to 511: the sum of the live cells'
//! *weights*.
//!
//! ```text
//! 256 128  64
//!  32  16   8
//!   4   2   1
//! ```

use crate::model::symmetry::Symmetry;

/// The weight of the centre cell.
pub(crate) const CENTRE: usize = 16;

/// The sum of all nine weights: the arrangement in which every cell is alive.
pub(super) const FULL: usize = 511;

/// Returns the weight of the cell that lies `dx` east and `dy` south of the centre.
#[inline]
pub(super) fn weight([dx, dy]: [i64; 2]) -> usize {
    1 << (4 - 3 * dy - dx)
}

/// Returns the image of the arrangement `cells` under `symmetry`.
pub(super) fn turned(cells: usize, symmetry: Symmetry) -> usize {
    let offsets = (0..9).map(|index| [index % 3 - 1, index / 3 - 1]);
    offsets.filter(|&at| cells & weight(at) != 0).map(|at| weight(symmetry.of_offset(at))).sum()
}

/// The neighbours that a rule looks at. Each variant's value is the sum of their weights.
///
/// ```text
///   o o o        o o .        . o .
///   o . o        o . o        o . o
///   o o o        . o o        . o .
///   Moore      hexagonal   von Neumann
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Neighbourhood {
    Moore = 0b111_101_111,
    Hexagonal = 0b110_101_011,
    VonNeumann = 0b010_101_010,
}

impl Neighbourhood {
    /// Returns, for each number of live neighbours, the bits of a rule's table whose arrangements have that many.
    pub(super) fn by_count(self) -> &'static [[u64; 8]; 9] {
        const fn sorted(neighbourhood: Neighbourhood) -> [[u64; 8]; 9] {
            let (mut sets, mut cells) = ([[0; 8]; 9], 0);
            while cells <= FULL {
                sets[(cells & neighbourhood as usize).count_ones() as usize][cells / 64] |= 1 << (cells % 64);
                cells += 1;
            }
            sets
        }
        match self {
            Self::Moore => &const { sorted(Self::Moore) },
            Self::Hexagonal => &const { sorted(Self::Hexagonal) },
            Self::VonNeumann => &const { sorted(Self::VonNeumann) },
        }
    }

    /// Returns whether `symmetry` maps the neighbourhood onto itself.
    pub fn has_symmetry(self, symmetry: Symmetry) -> bool {
        turned(self as usize, symmetry) == self as usize
    }
}
