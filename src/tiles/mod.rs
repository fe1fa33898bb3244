//! The tile engine: its cost follows what is active, however large or far-flung the pattern is.
//!
//! Only the tiles with something in or near them exist. A *pass* takes a few steps, and writes over the cells of two
//! passes ago. If it finds a tile and its halo as they were then, the next pass would write what is there already. So
//! the tile *sleeps* until a change reaches it. That holds only while passes keep their length: a pass of another
//! length wakes every tile.

mod cells;
mod lattice;

use crate::hash::{Map, new_map};
use crate::kernel::Kernel;
use crate::kernel::tile::{Directions, HALO, HEIGHT, ITSELF, Pass, Rows, Shape, Site, WIDTH, reach};
use crate::model::grid::set_bits;
use crate::model::topology::Topology;
use crate::workers::Workers;
use cells::Census;
use lattice::{Lattice, Place};
use std::collections::BTreeMap;

pub(crate) const TILE_CELLS: usize = WIDTH * HEIGHT;
/// A tile's two states, and what finds and counts it.
pub(crate) const TILE_BYTES: u64 = 2 * size_of::<Rows>() as u64 + 150;
/// With fewer tiles of Life each, threads spend longer meeting than they save.
const TILES_PER_THREAD: f64 = 64.0;
/// Fetching a tile and putting it back takes about this long, in seconds.
const HANDLING: f64 = 60e-9;
/// Stands for every tile that does not exist. It is always empty.
const NOWHERE: u32 = 0;

#[derive(Debug)]
pub(crate) struct Tiles {
    lattice: Lattice,
    sites: Vec<Site>,
    places: Vec<Place>,
    /// The cells now, and one pass ago.
    now: State,
    before: State,
    ids: Map<Place, u32>,
    /// The tiles of each column, and of each row.
    lines: [BTreeMap<i64, Vec<u32>>; 2],
    vacant: Vec<u32>,
    /// With this many tiles, the empty ones are removed.
    weed_at: usize,
    awake: TileSet,
    /// The length of the last pass, and how many like it there have been in a row.
    run: (usize, u64),
    /// The length that passes have, but for a last one before a stop.
    chosen_steps: usize,
    /// The tiles in the last pass that was not woken by a change of length.
    activity: usize,
    stepping: Vec<u32>,
    changes: Vec<Vec<(u32, Directions)>>,
}

#[derive(Debug, Default)]
struct State {
    rows: Vec<Rows>,
    census: Census,
}

#[derive(Debug, Default)]
struct TileSet(Vec<u64>);

impl TileSet {
    #[inline]
    fn insert(&mut self, tile: u32) {
        self.0[tile as usize / 64] |= 1 << (tile % 64);
    }

    fn contains(&self, tile: u32) -> bool {
        self.0[tile as usize / 64] >> (tile % 64) & 1 == 1
    }

    #[inline(always)]
    fn drain(&mut self) -> impl Iterator<Item = u32> {
        let words = self.0.iter_mut().enumerate().filter(|(_, bits)| **bits != 0);
        words.flat_map(|(word, bits)| set_bits(std::mem::take(bits)).map(move |bit| (64 * word + bit) as u32))
    }
}

/// The seconds that a pass takes over one tile.
fn pass_cost(steps: usize, kernel: &Kernel) -> f64 {
    HANDLING + (steps * 64 * (HEIGHT + steps)) as f64 * kernel.seconds_per_cell() * 1.1
}

/// The best length of pass for stops that are `gap` steps apart, and the tiles then awake on average. The `favourite`
/// is kept unless another is clearly better.
fn best_pass(tiles: f64, awake: f64, gap: u64, most: usize, favourite: usize, kernel: &Kernel) -> (usize, f64) {
    // A last pass of another length wakes all the tiles, as do the two after it.
    let woken =
        |steps: usize| if gap.is_multiple_of(steps as u64) { 0.0 } else { 3.0 * tiles * steps as f64 / gap as f64 };
    let cost = |&(steps, awake): &(usize, f64)| {
        // Under the longest pass more periods sleep.
        let bias = if steps == favourite { 0.9 } else { 1.0 } * if steps == HALO { 0.8 } else { 1.0 };
        bias * awake * pass_cost(steps, kernel) / steps as f64
    };
    let passes = (1..=gap.min(most as u64) as usize).map(|steps| (steps, awake + woken(steps)));
    passes.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("a gap is a step at least")
}

fn threads(awake: usize, steps: usize, kernel: &Kernel, workers: &Workers) -> usize {
    workers.count((awake as f64 * pass_cost(steps, kernel) / (TILES_PER_THREAD * 3.0 * HANDLING)) as usize)
}

/// Roughly the seconds that a step takes, in passes of some length.
pub(crate) fn step_seconds(awake: f64, steps: usize, kernel: &Kernel, workers: &Workers) -> f64 {
    // Lanes that have no tile are stepped all the same.
    let threads = threads(awake as usize, steps, kernel, workers);
    (awake + 2.0) * pass_cost(steps, kernel) / steps as f64 / if threads > 1 { (threads as f64).powf(0.8) } else { 1.0 }
}

/// The same in the best passes, if stops are `gap` steps apart.
pub(crate) fn best_step_seconds(tiles: f64, awake: f64, gap: u64, kernel: &Kernel, workers: &Workers) -> f64 {
    let (steps, awake) = best_pass(tiles, awake, gap, HALO, 0, kernel);
    step_seconds(awake, steps, kernel, workers)
}

impl Tiles {
    pub fn new(topology: Topology) -> Self {
        let mut tiles = Self {
            lattice: Lattice::new(topology),
            sites: Vec::new(),
            places: Vec::new(),
            now: State::default(),
            before: State::default(),
            ids: new_map(),
            lines: Default::default(),
            vacant: Vec::new(),
            weed_at: 0,
            awake: TileSet::default(),
            run: (0, 0),
            chosen_steps: 0,
            activity: 0,
            stepping: Vec::new(),
            changes: Vec::new(),
        };
        tiles.grow();
        tiles
    }

    /// The tiles that exist.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The tiles that a pass steps, once there have been enough passes to tell.
    pub fn activity(&self) -> Option<usize> {
        (self.weed_at > 0).then_some(self.activity)
    }

    /// The steps after which a sleeping tile is the same again.
    pub fn round(&self) -> u64 {
        2 * if self.chosen_steps == 0 { self.lattice.halo() } else { self.chosen_steps } as u64
    }

    /// Settles the length of passes, for stops that are `gap` steps apart.
    pub fn suit(&mut self, gap: u64, kernel: &Kernel) {
        let (tiles, awake) = (self.len() as f64, self.activity().unwrap_or(self.len()) as f64);
        self.chosen_steps = best_pass(tiles, awake.max(1.0), gap, self.lattice.halo(), self.chosen_steps, kernel).0;
    }

    /// Steps on from an odd or an even generation, after [`Self::suit`]. It stops early once there are over
    /// `most_tiles`, and returns the steps taken.
    pub fn advance(&mut self, steps: u64, odd: bool, most_tiles: usize, kernel: &Kernel, workers: &Workers) -> u64 {
        let mut done = 0;
        while done < steps && self.len() <= most_tiles {
            let length = (steps - done).min(self.chosen_steps as u64);
            self.pass(length as usize, odd != (done % 2 == 1), kernel, workers);
            done += length;
            if self.stepping.is_empty() {
                done = steps - (steps - done) % (2 * length);
            }
        }
        done
    }

    fn pass(&mut self, steps: usize, odd: bool, kernel: &Kernel, workers: &Workers) {
        if steps != self.run.0 {
            self.start_afresh(steps);
        }
        self.stepping.clear();
        self.stepping.extend(self.awake.drain());
        let threads = threads(self.stepping.len(), steps, kernel, workers);
        self.changes.resize_with(self.changes.len().max(threads), Vec::new);
        let (sites, from, mut rest) = (&self.sites[..], &self.now.rows[..], &mut self.before.rows[..]);
        let mut shares = self
            .stepping
            .chunks(self.stepping.len().div_ceil(threads).next_multiple_of(8).max(1))
            .zip(&mut self.changes)
            .rev()
            .map(|(tiles, changes)| {
                let to = rest.split_off_mut(tiles[0] as usize..).unwrap_or_default();
                Some(Pass { sites, from, tiles, to, steps, odd, changes })
            });
        if threads == 1 {
            shares.next().flatten().into_iter().for_each(|pass| kernel.step_tiles(pass));
        } else {
            workers.for_each(&mut shares.collect::<Vec<_>>(), |_, pass| {
                pass.take().into_iter().for_each(|pass| kernel.step_tiles(pass))
            });
        }
        std::mem::swap(&mut self.now, &mut self.before);
        self.run.1 += 1;
        if self.run.1 == 1 {
            // What this pass wrote over was no earlier state, so being unchanged proves nothing.
            self.stepping.iter().for_each(|&tile| self.awake.insert(tile));
        }
        for share in 0..threads {
            let mut changes = std::mem::take(&mut self.changes[share]);
            for (tile, directions) in changes.drain(..) {
                self.now.census.forget(tile);
                self.wake_around(tile, directions);
            }
            self.changes[share] = changes;
        }
        if self.run.1 > 2 {
            self.activity = self.stepping.len();
            if self.len() >= self.weed_at {
                self.weed();
            }
        }
    }

    /// Makes it as if all had been empty until now, so that live cells are changes.
    fn start_afresh(&mut self, steps: usize) {
        self.run = (steps, 0);
        self.before.rows.fill(Rows::default());
        self.before.census.clear();
        for tile in 1..self.sites.len() {
            let rows = &self.now.rows[tile];
            self.wake_around(tile as u32, reach(rows, cells::columns(rows), self.sites[tile].shape, steps));
        }
    }

    #[inline]
    fn wake_around(&mut self, tile: u32, directions: Directions) {
        for direction in set_bits(directions.into()) {
            let neighbour = match self.sites[tile as usize].around[direction] {
                NOWHERE => self.make_beside(tile, direction),
                neighbour => neighbour,
            };
            self.awake.insert(neighbour);
        }
    }

    #[cold]
    fn make_beside(&mut self, tile: u32, direction: usize) -> u32 {
        self.make(self.lattice.beside(self.places[tile as usize], direction).expect("nothing reaches through a wall"))
    }

    /// Adds an empty tile, and tells its neighbours.
    fn make(&mut self, place: Place) -> u32 {
        let tile = self.vacant.pop().unwrap_or_else(|| self.grow());
        self.ids.insert(place, tile);
        (0..2).for_each(|axis| self.lines[axis].entry(place[axis]).or_default().push(tile));
        let find = |direction| {
            self.lattice.beside(place, direction).and_then(|place| self.ids.get(&place)).map_or(NOWHERE, |&id| id)
        };
        let around = std::array::from_fn(find);
        (self.places[tile as usize], self.sites[tile as usize]) =
            (place, Site { around, shape: self.lattice.shape(place) });
        self.tell_neighbours(around, tile);
        tile
    }

    fn tell_neighbours(&mut self, around: [u32; 9], tile: u32) {
        for (direction, neighbour) in around.into_iter().enumerate().filter(|&(_, neighbour)| neighbour != NOWHERE) {
            self.sites[neighbour as usize].around[2 * ITSELF - direction] = tile;
        }
    }

    fn grow(&mut self) -> u32 {
        self.sites.push(Site { around: [NOWHERE; 9], shape: Shape::WHOLE });
        self.places.push(Place::default());
        let count = self.sites.len();
        self.awake.0.resize(count.div_ceil(64), 0);
        for state in [&mut self.now, &mut self.before] {
            state.rows.push(Rows::default());
            state.census.resize(count);
        }
        count as u32 - 1
    }

    /// Removes the tiles that are empty and asleep, such as a spaceship leaves behind it.
    fn weed(&mut self) {
        for tile in 1..self.sites.len() {
            let (around, is_empty) = (self.sites[tile].around, |state: &State| cells::columns(&state.rows[tile]) == 0);
            if around[ITSELF] != NOWHERE
                && !self.awake.contains(tile as u32)
                && is_empty(&self.now)
                && is_empty(&self.before)
            {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Isa;
    use crate::model::grid::Grid;
    use crate::model::rule::Rule;
    use crate::model::topology::Size;
    use crate::naive::{self, Board};

    fn tiles_of(board: &Board, topology: Topology, corner: [i64; 2]) -> Tiles {
        let mut tiles = Tiles::new(topology);
        board.live_cells().for_each(|(x, y)| tiles.paste([corner[0] + x as i64, corner[1] + y as i64], &[1]));
        tiles
    }

    #[test]
    fn sleeping_changes_nothing_as_a_soup_settles_whatever_the_gaps() {
        let (life, workers) = (naive::contest_rule([2, 3, 3]), Workers::new(2.try_into().ok()));
        let cases = [(213, 197, 3000), (6, 330, 300), (53, 49, 500), (3, 2, 40), (105, 101, 500), (1300, 470, 30)];
        for ((width, height, steps), is_torus) in cases.into_iter().flat_map(|case| [(case, true), (case, false)]) {
            let (start, size) = (Board::soup(width, height, 1), Size::new(width as u64, height as u64).unwrap());
            let expected = Grid::of_board(&if is_torus {
                start.after(steps, &life)
            } else {
                start.after_within_walls(steps, &life)
            });
            for (isa, gap) in Isa::available().flat_map(|isa| [1, 7, 10, 101, steps].map(|gap| (isa, gap))) {
                let kernel = Kernel::new(Rule::life(), isa);
                let mut tiles = tiles_of(
                    &start,
                    if is_torus { Topology::Torus(size) } else { Topology::Bounded(size) },
                    size.corner(),
                );
                for done in (0..steps).step_by(gap as usize) {
                    tiles.suit(gap, &kernel);
                    tiles.advance(gap.min(steps - done), false, usize::MAX, &kernel, &workers);
                    tiles.settle(isa);
                }
                let mut grid = Grid::new(width, height);
                tiles.paint(&mut grid, size.corner());
                assert!(
                    grid == expected && tiles.population() == expected.population(),
                    "{size:?} {is_torus} {isa:?} gap {gap}"
                );
                assert!(steps < 3000 || tiles.activity < tiles.len() / 2, "few tiles have fallen asleep");
                assert!(width < 1000 || gap < 30 || tiles.changes.len() == 2, "the work was not shared");
            }
        }
    }

    #[test]
    fn a_glider_on_the_plane_leaves_no_tiles_behind_it() {
        let (kernel, workers) = (Kernel::new(Rule::life(), Isa::best()), Workers::new(None));
        let mut tiles = tiles_of(&Board::drawn(3, 3, &["###", "#..", ".#."]), Topology::Plane, [5, 7]);
        tiles.suit(40_000, &kernel);
        tiles.advance(40_000, false, usize::MAX, &kernel, &workers);
        tiles.settle(Isa::best());
        assert_eq!((tiles.population(), tiles.bounds()), (5, Some([-9995..-9992, -9993..-9990])));
        assert!(tiles.sites.len() < 40);
    }
}
