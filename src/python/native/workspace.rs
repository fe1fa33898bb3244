//! The store and the settings that patterns share.

use crate::errors::{exception, invalid};
use crate::numbers::Int;
use crate::turns::Desk;
use lifeleap::{Knob, KnobKind, Result, Settings};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Garbage is collected only at the limit. The command's own default would let each process of a pool take most of the
/// machine.
const USUAL_MEMORY: u64 = 1 << 30;

static DEFAULT: Mutex<Option<Py<Workspace>>> = Mutex::new(None);

/// One store of cells and remembered results, with one memory limit, for any number of patterns.
///
/// The settings are the command's options, and none changes a result: `max_memory` (bytes, or text such as "64MiB"; 1 GiB
/// unless given, and with None three quarters of what is available), `engine`, `threads`, `gc`, `max_jump`, `hasher`,
/// `table`, `table_load`, `huge_pages`, `batch`, `prefetch`, `recent`, `leaf`, `isa` and `gpu`. `record_stats` keeps times and
/// a timeline, and makes counts repeat. `record_reuse` adds `reuse` and `miss_curve` to the statistics. Only
/// `identify` makes do with less memory than it wants, and then says `lacked_memory`.
///
/// Its patterns take turns, so threads that are to work at once need a workspace each.
#[pyclass(frozen, module = "lifeleap")]
pub struct Workspace {
    pub shared: lifeleap::Workspace,
    desk: Arc<Desk>,
}

impl Workspace {
    /// A pattern that is being read is within the limit too.
    fn of(settings: &Settings) -> Self {
        Self {
            shared: lifeleap::Workspace::new(&settings.clone().sharing_memory()),
            desk: Desk::new(&settings.interrupt),
        }
    }

    pub fn or_default(py: Python, given: Option<Py<Self>>) -> PyResult<Py<Self>> {
        given.map_or_else(|| default_workspace(py), Ok)
    }

    /// Does what takes no longer than its cells are large, in a turn.
    pub fn work<T: Send>(&self, py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
        self.desk.work(py, work)?.map_err(exception)
    }

    /// Does what may take any time, in as many turns as it needs.
    pub fn run<T: Send>(&self, py: Python, work: impl FnMut() -> Result<T> + Send) -> PyResult<T> {
        // Where counts are to repeat, the clock must not stop a jump.
        let settings = self.shared.settings();
        self.desk.run(py, !settings.record_stats && !settings.record_reuse, work)
    }
}

#[pymethods]
impl Workspace {
    #[new]
    #[pyo3(signature = (**settings))]
    fn new(settings: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let mut all = Settings::default();
        all.max_memory = Some(USUAL_MEMORY);
        for (name, value) in settings.into_iter().flatten() {
            set(&mut all, &name.extract::<String>()?, &value)?;
        }
        Ok(Self::of(&all))
    }

    /// All the settings, as `Workspace` takes them.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (settings, all) = (self.shared.settings(), PyDict::new(py));
        for knob in Knob::ALL {
            all.set_item(knob.name, knob.get(settings).map(|text| from_text(py, knob, &text)).transpose()?)?;
        }
        all.set_item("record_stats", settings.record_stats)?;
        all.set_item("record_reuse", settings.record_reuse)?;
        Ok(all)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let settings = self.settings(py)?.into_iter().map(|(name, value)| format!("{name}={value:?}"));
        Ok(format!("Workspace({})", settings.collect::<Vec<_>>().join(", ")))
    }
}

fn set(settings: &mut Settings, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
    match (name, Knob::named(name)) {
        ("record_reuse", _) => settings.record_reuse = value.extract()?,
        ("record_stats", _) => settings.record_stats = value.extract()?,
        ("max_memory", _) if value.is_none() => settings.max_memory = None,
        // None leaves the choice to the library, where that is the default.
        (_, Some(knob)) if value.is_none() && knob.get(settings).is_none() => {}
        (_, Some(knob)) => {
            knob.set(settings, &to_text(knob, value)?).map_err(|error| invalid(format!("{name}: {error}")))?;
        }
        (_, None) => return Err(PyTypeError::new_err(format!("there is no setting {name:?}"))),
    }
    Ok(())
}

/// Spells a knob's value as on the command line. A value of the wrong type raises TypeError.
fn to_text(knob: &Knob, value: &Bound<PyAny>) -> PyResult<String> {
    match knob.kind {
        KnobKind::Switch => Ok(if value.extract()? { "on" } else { "off" }.into()),
        KnobKind::Share => Ok(value.extract::<f64>()?.to_string()),
        KnobKind::Bytes if value.is_instance_of::<PyString>() => value.extract(),
        KnobKind::Count | KnobKind::Bytes => Ok(value.extract::<Int>()?.0.to_string()),
        _ => value.extract(),
    }
}

/// Undoes [`to_text`].
fn from_text<'py>(py: Python<'py>, knob: &Knob, text: &str) -> PyResult<Bound<'py, PyAny>> {
    match knob.kind {
        KnobKind::Switch => (text == "on").into_bound_py_any(py),
        KnobKind::Share => text.parse::<f64>()?.into_bound_py_any(py),
        KnobKind::Count | KnobKind::Bytes => text.parse::<u64>()?.into_bound_py_any(py),
        _ => text.into_bound_py_any(py),
    }
}

fn default(_gil: Python<'_>) -> MutexGuard<'static, Option<Py<Workspace>>> {
    DEFAULT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The workspace of patterns that are given none.
#[pyfunction]
pub fn default_workspace(py: Python) -> PyResult<Py<Workspace>> {
    let known = default(py).as_ref().map(|workspace| workspace.clone_ref(py));
    known.map_or_else(|| configure(py, None), Ok)
}

/// Starts a new default workspace with these settings, and returns it. Patterns that exist stay in their own.
#[pyfunction]
#[pyo3(signature = (**settings))]
pub fn configure(py: Python, settings: Option<&Bound<PyDict>>) -> PyResult<Py<Workspace>> {
    let workspace = Py::new(py, Workspace::new(settings)?)?;
    let _old = default(py).replace(workspace.clone_ref(py));
    Ok(workspace)
}

/// Panics in a turn, so that tests can see what becomes of that.
#[pyfunction]
pub fn _panic(py: Python, workspace: &Workspace) -> PyResult<()> {
    workspace.run(py, || panic!("it was asked for"))
}
