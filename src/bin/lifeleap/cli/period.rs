//! `lifeleap period`: how a pattern repeats.

use super::output::print;
use super::progress::{Progress, fraction};
use super::session::{RunOptions, Subject};
use super::source::Source;
use super::values::{rect, steps};
use anyhow::Result;
use lifeleap::{BigInt, BigUint, Evidence, Period, PeriodKind, Rect};
use num_integer::Integer;
use serde_json::json;
use std::io::{self, Write};

/// Find a pattern's transient, period and displacement
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap period xq4_153 --torus 9973x10000
  lifeleap period examples/gosper-gun.rle --region 0,0,36,9
  lifeleap period xp15_4r4z4r4 --expect 60")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Give up unless the transient and one period fit in this many steps
    #[arg(long, value_name = "N", value_parser = steps, default_value = "2^24")]
    max_steps: BigUint,
    /// Watch only the cells of this box, as for a gun; the answer is then observed, not proved
    #[arg(long, value_name = "X,Y,W,H", value_parser = rect, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Prove that it is itself again after N steps, and give the least period; this costs about one run
    #[arg(long, value_name = "N", value_parser = steps, conflicts_with = "region")]
    expect: Option<BigUint>,
    /// Print JSON, with numbers as decimal strings
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(Arguments { source, max_steps, region, expect, json, options }: &Arguments) -> Result<()> {
    let mut session = options.start(&source.file, None)?;
    let mut pattern = source.load_live_cells(&session.settings, options.quiet)?;
    session.begin(false)?;
    let (start, mut progress) = (pattern.generation().clone(), Progress::new(options.quiet));
    let most = expect.as_ref().unwrap_or(max_steps);
    let report = move |generation: &BigUint| progress.update(|| fraction(&(generation - &start), most));
    let found = match region {
        Some(region) => pattern.region_period(region, most.clone(), report),
        None if expect.is_some() => pattern.period_dividing(most.clone(), report),
        None => pattern.period(most.clone(), report),
    };
    let evidence = if region.is_some() { Evidence::Observed } else { Evidence::Proved };
    let outcome = print(|out| match found? {
        found if *json => {
            let mut facts = facts(found.as_ref(), evidence);
            expect.iter().for_each(|_| facts["refuted"] = found.is_none().into());
            region.iter().for_each(|_| facts["steps"] = most.to_string().into());
            Ok(writeln!(out, "{facts}")?)
        }
        Some(Period { kind: PeriodKind::Dies, transient, .. }) if region.is_some() && transient == BigUint::ZERO => {
            Ok(writeln!(out, "always empty ({evidence}): no live cell ever enters the box")?)
        }
        Some(found) => {
            describe(out, &found, evidence)?;
            Ok(region.iter().try_for_each(|_| writeln!(out, "checked to    step {most}"))?)
        }
        None if expect.is_some() => Ok(writeln!(out, "refuted (proved): it is not the same after {most} steps")?),
        None if region.is_some() => Ok(writeln!(
            out,
            "unknown: within {most} steps the box was neither seen to repeat nor shown to stay empty"
        )?),
        None => Ok(writeln!(out, "unknown: no repeat was found within {most} steps")?),
    });
    session.finish(outcome, Subject::Searched(&pattern))
}

fn facts(found: Option<&Period>, evidence: Evidence) -> serde_json::Value {
    json!({
        "kind": found.map_or("unknown".into(), |found| format!("{:?}", found.kind).to_lowercase()),
        "transient": found.map(|found| found.transient.to_string()),
        "period": found.map(|found| found.period.to_string()),
        "dx": found.map(|found| found.dx.to_string()),
        "dy": found.map(|found| found.dy.to_string()),
        "exact_period": found.and_then(|found| found.exact_period.as_ref()).map(BigUint::to_string),
        "evidence": found.map(|_| evidence.to_string()),
    })
}

pub fn describe(out: &mut dyn Write, found: &Period, evidence: Evidence) -> io::Result<()> {
    let name = match found.kind {
        PeriodKind::Dies => "dies".into(),
        PeriodKind::Still => "still life".into(),
        PeriodKind::Spaceship => format!("spaceship, {}", speed(&found.dx, &found.dy, &found.period)),
        _ => "oscillator".into(),
    };
    writeln!(out, "{name} ({evidence})\ntransient     {}\nperiod        {}", found.transient, found.period)?;
    if found.kind == PeriodKind::Spaceship {
        writeln!(out, "displacement  ({}, {})", found.dx, found.dy)?;
        found.exact_period.iter().try_for_each(|steps| writeln!(out, "exact period  {steps}"))?;
    }
    Ok(())
}

/// In lowest terms, as Life's users write it: `c/4 diagonal`, `2c/5 orthogonal`, `(2,1)c/6 oblique`.
pub fn speed(dx: &BigInt, dy: &BigInt, period: &BigUint) -> String {
    let (fast, slow) = (dx.magnitude().max(dy.magnitude()), dx.magnitude().min(dy.magnitude()));
    let common = fast.gcd(slow).gcd(period);
    let [fast, slow, period] = [fast, slow, period].map(|number| (number / &common).to_string());
    let (cells, direction) = match (&*fast, &*slow) {
        ("1", "0") => (String::new(), "orthogonal"),
        ("1", "1") => (String::new(), "diagonal"),
        (_, "0") => (fast, "orthogonal"),
        _ if fast == slow => (fast, "diagonal"),
        _ => (format!("({fast},{slow})"), "oblique"),
    };
    if period == "1" { format!("{cells}c {direction}") } else { format!("{cells}c/{period} {direction}") }
}
