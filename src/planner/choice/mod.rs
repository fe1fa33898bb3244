//! Which engine has the cells. The clock decides this, and never a result.
//!
//! A *stepper* (dense, tiles, the GPU) has a price for each step, which the clock corrects. A *gambler* (Hashlife,
//! StreamLife, islands) may be far faster or useless, and only trying it tells. The *holder* is the one that has the
//! cells. This file keeps their accounts, and `rule` chooses among them at each *review*.

mod rule;

pub(super) use rule::BYTES_AT_STAKE;

use crate::model::stats::Method;
use rule::Review;
use std::time::Instant;

/// One cost is clearly less than another if it is under this share of it. Smaller differences are noise.
const CLEARLY_LESS: f64 = 0.85;
/// Each review comes when the run is this many times as old as at the last.
const REVIEW_SPACING: f64 = 1.25;
/// It also waits for many times what the last one took: under a stepper, which may have to be changed soon, and under a
/// gambler, whose stake watches over it anyway.
const RUN_PER_REVIEW: [f64; 2] = [20.0, 80.0];
/// Cells are settling if they are clearly calmer than they were after this share of their steps.
const EARLIER: f64 = 0.6;
/// With so many reviews in its history, every other one is forgotten.
const LONGEST_HISTORY: usize = 128;

/// The seconds since some moment, asked while an engine has the cells. Tests have their own.
pub(super) type Clock = Box<dyn Fn(Method) -> f64 + Send + Sync>;

pub(super) fn real_clock() -> Clock {
    let start = Instant::now();
    Box::new(move |_| start.elapsed().as_secs_f64())
}

/// What an engine would cost, going by a survey of the cells. Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    pub method: Method,
    /// Taking the cells from another engine, and getting up to speed.
    pub entry: f64,
    /// A step, with its share of reading the cells at stops. For a gambler, that is if all goes as well as it can.
    pub price: f64,
    /// How far the price may be out by the chance of the sample.
    pub error: f64,
    /// The memory that a stepper would take.
    pub bytes: f64,
    pub promise: Promise,
}

/// How likely an engine is to beat what is known of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promise {
    /// It is to have the cells only if no other can.
    LastResort,
    Slight,
    /// It is promising unless the cells are settling.
    Fair,
    Strong,
}

/// The rest of the run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlook {
    pub steps: f64,
    /// Any measure of how much is going on in the cells.
    pub activity: f64,
    /// Whether they might well settle or come round long before the end, as chaos, ships and finite grids do.
    pub may_end_early: bool,
}

/// A leg of an engine, or as much of it as there has been.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Effort {
    pub seconds: f64,
    pub steps: f64,
    /// The size of the node store.
    pub bytes: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Account {
    /// When it last ran.
    measured: Option<Measure>,
    /// The seconds by which it is behind its rivals.
    lost: f64,
    /// The size of the store when it was last level with them, and what other engines have added since.
    level_bytes: f64,
    /// It has failed, and is not asked again until another engine has advanced the cells.
    is_barred: bool,
}

impl Account {
    fn has_room(&self, leg: Effort, terms: Terms) -> bool {
        terms.is_gaining || leg.bytes - self.level_bytes < terms.bytes
    }
}

/// The seconds that a step took, beside the price that had been offered.
#[derive(Clone, Copy, Debug)]
struct Measure {
    rate: f64,
    price: f64,
}

/// Of all the legs that have been timed.
#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    seconds: f64,
    steps: f64,
}

/// What the holder is held to until the next review.
#[derive(Clone, Copy, Debug, Default)]
struct Terms {
    /// The seconds for a step of its best rival. There is none while it is left alone.
    rival: Option<f64>,
    /// What it may have lost, and what the store may grow by meanwhile.
    seconds: f64,
    bytes: f64,
    /// Whether its steps are now faster than its rival's.
    is_gaining: bool,
}

#[derive(Debug, Default)]
pub(super) struct Planner {
    /// In seconds: in all, and on the runs before this one.
    spent: f64,
    spent_before: f64,
    next_review: f64,
    /// By the number of the method.
    accounts: [Account; Method::Gpu as usize + 1],
    terms: Terms,
    /// The holder's, at the last review.
    price: Option<f64>,
    /// Whether the holder's last leg was given up.
    has_given_up: bool,
    /// The holder's, since it took the cells.
    legs: u64,
    /// The size of the store when it took them.
    entry_bytes: f64,
    /// Now, when the holder took the cells, and at reviews, each with the cells' activity.
    total: Totals,
    entered: Totals,
    history: Vec<(Totals, f64)>,
}

pub(super) fn is_gambler(method: Method) -> bool {
    matches!(method, Method::Hashlife | Method::Streamlife | Method::Islands)
}

impl Planner {
    /// Starts on new cells, with which their engine is left alone for so many seconds. The time spent and lost so far still
    /// counts, since what Hashlife has worked out may serve again.
    pub fn start(&mut self, seconds: f64) {
        let accounts = self.accounts.map(|account| Account { measured: None, is_barred: false, ..account });
        *self = Self { spent: self.spent, spent_before: self.spent, accounts, ..Self::default() };
        self.leave_alone(seconds);
    }

    /// Counts the time so far as that of earlier runs, which suggests that more will follow.
    pub fn end_run(&mut self) {
        self.spent_before = self.spent;
    }

    /// Puts off the next review until so many seconds from now, and holds nothing before it against the holder.
    pub fn leave_alone(&mut self, seconds: f64) {
        (self.next_review, self.terms, self.price) = (self.spent + seconds, Terms::default(), None);
    }

    /// If the holder is a stepper and `is_busy`, only its failure calls for one.
    pub fn wants_review(&self, holder: Method, is_busy: bool) -> bool {
        // A stepper's first leg mostly measures its change of layout.
        let is_measured = is_gambler(holder) || !is_busy && (self.legs > 1 || self.terms.rival.is_none());
        self.account(holder).is_barred || self.has_lost(holder) || is_measured && self.spent >= self.next_review
    }

    pub fn has_timed(&self, method: Method) -> bool {
        self.account(method).measured.is_some()
    }

    fn has_lost(&self, holder: Method) -> bool {
        let is_over = self.has_given_up || self.account(holder).lost >= self.terms.seconds;
        is_gambler(holder) && self.terms.rival.is_some() && is_over
    }

    /// The seconds that a stepper should run before it reports back.
    pub fn seconds_wanted(&self) -> f64 {
        if self.legs == 0 { 0.0 } else { self.next_review - self.spent }
    }

    /// Whether a gambler should go on with a leg.
    pub fn has_patience(&self, holder: Method, leg: Effort) -> bool {
        let Some(rival) = self.terms.rival else { return self.spent + leg.seconds < self.next_review };
        let lost = self.accounts[holder as usize].lost + leg.seconds - leg.steps * rival;
        lost <= 0.0 || lost < self.terms.seconds && self.account(holder).has_room(leg, self.terms)
    }

    pub fn note_leg(&mut self, holder: Method, leg: Effort) {
        if leg.steps > 0.0 {
            self.accounts.iter_mut().for_each(|account| account.is_barred = false);
        }
        let (account, is_timed) = (&mut self.accounts[holder as usize], is_gambler(holder) || self.legs > 0);
        if let Some(rival) = self.terms.rival {
            let earned = if leg.steps > 0.0 { leg.steps * rival } else { 0.0 };
            account.lost = (account.lost + leg.seconds - earned).max(0.0);
            self.has_given_up = leg.steps == 0.0;
            // With the memory at stake goes the time too: the memo stays, so the next try would end at once.
            if self.has_given_up && !account.has_room(leg, self.terms) {
                account.lost = account.lost.max(self.terms.seconds);
            }
        }
        account.level_bytes =
            if account.lost == 0.0 || self.terms.is_gaining { leg.bytes } else { account.level_bytes };
        self.total.seconds += if is_timed { leg.seconds } else { 0.0 };
        self.total.steps += if is_timed { leg.steps } else { 0.0 };
        self.next_review += if is_timed || self.terms.rival.is_none() { 0.0 } else { leg.seconds };
        (self.spent, self.legs) = (self.spent + leg.seconds, self.legs + 1);
    }

    /// Records time that the holder took beside its legs, as to have its cells read.
    pub fn note_overhead(&mut self, holder: Method, seconds: f64) {
        self.accounts[holder as usize].lost += if self.terms.rival.is_some() { seconds } else { 0.0 };
        (self.spent, self.total.seconds) = (self.spent + seconds, self.total.seconds + seconds);
    }

    /// Records that an engine could not take the cells, or go on with them.
    pub fn note_failure(&mut self, method: Method, seconds: f64) {
        let account = &mut self.accounts[method as usize];
        (account.lost, account.is_barred, self.spent) = (account.lost + seconds, true, self.spent + seconds);
        self.leave_alone(0.0);
    }

    /// Records that the cells have gone to another engine.
    pub fn note_move(&mut self, from: Method, to: Method, Effort { seconds, bytes, .. }: Effort) {
        // Hashlife and StreamLife share a store, and neither answers for what the other has put there.
        let added = if is_gambler(from) { (bytes - self.entry_bytes).max(0.0) } else { 0.0 };
        let account = &mut self.accounts[to as usize];
        account.level_bytes = if account.lost == 0.0 { bytes } else { bytes.min(account.level_bytes + added) };
        // A gambler that has run and lost pays for the way back too.
        let debtor =
            if is_gambler(from) && self.legs > 0 && self.accounts[from as usize].lost > 0.0 { from } else { to };
        self.accounts[debtor as usize].lost += seconds;
        (self.spent, self.legs, self.entered, self.entry_bytes) = (self.spent + seconds, 0, self.total, bytes);
        self.next_review += seconds;
    }

    /// Records that the cells were edited, which puts them in the hands of Hashlife, unasked.
    pub fn note_edit(&mut self, from: Method) {
        self.accounts.iter_mut().for_each(|account| account.is_barred = false);
        if from != Method::Hashlife {
            self.time_afresh();
            self.leave_alone(0.0);
        }
    }

    /// Leaves the holder's legs so far out of its measure.
    pub fn time_afresh(&mut self) {
        (self.legs, self.entered) = (0, self.total);
    }

    /// The engine that should have the cells, or `None` if all have failed. Making the offers took `seconds`.
    pub fn review(&mut self, holder: Method, offers: &[Offer], outlook: Outlook, seconds: f64) -> Option<Method> {
        self.spent += seconds;
        let are_settling = self.measure(holder, offers, outlook.activity);
        let pause = |method: Method| seconds * RUN_PER_REVIEW[usize::from(is_gambler(method))];
        let review = Review { planner: self, holder, offers, outlook, are_settling, pause: pause(Method::Tiles) };
        let (&next, terms) = review.decide()?;
        // A new stepper has been timed once it has run about as long as its entry. One that takes the cells back after a
        // try is not new, and so a try that fails at once is not soon made again.
        let is_back = is_gambler(holder) && !is_gambler(next.method) && self.has_timed(next.method);
        let usual = if next.method == holder || is_back { self.spent * (REVIEW_SPACING - 1.0) } else { next.entry };
        (self.terms, self.next_review) = (terms, self.spent + usual.max(pause(next.method)));
        (self.price, self.has_given_up) = (Some(next.price), false);
        Some(next.method)
    }

    fn account(&self, method: Method) -> &Account {
        &self.accounts[method as usize]
    }

    /// Takes the holder's measure, and tells whether the cells are settling.
    fn measure(&mut self, holder: Method, offers: &[Offer], activity: f64) -> bool {
        let (total, entered, past) = (self.total, self.entered, || self.history.iter().rev());
        // A gambler's legs differ widely, so until it has lost it is timed over half of its steps. Otherwise the holder is
        // timed only since the last review.
        let is_uneven = is_gambler(holder) && !self.has_lost(holder);
        let is_long_ago = |then: &Totals| !is_uneven || then.steps <= entered.steps.midpoint(total.steps);
        let since = past().map(|&(then, _)| then).find(|then| then.steps < total.steps && is_long_ago(then));
        let since = since.filter(|then| then.steps > entered.steps).unwrap_or(entered);
        let earlier = past().find(|(then, _)| then.steps <= EARLIER * total.steps).map(|&(_, activity)| activity);
        if let Some(offer) = offers.iter().find(|offer| offer.method == holder).filter(|_| total.steps > since.steps) {
            let rate = (total.seconds - since.seconds) / (total.steps - since.steps);
            let price = offer.price.midpoint(self.price.unwrap_or(offer.price));
            self.accounts[holder as usize].measured = Some(Measure { rate, price });
        } else if self.has_given_up {
            self.accounts[holder as usize].measured = None;
        }
        if self.history.len() == LONGEST_HISTORY {
            self.history = self.history.iter().copied().step_by(2).collect();
        }
        self.history.push((total, activity));
        earlier.is_some_and(|earlier| activity < CLEARLY_LESS * earlier)
    }
}
