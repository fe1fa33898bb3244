//! Fits an axis to its values, and chooses the values that get labels.
//!
//! A chart's scales are known only at run time, but each of plotters' scales is a type of its own. So [`FittedAxis`]
//! stands for them all. Plotters chooses the ticks of linear axes. Those of logarithmic axes are chosen here, since
//! plotters labels only whole powers, and a short axis may have none.

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::{RangedCoordf64, RangedCoordi64};
use plotters::prelude::{IntoLogRange, LogCoord, Ranged};
use std::ops::Range;

/// An axis is longer than the range of its values by this share, at each end that is not zero.
const MARGIN: f64 = 0.05;
/// Under [`Scale::Auto`], values that differ by this factor get a logarithmic axis.
const WIDE_RANGE: f64 = 10.0;
/// The most ticks that plotters may choose for a linear axis.
const MOST_TICKS: usize = 8;

/// A value on an axis, and its label.
pub type Tick = (f64, String);

/// How values are spaced and labelled along an axis.
#[derive(Clone)]
pub enum Scale {
    /// Linear, from zero.
    Linear,
    /// Logarithmic if the values differ widely and none is zero, and otherwise linear from zero.
    Auto,
    /// Logarithmic, with labels such as "4 MiB".
    Bytes,
    /// Linear, with ticks at whole numbers, which this function labels.
    Whole(fn(i64) -> String),
    /// Linear, with these ticks.
    Labelled(Vec<Tick>),
    /// These names, at 0, 1, 2 and so on.
    Categories(Vec<String>),
}

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    pub scale: Scale,
}

/// An axis whose range and ticks have been chosen, in the form that plotters draws.
pub struct FittedAxis {
    /// The ticks, in rising order.
    pub ticks: Vec<Tick>,
    /// Whether the values run from the top down, or from right to left.
    pub is_reversed: bool,
    is_logarithmic: bool,
    range: Range<f64>,
}

impl Axis {
    pub fn new(title: &str, scale: Scale) -> Self {
        Self { title: title.into(), scale }
    }

    /// Returns this axis with a range that holds all the `values`.
    pub fn fit(&self, values: &[f64]) -> FittedAxis {
        let [least, most] = extremes(values.iter().copied().filter(|&value| value > 0.0)).unwrap_or([1.0; 2]);
        let linear = |ticks, range| FittedAxis { ticks, is_reversed: false, is_logarithmic: false, range };
        let logarithmic = |ticks: fn([f64; 2]) -> Vec<Tick>| {
            let [start, end] = padded([least, most].map(f64::log2)).map(f64::exp2);
            FittedAxis { is_logarithmic: true, ..linear(ticks([start, end]), start..end) }
        };
        let labelled = |ticks: Vec<Tick>| {
            let all = ticks.iter().map(|tick| tick.0).chain(values.iter().copied());
            let [start, end] = padded(extremes(all).unwrap_or_default());
            linear(ticks, start..end)
        };
        match &self.scale {
            Scale::Bytes => logarithmic(byte_ticks),
            Scale::Auto if most >= WIDE_RANGE * least && !values.contains(&0.0) => logarithmic(decade_ticks),
            Scale::Auto | Scale::Linear => {
                let range = 0.0..most * (1.0 + MARGIN);
                let ticks = RangedCoordf64::from(range.clone()).key_points(MOST_TICKS);
                linear(ticks.into_iter().map(|value| (value, short_number(value))).collect(), range)
            }
            Scale::Whole(label) => {
                let [first, last] = extremes(values.iter().copied()).unwrap_or_default().map(|end| end.floor() as i64);
                let ticks = RangedCoordi64::from(first..last).key_points(MOST_TICKS);
                labelled(ticks.into_iter().map(|value| (value as f64, label(value))).collect())
            }
            Scale::Labelled(ticks) => labelled(ticks.clone()),
            Scale::Categories(names) => {
                linear((0..).map(f64::from).zip(names.iter().cloned()).collect(), -0.5..names.len() as f64 - 0.5)
            }
        }
    }
}

impl FittedAxis {
    /// Returns how far along the axis `value` lies, from 0 to 1.
    fn share(&self, value: f64) -> f64 {
        f64::from(self.map(&value, (0, i32::MAX))) / f64::from(i32::MAX)
    }

    /// Drops ticks until the rest are apart by at least `gap`, which is a share of the axis. The last tick always
    /// stays. Plotters itself would let their labels overlap.
    pub fn thin_ticks(&mut self, gap: f64) {
        let mut ticks = std::mem::take(&mut self.ticks);
        ticks.reverse();
        ticks.dedup_by(|earlier, kept| (self.share(kept.0) - self.share(earlier.0)).abs() < gap);
        ticks.reverse();
        self.ticks = ticks;
    }
}

impl Ranged for FittedAxis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let value = value.clamp(self.range.start, self.range.end);
        let pixels = if self.is_reversed { (last, first) } else { (first, last) };
        if self.is_logarithmic {
            LogCoord::from(self.range().log_scale()).map(&value, pixels)
        } else {
            RangedCoordf64::from(self.range()).map(&value, pixels)
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        // "Light" points are for a finer grid without labels, which these charts do not have.
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.iter().map(|tick| tick.0).collect() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for FittedAxis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *value).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

/// Returns the least and the greatest of `values`.
fn extremes(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    values.map(|value| [value; 2]).reduce(|[least, most], [value, _]| [least.min(value), most.max(value)])
}

/// Returns a range with a margin at each end. A range of a single value gets a margin of 1.
fn padded([start, end]: [f64; 2]) -> [f64; 2] {
    let margin = if start < end { MARGIN * (end - start) } else { 1.0 };
    [start - margin, end + margin]
}

/// Returns `value` with at most three significant digits and a suffix, such as "1.25M".
pub fn short_number(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let rounded = |value: f64| format!("{value:.2e}").parse().unwrap_or(value);
    let (unit, suffix) = units.into_iter().find(|&(unit, _)| rounded(value) >= unit).unwrap_or((1.0, ""));
    format!("{}{suffix}", rounded(value / unit))
}

/// Returns ticks from `start` to `end` at the powers of ten, and on a short axis at 2 and 5 times those as well.
fn decade_ticks([start, end]: [f64; 2]) -> Vec<Tick> {
    let digits: &[f64] = if end / start > 1e3 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let powers = (start.log10().floor() as i32..=end.log10() as i32).map(|power| 10f64.powi(power));
    let values = powers.flat_map(|power| digits.iter().map(move |digit| digit * power));
    values.filter(|value| (start..=end).contains(value)).map(|value| (value, short_number(value))).collect()
}

/// Returns ticks from `start` to `end` at the powers of two, and on a short axis between those as well.
fn byte_ticks([start, end]: [f64; 2]) -> Vec<Tick> {
    let parts = [1, 2, 4, 16].into_iter().find(|&parts| f64::from(parts) * (end / start).log2() >= 4.0).unwrap_or(64);
    let in_octave = |power: i32| {
        let (unit, name) =
            ["B", "KiB", "MiB", "GiB", "TiB"].into_iter().enumerate().take(1 + power as usize / 10).next_back()?;
        let values = (0..parts).map(move |part| f64::from(power).exp2() * (1.0 + f64::from(part) / f64::from(parts)));
        Some(values.map(move |value| (value, format!("{} {name}", value / 1024f64.powi(unit as i32)))))
    };
    let ticks = (start.log2().max(0.0) as i32..=end.log2() as i32).filter_map(in_octave).flatten();
    ticks.filter(|(value, _)| (start..=end).contains(value)).collect()
}

#[test]
fn axes_are_spaced_by_their_values() {
    let labels = |scale, values: &[f64]| {
        Vec::from_iter(Axis::new("", scale).fit(values).ticks.into_iter().map(|(_, label)| label)).join(", ")
    };
    let mebibytes = |counts: [f64; 2]| counts.map(|count| count * 1024.0 * 1024.0);
    assert_eq!(labels(Scale::Bytes, &mebibytes([0.5, 8.0])), "512 KiB, 1 MiB, 2 MiB, 4 MiB, 8 MiB");
    assert_eq!(labels(Scale::Bytes, &mebibytes([24.0, 48.0])), "24 MiB, 28 MiB, 32 MiB, 40 MiB, 48 MiB");
    assert_eq!(labels(Scale::Auto, &[0.1, 0.29]), "0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3");
    assert_eq!(labels(Scale::Auto, &[4e5, 1e7]), "500k, 1M, 2M, 5M, 10M");
    assert_eq!(labels(Scale::Linear, &[]), labels(Scale::Auto, &[0.0]));
    assert_eq!(labels(Scale::Whole(|level| level.to_string()), &[5.0, 8.0]), "5, 6, 7, 8");
    assert_eq!(labels(Scale::Whole(|power| format!("10^{power}")), &[0.2, 0.7]), "10^0");
    let mut axis = Axis::new("", Scale::Bytes).fit(&[1.0, 64.0]);
    assert!((axis.share(8.0) - 0.5).abs() < 1e-9);
    axis.thin_ticks(0.2);
    assert_eq!(Vec::from_iter(axis.ticks.iter().map(|tick| tick.0)), [1.0, 4.0, 16.0, 64.0]);
}
