//! Files that are either whole or as they were.

mod place;
mod protected;
mod spool;

pub use place::replaced_file;
pub(crate) use protected::protect;

use crate::base::os;
use flate2::Compression;
use flate2::write::GzEncoder;
use place::Place;
use spool::Spool;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

const BUFFER: usize = 256 << 10;

/// Lets `fill` write a new file, and only then puts it at `path`, so that a failure leaves any old file whole. A name
/// that ends in `.gz` is gzipped.
///
/// The outcome is that of a shell's `>`: links are followed, the system says what may be written, and an old file keeps
/// its owner, its permissions and its other names. Where a rename could not keep those, or is not allowed, the new
/// bytes are copied over the old; only then could a crash leave a mixture. A device, a pipe, or an open file such as
/// `/dev/stdout` is written directly.
///
/// # Errors
/// If `fill` fails, or the file cannot be written. A file from which this process has [loaded](crate::Pattern::load) a
/// pattern, and which has more besides, is refused with [`ErrorKind::AlreadyExists`].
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
    let target = match Place::of(path.as_ref())? {
        Place::File(target) => target,
        Place::Descriptor(link) => return fill(&os::open_descriptor(&link)?),
    };
    let old = match File::options().write(true).open(path) {
        Ok(old) if !old.metadata()?.is_file() => return fill(&old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        old => Some(old?),
    };
    old.iter().try_for_each(|old| protected::check(&old.metadata()?))?;
    let spool = Spool::new(&target, old.as_ref())?;
    fill(spool.file())?;
    Ok(spool.deliver(&target, old)?)
}
