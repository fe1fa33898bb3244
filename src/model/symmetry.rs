//! The eight ways to rotate or reflect the plane.

use std::ops::Neg;

/// One of the eight rotations and reflections of the plane about the north-west corner of cell (0, 0).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symmetry {
    /// Whether x and y are exchanged. This happens first.
    pub swaps: bool,
    /// Whether each axis is then reversed.
    pub reverses: [bool; 2],
}

impl Symmetry {
    /// The identity, which changes nothing.
    pub const IDENTITY: Self = Self { swaps: false, reverses: [false; 2] };
    /// A quarter turn clockwise.
    pub const QUARTER_TURN: Self = Self { swaps: true, reverses: [true, false] };

    /// Returns the reflection that reverses `axis`.
    pub fn mirror(axis: usize) -> Self {
        Self { swaps: false, reverses: [axis == 0, axis == 1] }
    }

    pub fn inverse(self) -> Self {
        Self { reverses: self.swapped(self.reverses), ..self }
    }

    #[inline]
    fn swapped<T>(self, [x, y]: [T; 2]) -> [T; 2] {
        if self.swaps { [y, x] } else { [x, y] }
    }

    /// Returns the image of a displacement, or of a corner between cells.
    #[inline]
    pub fn of_offset<T: Neg<Output = T>>(self, offset: [T; 2]) -> [T; 2] {
        let [x, y] = self.swapped(offset);
        [if self.reverses[0] { -x } else { x }, if self.reverses[1] { -y } else { y }]
    }

    /// Returns the image of `cell` when a square of the given `side` is turned or reflected about its own centre.
    #[inline]
    pub fn of_cell_in_square(self, cell: [usize; 2], side: usize) -> [usize; 2] {
        let cell = self.swapped(cell);
        [0, 1].map(|axis| if self.reverses[axis] { side - 1 - cell[axis] } else { cell[axis] })
    }
}
