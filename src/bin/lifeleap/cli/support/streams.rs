//! Writes to standard output, and checks before a run that its files can be written.

use super::failure::{bad_input, io_cause};
use anyhow::Result;
use lifeleap::{Error, write_atomically};
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

/// Returns whether `path` is `-`, which stands for a standard stream.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Returns standard output as a file, without the line buffering that `io::stdout` adds.
pub fn raw_stdout() -> io::Result<File> {
    as_file(io::stdout())
}

/// Returns a file that shares the descriptor of `stream`.
#[cfg(unix)]
pub fn as_file(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

/// Returns a file that shares the handle of `stream`.
#[cfg(windows)]
pub fn as_file(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

/// Calls `fill` to write to standard output, through a buffer.
pub fn print(fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, raw_stdout()?);
    explain_write_error("the output", fill(&mut out).and_then(|()| Ok(out.flush()?)))
}

/// Returns `outcome`, and adds to an I/O error `what` could not be written.
pub fn explain_write_error(what: &str, outcome: Result<(), impl Into<anyhow::Error>>) -> Result<()> {
    outcome.map_err(Into::into).map_err(|error| match io_cause(&error) {
        Some(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            bad_input(format!("{what} is not overwritten: {cause}"))
        }
        Some(_) => error.context(format!("cannot write {what}")),
        None => error,
    })
}

/// Opens `path` if it is a named pipe or a device. Like a shell, this waits until a pipe has a reader. It must be
/// called before signals are caught, since they could not end that wait afterwards.
pub fn hold_open(path: &Path) -> Option<File> {
    path.metadata().is_ok_and(|old| !old.is_file()).then(|| File::options().write(true).open(path).ok())?
}

/// Fails if a file could not be written at `path`. It starts a write and abandons it, so nothing is left behind.
pub fn check_writable(path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|old| !old.is_file() && !old.is_dir()) {
        // Opening and closing a pipe would tell its reader that the output is over.
        return Ok(());
    }
    match write_atomically(path, |_| Err(Error::Interrupted)) {
        Err(error @ Error::Io(_)) => explain_write_error(&path.to_string_lossy(), Err(error)),
        _ => Ok(()),
    }
}
