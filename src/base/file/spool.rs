//! Where a file is written until it is whole.

use crate::base::os;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use tempfile::{Builder, TempPath};

const PREFIX: &str = ".lifeleap-";

pub(super) struct Spool {
    file: File,
    /// It has none if the system allows that, so that a crash leaves nothing behind.
    name: Option<TempPath>,
    /// Whether it lies beside its target, and would be all that the old file was.
    may_replace: bool,
}

fn directory_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

impl Spool {
    pub fn new(target: &Path, old: Option<&File>) -> io::Result<Self> {
        match (Self::beside(target), old) {
            (Ok((file, name)), _) => {
                let may_replace = old.is_none_or(|old| take_after(&file, old).is_ok());
                Ok(Self { file, name, may_replace })
            }
            // A file may be writable in a directory that is not.
            (Err(_), Some(_)) => {
                let explained = |error: io::Error| {
                    io::Error::new(error.kind(), format!("no copy can be made beside it, or in TMPDIR: {error}"))
                };
                Ok(Self { file: tempfile::tempfile().map_err(explained)?, name: None, may_replace: false })
            }
            (Err(error), None) => Err(error),
        }
    }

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

    pub fn deliver(mut self, target: &Path, old: Option<File>) -> io::Result<()> {
        self.may_replace.then(|| self.file.sync_data()).transpose()?;
        let renamed = self.may_replace.then(|| self.rename(target));
        match (renamed, old) {
            // A file that is mounted, or another's in a sticky directory, cannot be renamed over.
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

/// Gives a new file the owner, permissions and attributes of an old one. Fails if it still could not take its place.
fn take_after(new: &File, old: &File) -> io::Result<()> {
    let facts = old.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        // Whatever comes of this, nobody else may read what is spooled.
        new.set_permissions(PermissionsExt::from_mode(0o600))?;
        if facts.nlink() > 1 {
            return Err(io::Error::other("it has other names"));
        }
        fchown(new, Some(facts.uid()), Some(facts.gid()))?;
    }
    os::copy_attributes(old, new)?;
    new.set_permissions(facts.permissions())
}

/// What lies beyond the old end goes first, so that a full disk shows while the old bytes are still whole.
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
