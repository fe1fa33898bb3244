//! The cells of all the tiles at one generation, with a running count of them.

use crate::base::memory::{Budget, BudgetVec};
use crate::kernel::tile::{TilePart, TileRows};
use crate::kernel::{SimdTask, Vector};
use crate::model::bitmap::set_bits;

/// The cells of all the tiles at one generation.
#[derive(Debug)]
pub(super) struct Generation {
    /// The slots of each tile, in order of id.
    pub rows: BudgetVec<TileRows>,
    pub bit_counts: BitCounts,
    /// The part of each tile that is not empty. This is kept only if the rule has a birth range.
    pub used: Vec<TilePart>,
}

impl Generation {
    pub fn new(budget: &Budget) -> Self {
        Self { rows: BudgetVec::new(budget), bit_counts: BitCounts::default(), used: Vec::new() }
    }

    #[inline]
    pub fn is_empty(&self, tile: usize, slots: usize) -> bool {
        let words = self.rows[tile * slots..][..slots].as_flattened().iter().flat_map(|vector| vector.0);
        // With no early way out, the loop is vectorised.
        words.fold(0, |any, word| any | word) == 0
    }
}

/// A set of tiles, with a bit for each id.
#[derive(Debug, Default)]
pub(super) struct TileSet(pub Vec<u64>);

impl TileSet {
    #[inline]
    pub fn insert(&mut self, tile: u32) {
        self.0[tile as usize / 64] |= 1 << (tile % 64);
    }

    /// Removes the tiles from the set, and returns them in increasing order.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = u32> {
        let words = self.0.iter_mut().enumerate().filter(|(_, bits)| **bits != 0);
        words.flat_map(|(word, bits)| set_bits(std::mem::take(bits)).map(move |bit| (64 * word + bit) as u32))
    }
}

/// The number of set bits in one generation, which under two states is its population. Only the tiles that have changed
/// are counted again.
#[derive(Debug, Default)]
pub(super) struct BitCounts {
    pub total: u64,
    pub of_tiles: Vec<u16>,
    /// The tiles whose counts are out of date.
    changed: TileSet,
}

impl BitCounts {
    pub fn resize(&mut self, tiles: usize) {
        self.of_tiles.resize(tiles, 0);
        self.changed.0.resize(tiles.div_ceil(64), 0);
    }

    /// Records that `tile` must be counted again.
    #[inline]
    pub fn mark_stale(&mut self, tile: u32) {
        self.changed.insert(tile);
    }

    /// Records that all tiles are empty.
    pub fn clear(&mut self) {
        self.total = 0;
        self.of_tiles.fill(0);
    }
}

/// The task of bringing a generation's counts up to date, given the number of slots in a tile.
impl SimdTask for (&mut Generation, usize) {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (Generation { rows, bit_counts: BitCounts { total, of_tiles, changed }, .. }, slots) = self;
        for tile in changed.drain() {
            let mut counts = V::splat(0);
            for vector in rows[tile as usize * slots..][..slots].as_flattened() {
                counts = counts.plus(vector.get::<V>().populations());
            }
            let count: u64 = counts.words().iter().sum();
            *total = *total + count - u64::from(std::mem::replace(&mut of_tiles[tile as usize], count as u16));
        }
    }
}
