//! The table that a sweep prints: a line for each combination, and then a few sentences on the whole.

use super::columns::aligned;
use super::measured_run::{MeasuredRun, Status, simulated_caches};
use super::plan::{PlannedRun, SweepKind, VariedKnob};
use super::report::Report;
use super::results::{Results, RunGroup};
use super::summary::{or_dash, percent};
use crate::text::escape_controls;
use bytesize::ByteSize;
use std::io::{self, Write};

/// A generation with more digits than this is rounded.
const MOST_DIGITS: usize = 15;

/// A column's head, followed by its cell for each combination.
type Column = Vec<String>;

pub fn write_table(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let columns = [knob_columns(results), figure_columns(results)].concat();
    let remarks = results.groups.iter().map(|group| group.unfinished.map(describe_status));
    let line = |(index, remark): (usize, Option<String>)| {
        String::from_iter(columns.iter().map(|column| format!("{}\t", column[index])).chain(remark))
    };
    write!(out, "{}", aligned([None].into_iter().chain(remarks).enumerate().map(line)))?;
    for run in results.groups.iter().filter_map(|group| group.forecast) {
        let name = Some(results.plan.name(run.planned, 0)).filter(|name| !name.is_empty()).map(|name| name + ": ");
        let sentence =
            run.finished().map_or_else(|| format!("The forecast {}", describe_status(run)), Report::forecast_sentence);
        writeln!(out, "{}{sentence}", name.unwrap_or_default())?;
    }
    if let Some([l1, ll]) = simulated_caches(results.runs) {
        writeln!(out, "The simulated caches, as bytes, ways and line: L1 {l1}; LL {ll}.")?;
    }
    let has_one_job = !results.plan.varied.iter().any(VariedKnob::changes_the_result);
    match results.finished_count() {
        0 => writeln!(out, "No run finished."),
        _ if !results.all_agree() => writeln!(out, "THE FINAL PATTERNS DIFFER."),
        count if has_one_job => writeln!(out, "All {count} finished runs gave the same final pattern."),
        count => writeln!(out, "Of the {count} finished runs, those of each job gave the same final pattern."),
    }
}

/// Says how an unfinished `run` ended, and how far it got if it timed out.
fn describe_status(run: &MeasuredRun) -> String {
    match (&run.status, run.report.as_ref().and_then(Report::generation)) {
        (status @ Status::TimedOut(_), Some(digits)) if digits.len() > MOST_DIGITS => {
            format!("{status}, near generation {}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1)
        }
        (status @ Status::TimedOut(_), Some(digits)) => format!("{status}, at generation {digits}"),
        (status, _) => escape_controls(&status.to_string()),
    }
}

/// Returns the columns that say which combination a line is about.
fn knob_columns(Results { plan, .. }: &Results) -> Vec<Column> {
    let column = |head: &str, cell: &dyn Fn(usize) -> String| {
        Column::from_iter([head.into()].into_iter().chain((0..plan.combinations.len()).map(cell)))
    };
    if plan.kind == SweepKind::Ablation {
        return vec![column("change", &|combination| plan.name(PlannedRun::timed(combination), 0))];
    }
    let of_knob = |(knob, varied): (usize, &VariedKnob)| {
        column(&varied.knob, &|combination| {
            or_dash(plan.combinations[combination][knob].map(|value| plan.label(varied, value)))
        })
    };
    plan.varied.iter().enumerate().map(of_knob).collect()
}

/// Returns the columns of measurements, without those that would be empty. A figure from a run that was cut off is only
/// a lower bound, and has `>` in front.
fn figure_columns(Results { plan, groups, .. }: &Results) -> Vec<Column> {
    let mut columns = Vec::new();
    let mut add = |head: &str, cell: &dyn Fn(&RunGroup) -> Option<String>| {
        let cells = Vec::from_iter(groups.iter().map(cell));
        let is_wanted = cells.iter().any(Option::is_some);
        columns.extend(
            is_wanted.then(|| Column::from_iter([head.into()].into_iter().chain(cells.into_iter().map(or_dash)))),
        );
    };
    let at_least = |group: &RunGroup, figure: String| if group.is_cut_off() { format!(">{figure}") } else { figure };
    let fixed = |figure: Option<f64>, places: usize| figure.map(|figure| format!("{figure:.places$}"));
    let median = |group: &RunGroup| group.seconds().map(|[_, median, _]| median);
    let baseline = Some(&groups[0]).filter(|group| plan.kind == SweepKind::Ablation && !group.is_cut_off());
    let baseline = baseline.and_then(median).filter(|&seconds| seconds > 0.0);

    add("runs", &|group| Some(group.finished.len().to_string()));
    add("median s", &|group| Some(at_least(group, fixed(median(group), 3)?)));
    add("min-max s", &|group| {
        group.seconds().filter(|_| !group.is_cut_off()).map(|[least, _, most]| format!("{least:.3}-{most:.3}"))
    });
    add("slowdown", &|group| Some(at_least(group, format!("{:.2}x", median(group)? / baseline?))));
    add("CPU s", &|group| Some(at_least(group, fixed(group.median(Report::cpu_seconds_after_startup), 3)?)));
    add("peak RSS", &|group| Some(ByteSize(group.typical()?.peak_rss_bytes?).to_string()));
    add("store", &|group| Some(ByteSize(group.typical()?.stats.store.peak_bytes).to_string()));
    add("hit rate", &|group| Some(percent(Some(group.typical()?.hit_rate()?))));
    add("misses", &|group| Some(at_least(group, group.typical()?.misses().to_string())));
    add("collections", &|group| Some(at_least(group, group.typical()?.collections().to_string())));
    add("ns/look-up", &|group| fixed(group.median(Report::nanoseconds_per_lookup), 1));
    add("cache misses/look-up", &|group| {
        fixed(group.median(|report| report.events_per_lookup(|it| it.cache_misses)), 3)
    });
    for (cache, head) in ["simulated L1/look-up", "simulated LL/look-up"].into_iter().enumerate() {
        add(head, &|group| fixed(group.simulated?.simulated_misses_per_lookup(cache), 3));
    }
    for (cache, head) in ["simulated L1 misses", "simulated LL misses"].into_iter().enumerate() {
        let has_no_lookups = |run: &&MeasuredRun| run.simulated_misses_per_lookup(cache).is_none();
        add(head, &|group| Some(group.simulated.filter(has_no_lookups)?.profile.as_ref()?.misses[cache].to_string()));
    }
    columns
}
