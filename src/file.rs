//! Files that are either whole or as they were.

use crate::error::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

const BUFFER: usize = 256 << 10;

/// Lets `fill` write a new file beside `path`, and only then moves it into place, so that a failure or a crash leaves
/// any old file whole. A name that ends in `.gz` is gzipped. A device or a pipe is written directly.
///
/// # Errors
/// If `fill` fails, or the file cannot be written.
pub fn write_atomically<E: From<io::Error>>(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let is_gzip = path.as_ref().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let fill = |file: &File| {
        let mut buffer = BufWriter::with_capacity(BUFFER, file);
        if is_gzip {
            let mut packer = BufWriter::with_capacity(BUFFER, GzEncoder::new(&mut buffer, Compression::default()));
            fill(&mut packer)?;
            packer.into_inner().map_err(io::Error::from)?.finish()?;
        } else {
            fill(&mut buffer)?;
        }
        Ok::<(), E>(buffer.flush()?)
    };
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        // The system says whether that is allowed. A rename would replace a read-only file without asking.
        let file = File::options().write(true).open(&path)?;
        if !file.metadata()?.is_file() {
            return fill(&file);
        }
    }
    // A link stays a link.
    let path = fs::canonicalize(&path).unwrap_or_else(|_| path.as_ref().to_owned());
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let new = tempfile::Builder::new().prefix(".lifeleap-").make_in(path.parent().unwrap_or(&path), create)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    fill(new.as_file())?;
    new.as_file().sync_data()?;
    new.persist(path).map_err(io::Error::from)?;
    Ok(())
}
