//! What only the operating system can do. Each item has a portable stand-in that is correct, if slower.

#[cfg(all(target_os = "linux", not(lifeleap_portable)))]
mod files;
#[cfg(all(target_os = "linux", not(lifeleap_portable)))]
mod memory;
#[cfg(not(all(target_os = "linux", not(lifeleap_portable))))]
mod portable;

#[cfg(not(all(target_os = "linux", not(lifeleap_portable))))]
pub(crate) use portable::*;
#[cfg(all(target_os = "linux", not(lifeleap_portable)))]
pub(crate) use {files::*, memory::*};
