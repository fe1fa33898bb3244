//! Checks every engine against the oracle, on planes, tori and bounded planes, under every kind of two-state rule.

use crate::common::*;
use crate::naive::{self, Board};
use fastrand::Rng;
use lifeleap::{
    BigUint, Engine, Error, Format, GcPolicy, Isa, LeafSize, NodeHasher, NodeTable, Pattern, Rect, Rule, Settings,
    Size, Topology,
};
use std::ops::ControlFlow;
use strum::VariantNames;

/// Returns the cells that differ from the background after each of the `stops`, which are numbers of further steps.
/// `grid` is "" for the plane, "T" for a torus or "P" for a bounded plane.
fn naive_run(soup: &Board, rule: &TwoStateRule, grid: &str, stops: &[u64]) -> Vec<Cells> {
    let margin = match grid {
        "T" => 0,
        "P" => 1,
        _ => stops.iter().sum::<u64>() as usize + 1,
    };
    let inside = |x: usize, y: usize| {
        (x.wrapping_sub(margin) < soup.width && y.wrapping_sub(margin) < soup.height).then(|| (x - margin, y - margin))
    };
    let (width, height, mut generation) = (soup.width + 2 * margin, soup.height + 2 * margin, 0);
    let mut board =
        Board::from_fn(width, height, |x, y| inside(x, y).is_some_and(|(x, y)| soup.get(x, y)) != rule.background(0));
    let run = |&steps: &u64| {
        for _ in 0..steps {
            let next = board.step(&|cells| rule.lives(cells));
            generation += 1;
            board = Board::from_fn(width, height, |x, y| {
                if grid == "P" && inside(x, y).is_none() { rule.background(generation) } else { next.get(x, y) }
            });
        }
        centred(&board, rule.background(generation))
    };
    stops.iter().map(run).collect()
}

/// Asserts that `soup` evolves as the oracle says under each of the `settings`. Returns the fewest collections of any
/// run.
fn check(
    soup: &Board,
    rule: &TwoStateRule,
    grid: &str,
    stops: &[u64],
    settings: impl Iterator<Item = Settings>,
) -> u64 {
    let suffix = if grid.is_empty() { String::new() } else { format!(":{grid}{},{}", soup.width, soup.height) };
    let (text, expected) = (rle_of(soup, &format!("{}{suffix}", rule.spelling)), naive_run(soup, rule, grid, stops));
    let collections = settings.map(|settings| {
        let mut pattern = Pattern::read(text.as_bytes(), &settings).unwrap();
        for (&steps, expected) in stops.iter().zip(&expected) {
            pattern.advance(steps).unwrap();
            assert!(
                cells_of(&pattern) == *expected,
                "{}{suffix} at {} with {settings:?}",
                rule.spelling,
                pattern.generation()
            );
            assert_eq!(pattern.population(), expected.len().into());
        }
        assert_ran(settings.engine, &pattern.stats());
        pattern.sample().collections
    });
    collections.min().unwrap()
}

#[test]
fn any_rule_on_any_topology_evolves_as_its_definition_says() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let (rule, grid) = (TwoStateRule::random(&mut random), ["", "T", "P"][seed as usize % 3]);
        let [width, height] = [(); 2].map(|()| random.choice([1, 2, 5, 16, 31, 32, 33, 63, 64, 65, 100, 128]).unwrap());
        let stops = [1, random.u64(1..20), if grid.is_empty() { 64 } else { random.u64(200..400) }];
        check(&Board::soup(width, height, seed), &rule, grid, &stops, every_engine_and_isa());
    }
}

#[test]
fn no_knob_of_hashlife_changes_the_cells() {
    for seed in 0..90 {
        let mut random = Rng::with_seed(seed);
        let (rule, grid) = (TwoStateRule::random(&mut random), ["", "T", "P"][seed as usize % 3]);
        let soup = Board::soup(random.usize(1..90), random.usize(1..90), seed);
        let stops = [1, random.u64(1..20), if grid.is_empty() { 40 } else { random.u64(100..200) }];
        let knobs =
            Isa::available().flat_map(|isa| LeafSize::VARIANTS.iter().map(move |leaf| (isa, leaf.parse().unwrap())));
        let knobs = knobs.map(|(isa, leaf)| {
            settings(|all| {
                (all.isa, all.leaf, all.prefetch) = (isa, leaf, random.bool());
                all.engine = random.choice([Engine::Hashlife, Engine::Hashlife, Engine::Streamlife]).unwrap();
                all.batch = random.choice([1, 2, 7, usize::MAX]).unwrap().try_into().unwrap();
                all.recent = random.choice([0, 1, 5, 64, usize::MAX]).unwrap();
                all.table = random.choice(NodeTable::VARIANTS).unwrap().parse().unwrap();
                all.table_load = random.choice([0.0, 0.3, 1.0, 7.0, f64::NAN]).unwrap();
                all.record_reuse = random.bool();
            })
        });
        check(&soup, &rule, grid, &stops, knobs);
    }
}

#[test]
fn constant_garbage_collection_changes_no_cell() {
    let life = TwoStateRule {
        spelling: "Life".into(),
        outcomes: (0..512u32)
            .map(|cells| cells.count_ones() == 3 || cells & 16 != 0 && cells.count_ones() == 4)
            .collect(),
    };
    for (grid, side, steps) in [("", 170, 240), ("T", 130, 700), ("P", 140, 700)] {
        let policies = [GcPolicy::DropAll, GcPolicy::KeepLive, GcPolicy::KeepUseful]
            .into_iter()
            .zip([NodeHasher::Sip, NodeHasher::Ahash].into_iter().cycle());
        let cramped = policies.map(|(gc, hasher)| {
            settings(|all| {
                (all.engine, all.max_memory, all.gc, all.hasher) = (Engine::Hashlife, Some(64 << 10), gc, hasher)
            })
        });
        let collections = check(&Board::soup(side, side + 9, 1), &life, grid, &[steps / 2, steps], cramped);
        assert!(collections >= 5, "only {collections} collections on '{grid}'");
    }
}

#[test]
fn a_pattern_that_outgrows_memory_stops_at_a_correct_generation() {
    let text = rle_of(&Board::soup(40, 40, 2), "B2/S");
    for engine in ENGINES {
        let mut pattern =
            Pattern::read(text.as_bytes(), &settings(|all| (all.engine, all.max_memory) = (engine, Some(256 << 10))))
                .unwrap();
        let Err(Error::OutOfMemory { needed, limit, .. }) = pattern.advance(1u32 << 20) else { panic!("Seeds fitted") };
        assert!(needed > limit && *pattern.generation() > 0u32.into());
        let mut roomy = read(&text);
        roomy.advance(pattern.generation().clone()).unwrap();
        assert!(written(&pattern, Format::Macrocell) == written(&roomy, Format::Macrocell));
    }
}

#[test]
fn chaos_on_a_torus_finishes_in_any_memory_that_lets_the_dense_engine_start() {
    let text = rle_of(&Board::soup(1024, 1024, 2), "B2/S23:T1024,1024");
    let run = |engine, max_memory| {
        let mut pattern =
            Pattern::read(text.as_bytes(), &settings(|all| (all.engine, all.max_memory) = (engine, max_memory)))
                .unwrap();
        (0..3).for_each(|_| pattern.advance(500u32).unwrap());
        pattern.fingerprint()
    };
    assert_eq!([Engine::Dense, Engine::Auto].map(|engine| run(engine, Some(7 << 17))), [run(Engine::Dense, None); 2]);
}

#[test]
fn islands_and_a_long_thin_torus_reach_any_step() {
    let mut islands = read(rle_of(&Board::soup(300, 200, 1), "B4/S45678:T300,200"));
    let mut in_halves = read(written(&islands, Format::Rle));
    islands.advance(BigUint::from(10u32).pow(30)).unwrap();
    (0..2).for_each(|_| in_halves.advance(BigUint::from(10u32).pow(30) / 2u32).unwrap());
    assert_eq!(islands.fingerprint(), in_halves.fingerprint());

    // A ring round the torus, two cells thick, spreads each way at the speed of light.
    let mut rings = read("#CXRLE Pos=0,-1\nx = 2, y = 3, rule = B3/S:T1000000000001,3\n2o$2o$2o!");
    rings.advance(10u64.pow(11)).unwrap();
    assert_eq!(rings.bounds().unwrap().width, (2 * 10u64.pow(11) + 2).into());
}

#[test]
fn an_interrupted_or_paused_run_can_be_finished() {
    let (mut pattern, mut straight) = (example("acorn.rle"), example("acorn.rle"));
    let interrupt = pattern.settings().interrupt.clone();
    let stopped = pattern.advance_with(5206u32, |generation| {
        if *generation > 100u32.into() {
            interrupt.trigger();
        }
        ControlFlow::Continue(())
    });
    assert!(matches!(stopped, Err(Error::Interrupted)));
    interrupt.reset();
    while *pattern.generation() < 5206u32.into() {
        pattern.advance_with(5206u32 - pattern.generation(), |_| ControlFlow::Break(())).unwrap();
    }
    straight.advance(5206u32).unwrap();
    assert_eq!((pattern.population(), cells_of(&pattern)), (633u32.into(), cells_of(&straight)));
}

#[test]
fn a_gun_adds_five_cells_every_thirty_generations_for_ever() {
    let (mut gun, gliders) = (example("gosper-gun.rle"), BigUint::from(10u32).pow(100));
    gun.advance(&gliders * 30u32).unwrap();
    assert_eq!(gun.population(), gliders * 5u32 + 36u32);
}

#[test]
fn a_far_pattern_is_written_the_same_whatever_nodes_were_made_before() {
    let far = |corner: i32| lifeleap::BigInt::from(corner) << 100u32;
    let places = [(1, 1), (3, -2), (-5, 7), (2, 6)];
    let [forwards, backwards] = [[0, 1, 2, 3], [3, 2, 1, 0]].map(|order| {
        let mut pattern = read(GLIDER);
        for index in order {
            let (x, y) = places[index];
            pattern.fill(&Rect::new(far(x), far(y), 1 + index, 2u32), 1).unwrap();
        }
        written(&pattern, Format::Macrocell)
    });
    assert!(forwards == backwards);
}

#[test]
fn the_highest_tree_fits_in_a_small_stack() {
    let deepest = || {
        let (mut glider, far) = (read(GLIDER), BigUint::from(1u32) << 4093u32);
        glider.fill(&Rect::new(-9, -9, 2u32, 2u32), 1).unwrap();
        glider.advance(&far * 4u32).unwrap();
        let mut copy = read(written(&glider, Format::Macrocell));
        assert_eq!((copy.population(), copy.bounds().unwrap().width), (9u32.into(), &far + 12u32));
        assert_eq!(copy.fingerprint(), glider.fingerprint());
        copy.restore(&glider.snapshot().unwrap()).unwrap();
        copy.fill(&Rect::new(-9, -9, 2u32, 2u32), 0).unwrap();
        assert_eq!(copy.period(10u32, |_| {}).unwrap().unwrap().period, 4u32.into());
        assert_eq!(read(written(&copy, Format::Rle)).bounds().unwrap().x, far.clone().into());
        assert!(matches!(copy.advance(far * 4u32), Err(Error::TooLarge(_))));
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(deepest).unwrap().join().unwrap();
}

#[test]
fn a_glider_circles_a_prime_torus_for_aeons() {
    let mut glider = read("#CXRLE Pos=0,0\nx = 3, y = 3, rule = B3/S23:T9973,10000\nbo$2bo$3o!");
    let (start, moves) = (cells_of(&glider), 10i64.pow(18) / 4);
    glider.advance(10u64.pow(18)).unwrap();
    let wrapped = |at: i64, side: i64| (at + moves + side / 2) % side - side / 2;
    assert_eq!(cells_of(&glider), start.into_iter().map(|(x, y)| (wrapped(x, 9973), wrapped(y, 10000))).collect());
}

#[test]
fn a_contest_input_keeps_its_steps_and_under_b0_its_literal_cells() {
    for abc @ [a, b, c] in [[2, 3, 0], [5, 8, 0]] {
        let board = Board::soup(21, 14, 3);
        let mut pattern = read(format!("21 14 9 9 {a} {b} {c}\n{}", board.text()));
        for steps in 0..4 {
            let expected = board.after(steps, &naive::contest_rule(abc));
            let job = |n_and_m| format!("21 14 {n_and_m} {a} {b} {c}\n{}", expected.text());
            assert_eq!(pattern.population(), expected.live_cells().count().into());
            assert_eq!(written(&pattern, Format::Contest), job("9 9"));
            assert_eq!(written(&read(written(&pattern, Format::Rle)), Format::Contest), job("1 1"));
            pattern.advance(1u32).unwrap();
        }
    }
}

#[test]
fn a_new_rule_forgets_the_old_results() {
    let text = rle_of(&Board::soup(70, 70, 5), "B3/S23");
    let mut pattern = Pattern::read(text.as_bytes(), &settings(|all| all.engine = Engine::Hashlife)).unwrap();
    let (start, mut highlife) = (pattern.snapshot().unwrap(), read(text.replace("B3/", "B36/")));
    pattern.advance(100u32).unwrap();
    pattern.restore(&start).unwrap();
    pattern.set_automaton("B36/S23".parse().unwrap(), None).unwrap();
    pattern.advance(100u32).and(highlife.advance(100u32)).unwrap();
    assert_eq!(cells_of(&pattern), cells_of(&highlife));
}

#[test]
fn an_edit_that_fails_changes_nothing_under_any_cap() {
    let mut failures = 0;
    for (cap, engine) in (64..130).step_by(4).flat_map(|cap| ENGINES.map(|engine| (cap << 10, engine))) {
        let settings = settings(|all| (all.max_memory, all.engine) = (Some(cap), engine));
        let mut pattern = Pattern::literal_torus(Rule::life(), Size::new(500, 500).unwrap(), &settings).unwrap();
        let _ =
            pattern.fill_randomly(&Rect::new(-250, -250, 500u32, 400u32), 0.4, 1).and_then(|()| pattern.advance(3u32));
        let edits: [fn(&mut Pattern) -> lifeleap::Result<()>; 4] = [
            |pattern| pattern.set_automaton("B0/S8".parse()?, None),
            |pattern| pattern.set_topology(Topology::Bounded(Size::new(507, 509)?)),
            |pattern| pattern.fill_randomly(&Rect::new(-99, -99, 333u32, 333u32), 0.5, 2),
            |pattern| pattern.set_automaton("B36/S23".parse()?, None),
        ];
        for edit in edits {
            let facts = |pattern: &Pattern| {
                (pattern.automaton().rule(), pattern.topology(), pattern.fingerprint(), pattern.bounds())
            };
            let before = facts(&pattern);
            if edit(&mut pattern).is_err() {
                assert_eq!(facts(&pattern), before, "{cap} {engine:?}");
                failures += 1;
            }
        }
    }
    assert!(failures > 10);
}

#[test]
fn a_literal_grid_on_a_live_background_is_measured_as_it_is_shown() {
    for (seed, engine) in (0..40).zip(ENGINES.into_iter().cycle()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (size, settings) =
            (Size::new(random.u64(1..300), random.u64(1..300)).unwrap(), settings(|all| all.engine = engine));
        let mut pattern = Pattern::literal_torus("B0/S012345678".parse().unwrap(), size, &settings).unwrap();
        pattern.fill(&size.rect(), u8::from(seed % 3 == 0)).unwrap();
        let area = Rect::new(random.i32(-99..9), random.i32(-99..9), random.u32(1..150), random.u32(1..150));
        pattern.fill_randomly(&area, 0.5, seed).unwrap();
        pattern.advance(seed % 2).unwrap();
        let mut copy = Pattern::new(Rule::life(), Topology::Plane, &settings).unwrap();
        copy.restore(&pattern.snapshot().unwrap())
            .and_then(|()| copy.set_automaton(Rule::life().into(), None))
            .unwrap();
        assert_eq!((pattern.bounds(), pattern.fingerprint()), (copy.bounds(), copy.fingerprint()), "{seed}");
    }
}

#[test]
fn an_engine_that_runs_out_of_memory_stops_at_a_correct_generation() {
    for (cap, engine) in [70, 100, 150, 220].into_iter().flat_map(|cap| ENGINES.map(|engine| (cap << 10, engine))) {
        let seeds = rle_of(&Board::soup(30, 30, cap), "B2/S");
        let settings = settings(|all| (all.max_memory, all.engine) = (Some(cap), engine));
        let (mut cramped, mut roomy) = (Pattern::read(seeds.as_bytes(), &settings).unwrap(), read(&seeds));
        assert!(matches!(cramped.advance(9999u32), Err(Error::OutOfMemory { .. })));
        roomy.advance(cramped.generation().clone()).unwrap();
        assert!(cells_of(&cramped) == cells_of(&roomy) && *roomy.generation() > 20u32.into(), "{cap} {engine:?}");
    }
}
