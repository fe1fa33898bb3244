//! Turns the library's errors into Python's exceptions.

use lifeleap::Error;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use std::path::Path;

/// Returns a `ValueError` whose message is `cause`.
pub fn value_error(cause: impl Into<String>) -> PyErr {
    PyValueError::new_err(cause.into())
}

/// Returns the exception that Python code expects for this kind of `error`.
pub fn exception(error: Error) -> PyErr {
    match error {
        _ if error.is_bad_input() => value_error(error.to_string()),
        Error::OutOfMemory { .. } | Error::RecordFull { .. } => PyMemoryError::new_err(error.to_string()),
        Error::Io(error) => error.into(),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

/// Returns the exception for an `error` about the file at `path`. Bad input names the file as the command does, and an
/// error from the system is the `OSError` that Python's `open` would raise.
pub fn file_exception(path: &Path, error: Error) -> PyErr {
    let name = path.display();
    match error {
        Error::Syntax { line, column: Some(column), cause, .. } => {
            value_error(format!("{name}:{line}:{column}: {cause}"))
        }
        Error::Syntax { line, cause, .. } => value_error(format!("{name}:{line}: {cause}")),
        _ if error.is_bad_input() => value_error(format!("{name}: {error}")),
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
