//! [`Tiles`] holds the tiles that exist. This file makes and removes them, and claims the memory for them. The other
//! files of the folder add the methods that step and read them.

use super::bytes;
use super::generation::{Generation, TileSet};
use super::lattice::{Lattice, Place};
use crate::base::error::{Error, Result};
use crate::base::hash::{FixedHashMap, new_map};
use crate::base::memory::{Budget, Claim};
use crate::kernel::states::{self, Stepper};
use crate::kernel::tile::{self, HEIGHT, ITSELF, TileInfo, TilePart, TileRows, TileShape, WIDTH};
use crate::model::automaton::System;
use crate::model::isa::Isa;
use crate::model::rect64::Rect64;
use crate::model::states::LayerCoding;
use std::collections::BTreeMap;

/// The number of cells in a full-sized tile.
pub(crate) const TILE_CELLS: usize = WIDTH * HEIGHT;
/// The id that stands for every tile that does not exist. Its cells are always empty.
pub(super) const NO_TILE: u32 = 0;

/// The memory that a tile takes apart from its cells, such as its links and its entries in the maps.
const INDEX_BYTES: u64 = 250;
/// The memory that is set aside for one layer of a tile as a quadtree, so that the cells can always be saved.
const TREE_BYTES: u64 = 550;
/// The memory for the list of the tiles in one row or column.
const LINE_BYTES: u64 = 100;
/// The memory for one node of a quadtree.
const NODE_BYTES: u64 = 28;

/// Returns the number of *slots* that a tile's cells take. A slot is the size of one layer of bits.
pub(super) fn slots(stepper: &Stepper) -> usize {
    if stepper.is_circuit() { stepper.coding.layers() } else { bytes::SLOTS }
}

/// Returns all the memory that a tile takes, if it lies among other tiles.
pub(crate) fn tile_bytes(stepper: &Stepper) -> u64 {
    INDEX_BYTES + (2 * slots(stepper) * size_of::<TileRows>()) as u64 + stepper.coding.layers() as u64 * TREE_BYTES
}

/// The tile engine's cells. A tile is known by its id, which is its index in each of the vectors here.
#[derive(Debug)]
pub(crate) struct Tiles {
    pub(super) lattice: Lattice,
    pub(super) isa: Isa,
    pub(super) coding: LayerCoding,
    /// Whether a tile has a byte for each cell, and not a bitmap for each layer.
    pub(super) has_bytes: bool,
    pub(super) slots: usize,
    pub(super) tile_bytes: u64,
    /// Whether cells can be born with no live cell near them, so that every tile of the grid must exist.
    pub(super) fills_empty_space: bool,
    /// Each tile's neighbours and shape.
    pub(super) infos: Vec<TileInfo>,
    /// Each tile's column and row.
    pub(super) places: Vec<Place>,
    /// The present cells.
    pub(super) now: Generation,
    /// The cells of one pass ago, which the next pass writes over.
    pub(super) before: Generation,
    /// The id of the tile at each place that has one.
    pub(super) ids: FixedHashMap<Place, u32>,
    /// The ids of the tiles in each column, and of those in each row.
    pub(super) lines: [BTreeMap<i64, Vec<u32>>; 2],
    /// The ids of tiles that have been removed, for reuse.
    pub(super) vacant: Vec<u32>,
    /// The number of tiles at which the empty ones are next removed.
    pub(super) cleanup_at: usize,
    /// The tiles that the next pass must step.
    pub(super) awake: TileSet,
    /// The part of each tile that the next pass must step.
    pub(super) due: Vec<TilePart>,
    pub(super) streak: Streak,
    /// The estimated seconds that a pass of the present length takes over a whole tile.
    pub(super) pass_seconds: f64,
    pub(super) choice: PassChoice,
    /// The work of the last pass, in whole tiles, not counting passes that follow a change of length.
    pub(super) activity: Option<f64>,
    /// The tiles that the present pass steps, in order of id, each with the part that is due.
    pub(super) stepping: Vec<(u32, TilePart)>,
    /// Each thread's buffers, and its findings.
    pub(super) per_thread: Vec<ThreadWork>,
    /// The memory for everything but the cells and the threads' byte grids.
    pub(super) claim: Claim,
    /// The width and height of the largest byte grid that has been stepped.
    pub(super) largest_grid: [usize; 2],
    /// The memory for the threads' byte grids.
    pub(super) grid_room: Claim,
    /// The reason why a tile that the next pass needs could not be made, if that has happened.
    pub(super) memory_error: Option<Error>,
}

/// One thread's buffers, and what it finds in a pass.
#[derive(Debug, Default)]
pub(super) struct ThreadWork {
    pub bit_scratch: tile::Scratch,
    pub scratch: states::Scratch,
    /// The tiles that changed, each with the part that did.
    pub changes: Vec<(u32, TilePart)>,
    /// For tiles of bytes, the areas that those changes can reach, each with a tile that is near it.
    pub reached: Vec<(u32, Rect64)>,
}

/// The latest passes, as far back as they all had the same length.
#[derive(Clone, Copy, Debug)]
pub(super) struct Streak {
    /// The number of steps in each. Setting this to 0 makes the next pass wake every tile.
    pub steps: usize,
    pub passes: u64,
}

/// The number of `steps` in a pass, as it was chosen for some `activity` and for cells that are read every `gap` steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct PassChoice {
    pub gap: u64,
    pub activity: f64,
    pub steps: usize,
}

impl Tiles {
    /// Returns an empty grid, which has only the tile [`NO_TILE`].
    pub fn new(system: &System, stepper: &Stepper, budget: &Budget) -> Result<Self> {
        let lattice = Lattice::new(system, stepper.is_circuit());
        let mut tiles = Self {
            lattice,
            isa: stepper.kernel.isa(),
            coding: stepper.coding,
            has_bytes: !stepper.is_circuit(),
            slots: slots(stepper),
            tile_bytes: tile_bytes(stepper),
            fills_empty_space: system.automaton.fills_empty_space(),
            infos: Vec::new(),
            places: Vec::new(),
            now: Generation::new(budget),
            before: Generation::new(budget),
            ids: new_map(),
            lines: Default::default(),
            vacant: Vec::new(),
            cleanup_at: 0,
            awake: TileSet::default(),
            streak: Streak { steps: 0, passes: 0 },
            due: Vec::new(),
            pass_seconds: 0.0,
            choice: PassChoice { gap: 0, activity: 0.0, steps: lattice.longest_pass },
            activity: None,
            stepping: Vec::new(),
            per_thread: Vec::new(),
            claim: budget.empty_claim(),
            largest_grid: [0; 2],
            grid_room: budget.empty_claim(),
            memory_error: None,
        };
        tiles.grow()?;
        Ok(tiles)
    }

    /// Returns the number of tiles that exist.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Returns the work of a pass in whole tiles, or `None` until there have been enough passes to tell.
    pub fn activity(&self) -> Option<f64> {
        self.activity
    }

    /// Returns the number of steps in a pass. The last pass of an advance may have fewer.
    pub fn pass_length(&self) -> usize {
        self.choice.steps
    }

    /// Returns the area of the grid that `tile` covers.
    #[inline]
    pub(super) fn area(&self, tile: u32) -> Rect64 {
        self.lattice.area(self.places[tile as usize])
    }

    /// Makes room for `more` tiles.
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        let (layers, slots) = (self.layers(), self.slots);
        self.check_room((self.infos.len() + more) as u64)?;
        self.claim.grow(more as u64 * (INDEX_BYTES + layers as u64 * TREE_BYTES))?;
        [&mut self.now, &mut self.before]
            .into_iter()
            .try_for_each(|generation| generation.rows.reserve(more * slots).map(drop))?;
        self.ids.reserve(more);
        self.infos.reserve(more);
        Ok(())
    }

    /// Fails if this many `tiles` could never fit within the memory limit.
    pub(super) fn check_room(&self, tiles: u64) -> Result<()> {
        self.claim.budget().check(if tiles < u32::MAX.into() { tiles * self.tile_bytes } else { u64::MAX })
    }

    /// Frees the threads' buffers, and gives up the memory that was set aside for a quadtree, so that one can be made.
    /// The next advance claims it again.
    pub fn free_spare_memory(&mut self) {
        (self.per_thread, self.largest_grid) = Default::default();
        self.grid_room.shrink(0);
        self.claim.shrink(self.index_bytes());
    }

    /// Claims the memory for the tiles' index and for a quadtree of their cells. Tiles that lie far apart take more,
    /// since each has a row and a column of its own, and a long path to it in the tree.
    pub fn claim_room(&mut self) -> Result<()> {
        let lines_apart = self.lines.each_ref().map(|line| {
            line.keys().next().zip(line.keys().next_back()).map_or(0, |(first, last)| last.abs_diff(*first))
        });
        let squares = |level: u32| ((lines_apart[0] >> level) + 1).saturating_mul((lines_apart[1] >> level) + 1);
        let nodes: u64 =
            (2..u64::BITS).map(squares).take_while(|&count| count > 1).map(|count| count.min(self.len() as u64)).sum();
        self.claim.resize(
            self.index_bytes() + self.layers() as u64 * (self.infos.len() as u64 * TREE_BYTES + nodes * NODE_BYTES),
        )
    }

    fn index_bytes(&self) -> u64 {
        self.infos.len() as u64 * INDEX_BYTES + (self.lines[0].len() + self.lines[1].len()) as u64 * LINE_BYTES
    }

    /// Makes the tile that lies in `direction` from `tile`. If memory runs out, it records that and returns `None`.
    #[cold]
    pub(super) fn make_beside(&mut self, tile: u32, direction: usize) -> Option<u32> {
        let place = self.lattice.beside(self.places[tile as usize], direction).expect("nothing reaches through a wall");
        self.make(place).map_err(|error| self.memory_error = Some(error)).ok()
    }

    /// Returns the tile at `place`, and makes it first if it does not exist.
    #[inline]
    pub(super) fn tile_at(&mut self, place: Place) -> Result<u32> {
        self.ids.get(&place).copied().map_or_else(|| self.make(place), Ok)
    }

    /// Adds an empty tile at `place`, and links it with its neighbours.
    pub(super) fn make(&mut self, place: Place) -> Result<u32> {
        let tile = self.vacant.pop().map_or_else(|| self.grow(), Ok)?;
        self.ids.insert(place, tile);
        (0..2).for_each(|axis| self.lines[axis].entry(place[axis]).or_default().push(tile));
        let find = |direction| {
            self.lattice.beside(place, direction).and_then(|place| self.ids.get(&place)).map_or(NO_TILE, |&id| id)
        };
        let neighbours = std::array::from_fn(find);
        (self.places[tile as usize], self.infos[tile as usize]) =
            (place, TileInfo { neighbours, shape: self.lattice.shape(place) });
        self.link_neighbours(neighbours, tile);
        Ok(tile)
    }

    /// Points the links of the `neighbours` of some place at `tile`.
    fn link_neighbours(&mut self, neighbours: [u32; 9], tile: u32) {
        for (direction, neighbour) in neighbours.into_iter().enumerate().filter(|&(_, neighbour)| neighbour != NO_TILE)
        {
            self.infos[neighbour as usize].neighbours[2 * ITSELF - direction] = tile;
        }
    }

    /// Adds a new id to all the vectors, and returns it.
    fn grow(&mut self) -> Result<u32> {
        self.reserve(1)?;
        self.infos.push(TileInfo { neighbours: [NO_TILE; 9], shape: TileShape::WHOLE });
        self.places.push(Place::default());
        self.due.push(TilePart::default());
        let count = self.infos.len();
        self.awake.0.resize(count.div_ceil(64), 0);
        for generation in [&mut self.now, &mut self.before] {
            generation.rows.as_vec().resize(count * self.slots, TileRows::default());
            generation.bit_counts.resize(count);
            generation.used.resize(if generation.used.is_empty() { 0 } else { count }, TilePart::default());
        }
        Ok(count as u32 - 1)
    }

    /// Removes the tiles that are empty and asleep, such as a spaceship leaves behind it.
    pub(super) fn remove_empty_tiles(&mut self) {
        for tile in 1..self.infos.len() {
            let (neighbours, is_empty) =
                (self.infos[tile].neighbours, |generation: &Generation| generation.is_empty(tile, self.slots));
            if neighbours[ITSELF] != NO_TILE
                && self.due[tile].rows == 0
                && is_empty(&self.now)
                && is_empty(&self.before)
            {
                self.link_neighbours(neighbours, NO_TILE);
                self.ids.remove(&self.places[tile]);
                self.vacant.push(tile as u32);
            }
        }
        for line in &mut self.lines {
            line.values_mut()
                .for_each(|tiles| tiles.retain(|&tile| self.infos[tile as usize].neighbours[ITSELF] != NO_TILE));
            line.retain(|_, tiles| !tiles.is_empty());
        }
        self.cleanup_at = self.len() + self.len() / 4 + 16;
    }
}
