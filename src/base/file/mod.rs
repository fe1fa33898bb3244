//! Writing a file atomically: afterwards it has either all of its new contents or all of its old ones.
//!
//! [`write_atomically`] writes the new contents to a temporary file, and renames that over the target once it is
//! complete. Start there.
//!
//! | file | job |
//! |---|---|
//! | [`destination`] | following links to the file that a path really names |
//! | [`temporary`] | the temporary file, and how it takes the target's place |
//! | [`protected`] | refusing to overwrite a file of which only a part was loaded |

mod destination;
mod protected;
mod temporary;

pub use destination::replaced_file;
pub(crate) use protected::protect;

use crate::base::os;
use destination::Destination;
use flate2::Compression;
use flate2::write::GzEncoder;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;
use temporary::TemporaryFile;

const BUFFER_BYTES: usize = 256 << 10;

/// Calls `fill` to write a new file, and puts that file at `path` only once it is complete. A failure therefore leaves
/// any old file whole. If the name ends in `.gz`, the contents are compressed with gzip.
///
/// The outcome is the same as that of a shell's `>`. Links are followed, the operating system decides what may be
/// written, and an old file keeps its owner, its permissions and its hard links. Where a rename could not keep those,
/// or is not allowed, the new bytes are copied over the old ones, and only then could a crash leave a mixture. A
/// device, a pipe, or an open file such as `/dev/stdout` is written directly.
///
/// # Errors
/// Fails if `fill` fails, or if the file cannot be written. Fails with [`ErrorKind::AlreadyExists`] if this process has
/// [loaded](crate::Pattern::load) a pattern from the file, and the file holds more than that pattern.
pub fn write_atomically<E: From<io::Error>>(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let is_gzip = path.as_ref().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let fill = |file: &File| {
        let mut buffer = BufWriter::with_capacity(BUFFER_BYTES, file);
        if is_gzip {
            let mut compressor =
                BufWriter::with_capacity(BUFFER_BYTES, GzEncoder::new(&mut buffer, Compression::default()));
            fill(&mut compressor)?;
            compressor.into_inner().map_err(io::Error::from)?.finish()?;
        } else {
            fill(&mut buffer)?;
        }
        Ok::<(), E>(buffer.flush()?)
    };
    let target = match Destination::of(path.as_ref())? {
        Destination::File(target) => target,
        Destination::Descriptor(link) => return fill(&os::open_descriptor(&link)?),
    };
    let old = match File::options().write(true).open(path) {
        Ok(old) if !old.metadata()?.is_file() => return fill(&old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        old => Some(old?),
    };
    old.iter().try_for_each(|old| protected::check(&old.metadata()?))?;
    let temporary = TemporaryFile::new(&target, old.as_ref())?;
    fill(temporary.file())?;
    Ok(temporary.put_in_place(&target, old)?)
}
