//! Plots with a line for the typical run of each combination.

use super::plot::{Plot, plot};
use crate::experiment::chart::{Axis, Point, Scale, Series, SeriesStyle, even_ticks};
use crate::experiment::plan::PlannedRun;
use crate::experiment::report::Report;
use crate::experiment::results::{Results, RunGroup};
use lifeleap::stats::{LevelCounts, Sample};

const MEBIBYTE: f64 = (1 << 20) as f64;
/// Any more would be a smear.
const MOST_STROKES: usize = 600;

pub(super) fn plots(results: &Results) -> Vec<Plot> {
    let by_level = |file, subject, up: Axis, figure: fn(&LevelCounts) -> Option<f64>| {
        let points = |report: &Report| {
            report.stats.levels.iter().filter_map(|level| Some([level.level.into(), figure(level)?].into())).collect()
        };
        let series = lines(results, points);
        let levels = whole_numbers(&series, 0, |level| level.to_string());
        plot(results, file, subject, [Axis::new("level (5 is a leaf)", levels), up], series)
    };
    let over_time = |figure: fn(&Sample) -> Option<f64>| {
        let points = |report: &Report| {
            report.stats.timeline.iter().filter_map(|sample| Some([sample.seconds, figure(sample)?].into())).collect()
        };
        lines(results, points)
    };
    let time = || Axis::new("time (s)", Scale::Linear);
    let mut memory = over_time(|sample| Some(sample.store_bytes as f64 / MEBIBYTE));
    memory.extend(caps_and_collections(results));
    let progress = over_time(|sample| log10(&sample.generation));
    let generations = Axis::new("generation", whole_numbers(&progress, 1, |power| format!("10^{power}")));
    let nodes = |level: &LevelCounts| (level.nodes > 0).then_some(level.nodes as f64);
    let hit_rate = |level: &LevelCounts| (level.lookups > 0).then(|| 100.0 * level.hits as f64 / level.lookups as f64);
    vec![
        by_level("nodes-per-level", "Nodes in the store at the end", Axis::new("nodes", Scale::Auto), nodes),
        by_level("hit-rate-per-level", "Memo hit rate by level", Axis::new("hit rate (%)", Scale::Linear), hit_rate),
        plot(results, "memory", "The store over time", [time(), Axis::new("store (MiB)", Scale::Linear)], memory),
        plot(results, "progress", "Progress over time", [time(), generations], progress),
    ]
}

/// Each has the number of its combination. That of a run which was cut off ends in a point that says so.
fn lines(results: &Results, points: impl Fn(&Report) -> Vec<Point>) -> Vec<Series> {
    let line = |(number, group): (usize, &RunGroup)| {
        let mut points = points(group.typical()?);
        points.last_mut().into_iter().for_each(|last| last.is_cut_off = group.is_cut_off());
        Some(Series { name: results.plan.name(PlannedRun::timed(number), 0), style: SeriesStyle::Line, number, points })
    };
    results.groups.iter().enumerate().filter_map(line).collect()
}

/// For each run with a cap, a line there. Its collections are strokes on that.
fn caps_and_collections(results: &Results) -> Vec<Series> {
    let mut all = Vec::<Series>::new();
    for (number, group) in results.groups.iter().enumerate() {
        let (Some(report), cap) = (group.typical(), results.plan.cap(number)) else { continue };
        let (stats, height) = (&report.stats, cap.unwrap_or(report.stats.store.peak_bytes) as f64 / MEBIBYTE);
        let ends = cap.and(stats.timeline.last()).into_iter().flat_map(|last| [0.0, last.seconds]).collect();
        let starts = stats.collections.iter().step_by(stats.collections.len().div_ceil(MOST_STROKES).max(1));
        let starts = Vec::from_iter(starts.map(|collection| collection.at_seconds));
        for (name, style, times) in
            [("its cap", SeriesStyle::Dots, ends), ("a collection", SeriesStyle::Strokes, starts)]
        {
            let is_first = all.iter().all(|series| series.style != style || series.points.is_empty());
            let points = times.into_iter().map(|time| [time, height].into()).collect();
            all.push(Series { name: if is_first { name.into() } else { String::new() }, style, number, points });
        }
    }
    all
}

/// For one of the coordinates of some series.
fn whole_numbers(series: &[Series], axis: usize, label: fn(f64) -> String) -> Scale {
    let values = || series.iter().flat_map(|series| &series.points).map(|point| point.at[axis]);
    let [least, most] = [values().reduce(f64::min), values().reduce(f64::max)].map(Option::unwrap_or_default);
    let step = even_ticks((most - least).max(1.0))[1].0.max(1.0);
    let ticks = ((least / step).floor() as i64..=(most / step) as i64).map(|count| count as f64 * step);
    Scale::Labelled(ticks.map(|value| (value, label(value))).collect())
}

/// A generation may be too large for a float, but its digits give its logarithm. Generation 0 is drawn as 1.
fn log10(digits: &str) -> Option<f64> {
    Some(format!("0.{digits}").parse::<f64>().ok()?.log10().max(-1.0) + digits.len() as f64)
}
