//! StreamLife, against a naive simulator and against plain Hashlife.

use super::{Cells, Trial, high_life, naively};
use crate::Settings;
use crate::engines::hashlife::two_way_share;
use crate::model::isa::Isa;
use crate::model::rule::Rule;
use crate::model::topology::Topology;
use crate::naive::contest_rule;
use fastrand::Rng;

const GLIDER: &[&str] = &[".#.", "..#", "###"];
const LIGHT_SHIP: &[&str] = &["#..#.", "....#", "#...#", ".####"];

/// Returns two streams of ships at random intervals. They go opposite ways, the second so many rows south of the first.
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

/// At the nearest distances the streams crash, and at the farthest StreamLife must see that they do not.
#[test]
fn streams_that_pass_at_any_distance_follow_the_naive_simulator() {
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
