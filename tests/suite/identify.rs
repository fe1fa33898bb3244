//! Tests `identify`. Famous patterns are checked against their published facts, and soups against their own runs.

use crate::common::*;
use lifeleap::{Evidence, Format, Identity, IdentityKind, Operation, Pattern, Rect, Settings, Transform};
use std::ops::ControlFlow;

const PENTOMINO: &str = "x = 3, y = 3\nb2o$2o$bo!";

fn identify(pattern: &Pattern, most: u64) -> Identity {
    pattern.clone().identify(most, |_| ControlFlow::Continue(())).unwrap()
}

fn census(found: &Identity) -> String {
    found.census().iter().map(|(code, count)| format!("{count} {code}")).collect::<Vec<_>>().join(", ")
}

/// Returns `one` together with the pattern of the text `other`, which is moved by (dx, dy).
fn both(one: &Pattern, other: &str, dx: i64, dy: i64) -> Pattern {
    one.combined(Operation::Or, &read(other).moved(dx, dy).unwrap()).unwrap()
}

fn after(pattern: &Pattern, steps: u64) -> Pattern {
    let mut later = pattern.clone();
    later.advance(steps).unwrap();
    later
}

/// Returns whether the objects that were `found`, each run alone from its place, make up `pattern` at each of the
/// `times` after its lifespan.
fn objects_add_up(pattern: &Pattern, found: &Identity, times: &[u64]) -> bool {
    let settled = after(pattern, found.lifespan.unwrap());
    let nothing = settled.combined(Operation::Minus, &settled).unwrap();
    let alone = |object: &lifeleap::Object| {
        let mut alone = nothing.clone();
        alone.set_cells(object.cells.iter().map(|&(x, y)| (x, y, 1))).unwrap();
        assert_eq!(written(&alone, Format::Apgcode).trim_end(), object.apgcode);
        assert_eq!(identify(&alone, 1500).objects.len(), 1, "{} could be taken apart", object.apgcode);
        assert_eq!(after(&alone, object.period), alone.moved(object.dx, object.dy).unwrap());
        alone.moved(object.x.clone(), object.y.clone()).unwrap()
    };
    let objects: Vec<_> = found.objects.iter().map(alone).collect();
    times.iter().all(|&time| {
        let mut cells: Vec<_> = objects.iter().flat_map(|object| after(object, time).cells().unwrap()).collect();
        cells.sort_by_key(|&(x, y, _)| (y, x));
        cells == after(&settled, time).cells().unwrap()
    })
}

#[test]
fn famous_methuselahs_have_their_famous_lifespans_and_censuses() {
    let found = identify(&read(PENTOMINO), 1 << 24);
    assert_eq!((found.kind, found.evidence), (IdentityKind::Settles, Some(Evidence::Proved)));
    assert_eq!((found.lifespan, found.population.clone()), (Some(1103), Some(116u32.into())));
    assert_eq!(census(&found), "4 xp2_7, 6 xq4_153, 8 xs4_33, 1 xs5_253, 1 xs6_356, 4 xs6_696, 1 xs7_2596");
    for (pattern, kind, lifespan, population) in [
        (example("acorn.rle"), IdentityKind::Settles, 5206, 633u32),
        (read("x = 3, y = 3\n3o$obo$obo!"), IdentityKind::Settles, 173, 55),
        (read("x = 8, y = 3\n6bo$2o$bo3b3o!"), IdentityKind::Dies, 130, 0),
        (read("x = 2, y = 2\n2o$o!"), IdentityKind::Settles, 1, 4),
    ] {
        let found = identify(&pattern, 1 << 24);
        assert_eq!((found.kind, found.lifespan, found.population), (kind, Some(lifespan), Some(population.into())));
    }
}

#[test]
fn identify_claims_nothing_beyond_its_limit_or_after_being_stopped() {
    let mut pentomino = read(PENTOMINO);
    assert_eq!(
        [1102, 1103].map(|most| identify(&pentomino, most).kind),
        [IdentityKind::Unknown, IdentityKind::Settles]
    );
    let until = |generation: &lifeleap::BigUint| {
        if generation.bits() > 8 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let found = pentomino.identify(1u32 << 24, until).unwrap();
    assert!(found.kind == IdentityKind::Unknown && found.evidence.is_none() && found.steps <= 256);
    assert!(found.is_called_off && [1102, 1103].into_iter().all(|most| !identify(&pentomino, most).is_called_off));
    assert_eq!((&pentomino, pentomino.generation().bits()), (&read(PENTOMINO), 0));
}

#[test]
fn an_apgcode_names_every_phase_and_orientation_of_its_object() {
    for (code, kind, period) in [
        ("xs4_33", IdentityKind::Still, 1u64),
        ("xs7_178c", IdentityKind::Still, 1),
        ("xp2_318c", IdentityKind::Oscillator, 2),
        ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", IdentityKind::Oscillator, 3),
        ("xp15_4r4z4r4", IdentityKind::Oscillator, 15),
        ("xp30_w33z8kqrqk8zzzx33", IdentityKind::Oscillator, 30),
        ("xq4_153", IdentityKind::Spaceship, 4),
        ("xq4_27deee6", IdentityKind::Spaceship, 4),
        ("xq7_3nw17862z6952", IdentityKind::Spaceship, 7),
    ] {
        for (phase, &transform) in (0..).zip(Transform::ALL) {
            let pattern = after(&read(code), phase).transformed(transform).unwrap();
            assert_eq!(written(&pattern, Format::Apgcode), format!("{code}\n"));
            let found = identify(&pattern, 1000);
            assert_eq!(
                (found.kind, found.apgcode.as_deref(), found.period.clone()),
                (kind, Some(code), Some(period.into()))
            );
            assert_eq!(census(&found), format!("1 {code}"));
        }
    }
    for gap in [1, 2, 3, 4, 39, 40, 43, 100] {
        let pair = both(&read("xs4_33"), "xs6_696", 2 + gap, 7);
        let copy = read(written(&pair, Format::Apgcode));
        assert!(copy.placement_on(&pair, Transform::ALL).unwrap().is_some(), "{gap}");
    }
    assert_eq!(identify(&both(&read("xs4_33"), "xs4_33", 900, 900), 9).apgcode.unwrap(), "ov_s8");
    assert!(read("x = 2, y = 2\n2o$o!").write(Vec::new(), Format::Apgcode).is_err());
}

#[test]
fn objects_are_separate_if_each_could_do_without_the_others() {
    for (text, expected) in [
        // A traffic light, and a bi-block.
        ("x = 7, y = 7\n2b3o2$o5bo$o5bo$o5bo2$2b3o!", "4 xp2_7"),
        ("x = 5, y = 2\n2ob2o$2ob2o!", "2 xs4_33"),
        // Neither a table nor half of a carrier can stand alone.
        ("x = 4, y = 5\no2bo$4o2$4o$o2bo!", "1 xs12_raar"),
        ("x = 4, y = 5\no2bo$4o2$2o$2o!", "1 xs10_32qr"),
        ("x = 4, y = 3\n2o$o2bo$2b2o!", "1 xs6_39c"),
    ] {
        let found = identify(&read(text), 1000);
        assert_eq!((found.lifespan, census(&found)), (Some(0), expected.into()), "{text}");
    }
}

#[test]
fn ships_are_not_taken_to_have_escaped_until_nothing_is_in_their_way() {
    let glider = read(GLIDER);
    let (head_on, passing) = (both(&glider, "xs4_33", 100_000, 100_000), both(&glider, "xs4_33", 100_000, 100_020));
    assert_eq!(identify(&head_on, 300_000).kind, IdentityKind::Unknown);
    assert!(identify(&head_on, 1 << 24).lifespan > Some(399_980));
    assert_eq!((identify(&passing, 8).lifespan, identify(&passing, 8).kind), (Some(0), IdentityKind::Settles));
    // The glider is sent along every lane, from those that hit to those that only come close. Last, a ship catches up
    // with another.
    let mut kinds = std::collections::BTreeSet::new();
    for (target, lane) in
        ["xp2_7", "xs4_252", "xp15_4r4z4r4"].into_iter().flat_map(|it| (-12..12).map(move |lane| (it, lane)))
    {
        let pattern = both(&glider, target, 50 + lane, 50);
        let found = identify(&pattern, 1 << 20);
        assert!(objects_add_up(&pattern, &found, &[0, 1, 2, 5000]), "{target} on lane {lane}");
        assert!(found.lifespan != Some(0) || objects_add_up(&pattern, &found, &Vec::from_iter((160..260).step_by(3))));
        kinds.insert(found.lifespan == Some(0));
    }
    assert_eq!(kinds.len(), 2);
    let chase = both(
        &read("x = 5, y = 4\nbo2bo$o$o3bo$4o!"),
        "x = 9, y = 9\nb2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o!",
        -3000,
        0,
    );
    assert!(identify(&chase, 1 << 20).lifespan > Some(8000));
}

#[test]
fn the_objects_of_a_soup_add_up_to_it_from_its_lifespan_on_and_no_sooner() {
    let rules =
        ["B3/S23", "B36/S23", "B3/S23-a4i", "B3678/S34678", "B2/S34H", "B0123478/S01234678", "B013468/S02", "B2/S013V"];
    let mut proved = [0; 8];
    for seed in 0..80 {
        let (rule, mut soup) = (
            seed as usize % rules.len(),
            Pattern::new(Default::default(), Default::default(), &Settings::default()).unwrap(),
        );
        soup.set_automaton(rules[rule].parse().unwrap(), None).unwrap();
        soup.fill_randomly(&Rect::new(-3, 5, 10u32, 10u32), 0.5, seed).unwrap();
        let found = identify(&soup, 1500);
        let Some(lifespan) = found.lifespan else { continue };
        assert!(objects_add_up(&soup, &found, &[0, 1, 7, 60, 10_001]), "seed {seed}");
        assert_eq!(found.population, Some(after(&soup, lifespan).population()));
        assert_eq!(identify(&after(&soup, lifespan), 1500).lifespan, Some(0), "seed {seed}");
        if let Some(before) = lifespan.checked_sub(1) {
            assert_eq!(identify(&after(&soup, before), 1500).lifespan, Some(1), "seed {seed}");
        }
        if let Some(period) = soup.period(3000u32, |_| {}).unwrap() {
            assert_eq!(found.repeats, Some(period), "seed {seed}");
        }
        proved[rule] += 1;
    }
    assert!(proved.iter().all(|&count| count > 0), "{proved:?}");
}

#[test]
fn guns_and_puffers_say_what_they_emit() {
    let facts = |pattern: &Pattern| {
        let Identity { kind, evidence, period, displacement, emits, .. } = identify(pattern, 1 << 16);
        format!("{kind:?} {:?} {} {:?} {emits:?}", evidence.unwrap(), period.unwrap(), displacement.unwrap())
    };
    let gun = example("gosper-gun.rle");
    assert_eq!(facts(&gun), r#"Gun Observed 30 (0, 0) {"xq4_153": 1}"#);
    assert_eq!(facts(&both(&gun, PENTOMINO, 900, -300)), facts(&gun));
    // The switch engine's population already repeats after 144 steps, when it is its own mirror image.
    assert_eq!(facts(&example("switch-engine.rle")), r#"Puffer Observed 288 (-24, -24) {"xs4_33": 8}"#);
    // The stream runs into this eater long after it has been taken for a gun's.
    let eaten = (0..4).map(|dx| both(&gun, "x = 4, y = 4\n2o$obo$2bo$2b2o!", 2012 + dx, 2000));
    assert!(
        eaten
            .map(|it| identify(&it, 1 << 16))
            .any(|it| it.kind == IdentityKind::Settles && it.period == Some(30u32.into()))
    );
}

#[test]
fn a_gun_with_its_eater_is_one_object_even_beside_a_ship_that_escapes() {
    let eaten = (0..4).map(|dx| both(&example("gosper-gun.rle"), "x = 4, y = 4\n2o$obo$2bo$2b2o!", 412 + dx, 400));
    let found =
        eaten.map(|it| identify(&both(&it, "xq4_153", 100, 0), 1 << 14)).find(|it| it.lifespan.is_some()).unwrap();
    assert_eq!(census(&found), "1 ov_p30, 1 xq4_153");
}

#[test]
fn ash_is_taken_apart_however_far_its_ships_have_gone() {
    let (mut ash, far) = (read(PENTOMINO), lifeleap::parse_steps("10^100").unwrap());
    ash.advance(far.clone()).unwrap();
    let found = identify(&ash, 100);
    assert_eq!((found.lifespan, census(&found)), (Some(0), census(&identify(&read(PENTOMINO), 2000))));
    let alive = |it: &lifeleap::Object| it.cells.iter().all(|&(x, y)| ash.state(&it.x + x, &it.y + y) == 1);
    assert!(found.objects.iter().all(alive));
    let beside = |text: &str| {
        read(text).combined(Operation::Or, &read("xp2_7").moved(far.clone(), far.clone()).unwrap()).unwrap()
    };
    assert_eq!(identify(&beside(GLIDER), 100).kind, IdentityKind::Unknown);
    let pair = identify(&beside("xs4_33"), 100);
    assert_eq!((pair.apgcode.as_deref(), census(&pair)), (Some("ov_p2"), "1 xp2_7, 1 xs4_33".into()));
}

#[test]
fn an_explosion_grows_with_the_square_of_the_time() {
    let found = identify(&read("x = 4, y = 3, rule = B2/S012345678\n2o$3bo$obo!"), 600);
    assert_eq!((found.kind, found.evidence), (IdentityKind::Grows, Some(Evidence::Observed)));
    assert!((found.growth.unwrap() - 2.0).abs() < 0.1, "{found:?}");
}

#[test]
fn under_other_rules_and_on_other_grids_identify_finds_what_period_does() {
    for text in [
        "x = 3, y = 3, rule = B3/S23:T20,30\nbo$2bo$3o!",
        "x = 2, y = 2, rule = /2/3\nAB$AB!",
        "x = 1, y = 1, rule = W16\no!",
    ] {
        let (found, period) = (identify(&read(text), 200), read(text).period(200u32, |_| {}).unwrap());
        assert_eq!((found.repeats, found.apgcode, found.lifespan), (period, None, None), "{text}");
    }
}
