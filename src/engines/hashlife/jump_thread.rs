//! All that one thread has while it works on a jump.

use super::batch::BatchStack;
use super::checkpoint::Checkpoint;
use super::interface::JumpContext;
use super::reuse::Recorder;
use crate::quadtree::NodeId;

/// One thread's part in a jump. The recursion in `result.rs` and the sharing in `sharing.rs` are its methods.
pub(super) struct JumpThread<'a> {
    pub stack: BatchStack<'a>,
    /// This must be dropped after the stack, so that it sees the store's size once unused slots have been given back.
    pub recorder: Option<Recorder<'a>>,
    pub context: JumpContext<'a>,
    pub checkpoint: Checkpoint<'a>,
    /// The most squares that are computed together.
    pub batch_size: usize,
    /// How many threads are at work on the jump.
    pub threads: usize,
    /// One node of the innermost batch that this thread has taken on.
    pub current: Option<NodeId>,
}
