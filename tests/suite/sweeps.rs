//! Tests the command `sweep`: its runs, its rows, its table and its plots.

use crate::cli_support::{lifeleap, lifeleap_in, messages, refusal};
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;

/// The table that a sweep printed, and the folder with the files that it wrote.
struct SweepOutput {
    table: String,
    folder: TempDir,
}

/// Runs a sweep that writes its plots, and its rows to the file `rows`, in a new folder.
fn sweep(arguments: &str, rows: &str) -> SweepOutput {
    let (folder, mut command) = (tempfile::tempdir().unwrap(), lifeleap(&format!("sweep {arguments}")));
    let ran = command.arg("-o").arg(folder.path().join(rows)).arg("--plots").arg(folder.path()).assert().success();
    SweepOutput { table: String::from_utf8(ran.get_output().stdout.clone()).unwrap(), folder }
}

impl SweepOutput {
    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.file("rows.json")).unwrap()
    }

    fn column(&self, name: &str) -> Vec<Value> {
        self.json()["rows"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
    }

    fn assert_shows(&self, plot: &str, labels: &[&str]) {
        let svg = self.file(plot);
        labels.iter().for_each(|label| assert!(svg.contains(label), "{plot} lacks {label}"));
    }
}

#[test]
fn a_sweep_has_a_row_for_every_run_even_one_that_fails() {
    let arguments =
        "examples/acorn.rle --steps 500 --rule B2/S --vary max-memory=64KiB,64MiB --vary engine=hashlife,dense";
    let swept = sweep(&format!("{arguments} --repeat 2"), "rows.csv");
    assert!(swept.table.contains("All 4 finished runs gave the same final pattern"));
    let rows = swept.file("rows.csv");
    assert!(rows.starts_with("max-memory,engine,round,status,seconds,"));
    assert_eq!([rows.matches(",ok,").count(), rows.matches("failed: out of memory").count()], [4, 4]);
    swept.assert_shows("time.svg", &["Time: acorn.rle, 500 steps", "median time (s)", "64MiB", "engine=dense"]);
}

#[test]
fn a_sweep_in_which_every_run_failed_fails_and_keeps_its_rows() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "sweep xs4_33 --steps 500 --rule B2/S --vary max-memory=64KiB,65KiB --repeat 1 -o rows.csv";
    assert_eq!(messages(&mut lifeleap_in(&folder, arguments), 1), "lifeleap: every run failed\n");
    assert_eq!(fs::read_to_string(folder.path().join("rows.csv")).unwrap().matches("failed: out of memory").count(), 2);
}

#[test]
fn a_run_that_times_out_keeps_its_counts_and_is_drawn_as_cut_off() {
    let endless = "examples/acorn.rle --vary steps=99,1e15 --rule B2/S23:T500,500 --engine hashlife --timeout 1s";
    let swept = sweep(&format!("{endless} --repeat 1"), "rows.json");
    let row = &swept.json()["rows"][1];
    assert_eq!(
        (&row["status"], &row["seconds"], &row["fingerprint"]),
        (&json!("timed out after 1s"), &json!(null), &json!(null))
    );
    let generation: u64 = row["generation"].as_str().unwrap().parse().unwrap();
    assert!(generation > 0 && row["misses"].as_u64() > Some(0));
    assert!(
        swept.table.contains(&format!("timed out after 1s, at generation {generation}"))
            && swept.table.contains(">1.000")
    );
    for plot in ["time.svg", "misses.svg", "progress.svg", "nodes-per-level.svg"] {
        swept.assert_shows(plot, &["cut off"]);
    }
    let swept = sweep("xs4_33 --steps 1e15 --rule B2/S:T9999,9999 --vary threads=1,2 --timeout 1ms", "rows.json");
    assert!(swept.table.contains("No run finished") && !swept.folder.path().join("speed-up.svg").exists());
}

#[test]
fn the_time_of_a_jump_that_never_finishes_is_counted_with_its_look_ups() {
    let thrashing = "examples/gosper-gun.rle --steps 10^100 --engine hashlife --max-memory 160KiB";
    let row = &sweep(&format!("{thrashing} --repeat 1 --timeout 1s"), "rows.json").json()["rows"][0];
    let [each, lookups, busy] = ["nanoseconds_per_lookup", "lookups", "cpu_seconds"].map(|name| row[name].as_f64());
    assert!(each.unwrap() * lookups.unwrap() / 1e9 > busy.unwrap_or(0.0) / 2.0, "{row}");
}

#[test]
fn rows_can_be_printed_and_a_knob_that_may_have_no_effect_is_warned_of() {
    let said = |options: &str| {
        let ran = lifeleap(&format!("sweep xs4_33 --steps 1 --repeat 1 -o - {options}")).assert().success();
        [&ran.get_output().stdout, &ran.get_output().stderr].map(|text| String::from_utf8(text.clone()).unwrap())
    };
    let [rows, warning] = said("--vary batch=1,2");
    assert!(rows.starts_with("batch,round,") && rows.lines().count() == 3 && warning.contains("--engine hashlife"));
    for options in ["--vary batch=1,2 --engine hashlife", "--vary batch=1 --ablate", "--vary isa=portable"] {
        assert_eq!(said(options)[1], "");
    }
    let has_avx512 = lifeleap::Isa::available().any(|isa| isa == lifeleap::Isa::Avx512);
    assert_eq!(said("--vary isa=avx512")[1].contains("lacks avx512"), !has_avx512);
}

#[test]
fn a_forecast_that_never_doubles_names_the_cap_at_which_it_ends() {
    let swept = sweep("examples/gosper-gun.rle --steps 10^100 --reuse --repeat 1", "rows.json");
    let least = &swept.json()["rows"][0]["miss_curve"][0];
    assert_eq!(
        [&least["misses"], &least["bytes"]],
        [&swept.column("misses")[0], &swept.column("forecast_cliff_bytes")[0]]
    );
    assert!(swept.table.contains("Less may not hold the work in hand"));
}

#[test]
fn patterns_steps_and_rules_are_varied_and_the_json_says_what_was_run() {
    let varied = "--vary pattern=examples/glider.rle,xs4_33 --vary steps=2^2..2^3 --vary rule=B3/S23:T9,8,B2/S";
    let swept = sweep(&format!("{varied} --engine hashlife --repeat 1"), "rows.json");
    assert_eq!(swept.column("generation"), ["4", "4", "8", "8", "4", "4", "8", "8"]);
    assert_eq!(swept.column("rule")[3..5], ["B3/S23:T9,8", "B2/S"]);
    let (document, fingerprints) = (swept.json(), swept.column("fingerprint"));
    assert!(
        fingerprints[1] == fingerprints[3] && fingerprints[0] != fingerprints[2] && fingerprints[1] != fingerprints[5]
    );
    assert_eq!(document["patterns"][1]["sha256"], "6298b5ca9718fe69f68ed670b3f97db463fe503e41f276579df3dc0baff04c85");
    assert_eq!(document["patterns"][1]["sha256"], swept.column("pattern_sha256")[1]);
    assert_eq!(
        (&document["command"][1], &document["lifeleap_version"]),
        (&json!("sweep"), &json!(env!("CARGO_PKG_VERSION")))
    );
    assert!(document["cpu"]["cores"].as_u64() > Some(0));
    let levels = document["rows"][0]["levels"].as_array().unwrap();
    assert_eq!(
        levels.iter().map(|level| level["misses"].as_u64().unwrap()).sum::<u64>(),
        document["rows"][0]["misses"]
    );
    swept.assert_shows("time.svg", &["Time: glider.rle, xs4_33", "steps=2^3 rule=B2/S"]);

    // All that an earlier build wrote is still written.
    let earlier: Value = serde_json::from_str(include_str!("../fixtures/0.2/sweep.json")).unwrap();
    let has_all = |old: &Value, new: &Value| old.as_object().unwrap().keys().all(|key| new.get(key).is_some());
    assert!(has_all(&earlier, &document) && has_all(&earlier["rows"][0], &document["rows"][0]));
}

#[test]
fn a_forecast_serves_for_every_cap_and_is_drawn_over_them() {
    let varied = "--vary max-memory=160KiB..640KiB --vary gc=drop-all,keep-useful";
    let swept = sweep(&format!("examples/switch-engine.rle --steps 2^24 {varied} --reuse --repeat 1"), "rows.json");
    let (rounds, misses, rows) = (swept.column("round"), swept.column("misses"), &swept.json()["rows"]);
    assert!(rounds[..2] == ["forecast"; 2] && rounds[2..] == [1; 6] && rows[0]["max-memory"].is_null());
    assert_eq!(rows[0]["miss_curve"].as_array().unwrap().last().unwrap()["misses"], misses[4]);
    assert!(rows[0]["forecast_cliff_bytes"].as_u64() > rows[1]["forecast_cliff_bytes"].as_u64());
    assert!(swept.table.contains("gc=drop-all: The misses are forecast to double under a cap of"));
    swept.assert_shows("forecast.svg", &["gc=drop-all forecast", "gc=keep-useful measured", "256 KiB"]);
    swept.assert_shows("reuse-2.svg", &["gc=keep-useful", "since the last use"]);
    swept.assert_shows("memory.svg", &["store (MiB)", "its cap", "a collection"]);
}

#[test]
fn an_ablation_turns_off_one_optimisation_at_a_time_and_then_all() {
    let swept = sweep("examples/acorn.rle --steps 999 --ablate --repeat 1", "rows.json");
    let changed =
        |knob| Vec::from_iter((0..).zip(swept.column(knob)).filter(|(_, it)| !it.is_null()).map(|(row, _)| row));
    assert_eq!(["batch", "prefetch", "mosaic", "leaf"].map(changed), [[1, 10], [2, 10], [3, 10], [9, 10]]);
    assert!(["slowdown", "1.00x", "All 11 finished runs gave the same"].iter().all(|text| swept.table.contains(text)));
    swept.assert_shows("time.svg", &["no change", "prefetch=off", "all of these"]);
}

#[test]
fn a_sweep_of_no_steps_takes_no_time_and_a_strange_name_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let name = if cfg!(unix) { "=<a>&\u{1b}[2J,.rle" } else { "=a&,.rle" };
    fs::write(folder.path().join(name), "3o!").unwrap();
    let mut command = lifeleap("sweep --steps 0 -o rows.csv --plots . --vary");
    let ran = command.arg(format!("pattern={name}")).current_dir(&folder).assert().success();
    let swept = SweepOutput { table: String::from_utf8(ran.get_output().stdout.clone()).unwrap(), folder };
    assert!(swept.table.contains(" 0.000-0.000") && !swept.table.contains('\u{1b}'), "{}", swept.table);
    let svg = swept.file("time.svg");
    assert!(
        swept.file("rows.csv").contains("\n\"'=")
            && svg.contains("&amp;")
            && !svg.contains(['\u{1b}'])
            && !svg.contains("<a>")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn cachegrind_simulates_the_caches_that_it_is_given() {
    if !crate::programs::is_installed("valgrind") {
        return;
    }
    let [small, large] = ["32KiB", "8MiB"].map(|size| {
        let caches = format!("--cachegrind --l1 12KiB,3 --ll {size}");
        sweep(&format!("examples/acorn.rle --steps 2^13 --engine hashlife --repeat 1 {caches}"), "rows.json")
    });
    assert_eq!(small.json()["cachegrind"]["l1"], json!({"bytes": 12288, "ways": 3, "line_bytes": 64}));
    assert_eq!(large.column("simulated_ll")[1], "8388608,8,64");
    let figure = |swept: &SweepOutput, name| swept.column(name)[1].as_f64().unwrap();
    let [often, seldom] = [&small, &large].map(|swept| figure(swept, "simulated_ll_misses_per_lookup"));
    assert!(often > 2.0 * seldom && seldom > 0.0, "{often} {seldom}");
    assert!(
        seldom * figure(&large, "lookups") + 1000.0 < figure(&large, "simulated_ll_misses"),
        "the start-up is left out"
    );
    small.assert_shows("cache-misses.svg", &["simulated LL of 32.0 KiB"]);
    assert!(small.table.contains("L1 12288,3,64; LL 32768,8,64"));
}

#[test]
fn a_sweep_that_cannot_work_is_refused_before_it_starts() {
    for (arguments, cause) in [
        ("xs4_33 --steps 1 --vary colour=red", "engine, threads, max-memory, gc"),
        ("xs4_33 --steps 1 --vary gc=drop-all,never", "keep-useful, keep-live, drop-all"),
        ("xs4_33 --steps 1 --vary batch=0..4", "at least 1"),
        ("xs4_33 --steps 1 --vary table-load=0.5..1.5", "from 0.01 to 1"),
        ("xs4_33 --steps 1 --vary max-memory=4MiB..1MiB", "must go up"),
        ("xs4_33 --steps 1 --vary rule=B3/S23,B9/S", "B9/S"),
        ("xs4_33 --steps 1 --vary pattern=xq4_153", "or else several"),
        ("--steps 1 --vary pattern=xq4_153,missing.rle", "missing.rle"),
        ("xs4_33", "give --steps"),
        ("xs4_33 --vary steps=1,2 --ablate", "one job"),
        ("xs4_33 --steps 1 --reuse --engine tiles", "only Hashlife's"),
    ] {
        let message = refusal(&format!("sweep {arguments}"), "");
        assert!(message.contains(cause), "{message}");
    }
}
