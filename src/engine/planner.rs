//! Which engine runs next. The clock decides this, and never a result.
//!
//! The dense and tile engines *step*: their costs can be foretold, and the better of them is the yardstick. Hashlife
//! and islands *leap*: they may be far faster or useless, and only trying tells. Each engine has an account of the time
//! that it has lost against the yardstick, its conversions included, and an allowance for such losses. An engine is
//! tried when its allowance covers the stake, and a leaper is dropped, even in mid-leap, when it has overrun it.
//!
//! Allowances are shares of the time spent, so failed tries cost a share of the run, and no lost try is final. They
//! are larger where the survey is promising, and where much of the run lies ahead.

use super::forecast::{Outlook, Quote};
use super::runners::{Progress, Tempo};
use super::survey::Survey;
use crate::stats::Method;
use std::time::Instant;

/// Each review comes when the run is this many times as old as at the last, and has taken many times what that did.
const REVIEW_SPACING: f64 = 1.25;
const RUN_PER_REVIEW: f64 = 25.0;
/// No review is worth making sooner than this after the last, in seconds.
const SHORTEST_STINT: f64 = 200e-6;
/// No engine that steps takes less time for one, in seconds.
const UNRIVALLED_STEP: f64 = 10e-9;
/// An engine is promising if it should take under this share of the present one's time.
const PROMISING: f64 = 0.85;
// Allowances, as shares of the time spent: for an engine that is promising, and for any.
const PROMISING_SHARE: f64 = 0.1;
const LEAST_SHARE: f64 = 0.015;
/// An engine that steps is not tried while it should take over this many times as long as the present one.
const HOPELESS: f64 = 1.3;
/// Hashlife can be slow until it has met everything once. Where that could pay, it may lose this share of the whole run,
const HOPEFUL_SHARE: f64 = 0.08;
/// but only so many times the time spent well, after a first few seconds. On a finite grid the run may end in a cycle at
/// any moment, so little of it can be counted on.
const HOPEFUL_ON_PLANE: (f64, f64) = (3.0, 4e-3);
const HOPEFUL_ON_GRID: (f64, f64) = (0.06, 0.2e-3);
/// Cells are settling by themselves while they have under this share of the activity of a third of the run ago.
const SETTLING: f64 = 0.9;

/// The seconds since some moment, asked while an engine has the cells. Tests have their own.
pub(super) type Clock = Box<dyn Fn(Method) -> f64 + Send + Sync>;

pub(super) fn real_clock() -> Clock {
    let start = Instant::now();
    Box::new(move |_| start.elapsed().as_secs_f64())
}

#[derive(Clone, Copy, Debug, Default)]
struct Account {
    /// How many times its quote a step was found to take.
    correction: Option<f64>,
    lost: f64,
    has_failed: bool,
}

/// The legs since the last review.
#[derive(Debug, Default)]
struct Stint {
    seconds: f64,
    steps: f64,
    /// What an engine that steps expected them to take.
    expected: f64,
}

#[derive(Debug, Default)]
pub(super) struct Planner {
    is_finite: bool,
    seconds: f64,
    steps: f64,
    next_review: f64,
    accounts: [Account; 4],
    stint: Stint,
    /// The legs that the present engine has taken.
    legs: u64,
    /// The seconds for a step of the best other engine that steps, less what the present one's readers cost more.
    yardstick: f64,
    /// What the present engine may have lost before it is dropped, if it leaps.
    credit: f64,
    /// The yardstick's time for the rest of the run.
    at_stake: f64,
    /// The steps at each review, and the activity that it found by its sample and by the tiles awake.
    activities: Vec<(f64, [f64; 2])>,
    is_settling: bool,
    is_chaos: bool,
}

fn leaps(method: Method) -> bool {
    matches!(method, Method::Hashlife | Method::Islands)
}

impl Planner {
    pub fn new(is_finite: bool) -> Self {
        Self { is_finite, next_review: SHORTEST_STINT, ..Self::default() }
    }

    fn account(&mut self, method: Method) -> &mut Account {
        &mut self.accounts[method as usize]
    }

    /// If the present engine steps and `is_busy`, only its failure calls for a review.
    pub fn wants_review(&self, current: Method, tempo: &Tempo, is_busy: bool) -> bool {
        let Account { lost, has_failed, .. } = self.accounts[current as usize];
        let is_due = match tempo.step {
            // One leg is too few to judge by. But before the first, even one may be too dear.
            Some(step) if self.seconds == 0.0 => step * tempo.grain as f64 >= self.next_review,
            Some(_) => self.seconds >= self.next_review && self.legs > 1 && !is_busy,
            None => {
                lost >= self.credit
                    || self.seconds >= self.next_review && self.stint.seconds > UNRIVALLED_STEP * self.stint.steps
            }
        };
        has_failed || is_due
    }

    /// The steps that an engine that steps should take before it reports back.
    pub fn steps_wanted(&self, current: Method, step: f64) -> f64 {
        let step = step * self.accounts[current as usize].correction.unwrap_or(1.0);
        if self.legs == 0 { 0.0 } else { (self.next_review - self.seconds) / step }
    }

    /// Whether a leap that has taken so many seconds should go on.
    pub fn has_patience(&self, current: Method, seconds: f64, &Progress { steps, done, .. }: &Progress) -> bool {
        let credit = self.credit - self.accounts[current as usize].lost;
        seconds <= credit + if current == Method::Islands { done * self.at_stake / 2.0 } else { steps * self.yardstick }
    }

    pub fn note_leg(&mut self, current: Method, steps: f64, seconds: f64, tempo: &Tempo) {
        (self.seconds, self.steps, self.legs) = (self.seconds + seconds, self.steps + steps, self.legs + 1);
        let earned = if steps > 0.0 { steps * self.yardstick } else { 0.0 };
        let lost = (self.account(current).lost + seconds - earned).max(0.0);
        self.account(current).lost = lost;
        if steps == 0.0 {
            self.account(current).has_failed = true;
        } else if current == Method::Islands && self.legs == 1 {
            // The islands are known now, and what that cost is no reason to drop them.
            self.credit += lost;
        } else if self.legs > 1 {
            // A first leg mostly measures the change of layout.
            self.stint.seconds += seconds;
            self.stint.steps += steps;
            self.stint.expected += steps * tempo.step.unwrap_or(0.0);
        }
        if steps > 0.0 {
            self.accounts.iter_mut().for_each(|account| account.has_failed = false);
        }
    }

    /// Notes that an engine could not take the cells, or go on with them. It is not asked again until another has.
    pub fn note_failure(&mut self, method: Method, seconds: f64) {
        self.seconds += seconds;
        *self.account(method) =
            Account { has_failed: true, lost: self.account(method).lost + seconds, ..*self.account(method) };
    }

    /// Notes that the cells have gone to another engine, in so many seconds.
    pub fn note_handover(&mut self, from: Method, to: Method, seconds: f64) {
        // An engine that has lost pays for the way back too.
        let debtor = if self.account(from).lost > 0.0 && leaps(from) { from } else { to };
        self.account(debtor).lost += seconds;
        (self.seconds, self.legs, self.stint) = (self.seconds + seconds, 0, Stint::default());
    }

    /// Notes that the cells were edited, and so are Hashlife's for now.
    pub fn note_edit(&mut self, from: Method) {
        if from != Method::Hashlife {
            (self.credit, self.legs, self.stint) = (0.0, 0, Stint::default());
        }
    }

    /// The engine that should have the cells, or `None` if all have failed. The survey took `seconds`.
    pub fn review(
        &mut self,
        current: Method,
        survey: &Survey,
        quotes: &[Quote],
        outlook: Outlook,
        seconds: f64,
    ) -> Option<Quote> {
        self.seconds += seconds;
        self.next_review =
            (self.seconds * REVIEW_SPACING).max(self.seconds + SHORTEST_STINT.max(seconds * RUN_PER_REVIEW));
        self.note_activity(survey);
        let quotes = self.corrected(current, quotes);
        let rate = |quote: &Quote| quote.step + quote.reading;
        let own = quotes.iter().find(|quote| quote.method == current);
        let usable = || quotes.iter().filter(|quote| !self.accounts[quote.method as usize].has_failed);
        let best_stepper = |but: Method| {
            let total = |quote: &&Quote| {
                rate(quote) * self.horizon(outlook) + if quote.method == current { 0.0 } else { quote.entry }
            };
            usable()
                .filter(|quote| !leaps(quote.method) && quote.method != but)
                .min_by(|a, b| total(a).total_cmp(&total(b)))
        };
        let (stepper, exit) =
            (best_stepper(Method::Cycle), |quote: Option<&Quote>| quote.map_or(0.0, |quote| quote.entry));

        // A leaper keeps the cells while it is within its allowance, or leaving would not pay.
        let may_stay = |own: &&Quote| {
            let Some(stepper) = stepper.filter(|_| leaps(current)) else { return true };
            let stake = if self.legs == 0 { own.stake } else { 0.0 };
            self.accounts[current as usize].lost + stake
                < self.credit.min(if current == Method::Islands { f64::MAX } else { 0.0 }).max(self.allowance(
                    own,
                    rate(stepper),
                    outlook,
                ))
                || stake + (rate(own) - rate(stepper)) * outlook.steps < stepper.entry
        };
        let incumbent = own
            .filter(|_| !self.accounts[current as usize].has_failed)
            .filter(may_stay)
            .or(stepper)
            .or(usable().next())?;
        let is_due = |quote: &&Quote| {
            let (lost, stake) = (self.accounts[quote.method as usize].lost, quote.entry + quote.stake);
            let way_back =
                if rate(quote) < PROMISING * rate(incumbent) && !leaps(quote.method) { 0.0 } else { incumbent.entry };
            let could_save = (rate(incumbent)
                - quote.reading
                - if leaps(quote.method) { quote.best_step } else { quote.step / HOPELESS })
                * outlook.steps;
            could_save > 2.0 * stake
                && self.allowance(quote, rate(incumbent), outlook) - lost > (stake + way_back).max(lost / 2.0)
        };
        let challengers = usable()
            .filter(|quote| {
                quote.method != current
                    && (incumbent.method == current
                        || self.legs == 0
                            && !self.accounts[current as usize].has_failed
                            && quote.method != incumbent.method)
            })
            .filter(is_due);
        let next = *challengers.min_by(|a, b| rate(a).total_cmp(&rate(b))).unwrap_or(incumbent);

        let rival = best_stepper(next.method);
        let rival_rate = rival.map_or(f64::INFINITY, rate);
        let (lost, allowance) = (self.accounts[next.method as usize].lost, self.allowance(&next, rival_rate, outlook));
        // Islands show their progress as they go, and need no more than a start.
        let allowance = if next.method == Method::Islands {
            allowance.min(2.0 * (lost + next.entry + next.stake))
        } else {
            allowance
        };
        let carried = if next.method == current && current == Method::Islands { self.credit } else { 0.0 };
        self.credit = carried.max(allowance.max(lost + next.entry + next.stake) + exit(rival));
        (self.yardstick, self.at_stake) = (rival_rate - next.reading, rival_rate * outlook.steps);
        if next.method != current && !leaps(next.method) {
            self.next_review = self
                .next_review
                .min(self.seconds + next.entry + SHORTEST_STINT.max(2.0 * next.entry).max(seconds * RUN_PER_REVIEW));
        }
        Some(next)
    }

    fn note_activity(&mut self, survey: &Survey) {
        // The tile engine's own count is the surer, but cannot be compared with a sample's.
        let now = [survey.restless_share * survey.blocks, survey.tiles.map_or(f64::NAN, |[_, awake]| awake)];
        let earlier =
            self.activities.iter().rfind(|&&(steps, _)| steps <= self.steps / 1.5).or(self.activities.first());
        let ratio = |(_, then): &(f64, [f64; 2])| {
            Some(now[1] / then[1]).filter(|ratio| ratio.is_finite()).unwrap_or(now[0] / then[0])
        };
        self.is_settling = earlier.is_some_and(|earlier| ratio(earlier) < SETTLING);
        self.is_chaos = survey.is_chaos();
        self.activities.push((self.steps, now));
    }

    /// The quotes as the clock has corrected them. What is known of an idle engine fades at each review.
    fn corrected(&mut self, current: Method, quotes: &[Quote]) -> Vec<Quote> {
        let Stint { seconds, steps, expected } = std::mem::take(&mut self.stint);
        if let Some(own) = quotes.iter().find(|quote| quote.method == current).filter(|_| steps > 0.0) {
            let account = self.account(current);
            account.correction = Some(match account.correction {
                _ if leaps(current) => seconds / steps / own.step,
                // One slow spell of the machine should not undo all that went before.
                Some(old) => (old * seconds / expected).sqrt(),
                None => seconds / expected,
            });
        }
        // How fast the machine is, as far as the engines that step have shown.
        let usual = [current, Method::Dense, Method::Tiles]
            .into_iter()
            .filter(|&method| !leaps(method))
            .find_map(|method| self.account(method).correction);
        let usual = usual.unwrap_or(1.0).clamp(0.25, 4.0);
        let correct = |quote: &Quote| {
            let correction = &mut self.accounts[quote.method as usize].correction;
            let step = quote.step * correction.unwrap_or(usual);
            correction
                .iter_mut()
                .filter(|_| quote.method != current)
                .for_each(|correction| *correction = (*correction * usual).sqrt());
            Quote {
                step,
                best_step: step.min(quote.best_step * usual),
                entry: quote.entry * usual,
                stake: quote.stake * usual,
                ..*quote
            }
        };
        quotes.iter().map(correct).collect()
    }

    /// The steps that can be counted on: the cells may settle, or come round, long before the run ends.
    fn horizon(&self, outlook: Outlook) -> f64 {
        outlook.steps.min(2.0 * self.steps + if self.is_finite { 48.0 } else { 1000.0 })
    }

    /// The time that an engine may have lost in all, if the alternative takes `rate` seconds a step.
    fn allowance(&self, quote: &Quote, rate: f64, outlook: Outlook) -> f64 {
        let (own, lost) = (quote.step + quote.reading, self.accounts[quote.method as usize].lost);
        let gain = (rate - own) * self.horizon(outlook);
        let promised = match quote.method {
            _ if own >= PROMISING * rate => 0.0,
            // Islands always promise much, and seldom deliver.
            Method::Islands if self.is_settling => 0.0,
            Method::Islands => 2.0 * PROMISING_SHARE * self.seconds,
            _ => PROMISING_SHARE * self.seconds + gain / if lost > 0.0 { 4.0 } else { 1.5 },
        };
        let (times, first) = if self.is_finite { HOPEFUL_ON_GRID } else { HOPEFUL_ON_PLANE };
        let is_hopeful = quote.method == Method::Hashlife
            && !self.is_settling
            && !self.is_chaos
            && quote.best_step + quote.reading < rate / 2.0;
        let hoped = (HOPEFUL_SHARE * (self.seconds + rate * outlook.steps)).min(times * (self.seconds - lost) + first);
        (LEAST_SHARE * self.seconds).max(promised).max(if is_hopeful { hoped } else { 0.0 })
    }
}
