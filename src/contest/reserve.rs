//! Reserves a file's disk space a little ahead of the writes, which makes them quicker.

use std::fs::File;
use std::io::{self, Write};

/// The bytes that are reserved at a time. More would save system calls, but a job that is killed leaves up to this much
/// reserved beyond the end of its file.
const RESERVED_AHEAD: u64 = 8 << 20;

/// The file that a job's frames go to, and the state of its reserved space.
pub(super) struct Reservation {
    file: File,
    /// The number of bytes that are still to be written.
    wanted: u64,
    /// How many of those bytes have their space reserved.
    reserved: u64,
}

/// A writer that keeps the `reservation`, if there is one, ahead of what it writes to `output`.
pub(super) struct ReservingWriter<W> {
    pub output: W,
    pub reservation: Option<Reservation>,
}

impl Reservation {
    pub fn new(file: File, wanted: u64) -> Self {
        Self { file, wanted, reserved: 0 }
    }
}

impl<W: Write> Write for ReservingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(Reservation { file, wanted, reserved }) = &mut self.reservation else {
            return self.output.write(bytes);
        };
        if *reserved < (bytes.len() as u64).min(RESERVED_AHEAD) {
            *reserved = RESERVED_AHEAD.min(*wanted);
            crate::base::os::reserve_disk(file, *reserved);
        }
        let count = self.output.write(&bytes[..bytes.len().min(RESERVED_AHEAD as usize)])?;
        [wanted, reserved].into_iter().for_each(|left| *left = left.saturating_sub(count as u64));
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
