//! The birth and survival counts of a rule that only counts its neighbours, such as B3/S23.

/// The numbers of live neighbours at which a cell is born and survives. Bit n of each set stands for n neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NeighbourCounts {
    pub birth: u16,
    pub survival: u16,
}

impl NeighbourCounts {
    pub const LIFE: Self = Self::contest(2, 3, 3);

    /// Returns the counts that the contest writes as `A B C`: survival on `a..=b` neighbours, and birth on exactly `c`.
    pub const fn contest(a: u8, b: u8, c: u8) -> Self {
        Self { birth: 1 << c, survival: ((2 << b) - 1) & !((1 << a) - 1) }
    }

    /// Returns the contest's `A B C` for these counts, or `None` if they cannot be written so.
    pub fn as_contest(self) -> Option<[u8; 3]> {
        let (a, b) = match self.survival {
            0 => (1, 0),
            set => (set.trailing_zeros() as u8, set.ilog2() as u8),
        };
        let c = self.birth.checked_ilog2()? as u8;
        (Self::contest(a, b, c) == self).then_some([a, b, c])
    }
}
