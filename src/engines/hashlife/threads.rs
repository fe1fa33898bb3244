//! Running the threads of a jump until they have found the RESULT of its root.
//!
//! Some things cannot be done while threads share the store: growing a table, collecting garbage, and changing the
//! number of threads. So a jump is a series of *attempts*:
//!
//! 1. Choose the number of threads, and make room for them. This may collect garbage.
//! 2. Every thread starts the recursion from the root, or goes on with the jump's mosaic if it has one.
//! 3. As soon as one thread stops, with the RESULT or without it, all the others stop too.
//! 4. Unless the RESULT was found or the jump was given up, go back to step 1.
//!
//! Starting again loses very little. All that was finished is in the memos, and a collection keeps whatever was on the
//! threads' stacks, so the next attempt goes straight down to where the last one stopped.
//!
//! A run starts on one thread, since many are over before others could wake. After that a [`ThreadChoice`] decides, as
//! far as there are cores and memory for the threads (128 KiB of the limit each).

use super::batch::{BatchStack, ThreadScratch};
use super::checkpoint::{Abort, Checkpoint, Work};
use super::interface::{JumpContext, JumpError, Monitor, ThreadChoice};
use super::jump_thread::JumpThread;
use super::mosaic::Mosaic;
use super::result::Kind;
use super::reuse::Recorder;
use crate::kernel::LeafBitmap;
use crate::quadtree::{Forest, Jump, Level, NodeId, SAFE_LEVELS, Store, ThreadCache, ThreadStore, Tree, descend};
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// Memory is allowed for batches at this many levels, or at all the levels of a higher tree.
const USUAL_HEIGHT: u64 = 64;
/// An attempt starts by going down through every level again. So that this takes little of its time, it is not ended
/// for a change of threads until it has computed this many squares for each level.
const LEAST_WORK_PER_LEVEL: usize = 64;
/// A thread's scratch space grows with the height of the tree. Beyond this many bytes it is claimed from the budget
/// each time that it doubles, and it is freed after the jump.
const SMALL_SCRATCH: usize = 1 << 19;
/// The call stack that each level of a helper thread's recursion takes.
const FRAME_BYTES: u64 = 1 << 10;
/// The scratch space for one square of a batch just above the blocks. It has nine blocks, and the leaf that each of
/// them becomes is held, with some bookkeeping, while it is looked up.
const BASE_CASE_BYTES_PER_SQUARE: usize = 9 * (size_of::<LeafBitmap>() + 64);

/// The figures that decide how many threads a jump gets, and how large their batches are.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    /// The part of the memory limit that is needed for each square of a batch at each level. Under a small limit the
    /// batches are smaller, and the threads fewer, so that the memos get most of the memory.
    pub bytes_per_batched_square: u64,
    /// One thread computes this many squares before others join it. For fewer, waking them would cost more than it
    /// saved.
    pub work_before_help: usize,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { bytes_per_batched_square: 2 << 10, work_before_help: 1 << 13 }
    }
}

/// What one thread keeps from one attempt to the next. It is aligned so that no two threads share a cache line.
#[derive(Default)]
#[repr(align(128))]
struct ThreadState {
    cache: ThreadCache,
    scratch: ThreadScratch,
    work: Work,
}

/// What all the threads of one attempt are to do.
#[derive(Clone, Copy)]
struct Attempt {
    root: Tree,
    jump: Jump,
    threads: usize,
    batch_size: usize,
    /// The lowest level that the threads are given enough call stack to reach.
    lowest_level: Level,
    /// The squares after which a thread ends the attempt, so that the number of threads can change.
    most_work: usize,
}

/// The state of all the threads that have worked on the jumps of one run.
pub(super) struct Threads {
    pub thresholds: Thresholds,
    /// The most squares that the settings let a thread compute together.
    largest_batch: usize,
    states: Vec<ThreadState>,
    choice: Box<dyn ThreadChoice>,
    /// How many different squares have been computed in all the jumps so far.
    all_work: usize,
    /// How many of them a helper thread was the first to finish.
    pub helpers_work: usize,
    /// The number of threads that was last chosen.
    pub last_count: usize,
}

impl Threads {
    pub fn new(largest_batch: NonZeroUsize, choice: Box<dyn ThreadChoice>) -> Self {
        let (thresholds, largest_batch) = (Thresholds::default(), largest_batch.get());
        Self { thresholds, largest_batch, states: Vec::new(), choice, all_work: 0, helpers_work: 0, last_count: 1 }
    }

    /// Returns the RESULT of the tree that the `forest` holds. It is found by the `mosaic`, if there is one that does
    /// not have to be given up.
    pub fn result<K: Kind>(
        &mut self,
        forest: &mut Forest,
        jump: Jump,
        mut mosaic: Option<&mut Mosaic>,
        context @ JumpContext { workers, .. }: JumpContext,
        monitor: &mut Monitor,
    ) -> Result<Tree, JumpError> {
        let (level, Thresholds { bytes_per_batched_square, work_before_help, .. }) =
            (forest.held().level, self.thresholds);
        let squares_in =
            |bytes: u64| (bytes / bytes_per_batched_square / u64::from(level).max(USUAL_HEIGHT)).max(1) as usize;
        // This is how many squares the batches of all the threads may have together, at any one level.
        let (mut most_squares, collections) = (squares_in(forest.store.limit()), forest.store.counters.collections);
        // Most jumps in a very high tree find the lower levels in the memos, and take less time than it would to get a
        // larger call stack. So the first attempt does without one.
        let mut lowest_level = level.saturating_sub(SAFE_LEVELS);
        let mut most_threads = most_squares;
        let outcome = loop {
            let (threads, work) = match work_before_help.saturating_sub(self.all_work) {
                0 => self.choice.choose(workers.concurrency().min(most_threads)),
                work => (1, work),
            };
            self.last_count = threads;
            let mosaic_bytes = mosaic.as_mut().and_then(|mosaic| mosaic.bytes_to_go_on(threads, &forest.store));
            mosaic.take_if(|_| mosaic_bytes.is_none()).into_iter().for_each(Mosaic::give_up);
            if forest.store.counters.collections > collections {
                // Other patterns may hold most of the limit. A batch that does not fit in the rest would never finish.
                let available = forest.store.bytes().saturating_add(forest.store.budget().room());
                most_squares = most_squares.min(squares_in(available));
            }
            let batch_size = (most_squares / threads).clamp(1, self.largest_batch);
            self.claim_ahead(&mut forest.store, threads, batch_size * context.base.squares_per_block(), mosaic_bytes);
            let in_use: Vec<_> = self.states.iter().map(|state| &state.scratch.ids[..]).collect();
            let pieces = mosaic.as_mut().map(|mosaic| mosaic.squares()).unwrap_or_default();
            match forest.make_room_for_threads(threads, &in_use, pieces, workers) {
                Ok(()) => {}
                // A single thread with no mosaic needs less room, and has fewer ids in use for a collection to keep.
                Err(_) if threads > 1 || mosaic.is_some() || in_use.iter().skip(1).any(|ids| !ids.is_empty()) => {
                    mosaic.take().into_iter().for_each(Mosaic::give_up);
                    self.clear_stacks();
                    forest.store.set_scratch_bytes(self.bytes());
                    most_threads = 1;
                    continue;
                }
                Err(error) => break Err(error.into()),
            }

            let (most_work, started) = ((work / threads).max(level as usize * LEAST_WORK_PER_LEVEL), Instant::now());
            let attempt = Attempt { root: forest.held(), jump, threads, batch_size, lowest_level, most_work };
            let outcome = self.run::<K>(attempt, mosaic.as_deref_mut(), &mut forest.store, context, monitor);
            self.count_work(threads, started.elapsed().as_secs_f64());
            match outcome {
                Ok(id) => break Ok(Tree { id, level: level - 1, ..attempt.root }),
                Err(Abort::GivenUp) => break Err(JumpError::GivenUp),
                Err(Abort::TooDeep) => lowest_level = 0,
                Err(Abort::Restart) if monitor(forest.store.usage()).is_break() => break Err(JumpError::GivenUp),
                Err(Abort::Restart) => {}
            }
        };
        self.clear_stacks();
        for ThreadState { scratch, .. } in self.states.iter_mut().filter(|state| state.scratch.bytes() > SMALL_SCRATCH)
        {
            *scratch = ThreadScratch::default();
        }
        forest.store.set_scratch_bytes(self.bytes());
        outcome
    }

    /// Runs the threads of one `attempt` until they have all stopped, and returns the RESULT if any of them found it.
    fn run<K: Kind>(
        &mut self,
        attempt: Attempt,
        mut mosaic: Option<&mut Mosaic>,
        store: &mut Store,
        context: JumpContext,
        monitor: &mut Monitor,
    ) -> Result<NodeId, Abort> {
        let Attempt { root, jump, threads, batch_size, lowest_level, most_work } = attempt;
        self.states.resize_with(self.states.len().max(threads), ThreadState::default);
        self.clear_stacks();

        let mut copies = mosaic.as_mut().map_or(Vec::new(), |mosaic| mosaic.start_attempt(store, root, threads - 1));
        let mut mosaics = mosaic.as_deref_mut().into_iter().chain(&mut copies);
        let (shared, must_stop, mut monitor) = (store.share(threads), &AtomicBool::new(false), Some(monitor));
        let task = |state| (state, mosaics.next(), monitor.take(), Err(Abort::Restart));
        let mut tasks: Vec<_> = self.states[..threads].iter_mut().map(task).collect();
        context.workers.for_each(&mut tasks, |_, (ThreadState { cache, scratch, work }, mosaic, monitor, outcome)| {
            let _stop_the_others = SetOnDrop(must_stop);
            *outcome = descend(root.level - lowest_level, || {
                let monitor = monitor.as_deref_mut().map(|monitor| monitor as &mut Monitor);
                let most_scratch_bytes = SMALL_SCRATCH.max(2 * scratch.bytes());
                let top_level = mosaic.as_ref().map_or(root.level, |mosaic| mosaic.effort.level);
                let mut thread = JumpThread {
                    recorder: context.record.map(|record| Recorder::new(record, shared.without_items(), top_level)),
                    stack: BatchStack::new(ThreadStore::new(&shared, cache), scratch),
                    context,
                    checkpoint: Checkpoint {
                        must_stop,
                        monitor,
                        lowest_level,
                        most_work,
                        most_scratch_bytes,
                        work,
                        unreported: 0,
                    },
                    batch_size,
                    threads,
                    current: None,
                };
                if let Some(mosaic) = mosaic {
                    return mosaic.result(&mut thread, root, jump);
                }
                let squares = thread.stack.push(root.id);
                let results = thread.result::<K>(squares, root.level, jump)?;
                Ok(thread.stack.ids(results)[0])
            });
        });
        drop(shared);

        let outcomes = tasks.into_iter().map(|(.., outcome)| outcome);
        let outcome = outcomes.max_by_key(|outcome| (outcome.is_ok(), outcome.err()));
        if let Some(mosaic) = mosaic {
            mosaic.end_attempt(copies);
        }
        self.states[..threads].iter_mut().for_each(|state| store.finish_thread(&mut state.cache, &state.scratch.ids));
        let call_stacks = (threads - 1) as u64 * u64::from(root.level - lowest_level) * FRAME_BYTES;
        store.set_scratch_bytes(self.bytes() + call_stacks);
        outcome.expect("there is a thread")
    }

    /// Counts the work of the attempt that so many `threads` have just made, in so many `seconds`.
    fn count_work(&mut self, threads: usize, seconds: f64) {
        let all: usize = self.states[..threads].iter().map(|state| state.work.useful).sum();
        self.all_work += all;
        self.helpers_work += all - self.states[0].work.useful;
        self.states[..threads].iter_mut().for_each(|state| state.work = Work::default());
        self.choice.record(all, seconds);
    }

    /// Makes the store leave room for the scratch space that so many `threads` will need, if that is much more than
    /// they have now. Each will step the blocks of so many `squares` at a time, counting every layer, and may have a
    /// `mosaic` of so many bytes.
    fn claim_ahead(&self, store: &mut Store, threads: usize, squares: usize, mosaic: Option<usize>) {
        let cache = self.states.first().map_or(0, |state| state.cache.bytes());
        let scratch = self.bytes().max((threads * (cache + squares * BASE_CASE_BYTES_PER_SQUARE)) as u64);
        let bytes = scratch + (threads * mosaic.unwrap_or(0)) as u64;
        if bytes > self.bytes() + SMALL_SCRATCH as u64 {
            store.set_scratch_bytes(bytes);
        }
    }

    fn clear_stacks(&mut self) {
        self.states.iter_mut().for_each(|state| state.scratch.ids.clear());
    }

    /// Returns the bytes that all the threads hold outside the store.
    fn bytes(&self) -> u64 {
        self.states.iter().map(|state| (state.cache.bytes() + state.scratch.bytes()) as u64).sum()
    }

    /// Returns the most threads that any attempt has had.
    #[cfg(test)]
    pub fn most_used(&self) -> usize {
        self.states.len()
    }
}

/// Sets a flag when it is dropped, so that even a thread that panics does not leave the others at work.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
