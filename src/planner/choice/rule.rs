//! The rule that picks an engine at a review. The [parent module](super) states it in full, and defines its terms.
//!
//! `Review::decide` is the outline. Its four parts are `favourite`, `loss_limit`, `is_worth_trying` and
//! `limits_to_stay`. All times are in seconds.

use super::accounts::{CLEARLY_LESS, Change, Limits, Planner};
use super::estimate::{Estimate, Outlook, Promise, is_jumping};
use crate::model::stats::Method;

/// A review is due when the run has lasted this many times as long as at the last one. A lower number notices changes
/// sooner, and spends more time on reviews.
const REVIEW_SPACING: f64 = 1.25;
/// The run also goes on for at least this many times as long as the last review took. The first figure is for a
/// stepping engine, which may need replacing soon, and the second for a jumping engine, which its loss limit stops
/// anyway.
const RUN_PER_REVIEW: [f64; 2] = [20.0, 80.0];

/// The loss limit of a promising engine, as a share of the run. A higher share finds more engines that start slowly,
/// and wastes more on those that never get going.
const PROMISING_SHARE: f64 = 0.2;
/// The loss limit of any other engine, as a share of the run.
const UNPROMISING_SHARE: f64 = 0.015;
/// However young the run is, a promising engine on trial may lose the time of this many moves to it and back.
const ROUND_TRIPS_RISKED: f64 = 1.5;
/// The memory that any engine may take beyond a share of its rival's. More lets a larger memo pay off, and raises the
/// peak of runs in which it does not.
pub(super) const SPARE_BYTES: f64 = 36e6;
/// The further memory that an engine may take for each second of its loss limit.
const BYTES_PER_SECOND_RISKED: f64 = 12e6;
/// An engine is worth a trial if at its best it would take under this share of the favourite's time.
const WORTH_TRYING: f64 = 0.5;
/// Processors differ, so a stepping engine that has not been timed is worth a trial if its corrected estimate is under
/// this many times the favourite's time.
const ESTIMATE_ERROR: f64 = 1.5;
/// However young the run is, this many more steps are counted on. It takes about that long to notice a cycle.
const FEWEST_STEPS_AHEAD: f64 = 48.0;

/// A run counts as at most this many times the time that remains, since near its end a trial has little to gain.
const MOST_RUN_PER_REST: f64 = 3.0;

const CPU_STEPPING_ENGINES: [Method; 2] = [Method::Dense, Method::Tiles];

impl Planner {
    /// Returns the engine that should have the cells, or `None` if all have failed. Also sets that engine's limits, and
    /// the time of the next review. `seconds` is the time that making the `estimates` took.
    pub fn review(
        &mut self,
        current: Method,
        estimates: &[Estimate],
        outlook: Outlook,
        seconds: f64,
    ) -> Option<Method> {
        self.spent += seconds;
        self.measure(current, estimates);
        let Change { are_settling, growth } = self.compare_with_earlier(outlook);
        let pause = |method: Method| seconds * RUN_PER_REVIEW[usize::from(is_jumping(method))];
        let review =
            Review { planner: self, current, estimates, outlook, are_settling, growth, pause: pause(Method::Tiles) };
        let (&next, limits) = review.decide()?;
        // A new engine is reviewed once it has run for about as long as it took to start. A stepping engine that takes
        // the cells back after a trial is not new, so a trial that fails at once is not soon repeated.
        let is_back = is_jumping(current) && !is_jumping(next.method) && self.has_timed(next.method);
        let usual = if next.method == current || is_back { self.spent * (REVIEW_SPACING - 1.0) } else { next.startup };
        (self.limits, self.next_review) = (limits, self.spent + usual.max(pause(next.method)));
        (self.last_estimate, self.has_given_up) = (Some(next.step_time), false);
        Some(next.method)
    }
}

/// Returns how much of its loss limit an engine must have left to get a trial, given the time of the `moves` to it and
/// back. The more it has `lost`, the longer and rarer its trials are.
fn shortest_trial(moves: f64, lost: f64) -> f64 {
    moves.max(lost / 2.0)
}

/// Everything that one choice is made from.
struct Review<'a> {
    planner: &'a Planner,
    current: Method,
    estimates: &'a [Estimate],
    outlook: Outlook,
    /// Whether the cells are clearly less active than they were.
    are_settling: bool,
    /// How many times as long as the present step the average step ahead should take.
    growth: f64,
    /// The least time until the next review.
    pause: f64,
}

impl Review<'_> {
    /// Returns the estimate of the engine that should have the cells, and the limits to hold that engine to.
    fn decide(&self) -> Option<(&Estimate, Limits)> {
        let jumping = self.candidates().find(|estimate| estimate.method == self.current && is_jumping(estimate.method));
        let kept = jumping.and_then(|jumping| Some((jumping, self.limits_to_stay(jumping)?)));
        // The incumbent is the engine that gets the cells unless another is given a trial.
        let incumbent = match kept {
            Some((jumping, _)) => jumping,
            None => self
                .favourite(jumping)
                .or_else(|| self.working().find(|estimate| estimate.method == Method::Hashlife))?,
        };
        let challenger = self
            .candidates()
            .filter(|estimate| self.is_worth_trying(estimate, incumbent))
            .min_by(|a, b| b.promise.cmp(&a.promise).then(self.lost(a).total_cmp(&self.lost(b))));
        Some(match (challenger, kept) {
            (Some(challenger), _) => (challenger, self.limits(challenger)),
            (None, Some(kept)) => kept,
            // Whatever the favourite has lost before, it must be able to make progress.
            (None, None) => {
                let limits = self.limits(incumbent);
                let seconds = self.lost(incumbent) + limits.seconds.max(self.pause);
                (incumbent, Limits { seconds, bytes: f64::INFINITY, ..limits })
            }
        })
    }

    /// Returns the engine, other than `excluded`, that is known to be fastest over the steps that can be counted on.
    /// The current engine wins unless another is clearly faster.
    fn favourite(&self, excluded: Option<&Estimate>) -> Option<&Estimate> {
        let others =
            self.candidates().filter(|estimate| excluded.is_none_or(|excluded| excluded.method != estimate.method));
        let costs = others.filter_map(|estimate| {
            let discount = if estimate.method == self.current { CLEARLY_LESS } else { 1.0 };
            Some((
                estimate,
                discount * self.known_step_time(estimate)? * self.sure_steps() + self.startup_left(estimate),
            ))
        });
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(estimate, _)| estimate)
    }

    /// Returns the time that an engine may lose against a `rival` whose steps take `step_time`. The limit may be higher
    /// once the engine is `on_trial` than when a trial is only being considered.
    fn loss_limit(&self, estimate: &Estimate, rival: &Estimate, step_time: f64, on_trial: bool) -> f64 {
        let (run, rest) = (self.run_seconds(estimate, rival, step_time), step_time * self.outlook.steps);
        if !self.is_promising(estimate, rival) {
            return run * UNPROMISING_SHARE;
        }
        // A trial needs time for its moves, but that time must be in proportion to what the trial can gain.
        let is_strong = estimate.promise == Promise::Strong;
        let most_for_moves = if is_strong && estimate.method == self.current {
            rival.startup + rest
        } else if on_trial || is_strong && !self.is_timed_jumping_engine(rival) {
            PROMISING_SHARE * rest
        } else {
            0.0
        };
        (ROUND_TRIPS_RISKED * (estimate.startup + rival.startup)).min(most_for_moves).max(run * PROMISING_SHARE)
    }

    /// Returns the length of the run that a loss limit is a share of: the time spent, plus the rival's time for the
    /// steps ahead that can be counted on.
    fn run_seconds(&self, estimate: &Estimate, rival: &Estimate, step_time: f64) -> f64 {
        let (Outlook { steps, may_end_early, .. }, &Planner { spent, spent_before, .. }) = (self.outlook, self.planner);
        // A jumping engine may speed up at any time, so its present speed says little of steps far ahead. StreamLife
        // always competes with one, since Hashlife could take the same trees.
        let faces_jumping_engine = self.is_timed_jumping_engine(rival) || estimate.method == Method::Streamlife;
        let is_unsure = may_end_early || self.are_settling || faces_jumping_engine;
        let rest = step_time * steps * self.growth;
        let ahead = if is_unsure { step_time * self.sure_steps() } else { rest };
        spent_before + (spent - spent_before + ahead).min(MOST_RUN_PER_REST * rest)
    }

    fn is_promising(&self, estimate: &Estimate, rival: &Estimate) -> bool {
        let has_promise =
            estimate.promise == Promise::Strong || estimate.promise == Promise::Fair && !self.are_settling;
        // StreamLife is the rival only where it has shown that there are streams, and no engine is likely to beat it
        // there.
        has_promise && rival.method != Method::Streamlife
    }

    fn is_timed_jumping_engine(&self, estimate: &Estimate) -> bool {
        is_jumping(estimate.method) && self.planner.has_timed(estimate.method)
    }

    /// Returns whether the engine of `estimate` should get a trial in place of `incumbent`.
    fn is_worth_trying(&self, estimate: &Estimate, incumbent: &Estimate) -> bool {
        let best = self.candidates().filter_map(|other| self.known_step_time(other)).reduce(f64::min);
        // A jumping engine that is slower than the best is on trial itself, and that trial is not broken off for
        // another.
        let is_on_trial = |&step_time: &f64| is_jumping(incumbent.method) && Some(step_time) > best;
        let Some(step_time) = self.known_step_time(incumbent).or(best).filter(|step_time| !is_on_trial(step_time))
        else {
            return false;
        };
        let (lost, moves) = (self.lost(estimate), estimate.risked_share * estimate.startup + incumbent.startup);
        let is_untimed = CPU_STEPPING_ENGINES.contains(&estimate.method) && !self.planner.has_timed(estimate.method);
        let is_small = estimate.bytes < incumbent.bytes + SPARE_BYTES;
        let may_be_faster = if is_untimed && is_small {
            self.known_step_time(estimate).is_some_and(|own| own < step_time * ESTIMATE_ERROR)
        } else {
            estimate.step_time < step_time * WORTH_TRYING
        };
        ![self.current, incumbent.method].contains(&estimate.method)
            && may_be_faster
            && self.loss_limit(estimate, incumbent, step_time, false) - lost >= shortest_trial(moves, lost)
            // Until the current engine has been timed, the loss limit is only a guess.
            && (estimate.promise == Promise::Strong || self.planner.has_timed(self.current))
    }

    /// Returns the limits for an engine that takes the cells now. An engine with no rival has none.
    fn limits(&self, estimate: &Estimate) -> Limits {
        let Some((rival, step_time)) =
            self.favourite(Some(estimate)).and_then(|rival| Some((rival, self.known_step_time(rival)?)))
        else {
            return Limits {
                rival_step_time: Some(f64::INFINITY),
                seconds: f64::INFINITY,
                bytes: f64::INFINITY,
                is_gaining: false,
            };
        };
        let seconds = self.loss_limit(estimate, rival, step_time, true);
        // A jumping engine's memory cannot be estimated, but its store has been measured.
        let rival_bytes =
            if is_jumping(rival.method) { self.planner.account(rival.method).baseline_bytes } else { rival.bytes };
        let bytes = rival_bytes / 2.0 + SPARE_BYTES + BYTES_PER_SECOND_RISKED * seconds;
        let is_gaining = self.known_step_time(estimate).is_some_and(|own| own < step_time);
        Limits { rival_step_time: Some(step_time), seconds, bytes, is_gaining }
    }

    /// Returns the limits under which the current engine, which is a jumping one, keeps the cells, or `None` if it must
    /// give them up. `own` is its estimate.
    fn limits_to_stay(&self, own: &Estimate) -> Option<Limits> {
        let (mut limits, old) = (self.limits(own), self.planner.limits);
        // Limits that were granted for a long run are not lowered again.
        if old.rival_step_time.is_some_and(f64::is_finite) && !self.outlook.may_end_early {
            (limits.seconds, limits.bytes) = (limits.seconds.max(old.seconds), limits.bytes.max(old.bytes));
        }
        let (is_new, lost) = (self.planner.segments == 0, self.lost(own));
        // At the start of a first run, an engine without strong promise yields to a stepping engine, whose measured
        // time is a surer basis for the loss limit than its estimate.
        let is_early = is_new && own.promise < Promise::Strong && self.planner.spent_before == 0.0;
        let Some(rival) = self.favourite(Some(own)) else { return Some(limits) };
        let (steps, own_step_time) = (self.outlook.steps, self.known_step_time(own));
        let rival_stepping = self.known_step_time(rival)? * steps;
        let rival_total = rival.startup + rival_stepping;
        // An engine that has yet to run must be worth a trial, as any challenger must.
        let can_win = match own_step_time {
            Some(step_time) => step_time.min(own.step_time) * steps < rival_total,
            None => self.startup_left(own) + own.step_time * steps < rival.startup + WORTH_TRYING * rival_stepping,
        };
        let is_within_limit = limits.seconds - lost > if is_new { shortest_trial(own.startup, lost) } else { 0.0 };
        if can_win && is_within_limit && !(self.planner.has_given_up || is_early) {
            return Some(limits);
        }
        // Near the end of the run it may be quicker to finish than to move.
        (own_step_time? * steps < rival_total).then(|| Limits {
            seconds: lost + rival.startup.max(self.pause),
            bytes: f64::INFINITY,
            ..limits
        })
    }

    /// Returns the estimates of the engines that have not failed.
    fn working(&self) -> impl Iterator<Item = &Estimate> {
        self.estimates.iter().filter(|estimate| !self.planner.account(estimate.method).has_failed)
    }

    /// Returns the estimates of the engines that have not failed and are not a last resort.
    fn candidates(&self) -> impl Iterator<Item = &Estimate> {
        self.working().filter(|estimate| estimate.promise != Promise::LastResort)
    }

    fn lost(&self, estimate: &Estimate) -> f64 {
        self.planner.account(estimate.method).lost
    }

    /// Returns the time that an engine still needs to get up to speed.
    fn startup_left(&self, estimate: &Estimate) -> f64 {
        let has_started = !is_jumping(self.current) || self.planner.segments > 0;
        if estimate.method == self.current && has_started { 0.0 } else { estimate.startup }
    }

    /// Returns the best figure for the time of an engine's step, or `None` for a jumping engine that has not been
    /// timed. For a stepping engine that ran earlier, the measurement is scaled by the change in its estimate since
    /// then.
    fn known_step_time(&self, estimate: &Estimate) -> Option<f64> {
        match self.planner.account(estimate.method).measured {
            None => (!is_jumping(estimate.method)).then(|| estimate.step_time * self.usual_correction(estimate)),
            Some(then) if is_jumping(estimate.method) || estimate.method == self.current => Some(then.actual),
            Some(then) => Some(then.actual * (estimate.step_time + estimate.error) / (then.estimated + estimate.error)),
        }
    }

    /// Returns the factor by which to correct the estimate of a stepping engine that has not been timed. That is the
    /// factor by which the other one on the CPU was out, if it has been timed, and otherwise 1. The GPU's is always 1.
    fn usual_correction(&self, estimate: &Estimate) -> f64 {
        let others = CPU_STEPPING_ENGINES.into_iter().filter(|&other| ![other, Method::Gpu].contains(&estimate.method));
        others
            .filter_map(|other| self.planner.account(other).measured)
            .next()
            .map_or(1.0, |then| then.actual / then.estimated)
    }

    /// Returns the steps that can be counted on even if the run ends early: about as many again as have been taken.
    fn sure_steps(&self) -> f64 {
        self.outlook.steps.min(self.planner.total.steps + FEWEST_STEPS_AHEAD)
    }
}
