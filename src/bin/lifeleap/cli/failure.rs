//! One message and an exit code for each way of failing.

use crate::text::tame;
use lifeleap::Error;
use std::io::{self, ErrorKind, Write};

/// The user's input or arguments are at fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadInput(String);

pub fn bad_input(cause: impl Into<String>) -> anyhow::Error {
    BadInput(cause.into()).into()
}

/// Names the file in which reading failed, in the `file:line:column: cause` form that editors follow.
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

/// Writes a line to standard error.
pub fn say(message: &str) {
    // With standard error gone, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "lifeleap: {}", tame(message));
}

/// The failure of the system behind an error, if that is what it was.
pub fn io_cause(error: &anyhow::Error) -> Option<&io::Error> {
    if let Some(Error::Io(error)) = error.downcast_ref() { Some(error) } else { error.downcast_ref() }
}

/// Returns the exit code.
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

/// An error with more said after it, and the same exit code.
pub fn continued(error: &anyhow::Error, more: &str) -> anyhow::Error {
    let message = format!("{error:#}; {more}");
    if is_bad_input(error) { bad_input(message) } else { anyhow::Error::msg(message) }
}

/// Whether the reader of the output has gone, which is no failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    io_cause(error).is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
