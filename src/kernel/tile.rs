//! A few steps of up to eight tiles, one in each lane.
//!
//! A tile is a word for each row of each layer. Its cells start at bit [`HALO`], which leaves room at both ends of the word for
//! those of its neighbours. With the rows of its neighbours above and below, it can then go on alone until
//! what lies beyond those could reach it.
//!
//! ```text
//!   0 1 2
//!   3 4 5      Directions. 4 is the tile itself.
//!   6 7 8
//! ```

use super::isa::Task;
use super::slide::{Lines, Slide};
use super::vector::{LANES, Lanes, Vector};
use super::{Field, Kernel};
use crate::model::grid::low_bits;

/// The farthest that a pass reaches, and so the most steps in it. Twice this is a multiple of the commonest periods.
pub(crate) const HALO: usize = 6;
/// The most columns and rows of a tile.
pub(crate) const WIDTH: usize = 64 - 2 * HALO;
pub(crate) const HEIGHT: usize = LANES * VECTORS;
/// Taller tiles spend less on their halos, and shorter ones sleep sooner.
const VECTORS: usize = 6;

/// With more gates than this, it pays to look for empty lines before every step, and not just the first.
const DEAR_GATES: usize = 52;

/// The words of a tile's rows in one layer. Whatever lies beyond its own cells is zero.
pub(crate) type Rows = [Lanes; VECTORS];

/// The same with a halo all around it.
pub(crate) type Surroundings = [u64; HEIGHT + 2 * HALO];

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
    /// Whether some of its surroundings are not simply the tiles around it, as at a twisted edge.
    pub is_at_seam: bool,
}

impl Shape {
    pub const WHOLE: Self = Self {
        width: WIDTH as u8,
        height: HEIGHT as u8,
        west_width: WIDTH as u8,
        north_height: HEIGHT as u8,
        walls: 0,
        is_at_seam: false,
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

/// A rectangle around some cells of a tile: the bits of their words, and a bit for each of their rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Part {
    pub columns: u64,
    pub rows: u64,
}

impl Part {
    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self { columns: self.columns | other.columns, rows: self.rows | other.rows }
    }

    /// The *bands* of eight rows that it spans: the first, and the one after the last.
    #[inline(always)]
    pub fn bands(self) -> [usize; 2] {
        [self.rows.trailing_zeros() as usize / LANES, self.rows.ilog2() as usize / LANES + 1]
    }
}

/// Some steps of some tiles.
pub(crate) struct Pass<'a> {
    pub sites: &'a [Site],
    /// Each layer of each tile.
    pub from: &'a [Rows],
    /// In increasing order, each with the rows that must be stepped. Others may be.
    pub tiles: &'a [(u32, Part)],
    /// Starts with the first of `tiles`.
    pub to: &'a mut [Rows],
    pub steps: usize,
    pub odd: bool,
    /// Gives a layer of a tile that is at a seam.
    pub surroundings: &'a (dyn Fn(u32, usize) -> Surroundings + Sync),
    pub scratch: &'a mut Scratch,
    /// Gets the part of each tile that is not what `to` held.
    pub changes: &'a mut Vec<(u32, Part)>,
}

/// One thread's working room.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    layers: Vec<Blocks>,
    counted: Vec<Lanes>,
}

impl Kernel {
    pub fn step_tiles(&self, pass: Pass) {
        // As constants, the layers and the range save two states a tenth of their time.
        if self.is_binary() {
            self.isa.run(Batches::<true>(self, pass))
        } else {
            self.isa.run(Batches::<false>(self, pass))
        }
    }
}

/// Tiles that are stepped together, each with the first band that is.
#[derive(Clone, Copy, Default)]
struct Batch {
    tiles: [(u32, u8); LANES],
    count: usize,
}

/// Eight rows of each of eight tiles, for each band and for the halos above and below. One more block keeps the layers
/// out of each other's sets of the cache.
type Blocks = [[Lanes; LANES]; VECTORS + 3];
const LAYER_LINES: usize = size_of::<Blocks>() / size_of::<Lanes>();

struct Batches<'a, const IS_BINARY: bool>(&'a Kernel, Pass<'a>);

impl<const IS_BINARY: bool> Task for Batches<'_, IS_BINARY> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(kernel, mut pass) = self;
        let (layers, range) = if IS_BINARY { (1, 1) } else { (kernel.layers, kernel.range) };
        pass.scratch.layers.resize_with(layers, Blocks::default);
        // Tiles wait for others with as many bands. Those left over in the end join any that have more.
        let (mut waiting, mut tiles, mut left_over) = ([Batch::default(); VECTORS + 1], pass.tiles.iter(), VECTORS);
        loop {
            let bands = match tiles.next() {
                Some(&(tile, part)) => {
                    let is_whole = pass.sites[tile as usize].shape == Shape::WHOLE;
                    let [first, end] = if is_whole { part.bands() } else { [0, VECTORS] };
                    let batch = &mut waiting[end - first];
                    (batch.tiles[batch.count], batch.count) = ((tile, first as u8), batch.count + 1);
                    Some(end - first).filter(|_| batch.count == LANES)
                }
                None if left_over == 0 => return,
                None => {
                    left_over -= 1;
                    fill_up(&mut waiting[..=left_over + 1]).then_some(left_over + 1)
                }
            };
            if let Some(bands) = bands {
                let count = std::mem::take(&mut waiting[bands].count);
                pass.step::<V>(&waiting[bands].tiles[..count], bands, kernel, [layers, range]);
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
    fn step<V: Vector>(&mut self, batch: &[(u32, u8)], bands: usize, kernel: &Kernel, [layers, range]: [usize; 2]) {
        let (routines, is_dear) = (kernel.routines(Lines::Packed, self.odd), kernel.gates() > DEAR_GATES);
        let &mut Self { sites, from, steps, surroundings, .. } = self;
        let (Scratch { layers: blocks, counted }, reach) = (&mut *self.scratch, steps * range);
        let blocks = &mut blocks[..layers];
        for (layer, blocks) in blocks.iter_mut().enumerate() {
            let (blocks, from) = (&mut blocks[..bands + 2], Layer { rows: &from[layer..], layers });
            for (lane, &(tile, first)) in batch.iter().enumerate() {
                gather::<V>(&sites[tile as usize], first.into(), from, blocks, lane);
            }
            for block in blocks {
                transpose::<V>(block);
            }
        }
        // The first row is now line `reach`. Each step moves it back by the range.
        let lines = &mut blocks.as_flattened_mut().as_flattened_mut()[LANES - reach..];
        let is_whole = batch.iter().all(|&(tile, _)| sites[tile as usize].shape == Shape::WHOLE);
        let odd_ones = || {
            let tiles = batch.iter().enumerate().map(|(lane, &(tile, _))| (lane, tile, &sites[tile as usize]));
            tiles.filter(|(.., site)| site.shape != Shape::WHOLE)
        };
        if !is_whole {
            for (lane, tile, site) in odd_ones() {
                for (layer, lines) in lines.chunks_mut(LAYER_LINES).enumerate() {
                    if site.shape.is_at_seam {
                        let rows = &surroundings(tile, layer)[HALO - reach..];
                        lines.iter_mut().zip(rows).for_each(|(line, &word)| line.0[lane] = word);
                    } else {
                        gather_short(site, Layer { rows: &from[layer..], layers }, reach, lines, lane);
                    }
                }
            }
        }
        // Empty lines at either end stay so, but for those that each step reaches.
        let (lanes, mut first, mut end) = (low_bits(batch.len()) as u8, 0, LANES * bands + 2 * reach);
        for step in 0..steps {
            if (step == 0 || is_dear) && !kernel.fills_empty_space {
                while first < end && is_empty::<V>(&lines[first..], layers, lanes) {
                    first += 1;
                }
                while first < end && is_empty::<V>(&lines[end - 1..], layers, lanes) {
                    end -= 1;
                }
            }
            let halo = (steps - step - 1) * range;
            (first, end) = (first.saturating_sub(2 * range), end.min(LANES * bands + 2 * halo));
            let count = end.saturating_sub(first);
            let field = Field::of_packed_lines(Lanes::words_mut(&mut lines[first..]), LAYER_LINES, count);
            kernel.step_field(field, counted, |from, to| {
                routines[step % 2].run(Slide { from, to, gap: 0, pitch: LANES, count, width: batch.len() })
            });
            if !is_whole {
                for (lane, _, site) in odd_ones() {
                    lines.chunks_mut(LAYER_LINES).for_each(|lines| clear_beyond(site.shape, halo, lines, lane));
                }
            }
        }
        for layer in 0..layers {
            for block in &mut lines[layer * LAYER_LINES..].as_chunks_mut().0[..bands] {
                transpose::<V>(block);
            }
        }
        for (lane, &(tile, first)) in batch.iter().enumerate() {
            let own = V::splat(low_bits(sites[tile as usize].shape.width.into()) << HALO);
            let (mut anywhere, mut rows) = (V::splat(0), 0);
            for layer in 0..layers {
                let to = &mut self.to[(tile - self.tiles[0].0) as usize * layers + layer][first.into()..];
                let new = &lines[layer * LAYER_LINES..].as_chunks::<LANES>().0[..bands];
                for (at, (to, block)) in to.iter_mut().zip(new).enumerate() {
                    let cells = block[lane].get::<V>().and(own);
                    let changed = cells.xor(to.get());
                    (anywhere, rows) = (anywhere.or(changed), rows | u64::from(changed.lanes_in_use()) << (LANES * at));
                    to.set(cells);
                }
            }
            if rows != 0 {
                let rows = rows << (LANES * usize::from(first));
                self.changes.push((tile, Part { columns: anywhere.any_lane(), rows }));
            }
        }
    }
}

/// Whether the first line is empty in some lanes of every layer.
#[inline(always)]
fn is_empty<V: Vector>(lines: &[Lanes], layers: usize, lanes: u8) -> bool {
    let mut any = V::splat(0);
    for layer in 0..layers {
        any = any.or(lines[layer * LAYER_LINES].get());
    }
    any.lanes_in_use() & lanes == 0
}

/// One layer of all the tiles.
#[derive(Clone, Copy)]
struct Layer<'a> {
    rows: &'a [Rows],
    layers: usize,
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
    from: Layer,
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
fn three_tiles<'a>(around: &[u32; 9], west: usize, Layer { rows, layers }: Layer<'a>) -> [&'a Rows; 3] {
    let [west, middle, east] = [around[west], around[west + 1], around[west + 2]];
    [&rows[west as usize * layers], &rows[middle as usize * layers], &rows[east as usize * layers]]
}

/// Fetches the rows above and below a tile, whatever its height and that of the one above. Its own start at `reach`.
fn gather_short(Site { around, shape }: &Site, from: Layer, reach: usize, lines: &mut [Lanes], lane: usize) {
    let word = |first: usize, y: usize| {
        let [west, middle, east] = three_tiles(around, first, from).map(|rows| row(rows, y));
        middle | west >> shape.west_width | east << shape.width
    };
    for y in 0..reach {
        lines[y].0[lane] = word(0, usize::from(shape.north_height) - reach + y);
        lines[reach + usize::from(shape.height) + y].0[lane] = word(6, y);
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
    if has_wall(1) {
        keep(0..halo, 0);
    }
    if has_wall(7) {
        keep(end..end + halo, 0);
    }
    if has_wall(3) || has_wall(5) {
        let [first, beyond] =
            [if has_wall(3) { HALO } else { 0 }, if has_wall(5) { HALO + usize::from(shape.width) } else { 64 }];
        keep(0..end + halo, low_bits(beyond) ^ low_bits(first));
    }
}
