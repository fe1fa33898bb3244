//! Tests of how the planner uses the GPU. Whatever adapter the machine has stands in for a GPU of a chosen speed.

use super::*;
use crate::base::error::Error;
use crate::engines::gpu::{Device, Layout, Software};

const CHAOS: [u8; 3] = [2, 3, 2];
/// The seconds of a step on a GPU that nothing can rival.
const INSTANT: f64 = 1e-9;

/// Gives the simulation an open GPU whose estimate is about as fast as the other engines'.
pub fn provide_rival_gpu(simulation: &Simulation, board: &Board) {
    let gpu = &simulation.setup.gpu;
    gpu.provide(&Device::shared(Software::Allowed).unwrap(), 1e-6);
    gpu.open_without_tuning(Layout::new([board.width, board.height], 1), simulation.system(), simulation.settings());
}

/// Returns chaos that is worth a GPU, under a clock that gains 20 ms whenever it is read while the CPU has the cells.
fn chaos(settings: Settings) -> (Simulation, Board) {
    let start = Board::soup(700, 600, 1);
    let (mut simulation, now) =
        (simulation(&start, "B2/S23", Topology::Torus(size_of(&start)), settings), Mutex::new(0.0));
    simulation.clock = Box::new(move |method| {
        let mut now = now.lock().unwrap();
        *now += if method == Method::Gpu { INSTANT } else { 0.02 };
        *now
    });
    (simulation, start)
}

/// Takes single segments of a run of `ahead` steps until `condition` holds, and returns true. Returns false if the run
/// ends or 2000 steps pass first.
fn run_until(simulation: &mut Simulation, ahead: u64, mut condition: impl FnMut(&Simulation) -> bool) -> bool {
    let mut run_loop = RunLoop::new(Schedule::only(ahead), simulation.generation().clone());
    let end = simulation.generation() + 2000u32;
    while !condition(simulation) {
        let stop = run_loop.next_stop(simulation, |_| ControlFlow::Break(())).unwrap();
        if stop != Some(Stop::Pause) || *simulation.generation() > end {
            return false;
        }
    }
    true
}

/// Checks the cells against the dense engine, which is quicker than the naive one and is checked against that
/// elsewhere.
fn assert_matches_dense(simulation: &mut Simulation, start: &Board) {
    let settings = Settings { engine: Engine::Dense, ..Settings::default() };
    let mut twin = super::simulation(start, "B2/S23", simulation.system().topology, settings);
    twin.advance(simulation.generation().clone(), go_on).unwrap();
    assert!(simulation.bitmap().unwrap() == twin.bitmap().unwrap());
}

#[test]
fn the_gpu_takes_over_from_each_engine_and_hands_back_to_each() {
    let (states, gaps) = (settled_soup(164), [1u64, 5, 12, 64]);
    for (isa, other) in Isa::available().flat_map(|isa| ENGINES.map(|other| (isa, other))) {
        let (torus, mut step) = (Topology::Torus(size_of(&states[0])), 0);
        let mut simulation = simulation(&states[0], "B4/S45678", torus, Settings { isa, ..Settings::default() });
        provide_rival_gpu(&simulation, &states[0]);
        for (gap, method) in gaps.into_iter().flat_map(|gap| [(gap, Method::Gpu), (gap, other)]) {
            let before = steps_of(&simulation, method);
            simulation.move_to(method).unwrap();
            simulation.planner.postpone_review(f64::INFINITY);
            simulation.advance(gap.into(), go_on).unwrap();
            step += gap as usize;
            assert_eq!(steps_of(&simulation, method), before + gap, "{method}, at {step}");
            assert!(is_at(&mut simulation, &states[step]), "{method}, at {step}");
        }
    }
}

/// The GPU's segments are cut by the real clock, so the engines that it meets vary from run to run.
#[test]
fn the_planner_gives_the_gpu_the_cells_and_takes_them_back() {
    let (states, engines) = (settled_soup(1300), [&[Method::Gpu], &ENGINES[..], &[Method::Gpu; 3]].concat());
    let (seen, gpu) =
        (switches(&states, "B4/S45678", Topology::Torus(size_of(&states[0])), &engines), Method::Gpu as usize);
    assert!(seen.iter().any(|&[from, to]| from != gpu && to == gpu), "{seen:?}");
    assert!(seen.iter().any(|&[from, to]| from == gpu && to != gpu), "{seen:?}");
}

#[test]
fn the_gpu_is_opened_only_for_a_long_run_that_may_use_it() {
    let capped = |gpu| Settings { max_memory: Some(1 << 30), gpu, ..Settings::default() };
    for (settings, ahead, is_opened) in [
        (Settings::default(), 10u64.pow(9), true),
        (Settings::default(), 200, false),
        (Settings { gpu: Some(false), ..Settings::default() }, 10u64.pow(9), false),
        (capped(None), 10u64.pow(9), false),
        (capped(Some(true)), 10u64.pow(9), true),
    ] {
        let (mut simulation, _) = chaos(settings.clone());
        simulation.setup.gpu.provide(&Device::shared(Software::Allowed).unwrap(), INSTANT);
        run_until(&mut simulation, ahead, |it| it.setup.gpu.wait());
        let failure = simulation.stats().gpu.and_then(|gpu| gpu.failure);
        let is_cap_to_blame = settings.max_memory.is_some() && !is_opened;
        assert_eq!(failure.is_some_and(|failure| failure.contains("memory is capped")), is_cap_to_blame);
        assert_eq!(
            simulation.stats().gpu.and_then(|gpu| gpu.tile).is_some_and(|tile| tile.tuned),
            is_opened,
            "{settings:?}"
        );
    }
}

#[test]
fn a_slower_gpu_and_a_software_device_are_not_used() {
    let device = Device::shared(Software::Allowed).unwrap();
    let is_software = Device::shared(Software::Refused).is_err();
    for is_provided in [true].into_iter().chain(is_software.then_some(false)) {
        let (mut simulation, _) = chaos(Settings::default());
        if is_provided {
            simulation.setup.gpu.provide(&device, 1e3);
        }
        assert!(run_until(&mut simulation, u64::MAX, |it| it.setup.gpu.wait()));
        assert!(!run_until(&mut simulation, u64::MAX, |it| it.method() == Method::Gpu));
        let failure = simulation.stats().gpu.unwrap().failure;
        assert_eq!(failure.is_some_and(|failure| failure.contains("only the software device")), !is_provided);
    }
}

#[test]
fn a_cpu_that_has_proved_slower_than_its_estimate_is_judged_by_the_clock() {
    let estimate = |method, step_time| Estimate {
        method,
        startup: 0.0,
        risked_share: 1.0,
        step_time,
        error: 0.0,
        bytes: 0.0,
        promise: Promise::Slight,
    };
    let estimates = [estimate(Method::Dense, 1e-4), estimate(Method::Gpu, 1e-3)];
    // Every segment takes a second, in which the GPU takes ten times as many steps as the CPU.
    let (mut planner, mut current, mut turns_off_gpu) = (Planner::default(), Method::Dense, Vec::new());
    for turn in 0..30 {
        let segment = Work { seconds: 1.0, steps: if current == Method::Gpu { 1000.0 } else { 100.0 }, bytes: 0.0 };
        (0..2).for_each(|_| planner.record_segment(current, segment));
        let outlook = Outlook { steps: 1e4, activity: 1.0, size: 1.0, may_end_early: true };
        let next = planner.review(current, &estimates, outlook, 0.0).unwrap();
        if next != current {
            planner.record_move(std::mem::replace(&mut current, next), next, Work::default());
        }
        turns_off_gpu.extend((current != Method::Gpu).then_some(turn));
    }
    // The CPU's estimate is so low that it gets one more trial, which costs it far more than its loss limit.
    assert_eq!(turns_off_gpu, [1]);
}

#[test]
fn when_the_device_is_lost_auto_goes_on_without_it() {
    let ((mut simulation, start), device) = (chaos(Settings::default()), Device::open(Software::Allowed).unwrap());
    simulation.setup.gpu.provide(&device, INSTANT);
    assert!(run_until(&mut simulation, u64::MAX, |it| it.setup.gpu.wait()));
    assert!(run_until(&mut simulation, u64::MAX, |it| steps_of(it, Method::Gpu) > 0));
    let (lost_at, on_gpu) = (simulation.generation().clone(), steps_of(&simulation, Method::Gpu));
    device.destroy();
    assert!(!run_until(&mut simulation, u64::MAX, |it| steps_of(it, Method::Gpu) > on_gpu));
    assert!(
        *simulation.generation() > lost_at && simulation.stats().gpu.unwrap().failure.unwrap().contains("was lost")
    );
    assert_matches_dense(&mut simulation, &start);
}

#[test]
fn when_the_device_is_lost_a_run_that_insists_on_it_stops_at_a_finished_generation() {
    let (start, device) = (Board::soup(90, 70, 1), Device::open(Software::Allowed).unwrap());
    let settings = Settings { engine: Engine::Gpu, ..Settings::default() };
    let mut simulation = simulation(&start, "B2/S23", Topology::Torus(size_of(&start)), settings);
    simulation.setup.gpu.provide(&device, INSTANT);
    let outcome = simulation.advance(5000u32.into(), |_| {
        device.destroy();
        ControlFlow::Continue(())
    });
    let steps = steps_of(&simulation, Method::Gpu);
    assert!(matches!(outcome, Err(Error::Gpu(_))) && steps > 0 && *simulation.generation() == steps.into());
    assert!(is_at(&mut simulation, &start.after(steps, &naive::contest_rule(CHAOS))));
}

#[test]
fn a_cycle_is_proved_by_the_copy_on_the_gpu() {
    let start = Board::from_fn(300, 200, |x, y| y % 10 == 5 && x % 10 < 3);
    let settings = Settings { engine: Engine::Gpu, ..Settings::default() };
    let mut simulation = simulation(&start, "B3/S23", Topology::Torus(size_of(&start)), settings);
    let mut run_loop = RunLoop::new(Schedule::only(BigUint::from(10u32).pow(30)), BigUint::ZERO);
    while simulation.period().is_none() {
        run_loop.next_stop(&mut simulation, |_| ControlFlow::Break(())).unwrap();
    }
    assert_eq!((simulation.period(), simulation.owner.engine().is_at_saved_state()), (Some(&2u32.into()), Some(true)));
    run_loop.next_stop(&mut simulation, go_on).unwrap();
    assert!(is_at(&mut simulation, &start));
}
