//! Puts what a search has found into words, for `period`, `identify` and the viewer.

use lifeleap::{BigInt, BigUint, Evidence, Identity, IdentityKind, Period, PeriodKind};
use num_integer::Integer;
use std::cmp::Reverse;
use std::io::{self, Write};

/// A census gives the places of at most this many objects of each kind. The JSON has them all.
const PLACES_SHOWN: usize = 6;

/// Writes a line for each label that has a value, with the values aligned.
pub fn write_facts(out: &mut dyn Write, lines: &[(&str, Option<String>)]) -> io::Result<()> {
    for (label, value) in lines {
        if let Some(value) = value {
            writeln!(out, "{label:<13} {value}")?;
        }
    }
    Ok(())
}

/// Writes what kind of pattern was `found`, and its transient, period and displacement.
pub fn describe_period(out: &mut dyn Write, found: &Period, evidence: Evidence) -> io::Result<()> {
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

/// Returns a speed in lowest terms, as Life's users write it: `c/4 diagonal`, `2c/5 orthogonal`, `(2,1)c/6 oblique`.
fn speed(dx: &BigInt, dy: &BigInt, period: &BigUint) -> String {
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

/// Writes what a pattern was `found` to be, and whether the search was short of time or memory.
pub fn describe_identity(out: &mut dyn Write, found: &Identity) -> io::Result<()> {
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
        return describe_period(out, repeats, evidence);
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
            found
                .growth
                .filter(|_| emits.is_empty())
                .map(|growth| format!("population ~ t^{}", growth_exponent(growth))),
        ),
    ];
    write_facts(out, &lines)?;
    if found.objects.len() > usize::from(is_object) { write_census(out, found) } else { Ok(()) }
}

/// Writes a line for each kind of object, with the commonest first.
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

/// Returns `growth` to two decimal places, with no trailing zeros.
pub fn growth_exponent(growth: f64) -> String {
    ((growth * 100.0).round() / 100.0).to_string()
}
