//! Grids with a byte for each cell, and the buffers that hold them.

use crate::model::bitmap::BLOCK_SIDE;

/// The number of bytes that a loop may read and write beyond the last cell of a grid, so as to work in whole vectors.
pub(super) const OVERHANG: usize = 2 * BLOCK_SIDE;

/// Rows of cells with a byte for each, which is its state. The rows start `stride` bytes apart.
pub(crate) struct ByteGrid<T> {
    pub cells: T,
    pub stride: usize,
}

impl ByteGrid<&[u8]> {
    /// Returns the part of the grid whose north-west cell is `[x, y]`.
    #[inline]
    pub fn at(&self, [x, y]: [i64; 2]) -> Self {
        ByteGrid { cells: &self.cells[y as usize * self.stride + x as usize..], stride: self.stride }
    }
}

impl ByteGrid<&mut [u8]> {
    #[inline]
    pub fn at(&mut self, [x, y]: [i64; 2]) -> ByteGrid<&mut [u8]> {
        ByteGrid { cells: &mut self.cells[y as usize * self.stride + x as usize..], stride: self.stride }
    }
}

/// Kills the `cells` that lie under `walls`, in which a wall is a byte of ones.
#[inline(always)]
pub(super) fn clear_walls(cells: &mut [u8], walls: &[u8]) {
    cells.iter_mut().zip(walls).for_each(|(state, wall)| *state &= !wall);
}

/// Grows `items` until it has at least `length` items and the [`OVERHANG`], and returns all of it.
#[inline]
pub(super) fn with_room<T: Copy + Default>(items: &mut Vec<T>, length: usize) -> &mut [T] {
    if items.len() < length + OVERHANG {
        items.reserve_exact(length + OVERHANG - items.len());
        items.resize(length + OVERHANG, T::default());
    }
    items
}
