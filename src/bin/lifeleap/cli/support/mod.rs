//! What the commands and their options need from the process and the terminal. Nothing here knows of any command's
//! arguments.
//!
//! | file | job |
//! |---|---|
//! | `failure` | messages and exit codes |
//! | `streams` | writes to standard output, and checks that files can be written |
//! | `overwrite` | refuses a report that would replace another of the run's files |
//! | `fallback` | finds another place for what cannot be written where it should go |
//! | `progress` | the progress bar, and the warning that a run thrashes |
//! | `forecast` | the time that a run has left, once that can be told |
//! | `describe` | puts a period or an identity into words |
//! | `process` | signals, the allocator and the environment |

pub mod describe;
pub mod failure;
pub mod fallback;
mod forecast;
pub mod overwrite;
pub mod process;
pub mod progress;
pub mod streams;
