//! Plots that compare a sweep's combinations, with a point for each.
//!
//! The first varied knob is the x axis, and there is a series for each setting of all the other knobs. If the first
//! knob is not numeric, or the sweep is an ablation, the points are drawn as bars.

use super::plot::{Plot, plot, point};
use crate::experiment::chart::{Axis, Chart, Point, Scale, Series, SeriesStyle};
use crate::experiment::measured_run::simulated_caches;
use crate::experiment::plan::{PlannedRun, SweepKind, SweepPlan, VariedKnob};
use crate::experiment::report::{Hardware, Report};
use crate::experiment::results::{Results, RunGroup};
use bytesize::ByteSize;

/// A knob whose values differ by 2 to this power gets a logarithmic axis, unless they are evenly spaced.
const WIDE_RANGE_LOG2: f64 = 3.0;

/// Picks one of the hardware counters.
type Counter = fn(&Hardware) -> Option<u64>;
/// Returns the least, the median and the greatest value of a measurement in a group of runs.
type Figure<'a> = &'a dyn Fn(&RunGroup) -> Option<[f64; 3]>;

pub(super) fn plots(results: &Results) -> Vec<Plot> {
    let (knob, places) = knob_axis(results.plan);
    let against_knob = |file, subject, title, scale, figure: Figure| {
        let mut series = all_series(results, "", |place, _| Some(places[place]), figure);
        let count = series.len();
        if matches!(knob.scale, Scale::Categories(_)) {
            series.iter_mut().for_each(|series| series.style = SeriesStyle::Bars(count));
        }
        plot(results, file, subject, [knob.clone(), Axis::new(title, scale)], series)
    };
    let hit_rate = |group: &RunGroup| group.spread(|report| Some(100.0 * report.hit_rate()?));
    let misses = |group: &RunGroup| group.spread(|report| Some(report.misses() as f64).filter(|&misses| misses > 0.0));
    let mut plots = vec![
        against_knob("time", "Time", "median time (s)", Scale::Auto, &|group| group.seconds()),
        against_knob("misses", "Misses", "RESULTs computed", Scale::Auto, &misses),
        against_knob("hit-rate", "Memo hit rate", "hit rate (%)", Scale::Linear, &hit_rate),
    ];
    if results.plan.kind == SweepKind::AllCombinations {
        plots.extend(speed_up(results, &knob, &places));
        plots.extend(costs(results, &knob));
    }
    plots
}

/// Returns the x axis, and the place on it of each of the first knob's values. The values may be too large for a float,
/// so on a logarithmic axis the places are their logarithms.
fn knob_axis(plan: &SweepPlan) -> (Axis, Vec<f64>) {
    let categories = |title, names: Vec<String>| {
        let places = (0..names.len()).map(|place| place as f64).collect();
        (Axis::new(title, Scale::Categories(names)), places)
    };
    let Some(first) = plan.varied.first().filter(|_| plan.kind == SweepKind::AllCombinations) else {
        return categories(
            "",
            (0..plan.combinations.len()).map(|index| plan.name(PlannedRun::timed(index), 0)).collect(),
        );
    };
    let labels = (0..first.values.len()).map(|value| plan.label(first, value));
    let Some(logarithms) = first.values.iter().map(|value| value.log2).collect::<Option<Vec<_>>>() else {
        return categories(&first.knob, labels.collect());
    };
    let finite = || logarithms.iter().copied().filter(|log2| log2.is_finite());
    let [least, most] = [finite().fold(f64::MAX, f64::min), finite().fold(f64::MIN, f64::max)];
    let is_even = |step: f64| {
        logarithms.windows(2).all(|pair| (pair[1].exp2() - pair[0].exp2() - step).abs() < 1e-6 * step.abs())
    };
    let is_even = logarithms.len() > 2 && is_even(logarithms[1].exp2() - logarithms[0].exp2());
    let is_logarithmic = first.is_cap() || most - least >= WIDE_RANGE_LOG2 && !is_even || most.exp2().is_infinite();
    // A logarithmic axis has no place for 0, which is put a little before the other values.
    let place = |&log2: &f64| if is_logarithmic { log2.max(least - (most - least) / 6.0) } else { log2.exp2() };
    let places = Vec::from_iter(logarithms.iter().map(place));
    let mut ticks = Vec::from_iter(places.iter().copied().zip(labels));
    ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
    (Axis::new(&first.knob, Scale::Labelled(ticks)), places)
}

/// Returns the groups of runs of each series, after the index of the series' first combination.
fn series_groups<'a>(results: &'a Results) -> impl Iterator<Item = (usize, &'a [RunGroup<'a>])> {
    let first = results.plan.varied.first().filter(|_| results.plan.kind == SweepKind::AllCombinations);
    let length = first.map_or(results.groups.len(), |first| first.values.len());
    (0..).step_by(length).zip(results.groups.chunks(length))
}

/// Returns the series that show `figure`, with names that start with `prefix`. `x` places a point, and is given the
/// index of the first knob's value.
fn all_series(
    results: &Results,
    prefix: &str,
    x: impl Fn(usize, &RunGroup) -> Option<f64>,
    figure: Figure,
) -> Vec<Series> {
    let series = |(number, (first, groups)): (usize, (usize, &[RunGroup]))| {
        let points =
            groups.iter().enumerate().filter_map(|(place, group)| Some(point(x(place, group)?, figure(group)?, group)));
        let is_named = results.plan.kind == SweepKind::AllCombinations;
        let name = if is_named { results.plan.name(PlannedRun::timed(first), 1) } else { String::new() };
        let mut points = Vec::from_iter(points);
        points.sort_by(|a, b| a.at[0].total_cmp(&b.at[0]));
        Series { name: format!("{prefix} {name}").trim().into(), style: SeriesStyle::Line, number, points }
    };
    series_groups(results).enumerate().map(series).collect()
}

/// Returns the plot of how many times faster each run is than that with the fewest threads, if `threads` is the first
/// knob.
fn speed_up(results: &Results, knob: &Axis, places: &[f64]) -> Option<Plot> {
    let VariedKnob { values, .. } = results.plan.varied.first().filter(|first| first.knob == "threads")?;
    let threads = Vec::from_iter(values.iter().filter_map(|value| Some(value.log2?.exp2())));
    let fewest = (0..threads.len()).min_by(|&a, &b| threads[a].total_cmp(&threads[b]))?;
    let mut series = all_series(results, "", |place, _| Some(places[place]), &|group| {
        group.seconds().filter(|seconds| seconds[0] > 0.0)
    });
    for Series { points, .. } in &mut series {
        let first =
            points.first().filter(|first| first.at[0] == places[fewest] && !first.is_cut_off).map(|first| first.at[1]);
        let faster = |point: &Point| {
            let ([x, median], [least, most]) = (point.at, point.range);
            Some(Point { at: [x, first? / median], range: [first? / most, first? / least], ..*point })
        };
        *points = points.iter().filter_map(faster).collect();
    }
    series.iter().find(|series| !series.points.is_empty())?;
    let cores = results.plan.machine.cores as f64;
    let mut ideal = Vec::from_iter(
        places.iter().zip(&threads).map(|(&x, count)| [x, count.min(cores) / threads[fewest].min(cores)]),
    );
    ideal.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let points = ideal.into_iter().map(Point::from).collect();
    series.push(Series { name: "every core in full".into(), style: SeriesStyle::Dots, number: series.len(), points });
    Some(plot(results, "speed-up", "Speed-up", [knob.clone(), Axis::new("times as fast", Scale::Linear)], series))
}

/// Returns the plots of the time and the cache misses of a look-up, against the size of the store.
fn costs(results: &Results, knob: &Axis) -> [Plot; 2] {
    let store = |_, group: &RunGroup| Some(group.typical()?.stats.store.peak_bytes as f64);
    // Categories have no order, so each is a series of one point, and no line joins them.
    let alone = |prefix: &str, figure: Figure, (number, group): (usize, &RunGroup)| Series {
        name: format!("{prefix} {}", results.plan.name(PlannedRun::timed(number), 0)).trim().into(),
        style: SeriesStyle::Markers,
        number,
        points: Vec::from_iter(store(0, group).zip(figure(group)).map(|(x, figures)| point(x, figures, group))),
    };
    let series = |prefix: &str, figure: Figure| match knob.scale {
        Scale::Categories(_) => (0..).zip(&results.groups).map(|group| alone(prefix, figure, group)).collect(),
        _ => all_series(results, prefix, store, figure),
    };
    let against_store = |file, subject, title, series, reference_lines: Vec<_>| {
        let axes = [Axis::new("the store at its peak", Scale::Bytes), Axis::new(title, Scale::Linear)];
        let (file, chart) = plot(results, file, subject, axes, series);
        (file, Chart { reference_lines, ..chart })
    };
    let time = series("", &|group| group.spread(Report::nanoseconds_per_lookup));
    let counters: [(_, Counter); 3] =
        [("L1 data", |it| it.l1_data_misses), ("last level", |it| it.cache_misses), ("TLB", |it| it.tlb_misses)];
    let mut misses = Vec::new();
    for (name, counter) in counters {
        misses.extend(series(name, &|group| group.spread(|report| report.events_per_lookup(counter))));
    }
    let simulated = simulated_caches(results.runs);
    for (index, (name, cache)) in ["L1", "LL"].into_iter().zip(simulated.into_iter().flatten()).enumerate() {
        let figure = |group: &RunGroup| group.simulated?.simulated_misses_per_lookup(index).map(|misses| [misses; 3]);
        misses.extend(series(&format!("simulated {name} of {}", ByteSize(cache.bytes)), &figure));
    }
    misses.retain(|series| !series.points.is_empty());
    (0..).zip(&mut misses).for_each(|(number, series)| series.number = number);
    let caches = results.plan.machine.caches.iter().filter(|cache| cache.level > 1);
    let real = Vec::from_iter(caches.map(|cache| (cache.bytes as f64, format!("L{}", cache.level))));
    let modelled = simulated.map_or(real.clone(), |[_, last]| vec![(last.bytes as f64, "simulated LL".into())]);
    [
        against_store("cost", "Time for each look-up", "nanoseconds", time, real),
        against_store("cache-misses", "Cache misses for each look-up", "misses", misses, modelled),
    ]
}
