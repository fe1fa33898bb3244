//! Tests StreamLife as users meet it. Also tests macrocell files, whose trees keep the alignment that the file gave
//! them.

use crate::common::*;
use crate::naive::Board;
use fastrand::Rng;
use lifeleap::stats::{Method, Stats};
use lifeleap::{Engine, Format, Pattern, Rect, Settings, Topology, Viewport};

type Change<'a> = dyn Fn(&mut Pattern) -> lifeleap::Result<()> + 'a;

/// Returns a file of two streams of `count` gliders at random intervals, which go opposite ways 40 rows apart.
fn two_streams(count: usize) -> String {
    let (mut text, mut random) = (String::from("#Life 1.06\n"), Rng::with_seed(0));
    for (way, south) in [(1, 0), (-1, 40)] {
        let mut along = 0;
        for _ in 0..count {
            along += random.i64(12..40);
            let cells = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
            text.extend(cells.map(|(x, y)| format!("{} {}\n", along + way * x, along + south + way * y)));
        }
    }
    text
}

#[test]
fn auto_gives_long_streams_to_streamlife_and_a_cap_changes_nothing() {
    let (text, steps) = (two_streams(12_000), 1u64 << 20);
    let start = cells_of(&read(&text));
    let moved =
        |&(x, y): &(i64, i64)| if y - x < 20 { (x + (1 << 18), y + (1 << 18)) } else { (x - (1 << 18), y - (1 << 18)) };
    for (engine, cap) in [(Engine::Auto, None), (Engine::Streamlife, Some(12 << 20))] {
        let settings = settings(|all| (all.engine, all.max_memory) = (engine, cap));
        let mut pattern = Pattern::read(text.as_bytes(), &settings).unwrap();
        pattern.advance(steps).unwrap();
        assert!(cells_of(&pattern) == start.iter().map(moved).collect(), "{engine:?}");
        assert!(steps_of(&pattern.stats(), Method::Streamlife) > steps / 2, "{:?}", pattern.stats().engines);
        assert_eq!(pattern.sample().collections > 0, cap.is_some());
    }
}

#[test]
fn an_edit_between_jumps_reaches_both_streams() {
    let [plain, parted] = [Engine::Hashlife, Engine::Streamlife].map(|engine| {
        let mut pattern = Pattern::read(two_streams(40).as_bytes(), &settings(|all| all.engine = engine)).unwrap();
        pattern.advance(256u32).and_then(|()| pattern.fill(&Rect::new(200, 200, 300u32, 300u32), 0)).unwrap();
        pattern.advance(256u32).and_then(|()| pattern.set_automaton("B3/S238".parse().unwrap(), None)).unwrap();
        pattern.advance(257u32).map(|()| cells_of(&pattern)).unwrap()
    });
    assert!(plain == parted && !plain.is_empty());
}

#[test]
fn statistics_that_name_streamlife_still_open() {
    let stats: Stats = serde_json::from_str(include_str!("../fixtures/0.2/streamlife.json")).unwrap();
    assert_eq!(steps_of(&stats, Method::Streamlife), 64);
}

#[test]
fn a_macrocell_file_keeps_its_nodes() {
    // Each of this square's 64 leaves is either full or empty. If the tree were aligned one row off, none would be.
    let text = format!("[M2]\n{}\n4 1 1 1 1\n5 2 2 2 2\n6 3 3 0 0\n7 4 4 4 4\n8 5 5 5 5\n", "********$".repeat(8));
    let pattern = read(text);
    assert_eq!(pattern.bounds(), Some(Rect::new(-128, -127, 256u32, 224u32)));
    assert_eq!(pattern.stats().store.leaves, 2);
}

/// Sides and places are chosen to put cells on, and just beyond, the edges of the trees.
#[test]
fn cells_from_a_macrocell_file_are_like_any_others() {
    let describe = |pattern: &Pattern| {
        let shades = |zoom| format!("{:?}", pattern.snapshot().unwrap().shades(&Viewport::new(-64, -64, zoom, 70, 70)));
        let states: Vec<_> = (-66..66).map(|at| pattern.state(at / 2, at)).collect();
        let files = [Format::Macrocell, Format::Rle].map(|format| written(pattern, format));
        (files, pattern.bounds(), pattern.population(), pattern.fingerprint(), states, [0, 3, 6].map(shades))
    };
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let [width, height] = [(); 2].map(|()| random.choice([3, 62, 63, 64, 65, 66, 127, 128, 129, 130]).unwrap());
        let rule = random.choice(["B3/S23", "B3/S23", "B013468/S0258"]).unwrap();
        let grid = ["".into(), format!(":T{width},{height}"), format!(":P{width},{height}")];
        let centred = rle_of(&Board::soup(width, height, seed), &format!("{rule}{}", grid[seed as usize % 3]));
        let settings: Settings = settings(|all| all.engine = ENGINES[seed as usize % ENGINES.len()]);
        let mut patterns = [centred.clone(), written(&read(centred), Format::Macrocell)]
            .map(|text| Pattern::read(text.as_bytes(), &settings).unwrap());
        let (steps, area) = (random.choice([0u32, 2, 64]).unwrap(), Rect::new(-1, -1, 2u32, 2u32));
        let changes: [&Change; 4] = [
            &|pattern| pattern.fill_randomly(&area, 0.5, seed),
            &|pattern| pattern.advance(steps),
            &|pattern| pattern.set_topology(Topology::Plane),
            &|pattern| pattern.advance(70u32),
        ];
        // A picture makes the next jump centre the tree, so most cases go some way without one.
        for (number, change) in changes.into_iter().enumerate() {
            if number >= seed as usize % 4 {
                assert!(describe(&patterns[0]) == describe(&patterns[1]), "seed {seed}, before change {number}");
            }
            patterns.iter_mut().for_each(|pattern| change(pattern).unwrap());
        }
        assert!(cells_of(&patterns[0]) == cells_of(&patterns[1]), "seed {seed}");
    }
    for engine in ENGINES {
        let text = written(&read(GLIDER), Format::Macrocell);
        let mut glider = Pattern::read(text.as_bytes(), &settings(|all| all.engine = engine)).unwrap();
        assert_eq!(glider.period(100u32, |_| {}).unwrap(), read(GLIDER).period(100u32, |_| {}).unwrap());
    }
}
