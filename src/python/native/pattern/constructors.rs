//! Makes patterns from text, from arrays, at random, and as copies of others.

use super::class::PyPattern;
use crate::arrays;
use crate::errors::{exception, value_error};
use crate::numbers::{Int, int};
use crate::rules::{SpeciesFields, rule_override};
use crate::workspace::PyWorkspace;
use lifeleap::{BigInt, Pattern, ReadOptions, Rect, Result, Rule, Settings, Size, Soup, Topology};
use pyo3::exceptions::{PyTypeError, PyUserWarning};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyInt, PyString};
use std::path::PathBuf;

/// The text of a pattern, borrowed from a Python `str` or `bytes`.
enum Text {
    Str(PyBackedStr),
    Bytes(PyBackedBytes),
}

impl Text {
    fn extract(text: &Bound<PyAny>) -> PyResult<Self> {
        if text.is_instance_of::<PyString>() {
            return text.extract().map(Self::Str);
        }
        let cause = "a pattern is made from str or bytes; see also load, Pattern.from_array and Pattern.from_coords";
        text.extract().map(Self::Bytes).map_err(|_| PyTypeError::new_err(cause))
    }

    /// Parses the text. Empty text gives an empty pattern, although the library would refuse it as a file.
    fn read(&self, settings: &Settings, options: &ReadOptions) -> Result<Pattern> {
        let bytes = match self {
            Self::Str(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        };
        if bytes.is_empty() { empty_plane(settings) } else { options.read(bytes, settings) }
    }
}

/// Returns an empty plane under Life.
fn empty_plane(settings: &Settings) -> Result<Pattern> {
    Pattern::new(Rule::life(), Topology::Plane, settings)
}

impl PyPattern {
    /// Calls `make` with the settings of `workspace`, or of the default one, and puts the result into that workspace.
    pub(super) fn make(
        py: Python,
        workspace: Option<Py<PyWorkspace>>,
        make: impl FnOnce(&Settings) -> Result<Pattern> + Send,
    ) -> PyResult<Self> {
        let workspace = PyWorkspace::or_default(py, workspace)?;
        let inner = &workspace.get().inner;
        let cells = workspace.get().run_to_end(py, || inner.adopt(&make(inner.settings())?))?;
        Ok(Self::from_cells(workspace, cells))
    }

    /// Issues a Python warning for each warning from reading the pattern, and returns the pattern. Each message starts
    /// with `source`, if there is one.
    pub(super) fn issue_warnings(self, py: Python, source: Option<&str>) -> PyResult<Self> {
        for warning in self.contents().cells.metadata().warnings() {
            let message = source.map_or_else(|| warning.clone(), |source| format!("{source}: {warning}"));
            py.import("warnings")?.call_method1("warn", (message, py.get_type::<PyUserWarning>()))?;
        }
        Ok(self)
    }

    /// Parses `text` into this pattern's workspace. Text that names no rule gets this pattern's, so it may use any of
    /// its states.
    pub(super) fn parse_operand(&self, text: &Bound<PyAny>) -> PyResult<Self> {
        let (py, text, value) = (text.py(), Text::extract(text)?, self.contents());
        let mut options = ReadOptions::default();
        options.fallback = Some(value.cells.automaton().clone());
        Self::make(py, Some(self.workspace.clone_ref(py)), |settings| text.read(settings, &options))
    }
}

#[pymethods]
impl PyPattern {
    #[new]
    #[pyo3(signature = (text=None, rule=None, *, species=None, rules=None, workspace=None))]
    #[pyo3(text_signature = "(text='', rule=None, *, species=None, rules=None, workspace=None)")]
    fn new(
        py: Python,
        text: Option<&Bound<PyAny>>,
        rule: Option<String>,
        species: Option<Vec<SpeciesFields>>,
        rules: Option<PathBuf>,
        workspace: Option<Py<PyWorkspace>>,
    ) -> PyResult<Self> {
        let workspace = PyWorkspace::or_default(py, workspace)?;
        let rule = rule_override(rule, species, rules, None, workspace.get().inner.settings())?;
        let text = text.map(Text::extract).transpose()?;
        let pattern = Self::make(py, Some(workspace), |settings| {
            let mut cells =
                text.map_or_else(|| empty_plane(settings), |text| text.read(settings, rule.read_options()))?;
            rule.apply(&mut cells).map(|()| cells)
        });
        pattern?.issue_warnings(py, None)
    }

    /// Returns the pattern whose states are given by an array of rows.
    ///
    /// The array's north-west cell goes to `at`, which is (x, y). By default it goes to the north-west cell of a finite
    /// grid, or else to (0, 0). The other arguments are those of `Pattern`.
    #[staticmethod]
    #[pyo3(signature = (array, rule=None, *, at=None, species=None, rules=None, workspace=None))]
    fn from_array(
        array: &Bound<PyAny>,
        rule: Option<String>,
        at: Option<[Int; 2]>,
        species: Option<Vec<SpeciesFields>>,
        rules: Option<PathBuf>,
        workspace: Option<Py<PyWorkspace>>,
    ) -> PyResult<Self> {
        let (py, (states, shape)) = (array.py(), arrays::to_states(array)?);
        let [height, width] = shape[..] else {
            return Err(value_error("the array must have rows and columns, and no more"));
        };
        let pattern = Self::new(py, None, rule, species, rules, workspace)?;
        let [x, y] = at.map_or_else(|| grid_corner(&pattern.contents().cells), |at| at.map(|at| at.0));
        pattern.set_states(py, &Rect::new(x, y, width, height), &states).map(|()| pattern)
    }

    /// Returns the pattern with a cell at each (x, y) of an N x 2 array.
    ///
    /// `states` is either one state for all the cells, or an array with a state for each. The other arguments are those
    /// of `Pattern`.
    #[staticmethod]
    #[pyo3(signature = (coords, rule=None, *, states=None, species=None, rules=None, workspace=None))]
    #[pyo3(text_signature = "(coords, rule=None, *, states=1, species=None, rules=None, workspace=None)")]
    fn from_coords(
        coords: &Bound<PyAny>,
        rule: Option<String>,
        states: Option<Bound<PyAny>>,
        species: Option<Vec<SpeciesFields>>,
        rules: Option<PathBuf>,
        workspace: Option<Py<PyWorkspace>>,
    ) -> PyResult<Self> {
        let py = coords.py();
        let pattern = Self::new(py, None, rule, species, rules, workspace)?;
        let states = states.unwrap_or_else(|| PyInt::new(py, 1).into_any());
        pattern.set_listed(coords, &states).map(|()| pattern)
    }

    /// Returns the same cells under another rule, or with other species. If the rule has a suffix such as ":T80,60",
    /// the cells are centred on that grid.
    #[pyo3(signature = (rule=None, *, species=None, rules=None))]
    fn with_rule(
        &self,
        py: Python,
        rule: Option<String>,
        species: Option<Vec<SpeciesFields>>,
        rules: Option<PathBuf>,
    ) -> PyResult<Self> {
        let rule = rule_override(rule, species, rules, None, self.contents().cells.settings())?;
        self.derive(py, |cells| cells.try_clone().and_then(|mut copy| rule.apply(&mut copy).map(|()| copy)))
    }

    /// Returns a copy of the pattern. This costs nothing, unless `workspace` names another workspace to copy it into.
    #[pyo3(signature = (workspace=None))]
    fn copy(&self, py: Python, workspace: Option<Py<PyWorkspace>>) -> PyResult<Self> {
        self.copy_into(py, workspace.unwrap_or_else(|| self.workspace.clone_ref(py)))
    }

    fn __copy__(&self, py: Python) -> Self {
        self.clone_ref(py)
    }

    fn __deepcopy__(&self, memo: &Bound<PyAny>) -> Self {
        self.clone_ref(memo.py())
    }
}

/// Returns the north-west cell of the grid. Along an endless axis, its coordinate is taken to be 0.
fn grid_corner(cells: &Pattern) -> [BigInt; 2] {
    cells.topology().sides().map(|side| -BigInt::from(side.unwrap_or(0) / 2))
}

/// Returns a rectangle of random cells, each of which is alive with the probability `density`.
///
/// A seed gives the same cells as it does in the command's `soup`, and in every version. On the plane the rectangle
/// starts at (0, 0), and on any other grid it is centred. The other arguments are those of `Pattern`.
#[pyfunction]
#[pyo3(signature = (
    width, height, rule=None, *, density=Soup::DEFAULT_DENSITY, seed=int(Soup::DEFAULT_SEED), species=None, rules=None,
    workspace=None
))]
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
    workspace: Option<Py<PyWorkspace>>,
) -> PyResult<PyPattern> {
    let size = Size::new(width.into_unsigned("a width")?, height.into_unsigned("a height")?);
    let (size, seed) = (size.map_err(exception)?, seed.into_unsigned("a seed")?);
    let pattern = PyPattern::new(py, None, rule, species, rules, workspace)?;
    pattern.change(py, |cells| Soup { size, density, seed }.fill(cells).map(drop)).map(|()| pattern)
}
