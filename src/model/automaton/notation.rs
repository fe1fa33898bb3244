//! Automata as Golly and the forums spell them.

use super::{Automaton, Family, MOST_STATES};
use crate::base::error::{Error, Result};
use crate::model::range::RangeRule;
use crate::model::rule::marked::MarkedRule;
use crate::model::rule::notation::{Audience, refusal, split_grid};
use crate::model::rule::{Neighbourhood, Rule, notation as two_state};
use crate::model::table::super_rule;
use crate::model::topology::Topology;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// A world's name in a pattern file, which must carry its species too.
pub(crate) const SPECIES_RULE: &str = "Species";

/// What the text before a rule's colon turns out to be.
pub(crate) enum Spelling {
    Notation(Automaton),
    /// It is like some notation, but wrong for this reason. A file could still have that name.
    Malformed(String),
    Name,
}

/// The text has no spaces.
pub(crate) fn spelling(text: &str) -> Spelling {
    let lower = text.to_ascii_lowercase();
    let marked = |suffix: &str, make: fn(MarkedRule) -> Automaton| {
        let stem = &text[..lower.strip_suffix(suffix)?.len()];
        let parsed = two_state::parse_with_neighbourhood(stem)?;
        Some(parsed.map(|(rule, neighbourhood)| make(MarkedRule { rule, neighbourhood })))
    };
    let notations: [&dyn Fn() -> Option<Result<Automaton, String>>; 5] = [
        &|| RangeRule::parse(text).map(|rule| Ok(Family::Range(Arc::new(rule?)).into())),
        &|| marked("history", |rule| Family::History(rule).into()),
        &|| marked("super", |rule| super_rule(rule).into()),
        &|| generations(text),
        &|| two_state::parse(text).map(|rule| rule.map(Automaton::from)),
    ];
    // A MAP can look like any other notation, since it may have any letters and slashes. So all are tried.
    let mut first_refusal = None;
    for parsed in notations.into_iter().filter_map(|parse| parse()) {
        match parsed {
            Ok(automaton) => return Spelling::Notation(automaton),
            Err(cause) => _ = first_refusal.get_or_insert(cause),
        }
    }
    first_refusal.map_or(Spelling::Name, Spelling::Malformed)
}

/// `345/2/4` with survival first, `B2/S345/C4`, `MAP.../4`, or Catagolue's `g4b2s345`. An `H` or a `V` may follow.
fn generations(text: &str) -> Option<Result<Automaton, String>> {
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
    /// Reads a rule that may end with a grid, such as `:Tw,h` for a torus or `:Pw,h` for a bounded plane.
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
    /// If the rule or the grid is malformed, or only an [`Automaton`] can hold the rule.
    pub fn parse_with_topology(text: &str) -> Result<(Self, Option<Topology>)> {
        let (name, topology) = split_grid(text)?;
        let rule = match spelling(&name) {
            Spelling::Notation(Automaton { family: Family::Binary(rule), .. }) => Ok(rule),
            Spelling::Notation(_) => Err("it needs an Automaton, for its states or its range".into()),
            Spelling::Malformed(cause) => Err(cause),
            Spelling::Name => Err("no rule has that name, of those with two states; use B/S, Hensel or MAP".into()),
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
        formatter.pad(&self.spelling(Audience::People))
    }
}

impl Automaton {
    pub(crate) fn spelling(&self, audience: Audience) -> String {
        match &self.family {
            Family::Binary(rule) => rule.spelling(audience),
            Family::Generations(rule, states) => match rule.halves(audience) {
                Some([birth, survival, suffix]) => format!("{survival}/{birth}/{states}{suffix}"),
                None => format!("{}/{states}", rule.map_string(Neighbourhood::Moore)),
            },
            Family::History(marked) => marked.spelling(audience) + "History",
            Family::Range(rule) => rule.spelling.clone(),
            Family::Table(table) => table.marked.map_or(table.name.clone(), |it| it.spelling(audience) + "Super"),
            Family::Species(_) => self.rule.map_or(SPECIES_RULE.into(), |rule| rule.spelling(audience)),
        }
    }
}
