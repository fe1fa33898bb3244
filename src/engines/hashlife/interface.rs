//! What the caller of a jump provides, and how a jump can fail.

use super::base_case::BaseCase;
use super::reuse::Record;
use crate::base::error::Error;
use crate::base::worker_pool::WorkerPool;
use crate::kernel::Kernel;
use crate::model::rect::Rect;
use crate::quadtree::StoreUsage;
use std::ops::ControlFlow;
use std::sync::Mutex;

/// Which variety of jump to make.
#[derive(Clone, Copy)]
pub(crate) enum JumpMode<'a> {
    Plain,
    /// A jump by StreamLife, which [`can_use_streamlife`](super::can_use_streamlife) must allow.
    Streams,
    /// A jump that lands only if no cell lives in this box at any of its generations, of which it must have two or
    /// more.
    Watched(&'a Rect),
}

/// What a jump borrows from its caller.
#[derive(Clone, Copy)]
pub(crate) struct JumpContext<'a> {
    pub base: &'a dyn BaseCase,
    /// StreamLife steps its blocks with this instead of the base case.
    pub kernel: &'a Kernel,
    pub workers: &'a WorkerPool,
    /// Whether the leaves may carry pieces of a watched box. The caller leaves this false.
    pub has_watched_box: bool,
    /// Where to record the look-ups, if anywhere. Only a plain jump on one thread can be recorded.
    pub record: Option<&'a Mutex<Record>>,
}

/// A function that is called now and then during a long jump, and may give the jump up.
pub(crate) type Monitor<'a> = dyn FnMut(StoreUsage) -> ControlFlow<()> + Send + 'a;

/// Decides how many threads work on a jump. It is asked before each attempt, and is told afterwards how that went.
pub(crate) trait ThreadChoice: Send + Sync {
    /// Returns the number of threads, up to the `most` that there can be, and how many RESULTs they should compute
    /// before it is asked again.
    fn choose(&mut self, most: usize) -> (usize, usize);

    /// Records that the threads took so many `seconds` to compute so many different `results`.
    fn record(&mut self, results: usize, seconds: f64);
}

/// Why a jump did not land.
#[derive(Debug)]
pub(crate) enum JumpError {
    /// The monitor gave the jump up, or the record of look-ups is full.
    GivenUp,
    /// A cell would have lived in the watched box.
    BoxEntered,
    Failed(Error),
}

impl From<Error> for JumpError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
