//! The Python module `lifeleap._native`, over the library's public interface. Comments with three slashes on what Python
//! sees are its docstrings.
//!
//! All work on cells is done in one of a `workspace`'s `turns`, without the GIL.

mod arrays;
mod errors;
mod numbers;
mod pattern;
mod rules;
mod turns;
mod workspace;

#[cfg(not(panic = "unwind"))]
compile_error!("a panic that aborts would end the interpreter");

use pyo3::prelude::*;

#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::pattern::{Pattern, files::_unpickle, files::load, making::soup};
    #[pymodule_export]
    use crate::workspace::{_panic, Workspace, configure, default_workspace};
    use pyo3::prelude::*;

    #[pymodule_init]
    fn start(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        crate::turns::prepare_for_forks(module)
    }
}
