//! Remembers the files of which this process has loaded only a part, such as a zip file with several patterns. Saving
//! a pattern over such a file would lose the rest of it, so that is refused.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

/// A file's device and inode, its time of modification, and its length. These identify the file under any of its
/// names, until something changes it.
type FileVersion = ([u64; 2], Option<SystemTime>, u64);

/// Each protected file, with a description of what it holds besides the pattern that was loaded.
static PROTECTED: Mutex<BTreeMap<FileVersion, &str>> = Mutex::new(BTreeMap::new());

fn version(file: &Metadata) -> FileVersion {
    #[cfg(unix)]
    let inode = [std::os::unix::fs::MetadataExt::dev(file), std::os::unix::fs::MetadataExt::ino(file)];
    #[cfg(not(unix))]
    let inode = [0; 2];
    (inode, file.modified().ok(), file.len())
}

/// Protects `file` from being overwritten. `unread` describes the part that was not loaded, for the error message.
pub(crate) fn protect(file: &Metadata, unread: &'static str) {
    PROTECTED.lock().unwrap_or_else(PoisonError::into_inner).insert(version(file), unread);
}

/// Fails if `file` is protected.
pub(super) fn check(file: &Metadata) -> io::Result<()> {
    match PROTECTED.lock().unwrap_or_else(PoisonError::into_inner).get(&version(file)) {
        Some(unread) => Err(io::Error::new(
            ErrorKind::AlreadyExists,
            format!("it also has {unread}, which would be lost; name another file"),
        )),
        None => Ok(()),
    }
}
