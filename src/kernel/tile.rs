//! A few steps of up to eight tiles, one in each lane.
//!
//! A tile is a word for each row. Its cells start at bit [`HALO`], which leaves room at both ends of the word for
//! those of its neighbours. With the rows of its neighbours above and below, it can then take that many steps alone.
//!
//! ```text
//!   0 1 2
//!   3 4 5      Directions. 4 is the tile itself.
//!   6 7 8
//! ```

use super::Kernel;
use super::isa::Task;
use super::slide::{Lines, Slide};
use super::vector::{LANES, Lanes, Vector};
use crate::model::grid::low_bits;

/// The most steps in a pass. Twice this is a multiple of the commonest periods.
pub(crate) const HALO: usize = 6;
/// The most columns and rows of a tile.
pub(crate) const WIDTH: usize = 64 - 2 * HALO;
pub(crate) const HEIGHT: usize = LANES * VECTORS;
/// Taller tiles spend less on their halos, and shorter ones sleep sooner.
const VECTORS: usize = 6;

/// The words of a tile's rows. Whatever lies beyond its own cells is zero.
pub(crate) type Rows = [Lanes; VECTORS];

/// A bit for each direction.
pub(crate) type Directions = u16;
pub(crate) const ITSELF: usize = 4;

/// The sides of a tile and of those before it, and which of its edges are walls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub width: u8,
    pub height: u8,
    pub west_width: u8,
    pub north_height: u8,
    pub walls: Directions,
}

impl Shape {
    pub const WHOLE: Self = Self {
        width: WIDTH as u8,
        height: HEIGHT as u8,
        west_width: WIDTH as u8,
        north_height: HEIGHT as u8,
        walls: 0,
    };
}

/// A tile, and those around it by their directions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub around: [u32; 9],
    pub shape: Shape,
}

#[inline(always)]
pub(crate) fn row(rows: &Rows, y: usize) -> u64 {
    rows[y / LANES].0[y % LANES]
}

/// Some steps of some tiles. No side of a tile is shorter than the steps.
pub(crate) struct Pass<'a> {
    pub sites: &'a [Site],
    pub from: &'a [Rows],
    /// In increasing order.
    pub tiles: &'a [u32],
    /// Starts with the first of `tiles`.
    pub to: &'a mut [Rows],
    pub steps: usize,
    pub odd: bool,
    /// Gets each tile that is not what `to` held, with the directions in which the difference could be felt in a pass.
    pub changes: &'a mut Vec<(u32, Directions)>,
}

impl Kernel {
    pub fn step_tiles(&self, pass: Pass) {
        self.isa.run((self, pass));
    }
}

impl Task for (&Kernel, Pass<'_>) {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (kernel, Pass { sites, from, tiles, to, steps, odd, changes }) = self;
        let routines = kernel.routines(Lines::Packed, odd);
        // A tile's row y is line 8 + y. Each step moves it one line back.
        let mut blocks = [[Lanes::default(); LANES]; VECTORS + 2];
        for batch in tiles.chunks(LANES) {
            let mut is_whole = true;
            for (lane, &tile) in batch.iter().enumerate() {
                gather::<V>(&sites[tile as usize], from, &mut blocks, lane);
                is_whole &= sites[tile as usize].shape == Shape::WHOLE;
            }
            for block in &mut blocks {
                transpose::<V>(block);
            }
            let lines = &mut blocks.as_flattened_mut()[LANES - steps..];
            let odd_ones = || {
                batch
                    .iter()
                    .map(|&tile| &sites[tile as usize])
                    .enumerate()
                    .filter(|(_, site)| site.shape != Shape::WHOLE)
            };
            if !is_whole {
                odd_ones().for_each(|(lane, site)| gather_short(site, from, steps, lines, lane));
            }
            for step in 0..steps {
                let halo = steps - step - 1;
                routines[step % 2].run(Slide::in_place(
                    Lanes::words_mut(lines),
                    0,
                    LANES,
                    HEIGHT + 2 * halo,
                    batch.len(),
                ));
                if !is_whole {
                    odd_ones().for_each(|(lane, site)| clear_beyond(site.shape, halo, lines, lane));
                }
            }
            let new = &mut lines.as_chunks_mut().0[..VECTORS];
            for block in &mut *new {
                transpose::<V>(block);
            }
            for (lane, &tile) in batch.iter().enumerate() {
                let (shape, to) = (sites[tile as usize].shape, &mut to[(tile - tiles[0]) as usize]);
                let (own, mut changed, mut anywhere) =
                    (V::splat(low_bits(shape.width.into()) << HALO), Rows::default(), V::splat(0));
                for at in 0..VECTORS {
                    let cells = new[at][lane].get::<V>().and(own);
                    changed[at].set(cells.xor(to[at].get()));
                    anywhere = anywhere.or(changed[at].get());
                    to[at].set(cells);
                }
                let columns = anywhere.any_lane();
                if columns != 0 {
                    changes.push((tile, reach(&changed, columns, shape, steps)));
                }
            }
        }
    }
}

#[inline(always)]
fn transpose<V: Vector>(block: &mut [Lanes; LANES]) {
    let mut vectors = [V::splat(0); LANES];
    for (vector, lanes) in vectors.iter_mut().zip(&*block) {
        *vector = lanes.get();
    }
    for (lanes, vector) in block.iter_mut().zip(V::transposed(vectors)) {
        lanes.set(vector);
    }
}

/// Fetches a tile and its halo, eight rows into one vector of each block, as if no tile were short.
#[inline(always)]
fn gather<V: Vector>(
    Site { around, shape }: &Site,
    from: &[Rows],
    blocks: &mut [[Lanes; LANES]; VECTORS + 2],
    lane: usize,
) {
    let (west_width, width) = (u32::from(shape.west_width), u32::from(shape.width));
    for (first, vectors, block) in [(0, VECTORS - 1..VECTORS, 0), (3, 0..VECTORS, 1), (6, 0..1, VECTORS + 1)] {
        let (west, middle, east) =
            (&from[around[first] as usize], &from[around[first + 1] as usize], &from[around[first + 2] as usize]);
        for (at, block) in vectors.zip(&mut blocks[block..]) {
            block[lane]
                .set(middle[at].get::<V>().or(west[at].get::<V>().shr(west_width)).or(east[at].get::<V>().shl(width)));
        }
    }
}

/// Fetches the rows above and below a tile, whatever its height and that of the one above. Its own start at `steps`.
fn gather_short(Site { around, shape }: &Site, from: &[Rows], steps: usize, lines: &mut [Lanes], lane: usize) {
    let word = |first: usize, y: usize| {
        let [west, middle, east] = [0, 1, 2].map(|x| row(&from[around[first + x] as usize], y));
        middle | west >> shape.west_width | east << shape.width
    };
    for y in 0..steps {
        lines[y].0[lane] = word(0, usize::from(shape.north_height) - steps + y);
        lines[steps + usize::from(shape.height) + y].0[lane] = word(6, y);
    }
}

/// Clears what was born in a tile's walls and, once no halo is left, all below its last row. Its rows start at `halo`.
#[inline(always)]
fn clear_beyond(shape: Shape, halo: usize, lines: &mut [Lanes], lane: usize) {
    let (has_wall, end) = (|direction: usize| shape.walls >> direction & 1 == 1, halo + usize::from(shape.height));
    let mut keep =
        |rows: std::ops::Range<usize>, bits: u64| lines[rows].iter_mut().for_each(|line| line.0[lane] &= bits);
    if halo == 0 {
        return keep(end..HEIGHT, 0);
    }
    keep(halo - usize::from(has_wall(1))..halo, 0);
    keep(end..end + usize::from(has_wall(7)), 0);
    if has_wall(3) || has_wall(5) {
        keep(
            0..end + halo,
            !(u64::from(has_wall(3)) << (HALO - 1) | u64::from(has_wall(5)) << (HALO + usize::from(shape.width))),
        );
    }
}

/// The directions in which some of a tile's cells, which occupy `columns`, could be felt within `steps`.
#[inline(always)]
pub(crate) fn reach(cells: &Rows, columns: u64, shape: Shape, steps: usize) -> Directions {
    let (mut north, mut south) = (0, 0);
    for y in 0..steps {
        north |= row(cells, y);
        south |= row(cells, usize::from(shape.height) - 1 - y);
    }
    let (west, east) = (low_bits(steps) << HALO, low_bits(steps) << (HALO + usize::from(shape.width) - steps));
    let across = |columns: u64| {
        u16::from(columns & west != 0) | u16::from(columns != 0) << 1 | u16::from(columns & east != 0) << 2
    };
    (across(north) | across(columns) << 3 | across(south) << 6) & !shape.walls
}
