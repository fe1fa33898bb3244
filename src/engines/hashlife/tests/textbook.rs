//! The textbook's Hashlife against the naive simulator, and the fast engine against the textbook's.

use super::{Cells, Trial, cells_of, high_life, naively};
use crate::Settings;
use crate::engines::hashlife::textbook::{ALIVE, DEAD, Id, Node, Rule, Universe};
use crate::kernel::LeafBitmap;
use crate::model::topology::Topology;
use crate::naive::{Board, live_neighbours};
use crate::quadtree::{BLOCK_LEVEL, LEAF_LEVEL, NodeId, Quad, Store, Tree};
use std::collections::HashMap;

const GLIDER: &[&str] = &[".#.", "..#", "###"];
const R_PENTOMINO: &[&str] = &[".##", "##.", ".#."];
const ACORN: &[&str] = &[".#.....", "...#...", "##..###"];
const HIGH_LIFE_REPLICATOR: &[&str] = &["..###", ".#..#", "#...#", "#..#.", "###.."];
const GOSPER_GUN: &[&str] = &[
    "........................#...........",
    "......................#.#...........",
    "............##......##............##",
    "...........#...#....##............##",
    "##........#.....#...##..............",
    "##........#...#.##....#.#...........",
    "..........#.....#.......#...........",
    "...........#...#....................",
    "............##......................",
];

fn life(cells: [[bool; 3]; 3]) -> bool {
    matches!((cells[1][1], live_neighbours(cells)), (_, 3) | (true, 2))
}

fn day_and_night(cells: [[bool; 3]; 3]) -> bool {
    matches!((cells[1][1], live_neighbours(cells)), (_, 3 | 6..=8) | (true, 4))
}

/// Under this rule every pattern grows at the speed of light, which tests the padding.
fn replicator(cells: [[bool; 3]; 3]) -> bool {
    live_neighbours(cells) % 2 == 1
}

/// This rule has no symmetry, so it would show any mix-up of the directions.
fn lopsided(cells: [[bool; 3]; 3]) -> bool {
    cells[0][0] ^ cells[1][2] ^ (cells[2][1] && cells[1][1])
}

fn drawn(rows: &[&str]) -> Cells {
    (0..).zip(rows).flat_map(|(y, row)| row.match_indices('#').map(move |(x, _)| [y, x as i64])).collect()
}

/// Returns the square of `level` whose north-west cell is at (`left`, `top`).
fn square_of(universe: &mut Universe, cells: &Cells, level: u32, [top, left]: [i64; 2]) -> Id {
    let Some(below) = level.checked_sub(1) else { return if cells.contains(&[top, left]) { ALIVE } else { DEAD } };
    let quadrants = [0, 1, 2, 3]
        .map(|at| square_of(universe, cells, below, [top + ((at / 2) << below), left + ((at % 2) << below)]));
    universe.join(quadrants)
}

/// Runs the textbook's Hashlife, from the smallest centred square that holds the `cells`.
fn advance(cells: &Cells, rule: Rule, generations: u64) -> (Universe, Id) {
    let reach = cells.iter().flatten().map(|&at| (at + 1).max(-at) as u64).max().unwrap();
    let (mut universe, level) = (Universe::new(rule), reach.next_power_of_two().ilog2() + 1);
    let start = square_of(&mut universe, cells, level, [-1 << (level - 1); 2]);
    let end = universe.advance(start, generations);
    (universe, end)
}

/// Adds the live cells of a square whose north-west cell is at (`left`, `top`).
fn list_cells(universe: &mut Universe, square: Id, [top, left]: [i64; 2], cells: &mut Cells) {
    let Node { level, quadrants } = universe.nodes[square];
    if square == ALIVE {
        cells.insert([top, left]);
    } else if square != universe.empty(level) {
        for (at, quadrant) in (0..).zip(quadrants) {
            list_cells(universe, quadrant, [top + ((at / 2) << (level - 1)), left + ((at % 2) << (level - 1))], cells);
        }
    }
}

fn cells_after(cells: &Cells, rule: Rule, generations: u64) -> Cells {
    let ((mut universe, end), mut cells) = (advance(cells, rule, generations), Cells::new());
    let corner = [-1 << (universe.nodes[end].level - 1); 2];
    list_cells(&mut universe, end, corner, &mut cells);
    cells
}

/// Copies a square of the textbook's into a store, where it can be compared however many cells it has.
fn copy(universe: &mut Universe, square: Id, store: &mut Store, copies: &mut HashMap<Id, NodeId>) -> NodeId {
    if let Some(&known) = copies.get(&square) {
        return known;
    }
    let Node { level, quadrants } = universe.nodes[square];
    let id = if level == LEAF_LEVEL {
        let (mut cells, mut leaf) = (Cells::new(), LeafBitmap::EMPTY);
        list_cells(universe, square, [0, 0], &mut cells);
        cells.into_iter().for_each(|[y, x]| *leaf.row_mut(y as usize) |= 1 << x);
        store.leaf(&leaf)
    } else {
        let quadrants = quadrants.map(|quadrant| copy(universe, quadrant, store, copies));
        store.join(Quad(quadrants))
    };
    *copies.entry(square).or_insert(id.unwrap())
}

#[test]
fn the_textbook_follows_the_naive_simulator_under_any_rule() {
    for (seed, rule) in (0..).zip([life, high_life, day_and_night, replicator, lopsided]) {
        let start = cells_of(&Board::soup(16, 16, seed));
        let (mut expected, mut now) = (start.clone(), 0);
        for generations in (0..=17).chain([31, 32, 45, 64, 77]) {
            (expected, now) = (naively(&expected, generations - now, &rule), generations);
            assert!(cells_after(&start, rule, generations.into()) == expected, "rule {seed}, generation {generations}");
        }
    }
}

#[test]
fn the_textbook_knows_the_fates_of_the_glider_and_the_r_pentomino() {
    let far: Cells = drawn(GLIDER).into_iter().map(|cell| cell.map(|at| at + 250_000_000_001)).collect();
    assert_eq!(cells_after(&drawn(GLIDER), life, 1_000_000_000_004), far);
    assert_eq!(cells_after(&drawn(R_PENTOMINO), life, 1103).len(), 116);
}

#[test]
fn the_fast_engine_follows_the_textbook_on_runs_too_long_for_the_naive_simulator() {
    let soup = |side| cells_of(&Board::soup(side, side, 2));
    let runs: [(Cells, &str, Rule, u64); 6] = [
        (drawn(GOSPER_GUN), "B3/S23", life, 1_000_000_000_000_037),
        (drawn(ACORN), "B3/S23", life, 987_654_321),
        (drawn(HIGH_LIFE_REPLICATOR), "B36/S23", high_life, 123_456_789_011),
        (soup(40), "B36/S23", high_life, 55_555_555),
        (soup(96), "B3678/S34678", day_and_night, 7_777_777_777),
        (drawn(GLIDER), "B1357/S1357", replicator, (1 << 40) + 12_345),
    ];
    for (start, name, rule, generations) in runs {
        let (mut universe, end) = advance(&start, rule, generations);
        let level = universe.nodes[end].level;
        assert!(level >= BLOCK_LEVEL && end != universe.empty(level), "{name} has died out");
        for threads in [1, 4] {
            let mut trial = Trial::new(&start, name.parse().unwrap(), Topology::Plane, threads, &Settings::default());
            // The textbook makes its shortest jump first. This goes the other way, and so meets other squares.
            (0..64).rev().filter(|k| generations >> k & 1 == 1).for_each(|k| trial.jump(k, false));
            let (found, store) = (trial.forest.layers()[0], &mut trial.forest.store);
            store.empty(level).unwrap();
            let expected = Tree::centred(copy(&mut universe, end, store, &mut HashMap::new()), level);
            assert_eq!(store.trim(expected).unwrap(), found, "{name} after {generations}, on {threads} threads");
        }
    }
}
