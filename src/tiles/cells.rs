//! Putting cells into tiles, and reading them.

use super::lattice::{Axis, Place};
use super::{State, TileSet, Tiles};
use crate::error::Result;
use crate::hash::digest;
use crate::kernel::census::Hash;
use crate::kernel::tile::{HALO, HEIGHT, Rows, row};
use crate::kernel::{Isa, LANES, Lanes, Task, Vector};
use crate::memory::Buffer;
use crate::model::grid::{BLOCK_SIDE, Grid, bits_of_row, low_bits};
use crate::model::profile::{Keys, Profile};
use std::ops::Range;

/// The population of one state of the tiles. Only those that have changed are counted again.
#[derive(Debug, Default)]
pub(super) struct Census {
    total: u64,
    of_tiles: Vec<u16>,
    changed: TileSet,
}

impl Census {
    pub fn resize(&mut self, tiles: usize) {
        self.of_tiles.resize(tiles, 0);
        self.changed.0.resize(tiles.div_ceil(64), 0);
    }

    #[inline]
    pub fn forget(&mut self, tile: u32) {
        self.changed.insert(tile);
    }

    /// Notes that all tiles are empty.
    pub fn clear(&mut self) {
        self.total = 0;
        self.of_tiles.fill(0);
    }
}

/// Brings the census up to date.
impl Task for &mut State {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Census { total, of_tiles, changed } = &mut self.census;
        for tile in changed.drain() {
            let mut counts = V::splat(0);
            for vector in &self.rows[tile as usize] {
                counts = counts.plus(vector.get::<V>().populations());
            }
            let count: u64 = counts.words().iter().sum();
            *total = *total + count - u64::from(std::mem::replace(&mut of_tiles[tile as usize], count as u16));
        }
    }
}

/// The bits that are set in any row.
#[inline]
pub(super) fn columns(rows: &Rows) -> u64 {
    rows.iter().flat_map(|vector| vector.0).fold(0, |any, word| any | word)
}

/// A bit for each row that has any, if there is room.
#[inline]
pub(super) fn rows(rows: &Rows) -> u64 {
    rows.iter().rev().fold(0, |used, vector| used << LANES | u64::from(vector.lanes_in_use()))
}

impl Tiles {
    /// Readies what counts cells, and what skips empty tiles by their counts.
    pub fn settle(&mut self, isa: Isa) {
        isa.run(&mut self.now);
    }

    pub fn population(&self) -> u64 {
        self.now.census.total
    }

    fn is_occupied(&self, tile: u32) -> bool {
        self.now.census.of_tiles[tile as usize] > 0
    }

    fn cells_of(&self, place: Place) -> [Range<i64>; 2] {
        [0, 1].map(|axis| self.lattice.axes[axis].cells(place[axis]))
    }

    /// The columns and rows of each tile that has live cells.
    pub fn occupied(&self) -> impl Iterator<Item = [Range<i64>; 2]> {
        (0..self.sites.len()).filter(|&tile| self.is_occupied(tile as u32)).map(|tile| self.cells_of(self.places[tile]))
    }

    /// Visits the rows of each tile that has live cells, with its north-west cell.
    pub fn for_each_tile(&self, mut visit: impl FnMut([i64; 2], &[u64]) -> Result<()>) -> Result<()> {
        (0..self.sites.len()).filter(|&tile| self.is_occupied(tile as u32)).try_for_each(|tile| {
            let ([across, down], mut rows) = (self.cells_of(self.places[tile]), [0; BLOCK_SIDE]);
            let (corner, own, rows) = ([across.start, down.start], low_bits(across.count()), &mut rows[..down.count()]);
            rows.iter_mut().enumerate().for_each(|(y, word)| *word = row(&self.now.rows[tile], y) >> HALO & own);
            visit(corner, rows)
        })
    }

    /// The columns and rows between the outermost live cells. Only the outermost tiles are looked at.
    pub fn bounds(&self) -> Option<[Range<i64>; 2]> {
        let span = |axis: usize| {
            let used = |(&line, tiles): (&i64, &Vec<u32>)| {
                let occupied =
                    tiles.iter().filter(|&&tile| self.is_occupied(tile)).map(|&tile| &self.now.rows[tile as usize]);
                let bits = |own: &Rows| if axis == 0 { columns(own) >> HALO } else { rows(own) };
                occupied
                    .map(bits)
                    .reduce(|any, bits| any | bits)
                    .map(|bits| (self.lattice.axes[axis].cells(line).start, bits))
            };
            let ((first, low), (last, high)) =
                (self.lines[axis].iter().find_map(used)?, self.lines[axis].iter().rev().find_map(used)?);
            Some(first + i64::from(low.trailing_zeros())..last + i64::from(high.ilog2()) + 1)
        };
        Some([span(0)?, span(1)?])
    }

    /// The tiles that some rows of 64 cells overlap: each one's place, how far east of the rows it starts, the bits
    /// of its own words that are cells, and which of its rows and of theirs are shared.
    fn overlaps(
        &self,
        [x, y]: [i64; 2],
        rows: usize,
    ) -> impl Iterator<Item = (Place, i64, u64, Range<usize>, usize)> + use<> {
        let ([across, down], bottom) = (self.lattice.axes, y + rows as i64);
        (down.tile_of(y)..=down.tile_of(bottom - 1)).flat_map(move |tile_y| {
            let own = down.cells(tile_y);
            let (first, end) = (own.start.max(y), own.end.min(bottom));
            (across.tile_of(x)..=across.tile_of(x + 63)).filter(move |_| first < end).map(move |tile_x| {
                let (columns, shared) =
                    (across.cells(tile_x), (first - own.start) as usize..(end - own.start) as usize);
                (
                    [tile_x, tile_y],
                    columns.start - HALO as i64 - x,
                    low_bits(columns.count()) << HALO,
                    shared,
                    (first - y) as usize,
                )
            })
        })
    }

    /// Brings to life the cells of some rows that start at `corner`. None may lie outside a finite grid.
    pub fn paste(&mut self, corner: [i64; 2], rows: &[u64]) -> Result<()> {
        self.run.0 = 0;
        for (place, offset, own, shared, first) in self.overlaps(corner, rows.len()) {
            let words = || rows[first..][..shared.len()].iter().map(|&word| shifted(word, -offset) & own);
            if words().fold(0, |any, word| any | word) != 0 {
                let tile = self.ids.get(&place).copied().map_or_else(|| self.make(place), Ok)?;
                let to = &mut self.now.rows[tile as usize];
                shared.clone().zip(words()).for_each(|(y, word)| to[y / LANES].0[y % LANES] |= word);
                self.now.census.forget(tile);
            }
        }
        Ok(())
    }

    /// The same for a bitmap whose north-west cell is at `corner`, into tiles that have no cells yet.
    pub fn paste_grid(&mut self, grid: &Grid, corner: [i64; 2]) -> Result<()> {
        let ([across, down], stride) = (self.lattice.axes, grid.stride());
        let span =
            |axis: Axis, at: usize| axis.tile_of(corner[at])..=axis.tile_of(corner[at] + grid.sides()[at] as i64 - 1);
        let columns =
            span(across, 0).map(|x| (x, across.cells(x).start - corner[0], low_bits(across.cells(x).count())));
        let (columns, budget) = (Buffer::collect(columns, self.claim.budget())?, self.claim.budget());
        let rows_of = |tile_y: i64| {
            let own = down.cells(tile_y);
            let [first, end] = [own.start, own.end].map(|y| (y - corner[1]).clamp(0, grid.height() as i64) as usize);
            ((corner[1] - own.start).max(0) as usize, grid.words()[first * stride..end * stride].chunks_exact(stride))
        };
        let (mut places, mut used) = (Buffer::new(budget), Buffer::filled(stride, 0, budget)?);
        for tile_y in span(down, 1) {
            used.fill(0);
            rows_of(tile_y).1.for_each(|row| used.iter_mut().zip(row).for_each(|(used, word)| *used |= word));
            let mut occupied = columns.iter().filter(|&&(_, x, own)| bits_of_row(&used, x) & own != 0);
            occupied.try_for_each(|column| places.push((column, tile_y)))?;
        }
        self.reserve(places.len())?;
        // That is much quicker than page by page.
        [&mut self.now, &mut self.before].into_iter().for_each(|state| state.rows.make_present(places.len()));
        for &(&(tile_x, x, own), tile_y) in places.iter() {
            let (tile, (skipped, rows)) = (self.make([tile_x, tile_y])?, rows_of(tile_y));
            let words = &mut Lanes::words_mut(&mut self.now.rows[tile as usize])[skipped..];
            words.iter_mut().zip(rows).for_each(|(word, row)| *word = (bits_of_row(row, x) & own) << HALO);
            self.now.census.forget(tile);
        }
        Ok(())
    }

    /// Some rows of 64 cells that start at `corner`.
    pub fn read<const ROWS: usize>(&self, corner: [i64; 2]) -> [u64; ROWS] {
        let mut rows = [0; ROWS];
        for (place, offset, _, shared, first) in self.overlaps(corner, ROWS) {
            if let Some(&tile) = self.ids.get(&place) {
                let from = &self.now.rows[tile as usize];
                rows[first..].iter_mut().zip(shared).for_each(|(word, y)| *word |= shifted(row(from, y), offset));
            }
        }
        rows
    }

    /// The small rectangle whose north-west cell is at `corner`.
    pub fn excerpt(&self, [left, top]: [i64; 2], mut grid: Grid) -> Grid {
        let stride = grid.stride();
        for (y, rows) in (top..).step_by(BLOCK_SIDE).zip(grid.words_mut().chunks_mut(BLOCK_SIDE * stride)) {
            for column in 0..stride {
                let block = self.read::<BLOCK_SIDE>([left + 64 * column as i64, y]);
                rows[column..].iter_mut().step_by(stride).zip(block).for_each(|(word, cells)| *word = cells);
            }
        }
        grid.clear_padding();
        grid
    }

    /// Draws the cells on an empty bitmap that holds them all, and whose north-west cell is at `corner`.
    pub fn paint(&self, grid: &mut Grid, corner: [i64; 2]) {
        for (tile, rows) in self.now.rows.iter().enumerate().filter(|&(tile, _)| self.is_occupied(tile as u32)) {
            let [across, down] = self.cells_of(self.places[tile]);
            let cells = (0..(down.end - down.start) as usize).map(|y| row(rows, y) >> HALO);
            grid.flip_rows([across.start - corner[0], down.start - corner[1]], cells);
        }
    }

    pub fn keys(&self, isa: Isa) -> Keys {
        let (in_place, rows) = isa.run(self);
        let width = self.bounds().filter(|_| self.lattice.height() == 0).map(|[across, _]| across.end - across.start);
        let key = |mut rows: Buffer<_>| digest((Profile::new(&mut rows, self.lattice.height()).key, width));
        Keys { in_place, anywhere: rows.map(key) }
    }
}

/// Hashes the cells, and counts those of each row that has any, if there is room.
impl Task for &Tiles {
    type Output = (u64, Option<Buffer<(i64, u64)>>);

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let (mut all, mut rows) = (0u64, Some(Buffer::new(self.claim.budget())));
        for (&line, tiles) in &self.lines[1] {
            let mut counts = Rows::default();
            for &tile in tiles.iter().filter(|&&tile| self.is_occupied(tile)) {
                let mut hash = Hash::<V>::new();
                for (counts, vector) in counts.iter_mut().zip(&self.now.rows[tile as usize]) {
                    counts.set(counts.get::<V>().plus(vector.get::<V>().populations()));
                    hash.add(vector.get());
                }
                all = all.wrapping_add(digest((self.places[tile as usize], hash.finish())));
            }
            let counts = self.lattice.axes[1].cells(line).zip(counts.iter().flat_map(|vector| vector.0));
            match rows.as_mut().map(|rows| rows.room_for(HEIGHT)) {
                Some(Ok(rows)) => rows.extend(counts.filter(|&(_, count)| count > 0)),
                _ => rows = None,
            }
        }
        (all, rows)
    }
}

/// Cells moved so many places east.
#[inline]
fn shifted(cells: u64, places: i64) -> u64 {
    cells.unbounded_shl(places.clamp(0, 64) as u32).unbounded_shr((-places).clamp(0, 64) as u32)
}
