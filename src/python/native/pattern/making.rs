//! Patterns from text, from arrays and from chance.

use super::{Cells, Pattern};
use crate::arrays;
use crate::errors::{exception, invalid};
use crate::numbers::{Int, int};
use crate::rules::{SpeciesFields, rule_override};
use crate::workspace::Workspace;
use lifeleap::{BigInt, ReadOptions, Rect, Result, Rule, Settings, Size, Soup, Topology};
use pyo3::exceptions::{PyTypeError, PyUserWarning};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyInt, PyString};
use std::path::PathBuf;

enum Text {
    Letters(PyBackedStr),
    Bytes(PyBackedBytes),
}

impl Text {
    fn of(text: &Bound<PyAny>) -> PyResult<Self> {
        if text.is_instance_of::<PyString>() {
            return text.extract().map(Self::Letters);
        }
        let cause = "a pattern is made from str or bytes; see also load, Pattern.from_array and Pattern.from_coords";
        text.extract().map(Self::Bytes).map_err(|_| PyTypeError::new_err(cause))
    }

    /// No text at all is no cells.
    fn read(&self, settings: &Settings, options: &ReadOptions) -> Result<Cells> {
        let bytes = match self {
            Self::Letters(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        };
        if bytes.is_empty() { blank(settings) } else { options.read(bytes, settings) }
    }
}

fn blank(settings: &Settings) -> Result<Cells> {
    Cells::new(Rule::life(), Topology::Plane, settings)
}

impl Pattern {
    /// Takes into a workspace what is made with its settings.
    pub(super) fn make(
        py: Python,
        workspace: Option<Py<Workspace>>,
        make: impl FnOnce(&Settings) -> Result<Cells> + Send,
    ) -> PyResult<Self> {
        let workspace = Workspace::or_default(py, workspace)?;
        let shared = &workspace.get().shared;
        let cells = workspace.get().work(py, || shared.adopt(&make(shared.settings())?))?;
        Ok(Self::of(workspace, cells))
    }

    /// Passes on what was left out in reading it.
    pub(super) fn warned(self, py: Python, source: Option<&str>) -> PyResult<Self> {
        for warning in self.value().cells.metadata().warnings() {
            let message = source.map_or_else(|| warning.clone(), |source| format!("{source}: {warning}"));
            py.import("warnings")?.call_method1("warn", (message, py.get_type::<PyUserWarning>()))?;
        }
        Ok(self)
    }

    /// The cells of some text, which may be in any of this one's states.
    pub(super) fn like(&self, text: &Bound<PyAny>) -> PyResult<Self> {
        let (py, text, value) = (text.py(), Text::of(text)?, self.value());
        let mut options = ReadOptions::default();
        options.fallback = Some(value.cells.automaton().clone());
        Self::make(py, Some(self.workspace.clone_ref(py)), |settings| text.read(settings, &options))
    }
}

#[pymethods]
impl Pattern {
    #[new]
    #[pyo3(signature = (text=None, rule=None, *, species=None, rules=None, workspace=None))]
    #[pyo3(text_signature = "(text='', rule=None, *, species=None, rules=None, workspace=None)")]
    fn new(
        py: Python,
        text: Option<&Bound<PyAny>>,
        rule: Option<String>,
        species: Option<Vec<SpeciesFields>>,
        rules: Option<PathBuf>,
        workspace: Option<Py<Workspace>>,
    ) -> PyResult<Self> {
        let workspace = Workspace::or_default(py, workspace)?;
        let rule = rule_override(rule, species, rules, None, workspace.get().shared.settings())?;
        let text = text.map(Text::of).transpose()?;
        let pattern = Self::make(py, Some(workspace), |settings| {
            let mut cells = text.map_or_else(|| blank(settings), |text| text.read(settings, rule.read_options()))?;
            rule.apply(&mut cells).map(|()| cells)
        });
        pattern?.warned(py, None)
    }

    /// The pattern whose states are an array of rows. Its north-west cell is `at` (x, y), or else at that of a finite
    /// grid, or else at (0, 0). The other arguments are those of `Pattern`.
    #[staticmethod]
    #[pyo3(signature = (array, rule=None, *, at=None, species=None, rules=None, workspace=None))]
    fn from_array(
        array: &Bound<PyAny>,
        rule: Option<String>,
        at: Option<[Int; 2]>,
        species: Option<Vec<SpeciesFields>>,
        rules: Option<PathBuf>,
        workspace: Option<Py<Workspace>>,
    ) -> PyResult<Self> {
        let (py, (states, shape)) = (array.py(), arrays::states(array)?);
        let [height, width] = shape[..] else {
            return Err(invalid("the array must have rows and columns, and no more"));
        };
        let pattern = Self::new(py, None, rule, species, rules, workspace)?;
        let [x, y] = at.map_or_else(|| grid_corner(&pattern.value().cells), |at| at.map(|at| at.0));
        pattern.set_states(py, &Rect::new(x, y, width, height), &states).map(|()| pattern)
    }

    /// The pattern with a cell at each (x, y) of an N x 2 array, in one state or in one for each. The other arguments are
    /// those of `Pattern`.
    #[staticmethod]
    #[pyo3(signature = (coords, rule=None, *, states=None, species=None, rules=None, workspace=None))]
    #[pyo3(text_signature = "(coords, rule=None, *, states=1, species=None, rules=None, workspace=None)")]
    fn from_coords(
        coords: &Bound<PyAny>,
        rule: Option<String>,
        states: Option<Bound<PyAny>>,
        species: Option<Vec<SpeciesFields>>,
        rules: Option<PathBuf>,
        workspace: Option<Py<Workspace>>,
    ) -> PyResult<Self> {
        let py = coords.py();
        let pattern = Self::new(py, None, rule, species, rules, workspace)?;
        let states = states.unwrap_or_else(|| PyInt::new(py, 1).into_any());
        pattern.set_listed(coords, &states).map(|()| pattern)
    }

    /// The same cells under another rule or other species. With a suffix such as ":T80,60" they are centred on that grid.
    #[pyo3(signature = (rule=None, *, species=None, rules=None))]
    fn with_rule(
        &self,
        py: Python,
        rule: Option<String>,
        species: Option<Vec<SpeciesFields>>,
        rules: Option<PathBuf>,
    ) -> PyResult<Self> {
        let rule = rule_override(rule, species, rules, None, self.value().cells.settings())?;
        self.derive(py, |cells| cells.try_clone().and_then(|mut copy| rule.apply(&mut copy).map(|()| copy)))
    }

    /// A copy, which is free unless it is for another workspace.
    #[pyo3(signature = (workspace=None))]
    fn copy(&self, py: Python, workspace: Option<Py<Workspace>>) -> PyResult<Self> {
        let workspace = workspace.unwrap_or_else(|| self.workspace.clone_ref(py));
        Ok(Self { value: self.value_in(py, &workspace)?.into(), workspace })
    }

    pub(super) fn __copy__(&self, py: Python) -> Self {
        Self { value: self.value().into(), workspace: self.workspace.clone_ref(py) }
    }

    fn __deepcopy__(&self, memo: &Bound<PyAny>) -> Self {
        self.__copy__(memo.py())
    }
}

/// On an endless side, 0.
fn grid_corner(cells: &Cells) -> [BigInt; 2] {
    cells.topology().sides().map(|side| -BigInt::from(side.unwrap_or(0) / 2))
}

/// A random rectangle: the same cells for the same seed as the command's `soup`, in every version. It starts at (0, 0), or
/// is centred on any other grid than the plane. The other arguments are those of `Pattern`.
#[pyfunction]
#[pyo3(signature = (width, height, rule=None, *, density=Soup::DEFAULT_DENSITY, seed=int(Soup::DEFAULT_SEED), species=None, rules=None, workspace=None))]
#[pyo3(text_signature = "(width, height, rule=None, *, density=0.5, seed=1, species=None, rules=None, workspace=None)")]
#[expect(clippy::too_many_arguments, reason = "Python names them")]
pub fn soup(
    py: Python,
    width: Int,
    height: Int,
    rule: Option<String>,
    density: f64,
    seed: Int,
    species: Option<Vec<SpeciesFields>>,
    rules: Option<PathBuf>,
    workspace: Option<Py<Workspace>>,
) -> PyResult<Pattern> {
    let size = Size::new(width.small("a width")?, height.small("a height")?);
    let (size, seed) = (size.map_err(exception)?, seed.small("a seed")?);
    let pattern = Pattern::new(py, None, rule, species, rules, workspace)?;
    pattern.change(py, |cells| Soup { size, density, seed }.fill(cells).map(drop)).map(|()| pattern)
}
