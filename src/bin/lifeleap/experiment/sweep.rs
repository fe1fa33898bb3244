//! The plan of a sweep: its combinations of settings, and the order in which they run.

use super::cachegrind::Cachegrind;
use super::machine::Machine;
use crate::text::tame;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const CAP: &str = "max-memory";
const PATTERN: &str = "pattern";
/// Unlike the other knobs, these change the result.
const JOB: [&str; 3] = [PATTERN, "steps", "rule"];

/// An option's name, and its value if it takes one.
pub type Setting = (String, Option<OsString>);

pub struct Varied {
    pub knob: String,
    pub values: Vec<Value>,
}

pub struct Value {
    /// As an option takes it.
    pub text: String,
    /// Its logarithm, if it is an amount. A number of steps may be too large for a float.
    pub log2: Option<f64>,
}

pub struct Input {
    /// Or an apgcode.
    pub file: PathBuf,
    /// Short, but not the same as another's.
    pub name: String,
    pub sha256: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Design {
    /// Every combination of the values.
    Grid,
    /// None of the values, and then each by itself. If each knob has just one, lastly all of them together.
    Ablation,
}

pub struct Sweep {
    /// One for each value of `pattern`, if that is varied.
    pub inputs: Vec<Input>,
    /// The options that every run gets.
    pub settings: Vec<Setting>,
    pub varied: Vec<Varied>,
    pub design: Design,
    /// Which value each knob has in each combination, if any.
    pub combinations: Vec<Vec<Option<usize>>>,
    pub timeout: Duration,
    pub cachegrind: Option<Cachegrind>,
    pub machine: Machine,
}

/// One run's place in a sweep.
#[derive(Clone, Copy)]
pub struct Turn {
    pub combination: usize,
    pub round: Round,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Round {
    /// Counted from 1. The times of other runs mean nothing.
    Timed(u16),
    Cachegrind,
    /// With `--reuse`, and no cap.
    Forecast,
}

impl Design {
    /// In a grid, the first knob changes fastest.
    pub fn combinations(self, varied: &[Varied]) -> Vec<Vec<Option<usize>>> {
        let counts = Vec::from_iter(varied.iter().map(|varied| varied.values.len()));
        if self == Self::Grid {
            let digit = |rest: &mut usize, &count| Some(Some(std::mem::replace(rest, *rest / count) % count));
            return (0..counts.iter().product()).map(|number| counts.iter().scan(number, digit).collect()).collect();
        }
        let mut combinations = vec![vec![None; counts.len()]];
        for (knob, &count) in counts.iter().enumerate() {
            let alone = |value| (0..counts.len()).map(|other| (other == knob).then_some(value)).collect();
            combinations.extend((0..count).map(alone));
        }
        let has_all = counts.len() > 1 && counts.iter().all(|&count| count == 1);
        combinations.extend(has_all.then(|| vec![Some(0); counts.len()]));
        combinations
    }
}

impl Varied {
    pub fn changes_the_result(&self) -> bool {
        JOB.contains(&&*self.knob)
    }

    pub fn is_cap(&self) -> bool {
        self.knob == CAP
    }
}

impl Sweep {
    /// Each round runs every combination once, every other one backwards, so that a slow spell hits them all alike.
    pub fn order(&self, repeat: u16, has_forecasts: bool) -> Vec<Turn> {
        let count = self.combinations.len();
        let turns = |round: Round| {
            let is_backwards = matches!(round, Round::Timed(number) if number % 2 == 0);
            (0..count)
                .map(move |place| Turn { combination: if is_backwards { count - 1 - place } else { place }, round })
        };
        let rounds = (has_forecasts.then_some(Round::Forecast).into_iter())
            .chain((1..=repeat).map(Round::Timed))
            .chain(self.cachegrind.as_ref().map(|_| Round::Cachegrind));
        let cap = self.varied.iter().position(Varied::is_cap);
        let has_first_cap = |turn: &Turn| {
            cap.is_none_or(|knob| self.combinations[turn.combination][knob] == self.combinations[0][knob])
        };
        rounds.flat_map(turns).filter(|turn| turn.round != Round::Forecast || has_first_cap(turn)).collect()
    }

    /// Whether two combinations differ only in their caps.
    pub fn share_a_forecast(&self, one: usize, other: usize) -> bool {
        let values = self.combinations[one].iter().zip(&self.combinations[other]);
        self.varied.iter().zip(values).all(|(varied, (one, other))| varied.is_cap() || one == other)
    }

    /// Each knob, with the index of its value in a turn.
    pub fn choices(&self, turn: Turn) -> impl Iterator<Item = (&Varied, Option<usize>)> {
        let choices = self.varied.iter().zip(&self.combinations[turn.combination]);
        choices
            .map(move |(varied, choice)| (varied, choice.filter(|_| turn.round != Round::Forecast || !varied.is_cap())))
    }

    pub fn input(&self, combination: usize) -> &Input {
        let knob = self.varied.iter().position(|varied| varied.knob == PATTERN);
        &self.inputs[knob.and_then(|knob| self.combinations[combination][knob]).unwrap_or(0)]
    }

    /// All the options of a turn's run. A later one overrides an earlier.
    pub fn options(&self, turn: Turn) -> Vec<Setting> {
        let fixed = self.settings.iter().filter(|(name, _)| turn.round != Round::Forecast || name != CAP).cloned();
        let varied = self.choices(turn).filter(|(varied, _)| varied.knob != PATTERN);
        let varied = varied.filter_map(|(varied, choice)| {
            Some((varied.knob.clone(), Some(varied.values[choice?].text.clone().into())))
        });
        fixed.chain(varied).collect()
    }

    pub fn cap(&self, combination: usize) -> Option<u64> {
        let (_, value) = self.options(Turn::timed(combination)).into_iter().rfind(|(name, _)| name == CAP)?;
        lifeleap::parse_memory_size(value?.to_str()?).ok()
    }

    /// A value, for people to read.
    pub fn label(&self, varied: &Varied, value: usize) -> String {
        tame(if varied.knob == PATTERN { &self.inputs[value].name } else { &varied.values[value].text })
    }

    /// What sets a turn apart, by the knobs from some place on.
    pub fn name(&self, turn: Turn, skipped: usize) -> String {
        let named = |(varied, choice): (&Varied, Option<usize>)| {
            let label = self.label(varied, choice?);
            Some(if varied.knob == PATTERN { label } else { format!("{}={label}", varied.knob) })
        };
        match (self.design, Vec::from_iter(self.choices(turn).skip(skipped).filter_map(named))) {
            (Design::Ablation, changes) if changes.is_empty() => "no change".into(),
            (Design::Ablation, changes) if changes.len() > 1 => "all of these".into(),
            (_, changes) => changes.join(" "),
        }
    }
}

impl Turn {
    pub fn timed(combination: usize) -> Self {
        Self { combination, round: Round::Timed(1) }
    }
}
