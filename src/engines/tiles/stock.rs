//! Making tiles and removing them, and the memory that they claim.

use super::lattice::Place;
use super::{NOWHERE, State, Tiles, slots};
use crate::base::error::Result;
use crate::kernel::states::Stepper;
use crate::kernel::tile::{ITSELF, Part, Rows, Shape, Site};

/// What finds and counts a tile, and room for its part of a layer's tree, so that the cells can always be saved.
const INDEX_BYTES: u64 = 250;
const TREE_BYTES: u64 = 550;
/// A row or a column of tiles, and a node of a tree.
const LINE_BYTES: u64 = 100;
const NODE_BYTES: u64 = 28;

/// All that a tile takes among others.
pub(crate) fn tile_bytes(stepper: &Stepper) -> u64 {
    INDEX_BYTES + (2 * slots(stepper) * size_of::<Rows>()) as u64 + stepper.coding.layers() as u64 * TREE_BYTES
}

impl Tiles {
    /// Makes room for so many more tiles.
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        let (layers, slots) = (self.layers(), self.slots);
        self.check_room((self.sites.len() + more) as u64)?;
        self.claim.grow(more as u64 * (INDEX_BYTES + layers as u64 * TREE_BYTES))?;
        [&mut self.now, &mut self.before]
            .into_iter()
            .try_for_each(|state| state.rows.room_for(more * slots).map(drop))?;
        self.ids.reserve(more);
        self.sites.reserve(more);
        Ok(())
    }

    /// Fails if so many tiles could never fit.
    pub(super) fn check_room(&self, tiles: u64) -> Result<()> {
        self.claim.budget().check(if tiles < u32::MAX.into() { tiles * self.tile_bytes } else { u64::MAX })
    }

    /// Gives up the room for a tree, to whoever is making one, until the next advance.
    pub fn shed(&mut self) {
        (self.shares, self.largest_sheet) = Default::default();
        self.sheet_room.shrink(0);
        self.claim.shrink(self.index_bytes());
    }

    /// Tiles that lie far apart have a line each, and a long path to them in a tree.
    pub fn claim_room(&mut self) -> Result<()> {
        let lines_apart = self.lines.each_ref().map(|line| {
            line.keys().next().zip(line.keys().next_back()).map_or(0, |(first, last)| last.abs_diff(*first))
        });
        let squares = |level: u32| ((lines_apart[0] >> level) + 1).saturating_mul((lines_apart[1] >> level) + 1);
        let nodes: u64 =
            (2..u64::BITS).map(squares).take_while(|&count| count > 1).map(|count| count.min(self.len() as u64)).sum();
        self.claim.resize(
            self.index_bytes() + self.layers() as u64 * (self.sites.len() as u64 * TREE_BYTES + nodes * NODE_BYTES),
        )
    }

    fn index_bytes(&self) -> u64 {
        self.sites.len() as u64 * INDEX_BYTES + (self.lines[0].len() + self.lines[1].len()) as u64 * LINE_BYTES
    }

    #[cold]
    pub(super) fn make_beside(&mut self, tile: u32, direction: usize) -> Option<u32> {
        let place = self.lattice.beside(self.places[tile as usize], direction).expect("nothing reaches through a wall");
        self.make(place).map_err(|shortage| self.shortage = Some(shortage)).ok()
    }

    #[inline]
    pub(super) fn tile_at(&mut self, place: Place) -> Result<u32> {
        self.ids.get(&place).copied().map_or_else(|| self.make(place), Ok)
    }

    /// Adds an empty tile, and tells its neighbours.
    pub(super) fn make(&mut self, place: Place) -> Result<u32> {
        let tile = self.vacant.pop().map_or_else(|| self.grow(), Ok)?;
        self.ids.insert(place, tile);
        (0..2).for_each(|axis| self.lines[axis].entry(place[axis]).or_default().push(tile));
        let find = |direction| {
            self.lattice.beside(place, direction).and_then(|place| self.ids.get(&place)).map_or(NOWHERE, |&id| id)
        };
        let around = std::array::from_fn(find);
        (self.places[tile as usize], self.sites[tile as usize]) =
            (place, Site { around, shape: self.lattice.shape(place) });
        self.tell_neighbours(around, tile);
        Ok(tile)
    }

    fn tell_neighbours(&mut self, around: [u32; 9], tile: u32) {
        for (direction, neighbour) in around.into_iter().enumerate().filter(|&(_, neighbour)| neighbour != NOWHERE) {
            self.sites[neighbour as usize].around[2 * ITSELF - direction] = tile;
        }
    }

    pub(super) fn grow(&mut self) -> Result<u32> {
        self.reserve(1)?;
        self.sites.push(Site { around: [NOWHERE; 9], shape: Shape::WHOLE });
        self.places.push(Place::default());
        self.due.push(Part::default());
        let count = self.sites.len();
        self.awake.0.resize(count.div_ceil(64), 0);
        for state in [&mut self.now, &mut self.before] {
            state.rows.as_vec().resize(count * self.slots, Rows::default());
            state.census.resize(count);
            state.used.resize(if state.used.is_empty() { 0 } else { count }, Part::default());
        }
        Ok(count as u32 - 1)
    }

    /// Removes the tiles that are empty and asleep, such as a spaceship leaves behind it.
    pub(super) fn weed(&mut self) {
        for tile in 1..self.sites.len() {
            let (around, is_empty) = (self.sites[tile].around, |state: &State| state.is_empty(tile, self.slots));
            if around[ITSELF] != NOWHERE && self.due[tile].rows == 0 && is_empty(&self.now) && is_empty(&self.before) {
                self.tell_neighbours(around, NOWHERE);
                self.ids.remove(&self.places[tile]);
                self.vacant.push(tile as u32);
            }
        }
        for line in &mut self.lines {
            line.values_mut()
                .for_each(|tiles| tiles.retain(|&tile| self.sites[tile as usize].around[ITSELF] != NOWHERE));
            line.retain(|_, tiles| !tiles.is_empty());
        }
        self.weed_at = self.len() + self.len() / 4 + 16;
    }
}
