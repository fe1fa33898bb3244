//! The threads that the engines share.

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZeroUsize;
use std::process;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

/// Turns that a thread spins for another before it gives up its core.
const SPINS: usize = 1 << 11;

/// The caller's thread, and a pool that starts when first needed. If the system refuses it, the caller does the work.
#[derive(Debug)]
pub(crate) struct Workers {
    limit: Option<NonZeroUsize>,
    /// The cores, unless a test pretends that there are more.
    cores: Option<usize>,
    helpers: Mutex<Option<Helpers>>,
}

/// A pool's threads exist only in the process that started them, and not in one that was forked from it.
#[derive(Debug)]
struct Helpers {
    process: u32,
    pool: Option<Arc<ThreadPool>>,
}

impl Drop for Helpers {
    fn drop(&mut self) {
        if self.process != process::id() {
            // Ending it would take locks that a lost thread may hold.
            std::mem::forget(self.pool.take());
        }
    }
}

/// The cores that this process may use, given its affinity and its cgroup's quota.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));

impl Workers {
    pub const fn new(limit: Option<NonZeroUsize>) -> Self {
        Self { limit, cores: None, helpers: Mutex::new(None) }
    }

    /// Only the caller's thread.
    pub fn none() -> &'static Self {
        static NONE: Workers = Workers::new(Some(NonZeroUsize::MIN));
        &NONE
    }

    #[cfg(test)]
    pub fn whatever_the_cores(threads: usize) -> Self {
        Self { cores: Some(threads), ..Self::new(NonZeroUsize::new(threads)) }
    }

    /// How many threads run at once. More than there are cores would only take turns.
    pub fn at_once(&self) -> usize {
        match self.count(usize::MAX) {
            1 => 1,
            threads => threads.min(self.cores.unwrap_or_else(|| *CORES)),
        }
    }

    /// How many threads to use for work that could keep `useful` of them busy.
    pub fn count(&self, useful: usize) -> usize {
        if useful <= 1 { 1 } else { useful.min(self.limit.map_or_else(|| *CORES, NonZeroUsize::get)) }
    }

    /// Roughly how many times as fast as one thread so many are.
    pub fn speed_up(threads: usize) -> f64 {
        threads as f64 / (0.85 + 0.15 * threads as f64).min(2.0)
    }

    fn pool(&self) -> Option<Arc<ThreadPool>> {
        let count = self.at_once() - 1;
        (count > 0).then_some(())?;
        let (mut helpers, process) = (self.helpers.lock().unwrap_or_else(PoisonError::into_inner), process::id());
        helpers.take_if(|helpers| helpers.process != process);
        let start =
            || Helpers { process, pool: ThreadPoolBuilder::new().num_threads(count).build().ok().map(Arc::new) };
        helpers.get_or_insert_with(start).pool.clone()
    }

    /// Visits every item with its index.
    pub fn for_each<T: Send>(&self, items: &mut [T], visit: impl Fn(usize, &mut T) + Sync) {
        self.in_rounds(items, 1, |_, index, item| visit(index, item));
    }

    /// Visits every item in each of some rounds, with the round and its index. A round starts when the last is over.
    ///
    /// A thread starts each round with the same item, which is then in its cache, and goes on to any that are left.
    pub fn in_rounds<T: Send>(&self, items: &mut [T], rounds: usize, visit: impl Fn(usize, usize, &mut T) + Sync) {
        let count = items.len();
        let Some(Some(pool)) = (count > 1).then(|| self.pool()) else {
            return (0..rounds)
                .for_each(|round| items.iter_mut().enumerate().for_each(|(index, item)| visit(round, index, item)));
        };
        // Each item, with the round that it is due in.
        let items: Vec<_> = items.iter_mut().map(|item| (AtomicUsize::new(0), Mutex::new(item))).collect();
        let (visits, helping) = (AtomicUsize::new(0), AtomicUsize::new(pool.current_num_threads().min(count - 1)));
        let work_from = |first: usize| {
            for round in 0..rounds {
                wait_until(|| visits.load(Ordering::Acquire) >= round * count);
                for index in (first..count).chain(0..first.min(count)) {
                    let (due, item) = &items[index];
                    if due.compare_exchange(round, round + 1, Ordering::Relaxed, Ordering::Relaxed).is_ok() {
                        let _visit = Counted(&visits);
                        visit(round, index, &mut item.lock().unwrap_or_else(PoisonError::into_inner));
                    }
                }
            }
        };
        pool.in_place_scope(|scope| {
            for _ in 0..helping.load(Ordering::Relaxed) {
                scope.spawn(|_| {
                    work_from(1 + pool.current_thread_index().unwrap_or(0));
                    helping.fetch_sub(1, Ordering::Relaxed);
                });
            }
            work_from(0);
            // The scope would wait asleep, and being woken takes as long as a small share of work.
            (0..SPINS).take_while(|_| helping.load(Ordering::Relaxed) > 0).for_each(|_| std::hint::spin_loop());
        });
    }
}

/// Counts a visit when it ends, even by a panic, so that no thread waits for ever.
struct Counted<'a>(&'a AtomicUsize);

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Release);
    }
}

fn wait_until(is_time: impl Fn() -> bool) {
    for spins in (0..).take_while(|_| !is_time()) {
        if spins < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
    }
}
