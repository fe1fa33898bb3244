//! A sweep's plots. Some go `across` its combinations, some show what happened `within` a run, and some its `reuse`.

mod across;
mod reuse;
mod within;

use super::axis::Axis;
use super::chart::{Chart, Series};
use super::results::Results;
use crate::text::tame;
use anyhow::Result;
use std::path::Path;

/// A title names at most so many patterns.
const MOST_NAMED: usize = 3;

/// The name of a file, and its chart.
type Plot = (String, Chart);

/// A plot that would be empty is not drawn.
pub fn draw_plots(directory: &Path, results: &Results) -> Result<()> {
    let plots = [across::plots(results), within::plots(results), reuse::plots(results)];
    for (file, chart) in plots.into_iter().flatten().filter(|(_, chart)| !chart.is_empty()) {
        let svg = chart.svg()?;
        lifeleap::write_atomically(directory.join(format!("{file}.svg")), |out| out.write_all(svg.as_bytes()))?;
    }
    Ok(())
}

/// Its title names the job, and under that stand the other settings and the machine.
fn plot(Results { sweep, .. }: &Results, file: &str, subject: &str, axes: [Axis; 2], series: Vec<Series>) -> Plot {
    let mut title = match &sweep.inputs[..] {
        many if many.len() > MOST_NAMED => format!("{subject}: {} patterns", many.len()),
        few => format!("{subject}: {}", Vec::from_iter(few.iter().map(|input| &*input.name)).join(", ")),
    };
    let mut notes = Vec::new();
    for (name, value) in
        sweep.settings.iter().filter(|(name, _)| sweep.varied.iter().all(|varied| varied.knob != *name))
    {
        match (&**name, value.as_ref().map(|value| value.to_string_lossy())) {
            ("steps", Some(steps)) => title += &format!(", {steps} steps"),
            ("rules", _) => {}
            (_, Some(value)) => notes.push(format!("{name}={value}")),
            (_, None) => notes.push(name.clone()),
        }
    }
    notes.extend(sweep.machine.name.as_ref().map(|name| format!("{name}, {} cores", sweep.machine.cores)));
    (file.into(), Chart { title: tame(&title), subtitle: tame(&notes.join("; ")), axes, series, marks: Vec::new() })
}
