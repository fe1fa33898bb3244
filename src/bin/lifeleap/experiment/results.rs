//! A sweep's trials, by combination.

use super::report::Report;
use super::sweep::{Round, Sweep};
use super::trial::{Ending, Trial};
use std::collections::HashMap;

pub struct Results<'a> {
    pub sweep: &'a Sweep,
    pub trials: &'a [Trial],
    pub of_combinations: Vec<Runs<'a>>,
}

/// The trials of one combination.
#[derive(Default)]
pub struct Runs<'a> {
    /// The timed ones that finished, fastest first.
    pub finished: Vec<&'a Report>,
    /// The timed one that came farthest, of those that timed out.
    cut_off: Option<&'a Report>,
    /// The time limit, if they all ran into it.
    pub cut_off_seconds: Option<f64>,
    pub simulated: Option<&'a Trial>,
    pub forecast: Option<&'a Trial>,
    /// The first that did not finish.
    pub trouble: Option<&'a Trial>,
}

impl<'a> Results<'a> {
    pub fn new(sweep: &'a Sweep, trials: &'a [Trial]) -> Self {
        let mut of_combinations = Vec::from_iter(sweep.combinations.iter().map(|_| Runs::default()));
        for trial in trials {
            let runs = &mut of_combinations[trial.turn.combination];
            match (trial.turn.round, &trial.ending) {
                (Round::Forecast, _) => runs.forecast = Some(trial),
                (Round::Cachegrind, _) => runs.simulated = Some(trial),
                (Round::Timed(_), Ending::TimedOut(limit)) => {
                    runs.cut_off = runs.cut_off.into_iter().chain(&trial.report).max_by_key(|report| report.misses());
                    runs.cut_off_seconds = Some(limit.as_secs_f64());
                }
                (Round::Timed(_), _) => runs.finished.extend(trial.finished()),
            }
            let is_trouble = trial.ending != Ending::Finished && trial.turn.round != Round::Forecast;
            runs.trouble = runs.trouble.or(is_trouble.then_some(trial));
        }
        for runs in &mut of_combinations {
            runs.finished.sort_by(|a, b| a.simulation_seconds().total_cmp(&b.simulation_seconds()));
            runs.cut_off_seconds.take_if(|_| !runs.finished.is_empty());
        }
        Self { sweep, trials, of_combinations }
    }

    pub fn finished_count(&self) -> usize {
        self.trials.iter().filter_map(Trial::finished).count()
    }

    /// Whether every timed run failed. One that timed out has measured something, and has not.
    pub fn all_failed(&self) -> bool {
        let mut timed = self.trials.iter().filter(|trial| matches!(trial.turn.round, Round::Timed(_)));
        timed.all(|trial| matches!(trial.ending, Ending::Failed(_)))
    }

    /// Whether all the runs that finished the same job did so with the same cells.
    pub fn all_agree(&self) -> bool {
        let mut firsts = HashMap::new();
        self.trials.iter().filter_map(|trial| Some((trial.turn, &trial.finished()?.fingerprint))).all(|(turn, own)| {
            let job = self.sweep.choices(turn).filter(|(varied, _)| varied.changes_the_result());
            *firsts.entry(Vec::from_iter(job.map(|(_, choice)| choice))).or_insert(own) == own
        })
    }
}

impl<'a> Runs<'a> {
    /// The run whose counts stand for them all.
    pub fn typical(&self) -> Option<&'a Report> {
        self.finished.get(self.finished.len().saturating_sub(1) / 2).copied().or(self.cut_off)
    }

    /// The least, the median and the greatest of some figure. If no run finished, it is that of the typical one.
    pub fn spread(&self, figure: impl Fn(&Report) -> Option<f64>) -> Option<[f64; 3]> {
        let cut_off = self.cut_off.filter(|_| self.finished.is_empty());
        let mut figures = Vec::from_iter(self.finished.iter().copied().chain(cut_off).filter_map(figure));
        figures.sort_by(f64::total_cmp);
        let last = figures.len().checked_sub(1)?;
        Some([figures[0], figures[last / 2].midpoint(figures[last.div_ceil(2)]), figures[last]])
    }

    pub fn median(&self, figure: impl Fn(&Report) -> Option<f64>) -> Option<f64> {
        self.spread(figure).map(|[_, median, _]| median)
    }

    /// The same of the time, which for runs that were cut off is their limit.
    pub fn seconds(&self) -> Option<[f64; 3]> {
        self.cut_off_seconds.map(|limit| [limit; 3]).or_else(|| self.spread(|report| Some(report.simulation_seconds())))
    }

    pub fn is_cut_off(&self) -> bool {
        self.cut_off_seconds.is_some()
    }
}
