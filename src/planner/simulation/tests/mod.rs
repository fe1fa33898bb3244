//! Tests of whole simulations: moves between engines, estimates and cycles, under a clock that the tests control.

#[cfg(feature = "gpu")]
mod gpu;
mod replay;

use super::{RunLoop, Simulation, Stop};
use crate::kernel::tile::HALO;
use crate::model::automaton::System;
use crate::model::bitmap::Bitmap;
use crate::model::isa::Isa;
use crate::model::rule::Rule;
use crate::model::schedule::Schedule;
use crate::model::settings::{Engine, Settings};
use crate::model::stats::Method;
use crate::model::topology::{Size, Topology};
use crate::naive::{self, Board};
use crate::planner::choice::{CellStats, Estimate, Outlook, Planner, Promise, ReadKind, Work, Workload};
use crate::quadtree::Store;
use num_bigint::BigUint;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

const ENGINES: [Method; 4] = [Method::Hashlife, Method::Dense, Method::Tiles, Method::Islands];

/// A clock that moves only when it is read: by very little while its favourite engine has the cells, and otherwise by
/// ever more.
#[derive(Clone)]
struct RiggedClock(Arc<Mutex<(f64, Method)>>);

impl RiggedClock {
    fn install(simulation: &mut Simulation, favourite: Method) -> Self {
        let rigged = Self(Arc::new(Mutex::new((0.0, favourite))));
        let shared = rigged.clone();
        simulation.clock = Box::new(move |method| {
            let (now, favourite) = &mut *shared.0.lock().unwrap();
            *now += if method == *favourite { 1e-9 } else { 1e-3 + *now / 50.0 };
            *now
        });
        rigged
    }

    /// Makes `other` the favourite, if `engine` is the favourite now.
    fn replace_favourite(&self, engine: Method, other: Method) {
        let (_, favourite) = &mut *self.0.lock().unwrap();
        *favourite = if *favourite == engine { other } else { *favourite };
    }
}

fn simulation(board: &Board, rule: &str, topology: Topology, settings: Settings) -> Simulation {
    let (settings, corner) = (Settings { record_stats: true, ..settings }, size_of(board).corner());
    let (mut store, system) = (
        Store::new(&settings, &crate::base::memory::Budget::new(settings.max_memory)),
        System::of_rule(rule.parse::<Rule>().unwrap(), topology),
    );
    let tree = store.plant(&Bitmap::of_board(board), corner).unwrap();
    Simulation::of_shown(store, &[tree], system, BigUint::ZERO, &settings).unwrap()
}

fn size_of(board: &Board) -> Size {
    Size::new(board.width as u64, board.height as u64).unwrap()
}

/// Returns whether the simulation's cells are exactly those of `board`.
fn is_at(simulation: &mut Simulation, board: &Board) -> bool {
    simulation.excerpt(&size_of(board).rect()).unwrap() == [Bitmap::of_board(board)]
        && simulation.populations() == [board.live_cells().count().into()]
}

fn steps_of(simulation: &Simulation, method: Method) -> u64 {
    simulation.stats().engines.iter().find(|used| used.engine == method).map_or(0, |used| used.steps.parse().unwrap())
}

fn gosper_gun() -> Board {
    let gun =
        crate::Pattern::read(&include_bytes!("../../../../examples/gosper-gun.rle")[..], &Settings::default()).unwrap();
    let corner = gun.bounds().unwrap().start();
    Board::from_fn(64, 64, |x, y| gun.state(&corner[0] + x, &corner[1] + y) == 1)
}

fn even_workload(steps: f64, gap: u64) -> Workload {
    Workload { steps, gap, is_even: true }
}

fn go_on(_: &BigUint) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// Runs short simulations, and checks each stop against `states`. Whenever the clock's favourite has had the cells, the
/// clock favours another of `engines`. Returns the pairs of engines of which the second took over from the first, both
/// having advanced the cells.
fn switches(states: &[Board], rule: &str, topology: Topology, engines: &[Method]) -> BTreeSet<[usize; 2]> {
    let (mut seen, mut random) = (BTreeSet::new(), fastrand::Rng::with_seed(1));
    for (isa, gap) in Isa::available().flat_map(|isa| [1u32, 5, 7, 12, 24, 64].map(|gap| (isa, gap))) {
        let mut simulation = simulation(&states[0], rule, topology, Settings { isa, ..Settings::default() });
        #[cfg(feature = "gpu")]
        if engines.contains(&Method::Gpu) {
            gpu::provide_rival_gpu(&simulation, &states[0]);
        }
        let (clock, mut last) = (RiggedClock::install(&mut simulation, engines[0]), None);
        // The run is said to be far longer than it is, so that every engine seems worth a trial.
        let mut run_loop = RunLoop::new(Schedule::every(gap, u64::MAX).unwrap(), BigUint::ZERO);
        for expected in states.iter().step_by(gap as usize) {
            let mut stop = Stop::Pause;
            while stop == Stop::Pause {
                let before = simulation.generation().clone();
                stop = run_loop.next_stop(&mut simulation, |_| ControlFlow::Break(())).unwrap().unwrap();
                let method = simulation.sample().engine;
                if *simulation.generation() > before {
                    seen.extend(last.replace(method).map(|from| [from as usize, method as usize]));
                    clock.replace_favourite(method, engines[random.usize(..engines.len())]);
                }
            }
            let shown = (simulation.populations(), simulation.generation().clone());
            assert_eq!(shown.0, [expected.live_cells().count().into()], "{rule} on a {topology}, at {}", shown.1);
            // Reading trees at every stop would favour Hashlife.
            assert!(random.u8(..16) > 0 || is_at(&mut simulation, expected), "{rule} on a {topology}, at {}", shown.1);
        }
        assert!(is_at(&mut simulation, &states[(states.len() - 1) / gap as usize * gap as usize]));
    }
    seen
}

fn assert_all_pairs(seen: &BTreeSet<[usize; 2]>, engines: &[Method]) {
    for (&from, &to) in engines.iter().flat_map(|from| engines.iter().map(move |to| (from, to))) {
        assert!(seen.contains(&[from as usize, to as usize]), "{to} never took over from {from}");
    }
}

fn history(start: Board, steps: usize, step: impl Fn(&Board) -> Board) -> Vec<Board> {
    std::iter::successors(Some(start), |board| Some(step(board))).take(steps + 1).collect()
}

/// Returns the states over `steps` steps of islands under `B4/S45678`, whose periods together make no short cycle.
fn settled_soup(steps: usize) -> Vec<Board> {
    let rule = naive::contest_rule([4, 8, 4]);
    history(Board::soup(200, 190, 3).after(300, &rule), steps, |board| board.step(&rule))
}

#[test]
fn on_a_torus_each_engine_can_take_over_from_each_other() {
    let states = settled_soup(1300);
    assert_all_pairs(&switches(&states, "B4/S45678", Topology::Torus(size_of(&states[0])), &ENGINES), &ENGINES);
}

#[test]
fn within_walls_each_engine_can_take_over_from_each_other() {
    let life = naive::contest_rule([2, 3, 3]);
    let states = history(Board::soup(131, 120, 1), 500, |board| board.after_within_walls(1, &life));
    assert_all_pairs(
        &switches(&states, "B3/S23", Topology::Bounded(size_of(&states[0])), &ENGINES[..3]),
        &ENGINES[..3],
    );
}

#[test]
fn on_the_plane_the_cells_pass_from_each_engine_to_each_other() {
    let (life, soup) = (naive::contest_rule([2, 3, 3]), Board::soup(70, 70, 1));
    let start = Board::from_fn(400, 400, |x, y| {
        (165..235).contains(&x) && (165..235).contains(&y) && soup.get(x - 165, y - 165)
    });
    let (mut simulation, mut expected) = (simulation(&start, "B3/S23", Topology::Plane, Settings::default()), start);
    let (hashlife, dense, tiles) =
        ((Engine::Hashlife, Method::Hashlife), (Engine::Dense, Method::Dense), (Engine::Tiles, Method::Tiles));
    for (engine, method) in [hashlife, dense, tiles, hashlife, tiles, dense, hashlife] {
        (simulation.setup.settings.engine, expected) = (engine, expected.after(45, &life));
        simulation.advance(45u32.into(), go_on).unwrap();
        assert!(simulation.method() == method && is_at(&mut simulation, &expected), "{engine:?}");
    }
}

#[test]
fn a_jump_that_overruns_is_given_up_and_hashlife_is_tried_again() {
    let (start, rule) = (Board::soup(500, 500, 1), naive::contest_rule([2, 3, 2]));
    let mut simulation = simulation(&start, "B2/S23", Topology::Torus(size_of(&start)), Settings::default());
    // Time passes ever faster, and fastest for Hashlife.
    let now = Mutex::new(1e-3);
    simulation.clock = Box::new(move |method| {
        let mut now = now.lock().unwrap();
        *now *= if method == Method::Hashlife { 1.2 } else { 1.05 };
        *now
    });
    let mut run_loop = RunLoop::new(Schedule::every(64u32, u64::MAX).unwrap(), BigUint::ZERO);
    let mut given_up = 0;
    while given_up < 3 {
        let before = simulation.generation().clone();
        let stop = run_loop.next_stop(&mut simulation, |_| ControlFlow::Break(())).unwrap();
        given_up +=
            usize::from(stop == Some(Stop::Pause) && *simulation.generation() == before && simulation.is_on_hashlife());
        assert!(before < 5000u32.into(), "only {given_up} jumps were given up");
    }
    let steps = simulation.generation().try_into().unwrap();
    assert!(is_at(&mut simulation, &start.after(steps, &rule)));
}

#[test]
fn a_sample_of_a_bitmap_tells_how_many_blocks_are_different() {
    const SIDE: usize = 2048;
    let (soup, rule) = (Board::soup(SIDE, SIDE, 1), "B3/S23".parse::<Rule>().unwrap());
    for patch in [64, 256, 512, SIDE] {
        let bitmap = Bitmap::of_board(&Board::from_fn(SIDE, SIDE, |x, y| soup.get(x % patch, y % patch)));
        let simulation =
            Simulation::of_torus(bitmap, rule, &Settings::default(), &crate::base::memory::Budget::UNLIMITED).unwrap();
        let found = CellStats::of(simulation.owner.engine().cells(), false, &simulation.setup).distinct_blocks;
        let ratio = found / (patch / 64).pow(2) as f64;
        assert!((0.7..1.4).contains(&ratio), "{found} blocks, in copies of a patch of side {patch}");
    }
}

#[test]
fn every_engine_skips_a_fleet_that_only_drifts() {
    let (life, mut random) = (naive::contest_rule([2, 3, 3]), fastrand::Rng::with_seed(1));
    let (glider, is_occupied) =
        (Board::drawn(8, 8, &[".#.", "..#", "###"]), (0..10_000).map(|_| random.u8(..4) > 0).collect::<Vec<_>>());
    let start = Board::from_fn(809, 797, |x, y| {
        x < 800 && y < 792 && is_occupied[y / 8 * 100 + x / 8] && glider.get(x % 8, y % 8)
    });
    assert!(start.live_cells().count() > 30_000);
    let (laps, later) = (250_000_000_000_000, start.after(3, &life));
    let moved = Board::from_fn(809, 797, |x, y| later.get((x + 809 - laps % 809) % 809, (y + 797 - laps % 797) % 797));
    for engine in [Engine::Hashlife, Engine::Dense, Engine::Tiles, Engine::Auto] {
        let mut on_torus =
            simulation(&start, "B3/S23", Topology::Torus(size_of(&start)), Settings { engine, ..Settings::default() });
        on_torus.advance((4 * laps + 3).into(), go_on).unwrap();
        assert!(
            is_at(&mut on_torus, &moved) && steps_of(&on_torus, Method::Cycle) > 4 * laps as u64 - 20_000,
            "{engine:?}"
        );

        let mut on_plane = simulation(&start, "B3/S23", Topology::Plane, Settings { engine, ..Settings::default() });
        let (mut bounds, far) = (on_plane.bounds().unwrap(), BigUint::from(10u32).pow(30));
        for _ in 0..2 {
            on_plane.advance(&far * 4u32, go_on).unwrap();
            [&mut bounds.x, &mut bounds.y].into_iter().for_each(|at| *at += num_bigint::BigInt::from(far.clone()));
            assert_eq!(
                (on_plane.bounds().as_ref(), on_plane.populations()),
                (Some(&bounds), vec![start.live_cells().count().into()])
            );
        }
    }
}

#[test]
fn every_engine_finds_a_long_prime_period() {
    // Under this rule a lone cell moves east, and an upright pair stays. So the whole does not just drift.
    let rule =
        Rule::from_fn(
            |cells| if cells & 128 != 0 || cells & 2 != 0 { cells & 16 != 0 } else { cells & (256 | 32 | 4) == 32 },
        );
    let start = Board::from_fn(1009, 40, |x, y| (x, y) == (5, 5) || x == 9 && (y == 20 || y == 21));
    let granularities = [(Engine::Dense, 1u32), (Engine::Tiles, 12), (Engine::Hashlife, 64)];
    for (engine, most_laps) in granularities {
        let (torus, settings) = (Topology::Torus(size_of(&start)), Settings { engine, ..Settings::default() });
        let mut simulation = simulation(&start, &rule.to_string(), torus, settings);
        simulation.advance((1009 * 10u64.pow(12)).into(), go_on).unwrap();
        // Where it is costly to stop between multiples of the granularity, the finder does not look for the least
        // period.
        let laps = simulation.period().unwrap() / 1009u32;
        assert!(is_at(&mut simulation, &start) && (most_laps % &laps) == BigUint::ZERO, "{engine:?}: {laps} laps");
    }
}

#[test]
fn with_many_stops_ahead_every_engine_finds_the_least_period() {
    let start = Board::from_fn(300, 200, |x, y| y % 10 == 5 && x % 10 < 3);
    for engine in [Engine::Dense, Engine::Tiles, Engine::Hashlife] {
        let (torus, settings) = (Topology::Torus(size_of(&start)), Settings { engine, ..Settings::default() });
        let mut simulation = simulation(&start, "B3/S23", torus, settings);
        let mut run_loop = RunLoop::new(Schedule::every(9u32, u64::MAX).unwrap(), BigUint::ZERO);
        for _ in 0..200 {
            run_loop.next_stop(&mut simulation, go_on).unwrap();
        }
        assert_eq!(simulation.period(), Some(&2u32.into()), "{engine:?}");
    }
}

#[test]
fn a_series_leaves_no_trees_behind() {
    for engine in [Engine::Dense, Engine::Tiles] {
        let mut simulation = simulation(
            &Board::soup(150, 150, 1),
            "B3/S23",
            Topology::Plane,
            Settings { engine, ..Settings::default() },
        );
        simulation.advance(1u32.into(), go_on).unwrap();
        let nodes = simulation.sample().nodes;
        for _ in 0..300 {
            simulation.advance(1u32.into(), go_on).unwrap();
            assert_eq!(
                simulation.bounds(),
                simulation.read_stored(|store, cells| Ok(store.bounds_of_all(cells))).unwrap()
            );
        }
        assert_eq!(simulation.sample().nodes, nodes);
    }
}

#[test]
fn islands_are_faster_only_over_enough_steps_to_repay_following_them() {
    let board = &settled_soup(0)[0];
    let is_faster = |steps: u64| {
        let (_, estimates, _) = simulation(board, "B4/S45678", Topology::Torus(size_of(board)), Settings::default())
            .make_estimates(even_workload(steps as f64, steps), false);
        assert!(estimates.iter().all(|it| (it.risked_share < 1.0) == (it.method == Method::Islands)));
        let step_time = |method| estimates.iter().find(|estimate| estimate.method == method).unwrap().step_time;
        step_time(Method::Islands) < step_time(Method::Dense)
    };
    assert_eq!([16, 1_000_000].map(is_faster), [false, true]);
}

#[test]
fn hashlife_starts_slowly_on_busy_cells_and_more_so_between_close_stops() {
    let startup = |board: &Board, gap| {
        let (_, estimates, _) = simulation(board, "B3/S23", Topology::Plane, Settings::default())
            .make_estimates(even_workload(1e4, gap), false);
        estimates.iter().find(|estimate| estimate.method == Method::Hashlife).unwrap().startup
    };
    let soup = Board::soup(640, 640, 1);
    let blocks = Board::from_fn(640, 640, |x, y| x % 4 < 2 && y % 4 < 2 && soup.get(x / 4, y / 4));
    assert!(
        startup(&soup, 10_000) > 4.0 * startup(&blocks, 10_000) && startup(&soup, 2) > 4.0 * startup(&soup, 10_000)
    );
}

#[test]
fn streamlife_is_considered_unless_short_jumps_would_keep_undoing_its_work() {
    let (glider, places) = (Board::drawn(16, 16, &[".#.", "..#", "###"]), Board::soup(128, 128, 1));
    // The two halves fly apart.
    let gliders = Board::from_fn(2048, 2048, |x, y| {
        let [across, down] = [x, y].map(|at| if y < 1024 { 15 - at % 16 } else { at % 16 });
        places.get(x / 16, y / 16) && glider.get(across, down)
    });
    let mut simulation = simulation(&gliders, "B3/S23", Topology::Plane, Settings::default());
    let mut is_considered = |(steps, gap, is_even)| {
        simulation
            .make_estimates(Workload { steps, gap, is_even }, false)
            .1
            .iter()
            .any(|estimate| estimate.method == Method::Streamlife)
    };
    assert_eq!([(1e5, 1024, true), (1e5, 10_001, true), (1e5, 1000, false)].map(&mut is_considered), [true; 3]);
    assert_eq!([(2048.0, 1024, true), (1e5, 1000, true), (1e5, 32, true)].map(&mut is_considered), [false; 3]);
}

#[test]
fn streamlife_is_considered_for_regular_streams_only_once_the_run_has_been_long() {
    let glider = Board::drawn(16, 16, &[".#.", "..#", "###"]);
    let gliders = Board::from_fn(1024, 1024, |x, y| {
        let [across, down] = [x, y].map(|at| if y < 512 { 15 - at % 16 } else { at % 16 });
        glider.get(across, down)
    });
    let is_considered_after = |seconds| {
        let mut simulation = simulation(&gliders, "B3/S23", Topology::Plane, Settings::default());
        let work = crate::planner::choice::Work { seconds, steps: 1024.0, bytes: 0.0 };
        simulation.planner.record_segment(Method::Hashlife, work);
        let (_, estimates, _) = simulation.make_estimates(even_workload(1e5, 1024), false);
        estimates.iter().any(|estimate| estimate.method == Method::Streamlife)
    };
    assert_eq!([0.5, 2.0].map(is_considered_after), [false, true]);
}

#[test]
fn hashlife_is_promising_on_a_finite_grid_at_first_only_if_most_of_that_is_empty() {
    let ash = Board::soup(256, 256, 1).after(200, &naive::contest_rule([2, 3, 3]));
    let promise = |side| {
        let topology = Topology::Bounded(Size::new(side, side).unwrap());
        let (_, estimates, _) =
            simulation(&ash, "B3/S23", topology, Settings::default()).make_estimates(even_workload(1e4, 10_000), false);
        estimates.iter().find(|estimate| estimate.method == Method::Hashlife).unwrap().promise
    };
    assert_eq!([256, 2000].map(promise), [Promise::Slight, Promise::Fair]);
}

#[test]
fn hashlife_is_promising_on_a_full_grid_once_its_busy_parts_have_recurred() {
    let (places, soup) = (Board::soup(16, 16, 1), Board::soup(256, 256, 1).after(200, &naive::contest_rule([2, 3, 3])));
    let pentadecathlon = Board::drawn(32, 16, &["..#....#", "##.####.##", "..#....#"]);
    let oscillators =
        Board::from_fn(256, 256, |x, y| places.get(x / 32, y / 16) && pentadecathlon.get((x + 24) % 32, (y + 10) % 16));
    let promises = |board: &Board| {
        let settings = Settings { engine: Engine::Dense, ..Settings::default() };
        let mut simulation = simulation(board, "B3/S23", Topology::Bounded(size_of(board)), settings);
        [1u32, 0, 30].map(|steps| {
            simulation.advance(steps.into(), go_on).unwrap();
            let (_, estimates, _) = simulation.make_estimates(even_workload(1e4, 10_000), false);
            estimates.iter().find(|estimate| estimate.method == Method::Hashlife).unwrap().promise
        })
    };
    assert_eq!(promises(&oscillators), [Promise::Slight, Promise::Slight, Promise::Fair]);
    assert_eq!(promises(&soup), [Promise::Slight; 3]);
}

#[test]
fn a_small_pattern_has_the_same_estimate_whether_or_not_the_sample_sees_it() {
    let step_time = |corner: usize| {
        let pentomino = Board::drawn(128, 128, &[".##", "##", ".#"]);
        let board = Board::from_fn(128, 128, |x, y| pentomino.get((x + 128 - corner) % 128, (y + 128 - corner) % 128));
        let (cell_stats, ..) = simulation(&board, "B3/S23", Topology::Plane, Settings::default())
            .make_estimates(even_workload(1e4, 10_000), false);
        (cell_stats.busy_squares.len(), cell_stats.awake_tiles + cell_stats.awake_tiles_error)
    };
    let [(missed, low), (seen, high)] = [2, 30].map(step_time);
    assert!([missed, seen] == [0, 1] && high < 1.1 * low, "{low} and {high}");
}

#[test]
fn a_small_pattern_counts_as_one_block_in_tiles_as_in_trees() {
    let pentomino = Board::drawn(48, 48, &[".##", "##", ".#"]);
    let board = Board::from_fn(48, 48, |x, y| pentomino.get((x + 24) % 48, (y + 24) % 48));
    let [in_tiles, in_trees] = [Engine::Tiles, Engine::Hashlife].map(|engine| {
        let mut simulation = simulation(&board, "B3/S23", Topology::Plane, Settings { engine, ..Settings::default() });
        simulation.advance(1u32.into(), go_on).unwrap();
        simulation.make_estimates(even_workload(1e4, 10_000), false).0.blocks
    });
    assert_eq!([in_tiles, in_trees], [1.0; 2]);
}

#[test]
fn after_tiles_hashlife_makes_no_short_jumps_towards_a_distant_record_of_hashes() {
    let mut simulation = simulation(&gosper_gun(), "B3/S23", Topology::Plane, Settings::default());
    for (engine, steps) in [(Engine::Tiles, 1u32 << 16), (Engine::Hashlife, 1 << 30)] {
        simulation.setup.settings.engine = engine;
        simulation.advance(steps.into(), go_on).unwrap();
    }
    let jumps = simulation.stats().jumps;
    assert!(jumps[0].exponent >= 6 && jumps.len() > 20, "{jumps:?}");
}

#[test]
fn a_stepping_engine_is_not_timed_on_the_first_gaps_of_a_widening_series() {
    let first_timed_stop = |schedule: Schedule| {
        let soup = Board::soup(500, 500, 1);
        let mut simulation = simulation(&soup, "B2/S23", Topology::Torus(size_of(&soup)), Settings::default());
        RiggedClock::install(&mut simulation, Method::Gpu);
        let mut run_loop = RunLoop::new(schedule, BigUint::ZERO);
        while ![Method::Dense, Method::Tiles].iter().any(|&method| simulation.planner.has_timed(method)) {
            run_loop.next_stop(&mut simulation, go_on).unwrap().unwrap();
        }
        u32::try_from(simulation.generation()).unwrap()
    };
    let [even, widening] = [Schedule::every(16u32, 2000u32), Schedule::at((0..60u32).map(|n| n * (n + 1) / 2))]
        .map(|schedule| first_timed_stop(schedule.unwrap()));
    // The gap of 31 ends at step 496.
    assert!(even < 300 && widening > 496, "{even} and {widening}");
}

#[test]
fn the_few_steps_that_whole_laps_of_a_torus_leave_are_planned_as_steps() {
    let (glider, lap) = (Board::drawn(101, 103, &[".#.", "..#", "###"]), 4 * 101 * 103);
    let settings = Settings { engine: Engine::Dense, ..Settings::default() };
    let mut simulation = simulation(&glider, "B3/S23", Topology::Torus(size_of(&glider)), settings);
    simulation.advance(1000u32.into(), go_on).unwrap();
    simulation.move_to(Method::Dense).unwrap();
    let skipped = [9 * lap + 50, 9 * lap - 50].map(|steps| simulation.skipped_period(steps as f64, None));
    assert_eq!(skipped, [Some(lap), Some(4)]);
}

#[test]
fn a_ship_that_is_moved_from_stop_to_stop_stays_in_its_tree() {
    let glider = Board::drawn(3, 3, &[".#.", "..#", "###"]);
    let settings = Settings { engine: Engine::Tiles, ..Settings::default() };
    let mut simulation = simulation(&glider, "B3/S23", Topology::Plane, settings);
    let mut run_loop = RunLoop::new(Schedule::every(4800u32, u64::MAX).unwrap(), BigUint::ZERO);
    let mut pass_stops = |simulation: &mut Simulation| {
        for _ in 0..20 {
            run_loop.next_stop(simulation, go_on).unwrap();
            assert_eq!(simulation.populations(), [5u32.into()]);
        }
    };
    pass_stops(&mut simulation);
    let (unpacked, skipped) = (Arc::new(Mutex::new(false)), steps_of(&simulation, Method::Cycle));
    let shared = unpacked.clone();
    simulation.setup.settings.engine = Engine::Auto;
    simulation.clock = Box::new(move |method| {
        *shared.lock().unwrap() |= method != Method::Hashlife;
        0.0
    });
    pass_stops(&mut simulation);
    assert_eq!((*unpacked.lock().unwrap(), steps_of(&simulation, Method::Cycle) - skipped), (false, 20 * 4800));
}

#[test]
fn later_stops_are_expected_to_read_what_was_last_read() {
    let settings = Settings { engine: Engine::Tiles, ..Settings::default() };
    let mut simulation = simulation(&Board::soup(300, 300, 1), "B3/S23", Topology::Plane, settings);
    let kind_after = |read: fn(&Simulation)| {
        read(&simulation);
        simulation.advance(1u32.into(), go_on).unwrap();
        simulation.reads.read_kind()
    };
    let [trees, summary, nothing]: [fn(&Simulation); 3] =
        [|at| at.read_stored(|_, _| Ok(())).unwrap(), |at| drop(at.populations()), |_| {}];
    let kinds = [summary, trees, nothing, summary].map(kind_after);
    assert_eq!(kinds, [ReadKind::Summary, ReadKind::Trees, ReadKind::Trees, ReadKind::Summary]);
}

#[test]
fn the_clock_is_seldom_read_at_quick_stops() {
    let readings = |tick: f64| {
        let mut simulation = simulation(&Board::soup(16, 16, 1), "B3/S23", Topology::Plane, Settings::default());
        let count = Arc::new(Mutex::new(0.0));
        let shared = count.clone();
        simulation.clock = Box::new(move |_| {
            *shared.lock().unwrap() += 1.0;
            *shared.lock().unwrap() * tick
        });
        for _ in 0..1600 {
            simulation.arrive_at_stop();
            simulation.populations();
        }
        *count.lock().unwrap()
    };
    assert!(readings(1e-3) == 4.0 * 1600.0 && readings(1e-8) < 4.0 * 120.0);
}

#[test]
fn tiles_keep_their_long_passes_between_stops_that_are_too_close_to_skip_to() {
    let glider = Board::drawn(8, 8, &[".#.", "..#", "###"]);
    let start = Board::from_fn(640, 640, |x, y| x % 64 < 8 && y % 64 < 8 && glider.get(x % 8, y % 8));
    let settings = Settings { engine: Engine::Tiles, ..Settings::default() };
    let mut simulation = simulation(&start, "B3/S23", Topology::Plane, settings);
    let mut run_loop = RunLoop::new(Schedule::every(36u32, u64::MAX).unwrap(), BigUint::ZERO);
    for _ in 0..100 {
        run_loop.next_stop(&mut simulation, go_on).unwrap();
    }
    assert!(simulation.cycles.found().is_some() && steps_of(&simulation, Method::Cycle) == 0);
    assert_eq!(simulation.owner.engine().costs(36, &simulation.setup).granularity, 2 * HALO as u64);
}

#[test]
fn hashlife_and_streamlife_each_work_up_to_long_jumps_for_themselves() {
    let settings = Settings { engine: Engine::Hashlife, ..Settings::default() };
    let mut simulation = simulation(&Board::soup(16, 16, 1), "B3/S23", Topology::Plane, settings);
    simulation.advance((1u32 << 20).into(), go_on).unwrap();
    let mut jump_on = |method| {
        simulation.move_to(method).unwrap();
        simulation.owner.engine().costs(u64::MAX, &simulation.setup).granularity
    };
    let jumps = [Method::Hashlife, Method::Streamlife, Method::Hashlife].map(&mut jump_on);
    assert!(jumps[0] > 1 << 12 && jumps[1..] == [64, jumps[0]], "{jumps:?}");
}

#[test]
fn a_fleet_is_stepped_until_its_period_is_found() {
    let glider = Board::drawn(8, 8, &[".#.", "..#", "###"]);
    let start = Board::from_fn(640, 640, |x, y| glider.get(x % 8, y % 8));
    let mut simulation = simulation(&start, "B3/S23", Topology::Plane, Settings::default());
    simulation.favour_hashlife(f64::INFINITY);
    let mut promise_after = |steps: u32| {
        simulation.advance(steps.into(), go_on).unwrap();
        let (_, estimates, _) = simulation.make_estimates(even_workload(1e6, 1_000_000), false);
        estimates.iter().find(|estimate| estimate.method == Method::Hashlife).unwrap().promise
    };
    assert_eq!([0, 64, 4096].map(&mut promise_after), [Promise::Strong, Promise::LastResort, Promise::Strong]);
}
