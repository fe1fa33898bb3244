//! Checks cutting, moving, turning, combining, comparing and finding against the same operations on plain maps of
//! cells.

use crate::common::*;
use fastrand::Rng;
use lifeleap::{BigInt, BigUint, Engine, Format, Operation, Pattern, Rect, Settings, Transform, Workspace};
use std::collections::{BTreeMap, BTreeSet};

/// The state of each live cell, by its (x, y).
pub type States = BTreeMap<(i64, i64), u8>;

/// Whether an operation keeps a cell, given whether it is alive in each of the two patterns.
type Keeps = fn(bool, bool) -> bool;

/// Some rules, each with its number of states.
pub const RULES: [(&str, u8); 4] = [("B3/S23", 2), ("345/2/4", 4), ("WireWorld", 4), ("12/34/11", 11)];

pub fn states(pattern: &Pattern) -> States {
    pattern.cells().unwrap().into_iter().map(|(x, y, state)| ((x, y), state)).collect()
}

pub fn pattern_of(rule: &str, cells: &States) -> Pattern {
    let mut pattern = read(format!("x = 0, y = 0, rule = {rule}\n!"));
    pattern.set_cells(cells.iter().map(|(&(x, y), &state)| (x, y, state))).unwrap();
    pattern
}

/// Returns a few random patches of cells, some of them across the edges of leaves and some far apart.
fn scattered(random: &mut Rng, states: u8) -> States {
    let mut cells = States::new();
    for _ in 0..random.usize(0..4) {
        let reach = random.choice([10, 70, 1 << 40]).unwrap();
        let (x, y, side) = (random.i64(-reach..reach), random.i64(-reach..reach), random.i64(1..50));
        cells.extend(
            (0..side * side / 2 + 1)
                .map(|_| ((x + random.i64(0..side), y + random.i64(0..side)), random.u8(1..states))),
        );
    }
    cells
}

pub fn turned((x, y): (i64, i64), transform: Transform) -> (i64, i64) {
    match &*transform.to_string() {
        "identity" => (x, y),
        "rccw" => (y, -x),
        "rcw" => (-y, x),
        "rot180" => (-x, -y),
        "flip_x" => (-x, y),
        "flip_y" => (x, -y),
        "swap_xy" => (y, x),
        "swap_xy_flip" => (-y, -x),
        other => panic!("{other} is new"),
    }
}

pub fn mapped(cells: &States, map: impl Fn((i64, i64)) -> (i64, i64)) -> States {
    cells.iter().map(|(&cell, &state)| (map(cell), state)).collect()
}

/// Returns `pattern` in a random one of the forms in which it can be stored. It may have been through a macrocell file,
/// which aligns its tree differently, and it may be in `workspace`.
pub fn stored_at_random(pattern: Pattern, workspace: &Workspace, random: &mut Rng) -> Pattern {
    let pattern = if random.bool() { read(written(&pattern, Format::Macrocell)) } else { pattern };
    if random.bool() { workspace.adopt(&pattern).unwrap() } else { pattern }
}

#[test]
fn the_algebra_agrees_with_maps_of_cells() {
    let workspace = Workspace::new(&Settings::default());
    for seed in 0..160 {
        let mut random = Rng::with_seed(seed);
        let (rule, count) = RULES[seed as usize % RULES.len()];
        let [a, b] = [(); 2].map(|()| scattered(&mut random, count));
        let [first, second] = [&a, &b].map(|cells| stored_at_random(pattern_of(rule, cells), &workspace, &mut random));
        assert_eq!((states(&first), first == second, first == first.clone()), (a.clone(), a == b, true), "seed {seed}");

        let (x, y, width, height) = (random.i64(-70..70), random.i64(-70..70), random.i64(1..99), random.i64(1..99));
        let mut inside = a.clone();
        inside.retain(|cell, _| (x..x + width).contains(&cell.0) && (y..y + height).contains(&cell.1));
        assert_eq!(
            states(&first.cropped(&Rect::new(x, y, width as u64, height as u64)).unwrap()),
            inside,
            "seed {seed}"
        );

        let transform = random.choice(Transform::ALL).copied().unwrap();
        let placed = first.transformed(transform).unwrap().moved(x, y << 33).unwrap();
        assert_eq!(
            states(&placed),
            mapped(&mapped(&a, |cell| turned(cell, transform)), |cell| (cell.0 + x, cell.1 + (y << 33)))
        );
        let found = first.placement_on(&placed, Transform::ALL).unwrap().unwrap();
        assert_eq!(first.transformed(found.transform).unwrap().moved(found.dx, found.dy).unwrap(), placed);
        assert_eq!(
            first.placement_on(&second, Transform::ALL).unwrap().is_some(),
            a.is_empty() && b.is_empty(),
            "seed {seed}"
        );

        let operations: [(Operation, Keeps); 4] = [
            (Operation::Or, |a, b| a | b),
            (Operation::And, |a, b| a & b),
            (Operation::Xor, |a, b| a ^ b),
            (Operation::Minus, |a, b| a & !b),
        ];
        for (operation, keeps) in operations {
            let mut expected: States = b.iter().chain(&a).map(|(&cell, &state)| (cell, state)).collect();
            expected.retain(|cell, _| keeps(a.contains_key(cell), b.contains_key(cell)));
            assert_eq!(states(&first.combined(operation, &second).unwrap()), expected, "{operation:?}, seed {seed}");
        }
    }
}

#[test]
fn a_torus_wraps_what_is_moved_or_turned_and_a_bounded_plane_refuses_to_lose_it() {
    for (seed, [width, height]) in [[7, 10], [8, 8], [70, 33], [1, 2]].into_iter().enumerate() {
        let mut random = Rng::with_seed(seed as u64);
        let wrapped = |(x, y): (i64, i64), [width, height]: [i64; 2]| {
            ((x + width / 2).rem_euclid(width) - width / 2, (y + height / 2).rem_euclid(height) - height / 2)
        };
        let cells: States =
            (0..40).map(|_| (wrapped((random.i64(..) / 2, random.i64(..) / 2), [width, height]), 1)).collect();
        let torus = pattern_of(&format!("B3/S23:T{width},{height}"), &cells);
        assert_eq!(
            states(&torus.moved(-1003, 5).unwrap()),
            mapped(&cells, |(x, y)| wrapped((x - 1003, y + 5), [width, height]))
        );
        for &transform in Transform::ALL {
            let (sides, outcome) = (turned((width, height), transform), torus.transformed(transform).unwrap());
            let sides = [sides.0.abs(), sides.1.abs()];
            assert_eq!(outcome.topology().sides(), sides.map(|side| Some(side as u64)));
            assert_eq!(states(&outcome), mapped(&cells, |cell| wrapped(turned(cell, transform), sides)), "{transform}");
            assert!(torus.placement_on(&outcome.moved(3, 4).unwrap(), &[transform]).unwrap().is_some());
        }
    }
    let walled = read("x = 3, y = 3, rule = B3/S23:P9,9\nbo$2bo$3o!");
    assert!(walled.moved(3, -3).is_ok());
    assert_eq!(
        walled.moved(4, 0).unwrap_err().to_string(),
        format!("some cells would lie outside the {}", walled.topology())
    );
    assert!(walled.combined(Operation::Or, &read(GLIDER).moved(9, 0).unwrap()).is_err());
}

#[test]
fn symmetries_commute_with_isotropic_rules() {
    for (seed, rule) in ["B3/S23", "B2-a3/S23-q4e", "B017/S1", "345/2/4", "B3/S23:T40,25", "R2,C0,M1,S7..12,B7..9,NM"]
        .into_iter()
        .enumerate()
    {
        let mut soup = read(format!("x = 0, y = 0, rule = {rule}\n!"));
        soup.fill_randomly(&Rect::new(-9, -3, 20u32, 13u32), 0.4, seed as u64).unwrap();
        let mut later = soup.clone();
        later.advance(37u32).unwrap();
        assert!(later != soup && later.bounds().is_some(), "{rule}");
        for &transform in Transform::ALL {
            let mut turned = soup.transformed(transform).unwrap();
            turned.advance(37u32).unwrap();
            assert_eq!(turned, later.transformed(transform).unwrap(), "{transform} under {rule}");
        }
    }
}

#[test]
fn a_small_pattern_is_found_wherever_looking_at_every_place_finds_it() {
    let mut total = 0;
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let ((rule, count), side) = (RULES[seed as usize % RULES.len()], random.choice([2, 3, 4, 45]).unwrap());
        let small: States = (0..4).map(|_| ((random.i64(0..side), random.i64(0..side)), random.u8(1..count))).collect();
        let at_origin = |cells: States| {
            let (left, top) =
                cells.keys().fold((i64::MAX, i64::MAX), |least, cell| (least.0.min(cell.0), least.1.min(cell.1)));
            mapped(&cells, |(x, y)| (x - left, y - top))
        };
        let shapes: Vec<_> =
            Transform::ALL.iter().map(|&it| at_origin(mapped(&small, |cell| turned(cell, it)))).collect();
        let mut large = States::new();
        for _ in 0..60 {
            let (x, y) = (random.i64(-12 * side..12 * side), random.i64(-12 * side..12 * side));
            large.extend(mapped(random.choice(&shapes).unwrap(), |cell| (cell.0 + x, cell.1 + y)));
        }
        let mut expected = BTreeSet::new();
        for (index, shape) in shapes.iter().enumerate().filter(|&(index, shape)| !shapes[..index].contains(shape)) {
            let (right, bottom) = shape.keys().fold((0, 0), |most, cell| (most.0.max(cell.0), most.1.max(cell.1)));
            let first = shape.keys().next().unwrap();
            for (x, y) in large.keys().map(|cell| (cell.0 - first.0, cell.1 - first.1)) {
                let mut around = mapped(&large, |cell| (cell.0 - x, cell.1 - y));
                around.retain(|cell, _| (-1..=right + 1).contains(&cell.0) && (-1..=bottom + 1).contains(&cell.1));
                expected.extend((around == *shape).then(|| (BigInt::from(x), BigInt::from(y), Transform::ALL[index])));
            }
        }
        let large = stored_at_random(pattern_of(rule, &large), &Workspace::new(&Settings::default()), &mut random);
        let mut found: Vec<_> = large
            .find(&pattern_of(rule, &small), Transform::ALL)
            .unwrap()
            .map(|it| (it.x, it.y, it.transform))
            .collect();
        found.sort();
        total += found.len();
        assert_eq!(found, Vec::from_iter(expected), "seed {seed}");
    }
    assert!(total > 500, "{total}");
}

#[test]
fn a_search_sees_across_the_edges_of_a_torus() {
    let block = read("xs4_33");
    let torus = read("x = 2, y = 2, rule = B3/S23:T10,10\n2o$2o!").moved(5, 5).unwrap();
    let places =
        |torus: &Pattern| torus.find(&block, Transform::ALL).unwrap().map(|it| (it.x, it.y)).collect::<Vec<_>>();
    assert_eq!(places(&torus), [(4.into(), 4.into())]);
    let mut crowded = torus.moved(1, 1).unwrap();
    crowded.set_cell(4, 4, 1).unwrap();
    assert_eq!(places(&crowded), []);
}

#[test]
fn a_pattern_too_large_to_list_is_cut_turned_compared_and_searched() {
    let (mut gun, far) = (example("gosper-gun.rle"), BigUint::from(10u32).pow(60) * 3u32);
    gun.advance(far.clone()).unwrap();
    assert!(gun.cells().is_err());
    assert_eq!(gun.cropped(&Rect::new(0, 0, 36u32, 9u32)).unwrap(), example("gosper-gun.rle"));
    let turned = gun.transformed(Transform::Rcw).unwrap().moved(far, -7).unwrap();
    assert_eq!(gun.placement_on(&turned, Transform::ALL).unwrap().unwrap().transform, Transform::Rcw);
    assert_eq!(gun.combined(Operation::Or, &turned).unwrap().population(), gun.population() * 2u32);
    assert_eq!(gun.find(&read("xs4_33"), Transform::ALL).unwrap().count(), 2);
    gun.advance(1u32).unwrap();
    assert_eq!(gun.find(&read(GLIDER), Transform::ALL).unwrap().take(5000).count(), 5000);
}

#[test]
fn cells_are_set_in_order_and_what_cannot_be_is_refused() {
    let mut wires = read("x = 2, y = 1, rule = WireWorld:P6,6\n2C!");
    wires.set_cells([(-1, 0, 0), (1, 1, 2), (1, 1, 1), (3, 0, 1)]).unwrap();
    assert_eq!(wires.cells().unwrap(), [(0, 0, 3), (1, 1, 1)]);
    assert!(wires.set_cells([(0, 0, 4)]).is_err() && wires.set_cells([(i64::MIN, 0, 1)]).is_err());
    assert_eq!(wires.population(), 2u32.into());
    let (life, three) = (read(GLIDER), "a cell is in state 3, and there is none under 'B3/S23'");
    assert_eq!(life.combined(Operation::Or, &wires).unwrap_err().to_string(), three);
    assert_eq!(wires.combined(Operation::Xor, &life).unwrap().populations(), [6u32, 0, 1].map(BigUint::from));
    let other_rule = pattern_of("WireWorld", &states(&life));
    assert!(life != other_rule && life.has_same_cells(&other_rule).unwrap());
}

#[test]
fn a_box_is_cut_out_of_whichever_engine_has_the_cells() {
    for rule in ["B3/S23", "B3/S23:T100,90", "345/2/4"] {
        for engine in [Engine::Hashlife, Engine::Dense, Engine::Tiles] {
            let text = format!("x = 0, y = 0, rule = {rule}\n!");
            let mut soup = Pattern::read(text.as_bytes(), &settings(|all| all.engine = engine)).unwrap();
            soup.fill_randomly(&Rect::new(-45, -45, 90u32, 90u32), 0.4, 1).unwrap();
            soup.advance(9u32).unwrap();
            let mut inside = states(&soup);
            inside.retain(|&(x, y), _| (-7..63).contains(&x) && (-70..10).contains(&y));
            assert_eq!(
                states(&soup.cropped(&Rect::new(-7, -70, 70u32, 80u32)).unwrap()),
                inside,
                "{rule} on {engine:?}"
            );
            assert_eq!(soup.cropped(&Rect::new(BigInt::from(1) << 99, 0, 9u32, 9u32)).unwrap().bounds(), None);
            assert_ran(engine, &soup.stats());
        }
    }
}
