//! Exact cycle detection with one saved state (Brent's method).
//!
//! The state is saved now and then, at growing intervals, and every later state is compared with it. A match gives a
//! multiple of the period, which is all that skipping ahead needs.

/// The state is saved again once the run has grown by one part in this many. More parts notice a cycle sooner after
/// it starts, and need a longer run to see a long one.
const PARTS: u128 = 4;

/// Watches one run. `S` is a saved state.
#[derive(Debug)]
pub(crate) struct CycleFinder<S> {
    saved: Option<S>,
    /// Steps watched up to the saved state, and since.
    before: u128,
    since: u128,
}

impl<S> Default for CycleFinder<S> {
    fn default() -> Self {
        Self { saved: None, before: 0, since: 0 }
    }
}

impl<S> CycleFinder<S> {
    /// Notes that the run took `steps` more steps. Returns the steps since the saved state if `is_back` says that the
    /// run has returned to it.
    pub fn check(&mut self, steps: u128, is_back: impl FnOnce(&S) -> bool) -> Option<u128> {
        match self.since.checked_add(steps) {
            Some(since) => self.since = since,
            None => *self = Self::default(),
        }
        self.saved.as_ref().filter(|saved| is_back(saved)).map(|_| self.since)
    }

    /// `save` gets the old state, whose memory it may use again.
    pub fn save_if_due(&mut self, save: impl FnOnce(Option<S>) -> S) {
        // Half of all contest jobs take one step and then a long run, in another layout. That step is not worth a copy.
        if self.before.saturating_add(self.since) > 1 && (self.saved.is_none() || self.since > self.before / PARTS) {
            *self =
                Self { saved: Some(save(self.saved.take())), before: self.before.saturating_add(self.since), since: 0 };
        }
    }
}
