//! The planner's accounts: the time that each engine has taken, and how far it has fallen behind its rivals.
//!
//! The simulation reports every segment, move and failure here, and asks when a review is due and whether a jump may go
//! on. The review itself is in `rule.rs`, and the terms are defined in the [parent module](super). Nothing here reads a
//! clock, so tests can replay recorded runs. All times are in seconds.

use super::estimate::{Estimate, Outlook, is_jumping};
use crate::model::stats::Method;

/// One figure is clearly less than another if it is under this share of it. Smaller differences are taken for noise.
pub(super) const CLEARLY_LESS: f64 = 0.85;
/// The cells are compared with what they were after this share of the steps so far.
const EARLIER: f64 = 0.6;
/// Cells that are spreading may stop, so their steps are not expected to become more than this many times as slow.
const MOST_GROWTH: f64 = 3.0;
/// When the history holds this many reviews, every other one is dropped.
const LONGEST_HISTORY: usize = 128;

/// The time and the steps of a segment, of the part of one that is done so far, or of a move between engines.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::planner) struct Work {
    pub seconds: f64,
    pub steps: f64,
    /// The size of the node store at the end of that work.
    pub bytes: f64,
}

/// What is known of one engine.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Account {
    /// Its speed when it last had the cells.
    pub measured: Option<Measurement>,
    /// The time by which it is behind its rivals.
    pub lost: f64,
    /// The size of the node store when this engine was last keeping up with its rivals, plus what other engines have
    /// added since. Its memory limit applies to growth beyond this.
    pub baseline_bytes: f64,
    /// Whether it has failed. If so, it is not chosen again until the cells have been advanced or edited.
    pub has_failed: bool,
}

impl Account {
    /// Returns whether the engine is within its memory limit, which does not apply while it is catching up.
    fn has_room(&self, segment: Work, limits: Limits) -> bool {
        limits.is_gaining || segment.bytes - self.baseline_bytes < limits.bytes
    }
}

/// The time that an engine's step took, and the time that had been estimated for it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measurement {
    pub actual: f64,
    pub estimated: f64,
}

/// Sums over all the segments that have been timed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    seconds: f64,
    pub steps: f64,
}

/// How the cells have changed since they were younger.
pub(super) struct Change {
    /// Whether they are clearly less active.
    pub are_settling: bool,
    /// How many times as large as now they will be, on average over the steps ahead, if they go on spreading.
    pub growth: f64,
}

/// The limits that the current engine is held to until the next review.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    /// The time of its rival's step. It is `None` while a review is postponed, and nothing then counts as lost.
    pub rival_step_time: Option<f64>,
    /// Its loss limit.
    pub seconds: f64,
    /// How much the node store may grow while the engine is behind.
    pub bytes: f64,
    /// Whether its steps were faster than its rival's at the last review.
    pub is_gaining: bool,
}

/// Chooses the engine for one simulation.
#[derive(Debug, Default)]
pub(in crate::planner) struct Planner {
    /// The time spent in all, on this run and on earlier ones.
    pub(super) spent: f64,
    /// The part of `spent` that earlier runs took.
    pub(super) spent_before: f64,
    /// The value of `spent` at which the next review is due.
    pub(super) next_review: f64,
    /// Each engine's account, indexed by its [`Method`].
    accounts: [Account; Method::Gpu as usize + 1],
    pub(super) limits: Limits,
    /// The time of a step that was estimated for the current engine at the last review.
    pub(super) last_estimate: Option<f64>,
    /// Whether the current engine abandoned its last segment.
    pub(super) has_given_up: bool,
    /// The number of segments that the current engine has run since it took the cells.
    pub(super) segments: u64,
    /// The size of the node store when the current engine took the cells.
    bytes_at_move: f64,
    /// The totals so far.
    pub(super) total: Totals,
    /// The totals when the current engine took the cells.
    total_at_move: Totals,
    /// The totals and the outlook at earlier reviews.
    history: Vec<(Totals, Outlook)>,
}

impl Planner {
    /// Returns the time that the present run has taken.
    pub fn seconds_run(&self) -> f64 {
        self.spent - self.spent_before
    }

    /// Starts on new cells, with the first review in `seconds`. Speeds are measured afresh, but the time spent and lost
    /// so far still counts, since Hashlife's memo may serve again.
    pub fn start(&mut self, seconds: f64) {
        let accounts = self.accounts.map(|account| Account { measured: None, has_failed: false, ..account });
        *self = Self { spent: self.spent, spent_before: self.spent, accounts, ..Self::default() };
        self.postpone_review(seconds);
    }

    /// Counts all the time so far as that of earlier runs, which is taken as a sign that more runs will follow.
    pub fn end_run(&mut self) {
        self.spent_before = self.spent;
    }

    /// Sets the next review for `seconds` from now. Until then the current engine has no limits, and loses no time.
    pub fn postpone_review(&mut self, seconds: f64) {
        (self.next_review, self.limits, self.last_estimate) = (self.spent + seconds, Limits::default(), None);
    }

    /// Returns whether a review is due. While `is_checking_cycle`, a stepping engine is reviewed only if it has failed.
    pub fn wants_review(&self, current: Method, is_checking_cycle: bool) -> bool {
        // A stepping engine's first segment mostly measures its change of layout, so a review waits for the second.
        let is_measured =
            is_jumping(current) || !is_checking_cycle && (self.segments > 1 || self.limits.rival_step_time.is_none());
        self.account(current).has_failed || self.has_lost(current) || is_measured && self.spent >= self.next_review
    }

    /// Returns whether the speed of `method` on these cells has been measured.
    pub fn has_timed(&self, method: Method) -> bool {
        self.account(method).measured.is_some()
    }

    /// Returns whether `current` is a jumping engine that has abandoned a segment or reached its loss limit.
    fn has_lost(&self, current: Method) -> bool {
        let is_over = self.has_given_up || self.account(current).lost >= self.limits.seconds;
        is_jumping(current) && self.limits.rival_step_time.is_some() && is_over
    }

    /// Returns how long a stepping engine's next segment should last. Its first is as short as possible.
    pub fn seconds_wanted(&self) -> f64 {
        if self.segments == 0 { 0.0 } else { self.next_review - self.spent }
    }

    /// Returns whether a jumping engine may go on with a segment. `segment` holds the time so far, and the steps that
    /// the engine is credited with if it goes on.
    pub fn may_continue(&self, current: Method, segment: Work) -> bool {
        let Some(rival_step_time) = self.limits.rival_step_time else {
            return self.spent + segment.seconds < self.next_review;
        };
        let lost = self.accounts[current as usize].lost + segment.seconds - segment.steps * rival_step_time;
        lost <= 0.0 || lost < self.limits.seconds && self.account(current).has_room(segment, self.limits)
    }

    /// Records a segment that `current` has run. One of no steps was abandoned.
    pub fn record_segment(&mut self, current: Method, segment: Work) {
        if segment.steps > 0.0 {
            self.accounts.iter_mut().for_each(|account| account.has_failed = false);
        }
        let (account, is_timed) = (&mut self.accounts[current as usize], is_jumping(current) || self.segments > 0);
        if let Some(rival_step_time) = self.limits.rival_step_time {
            let earned = if segment.steps > 0.0 { segment.steps * rival_step_time } else { 0.0 };
            account.lost = (account.lost + segment.seconds - earned).max(0.0);
            self.has_given_up = segment.steps == 0.0;
            // An engine that reaches its memory limit forfeits the rest of its time too. Its memo stays in the store,
            // so another trial would end at once.
            if self.has_given_up && !account.has_room(segment, self.limits) {
                account.lost = account.lost.max(self.limits.seconds);
            }
        }
        account.baseline_bytes =
            if account.lost == 0.0 || self.limits.is_gaining { segment.bytes } else { account.baseline_bytes };
        self.total.seconds += if is_timed { segment.seconds } else { 0.0 };
        self.total.steps += if is_timed { segment.steps } else { 0.0 };
        self.next_review += if is_timed || self.limits.rival_step_time.is_none() { 0.0 } else { segment.seconds };
        (self.spent, self.segments) = (self.spent + segment.seconds, self.segments + 1);
    }

    /// Records time that `current` took outside its segments, such as to have its cells read.
    pub fn record_overhead(&mut self, current: Method, seconds: f64) {
        self.accounts[current as usize].lost += if self.limits.rival_step_time.is_some() { seconds } else { 0.0 };
        (self.spent, self.total.seconds) = (self.spent + seconds, self.total.seconds + seconds);
    }

    /// Records that `method` could not take the cells or go on with them, after `seconds` of trying.
    pub fn record_failure(&mut self, method: Method, seconds: f64) {
        let account = &mut self.accounts[method as usize];
        (account.lost, account.has_failed, self.spent) = (account.lost + seconds, true, self.spent + seconds);
        self.postpone_review(0.0);
    }

    /// Records that the cells have moved from one engine to another, and charges the time to one of the two.
    pub fn record_move(&mut self, from: Method, to: Method, Work { seconds, bytes, .. }: Work) {
        // Hashlife and StreamLife share a store, and neither is charged for what the other has put there.
        let added = if is_jumping(from) { (bytes - self.bytes_at_move).max(0.0) } else { 0.0 };
        let account = &mut self.accounts[to as usize];
        account.baseline_bytes = if account.lost == 0.0 { bytes } else { bytes.min(account.baseline_bytes + added) };
        // A jumping engine that has run and lost pays for the move back too.
        let payer =
            if is_jumping(from) && self.segments > 0 && self.accounts[from as usize].lost > 0.0 { from } else { to };
        self.accounts[payer as usize].lost += seconds;
        (self.spent, self.segments, self.total_at_move, self.bytes_at_move) =
            (self.spent + seconds, 0, self.total, bytes);
        self.next_review += seconds;
    }

    /// Records that the cells were taken from the engine `from` to be edited, which leaves them with Hashlife.
    pub fn record_edit(&mut self, from: Method) {
        self.accounts.iter_mut().for_each(|account| account.has_failed = false);
        if from != Method::Hashlife {
            self.restart_timing();
            self.postpone_review(0.0);
        }
    }

    /// Leaves the current engine's segments so far out of the measurement of its speed.
    pub fn restart_timing(&mut self) {
        (self.segments, self.total_at_move) = (0, self.total);
    }

    pub(super) fn account(&self, method: Method) -> &Account {
        &self.accounts[method as usize]
    }

    /// Updates the measurement of the current engine's speed.
    pub(super) fn measure(&mut self, current: Method, estimates: &[Estimate]) {
        let (total, total_at_move, past) = (self.total, self.total_at_move, || self.history.iter().rev());
        // A jumping engine's segments differ widely, so until it has lost, it is timed over the later half of its
        // steps. Otherwise the current engine is timed only since the last review.
        let is_uneven = is_jumping(current) && !self.has_lost(current);
        let is_long_ago = |then: &Totals| !is_uneven || then.steps <= total_at_move.steps.midpoint(total.steps);
        let since = past().map(|&(then, _)| then).find(|then| then.steps < total.steps && is_long_ago(then));
        let since = since.filter(|then| then.steps > total_at_move.steps).unwrap_or(total_at_move);
        if let Some(estimate) =
            estimates.iter().find(|estimate| estimate.method == current).filter(|_| total.steps > since.steps)
        {
            let actual = (total.seconds - since.seconds) / (total.steps - since.steps);
            let estimated = estimate.step_time.midpoint(self.last_estimate.unwrap_or(estimate.step_time));
            self.accounts[current as usize].measured = Some(Measurement { actual, estimated });
        } else if self.has_given_up {
            self.accounts[current as usize].measured = None;
        }
    }

    /// Adds the `outlook` of a review to the history, and returns how the cells have changed.
    pub(super) fn compare_with_earlier(&mut self, outlook: Outlook) -> Change {
        let total = self.total;
        let earlier = self.history.iter().rfind(|(then, _)| then.steps <= EARLIER * total.steps).copied();
        if self.history.len() == LONGEST_HISTORY {
            self.history = self.history.iter().copied().step_by(2).collect();
        }
        self.history.push((total, outlook));
        let smaller = earlier.filter(|(_, then)| then.size < CLEARLY_LESS * outlook.size);
        let per_step =
            smaller.map_or(0.0, |(at, then)| (1.0 - then.size / outlook.size) / (total.steps - at.steps).max(1.0));
        Change {
            are_settling: earlier.is_some_and(|(_, then)| outlook.activity < CLEARLY_LESS * then.activity),
            growth: (1.0 + per_step * outlook.steps / 2.0).min(MOST_GROWTH),
        }
    }
}
