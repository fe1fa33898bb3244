//! Jumps that are made by a mosaic.

use super::{Cells, Trial, cells_of, high_life, naively};
use crate::engines::hashlife::JumpError;
use crate::model::rule::Rule;
use crate::model::topology::{Size, Topology};
use crate::naive::Board;
use crate::quadtree::Level;
use crate::{GcPolicy, Settings};
use fastrand::Rng;

impl Trial {
    /// Makes every later jump start by a mosaic of this `level`, with this `budget`.
    fn force_mosaic(&mut self, level: Level, budget: f64) {
        self.hashlife.mosaics.as_mut().unwrap().forced = Some((level, budget));
    }

    /// Returns how many jumps mosaics have finished.
    fn mosaic_jumps(&self) -> u64 {
        self.forest.store.level_counts().iter().map(|counts| counts.mosaic_jumps).sum()
    }
}

fn in_life(cells: &Cells, threads: usize, settings: &Settings) -> Trial {
    Trial::new(cells, Rule::life(), Topology::Plane, threads, settings)
}

fn without_mosaics(cells: &Cells) -> Trial {
    in_life(cells, 1, &Settings { mosaic: false, ..Settings::default() })
}

/// Returns so many soups with this `side`, each at some place within 1000 cells of the origin.
fn scattered_soups(count: usize, side: usize, random: &mut Rng) -> Cells {
    let soup = |_| {
        let ([top, left], seed) = ([random.i64(-1000..1000), random.i64(-1000..1000)], random.u64(..));
        cells_of(&Board::soup(side, side, seed)).into_iter().map(move |[y, x]| [top + y, left + x])
    };
    (0..count).flat_map(soup).collect()
}

#[test]
fn a_mosaic_of_any_level_follows_the_naive_simulator() {
    for seed in 0..6 {
        let start = scattered_soups(seed as usize, 12, &mut Rng::with_seed(seed));
        let expected = naively(&start, 512, &high_life);
        for level in 6..=8 {
            let mut trial = Trial::new(&start, "B36/S23".parse().unwrap(), Topology::Plane, 1, &Settings::default());
            trial.force_mosaic(level, f64::INFINITY);
            (0..2).for_each(|_| trial.jump(8, false));
            assert!(trial.cells() == expected && trial.mosaic_jumps() == 2, "seed {seed}, level {level}");
        }
    }
}

#[test]
fn a_mosaic_keeps_up_with_cells_that_spread_at_the_speed_of_light() {
    let (start, seeds) = (Cells::from([[31, 30], [31, 31]]), "B2/S".parse().unwrap());
    let mut trial = Trial::new(&start, seeds, Topology::Plane, 1, &Settings::default());
    trial.force_mosaic(6, f64::INFINITY);
    trial.jump(8, false);
    let expected = naively(&start, 256, &|cells| !cells[1][1] && crate::naive::live_neighbours(cells) == 2);
    assert!(trial.cells() == expected && trial.mosaic_jumps() == 1 && expected.first().unwrap()[0] == 31 - 256);
}

#[test]
fn mosaics_on_many_threads_under_tiny_caps_and_random_interrupts_give_the_cells_of_the_recursion() {
    let (mut jumps, mut helped, mut collections, mut interrupts) = (0, 0, 0, 0);
    for seed in 0..16 {
        let random = &mut Rng::with_seed(seed);
        let cells = scattered_soups(4, 90, random);
        let gc = random.choice([GcPolicy::KeepUseful, GcPolicy::KeepLive, GcPolicy::DropAll]).unwrap();
        let settings = Settings { max_memory: Some(random.u64(700_000..1_000_000)), gc, ..Settings::default() };
        let (mut plain, mut trial) = (without_mosaics(&cells), in_life(&cells, 1 + seed as usize % 4, &settings));
        for k in [10, 9, 11] {
            trial.force_mosaic(random.u32(7..=9), f64::INFINITY);
            let (before, mut patience) = (plain.cells(), 1);
            let (jumps_before, collections_before) = (trial.mosaic_jumps(), trial.forest.store.counters.collections);
            let helped_before = trial.hashlife.threads.helpers_work;
            while let Err(halt) = trial.try_jump(k, false, || random.u32(..=patience) == 0) {
                assert!(matches!(halt, JumpError::GivenUp) && trial.cells() == before, "seed {seed}: {halt:?}");
                (patience, interrupts) = (4 * patience, interrupts + 1);
            }
            plain.jump(k, false);
            assert!(trial.cells() == plain.cells(), "seed {seed}, 2^{k}");
            if trial.mosaic_jumps() > jumps_before {
                jumps += 1;
                helped += trial.hashlife.threads.helpers_work - helped_before;
                collections += trial.forest.store.counters.collections - collections_before;
            }
        }
    }
    assert!(
        jumps > 24 && helped > 0 && collections > 24 && interrupts > 48,
        "{jumps} {helped} {collections} {interrupts}"
    );
}

#[test]
fn the_recursion_takes_over_from_a_mosaic_that_is_too_slow_or_too_large() {
    let cells = scattered_soups(3, 40, &mut Rng::with_seed(1));
    // The first would take 2^36 steps. The second has room for its pieces at first, but not for its gliders' tracks.
    for (k, budget, max_memory) in [(40, 1e6, None), (15, f64::INFINITY, Some(1 << 20))] {
        let mut trial = in_life(&cells, 2, &Settings { max_memory, ..Settings::default() });
        let mut plain = without_mosaics(&cells);
        trial.force_mosaic(6, budget);
        [&mut trial, &mut plain].into_iter().for_each(|trial| trial.jump(6, false));
        assert_eq!(trial.mosaic_jumps(), 1);
        [&mut trial, &mut plain].into_iter().for_each(|trial| trial.jump(k, false));
        assert!(trial.cells() == plain.cells() && trial.mosaic_jumps() == 1, "2^{k}");
    }
}

#[test]
fn mosaics_are_chosen_while_large_squares_are_new_and_not_once_they_recur() {
    let mut trial = in_life(&cells_of(&Board::soup(1000, 1000, 2)), 1, &Settings::default());
    (6..16).for_each(|k| trial.jump(k, false));
    let while_burning = trial.mosaic_jumps();
    (16..24).for_each(|k| trial.jump(k, false));
    let once_settled = trial.mosaic_jumps();
    (24..40).for_each(|k| trial.jump(k, false));
    assert!(while_burning > 0 && trial.mosaic_jumps() == once_settled, "{while_burning} {once_settled}");
}

#[test]
fn mosaics_make_few_lookups_in_vain_on_a_pattern_that_comes_to_repeat() {
    let lookups = |mosaic| {
        let settings = Settings { mosaic, ..Settings::default() };
        let mut trial = in_life(&cells_of(&Board::soup(1000, 1000, 3)), 1, &settings);
        (6..30).for_each(|k| trial.jump(k, false));
        (trial.forest.store.counters.lookups(), trial.mosaic_jumps())
    };
    let [(with, jumps), (without, _)] = [true, false].map(lookups);
    assert!(jumps > 0 && with < without + without / 3, "{jumps} {with} {without}");
}

#[test]
fn there_are_no_mosaics_on_a_finite_grid() {
    let size = Size::new(64, 64).unwrap();
    for topology in [Topology::Torus(size), Topology::Bounded(size)] {
        assert!(Trial::new(&Cells::new(), Rule::life(), topology, 1, &Settings::default()).hashlife.mosaics.is_none());
    }
}
