//! Tests what a run that lasts does with its memory, and what it says about itself meanwhile.

use crate::cli_support::{json, lifeleap, messages};
use crate::common::{cells_of, example, settings};
use lifeleap::stats::{Sample, Stats};
use lifeleap::{BigUint, Engine, Error, GcPolicy, Interrupt, Observer, Pattern, Settings};
use std::sync::{Arc, Mutex};

fn load(name: &str, change: impl FnOnce(&mut Settings)) -> Pattern {
    let settings = settings(|all| {
        (all.engine, all.record_stats) = (Engine::Hashlife, true);
        change(all);
    });
    Pattern::load(format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR")), &settings).unwrap()
}

fn misses(pattern: &Pattern) -> u64 {
    pattern.stats().levels.iter().map(|level| level.misses).sum()
}

#[test]
fn a_run_that_thrashes_tells_its_observer_a_limit_under_which_it_does_not() {
    let (interrupt, found) = (Interrupt::default(), Arc::new(Mutex::new(None)));
    let observe = {
        let (interrupt, found) = (interrupt.clone(), Arc::clone(&found));
        move |sample: &Sample| {
            if let Some(thrashing) = sample.thrashing {
                *found.lock().unwrap() = Some(thrashing);
                interrupt.trigger();
            }
        }
    };
    let mut cramped = load("gosper-gun.rle", |all| {
        (all.max_memory, all.interrupt, all.observer) = (Some(80 << 10), interrupt, Some(Observer::new(observe)));
    });
    assert!(matches!(cramped.advance(1u64 << 60), Err(Error::Interrupted)));
    let thrashing = found.lock().unwrap().unwrap();
    assert!(thrashing.times > 4.0 && thrashing.needed_bytes < 1 << 20, "{thrashing:?}");

    let [mut cured, mut free] =
        [Some(thrashing.needed_bytes), None].map(|limit| load("gosper-gun.rle", |all| all.max_memory = limit));
    [&mut cured, &mut free].into_iter().for_each(|pattern| pattern.advance(1u64 << 60).unwrap());
    assert!(cured.population() == free.population() && misses(&cured) < 2 * misses(&free));
}

#[test]
fn chaos_that_collects_all_the_time_is_not_said_to_thrash() {
    let soup = crate::cli_support::printed("soup 600x600 --rule B34/S34", "");
    let mut command = lifeleap("info - --steps 4000 --engine hashlife --max-memory 2MiB --stats -");
    let said = messages(command.write_stdin(soup), 0);
    let collections = said.split_once("collections").unwrap().1.split(',').next().unwrap();
    assert!(collections.trim().parse::<u32>().unwrap() > 20 && !said.contains("memory is so short"), "{said}");
}

#[test]
fn keeping_the_useful_results_saves_most_of_the_repeated_work() {
    let run = |limit, policy| {
        let mut pattern = load("switch-engine.rle", |all| (all.max_memory, all.gc) = (limit, policy));
        pattern.advance(1u64 << 30).unwrap();
        (misses(&pattern), pattern.population())
    };
    let (least, population) = run(None, GcPolicy::KeepUseful);
    let [useful, dropped] = [GcPolicy::KeepUseful, GcPolicy::DropAll].map(|policy| run(Some(200 << 10), policy));
    assert!(useful.1 == population && dropped.1 == population);
    assert!(
        useful.0 > least && useful.0 < least + least / 10 && dropped.0 > 2 * least,
        "{least} {useful:?} {dropped:?}"
    );
}

#[test]
fn a_series_of_huge_strides_does_not_pile_up_garbage() {
    let (mut pattern, stride) = (load("gosper-gun.rle", |_| ()), BigUint::from(30u32).pow(20));
    let first = pattern.population();
    for stop in 1..=150u32 {
        pattern.advance(stride.clone()).unwrap();
        // The gun adds a glider of five cells in each period of 30 generations.
        assert_eq!(pattern.population(), &first + &stride * stop / 6u32);
    }
    let stats = pattern.stats();
    assert!(stats.collections.len() >= 2 && stats.store.peak_bytes < 24 << 20, "{:?}", stats.store);
}

#[test]
fn populations_that_are_kept_between_stops_are_right_through_collections() {
    let (mut cramped, mut stepped) = (load("acorn.rle", |all| all.max_memory = Some(4 << 20)), example("acorn.rle"));
    for _ in 0..600 {
        [&mut cramped, &mut stepped].into_iter().for_each(|pattern| pattern.advance(7u32).unwrap());
        assert_eq!(cramped.population(), cells_of(&stepped).len().into());
    }
    assert!(!cramped.stats().collections.is_empty());
}

#[test]
fn statistics_say_how_long_several_threads_were_at_work() {
    let folder = tempfile::tempdir().unwrap();
    let (path, soup) = (folder.path().join("stats.json"), crate::cli_support::printed("soup 900x900", ""));
    let parallel_seconds = |threads: u32| {
        json(
            &format!("info - --json --steps 512 --engine hashlife --threads {threads} --stats {}", path.display()),
            &*soup,
        );
        let report: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(report["parallel_seconds"].as_f64() < report["seconds"].as_f64());
        report["parallel_seconds"].as_f64().unwrap()
    };
    assert_eq!(parallel_seconds(1), 0.0);
    assert_eq!(parallel_seconds(2) > 0.0, std::thread::available_parallelism().unwrap().get() > 1);
}

#[test]
fn statistics_of_a_run_that_thrashed_still_open() {
    let stats: Stats = serde_json::from_str(include_str!("../fixtures/0.3/thrashing.json")).unwrap();
    assert!(stats.timeline.iter().filter_map(|sample| sample.thrashing).any(|found| found.times > 4.0));
    assert!(stats.parallel_seconds > 0.0);
}
