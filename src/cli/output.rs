//! Where results go, and in which format.

use super::failure::{bad_input, say};
use super::values::{contest_steps, one_of, rect, size};
use anyhow::{Context, Result};
use lifeleap::{BigUint, Canvas, Error, Format, Pattern, Rect, Rule, Size, Topology, write_atomically};
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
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
/// Text in a file with one of these extensions would surprise anyone.
const OTHER_PICTURES: [&str; 7] = ["jpg", "jpeg", "svg", "bmp", "webp", "tiff", "pdf"];
const DEFAULT_FRAME_RATE: f64 = 10.0;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Output options")]
pub struct Output {
    /// Write to this file, and not to standard output; {} stands for the generation, and .gz compresses
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    path: Option<PathBuf>,
    /// The format to write [default: by OUT's extension, else the input's]
    #[arg(long, value_parser = one_of(&KINDS))]
    format: Option<Kind>,
    /// The n and m of a contest input [default: 1,1]
    #[arg(long, value_name = "N,M", value_parser = contest_steps)]
    contest_steps: Option<[u64; 2]>,
    /// A picture's size in pixels [default: to suit the pattern, up to 1024 on a side]
    #[arg(long = "size", value_name = "WxH", value_parser = size)]
    pixels: Option<Size>,
    /// The cells that a picture shows [default: the whole grid, or all the live cells of all frames]
    #[arg(long, value_name = "X,Y,W,H", value_parser = rect, allow_hyphen_values = true)]
    pub viewport: Option<Rect>,
    /// A GIF's frames a second [default: 10]
    #[arg(long, value_name = "RATE")]
    fps: Option<f64>,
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

    fn has_extension(&self, wanted: &str) -> bool {
        let name = self.path.as_ref().map(|path| path.to_string_lossy().to_lowercase()).unwrap_or_default();
        name.trim_end_matches(".gz").ends_with(&format!(".{wanted}"))
    }

    /// The format asked for by name or by extension.
    pub fn requested(&self) -> Option<Kind> {
        let picture = PICTURES.into_iter().find(|(name, _)| self.has_extension(name));
        self.format
            .or(picture.map(|(_, kind)| kind))
            .or_else(|| self.path.as_ref().and_then(Format::of_path).map(Kind::Text))
    }

    pub fn kind(&self, pattern: &Pattern) -> Kind {
        let is_world = !pattern.species().is_empty()
            && pattern.format().is_none_or(|own| own == Format::World || pattern.rule().is_some());
        let own = if is_world { Some(Format::World) } else { pattern.format().filter(|&own| own != Format::World) };
        // One that --rule has outgrown gives way to RLE.
        let own =
            own.filter(|&own| own == Format::Contest && pattern.rule().is_some() || pattern.check_format(own).is_ok());
        self.requested().unwrap_or(Kind::Text(own.unwrap_or(Format::Rle)))
    }

    /// Refuses now what would otherwise be refused after a long run.
    pub fn check(&self, pattern: &Pattern) -> Result<()> {
        let path = self.path(pattern.generation());
        let kind = self.kind(pattern);
        match kind {
            _ if self.format.is_none() && OTHER_PICTURES.into_iter().any(|extension| self.has_extension(extension)) => {
                return Err(bad_input("pictures can be written as .png or .gif"));
            }
            _ if self.format.is_none() && self.has_extension("mcl") => {
                return Err(bad_input("MCell's format is only read; write .rle or .mc"));
            }
            _ if self.contest_steps.is_some() && kind != Kind::Text(Format::Contest) => {
                return Err(bad_input("--contest-steps is only for --format contest"));
            }
            Kind::Text(_) if self.pixels.is_some() || self.viewport.is_some() || self.fps.is_some() => {
                return Err(bad_input("--size, --viewport and --fps are only for pictures"));
            }
            Kind::Png | Kind::Gif if path.is_none() && io::stdout().is_terminal() => {
                return Err(bad_input("a picture cannot be written to a terminal; name a file with -o"));
            }
            Kind::Png | Kind::Gif => {
                // Any pattern will do, and a copy of a large pattern takes long.
                let like = Pattern::new(Rule::life(), Topology::Plane, pattern.settings())?.try_snapshot()?;
                self.canvas(pattern, None)?.animation(&like, self.frame_rate(), io::sink())?;
            }
            Kind::Text(format) => pattern.check_format(format)?,
        }
        path.map_or(Ok(()), |path| check_writable(&path))
    }

    pub fn frame_rate(&self) -> f64 {
        self.fps.unwrap_or(DEFAULT_FRAME_RATE)
    }

    /// `reach` holds the live cells of all frames, if there are several.
    pub fn canvas(&self, pattern: &Pattern, reach: Option<Rect>) -> lifeleap::Result<Canvas> {
        let area =
            self.viewport.clone().or(pattern.topology().size().map(Size::rect)).or(reach).or_else(|| pattern.bounds());
        let area = area.unwrap_or_else(|| Rect::new(0, 0, 1u32, 1u32));
        match self.pixels {
            Some(size) => Canvas::sized(&area, size.width() as usize, size.height() as usize),
            None => Canvas::fitting(&area),
        }
    }

    /// Writes one frame.
    pub fn write(&self, pattern: &Pattern, reach: Option<Rect>) -> Result<()> {
        self.deliver(pattern.generation(), |out| self.write_to(pattern, reach, out))
    }

    fn write_to(&self, pattern: &Pattern, reach: Option<Rect>, out: &mut dyn Write) -> Result<()> {
        match self.kind(pattern) {
            Kind::Text(format) => self.write_text(pattern, format, out)?,
            Kind::Png => self.canvas(pattern, reach)?.write_png(&pattern.try_snapshot()?, out)?,
            Kind::Gif => {
                let snapshot = pattern.try_snapshot()?;
                let mut animation = self.canvas(pattern, reach)?.animation(&snapshot, self.frame_rate(), out)?;
                animation.add(&snapshot)?;
                animation.finish()?;
            }
        }
        Ok(())
    }

    fn write_text(&self, pattern: &Pattern, format: Format, out: &mut dyn Write) -> lifeleap::Result<()> {
        match (format, self.contest_steps) {
            (Format::Contest, Some([n, m])) => pattern.write_contest_job(out, n, m),
            _ => pattern.write(out, format),
        }
    }

    /// Lets `fill` write to the file for a generation, or to standard output.
    pub fn deliver(&self, generation: &BigUint, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match self.path(generation) {
            Some(path) => writing(&path.to_string_lossy(), write_atomically(&path, fill)),
            None => print(fill),
        }
    }

    /// Warns of what another program might get wrong in a frame that has been written, unless that has been `said`.
    pub fn warn(&self, pattern: &Pattern, said: &mut Vec<&'static str>) {
        if let Kind::Text(format) = self.kind(pattern)
            && let Some(caveat) = pattern.caveat(format).filter(|caveat| !said.contains(caveat))
        {
            say(&format!("warning: {caveat}"));
            said.push(caveat);
        }
    }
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
        Err(Error::Io(error)) => Err(error).with_context(|| format!("cannot write {}", path.display())),
        _ => Ok(()),
    }
}
