//! Making trees from the runs of live cells in a file, without a bitmap of the whole pattern.
//!
//! Runs arrive row by row. Every 32 rows make a *strip* of leaves. Two strips of one level make a strip of the next
//! level, as the carries of a binary counter do, so only about one strip of each level is ever waiting. A strip lists
//! only the columns at which its square changes, so a run of any length is cheap.
//!
//! The 32 rows must be held until the last of them has come, and if they are very wide that can take far more memory
//! than their tree will. So when memory is short, all that has been added is *set aside* as a finished tree, and what
//! follows is laid over that.

use super::forest::Forest;
use super::node::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Tree};
use super::ops::Overlay;
use super::store::Store;
use crate::base::error::Result;
use crate::base::memory::{BudgetMap, BudgetVec};
use crate::kernel::{LeafBitmap, SQUARE_SIDE};
use crate::model::bitmap::{block_corner, set_bits};
use crate::model::settings::GcPolicy;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// Every run must lie within this many cells of the builder's origin.
pub(crate) const LONGEST_EXTENT: u64 = 1 << 62;
const SIDE: u64 = SQUARE_SIDE as u64;
/// The memory that is left is checked once in this many runs, not counting those that stay in the last one's leaf.
const RUNS_PER_CHECK: u32 = 256;
/// Making a tree of the runs that are held, and laying it over another, takes up to this many times their size.
const ROOM_PER_BYTE_HELD: u64 = 3;
/// Runs are not set aside to free fewer bytes than this.
const LEAST_WORTH_FREEING: u64 = 512 << 10;

/// A row of squares of one level.
struct Strip {
    level: Level,
    /// The strip's row, counted in squares of its level, as the columns are too.
    row: u64,
    /// Each entry is a column, and the square that repeats from there to the next entry. Outside them, all is empty.
    changes: BudgetVec<(u64, NodeId)>,
}

pub(crate) struct Builder {
    /// The forest's layers hold the runs that have been set aside.
    forest: Forest,
    /// The runs that have come since, in as many layers as have been used.
    layers: Vec<Layer>,
    /// The position on the plane of the cell that the runs call (0, 0).
    origin: [BigInt; 2],
    /// The origin's offset within its block. It is added to each run, so that moving the finished tree into place moves
    /// whole blocks, and makes no new leaves.
    inset: [u64; 2],
    runs_until_check: u32,
    /// The size of the store when it last had no garbage, or `None` if it has none now.
    clean_bytes: Option<u64>,
}

struct Layer {
    /// The row of leaves being filled.
    band: u64,
    /// For each column of leaves, and each row of cells in it, a bit for each place where a run starts or stops.
    edges: BudgetMap<u64, [u32; SQUARE_SIDE]>,
    /// The column of leaves and the row of cells where the last run ended, and the edges there that are not yet in the
    /// map.
    open_row: ([u64; 2], u32),
    /// The strips that wait for the one south of them. The first is the most northerly, and of the highest level.
    waiting: Vec<Strip>,
}

impl Builder {
    /// Starts to build in `store`. It must hold nothing else that is wanted, since garbage may be collected.
    pub fn new(store: Store) -> Result<Self> {
        Ok(Self {
            layers: vec![Layer::new(&store)],
            forest: Forest::new(store, &[], GcPolicy::DropAll)?,
            origin: Default::default(),
            inset: [0; 2],
            runs_until_check: RUNS_PER_CHECK,
            clean_bytes: None,
        })
    }

    /// Places later runs relative to `origin`. They may start at any row, and may overlap the earlier ones.
    pub fn start_at(&mut self, origin: &[BigInt; 2]) -> Result<()> {
        if self.layers.iter().any(Layer::has_runs) {
            self.set_aside()?;
        }
        let corner = block_corner(origin.clone());
        self.inset = [0, 1].map(|axis| (&origin[axis] - &corner[axis]).to_u64().expect("it is within a block"));
        self.origin.clone_from(origin);
        Ok(())
    }

    /// Adds a run of cells in state 1. It must not overlap another run, or lie north of the last one.
    #[inline(always)]
    pub fn add(&mut self, x: u64, y: u64, length: u64) -> Result<()> {
        self.add_to_layer(0, x, y, length)
    }

    /// Adds a run in any `state` but 0, as [`Self::add`] does. Each bit of the state belongs to one layer.
    pub fn add_state(&mut self, x: u64, y: u64, length: u64, state: u8) -> Result<()> {
        set_bits(state.into()).try_for_each(|bit| self.add_to_layer(bit, x, y, length))
    }

    /// Adds a run to one layer, as [`Self::add`] does to the first.
    #[inline(always)]
    pub fn add_to_layer(&mut self, layer: usize, x: u64, y: u64, length: u64) -> Result<()> {
        let (x, y) = (x + self.inset[0], y + self.inset[1]);
        match self.layers.get_mut(layer) {
            // Most runs lie in the same row of the same leaf as the last.
            Some(Layer { open_row: (place, edges), .. }) if *place == [x / SIDE, y] && x % SIDE + length < SIDE => {
                *edges ^= 1 << (x % SIDE) | 1 << (x % SIDE + length);
                Ok(())
            }
            _ => self.add_elsewhere(layer, x, y, length),
        }
    }

    #[inline(never)]
    fn add_elsewhere(&mut self, layer: usize, x: u64, y: u64, length: u64) -> Result<()> {
        while self.layers.len() <= layer {
            self.layers.push(Layer::new(&self.forest.store));
        }
        self.layers[layer].add(&mut self.forest.store, x, y, length)?;
        self.runs_until_check -= 1;
        if self.runs_until_check == 0 { self.keep_room() } else { Ok(()) }
    }

    /// Returns the store, and a tree for each layer up to the last that was used. The cells are all moved so that the
    /// origin last given to [`Self::start_at`] comes to `origin`.
    pub fn finish(mut self, origin: &[BigInt; 2]) -> Result<(Store, Vec<Tree>)> {
        self.set_aside()?;
        let shift = [0, 1].map(|axis| &origin[axis] - &self.origin[axis]);
        let layers = self
            .forest
            .with_room(|store, _, layers| layers.iter().map(|&layer| store.translate(layer, &shift)).collect())?;
        Ok((self.forest.store, layers))
    }

    /// Sets the runs aside and collects garbage, if there might otherwise be no room to do so later.
    #[cold]
    fn keep_room(&mut self) -> Result<()> {
        self.runs_until_check = RUNS_PER_CHECK;
        let store = &self.forest.store;
        let most_garbage = self.clean_bytes.map_or(0, |clean| store.bytes().saturating_sub(clean));
        let wanted = ROOM_PER_BYTE_HELD * self.layers.iter().map(Layer::bytes).sum::<u64>() + most_garbage;
        if wanted < LEAST_WORTH_FREEING || store.bytes() + wanted <= store.limit() && store.budget().make_room(wanted) {
            return Ok(());
        }
        self.set_aside()?;
        self.forest.free_memory(true);
        self.clean_bytes = None;
        Ok(())
    }

    /// Makes trees of the runs that are held, and lays them over those that were set aside before.
    fn set_aside(&mut self) -> Result<()> {
        let Self { forest, layers, .. } = self;
        let (mut trees, corner) = (forest.layers().to_vec(), block_corner(self.origin.clone()));
        let count = trees.len();
        if count > 0 {
            // The leaves in which the old runs and the new meet are about to be replaced.
            self.clean_bytes.get_or_insert(forest.store.bytes());
        }
        for layer in layers {
            trees.push(std::mem::replace(layer, Layer::new(&forest.store)).finish(&mut forest.store)?);
        }
        forest.set_layers(trees);
        forest.edit(|store, _, trees| {
            let (old, new) = trees.split_at(count);
            let lay = |(layer, &tree): (usize, &Tree)| {
                let tree = store.translate(tree, &corner)?;
                old.get(layer).map_or(Ok(tree), |&old| store.overlay(old, tree, Overlay::Or))
            };
            new.iter().enumerate().map(lay).collect()
        })
    }
}

impl Layer {
    fn new(store: &Store) -> Self {
        Self { edges: BudgetMap::new(store.budget()), band: 0, open_row: Default::default(), waiting: Vec::new() }
    }

    fn has_runs(&self) -> bool {
        self.open_row.1 != 0 || !self.edges.is_empty() || !self.waiting.is_empty()
    }

    /// Returns the bytes that the layer holds outside the store.
    fn bytes(&self) -> u64 {
        let strips = self.waiting.iter().map(|strip| size_of_val(&strip.changes[..]));
        (self.edges.allocation_size() + strips.sum::<usize>()) as u64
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

    /// Moves the edges of the open row into the map.
    fn close_row(&mut self) -> Result<()> {
        let ([column, y], edges) = (self.open_row.0, std::mem::take(&mut self.open_row.1));
        if edges != 0 {
            self.edges.reserve_one()?.entry(column).or_default()[(y % SIDE) as usize] ^= edges;
        }
        Ok(())
    }

    /// Makes a strip of the row of leaves that has been filled.
    fn finish_band(&mut self, store: &mut Store) -> Result<()> {
        self.close_row()?;
        let mut columns = BudgetVec::collect(self.edges.keys().copied(), store.budget())?;
        columns.sort_unstable();
        // This has all ones in each row of cells where a run reaches in from the west.
        let (mut running, mut changes) = ([0u32; SQUARE_SIDE], BudgetVec::new(store.budget()));
        for (index, &column) in columns.iter().enumerate() {
            let edges = &self.edges[&column];
            let cells = LeafBitmap::from_rows(|y| running[y] ^ running_parity(edges[y]));
            running = std::array::from_fn(|y| (cells.row(y) >> (SQUARE_SIDE - 1)).wrapping_neg());
            changes.push((column, store.leaf(&cells)?))?;
            if columns.get(index + 1) != Some(&(column + 1)) {
                changes.push((column + 1, store.leaf(&LeafBitmap::from_rows(|y| running[y]))?))?;
            }
        }
        // Clearing a map takes time in proportion to its capacity, which must not stay large after one long strip.
        self.edges.clear(4 * columns.len());
        let strip = Strip { level: LEAF_LEVEL, row: self.band, changes };
        // Raise the last waiting strip until the new one lies within the strip that it is waiting for.
        while let Some(last) = self.waiting.last()
            && last.row / 2 != strip.row >> (last.level - LEAF_LEVEL + 1)
        {
            self.raise_last(store)?;
        }
        self.waiting.push(strip);
        Ok(())
    }

    /// Replaces the last strip by one of the next level, which takes in the strip before it if the two are a pair.
    fn raise_last(&mut self, store: &mut Store) -> Result<()> {
        let last = self.waiting.pop().expect("a strip is waiting");
        let partner = self.waiting.pop_if(|above| above.level == last.level).map(|above| above.changes);
        let halves = match last.row % 2 {
            0 => [&last.changes[..], &[]],
            _ => [partner.as_deref().unwrap_or_default(), &last.changes],
        };
        let empty = store.empty(last.level)?;
        let (mut passed, mut changes) = ([0; 2], BudgetVec::new(store.budget()));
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

    /// Raises the strips until one square holds them all, and returns its tree.
    fn finish(mut self, store: &mut Store) -> Result<Tree> {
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
        // The square starts at (0, 0), so it is the south-east quadrant of a centred tree.
        let (empty, _) = (store.empty(level)?, store.empty(level + 1)?);
        Ok(Tree::centred(store.join(Quad([empty, empty, empty, id]))?, level + 1))
    }
}

/// Bit i of the result is the parity of bits 0 to i.
fn running_parity(bits: u32) -> u32 {
    [1, 2, 4, 8, 16].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}
