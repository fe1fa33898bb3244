//! `lifeleap info`: the facts about a pattern, once or as a series.

use super::output::print;
use super::reshape::Crop;
use super::session::{RunOptions, Subject};
use super::source::Source;
use super::span::Span;
use anyhow::Result;
use lifeleap::{BigUint, Pattern, Rect};
use num_bigint::Sign;
use serde_json::{Map, Value, json};
use std::io::{IsTerminal, Write, stdout};
use std::time::{Duration, Instant};

const COLUMNS: [&str; 6] = ["generation", "population", "x", "y", "width", "height"];
/// The longest that a finished row of a series waits in a buffer, if another follows.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

/// Show a pattern's rule, topology, generation, population and bounding box
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap info examples/gosper-gun.rle --steps 10^100
  lifeleap info examples/acorn.rle --steps 6000 --every 100 > acorn.csv
  lifeleap info examples/gosper-gun.rle --until-hit 1e9,1e9,100,100")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    span: Span,
    #[command(flatten)]
    crop: Crop,
    /// Print JSON, with numbers as decimal strings; with --every or --at, a line for each step instead of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(Arguments { source, span, crop, json, options }: &Arguments) -> Result<()> {
    let mut session = options.start(&source.file, None)?;
    let mut pattern = source.load(&session.settings, options.quiet)?;
    session.begin(false)?;
    let is_series = span.is_series();
    let mut journey = span.journey(&mut pattern, options.quiet || is_series && stdout().is_terminal())?;
    let outcome = print(|out| {
        let (mut wants_header, mut flushed) = (is_series && !json, Instant::now());
        while journey.next_stop(None)?.is_some() {
            let frame = &*crop.apply(journey.pattern())?;
            if std::mem::take(&mut wants_header) {
                let names = frame.automaton().species().iter().map(|species| column_name(&species.name));
                write_row(out, COLUMNS.map(String::from).into_iter().chain(names))?;
            }
            let populations = frame.populations();
            match (json, is_series) {
                (true, _) => writeln!(out, "{}", facts(frame, &populations, journey.is_hit()))?,
                (false, false) => describe(out, frame, &populations, journey.is_hit())?,
                (false, true) => write_numbers(out, frame, &populations)?,
            }
            if flushed.elapsed() > FLUSH_INTERVAL {
                out.flush()?;
                flushed = Instant::now();
            }
        }
        Ok(())
    });
    if outcome.is_ok() && is_series && !json && !options.quiet {
        journey.warn_of_miss();
    }
    drop(journey);
    session.finish(outcome, Subject::LastState(&pattern))
}

/// The values of [`COLUMNS`]. An empty pattern has no box.
fn numbers(pattern: &Pattern, populations: &[BigUint]) -> [Option<String>; 6] {
    let texts = |bounds: Rect| {
        [bounds.x, bounds.y, bounds.width.into(), bounds.height.into()].map(|number| Some(number.to_string()))
    };
    let [x, y, width, height] = pattern.bounds().map(texts).unwrap_or_default();
    [Some(pattern.generation().to_string()), Some(populations.iter().sum::<BigUint>().to_string()), x, y, width, height]
}

/// A species' name, changed if it would be taken for another column or, by a spreadsheet, for a formula.
fn column_name(name: &str) -> String {
    if COLUMNS.contains(&name) { format!("'{name}") } else { crate::text::cell(name) }
}

/// A row of the series. Numbers need no quoting, and there may be millions of rows.
fn write_numbers(out: &mut dyn Write, pattern: &Pattern, populations: &[BigUint]) -> Result<()> {
    let (total, bounds) = (populations.iter().sum::<BigUint>(), pattern.bounds());
    let mut row = Vec::with_capacity(80);
    let mut field = |sign: Sign, magnitude: &BigUint| {
        row.extend((sign == Sign::Minus).then_some(b'-'));
        match u64::try_from(magnitude) {
            Ok(small) => row.extend_from_slice(itoa::Buffer::new().format(small).as_bytes()),
            Err(_) => row.extend_from_slice(magnitude.to_string().as_bytes()),
        }
        row.push(b',');
    };
    [pattern.generation(), &total].into_iter().for_each(|number| field(Sign::Plus, number));
    if let Some(Rect { x, y, width, height, .. }) = &bounds {
        [x, y].into_iter().for_each(|at| field(at.sign(), at.magnitude()));
        [width, height].into_iter().for_each(|side| field(Sign::Plus, side));
    }
    row.extend_from_slice(if bounds.is_none() { b",,,," } else { b"" });
    populations.iter().take(pattern.automaton().species().len()).try_for_each(|count| write!(row, "{count},"))?;
    row.pop();
    row.push(b'\n');
    Ok(out.write_all(&row)?)
}

fn write_row(out: &mut dyn Write, fields: impl Iterator<Item = String>) -> Result<()> {
    let mut row = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    row.write_record(fields)?;
    Ok(out.write_all(&row.into_inner()?)?)
}

/// A world has none, unless an ordinary rule describes it.
fn rule_name(pattern: &Pattern) -> Option<String> {
    (pattern.automaton().species().is_empty() || pattern.automaton().rule().is_some())
        .then(|| pattern.automaton().to_string())
}

/// Whether it has several live states that are not species.
fn has_states(pattern: &Pattern) -> bool {
    pattern.automaton().species().is_empty() && pattern.automaton().states() > 2
}

fn facts(pattern: &Pattern, populations: &[BigUint], is_hit: Option<bool>) -> Value {
    let [width, height] = pattern.topology().sides().map(|side| side.map(|side| side.to_string()));
    let species = pattern.automaton().species().iter().zip(populations);
    let words = [
        ("name", json!(pattern.metadata().name())),
        ("rule", json!(rule_name(pattern))),
        ("topology", json!(pattern.topology().kind())),
        ("grid_width", json!(width)),
        ("grid_height", json!(height)),
    ];
    let species =
        species.map(|(species, count)| json!({"name": species.name, "population": count.to_string()})).collect();
    let numbers = COLUMNS.into_iter().zip(numbers(pattern, populations).map(Value::from));
    let species = ("species", if pattern.automaton().species().is_empty() { Value::Null } else { species });
    let is_surface = matches!(pattern.topology(), lifeleap::Topology::Surface(_));
    words
        .into_iter()
        .chain(numbers)
        .chain([species])
        .chain(is_surface.then(|| ("grid", json!(pattern.topology().suffix()[1..]))))
        .chain(has_states(pattern).then(|| ("populations", populations.iter().map(BigUint::to_string).collect())))
        .chain(is_hit.map(|is_hit| ("hit", is_hit.into())))
        .map(|(key, value)| (key.into(), value))
        .collect::<Map<_, _>>()
        .into()
}

fn describe(out: &mut dyn Write, pattern: &Pattern, populations: &[BigUint], is_hit: Option<bool>) -> Result<()> {
    let bounds = pattern
        .bounds()
        .map(|bounds| format!("{} x {} from ({}, {})", bounds.width, bounds.height, bounds.x, bounds.y));
    let lines = [
        ("name", pattern.metadata().name().map(String::from)),
        ("author", pattern.metadata().author().map(String::from)),
        ("rule", rule_name(pattern)),
        ("topology", Some(pattern.topology().to_string())),
        ("generation", Some(pattern.generation().to_string())),
        ("hit", is_hit.map(|is_hit| if is_hit { "yes" } else { "no" }.into())),
        ("bounding box", bounds.or(Some("none".into()))),
        ("population", Some(populations.iter().sum::<BigUint>().to_string())),
    ];
    for (label, value) in lines.into_iter().filter_map(|(label, value)| Some((label, value?))) {
        writeln!(out, "{label:<13} {value}")?;
    }
    for (species, population) in pattern.automaton().species().iter().zip(populations) {
        writeln!(out, "  {:<11} {population}", species.name)?;
    }
    for (state, population) in (1..).zip(populations).filter(|(_, count)| has_states(pattern) && count.bits() > 0) {
        writeln!(out, "  state {state:<5} {population}")?;
    }
    Ok(())
}
