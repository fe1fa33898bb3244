//! `lifeleap identify`: what a pattern is, or becomes.

use super::output::print;
use super::period::{self, speed};
use super::progress::{Progress, fraction};
use super::session::{RunOptions, Subject};
use super::source::Source;
use super::values::steps;
use anyhow::Result;
use lifeleap::{BigUint, Evidence, Identity, IdentityKind, Object, Pattern};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// Without `--max-steps`, it stops at whichever of these comes first.
const USUAL_STEPS: u32 = 1 << 24;
const PATIENCE: Duration = Duration::from_secs(30);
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
    let (most, deadline) =
        (max_steps.cloned().unwrap_or(USUAL_STEPS.into()), max_steps.is_none().then(|| Instant::now() + PATIENCE));
    let is_late = move || deadline.is_some_and(|deadline| Instant::now() > deadline);
    pattern.identify(most.clone(), move |generation| {
        progress.update(|| fraction(&(generation - &start), &most));
        if is_late() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

fn evidence(found: &Identity) -> Option<&'static str> {
    found.evidence.map(|evidence| if evidence == Evidence::Proved { "proved" } else { "observed" })
}

/// To two places, with no trailing zeros.
fn exponent(growth: f64) -> String {
    ((growth * 100.0).round() / 100.0).to_string()
}

fn write_json(out: &mut dyn Write, found: &Identity) -> io::Result<()> {
    #[derive(Serialize)]
    struct Report<'a> {
        #[serde(flatten)]
        facts: Value,
        objects: Option<Objects<'a>>,
    }
    let objects = found.lifespan.map(|_| Objects(&found.objects));
    serde_json::to_writer(&mut *out, &Report { facts: facts(found), objects })?;
    writeln!(out)
}

/// There may be millions, so each becomes JSON only as it is written.
struct Objects<'a>(&'a [Object]);

impl Serialize for Objects<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|Object { apgcode, x, y, period, dx, dy, .. }| {
            let mut facts =
                json!({"apgcode": apgcode, "x": x.to_string(), "y": y.to_string(), "period": period.to_string()});
            if (*dx, *dy) != (0, 0) {
                (facts["dx"], facts["dy"]) = (dx.to_string().into(), dy.to_string().into());
            }
            facts
        }))
    }
}

/// All but the objects.
fn facts(found: &Identity) -> Value {
    fn text(number: Option<impl ToString>) -> Option<String> {
        number.map(|number| number.to_string())
    }
    let (has_settled, repeats) = (found.lifespan.is_some(), found.repeats.as_ref());
    let mut facts = json!({
        "kind": format!("{:?}", found.kind).to_lowercase(),
        "evidence": evidence(found),
        "apgcode": found.apgcode,
        "period": text(found.period.as_ref()),
        "dx": text(found.displacement.as_ref().map(|(dx, _)| dx)),
        "dy": text(found.displacement.as_ref().map(|(_, dy)| dy)),
        "transient": text(repeats.map(|repeats| &repeats.transient)),
        "exact_period": text(repeats.and_then(|repeats| repeats.exact_period.as_ref())),
        "lifespan": text(found.lifespan),
        "population": text(found.population.as_ref()),
        "growth": found.growth.map(exponent),
        "steps": found.steps.to_string(),
        "emits": (!found.emits.is_empty()).then(|| Value::from_iter(found.emits.iter().map(|(code, count)| (code, count.to_string())))),
        "census": has_settled.then(|| Value::from_iter(found.census().into_iter().map(|(code, count)| (code, count.to_string())))),
    });
    if found.is_called_off {
        facts["timed_out"] = true.into();
    }
    if found.has_lacked_memory {
        facts["lacked_memory"] = true.into();
    }
    facts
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
    let Some(evidence) = evidence(found) else {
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
        (kind, _) => format!("{kind:?}").to_lowercase(),
    };
    match found.evidence {
        Some(Evidence::Proved) => writeln!(out, "{name} ({evidence})")?,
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
