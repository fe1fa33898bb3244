//! Tests workspaces, whose patterns share a store.

use crate::common::*;
use lifeleap::{Engine, Error, Operation, Pattern, Rect, Settings, Workspace};
use std::ops::ControlFlow;
use std::time::Duration;

fn soup(rule: &str, seed: u64) -> Pattern {
    let mut soup = read(format!("x = 0, y = 0, rule = {rule}\n!"));
    soup.fill_randomly(&Rect::new(0, 0, 24u32, 24u32), 0.4, seed).unwrap();
    soup
}

#[test]
fn a_workspace_remembers_the_large_squares_that_a_mosaic_would_leave_out() {
    let settings = settings(|all| all.engine = Engine::Hashlife);
    let mut alone = Pattern::read(&b"x = 0, y = 0\n!"[..], &settings).unwrap();
    alone.fill_randomly(&Rect::new(0, 0, 800u32, 800u32), 0.4, 1).unwrap();
    let mut adopted = Workspace::new(&settings).adopt(&alone).unwrap();
    let has_mosaics = [&mut alone, &mut adopted].map(|pattern| {
        pattern.advance(4096u32).unwrap();
        pattern.stats().levels.iter().any(|level| level.mosaic_jumps > 0)
    });
    assert!(has_mosaics == [true, false] && alone == adopted, "{has_mosaics:?}");
}

#[test]
fn a_copy_adds_no_nodes_and_its_run_reuses_the_results_of_the_first() {
    let workspace = Workspace::new(&settings(|all| all.engine = Engine::Hashlife));
    let mut first = workspace.adopt(&example("acorn.rle")).unwrap();
    let nodes = first.sample().nodes;
    let mut second = first.clone();
    assert_eq!(second.sample().nodes, nodes);
    let misses = |pattern: &Pattern| pattern.sample().lookups - pattern.sample().hits;
    first.advance(2000u32).unwrap();
    let after_one = misses(&first);
    assert_eq!(second, example("acorn.rle"));
    second.advance(2000u32).unwrap();
    assert!(after_one > 1000 && misses(&second) == after_one);
    assert_eq!(first, second);
}

#[test]
fn patterns_under_several_rules_outlive_many_collections_within_one_limit() {
    const RULES: [&str; 3] = ["B3/S23", "B36/S23", "345/2/4:T50,50"];
    for engine in [Engine::Hashlife, Engine::Auto, Engine::Tiles] {
        let workspace = Workspace::new(&settings(|all| (all.engine, all.max_memory) = (engine, Some(128 << 10))));
        let mut pairs: Vec<_> = (0..12)
            .map(|seed| soup(RULES[seed as usize % 3], seed))
            .map(|own| (workspace.adopt(&own).unwrap(), own))
            .collect();
        for round in 0..12 {
            for (shared, own) in &mut pairs {
                let before = shared.clone();
                for pattern in [&mut *shared, own] {
                    pattern.advance(25u32).unwrap();
                    pattern.set_cell(round, 3, 1).unwrap();
                }
                assert_eq!((before.generation() + 25u32, &*shared), (shared.generation().clone(), &*own));
            }
        }
        assert!(engine != Engine::Hashlife || pairs[0].0.sample().collections > 2);
    }
}

#[test]
fn a_shared_pattern_is_changed_analysed_and_detached_without_touching_its_copies() {
    let glider = Workspace::new(&Settings::default()).adopt(&read(GLIDER)).unwrap();
    // Only in a workspace does a pattern's count of look-ups include those of its copies.
    let is_shared = |pattern: &Pattern| {
        let before = pattern.sample().lookups;
        pattern.clone().advance(1u32).is_ok() && pattern.sample().lookups > before
    };
    let (mut copy, start) = (glider.clone(), glider.snapshot().unwrap());
    copy.metadata_mut().set_name("renamed");
    copy.set_automaton("B2/S".parse().unwrap(), None).unwrap();
    copy.advance(3u32).unwrap();
    assert!(is_shared(&copy) && copy.combined(Operation::Or, &glider).unwrap().population() > copy.population());
    copy.restore(&start).unwrap();
    assert_eq!(copy.period(100u32, |_| {}).unwrap().unwrap().period, 4u32.into());
    assert_eq!(copy.identify(100u32, |_| ControlFlow::Continue(())).unwrap().apgcode.unwrap(), "xq4_153");
    assert_eq!((&copy, glider.metadata().name(), cells_of(&glider)), (&glider, None, glider_at(0, 0)));
    assert!(
        copy.detached().is_ok_and(|own| !is_shared(&own) && own == glider && own.metadata().name() == Some("renamed"))
    );
}

#[test]
fn a_run_that_fails_leaves_every_pattern_usable() {
    let workspace = Workspace::new(&settings(|all| all.max_memory = Some(128 << 10)));
    let (glider, mut seeds) = (workspace.adopt(&read(GLIDER)).unwrap(), workspace.adopt(&soup("B2/S", 1)).unwrap());
    assert!(matches!(seeds.advance(100_000u32), Err(Error::OutOfMemory { .. })));
    let mut expected = soup("B2/S", 1);
    expected.advance(seeds.generation().clone()).unwrap();
    assert_eq!((seeds.fingerprint(), cells_of(&glider)), (expected.fingerprint(), glider_at(0, 0)));
}

#[test]
fn patterns_under_hundreds_of_rules_are_kept_in_little_memory_and_run_on() {
    let workspace = Workspace::new(&settings(|all| (all.engine, all.max_memory) = (Engine::Hashlife, Some(1 << 20))));
    let own = |number: u64| soup(&format!("23/3/{}:T{},40", 2 + number % 3, 40 + number), number);
    let mut kept: Vec<_> = (0..300).map(|number| workspace.adopt(&own(number)).unwrap()).collect();
    kept.iter_mut().for_each(|pattern| pattern.advance(3u32).unwrap());
    // Only those that were last used have kept their memos, and their counts.
    assert_eq!([299, 0].map(|index| kept[index].sample().lookups > 0), [true, false]);
    for (number, pattern) in (0..).zip(&mut kept).step_by(7) {
        let (mut expected, mut twin) = (own(number), workspace.adopt(&own(number)).unwrap());
        [(&mut expected, 8u32), (&mut twin, 8), (pattern, 5)]
            .into_iter()
            .for_each(|(it, steps)| it.advance(steps).unwrap());
        assert!(*pattern == expected && *pattern == twin, "{number}");
    }
}

#[test]
fn a_deadline_stops_a_run_until_it_is_reset() {
    let (settings, mut chaos) = (Settings::default(), soup("B2/S23:T500,500", 1));
    chaos = Workspace::new(&settings).adopt(&chaos).unwrap();
    settings.interrupt.trigger_after(Duration::MAX);
    chaos.advance(10u32).unwrap();
    settings.interrupt.trigger_after(Duration::from_millis(5));
    assert!(matches!(chaos.advance(u64::MAX), Err(Error::Interrupted)));
    settings.interrupt.reset();
    chaos.advance(10u32).unwrap();
}

#[test]
fn threads_that_share_a_workspace_get_the_right_cells() {
    let workspace = Workspace::new(&settings(|all| all.max_memory = Some(1 << 20)));
    let run = |seed: u64| {
        let mut own = soup("B3/S23", seed);
        let mut shared = workspace.adopt(&own).unwrap();
        (0..40).for_each(|_| shared.advance(10u32).unwrap());
        own.advance(400u32).unwrap();
        assert_eq!(shared, own);
    };
    std::thread::scope(|scope| (0..4).for_each(|seed| _ = scope.spawn(move || run(seed))));
}

#[test]
#[should_panic = "a callback used a pattern of the workspace that called it"]
fn a_callback_that_would_wait_for_its_own_turn_panics() {
    let glider = Workspace::new(&Settings::default()).adopt(&read(GLIDER)).unwrap();
    let _ = glider
        .clone()
        .advance_with(8u32, |_| glider.bounds().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(())));
}

#[test]
fn a_run_in_a_workspace_that_others_have_filled_ends_or_is_refused() {
    let (settings, mut random) =
        (settings(|all| (all.engine, all.max_memory) = (Engine::Hashlife, Some(4 << 20))), fastrand::Rng::with_seed(1));
    let (workspace, mut kept, mut refusals) = (Workspace::new(&settings), Vec::new(), 0);
    while refusals < 300 {
        let [range, least, most, birth] = [2..8, 2..6, 6..16, 7..13].map(|among| random.u8(among));
        let seed =
            read(format!("x = 7, y = 4, rule = R{range},C0,S{least}-{most},B4-{birth}\nb2o3bo$2o2b3o$bob3o$4o!"));
        match workspace.adopt(&seed).and_then(|mut pattern| pattern.advance(20u32).map(|()| pattern)) {
            Ok(pattern) => kept.push(pattern),
            Err(lifeleap::Error::OutOfMemory { .. }) => refusals += 1,
            Err(error) => panic!("{error}"),
        }
    }
    assert!(kept.len() > 100);
}

#[test]
fn a_census_can_use_the_memory_that_garbage_had_filled() {
    let workspace = Workspace::new(&settings(|all| (all.engine, all.max_memory) = (Engine::Hashlife, Some(16 << 20))));
    let mut dots = workspace
        .adopt(&read(format!("x = 0, y = 0, rule = B3/S023\n{}!", ("o3b".repeat(140) + "4$").repeat(140))))
        .unwrap();
    for seed in 0.. {
        let mut soup = dots.try_clone().unwrap();
        soup.fill_randomly(&lifeleap::Rect::new(0, 0, 1000u32, 1000u32), 0.5, seed).unwrap();
        if soup.sample().store_bytes > 15 << 20 {
            break;
        }
    }
    let found = dots.identify(9u32, |_| std::ops::ControlFlow::Continue(())).unwrap();
    assert_eq!((found.objects.len(), found.has_lacked_memory, found.steps), (140 * 140, false, 0));
}
