//! The class `Pattern`. Its methods are spread over this directory, by what they are for.

mod algebra;
pub mod files;
mod indexing;
pub mod making;
mod questions;
mod running;

use crate::numbers::{Int, int, spelt};
use crate::rules::python_species;
use crate::workspace::Workspace;
use lifeleap::{BigUint, Result, Transform};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use questions::Repetition;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// The library's pattern.
type Cells = lifeleap::Pattern;

/// Cells on a grid, under a rule. x grows eastwards and y southwards.
///
/// `text` is an apgcode, or anything that a pattern file may hold, such as an RLE with or without its header. `rule`
/// replaces the text's own rule, which is Life if it names none. A suffix such as ":T80,60" gives a grid, and `rules` is a
/// directory of .rule files. `species` make a multi-species world.
///
/// Like a set, a pattern is changed only by assigning to its cells and by `+=` and its kin. Everything else makes a new
/// one in the same workspace, and costs what its distinct parts cost, however many cells they hold.
#[pyclass(frozen, mapping, module = "lifeleap")]
pub struct Pattern {
    /// Where it is stored, and the settings that it runs with.
    #[pyo3(get)]
    workspace: Py<Workspace>,
    /// Locked only for a moment, under the GIL or in a turn.
    value: Mutex<Arc<Value>>,
}

struct Value {
    cells: Cells,
    /// Once they have been asked for: the cells in each state, and how it repeats from now on.
    populations: OnceLock<Vec<BigUint>>,
    repetition: OnceLock<Option<Repetition>>,
}

impl Value {
    fn of(cells: Cells) -> Arc<Self> {
        Arc::new(Self { cells, populations: OnceLock::new(), repetition: OnceLock::new() })
    }
}

impl Pattern {
    /// The cells are in that workspace.
    fn of(workspace: Py<Workspace>, cells: Cells) -> Self {
        Self { workspace, value: Value::of(cells).into() }
    }

    fn sibling(&self, py: Python, cells: Cells) -> Self {
        Self::of(self.workspace.clone_ref(py), cells)
    }

    fn slot(&self) -> MutexGuard<'_, Arc<Value>> {
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Outside a turn, only its rule, grid, generation and words may be read.
    fn value(&self) -> Arc<Value> {
        Arc::clone(&self.slot())
    }

    fn read<T: Send>(&self, py: Python, read: impl FnOnce(&Cells) -> Result<T> + Send) -> PyResult<T> {
        self.workspace.get().work(py, || read(&self.value().cells))
    }

    fn derive(&self, py: Python, make: impl FnOnce(&Cells) -> Result<Cells> + Send) -> PyResult<Self> {
        self.read(py, make).map(|cells| self.sibling(py, cells))
    }

    /// All or nothing, and all in one turn.
    fn change(&self, py: Python, change: impl FnOnce(&mut Cells) -> Result<()> + Send) -> PyResult<()> {
        self.read(py, |cells| {
            let mut cells = cells.try_clone()?;
            change(&mut cells).map(|()| *self.slot() = Value::of(cells))
        })
    }

    /// Lends a copy to work that may take any time. If that is stopped, it is called again with the copy as it left it.
    fn run<T: Send>(&self, py: Python, mut work: impl FnMut(&mut Cells) -> Result<T> + Send) -> PyResult<T> {
        // In a workspace this touches no store.
        let mut cells = self.value().cells.clone();
        self.workspace.get().run(py, || work(&mut cells))
    }

    fn counted<T>(&self, py: Python, read: impl FnOnce(&[BigUint]) -> T) -> PyResult<T> {
        let value = self.value();
        if value.populations.get().is_none() {
            let _ = value.populations.set(self.workspace.get().work(py, || Ok(value.cells.populations()))?);
        }
        Ok(read(value.populations.get().expect("they are set")))
    }

    /// Its cells in some workspace.
    fn value_in(&self, py: Python, workspace: &Py<Workspace>) -> PyResult<Arc<Value>> {
        if self.workspace.is(workspace) {
            return Ok(self.value());
        }
        let (cells, workspace) = (self.read(py, Cells::detached)?, workspace.get());
        workspace.work(py, || workspace.shared.adopt(&cells)).map(Value::of)
    }
}

#[pymethods]
impl Pattern {
    /// The number of live cells.
    #[getter]
    fn population(&self, py: Python) -> PyResult<Int> {
        self.counted(py, |counts| int(counts.iter().sum::<BigUint>()))
    }

    /// The numbers of cells in state 1, state 2 and so on. In a world, those are its species in order.
    #[getter]
    fn populations(&self, py: Python) -> PyResult<Vec<Int>> {
        self.counted(py, |counts| counts.iter().cloned().map(int).collect())
    }

    /// [x, y, width, height] of the live cells, or None if there are none.
    #[getter]
    fn bounding_box(&self, py: Python) -> PyResult<Option<[Int; 4]>> {
        self.read(py, |cells| Ok(cells.bounds().map(spelt)))
    }

    /// The same as `bounding_box`.
    fn getrect(&self, py: Python) -> PyResult<Option<[Int; 4]>> {
        self.bounding_box(py)
    }

    /// The generation that the cells are at.
    #[getter]
    fn generation(&self) -> Int {
        int(self.value().cells.generation().clone())
    }

    /// The rule as Golly spells it, with any grid.
    #[getter]
    fn rule(&self) -> String {
        let cells = &self.value().cells;
        format!("{}{}", cells.automaton(), cells.topology().suffix())
    }

    /// The same as `rule`.
    fn getrule(&self) -> String {
        self.rule()
    }

    /// The species of a world. Any other pattern has none.
    #[getter]
    fn species<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let value = self.value();
        PyTuple::new(
            py,
            value.cells.automaton().species().iter().map(|it| python_species(py, it)).collect::<PyResult<Vec<_>>>()?,
        )
    }

    /// The name that its file gave it.
    #[getter]
    fn name(&self) -> Option<String> {
        self.value().cells.metadata().name().map(String::from)
    }

    /// Its file's comments, a line each.
    #[getter]
    fn comments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.value().cells.metadata().comments())
    }

    /// Whether no cell is alive.
    fn empty(&self, py: Python) -> PyResult<bool> {
        self.read(py, |cells| Ok(cells.is_empty()))
    }

    /// Whether any is.
    fn nonempty(&self, py: Python) -> PyResult<bool> {
        self.empty(py).map(|is_empty| !is_empty)
    }

    fn __bool__(&self, py: Python) -> PyResult<bool> {
        self.nonempty(py)
    }

    /// A 64-bit hash of the cells, wherever they are. It may differ between versions and between machines.
    fn digest(&self, py: Python) -> PyResult<u64> {
        self.read(py, |cells| Ok(cells.shape_fingerprint()))
    }

    /// The same, however they are turned or flipped.
    fn octodigest(&self, py: Python) -> PyResult<u64> {
        self.read(py, |cells| {
            let least = |least: u64, &transform| Ok(least.min(cells.transformed(transform)?.shape_fingerprint()));
            Transform::ALL.iter().try_fold(u64::MAX, least)
        })
    }

    /// What all the patterns of its workspace, rule and grid have done so far, and what it cost: the fields that the
    /// command's --stats writes for a run.
    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let json = self.read(py, |cells| Ok(serde_json::to_string(&cells.stats()).expect("it is plain data")))?;
        py.import("lifeleap._types")?.call_method1("parse_stats", (json,))
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let (population, generation) = (self.population(py)?.0, self.generation().0);
        Ok(format!("<Pattern of {population} cells under {} at generation {generation}>", self.rule()))
    }
}
