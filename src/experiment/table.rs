//! A sweep's results: a row for each run, and a table with a line for each combination.

use super::report::{Report, VERSION};
use super::summary::{or_dash, percent};
use super::sweep::{Sweep, Trial};
use bytesize::ByteSize;
use serde_json::{Map, Value, json};
use std::io::{self, Write};

/// The timed runs of one combination that finished, fastest first.
pub struct Finished<'a>(Vec<&'a Report>);

impl<'a> Finished<'a> {
    pub fn of(trials: &'a [Trial], combination: usize) -> Self {
        let timed = trials.iter().filter(|trial| trial.turn.combination == combination && trial.turn.round.is_some());
        let mut reports: Vec<_> = timed.filter_map(|trial| trial.report.as_ref().ok()).collect();
        reports.sort_by(|a, b| a.simulation_seconds().total_cmp(&b.simulation_seconds()));
        Self(reports)
    }

    /// The run whose counts stand for them all.
    pub fn typical(&self) -> Option<&'a Report> {
        self.0.get(self.0.len().saturating_sub(1) / 2).copied()
    }

    /// The least, the median and the greatest time.
    pub fn seconds(&self) -> Option<[f64; 3]> {
        let last = self.0.len().checked_sub(1)?;
        let at = |index: usize| self.0[index].simulation_seconds();
        Some([at(0), at(last / 2).midpoint(at(last.div_ceil(2))), at(last)])
    }
}

fn row(sweep: &Sweep, trial: &Trial) -> Map<String, Value> {
    let (report, timed) =
        (trial.report.as_ref().ok(), trial.report.as_ref().ok().filter(|_| trial.turn.round.is_some()));
    let (stats, hardware) = (report.map(|report| &report.stats), timed.and_then(|report| report.hardware.as_ref()));
    let figures = [
        ("round", trial.turn.round.map_or(json!("cachegrind"), Value::from)),
        ("status", json!(trial.report.as_ref().err().map_or("ok", |why| why))),
        ("seconds", json!(timed.map(Report::simulation_seconds))),
        ("peak_rss_bytes", json!(timed.and_then(|report| report.peak_rss_bytes))),
        ("peak_store_bytes", json!(stats.map(|stats| stats.store.peak_bytes))),
        ("hit_rate", json!(report.and_then(Report::hit_rate))),
        ("misses", json!(stats.map(|stats| stats.levels.iter().map(|level| level.misses).sum::<u64>()))),
        ("collections", json!(report.map(Report::collections))),
        (
            "collection_seconds",
            json!(timed.map(|report| report.stats.collections.iter().fold(0.0, |sum, one| sum + one.seconds))),
        ),
        ("cache_misses", json!(hardware.and_then(|hardware| hardware.cache_misses))),
        ("tlb_misses", json!(hardware.and_then(|hardware| hardware.tlb_misses))),
        ("simulated_l1_misses", json!(trial.simulated_misses.map(|[first, _]| first))),
        ("simulated_ll_misses", json!(trial.simulated_misses.map(|[_, last]| last))),
        ("fingerprint", json!(report.and_then(|report| report.fingerprint.as_ref()))),
    ];
    let knobs = sweep
        .varied
        .iter()
        .zip(sweep.values(trial.turn.combination))
        .map(|(varied, value)| (&*varied.knob, json!(value)));
    knobs.chain(figures).map(|(name, value)| (name.into(), value)).collect()
}

pub fn write_rows(out: &mut dyn Write, sweep: &Sweep, trials: &[Trial], as_json: bool) -> io::Result<()> {
    let rows: Vec<_> = trials.iter().map(|trial| row(sweep, trial)).collect();
    if as_json {
        return writeln!(out, "{:#}", json!({"version": VERSION, "rows": rows}));
    }
    let mut table = csv::Writer::from_writer(out);
    rows.first().map_or(Ok(()), |first| table.write_record(first.keys()))?;
    let text = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    };
    rows.iter().try_for_each(|row| table.write_record(row.values().map(text)))?;
    table.flush()
}

pub fn write_table(out: &mut dyn Write, sweep: &Sweep, trials: &[Trial]) -> io::Result<()> {
    let has_simulated = trials.iter().any(|trial| trial.turn.round.is_none());
    let mut heads: Vec<&str> = sweep.varied.iter().map(|varied| &*varied.knob).collect();
    heads.extend(["runs", "median s", "min-max s", "peak RSS", "hit rate", "collections"]);
    heads.extend(["simulated L1 misses", "simulated LL misses"].iter().filter(|_| has_simulated));
    let mut lines = vec![(heads.into_iter().map(String::from).collect::<Vec<_>>(), "")];
    for combination in 0..sweep.combinations() {
        let own = || trials.iter().filter(|trial| trial.turn.combination == combination);
        let finished = Finished::of(trials, combination);
        let (typical, seconds) = (finished.typical(), finished.seconds());
        let mut cells: Vec<String> = sweep.values(combination).into_iter().map(String::from).collect();
        cells.extend([
            finished.0.len().to_string(),
            or_dash(seconds.map(|[_, median, _]| format!("{median:.3}"))),
            or_dash(seconds.map(|[least, _, most]| format!("{least:.3}-{most:.3}"))),
            or_dash(typical.and_then(|report| report.peak_rss_bytes).map(ByteSize)),
            percent(typical.and_then(Report::hit_rate)),
            or_dash(typical.map(Report::collections)),
        ]);
        let simulated = own().find_map(|trial| trial.simulated_misses);
        cells.extend((0..2).filter(|_| has_simulated).map(|cache| or_dash(simulated.map(|misses| misses[cache]))));
        lines.push((cells, own().find_map(|trial| trial.report.as_ref().err()).map_or("", |why| why)));
    }
    let widths: Vec<usize> = (0..lines[0].0.len())
        .map(|column| lines.iter().map(|(cells, _)| cells[column].len()).max().unwrap_or(0))
        .collect();
    for (cells, note) in &lines {
        let padded: String = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}  ")).collect();
        writeln!(out, "{}", (padded + note).trim_end())?;
    }
    match trials.iter().filter(|trial| trial.report.is_ok()).count() {
        0 => writeln!(out, "No run finished."),
        count if Trial::all_agree(trials) => writeln!(out, "All {count} finished runs gave the same final pattern."),
        _ => writeln!(out, "THE FINAL PATTERNS DIFFER."),
    }
}
