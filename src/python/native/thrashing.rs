//! Warns that a workspace's memory limit is too low for the results that Hashlife keeps using.

use lifeleap::Observer;
use lifeleap::stats::{Sample, Thrashing};
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

/// Carries the first such finding from the thread that works to the thread that has the GIL.
#[derive(Default)]
pub struct ThrashAlarm {
    finding: Arc<OnceLock<Thrashing>>,
    has_warned: AtomicBool,
}

impl ThrashAlarm {
    /// Returns the observer that sets the alarm off.
    pub fn observer(&self) -> Observer {
        let finding = Arc::clone(&self.finding);
        Observer::new(move |sample: &Sample| sample.thrashing.into_iter().for_each(|found| _ = finding.set(found)))
    }

    /// Issues the warning if the alarm has gone off, unless it has been issued before. Fails if warnings are errors.
    pub fn warn_if_due(&self, py: Python) -> PyResult<()> {
        let Some(found) = self.finding.get().filter(|_| !self.has_warned.swap(true, Relaxed)) else { return Ok(()) };
        let message = format!("{found}. max_memory='{}MiB' would hold them all so far", found.needed_mebibytes());
        py.import("warnings")?.call_method1("warn", (message, py.get_type::<PyRuntimeWarning>())).map(drop)
    }
}
