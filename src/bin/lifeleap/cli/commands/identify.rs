//! `lifeleap identify`: what a pattern is, or becomes.

use crate::cli::options::input::InputOptions;
use crate::cli::options::reports::{ReportSubject, RunOptions};
use crate::cli::options::values::steps;
use crate::cli::support::describe::{describe_identity, growth_exponent};
use crate::cli::support::progress::{Progress, fraction};
use crate::cli::support::streams::print;
use anyhow::Result;
use lifeleap::{BigUint, Field, Identity, Object, Pattern, SearchLimit};
use serde::{Serialize, Serializer};
use std::io::{self, Write};

/// Say what a pattern is or becomes: an object, a methuselah and its census, a gun, a puffer
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap identify examples/acorn.rle
  lifeleap identify examples/gosper-gun.rle --json")]
pub struct Arguments {
    #[command(flatten)]
    input: InputOptions,
    /// Watch for at most this many steps, however long they take [default: 2^24, or as many as fit in 30 s]
    #[arg(long, value_name = "N", value_parser = steps)]
    max_steps: Option<BigUint>,
    /// Print JSON, with numbers as decimal strings, and the place of every object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(Arguments { input, max_steps, json, options }: &Arguments) -> Result<()> {
    let mut monitor = options.monitor(&input.file, None)?;
    let mut pattern = input.load_live_cells(&monitor.settings, options.quiet)?;
    monitor.start_running(false)?;
    let found = identify(&mut pattern, max_steps.as_ref(), options.quiet);
    let outcome = print(|out| Ok(if *json { write_json(out, &found?) } else { describe_identity(out, &found?) }?));
    monitor.finish(outcome, ReportSubject::Searched(&pattern))
}

/// Identifies `pattern`, with a progress bar unless `quiet`. Without `max_steps`, the library's default limits apply.
fn identify(pattern: &mut Pattern, max_steps: Option<&BigUint>, quiet: bool) -> lifeleap::Result<Identity> {
    let (start, mut progress) = (pattern.generation().clone(), Progress::new(quiet));
    let limit = SearchLimit::new(max_steps.cloned());
    limit.identify(pattern, |generation| progress.update(|| fraction(&(generation - &start), limit.steps())))
}

/// Writes `found` as one line of JSON. Flags that are false are left out.
fn write_json(out: &mut dyn Write, found: &Identity) -> io::Result<()> {
    let mut fields = found.fields();
    fields.retain(|(_, value)| *value != Field::Flag(false));
    serde_json::to_writer(&mut *out, &JsonObject(fields))?;
    writeln!(out)
}

/// Named fields, which are written as a JSON object in their order.
struct JsonObject<'a>(Vec<(&'static str, Field<'a>)>);

impl Serialize for JsonObject<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, JsonValue(value))))
    }
}

/// A field in JSON. Numbers are decimal strings, since they may be of any size.
struct JsonValue<'a>(&'a Field<'a>);

impl Serialize for JsonValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Field::Text(Some(text)) => serializer.serialize_str(text),
            Field::Integer(Some(number)) => serializer.collect_str(number),
            Field::Real(Some(number)) => serializer.serialize_str(&growth_exponent(*number)),
            Field::Flag(flag) => serializer.serialize_bool(*flag),
            Field::Counts(Some(counts)) => {
                serializer.collect_map(counts.iter().map(|(apgcode, count)| (apgcode, count.to_string())))
            }
            // There may be millions of objects, so each becomes JSON only as it is written.
            Field::Objects(Some(objects)) => serializer.collect_seq(objects.iter().map(json_of_object)),
            _ => serializer.serialize_none(),
        }
    }
}

/// Returns the fields of `object`, without `dx` and `dy` unless it is a spaceship.
fn json_of_object(object: &Object) -> JsonObject<'_> {
    let mut fields = object.fields();
    fields.retain(|(name, _)| (object.dx, object.dy) != (0, 0) || !["dx", "dy"].contains(name));
    JsonObject(fields)
}
