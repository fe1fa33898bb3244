//! Patterns that share a store, a memo and a memory limit. `storage/shared` says how they take turns.

use super::Pattern;
use super::storage::SharedSimulations;
use crate::base::error::Result;
use crate::model::settings::Settings;
use std::sync::Arc;

/// One store of nodes and results, one pool of threads and one memory limit, for any number of patterns.
///
/// A pattern that a workspace has [adopted](Self::adopt) is only a handle to cells in that store. Cloning it is free,
/// patterns made from it are in the workspace too, and a reaction that one pattern has been through is not worked out
/// again for another. That suits searches over many small patterns. A clone of a workspace is the same workspace.
///
/// Patterns under the same rule take turns: while one runs, the others wait, whichever threads have them. They also
/// share their [statistics](Pattern::stats), which last while their rule and grid are among the 32 most recently used.
/// Every frame of a run is a turn of its own, so a long series of frames is quicker outside a workspace.
///
/// ```
/// use lifeleap::{Settings, Workspace};
///
/// let glider = Workspace::new(&Settings::default()).adopt(&"xq4_153".parse()?)?;
/// let mut pair = (&glider | glider.moved(10, 0)?)?;
/// pair.advance(1000u32)?;
/// assert_eq!((glider.population(), pair.population()), (5u32.into(), 10u32.into()));
/// # Ok::<(), lifeleap::Error>(())
/// ```
///
/// # Panics
/// A progress callback runs during its pattern's turn. If it uses another pattern of the workspace under the same rule,
/// it panics, since it would otherwise wait for ever.
#[derive(Clone)]
pub struct Workspace(Arc<SharedSimulations>);

impl std::fmt::Debug for Workspace {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Workspace").field("settings", self.settings()).finish_non_exhaustive()
    }
}

impl Workspace {
    /// Makes an empty workspace, all of whose patterns will run with `settings`.
    pub fn new(settings: &Settings) -> Self {
        Self(Arc::new(SharedSimulations::new(settings)))
    }

    /// Returns the settings that its patterns run with.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Returns a copy of `pattern` that lives in this workspace.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn adopt(&self, pattern: &Pattern) -> Result<Pattern> {
        pattern.storage.copy_into(&self.0).map(|storage| pattern.with_storage(storage))
    }
}
