//! The clock by which engines are judged. Tests replace it, to make any engine seem fast or slow.

use crate::model::stats::Method;
use std::time::Instant;

/// Returns the seconds since some fixed time. It is told which engine has the cells, which only tests make use of.
pub(super) type Clock = Box<dyn Fn(Method) -> f64 + Send + Sync>;

pub(super) fn real_clock() -> Clock {
    let start = Instant::now();
    Box::new(move |_| start.elapsed().as_secs_f64())
}
