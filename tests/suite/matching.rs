//! Checks matching, convolving, components and arrays of states against the same operations on plain maps of cells.

use crate::algebra::{RULES, States, pattern_of, states, stored_at_random};
use crate::common::*;
use fastrand::Rng;
use lifeleap::{BigInt, Engine, Error, Operation, Pattern, Rect, Schedule, Settings, Workspace};
use std::collections::BTreeSet;

type Place = (i64, i64);

/// A source of random patterns under one rule.
struct Case {
    random: Rng,
    rule: &'static str,
    states: u8,
    /// The sides of the torus, or `None` on the plane.
    torus: Option<Place>,
    workspace: Workspace,
}

fn cases() -> impl Iterator<Item = Case> {
    (0..60).map(|seed| {
        let (rule, states) = RULES[seed % RULES.len()];
        let torus = [None, None, Some((9, 14)), None, Some((70, 64))][seed % 5];
        Case {
            random: Rng::with_seed(seed as u64),
            rule,
            states,
            torus,
            workspace: Workspace::new(&Settings::default()),
        }
    })
}

impl Case {
    /// Returns `a + b`, wrapped round the torus if there is one.
    fn sum(&self, a: Place, b: Place) -> Place {
        let (x, y) = (a.0 + b.0, a.1 + b.1);
        self.torus.map_or((x, y), |(w, h)| ((x + w / 2).rem_euclid(w) - w / 2, (y + h / 2).rem_euclid(h) - h / 2))
    }

    fn patch(&mut self, count: usize, side: i64) -> States {
        let (random, states) = (&mut self.random, self.states);
        let (x, y) = (random.i64(-60..20), random.i64(-60..20));
        (0..count).map(|_| ((x + random.i64(0..side), y + random.i64(0..side)), random.u8(1..states.min(3)))).collect()
    }

    fn large(&mut self) -> (States, Pattern) {
        let cells = self.patch(if self.torus == Some((9, 14)) { 40 } else { 900 }, 80);
        let cells = cells.into_iter().map(|(cell, state)| (self.sum(cell, (0, 0)), state)).collect();
        let grid = self.torus.map(|(width, height)| format!(":T{width},{height}")).unwrap_or_default();
        let pattern =
            stored_at_random(pattern_of(&format!("{}{grid}", self.rule), &cells), &self.workspace, &mut self.random);
        (cells, pattern)
    }

    fn small(&mut self, count: usize, side: i64) -> (States, Pattern) {
        let cells = self.patch(count, side);
        let pattern = stored_at_random(pattern_of(self.rule, &cells), &self.workspace, &mut self.random);
        (cells, pattern)
    }
}

#[test]
fn matches_are_the_moves_that_trying_each_one_finds() {
    let mut total = 0;
    for mut case in cases() {
        let ((cells, large), (live, sought), (dead, unwanted)) = (case.large(), case.small(2, 8), case.small(4, 50));
        let first = live.keys().next().unwrap();
        let is_match = |&shift: &Place| {
            live.iter().all(|(&cell, state)| cells.get(&case.sum(cell, shift)) == Some(state))
                && dead.keys().all(|&cell| live.contains_key(&cell) || !cells.contains_key(&case.sum(cell, shift)))
        };
        let moves = cells.keys().map(|&cell| case.sum(cell, (-first.0, -first.1))).filter(is_match);
        let expected: States = moves.map(|shift| (shift, 1)).collect();
        assert_eq!(states(&large.matches(&sought, Some(&unwanted)).unwrap()), expected);
        total += expected.len();
    }
    assert!(total > 500, "{total}");
}

#[test]
fn a_convolution_has_every_sum_in_its_highest_state() {
    for mut case in cases() {
        let ((cells, large), (brush, small)) = (case.large(), case.small(7, 45));
        let mut expected = States::new();
        for ((&a, &own), (&b, &other)) in cells.iter().flat_map(|cell| brush.iter().map(move |other| (cell, other))) {
            let state = expected.entry(case.sum(a, b)).or_default();
            *state = own.max(other).max(*state);
        }
        assert_eq!(states(&large.convolved(&small).unwrap()), expected);
        assert!(case.torus.is_some() || states(&small.convolved(&large).unwrap()) == expected);
    }
}

#[test]
fn components_are_what_a_flood_fill_reaches() {
    let offsets = [(1, 0), (0, -1), (2, 2), (-1, 1)];
    let halo = pattern_of("B3/S23", &offsets.map(|offset| (offset, 1)).into());
    for mut case in cases().step_by(3) {
        let ((mut cells, large), mut expected) = (case.large(), BTreeSet::new());
        while let Some(seed) = cells.pop_first() {
            let (mut part, mut edge) = (States::new(), vec![seed]);
            while let Some((cell, state)) = edge.pop() {
                part.insert(cell, state);
                let around = offsets.iter().flat_map(|&(x, y)| [(x, y), (-x, -y)]).map(|offset| case.sum(cell, offset));
                edge.extend(around.filter_map(|neighbour| cells.remove_entry(&neighbour)));
            }
            expected.insert(part);
        }
        let parts: Vec<_> = large.components(&halo).unwrap().iter().map(states).collect();
        assert_eq!((parts.len(), parts.into_iter().collect()), (expected.len(), expected));
    }
}

#[test]
fn a_twisted_edge_joins_components_and_a_wall_does_not() {
    let (corners, halo) = ([((-4, -3), 1), ((3, 2), 1)].into(), read("3o$3o$3o!").moved(-1, -1).unwrap());
    let parts = |grid| pattern_of(&format!("B3/S23:{grid}"), &corners).components(&halo).unwrap().len();
    assert_eq!(["K8*,6", "P8,6", "T0,6", "T8,6"].map(parts), [1, 2, 2, 1]);
}

#[test]
fn a_vast_pattern_is_matched_and_convolved() {
    let (mut gun, glider) = (example("gosper-gun.rle"), read(GLIDER));
    gun.advance(lifeleap::BigUint::from(10u32).pow(60) * 3u32 + 1u32).unwrap();
    let places = gun.matches(&glider, None).unwrap();
    let gliders = places.convolved(&glider).unwrap();
    assert!(places.population().bits() > 190 && gliders.population() == places.population() * 5u32);
    assert!(gliders.combined(Operation::Minus, &gun).unwrap().is_empty() && !gliders.is_empty());
    assert!(matches!(gun.convolved(&gun), Err(Error::TooLarge(_))));
    assert!(matches!(gun.components(&glider), Err(Error::OutOfMemory { .. })));
}

#[test]
fn a_rectangle_of_states_goes_in_and_comes_out() {
    for mut case in cases() {
        let ((mut cells, mut pattern), (left, top)) = (case.large(), (case.random.i64(-70..0), case.random.i64(-9..0)));
        let area = Rect::new(left, top, 131u32, 9u32);
        let places: Vec<_> = (top..top + 9).flat_map(|y| (left..left + 131).map(move |x| (x, y))).collect();
        let listed =
            |cells: &States| places.iter().map(|cell| cells.get(cell).copied().unwrap_or(0)).collect::<Vec<_>>();
        assert_eq!(pattern.states(&area).unwrap(), listed(&cells));
        let new: Vec<_> = places.iter().map(|_| case.random.u8(0..case.states)).collect();
        pattern.set_states(&area, &new).unwrap();
        cells.extend(places.iter().copied().zip(new.clone()));
        cells.retain(|&cell, state| *state > 0 && case.sum(cell, (0, 0)) == cell);
        assert_eq!(states(&pattern), cells);
        assert!(
            pattern.set_states(&area, &new[1..]).is_err() && pattern.set_states(&area, &[case.states; 1179]).is_err()
        );
    }
}

#[test]
fn frames_are_the_same_in_and_out_of_a_workspace_on_every_engine() {
    let (area, schedule) = (Rect::new(-9, -7, 70u32, 20u32), Schedule::every(7u32, 100u32).unwrap());
    for engine in ENGINES {
        let (mut own, mut expected, mut told) = (example("acorn.rle"), Vec::new(), Vec::new());
        let mut shared = Workspace::new(&settings(|all| all.engine = engine)).adopt(&own).unwrap();
        let outcome = own.for_each_frame(schedule.clone(), |it| {
            it.states(&area).map(|cells| expected.push((it.generation().clone(), it.populations(), it.bounds(), cells)))
        });
        let read = shared.run(schedule.clone()).read_frames(|mut it| {
            it.states(&area).map(|cells| told.push((it.generation().clone(), it.populations(), it.bounds(), cells)))
        });
        assert!(outcome.and(read).is_ok() && told.len() == 16 && told == expected && shared == own, "{engine:?}");
        assert_ran(engine, &shared.stats());
    }
}

#[test]
fn a_shape_has_one_fingerprint_wherever_it_is_and_at_whatever_generation() {
    let mut glider = Pattern::read(GLIDER.as_bytes(), &settings(|all| all.engine = Engine::Tiles)).unwrap();
    let (start, far) = (glider.shape_fingerprint(), glider.moved(BigInt::from(-7) << 99, 3).unwrap());
    let later = [1u32, 3].map(|steps| glider.advance(steps).map(|()| glider.shape_fingerprint() == start).unwrap());
    assert_eq!((later, far.shape_fingerprint()), ([false, true], start));
    glider.set_generation(1u32).unwrap();
    assert_eq!((glider.generation(), cells_of(&glider)), (&1u32.into(), glider_at(1, 1)));
}
