//! Checks every family of rule, on every grid and engine, against the oracle in `field`.

mod backgrounds;
pub mod families;
pub mod field;
mod marked;

use crate::common::*;
use families::{Family, FamilyMember};
use fastrand::Rng;
use field::{Field, Grid};
use lifeleap::stats::Method;
use lifeleap::{BigUint, Engine, Format, Pattern, Settings};
use std::num::NonZeroUsize;

/// The number of kinds of grid that `soup` can make.
pub const GRIDS: usize = 9;

pub fn read_under(text: &str, settings: &Settings) -> Pattern {
    Pattern::read(text.as_bytes(), settings).unwrap_or_else(|error| panic!("{error}:\n{text}"))
}

/// Returns a soup on the kind of grid that `grid` picks. Along an endless axis it has room to grow for `steps`.
pub fn soup(random: &mut Rng, member: &FamilyMember, grid: usize, [width, height]: [i64; 2], steps: i64) -> Field {
    let (shift, even) = (random.i64(-width..=width), width + width % 2);
    let (grid, sides) = [
        (Grid::Bounded, [width, height]),
        (Grid::Torus(0), [width, height]),
        (Grid::Torus(shift), [width, height]),
        (Grid::Klein(random.i64(0..2)), [even, height]),
        (Grid::Cross, [width, height]),
        (Grid::Sphere, [width, width]),
        (Grid::Plane, [width, height]),
        (Grid::Strip, [width, height]),
        (Grid::Tube, [width, height]),
    ][grid % if member.fills_empty_space() { 6 } else { GRIDS }];
    let mut field = Field { grid, is_transposed: random.bool(), sides, states: Vec::new() };
    let own = if field.is_transposed { [sides[1], sides[0]] } else { sides };
    let margins = field.is_endless().map(|is_endless| if is_endless { steps * member.range } else { 0 });
    field.sides = [0, 1].map(|axis| own[axis] + 2 * margins[axis]);
    let (density, kinds) = (random.f64() * 0.6 + 0.2, random.choice([member.states.min(4), member.states]).unwrap());
    for [x, y] in (0..field.sides[1]).flat_map(|y| (0..field.sides[0]).map(move |x| [x, y])) {
        let is_inside = (0..own[0]).contains(&(x - margins[0])) && (0..own[1]).contains(&(y - margins[1]));
        let state = if random.bool() { 1 } else { random.usize(1..kinds) as u8 };
        field.states.push(if is_inside && random.f64() < density { state } else { 0 });
    }
    field
}

pub fn text_of(member: &FamilyMember, field: &Field) -> String {
    field.rle(&member.name) + &member.file
}

/// Advances `field`, and a pattern for each of `all` the settings, by each of the `stops` in turn, and asserts that
/// they agree each time. Returns the patterns.
pub fn check(
    member: &FamilyMember,
    field: &mut Field,
    stops: &[u32],
    all: impl Iterator<Item = Settings>,
) -> Vec<Pattern> {
    let text = text_of(member, field);
    let mut patterns = Vec::from_iter(all.map(|settings| read_under(&text, &settings)));
    let mut generations = 0..;
    for &steps in stops {
        generations.by_ref().take(steps as usize).for_each(|generation| member.step(field, generation));
        for pattern in &mut patterns {
            pattern.advance(steps).unwrap_or_else(|error| panic!("{error} with {:?}:\n{text}", pattern.settings()));
            assert!(field.is_same_as(pattern), "at {} with {:?}:\n{text}", pattern.generation(), pattern.settings());
        }
    }
    patterns.iter().for_each(|pattern| member.assert_ran(pattern));
    patterns
}

fn follows_its_definition(family: Family, rounds: usize) {
    for seed in 0..rounds * GRIDS {
        let mut random = Rng::with_seed(seed as u64);
        let member = family(&mut random);
        let sides = [[1, 2, 9, 32, 37, 64, 131], [1, 3, 8, 16, 21, 32, 45]].map(|sides| random.choice(sides).unwrap());
        let stops = [1, random.u32(1..8), 32 / member.range as u32];
        let mut field = soup(&mut random, &member, seed, sides, stops.iter().sum::<u32>().into());
        let all = every_engine_and_isa().filter(|settings| settings.engine != Engine::Streamlife);
        let last = check(&member, &mut field, &stops, all).pop().unwrap();
        assert_reads_back(&last, &field);
    }
}

fn assert_reads_back(pattern: &Pattern, field: &Field) {
    for text in [Format::Rle, Format::Macrocell].map(|format| written(pattern, format)) {
        let copy = read(&text);
        let same = (copy.topology(), copy.generation()) == (pattern.topology(), pattern.generation());
        assert!(same && field.is_same_as(&copy), "{text}");
        assert_eq!(
            (copy.automaton().to_string(), copy.automaton().species()),
            (pattern.automaton().to_string(), pattern.automaton().species())
        );
    }
}

macro_rules! each_family {
    ($($family:ident $rounds:literal),*) => {
        mod follows_its_definition {
            $(#[test] fn $family() { super::follows_its_definition(super::families::$family, $rounds) })*
        }
    };
}

each_family!(
    two_state 4, wolfram 1, hexagonal_letters 2, generations 5, history 4, super_marks 3, long_range 6, table 6, tree 3,
    wireworld 1, species 3
);

/// Families that the library steps in very different ways.
const VARIED_FAMILIES: [Family; 4] = [families::generations, families::tree, families::long_range, families::species];

#[test]
fn many_tiles_on_several_threads_follow_the_definition() {
    for (seed, family) in VARIED_FAMILIES.into_iter().chain(VARIED_FAMILIES).enumerate() {
        let mut random = Rng::with_seed(seed as u64);
        let member = family(&mut random);
        let mut field = soup(&mut random, &member, seed + 1, [330, 290], 4);
        let threaded = |engine| settings(|all| (all.engine, all.threads) = (engine, NonZeroUsize::new(3)));
        check(&member, &mut field, &[4], [Engine::Hashlife, Engine::Tiles, Engine::Dense].map(threaded).into_iter());
    }
}

#[test]
fn bands_of_several_layers_on_several_threads_follow_the_definition() {
    let circuits: [Family; 4] = [families::generations, families::history, families::wireworld, families::species];
    for (seed, family) in circuits.into_iter().chain(circuits).enumerate() {
        let mut random = Rng::with_seed(seed as u64);
        let member = family(&mut random);
        let mut field = soup(&mut random, &member, seed, [850, 260], 10);
        let threaded = settings(|all| (all.engine, all.threads) = (Engine::Dense, NonZeroUsize::new(3)));
        check(&member, &mut field, &[9, 1], [threaded].into_iter());
    }
}

#[test]
fn constant_garbage_collection_changes_no_cell() {
    for (seed, family) in VARIED_FAMILIES.into_iter().enumerate() {
        let collections = (0..4).map(|grid| {
            let mut random = Rng::with_seed(10 * seed as u64 + grid as u64);
            let member = family(&mut random);
            let mut field = soup(&mut random, &member, grid, [50, 45], 0);
            let cramped = settings(|all| (all.engine, all.max_memory) = (Engine::Hashlife, Some(1 << 19)));
            check(&member, &mut field, &[100, 500], [cramped].into_iter())[0].sample().collections
        });
        assert!(collections.sum::<u64>() > 0, "family {seed} was never short of memory");
    }
}

#[test]
fn a_table_that_is_too_intricate_for_a_diagram_follows_its_definition() {
    let random = &mut Rng::with_seed(0);
    let member = families::table_of(random, ("Moore", &[0, 1, 2, 3, 4, 5, 6, 7]), "rotate8reflect", 14);
    let mut field = soup(random, &member, 3, [70, 30], 0);
    let on = |engine| settings(|all| all.engine = engine);
    check(&member, &mut field, &[1, 8], [Engine::Hashlife, Engine::Tiles].map(on).into_iter());
}

#[test]
fn the_longest_range_counts_a_million_cells() {
    // A cell is born if it sees all but at most a column of the square, of which it must lie just outside.
    let square = format!("{}!", "500o$".repeat(1001));
    let mut pattern = read(format!("x = 500, y = 1001, rule = R500,C0,M1,S0..0,B499499..500500,NM\n{square}"));
    pattern.advance(1u32).unwrap();
    let born = [-2, -1, 500, 501].into_iter().map(|x| (x, 500));
    let beside = [-1, 500].into_iter().flat_map(|x| [498, 499, 501, 502].map(|y| (x, y)));
    assert_eq!(cells_of(&pattern), born.chain(beside).collect());
}

#[test]
fn hashlife_makes_long_jumps_under_a_symmetric_rule_on_every_grid() {
    for grid in ["", ":T0,64", ":P64,0", ":T64+8,64", ":K64*,64", ":K64,64*+1", ":C64,64", ":S64"] {
        for (rule, ship) in [("B3/S23", "2o$obo$o!"), ("/2/3", "2B$2A!"), ("WireWorld", ".BAC$C3.C$.3C!")] {
            let text = format!("x = 5, y = 3, rule = {rule}{grid}\n{ship}");
            let [jumped, stepped] = [Engine::Hashlife, Engine::Tiles].map(|engine| {
                let mut pattern = read_under(&text, &settings(|all| all.engine = engine));
                pattern.advance(300u32).map(|()| pattern).unwrap()
            });
            assert_eq!(written(&jumped, Format::Rle), written(&stepped, Format::Rle));
            let stats = jumped.stats();
            assert!(stats.engines[0].engine == Method::Hashlife, "{text}");
            assert!(stats.jumps.iter().any(|jumps| jumps.exponent >= 4), "{text}");
        }
    }
}

#[test]
fn a_spaceships_cycle_is_skipped_on_tubes_strips_and_tori() {
    let [glider, brain] = [("B3/S23", "bo$2bo$3o!"), ("/2/3", "2B$2A!")];
    for (grid, ships) in [
        (":T0,37", &[glider][..]),
        (":T41,0", &[glider, brain]),
        (":P41,0", &[brain]),
        (":T41+7,37", &[glider, brain]),
        (":T41,37-30", &[glider, brain]),
        (":T41,37", &[brain]),
    ] {
        for (rule, ship) in ships {
            let text = format!("x = 3, y = 3, rule = {rule}{grid}\n{ship}");
            // A new pattern every 50 steps never runs for long enough to find a cycle and skip it.
            let stepped = (0..400).fold(read(&text), |mut pattern, _| {
                pattern.advance(50u32).unwrap();
                assert!(pattern.stats().engines.iter().all(|used| used.engine != Method::Cycle));
                read_under(&written(&pattern, Format::Rle), &settings(|all| all.engine = Engine::Hashlife))
            });
            for engine in [Engine::Hashlife, Engine::Tiles] {
                let mut skipped = read_under(&text, &settings(|all| (all.engine, all.max_jump) = (engine, Some(4))));
                skipped.advance(20_000u32).unwrap();
                assert_eq!(written(&skipped, Format::Rle), written(&stepped, Format::Rle), "{engine:?}");
                assert!(skipped.stats().engines.iter().any(|used| used.engine == Method::Cycle), "{engine:?} {text}");
            }
        }
    }
}

#[test]
fn a_ship_of_three_states_flies_for_a_googol() {
    let (mut ship, googol) = (read("x = 2, y = 2, rule = BriansBrain\n2B$2A!"), BigUint::from(10u32).pow(100));
    ship.advance(googol.clone()).unwrap();
    assert_eq!((ship.bounds().unwrap().y, ship.populations()), (googol.into(), vec![2u32.into(), 2u32.into()]));
}
