//! Turns errors into messages and exit codes.
//!
//! The exit code is 2 if the user's input or arguments are at fault, and 1 for any other failure. A closed pipe is not
//! a failure, so `lifeleap ... | head` ends quietly with 0.

use crate::text::escape_controls;
use lifeleap::Error;
use std::io::{self, ErrorKind, Write};

/// An error for which the user's input or arguments are at fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadInput(String);

/// Returns an error with the message `cause` and the exit code 2.
pub fn bad_input(cause: impl Into<String>) -> anyhow::Error {
    BadInput(cause.into()).into()
}

/// Returns an `error` in reading with the file's `name` in front, in the `file:line:column: cause` form that editors
/// follow.
pub fn in_file(name: &str, error: Error) -> anyhow::Error {
    match error {
        Error::Syntax { line, column: Some(column), cause, .. } => {
            BadInput(format!("{name}:{line}:{column}: {cause}")).into()
        }
        Error::Syntax { line, cause, .. } => BadInput(format!("{name}:{line}: {cause}")).into(),
        _ if error.is_bad_input() || matches!(error, Error::Io(_)) => BadInput(format!("{name}: {error}")).into(),
        other => anyhow::Error::new(other).context(name.to_owned()),
    }
}

/// Writes `message` as a line on standard error, after the program's name.
pub fn say(message: &str) {
    // With standard error gone, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "lifeleap: {}", escape_controls(message));
}

/// Returns the I/O error behind `error`, if there is one.
pub fn io_cause(error: &anyhow::Error) -> Option<&io::Error> {
    if let Some(Error::Io(error)) = error.downcast_ref() { Some(error) } else { error.downcast_ref() }
}

/// Prints `error`, and returns the exit code.
pub fn report(error: &anyhow::Error) -> u8 {
    if is_closed_pipe(error) {
        return 0;
    }
    say(&format!("{error:#}"));
    if is_bad_input(error) { 2 } else { 1 }
}

fn is_bad_input(error: &anyhow::Error) -> bool {
    error.is::<BadInput>() || error.downcast_ref().is_some_and(Error::is_bad_input)
}

/// Returns an error whose message is that of `error` followed by `more`. It is bad input if `error` is.
pub fn with_more(error: &anyhow::Error, more: &str) -> anyhow::Error {
    let message = format!("{error:#}; {more}");
    if is_bad_input(error) { bad_input(message) } else { anyhow::Error::msg(message) }
}

/// Returns whether `error` means that the reader of the output has gone.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    io_cause(error).is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
