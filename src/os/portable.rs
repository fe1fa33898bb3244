//! The stand-ins for systems other than Linux. `linux.rs` says what each is for.
#![allow(unsafe_code)]

use std::fs::File;

/// A guess that suits a small computer.
pub(crate) fn available_memory() -> u64 {
    4 << 30
}

pub(crate) fn advise_huge_pages(_start: *mut u8, _bytes: usize) {}

pub(crate) unsafe fn release(_start: *mut u8, _bytes: usize) {}

pub(crate) fn prepare_output(_file: &File, _bytes: u64) {}

pub(crate) fn resident_bytes() -> Option<u64> {
    None
}

pub(crate) fn reserve_present<T>(vector: &mut Vec<T>, length: usize) {
    vector.reserve_exact(length);
}
