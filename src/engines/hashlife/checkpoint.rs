//! When a thread must stop. Each thread asks its [`Checkpoint`] before every batch that it computes.

use super::batch::BatchStack;
use super::interface::Monitor;
use super::reuse::Recorder;
use crate::quadtree::{Level, StoreFull};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// The thread that has the monitor calls it once in this many squares, which decides how soon an interrupt is noticed.
const SQUARES_PER_MONITOR_CALL: usize = 128;
/// The other threads report their counts once in this many squares. They all write to one cache line to do so.
const SQUARES_PER_REPORT: usize = 4096;

/// Why a thread unwound its recursion without the RESULT. If threads have different reasons, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Abort {
    /// Another thread has stopped, or something must be done that needs all of them stopped.
    Restart,
    /// The recursion needs a larger call stack.
    TooDeep,
    /// The monitor has given the jump up, or the record of look-ups is full.
    GivenUp,
}

impl From<StoreFull> for Abort {
    fn from(StoreFull: StoreFull) -> Self {
        Self::Restart
    }
}

/// The squares that one thread has computed since it was last started.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub all: usize,
    /// Those that no other thread had finished first.
    pub useful: usize,
}

/// One thread's limits, and its progress towards them.
pub(super) struct Checkpoint<'a> {
    /// This is set as soon as any thread stops.
    pub must_stop: &'a AtomicBool,
    /// Only one of the threads has the monitor.
    pub monitor: Option<&'a mut Monitor<'a>>,
    /// The lowest level that the thread has enough call stack to reach.
    pub lowest_level: Level,
    /// After computing this many squares the thread stops, so that the number of threads can change.
    pub most_work: usize,
    /// If its scratch space outgrows this the thread stops, so that the memory can be claimed.
    pub most_scratch_bytes: usize,
    pub work: &'a mut Work,
    /// The squares that the thread has begun since its last report.
    pub unreported: usize,
}

impl Checkpoint<'_> {
    /// Fails if the thread should stop instead of computing so many `squares` of `level`.
    #[inline(always)]
    pub fn check(
        &mut self,
        squares: usize,
        level: Level,
        stack: &mut BatchStack,
        recorder: &mut Option<Recorder>,
    ) -> Result<(), Abort> {
        if level < self.lowest_level {
            return Err(Abort::TooDeep);
        }
        if self.must_stop.load(Relaxed) || stack.scratch.bytes() > self.most_scratch_bytes {
            return Err(Abort::Restart);
        }
        self.unreported += squares;
        if self.unreported < if self.monitor.is_some() { SQUARES_PER_MONITOR_CALL } else { SQUARES_PER_REPORT } {
            return Ok(());
        }
        self.unreported = 0;
        stack.store.report();
        let is_record_full = recorder.as_mut().is_some_and(Recorder::is_full);
        if is_record_full
            || self.monitor.as_mut().is_some_and(|monitor| monitor(stack.store.without_items().usage()).is_break())
        {
            return Err(Abort::GivenUp);
        }
        if self.work.all < self.most_work { Ok(()) } else { Err(Abort::Restart) }
    }

    /// Records that the thread has computed so many `squares`, and was the first to finish the `useful` ones.
    #[inline]
    pub fn count_work(&mut self, squares: usize, useful: usize) {
        self.work.all += squares;
        self.work.useful += useful;
    }
}
