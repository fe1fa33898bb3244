//! Threads for the engines that step every cell.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};

/// Turns that the caller spins for its helpers before it sleeps. Being woken takes as long as a small share of work.
const SPINS: usize = 1 << 12;

/// The caller's thread, and a pool that starts when first needed. If the system refuses it, the caller does the work.
#[derive(Debug)]
pub(crate) struct Workers {
    limit: Option<NonZeroUsize>,
    helpers: OnceLock<Option<ThreadPool>>,
}

/// The cores that this process may use, given its affinity and its cgroup's quota.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));

impl Workers {
    pub fn new(limit: Option<NonZeroUsize>) -> Self {
        Self { limit, helpers: OnceLock::new() }
    }

    /// How many threads to use for work that could keep `useful` of them busy.
    pub fn count(&self, useful: usize) -> usize {
        if useful <= 1 { 1 } else { useful.min(self.limit.map_or_else(|| *CORES, NonZeroUsize::get)) }
    }

    /// Visits every item with its index. A thread starts with the same item each time, which is then in its cache.
    pub fn for_each<T: Send>(&self, items: &mut [T], visit: impl Fn(usize, &mut T) + Sync) {
        // More threads than cores would only take turns.
        let start = || {
            let helpers = self.count(usize::MAX).min(*CORES) - 1;
            (helpers > 0).then(|| ThreadPoolBuilder::new().num_threads(helpers).build().ok())?
        };
        let Some(Some(pool)) = (items.len() > 1).then(|| self.helpers.get_or_init(start)) else {
            return items.iter_mut().enumerate().for_each(|(index, item)| visit(index, item));
        };
        let unclaimed: Vec<_> = items.iter_mut().map(|item| Mutex::new(Some(item))).collect();
        let helping = AtomicUsize::new(pool.current_num_threads().min(unclaimed.len() - 1));
        let work_from = |first: usize| {
            for index in (first..unclaimed.len()).chain(0..first.min(unclaimed.len())) {
                let item = unclaimed[index].try_lock().ok().and_then(|mut item| item.take());
                item.into_iter().for_each(|item| visit(index, item));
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
            (0..SPINS).take_while(|_| helping.load(Ordering::Relaxed) > 0).for_each(|_| std::hint::spin_loop());
        });
    }
}
