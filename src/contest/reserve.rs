//! Claiming a file's disk space a little ahead of the writes, which makes them quicker.

use std::fs::File;
use std::io::{self, Write};

/// More saves system calls, but a job that is killed leaves that much claimed beyond its end.
const RESERVED_AHEAD: u64 = 8 << 20;

/// The file that a job's frames go to.
pub(super) struct Reservation {
    file: File,
    /// The bytes still to come, and those of them that have their space.
    wanted: u64,
    reserved: u64,
}

/// An output that is written in step with a reservation.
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
