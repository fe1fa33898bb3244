//! What all the plots share: their titles, and how a group of runs becomes a point.

use crate::experiment::chart::{Axis, Chart, Point, Series};
use crate::experiment::results::{Results, RunGroup};
use crate::text::escape_controls;

/// A title names at most this many patterns. Any more are only counted.
const MOST_NAMED: usize = 3;

/// A file's name without its extension, and the chart to draw in it.
pub type Plot = (String, Chart);

/// Returns a plot of `series`. Its title is the `subject` and the sweep's job, and its subtitle has the other fixed
/// options and the machine.
pub fn plot(Results { plan, .. }: &Results, file: &str, subject: &str, axes: [Axis; 2], series: Vec<Series>) -> Plot {
    let mut title = match &plan.inputs[..] {
        many if many.len() > MOST_NAMED => format!("{subject}: {} patterns", many.len()),
        few => format!("{subject}: {}", Vec::from_iter(few.iter().map(|input| &*input.name)).join(", ")),
    };
    let mut remarks = Vec::new();
    for (name, value) in
        plan.fixed_options.iter().filter(|(name, _)| plan.varied.iter().all(|varied| varied.knob != *name))
    {
        match (&**name, value.as_ref().map(|value| value.to_string_lossy())) {
            ("steps", Some(steps)) => title += &format!(", {steps} steps"),
            ("rules", _) => {}
            (_, Some(value)) => remarks.push(format!("{name}={value}")),
            (_, None) => remarks.push(name.clone()),
        }
    }
    remarks.extend(plan.machine.name.as_ref().map(|name| format!("{name}, {} cores", plan.machine.cores)));
    let (title, subtitle) = (escape_controls(&title), escape_controls(&remarks.join("; ")));
    (file.into(), Chart { title, subtitle, axes, series, reference_lines: Vec::new() })
}

/// Returns the point at `x` for the least, the median and the greatest value of a figure in `group`.
pub fn point(x: f64, [least, median, most]: [f64; 3], group: &RunGroup) -> Point {
    Point { at: [x, median], range: [least, most], is_cut_off: group.is_cut_off() }
}
