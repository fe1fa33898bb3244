//! Pasted text, of which only the start is kept in memory.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

const MOST_HELD: usize = 1 << 20;

#[derive(Default)]
pub struct Paste {
    start: Vec<u8>,
    /// A temporary file, or why there could be none.
    rest: Option<io::Result<File>>,
}

impl Paste {
    /// This is all of nearly any paste.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// All that follows the start.
    pub fn rest(&self) -> io::Result<Box<dyn Read + '_>> {
        match self.rest.as_ref().map(Result::as_ref) {
            None => Ok(Box::new(io::empty())),
            Some(Ok(mut file)) => Ok(file.rewind().map(|()| Box::new(file))?),
            Some(Err(error)) => Err(io::Error::other(format!("it is long, and cannot be kept in TMPDIR: {error}"))),
        }
    }
}

/// Writing never fails, since the rest of the text must not be taken for keys. A failure shows when it is read.
impl Write for Paste {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (held, others) = bytes.split_at(bytes.len().min(MOST_HELD - self.start.len()));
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
