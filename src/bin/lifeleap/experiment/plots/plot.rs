use crate::experiment::chart::{Axis, Chart, Point, Series};
use crate::experiment::results::{Results, RunGroup};
use crate::text::escape_controls;

/// A title names at most so many patterns.
const MOST_NAMED: usize = 3;

/// The name of a file, and its chart.
pub type Plot = (String, Chart);

/// Its title names the job, and under that stand the other settings and the machine.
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
    (
        file.into(),
        Chart {
            title: escape_controls(&title),
            subtitle: escape_controls(&remarks.join("; ")),
            axes,
            series,
            reference_lines: Vec::new(),
        },
    )
}

pub fn point(x: f64, [least, median, most]: [f64; 3], group: &RunGroup) -> Point {
    Point { at: [x, median], range: [least, most], is_cut_off: group.is_cut_off() }
}
