//! A sweep's plots, as SVG.

use super::report::Report;
use super::sweep::{Sweep, Trial};
use super::table::Finished;
use anyhow::Result;
use plotters::prelude::*;
use std::path::Path;

const SIZE: (u32, u32) = (720, 400);
const FONT: &str = "sans-serif";
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
/// A line with more points than this has no dots on it.
const MOST_DOTS: usize = 64;

type Points = Vec<(f64, f64)>;

struct Plot<'a> {
    title: &'a str,
    axes: [&'a str; 2],
    /// The names of x = 0, 1, 2 and so on, if x is not a quantity.
    ticks: &'a [String],
    /// A name and its points.
    lines: Vec<(String, Points)>,
}

pub fn draw_plots(directory: &Path, sweep: &Sweep, trials: &[Trial]) -> Result<()> {
    let finished: Vec<_> = (0..sweep.combinations()).map(|combination| Finished::of(trials, combination)).collect();
    let name = |combination, skipped| {
        let knobs = sweep.varied.iter().zip(sweep.values(combination)).skip(skipped);
        knobs.map(|(varied, value)| format!("{}={value}", varied.knob)).collect::<Vec<_>>().join(" ")
    };
    let only = ["default".to_owned()];
    let (knob, ticks) = sweep.varied.first().map_or(("settings", &only[..]), |first| (&first.knob, &first.values));
    let against_knob = |title, label, figure: fn(&Finished) -> Option<f64>| {
        let line = |(index, runs): (usize, &[Finished])| {
            let points = runs.iter().enumerate().filter_map(|(x, runs)| Some((x as f64, figure(runs)?)));
            (name(index * ticks.len(), 1), points.collect())
        };
        Plot { title, axes: [knob, label], ticks, lines: finished.chunks(ticks.len()).enumerate().map(line).collect() }
    };
    let within_run = |title, axes, points: fn(&Report) -> Points| {
        let lines =
            finished.iter().enumerate().filter_map(|(index, runs)| Some((name(index, 0), points(runs.typical()?))));
        Plot { title, axes, ticks: &[], lines: lines.collect() }
    };
    let level = "level (squares of side 2^level)";
    let plots = [
        ("time", against_knob("Time", "median time (s)", |runs| runs.seconds().map(|[_, median, _]| median))),
        ("hit-rate", against_knob("Memo hit rate", "hit rate (%)", |runs| Some(100.0 * runs.typical()?.hit_rate()?))),
        ("nodes-per-level", within_run("Nodes in the store at the end", [level, "nodes (thousands)"], nodes_per_level)),
        ("hit-rate-per-level", within_run("Memo hit rate by level", [level, "hit rate (%)"], hit_rate_per_level)),
        ("memory", within_run("Memory over time", ["time (s)", "resident memory (MiB)"], memory_over_time)),
        ("progress", within_run("Progress over time", ["time (s)", "generation (log10)"], progress_over_time)),
    ];
    for (file, plot) in plots {
        let svg = plot.svg()?;
        lifeleap::write_atomically(directory.join(format!("{file}.svg")), |out| out.write_all(svg.as_bytes()))?;
    }
    Ok(())
}

fn nodes_per_level(report: &Report) -> Points {
    report.stats.levels.iter().map(|level| (level.level.into(), level.nodes as f64 / 1000.0)).collect()
}

fn hit_rate_per_level(report: &Report) -> Points {
    let used = report.stats.levels.iter().filter(|level| level.lookups > 0);
    used.map(|level| (level.level.into(), 100.0 * level.hits as f64 / level.lookups as f64)).collect()
}

fn memory_over_time(report: &Report) -> Points {
    let samples = report.stats.timeline.iter();
    samples
        .map(|sample| (sample.seconds, sample.resident_bytes.unwrap_or(sample.store_bytes) as f64 / f64::from(1 << 20)))
        .collect()
}

fn progress_over_time(report: &Report) -> Points {
    // A generation may be too large for a float, but its digits give its logarithm.
    let log10 = |digits: &str| Some(format!("0.{digits}").parse::<f64>().ok()?.log10().max(-1.0) + digits.len() as f64);
    report.stats.timeline.iter().filter_map(|sample| Some((sample.seconds, log10(&sample.generation)?))).collect()
}

impl Plot<'_> {
    fn svg(&self) -> Result<String> {
        let points = || self.lines.iter().flat_map(|(_, points)| points);
        let (left, right) = points().fold((f64::MAX, 0.0), |(left, right), &(x, _)| (x.min(left), x.max(right)));
        let top = points().fold(0.0, |top, &(_, y)| y.max(top));
        let across = match self.ticks.len() {
            0 if left < right => left.floor()..right,
            0 => 0.0..right + 1.0,
            count => -0.5..count as f64 - 0.5,
        };
        let mut svg = String::new();
        {
            // The legend has a column of its own, where it hides nothing.
            let legend_width = self
                .lines
                .iter()
                .map(|(name, _)| name.len() as u32 * 7)
                .max()
                .filter(|&text| text > 0)
                .map_or(0, |text| text + 40);
            let area = SVGBackend::with_string(
                &mut svg,
                (SIZE.0 + legend_width, SIZE.1.max(60 + 20 * self.lines.len() as u32)),
            )
            .into_drawing_area();
            area.fill(&WHITE)?;
            let (graph, legend) = area.split_horizontally(SIZE.0);
            let mut chart = ChartBuilder::on(&graph)
                .caption(self.title, (FONT, 22))
                .margin(14)
                .x_label_area_size(48)
                .y_label_area_size(68)
                .build_cartesian_2d(across, 0.0..if top > 0.0 { 1.08 * top } else { 1.0 })?;
            let tick = |&x: &f64| match self.ticks {
                [] => format!("{}", (x * 1e6).round() / 1e6),
                names => names.get(x as usize).filter(|_| x >= 0.0 && x.fract() == 0.0).cloned().unwrap_or_default(),
            };
            let mut mesh = chart.configure_mesh();
            mesh.x_desc(self.axes[0]).y_desc(self.axes[1]).label_style((FONT, 16)).max_light_lines(0);
            mesh.x_labels(if self.ticks.is_empty() { 10 } else { self.ticks.len() + 1 })
                .x_label_formatter(&tick)
                .draw()?;
            for (((name, points), colour), y) in
                self.lines.iter().zip(COLOURS.into_iter().cycle()).zip((50..).step_by(20))
            {
                let line = LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2));
                chart.draw_series(line.point_size(if points.len() <= MOST_DOTS { 3 } else { 0 }))?;
                if !name.is_empty() {
                    legend.draw(&PathElement::new([(0, y + 6), (18, y + 6)], colour.stroke_width(2)))?;
                    legend.draw(&Text::new(&**name, (24, y), (FONT, 15)))?;
                }
            }
            area.present()?;
        }
        Ok(svg)
    }
}
