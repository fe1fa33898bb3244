//! Gzipped input, and the limit that stops a bomb.

use flate2::bufread::MultiGzDecoder;
use std::io::{self, BufReader, Cursor, ErrorKind, Read, Take};

/// Any file may unpack to this many bytes. Beyond that it may grow only by the ratio.
const ALWAYS_ALLOWED: u64 = 128 << 20;
const GREATEST_RATIO: u64 = 100;

/// The bytes of a source, unpacked if they are gzipped.
pub(super) fn unpacked<'a>(source: &'a mut dyn Read) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    source.take(2).read_to_end(&mut magic)?;
    let is_gzip = magic == [0x1f, 0x8b];
    let whole = Cursor::new(magic).chain(source);
    if !is_gzip {
        return Ok(Box::new(whole));
    }
    Ok(Box::new(Unpacker { decoder: MultiGzDecoder::new(BufReader::new(whole.take(u64::MAX))), unpacked: 0 }))
}

struct Unpacker<R> {
    /// The `Take` only counts.
    decoder: MultiGzDecoder<BufReader<Take<R>>>,
    unpacked: u64,
}

impl<R: Read> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.unpacked += count as u64;
        let packed = u64::MAX - self.decoder.get_ref().get_ref().limit();
        if self.unpacked > ALWAYS_ALLOWED.max(packed.saturating_mul(GREATEST_RATIO)) {
            let cause = "it grows over 100 times, to over 128 MiB; if that is meant, gunzip it first";
            return Err(io::Error::new(ErrorKind::InvalidData, cause));
        }
        Ok(count)
    }
}
