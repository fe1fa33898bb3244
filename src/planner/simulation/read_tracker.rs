//! Tracks what is read at each stop and how long that takes, since the best engine depends on it.
//!
//! Readers have only a shared reference to the simulation, so what they update is atomic.

use crate::planner::choice::ReadKind;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};

/// A stop is quick if reading takes less than this many seconds. Reading the clock would be much of its cost.
const QUICK_STOP: f64 = 2e-6;
/// After this many quick stops in a row, only one stop in this many is timed.
const QUICK_STOPS_PER_TIMING: u64 = 16;

#[derive(Default)]
pub(super) struct ReadTracker {
    /// One more than the costliest [`ReadKind`] at the present stop, or 0 if nothing has been read there.
    latest: AtomicU8,
    /// The costliest [`ReadKind`] at the last stop at which anything was read.
    before: u8,
    /// The time that reading summaries has taken at the present stop.
    nanoseconds: AtomicU64,
    /// The time that reading summaries took at the last stop that was timed.
    seconds: f64,
    /// The number of quick stops in a row.
    quick_stops: u64,
}

impl ReadTracker {
    /// Records that something of the kind `read_kind` has been read at the present stop.
    #[inline]
    pub fn record(&self, read_kind: ReadKind) {
        self.latest.fetch_max(1 + read_kind as u8, Ordering::Relaxed);
    }

    /// Returns the kind of read to expect at later stops: the costliest at the latest stop at which anything was read.
    #[inline]
    pub fn read_kind(&self) -> ReadKind {
        let read_kind = self.latest.load(Ordering::Relaxed).checked_sub(1).unwrap_or(self.before);
        [ReadKind::Summary, ReadKind::Bitmap, ReadKind::Trees][usize::from(read_kind)]
    }

    /// Returns whether reads at the present stop are to be timed.
    #[inline]
    pub fn is_timed(&self) -> bool {
        self.quick_stops < QUICK_STOPS_PER_TIMING || self.quick_stops.is_multiple_of(QUICK_STOPS_PER_TIMING)
    }

    /// Adds `seconds` to the time that reading summaries has taken at the present stop.
    #[inline]
    pub fn add_seconds(&self, seconds: f64) {
        self.nanoseconds.fetch_add((seconds * 1e9) as u64, Ordering::Relaxed);
    }

    /// Moves on to the next stop, and returns the seconds that summaries took at this one, or at the last that was
    /// timed.
    #[inline]
    pub fn next_stop(&mut self) -> f64 {
        (self.before, *self.latest.get_mut()) = (self.read_kind() as u8, 0);
        if self.is_timed() {
            self.seconds = std::mem::take(self.nanoseconds.get_mut()) as f64 * 1e-9;
        }
        self.quick_stops = if self.seconds < QUICK_STOP { self.quick_stops + 1 } else { 0 };
        self.seconds
    }
}
