//! Groups a sweep's runs by their combination of settings, and sums up each group.

use super::measured_run::{MeasuredRun, Status};
use super::plan::{Round, SweepPlan};
use super::report::Report;
use std::collections::HashMap;

/// The runs that a sweep has made.
pub struct Results<'a> {
    pub plan: &'a SweepPlan,
    pub runs: &'a [MeasuredRun],
    /// A group for each of the plan's combinations, in the same order.
    pub groups: Vec<RunGroup<'a>>,
}

/// The runs of one combination.
#[derive(Default)]
pub struct RunGroup<'a> {
    /// The reports of the timed runs that finished, fastest first.
    pub finished: Vec<&'a Report>,
    /// The report of the run that computed the most RESULTs, among the timed runs that timed out.
    cut_off: Option<&'a Report>,
    /// The time limit, if a timed run reached it and none finished. The group is then *cut off*.
    pub cut_off_seconds: Option<f64>,
    /// The run under cachegrind.
    pub simulated: Option<&'a MeasuredRun>,
    pub forecast: Option<&'a MeasuredRun>,
    /// The first run that did not finish, other than a forecast.
    pub unfinished: Option<&'a MeasuredRun>,
}

impl<'a> Results<'a> {
    pub fn new(plan: &'a SweepPlan, runs: &'a [MeasuredRun]) -> Self {
        let mut groups = Vec::from_iter(plan.combinations.iter().map(|_| RunGroup::default()));
        for run in runs {
            let group = &mut groups[run.planned.combination];
            match (run.planned.round, &run.status) {
                (Round::Forecast, _) => group.forecast = Some(run),
                (Round::Cachegrind, _) => group.simulated = Some(run),
                (Round::Timed(_), Status::TimedOut(limit)) => {
                    group.cut_off = group.cut_off.into_iter().chain(&run.report).max_by_key(|report| report.misses());
                    group.cut_off_seconds = Some(limit.as_secs_f64());
                }
                (Round::Timed(_), _) => group.finished.extend(run.finished()),
            }
            let is_unfinished = run.status != Status::Finished && run.planned.round != Round::Forecast;
            group.unfinished = group.unfinished.or(is_unfinished.then_some(run));
        }
        for group in &mut groups {
            group.finished.sort_by(|a, b| a.simulation_seconds().total_cmp(&b.simulation_seconds()));
            group.cut_off_seconds.take_if(|_| !group.finished.is_empty());
        }
        Self { plan, runs, groups }
    }

    pub fn finished_count(&self) -> usize {
        self.runs.iter().filter_map(MeasuredRun::finished).count()
    }

    /// Returns whether every timed run failed. A run that timed out has measured something, and so has not failed.
    pub fn all_failed(&self) -> bool {
        let mut timed = self.runs.iter().filter(|run| run.is_timed());
        timed.all(|run| matches!(run.status, Status::Failed(_)))
    }

    /// Returns whether all the runs that finished the same job ended with the same cells.
    pub fn all_agree(&self) -> bool {
        let mut firsts = HashMap::new();
        self.runs.iter().filter_map(|run| Some((run.planned, &run.finished()?.fingerprint))).all(|(planned, own)| {
            let job = self.plan.choices(planned).filter(|(varied, _)| varied.changes_the_result());
            *firsts.entry(Vec::from_iter(job.map(|(_, choice)| choice))).or_insert(own) == own
        })
    }
}

impl<'a> RunGroup<'a> {
    /// Returns the report whose counts stand for the group: that of the median time, or else that of a run that timed
    /// out.
    pub fn typical(&self) -> Option<&'a Report> {
        self.finished.get(self.finished.len().saturating_sub(1) / 2).copied().or(self.cut_off)
    }

    /// Returns the least, the median and the greatest value of `figure` in the finished runs. If none finished, all
    /// three are from a run that timed out.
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

    /// Returns the least, the median and the greatest time. For a group that is cut off, all three are the time limit.
    pub fn seconds(&self) -> Option<[f64; 3]> {
        self.cut_off_seconds.map(|limit| [limit; 3]).or_else(|| self.spread(|report| Some(report.simulation_seconds())))
    }

    pub fn is_cut_off(&self) -> bool {
        self.cut_off_seconds.is_some()
    }
}
