//! The stand-ins for systems other than Linux. `memory.rs` and `files.rs` document each function.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::path::Path;

/// Returns a guess that suits a small computer.
pub(crate) fn available_memory() -> u64 {
    4 << 30
}

pub(crate) fn advise_huge_pages(_start: *mut u8, _bytes: usize) {}

pub(crate) fn advise_small_pages(_start: *mut u8, _bytes: usize) {}

pub(crate) unsafe fn release_pages(_start: *mut u8, _bytes: usize) {}

pub(crate) fn widen_pipe(_file: &File) -> bool {
    false
}

pub(crate) fn reserve_disk(_file: &File, _bytes: u64) {}

pub(crate) fn resident_bytes() -> Option<u64> {
    None
}

pub(crate) fn prefault<T>(_vector: &mut Vec<T>, _length: usize) {}

pub(crate) fn address_limit() -> Option<u64> {
    None
}

pub(crate) fn trim_heap() {}

/// On these systems, opening a name such as `/dev/fd/1` duplicates the descriptor, which is what is wanted.
pub(crate) fn open_descriptor(link: &Path) -> io::Result<File> {
    File::options().append(true).open(link)
}

pub(crate) fn nameless_file(_directory: &Path) -> Option<File> {
    None
}

pub(crate) fn name_file(_file: &File, _name: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn copy_attributes(_from: &File, _to: &File) -> io::Result<()> {
    Ok(())
}
