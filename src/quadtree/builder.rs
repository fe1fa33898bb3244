//! A tree from runs of live cells, without a bitmap.
//!
//! Runs arrive row by row. Every 32 rows make a *strip* of leaves, and two strips of one level make a strip of the
//! next, like the carries of a binary counter. Strips are run-length coded, so a run of any length is cheap.

use super::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
use super::store::Store;
use crate::error::Result;
use crate::kernel::{SQUARE_SIDE, Square};
use crate::memory::{Buffer, Notes};
use crate::model::grid::set_bits;
use num_bigint::BigInt;

/// Runs lie within this many cells of the builder's origin.
pub(crate) const LONGEST_EXTENT: u64 = 1 << 62;
const SIDE: u64 = SQUARE_SIDE as u64;

/// A row of squares of one level.
struct Strip {
    level: Level,
    /// Counted in squares, as the columns are.
    row: u64,
    /// From each column on, the squares are the one given. They start and end empty.
    changes: Buffer<(u64, NodeId)>,
}

pub(crate) struct Builder<'a> {
    store: &'a mut Store,
    /// One for each bit of the highest state so far.
    layers: Vec<Layer>,
}

struct Layer {
    /// The row of leaves being filled.
    band: u64,
    /// For each column of leaves, the cells at which a run starts or stops.
    edges: Notes<u64, [u32; SQUARE_SIDE]>,
    /// The column of leaves and the row of the last edge, with the edges there that are not yet in the map.
    open_row: ([u64; 2], u32),
    /// Strips that wait for the one below them, northmost and highest first.
    waiting: Vec<Strip>,
}

impl<'a> Builder<'a> {
    pub fn new(store: &'a mut Store) -> Self {
        Self { layers: vec![Layer::new(store)], store }
    }

    /// Adds a run that overlaps no other, and is not above the last one.
    #[inline]
    pub fn add(&mut self, x: u64, y: u64, length: u64) -> Result<()> {
        self.layers[0].add(self.store, x, y, length)
    }

    /// The same for any state but 0.
    pub fn add_state(&mut self, x: u64, y: u64, length: u64, state: u8) -> Result<()> {
        while self.layers.len() <= state.ilog2() as usize {
            self.layers.push(Layer::new(self.store));
        }
        set_bits(state.into()).try_for_each(|bit| self.layers[bit].add(self.store, x, y, length))
    }

    /// The trees in which the builder's (0, 0) is at `origin`.
    pub fn finish(self, origin: &[BigInt; 2]) -> Result<Vec<Tree>> {
        self.layers.into_iter().map(|layer| layer.finish(self.store, origin)).collect()
    }
}

impl Layer {
    fn new(store: &Store) -> Self {
        Self { edges: Notes::new(store.budget()), band: 0, open_row: Default::default(), waiting: Vec::new() }
    }

    #[inline]
    fn add(&mut self, store: &mut Store, x: u64, y: u64, length: u64) -> Result<()> {
        if y / SIDE != self.band {
            self.finish_band(store)?;
            self.band = y / SIDE;
        }
        for x in [x, x + length] {
            if [x / SIDE, y] != self.open_row.0 {
                self.close_row()?;
                self.open_row.0 = [x / SIDE, y];
            }
            self.open_row.1 ^= 1 << (x % SIDE);
        }
        Ok(())
    }

    fn close_row(&mut self) -> Result<()> {
        let ([column, y], edges) = (self.open_row.0, std::mem::take(&mut self.open_row.1));
        if edges != 0 {
            self.edges.room_for_one()?.entry(column).or_default()[(y % SIDE) as usize] ^= edges;
        }
        Ok(())
    }

    fn finish_band(&mut self, store: &mut Store) -> Result<()> {
        self.close_row()?;
        let mut columns = Buffer::collect(self.edges.keys().copied(), store.budget())?;
        columns.sort_unstable();
        // All ones in the rows where a run is under way.
        let (mut running, mut changes) = ([0u32; SQUARE_SIDE], Buffer::new(store.budget()));
        for (index, &column) in columns.iter().enumerate() {
            let edges = &self.edges[&column];
            let cells = Square::from_rows(|y| running[y] ^ running_parity(edges[y]));
            running = std::array::from_fn(|y| (cells.row(y) >> (SQUARE_SIDE - 1)).wrapping_neg());
            changes.push((column, store.leaf(&cells)?))?;
            if columns.get(index + 1) != Some(&(column + 1)) {
                changes.push((column + 1, store.leaf(&Square::from_rows(|y| running[y]))?))?;
            }
        }
        // Clearing costs the capacity, which one long band must not make every later band pay.
        self.edges.clear(4 * columns.len());
        let strip = Strip { level: LEAF_LEVEL, row: self.band, changes };
        // A waiting strip rises until it lies just above the square that will hold the new one.
        while let Some(last) = self.waiting.last()
            && last.row / 2 != strip.row >> (last.level - LEAF_LEVEL + 1)
        {
            self.raise_last(store)?;
        }
        self.waiting.push(strip);
        Ok(())
    }

    /// Makes the last strip one level higher, together with the strip above it if that is its partner.
    fn raise_last(&mut self, store: &mut Store) -> Result<()> {
        let last = self.waiting.pop().expect("a strip is waiting");
        let partner = self.waiting.pop_if(|above| above.level == last.level).map(|above| above.changes);
        let halves = match last.row % 2 {
            0 => [&last.changes[..], &[]],
            _ => [partner.as_deref().unwrap_or_default(), &last.changes],
        };
        let empty = store.empty(last.level)?;
        let (mut passed, mut changes) = ([0; 2], Buffer::new(store.budget()));
        let first_change = |passed: [usize; 2]| (0..2).filter_map(|half| halves[half].get(passed[half])).min();
        let mut next = first_change(passed).map(|&(x, _)| x / 2);
        while let Some(column) = next {
            let quadrants = std::array::from_fn(|quadrant| {
                let (half, passed) = (&halves[quadrant / 2], &mut passed[quadrant / 2]);
                *passed += half[*passed..].iter().take_while(|&&(x, _)| x <= 2 * column + quadrant as u64 % 2).count();
                half[..*passed].last().map_or(empty, |&(_, id)| id)
            });
            changes.push((column, store.join(Quad(quadrants))?))?;
            // After a change in the middle of a square, the next square differs too.
            let is_even = quadrants[0] == quadrants[1] && quadrants[2] == quadrants[3];
            next = if is_even { first_change(passed).map(|&(x, _)| x / 2) } else { Some(column + 1) };
        }
        changes.as_vec().dedup_by_key(|&mut (_, id)| id);
        self.waiting.push(Strip { level: last.level + 1, row: last.row / 2, changes });
        Ok(())
    }

    fn finish(mut self, store: &mut Store, origin: &[BigInt; 2]) -> Result<Tree> {
        self.finish_band(store)?;
        let (id, level) = loop {
            match &self.waiting[..] {
                [Strip { changes, .. }] if changes.is_empty() => return store.empty_tree(),
                [Strip { level: level @ BLOCK_LEVEL.., row: 0, changes }] => match changes[..] {
                    [(0, id)] | [(0, id), (1, _)] => break (id, *level),
                    _ => self.raise_last(store)?,
                },
                _ => self.raise_last(store)?,
            }
        };
        // As the south-east quadrant it starts at (0, 0), where most files leave it.
        let (empty, _) = (store.empty(level)?, store.empty(level + 1)?);
        let tree = Tree::centred(store.join(Quad([empty, empty, empty, id]))?, level + 1);
        store.translate(tree, origin)
    }
}

/// Bit i of the result is the parity of bits 0 to i.
fn running_parity(bits: u32) -> u32 {
    [1, 2, 4, 8, 16].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}
