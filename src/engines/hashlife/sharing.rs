//! How threads share out the work of a jump.
//!
//! There is no queue of tasks. Every thread runs the same recursion from the same root, and the memos divide the work.
//! Chess programs know this method as ABDADA.
//!
//! While a memo is unknown, it counts the threads that are computing it. Faced with a batch, a thread first *takes on*
//! the squares that nobody is computing. If some RESULTs are still missing after that, it does not wait for them. It
//! helps, by taking on the squares that one other thread has, then those that two have, and so on. That repeats little
//! work, because one level down the same rule sends the helper to the squares that the other thread has not yet
//! reached.
//!
//! ```text
//!   the nine squares of a RESULT:    1  2  3  4  5  6  7  8  9
//!   thread A takes on its share      A  A  A  A  A
//!   thread B takes on the rest                      B  B  B  B
//!   B finishes first, and helps A    B  B  B  B  B                 starting from the far end
//! ```
//!
//! With one thread, all this comes down to computing each unknown square once, a batch at a time.

use super::batch::{Batch, ThreadScratch};
use super::checkpoint::Abort;
use super::jump_thread::JumpThread;
use super::reuse::Recorder;
use crate::quadtree::{Level, NodeId};

/// A thread's progress through the memos of one batch that were unknown. Their positions are at the end of the scratch
/// vector `waiting`.
struct Unknown {
    /// Where they start in `waiting`.
    first: usize,
    /// The next entry of `waiting` to try to take on.
    next: usize,
    /// In the present pass, a node is taken on if exactly this many other threads are at work on it.
    others: u32,
    /// The most entries to try at a time. This leaves some for the other threads that want the same batch.
    share: usize,
    /// The thread's `current` node when the batch was asked for.
    parent: Option<NodeId>,
}

impl JumpThread<'_> {
    /// Returns what the memo of each of the `nodes` holds. Unknown memos are first filled in, either by other threads
    /// or by calls to `compute`. Those that this thread was the first to fill are counted in `misses`.
    #[inline]
    pub fn recall_or_compute(
        &mut self,
        nodes: Batch,
        level: Level,
        misses: &mut usize,
        mut compute: impl FnMut(&mut Self, Batch) -> Result<Batch, Abort>,
    ) -> Result<Batch, Abort> {
        let (results, mut unknown) = self.recall(nodes);
        while let Some(taken) = self.take_on(&mut unknown) {
            let count = taken.len();
            self.checkpoint.check(count, level, &mut self.stack, &mut self.recorder)?;
            let computed = compute(self, taken.clone())?;
            let first = self.memoise(taken, computed);
            self.checkpoint.count_work(count, first);
            *misses += first;
        }
        Ok(results)
    }

    /// Pushes what the memo of each of the `nodes` holds. Where that is unknown, the node itself keeps the place.
    #[inline(always)]
    fn recall(&mut self, nodes: Batch) -> (Batch, Unknown) {
        let (store, ThreadScratch { ids, waiting, .. }) = (&mut self.stack.store, &mut *self.stack.scratch);
        let (base, first) = (ids.len(), waiting.len());
        let (below, results) = ids.push_slots(nodes.len());
        self.recorder.iter_mut().for_each(|recorder| recorder.recall(&below[nodes.clone()]));
        store.recall(&below[nodes], results, base, waiting);
        // Every thread that is at work on the parent wants this batch too.
        let threads = self.current.map_or(self.threads, |parent| store.reader().threads_at_work(parent) as usize);
        let share = if threads > 1 { (waiting.len() - first).div_ceil(threads) } else { waiting.len() };
        (base..ids.len(), Unknown { first, next: first, others: 0, share, parent: self.current })
    }

    /// Pushes the next nodes that this thread should compute. Returns `None` once every memo of the batch is known, and
    /// has been put in its place.
    #[inline(always)]
    fn take_on(&mut self, unknown: &mut Unknown) -> Option<Batch> {
        let (store, ThreadScratch { ids, waiting, .. }) = (&mut self.stack.store, &mut *self.stack.scratch);
        let (Unknown { first, next, others, share, parent }, base) = (unknown, ids.len());
        while ids.len() == base {
            if *next == waiting.len() {
                let left = store.recall_again(ids, &mut waiting[*first..]);
                waiting.truncate(*first + left);
                if left == 0 {
                    self.current = *parent;
                    self.recorder.iter_mut().for_each(Recorder::finish_batch);
                    return None;
                }
                // Other threads are at work on all that are left. Help them, from the end that they will reach last.
                waiting[*first..].reverse();
                (*next, *others, *share) = (*first, *others + 1, left);
            }
            *next += store.take_on(ids, &waiting[*next..waiting.len().min(*next + *share)], *others, self.batch_size);
        }
        self.current = ids.last().copied();
        self.recorder.iter_mut().for_each(|recorder| recorder.take_on(&ids[base..]));
        Some(base..ids.len())
    }

    /// Writes the `results` into the memos of the nodes that were `taken` on, and pops those nodes and everything above
    /// them. Returns how many of the memos no other thread had written first.
    #[inline(always)]
    fn memoise(&mut self, taken: Batch, results: Batch) -> usize {
        let first = self.stack.store.memoise(self.stack.ids(taken.clone()), self.stack.ids(results));
        self.stack.scratch.ids.truncate(taken.start);
        self.recorder.iter_mut().for_each(Recorder::memoise);
        first
    }
}
