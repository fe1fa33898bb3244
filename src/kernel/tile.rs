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

/// With more gates than this, it pays to look for empty lines before every step, and not just the first.
const DEAR_GATES: usize = 52;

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

/// A bit for each vector of a tile: eight of its rows.
pub(crate) type Bands = u8;

/// Some of a tile's rows, and the directions in which they could be felt in a pass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stir {
    pub tile: u32,
    pub directions: Directions,
    /// Where they could be felt in the tile itself, and in those to its west and east.
    pub bands: Bands,
}

/// For the tiles to the north, beside, and to the south: the bands that feel a stir, if they do at all.
pub(crate) fn bands_felt(stir: Stir) -> [Bands; 3] {
    [1 << (VECTORS - 1), stir.bands, 1]
}

/// Some steps of some tiles. No side of a tile is shorter than the steps.
pub(crate) struct Pass<'a> {
    pub sites: &'a [Site],
    pub from: &'a [Rows],
    /// In increasing order, each with the bands that must be stepped. Others may be.
    pub tiles: &'a [(u32, Bands)],
    /// Starts with the first of `tiles`.
    pub to: &'a mut [Rows],
    pub steps: usize,
    pub odd: bool,
    /// Gets the rows of each tile that are not what `to` held.
    pub changes: &'a mut Vec<Stir>,
}

impl Kernel {
    pub fn step_tiles(&self, pass: Pass) {
        self.isa.run((self, pass));
    }
}

/// Tiles that are stepped together, each with the first band that is.
#[derive(Clone, Copy, Default)]
struct Batch {
    tiles: [(u32, u8); LANES],
    count: usize,
}

/// Eight rows of each of eight tiles, for each band and for the halos above and below.
type Blocks = [[Lanes; LANES]; VECTORS + 2];

impl Task for (&Kernel, Pass<'_>) {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (kernel, mut pass) = self;
        let mut blocks = Blocks::default();
        // Tiles wait for others with as many bands. Those left over in the end join any that have more.
        let (mut waiting, mut tiles, mut left_over) = ([Batch::default(); VECTORS + 1], pass.tiles.iter(), VECTORS);
        loop {
            let bands = match tiles.next() {
                Some(&(tile, bands)) => {
                    let is_whole = pass.sites[tile as usize].shape == Shape::WHOLE;
                    let (first, end) =
                        if is_whole { (bands.trailing_zeros(), bands.ilog2() + 1) } else { (0, VECTORS as u32) };
                    let batch = &mut waiting[(end - first) as usize];
                    (batch.tiles[batch.count], batch.count) = ((tile, first as u8), batch.count + 1);
                    Some((end - first) as usize).filter(|_| batch.count == LANES)
                }
                None if left_over == 0 => return,
                None => {
                    left_over -= 1;
                    fill_up(&mut waiting[..=left_over + 1]).then_some(left_over + 1)
                }
            };
            if let Some(bands) = bands {
                let count = std::mem::take(&mut waiting[bands].count);
                pass.step::<V>(&waiting[bands].tiles[..count], bands, kernel, &mut blocks);
            }
        }
    }
}

/// Fills the last batch from those with fewer bands. False if it has no tiles of its own.
#[inline(always)]
fn fill_up(batches: &mut [Batch]) -> bool {
    let (bands, Some((batch, lesser))) = (batches.len() - 1, batches.split_last_mut()) else { return false };
    for other in lesser.iter_mut().rev() {
        while (1..LANES).contains(&batch.count) && other.count > 0 {
            other.count -= 1;
            let (tile, first) = other.tiles[other.count];
            (batch.tiles[batch.count], batch.count) = ((tile, first.min((VECTORS - bands) as u8)), batch.count + 1);
        }
    }
    batch.count > 0
}

impl Pass<'_> {
    #[inline(always)]
    fn step<V: Vector>(&mut self, batch: &[(u32, u8)], bands: usize, kernel: &Kernel, blocks: &mut Blocks) {
        let (routines, is_dear) = (kernel.routines(Lines::Packed, self.odd), kernel.gates() > DEAR_GATES);
        let (&mut Self { sites, from, steps, .. }, blocks, mut is_whole) = (&mut *self, &mut blocks[..bands + 2], true);
        for (lane, &(tile, first)) in batch.iter().enumerate() {
            gather::<V>(&sites[tile as usize], first.into(), from, blocks, lane);
            is_whole &= sites[tile as usize].shape == Shape::WHOLE;
        }
        for block in &mut *blocks {
            transpose::<V>(block);
        }
        // The first row is now line `steps`. Each step moves it one line back.
        let lines = &mut blocks.as_flattened_mut()[LANES - steps..];
        let odd_ones = || {
            batch
                .iter()
                .map(|&(tile, _)| &sites[tile as usize])
                .enumerate()
                .filter(|(_, site)| site.shape != Shape::WHOLE)
        };
        if !is_whole {
            odd_ones().for_each(|(lane, site)| gather_short(site, from, steps, lines, lane));
        }
        // Empty lines at either end stay so, but for one more at each step.
        let (lanes, mut first, mut end) = (low_bits(batch.len()) as u8, 0, LANES * bands + 2 * steps);
        for step in 0..steps {
            if step == 0 || is_dear {
                (first, end) = without_empty_ends::<V>(lines, first, end, lanes);
            }
            let halo = steps - step - 1;
            (first, end) = (first.saturating_sub(2), end.min(LANES * bands + 2 * halo));
            let words = Lanes::words_mut(&mut lines[first..]);
            routines[step % 2].run(Slide::in_place(words, 0, LANES, end.saturating_sub(first), batch.len()));
            if !is_whole {
                odd_ones().for_each(|(lane, site)| clear_beyond(site.shape, halo, lines, lane));
            }
        }
        let new = &mut lines.as_chunks_mut().0[..bands];
        for block in &mut *new {
            transpose::<V>(block);
        }
        for (lane, &(tile, first)) in batch.iter().enumerate() {
            let (shape, to) = (sites[tile as usize].shape, &mut self.to[(tile - self.tiles[0].0) as usize]);
            let (own, mut anywhere, mut rows) = (V::splat(low_bits(shape.width.into()) << HALO), V::splat(0), 0);
            for (at, (to, block)) in to[first.into()..].iter_mut().zip(&*new).enumerate() {
                let cells = block[lane].get::<V>().and(own);
                let changed = cells.xor(to.get());
                (anywhere, rows) = (anywhere.or(changed), rows | u64::from(changed.lanes_in_use()) << (LANES * at));
                to.set(cells);
            }
            if rows != 0 {
                self.changes.push(Stir::new(
                    tile,
                    anywhere.any_lane(),
                    rows << (LANES * usize::from(first)),
                    shape,
                    steps,
                ));
            }
        }
    }
}

#[inline(always)]
fn without_empty_ends<V: Vector>(lines: &[Lanes], mut first: usize, mut end: usize, lanes: u8) -> (usize, usize) {
    while first < end && lines[first].get::<V>().lanes_in_use() & lanes == 0 {
        first += 1;
    }
    while first < end && lines[end - 1].get::<V>().lanes_in_use() & lanes == 0 {
        end -= 1;
    }
    (first, end)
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

/// Fetches some bands of a tile and one more at each end, each into one vector of a block, as if no tile were short.
#[inline(always)]
fn gather<V: Vector>(
    Site { around, shape }: &Site,
    first: usize,
    from: &[Rows],
    blocks: &mut [[Lanes; LANES]],
    lane: usize,
) {
    let (west_width, width) = (u32::from(shape.west_width), u32::from(shape.width));
    macro_rules! fetch {
        ($tiles:expr, $band:expr) => {{
            let ([west, middle, east], band): ([&Rows; 3], usize) = ($tiles, $band);
            middle[band].get::<V>().or(west[band].get::<V>().shr(west_width)).or(east[band].get::<V>().shl(width))
        }};
    }
    let (end, own) = (first + blocks.len() - 2, three_tiles(around, 3, from));
    let [above, bands @ .., below] = blocks else { return };
    above[lane].set(if first == 0 {
        fetch!(three_tiles(around, 0, from), VECTORS - 1)
    } else {
        fetch!(own, first - 1)
    });
    below[lane].set(if end == VECTORS { fetch!(three_tiles(around, 6, from), 0) } else { fetch!(own, end) });
    for (band, block) in (first..VECTORS).zip(bands) {
        block[lane].set(fetch!(own, band));
    }
}

#[inline(always)]
fn three_tiles<'a>(around: &[u32; 9], west: usize, from: &'a [Rows]) -> [&'a Rows; 3] {
    [&from[around[west] as usize], &from[around[west + 1] as usize], &from[around[west + 2] as usize]]
}

/// Fetches the rows above and below a tile, whatever its height and that of the one above. Its own start at `steps`.
fn gather_short(Site { around, shape }: &Site, from: &[Rows], steps: usize, lines: &mut [Lanes], lane: usize) {
    let word = |first: usize, y: usize| {
        let [west, middle, east] = three_tiles(around, first, from).map(|rows| row(rows, y));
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

impl Stir {
    /// Of some cells of a tile: `columns` has the bits of their words, and `rows` a bit for each of their rows.
    #[inline(always)]
    pub fn new(tile: u32, columns: u64, rows: u64, shape: Shape, steps: usize) -> Self {
        let edge = (1 << steps) - 1;
        let touches = |used: u64, side: u8| (used & edge != 0, used >> (usize::from(side) - steps) != 0);
        let ((west, east), (north, south)) = (touches(columns >> HALO, shape.width), touches(rows, shape.height));
        let across = u16::from(west) | 2 | u16::from(east) << 2;
        let directions = across * (u16::from(north) | 1 << 3 | u16::from(south) << 6);
        let [first, last] =
            [(rows.trailing_zeros() as usize).saturating_sub(steps), (rows.ilog2() as usize + steps).min(HEIGHT - 1)];
        Self { tile, directions: directions & !shape.walls, bands: (2 << (last / LANES)) - (1 << (first / LANES)) }
    }
}
