//! Gzipped and zipped input, and the limit that stops a bomb.

use super::Format;
use super::rules::RuleFile;
use crate::error::{Error, Result, quoted};
use crate::memory::{Budget, Buffer};
use flate2::bufread::GzDecoder;
use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use zip::ZipArchive;

/// Any file may unpack to this many bytes. Beyond that it may grow only by the ratio.
const ALWAYS_ALLOWED: u64 = 128 << 20;
const GREATEST_RATIO: u64 = 100;
/// A zip file is held whole, and read in pieces of this size.
const ZIP_PIECE: usize = 64 << 10;
/// What the zip crate notes of each member, beside copies of its name and comment.
const ZIP_MEMBER_BYTES: u64 = 1 << 10;
const MOST_NAMES_LISTED: usize = 20;

/// What a zip file has beside its pattern.
#[derive(Default)]
pub(super) struct Enclosed {
    pub rules: Vec<RuleFile>,
    pub has_other_files: bool,
}

/// Lets `read` have the bytes of a source, unpacked if need be.
pub(super) fn unpack<T>(
    source: &mut dyn Read,
    budget: &Budget,
    enclosed: &mut Enclosed,
    read: impl FnOnce(&mut dyn Read) -> Result<T>,
) -> Result<T> {
    let packed = &Cell::new(0);
    let (magic, source) = with_magic(Counted { source, count: packed })?;
    if !magic.starts_with(b"PK\x03\x04") && !magic.starts_with(b"PK\x05\x06") {
        return gunzip(source, packed, read);
    }
    let bytes = read_whole(source, budget)?;
    // Each entry of the directory starts so, and gives the lengths of a name, extra fields and a comment.
    let length = |at: usize| bytes.get(at..at + 2).map_or(0, |pair| u64::from(pair[0]) + 256 * u64::from(pair[1]));
    let entry_bytes = |at: usize| ZIP_MEMBER_BYTES + 4 * (length(at + 28) + length(at + 30) + length(at + 32));
    let _directory = budget.claim(memchr::memmem::find_iter(&bytes, b"PK\x01\x02").map(entry_bytes).sum())?;
    let damaged = |error| Error::invalid(format!("the zip file cannot be unpacked: {error}"));
    let mut archive = ZipArchive::new(Cursor::new(&bytes[..])).map_err(damaged)?;
    let member = only_pattern(&archive)?;
    enclosed.has_other_files = files(&archive).count() > 1;
    for (index, name) in Vec::from_iter(files(&archive).map(|(index, name)| (index, name.into_owned()))) {
        if let Some(rule) = name.rsplit(['/', '\\']).next().and_then(|name| name.strip_suffix(".rule")) {
            let source = archive.by_index(index).map_err(damaged)?;
            let size = source.size();
            enclosed.rules.push(RuleFile::read(rule, &name, source.take(size), budget)?);
        }
    }
    gunzip(Guarded { source: archive.by_index(member).map_err(damaged)?, packed, unpacked: 0 }, packed, read)
}

/// The first bytes of a source, and the whole of it.
fn with_magic(mut source: impl Read) -> Result<(Vec<u8>, impl Read)> {
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic).map_err(read_error)?;
    Ok((magic.clone(), Cursor::new(magic).chain(source)))
}

/// Tells damaged data from a failure to read it.
pub(super) fn read_error(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof => {
            Error::invalid(format!("the data cannot be unpacked: {error}"))
        }
        _ => error.downcast().unwrap_or_else(Error::from),
    }
}

fn gunzip<T>(source: impl Read, packed: &Cell<u64>, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
    let (magic, mut source) = with_magic(source)?;
    if !magic.starts_with(&[0x1f, 0x8b]) {
        return read(&mut source);
    }
    read(&mut Guarded { source: Members(Some(GzDecoder::new(BufReader::new(source)))), packed, unpacked: 0 })
}

fn read_whole(mut source: impl Read, budget: &Budget) -> Result<Buffer<u8>> {
    let mut bytes = Buffer::new(budget);
    while source.by_ref().take(ZIP_PIECE as u64).read_to_end(bytes.room_for(ZIP_PIECE)?)? > 0 {}
    Ok(bytes)
}

/// The members that are neither directories nor a system's notes, with their indices.
fn files<'a>(archive: &'a ZipArchive<Cursor<&[u8]>>) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
    let is_file = |name: &str| {
        !name.ends_with('/') && !name.split(['/', '\\']).any(|part| part == "__MACOSX" || part.starts_with("._"))
    };
    let names = archive.file_names().enumerate().filter_map(|(index, name)| Some((index, name.ok()?)));
    names.filter(move |(_, name)| is_file(name))
}

/// The member that is a pattern. Golly's archives have scripts, rules and help beside theirs.
fn only_pattern(archive: &ZipArchive<Cursor<&[u8]>>) -> Result<usize> {
    let files: Vec<_> = files(archive).collect();
    let patterns: Vec<_> = files.iter().filter(|(_, name)| Format::of_path(&**name).is_some()).cloned().collect();
    let is_other = |name: &str| [".lua", ".py", ".pl", ".rule", ".html"].iter().any(|end| name.ends_with(end));
    let (listed, what) = match (&patterns[..], &files[..]) {
        ([(only, _)], _) => return Ok(*only),
        ([], [(only, name)]) if !is_other(name) => return Ok(*only),
        ([], []) => return Err(Error::invalid("the zip file is empty")),
        ([], _) => (&files, "has no pattern, only".into()),
        _ => (&patterns, format!("has {} patterns; unpack one of", patterns.len())),
    };
    let short = |name: &str| quoted(name.rsplit('/').next().filter(|_| name.len() > 40).unwrap_or(name));
    let names: Vec<_> = listed.iter().take(MOST_NAMES_LISTED).map(|(_, name)| short(name)).collect();
    let more = if listed.len() > names.len() { ", ..." } else { "" };
    Err(Error::invalid(format!("the zip file {what} {}{more}", names.join(", "))))
}

struct Counted<'a, R> {
    source: R,
    count: &'a Cell<u64>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).inspect(|&count| self.count.set(self.count.get() + count as u64))
    }
}

struct Guarded<'a, R> {
    source: R,
    packed: &'a Cell<u64>,
    unpacked: u64,
}

impl<R: Read> Read for Guarded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.unpacked += count as u64;
        if self.unpacked > ALWAYS_ALLOWED.max(self.packed.get().saturating_mul(GREATEST_RATIO)) {
            let cause = "it grows over 100 times, to over 128 MiB; if that is meant, unzip or gunzip it first";
            return Err(io::Error::new(ErrorKind::InvalidData, cause));
        }
        Ok(count)
    }
}

/// Gzip streams one after another. Tapes and archives pad them with zeros.
struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Members<R> {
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
