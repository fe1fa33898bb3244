//! Tests two-state long-range rules with B0. Empty space comes alive, and the live cells are those that differ from it.

use super::families::long_range_with;
use super::{GRIDS, assert_reads_back, check, soup};
use crate::common::*;
use crate::naive::Board;
use fastrand::Rng;
use lifeleap::{Engine, Format};

/// The longest range that Hashlife can run.
const HASHLIFE_MAX_RANGE: i64 = 16;

#[test]
fn a_lone_cell_stays_one_cell_when_the_space_around_it_comes_alive() {
    let mut pattern = read("x = 1, y = 1, rule = R2,C2,S2-3,B0-3:T20,20\no!");
    pattern.advance(1u32).unwrap();
    assert_eq!(cells_of(&pattern), [(0, 0)].into());
}

#[test]
fn a_rule_of_range_one_runs_as_it_does_when_spelt_by_its_counts() {
    let board = Board::soup(20, 15, 1);
    for rules in [["R1,C0,M0,S2..3,B0..3,NM", "B0123/S23"], ["R1,C0,M1,S6..9,B0..2,NM", "B012/S5678"]] {
        for grid in ["", ":T20,15", ":P20,15"] {
            let [mut by_range, mut by_counts] = rules.map(|rule| read(rle_of(&board, &format!("{rule}{grid}"))));
            for steps in [1u32, 1, 3, 8] {
                by_range.advance(steps).and(by_counts.advance(steps)).unwrap();
                assert_eq!(cells_of(&by_range), cells_of(&by_counts), "{rules:?}{grid}");
            }
        }
    }
}

/// Checks rules under which empty space is alive at generation 1, and is in the state `then` at generation 2.
fn follows_its_definition(then: u8) {
    let short = [1, 2, 2, 3, 5].into_iter().cycle().take(2 * GRIDS).zip(0..);
    for (seed, (range, grid)) in short.chain([(9, 0), (9, 6), (12, 1), (12, 3), (17, 1), (17, 8)]).enumerate() {
        let random = &mut Rng::with_seed(100 * u64::from(then) + seed as u64);
        let member =
            std::iter::repeat_with(|| long_range_with(random, range, 2, true)).find(|it| it.background(2) == then);
        // Runs of odd and of even length start at odd and at even generations.
        let stops: &[u32] = if range < 5 { &[1, 2, 5, 8] } else { &[1, 2, 1] };
        let (member, sides) = (member.unwrap(), [random.i64(20..45), random.i64(9..35)]);
        let mut field = soup(random, &member, grid, sides, stops.iter().sum::<u32>().into());
        let all = every_engine_and_isa().filter(|settings| match settings.engine {
            Engine::Streamlife => range == 1,
            Engine::Hashlife => range <= HASHLIFE_MAX_RANGE,
            _ => true,
        });
        let mut last = check(&member, &mut field, stops, all).pop().unwrap();
        assert_reads_back(&last, &field);

        // A file that is written at an odd generation must carry on from that generation.
        last.advance(1u32).unwrap();
        let mut resumed = read(written(&last, Format::Rle));
        last.advance(1u32).and(resumed.advance(1u32)).unwrap();
        assert_eq!(cells_of(&resumed), cells_of(&last), "{}", member.name);
    }
}

#[test]
fn space_that_flips_follows_the_definition() {
    follows_its_definition(0);
}

#[test]
fn space_that_stays_alive_follows_the_definition() {
    follows_its_definition(1);
}
