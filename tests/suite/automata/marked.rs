//! The definitions of History and Super, which add marks to any two-state rule.

use super::families::{FamilyMember, MOORE, window};
use crate::common::TwoStateRule;
use fastrand::Rng;
use std::collections::BTreeSet;

/// Returns a cell's next state, given its state, whether the rule beneath lets it live, and its neighbours' states.
type Outcome = fn(u8, bool, &[u8]) -> u8;

pub fn history(random: &mut Rng) -> FamilyMember {
    marked(random, "History", 7, history_outcome)
}

pub fn super_marks(random: &mut Rng) -> FamilyMember {
    marked(random, "Super", 26, super_outcome)
}

/// Adds marks to a random two-state rule. Odd states are live cells, or those that differ from empty space if it stays
/// alive.
fn marked(random: &mut Rng, suffix: &str, states: usize, next: Outcome) -> FamilyMember {
    let rule = if random.u8(..4) == 0 { TwoStateRule::short_map(random) } else { TwoStateRule::random(random) };
    let seen = MOORE.into_iter().filter(|[x, y]| rule.neighbourhood() >> (4 - 3 * y - x) & 1 == 1).collect::<Vec<_>>();
    let background = rule.background(0);
    let member = FamilyMember::new(format!("{}{suffix}", rule.spelling), states, move |at| {
        let neighbours = Vec::from_iter(seen.iter().map(|&[x, y]| at(x, y)));
        next(at(0, 0), rule.lives(window(|x, y| (at(x, y) % 2 == 1) != background)) != background, &neighbours)
    });
    FamilyMember { needs_tiles: states > 7, ..member }
}

fn history_outcome(state: u8, lives: bool, neighbours: &[u8]) -> u8 {
    match (state, lives && !(state % 2 == 1 && neighbours.contains(&6))) {
        (0 | 2, true) => 1,
        (4, true) => 3,
        (1, false) => 2,
        (3 | 5, false) => 4,
        _ => state,
    }
}

fn super_outcome(state: u8, lives: bool, neighbours: &[u8]) -> u8 {
    let has = |state: u8| neighbours.contains(&state);
    let parents = BTreeSet::from_iter(neighbours.iter().copied().filter(|state| state % 2 == 1));
    let but = |mark: u8| Vec::from_iter(parents.iter().copied().filter(|&state| state != mark));
    match state {
        1 | 3..=6 => history_outcome(state, lives, neighbours),
        7 | 8 | 14.. if has(6) => 0,
        _ if state % 2 == 1 && lives && !has(6) => state,
        7 | 9 | 11 => state + 1,
        _ if state % 2 == 1 => 0,
        8 if lives => 7,
        _ if lives => match (&but(3)[..], &but(7)[..]) {
            (&[only @ 13..=25], _) | (_, &[only @ (9 | 11)]) => only,
            _ if !parents.is_empty() && but(7).iter().all(|&parent| parent >= 13) => 13,
            _ => 1,
        },
        14 => 0,
        16 if has(14) || !parents.is_empty() => 14,
        18 if has(22) => 22,
        20 if has(18) => 18,
        22 if has(20) => 20,
        24 if has(14) || has(18) || !parents.is_empty() => 18,
        _ => state,
    }
}
