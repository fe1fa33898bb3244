//! Describes where the layers of some cells lie in memory, in one form that suits every engine.

use crate::kernel::scan::shared;
use crate::kernel::vector::{LANES, Vector, shared_vectors};
use std::cell::Cell;

/// The layers of some cells, laid out so that each neighbour of a word is a fixed distance from it. Every engine has
/// such a layout. Distances are in words.
///
/// A step writes each word of new cells `source` words before the old word's north-west neighbour. If `source` is 0,
/// the cells are stepped in place, and move north-west by the range.
#[derive(Clone, Copy)]
pub(crate) struct StridedLayers<'a> {
    pub words: &'a [Cell<u64>],
    /// The distance from one layer to the next.
    pub layer_pitch: usize,
    /// Where the old cells start in each layer.
    pub source: usize,
    /// The number of words of new cells in each layer. It is a whole number of vectors.
    pub length: usize,
    /// The distance to the next cell east, or 0 if that is the next bit of the same word.
    pub across: usize,
    /// The distance to the next cell south.
    pub down: usize,
}

/// A vector in memory that may be both read and written.
pub(super) type SharedVector = Cell<[u64; LANES]>;

#[inline(always)]
pub(super) fn read<V: Vector>(vector: &SharedVector) -> V {
    V::load(&vector.get())
}

impl<'a> StridedLayers<'a> {
    /// Describes `count` lines of [packed](crate::kernel::scan::LineLayout::Packed) words, to be stepped in place. Each
    /// line is a vector, and the layers are `layer_lines` vectors apart.
    #[inline(always)]
    pub(in crate::kernel) fn of_packed_lines(words: &'a mut [u64], layer_lines: usize, count: usize) -> Self {
        Self {
            words: shared(words),
            layer_pitch: LANES * layer_lines,
            source: 0,
            length: LANES * count,
            across: 0,
            down: LANES,
        }
    }

    /// Returns the number of vectors of old cells that a step reads in each layer, at a range of 1.
    #[inline(always)]
    pub(in crate::kernel) fn vectors_read(&self) -> usize {
        (self.length + 2 * (self.across + self.down)).div_ceil(LANES)
    }

    /// Returns all the vectors of old cells that a step reads in `layer`, at a range of 1.
    #[inline(always)]
    pub(super) fn all_old(&self, layer: usize) -> &'a [SharedVector] {
        &shared_vectors(&self.words[layer * self.layer_pitch + self.source..])[..self.vectors_read()]
    }

    /// Returns the vectors that the new cells of `layer` are written to.
    #[inline(always)]
    pub(super) fn next(&self, layer: usize) -> &'a [SharedVector] {
        &shared_vectors(&self.words[layer * self.layer_pitch..])[..self.length / LANES]
    }

    /// Returns the old values of the cells that [`Self::next`] receives, under a rule of some `range`.
    #[inline(always)]
    pub(super) fn old(&self, layer: usize, range: usize) -> &'a [SharedVector] {
        let first = layer * self.layer_pitch + self.source + range * (self.across + self.down);
        &shared_vectors(&self.words[first..])[..self.length / LANES]
    }

    /// Returns the cells that lie `east` and `south` of vector `at` of [`Self::old`].
    #[inline(always)]
    pub(super) fn neighbour<V: Vector>(&self, layer: usize, range: usize, at: usize, [east, south]: [i8; 2]) -> V {
        let [x, y] = [east, south].map(|offset| range.wrapping_add_signed(offset.into()));
        let first = layer * self.layer_pitch + self.source + LANES * at + x * self.across + y * self.down;
        let cells: V = read(&shared_vectors(&self.words[first..first + LANES])[0]);
        if self.across > 0 { cells } else { cells.shr(east.max(0) as u32).shl((-east).max(0) as u32) }
    }
}
