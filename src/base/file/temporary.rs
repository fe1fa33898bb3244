//! The temporary file that holds new contents until they are complete, and then takes the place of its target.

use crate::base::os;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use tempfile::{Builder, TempPath};

/// The start of a temporary file's name.
const PREFIX: &str = ".lifeleap-";

pub(super) struct TemporaryFile {
    file: File,
    /// The file's name. Where the operating system allows, it has none, so that a crash leaves nothing behind.
    name: Option<TempPath>,
    /// Whether the file can be renamed over its target. For that it must be in the same directory, and have the owner,
    /// permissions and attributes of any old file. Otherwise its bytes are copied.
    can_rename: bool,
}

fn directory_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

impl TemporaryFile {
    /// Creates an empty temporary file for `target`. `old` is the file that is at `target` already, if there is one.
    pub fn new(target: &Path, old: Option<&File>) -> io::Result<Self> {
        match (Self::beside(target), old) {
            (Ok((file, name)), _) => {
                let can_rename = old.is_none_or(|old| copy_metadata(&file, old).is_ok());
                Ok(Self { file, name, can_rename })
            }
            // The old file may be writable although its directory is not, so fall back on the temporary directory.
            (Err(_), Some(_)) => {
                let explained = |error: io::Error| {
                    io::Error::new(error.kind(), format!("no copy can be made beside it, or in TMPDIR: {error}"))
                };
                Ok(Self { file: tempfile::tempfile().map_err(explained)?, name: None, can_rename: false })
            }
            (Err(error), None) => Err(error),
        }
    }

    /// Creates a file in the directory of `target`, and returns it with its name if it needed one.
    fn beside(target: &Path) -> io::Result<(File, Option<TempPath>)> {
        if let Some(file) = os::nameless_file(directory_of(target)) {
            return Ok((file, None));
        }
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let (file, name) = Builder::new().prefix(PREFIX).make_in(directory_of(target), create)?.into_parts();
        Ok((file, Some(name)))
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Puts the finished contents at `target`, by a rename if possible and otherwise by copying them over `old`.
    pub fn put_in_place(mut self, target: &Path, old: Option<File>) -> io::Result<()> {
        self.can_rename.then(|| self.file.sync_data()).transpose()?;
        let renamed = self.can_rename.then(|| self.rename(target));
        match (renamed, old) {
            // A rename fails if the old file is a mount point, or is another user's in a sticky directory.
            (None | Some(Err(_)), Some(old)) => overwrite(&old, &self.file),
            (outcome, _) => outcome.unwrap_or(Ok(())),
        }
    }

    fn rename(&mut self, target: &Path) -> io::Result<()> {
        let name = match self.name.take() {
            Some(name) => name,
            None => {
                let link = |path: &Path| os::name_file(&self.file, path);
                Builder::new().prefix(PREFIX).make_in(directory_of(target), link)?.into_temp_path()
            }
        };
        Ok(name.persist(target)?)
    }
}

/// Gives `new` the owner, permissions and extended attributes of `old`. Fails if that is not allowed, or if `old` has
/// other hard links, which a rename would leave with the old contents.
fn copy_metadata(new: &File, old: &File) -> io::Result<()> {
    let metadata = old.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        // Make the file private first, so that nobody else can read it if a later step fails.
        new.set_permissions(PermissionsExt::from_mode(0o600))?;
        if metadata.nlink() > 1 {
            return Err(io::Error::other("it has other names"));
        }
        fchown(new, Some(metadata.uid()), Some(metadata.gid()))?;
    }
    os::copy_attributes(old, new)?;
    new.set_permissions(metadata.permissions())
}

/// Copies the contents of `new` over those of `old`. The part beyond the old end is written first, so that a full disk
/// is discovered while the old bytes are still whole.
fn overwrite(mut old: &File, mut new: &File) -> io::Result<()> {
    let (old_length, new_length) = (old.metadata()?.len(), new.metadata()?.len());
    let mut copy = |start: u64, length: u64| {
        old.seek(SeekFrom::Start(start))?;
        new.seek(SeekFrom::Start(start))?;
        io::copy(&mut new.take(length), &mut old).map(drop)
    };
    let grown = copy(old_length, new_length.saturating_sub(old_length));
    let (outcome, length) = if grown.is_ok() { (copy(0, old_length), new_length) } else { (grown, old_length) };
    outcome.and(old.set_len(length)).and_then(|()| old.sync_data())
}
