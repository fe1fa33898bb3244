//! What every other layer stands on, none of which knows about cells: errors, the memory limit, threads, files and the
//! operating system.

pub(crate) mod error;
pub(crate) mod file;
pub(crate) mod hash;
pub(crate) mod memory;
pub(crate) mod os;
pub(crate) mod workers;
