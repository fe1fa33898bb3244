use crate::model::stats::Method;

/// What an engine would cost, going by a survey of the cells. Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub(in crate::planner) struct Estimate {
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
pub(in crate::planner) enum Promise {
    /// It is to have the cells only if no other can.
    LastResort,
    Slight,
    /// It is promising unless the cells are settling.
    Fair,
    Strong,
}

/// The rest of the run.
#[derive(Clone, Copy, Debug)]
pub(in crate::planner) struct Outlook {
    pub steps: f64,
    /// Any measure of how much is going on in the cells.
    pub activity: f64,
    /// Whether they might well settle or come round long before the end, as chaos, ships and finite grids do.
    pub may_end_early: bool,
}

pub(in crate::planner) fn is_jumping(method: Method) -> bool {
    matches!(method, Method::Hashlife | Method::Streamlife | Method::Islands)
}
