//! Which engine runs next. The clock decides this, and never a result.
//!
//! The dense, tile and GPU engines *step*: their costs can be foretold, and the best of them is the yardstick. Hashlife
//! and islands *leap*: they may be far faster or useless, and only trying tells. Each engine has an account of the time
//! that it has lost against the yardstick, its conversions included, and an allowance for such losses. An engine is
//! tried when its allowance covers the stake, and a leaper is dropped, even in mid-leap, when it has overrun it.
//!
//! Allowances are shares of the time spent, so failed tries cost a share of the run, and no lost try is final. They
//! are larger where the survey is promising, and where much of the run lies ahead.

use super::forecast::{Outlook, Quote};
use super::runners::{Progress, Tempo};
use super::survey::{Survey, Trend};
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
/// Hashlife can be slow until it has met everything once. Where that could pay, it may lose this share of the run,
const HOPEFUL_SHARE: f64 = 0.06;
/// or this one if the cells are repetitive and keep to their place,
const REPETITIVE_SHARE: f64 = 0.2;
/// but only so many times the time spent well, and so many seconds more. On a full grid the run may end in a cycle
/// at any moment, so little of it can be counted on.
const HOPEFUL_WITH_ROOM: (f64, f64) = (3.0, 4e-3);
const HOPEFUL_ON_FULL_GRID: (f64, f64) = (0.06, 0.2e-3);
/// Cells that are spreading may stop, so they are not expected to become more than this many times dearer.
const MOST_GROWTH: f64 = 10.0;
/// Quotes are for a quiet machine with warm caches, so until the clock has judged one they count this many times.
const FIRST_CORRECTION: f64 = 1.5;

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
    /// Why it is not to be asked again until another engine has advanced the cells.
    failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Failure {
    GaveUp,
    Shortage,
}

/// What the clock has shown of a run.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the GPU is opened on account of it"))]
pub(super) struct SoFar {
    /// In seconds.
    pub spent: f64,
    /// How many times its quote a step of the present engine takes.
    pub correction: f64,
}

/// The legs since the last review.
#[derive(Clone, Copy, Debug, Default)]
struct Stint {
    seconds: f64,
    steps: f64,
    /// What an engine that steps expected them to take.
    expected: f64,
    /// The seconds spent waiting at stops.
    reading: f64,
}

#[derive(Debug, Default)]
pub(super) struct Planner {
    is_finite: bool,
    /// Whether Hashlife has the cells only in case it remembers them, with no review yet.
    is_recalling: bool,
    /// The seconds that it was given for that.
    grace: f64,
    seconds: f64,
    steps: f64,
    next_review: f64,
    /// By the number of the method.
    accounts: [Account; Method::Gpu as usize + 1],
    stint: Stint,
    /// The legs that the present engine has taken.
    legs: u64,
    /// The seconds for a step of the best other engine that steps, less what the present one's readers cost more.
    yardstick: f64,
    /// What the present engine may have lost before it is dropped, if it leaps.
    credit: f64,
    /// The yardstick's time for the rest of the run.
    at_stake: f64,
    trend: Trend,
}

fn leaps(method: Method) -> bool {
    matches!(method, Method::Hashlife | Method::Islands)
}

impl Planner {
    pub fn new(is_finite: bool) -> Self {
        Self { is_finite, next_review: SHORTEST_STINT, ..Self::default() }
    }

    /// One that first gives Hashlife so many seconds. A jump that they cut short is not held against it.
    pub fn recalling(is_finite: bool, seconds: f64) -> Self {
        let mut planner = Self { is_recalling: true, grace: seconds, ..Self::new(is_finite) };
        planner.grant_grace(seconds);
        planner
    }

    /// What is left of that time.
    pub fn unused_grace(&self) -> f64 {
        (self.grace - self.seconds).max(0.0)
    }

    /// The seconds beyond it, unless the cells are chaos, of which nothing is worth remembering.
    pub fn regret(&self) -> Option<f64> {
        (!self.trend.is_chaos).then(|| (self.seconds - self.grace).max(0.0))
    }

    /// Leaves the cells with Hashlife, which has them, for so many seconds, unquestioned.
    pub fn grant_grace(&mut self, seconds: f64) {
        (self.credit, self.next_review) = (self.account(Method::Hashlife).lost + seconds, self.seconds + seconds);
    }

    pub fn so_far(&self, current: Method) -> SoFar {
        SoFar { spent: self.seconds, correction: self.accounts[current as usize].correction.unwrap_or(1.0) }
    }

    fn account(&mut self, method: Method) -> &mut Account {
        &mut self.accounts[method as usize]
    }

    /// If the present engine steps and `is_busy`, only its failure calls for a review.
    pub fn wants_review(&self, current: Method, tempo: impl FnOnce() -> Tempo, is_busy: bool) -> bool {
        let (Account { lost, failure, .. }, Stint { seconds, steps, reading, .. }) =
            (self.accounts[current as usize], self.stint);
        let is_time = self.seconds >= self.next_review;
        failure.is_some()
            || match leaps(current) {
                true => lost >= self.credit || is_time && seconds + reading > UNRIVALLED_STEP * steps,
                // Before the first leg, even one may be too dear. After that, one is too few to judge by.
                false if self.trend.is_blank() && self.legs == 0 => {
                    let Tempo { step, grain, .. } = tempo();
                    step.is_some_and(|step| step * grain as f64 >= self.next_review)
                }
                false => is_time && (self.legs > 1 || reading > 0.0) && !is_busy,
            }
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

    /// An engine that steps says how long it `expected` one of them to take.
    pub fn note_leg(&mut self, current: Method, steps: f64, seconds: f64, expected: Option<f64>) {
        if self.is_recalling && steps == 0.0 {
            *self = Self::new(self.is_finite);
            return;
        }
        (self.seconds, self.steps, self.legs) = (self.seconds + seconds, self.steps + steps, self.legs + 1);
        let earned = if steps > 0.0 { steps * self.yardstick } else { 0.0 };
        let account = &mut self.accounts[current as usize];
        account.lost = (account.lost + seconds - earned).max(0.0);
        if steps == 0.0 {
            account.failure = Some(Failure::GaveUp);
            return;
        }
        if current == Method::Islands && self.legs == 1 {
            // The islands are known now, and what that cost is no reason to drop them.
            self.credit += account.lost;
        } else if self.legs > 1 {
            // A first leg mostly measures the change of layout.
            self.stint.seconds += seconds;
            self.stint.steps += steps;
            self.stint.expected += steps * expected.unwrap_or(0.0);
        }
        self.accounts.iter_mut().for_each(|account| account.failure = None);
    }

    /// Notes the time that the present engine took to ready the cells at a stop.
    pub fn note_settling(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.stint.seconds += if self.stint.steps > 0.0 { seconds } else { 0.0 };
    }

    /// Notes the time that the run waited at a stop.
    pub fn note_reading(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.stint.reading += seconds;
    }

    /// Notes that an engine lacked the memory, or the device, to take the cells, or to go on with them.
    pub fn note_shortage(&mut self, method: Method, seconds: f64) {
        self.seconds += seconds;
        let account = self.account(method);
        (account.lost, account.failure) = (account.lost + seconds, Some(Failure::Shortage));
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
        self.accounts.iter_mut().for_each(|account| account.failure = None);
        if from != Method::Hashlife {
            (self.credit, self.legs, self.stint) = (0.0, 0, Stint::default());
        }
    }

    /// The engine that should have the cells, or `None` if none has the memory. The survey took `seconds`.
    pub fn review(
        &mut self,
        current: Method,
        survey: &Survey,
        quotes: &[Quote],
        outlook: Outlook,
        seconds: f64,
    ) -> Option<Quote> {
        (self.seconds, self.is_recalling) = (self.seconds + seconds, false);
        self.trend.note(self.steps, survey);
        let quotes = self.corrected(current, quotes);
        let incumbent = self.incumbent(current, &quotes, outlook)?;
        let is_challenger = |quote: &&Quote| {
            let is_idle = ![current, incumbent.method].contains(&quote.method) && self.failure(quote).is_none();
            // One gamble does not follow another that has just been lost.
            let may_follow =
                incumbent.method == current || self.legs == 0 || quote.rate() < PROMISING * incumbent.rate();
            // Hashlife's first jumps say little of its later ones, so a try runs until its allowance is spent.
            let is_warming = self.has_room() && self.legs > 0 && self.is_hopeful(incumbent, quote.rate());
            is_idle && may_follow && !is_warming && self.is_worth_trying(quote, incumbent, outlook)
        };
        let next =
            *quotes.iter().filter(is_challenger).min_by(|a, b| a.rate().total_cmp(&b.rate())).unwrap_or(incumbent);
        self.extend_credit(
            &next,
            next.method == current,
            self.best_stepper(&quotes, Some(next.method), current, outlook),
            outlook,
        );

        let soonest = SHORTEST_STINT.max(seconds * RUN_PER_REVIEW);
        let is_on_trial = next.method != current && !leaps(next.method);
        let usual = if is_on_trial { 3.0 * next.entry } else { self.seconds * (REVIEW_SPACING - 1.0) };
        self.next_review = self.seconds + usual.max(soonest);
        Some(next)
    }

    fn failure(&self, quote: &Quote) -> Option<Failure> {
        self.accounts[quote.method as usize].failure
    }

    /// The engine that steps, other than `but`, that would be the quickest over the horizon.
    fn best_stepper<'a>(
        &self,
        quotes: &'a [Quote],
        but: Option<Method>,
        current: Method,
        outlook: Outlook,
    ) -> Option<&'a Quote> {
        let total = |quote: &Quote| {
            quote.rate() * self.horizon(outlook) + if quote.method == current { 0.0 } else { quote.entry }
        };
        let steppers = quotes
            .iter()
            .filter(|quote| !leaps(quote.method) && Some(quote.method) != but && self.failure(quote).is_none());
        steppers.min_by(|a, b| total(a).total_cmp(&total(b)))
    }

    /// The engine to go on with, unless another is worth trying: the present one, if it has not lost the cells.
    fn incumbent<'a>(&self, current: Method, quotes: &'a [Quote], outlook: Outlook) -> Option<&'a Quote> {
        let (stepper, lost) = (self.best_stepper(quotes, None, current, outlook), self.accounts[current as usize].lost);
        // A leaper stays while it is within its allowance, or if leaving would not pay.
        let may_stay = |own: &Quote, stepper: &Quote| {
            let stake = if self.legs == 0 { own.stake } else { 0.0 };
            let allowance =
                if current == Method::Islands { self.credit } else { self.allowance(own, stepper.rate(), outlook) };
            !leaps(current)
                || lost + stake < allowance
                || stake + (own.rate() - stepper.rate()) * outlook.steps < stepper.entry
        };
        let own = quotes.iter().find(|quote| quote.method == current && self.failure(quote).is_none());
        let last_resort = quotes
            .iter()
            .find(|quote| quote.method == Method::Hashlife && self.failure(quote) != Some(Failure::Shortage));
        own.filter(|own| stepper.is_none_or(|stepper| may_stay(own, stepper))).or(stepper).or(last_resort)
    }

    fn is_worth_trying(&self, quote: &Quote, incumbent: &Quote, outlook: Outlook) -> bool {
        let (lost, stake) = (self.accounts[quote.method as usize].lost, quote.entry + quote.stake);
        let is_safe = !leaps(quote.method) && quote.rate() < PROMISING * incumbent.rate();
        let at_best = quote.reading + if leaps(quote.method) { quote.best_step } else { quote.step / HOPELESS };
        let at_risk = stake + if is_safe { 0.0 } else { incumbent.entry };
        // A leaper seldom does its best at once. It needs time, so each try has more than all those before it lost.
        (incumbent.rate() - at_best) * outlook.steps > stake * if leaps(quote.method) { 5.0 } else { 2.0 }
            && self.allowance(quote, incumbent.rate(), outlook) - lost
                > at_risk.max(if leaps(quote.method) { 1.5 * lost } else { 0.0 })
    }

    /// Sets the terms on which an engine runs until the next review. It may lose what leaving it would cost, too.
    fn extend_credit(&mut self, next: &Quote, is_staying: bool, rival: Option<&Quote>, outlook: Outlook) {
        let (rate, exit) = rival.map_or((f64::INFINITY, 0.0), |rival| (rival.rate(), rival.entry));
        let (start, allowance) =
            (self.account(next.method).lost + next.entry + next.stake, self.allowance(next, rate, outlook));
        self.credit = match next.method {
            Method::Islands if is_staying => self.credit.max(start),
            // Islands show their progress as they go, and need no more than a start.
            Method::Islands => 2.0 * start + exit,
            _ => allowance.max(start) + exit,
        };
        (self.yardstick, self.at_stake) = (rate - next.reading, rate * outlook.steps);
    }

    /// The quotes as the clock has corrected them. What is known of an idle engine fades at each review.
    fn corrected(&mut self, current: Method, quotes: &[Quote]) -> Vec<Quote> {
        let Stint { seconds, steps, expected, .. } = std::mem::take(&mut self.stint);
        if let Some(own) = quotes.iter().find(|quote| quote.method == current).filter(|_| steps > 0.0) {
            let account = self.account(current);
            account.correction = Some(match account.correction {
                _ if leaps(current) => seconds / steps / own.step,
                // One slow spell of the machine should not undo all that went before.
                Some(old) => (old * seconds / expected).sqrt(),
                None => seconds / expected,
            });
        }
        // How fast the machine is, as far as the engines that step have shown. A larger error is the quote's own, but
        // the GPU is judged by the clock alone, and so must its rivals be.
        let usual = [current, Method::Dense, Method::Tiles]
            .into_iter()
            .filter(|&method| !leaps(method) && method != Method::Gpu)
            .find_map(|method| self.account(method).correction);
        let usual = usual.unwrap_or(FIRST_CORRECTION).clamp(0.4, if current == Method::Gpu { f64::MAX } else { 2.5 });
        let correct = |quote: &Quote| {
            let correction = &mut self.accounts[quote.method as usize].correction;
            // The GPU's quote was measured, and on another processor.
            let usual = if quote.method == Method::Gpu { 1.0 } else { usual };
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

    /// The steps that can be counted on: the cells may settle, or come round, long before the run ends. Copies of a
    /// restless patch are counted on for longer: if they settle at once, little is lost in having made a tree of them.
    fn horizon(&self, outlook: Outlook) -> f64 {
        let is_lasting = self.trend.is_restless && self.trend.is_repetitive;
        let (times, first) =
            (if is_lasting { 10.0 } else { 2.0 }, if self.is_finite && !is_lasting { 48.0 } else { 1000.0 });
        outlook.steps.min(times * self.steps + first)
    }

    /// Whether the cells are on the plane, or behave as if they were.
    fn has_room(&self) -> bool {
        !self.is_finite || self.trend.is_spreading
    }

    /// How many times dearer the steps to come should be than the present ones, if the cells go on as they have.
    fn growth(&self, outlook: Outlook) -> f64 {
        if self.trend.is_spreading { (1.0 + outlook.steps / self.steps / 2.0).min(MOST_GROWTH) } else { 1.0 }
    }

    /// The time that an engine may have lost in all, if the alternative takes `rate` seconds a step.
    fn allowance(&self, quote: &Quote, rate: f64, outlook: Outlook) -> f64 {
        let (own, lost) = (quote.rate(), self.accounts[quote.method as usize].lost);
        let gain = (rate - own) * self.horizon(outlook);
        let promised = match quote.method {
            _ if own >= PROMISING * rate => 0.0,
            // Islands always promise much, and seldom deliver.
            Method::Islands if !self.trend.is_steady => 0.0,
            Method::Islands => 2.0 * PROMISING_SHARE * self.seconds,
            _ => PROMISING_SHARE * self.seconds + gain / if lost > 0.0 { 4.0 } else { 1.5 },
        };
        let (times, first) = if self.has_room() { HOPEFUL_WITH_ROOM } else { HOPEFUL_ON_FULL_GRID };
        let run = self.seconds + rate * outlook.steps * self.growth(outlook);
        let share = if self.trend.is_repetitive && !self.trend.is_spreading { REPETITIVE_SHARE } else { HOPEFUL_SHARE };
        let hoped = (share * run).min(times * (self.seconds - lost) + first);
        (LEAST_SHARE * self.seconds).max(promised).max(if self.is_hopeful(quote, rate) { hoped } else { 0.0 })
    }

    /// Whether an engine might become far faster than `rate` seconds a step, however slow it is at first.
    fn is_hopeful(&self, quote: &Quote, rate: f64) -> bool {
        quote.method == Method::Hashlife
            && !self.trend.is_settling
            && !self.trend.is_chaos
            && quote.best_step + quote.reading < rate / 2.0
    }
}
