//! The simple facts about a pattern: its population, its box, its rule, its metadata, its hashes and its statistics.

use super::class::PyPattern;
use crate::numbers::{Int, int, rect_numbers};
use crate::rules::python_species;
use lifeleap::{BigUint, Transform};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

#[pymethods]
impl PyPattern {
    /// The number of live cells.
    #[getter]
    fn population(&self, py: Python) -> PyResult<Int> {
        self.read_populations(py, |counts| int(counts.iter().sum::<BigUint>()))
    }

    /// The numbers of cells in state 1, state 2 and so on. In a multi-species world, the states are its species in
    /// order.
    #[getter]
    fn populations(&self, py: Python) -> PyResult<Vec<Int>> {
        self.read_populations(py, |counts| counts.iter().cloned().map(int).collect())
    }

    /// The box around the live cells, as [x, y, width, height], or None if no cell is alive.
    #[getter]
    fn bounding_box(&self, py: Python) -> PyResult<Option<[Int; 4]>> {
        self.read(py, |cells| Ok(cells.bounds().map(rect_numbers)))
    }

    /// Returns `bounding_box`. This is lifelib's name for it.
    fn getrect(&self, py: Python) -> PyResult<Option<[Int; 4]>> {
        self.bounding_box(py)
    }

    /// The generation that the cells are at.
    #[getter]
    fn generation(&self) -> Int {
        int(self.contents().cells.generation().clone())
    }

    /// The rule as Golly spells it, with the suffix for its grid if it has one.
    #[getter]
    fn rule(&self) -> String {
        let cells = &self.contents().cells;
        format!("{}{}", cells.automaton(), cells.topology().suffix())
    }

    /// Returns `rule`. This is lifelib's name for it.
    fn getrule(&self) -> String {
        self.rule()
    }

    /// The species of a multi-species world, as a tuple. For any other pattern the tuple is empty.
    #[getter]
    fn species<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let contents = self.contents();
        PyTuple::new(
            py,
            contents
                .cells
                .automaton()
                .species()
                .iter()
                .map(|it| python_species(py, it))
                .collect::<PyResult<Vec<_>>>()?,
        )
    }

    /// The name that the pattern's file gave it, or None.
    #[getter]
    fn name(&self) -> Option<String> {
        self.contents().cells.metadata().name().map(String::from)
    }

    /// The comments from the pattern's file, as a tuple of lines.
    #[getter]
    fn comments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.contents().cells.metadata().comments())
    }

    /// Returns whether no cell is alive.
    fn empty(&self, py: Python) -> PyResult<bool> {
        self.read(py, |cells| Ok(cells.is_empty()))
    }

    /// Returns whether any cell is alive.
    fn nonempty(&self, py: Python) -> PyResult<bool> {
        self.empty(py).map(|is_empty| !is_empty)
    }

    fn __bool__(&self, py: Python) -> PyResult<bool> {
        self.nonempty(py)
    }

    /// Returns a 64-bit hash of the cells, which does not depend on where they are. It may differ between versions and
    /// between machines.
    fn digest(&self, py: Python) -> PyResult<u64> {
        self.read(py, |cells| Ok(cells.shape_fingerprint()))
    }

    /// Returns a hash like that of `digest`, which also stays the same when the cells are turned or flipped.
    fn octodigest(&self, py: Python) -> PyResult<u64> {
        self.read(py, |cells| {
            let least = |least: u64, &transform| Ok(least.min(cells.transformed(transform)?.shape_fingerprint()));
            Transform::ALL.iter().try_fold(u64::MAX, least)
        })
    }

    /// Returns a dict of statistics, with the fields that the command's --stats writes for a run. They cover all the
    /// work so far on every pattern that has the same workspace, rule and grid as this one.
    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let json = self.read(py, |cells| Ok(serde_json::to_string(&cells.stats()).expect("it is plain data")))?;
        py.import("lifeleap._types")?.call_method1("parse_stats", (json,))
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let (population, generation) = (self.population(py)?.0, self.generation().0);
        Ok(format!("<Pattern of {population} cells under {} at generation {generation}>", self.rule()))
    }
}
