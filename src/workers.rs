//! Threads for the engines that step every cell.

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, OnceLock};

/// A pool that starts when first needed. If the system refuses the threads, the caller does the work.
#[derive(Clone, Debug)]
pub(crate) struct Workers {
    limit: Option<NonZeroUsize>,
    pool: Arc<OnceLock<Option<ThreadPool>>>,
}

/// The cores that this process may use, given its affinity and its cgroup's quota.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));

impl Workers {
    pub fn new(limit: Option<NonZeroUsize>) -> Self {
        Self { limit, pool: Arc::default() }
    }

    /// How many threads to use for work that could keep `useful` of them busy.
    pub fn count(&self, useful: usize) -> usize {
        if useful <= 1 { 1 } else { useful.min(self.limit.map_or_else(|| *CORES, NonZeroUsize::get)) }
    }

    /// Runs `work` where [`Self::for_each`] is parallel. Entering costs a thread's wake-up, so enter rarely.
    pub fn enter<T: Send>(&self, threads: usize, work: impl FnOnce() -> T + Send) -> T {
        // More threads than cores would only take turns.
        let start = || ThreadPoolBuilder::new().num_threads(self.count(usize::MAX).min(*CORES)).build().ok();
        match (threads > 1).then(|| self.pool.get_or_init(start)) {
            Some(Some(pool)) => pool.install(work),
            _ => work(),
        }
    }

    /// Visits every item with its index: in parallel inside [`Self::enter`], else in order.
    pub fn for_each<T: Send>(&self, items: &mut [T], visit: impl Fn(usize, &mut T) + Sync) {
        match self.pool.get() {
            Some(Some(pool)) if pool.current_thread_index().is_some() => {
                items.par_iter_mut().enumerate().for_each(|(index, item)| visit(index, item));
            }
            _ => items.iter_mut().enumerate().for_each(|(index, item)| visit(index, item)),
        }
    }
}
