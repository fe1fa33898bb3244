//! The library's errors as Python's exceptions.

use lifeleap::Error;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use std::path::Path;

pub fn invalid(cause: impl Into<String>) -> PyErr {
    PyValueError::new_err(cause.into())
}

pub fn exception(error: Error) -> PyErr {
    match error {
        _ if error.is_bad_input() => invalid(error.to_string()),
        Error::OutOfMemory { .. } | Error::RecordFull { .. } => PyMemoryError::new_err(error.to_string()),
        Error::Io(error) => error.into(),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

/// Names a file as the command does, or as `open` would.
pub fn in_file(path: &Path, error: Error) -> PyErr {
    let name = path.display();
    match error {
        Error::Syntax { line, column: Some(column), cause, .. } => invalid(format!("{name}:{line}:{column}: {cause}")),
        Error::Syntax { line, cause, .. } => invalid(format!("{name}:{line}: {cause}")),
        _ if error.is_bad_input() => invalid(format!("{name}: {error}")),
        Error::Io(error) => {
            let text = error.to_string();
            match error.raw_os_error().zip(text.rsplit_once(" (os error")) {
                Some((code, (cause, _))) => PyOSError::new_err((code, cause.to_owned(), path.as_os_str().to_owned())),
                None => std::io::Error::new(error.kind(), format!("{name}: {error}")).into(),
            }
        }
        other => exception(other),
    }
}

/// The value of a name in one of the library's lists.
pub fn one_of<T: Copy>(what: &str, names: &[(&str, T)], given: &str) -> PyResult<T> {
    names.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = names.iter().map(|&(name, _)| name).collect();
        invalid(format!("{what} {given:?} is none of {}", names.join(", ")))
    })
}
