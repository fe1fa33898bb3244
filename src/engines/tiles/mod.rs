//! The tile engine: its cost follows what is active, however large or far-flung the pattern is.
//!
//! Only the tiles with something in or near them exist. A *pass* takes a few steps, and writes over the cells of two
//! passes ago. If it finds a tile and its halo as they were then, the next pass would write what is there already. So
//! the tile *sleeps* until a change reaches it, and then only the part that it reaches is *due*. That holds only
//! while passes keep their length: a pass of another length wakes every tile.
//!
//! Under a circuit a tile has a plane of bits for each layer, and eight are stepped at once (`kernel::tile`). Under any
//! other rule it has `bytes`, which are stepped on `sheets`. Most tiles reach their neighbours by links. Across a seam, or
//! at a long range, they go by the grid's tiling of the plane.

mod bytes;
mod cells;
mod costs;
mod lattice;
mod sheets;
mod stock;
mod view;
mod waking;

pub(crate) use costs::{best_step_seconds, sheet_load, sleeping_period, step_seconds};
pub(crate) use stock::tile_bytes;

use crate::base::error::{Error, Result};
use crate::base::hash::{Map, new_map};
use crate::base::memory::{Budget, Buffer, Claim};
use crate::base::workers::Workers;
use crate::kernel::LANES;
use crate::kernel::states::{self, Stepper};
use crate::kernel::tile::{self, HEIGHT, Part, Pass, Rows, Site, WIDTH};
use crate::model::area::Area;
use crate::model::automaton::{Coding, System};
use crate::model::grid::set_bits;
use crate::model::isa::Isa;
use cells::Census;
use costs::{best_pass, threads};
use lattice::{Lattice, Place, area_of};
use std::collections::BTreeMap;
use view::View;

pub(crate) const TILE_CELLS: usize = WIDTH * HEIGHT;
/// Stands for every tile that does not exist. It is always empty.
const NOWHERE: u32 = 0;

/// The room for one state of a tile, in planes of bits.
fn slots(stepper: &Stepper) -> usize {
    if stepper.is_circuit() { stepper.coding.layers() } else { bytes::SLOTS }
}

#[derive(Debug)]
pub(crate) struct Tiles {
    lattice: Lattice,
    isa: Isa,
    coding: Coding,
    has_bytes: bool,
    slots: usize,
    tile_bytes: u64,
    /// Whether cells may appear anywhere.
    fills_empty_space: bool,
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
    due: Vec<Part>,
    /// The length of the last pass, and how many like it there have been in a row.
    run: (usize, u64),
    /// What such a pass takes over a whole tile.
    pass_seconds: f64,
    suited: Suited,
    /// The work of the last pass that was not woken by a change of length.
    activity: Option<f64>,
    stepping: Vec<(u32, Part)>,
    /// One for each thread.
    shares: Vec<Share>,
    /// For all but the states and the sheets.
    claim: Claim,
    largest_sheet: [usize; 2],
    sheet_room: Claim,
    /// Why a tile that the next pass needs could not be made.
    shortage: Option<Error>,
}

/// One thread's working room, and what it finds in a pass.
#[derive(Debug, Default)]
struct Share {
    lanes: tile::Scratch,
    scratch: states::Scratch,
    /// The parts of tiles that changed.
    changes: Vec<(u32, Part)>,
    /// For sheets, the areas that those changes can reach, each with a tile that is near it.
    stirred: Vec<(u32, Area)>,
}

/// The length of pass that was chosen for a gap between stops, at some activity.
#[derive(Clone, Copy, Debug)]
struct Suited {
    gap: u64,
    activity: f64,
    steps: usize,
}

#[derive(Debug)]
struct State {
    /// The slots of each tile.
    rows: Buffer<Rows>,
    census: Census,
    /// The part of each tile that is not empty. It is kept only if the rule has a birth range.
    used: Vec<Part>,
}

#[derive(Debug, Default)]
struct TileSet(Vec<u64>);

impl TileSet {
    #[inline]
    fn insert(&mut self, tile: u32) {
        self.0[tile as usize / 64] |= 1 << (tile % 64);
    }

    #[inline(always)]
    fn drain(&mut self) -> impl Iterator<Item = u32> {
        let words = self.0.iter_mut().enumerate().filter(|(_, bits)| **bits != 0);
        words.flat_map(|(word, bits)| set_bits(std::mem::take(bits)).map(move |bit| (64 * word + bit) as u32))
    }
}

impl Tiles {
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
            sites: Vec::new(),
            places: Vec::new(),
            now: State { rows: Buffer::new(budget), census: Census::default(), used: Vec::new() },
            before: State { rows: Buffer::new(budget), census: Census::default(), used: Vec::new() },
            ids: new_map(),
            lines: Default::default(),
            vacant: Vec::new(),
            weed_at: 0,
            awake: TileSet::default(),
            run: (0, 0),
            due: Vec::new(),
            pass_seconds: 0.0,
            suited: Suited { gap: 0, activity: 0.0, steps: lattice.longest_pass },
            activity: None,
            stepping: Vec::new(),
            shares: Vec::new(),
            claim: budget.empty_claim(),
            largest_sheet: [0; 2],
            sheet_room: budget.empty_claim(),
            shortage: None,
        };
        tiles.grow()?;
        Ok(tiles)
    }

    /// The tiles that exist.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The work of a pass, in whole tiles, once there have been enough passes to tell.
    pub fn activity(&self) -> Option<f64> {
        self.activity
    }

    /// The length that passes have, but for a last one before a stop.
    pub fn pass_length(&self) -> usize {
        self.suited.steps
    }

    /// Settles the length of passes, for stops that are `gap` steps apart.
    pub fn suit(&mut self, gap: u64, stepper: &Stepper) {
        let (tiles, Suited { gap: old_gap, activity, steps }) = (self.len() as f64, self.suited);
        let awake = self.activity.unwrap_or(tiles).max(1.0);
        if gap != old_gap || !(0.8 * activity..1.25 * activity).contains(&awake) {
            self.suited = Suited {
                gap,
                activity: awake,
                steps: best_pass(tiles, awake, gap, self.lattice.longest_pass, steps, stepper).0,
            };
        }
    }

    /// Steps on from an odd or an even generation, after [`Self::suit`]. It stops early if memory runs out, and
    /// returns the steps taken, or the error if there were none.
    pub fn advance(&mut self, steps: u64, odd: bool, stepper: &Stepper, workers: &Workers) -> Result<u64> {
        self.claim_room()?;
        let mut done = 0;
        while done < steps {
            let length = (steps - done).min(self.suited.steps as u64);
            if length as usize != self.run.0 {
                self.start_afresh(length as usize, stepper);
            }
            let passed = self.shortage.take().map_or_else(|| self.pass(odd != (done % 2 == 1), stepper, workers), Err);
            if let Err(shortage) = passed {
                // Some changes have woken nothing.
                self.run.0 = 0;
                return if done > 0 { Ok(done) } else { Err(shortage) };
            }
            done += length;
            if self.stepping.is_empty() {
                done = steps - (steps - done) % (2 * length);
            }
        }
        Ok(done)
    }

    fn pass(&mut self, odd: bool, stepper: &Stepper, workers: &Workers) -> Result<()> {
        self.stepping.clear();
        self.awake.drain().for_each(|tile| self.stepping.push((tile, std::mem::take(&mut self.due[tile as usize]))));
        let (load, threads) = if stepper.is_circuit() {
            self.step_lanes(odd, stepper, workers)
        } else {
            self.step_sheets(odd, stepper, workers)?
        };
        std::mem::swap(&mut self.now, &mut self.before);
        self.run.1 += 1;
        if self.run.1 == 1 {
            // What this pass wrote over was no earlier state, so being unchanged proves nothing.
            (0..self.stepping.len()).for_each(|at| self.wake(self.stepping[at].0, self.stepping[at].1));
        }
        let (mut shares, reach) = (std::mem::take(&mut self.shares), self.run.0 * stepper.range);
        for Share { changes, stirred, .. } in &mut shares[..threads] {
            for (tile, changed) in changes.drain(..) {
                self.now.census.forget(tile);
                if stepper.is_circuit() {
                    self.wake_around(tile, changed, reach);
                } else if !self.now.used.is_empty() {
                    let most = area_of(Area::default(), changed.with(self.now.used[tile as usize]));
                    self.now.used[tile as usize] = self.used_within(tile, most);
                }
            }
            stirred.drain(..).for_each(|(tile, area)| self.wake_near(tile, area));
        }
        self.shares = shares;
        if self.run.1 > 2 {
            self.activity = Some(load);
        }
        if self.len() >= self.weed_at {
            self.weed();
        }
        Ok(())
    }

    /// Steps what is due under a circuit, and returns the work in whole tiles and the threads that shared it.
    fn step_lanes(&mut self, odd: bool, Stepper { kernel, .. }: &Stepper, workers: &Workers) -> (f64, usize) {
        let Self { lattice, ids, places, slots, sites, now, before, stepping, shares, run: (steps, _), .. } = self;
        let bands: usize = stepping.iter().map(|(_, due)| due.bands()).map(|[first, end]| end - first + 1).sum();
        let load = bands as f64 / (HEIGHT / LANES + 1) as f64;
        let threads = threads(load, self.pass_seconds, workers);
        shares.resize_with(shares.len().max(threads), Share::default);
        let (view, mut rest) =
            (View { lattice, ids, places, slots: *slots, rows: &now.rows, used: [&[]; 2] }, &mut before.rows[..]);
        let surroundings = &|tile, layer| view.surroundings(tile, layer);
        let work = stepping.chunks(stepping.len().div_ceil(threads).max(1)).zip(shares).rev();
        let passes = work.map(|(tiles, Share { lanes: scratch, changes, .. })| {
            let to = rest.split_off_mut(tiles[0].0 as usize * view.slots..).unwrap_or_default();
            Pass { sites, from: view.rows, tiles, to, steps: *steps, odd, surroundings, scratch, changes }
        });
        if threads == 1 {
            passes.for_each(|pass| kernel.step_tiles(pass));
        } else {
            let mut passes: Vec<_> = passes.map(Some).collect();
            workers.for_each(&mut passes, |_, pass| pass.take().into_iter().for_each(|pass| kernel.step_tiles(pass)));
        }
        (load, threads)
    }

    #[inline]
    fn area(&self, tile: u32) -> Area {
        self.lattice.area(self.places[tile as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::grid::Grid;
    use crate::model::rule::Rule;
    use crate::model::topology::{Size, Topology, moved};
    use crate::naive::{self, Board};

    fn life(isa: Isa) -> Stepper {
        Stepper::new(&Rule::life().into(), isa)
    }

    fn tiles_of(board: &Board, topology: Topology, corner: [i64; 2]) -> Tiles {
        let mut tiles =
            Tiles::new(&System::of_rule(Rule::life(), topology), &life(Isa::best()), &Budget::NONE).unwrap();
        board
            .live_cells()
            .for_each(|(x, y)| tiles.paste(0, [corner[0] + x as i64, corner[1] + y as i64], &[1]).unwrap());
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
                let stepper = self::life(isa);
                let mut tiles = tiles_of(
                    &start,
                    if is_torus { Topology::Torus(size) } else { Topology::Bounded(size) },
                    size.corner(),
                );
                for done in (0..steps).step_by(gap as usize) {
                    tiles.suit(gap, &stepper);
                    tiles.advance(gap.min(steps - done), false, &stepper, &workers).unwrap();
                    tiles.settle();
                }
                let mut grid = Grid::small([width, height]);
                tiles.paint(0, &mut grid, size.corner());
                assert!(
                    grid == expected && tiles.now.census.total == expected.live_cells().count() as u64,
                    "{size:?} {is_torus} {isa:?} gap {gap}"
                );
                assert_eq!(tiles.bounds(), expected.bounds().map(|spans| moved(spans, size.corner())), "{isa:?}");
                assert!(
                    steps < 3000 || tiles.activity.is_some_and(|awake| awake < tiles.len() as f64 / 2.0),
                    "few tiles have fallen asleep"
                );
                assert!(width < 1000 || gap < 30 || tiles.shares.len() == 2, "the work was not shared");
            }
        }
    }

    #[test]
    fn a_glider_on_the_plane_leaves_no_tiles_behind_it() {
        let (stepper, workers) = (life(Isa::best()), Workers::new(None));
        let mut tiles = tiles_of(&Board::drawn(3, 3, &["###", "#..", ".#."]), Topology::Plane, [5, 7]);
        tiles.suit(40_000, &stepper);
        tiles.advance(40_000, false, &stepper, &workers).unwrap();
        tiles.settle();
        assert_eq!((tiles.now.census.total, tiles.bounds()), (5, Some([-9995..-9992, -9993..-9990])));
        assert!(tiles.sites.len() < 40);
    }
}
