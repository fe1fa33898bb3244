//! Tests the statistics that `--stats` writes, and the effect of each knob on them.

use crate::cli_support::{lifeleap, printed};
use serde_json::{Value, json};
use std::fs;

fn stats(arguments: &str, input: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stats.json");
    lifeleap(arguments).arg("--stats").arg(&path).write_stdin(input).assert().success();
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn column(table: &Value, name: &str) -> Vec<u64> {
    table.as_array().unwrap().iter().map(|row| row[name].as_u64().unwrap()).collect()
}

/// An empty plane is padded to level 9 for a jump of 2^6. That square takes centres and then asks for four empty
/// squares of level 8; each level below asks for nine and then four. All are the same square, so each level misses
/// once.
#[test]
fn the_counts_for_empty_space_are_those_worked_out_by_hand() {
    let report = stats("info - --steps 64 --engine hashlife", "x = 0, y = 0\n!");
    let levels = &report["levels"];
    assert_eq!(column(levels, "level"), [5, 6, 7, 8, 9]);
    assert_eq!(column(levels, "nodes"), [1, 1, 1, 1, 1]);
    assert_eq!(column(levels, "lookups"), [0, 13, 13, 4, 1]);
    assert_eq!(column(levels, "misses"), [0, 1, 1, 1, 1]);
    assert_eq!(column(levels, "hits"), [0, 12, 12, 3, 0]);
    // A square looks up five blocks, four regrouped ones and its result. The top square's jump is short, so it looks up
    // a query node for that jump, and nine centres in place of the five blocks.
    assert_eq!(column(levels, "table_lookups"), [1, 10, 19, 5, 1]);
    assert_eq!(report["jumps"], json!([{"exponent": 6, "count": 1}]));
    assert_eq!((&report["store"]["arena_bytes"], &report["store"]["short_results"]), (&json!(128 + 4 * 20), &json!(1)));
    assert_eq!((&report["version"], &report["engines"][0]["steps"]), (&json!(1), &json!("64")));
    assert_ne!(report["hardware"].is_null(), report["hardware_unavailable"].is_null());
}

#[test]
fn counts_repeat_exactly_and_each_knob_changes_them_but_not_the_result() {
    let soup = printed("soup 150x150", "");
    let run = |knobs: &str| stats(&format!("info - --steps 3000 --engine hashlife --max-memory 512KiB {knobs}"), &soup);
    let counts = |report: &Value| {
        [report["levels"].clone(), report["jumps"].clone(), column(&report["collections"], "nodes_after").into()]
    };
    let first = run("");
    assert!(!column(&first["collections"], "bytes_freed").is_empty());
    assert_eq!(counts(&run("--hasher sip --huge-pages off --isa portable --prefetch off --recent 0")), counts(&first));
    for knob in
        ["--gc drop-all", "--gc keep-live", "--max-jump 3", "--max-memory 9MiB", "--engine dense --max-memory 9MiB"]
    {
        let other = run(knob);
        assert!(counts(&other) != counts(&first) && other["fingerprint"] == first["fingerprint"], "{knob}");
    }
}

#[test]
fn mosaics_give_the_cells_of_tiles_with_a_flipping_background_and_with_many_states() {
    let mosaic_jumps = |report: &Value| column(&report["levels"], "mosaic_jumps").iter().sum::<u64>();
    for (side, rule) in
        [(700, "Life"), (300, "B017/S1 --leaf 8"), (700, "LifeHistory"), (200, "LifeSuper"), (700, "5,34,45,34,58")]
    {
        let soup = printed(&format!("soup {side}x{side}"), "");
        let run = |knobs: &str| stats(&format!("info - --steps 4097 --rule {rule} --engine {knobs}"), &soup);
        let [tiles, with, without] = ["tiles", "hashlife", "hashlife --mosaic off"].map(run);
        assert!(mosaic_jumps(&with) > 0 && mosaic_jumps(&without) == 0, "{rule}");
        assert!([with, without].iter().all(|report| report["fingerprint"] == tiles["fingerprint"]), "{rule}");
    }
}

#[test]
fn stored_statistics_keep_their_mosaics() {
    let stats: lifeleap::stats::Stats = serde_json::from_str(include_str!("../fixtures/0.3/mosaic.json")).unwrap();
    assert_eq!((stats.levels[1].level, stats.levels[1].mosaic_jumps), (6, 1));
}

/// The run is long enough for more threads to join, and they would compute some results twice.
#[test]
fn with_statistics_hashlife_keeps_to_one_thread_unless_told_otherwise() {
    let soup = printed("soup 900x900", "");
    let run = |knobs: &str| stats(&format!("info - --steps 2048 --engine hashlife --max-memory 8MiB {knobs}"), &soup);
    let (one, usual) = (run("--threads 1"), run(""));
    assert!(usual["levels"] == one["levels"] && !column(&one["collections"], "nodes_after").is_empty());
    assert_eq!(run("--threads 4 --table hashbrown")["fingerprint"], one["fingerprint"]);
}

#[test]
fn the_contest_job_and_period_write_statistics_too() {
    let report = stats("--engine dense", "5 5 1000000 1000000 2 3 3\n.....\n.###.\n.....\n.....\n.....\n");
    let steps = report["engines"]
        .as_array()
        .unwrap()
        .iter()
        .map(|used| used["steps"].as_str().unwrap().parse::<u64>().unwrap());
    assert_eq!((steps.sum::<u64>(), &report["switches"][1]["engine"]), (1_000_000, &json!("cycle")));
    let summary = lifeleap("period xq4_153 --stats -").assert().success().get_output().stderr.clone();
    assert!(String::from_utf8(summary).unwrap().contains("hit rate"));
    let ran =
        lifeleap("info - --steps 2049 --engine hashlife --stats -").write_stdin(printed("soup 700x700", "")).assert();
    assert!(String::from_utf8_lossy(&ran.get_output().stderr).contains("mosaics      1 of level 6"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_cap_bounds_the_resident_memory_and_the_store_accounts_for_it() {
    let soup = printed("soup 1600x1600", "");
    let idle = stats("info -", &soup)["peak_rss_bytes"].as_f64();
    let report = stats("info - --steps 4000 --engine hashlife --max-memory 48MiB", &soup);
    let store = report["store"]["peak_bytes"].as_f64().unwrap();
    assert!(store <= f64::from(48 << 20) && !column(&report["collections"], "bytes_freed").is_empty());
    if let Some((idle, peak)) = idle.zip(report["peak_rss_bytes"].as_f64()) {
        assert!(store < peak && peak - idle < store * 1.1 + f64::from(6 << 20), "{idle} {store} {peak}");
    }
}

#[test]
fn the_store_never_peaks_above_its_cap() {
    let tables = ["--table-load 0.8125", "--table hashbrown", "--table-load 0.25", "--table-load 1"];
    for (cap, table) in (112..=256).step_by(8).zip(tables.into_iter().cycle()).chain([(144, "")]) {
        let run =
            format!("info examples/switch-engine.rle --steps 2^13 --engine hashlife --max-memory {cap}KiB {table}");
        let report = stats(&run, "");
        assert!(report["store"]["peak_bytes"].as_u64() <= Some(cap << 10), "{run}: {}", report["store"]);
    }
}

#[test]
fn table_load_leaf_and_batch_change_the_statistics_that_they_should() {
    let soup = printed("soup 300x300", "");
    let run = |knobs: &str| stats(&format!("info - --steps 2048 --engine hashlife {knobs}"), &soup);
    let usual = run("");
    let figure = |report: &Value, name: &str| report["store"][name].as_f64().unwrap();
    for table in ["lock-free", "hashbrown"] {
        let [sparse, full] = ["0.1", "1"].map(|load| run(&format!("--table {table} --table-load {load}")));
        assert!(
            figure(&sparse, "table_load") <= 0.1 && figure(&sparse, "table_bytes") > 4.0 * figure(&full, "table_bytes")
        );
    }
    for (leaf, more_levels) in [(16, 1), (8, 2)] {
        let (small, levels) =
            (run(&format!("--leaf {leaf}")), |report: &Value| column(&report["levels"], "level").len());
        assert!(
            levels(&small) == levels(&usual) + more_levels && figure(&small, "nodes") > 2.0 * figure(&usual, "nodes")
        );
    }
    // The order of the work shows in which RESULTs are looked up in a row.
    let [wide, narrow] = ["--reuse", "--reuse --batch 1"].map(run);
    assert!(
        wide["reuse"] != narrow["reuse"] && column(&wide["levels"], "misses") == column(&narrow["levels"], "misses")
    );
    assert!(usual["startup"]["seconds"].as_f64() < usual["seconds"].as_f64() && usual["miss_curve"].is_null());
}
