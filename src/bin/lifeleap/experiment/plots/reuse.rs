//! Plots of the runs that recorded their look-ups: the distances between uses of a RESULT, and the forecast of misses.

use super::plot::{Plot, plot, point};
use crate::experiment::chart::{Axis, Point, Scale, Series, SeriesStyle};
use crate::experiment::report::Report;
use crate::experiment::results::Results;
use lifeleap::stats::{Forecast, Reuse};

/// The shades of the plot of distances: the least share of its level's look-ups that a bin must have, in per cent, and
/// the darkness that it then gets.
const SHADES: [(f64, f64); 6] = [(30.0, 1.0), (10.0, 0.75), (3.0, 0.52), (1.0, 0.33), (0.1, 0.18), (0.0, 0.07)];

pub(super) fn plots(results: &Results) -> Vec<Plot> {
    let (mut series, mut plots) = (Vec::new(), Vec::new());
    let recorded =
        results.groups.iter().filter_map(|group| Some((group.forecast?.planned, group.forecast?.finished()?)));
    for (number, (planned, report)) in recorded.enumerate() {
        let name = results.plan.name(planned, 0);
        let named = |what: &str| format!("{name} {what}").trim().to_owned();
        // The two parts of the curve share the lowest point that was replayed in full.
        let curve = &report.stats.miss_curve;
        let replayed = curve.iter().position(|point| !point.extrapolated).unwrap_or(0);
        let points = |part: &[Forecast]| part.iter().map(|it| [it.bytes as f64, it.misses as f64].into()).collect();
        let extrapolated = if replayed > 0 { &curve[..=replayed] } else { &[] };
        let is_explained =
            series.iter().any(|series: &Series| series.style == SeriesStyle::Dots && !series.points.is_empty());
        series.extend([
            Series { name: named("forecast"), style: SeriesStyle::Dashes, number, points: points(&curve[replayed..]) },
            Series {
                name: if is_explained { "" } else { "extrapolated" }.into(),
                style: SeriesStyle::Dots,
                number,
                points: points(extrapolated),
            },
            Series {
                name: named("measured"),
                style: SeriesStyle::Markers,
                number,
                points: measured(results, planned.combination),
            },
        ]);
        let file = if number == 0 { "reuse".into() } else { format!("reuse-{}", number + 1) };
        plots.push(distances(results, &file, &name, report));
    }
    let axes = [Axis::new("max-memory", Scale::Bytes), Axis::new("RESULTs computed", Scale::Auto)];
    plots.push(plot(results, "forecast", "Misses, and their forecast from one run", axes, series));
    plots
}

/// Returns the measured misses against the cap, in all the combinations that share the forecast of combination `first`.
fn measured(Results { plan, groups, .. }: &Results, first: usize) -> Vec<Point> {
    let served = groups.iter().enumerate().filter(|&(combination, _)| plan.share_a_forecast(first, combination));
    let points = served.filter_map(|(combination, group)| {
        let cap = plan.cap(combination).unwrap_or(group.typical()?.stats.store.peak_bytes);
        Some(point(cap as f64, group.spread(|report| Some(report.misses() as f64))?, group))
    });
    points.filter(|point| point.at[1] > 0.0).collect()
}

/// Returns a heat map of the distances in `report`, with a row for each level and a column for each bin.
fn distances(results: &Results, file: &str, name: &str, report: &Report) -> Plot {
    let levels = &report.stats.reuse;
    let shade = |&(least, darkness): &(f64, f64)| {
        let name = if least > 0.0 { format!("{least}% of the level, or more") } else { "less".into() };
        Series { name, style: SeriesStyle::Squares(darkness), number: 0, points: Vec::new() }
    };
    let mut series = Vec::from_iter(SHADES.iter().map(shade));
    let bins = levels.iter().map(|level| level.distances.len()).max().unwrap_or(0);
    for (row, Reuse { first_uses, distances, .. }) in levels.iter().enumerate() {
        let all = (first_uses + distances.iter().sum::<u64>()) as f64;
        for (bin, &count) in
            distances.iter().enumerate().chain([(bins + 1, first_uses)]).filter(|(_, count)| **count > 0)
        {
            let darkest = SHADES.iter().position(|&(least, _)| 100.0 * count as f64 / all >= least);
            series[darkest.unwrap_or(0)].points.push([bin as f64, row as f64].into());
        }
    }
    let start = |bin: usize| match bin.checked_sub(1) {
        None => "0".into(),
        Some(power) => format!("{}{}", 1 << (power % 10), ["", "Ki", "Mi", "Gi"][power / 10]),
    };
    let columns = (0..bins).map(start).chain([String::new(), "first".into()]).collect();
    let axes = [
        Axis::new("other RESULTs used since the last use", Scale::Categories(columns)),
        Axis::new("level", Scale::Categories(levels.iter().map(|level| level.level.to_string()).collect())),
    ];
    let (file, mut chart) = plot(results, file, "Distances between uses", axes, series);
    chart.subtitle = format!("{name}; {}", chart.subtitle).trim_start_matches("; ").into();
    (file, chart)
}
