//! The threads that the engines share.

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

/// Turns that a thread spins for another before it gives up its core.
const SPINS: usize = 1 << 11;

/// The caller's thread, and a pool that starts when first needed. If the system refuses it, the caller does the work.
#[derive(Debug)]
pub(crate) struct Workers {
    limit: Option<NonZeroUsize>,
    /// The cores, unless a test pretends that there are more.
    cores: Option<usize>,
    helpers: OnceLock<Option<ThreadPool>>,
}

/// The cores that this process may use, given its affinity and its cgroup's quota.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));

impl Workers {
    pub const fn new(limit: Option<NonZeroUsize>) -> Self {
        Self { limit, cores: None, helpers: OnceLock::new() }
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

    /// Visits every item with its index.
    pub fn for_each<T: Send>(&self, items: &mut [T], visit: impl Fn(usize, &mut T) + Sync) {
        self.in_rounds(items, 1, |_, index, item| visit(index, item));
    }

    /// Visits every item in each of some rounds, with the round and its index. A round starts when the last is over.
    ///
    /// A thread starts each round with the same item, which is then in its cache, and goes on to any that are left.
    pub fn in_rounds<T: Send>(&self, items: &mut [T], rounds: usize, visit: impl Fn(usize, usize, &mut T) + Sync) {
        let start = || {
            let helpers = self.at_once() - 1;
            (helpers > 0).then(|| ThreadPoolBuilder::new().num_threads(helpers).build().ok())?
        };
        let count = items.len();
        let Some(Some(pool)) = (count > 1).then(|| self.helpers.get_or_init(start)) else {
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
