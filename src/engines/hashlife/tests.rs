//! Jumps on many threads, and as streams, beside a naive simulator.

use super::{Halt, Hashlife, Manner, Tools, two_way_share};
use crate::base::memory::Budget;
use crate::base::workers::Workers;
use crate::kernel::Kernel;
use crate::model::automaton::System;
use crate::model::grid::Grid;
use crate::model::isa::Isa;
use crate::model::rule::Rule;
use crate::model::topology::{Size, Topology};
use crate::naive::{Board, contest_rule, live_neighbours};
use crate::quadtree::{Builder, Forest, Jump, Store};
use crate::{Error, GcPolicy, NodeTable, Settings};
use fastrand::Rng;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

/// Rows come first.
type Cells = BTreeSet<[i64; 2]>;

const GLIDER: &[&str] = &[".#.", "..#", "###"];
const LIGHT_SHIP: &[&str] = &["#..#.", "....#", "#...#", ".####"];

struct Trial {
    forest: Forest,
    hashlife: Hashlife,
    kernel: Kernel,
    workers: Workers,
}

impl Trial {
    fn new(cells: &Cells, rule: Rule, topology: Topology, threads: usize, settings: &Settings) -> Self {
        const FAR: i64 = 1 << 20;
        let mut builder = Builder::new(Store::new(settings, &Budget::new(settings.max_memory))).unwrap();
        cells.iter().for_each(|[y, x]| builder.add((x + FAR) as u64, (y + FAR) as u64, 1).unwrap());
        let (store, layers) = builder.finish(&[-FAR; 2].map(Into::into)).unwrap();
        Self {
            forest: Forest::new(store, &layers, settings.gc).unwrap(),
            hashlife: Hashlife::new(&System::of_rule(rule, topology), settings),
            kernel: Kernel::new(rule, settings.isa),
            workers: Workers::whatever_the_cores(threads),
        }
    }

    fn try_jump(&mut self, k: u16, as_streams: bool, mut gives_up: impl FnMut() -> bool + Send) -> Result<(), Halt> {
        let tools = Tools {
            base: &super::Bits(&self.kernel),
            kernel: &self.kernel,
            workers: &self.workers,
            has_wire: false,
            record: None,
        };
        let watcher = &mut |_: &Store| if gives_up() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        self.hashlife.jump(
            &mut self.forest,
            Jump { k, odd: false },
            if as_streams { Manner::Streams } else { Manner::Plain },
            tools,
            watcher,
        )
    }

    fn jump(&mut self, k: u16, as_streams: bool) {
        assert!(self.try_jump(k, as_streams, || false).is_ok());
    }

    fn cells(&self) -> Cells {
        let mut cells = Cells::new();
        let mut add = |square: &crate::kernel::Square, [left, top]: [i64; 2]| {
            let live = (0..1024).filter(|at| square.row(*at as usize / 32) >> (at % 32) & 1 == 1);
            cells.extend(live.map(|at| [top + at / 32, left + at % 32]));
            Ok(())
        };
        self.forest.store.for_each_leaf(self.forest.layers()[0], &mut add).unwrap();
        cells
    }
}

fn cells_of(board: &Board) -> Cells {
    let [left, top] = Size::new(board.width as u64, board.height as u64).unwrap().corner();
    board.live_cells().map(|(x, y)| [top + y as i64, left + x as i64]).collect()
}

/// On the plane.
fn naively(cells: &Cells, steps: u32, rule: &impl Fn([[bool; 3]; 3]) -> bool) -> Cells {
    (0..steps).fold(cells.clone(), |cells, _| {
        let mut around = crate::base::hash::new_map::<[i64; 2], [[bool; 3]; 3]>();
        for (&[y, x], at) in cells.iter().flat_map(|cell| (0..9).map(move |at| (cell, at))) {
            around.entry([y + 1 - at / 3, x + 1 - at % 3]).or_default()[at as usize / 3][at as usize % 3] = true;
        }
        around.into_iter().filter(|&(_, around)| rule(around)).map(|(cell, _)| cell).collect()
    })
}

/// Two streams of ships at random intervals that go opposite ways, the second so many rows south of the first.
fn streams(ship: &[&str], count: usize, rows_apart: i64, random: &mut Rng) -> Cells {
    let (mut cells, slope) = (Cells::new(), i64::from(ship == GLIDER));
    for (way, south) in [(1, 5), (-1, 5 + rows_apart)] {
        let mut along = 0;
        for _ in 0..count {
            along += random.i64(12..40);
            let shape = (0..).zip(ship).flat_map(|(y, row)| row.match_indices('#').map(move |(x, _)| [y, x as i64]));
            cells.extend(shape.map(|[y, x]| [along * slope + south + way * y, along + way * x]));
        }
    }
    cells
}

#[test]
fn running_out_of_ids_collects_and_then_fails_cleanly() {
    let (start, torus) = (Board::soup(256, 256, 1), Topology::Torus(Size::new(256, 256).unwrap()));
    let run = |most_ids: usize| {
        let mut trial = Trial::new(&cells_of(&start), Rule::life(), torus, 1, &Settings::default());
        trial.forest.forget();
        trial.forest.store.limit_ids(most_ids);
        (trial.try_jump(8, false, || false), trial.cells(), trial.forest.store.counters.collections)
    };
    let (outcome, cells, collections) = run(750);
    assert!(outcome.is_ok() && collections > 2, "{collections} collections");
    assert!(cells == cells_of(&start.after(256, &contest_rule([2, 3, 3]))));
    let (outcome, cells, _) = run(150);
    assert!(matches!(outcome, Err(Halt::Failed(Error::OutOfMemory { needed, limit })) if needed > limit));
    assert!(cells == cells_of(&start));
}

#[test]
fn many_threads_under_tiny_caps_and_random_interrupts_give_the_cells_of_one() {
    let seeds = std::env::var("LIFELEAP_SEEDS").map_or(30, |count| count.parse().unwrap());
    let (mut helped, mut collections, mut interrupts) = ([0; 2], 0, 0);
    for seed in 0..seeds {
        let random = &mut Rng::with_seed(seed);
        let (threads, sides) = (2 + seed as usize % 15, [random.usize(100..400), random.usize(100..400)]);
        let size = Size::new(sides[0] as u64, sides[1] as u64).unwrap();
        let topology = [Topology::Plane, Topology::Torus(size), Topology::Bounded(size)][seed as usize % 3];
        let cells = cells_of(&Board::soup(sides[0], sides[1], seed));
        let settings = Settings {
            max_memory: Some(random.u64(260_000..400_000)),
            gc: random.choice([GcPolicy::KeepUseful, GcPolicy::KeepLive, GcPolicy::DropAll]).unwrap(),
            table: random.choice([NodeTable::LockFree, NodeTable::LockFree, NodeTable::Hashbrown]).unwrap(),
            ..Settings::default()
        };
        let mut alone = Trial::new(&cells, Rule::life(), topology, 1, &Settings::default());
        let mut crew = Trial::new(&cells, Rule::life(), topology, threads, &settings);
        let has_streams = seed % 2 == 0 && matches!(topology, Topology::Plane | Topology::Torus(_));
        for k in [8, random.u16(0..4), 6, random.u16(4..10)] {
            let k = alone.hashlife.max_jump().min(k.into()) as u16;
            let before = alone.cells();
            let mut patience = 1;
            while let Err(halt) = crew.try_jump(k, has_streams && k >= 4, || random.u32(..=patience) == 0) {
                assert!(matches!(halt, Halt::GivenUp) && crew.cells() == before, "seed {seed}: {halt:?}");
                (patience, interrupts) = (2 * patience, interrupts + 1);
            }
            alone.jump(k, false);
            assert!(crew.cells() == alone.cells(), "seed {seed}, 2^{k}");
        }
        helped[usize::from(has_streams)] += crew.hashlife.crew.helped;
        collections += crew.forest.store.counters.collections;
    }
    assert!(
        helped[0] > 0 && helped[1] > 0 && collections > seeds && interrupts > seeds,
        "{helped:?} {collections} {interrupts}"
    );
}

#[test]
fn threads_follow_the_naive_simulator_on_every_grid() {
    let (start, size, life) = (Board::soup(300, 200, 5), Size::new(300, 200).unwrap(), contest_rule([2, 3, 3]));
    for (topology, expected) in [
        (Topology::Torus(size), start.after(128, &life)),
        (Topology::Bounded(size), start.after_within_walls(128, &life)),
    ] {
        for isa in Isa::available() {
            let mut trial =
                Trial::new(&cells_of(&start), Rule::life(), topology, 4, &Settings { isa, ..Settings::default() });
            trial.jump(7, false);
            let mut cells = Grid::small(size.bitmap_sides());
            trial.forest.store.paint(trial.forest.layers()[0], &mut cells, size.corner());
            assert!(
                cells == Grid::of_board(&expected) && trial.hashlife.crew.threads_used() == 4,
                "{topology} on {isa:?}"
            );
        }
    }
}

/// At the nearest distances they crash, and at the farthest StreamLife must see that they do not.
#[test]
fn streams_that_pass_at_any_distance_follow_the_naive_simulator() {
    let high_life =
        |cells: [[bool; 3]; 3]| matches!((cells[1][1], live_neighbours(cells)), (_, 3) | (true, 2) | (false, 6));
    let (random, isas) = (&mut Rng::with_seed(0), Vec::from_iter(Isa::available()));
    for (case, rows_apart) in (-42..=42).enumerate() {
        let ship = if case % 4 == 3 { LIGHT_SHIP } else { GLIDER };
        let mirror = random.bool();
        let turn = |[y, x]: [i64; 2]| {
            if !mirror {
                [y, x]
            } else if ship == GLIDER {
                [y, -x]
            } else {
                [x, y]
            }
        };
        let cells: Cells = streams(ship, 7, rows_apart, random).into_iter().map(turn).collect();
        let (rule, expected) = match case % 5 {
            0 => ("B36/S23", naively(&cells, 336, &high_life)),
            // No glider travels under this rule.
            1 => ("B3/S2", naively(&cells, 336, &contest_rule([2, 2, 3]))),
            _ => ("B3/S23", naively(&cells, 336, &contest_rule([2, 3, 3]))),
        };
        for &isa in &isas {
            let mut trial =
                Trial::new(&cells, rule.parse().unwrap(), Topology::Plane, 1, &Settings { isa, ..Settings::default() });
            [4, 8, 6].into_iter().for_each(|k| trial.jump(k, true));
            assert!(trial.cells() == expected, "{rule}, {rows_apart} rows apart, on {isa:?}");
        }
    }
}

fn traffic_in(Trial { forest, kernel, .. }: &Trial) -> f64 {
    let sample = forest.store.sample_blocks::<crate::quadtree::NodeId>(forest.layers(), 200).sample;
    two_way_share(&Vec::from_iter(sample.iter().map(|block| block.map(|leaf| *forest.store.square(leaf)))), kernel)
}

#[test]
fn long_streams_cost_streamlife_far_less_than_hashlife() {
    for (ship, isa) in [GLIDER, LIGHT_SHIP].into_iter().flat_map(|ship| Isa::available().map(move |isa| (ship, isa))) {
        let (cells, settings) =
            (streams(ship, 500, 40, &mut Rng::with_seed(1)), Settings { isa, ..Settings::default() });
        let [plain, parted] = [false, true].map(|as_streams| {
            let mut trial = Trial::new(&cells, Rule::life(), Topology::Plane, 1, &settings);
            assert!(traffic_in(&trial) > 0.0);
            [6, 14].into_iter().for_each(|k| trial.jump(k, as_streams));
            (trial.forest.store.counters.misses(), trial.cells())
        });
        assert!(parted.1 == plain.1 && parted.1.len() == cells.len());
        assert!(4 * parted.0 < plain.0, "{} RESULTs against {}", parted.0, plain.0);
        let other = Trial::new(&cells, "B3/S2".parse().unwrap(), Topology::Plane, 1, &settings);
        assert_eq!(traffic_in(&other), 0.0);
    }
}
