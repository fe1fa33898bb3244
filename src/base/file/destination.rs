//! Finds what a path really names, by following symbolic links. The last link may point to a file that does not exist.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The longest chain of symbolic links that is followed. Linux has the same limit.
const MOST_LINKS: usize = 40;

/// Where a write to some path would go. The path in either variant is absolute, and its directory has no links.
pub(super) enum Destination {
    /// An entry of a directory, which may not exist yet.
    File(PathBuf),
    /// The name of a file descriptor that some process has open, such as `/proc/123/fd/1`.
    Descriptor(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            // `file_name` ignores a trailing `/` or `/.`, but a path that ends so can only name a directory.
            let is_last =
                |name: &&std::ffi::OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
            let name = path.file_name().filter(is_last).ok_or(ErrorKind::IsADirectory)?;
            let directory =
                fs::canonicalize(path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(".".as_ref()))?;
            path = directory.join(name);
            if directory == Path::new("/dev/fd") || directory.starts_with("/proc") && directory.ends_with("fd") {
                return Ok(Self::Descriptor(path));
            }
            match fs::read_link(&path) {
                Ok(link) => path = directory.join(link),
                Err(_) => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("there are too many levels of symbolic links"))
    }
}

/// Returns the file that [`write_atomically`](super::write_atomically) would create or replace for `path`, as an
/// absolute path without links. Returns `None` if `path` would be written directly, as a device or a pipe is, or if it
/// cannot be resolved.
pub fn replaced_file(path: impl AsRef<Path>) -> Option<PathBuf> {
    match Destination::of(path.as_ref()) {
        Ok(Destination::File(file)) if file.metadata().map_or(true, |old| old.is_file()) => Some(file),
        _ => None,
    }
}
