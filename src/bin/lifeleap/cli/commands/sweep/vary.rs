//! Parses the value of `--vary`: a knob, `=`, and a list of values and ranges. In a sweep, `pattern`, `steps` and
//! `rule` count as knobs too.

use super::ranges::Quantity;
use crate::cli::options::knobs::{Knobs, option_name};
use crate::cli::options::values::steps;
use crate::experiment::{KnobValue, VariedKnob};
use clap::{Args, Command};
use lifeleap::{Automaton, Knob, ReadOptions, Topology};
use std::path::Path;

/// The most commas that one file's name or one rule may have. The limit keeps a long list quick to split.
const MOST_COMMAS: usize = 32;

/// Returns a parser that accepts the engine options, and nothing else.
pub fn knob_parser() -> Command {
    Knobs::augment_args(Command::new("knobs").no_binary_name(true).disable_help_flag(true))
}

/// Parses `text`, such as `gc=drop-all,keep-live`. `options` say where rule files are found.
pub fn parse_vary(text: &str, options: &ReadOptions) -> Result<VariedKnob, String> {
    let (knob, list) = text.split_once('=').unwrap_or((text, ""));
    let is_rule = |text: &str| {
        text.starts_with(':') && text[1..].parse::<Topology>().is_ok()
            || Automaton::parse_with_topology(text, options).is_ok()
    };
    let texts = match knob {
        "pattern" => split(list, |text| Path::new(text).exists()),
        "rule" => split(list, is_rule),
        _ => split(list, |_| false),
    };
    let knobs = Vec::from_iter(Knob::ALL.iter().map(option_name));
    if !["pattern", "steps", "rule"].contains(&knob) && !knobs.iter().any(|known| known == knob) {
        return Err(format!("there is no such knob; the knobs are pattern, steps, rule, {}", knobs.join(", ")));
    }
    let (amount, mut values) = (Quantity::of(knob), Vec::new());
    for text in texts {
        let texts = match amount.zip(text.split_once("..")) {
            Some(((amount, usual_step), (start, rest))) => amount.range(start, rest, usual_step)?,
            None => vec![text],
        };
        for text in texts {
            check(knob, &text)?;
            values.push(
                amount.map_or(Ok(KnobValue { text: text.clone(), log2: None }), |(amount, _)| amount.value(&text))?,
            );
        }
    }
    Ok(VariedKnob { knob: knob.into(), values })
}

/// Splits `list` at its commas. A file's name or a rule may have commas of its own, so the longest stretch that passes
/// `is_one_value` is kept whole.
fn split(list: &str, is_one_value: impl Fn(&str) -> bool) -> Vec<String> {
    let (pieces, mut values, mut next) = (Vec::from_iter(list.split(',')), Vec::new(), 0);
    while next < pieces.len() {
        let stretch = |end: usize| pieces[next..end].join(",").trim().to_owned();
        let mut ends = next + 2..=pieces.len().min(next + 1 + MOST_COMMAS);
        let end = ends.rfind(|&end| is_one_value(&stretch(end))).unwrap_or(next + 1);
        values.push(stretch(end));
        next = end;
    }
    values
}

/// Fails if `knob` cannot have `value`. A pattern and a rule are checked later, by loading them.
fn check(knob: &str, value: &str) -> Result<(), String> {
    match knob {
        "pattern" | "rule" if value.is_empty() => Err("a value is missing".into()),
        "pattern" | "rule" => Ok(()),
        "steps" => steps(value).map(drop),
        _ => knob_parser().try_get_matches_from([format!("--{knob}={value}")]).map(drop).map_err(|error| {
            let message = error.to_string();
            let cause = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            cause.split_whitespace().collect::<Vec<_>>().join(" ")
        }),
    }
}

#[test]
fn a_rule_keeps_its_own_commas() {
    let rules = ["B3/S23:T80,60", "B36/S23", "R2,C0,M0,S2..4,B3..3,NM", ":P9,9", "R2,C2,S2-3,5,B3", "23/3"];
    let varied = parse_vary(&format!("rule={}", rules.join(",")), &ReadOptions::default()).unwrap();
    assert_eq!(Vec::from_iter(varied.values.iter().map(|value| &*value.text)), rules);
}
