//! A row for each run of a sweep, as CSV or as JSON.

use super::measured_run::{MeasuredRun, simulated_caches};
use super::plan::{Round, SweepPlan};
use super::report::{Report, VERSION};
use crate::text::csv_field;
use serde_json::{Map, Value, json};
use std::io::{self, Write};

/// Writes a row for each of the `runs`, as CSV unless `as_json`.
pub fn write_rows(out: &mut dyn Write, plan: &SweepPlan, runs: &[MeasuredRun], as_json: bool) -> io::Result<()> {
    if as_json {
        serde_json::to_writer_pretty(&mut *out, &document(plan, runs))?;
        return writeln!(out);
    }
    let mut table = csv::Writer::from_writer(out);
    let text = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => csv_field(text),
        number => number.to_string(),
    };
    for (index, row) in runs.iter().map(|run| row(plan, run)).enumerate() {
        if index == 0 {
            table.write_record(row.keys())?;
        }
        table.write_record(row.values().map(text))?;
    }
    table.flush()
}

/// Returns the rows as JSON, with all that it takes to repeat the sweep, and the lists that do not fit in CSV.
fn document(plan: &SweepPlan, runs: &[MeasuredRun]) -> Value {
    let in_full = |run| {
        let (mut row, stats) = (row(plan, run), run.report.as_ref().map(|report| &report.stats));
        row.insert("levels".into(), json!(stats.map(|stats| &stats.levels)));
        if let Some(stats) = stats.filter(|_| run.planned.round == Round::Forecast) {
            row.extend([("reuse".into(), json!(stats.reuse)), ("miss_curve".into(), json!(stats.miss_curve))]);
        }
        row
    };
    let patterns =
        plan.inputs.iter().map(|input| json!({"file": input.file.to_string_lossy(), "sha256": input.sha256}));
    json!({
        "version": VERSION,
        "lifeleap_version": env!("CARGO_PKG_VERSION"),
        "command": Vec::from_iter(std::env::args_os().map(|word| word.to_string_lossy().into_owned())),
        "cpu": plan.machine,
        "patterns": Vec::from_iter(patterns),
        "cachegrind": simulated_caches(runs).map(|[l1, ll]| json!({"l1": l1, "ll": ll})),
        "rows": Vec::from_iter(runs.iter().map(in_full)),
    })
}

/// Returns the columns of one `run` by name. Times and hardware counts are null unless it was a timed run.
fn row(plan: &SweepPlan, run: &MeasuredRun) -> Map<String, Value> {
    let (report, profile) = (run.report.as_ref(), run.profile.as_ref());
    let timed = report.filter(|_| run.is_timed());
    let hardware = timed.and_then(|report| report.hardware.as_ref());
    let per_lookup = |counter| json!(timed.and_then(|report| report.events_per_lookup(counter)));
    let round = match run.planned.round {
        Round::Timed(number) => json!(number),
        Round::Cachegrind => json!("cachegrind"),
        Round::Forecast => json!("forecast"),
    };
    let figures = [
        ("round", round),
        ("status", json!(run.status.to_string())),
        ("seconds", json!(timed.and(run.finished()).map(Report::simulation_seconds))),
        ("peak_rss_bytes", json!(timed.and_then(|report| report.peak_rss_bytes))),
        ("peak_store_bytes", json!(report.map(|report| report.stats.store.peak_bytes))),
        ("hit_rate", json!(report.and_then(Report::hit_rate))),
        ("misses", json!(report.map(Report::misses))),
        ("collections", json!(report.map(Report::collections))),
        ("collection_seconds", json!(timed.map(Report::collection_seconds))),
        ("cache_misses", json!(hardware.and_then(|hardware| hardware.cache_misses))),
        ("tlb_misses", json!(hardware.and_then(|hardware| hardware.tlb_misses))),
        ("simulated_l1_misses", json!(profile.map(|profile| profile.misses[0]))),
        ("simulated_ll_misses", json!(profile.map(|profile| profile.misses[1]))),
        ("fingerprint", json!(run.finished().and_then(|report| report.fingerprint.as_ref()))),
        ("generation", json!(report.and_then(Report::generation))),
        ("cpu_seconds", json!(timed.and_then(Report::cpu_seconds_after_startup))),
        ("lookups", json!(report.map(Report::lookups))),
        ("nanoseconds_per_lookup", json!(timed.and_then(Report::nanoseconds_per_lookup))),
        ("l1_misses_per_lookup", per_lookup(|hardware| hardware.l1_data_misses)),
        ("cache_misses_per_lookup", per_lookup(|hardware| hardware.cache_misses)),
        ("tlb_misses_per_lookup", per_lookup(|hardware| hardware.tlb_misses)),
        ("simulated_l1_misses_per_lookup", json!(run.simulated_misses_per_lookup(0))),
        ("simulated_ll_misses_per_lookup", json!(run.simulated_misses_per_lookup(1))),
        ("simulated_l1", json!(profile.map(|profile| profile.caches[0].to_string()))),
        ("simulated_ll", json!(profile.map(|profile| profile.caches[1].to_string()))),
        ("forecast_cliff_bytes", json!(run.finished().and_then(Report::cliff_bytes))),
        ("pattern_sha256", json!(plan.input(run.planned.combination).sha256)),
    ];
    let knobs = plan.choices(run.planned);
    let knobs = knobs.map(|(varied, choice)| (&*varied.knob, json!(choice.map(|value| &varied.values[value].text))));
    knobs.chain(figures).map(|(name, value)| (name.into(), value)).collect()
}
