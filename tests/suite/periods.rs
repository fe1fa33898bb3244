//! Checks periods against those of known patterns, and against a search that remembers every state.

use crate::common::*;
use crate::naive::Board;
use lifeleap::{BigInt, Engine, Pattern, PeriodKind, Rect, Settings, Size, Topology};
use std::collections::HashMap;

/// Searches for up to `most` steps, and returns the kind, the transient, the period, (dx, dy) and the exact period as
/// text.
fn summary(pattern: &mut Pattern, most: u64) -> String {
    let Some(found) = pattern.period(most, |_| {}).unwrap() else { return "unknown".into() };
    let exact = found.exact_period.map_or("never".into(), |steps| steps.to_string());
    format!("{:?} {} {} ({}, {}) {exact}", found.kind, found.transient, found.period, found.dx, found.dy)
}

#[test]
fn famous_patterns_have_their_famous_periods() {
    for (text, expected) in [
        ("xs4_33", "Still 0 1 (0, 0) 1"),
        ("xp2_7", "Oscillator 0 2 (0, 0) 2"),
        ("xp15_4r4z4r4", "Oscillator 0 15 (0, 0) 15"),
        (GLIDER, "Spaceship 0 4 (1, 1) never"),
        ("x = 5, y = 4\nbo2bo$o$o3bo$4o!", "Spaceship 0 4 (-2, 0) never"),
        ("x = 8, y = 3\n6bo$2o$bo3b3o!", "Dies 130 1 (0, 0) 1"),
        ("x = 0, y = 0, rule = B0/S\n!", "Dies 0 1 (0, 0) 1"),
        ("x = 2, y = 2, rule = B2/S:T9,9\no$bo!", "Oscillator 0 2 (0, 0) 2"),
        ("x = 3, y = 3, rule = B3/S23:T9973,10000\nbo$2bo$3o!", "Spaceship 0 4 (1, 1) 398920000"),
        (
            "x = 3, y = 3, rule = B3/S23:T1099511627776,3000000019\nbo$2bo$3o!",
            "Spaceship 0 4 (1, 1) 13194139616874883710976",
        ),
    ] {
        assert_eq!(summary(&mut read(text), 1 << 24), expected, "{text}");
    }
}

#[test]
fn nothing_is_claimed_beyond_the_limit_and_the_pattern_stays_put() {
    let mut diehard = read("x = 8, y = 3\n6bo$2o$bo3b3o!");
    let start = cells_of(&diehard);
    assert_eq!([130, 131].map(|most| summary(&mut diehard, most)), ["unknown", "Dies 130 1 (0, 0) 1"]);
    assert_eq!((cells_of(&diehard), diehard.generation()), (start, &0u32.into()));
    assert_eq!(summary(&mut example("gosper-gun.rle"), 10_000), "unknown");
}

#[test]
fn small_tori_agree_with_remembering_every_state() {
    let mut proved = 0;
    for seed in 0..240 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (rule, width, height) = (TwoStateRule::random(&mut random), random.usize(1..8), random.usize(1..7));
        let soup = Board::soup(width, height, seed);
        let moved = |board: &Board, dx: usize, dy: usize| {
            Board::from_fn(width, height, |x, y| board.get((x + width - dx) % width, (y + height - dy) % height))
        };
        // A state is the literal cells together with the background. All states with only background count as the same.
        let mut boards = vec![Board::from_fn(width, height, |x, y| soup.get(x, y) != rule.background(0))];
        let mut first_return = |shifts: usize| {
            let mut seen = HashMap::new();
            (0..600).find_map(|time| {
                boards.extend((boards.len() == time).then(|| boards[time - 1].step(&|cells| rule.lives(cells))));
                let least =
                    (0..shifts).map(|shift| moved(&boards[time], shift % width, shift / width).cells).min().unwrap();
                let background = rule.background(time as u64);
                let state = least.contains(&!background).then_some((least, background));
                seen.insert(state, time).map(|earlier| (earlier, time - earlier))
            })
        };
        let (Some((transient, period)), Some((_, exact))) = (first_return(width * height), first_return(1)) else {
            continue;
        };
        let text = rle_of(&soup, &format!("{}:T{width},{height}", rule.spelling));
        let mut pattern =
            Pattern::read(text.as_bytes(), &settings(|all| all.engine = ENGINES[seed as usize % ENGINES.len()]))
                .unwrap();
        let found = pattern.period(600u32, |_| {}).unwrap().unwrap();
        assert_eq!(
            (found.transient, found.period, found.exact_period),
            (transient.into(), period.into(), Some(exact.into())),
            "{text}"
        );
        let [dx, dy] = [(found.dx, width), (found.dy, height)]
            .map(|(shift, side)| i64::try_from(shift).unwrap().rem_euclid(side as i64) as usize);
        assert!(
            found.kind == PeriodKind::Dies || moved(&boards[transient], dx, dy) == boards[transient + period],
            "{text}"
        );
        assert_eq!(found.kind == PeriodKind::Spaceship, exact != period);
        proved += 1;
    }
    assert!(proved > 200);
}

#[test]
fn a_period_in_the_millions_is_found_by_jumps() {
    // A glider that never meets the block comes home after crossing both sides a whole number of times.
    let mut pattern = read(GLIDER);
    pattern.fill(&Rect::new(40, 0, 2u32, 2u32), 1).unwrap();
    pattern.set_topology(Topology::Torus(Size::new(80 * 101, 80 * 103).unwrap())).unwrap();
    assert_eq!(summary(&mut pattern, 1 << 24), "Oscillator 0 3328960 (0, 0) 3328960");
}

#[test]
fn a_box_around_a_gun_repeats_and_one_downstream_waits_for_the_first_glider() {
    let mut gun = example("gosper-gun.rle");
    let around = gun.region_period(&Rect::new(0, 0, 36u32, 9u32), 1u32 << 24, |_| {}).unwrap().unwrap();
    assert_eq!((around.kind, around.transient, around.period), (PeriodKind::Oscillator, 0u32.into(), 30u32.into()));
    let downstream = Rect::new(510, 500, 12u32, 3u32);
    let far = gun.region_period(&downstream, 1u32 << 24, |_| {}).unwrap().unwrap();
    let mut views = Vec::new();
    for _ in 0..2200 {
        views.push(
            (510..522).flat_map(|x| (500..503).map(move |y| (x, y))).map(|(x, y)| gun.state(x, y)).collect::<Vec<_>>(),
        );
        gun.advance(1u32).unwrap();
    }
    let transient = (0..2170).rfind(|&time| views[time] != views[time + 30]).unwrap() + 1;
    assert_eq!((far.transient, far.period), (transient.into(), 30u32.into()));
}

#[test]
fn a_box_on_a_torus_sees_a_glider_pass_once_a_lap() {
    let far = BigInt::from(1) << 70u32;
    // The first box is near an edge, the third overhangs two, and the last is nowhere near.
    let boxes = [
        (Rect::new(40, 40, 4u32, 4u32), 560u32),
        (Rect::new(-3, -3, 4u32, 4u32), 560),
        (Rect::new(-100, -90, 1u32 << 30, 75u32), 560),
        (Rect::new(far.clone(), far, 9u32, 9u32), 1),
    ];
    for (region, period) in boxes {
        let found = [Engine::Hashlife, Engine::Dense, Engine::Tiles, Engine::Auto].map(|engine| {
            let mut settings = Settings::default();
            settings.engine = engine;
            let mut glider =
                Pattern::read(&b"x = 3, y = 3, rule = B3/S23:T140,140\nbo$2bo$3o!"[..], &settings).unwrap();
            let found = glider.region_period(&region, 5000u32, |_| {}).unwrap().unwrap();
            (found.transient, found.period)
        });
        assert!(found.iter().all(|found| *found == (0u32.into(), period.into())), "{region:?}: {found:?}");
    }
}

#[test]
fn a_box_at_an_edge_sees_what_a_naive_simulator_does() {
    let life = crate::naive::contest_rule([2, 3, 3]);
    // The last torus is too narrow for the box's surroundings to be stepped separately from the rest.
    for (width, height, is_torus) in [(70, 64, true), (70, 64, false), (150, 20, false), (40, 30, true)] {
        let (start, size) = (Board::soup(width, height, 2), Size::new(width as u64, height as u64).unwrap());
        let step = |board: &Board| Some(if is_torus { board.step(&life) } else { board.after_within_walls(1, &life) });
        let states: Vec<_> = std::iter::successors(Some(start.clone()), step).take(3000).collect();
        let topology = if is_torus { Topology::Torus(size) } else { Topology::Bounded(size) };
        let (mut pattern, grid) =
            (Pattern::new("B3/S23".parse().unwrap(), topology, &Settings::default()).unwrap(), size.rect());
        for (x, y) in start.live_cells() {
            pattern.fill(&Rect::new(&grid.x + x, &grid.y + y, 1u32, 1u32), 1).unwrap();
        }
        for (left, top) in [(0, 0), (width - 15, height - 15)] {
            let view = |time: usize| Board::from_fn(15, 15, |x, y| states[time].get(left + x, top + y));
            let region = Rect::new(&grid.x + left, &grid.y + top, 15u32, 15u32);
            let found = pattern.region_period(&region, 2999u32, |_| {}).unwrap().unwrap();
            let period = (1..100).find(|period| (2800..2900).all(|time| view(time) == view(time + period))).unwrap();
            let transient = (0..2900).rfind(|&time| view(time) != view(time + period)).unwrap() + 1;
            assert_eq!((found.transient, found.period), (transient.into(), period.into()), "{topology} at {left}");
        }
    }
}

#[test]
fn an_expected_period_is_proved_and_divided_down_to_the_least() {
    let least = |text: &str, steps: lifeleap::BigUint| {
        let found = read(text).period_dividing(steps, |_| {}).unwrap()?;
        Some(format!("{:?} {} ({}, {})", found.kind, found.period, found.dx, found.dy))
    };
    assert_eq!(least("xp15_4r4z4r4", 6300u32.into()).unwrap(), "Oscillator 15 (0, 0)");
    assert_eq!(least(GLIDER, lifeleap::parse_steps("10^30").unwrap()).unwrap(), "Spaceship 4 (1, 1)");
    assert_eq!(least(GLIDER, (4 * ((1u64 << 61) - 1)).into()).unwrap(), "Spaceship 4 (1, 1)");
    assert_eq!(least("xs4_33", 1_000_003u32.into()).unwrap(), "Still 1 (0, 0)");
    // The last becomes a block, but is not one yet.
    for (text, steps) in [("xp15_4r4z4r4", 50u32), (GLIDER, 2), ("x = 2, y = 2\n2o$o!", 4)] {
        assert_eq!(least(text, steps.into()), None, "{text}");
    }
    assert!(read(GLIDER).period_dividing(0u32, |_| {}).is_err());
}

#[test]
fn a_period_that_is_a_huge_power_of_two_is_found() {
    // The main search would take days to get so far. Only the probe, which tries powers of two, can find this period.
    let mut pattern = read(GLIDER);
    pattern.fill(&Rect::new(40, 0, 2u32, 2u32), 1).unwrap();
    pattern.set_topology(Topology::Torus(Size::new(1 << 40, 1 << 40).unwrap())).unwrap();
    assert_eq!(summary(&mut pattern, 1 << 50), format!("Oscillator 0 {0} (0, 0) {0}", 1u64 << 42));
}

#[test]
fn a_box_is_not_taken_to_stay_empty_if_a_lone_glider_will_cross_it() {
    let watch = |text: &str, corner: i64| {
        let found =
            read(text).region_period(&Rect::new(corner, corner, 5u32, 5u32), 1u32 << 20, |_| {}).unwrap().unwrap();
        format!("{:?} {} {}", found.kind, found.transient, found.period)
    };
    assert_eq!(watch(GLIDER, 1000), "Dies 4016 1");
    assert_eq!(watch("x = 3, y = 3, rule = B3/S23:T1000,1000\nbo$2bo$3o!", 0), "Oscillator 0 4000");
}
