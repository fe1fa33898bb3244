//! The axes of a chart: where a value lies, and which values are labelled.

/// An axis is this much longer than its values, at each end that is not zero.
const MARGIN: f64 = 0.05;
/// Amounts that differ by this factor get a logarithmic axis.
const WIDE_RANGE: f64 = 10.0;
/// About how many steps a linear axis has.
const STEPS: f64 = 6.0;

/// A value, and its label.
pub type Tick = (f64, String);

#[derive(Clone)]
pub enum Scale {
    /// From zero.
    Linear,
    /// The same, or logarithmic if the values differ widely.
    Auto,
    /// Logarithmic.
    Bytes,
    /// Linear, with these ticks.
    Labelled(Vec<Tick>),
    /// At 0, 1, 2 and so on.
    Categories(Vec<String>),
}

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    pub scale: Scale,
}

/// An axis that has been fitted to its values.
pub struct FittedAxis {
    pub ticks: Vec<Tick>,
    is_logarithmic: bool,
    ends: [f64; 2],
}

impl Axis {
    pub fn new(title: &str, scale: Scale) -> Self {
        Self { title: title.into(), scale }
    }

    pub fn fit(&self, values: &[f64]) -> FittedAxis {
        let range = |values: &mut dyn Iterator<Item = f64>| {
            values.map(|value| [value; 2]).reduce(|[least, most], [value, _]| [least.min(value), most.max(value)])
        };
        let [least, most] = range(&mut values.iter().copied().filter(|&value| value > 0.0)).unwrap_or([1.0; 2]);
        let padded = |[start, end]: [f64; 2]| {
            let margin = if start < end { MARGIN * (end - start) } else { 1.0 };
            [start - margin, end + margin]
        };
        let logarithmic = |ticks: fn([f64; 2]) -> Vec<Tick>| {
            let ends = padded([least, most].map(f64::log2));
            FittedAxis { ticks: ticks(ends.map(f64::exp2)), is_logarithmic: true, ends }
        };
        let linear = |ticks, ends| FittedAxis { ticks, is_logarithmic: false, ends };
        match &self.scale {
            Scale::Bytes => logarithmic(byte_ticks),
            Scale::Auto if most >= WIDE_RANGE * least && !values.contains(&0.0) => logarithmic(decade_ticks),
            Scale::Auto | Scale::Linear => linear(even_ticks(most * (1.0 + MARGIN)), [0.0, most * (1.0 + MARGIN)]),
            Scale::Labelled(ticks) => {
                let all = &mut ticks.iter().map(|tick| tick.0).chain(values.iter().copied());
                linear(ticks.clone(), padded(range(all).unwrap_or_default()))
            }
            Scale::Categories(names) => {
                linear((0..).map(f64::from).zip(names.iter().cloned()).collect(), [-0.5, names.len() as f64 - 0.5])
            }
        }
    }
}

impl FittedAxis {
    /// How far along a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let ([start, end], at) = (self.ends, if self.is_logarithmic { value.log2() } else { value });
        ((at - start) / (end - start)).clamp(0.0, 1.0)
    }

    /// The last tick, and those before it that are at least some share of the axis apart.
    pub fn ticks_apart(&self, least: f64) -> Vec<&Tick> {
        let mut ticks = Vec::from_iter(self.ticks.iter().rev());
        ticks.dedup_by(|earlier, kept| self.share(kept.0) - self.share(earlier.0) < least);
        ticks.reverse();
        ticks
    }
}

/// With three digits at most.
pub fn short_number(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let rounded = |value: f64| format!("{value:.2e}").parse().unwrap_or(value);
    let (unit, suffix) = units.into_iter().find(|&(unit, _)| rounded(value) >= unit).unwrap_or((1.0, ""));
    format!("{}{suffix}", rounded(value / unit))
}

/// At 1, 2 or 5 times a power of ten apart.
pub fn even_ticks(end: f64) -> Vec<Tick> {
    let power = 10f64.powf((end / STEPS).log10().floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| step * (STEPS + 1.0) >= end);
    let values = (0..).map(|count| f64::from(count) * step.unwrap_or(10.0 * power));
    values.take_while(|&value| value <= end).map(|value| (value, short_number(value))).collect()
}

fn decade_ticks([start, end]: [f64; 2]) -> Vec<Tick> {
    let digits: &[f64] = if end / start > 1e3 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let powers = (start.log10().floor() as i32..=end.log10() as i32).map(|power| 10f64.powi(power));
    let values = powers.flat_map(|power| digits.iter().map(move |digit| digit * power));
    values.filter(|value| (start..=end).contains(value)).map(|value| (value, short_number(value))).collect()
}

/// At powers of two, and between them on a short axis.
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
    let axis = Axis::new("", Scale::Bytes).fit(&[1.0, 64.0]);
    assert!((axis.share(8.0) - 0.5).abs() < 1e-9);
    assert_eq!(Vec::from_iter(axis.ticks_apart(0.2).iter().map(|tick| tick.0)), [1.0, 4.0, 16.0, 64.0]);
}
