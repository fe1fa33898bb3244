//! The data of the class `Pattern`, and the ways in which its methods may reach the cells.
//!
//! Cells may be touched only during a turn at their workspace. Each of [`PyPattern::read`], [`PyPattern::derive`],
//! [`PyPattern::change`] and [`PyPattern::run_on_copy`] takes that turn for the closure that it is given.

use super::repetition::Repetition;
use crate::workspace::PyWorkspace;
use lifeleap::{BigUint, Pattern, Result};
use pyo3::prelude::*;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// Cells on a grid, under a rule. x grows eastwards and y southwards.
///
/// `text` is an apgcode, or anything that a pattern file may hold, such as an RLE with or without its header. `rule`
/// replaces the text's own rule, which is Life if the text names none. A suffix such as ":T80,60" gives the rule a
/// grid. `rules` is a directory in which to look for .rule files. `species` makes the pattern a multi-species world.
/// The pattern is stored in `workspace`, or else in the default one.
///
/// Like a set, a pattern is changed in place only by assigning to its cells and by operators such as `+=`. Every other
/// operation returns a new pattern in the same workspace. Its cost depends on how many distinct parts the pattern has,
/// and not on how many cells.
#[pyclass(name = "Pattern", frozen, mapping, module = "lifeleap")]
pub struct PyPattern {
    /// The workspace that stores the pattern, and whose settings it runs with.
    #[pyo3(get)]
    pub(super) workspace: Py<PyWorkspace>,
    /// A change replaces the contents whole. The mutex is held only to read or replace the pointer, and only under the
    /// GIL or during a turn, so a forked child never finds it locked.
    contents: Mutex<Arc<Contents>>,
}

/// The cells of a pattern, with the answers that have been worked out for them. The cells never change, so copies of a
/// pattern share their contents, and an answer never goes stale.
pub(super) struct Contents {
    pub cells: Pattern,
    /// The number of cells in each live state, once that has been asked for.
    populations: OnceLock<Vec<BigUint>>,
    /// How the cells repeat from this generation on, if they do, once that has been asked for.
    pub repetition: OnceLock<Option<Repetition>>,
}

impl Contents {
    fn new(cells: Pattern) -> Arc<Self> {
        Arc::new(Self { cells, populations: OnceLock::new(), repetition: OnceLock::new() })
    }
}

impl PyPattern {
    /// Wraps `cells`, which must be in `workspace` already.
    pub(super) fn from_cells(workspace: Py<PyWorkspace>, cells: Pattern) -> Self {
        Self { workspace, contents: Contents::new(cells).into() }
    }

    /// Wraps `cells`, which must be in the same workspace as this pattern.
    pub(super) fn with_cells(&self, py: Python, cells: Pattern) -> Self {
        Self::from_cells(self.workspace.clone_ref(py), cells)
    }

    /// Returns a copy of this pattern in `workspace`.
    pub(super) fn copy_into(&self, py: Python, workspace: Py<PyWorkspace>) -> PyResult<Self> {
        Ok(Self { contents: self.contents_in(py, &workspace)?.into(), workspace })
    }

    /// Returns a copy of this pattern in its own workspace. The two share their contents until either is changed.
    pub(super) fn clone_ref(&self, py: Python) -> Self {
        Self { contents: self.contents().into(), workspace: self.workspace.clone_ref(py) }
    }

    fn lock_contents(&self) -> MutexGuard<'_, Arc<Contents>> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the current contents. Outside a turn, only their rule, grid, generation and metadata may be read.
    pub(super) fn contents(&self) -> Arc<Contents> {
        Arc::clone(&self.lock_contents())
    }

    /// Calls `read` with the cells, in one turn.
    pub(super) fn read<T: Send>(&self, py: Python, read: impl FnOnce(&Pattern) -> Result<T> + Send) -> PyResult<T> {
        self.workspace.get().run_to_end(py, || read(&self.contents().cells))
    }

    /// Returns a new pattern, whose cells `make` builds from this one's in one turn.
    pub(super) fn derive(&self, py: Python, make: impl FnOnce(&Pattern) -> Result<Pattern> + Send) -> PyResult<Self> {
        self.read(py, make).map(|cells| self.with_cells(py, cells))
    }

    /// Changes the pattern in place, in one turn. `change` works on a copy, so if it fails the pattern stays as it was.
    pub(super) fn change(&self, py: Python, change: impl FnOnce(&mut Pattern) -> Result<()> + Send) -> PyResult<()> {
        self.read(py, |cells| {
            let mut cells = cells.try_clone()?;
            change(&mut cells).map(|()| *self.lock_contents() = Contents::new(cells))
        })
    }

    /// Calls `work`, which may take any time, with a copy of the cells. After an interruption it is called again, with
    /// the copy as it left it.
    pub(super) fn run_on_copy<T: Send>(
        &self,
        py: Python,
        mut work: impl FnMut(&mut Pattern) -> Result<T> + Send,
    ) -> PyResult<T> {
        // Cloning a pattern of a workspace touches no store, so it needs no turn.
        let mut cells = self.contents().cells.clone();
        self.workspace.get().run_interruptibly(py, || work(&mut cells))
    }

    /// Calls `read` with the number of cells in each live state. They are counted only the first time.
    pub(super) fn read_populations<T>(&self, py: Python, read: impl FnOnce(&[BigUint]) -> T) -> PyResult<T> {
        let contents = self.contents();
        if contents.populations.get().is_none() {
            let _ = contents.populations.set(self.workspace.get().run_to_end(py, || Ok(contents.cells.populations()))?);
        }
        Ok(read(contents.populations.get().expect("they are set")))
    }

    /// Returns the contents as they are in `workspace`, which copies the cells if the pattern is in another. The copy
    /// goes by way of a pattern that is in neither, so that no thread holds two turns at once.
    pub(super) fn contents_in(&self, py: Python, workspace: &Py<PyWorkspace>) -> PyResult<Arc<Contents>> {
        if self.workspace.is(workspace) {
            return Ok(self.contents());
        }
        let (cells, workspace) = (self.read(py, Pattern::detached)?, workspace.get());
        workspace.run_to_end(py, || workspace.inner.adopt(&cells)).map(Contents::new)
    }
}
