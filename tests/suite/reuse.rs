//! Tests the trace of Hashlife's look-ups, their reuse distances, and the forecast of misses.

use crate::cli_support::{lifeleap, refusal};
use crate::common::{rle_of, settings, written};
use crate::naive::Board;
use lifeleap::stats::{Method, Stats};
use lifeleap::{Engine, Format, GcPolicy, Pattern, Settings};
use std::collections::{BTreeMap, BTreeSet};

struct Lookup {
    result: u64,
    level: u32,
    is_hit: bool,
    parent: Option<u64>,
}

fn soup_after(side: usize, steps: u32, change: impl FnOnce(&mut Settings)) -> Pattern {
    let mut pattern =
        Pattern::read(rle_of(&Board::soup(side, side, 3), "B3/S23").as_bytes(), &settings(change)).unwrap();
    pattern.advance(steps).unwrap();
    pattern
}

fn trace(pattern: &Pattern) -> Vec<Lookup> {
    let mut text = Vec::new();
    pattern.write_trace(&mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let lookup = |(number, line): (u64, &str)| {
        let fields = Vec::from_iter(line.split(',').map(|field| field.parse::<u64>().ok()));
        let [Some(own), Some(result), Some(level), Some(hit), parent] = fields[..] else { panic!("{line}") };
        assert_eq!(own, number);
        Lookup { result, level: level as u32, is_hit: hit == 1, parent }
    };
    (0..).zip(text.strip_prefix("lookup,result,level,hit,parent\n").unwrap().lines()).map(lookup).collect()
}

fn misses(stats: &Stats) -> u64 {
    stats.levels.iter().map(|level| level.misses).sum()
}

#[test]
fn a_trace_has_every_counted_look_up_and_recognises_a_result_that_was_collected() {
    let [roomy, cramped] = [None, Some(128 << 10)].map(|cap| {
        soup_after(120, 2048, |all| (all.record_reuse, all.max_memory, all.max_jump) = (true, cap, Some(6)))
    });
    assert!(roomy.sample().collections == 0 && cramped.sample().collections > 5);
    assert!(written(&roomy, Format::Rle) == written(&soup_after(120, 2048, |_| {}), Format::Rle));
    let [roomy_shapes, cramped_shapes] = [&roomy, &cramped].map(|pattern| {
        let (trace, stats) = (trace(pattern), pattern.stats());
        assert!(stats.engines.iter().all(|used| used.engine == Method::Hashlife));
        for level in &stats.levels {
            let count =
                |is_hit| trace.iter().filter(|it| (it.level, it.is_hit) == (level.level, is_hit)).count() as u64;
            assert_eq!([count(true), count(false)], [level.hits, level.misses], "level {}", level.level);
        }
        let levels = BTreeMap::from_iter(trace.iter().map(|lookup| (lookup.result, lookup.level)));
        let mut parts = BTreeMap::<u64, BTreeSet<u64>>::new();
        for lookup in &trace {
            assert!(lookup.parent.is_none_or(|parent| levels[&parent] == lookup.level + 1));
            lookup.parent.into_iter().for_each(|parent| _ = parts.entry(parent).or_default().insert(lookup.result));
        }
        assert_eq!(stats.miss_curve.last().unwrap().misses, levels.len() as u64);
        // RESULTs are numbered differently in each run, so the runs are compared by the level of each RESULT and the
        // number of others that it is made of.
        let mut shapes =
            Vec::from_iter(levels.iter().map(|(result, &level)| (level, parts.get(result).map(BTreeSet::len))));
        shapes.sort_unstable();
        shapes
    });
    assert!(roomy_shapes == cramped_shapes && roomy_shapes.len() as u64 == misses(&roomy.stats()));
    assert!(misses(&cramped.stats()) > misses(&roomy.stats()));
}

#[test]
fn distances_are_the_places_in_a_list_of_results_by_their_last_use() {
    // The second run is long enough to be sampled.
    for (side, steps, cap, tolerance) in [(60, 512, Some(64 << 10), 0), (400, 2048, None, 50)] {
        let pattern = soup_after(side, steps, |all| (all.record_reuse, all.max_memory) = (true, cap));
        let (mut by_last_use, mut expected) = (Vec::new(), BTreeMap::<(u32, Option<usize>), u64>::new());
        for Lookup { result, level, .. } in trace(&pattern) {
            let distance = by_last_use.iter().rev().position(|&other| other == result);
            distance.into_iter().for_each(|distance| _ = by_last_use.remove(by_last_use.len() - 1 - distance));
            by_last_use.push(result);
            let bin = distance.map(|distance| distance.checked_ilog2().map_or(0, |power| power as usize + 1));
            *expected.entry((level, bin)).or_default() += 1;
        }
        let (stats, mut is_sampled) = (pattern.stats(), false);
        for (reuse, counts) in stats.reuse.iter().zip(&stats.levels[1..]) {
            let expected = |bin| expected.get(&(reuse.level, bin)).copied().unwrap_or(0);
            assert_eq!(reuse.first_uses, expected(None));
            assert_eq!(reuse.first_uses + reuse.distances.iter().sum::<u64>(), counts.lookups);
            for (bin, &count) in reuse.distances.iter().enumerate() {
                let error = count.abs_diff(expected(Some(bin)));
                assert!(
                    error <= counts.lookups.checked_div(tolerance).unwrap_or(0),
                    "level {}, bin {bin}",
                    reuse.level
                );
                is_sampled |= error > 0;
            }
        }
        assert!(stats.reuse.len() > 3 && is_sampled == (tolerance > 0));
    }
}

/// This depends only on counts, which are the same in every run, and not on timing.
#[test]
fn the_misses_double_within_a_factor_of_two_of_where_they_are_forecast_to() {
    for gc in [GcPolicy::KeepUseful, GcPolicy::DropAll] {
        let run = |cap: Option<u64>| {
            let change = |all: &mut Settings| {
                (all.engine, all.record_stats, all.gc) = (Engine::Hashlife, true, gc);
                (all.record_reuse, all.max_memory) = (cap.is_none(), cap);
            };
            let mut pattern = Pattern::load("examples/switch-engine.rle", &settings(change)).unwrap();
            pattern.advance(1u32 << 24).map(|()| pattern.stats())
        };
        let stats = run(None).unwrap();
        let (curve, doubled) = (&stats.miss_curve, 2 * misses(&stats));
        assert!(curve.windows(2).all(|pair| pair[0].bytes < pair[1].bytes && pair[0].misses >= pair[1].misses));
        let peak = curve.last().unwrap();
        assert_eq!((peak.bytes, peak.misses, peak.extrapolated), (stats.store.peak_bytes, misses(&stats), false));
        let cliff = curve.iter().rfind(|point| point.misses >= doubled).unwrap().bytes;
        assert!(misses(&run(Some(2 * cliff)).unwrap()) < doubled, "{gc:?}");
        assert!(run(Some(cliff * 3 / 4)).ok().is_none_or(|stats| misses(&stats) > doubled), "{gc:?}");
    }
}

#[test]
fn under_another_rule_the_same_squares_have_other_results() {
    let mut block = Pattern::read("xs4_33".as_bytes(), &settings(|all| all.record_reuse = true)).unwrap();
    block.advance(16u32).unwrap();
    let before = trace(&block).len();
    block.set_automaton("B36/S23".parse().unwrap(), None).and_then(|()| block.advance(16u32)).unwrap();
    let trace = trace(&block);
    let [old, new] =
        [&trace[..before], &trace[before..]].map(|part| BTreeSet::from_iter(part.iter().map(|it| it.result)));
    assert!(old.len() == new.len() && old.len() > 4 && old.is_disjoint(&new));
}

#[test]
fn the_look_ups_of_a_mosaic_are_traced_without_parents_and_forecast() {
    let pattern = soup_after(800, 4096, |all| all.record_reuse = true);
    let (trace, stats) = (trace(&pattern), pattern.stats());
    let mosaic = stats.levels.iter().find(|level| level.mosaic_jumps > 0).unwrap();
    let own = Vec::from_iter(trace.iter().filter(|lookup| lookup.level == mosaic.level));
    assert!(own.len() as u64 == mosaic.lookups && own.iter().any(|lookup| lookup.parent.is_none()));
    assert_eq!(stats.miss_curve.last().unwrap().misses, misses(&stats));
}

#[test]
fn every_command_writes_a_trace_and_never_over_its_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    for (command, input) in [("", "3 3 99 99 2 3 3\n.#.\n##.\n...\n"), ("run - --steps 99", "3o!"), ("period -", "3o!")]
    {
        let ran =
            lifeleap(&format!("{command} --reuse --trace {}", path("t.csv"))).write_stdin(input).assert().success();
        assert!(String::from_utf8_lossy(&ran.get_output().stderr).contains("Forecast:"), "{command}");
        assert!(std::fs::read_to_string(path("t.csv")).unwrap().lines().count() > 1, "{command}");
    }
    for (options, cause) in [
        ("--reuse --engine dense".into(), "only Hashlife's look-ups"),
        ("--trace -".into(), "not standard output"),
        (format!("--trace {0} --stats {0}", path("x")), "name the same file"),
        (format!("--trace {0} -o {0}", path("x.rle")), "would overwrite the result"),
    ] {
        assert!(refusal(&format!("run xs4_33 --steps 1 {options}"), "").contains(cause), "{options}");
    }
    assert!(crate::common::read("3o!").write_trace(Vec::new()).is_err());
}

#[test]
fn statistics_with_a_forecast_still_open() {
    let stats: Stats = serde_json::from_str(include_str!("../fixtures/0.2/reuse.json")).unwrap();
    assert_eq!(stats.miss_curve.last().unwrap().misses, misses(&stats));
    assert_eq!(stats.reuse.iter().map(|level| level.first_uses).sum::<u64>(), misses(&stats));
}
