//! The rule that picks an engine at a review.
//!
//! 1. The *favourite* is the engine that is known to be the cheapest, counting the move of the cells to it.
//! 2. Every engine has a *stake*: the time that it may lose against the best of the others, its moves included. That is a
//!    share of the run: the time spent, and the other's for the steps ahead, as far as those can be counted on.
//! 3. An engine that might be much faster than the favourite, or a stepper that has never been timed, is tried when what is
//!    left of its stake is more than the moves take, and more than half of what it has lost. So tries grow longer and rarer.
//! 4. A gambler keeps the cells until it has lost its stake, even in the middle of a jump, or cannot win. Then the
//!    favourite takes them.

use super::accounts::{CLEARLY_LESS, Limits, Planner};
use super::estimate::{Estimate, Outlook, Promise, is_jumping};
use crate::model::stats::Method;

/// Each review comes when the run is this many times as old as at the last.
const REVIEW_SPACING: f64 = 1.25;
/// It also waits for many times what the last one took: under a stepper, which may have to be changed soon, and under a
/// gambler, whose stake watches over it anyway.
const RUN_PER_REVIEW: [f64; 2] = [20.0, 80.0];

/// The stake of a promising engine, and of any other, as a share of the run. More finds out slow starters, and
/// wastes more on those that never get going.
const PROMISING_SHARE: f64 = 0.2;
const UNPROMISING_SHARE: f64 = 0.015;
/// However early in the run, a promising engine that is on trial may lose what so many moves to it and back would take.
const MOVES_AT_STAKE: f64 = 1.5;
/// While it is behind and not catching up, an engine may grow by half of what its rival would take, so many bytes more,
/// and so many for each second of its stake.
pub(super) const MEMORY_ALLOWED: [f64; 2] = [36e6, 12e6];
/// An engine is worth trying if at its best it would take under this share of the favourite's time.
const WORTH_TRYING: f64 = 0.5;
/// Processors differ, so a stepper that has not been timed is worth trying if its price is under so many times that time.
const PRICE_ERROR: f64 = 1.5;
/// However young the run, so many more steps are counted on. It takes about that long to notice a cycle.
const FEWEST_STEPS_AHEAD: f64 = 48.0;

const PROCESSOR_STEPPERS: [Method; 2] = [Method::Dense, Method::Tiles];

impl Planner {
    /// The engine that should have the cells, or `None` if all have failed. Making the offers took `seconds`.
    pub fn review(
        &mut self,
        current: Method,
        estimates: &[Estimate],
        outlook: Outlook,
        seconds: f64,
    ) -> Option<Method> {
        self.spent += seconds;
        let are_settling = self.measure(current, estimates, outlook.activity);
        let pause = |method: Method| seconds * RUN_PER_REVIEW[usize::from(is_jumping(method))];
        let review = Review { planner: self, current, estimates, outlook, are_settling, pause: pause(Method::Tiles) };
        let (&next, limits) = review.decide()?;
        // A new stepper has been timed once it has run about as long as its entry. One that takes the cells back after a
        // try is not new, and so a try that fails at once is not soon made again.
        let is_back = is_jumping(current) && !is_jumping(next.method) && self.has_timed(next.method);
        let usual = if next.method == current || is_back { self.spent * (REVIEW_SPACING - 1.0) } else { next.entry };
        (self.limits, self.next_review) = (limits, self.spent + usual.max(pause(next.method)));
        (self.price, self.has_given_up) = (Some(next.price), false);
        Some(next.method)
    }
}

/// The seconds of its stake that an engine must have left to be tried. The more it has lost, the longer and rarer its tries.
fn shortest_try(moves: f64, lost: f64) -> f64 {
    moves.max(lost / 2.0)
}

/// All that a choice is made from.
struct Review<'a> {
    planner: &'a Planner,
    current: Method,
    estimates: &'a [Estimate],
    outlook: Outlook,
    are_settling: bool,
    pause: f64,
}

impl Review<'_> {
    fn decide(&self) -> Option<(&Estimate, Limits)> {
        let gambler = self.candidates().find(|estimate| estimate.method == self.current && is_jumping(estimate.method));
        let kept = gambler.and_then(|gambler| Some((gambler, self.limits_to_stay(gambler)?)));
        let incumbent = match kept {
            Some((gambler, _)) => gambler,
            None => self
                .favourite(gambler)
                .or_else(|| self.working().find(|estimate| estimate.method == Method::Hashlife))?,
        };
        let challenger = self
            .candidates()
            .filter(|estimate| self.is_worth_trying(estimate, incumbent))
            .min_by(|a, b| b.promise.cmp(&a.promise).then(self.lost(a).total_cmp(&self.lost(b))));
        Some(match (challenger, kept) {
            (Some(challenger), _) => (challenger, self.limits(challenger)),
            (None, Some(kept)) => kept,
            // Whatever the favourite has lost before, it must be able to get on.
            (None, None) => {
                let limits = self.limits(incumbent);
                (
                    incumbent,
                    Limits {
                        seconds: self.lost(incumbent) + limits.seconds.max(self.pause),
                        bytes: f64::INFINITY,
                        ..limits
                    },
                )
            }
        })
    }

    /// The engine that is known to be the cheapest, `but` for one. The holder has the benefit of the doubt.
    fn favourite(&self, but: Option<&Estimate>) -> Option<&Estimate> {
        let others = self.candidates().filter(|estimate| but.is_none_or(|but| but.method != estimate.method));
        let costs = others.filter_map(|estimate| {
            let doubt = if estimate.method == self.current { CLEARLY_LESS } else { 1.0 };
            Some((estimate, doubt * self.rate(estimate)? * self.sure_steps() + self.entry(estimate)))
        });
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(estimate, _)| estimate)
    }

    /// The seconds that an engine may have lost against a rival whose steps take so many seconds: before it is tried, or
    /// `on_trial`.
    fn stake(&self, estimate: &Estimate, rival: &Estimate, rate: f64, on_trial: bool) -> f64 {
        let (run, rest) = (self.run_seconds(estimate, rival, rate), rate * self.outlook.steps);
        if !self.is_promising(estimate, rival) {
            return run * UNPROMISING_SHARE;
        }
        // A try needs time for its moves, but that must be in proportion to what it can gain.
        let is_strong = estimate.promise == Promise::Strong;
        let most_for_moves = if is_strong && estimate.method == self.current {
            rival.entry + rest
        } else if on_trial || is_strong && !self.is_timed_gambler(rival) {
            PROMISING_SHARE * rest
        } else {
            0.0
        };
        (MOVES_AT_STAKE * (estimate.entry + rival.entry)).min(most_for_moves).max(run * PROMISING_SHARE)
    }

    /// The time spent, and a rival's for the steps ahead that can be counted on.
    fn run_seconds(&self, estimate: &Estimate, rival: &Estimate, rate: f64) -> f64 {
        let (Outlook { steps, may_end_early, .. }, &Planner { spent, spent_before, .. }) = (self.outlook, self.planner);
        // A gambler may speed up at any time, so its rate says little of the steps far ahead. StreamLife always has one
        // to beat, since Hashlife could take the same trees.
        let faces_gambler = self.is_timed_gambler(rival) || estimate.method == Method::Streamlife;
        let is_unsure = may_end_early || self.are_settling || faces_gambler;
        let ahead = rate * if is_unsure { self.sure_steps() } else { steps };
        // Towards the end there is little left to gain.
        spent_before + (spent - spent_before + ahead).min(3.0 * rate * steps)
    }

    fn is_promising(&self, estimate: &Estimate, rival: &Estimate) -> bool {
        let has_promise =
            estimate.promise == Promise::Strong || estimate.promise == Promise::Fair && !self.are_settling;
        // StreamLife is a rival only where it has shown that there are streams.
        has_promise && rival.method != Method::Streamlife
    }

    fn is_timed_gambler(&self, estimate: &Estimate) -> bool {
        is_jumping(estimate.method) && self.planner.has_timed(estimate.method)
    }

    fn is_worth_trying(&self, estimate: &Estimate, incumbent: &Estimate) -> bool {
        let best = self.candidates().filter_map(|other| self.rate(other)).reduce(f64::min);
        // A gambler that is behind is on trial itself, which is not broken off for another.
        let is_on_trial = |&rate: &f64| is_jumping(incumbent.method) && Some(rate) > best;
        let Some(rate) = self.rate(incumbent).or(best).filter(|rate| !is_on_trial(rate)) else { return false };
        let (lost, moves) = (self.lost(estimate), estimate.entry + incumbent.entry);
        let is_untimed = PROCESSOR_STEPPERS.contains(&estimate.method) && !self.planner.has_timed(estimate.method);
        let is_light = estimate.bytes < incumbent.bytes + MEMORY_ALLOWED[0];
        ![self.current, incumbent.method].contains(&estimate.method)
            && estimate.price < rate * if is_untimed && is_light { PRICE_ERROR } else { WORTH_TRYING }
            && self.stake(estimate, incumbent, rate, false) - lost >= shortest_try(moves, lost)
            // Until the holder has been timed, there is no knowing what is at stake.
            && (estimate.promise == Promise::Strong || self.planner.has_timed(self.current))
    }

    /// What an engine that takes the cells now is held to.
    fn limits(&self, estimate: &Estimate) -> Limits {
        let Some((rival, rate)) = self.favourite(Some(estimate)).and_then(|rival| Some((rival, self.rate(rival)?)))
        else {
            return Limits {
                rival: Some(f64::INFINITY),
                seconds: f64::INFINITY,
                bytes: f64::INFINITY,
                is_gaining: false,
            };
        };
        let seconds = self.stake(estimate, rival, rate, true);
        let bytes = rival.bytes / 2.0 + MEMORY_ALLOWED[0] + MEMORY_ALLOWED[1] * seconds;
        let is_gaining = self.rate(estimate).is_some_and(|own| own < rate);
        Limits { rival: Some(rate), seconds, bytes, is_gaining }
    }

    /// The same for a gambler that has the cells, unless it must give them up.
    fn limits_to_stay(&self, own: &Estimate) -> Option<Limits> {
        let (mut limits, old) = (self.limits(own), self.planner.limits);
        // What has been staked on a long run is not taken back.
        if old.rival.is_some_and(f64::is_finite) && !self.outlook.may_end_early {
            (limits.seconds, limits.bytes) = (limits.seconds.max(old.seconds), limits.bytes.max(old.bytes));
        }
        // If a stepper is cheap to try, its own time is a surer guide to the stake than its price.
        let (is_new, lost) = (self.planner.segments == 0, self.lost(own));
        let is_early = is_new && own.promise < Promise::Strong && self.planner.spent_before == 0.0;
        let Some(rival) = self.favourite(Some(own)) else { return Some(limits) };
        let (steps, own_rate) = (self.outlook.steps, self.rate(own));
        let rivals_steps = self.rate(rival)? * steps;
        let rivals_finish = rival.entry + rivals_steps;
        // One that has yet to run must be worth trying, as any challenger must.
        let can_win = match own_rate {
            Some(rate) => rate.min(own.price) * steps < rivals_finish,
            None => self.entry(own) + own.price * steps < rival.entry + WORTH_TRYING * rivals_steps,
        };
        let has_stake = limits.seconds - lost > if is_new { shortest_try(own.entry, lost) } else { 0.0 };
        if can_win && has_stake && !(self.planner.has_given_up || is_early) {
            return Some(limits);
        }
        // Near the end it may be cheaper to finish than to move.
        (own_rate? * steps < rivals_finish).then(|| Limits {
            seconds: lost + rival.entry.max(self.pause),
            bytes: f64::INFINITY,
            ..limits
        })
    }

    fn working(&self) -> impl Iterator<Item = &Estimate> {
        self.estimates.iter().filter(|estimate| !self.planner.account(estimate.method).is_barred)
    }

    fn candidates(&self) -> impl Iterator<Item = &Estimate> {
        self.working().filter(|estimate| estimate.promise != Promise::LastResort)
    }

    fn lost(&self, estimate: &Estimate) -> f64 {
        self.planner.account(estimate.method).lost
    }

    /// What is left to pay before an engine is up to speed.
    fn entry(&self, estimate: &Estimate) -> f64 {
        let has_started = !is_jumping(self.current) || self.planner.segments > 0;
        if estimate.method == self.current && has_started { 0.0 } else { estimate.entry }
    }

    /// The seconds for a step, if they are known.
    fn rate(&self, estimate: &Estimate) -> Option<f64> {
        match self.planner.account(estimate.method).measured {
            None => (!is_jumping(estimate.method)).then(|| estimate.price * self.usual_correction(estimate)),
            Some(then) if is_jumping(estimate.method) || estimate.method == self.current => Some(then.rate),
            Some(then) => Some(then.rate * (estimate.price + estimate.error) / (then.price + estimate.error)),
        }
    }

    /// How many times its price a stepper takes, going by the others on the same processor.
    fn usual_correction(&self, estimate: &Estimate) -> f64 {
        let others = PROCESSOR_STEPPERS.into_iter().filter(|&other| ![other, Method::Gpu].contains(&estimate.method));
        others
            .filter_map(|other| self.planner.account(other).measured)
            .next()
            .map_or(1.0, |then| then.rate / then.price)
    }

    /// The steps that can be counted on even if the run ends early: as many again as have been taken.
    fn sure_steps(&self) -> f64 {
        self.outlook.steps.min(self.planner.total.steps + FEWEST_STEPS_AHEAD)
    }
}
