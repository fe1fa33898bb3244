//! What a path leads to, through links that may dangle.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Linux follows as many.
const MOST_LINKS: usize = 40;

/// Either is absolute, with no links in its directory.
pub(super) enum Place {
    /// It may not exist yet.
    File(PathBuf),
    /// The name of something that a process has open.
    Descriptor(PathBuf),
}

impl Place {
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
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

/// The file that [`write_atomically`](super::write_atomically) would make or replace, as an absolute path without
/// links. `None` if it would write directly, or could not write at all.
pub fn replaced_file(path: impl AsRef<Path>) -> Option<PathBuf> {
    match Place::of(path.as_ref()) {
        Ok(Place::File(file)) if file.metadata().map_or(true, |old| old.is_file()) => Some(file),
        _ => None,
    }
}
