//! The time that a run has left, once that can be told.
//!
//! Hashlife may take a minute over the first thousandth of a run, and then a minute over the rest. So the speed so far
//! says nothing until it has *settled*: until it has been about the same in each of the last three quarters of the
//! time.

/// The most that the fastest of those quarters may be faster than the slowest, as a factor. The second is for a run
/// that has a time already, so that this does not come and go.
const MOST_SPREAD: [f64; 2] = [1.3, 2.0];
/// No speed has settled in fewer seconds than this.
const LEAST_SECONDS: f64 = 3.0;
/// A point is due when it is this many times as late as the one before, and so many more seconds. That bounds their
/// number.
const SPACING: f64 = 1.002;
const LEAST_SPACING: f64 = 0.02;

/// How much of a run was done at some moments.
#[derive(Default)]
pub struct Forecast {
    /// Each is the seconds since the start, and the share of the run.
    points: Vec<[f64; 2]>,
    has_settled: bool,
}

impl Forecast {
    /// Returns whether a point is worth recording after so many `seconds`.
    pub fn is_due(&self, seconds: f64) -> bool {
        self.points.last().is_none_or(|&[then, _]| seconds >= SPACING * then + LEAST_SPACING)
    }

    /// Records that a `share` of the run was done after so many `seconds`.
    pub fn record(&mut self, seconds: f64, share: f64) {
        self.points.push([seconds, share]);
    }

    /// Returns the seconds that are left after so many `seconds`, or `None` if the speed has not settled.
    pub fn seconds_left(&mut self, seconds: f64) -> Option<f64> {
        let point = |quarters: f64| self.points.iter().rfind(|[then, _]| *then <= seconds * quarters / 4.0).copied();
        let points = [point(1.0)?, point(2.0)?, point(3.0)?, point(4.0)?];
        let speed = |[start, before]: [f64; 2], [end, after]: [f64; 2]| (after - before) / (end - start).max(1e-9);
        let speeds = [0, 1, 2].map(|quarter| speed(points[quarter], points[quarter + 1]));
        let spread = MOST_SPREAD[usize::from(self.has_settled)];
        self.has_settled =
            seconds >= LEAST_SECONDS && speeds.iter().all(|&fast| speeds.iter().all(|&slow| fast < spread * slow));
        let [then, share] = points[3];
        Some(then + (1.0 - share) / speed(points[0], points[3]) - seconds)
            .filter(|&left| self.has_settled && left >= 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the forecast after 100 seconds, of a run that reports its `share` every second up to the `last`.
    fn forecast(share: impl Fn(f64) -> f64, last: u32) -> Option<f64> {
        let mut forecast = Forecast::default();
        (1..=last).map(f64::from).for_each(|seconds| forecast.record(seconds, share(seconds)));
        forecast.seconds_left(100.0).map(f64::round)
    }

    #[test]
    fn a_steady_run_gets_a_time_even_after_a_slow_start() {
        assert_eq!(forecast(|seconds| seconds / 400.0, 100), Some(300.0));
        assert_eq!(forecast(|seconds| (seconds - 20.0).max(0.0) / 400.0, 100), Some(320.0));
    }

    #[test]
    fn a_time_comes_late_and_then_outlasts_a_small_change_of_speed() {
        let share = |seconds: f64| (seconds + (seconds - 60.0).max(0.0) / 2.0) / 400.0;
        let mut watched = Forecast::default();
        for seconds in (1..=1000).map(|tenths| f64::from(tenths) / 10.0) {
            watched.record(seconds, share(seconds));
            assert_eq!(watched.seconds_left(seconds).is_some(), seconds >= LEAST_SECONDS);
        }
        assert_eq!(forecast(share, 100), None);
    }

    #[test]
    fn a_run_that_speeds_up_or_slows_down_or_is_in_a_long_jump_gets_none() {
        assert_eq!(forecast(|seconds| (seconds / 5.0).exp2() / 1e12, 100), None);
        assert_eq!(forecast(|seconds| seconds.sqrt() / 100.0, 100), None);
        assert_eq!(forecast(|seconds| seconds / 400.0, 70), None);
        assert_eq!(forecast(|_| 0.0, 100), None);
    }
}
