//! Patterns to and from files.

use super::Pattern;
use crate::base::error::{Error, Result};
use crate::base::file::{protect, write_atomically};
use crate::format::{self, About, Format, ReadOptions, Saved, Source, Title};
use crate::model::settings::Settings;
use crate::planner::{READER_BYTES_PER_NODE, Simulation};
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

/// With this much room for each live node, a macrocell file has few lines twice.
const MACROCELL_BYTES_PER_NODE: u64 = 256;

/// As [`Pattern::read`] does, with the default settings.
impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes(), &Settings::default())
    }
}

impl Pattern {
    /// Reads any [`Format`], gzipped, zipped or neither, telling which from the content.
    ///
    /// # Errors
    /// If the input is malformed, has a rule that cannot be found, or needs more memory than is allowed.
    pub fn read(source: impl Read, settings: &Settings) -> Result<Self> {
        Self::read_with(source, settings, &ReadOptions::default())
    }

    /// The same, with a say in its format and in how its rule is found.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn read_with(mut source: impl Read, settings: &Settings, options: &ReadOptions) -> Result<Self> {
        let (format, loaded) = format::read(Source::Stream(&mut source), settings, options)?;
        Self::of_loaded(format, loaded, settings)
    }

    /// The same for an open file. If that has more than one pattern, or anything else that would be lost,
    /// [`write_atomically`] and [`Self::save`] will not overwrite it.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn read_file(file: &File, settings: &Settings, options: &ReadOptions) -> Result<Self> {
        let (format, loaded) = format::read(Source::File(file), settings, options)?;
        if let Some(unread) = loaded.unread {
            protect(&file.metadata()?, unread);
        }
        Self::of_loaded(format, loaded, settings)
    }

    fn of_loaded(format: Format, loaded: format::Loaded, settings: &Settings) -> Result<Self> {
        let format::Loaded { store, layers, system, generation, about, frame, contest_steps, warnings, .. } = loaded;
        let home = Simulation::of_shown(store, &layers, system, generation, settings)?.into();
        Ok(Self { home, about: about.into(), frame, format: Some(format), contest_steps, warnings })
    }

    /// Opens a file, and [reads](Self::read_file) it.
    ///
    /// # Errors
    /// As for [`Self::read`], or if the file cannot be read.
    pub fn load(path: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        Self::load_with(path, settings, &ReadOptions::default())
    }

    /// The same, with a say in how its rule is found. The file's own directory is searched first.
    ///
    /// # Errors
    /// As for [`Self::load`].
    pub fn load_with(path: impl AsRef<Path>, settings: &Settings, options: &ReadOptions) -> Result<Self> {
        Self::read_file(&File::open(&path)?, settings, &options.beside(path))
    }

    /// Writes the pattern.
    ///
    /// # Errors
    /// If the format cannot hold it, which is found before anything is written, or if writing fails.
    pub fn write(&self, out: impl Write, format: Format) -> Result<()> {
        let live = if format == Format::Apgcode { self.without_marks()? } else { None };
        live.as_ref().unwrap_or(self).write_with(out, format, |saved| saved)
    }

    /// The same, but RLE and macrocell then carry the text of any `.rule` file, so that they open where that is missing,
    /// and a species that is no more than a rule.
    ///
    /// # Errors
    /// As for [`Self::write`].
    pub fn write_with_rule(&self, out: impl Write, format: Format) -> Result<()> {
        self.write_with(out, format, |saved| Saved { carries_rule: true, ..saved })
    }

    /// Writes a contest input that asks for `n` steps with a frame every `m`. [`Format::Contest`] has those of the
    /// input that the pattern was read from, or else 1 for both.
    ///
    /// # Errors
    /// As for [`Self::write`].
    pub fn write_contest_job(&self, out: impl Write, n: u64, m: u64) -> Result<()> {
        self.write_with(out, Format::Contest, |saved| Saved { contest_steps: [n, m], ..saved })
    }

    /// Writes a file [atomically](write_atomically), in the format that its extension names.
    ///
    /// # Errors
    /// As for [`Self::write`], or if the extension names no format.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let unknown = || Error::invalid("the name should end in .rle, .mc, .cells, .lif, .life, .in or .toml");
        let format = Format::of_path(&path).ok_or_else(unknown)?;
        write_atomically(path, |out| self.write(out, format))
    }

    /// Fails if a format could not hold the pattern, whatever its cells: so a long run need not be made to find out.
    ///
    /// # Errors
    /// If its rule, its grid or its species do not suit the format.
    pub fn check_format(&self, format: Format) -> Result<()> {
        format::check(format, self.home.system())
    }

    fn write_with(&self, out: impl Write, format: Format, amend: impl FnOnce(Saved) -> Saved) -> Result<()> {
        let (system, generation, about) = (self.home.system(), self.generation(), &*self.about);
        let (mut buffer, contest_steps) = (BufWriter::new(out), self.contest_steps.unwrap_or([1, 1]));
        // A writer that has begun cannot start again, so its room is made first.
        let bytes_per_node = if format == Format::Macrocell { MACROCELL_BYTES_PER_NODE } else { READER_BYTES_PER_NODE };
        self.home.work(|simulation| simulation.make_room_to_read(bytes_per_node));
        self.home.read(|simulation| {
            let budget = simulation.budget();
            simulation.read_stored(|store, layers| {
                let saved =
                    Saved { store, layers, system, generation, about, carries_rule: false, contest_steps, budget };
                format::write(&mut buffer, format, &amend(saved))
            })
        })?;
        buffer.into_inner().map_err(|error| error.into_error())?;
        Ok(())
    }

    /// The format that it was read from.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// What was left out in reading it, in words for the user.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What a reader might get wrong about this pattern in a format, in words for the user.
    pub fn caveat(&self, format: Format) -> Option<&'static str> {
        format::caveat(format, self.home.system(), self.generation(), || self.bounds())
    }

    /// Its name. Here and in the author and the comments, bytes that are not UTF-8 show as U+FFFD. They are written
    /// back as they were.
    pub fn name(&self) -> Option<&str> {
        self.about.name.as_ref().map(|name| &*name.text)
    }

    /// Who found it.
    pub fn author(&self) -> Option<&str> {
        self.about.author.as_ref().map(|author| &*author.text)
    }

    /// Its comments, a line each.
    pub fn comments(&self) -> &[String] {
        self.about.comments.as_slice()
    }

    /// Names it. Control characters are replaced, here and in comments.
    pub fn set_name(&mut self, name: &str) {
        Arc::make_mut(&mut self.about).name = Some(Title::new(name.trim().as_bytes()));
    }

    /// Adds lines to its comments.
    pub fn add_comment(&mut self, text: &str) {
        text.lines().for_each(|line| Arc::make_mut(&mut self.about).comments.push(&About::tidy(line.as_bytes())));
    }
}
