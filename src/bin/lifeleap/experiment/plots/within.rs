//! Plots of what happened within a run, with a line for the typical run of each combination.

use super::plot::{Plot, plot};
use crate::experiment::chart::{Axis, Point, Scale, Series, SeriesStyle};
use crate::experiment::plan::PlannedRun;
use crate::experiment::report::Report;
use crate::experiment::results::{Results, RunGroup};
use lifeleap::stats::{LevelCounts, Sample};

const MEBIBYTE: f64 = (1 << 20) as f64;
/// The most garbage collections that are marked for one run. Any more would run together.
const MOST_STROKES: usize = 600;

pub(super) fn plots(results: &Results) -> Vec<Plot> {
    let by_level = |file, subject, up: Axis, figure: fn(&LevelCounts) -> Option<f64>| {
        let points = |report: &Report| {
            report.stats.levels.iter().filter_map(|level| Some([level.level.into(), figure(level)?].into())).collect()
        };
        let series = lines(results, points);
        let levels = Scale::Whole(|level| level.to_string());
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
    let generations = Axis::new("generation", Scale::Whole(|power| format!("10^{power}")));
    let nodes = |level: &LevelCounts| (level.nodes > 0).then_some(level.nodes as f64);
    let hit_rate = |level: &LevelCounts| (level.lookups > 0).then(|| 100.0 * level.hits as f64 / level.lookups as f64);
    vec![
        by_level("nodes-per-level", "Nodes in the store at the end", Axis::new("nodes", Scale::Auto), nodes),
        by_level("hit-rate-per-level", "Memo hit rate by level", Axis::new("hit rate (%)", Scale::Linear), hit_rate),
        plot(results, "memory", "The store over time", [time(), Axis::new("store (MiB)", Scale::Linear)], memory),
        plot(results, "progress", "Progress over time", [time(), generations], progress),
    ]
}

/// Returns a line for each combination, through the `points` of its typical run. If the run was cut off, so is the
/// line's last point.
fn lines(results: &Results, points: impl Fn(&Report) -> Vec<Point>) -> Vec<Series> {
    let line = |(number, group): (usize, &RunGroup)| {
        let mut points = points(group.typical()?);
        points.last_mut().into_iter().for_each(|last| last.is_cut_off = group.is_cut_off());
        Some(Series { name: results.plan.name(PlannedRun::timed(number), 0), style: SeriesStyle::Line, number, points })
    };
    results.groups.iter().enumerate().filter_map(line).collect()
}

/// Returns for each combination a dotted line at its cap, and a stroke on that line for each garbage collection. With
/// no cap, the strokes are at the store's peak.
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

/// Returns the logarithm of a generation from its decimal `digits`, since it may be too large for a float. Generation 0
/// is taken as 1.
fn log10(digits: &str) -> Option<f64> {
    Some(format!("0.{digits}").parse::<f64>().ok()?.log10().max(-1.0) + digits.len() as f64)
}
