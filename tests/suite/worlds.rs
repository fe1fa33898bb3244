//! Checks multi-species Life against the model as `docs/species.md` states it.

use crate::automata::field::{Around, Field, Grid, states_of};
use crate::common::*;
use fastrand::Rng;
use lifeleap::stats::Method;
use lifeleap::{Engine, Format, Isa, Mask, Pattern, PeriodKind, Rect, Rule, Size, Species, Topology};
use std::num::NonZeroUsize;

/// Returns a cell's next state under the species in `list`. A state is 0 for vacant, or else 1 plus a species' index.
pub fn next_state(list: &[Species], at: Around) -> u8 {
    let tally = |(species, state): (&Species, u8)| {
        species.neighbourhood.offsets().filter(|&[dx, dy]| at(dx.into(), dy.into()) == state).count() as u32
    };
    let (tallies, holder): (Vec<u32>, _) = (list.iter().zip(1..).map(tally).collect(), at(0, 0));
    let claims = |&state: &u8| {
        let (species, own) = (&list[usize::from(state) - 1], tallies[usize::from(state) - 1]);
        match holder == state {
            true => species.survival.contains(&if species.observe_others { tallies.iter().sum() } else { own }),
            false => (holder == 0 || species.push_out) && species.birth.contains(&own),
        }
    };
    (1..=list.len() as u8).rfind(claims).unwrap_or(0)
}

fn field_of(world: &Pattern) -> Vec<u8> {
    let size = world.topology().size().unwrap();
    states_of(world, [size.width() as i64, size.height() as i64])
}

pub fn random_species(random: &mut Rng, index: usize) -> Species {
    let (mut species, reach, odds) = (Species::new(format!("kind {index}"), index), random.i8(1..=3), random.u8(1..4));
    let cells = (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dy| [dx, dy]));
    species.neighbourhood = cells.filter(|_| random.u8(..odds) == 0).fold("C".parse().unwrap(), Mask::toggled);
    let most = species.neighbourhood.offsets().count() as u32;
    [species.survival, species.birth] = [2, 4].map(|odds| (0..=most).filter(|_| random.u8(..odds) == 0).collect());
    (species.observe_others, species.push_out) = (random.bool(), random.bool());
    species
}

fn check_random_world(seed: u64, [width, height]: [u64; 2], count: usize, stops: &[u32]) {
    let (mut random, size, wraps) = (Rng::with_seed(seed), Size::new(width, height).unwrap(), seed.is_multiple_of(2));
    let list: Vec<Species> = (0..count).map(|index| random_species(&mut random, index)).collect();
    let topology = if wraps { Topology::Torus(size) } else { Topology::Bounded(size) };
    let make = |isa| {
        let settings = settings(|all| (all.engine, all.isa, all.threads) = (Engine::Dense, isa, NonZeroUsize::new(3)));
        let mut world = Pattern::new(Rule::life(), topology, &settings).unwrap();
        world.set_species(list.clone()).and_then(|()| world.fill_randomly(&size.rect(), 0.7, seed)).unwrap();
        world
    };
    let mut worlds: Vec<Pattern> = Isa::available().map(make).collect();
    let (grid, sides) = (if wraps { Grid::Torus(0) } else { Grid::Bounded }, [width as i64, height as i64]);
    let mut field = Field { grid, is_transposed: false, sides, states: field_of(&worlds[0]) };
    for &steps in stops {
        (0..steps).for_each(|_| field.step(&|at| next_state(&list, at)));
        for world in &mut worlds {
            world.advance(steps).unwrap();
            assert!(field.is_same_as(world), "seed {seed} at {}", world.generation());
        }
    }
    let copy = read(written(&worlds[0], Format::World));
    assert!(
        field.is_same_as(&copy) && copy.automaton().species() == list && copy.generation() == worlds[0].generation()
    );
}

#[test]
fn any_masks_flags_and_borders_follow_the_model() {
    for seed in 0..120 {
        let mut random = Rng::with_seed(!seed);
        let size = [random.choice([1, 2, 3, 7, 40, 63, 64, 65, 130]).unwrap(), random.choice([1, 2, 5, 24]).unwrap()];
        check_random_world(seed, size, random.choice([1, 1, 2, 3, 5, 24]).unwrap(), &[1, 2, 14]);
    }
}

#[test]
fn a_field_of_many_strips_and_bands_follows_the_model() {
    (0..2).for_each(|seed| check_random_world(seed, [700, 301], 3, &[1, 1]));
}

const RIVALS: &str = r#"version = 1
[[species]]
name = "west"
neighbourhood = "aC."
survival = []
birth = [1]
[[species]]
name = "east"
neighbourhood = ".Ca"
survival = []
birth = [1]
[field]
rows = "A.B"
"#;

#[test]
fn the_last_species_to_claim_a_cell_gets_it() {
    let winner = |reversed: bool| {
        let mut world = read(RIVALS);
        let list = if reversed {
            world.automaton().species().iter().rev().cloned().collect()
        } else {
            world.automaton().species().to_vec()
        };
        world.set_species(list).and_then(|()| world.advance(1u32)).unwrap();
        world.automaton().species()[usize::from(world.state(0, 0)) - 1].name.clone()
    };
    assert_eq!([winner(false), winner(true)], ["east", "west"]);
}

#[test]
fn counts_may_be_written_as_ranges() {
    for counts in ["[1, 3, 4, 5]", "'1 3-5'", "'1, 3 - 5'", "[1, '3-5']", "['4-5', '1', '3–4']"] {
        let world = read(RIVALS.replace("\"aC.\"\nsurvival = []", &format!("'moore'\nsurvival = {counts}")));
        assert_eq!(world.automaton().species()[0].survival, [1, 3, 4, 5].into(), "{counts}");
    }
}

#[test]
fn the_drawn_cross_and_x_are_their_presets() {
    let masks: Vec<String> = example("multilife.toml")
        .automaton()
        .species()
        .iter()
        .map(|species| species.neighbourhood.to_string())
        .collect();
    assert_eq!(masks, ["moore 1", "cross 2", "x 2", "diamond 2"]);
    assert_eq!(
        ["moore 3", "Von-Neumann", "diamond 2", "X2"].map(|name| name.parse::<Mask>().unwrap().offsets().count()),
        [48, 4, 12, 8]
    );
}

#[test]
fn rock_paper_and_scissors_each_beat_one_and_last_together() {
    for (loser, winner) in [(1, 2), (2, 3), (3, 1)] {
        let mut world = example("rps.toml");
        world.fill(&world.bounds().unwrap(), 0).unwrap();
        for (state, x) in [(loser, -40), (winner, 40)] {
            world.fill(&Rect::new(x, 0, 5u32, 5u32), state).unwrap();
        }
        world.advance(500u32).unwrap();
        let [lost, won] = [loser, winner].map(|state| world.populations()[usize::from(state) - 1].clone());
        assert!(won > 5000u32.into() && lost < &won / 50u32, "{winner} has {won}, and {loser} has {lost}");
    }
    let mut world = example("rps.toml");
    world.advance(3000u32).unwrap();
    assert!(world.populations().iter().all(|count| *count > 2000u32.into()));
}

#[test]
fn a_settled_world_skips_to_any_step_and_has_a_period() {
    let life =
        |name: &str| format!("[[species]]\nname = '{name}'\nneighbourhood = 'moore'\nsurvival = [2, 3]\nbirth = [3]\n");
    let text =
        format!("version = 1\n{}{}[field]\nwidth = 30\nheight = 9\nrle = '2$2.3A10.2B$15.2B!'", life("a"), life("b"));
    let mut world = read(text);
    let (start, found) = (field_of(&world), world.period(100u32, |_| {}).unwrap().unwrap());
    assert_eq!((found.kind, found.period), (PeriodKind::Oscillator, 2u32.into()));
    world.advance(10u64.pow(12)).unwrap();
    assert_eq!((field_of(&world), world.populations()), (start, vec![3u32.into(), 4u32.into()]));

    let text = format!(
        "version = 1\n{}[field]\nwidth = 5000\nheight = 5000\nborder = 'torus'\nrows = '''\n.a\n..a\naaa'''",
        life("a")
    );
    let mut alone = Pattern::read(text.as_bytes(), &settings(|all| all.engine = Engine::Hashlife)).unwrap();
    alone.advance(100_000u32).unwrap();
    assert_eq!((alone.automaton().rule(), alone.population()), (Some(Rule::life()), 5u32.into()));
    assert!(alone.stats().engines.iter().any(|used| used.engine == Method::Hashlife));
}

#[test]
fn a_mistake_in_a_world_names_its_line_and_cause() {
    for (right, wrong, message) in [
        ("\"aC.\"", "\"\"\"\naC.\n.a\n\"\"\"", "line 6: the mask is ragged"),
        ("aC.", "a..", "line 4: the mask has no centre"),
        ("aC.", "a...C", "line 4: a neighbour lies more than 3"),
        (".Ca", "hexagon", "line 9: 'hexagon' is not a neighbourhood"),
        ("[1]\n[field]", "[2]\n[field]", "line 11: no tally of 'east' can reach 2"),
        ("[1]\n[field]", "'1-2'\n[field]", "line 11: no tally of 'east' can reach 2"),
        ("[1]\n[field]", "'1-0'\n[field]", "line 11: '1-0' is no count or range"),
        ("[1]\n[field]", "[0, '1-']\n[field]", "line 11: '1-' is no count or range"),
        ("[1]\n[field]", "[-1]\n[field]", "line 11: invalid value: integer `-1`, expected counts"),
        ("A.B", "A.C", "line 13: 'C' is no species"),
        ("name = \"east\"", "name = \"west\"", "line 8: there is already a species named 'west'"),
        ("rows", "width = 2\nrows", "line 14: a being lies outside"),
        ("rows", "rose", "line 13: unknown key `rose`"),
        ("name = \"east\"", "name = \"east\"\ncolour = 'red'", "line 9: 'red' is not a colour"),
        ("version = 1", "version = 2\nnew = true", "line 1: this world is in format version 2"),
        ("version = 1\n", "", "line 1: missing key `version`"),
    ] {
        let found = refusal(RIVALS.replace(right, wrong));
        assert!(found.starts_with(message), "{found}");
    }
}

#[test]
fn a_world_with_b0_is_written_with_its_literal_cells() {
    for side in [7, 130] {
        let species = "[[species]]\nname = 'a'\nneighbourhood = 'moore 1'\nsurvival = [2, 3]\nbirth = [0, 3]";
        let field = format!("[field]\nwidth = {side}\nheight = 9\nborder = 'torus'\nrle = '3A2$5.2A$A.A!'");
        let mut world = read(format!("version = 1\n{species}\n{field}"));
        for _ in 0..3 {
            world.advance(1u32).unwrap();
            assert_eq!(field_of(&read(written(&world, Format::World))), field_of(&world), "{side}");
        }
    }
}
