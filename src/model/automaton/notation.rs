//! Parsing and displaying automata in the notations of Golly and the forums.
//!
//! This file tries each family's parser in turn. Names that need a `.rule` file are looked up in `format/`, which is
//! also where `Automaton` implements `FromStr`.

use super::{Automaton, Family};
use crate::base::error::{Error, Result};
use crate::model::range::RangeRule;
use crate::model::rule::marked::MarkedRule;
use crate::model::rule::notation::{Dialect, refusal, split_topology};
use crate::model::rule::{Neighbourhood, Rule, notation as two_state};
use crate::model::states::MOST_STATES;
use crate::model::table::super_rule;
use crate::model::topology::Topology;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// The rule's name in a pattern file that holds a multi-species world. The file must carry the species too.
pub(crate) const SPECIES_RULE: &str = "Species";

/// The outcome of parsing a rule's text, up to any colon.
pub(crate) enum ParsedRule {
    /// The text is a valid notation for this automaton.
    Notation(Automaton),
    /// The text resembles a notation, but is wrong for the reason given. It could still be the name of a `.rule` file.
    Malformed(String),
    /// The text resembles no notation, so it can only be a name.
    Name,
}

/// Parses `text`, which has no spaces and no grid, in whichever notation it is written.
pub(crate) fn parse_notation(text: &str) -> ParsedRule {
    let lower = text.to_ascii_lowercase();
    // Parses a two-state rule that is followed by `suffix`.
    let marked = |suffix: &str, make: fn(MarkedRule) -> Automaton| {
        let stem = &text[..lower.strip_suffix(suffix)?.len()];
        let parsed = two_state::parse_with_neighbourhood(stem)?;
        Some(parsed.map(|(rule, neighbourhood)| make(MarkedRule { rule, neighbourhood })))
    };
    let notations: [&dyn Fn() -> Option<Result<Automaton, String>>; _] = [
        &|| RangeRule::parse(text).map(|rule| Ok(Family::Range(Arc::new(rule?)).into())),
        &|| marked("history", |rule| Family::History(rule).into()),
        &|| marked("super", |rule| super_rule(rule).into()),
        &|| parse_generations(text),
        &|| two_state::parse(text).map(|rule| rule.map(Automaton::from)),
    ];
    // A MAP string may contain any letters and slashes, so it can resemble another notation. One parser's refusal
    // therefore counts only if no later parser accepts the text.
    let mut first_refusal = None;
    for parsed in notations.into_iter().filter_map(|parse| parse()) {
        match parsed {
            Ok(automaton) => return ParsedRule::Notation(automaton),
            Err(cause) => _ = first_refusal.get_or_insert(cause),
        }
    }
    first_refusal.map_or(ParsedRule::Name, ParsedRule::Malformed)
}

/// Parses a Generations rule: `345/2/4` with survival first, `B2/S345/C4`, `MAP.../4`, or Catagolue's `g4b2s345`. An
/// `H` or a `V` may follow. Returns `None` if the text resembles none of these.
fn parse_generations(text: &str) -> Option<Result<Automaton, String>> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (rule, states) = if let Some(rest) = text.strip_prefix(['g', 'G']).filter(|rest| rest.starts_with(is_digit)) {
        let (states, rule) = rest.split_at(rest.find(['b', 'B'])?);
        (rule.to_owned(), states.trim_end_matches(['/', '_']))
    } else {
        let (rule, last) = text.rsplit_once(['/', '_'])?;
        let states = last.trim_end_matches(['h', 'H', 'v', 'V']);
        let has_halves = rule.contains(['/', '_']) || rule.starts_with("MAP") || last.starts_with(['c', 'C', 'g', 'G']);
        (
            has_halves.then(|| format!("{rule}{}", &last[states.len()..]))?,
            states.trim_start_matches(['c', 'C', 'g', 'G']),
        )
    };
    let rule = two_state::parse(&rule)?;
    Some(rule.and_then(|rule| match states.parse() {
        Ok(2) => Ok(rule.into()),
        Ok(states @ 3..=MOST_STATES) => Ok(Family::Generations(rule, states).into()),
        _ => Err(format!("a Generations rule ends with its number of states, from 2 to {MOST_STATES}")),
    }))
}

impl Rule {
    /// Parses a rule that may end with a grid, such as `:Tw,h` for a torus or `:Pw,h` for a bounded plane.
    ///
    /// ```
    /// use lifeleap::{Rule, Size, Topology};
    ///
    /// let (rule, topology) = Rule::parse_with_topology("23/36:T80,60")?;
    /// assert_eq!(rule.to_string(), "B36/S23");
    /// assert_eq!(topology, Some(Topology::Torus(Size::new(80, 60)?)));
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails if the rule or the grid is malformed, or if the rule needs an [`Automaton`] for its states or its range.
    pub fn parse_with_topology(text: &str) -> Result<(Self, Option<Topology>)> {
        let (name, topology) = split_topology(text)?;
        let rule = match parse_notation(&name) {
            ParsedRule::Notation(Automaton { family: Family::Binary(rule), .. }) => Ok(rule),
            ParsedRule::Notation(_) => Err("it needs an Automaton, for its states or its range".into()),
            ParsedRule::Malformed(cause) => Err(cause),
            ParsedRule::Name => Err("no rule has that name, of those with two states; use B/S, Hensel or MAP".into()),
        };
        Ok((rule.map_err(|cause| refusal(text, &cause))?, topology))
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match Self::parse_with_topology(text)? {
            (rule, None) => Ok(rule),
            _ => Err(refusal(text, "a grid cannot be given here")),
        }
    }
}

impl fmt::Display for Automaton {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.notation(Dialect::Native))
    }
}

impl Automaton {
    /// Returns the automaton's simplest notation that `dialect` can read, or its name if it has no notation.
    pub(crate) fn notation(&self, dialect: Dialect) -> String {
        match &self.family {
            Family::Binary(rule) => rule.notation(dialect),
            Family::Generations(rule, states) => match rule.halves(dialect) {
                Some([birth, survival, suffix]) => format!("{survival}/{birth}/{states}{suffix}"),
                None => format!("{}/{states}", rule.map_string(Neighbourhood::Moore)),
            },
            Family::History(marked) => marked.notation(dialect) + "History",
            Family::Range(rule) => rule.notation.clone(),
            Family::Table(table) => table.marked.map_or(table.name.clone(), |it| it.notation(dialect) + "Super"),
            Family::Species(_) => self.rule.map_or(SPECIES_RULE.into(), |rule| rule.notation(dialect)),
        }
    }
}
