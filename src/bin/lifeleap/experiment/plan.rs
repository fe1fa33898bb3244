//! The plan of a sweep: its combinations of settings, and the order in which they run.

use super::cachegrind::Cachegrind;
use super::machine::Machine;
use crate::text::escape_controls;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const MAX_MEMORY: &str = "max-memory";
const PATTERN: &str = "pattern";
/// The knobs that define a run's job. Unlike the others, they change its result.
const JOB_KNOBS: [&str; 3] = [PATTERN, "steps", "rule"];

/// An option's name without its leading hyphens, and its value if it takes one.
pub type CommandOption = (String, Option<OsString>);

/// A knob that a sweep varies, and the values that it tries.
pub struct VariedKnob {
    pub knob: String,
    pub values: Vec<KnobValue>,
}

/// One value of a varied knob.
pub struct KnobValue {
    /// The value as the knob's option takes it.
    pub text: String,
    /// The value's logarithm to base 2, if it is numeric. The value itself may be too large for a float.
    pub log2: Option<f64>,
}

/// A pattern that a sweep runs.
pub struct PatternFile {
    /// The pattern's path, or its apgcode or RLE.
    pub file: PathBuf,
    /// A name for tables and plots: the file's own name, or its whole path if another file has that name too.
    pub name: String,
    pub sha256: String,
}

/// Which combinations of the knobs' values a sweep tries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SweepKind {
    /// Every combination of the values.
    AllCombinations,
    /// First none of the values, and then each by itself. If there are several knobs with one value each, the last
    /// combination has all of them together.
    Ablation,
}

/// Everything that a sweep will do.
pub struct SweepPlan {
    /// The pattern, or one for each value of `pattern` if that is varied.
    pub inputs: Vec<PatternFile>,
    /// The options that every run gets.
    pub fixed_options: Vec<CommandOption>,
    pub varied: Vec<VariedKnob>,
    pub kind: SweepKind,
    /// For each combination, the index of each varied knob's value. `None` means that the knob is not changed.
    pub combinations: Vec<Vec<Option<usize>>>,
    /// The time limit of a timed run.
    pub timeout: Duration,
    pub cachegrind: Option<Cachegrind>,
    pub machine: Machine,
}

/// One run of a sweep, before it is made.
#[derive(Clone, Copy)]
pub struct PlannedRun {
    /// An index into the plan's combinations.
    pub combination: usize,
    pub round: Round,
}

/// One pass over a sweep's combinations, and its purpose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Round {
    /// One of the repeats, counted from 1. Only these runs' times mean anything.
    Timed(u16),
    /// Runs under valgrind, which count misses in simulated caches.
    Cachegrind,
    /// Runs with `--reuse` and no cap, which forecast the misses under any cap.
    Forecast,
}

impl SweepKind {
    /// Returns the combinations of the `varied` knobs' values. Among all combinations, the first knob changes fastest.
    pub fn combinations(self, varied: &[VariedKnob]) -> Vec<Vec<Option<usize>>> {
        let counts = Vec::from_iter(varied.iter().map(|varied| varied.values.len()));
        if self == Self::AllCombinations {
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

impl VariedKnob {
    pub fn changes_the_result(&self) -> bool {
        JOB_KNOBS.contains(&&*self.knob)
    }

    pub fn is_cap(&self) -> bool {
        self.knob == MAX_MEMORY
    }
}

impl SweepPlan {
    /// Returns the runs in the order in which they are made, with `repeat` timed rounds.
    ///
    /// Each round runs every combination once, and every other timed round goes backwards, so that a slow spell of the
    /// machine hits all combinations alike. One forecast serves for all caps, so only the first cap has one.
    pub fn order(&self, repeat: u16, has_forecasts: bool) -> Vec<PlannedRun> {
        let count = self.combinations.len();
        let runs_of = |round: Round| {
            let is_backwards = matches!(round, Round::Timed(number) if number % 2 == 0);
            (0..count).map(move |place| PlannedRun {
                combination: if is_backwards { count - 1 - place } else { place },
                round,
            })
        };
        let rounds = (has_forecasts.then_some(Round::Forecast).into_iter())
            .chain((1..=repeat).map(Round::Timed))
            .chain(self.cachegrind.as_ref().map(|_| Round::Cachegrind));
        let cap = self.varied.iter().position(VariedKnob::is_cap);
        let has_first_cap = |planned: &PlannedRun| {
            cap.is_none_or(|knob| self.combinations[planned.combination][knob] == self.combinations[0][knob])
        };
        rounds.flat_map(runs_of).filter(|planned| planned.round != Round::Forecast || has_first_cap(planned)).collect()
    }

    /// Returns whether two combinations differ only in their caps.
    pub fn share_a_forecast(&self, one: usize, other: usize) -> bool {
        let values = self.combinations[one].iter().zip(&self.combinations[other]);
        self.varied.iter().zip(values).all(|(varied, (one, other))| varied.is_cap() || one == other)
    }

    /// Returns each varied knob, with the index of its value in the `planned` run. A forecast has no value for the cap.
    pub fn choices(&self, planned: PlannedRun) -> impl Iterator<Item = (&VariedKnob, Option<usize>)> {
        let choices = self.varied.iter().zip(&self.combinations[planned.combination]);
        choices.map(move |(varied, choice)| {
            (varied, choice.filter(|_| planned.round != Round::Forecast || !varied.is_cap()))
        })
    }

    /// Returns the pattern that `combination` runs.
    pub fn input(&self, combination: usize) -> &PatternFile {
        let knob = self.varied.iter().position(|varied| varied.knob == PATTERN);
        &self.inputs[knob.and_then(|knob| self.combinations[combination][knob]).unwrap_or(0)]
    }

    /// Returns all the options of the `planned` run. A later option overrides an earlier one.
    pub fn options(&self, planned: PlannedRun) -> Vec<CommandOption> {
        let fixed = self
            .fixed_options
            .iter()
            .filter(|(name, _)| planned.round != Round::Forecast || name != MAX_MEMORY)
            .cloned();
        let varied = self.choices(planned).filter(|(varied, _)| varied.knob != PATTERN);
        let varied = varied.filter_map(|(varied, choice)| {
            Some((varied.knob.clone(), Some(varied.values[choice?].text.clone().into())))
        });
        fixed.chain(varied).collect()
    }

    /// Returns the cap of `combination` in bytes, if it has one.
    pub fn cap(&self, combination: usize) -> Option<u64> {
        let (_, value) =
            self.options(PlannedRun::timed(combination)).into_iter().rfind(|(name, _)| name == MAX_MEMORY)?;
        lifeleap::parse_memory_size(value?.to_str()?).ok()
    }

    /// Returns the value of `varied` that has the index `value`, for people to read.
    pub fn label(&self, varied: &VariedKnob, value: usize) -> String {
        escape_controls(if varied.knob == PATTERN { &self.inputs[value].name } else { &varied.values[value].text })
    }

    /// Returns a name that tells the `planned` run from others, such as `gc=drop-all batch=1`. The first `skipped`
    /// knobs are left out.
    pub fn name(&self, planned: PlannedRun, skipped: usize) -> String {
        let named = |(varied, choice): (&VariedKnob, Option<usize>)| {
            let label = self.label(varied, choice?);
            Some(if varied.knob == PATTERN { label } else { format!("{}={label}", varied.knob) })
        };
        match (self.kind, Vec::from_iter(self.choices(planned).skip(skipped).filter_map(named))) {
            (SweepKind::Ablation, changes) if changes.is_empty() => "no change".into(),
            (SweepKind::Ablation, changes) if changes.len() > 1 => "all of these".into(),
            (_, changes) => changes.join(" "),
        }
    }
}

impl PlannedRun {
    /// Returns the first timed run of `combination`.
    pub fn timed(combination: usize) -> Self {
        Self { combination, round: Round::Timed(1) }
    }
}
