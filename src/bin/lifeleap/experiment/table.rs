//! What a sweep prints: a line for each combination, and what they come to.

use super::report::Report;
use super::results::{Results, Runs};
use super::summary::{or_dash, percent};
use super::sweep::{Design, Turn, Varied};
use super::trial::{Ending, Trial, simulated_caches};
use crate::text::tame;
use bytesize::ByteSize;
use std::io::{self, Write};

/// A generation with more digits is rounded.
const MOST_DIGITS: usize = 15;

/// Its head, and then its cells.
type Column = Vec<String>;

pub fn write_table(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let columns = [knob_columns(results), figure_columns(results)].concat();
    let widths = Vec::from_iter(columns.iter().map(|column| column.iter().map(|cell| cell.chars().count()).max()));
    let notes = results.of_combinations.iter().map(|runs| runs.trouble.map(describe_trouble));
    for (line, note) in [None].into_iter().chain(notes).enumerate() {
        let cells =
            columns.iter().zip(&widths).map(|(column, width)| format!("{:>1$}  ", column[line], width.unwrap_or(0)));
        writeln!(out, "{}", String::from_iter(cells.chain(note)).trim_end())?;
    }
    for trial in results.of_combinations.iter().filter_map(|runs| runs.forecast) {
        let name = Some(results.sweep.name(trial.turn, 0)).filter(|name| !name.is_empty()).map(|name| name + ": ");
        let verdict =
            trial.finished().map_or_else(|| format!("The forecast {}", describe_trouble(trial)), Report::verdict);
        writeln!(out, "{}{verdict}", name.unwrap_or_default())?;
    }
    if let Some([l1, ll]) = simulated_caches(results.trials) {
        writeln!(out, "The simulated caches, as bytes, ways and line: L1 {l1}; LL {ll}.")?;
    }
    let has_one_job = !results.sweep.varied.iter().any(Varied::changes_the_result);
    match results.finished_count() {
        0 => writeln!(out, "No run finished."),
        _ if !results.all_agree() => writeln!(out, "THE FINAL PATTERNS DIFFER."),
        count if has_one_job => writeln!(out, "All {count} finished runs gave the same final pattern."),
        count => writeln!(out, "Of the {count} finished runs, those of each job gave the same final pattern."),
    }
}

fn describe_trouble(trial: &Trial) -> String {
    match (&trial.ending, trial.report.as_ref().and_then(Report::generation)) {
        (ending @ Ending::TimedOut(_), Some(digits)) if digits.len() > MOST_DIGITS => {
            format!("{ending}, near generation {}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1)
        }
        (ending @ Ending::TimedOut(_), Some(digits)) => format!("{ending}, at generation {digits}"),
        (ending, _) => tame(&ending.to_string()),
    }
}

fn knob_columns(Results { sweep, .. }: &Results) -> Vec<Column> {
    let column = |head: &str, cell: &dyn Fn(usize) -> String| {
        Column::from_iter([head.into()].into_iter().chain((0..sweep.combinations.len()).map(cell)))
    };
    if sweep.design == Design::Ablation {
        return vec![column("change", &|combination| sweep.name(Turn::timed(combination), 0))];
    }
    let of_knob = |(knob, varied): (usize, &Varied)| {
        column(&varied.knob, &|combination| {
            or_dash(sweep.combinations[combination][knob].map(|value| sweep.label(varied, value)))
        })
    };
    sweep.varied.iter().enumerate().map(of_knob).collect()
}

/// Those that have nothing in them are left out.
fn figure_columns(Results { sweep, of_combinations, .. }: &Results) -> Vec<Column> {
    let mut columns = Vec::new();
    let mut add = |head: &str, cell: &dyn Fn(&Runs) -> Option<String>| {
        let cells = Vec::from_iter(of_combinations.iter().map(cell));
        let is_wanted = cells.iter().any(Option::is_some);
        columns.extend(
            is_wanted.then(|| Column::from_iter([head.into()].into_iter().chain(cells.into_iter().map(or_dash)))),
        );
    };
    let at_least = |runs: &Runs, figure: String| if runs.is_cut_off() { format!(">{figure}") } else { figure };
    let fixed = |figure: Option<f64>, places: usize| figure.map(|figure| format!("{figure:.places$}"));
    let median = |runs: &Runs| runs.seconds().map(|[_, median, _]| median);
    let baseline = Some(&of_combinations[0]).filter(|runs| sweep.design == Design::Ablation && !runs.is_cut_off());
    let baseline = baseline.and_then(median).filter(|&seconds| seconds > 0.0);

    add("runs", &|runs| Some(runs.finished.len().to_string()));
    add("median s", &|runs| Some(at_least(runs, fixed(median(runs), 3)?)));
    add("min-max s", &|runs| {
        runs.seconds().filter(|_| !runs.is_cut_off()).map(|[least, _, most]| format!("{least:.3}-{most:.3}"))
    });
    add("slowdown", &|runs| Some(at_least(runs, format!("{:.2}x", median(runs)? / baseline?))));
    add("CPU s", &|runs| Some(at_least(runs, fixed(runs.median(Report::cpu_seconds_after_startup), 3)?)));
    add("peak RSS", &|runs| Some(ByteSize(runs.typical()?.peak_rss_bytes?).to_string()));
    add("store", &|runs| Some(ByteSize(runs.typical()?.stats.store.peak_bytes).to_string()));
    add("hit rate", &|runs| Some(percent(Some(runs.typical()?.hit_rate()?))));
    add("misses", &|runs| Some(at_least(runs, runs.typical()?.misses().to_string())));
    add("collections", &|runs| Some(at_least(runs, runs.typical()?.collections().to_string())));
    add("ns/look-up", &|runs| fixed(runs.median(Report::nanoseconds_per_lookup), 1));
    add("cache misses/look-up", &|runs| fixed(runs.median(|report| report.events_per_lookup(|it| it.cache_misses)), 3));
    for (cache, head) in ["simulated L1/look-up", "simulated LL/look-up"].into_iter().enumerate() {
        add(head, &|runs| fixed(runs.simulated?.simulated_misses_per_lookup(cache), 3));
    }
    for (cache, head) in ["simulated L1 misses", "simulated LL misses"].into_iter().enumerate() {
        let has_no_lookups = |trial: &&Trial| trial.simulated_misses_per_lookup(cache).is_none();
        add(head, &|runs| Some(runs.simulated.filter(has_no_lookups)?.profile.as_ref()?.misses[cache].to_string()));
    }
    columns
}
