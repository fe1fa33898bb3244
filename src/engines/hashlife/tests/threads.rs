//! Jumps on many threads, under tight limits.

use super::{Trial, cells_of};
use crate::engines::hashlife::JumpError;
use crate::model::bitmap::Bitmap;
use crate::model::isa::Isa;
use crate::model::rule::Rule;
use crate::model::topology::{Size, Topology};
use crate::naive::{Board, contest_rule};
use crate::{Error, GcPolicy, NodeTable, Settings};
use fastrand::Rng;

#[test]
fn running_out_of_ids_collects_and_then_fails_cleanly() {
    let (start, torus) = (Board::soup(256, 256, 1), Topology::Torus(Size::new(256, 256).unwrap()));
    let run = |most_ids: usize| {
        let mut trial = Trial::new(&cells_of(&start), Rule::life(), torus, 1, &Settings::default());
        trial.forest.forget();
        trial.forest.store.limit_ids(most_ids);
        trial.forest.store.widen_tables();
        (trial.try_jump(8, false, || false), trial.cells(), trial.forest.store.counters.collections)
    };
    let (outcome, cells, collections) = run(1200);
    assert!(outcome.is_ok() && collections > 2, "{collections} collections");
    assert!(cells == cells_of(&start.after(256, &contest_rule([2, 3, 3]))));
    let (outcome, cells, _) = run(250);
    assert!(matches!(outcome, Err(JumpError::Failed(Error::OutOfMemory { needed, limit })) if needed > limit));
    assert!(cells == cells_of(&start));
}

#[test]
fn many_threads_under_tiny_caps_and_random_interrupts_give_the_cells_of_one() {
    let seeds = std::env::var("LIFELEAP_SEEDS").map_or(30, |count| count.parse().unwrap());
    let (mut helped, mut collections, mut interrupts) = ([0; 2], 0, 0);
    let (mut parallel_collections, mut parallel_refills) = (0, [0; 2]);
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
        let mut many = Trial::new(&cells, Rule::life(), topology, threads, &settings);
        if seed % 4 < 2 {
            many.forest.store.widen_tables();
        }
        let has_streams = seed % 2 == 0 && matches!(topology, Topology::Plane | Topology::Torus(_));
        for k in [8, random.u16(0..4), 6, random.u16(4..10)] {
            let k = alone.hashlife.max_jump().min(k.into()) as u16;
            let before = alone.cells();
            let mut patience = 1;
            while let Err(halt) = many.try_jump(k, has_streams && k >= 4, || random.u32(..=patience) == 0) {
                assert!(matches!(halt, JumpError::GivenUp) && many.cells() == before, "seed {seed}: {halt:?}");
                (patience, interrupts) = (2 * patience, interrupts + 1);
            }
            alone.jump(k, false);
            assert!(many.cells() == alone.cells(), "seed {seed}, 2^{k}");
        }
        helped[usize::from(has_streams)] += many.hashlife.threads.helpers_work;
        collections += many.forest.store.counters.collections;
        parallel_collections += many.forest.store.counters.parallel_collections;
        parallel_refills[usize::from(settings.table == NodeTable::LockFree)] +=
            many.forest.store.parallel_node_refills();
    }
    assert!(
        parallel_collections > seeds && !parallel_refills.contains(&0),
        "{parallel_collections} {parallel_refills:?}"
    );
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
            let mut cells = Bitmap::new_unclaimed(size.bitmap_sides());
            trial.forest.store.paint(trial.forest.layers()[0], &mut cells, size.corner());
            assert!(
                cells == Bitmap::of_board(&expected) && trial.hashlife.threads.most_used() == 4,
                "{topology} on {isa:?}"
            );
        }
    }
}

#[test]
fn a_large_soup_gets_helper_threads_under_the_usual_thresholds() {
    let (cells, torus) = (cells_of(&Board::soup(1024, 1024, 3)), Topology::Torus(Size::new(1024, 1024).unwrap()));
    let settings = Settings { max_memory: Some(16 << 20), ..Settings::default() };
    let mut alone = Trial::with_usual_thresholds(&cells, Rule::life(), torus, 1, &Settings::default());
    let mut many = Trial::with_usual_thresholds(&cells, Rule::life(), torus, 4, &settings);
    [&mut alone, &mut many].into_iter().for_each(|trial| trial.jump(12, false));
    assert!(many.cells() == alone.cells());
    let (threads, store) = (&many.hashlife.threads, &many.forest.store);
    let counts = [threads.helpers_work as u64, store.counters.parallel_collections, store.parallel_node_refills()];
    assert!(!counts.contains(&0), "{counts:?}");
}
