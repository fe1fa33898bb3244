//! Where results go, and in which format.

use super::failure::{bad_input, say};
use super::look::Look;
use super::values::{contest_steps, one_of};
use anyhow::Result;
use lifeleap::{BigUint, Canvas, Error, Format, Pattern, Rect, Rule, Topology, WriteOptions, write_atomically};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text(Format),
    Png,
    Gif,
}

const PICTURES: [(&str, Kind); 2] = [("png", Kind::Png), ("gif", Kind::Gif)];
static KINDS: LazyLock<Vec<(&str, Kind)>> =
    LazyLock::new(|| Format::NAMES.iter().map(|&(name, format)| (name, Kind::Text(format))).chain(PICTURES).collect());
pub const KNOWN_EXTENSIONS: &str = ".rle, .mc, .cells, .lif, .life, .in, .toml, .png or .gif";
/// These say nothing of a format, so a file that has one gets the input's.
const NEUTRAL_EXTENSIONS: [&str; 2] = ["txt", "out"];
/// Text in a file with one of these extensions would surprise anyone.
const OTHER_PICTURES: [&str; 7] = ["jpg", "jpeg", "svg", "bmp", "webp", "tiff", "pdf"];

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Output options")]
pub struct Output {
    /// Write to this file, and not to standard output; {} stands for the generation, and .gz compresses
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    path: Option<PathBuf>,
    /// The format to write [default: by OUT's extension, else the input's]
    #[arg(long, value_parser = one_of(&KINDS))]
    format: Option<Kind>,
    /// The n and m of a contest input [default: the input's, else 1,1]
    #[arg(long, value_name = "N,M", value_parser = contest_steps)]
    contest_steps: Option<[u64; 2]>,
    #[command(flatten)]
    pub look: Look,
}

impl Output {
    pub fn to_file(path: &Path) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }

    /// `None` is standard output.
    pub fn path(&self, generation: &BigUint) -> Option<PathBuf> {
        let path = self.name()?;
        Some(path.to_str().map_or_else(|| path.into(), |name| name.replace("{}", &generation.to_string()).into()))
    }

    /// As it was given.
    pub fn name(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub fn is_numbered(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.to_string_lossy().contains("{}"))
    }

    fn extension(&self) -> Option<String> {
        self.name().and_then(extension_of)
    }

    /// Fails if the name has an extension that says nothing we know, and might be a slip for one that does.
    fn check_extension(&self, input: Option<&Path>) -> Result<()> {
        let Some(extension) = self.extension().filter(|_| self.requested().is_none()) else { return Ok(()) };
        if NEUTRAL_EXTENSIONS.contains(&&*extension) || input.and_then(extension_of).is_some_and(|own| own == extension)
        {
            return Ok(());
        }
        Err(bad_input(if OTHER_PICTURES.contains(&&*extension) {
            "pictures can be written as .png or .gif".into()
        } else {
            format!("no format has the extension .{extension}; give --format, or use {KNOWN_EXTENSIONS}")
        }))
    }

    /// The format asked for by name or by extension.
    pub fn requested(&self) -> Option<Kind> {
        let picture = PICTURES.into_iter().find(|(name, _)| self.extension().as_deref() == Some(name));
        self.format
            .or(picture.map(|(_, kind)| kind))
            .or_else(|| self.path.as_ref().and_then(Format::of_path).map(Kind::Text))
    }

    pub fn kind(&self, pattern: &Pattern) -> Kind {
        let is_world = !pattern.automaton().species().is_empty()
            && pattern
                .metadata()
                .format()
                .is_none_or(|own| own == Format::World || pattern.automaton().rule().is_some());
        let own = if is_world {
            Some(Format::World)
        } else {
            pattern.metadata().format().filter(|&own| own != Format::World)
        };
        // One that --rule has outgrown gives way to RLE.
        let own = own.filter(|&own| {
            own == Format::Contest && pattern.automaton().rule().is_some() || pattern.check_format(own).is_ok()
        });
        self.requested().unwrap_or(Kind::Text(own.unwrap_or(Format::Rle)))
    }

    /// Refuses now what would otherwise be refused after a long run.
    pub fn check(&self, pattern: &Pattern, input: Option<&Path>) -> Result<()> {
        self.check_extension(input)?;
        let (path, kind) = (self.path(pattern.generation()), self.kind(pattern));
        match kind {
            _ if self.contest_steps.is_some() && kind != Kind::Text(Format::Contest) => {
                return Err(bad_input("--contest-steps is only for --format contest"));
            }
            Kind::Text(_) if self.look.is_any() => {
                return Err(bad_input(
                    "--size, --viewport, --fps and the like are only for pictures; write .png or .gif",
                ));
            }
            Kind::Png | Kind::Gif if path.is_none() && io::stdout().is_terminal() => {
                return Err(bad_input("a picture cannot be written to a terminal; name a file with -o"));
            }
            Kind::Png | Kind::Gif => {
                // Any pattern will do, and a copy of a large pattern takes long.
                let like = Pattern::new(Rule::life(), Topology::Plane, pattern.settings())?;
                let canvas = self.look.canvas(&self.look.area(&like, None)?, None)?;
                canvas.animation(&like.snapshot()?, self.look.frame_rate(), io::sink())?;
                self.look.check(pattern)?;
            }
            Kind::Text(format) => pattern.check_format(format)?,
        }
        path.map_or(Ok(()), |path| check_writable(&path))
    }

    /// The canvas for a lone frame, if it is to be a picture. `reach` is the area to show, if not that of the live cells.
    fn canvas(&self, pattern: &Pattern, reach: Option<Rect>) -> lifeleap::Result<Option<Canvas>> {
        let is_picture = !matches!(self.kind(pattern), Kind::Text(_));
        is_picture.then(|| self.look.canvas(&self.look.area(pattern, reach)?, None)).transpose()
    }

    /// The canvas that all frames share, or else one of the frame's own.
    pub fn canvas_for<'a>(&self, frame: &Pattern, shared: Option<&'a Canvas>) -> Result<Option<Cow<'a, Canvas>>> {
        Ok(match shared {
            Some(canvas) => Some(Cow::Borrowed(canvas)),
            None => self.canvas(frame, None)?.map(Cow::Owned),
        })
    }

    /// Writes one frame. A picture with no canvas gets one of its own.
    pub fn write(&self, pattern: &Pattern, canvas: Option<&Canvas>) -> Result<()> {
        let (kind, canvas) = (self.kind(pattern), self.canvas_for(pattern, canvas)?);
        self.deliver(pattern.generation(), |out| {
            let canvas = || canvas.as_deref().expect("a picture has one");
            match kind {
                Kind::Text(format) => self.write_text(pattern, format, out)?,
                Kind::Png => canvas().write_png(&pattern.snapshot()?, out)?,
                Kind::Gif => {
                    let snapshot = pattern.snapshot()?;
                    let mut animation = canvas().animation(&snapshot, self.look.frame_rate(), out)?;
                    animation.add(&snapshot)?;
                    animation.finish()?;
                }
            }
            Ok(())
        })
    }

    fn write_text(&self, pattern: &Pattern, format: Format, out: &mut dyn Write) -> lifeleap::Result<()> {
        let mut options = WriteOptions::from(format);
        options.contest_steps = self.contest_steps;
        pattern.write(out, options)
    }

    /// Lets `fill` write to the file for a generation, or to standard output.
    pub fn deliver(&self, generation: &BigUint, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match self.path(generation) {
            Some(path) => writing(&path.to_string_lossy(), write_atomically(&path, fill)),
            None => print(fill),
        }
    }

    /// Warns of what another program might get wrong in a frame that has been written, or of what a picture lacks, unless
    /// that has been `said`.
    pub fn warn(&self, pattern: &Pattern, canvas: Option<&Canvas>, said: &mut Vec<&'static str>) {
        let caveat = match self.kind(pattern) {
            Kind::Text(format) => pattern.caveat(format),
            _ => canvas.and_then(|canvas| self.look.caveat(canvas)),
        };
        if let Some(caveat) = caveat.filter(|caveat| !said.contains(caveat)) {
            say(&format!("warning: {caveat}"));
            said.push(caveat);
        }
    }

    /// Writes the only frame, and warns of it.
    pub fn write_alone(&self, pattern: &Pattern, reach: Option<Rect>, quiet: bool) -> Result<()> {
        let canvas = self.canvas(pattern, reach)?;
        self.write(pattern, canvas.as_ref())?;
        if !quiet {
            self.warn(pattern, canvas.as_ref(), &mut Vec::new());
        }
        Ok(())
    }
}

/// In lower case, and before any `.gz`.
fn extension_of(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let extension = Path::new(name.strip_suffix(".gz").unwrap_or(&name)).extension()?.to_string_lossy();
    (!extension.is_empty() && extension != "{}").then(|| extension.into())
}

/// Standard output, without the line buffering that `io::stdout` adds.
pub fn raw_stdout() -> io::Result<File> {
    as_file(io::stdout())
}

#[cfg(unix)]
pub fn as_file(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
pub fn as_file(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

/// Lets `fill` write to standard output.
pub fn print(fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, raw_stdout()?);
    writing("the output", fill(&mut out).and_then(|()| Ok(out.flush()?)))
}

/// Says what could not be written, if that is what went wrong.
pub fn writing(what: &str, outcome: Result<(), impl Into<anyhow::Error>>) -> Result<()> {
    outcome.map_err(Into::into).map_err(|error| match super::failure::io_cause(&error) {
        Some(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            bad_input(format!("{what} is not overwritten: {cause}"))
        }
        Some(_) => error.context(format!("cannot write {what}")),
        None => error,
    })
}

/// Waits, as a shell would, until a named pipe has a reader. Later, signals are caught, and could not end that wait.
pub fn hold_open(path: &Path) -> Option<File> {
    path.metadata().is_ok_and(|old| !old.is_file()).then(|| File::options().write(true).open(path).ok())?
}

/// Fails if a file could not be made there, and leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|old| !old.is_file() && !old.is_dir()) {
        // Opening and closing a pipe would end its reader.
        return Ok(());
    }
    match write_atomically(path, |_| Err(Error::Interrupted)) {
        Err(error @ Error::Io(_)) => writing(&path.to_string_lossy(), Err(error)),
        _ => Ok(()),
    }
}
