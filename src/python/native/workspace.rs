//! The class `Workspace`, its settings, and the default workspace.

use crate::errors::{exception, value_error};
use crate::numbers::Int;
use crate::thrashing::ThrashAlarm;
use crate::turns::WorkspaceLock;
use lifeleap::{Knob, KnobKind, Result, Settings};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The memory limit of a workspace that is given none. Garbage is collected only at the limit, so with the command's
/// default each process of a pool would take most of the machine.
const DEFAULT_MAX_MEMORY: u64 = 1 << 30;

/// The default workspace, which is made when it is first needed.
static DEFAULT: Mutex<Option<Py<PyWorkspace>>> = Mutex::new(None);

/// A store of cells and remembered results that any number of patterns share, within one memory limit.
///
/// The keyword arguments are the command's options, and none of them changes a result. `max_memory` is a number of
/// bytes, or text such as "64MiB". It is 1 GiB by default, and None means three quarters of the available memory. The
/// others are `engine`, `threads`, `gc`, `max_jump`, `hasher`, `table`, `table_load`, `huge_pages`, `batch`,
/// `prefetch`, `mosaic`, `recent`, `leaf`, `isa` and `gpu`; `lifeleap.Settings` has their types.
///
/// With `record_stats`, the statistics include times and a timeline, and their counts are the same in every run. With
/// `record_reuse`, they include `reuse` and `miss_curve`.
///
/// Work that does not fit in the limit raises MemoryError. Only `identify` may give a less complete answer instead, and
/// it then sets `lacked_memory`. The first run that is slow for want of memory issues a RuntimeWarning.
///
/// The patterns of a workspace take turns, so threads that are to work at the same time need a workspace each.
#[pyclass(name = "Workspace", frozen, module = "lifeleap")]
pub struct PyWorkspace {
    pub inner: lifeleap::Workspace,
    lock: Arc<WorkspaceLock>,
}

impl PyWorkspace {
    /// Makes a workspace whose memory limit also covers patterns that are still being read, and so are not yet in it.
    fn with_settings(settings: &Settings) -> Self {
        let (mut settings, alarm) = (settings.clone().sharing_memory(), ThrashAlarm::default());
        settings.observer = Some(alarm.observer());
        Self { inner: lifeleap::Workspace::new(&settings), lock: WorkspaceLock::new(&settings.interrupt, alarm) }
    }

    /// Returns the workspace that was `given`, or else the default one.
    pub fn or_default(py: Python, given: Option<Py<Self>>) -> PyResult<Py<Self>> {
        given.map_or_else(|| default_workspace(py), Ok)
    }

    /// Does `work` in one turn, which Ctrl-C cannot stop. This suits work whose time is bounded by the size of a
    /// pattern.
    pub fn run_to_end<T: Send>(&self, py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
        self.lock.run_to_end(py, work)?.map_err(exception)
    }

    /// Does `work` that may take any time. It is called again after each interruption, unless a signal handler raises.
    pub fn run_interruptibly<T: Send>(&self, py: Python, work: impl FnMut() -> Result<T> + Send) -> PyResult<T> {
        // Recorded counts must be the same in every run, so the clock must not interrupt such work to move it.
        let settings = self.inner.settings();
        self.lock.run_interruptibly(py, !settings.record_stats && !settings.record_reuse, work)
    }
}

#[pymethods]
impl PyWorkspace {
    #[new]
    #[pyo3(signature = (**settings))]
    fn new(settings: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let mut all = Settings::default();
        all.max_memory = Some(DEFAULT_MAX_MEMORY);
        for (name, value) in settings.into_iter().flatten() {
            set(&mut all, &name.extract::<String>()?, &value)?;
        }
        Ok(Self::with_settings(&all))
    }

    /// A dict of all the settings, in the form that `Workspace` takes them.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (settings, all) = (self.inner.settings(), PyDict::new(py));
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

/// Applies one keyword argument of `Workspace` to `settings`.
fn set(settings: &mut Settings, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
    match (name, Knob::named(name)) {
        ("record_reuse", _) => settings.record_reuse = value.extract()?,
        ("record_stats", _) => settings.record_stats = value.extract()?,
        ("max_memory", _) if value.is_none() => settings.max_memory = None,
        // A knob whose default leaves the choice to the library takes None to mean that default.
        (_, Some(knob)) if value.is_none() && knob.get(settings).is_none() => {}
        (_, Some(knob)) => {
            knob.set(settings, &to_text(knob, value)?).map_err(|error| value_error(format!("{name}: {error}")))?;
        }
        (_, None) => return Err(PyTypeError::new_err(format!("there is no setting {name:?}"))),
    }
    Ok(())
}

/// Returns `value` as the text that `knob` takes on the command line. A value of the wrong type raises `TypeError`.
fn to_text(knob: &Knob, value: &Bound<PyAny>) -> PyResult<String> {
    match knob.kind {
        KnobKind::Switch => Ok(if value.extract()? { "on" } else { "off" }.into()),
        KnobKind::Share => Ok(value.extract::<f64>()?.to_string()),
        KnobKind::Bytes if value.is_instance_of::<PyString>() => value.extract(),
        KnobKind::Count | KnobKind::Bytes => Ok(value.extract::<Int>()?.0.to_string()),
        _ => value.extract(),
    }
}

/// Returns the Python value for the `text` of a `knob`. This is the inverse of [`to_text`].
fn from_text<'py>(py: Python<'py>, knob: &Knob, text: &str) -> PyResult<Bound<'py, PyAny>> {
    match knob.kind {
        KnobKind::Switch => (text == "on").into_bound_py_any(py),
        KnobKind::Share => text.parse::<f64>()?.into_bound_py_any(py),
        KnobKind::Count | KnobKind::Bytes => text.parse::<u64>()?.into_bound_py_any(py),
        _ => text.into_bound_py_any(py),
    }
}

/// Locks [`DEFAULT`]. The argument proves that the caller holds the GIL, so no other thread can fork meanwhile.
fn lock_default(_gil: Python<'_>) -> MutexGuard<'static, Option<Py<PyWorkspace>>> {
    DEFAULT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the workspace that new patterns go to unless they are given another.
#[pyfunction]
pub fn default_workspace(py: Python) -> PyResult<Py<PyWorkspace>> {
    let known = lock_default(py).as_ref().map(|workspace| workspace.clone_ref(py));
    known.map_or_else(|| configure(py, None), Ok)
}

/// Starts a new default workspace with these settings, and returns it. Existing patterns stay in the workspaces they
/// have.
#[pyfunction]
#[pyo3(signature = (**settings))]
pub fn configure(py: Python, settings: Option<&Bound<PyDict>>) -> PyResult<Py<PyWorkspace>> {
    let workspace = Py::new(py, PyWorkspace::new(settings)?)?;
    let _old = lock_default(py).replace(workspace.clone_ref(py));
    Ok(workspace)
}
