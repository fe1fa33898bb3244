//! What the rule for choosing an engine is given: an estimate for each engine, and an outlook for the run.

use crate::model::stats::Method;

/// What an engine would cost, going by a sample of the cells. Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub(in crate::planner) struct Estimate {
    pub method: Method,
    /// The time to take the cells from another engine and get up to speed.
    pub startup: f64,
    /// The share of `startup` that is wasted if a trial fails at once.
    pub risked_share: f64,
    /// The time of a step, with its share of reading the cells at stops. For a jumping engine this is the best case.
    pub step_time: f64,
    /// The sampling error of `step_time`.
    pub error: f64,
    /// The memory that a stepping engine would take. It is zero for a jumping engine.
    pub bytes: f64,
    pub promise: Promise,
}

/// How likely an engine is to beat the others. A promising engine may fall much further behind its rival before it
/// loses the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::planner) enum Promise {
    /// The engine is to have the cells only if no other can.
    LastResort,
    /// The engine is not promising.
    Slight,
    /// The engine is promising unless the cells are settling.
    Fair,
    /// The engine is promising.
    Strong,
}

/// What is known of the rest of the run.
#[derive(Clone, Copy, Debug)]
pub(in crate::planner) struct Outlook {
    /// The steps that remain.
    pub steps: f64,
    /// A measure of how much is going on in the cells. It is compared only with its own earlier values.
    pub activity: f64,
    /// A measure of how much space the cells take up. It too is compared only with its own earlier values.
    pub size: f64,
    /// Whether the cells may well enter a cycle long before the end, as chaos, spaceships and finite grids do.
    pub may_end_early: bool,
}

/// Returns whether `method` passes over many generations at once, so that only a trial can show its speed.
#[inline]
pub(in crate::planner) fn is_jumping(method: Method) -> bool {
    matches!(method, Method::Hashlife | Method::Streamlife | Method::Islands)
}
