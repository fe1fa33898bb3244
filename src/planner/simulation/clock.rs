use crate::model::stats::Method;
use std::time::Instant;

/// The seconds since some moment, asked while an engine has the cells. Tests have their own.
pub(super) type Clock = Box<dyn Fn(Method) -> f64 + Send + Sync>;

pub(super) fn real_clock() -> Clock {
    let start = Instant::now();
    Box::new(move |_| start.elapsed().as_secs_f64())
}
