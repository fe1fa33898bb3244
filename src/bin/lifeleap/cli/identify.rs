//! `lifeleap identify`: what a pattern is, or becomes.

use super::output::print;
use super::period::{self, speed};
use super::progress::{Progress, fraction};
use super::session::{RunOptions, Subject};
use super::source::Source;
use super::values::steps;
use anyhow::Result;
use lifeleap::{BigUint, Evidence, Field, Identity, IdentityKind, Object, Pattern, SearchLimit};
use serde::{Serialize, Serializer};
use std::cmp::Reverse;
use std::io::{self, Write};

/// The text gives the places of so many objects of each kind.
const PLACES_SHOWN: usize = 6;

/// Say what a pattern is or becomes: an object, a methuselah and its census, a gun, a puffer
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap identify examples/acorn.rle
  lifeleap identify examples/gosper-gun.rle --json")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Watch for at most this many steps, however long they take [default: 2^24, or as many as fit in 30 s]
    #[arg(long, value_name = "N", value_parser = steps)]
    max_steps: Option<BigUint>,
    /// Print JSON, with numbers as decimal strings, and the place of every object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(Arguments { source, max_steps, json, options }: &Arguments) -> Result<()> {
    let mut session = options.start(&source.file, None)?;
    let mut pattern = source.load_live_cells(&session.settings, options.quiet)?;
    session.begin(false)?;
    let found = identify(&mut pattern, max_steps.as_ref(), options.quiet);
    let outcome = print(|out| Ok(if *json { write_json(out, &found?) } else { describe(out, &found?) }?));
    session.finish(outcome, Subject::Searched(&pattern))
}

pub fn identify(pattern: &mut Pattern, max_steps: Option<&BigUint>, quiet: bool) -> lifeleap::Result<Identity> {
    let (start, mut progress) = (pattern.generation().clone(), Progress::new(quiet));
    let limit = SearchLimit::new(max_steps.cloned());
    limit.identify(pattern, |generation| progress.update(|| fraction(&(generation - &start), limit.steps())))
}

/// To two places, with no trailing zeros.
fn exponent(growth: f64) -> String {
    ((growth * 100.0).round() / 100.0).to_string()
}

fn write_json(out: &mut dyn Write, found: &Identity) -> io::Result<()> {
    let mut fields = found.fields();
    fields.retain(|(_, value)| *value != Field::Flag(false));
    serde_json::to_writer(&mut *out, &JsonObject(fields))?;
    writeln!(out)
}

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
            Field::Real(Some(number)) => serializer.serialize_str(&exponent(*number)),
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

/// Only a spaceship has `dx` and `dy`.
fn json_of_object(object: &Object) -> JsonObject<'_> {
    let mut fields = object.fields();
    fields.retain(|(name, _)| (object.dx, object.dy) != (0, 0) || !["dx", "dy"].contains(name));
    JsonObject(fields)
}

pub fn describe(out: &mut dyn Write, found: &Identity) -> io::Result<()> {
    describe_findings(out, found)?;
    if found.is_called_off {
        writeln!(out, "timed out: the clock stopped the search; identify --max-steps N takes as long as it needs")?;
    }
    if found.has_lacked_memory {
        writeln!(out, "lacked memory: there was no room to take it apart; a higher --max-memory may find more")?;
    }
    Ok(())
}

fn describe_findings(out: &mut dyn Write, found: &Identity) -> io::Result<()> {
    let Some(evidence) = found.evidence else {
        return writeln!(
            out,
            "unknown: it was not seen to repeat, settle or grow steadily within {} steps",
            found.steps
        );
    };
    if let Some(repeats) = found.repeats.as_ref().filter(|_| found.lifespan.is_none()) {
        return period::describe(out, repeats, evidence);
    }
    let moves = found.displacement.as_ref().filter(|(dx, dy)| dx.bits() + dy.bits() > 0);
    let speed = moves.zip(found.period.as_ref()).map(|((dx, dy), period)| speed(dx, dy, period));
    let name = match (found.kind, &speed) {
        (IdentityKind::Still, _) => "still life".into(),
        (IdentityKind::Spaceship, Some(speed)) => format!("spaceship, {speed}"),
        (IdentityKind::Puffer, Some(speed)) => format!("puffer, {speed}"),
        (kind, _) => kind.to_string(),
    };
    match evidence {
        Evidence::Proved => writeln!(out, "{name} ({evidence})")?,
        _ => writeln!(out, "{name} ({evidence} for {} steps)", found.steps)?,
    }
    let is_object = found.apgcode.is_some() && found.kind != IdentityKind::Dies;
    let has_period = ![IdentityKind::Dies, IdentityKind::Settles].contains(&found.kind);
    let emits = found.emits.iter().map(|(code, count)| format!("{count} {code}")).collect::<Vec<_>>();
    let lines = [
        ("apgcode", found.apgcode.clone()),
        ("lifespan", found.lifespan.filter(|_| !is_object).map(|steps| steps.to_string())),
        ("period", found.period.as_ref().filter(|_| has_period).map(BigUint::to_string)),
        ("displacement", moves.filter(|_| has_period).map(|(dx, dy)| format!("({dx}, {dy})"))),
        ("population", found.population.as_ref().map(BigUint::to_string)),
        ("emits", (!emits.is_empty()).then(|| emits.join(", "))),
        (
            "growth",
            found.growth.filter(|_| emits.is_empty()).map(|growth| format!("population ~ t^{}", exponent(growth))),
        ),
    ];
    for (label, value) in lines.into_iter().filter_map(|(label, value)| Some((label, value?))) {
        writeln!(out, "{label:<13} {value}")?;
    }
    if found.objects.len() > usize::from(is_object) { write_census(out, found) } else { Ok(()) }
}

fn write_census(out: &mut dyn Write, found: &Identity) -> io::Result<()> {
    writeln!(out, "objects       {}", found.objects.len())?;
    let mut objects: Vec<_> = found.objects.iter().collect();
    objects.sort_by_key(|object| &object.apgcode);
    let mut kinds: Vec<_> = objects.chunk_by(|a, b| a.apgcode == b.apgcode).collect();
    kinds.sort_by_key(|alike| Reverse(alike.len()));
    for alike in kinds {
        write!(out, "{:>7}  {:<16}", alike.len(), alike[0].apgcode)?;
        alike.iter().take(PLACES_SHOWN).try_for_each(|object| write!(out, " ({}, {})", object.x, object.y))?;
        writeln!(out, "{}", if alike.len() > PLACES_SHOWN { " ..." } else { "" })?;
    }
    Ok(())
}
