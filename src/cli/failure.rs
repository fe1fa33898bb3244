//! One message and an exit code for each way of failing.

use lifeleap::Error;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

/// The user's input or arguments are at fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// Names the file in which reading failed, in the `file:line:column: cause` form that editors follow.
pub fn in_file(name: &str, error: Error) -> anyhow::Error {
    match error {
        Error::Syntax { line, column: Some(column), cause, .. } => {
            BadInput(format!("{name}:{line}:{column}: {cause}")).into()
        }
        Error::Syntax { line, cause, .. } => BadInput(format!("{name}:{line}: {cause}")).into(),
        Error::Invalid(_) | Error::Io(_) => BadInput(format!("{name}: {error}")).into(),
        other => anyhow::Error::new(other).context(name.to_owned()),
    }
}

/// Writes a line to standard error, with nothing in it that a terminal would act on.
pub fn say(message: &str) {
    let tame =
        |character: char| if character.is_control() { character.escape_debug().to_string() } else { character.into() };
    // With standard error gone, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "lifeleap: {}", message.chars().map(tame).collect::<String>());
}

pub fn report(error: &anyhow::Error) -> ExitCode {
    let ours = error.downcast_ref::<Error>();
    let io_error = if let Some(Error::Io(error)) = ours { Some(error) } else { error.downcast_ref::<io::Error>() };
    if io_error.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    say(&format!("{error:#}"));
    let is_bad_input = error.is::<BadInput>() || matches!(ours, Some(Error::Syntax { .. } | Error::Invalid(_)));
    ExitCode::from(if is_bad_input { 2 } else { 1 })
}
