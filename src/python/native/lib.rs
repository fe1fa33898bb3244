//! The native half of the Python package: the module `lifeleap._native`, which is built on the library's public
//! interface alone. The other half, in `../lifeleap/`, has the exports, the type stubs, and what is easier to write in
//! Python.
//!
//! Python's `Pattern` and `Workspace` wrap the library's types of those names. The binding adds three things: it
//! converts arguments and errors, it spells the methods as lifelib does, and it keeps the interpreter responsive. For
//! the last of these, **all work on cells is done during a turn at a workspace, without the GIL**, which `turns`
//! explains.
//!
//! The doc comments on classes, methods and functions that Python can see are their docstrings, and are written for
//! Python's users. Any change to such an item must also be made in the stub, `../lifeleap/_native.pyi`.
//!
//! Read `pattern/class.rs` first.
//!
//! | file | job |
//! |---|---|
//! | `pattern/` | the class `Pattern`, and the functions that make one |
//! | `workspace.rs` | the class `Workspace`, its settings, and the default workspace |
//! | `turns.rs` | sharing a workspace between threads, and handling signals, forks and panics |
//! | `thrashing.rs` | the warning that a memory limit is too low |
//! | `rules.rs` | the arguments `rule`, `species` and `rules` |
//! | `numbers.rs` | integers of any size, and boxes |
//! | `arrays.rs` | NumPy's arrays |
//! | `errors.rs` | exceptions |

mod arrays;
mod errors;
mod numbers;
mod pattern;
mod rules;
mod thrashing;
mod turns;
mod workspace;

#[cfg(not(panic = "unwind"))]
compile_error!("a panic that aborts would end the interpreter");

use pyo3::prelude::*;

#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::pattern::{_unpickle, PyPattern, load, soup};
    #[pymodule_export]
    use crate::workspace::{PyWorkspace, configure, default_workspace};
    use pyo3::prelude::*;

    #[pymodule_init]
    fn start(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        crate::turns::register_fork_hooks(module)
    }
}
