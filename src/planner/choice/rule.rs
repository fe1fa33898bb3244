//! The rule that picks an engine at a review.
//!
//! 1. The *favourite* is the engine that is known to be the cheapest, counting the move of the cells to it.
//! 2. Every engine has a *stake*: the time that it may lose against the best of the others, its moves included. That is a
//!    share of the run: the time spent, and the other's for the steps ahead, as far as those can be counted on.
//! 3. An engine that might be much faster than the favourite, or a stepper that has never been timed, is tried when what is
//!    left of its stake is more than the moves take, and more than half of what it has lost. So tries grow longer and rarer.
//! 4. A gambler keeps the cells until it has lost its stake, even in the middle of a jump, or cannot win. Then the
//!    favourite takes them.

use super::{CLEARLY_LESS, Offer, Outlook, Planner, Promise, Terms, is_gambler};
use crate::model::stats::Method;

/// The stake of a promising engine, and of any other, as a share of the run. More finds out slow starters, and
/// wastes more on those that never get going.
const PROMISING_SHARE: f64 = 0.2;
const UNPROMISING_SHARE: f64 = 0.015;
/// However early in the run, a promising engine that is on trial may lose what so many moves to it and back would take.
const MOVES_AT_STAKE: f64 = 1.5;
/// While it is behind and not catching up, an engine may grow by half of what its rival would take, so many bytes more,
/// and so many for each second of its stake.
pub(in crate::planner) const BYTES_AT_STAKE: [f64; 2] = [36e6, 12e6];
/// An engine is worth trying if at its best it would take under this share of the favourite's time.
const WORTH_TRYING: f64 = 0.5;
/// Processors differ, so a stepper that has not been timed is worth trying if its price is under so many times that time.
const PRICE_ERROR: f64 = 1.5;
/// However young the run, so many more steps are counted on. It takes about that long to notice a cycle.
const FEWEST_STEPS_AHEAD: f64 = 48.0;

const PROCESSOR_STEPPERS: [Method; 2] = [Method::Dense, Method::Tiles];

/// The seconds of its stake that an engine must have left to be tried. The more it has lost, the longer and rarer its tries.
fn shortest_try(moves: f64, lost: f64) -> f64 {
    moves.max(lost / 2.0)
}

/// All that a choice is made from.
pub(super) struct Review<'a> {
    pub planner: &'a Planner,
    pub holder: Method,
    pub offers: &'a [Offer],
    pub outlook: Outlook,
    /// Whether the cells are clearly calmer than they were.
    pub are_settling: bool,
    /// The seconds that must pass before another review.
    pub pause: f64,
}

impl Review<'_> {
    /// The engine that should have the cells, and on what terms.
    pub fn decide(&self) -> Option<(&Offer, Terms)> {
        let gambler = self.candidates().find(|offer| offer.method == self.holder && is_gambler(offer.method));
        let kept = gambler.and_then(|gambler| Some((gambler, self.terms_to_stay(gambler)?)));
        let incumbent = match kept {
            Some((gambler, _)) => gambler,
            None => {
                self.favourite(gambler).or_else(|| self.working().find(|offer| offer.method == Method::Hashlife))?
            }
        };
        let challenger = self
            .candidates()
            .filter(|offer| self.is_worth_trying(offer, incumbent))
            .min_by(|a, b| b.promise.cmp(&a.promise).then(self.lost(a).total_cmp(&self.lost(b))));
        Some(match (challenger, kept) {
            (Some(challenger), _) => (challenger, self.terms(challenger)),
            (None, Some(kept)) => kept,
            // Whatever the favourite has lost before, it must be able to get on.
            (None, None) => {
                let terms = self.terms(incumbent);
                (
                    incumbent,
                    Terms {
                        seconds: self.lost(incumbent) + terms.seconds.max(self.pause),
                        bytes: f64::INFINITY,
                        ..terms
                    },
                )
            }
        })
    }

    /// The engine that is known to be the cheapest, `but` for one. The holder has the benefit of the doubt.
    fn favourite(&self, but: Option<&Offer>) -> Option<&Offer> {
        let others = self.candidates().filter(|offer| but.is_none_or(|but| but.method != offer.method));
        let costs = others.filter_map(|offer| {
            let doubt = if offer.method == self.holder { CLEARLY_LESS } else { 1.0 };
            Some((offer, doubt * self.rate(offer)? * self.sure_steps() + self.entry(offer)))
        });
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(offer, _)| offer)
    }

    /// The seconds that an engine may have lost against a rival whose steps take so many seconds: before it is tried, or
    /// `on_trial`.
    fn stake(&self, offer: &Offer, rival: &Offer, rate: f64, on_trial: bool) -> f64 {
        let (run, rest) = (self.run_seconds(offer, rival, rate), rate * self.outlook.steps);
        if !self.is_promising(offer, rival) {
            return run * UNPROMISING_SHARE;
        }
        // A try needs time for its moves, but that must be in proportion to what it can gain.
        let is_strong = offer.promise == Promise::Strong;
        let most_for_moves = if is_strong && offer.method == self.holder {
            rival.entry + rest
        } else if on_trial || is_strong && !self.is_timed_gambler(rival) {
            PROMISING_SHARE * rest
        } else {
            0.0
        };
        (MOVES_AT_STAKE * (offer.entry + rival.entry)).min(most_for_moves).max(run * PROMISING_SHARE)
    }

    /// The time spent, and a rival's for the steps ahead that can be counted on.
    fn run_seconds(&self, offer: &Offer, rival: &Offer, rate: f64) -> f64 {
        let (Outlook { steps, may_end_early, .. }, &Planner { spent, spent_before, .. }) = (self.outlook, self.planner);
        // A gambler may speed up at any time, so its rate says little of the steps far ahead. StreamLife always has one
        // to beat, since Hashlife could take the same trees.
        let faces_gambler = self.is_timed_gambler(rival) || offer.method == Method::Streamlife;
        let is_unsure = may_end_early || self.are_settling || faces_gambler;
        let ahead = rate * if is_unsure { self.sure_steps() } else { steps };
        // Towards the end there is little left to gain.
        spent_before + (spent - spent_before + ahead).min(3.0 * rate * steps)
    }

    fn is_promising(&self, offer: &Offer, rival: &Offer) -> bool {
        let has_promise = offer.promise == Promise::Strong || offer.promise == Promise::Fair && !self.are_settling;
        // StreamLife is a rival only where it has shown that there are streams.
        has_promise && rival.method != Method::Streamlife
    }

    fn is_timed_gambler(&self, offer: &Offer) -> bool {
        is_gambler(offer.method) && self.planner.has_timed(offer.method)
    }

    fn is_worth_trying(&self, offer: &Offer, incumbent: &Offer) -> bool {
        let best = self.candidates().filter_map(|other| self.rate(other)).reduce(f64::min);
        // A gambler that is behind is on trial itself, which is not broken off for another.
        let is_on_trial = |&rate: &f64| is_gambler(incumbent.method) && Some(rate) > best;
        let Some(rate) = self.rate(incumbent).or(best).filter(|rate| !is_on_trial(rate)) else { return false };
        let (lost, moves) = (self.lost(offer), offer.entry + incumbent.entry);
        let is_untimed = PROCESSOR_STEPPERS.contains(&offer.method) && !self.planner.has_timed(offer.method);
        let is_light = offer.bytes < incumbent.bytes + BYTES_AT_STAKE[0];
        ![self.holder, incumbent.method].contains(&offer.method)
            && offer.price < rate * if is_untimed && is_light { PRICE_ERROR } else { WORTH_TRYING }
            && self.stake(offer, incumbent, rate, false) - lost >= shortest_try(moves, lost)
            // Until the holder has been timed, there is no knowing what is at stake.
            && (offer.promise == Promise::Strong || self.planner.has_timed(self.holder))
    }

    /// What an engine that takes the cells now is held to.
    fn terms(&self, offer: &Offer) -> Terms {
        let Some((rival, rate)) = self.favourite(Some(offer)).and_then(|rival| Some((rival, self.rate(rival)?))) else {
            return Terms {
                rival: Some(f64::INFINITY),
                seconds: f64::INFINITY,
                bytes: f64::INFINITY,
                is_gaining: false,
            };
        };
        let seconds = self.stake(offer, rival, rate, true);
        let bytes = rival.bytes / 2.0 + BYTES_AT_STAKE[0] + BYTES_AT_STAKE[1] * seconds;
        let is_gaining = self.rate(offer).is_some_and(|own| own < rate);
        Terms { rival: Some(rate), seconds, bytes, is_gaining }
    }

    /// The same for a gambler that has the cells, unless it must give them up.
    fn terms_to_stay(&self, own: &Offer) -> Option<Terms> {
        let (mut terms, old) = (self.terms(own), self.planner.terms);
        // What has been staked on a long run is not taken back.
        if old.rival.is_some_and(f64::is_finite) && !self.outlook.may_end_early {
            (terms.seconds, terms.bytes) = (terms.seconds.max(old.seconds), terms.bytes.max(old.bytes));
        }
        // If a stepper is cheap to try, its own time is a surer guide to the stake than its price.
        let (is_new, lost) = (self.planner.legs == 0, self.lost(own));
        let is_early = is_new && own.promise < Promise::Strong && self.planner.spent_before == 0.0;
        let Some(rival) = self.favourite(Some(own)) else { return Some(terms) };
        let (steps, own_rate) = (self.outlook.steps, self.rate(own));
        let rivals_steps = self.rate(rival)? * steps;
        let rivals_finish = rival.entry + rivals_steps;
        // One that has yet to run must be worth trying, as any challenger must.
        let can_win = match own_rate {
            Some(rate) => rate.min(own.price) * steps < rivals_finish,
            None => self.entry(own) + own.price * steps < rival.entry + WORTH_TRYING * rivals_steps,
        };
        let has_stake = terms.seconds - lost > if is_new { shortest_try(own.entry, lost) } else { 0.0 };
        if can_win && has_stake && !(self.planner.has_given_up || is_early) {
            return Some(terms);
        }
        // Near the end it may be cheaper to finish than to move.
        (own_rate? * steps < rivals_finish).then(|| Terms {
            seconds: lost + rival.entry.max(self.pause),
            bytes: f64::INFINITY,
            ..terms
        })
    }

    fn working(&self) -> impl Iterator<Item = &Offer> {
        self.offers.iter().filter(|offer| !self.planner.account(offer.method).is_barred)
    }

    fn candidates(&self) -> impl Iterator<Item = &Offer> {
        self.working().filter(|offer| offer.promise != Promise::LastResort)
    }

    fn lost(&self, offer: &Offer) -> f64 {
        self.planner.account(offer.method).lost
    }

    /// What is left to pay before an engine is up to speed.
    fn entry(&self, offer: &Offer) -> f64 {
        let has_started = !is_gambler(self.holder) || self.planner.legs > 0;
        if offer.method == self.holder && has_started { 0.0 } else { offer.entry }
    }

    /// The seconds for a step, if they are known.
    fn rate(&self, offer: &Offer) -> Option<f64> {
        match self.planner.account(offer.method).measured {
            None => (!is_gambler(offer.method)).then(|| offer.price * self.usual_correction(offer)),
            Some(then) if is_gambler(offer.method) || offer.method == self.holder => Some(then.rate),
            Some(then) => Some(then.rate * (offer.price + offer.error) / (then.price + offer.error)),
        }
    }

    /// How many times its price a stepper takes, going by the others on the same processor.
    fn usual_correction(&self, offer: &Offer) -> f64 {
        let others = PROCESSOR_STEPPERS.into_iter().filter(|&other| ![other, Method::Gpu].contains(&offer.method));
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
