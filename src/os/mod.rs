//! What only the operating system can do. Each item has a portable stand-in that is correct, if slower.

#[cfg(all(target_os = "linux", not(lifeleap_portable)))]
#[path = "linux.rs"]
mod system;
#[cfg(not(all(target_os = "linux", not(lifeleap_portable))))]
#[path = "portable.rs"]
mod system;

pub(crate) use system::*;
