//! A few steps of the tiles in one column of a torus, each in registers.
//!
//! A column is one word for each row. Its cells start at bit [`HALO`], and it has that many ghost rows at each end.
//! A tile and its halo make the same 64 x 64 block that Hashlife's base case steps.

use super::block::step_rows;
use super::logic::Logic;
use super::vector::{LANES, Lanes, Vector};
use super::{Kernel, Stepper};
use crate::model::grid::low_bits;

/// The steps in a pass: a multiple of the commonest periods, so that ash looks still.
pub(crate) const HALO: usize = 6;
pub(crate) const LONGEST_SIDE: usize = 64 - 2 * HALO;

/// Which rows of a block are a tile of some height, which are its first few, and which its last.
#[derive(Clone, Debug)]
pub(crate) struct RowMasks([[Lanes; 8]; 3]);

impl RowMasks {
    pub fn new(height: usize) -> Self {
        let mask = |rows: std::ops::Range<usize>| {
            std::array::from_fn(|vector| {
                Lanes(std::array::from_fn(|lane| if rows.contains(&(LANES * vector + lane)) { !0 } else { 0 }))
            })
        };
        Self([HALO..HALO + height, HALO..2 * HALO, height..HALO + height].map(mask))
    }
}

/// A tile that a pass has changed. Each flag says whether the change reaches into a neighbour's halo.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub tile: usize,
    /// West and east, then north and south.
    pub reaches: [[bool; 2]; 2],
}

pub(crate) struct ColumnPass<'a, T> {
    /// The column to the west, this one, and the one to the east.
    pub from: [&'a [u64]; 3],
    /// Of the first two.
    pub widths: [usize; 2],
    /// Each tile to step: its number, its first row and its masks.
    pub tiles: T,
    pub to: &'a mut [u64],
    pub changes: &'a mut Vec<Change>,
}

impl Kernel {
    /// About how many times more a cell costs in a tile than in a woven row: its halo is stepped too, and it must
    /// be fetched and put back.
    pub fn tile_overhead(&self) -> f64 {
        let [woven, elsewhere] = self.costs();
        (1.5 * elsewhere + 3.0) / woven
    }

    pub fn step_tiles<'a>(&self, pass: ColumnPass<'a, impl Iterator<Item = (usize, usize, &'a RowMasks)>>) {
        self.run(pass);
    }
}

impl<'a, T: Iterator<Item = (usize, usize, &'a RowMasks)>> Stepper for ColumnPass<'a, T> {
    #[inline(always)]
    fn step<V: Vector, L: Logic<V>>(self, mut logic: L) {
        let Self { from: [west, middle, east], widths: [west_width, width], tiles, to, changes } = self;
        let own_cells = V::splat(low_bits(width) << HALO);
        for (tile, top, RowMasks([own, first, last])) in tiles {
            let (west, middle, east) = (block(west, top), block(middle, top), block(east, top));
            let mut rows = [V::splat(0); 8];
            for (index, row) in rows.iter_mut().enumerate() {
                let sides = V::load(&west[index]).shr(west_width as u32).or(V::load(&east[index]).shl(width as u32));
                *row = V::load(&middle[index]).or(sides);
            }
            rows = transposed(rows);
            for _ in 0..HALO {
                step_rows(&mut logic, &mut rows);
            }
            rows = transposed(rows);
            let (mut anywhere, mut north, mut south) = (V::splat(0), V::splat(0), V::splat(0));
            for (index, to) in to[top..top + 64].as_chunks_mut().0.iter_mut().enumerate() {
                let (new, own) = (rows[index].and(own_cells), own[index].get::<V>());
                let changed = new.xor(V::load(&middle[index]));
                *to = own.select(new, V::load(to)).words();
                anywhere = anywhere.or(changed.and(own));
                north = north.or(changed.and(first[index].get()));
                south = south.or(changed.and(last[index].get()));
            }
            let columns = any_lane(anywhere) >> HALO;
            if columns != 0 {
                let across = [columns & low_bits(HALO) != 0, columns >> (width - HALO) != 0];
                changes.push(Change { tile, reaches: [across, [any_lane(north) != 0, any_lane(south) != 0]] });
            }
        }
    }
}

#[inline(always)]
fn block(column: &[u64], top: usize) -> &[[u64; LANES]; 8] {
    column[top..].as_chunks().0.first_chunk().expect("a column ends with a spare block")
}

#[inline(always)]
fn any_lane<V: Vector>(vector: V) -> u64 {
    let [a, b, c, d, e, f, g, h] = vector.words();
    a | b | c | d | e | f | g | h
}

/// Lane i of vector j becomes lane j of vector i: three perfect shuffles.
#[inline(always)]
fn transposed<V: Vector>(mut rows: [V; 8]) -> [V; 8] {
    for _ in 0..3 {
        let old = rows;
        for index in 0..4 {
            (rows[2 * index], rows[2 * index + 1]) = old[index].interleave(old[index + 4]);
        }
    }
    rows
}
