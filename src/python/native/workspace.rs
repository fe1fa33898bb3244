//! The store and the settings that patterns share.

use crate::errors::{exception, invalid, one_of};
use crate::numbers::Int;
use crate::turns::Desk;
use lifeleap::{Engine, GcPolicy, Isa, LeafSize, NodeHasher, NodeTable, Result, Settings, parse_memory_size};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Garbage is collected only at the limit. The command's own default would let each process of a pool take most of the
/// machine.
const USUAL_MEMORY: u64 = 1 << 30;

static DEFAULT: Mutex<Option<Py<Workspace>>> = Mutex::new(None);

/// One store of cells and remembered results, with one memory limit, for any number of patterns.
///
/// The settings are the command's options, and none changes a result: `max_memory` (bytes, or text such as "64MiB"; 1 GiB
/// unless given, and with None three quarters of what is available), `engine`, `threads`, `gc`, `max_jump`, `hasher`,
/// `table`, `table_load`, `huge_pages`, `batch`, `prefetch`, `recent`, `leaf` and `isa`. `record_stats` keeps times and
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
        fn name<T: PartialEq>(names: &[(&'static str, T)], value: T) -> Option<&'static str> {
            names.iter().find(|(_, own)| *own == value).map(|&(name, _)| name)
        }
        let (settings, all) = (self.shared.settings(), PyDict::new(py));
        all.set_item("max_memory", settings.max_memory)?;
        all.set_item("engine", name(Engine::NAMES, settings.engine))?;
        all.set_item("threads", settings.threads)?;
        all.set_item("gc", name(GcPolicy::NAMES, settings.gc))?;
        all.set_item("max_jump", settings.max_jump)?;
        all.set_item("hasher", name(NodeHasher::NAMES, settings.hasher))?;
        all.set_item("table", name(NodeTable::NAMES, settings.table))?;
        all.set_item("huge_pages", settings.huge_pages)?;
        all.set_item("table_load", settings.table_load)?;
        all.set_item("batch", settings.batch)?;
        all.set_item("prefetch", settings.prefetch)?;
        all.set_item("recent", settings.recent)?;
        all.set_item("leaf", name(LeafSize::NAMES, settings.leaf).and_then(|side| side.parse::<u32>().ok()))?;
        all.set_item("isa", name(Isa::NAMES, settings.isa))?;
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
    let (text, number) = (|| value.extract::<String>(), || value.extract::<Option<Int>>());
    let positive =
        |count: Int| NonZeroUsize::new(count.small(name)?).ok_or_else(|| invalid(format!("{name} cannot be 0")));
    match name {
        "max_memory" => {
            let size =
                if value.is_instance_of::<PyString>() { Some(text()?) } else { number()?.map(|it| it.0.to_string()) };
            let bytes = size.map(|size| parse_memory_size(&size)).transpose();
            settings.max_memory = bytes.map_err(|error| invalid(format!("max_memory: {error}")))?;
        }
        "threads" => settings.threads = number()?.map(positive).transpose()?,
        "batch" => settings.batch = positive(value.extract()?)?,
        "recent" => settings.recent = value.extract::<Int>()?.small(name)?,
        "table_load" => {
            let (load, (least, most)) = (value.extract()?, Settings::TABLE_LOADS.into_inner());
            let load = Some(load).filter(|load| Settings::TABLE_LOADS.contains(load));
            settings.table_load = load.ok_or_else(|| invalid(format!("table_load must be from {least} to {most}")))?;
        }
        "leaf" => settings.leaf = one_of(name, LeafSize::NAMES, &value.extract::<Int>()?.0.to_string())?,
        "max_jump" => settings.max_jump = number()?.map(|exponent| exponent.small(name)).transpose()?,
        "engine" => settings.engine = one_of(name, Engine::NAMES, &text()?)?,
        "gc" => settings.gc = one_of(name, GcPolicy::NAMES, &text()?)?,
        "hasher" => settings.hasher = one_of(name, NodeHasher::NAMES, &text()?)?,
        "table" => settings.table = one_of(name, NodeTable::NAMES, &text()?)?,
        "isa" => settings.isa = one_of(name, Isa::NAMES, &text()?)?,
        "huge_pages" => settings.huge_pages = value.extract()?,
        "prefetch" => settings.prefetch = value.extract()?,
        "record_reuse" => settings.record_reuse = value.extract()?,
        "record_stats" => settings.record_stats = value.extract()?,
        _ => return Err(PyTypeError::new_err(format!("there is no setting {name:?}"))),
    }
    Ok(())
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
