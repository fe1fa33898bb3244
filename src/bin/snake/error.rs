//! The error for a mistake of the user's.

/// An error in the user's arguments or file. It makes the program exit with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);
