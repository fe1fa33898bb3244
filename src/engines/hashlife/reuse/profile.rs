//! All that the statistics report about reuse.

use super::record::Record;
use crate::base::worker_pool::WorkerPool;
use crate::model::settings::Settings;
use crate::model::stats::{Forecast, Reuse};
use crate::quadtree::Store;

impl Record {
    /// Returns the distances and the forecast, which two threads work out at once. Both are empty if there is not
    /// enough memory for that.
    pub fn profile(&mut self, store: &Store, settings: &Settings) -> (Vec<Reuse>, Vec<Forecast>) {
        if !self.can_be_replayed(store) {
            return Default::default();
        }
        self.unify(store);
        let (mut distances, mut curve) = Default::default();
        let mut jobs: [&mut (dyn FnMut() + Send); 2] =
            [&mut || curve = self.miss_curve(store, settings), &mut || distances = self.distances()];
        WorkerPool::new(settings.threads).for_each(&mut jobs, |_, job| job());
        (distances, curve)
    }
}
