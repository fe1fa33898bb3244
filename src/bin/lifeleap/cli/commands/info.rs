//! `lifeleap info`: the facts about a pattern, once or as a series.

use crate::cli::options::input::InputOptions;
use crate::cli::options::reports::{ReportSubject, RunOptions};
use crate::cli::options::reshape::CropOption;
use crate::cli::options::schedule::ScheduleOptions;
use crate::cli::support::describe::write_facts;
use crate::cli::support::streams::print_rows;
use crate::text::csv_field;
use anyhow::Result;
use lifeleap::{BigUint, Pattern, Rect};
use num_bigint::Sign;
use serde_json::{Map, Value, json};
use std::io::{IsTerminal, Write, stdout};

/// The first columns of a series' CSV. A world has one more for each species.
const COLUMNS: [&str; 6] = ["generation", "population", "x", "y", "width", "height"];

/// Show a pattern's rule, topology, generation, population and bounding box
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap info examples/gosper-gun.rle --steps 10^100
  lifeleap info examples/acorn.rle --steps 6000 --every 100 > acorn.csv
  lifeleap info examples/gosper-gun.rle --until-hit 1e9,1e9,100,100")]
pub struct Arguments {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    schedule: ScheduleOptions,
    #[command(flatten)]
    crop: CropOption,
    /// Print JSON, with numbers as decimal strings; with --every or --at, a line for each step instead of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(Arguments { input, schedule, crop, json, options }: &Arguments) -> Result<()> {
    let mut monitor = options.monitor(&input.file, None)?;
    let mut pattern = input.load(&monitor.settings, options.quiet)?;
    monitor.start_running(false)?;
    let is_series = schedule.is_series();
    let mut cursor = schedule.start(&mut pattern, options.quiet || is_series && stdout().is_terminal())?;
    let outcome = print_rows(is_series, |rows| {
        let mut wants_header = is_series && !json;
        while cursor.next_stop(None)?.is_some() {
            let frame = &*crop.apply(cursor.pattern())?;
            let (populations, out) = (frame.populations(), &mut *rows.lock()?);
            if std::mem::take(&mut wants_header) {
                let names = frame.automaton().species().iter().map(|species| column_name(&species.name));
                write_header(out, COLUMNS.map(String::from).into_iter().chain(names))?;
            }
            match (json, is_series) {
                (true, _) => writeln!(out, "{}", to_json(frame, &populations, cursor.is_hit()))?,
                (false, false) => describe(out, frame, &populations, cursor.is_hit())?,
                (false, true) => write_row(out, frame, &populations)?,
            }
        }
        Ok(())
    });
    if outcome.is_ok() && is_series && !json && !options.quiet {
        cursor.warn_of_miss();
    }
    drop(cursor);
    monitor.finish(outcome, ReportSubject::Advanced(&pattern))
}

/// Returns the values of [`COLUMNS`] in decimal. The last four are `None` for an empty pattern, which has no bounding
/// box.
fn numbers(pattern: &Pattern, populations: &[BigUint]) -> [Option<String>; 6] {
    let texts = |bounds: Rect| {
        [bounds.x, bounds.y, bounds.width.into(), bounds.height.into()].map(|number| Some(number.to_string()))
    };
    let [x, y, width, height] = pattern.bounds().map(texts).unwrap_or_default();
    [Some(pattern.generation().to_string()), Some(populations.iter().sum::<BigUint>().to_string()), x, y, width, height]
}

/// Returns a species' `name` as the head of a column. It gets an apostrophe in front if it could be taken for one of
/// [`COLUMNS`] or, by a spreadsheet, for a formula.
fn column_name(name: &str) -> String {
    if COLUMNS.contains(&name) { format!("'{name}") } else { csv_field(name) }
}

/// Writes the CSV row of one frame. The `csv` crate is not used, since numbers need no quoting and there may be
/// millions of rows.
fn write_row(out: &mut dyn Write, pattern: &Pattern, populations: &[BigUint]) -> Result<()> {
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

/// Writes the first row of the CSV, and quotes the `fields` that need it.
fn write_header(out: &mut dyn Write, fields: impl Iterator<Item = String>) -> Result<()> {
    let mut row = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    row.write_record(fields)?;
    Ok(out.write_all(&row.into_inner()?)?)
}

/// Returns the name of the pattern's rule. A world has none, unless an ordinary rule describes it.
fn rule_name(pattern: &Pattern) -> Option<String> {
    (pattern.automaton().species().is_empty() || pattern.automaton().rule().is_some())
        .then(|| pattern.automaton().to_string())
}

/// Returns whether the pattern's rule has several live states that are not species.
fn has_states(pattern: &Pattern) -> bool {
    pattern.automaton().species().is_empty() && pattern.automaton().states() > 2
}

/// Returns the facts about one frame as a JSON object. `is_hit` is `None` without `--until-hit`.
fn to_json(pattern: &Pattern, populations: &[BigUint], is_hit: Option<bool>) -> Value {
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

/// Writes the facts about one frame for people to read. `is_hit` is `None` without `--until-hit`.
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
    write_facts(out, &lines)?;
    for (species, population) in pattern.automaton().species().iter().zip(populations) {
        writeln!(out, "  {:<11} {population}", species.name)?;
    }
    for (state, population) in (1..).zip(populations).filter(|(_, count)| has_states(pattern) && count.bits() > 0) {
        writeln!(out, "  state {state:<5} {population}")?;
    }
    Ok(())
}
