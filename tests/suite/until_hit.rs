//! Checks the search for the first generation with a live cell in a box against looking at every generation.

use crate::automata::{GRIDS, families, read_under, soup, text_of};
use crate::common::*;
use fastrand::Rng;
use lifeleap::{Engine, LeafSize, Pattern, Rect, Schedule};
use std::ops::ControlFlow;

#[test]
fn every_family_on_every_grid_stops_when_a_naive_simulator_first_has_a_cell_in_the_box() {
    let all = [families::two_state, families::generations, families::tree, families::long_range, families::species];
    let mut late_hits = 0;
    for seed in 0..3 * all.len() * GRIDS {
        let mut random = Rng::with_seed(seed as u64);
        let member = all[seed % all.len()](&mut random);
        let steps = 40 / member.range;
        let mut field = soup(&mut random, &member, seed, [50, 44], steps);
        // Only a corner of the soup is kept, so that it has somewhere to spread to.
        let [width, height] = field.sides;
        let place = |index: usize| (index as i64 % width - width / 2, index as i64 / width - height / 2);
        field
            .states
            .iter_mut()
            .enumerate()
            .filter(|&(at, _)| place(at).0 > -12 || place(at).1 > -9)
            .for_each(|(_, state)| *state = 0);
        let (x, y, side) = (random.i64(-22..22), random.i64(-22..22), random.i64(1..12));
        let text = text_of(&member, &field);
        let expected = (0..=steps).find(|&step| {
            (step > 0).then(|| field.step(&member.next));
            let is_inside = |(left, top): (i64, i64)| (x..x + side).contains(&left) && (y..y + side).contains(&top);
            field.states.iter().enumerate().any(|(at, &state)| state > 0 && is_inside(place(at)))
        });
        late_hits += usize::from(expected > Some(2));
        let small_leaves = [LeafSize::Side8, LeafSize::Side16]
            .map(|leaf| settings(|all| (all.engine, all.leaf) = (Engine::Hashlife, leaf)));
        for settings in every_engine_and_isa()
            .chain(small_leaves)
            .filter(|all| all.engine != Engine::Streamlife || member.states == 2 && member.range == 1)
        {
            let mut pattern = read_under(&text, &settings);
            let Ok(is_hit) = pattern.advance_until_hit(&Rect::new(x, y, side as u64, side as u64), steps as u64) else {
                assert!(settings.engine == Engine::Streamlife && pattern.automaton().rule().is_none());
                continue;
            };
            let found = (is_hit, i64::try_from(pattern.generation()).unwrap());
            assert_eq!(found, (expected.is_some(), expected.unwrap_or(steps)), "seed {seed} on {:?}", settings.engine);
            assert!(field.is_same_as(&pattern), "seed {seed} on {:?}", settings.engine);
            if found.1 > 0 {
                member.assert_ran(&pattern);
            }
        }
    }
    assert!(late_hits > 20, "{late_hits}");
}

#[test]
fn a_spark_that_comes_and_goes_within_a_long_jump_is_noticed() {
    // Only the spaceship's belly spark reaches this row, for one generation in four.
    let ship = "x = 6, y = 5\n3bo$bo3bo$o$o4bo$5o!";
    let arrival = |x: i64, engine| {
        let mut ship = Pattern::read(ship.as_bytes(), &settings(|all| all.engine = engine)).unwrap();
        assert!(ship.advance_until_hit(&Rect::new(x, 0, 1u32, 1u32), u64::MAX).unwrap());
        assert_eq!(ship.state(x, 0), 1);
        u64::try_from(ship.generation()).unwrap()
    };
    assert_eq!(arrival(-97, Engine::Tiles), 200);
    assert_eq!([Engine::Hashlife, Engine::Auto].map(|engine| arrival(3 - (1 << 50), engine)), [1 << 51; 2]);
}

#[test]
fn a_box_right_beside_a_glider_stream_or_an_oscillator_is_watched_in_long_jumps() {
    let mut gun = example("gosper-gun.rle");
    let beside =
        (500..520).find(|&x| !gun.clone().advance_until_hit(&Rect::new(x + 14, 500, 1u32, 1u32), 3000u32).unwrap());
    assert!(beside > Some(500));
    assert!(!gun.advance_until_hit(&Rect::new(beside.unwrap() + 14, 500, 1u32, 1u32), 1u128 << 100).unwrap());
    assert_eq!(gun.generation().bits(), 101);
    for engine in ENGINES {
        let mut blinker =
            Pattern::read(&b"x = 3, y = 1, rule = B3/S23:T9,9\n3o!"[..], &settings(|all| all.engine = engine)).unwrap();
        assert!(!blinker.advance_until_hit(&Rect::new(1, 1, 2u32, 2u32), u64::MAX).unwrap());
        // The blinker's cycle is known by now, but nothing is known about this new box, so the cycle may not be
        // skipped.
        assert!(blinker.advance_until_hit(&Rect::new(1, 0, 1u32, 1u32), u64::MAX).unwrap());
        assert_eq!(*blinker.generation(), (1u128 << 64).into());
    }
}

#[test]
fn a_hit_is_the_last_stop_of_a_series() {
    let mut glider = read(GLIDER);
    let mut run = glider.run(Schedule::doubling(1000u32)).until_hit(&Rect::new(-9, 5, 99u32, 1u32)).unwrap();
    let stops = std::iter::from_fn(|| {
        let stop = run.next_stop(|_| ControlFlow::Continue(())).unwrap()?;
        Some(format!("{stop:?} {}", run.pattern().generation()))
    });
    assert_eq!(stops.collect::<Vec<_>>(), ["Frame 0", "Frame 1", "Frame 2", "Frame 4", "Frame 8", "Hit 9"]);
}
