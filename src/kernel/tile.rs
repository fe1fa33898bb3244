//! The tile engine's inner loop. It takes up to eight tiles through a few steps, one tile in each lane.
//!
//! A tile has a word for each of its 48 rows, in each layer. Its own 52 cells start at bit [`HALO`], which leaves room
//! at both ends of the word for cells of the tiles beside it. Those cells, with some rows of the tiles above and below,
//! make its *halo*. Once its halo is filled, a tile can take a *pass* of up to six steps on its own: wrong cells creep
//! into the halo from outside, but do not get through it.
//!
//! ```text
//!   bit 0    6                  58   64
//!       +----+------------------+----+
//!       |  0 |        1         |  2 |   6 rows
//!       +----+------------------+----+
//!       |    |                  |    |
//!       |  3 |   4: the tile    |  5 |   48 rows, in 6 bands of 8
//!       |    |                  |    |
//!       +----+------------------+----+
//!       |  6 |        7         |  8 |   6 rows
//!       +----+------------------+----+
//! ```
//!
//! The numbers are the *directions* of the tiles that each piece comes from. In memory a vector is a *band*: eight rows
//! of one tile. A pass gathers the bands that must be stepped, transposes them so that a vector is one row of eight
//! tiles, steps those, and transposes them back.

use super::Kernel;
use super::layered::StridedLayers;
use super::scan::{LineLayout, LineScan};
use super::vector::{LANES, Lanes, SimdTask, Vector};
use crate::model::bitmap::low_bits;

/// The width of the halo, and so the most steps in a pass. Twice this is a multiple of the commonest periods.
pub(crate) const HALO: usize = 6;
/// The number of columns in a full-sized tile.
pub(crate) const WIDTH: usize = 64 - 2 * HALO;
/// The number of rows in a full-sized tile.
pub(crate) const HEIGHT: usize = LANES * BANDS;
/// The number of bands in a tile. Taller tiles spend less on their halos, and shorter ones fall asleep sooner.
const BANDS: usize = 6;

/// With more gates than this, it pays to look for empty lines before every step, and not just the first.
const COSTLY_GATES: usize = 52;

/// One layer of a tile, with a word for each row. All the bits outside the tile's own cells are zero.
pub(crate) type TileRows = [Lanes; BANDS];

/// One layer of a tile, with its halo all around it.
pub(crate) type Surroundings = [u64; HEIGHT + 2 * HALO];

/// A set of directions, with a bit for each.
pub(crate) type Directions = u16;
// The directions, as the diagram above numbers them.
const NORTH_WEST: usize = 0;
pub(crate) const NORTH: usize = 1;
pub(crate) const WEST: usize = 3;
pub(crate) const ITSELF: usize = 4;
const EAST: usize = 5;
const SOUTH_WEST: usize = 6;
const SOUTH: usize = 7;

/// The size of a tile and what lies around it. Only tiles near the edges of a finite grid differ from [`Self::WHOLE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TileShape {
    pub width: u8,
    pub height: u8,
    /// The width of the tile to the west.
    pub west_width: u8,
    /// The height of the tile to the north.
    pub north_height: u8,
    /// The directions in which there is a wall.
    pub walls: Directions,
    /// Whether some of the halo is not simply a copy of the neighbouring tiles, as at a twisted edge.
    pub is_at_seam: bool,
}

impl TileShape {
    /// A full-sized tile with ordinary neighbours.
    pub const WHOLE: Self = Self {
        width: WIDTH as u8,
        height: HEIGHT as u8,
        west_width: WIDTH as u8,
        north_height: HEIGHT as u8,
        walls: 0,
        is_at_seam: false,
    };
}

/// What a pass needs to know about a tile, apart from its cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileInfo {
    /// The id of the tile in each direction.
    pub neighbours: [u32; 9],
    pub shape: TileShape,
}

/// Returns row `y` of a tile.
#[inline(always)]
pub(crate) fn row(rows: &TileRows, y: usize) -> u64 {
    rows[y / LANES].0[y % LANES]
}

/// Some part of a tile, as a mask of its columns and a mask of its rows. The columns start at bit [`HALO`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TilePart {
    pub columns: u64,
    pub rows: u64,
}

impl TilePart {
    /// Returns the union of the two parts' columns, and of their rows.
    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self { columns: self.columns | other.columns, rows: self.rows | other.rows }
    }

    /// Returns the first band of eight rows that the part touches, and the band after the last. It must have some rows.
    #[inline(always)]
    pub fn bands(self) -> [usize; 2] {
        [self.rows.trailing_zeros() as usize / LANES, self.rows.ilog2() as usize / LANES + 1]
    }
}

/// One thread's share of a pass: a few steps of some tiles.
pub(crate) struct TilePass<'a> {
    /// Every tile's neighbours and shape, by id.
    pub infos: &'a [TileInfo],
    /// Every tile's cells, by id and then by layer.
    pub from: &'a [TileRows],
    /// The tiles to step, in increasing order of id, each with the rows that must be stepped. Other rows may be too.
    pub tiles: &'a [(u32, TilePart)],
    /// Where the new cells go. It is laid out like `from`, but starts at the first of `tiles`.
    pub to: &'a mut [TileRows],
    pub steps: usize,
    pub odd: bool,
    /// Returns one layer of a tile that is at a seam, with its halo.
    pub surroundings: &'a (dyn Fn(u32, usize) -> Surroundings + Sync),
    pub scratch: &'a mut Scratch,
    /// Receives each tile whose new cells differ from what `to` held, with the part that differs.
    pub changes: &'a mut Vec<(u32, TilePart)>,
}

/// One thread's buffers for stepping tiles.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    layers: Vec<BatchLayer>,
    outcomes: Vec<Lanes>,
}

impl Kernel {
    /// Carries out `pass`.
    pub fn step_tiles(&self, pass: TilePass) {
        // Making the layers and the range constants saves a two-state rule a tenth of its time.
        if self.is_binary() {
            self.isa.run(Batches::<true>(self, pass))
        } else {
            self.isa.run(Batches::<false>(self, pass))
        }
    }
}

/// Up to eight tiles that are stepped together, each with the first of its bands to be stepped.
#[derive(Clone, Copy, Default)]
struct Batch {
    tiles: [(u32, u8); LANES],
    count: usize,
}

/// One layer of a batch: a matrix of 8 x 8 words for each band, and for the halos above and below. One more of those
/// keeps the layers out of each other's sets of the cache.
type BatchLayer = [[Lanes; LANES]; BANDS + 3];
/// The number of vectors from one layer of a batch to the next.
const LAYER_LINES: usize = size_of::<BatchLayer>() / size_of::<Lanes>();

/// The task of sorting a pass's tiles into batches, and stepping each batch.
struct Batches<'a, const IS_BINARY: bool>(&'a Kernel, TilePass<'a>);

impl<const IS_BINARY: bool> SimdTask for Batches<'_, IS_BINARY> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(kernel, mut pass) = self;
        let (layers, range) = if IS_BINARY { (1, 1) } else { (kernel.layers, kernel.range) };
        pass.scratch.layers.resize_with(layers, BatchLayer::default);
        // A tile waits until eight tiles need the same number of bands stepped. Those that are left over at the end
        // join batches that have more bands.
        let (mut waiting, mut tiles, mut left_over) = ([Batch::default(); BANDS + 1], pass.tiles.iter(), BANDS);
        loop {
            let bands = match tiles.next() {
                Some(&(tile, part)) => {
                    let is_whole = pass.infos[tile as usize].shape == TileShape::WHOLE;
                    let [first, end] = if is_whole { part.bands() } else { [0, BANDS] };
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

/// Fills the spare lanes of the last of `batches` with tiles from the others, which have fewer bands. Returns false,
/// and does nothing, if the last batch is empty.
#[inline(always)]
fn fill_up(batches: &mut [Batch]) -> bool {
    let (bands, Some((batch, lesser))) = (batches.len() - 1, batches.split_last_mut()) else { return false };
    for other in lesser.iter_mut().rev() {
        while (1..LANES).contains(&batch.count) && other.count > 0 {
            other.count -= 1;
            let (tile, first) = other.tiles[other.count];
            (batch.tiles[batch.count], batch.count) = ((tile, first.min((BANDS - bands) as u8)), batch.count + 1);
        }
    }
    batch.count > 0
}

impl TilePass<'_> {
    /// Takes `bands` bands of each tile in `batch` through all the steps of the pass, and records what changed.
    #[inline(always)]
    fn step<V: Vector>(&mut self, batch: &[(u32, u8)], bands: usize, kernel: &Kernel, [layers, range]: [usize; 2]) {
        let (rule_loops, is_costly) = (kernel.rule_loops(LineLayout::Packed, self.odd), kernel.gates() > COSTLY_GATES);
        let &mut Self { infos, from, steps, surroundings, .. } = self;
        let (Scratch { layers: matrices, outcomes }, reach) = (&mut *self.scratch, steps * range);
        let matrices = &mut matrices[..layers];
        // Gather the bands and their halos, and transpose them so that each tile has a lane.
        for (layer, matrices) in matrices.iter_mut().enumerate() {
            let (matrices, from) = (&mut matrices[..bands + 2], Layer { rows: &from[layer..], layers });
            for (lane, &(tile, first)) in batch.iter().enumerate() {
                gather::<V>(&infos[tile as usize], first.into(), from, matrices, lane);
            }
            for matrix in matrices {
                transpose::<V>(matrix);
            }
        }
        // The first row to be stepped is line `reach` of `lines`. Each step moves it back by the range.
        let lines = &mut matrices.as_flattened_mut().as_flattened_mut()[LANES - reach..];
        let is_whole = batch.iter().all(|&(tile, _)| infos[tile as usize].shape == TileShape::WHOLE);
        let irregular = || {
            let tiles = batch.iter().enumerate().map(|(lane, &(tile, _))| (lane, tile, &infos[tile as usize]));
            tiles.filter(|(.., info)| info.shape != TileShape::WHOLE)
        };
        if !is_whole {
            for (lane, tile, info) in irregular() {
                for (layer, lines) in lines.chunks_mut(LAYER_LINES).enumerate() {
                    if info.shape.is_at_seam {
                        let rows = &surroundings(tile, layer)[HALO - reach..];
                        lines.iter_mut().zip(rows).for_each(|(line, &word)| line.0[lane] = word);
                    } else {
                        gather_short(info, Layer { rows: &from[layer..], layers }, reach, lines, lane);
                    }
                }
            }
        }
        // Only the lines from `first` to `end` are stepped. The empty lines beyond them stay empty, except for those
        // that each step reaches.
        let (lanes, mut first, mut end) = (low_bits(batch.len()) as u8, 0, LANES * bands + 2 * reach);
        for step in 0..steps {
            if (step == 0 || is_costly) && !kernel.fills_empty_space {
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
            let strided = StridedLayers::of_packed_lines(Lanes::words_mut(&mut lines[first..]), LAYER_LINES, count);
            kernel.step_strided(strided, outcomes, |from, to| {
                rule_loops[step % 2].run(LineScan { from, to, gap: 0, pitch: LANES, count, width: batch.len() })
            });
            if !is_whole {
                for (lane, _, info) in irregular() {
                    lines.chunks_mut(LAYER_LINES).for_each(|lines| clear_beyond(info.shape, halo, lines, lane));
                }
            }
        }
        // Transpose the bands back, store them, and compare them with what they replace.
        for layer in 0..layers {
            for matrix in &mut lines[layer * LAYER_LINES..].as_chunks_mut().0[..bands] {
                transpose::<V>(matrix);
            }
        }
        for (lane, &(tile, first)) in batch.iter().enumerate() {
            let own = V::splat(low_bits(infos[tile as usize].shape.width.into()) << HALO);
            let (mut shift_invariant, mut rows) = (V::splat(0), 0);
            for layer in 0..layers {
                let to = &mut self.to[(tile - self.tiles[0].0) as usize * layers + layer][first.into()..];
                let new = &lines[layer * LAYER_LINES..].as_chunks::<LANES>().0[..bands];
                for (at, (to, matrix)) in to.iter_mut().zip(new).enumerate() {
                    let cells = matrix[lane].get::<V>().and(own);
                    let changed = cells.xor(to.get());
                    (shift_invariant, rows) =
                        (shift_invariant.or(changed), rows | u64::from(changed.lanes_in_use()) << (LANES * at));
                    to.set(cells);
                }
            }
            if rows != 0 {
                let rows = rows << (LANES * usize::from(first));
                self.changes.push((tile, TilePart { columns: shift_invariant.any_lane(), rows }));
            }
        }
    }
}

/// Returns whether the first of `lines` is empty in every layer, in all the lanes of the mask `lanes`.
#[inline(always)]
fn is_empty<V: Vector>(lines: &[Lanes], layers: usize, lanes: u8) -> bool {
    let mut any = V::splat(0);
    for layer in 0..layers {
        any = any.or(lines[layer * LAYER_LINES].get());
    }
    any.lanes_in_use() & lanes == 0
}

/// One layer of all the tiles. That of tile t is `rows[t * layers]`.
#[derive(Clone, Copy)]
struct Layer<'a> {
    rows: &'a [TileRows],
    layers: usize,
}

#[inline(always)]
fn transpose<V: Vector>(matrix: &mut [Lanes; LANES]) {
    let mut vectors = [V::splat(0); LANES];
    for (vector, lanes) in vectors.iter_mut().zip(&*matrix) {
        *vector = lanes.get();
    }
    for (lanes, vector) in matrix.iter_mut().zip(V::transposed(vectors)) {
        lanes.set(vector);
    }
}

/// Fetches a tile's bands from `first` on, with one more band at each end, into vector `lane` of each of `matrices`.
/// The cells of the tiles to the west and east are merged in. It assumes that every tile has the full height.
#[inline(always)]
fn gather<V: Vector>(
    TileInfo { neighbours, shape }: &TileInfo,
    first: usize,
    from: Layer,
    matrices: &mut [[Lanes; LANES]],
    lane: usize,
) {
    let (west_width, width) = (u32::from(shape.west_width), u32::from(shape.width));
    macro_rules! fetch {
        ($tiles:expr, $band:expr) => {{
            let ([west, middle, east], band): ([&TileRows; 3], usize) = ($tiles, $band);
            middle[band].get::<V>().or(west[band].get::<V>().shr(west_width)).or(east[band].get::<V>().shl(width))
        }};
    }
    let (end, own) = (first + matrices.len() - 2, three_tiles(neighbours, WEST, from));
    let [above, bands @ .., below] = matrices else { return };
    above[lane].set(if first == 0 {
        fetch!(three_tiles(neighbours, NORTH_WEST, from), BANDS - 1)
    } else {
        fetch!(own, first - 1)
    });
    below[lane].set(if end == BANDS { fetch!(three_tiles(neighbours, SOUTH_WEST, from), 0) } else { fetch!(own, end) });
    for (band, matrix) in (first..BANDS).zip(bands) {
        matrix[lane].set(fetch!(own, band));
    }
}

/// Returns the cells of the tiles in direction `west` and the two directions east of that.
#[inline(always)]
fn three_tiles<'a>(neighbours: &[u32; 9], west: usize, Layer { rows, layers }: Layer<'a>) -> [&'a TileRows; 3] {
    let [west, middle, east] = [neighbours[west], neighbours[west + 1], neighbours[west + 2]];
    [&rows[west as usize * layers], &rows[middle as usize * layers], &rows[east as usize * layers]]
}

/// Fetches the `reach` rows above a tile and those below it, whatever its height and that of the tile above. The
/// tile's own rows start at line `reach`.
fn gather_short(
    TileInfo { neighbours, shape }: &TileInfo,
    from: Layer,
    reach: usize,
    lines: &mut [Lanes],
    lane: usize,
) {
    let word = |first: usize, y: usize| {
        let [west, middle, east] = three_tiles(neighbours, first, from).map(|rows| row(rows, y));
        middle | west >> shape.west_width | east << shape.width
    };
    for y in 0..reach {
        lines[y].0[lane] = word(NORTH_WEST, usize::from(shape.north_height) - reach + y);
        lines[reach + usize::from(shape.height) + y].0[lane] = word(SOUTH_WEST, y);
    }
}

/// Clears any cells that were born in a tile's walls. After the last step, when `halo` is 0, it clears all the lines
/// below the tile's last row instead. The tile's own rows start at line `halo`.
#[inline(always)]
fn clear_beyond(shape: TileShape, halo: usize, lines: &mut [Lanes], lane: usize) {
    let (has_wall, end) = (|direction: usize| shape.walls >> direction & 1 == 1, halo + usize::from(shape.height));
    let mut keep =
        |rows: std::ops::Range<usize>, bits: u64| lines[rows].iter_mut().for_each(|line| line.0[lane] &= bits);
    if halo == 0 {
        return keep(end..HEIGHT, 0);
    }
    if has_wall(NORTH) {
        keep(0..halo, 0);
    }
    if has_wall(SOUTH) {
        keep(end..end + halo, 0);
    }
    if has_wall(WEST) || has_wall(EAST) {
        let [first, beyond] =
            [if has_wall(WEST) { HALO } else { 0 }, if has_wall(EAST) { HALO + usize::from(shape.width) } else { 64 }];
        keep(0..end + halo, low_bits(beyond) ^ low_bits(first));
    }
}
