//! [`LeafBitmap`] holds the cells of a leaf of the quadtree. It is defined here because its rows are stored in the
//! order that suits the base case in `block.rs`.

/// The number of cells along a side of a [`LeafBitmap`].
pub(crate) const SQUARE_SIDE: usize = 32;

/// A bitmap of 32 x 32 cells, which is the contents of a leaf and a quadrant of a block. Cell x of a row is its bit x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub(crate) struct LeafBitmap {
    /// Row y is `rows[y % 8][y / 8]`. In this order the rows load quickly into the vectors of a block.
    pub(super) rows: [[u32; 4]; 8],
}

impl LeafBitmap {
    pub const EMPTY: Self = Self { rows: [[0; 4]; 8] };
    pub const FULL: Self = Self { rows: [[!0; 4]; 8] };

    #[inline]
    pub fn from_rows(mut row: impl FnMut(usize) -> u32) -> Self {
        let mut square = Self::EMPTY;
        (0..SQUARE_SIDE).for_each(|y| *square.row_mut(y) = row(y));
        square
    }

    /// Cuts the `rows` of a block into its nw, ne, sw and se quadrants.
    pub fn quarters(rows: &[u64; 2 * SQUARE_SIDE]) -> [Self; 4] {
        [0, 1, 2, 3].map(|at| Self::from_rows(|y| (rows[at / 2 * SQUARE_SIDE + y] >> (at % 2 * SQUARE_SIDE)) as u32))
    }

    /// Returns the rows of the block `[nw, ne, sw, se]`.
    #[inline]
    pub fn rows_of_block(block: [&Self; 4]) -> [u64; 2 * SQUARE_SIDE] {
        std::array::from_fn(|y| Self::block_row(block, y))
    }

    /// Returns row `y` of the block `[nw, ne, sw, se]`.
    #[inline]
    pub fn block_row(block: [&Self; 4], y: usize) -> u64 {
        let (pair, y) = (&block[y / SQUARE_SIDE * 2..], y % SQUARE_SIDE);
        u64::from(pair[1].row(y)) << SQUARE_SIDE | u64::from(pair[0].row(y))
    }

    #[inline]
    pub fn row(&self, y: usize) -> u32 {
        self.rows[y % 8][y / 8]
    }

    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut u32 {
        &mut self.rows[y % 8][y / 8]
    }

    /// Returns a *patch*: a leaf whose 128 bytes hold 8 x 8 cells of a byte each, and their walls. `row` gives two
    /// words for each row: the states of its eight cells, and a mask with 255 for each cell that is a wall.
    #[inline]
    pub fn patch(mut row: impl FnMut(usize) -> [u64; 2]) -> Self {
        let halves = |[states, walls]: [u64; 2]| [states, states >> 32, walls, walls >> 32].map(|half| half as u32);
        Self { rows: std::array::from_fn(|y| halves(row(y))) }
    }

    /// Returns the states and the walls of row `y` of a patch.
    #[inline]
    pub fn patch_row(&self, y: usize) -> [u64; 2] {
        [0, 2].map(|low| u64::from(self.rows[y][low]) | u64::from(self.rows[y][low + 1]) << 32)
    }

    /// Returns the cells that are alive in just one of two squares.
    #[inline]
    pub fn xor(&self, other: &Self) -> Self {
        self.merged(other, |own, other| own ^ other)
    }

    /// Returns the square that `merge` makes from each row of this square and the same row of `other`.
    #[inline]
    pub fn merged(&self, other: &Self, merge: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            rows: std::array::from_fn(|y| std::array::from_fn(|lane| merge(self.rows[y][lane], other.rows[y][lane]))),
        }
    }

    pub fn population(&self) -> u32 {
        self.rows.as_flattened().iter().map(|row| row.count_ones()).sum()
    }
}

impl std::hash::Hash for LeafBitmap {
    #[inline(always)]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        for rows in &self.rows {
            hasher.write_u128(rows.iter().rev().fold(0, |packed, &row| packed << 32 | u128::from(row)));
        }
    }
}
