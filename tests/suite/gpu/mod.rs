//! Checks the GPU engine against the oracles, on the best adapter that there is. A software one will do.

#[cfg(all(feature = "cli", target_os = "linux"))]
mod command;

use crate::automata::{self, families};
use crate::common::*;
use crate::contest_job::{CHAOS, GLIDER, LIFE, case, contest_rules, gradient};
use crate::naive::{Board, contest_rule};
use fastrand::Rng;
use lifeleap::stats::{Method, Stats};
use lifeleap::{BigUint, Engine, Format, Pattern, Rect, Settings};

fn on_gpu() -> [Settings; 1] {
    [settings(|all| all.engine = Engine::Gpu)]
}

fn on_gpu_and_dense(text: &str) -> [Pattern; 2] {
    [Engine::Gpu, Engine::Dense]
        .map(|engine| Pattern::read(text.as_bytes(), &settings(|all| all.engine = engine)).unwrap())
}

#[test]
fn every_contest_rule_matches_the_naive_simulator() {
    let board = gradient(60, 37);
    contest_rules().for_each(|rule| _ = case(&board, rule, 46, 12).check_with(on_gpu()));
}

#[test]
fn awkward_sizes_wrap_exactly() {
    let sides = [1, 2, 3, 10, 31, 32, 33, 63, 64, 65, 95, 97, 128, 129, 191, 193];
    for (index, &width) in sides.iter().enumerate() {
        for height in [1, 2, sides[(index * 7 + 3) % sides.len()]] {
            let rule = [CHAOS, [5, 7, 0]][index % 2];
            case(&Board::soup(width, height, 2), rule, 80, 67).check_with(on_gpu());
            case(&Board::soup(height, width, 3), rule, 5, 1).check_with(on_gpu());
        }
    }
    for (width, height) in [(10, 3000), (3000, 10)] {
        case(&Board::soup(width, height, 4), CHAOS, 70, 1000).check_with(on_gpu());
    }
}

#[test]
fn any_gap_between_frames_prints_the_right_steps() {
    let board = Board::soup(40, 33, 5);
    for (m, rule) in [1, 2, 31, 32, 33, 95, 96, 97, 333].into_iter().flat_map(|m| [(m, CHAOS), (m, [5, 7, 0])]) {
        case(&board, rule, 3 * m + 200, m).check_with(on_gpu());
    }
}

#[test]
fn two_states_and_generations_follow_their_definitions_on_each_grid() {
    const WALLS_TORUS_AND_PLANE: [usize; 3] = [0, 1, 6];
    let mut states = std::collections::BTreeSet::new();
    for seed in 0..36 {
        let mut random = Rng::with_seed(seed as u64);
        let member = if seed % 4 == 0 { families::two_state } else { families::generations }(&mut random);
        let sides = [[1, 9, 32, 37, 131], [1, 3, 21, 32, 70]].map(|sides| random.choice(sides).unwrap());
        let stops = [1, random.u32(1..8), 40];
        let mut field = automata::soup(&mut random, &member, WALLS_TORUS_AND_PLANE[seed % 3], sides, 48);
        let pattern = automata::check(&member, &mut field, &stops, on_gpu().into_iter()).remove(0);
        let count = |state| BigUint::from(field.states.iter().filter(|&&own| usize::from(own) == state).count());
        assert_eq!(pattern.populations(), Vec::from_iter((1..member.states).map(count)), "{}", member.name);
        states.insert(member.states);
    }
    assert!(states.len() >= 7 && states.contains(&256), "{states:?}");
}

#[test]
fn empty_space_that_comes_alive_is_stepped_as_on_the_processor() {
    for rule in
        ["B0/S567", "B013/S25678"].into_iter().flat_map(|rule| ["", ":P45,37"].map(|grid| [rule, grid].concat()))
    {
        let mut both = on_gpu_and_dense(&rle_of(&Board::soup(45, 37, 1), &rule));
        for steps in [1u32, 70, 33, 2] {
            both.iter_mut().for_each(|pattern| pattern.advance(steps).unwrap());
            assert_eq!(written(&both[0], Format::Rle), written(&both[1], Format::Rle));
        }
        assert_ran(Engine::Gpu, &both[0].stats());
    }
}

#[test]
fn the_gpu_follows_a_pattern_that_grows_or_flies() {
    for (rule, board) in [("B2/S", Board::soup(20, 20, 1)), ("345/2/4", Board::soup(30, 30, 1))] {
        let mut both = on_gpu_and_dense(&rle_of(&board, rule));
        both.iter_mut().for_each(|pattern| pattern.advance(150u32).unwrap());
        assert_eq!(written(&both[0], Format::Rle), written(&both[1], Format::Rle));
        assert!(both[0].bounds().unwrap().width > 200u32.into());
    }
    let [mut glider, _] = on_gpu_and_dense(crate::common::GLIDER);
    glider.advance(4 * 10u64.pow(15)).unwrap();
    assert_eq!(glider.bounds(), Some(Rect::new(10u64.pow(15), 10u64.pow(15), 3u32, 3u32)));
    assert_ran(Engine::Gpu, &glider.stats());
}

#[test]
fn cycles_are_skipped_whether_or_not_they_drift() {
    for (board, period) in [(Board::drawn(97, 101, &GLIDER), 4 * 97 * 101), (Board::drawn(11, 12, &["", "###"]), 2)] {
        let (text, stats) = case(&board, LIFE, 10u64.pow(12) * period + 1, u64::MAX).run_with_stats(&on_gpu()[0]);
        assert_eq!(text, board.step(&contest_rule(LIFE)).text().repeat(2));
        assert!(steps_of(&stats, Method::Gpu) > 0 && stats.gpu.is_some_and(|gpu| gpu.adapter.is_some()));
    }
}

#[test]
fn a_cycle_is_proved_though_the_window_is_remade_meanwhile() {
    // A window around nothing is remade whenever its margin has been stepped.
    let [mut empty, _] = on_gpu_and_dense("x = 0, y = 0\n!");
    empty.advance(1_000_000u32).unwrap();
    let stepped = steps_of(&empty.stats(), Method::Gpu);
    assert!((1..2000).contains(&stepped), "{stepped}");
}

#[test]
fn statistics_that_name_a_gpu_still_open() {
    let stats: Stats = serde_json::from_str(include_str!("../../fixtures/0.2/gpu.json")).unwrap();
    let gpu = stats.gpu.as_ref().unwrap();
    assert_eq!((steps_of(&stats, Method::Gpu), gpu.backend.as_deref()), (1, Some("vulkan")));
    assert_eq!(
        gpu.tile.as_ref().map(|tile| [tile.width, tile.height, tile.threads, tile.steps]),
        Some([128, 128, 128, 32])
    );
}
