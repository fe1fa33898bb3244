//! Reading patterns from text and files, and writing them. `format` does the work.

use super::{Metadata, Pattern};
use crate::base::error::{Error, Result};
use crate::base::file::{protect, write_atomically};
use crate::format::{self, Format, PatternToWrite, ReadOptions, Source};
use crate::model::settings::Settings;
use crate::planner::{READER_BYTES_PER_NODE, Simulation, or_panic};
use std::fmt;
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// The memory that is freed for each live node before a macrocell file is written. With less, the writer forgets some
/// nodes that it has written, and so writes them twice.
const MACROCELL_BYTES_PER_NODE: u64 = 256;

/// How a pattern is written. A bare [`Format`] converts to this, with everything else at its default.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The format to write.
    pub format: Format,
    /// Whether RLE and macrocell carry the text of the pattern's `.rule` file, so that they open where that file is
    /// missing. They then also carry a lone species, which would otherwise be written as a plain rule.
    pub carries_rule: bool,
    /// The n and the m of a contest input, which asks for n steps with a frame every m. The default is those of the
    /// input that the pattern was read from, or else 1 for both.
    pub contest_steps: Option<[u64; 2]>,
}

impl From<Format> for WriteOptions {
    fn from(format: Format) -> Self {
        Self { format, carries_rule: false, contest_steps: None }
    }
}

impl WriteOptions {
    /// Returns the options for a contest input that asks for `n` steps, with a frame every `m`.
    pub fn contest_job(n: u64, m: u64) -> Self {
        Self { contest_steps: Some([n, m]), ..Format::Contest.into() }
    }
}

/// Reads the text as [`Pattern::read`] does, with the default settings.
impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes(), &Settings::default())
    }
}

/// Writes the pattern as RLE, or as macrocell if RLE cannot hold it. Either parses as an equal pattern, with one
/// exception. Under a B0 rule, a contest input and a world on a torus show their cells as they really are, whereas
/// these formats hold the cells that differ from the background. Write such a pattern in its own format instead.
///
/// # Panics
/// If memory runs out, or cells have flown too far beyond 2^4096 for any file. [`Pattern::write`] returns an error
/// instead.
impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let text_in = |format| {
            let mut text = Vec::new();
            self.write(&mut text, WriteOptions { carries_rule: true, ..WriteOptions::from(format) }).map(|()| text)
        };
        let text = or_panic(text_in(Format::Rle).or_else(|_| text_in(Format::Macrocell)));
        formatter.write_str(&String::from_utf8_lossy(&text))
    }
}

impl ReadOptions {
    /// Returns the default options, with some [`rule_directories`](Self::rule_directories).
    ///
    /// # Errors
    /// If one of them is not a directory, which is more likely a slip than a wish to search nothing.
    pub fn searching(rule_directories: &[PathBuf]) -> Result<Self> {
        match rule_directories.iter().find(|directory| !directory.is_dir()) {
            Some(missing) => Err(Error::invalid(format!("{}: there is no such directory", missing.display()))),
            None => Ok(Self { rule_directories: rule_directories.to_vec(), ..Self::default() }),
        }
    }

    /// Reads a pattern as [`Pattern::read`] does, but with these options.
    ///
    /// # Errors
    /// As for [`Pattern::read`].
    pub fn read(&self, mut source: impl Read, settings: &Settings) -> Result<Pattern> {
        let (format, loaded) = format::read(Source::Stream(&mut source), settings, self)?;
        Pattern::of_loaded(format, loaded, settings)
    }

    /// Reads a pattern from an open file. If the file holds more than the pattern, such as a second one,
    /// [`write_atomically`] and [`Pattern::save`] will refuse to overwrite it.
    ///
    /// # Errors
    /// As for [`Pattern::read`].
    pub fn read_file(&self, file: &File, settings: &Settings) -> Result<Pattern> {
        let (format, loaded) = format::read(Source::File(file), settings, self)?;
        if let Some(unread) = loaded.unread {
            protect(&file.metadata()?, unread);
        }
        Pattern::of_loaded(format, loaded, settings)
    }

    /// Opens a file and [reads](Self::read_file) it. A `.rule` file is looked for in the same directory first.
    ///
    /// # Errors
    /// As for [`Pattern::load`].
    pub fn load(&self, path: impl AsRef<Path>, settings: &Settings) -> Result<Pattern> {
        self.beside(&path).read_file(&File::open(&path)?, settings)
    }
}

/// # Reading and writing
impl Pattern {
    /// Reads a pattern in any [`Format`], which may be gzipped or zipped. The format is told from the content.
    /// [`ReadOptions`] can name it instead, and say where `.rule` files are.
    ///
    /// # Errors
    /// If the input is malformed, has a rule that cannot be found, or needs more memory than is allowed.
    pub fn read(source: impl Read, settings: &Settings) -> Result<Self> {
        ReadOptions::default().read(source, settings)
    }

    /// Opens a file and reads it.
    ///
    /// # Errors
    /// As for [`Self::read`], or if the file cannot be read.
    pub fn load(path: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        ReadOptions::default().load(path, settings)
    }

    fn of_loaded(format: Format, loaded: format::LoadedPattern, settings: &Settings) -> Result<Self> {
        let format::LoadedPattern {
            store,
            layers,
            system,
            generation,
            metadata,
            declared_box,
            contest_steps,
            warnings,
            ..
        } = loaded;
        let storage = Simulation::of_shown(store, &layers, system, generation, settings)?.into();
        let metadata = Metadata { file: metadata.into(), format: Some(format), contest_steps, warnings };
        Ok(Self { storage, metadata, declared_box })
    }

    /// Writes the pattern to `out`. `options` is a [`Format`], or [`WriteOptions`].
    ///
    /// # Errors
    /// If the format cannot hold the pattern, which is found before anything is written, or if writing fails.
    pub fn write(&self, mut out: impl Write, options: impl Into<WriteOptions>) -> Result<()> {
        let options = options.into();
        let live = if options.format == Format::Apgcode { self.without_marks()? } else { None };
        live.as_ref().unwrap_or(self).write_all_states(&mut out, options)
    }

    fn write_all_states(&self, out: &mut dyn Write, options: WriteOptions) -> Result<()> {
        let WriteOptions { format, carries_rule, contest_steps } = options;
        let contest_steps = contest_steps.or(self.metadata.contest_steps).unwrap_or([1, 1]);
        let (system, generation, metadata) = (self.storage.system(), self.generation(), &*self.metadata.file);
        // A writer cannot start again after a garbage collection, as other operations do. So room is made first.
        let bytes_per_node = if format == Format::Macrocell { MACROCELL_BYTES_PER_NODE } else { READER_BYTES_PER_NODE };
        self.storage.work(|simulation| simulation.make_room_to_read(bytes_per_node));
        let mut buffer = BufWriter::new(out);
        self.storage.read(|simulation| {
            let budget = simulation.budget();
            simulation.read_stored(|store, layers| {
                let saved =
                    PatternToWrite { store, layers, system, generation, metadata, carries_rule, contest_steps, budget };
                format::write(&mut buffer, format, &saved)
            })
        })?;
        buffer.into_inner().map_err(|error| error.into_error())?;
        Ok(())
    }

    /// Writes a file [atomically](write_atomically), in the format that its extension names.
    ///
    /// # Errors
    /// As for [`Self::write`], or if the extension names no format.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let unknown = || Error::invalid(format!("the name should end in one of {}", Format::list_of_extensions()));
        let format = Format::of_path(&path).ok_or_else(unknown)?;
        write_atomically(path, |out| self.write(out, format))
    }

    /// Checks that `format` can hold the pattern's rule, grid and species. Call this before a long run, so as not to
    /// find out after it.
    ///
    /// # Errors
    /// If the format cannot hold them.
    pub fn check_format(&self, format: Format) -> Result<()> {
        format::check(format, self.storage.system())
    }

    /// Returns a warning for the user, if `format` would lose something of this pattern or another program might
    /// misread it.
    pub fn caveat(&self, format: Format) -> Option<&'static str> {
        format::caveat(format, self.storage.system(), self.generation(), || self.bounds())
    }
}
