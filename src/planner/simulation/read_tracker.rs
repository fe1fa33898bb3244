use crate::planner::choice::ReadKind;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};

/// Reading the clock would be much of a stop that takes less than this, in seconds.
const QUICK_STOP: f64 = 2e-6;
/// After so many such stops in a row, only one in so many is timed.
const QUICK_STOPS_PER_TIMING: u64 = 16;

/// What has been read of the cells, for the planner.
#[derive(Default)]
pub(super) struct ReadTracker {
    /// The dearest need at the latest stop, counted from 1, and the one before it, which stands until something is read.
    latest: AtomicU8,
    before: u8,
    /// The nanoseconds that summaries have taken at the latest stop.
    nanoseconds: AtomicU64,
    /// What the last stop that was timed took, and how many in a row have been quick.
    seconds: f64,
    quick_stops: u64,
}

impl ReadTracker {
    pub fn note(&self, read_kind: ReadKind) {
        self.latest.fetch_max(1 + read_kind as u8, Ordering::Relaxed);
    }

    pub fn read_kind(&self) -> ReadKind {
        let read_kind = self.latest.load(Ordering::Relaxed).checked_sub(1).unwrap_or(self.before);
        [ReadKind::Summary, ReadKind::Bitmap, ReadKind::Trees][usize::from(read_kind)]
    }

    pub fn is_timed(&self) -> bool {
        self.quick_stops < QUICK_STOPS_PER_TIMING || self.quick_stops.is_multiple_of(QUICK_STOPS_PER_TIMING)
    }

    pub fn add_seconds(&self, seconds: f64) {
        self.nanoseconds.fetch_add((seconds * 1e9) as u64, Ordering::Relaxed);
    }

    pub fn next_stop(&mut self) -> f64 {
        (self.before, *self.latest.get_mut()) = (self.read_kind() as u8, 0);
        if self.is_timed() {
            self.seconds = std::mem::take(self.nanoseconds.get_mut()) as f64 * 1e-9;
        }
        self.quick_stops = if self.seconds < QUICK_STOP { self.quick_stops + 1 } else { 0 };
        self.seconds
    }
}
