//! Files of which this process has read only a part. Writing a pattern over one would lose the rest.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

/// Which file it is, by whatever name, for as long as nothing else changes it.
type Version = ([u64; 2], Option<SystemTime>, u64);

/// With what each has besides the pattern that was read.
static PROTECTED: Mutex<BTreeMap<Version, &str>> = Mutex::new(BTreeMap::new());

fn version(file: &Metadata) -> Version {
    #[cfg(unix)]
    let place = [std::os::unix::fs::MetadataExt::dev(file), std::os::unix::fs::MetadataExt::ino(file)];
    #[cfg(not(unix))]
    let place = [0; 2];
    (place, file.modified().ok(), file.len())
}

pub(crate) fn protect(file: &Metadata, unread: &'static str) {
    PROTECTED.lock().unwrap_or_else(PoisonError::into_inner).insert(version(file), unread);
}

pub(super) fn check(file: &Metadata) -> io::Result<()> {
    match PROTECTED.lock().unwrap_or_else(PoisonError::into_inner).get(&version(file)) {
        Some(unread) => Err(io::Error::new(
            ErrorKind::AlreadyExists,
            format!("it also has {unread}, which would be lost; name another file"),
        )),
        None => Ok(()),
    }
}
