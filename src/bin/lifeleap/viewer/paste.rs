//! Pasted text of any length. Only its start is kept in memory, so a huge paste does not break the memory limit.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

/// How much of a paste is kept in memory. Only a longer paste needs a temporary file.
const MAX_BYTES_IN_MEMORY: usize = 1 << 20;

/// The text of one paste, which the input thread writes as it arrives.
#[derive(Default)]
pub struct Paste {
    start: Vec<u8>,
    /// A temporary file with whatever follows the start, or the error that prevented writing it.
    rest: Option<io::Result<File>>,
}

impl Paste {
    /// Returns the part that is in memory, which is the whole of nearly any paste.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// Returns a reader of all that follows the start. Each call reads it from the beginning again.
    pub fn rest(&self) -> io::Result<Box<dyn Read + '_>> {
        match self.rest.as_ref().map(Result::as_ref) {
            None => Ok(Box::new(io::empty())),
            Some(Ok(mut file)) => Ok(file.rewind().map(|()| Box::new(file))?),
            Some(Err(error)) => Err(io::Error::other(format!("it is long, and cannot be kept in TMPDIR: {error}"))),
        }
    }
}

/// Writing never fails, because the input thread must go on to the end of the paste, or the remaining text would be
/// taken for keys. [`Paste::rest`] reports any failure.
impl Write for Paste {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (held, others) = bytes.split_at(bytes.len().min(MAX_BYTES_IN_MEMORY - self.start.len()));
        self.start.extend_from_slice(held);
        if !others.is_empty() {
            let file = self.rest.take().unwrap_or_else(tempfile::tempfile);
            self.rest = Some(file.and_then(|mut file| file.write_all(others).map(|()| file)));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
