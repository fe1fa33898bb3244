//! Puts cells into the tiles, and reads them out. Most of the readers skip empty tiles by their counts, so they need
//! [`Tiles::prepare_to_read`] to have been called since the cells last changed.

use super::bytes;
use super::lattice::{Axis, part_of};
use super::store::Tiles;
use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::base::memory::BudgetVec;
use crate::kernel::counts::{VectorHash, count_states};
use crate::kernel::tile::{HALO, HEIGHT, TilePart, TileRows, row};
use crate::kernel::{LANES, Lanes, SimdTask, Vector};
use crate::model::bitmap::{BLOCK_SIDE, Bitmap, bits_of_row, low_bits, set_bits};
use crate::model::rect::Spans;
use crate::model::rect64::Rect64;
use crate::model::signature::{PatternHashes, Projection};
use std::borrow::Cow;
use std::ops::Range;

/// The task of finding the columns and rows that have a live cell in any of some tiles of bits.
struct FindUsed<'a, I> {
    rows: &'a [TileRows],
    slots: usize,
    tiles: I,
}

impl<I: Iterator<Item = u32>> SimdTask for FindUsed<'_, I> {
    type Output = TilePart;

    #[inline(always)]
    fn run<V: Vector>(self) -> TilePart {
        let mut any = [V::splat(0); HEIGHT / LANES];
        for tile in self.tiles {
            for layer in &self.rows[tile as usize * self.slots..][..self.slots] {
                for (any, vector) in any.iter_mut().zip(layer) {
                    *any = any.or(vector.get());
                }
            }
        }
        let (mut columns, mut rows) = (V::splat(0), 0);
        for &vector in any.iter().rev() {
            (columns, rows) = (columns.or(vector), rows << LANES | u64::from(vector.lanes_in_use()));
        }
        TilePart { columns: columns.words().iter().fold(0, |any, word| any | word), rows }
    }
}

impl Tiles {
    /// Brings the tiles' counts up to date, which makes the cells ready to be read.
    pub fn prepare_to_read(&mut self) {
        self.isa.run((&mut self.now, self.slots));
    }

    /// Returns whether a tile is just one bitmap, as under a two-state circuit.
    pub fn is_one_bitmap(&self) -> bool {
        self.slots == 1
    }

    pub fn layers(&self) -> usize {
        self.coding.layers()
    }

    /// Returns the number of cells in state 1, in state 2, and so on.
    pub fn populations(&self) -> Vec<u64> {
        let occupied = self.occupied_tiles().map(|tile| self.cells(tile));
        if self.coding.states == 2 {
            return vec![self.now.bit_counts.total];
        }
        if !self.has_bytes {
            let rows = |own: &[TileRows], layer: usize| std::array::from_fn::<_, HEIGHT, _>(|y| row(&own[layer], y));
            return count_states(occupied, rows, self.coding, self.isa);
        }
        // Adjacent cells go to different counters, so that a run of one state does not wait on a single counter.
        let mut counts = [[0u64; 256]; 4];
        for states in occupied
            .flat_map(|own| bytes::byte_grid(own).cells.as_chunks::<32>().0)
            .filter(|states| **states != [0; 32])
        {
            states.iter().enumerate().for_each(|(at, &state)| counts[at % 4][usize::from(state)] += 1);
        }
        (1..self.coding.states).map(|state| counts.iter().map(|counts| counts[state]).sum()).collect()
    }

    /// Returns the slots of `tile`.
    #[inline]
    fn cells(&self, tile: u32) -> &[TileRows] {
        &self.now.rows[tile as usize * self.slots..][..self.slots]
    }

    /// Returns one `layer` of `tile` as bits. Only the `wanted` rows are sure to be filled in.
    #[inline]
    fn layer_bits(&self, tile: u32, layer: usize, wanted: Range<usize>) -> Cow<'_, TileRows> {
        if !self.has_bytes {
            return Cow::Borrowed(&self.cells(tile)[layer]);
        }
        let (byte_grid, mut rows) = (bytes::byte_grid(self.cells(tile)), TileRows::default());
        for y in wanted {
            Lanes::words_mut(&mut rows)[y] =
                self.coding.encode(layer, &byte_grid.cells[y * byte_grid.stride..][..byte_grid.stride]) << HALO;
        }
        Cow::Owned(rows)
    }

    /// Returns the columns and rows that have a live cell in any of `tiles`. For tiles of bytes, it is their hull.
    pub(super) fn used(&self, tiles: impl IntoIterator<Item = u32>) -> TilePart {
        if !self.has_bytes {
            return self.isa.run(FindUsed { rows: &self.now.rows, slots: self.slots, tiles: tiles.into_iter() });
        }
        let used = tiles.into_iter().filter_map(|tile| bytes::occupied_in_tile(self.cells(tile)));
        used.reduce(Rect64::union).map_or_else(TilePart::default, |used| part_of(Rect64::default(), used))
    }

    /// Returns the part of a tile of bytes that has live cells. They must all lie in `area`, which is measured from the
    /// tile's north-west cell.
    pub(super) fn used_within(&self, tile: u32, area: Rect64) -> TilePart {
        let used = bytes::occupied(bytes::byte_grid(self.cells(tile)).at(area.start), area.sides());
        used.map_or_else(TilePart::default, |used| part_of(Rect64::default(), used.moved(area.start)))
    }

    fn is_occupied(&self, tile: u32) -> bool {
        self.now.bit_counts.of_tiles[tile as usize] > 0
    }

    fn occupied_tiles(&self) -> impl Iterator<Item = u32> {
        (0..self.infos.len() as u32).filter(|&tile| self.is_occupied(tile))
    }

    /// Returns the columns and rows of each tile that has live cells.
    pub fn occupied(&self) -> impl Iterator<Item = Spans> {
        self.occupied_tiles().map(|tile| self.area(tile).spans())
    }

    /// Calls `visit` for each tile that has live cells, with its north-west cell and its rows in `layer`.
    pub fn for_each_tile(&self, layer: usize, mut visit: impl FnMut([i64; 2], &[u64]) -> Result<()>) -> Result<()> {
        self.occupied_tiles().try_for_each(|tile| {
            let (area, from) = (self.area(tile), &self.layer_bits(tile, layer, 0..HEIGHT));
            visit(area.start, &std::array::from_fn::<_, HEIGHT, _>(|y| row(from, y) >> HALO)[..area.sides()[1]])
        })
    }

    /// Returns the columns and rows between the outermost live cells. Only the outermost tiles are looked at.
    pub fn bounds(&self) -> Option<Spans> {
        let span = |axis: usize| {
            let used = |(&line, tiles): (&i64, &Vec<u32>)| {
                let mut occupied = tiles.iter().copied().filter(|&tile| self.is_occupied(tile)).peekable();
                occupied.peek()?;
                let used = self.used(occupied);
                Some((self.lattice.axes[axis].cells(line).start, [used.columns >> HALO, used.rows][axis]))
            };
            let ((first, low), (last, high)) =
                (self.lines[axis].iter().find_map(used)?, self.lines[axis].iter().rev().find_map(used)?);
            Some(first + i64::from(low.trailing_zeros())..last + i64::from(high.ilog2()) + 1)
        };
        Some([span(0)?, span(1)?])
    }

    /// Adds the live cells of `rows` to `layer`, with the first at `corner`. None may lie outside a finite grid.
    pub fn paste(&mut self, layer: usize, corner: [i64; 2], rows: &[u64]) -> Result<()> {
        let (lattice, mut outcome) = (self.lattice, Ok(()));
        self.streak.steps = 0;
        lattice.for_each_overlap(Rect64::new(corner, [64, rows.len()]), |place, own, overlap| {
            let (wanted, east) = (part_of(own, overlap).columns, corner[0] - own.start[0] + HALO as i64);
            let [_, shared] = overlap.relative_to(corner).spans();
            let words =
                || rows[shared.start as usize..shared.end as usize].iter().map(|&word| shifted(word, east) & wanted);
            if outcome.is_ok() && words().fold(0, |any, word| any | word) != 0 {
                outcome = self.tile_at(place).map(|tile| {
                    let to = &mut self.now.rows[tile as usize * self.slots..][..self.slots];
                    let rows = ((overlap.start[1] - own.start[1]) as usize..).zip(words());
                    if self.has_bytes {
                        let (to, [_, value]) = (bytes::byte_grid_mut(to), self.coding.mask_and_value(layer));
                        rows.for_each(|(y, word)| {
                            set_bits(word >> HALO).for_each(|x| to.cells[y * to.stride + x] |= value)
                        });
                    } else {
                        rows.for_each(|(y, word)| Lanes::words_mut(&mut to[layer])[y] |= word);
                    }
                    self.now.bit_counts.mark_stale(tile);
                });
            }
        });
        outcome
    }

    /// Adds the live cells of `bitmap`, with its north-west cell at `corner`. There must be no cells yet, and each tile
    /// must be just one bitmap.
    pub fn paste_bitmap(&mut self, bitmap: &Bitmap, corner: [i64; 2]) -> Result<()> {
        let ([across, down], stride) = (self.lattice.axes, bitmap.stride());
        let span =
            |axis: Axis, at: usize| axis.tile_of(corner[at])..=axis.tile_of(corner[at] + bitmap.sides()[at] as i64 - 1);
        let columns =
            span(across, 0).map(|x| (x, across.cells(x).start - corner[0], low_bits(across.cells(x).count())));
        let (columns, budget) = (BudgetVec::collect(columns, self.claim.budget())?, self.claim.budget());
        let rows_of = |tile_y: i64| {
            let own = down.cells(tile_y);
            let [first, end] = [own.start, own.end].map(|y| (y - corner[1]).clamp(0, bitmap.height() as i64) as usize);
            ((corner[1] - own.start).max(0) as usize, bitmap.words()[first * stride..end * stride].chunks_exact(stride))
        };
        let (mut places, mut used) = (BudgetVec::new(budget), BudgetVec::filled(stride, 0, budget)?);
        for tile_y in span(down, 1) {
            used.fill(0);
            rows_of(tile_y).1.for_each(|row| used.iter_mut().zip(row).for_each(|(used, word)| *used |= word));
            let mut occupied = columns.iter().filter(|&&(_, x, own)| bits_of_row(&used, x) & own != 0);
            occupied.try_for_each(|column| places.push((column, tile_y)))?;
        }
        self.reserve(places.len())?;
        // Asking the system for all the pages at once is much quicker than faulting them in one by one.
        [&mut self.now, &mut self.before].into_iter().for_each(|generation| generation.rows.prefault(places.len()));
        for &(&(tile_x, x, own), tile_y) in places.iter() {
            let (tile, (skipped, rows)) = (self.make([tile_x, tile_y])?, rows_of(tile_y));
            let words = &mut Lanes::words_mut(&mut self.now.rows[tile as usize])[skipped..];
            words.iter_mut().zip(rows).for_each(|(word, row)| *word = (bits_of_row(row, x) & own) << HALO);
            self.now.bit_counts.mark_stale(tile);
        }
        Ok(())
    }

    /// Returns `ROWS` rows of 64 cells of `layer`, starting at `corner`.
    pub fn read<const ROWS: usize>(&self, layer: usize, corner: [i64; 2]) -> [u64; ROWS] {
        let mut rows = [0; ROWS];
        self.lattice.for_each_overlap(Rect64::new(corner, [64, ROWS]), |place, own, overlap| {
            let Some(&tile) = self.ids.get(&place) else { return };
            let shared = (overlap.start[1] - own.start[1]) as usize..(overlap.end[1] - own.start[1]) as usize;
            let (east, from) = (own.start[0] - HALO as i64 - corner[0], self.layer_bits(tile, layer, shared.clone()));
            let to = rows[(overlap.start[1] - corner[1]) as usize..].iter_mut();
            to.zip(shared).for_each(|(word, y)| *word |= shifted(row(&from, y), east));
        });
        rows
    }

    /// Fills a small `bitmap` from the rectangle of `layer` whose north-west cell is at `[left, top]`.
    pub fn excerpt(&self, layer: usize, [left, top]: [i64; 2], bitmap: &mut Bitmap) {
        let stride = bitmap.stride();
        for (y, rows) in (top..).step_by(BLOCK_SIDE).zip(bitmap.words_mut().chunks_mut(BLOCK_SIDE * stride)) {
            for column in 0..stride {
                let block = self.read::<BLOCK_SIDE>(layer, [left + 64 * column as i64, y]);
                rows[column..].iter_mut().step_by(stride).zip(block).for_each(|(word, cells)| *word = cells);
            }
        }
        bitmap.clear_padding();
    }

    /// Draws `layer` on `bitmap`, whose north-west cell is at `corner`. The grid must be empty, and cover all the
    /// cells.
    pub fn paint(&self, layer: usize, bitmap: &mut Bitmap, corner: [i64; 2]) {
        for (area, rows) in self.occupied_tiles().map(|tile| (self.area(tile), self.layer_bits(tile, layer, 0..HEIGHT)))
        {
            bitmap.xor_rows(area.relative_to(corner).start, (0..area.sides()[1]).map(|y| row(&rows, y) >> HALO));
        }
    }

    /// Returns the hashes by which the cycle finder recognises the present cells.
    pub fn hashes(&self) -> PatternHashes {
        let (exact, rows) = self.isa.run(self);
        let width =
            self.bounds().filter(|_| self.lattice.axes[0].is_endless()).map(|[across, _]| across.end - across.start);
        let height = self.lattice.topology.sides()[1].unwrap_or(0);
        let key = |mut rows: BudgetVec<_>| hash_of((Projection::new(&mut rows, height).key, width));
        PatternHashes { exact, shift_invariant: rows.map(key) }
    }
}

/// The task of hashing the cells and, if memory allows, of listing the population of each row that is not empty.
impl SimdTask for &Tiles {
    type Output = (u64, Option<BudgetVec<(i64, u64)>>);

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let (mut all, mut rows) = (0u64, Some(BudgetVec::new(self.claim.budget())));
        let mut counts = vec![TileRows::default(); self.slots];
        for (&line, tiles) in &self.lines[1] {
            counts.fill(TileRows::default());
            for &tile in tiles.iter().filter(|&&tile| self.is_occupied(tile)) {
                let mut hash = VectorHash::<V>::new();
                for (slot, counts) in self.cells(tile).iter().zip(&mut counts) {
                    for (counts, vector) in counts.iter_mut().zip(slot) {
                        counts.set(counts.get::<V>().plus(vector.get::<V>().populations()));
                        hash.add(vector.get());
                    }
                }
                all = all.wrapping_add(hash_of((self.places[tile as usize], hash.finish())));
            }
            // A row of bits has one word in each slot. A row of bytes has several adjacent words.
            let (words, [row, word]) = (
                Lanes::words_mut(counts.as_flattened_mut()),
                if self.has_bytes { [bytes::ROW_WORDS, 1] } else { [1, HEIGHT] },
            );
            let count = |y: usize| (0..self.slots).map(|at| words[y * row + at * word]).sum::<u64>();
            let counts = self.lattice.axes[1].cells(line).zip((0..HEIGHT).map(count));
            match rows.as_mut().map(|rows| rows.reserve(HEIGHT)) {
                Some(Ok(rows)) => rows.extend(counts.filter(|&(_, count)| count > 0)),
                _ => rows = None,
            }
        }
        (all, rows)
    }
}

/// Returns `cells` moved east by `places`, or west if that is negative.
#[inline]
fn shifted(cells: u64, places: i64) -> u64 {
    cells.unbounded_shl(places.clamp(0, 64) as u32).unbounded_shr((-places).clamp(0, 64) as u32)
}
