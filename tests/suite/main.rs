//! The integration tests, as one program so that they link once.

#[cfg(feature = "cli")]
mod contest_command;
mod contest_job;
mod naive;
#[cfg(feature = "cli")]
mod support;
