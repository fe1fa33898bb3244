//! The pool of threads that the engines share.
//!
//! The calling thread always takes part in the work, and *helper threads* join it. So a pool of n threads has n - 1
//! helpers, and a pool of one starts no thread at all.

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::process;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Instant;

/// How many times a waiting thread spins before it gives up its core. More spins resume sooner, but waste the core.
const SPINS: usize = 1 << 11;

/// The calling thread, and helper threads that are started when they are first needed. If the operating system refuses
/// to start them, the calling thread does all the work.
#[derive(Debug)]
pub(crate) struct WorkerPool {
    /// The most threads that the user allows. `None` allows one for each core.
    limit: Option<NonZeroUsize>,
    /// The number of cores that a test pretends to have. `None` means the real number.
    cores: Option<usize>,
    helpers: Mutex<Option<Helpers>>,
    /// The time for which the helpers have had work.
    shared_nanoseconds: AtomicU64,
}

/// The helper threads, and the process that started them. A forked process inherits this value but not the threads, so
/// it must start its own.
#[derive(Debug)]
struct Helpers {
    process: u32,
    /// `None` if the operating system refused to start the threads.
    pool: Option<Arc<ThreadPool>>,
}

impl Drop for Helpers {
    fn drop(&mut self) {
        if self.process != process::id() {
            // Dropping the pool would take locks, which a thread that did not survive the fork may have been holding.
            std::mem::forget(self.pool.take());
        }
    }
}

/// The cores that this process may use, given its affinity and its cgroup's quota.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));

impl WorkerPool {
    pub const fn new(limit: Option<NonZeroUsize>) -> Self {
        Self { limit, cores: None, helpers: Mutex::new(None), shared_nanoseconds: AtomicU64::new(0) }
    }

    /// Returns a pool that has only the calling thread.
    pub fn single_threaded() -> &'static Self {
        static NONE: WorkerPool = WorkerPool::new(Some(NonZeroUsize::MIN));
        &NONE
    }

    /// Returns a pool that really runs `threads` threads, however few cores the machine has.
    #[cfg(test)]
    pub fn with_exact_threads(threads: usize) -> Self {
        Self { cores: Some(threads), ..Self::new(NonZeroUsize::new(threads)) }
    }

    /// Returns how many threads run at once. That is never more than the cores, since further threads would only take
    /// turns.
    pub fn concurrency(&self) -> usize {
        match self.threads_for(usize::MAX) {
            1 => 1,
            threads => threads.min(self.cores.unwrap_or_else(|| *CORES)),
        }
    }

    /// Returns how many threads to split some work among, if it could keep `useful` threads busy. Unlike
    /// [`Self::concurrency`], this follows the user's limit even where that is more than the cores.
    pub fn threads_for(&self, useful: usize) -> usize {
        if useful <= 1 { 1 } else { useful.min(self.limit.map_or_else(|| *CORES, NonZeroUsize::get)) }
    }

    /// Estimates how many times faster `threads` threads are than one. Each further thread is taken to slow all of them
    /// down a little, to half speed at worst.
    pub fn speed_up(threads: usize) -> f64 {
        threads as f64 / (0.85 + 0.15 * threads as f64).min(2.0)
    }

    /// Returns the time for which work has been shared among several threads.
    pub fn parallel_seconds(&self) -> f64 {
        self.shared_nanoseconds.load(Ordering::Relaxed) as f64 / 1e9
    }

    /// Returns the helper threads, after starting them if need be. Returns `None` if there are none.
    fn pool(&self) -> Option<Arc<ThreadPool>> {
        let count = self.concurrency() - 1;
        (count > 0).then_some(())?;
        let (mut helpers, process) = (self.helpers.lock().unwrap_or_else(PoisonError::into_inner), process::id());
        helpers.take_if(|helpers| helpers.process != process);
        let start =
            || Helpers { process, pool: ThreadPoolBuilder::new().num_threads(count).build().ok().map(Arc::new) };
        helpers.get_or_insert_with(start).pool.clone()
    }

    /// Calls `visit(index, item)` for every item, in parallel.
    pub fn for_each<T: Send>(&self, items: &mut [T], visit: impl Fn(usize, &mut T) + Sync) {
        self.in_rounds(items, 1, |_, index, item| visit(index, item));
    }

    /// Cuts `all` into ranges of `size`, and calls `visit` for each of them, in parallel.
    pub fn for_ranges(&self, all: Range<usize>, size: usize, visit: impl Fn(Range<usize>) + Sync) {
        self.for_each(&mut Vec::from_iter(cut(all, size)), |_, range| visit(range.clone()));
    }

    /// Calls `visit(round, index, item)` for every item in each of `rounds` rounds. The visits of one round run in
    /// parallel, and a round starts only when the one before has ended.
    ///
    /// A thread starts every round with the same item, which is therefore still in its cache. It then takes any items
    /// that no other thread has taken.
    pub fn in_rounds<T: Send>(&self, items: &mut [T], rounds: usize, visit: impl Fn(usize, usize, &mut T) + Sync) {
        let count = items.len();
        let Some(Some(pool)) = (count > 1).then(|| self.pool()) else {
            return (0..rounds)
                .for_each(|round| items.iter_mut().enumerate().for_each(|(index, item)| visit(round, index, item)));
        };
        // Each item is paired with the next round in which it is due. A thread takes it by advancing that number.
        let items: Vec<_> = items.iter_mut().map(|item| (AtomicUsize::new(0), Mutex::new(item))).collect();
        let (visits, helping) = (AtomicUsize::new(0), AtomicUsize::new(pool.current_num_threads().min(count - 1)));
        let work_from = |first: usize| {
            for round in 0..rounds {
                wait_until(|| visits.load(Ordering::Acquire) >= round * count);
                for index in (first..count).chain(0..first.min(count)) {
                    let (due, item) = &items[index];
                    // Only reading an item that has been taken leaves its line in the other threads' caches.
                    if due.load(Ordering::Relaxed) == round
                        && due.compare_exchange(round, round + 1, Ordering::Relaxed, Ordering::Relaxed).is_ok()
                    {
                        let _visit = VisitGuard(&visits);
                        visit(round, index, &mut item.lock().unwrap_or_else(PoisonError::into_inner));
                    }
                }
            }
        };
        let started = Instant::now();
        pool.in_place_scope(|scope| {
            for _ in 0..helping.load(Ordering::Relaxed) {
                scope.spawn(|_| {
                    work_from(1 + pool.current_thread_index().unwrap_or(0));
                    helping.fetch_sub(1, Ordering::Relaxed);
                });
            }
            work_from(0);
            // Leaving the scope would sleep until the helpers finish. Waking up is slow, so spin for a while first.
            (0..SPINS).take_while(|_| helping.load(Ordering::Relaxed) > 0).for_each(|_| std::hint::spin_loop());
        });
        self.shared_nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Ordering::Relaxed);
    }
}

/// Cuts a range into pieces of one `size`, except that the last may be shorter.
#[inline]
pub(crate) fn cut(all: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    all.clone().step_by(size).map(move |start| start..all.end.min(start + size))
}

/// Adds one to a count of finished visits when it is dropped. A visit that panics is counted too, so that the other
/// threads do not wait for ever.
struct VisitGuard<'a>(&'a AtomicUsize);

impl Drop for VisitGuard<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Release);
    }
}

/// Waits until `is_ready` returns true, at first by spinning and then by yielding the core.
fn wait_until(is_ready: impl Fn() -> bool) {
    for spins in (0..).take_while(|_| !is_ready()) {
        if spins < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
    }
}
