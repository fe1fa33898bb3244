//! The check that is shared by the targets that read files.

use lifeleap::{Error, Format, Pattern, Settings};
use std::io::{self, Read};

/// A reader that gives at most the given number of bytes at a time, as a pipe may.
struct SmallReads<'a>(&'a [u8], usize);

impl Read for SmallReads<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

/// Checks that `bytes` read the same whole and in pieces. If they are a pattern, it must run, and must come back the
/// same from each of the `formats` that can hold it.
pub fn read_run_and_round_trip(bytes: &[u8], formats: &[Format]) {
    let mut settings = Settings::default();
    (settings.max_memory, settings.threads) = (Some(4 << 20), 1.try_into().ok());
    let facts = |pattern: Pattern| {
        (pattern.fingerprint(), pattern.metadata().comments().to_vec(), pattern.metadata().warnings().to_vec())
    };
    let [whole, in_pieces] =
        [usize::MAX, 1 + bytes.len() % 7].map(|most| Pattern::read(SmallReads(bytes, most), &settings));
    if !matches!(whole, Err(Error::OutOfMemory { .. })) && !bytes.starts_with(&[0x1f, 0x8b]) {
        assert_eq!(whole.map(facts).ok(), in_pieces.map(facts).ok());
    }
    let mut pattern = match Pattern::read(bytes, &settings) {
        Ok(pattern) => pattern,
        Err(error) => return assert!(!error.to_string().contains(char::is_control), "{error:?}"),
    };
    // Running out of memory is a fair answer.
    let _ = pattern.advance(1u32);
    settings.max_memory = Some(256 << 20);
    // Writing out millions of cells one by one is slow, but that is not a bug.
    let is_small = pattern.population() < 1_000_000u32.into();
    for &format in formats.iter().filter(|&&format| is_small || matches!(format, Format::Rle | Format::Macrocell)) {
        let mut room = vec![0; 1 << 16];
        let mut rest = &mut room[..];
        if pattern.write(&mut rest, format).is_err() {
            continue;
        }
        let length = (1 << 16) - rest.len();
        let copy = match Pattern::read(&room[..length], &settings) {
            Err(Error::OutOfMemory { .. }) => continue,
            read => read.unwrap_or_else(|error| panic!("{format:?}: {error}")),
        };
        let facts = |pattern: &Pattern| {
            let laws = (
                pattern.automaton().rule(),
                pattern.automaton().states(),
                pattern.topology(),
                pattern.generation().clone(),
            );
            // A long name is wrapped at a space.
            let name = pattern.metadata().name().unwrap_or_default().split_whitespace().next().unwrap_or_default();
            (laws, pattern.bounds(), pattern.fingerprint(), name.chars().take(9).collect::<String>())
        };
        // Golly's formats hold a literal B0 torus as its difference from the background.
        let is_literal = matches!(pattern.metadata().format(), Some(Format::Contest | Format::World));
        if is_literal == (format == Format::World) {
            assert_eq!(facts(&copy), facts(&pattern), "{format:?}");
        }
    }
}
