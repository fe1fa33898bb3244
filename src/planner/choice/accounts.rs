//! Which engine has the cells. The clock decides this, and never a result.
//!
//! A *stepper* (dense, tiles, the GPU) has a price for each step, which the clock corrects. A *gambler* (Hashlife,
//! StreamLife, islands) may be far faster or useless, and only trying it tells. The *holder* is the one that has the
//! cells. This file keeps their accounts, and `rule` chooses among them at each *review*.

use super::estimate::{Estimate, is_jumping};
use crate::model::stats::Method;

/// One cost is clearly less than another if it is under this share of it. Smaller differences are noise.
pub(super) const CLEARLY_LESS: f64 = 0.85;
/// Cells are settling if they are clearly calmer than they were after this share of their steps.
const EARLIER: f64 = 0.6;
/// With so many reviews in its history, every other one is forgotten.
const LONGEST_HISTORY: usize = 128;

/// A leg of an engine, or as much of it as there has been.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::planner) struct Work {
    pub seconds: f64,
    pub steps: f64,
    /// The size of the node store.
    pub bytes: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Account {
    /// When it last ran.
    pub measured: Option<Measure>,
    /// The seconds by which it is behind its rivals.
    pub lost: f64,
    /// The size of the store when it was last level with them, and what other engines have added since.
    level_bytes: f64,
    /// It has failed, and is not asked again until another engine has advanced the cells.
    pub is_barred: bool,
}

impl Account {
    fn has_room(&self, segment: Work, limits: Limits) -> bool {
        limits.is_gaining || segment.bytes - self.level_bytes < limits.bytes
    }
}

/// The seconds that a step took, beside the price that had been offered.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measure {
    pub rate: f64,
    pub price: f64,
}

/// Of all the legs that have been timed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    seconds: f64,
    pub steps: f64,
}

/// What the holder is held to until the next review.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    pub rival: Option<f64>,
    pub seconds: f64,
    pub bytes: f64,
    pub is_gaining: bool,
}

#[derive(Debug, Default)]
pub(in crate::planner) struct Planner {
    /// In seconds: in all, and on the runs before this one.
    pub(super) spent: f64,
    pub(super) spent_before: f64,
    pub(super) next_review: f64,
    /// By the number of the method.
    accounts: [Account; Method::Gpu as usize + 1],
    pub(super) limits: Limits,
    /// The holder's, at the last review.
    pub(super) price: Option<f64>,
    /// Whether the holder's last leg was given up.
    pub(super) has_given_up: bool,
    /// The holder's, since it took the cells.
    pub(super) segments: u64,
    /// The size of the store when it took them.
    entry_bytes: f64,
    /// Now, when the holder took the cells, and at reviews, each with the cells' activity.
    pub(super) total: Totals,
    entered: Totals,
    history: Vec<(Totals, f64)>,
}

impl Planner {
    /// Starts on new cells, with which their engine is left alone for so many seconds. The time spent and lost so far still
    /// counts, since what Hashlife has worked out may serve again.
    pub fn start(&mut self, seconds: f64) {
        let accounts = self.accounts.map(|account| Account { measured: None, is_barred: false, ..account });
        *self = Self { spent: self.spent, spent_before: self.spent, accounts, ..Self::default() };
        self.postpone_review(seconds);
    }

    /// Counts the time so far as that of earlier runs, which suggests that more will follow.
    pub fn end_run(&mut self) {
        self.spent_before = self.spent;
    }

    /// Puts off the next review until so many seconds from now, and holds nothing before it against the holder.
    pub fn postpone_review(&mut self, seconds: f64) {
        (self.next_review, self.limits, self.price) = (self.spent + seconds, Limits::default(), None);
    }

    /// If the holder is a stepper and `is_busy`, only its failure calls for one.
    pub fn wants_review(&self, current: Method, is_busy: bool) -> bool {
        // A stepper's first leg mostly measures its change of layout.
        let is_measured = is_jumping(current) || !is_busy && (self.segments > 1 || self.limits.rival.is_none());
        self.account(current).is_barred || self.has_lost(current) || is_measured && self.spent >= self.next_review
    }

    pub fn has_timed(&self, method: Method) -> bool {
        self.account(method).measured.is_some()
    }

    fn has_lost(&self, current: Method) -> bool {
        let is_over = self.has_given_up || self.account(current).lost >= self.limits.seconds;
        is_jumping(current) && self.limits.rival.is_some() && is_over
    }

    /// The seconds that a stepper should run before it reports back.
    pub fn seconds_wanted(&self) -> f64 {
        if self.segments == 0 { 0.0 } else { self.next_review - self.spent }
    }

    /// Whether a gambler should go on with a leg.
    pub fn may_continue(&self, current: Method, segment: Work) -> bool {
        let Some(rival) = self.limits.rival else { return self.spent + segment.seconds < self.next_review };
        let lost = self.accounts[current as usize].lost + segment.seconds - segment.steps * rival;
        lost <= 0.0 || lost < self.limits.seconds && self.account(current).has_room(segment, self.limits)
    }

    pub fn record_segment(&mut self, current: Method, segment: Work) {
        if segment.steps > 0.0 {
            self.accounts.iter_mut().for_each(|account| account.is_barred = false);
        }
        let (account, is_timed) = (&mut self.accounts[current as usize], is_jumping(current) || self.segments > 0);
        if let Some(rival) = self.limits.rival {
            let earned = if segment.steps > 0.0 { segment.steps * rival } else { 0.0 };
            account.lost = (account.lost + segment.seconds - earned).max(0.0);
            self.has_given_up = segment.steps == 0.0;
            // With the memory at stake goes the time too: the memo stays, so the next try would end at once.
            if self.has_given_up && !account.has_room(segment, self.limits) {
                account.lost = account.lost.max(self.limits.seconds);
            }
        }
        account.level_bytes =
            if account.lost == 0.0 || self.limits.is_gaining { segment.bytes } else { account.level_bytes };
        self.total.seconds += if is_timed { segment.seconds } else { 0.0 };
        self.total.steps += if is_timed { segment.steps } else { 0.0 };
        self.next_review += if is_timed || self.limits.rival.is_none() { 0.0 } else { segment.seconds };
        (self.spent, self.segments) = (self.spent + segment.seconds, self.segments + 1);
    }

    /// Records time that the holder took beside its legs, as to have its cells read.
    pub fn record_overhead(&mut self, current: Method, seconds: f64) {
        self.accounts[current as usize].lost += if self.limits.rival.is_some() { seconds } else { 0.0 };
        (self.spent, self.total.seconds) = (self.spent + seconds, self.total.seconds + seconds);
    }

    /// Records that an engine could not take the cells, or go on with them.
    pub fn record_failure(&mut self, method: Method, seconds: f64) {
        let account = &mut self.accounts[method as usize];
        (account.lost, account.is_barred, self.spent) = (account.lost + seconds, true, self.spent + seconds);
        self.postpone_review(0.0);
    }

    /// Records that the cells have gone to another engine.
    pub fn record_move(&mut self, from: Method, to: Method, Work { seconds, bytes, .. }: Work) {
        // Hashlife and StreamLife share a store, and neither answers for what the other has put there.
        let added = if is_jumping(from) { (bytes - self.entry_bytes).max(0.0) } else { 0.0 };
        let account = &mut self.accounts[to as usize];
        account.level_bytes = if account.lost == 0.0 { bytes } else { bytes.min(account.level_bytes + added) };
        // A gambler that has run and lost pays for the way back too.
        let debtor =
            if is_jumping(from) && self.segments > 0 && self.accounts[from as usize].lost > 0.0 { from } else { to };
        self.accounts[debtor as usize].lost += seconds;
        (self.spent, self.segments, self.entered, self.entry_bytes) = (self.spent + seconds, 0, self.total, bytes);
        self.next_review += seconds;
    }

    /// Records that the cells were edited, which puts them in the hands of Hashlife, unasked.
    pub fn record_edit(&mut self, from: Method) {
        self.accounts.iter_mut().for_each(|account| account.is_barred = false);
        if from != Method::Hashlife {
            self.restart_timing();
            self.postpone_review(0.0);
        }
    }

    /// Leaves the holder's legs so far out of its measure.
    pub fn restart_timing(&mut self) {
        (self.segments, self.entered) = (0, self.total);
    }

    pub(super) fn account(&self, method: Method) -> &Account {
        &self.accounts[method as usize]
    }

    /// Takes the holder's measure, and tells whether the cells are settling.
    pub(super) fn measure(&mut self, current: Method, estimates: &[Estimate], activity: f64) -> bool {
        let (total, entered, past) = (self.total, self.entered, || self.history.iter().rev());
        // A gambler's legs differ widely, so until it has lost it is timed over half of its steps. Otherwise the holder is
        // timed only since the last review.
        let is_uneven = is_jumping(current) && !self.has_lost(current);
        let is_long_ago = |then: &Totals| !is_uneven || then.steps <= entered.steps.midpoint(total.steps);
        let since = past().map(|&(then, _)| then).find(|then| then.steps < total.steps && is_long_ago(then));
        let since = since.filter(|then| then.steps > entered.steps).unwrap_or(entered);
        let earlier = past().find(|(then, _)| then.steps <= EARLIER * total.steps).map(|&(_, activity)| activity);
        if let Some(estimate) =
            estimates.iter().find(|estimate| estimate.method == current).filter(|_| total.steps > since.steps)
        {
            let rate = (total.seconds - since.seconds) / (total.steps - since.steps);
            let price = estimate.price.midpoint(self.price.unwrap_or(estimate.price));
            self.accounts[current as usize].measured = Some(Measure { rate, price });
        } else if self.has_given_up {
            self.accounts[current as usize].measured = None;
        }
        if self.history.len() == LONGEST_HISTORY {
            self.history = self.history.iter().copied().step_by(2).collect();
        }
        self.history.push((total, activity));
        earlier.is_some_and(|earlier| activity < CLEARLY_LESS * earlier)
    }
}
