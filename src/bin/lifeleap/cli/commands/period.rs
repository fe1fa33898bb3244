//! `lifeleap period`: how a pattern repeats.

use crate::cli::options::input::InputOptions;
use crate::cli::options::reports::{ReportSubject, RunOptions};
use crate::cli::options::values::{rect, steps};
use crate::cli::support::describe::describe_period;
use crate::cli::support::progress::{Progress, fraction};
use crate::cli::support::streams::print;
use anyhow::Result;
use lifeleap::{BigUint, Evidence, Period, PeriodKind, Rect};
use serde_json::json;

/// Find a pattern's transient, period and displacement
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap period xq4_153 --torus 9973x10000
  lifeleap period examples/gosper-gun.rle --region 0,0,36,9
  lifeleap period xp15_4r4z4r4 --expect 60")]
pub struct Arguments {
    #[command(flatten)]
    input: InputOptions,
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

pub fn run(Arguments { input, max_steps, region, expect, json, options }: &Arguments) -> Result<()> {
    let mut monitor = options.monitor(&input.file, None)?;
    let mut pattern = input.load_live_cells(&monitor.settings, options.quiet)?;
    monitor.start_running(false)?;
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
            let mut facts = to_json(found.as_ref(), evidence);
            expect.iter().for_each(|_| facts["refuted"] = found.is_none().into());
            region.iter().for_each(|_| facts["steps"] = most.to_string().into());
            Ok(writeln!(out, "{facts}")?)
        }
        Some(Period { kind: PeriodKind::Dies, transient, .. }) if region.is_some() && transient == BigUint::ZERO => {
            Ok(writeln!(out, "always empty ({evidence}): no live cell ever enters the box")?)
        }
        Some(found) => {
            describe_period(out, &found, evidence)?;
            Ok(region.iter().try_for_each(|_| writeln!(out, "checked to    step {most}"))?)
        }
        None if expect.is_some() => Ok(writeln!(out, "refuted (proved): it is not the same after {most} steps")?),
        None if region.is_some() => Ok(writeln!(
            out,
            "unknown: within {most} steps the box was neither seen to repeat nor shown to stay empty"
        )?),
        None => Ok(writeln!(out, "unknown: no repeat was found within {most} steps")?),
    });
    monitor.finish(outcome, ReportSubject::Searched(&pattern))
}

/// Returns the answer as a JSON object. If no period was `found`, its kind is "unknown" and the rest is null.
fn to_json(found: Option<&Period>, evidence: Evidence) -> serde_json::Value {
    json!({
        "kind": found.map_or("unknown".into(), |found| found.kind.to_string()),
        "transient": found.map(|found| found.transient.to_string()),
        "period": found.map(|found| found.period.to_string()),
        "dx": found.map(|found| found.dx.to_string()),
        "dy": found.map(|found| found.dy.to_string()),
        "exact_period": found.and_then(|found| found.exact_period.as_ref()).map(BigUint::to_string),
        "evidence": found.map(|_| evidence.to_string()),
    })
}
