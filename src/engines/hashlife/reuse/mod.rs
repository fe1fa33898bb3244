//! How RESULTs are reused.
//!
//! A `record` holds every look-up of a RESULT in a run, and the RESULT that it was made for. From that come the
//! `distance` between one use and the next, a `trace` for other programs, and by a `replay`, a `forecast` of the
//! misses under any memory limit.

mod distance;
mod forecast;
mod lanes;
mod large;
mod record;
mod replay;
mod trace;

pub(crate) use record::{Record, Recorder};
pub(crate) use trace::TRACE_HEADER;

use crate::base::workers::Workers;
use crate::model::settings::Settings;
use crate::model::stats::{Forecast, Reuse};
use crate::quadtree::Store;

impl Record {
    /// The distances and the forecast, which are worked out side by side. Both are empty if there is no room for that.
    pub fn profile(&mut self, store: &Store, settings: &Settings) -> (Vec<Reuse>, Vec<Forecast>) {
        if !self.can_be_replayed(store) {
            return Default::default();
        }
        self.unify(store);
        let (mut distances, mut curve) = Default::default();
        let mut jobs: [&mut (dyn FnMut() + Send); 2] =
            [&mut || curve = self.miss_curve(store, settings), &mut || distances = self.distances()];
        Workers::new(settings.threads).for_each(&mut jobs, |_, job| job());
        (distances, curve)
    }
}
