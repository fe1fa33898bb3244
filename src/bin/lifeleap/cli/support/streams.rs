//! Writes to standard output, and checks before a run that its files can be written.

use super::failure::{bad_input, io_cause};
use anyhow::Result;
use lifeleap::{Error, write_atomically};
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The longest that a row waits in the buffer. A shorter time shows rows sooner, and makes more system calls.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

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
    print_rows(false, |rows| fill(&mut *rows.lock()?))
}

/// Standard output, for rows between which any time may pass.
pub struct Rows {
    out: Mutex<BufWriter<File>>,
    has_failed: AtomicBool,
}

impl Rows {
    /// Returns the buffer, for writing one row. Fails if the earlier rows cannot be written.
    pub fn lock(&self) -> io::Result<MutexGuard<'_, BufWriter<File>>> {
        let mut out = self.out.lock().unwrap_or_else(PoisonError::into_inner);
        if self.has_failed.load(Relaxed) {
            out.flush()?;
        }
        Ok(out)
    }
}

/// Calls `fill` to write rows to standard output. If there `are_several`, another thread keeps flushing them, so that
/// none is held back, or lost to a signal, while the next takes long.
pub fn print_rows(are_several: bool, fill: impl FnOnce(&Rows) -> Result<()>) -> Result<()> {
    let out = BufWriter::with_capacity(64 << 10, raw_stdout()?).into();
    let (rows, (is_filling, is_over)) = (&Rows { out, has_failed: false.into() }, channel::<()>());
    let flush = || rows.lock().and_then(|mut out| out.flush());
    let keep_flushing = move || {
        while is_over.recv_timeout(FLUSH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            rows.has_failed.fetch_or(flush().is_err(), Relaxed);
        }
    };
    let outcome = std::thread::scope(|scope| {
        let _is_filling = is_filling;
        // If the system refuses a thread, the rows only come later.
        _ = are_several.then(|| std::thread::Builder::new().spawn_scoped(scope, keep_flushing));
        fill(rows)
    });
    explain_write_error("the output", outcome.and_then(|()| Ok(flush()?)))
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
