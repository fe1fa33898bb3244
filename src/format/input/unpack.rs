//! Decompresses gzipped and zipped input, which is recognised by its first bytes and not by its name.
//!
//! A small file can be built to unpack to an endless one, so the growth is limited.

use crate::base::error::{Error, Result, quoted};
use crate::base::memory::Budget;
use crate::format::rules::RuleFile;
use crate::format::text::read_error;
use crate::format::values::Format;
use flate2::bufread::GzDecoder;
use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use zip::ZipArchive;

/// Any file may unpack to this many bytes.
const ALWAYS_ALLOWED: u64 = 128 << 20;
/// Beyond [`ALWAYS_ALLOWED`], a file may unpack to at most this many times its compressed size.
const GREATEST_RATIO: u64 = 100;
/// A zip file is read from its end, so one that arrives as a stream must be copied first. Up to this many bytes are
/// held in memory, and a longer one goes to a temporary file.
const LONGEST_ZIP_HELD: usize = 1 << 20;
/// The signature that starts each entry in a zip file's directory.
const ZIP_ENTRY: &[u8] = b"PK\x01\x02";
/// The bytes of a directory entry that give the lengths of its name, its extra fields and its comment.
const ZIP_ENTRY_LENGTHS: std::ops::Range<usize> = 28..34;
/// The number of bytes that are searched for directory entries at a time.
const ZIP_PIECE: u64 = 64 << 10;
/// The memory that the zip crate takes for each member, apart from its copies of the name and the comment.
const ZIP_MEMBER_BYTES: u64 = 1 << 10;
/// The most members of a zip file that an error message names.
const MOST_NAMES_LISTED: usize = 20;

/// What a zip file contains besides its pattern.
#[derive(Default)]
pub(crate) struct ZipExtras {
    /// The members whose names end in `.rule`.
    pub rules: Vec<RuleFile>,
    /// Whether the pattern is not the only file. Rules count as other files.
    pub has_other_files: bool,
}

/// Where a pattern's bytes come from. A zip file can be read in place only from a `File`.
pub(crate) enum Source<'a> {
    File(&'a File),
    Stream(&'a mut dyn Read),
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read(buffer),
            Self::Stream(stream) => stream.read(buffer),
        }
    }
}

/// Calls `read` with the uncompressed bytes of `source`. If the source is a zip file, also fills `zip_extras`.
pub(crate) fn unpack<T>(
    source: Source,
    budget: &Budget,
    zip_extras: &mut ZipExtras,
    read: impl FnOnce(&mut dyn Read) -> Result<T>,
) -> Result<T> {
    let (packed, file) = (&Cell::new(0), if let Source::File(file) = source { Some(file) } else { None });
    let (magic, mut source) = with_magic(CountingReader { source, count: packed })?;
    if !magic.starts_with(b"PK\x03\x04") && !magic.starts_with(b"PK\x05\x06") {
        return gunzip(source, packed, read);
    }
    // The file is read in place if it was opened at its start and can seek, which a pipe cannot.
    if let Some(file) = file.filter(|&(mut file)| file.stream_position().is_ok_and(|at| at == magic.len() as u64)) {
        let _directory = budget.claim(directory_bytes(source)?)?;
        return unzip(file, packed, budget, zip_extras, read);
    }
    let mut copy = tempfile::spooled_tempfile(LONGEST_ZIP_HELD);
    let explained = |error| {
        io::Error::other(format!("the zip file cannot be copied to {}: {error}", std::env::temp_dir().display()))
    };
    io::copy(&mut source, &mut copy).and_then(|_| copy.rewind()).map_err(explained)?;
    let _directory = budget.claim(directory_bytes(&mut copy)?)?;
    unzip(copy, packed, budget, zip_extras, read)
}

/// Returns an upper bound on the memory that the zip crate will take for the directory of `file`.
fn directory_bytes(mut file: impl Read) -> io::Result<u64> {
    let (mut bytes, mut total) = (Vec::new(), 0);
    while file.by_ref().take(ZIP_PIECE).read_to_end(&mut bytes)? > 0 {
        for lengths in memchr::memmem::find_iter(&bytes, ZIP_ENTRY).filter_map(|at| bytes[at..].get(ZIP_ENTRY_LENGTHS))
        {
            let lengths = lengths.as_chunks().0.iter().map(|&pair| u64::from(u16::from_le_bytes(pair)));
            total += ZIP_MEMBER_BYTES + 4 * lengths.sum::<u64>();
        }
        // Keep the last few bytes, since an entry that starts among them has not been counted yet.
        bytes.drain(..bytes.len().saturating_sub(ZIP_ENTRY_LENGTHS.end - 1));
    }
    Ok(total)
}

/// Calls `read` with the one pattern in the zip `file`, which may itself be gzipped, and fills `zip_extras`. `packed`
/// counts the compressed bytes that have been read.
fn unzip<T>(
    file: impl Read + Seek,
    packed: &Cell<u64>,
    budget: &Budget,
    zip_extras: &mut ZipExtras,
    read: impl FnOnce(&mut dyn Read) -> Result<T>,
) -> Result<T> {
    let damaged = |error| Error::malformed(format!("the zip file cannot be unpacked, and may be cut short: {error}"));
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let member = only_pattern(&archive)?;
    zip_extras.has_other_files = files(&archive).count() > 1;
    for (index, name) in Vec::from_iter(files(&archive).map(|(index, name)| (index, name.into_owned()))) {
        if let Some(rule) = name.rsplit(['/', '\\']).next().and_then(|name| name.strip_suffix(".rule")) {
            let source = archive.by_index(index).map_err(damaged)?;
            let size = source.size();
            zip_extras.rules.push(RuleFile::read(rule, &name, source.take(size), budget)?);
        }
    }
    gunzip(GrowthGuard { source: archive.by_index(member).map_err(damaged)?, packed, unpacked: 0 }, packed, read)
}

/// Returns the first four bytes of `source`, and a reader that still gives all of its bytes.
fn with_magic(mut source: impl Read) -> Result<(Vec<u8>, impl Read)> {
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic).map_err(read_error)?;
    Ok((magic.clone(), Cursor::new(magic).chain(source)))
}

/// Calls `read` with the bytes of `source`, which are decompressed if they are gzipped. `packed` counts the compressed
/// bytes that have been read.
fn gunzip<T>(source: impl Read, packed: &Cell<u64>, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
    let (magic, mut source) = with_magic(source)?;
    if !magic.starts_with(&[0x1f, 0x8b]) {
        return read(&mut source);
    }
    read(&mut GrowthGuard { source: GzipMembers(Some(GzDecoder::new(BufReader::new(source)))), packed, unpacked: 0 })
}

/// Returns the index and the name of each member of `archive`, except for directories and the metadata that macOS adds.
fn files(archive: &ZipArchive<impl Read + Seek>) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let is_file = |name: &str| {
        !name.ends_with('/') && !name.split(['/', '\\']).any(|part| part == "__MACOSX" || part.starts_with("._"))
    };
    let names = archive.file_names().enumerate().filter_map(|(index, name)| Some((index, name.ok()?)));
    names.filter(move |(_, name)| is_file(name))
}

/// Returns the index of the one member of `archive` that is a pattern, or fails if there are none or several. Golly's
/// archives have scripts, rules and help beside their patterns.
fn only_pattern(archive: &ZipArchive<impl Read + Seek>) -> Result<usize> {
    let files: Vec<_> = files(archive).collect();
    let patterns: Vec<_> = files.iter().filter(|(_, name)| Format::of_path(&**name).is_some()).cloned().collect();
    let is_other = |name: &str| [".lua", ".py", ".pl", ".rule", ".html"].iter().any(|end| name.ends_with(end));
    let (listed, what) = match (&patterns[..], &files[..]) {
        ([(only, _)], _) => return Ok(*only),
        ([], [(only, name)]) if !is_other(name) => return Ok(*only),
        ([], []) => return Err(Error::malformed("the zip file is empty")),
        ([], _) => (&files, "has no pattern, only".into()),
        _ => (&patterns, format!("has {} patterns; unpack one of", patterns.len())),
    };
    let short = |name: &str| quoted(name.rsplit('/').next().filter(|_| name.len() > 40).unwrap_or(name));
    let names: Vec<_> = listed.iter().take(MOST_NAMES_LISTED).map(|(_, name)| short(name)).collect();
    let more = if listed.len() > names.len() { ", ..." } else { "" };
    Err(Error::malformed(format!("the zip file {what} {}{more}", names.join(", "))))
}

/// A reader that adds the number of bytes that it has read to `count`.
struct CountingReader<'a, R> {
    source: R,
    count: &'a Cell<u64>,
}

impl<R: Read> Read for CountingReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).inspect(|&count| self.count.set(self.count.get() + count as u64))
    }
}

/// A reader of decompressed bytes, which fails once there are too many for the `packed` bytes that they came from.
struct GrowthGuard<'a, R> {
    source: R,
    packed: &'a Cell<u64>,
    unpacked: u64,
}

impl<R: Read> Read for GrowthGuard<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.unpacked += count as u64;
        if self.unpacked > ALWAYS_ALLOWED.max(self.packed.get().saturating_mul(GREATEST_RATIO)) {
            let cause = "the data cannot be unpacked: it grows over 100 times, to over 128 MiB; \
                if that is meant, unzip or gunzip it first";
            return Err(io::Error::other(Error::too_large(cause)));
        }
        Ok(count)
    }
}

/// A reader of several gzip streams in a row. It skips the zeros with which tapes and archives pad them.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let ahead = member.get_mut().fill_buf()?;
            match (ahead.iter().take_while(|&&byte| byte == 0).count(), ahead.is_empty()) {
                (0, is_over) => {
                    self.0 = self.0.take().filter(|_| !is_over).map(|done| GzDecoder::new(done.into_inner()))
                }
                (zeros, _) => member.get_mut().consume(zeros),
            }
        }
        Ok(0)
    }
}
