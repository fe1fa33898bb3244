//! Calls to the operating system that the standard library does not offer.
//!
//! `memory.rs` and `files.rs` are for Linux. On other systems, or with `--cfg lifeleap_portable`, `portable.rs`
//! provides the same functions as stand-ins that are correct but may be slower. Advice to the operating system only
//! ever changes speed and memory use, never a result.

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
