//! The options that say where frames go and in which format, and the code that writes one frame.
//!
//! The format is the one that `--format` names, or else the one of the file's extension, or else the input's. A file is
//! replaced atomically, so a failed write leaves the old one whole.

use super::picture::PictureOptions;
use super::values::contest_steps;
use crate::cli::support::failure::{bad_input, say};
use crate::cli::support::streams::{check_writable, explain_write_error, is_standard_stream, print};
use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifeleap::{BigUint, Canvas, Format, Pattern, Rect, Rule, Topology, WriteOptions, write_atomically};
use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// One of the library's formats for patterns, or a kind of picture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Text(Format),
    Png,
    Gif,
}

impl OutputFormat {
    pub fn is_picture(self) -> bool {
        !matches!(self, Self::Text(_))
    }

    /// Returns whether a run can be resumed from a file in this format, which needs the cells and the generation.
    pub fn can_resume(self) -> bool {
        matches!(self, Self::Text(format) if ![Format::Contest, Format::Apgcode].contains(&format))
    }
}

const PICTURES: [(&str, OutputFormat); 2] = [("png", OutputFormat::Png), ("gif", OutputFormat::Gif)];
/// Extensions that say nothing about a format. A file that has one is written in the input's format.
const NEUTRAL_EXTENSIONS: [&str; 2] = ["txt", "out"];
/// The extensions of picture formats that cannot be written. They get a message of their own.
const OTHER_PICTURES: [&str; 7] = ["jpg", "jpeg", "svg", "bmp", "webp", "tiff", "pdf"];

/// Where a command writes patterns or pictures, and in which format.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Output options")]
pub struct OutputOptions {
    /// Write to this file, and not to standard output; {} stands for the generation, and .gz compresses
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    path: Option<PathBuf>,
    /// The format to write [default: by OUT's extension, else the input's]
    #[arg(long, value_parser = output_format())]
    format: Option<OutputFormat>,
    /// The n and m of a contest input [default: the input's, else 1,1]
    #[arg(long, value_name = "N,M", value_parser = contest_steps)]
    contest_steps: Option<[u64; 2]>,
    #[command(flatten)]
    pub picture: PictureOptions,
}

impl OutputOptions {
    /// Returns the options that `-o path` alone would give.
    pub fn to_file(path: &Path) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }

    /// Returns the file for the frame at `generation`, or `None` for standard output.
    pub fn path(&self, generation: &BigUint) -> Option<PathBuf> {
        let path = self.name()?;
        Some(path.to_str().map_or_else(|| path.into(), |name| name.replace("{}", &generation.to_string()).into()))
    }

    /// Returns the file's name as it was given, with any `{}` still in it, or `None` for standard output.
    pub fn name(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| !is_standard_stream(path))
    }

    /// Returns whether the name has `{}` in it, so that each frame gets a file of its own.
    pub fn is_numbered(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.to_string_lossy().contains("{}"))
    }

    fn extension(&self) -> Option<String> {
        self.name().and_then(extension_of)
    }

    /// Fails if the name has an unknown extension, which may be a slip. The extension of the `input` is always allowed.
    fn check_extension(&self, input: Option<&Path>) -> Result<()> {
        let Some(extension) = self.extension().filter(|_| self.requested_format().is_none()) else { return Ok(()) };
        if NEUTRAL_EXTENSIONS.contains(&&*extension) || input.and_then(extension_of).is_some_and(|own| own == extension)
        {
            return Ok(());
        }
        Err(bad_input(if OTHER_PICTURES.contains(&&*extension) {
            "pictures can be written as .png or .gif".into()
        } else {
            format!("no format has the extension .{extension}; give --format, or use {}", known_extensions())
        }))
    }

    /// Returns the format that was asked for, by `--format` or by the file's extension.
    pub fn requested_format(&self) -> Option<OutputFormat> {
        let picture = PICTURES.into_iter().find(|(name, _)| self.extension().as_deref() == Some(name));
        self.format
            .or(picture.map(|(_, output_format)| output_format))
            .or_else(|| self.path.as_ref().and_then(Format::of_path).map(OutputFormat::Text))
    }

    /// Returns the format in which `pattern` is written: the requested one, or else the pattern's own, or else RLE.
    pub fn format_for(&self, pattern: &Pattern) -> OutputFormat {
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
        // After `--rule`, the input's format may be unable to hold the pattern.
        let own = own.filter(|&own| {
            own == Format::Contest && pattern.automaton().rule().is_some() || pattern.check_format(own).is_ok()
        });
        self.requested_format().unwrap_or(OutputFormat::Text(own.unwrap_or(Format::Rle)))
    }

    /// Fails if `pattern`, which was read from `input`, could not be written. It is called before a run, so that the
    /// run is not made in vain.
    pub fn check(&self, pattern: &Pattern, input: Option<&Path>) -> Result<()> {
        self.check_extension(input)?;
        let (path, output_format) = (self.path(pattern.generation()), self.format_for(pattern));
        match output_format {
            _ if self.contest_steps.is_some() && output_format != OutputFormat::Text(Format::Contest) => {
                return Err(bad_input("--contest-steps is only for --format contest"));
            }
            OutputFormat::Text(_) if self.picture.is_any_given() => {
                return Err(bad_input(
                    "--size, --viewport, --fps and the like are only for pictures; write .png or .gif",
                ));
            }
            OutputFormat::Png | OutputFormat::Gif if path.is_none() && io::stdout().is_terminal() => {
                return Err(bad_input("a picture cannot be written to a terminal; name a file with -o"));
            }
            OutputFormat::Png | OutputFormat::Gif => {
                // The options are tried on an empty pattern, since a snapshot of a large one takes long.
                let blank = Pattern::new(Rule::life(), Topology::Plane, pattern.settings())?;
                let canvas = self.picture.canvas(&self.picture.area(&blank, None)?, None)?;
                canvas.animation(&blank.snapshot()?, self.picture.frame_rate(), io::sink())?;
                self.picture.check(pattern)?;
            }
            OutputFormat::Text(format) => pattern.check_format(format)?,
        }
        path.map_or(Ok(()), |path| check_writable(&path))
    }

    /// Returns a canvas for `pattern` alone, or `None` if the format is text. It shows `area`, or else the live cells.
    fn canvas(&self, pattern: &Pattern, area: Option<Rect>) -> lifeleap::Result<Option<Canvas>> {
        let is_picture = self.format_for(pattern).is_picture();
        is_picture.then(|| self.picture.canvas(&self.picture.area(pattern, area)?, None)).transpose()
    }

    /// Returns the `shared` canvas if there is one, and otherwise a canvas for `frame` alone. Text needs none.
    pub fn canvas_for<'a>(&self, frame: &Pattern, shared: Option<&'a Canvas>) -> Result<Option<Cow<'a, Canvas>>> {
        Ok(match shared {
            Some(canvas) => Some(Cow::Borrowed(canvas)),
            None => self.canvas(frame, None)?.map(Cow::Owned),
        })
    }

    /// Writes `pattern` as one frame. A picture gets a canvas of its own if `canvas` is `None`.
    pub fn write(&self, pattern: &Pattern, canvas: Option<&Canvas>) -> Result<()> {
        let (output_format, canvas) = (self.format_for(pattern), self.canvas_for(pattern, canvas)?);
        self.write_with(pattern.generation(), |out| {
            let canvas = || canvas.as_deref().expect("a picture has one");
            match output_format {
                OutputFormat::Text(format) => self.write_text(pattern, format, out)?,
                OutputFormat::Png => canvas().write_png(&pattern.snapshot()?, out)?,
                OutputFormat::Gif => {
                    let snapshot = pattern.snapshot()?;
                    let mut animation = canvas().animation(&snapshot, self.picture.frame_rate(), out)?;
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

    /// Calls `fill` to write the file for `generation`, or standard output.
    pub fn write_with(&self, generation: &BigUint, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match self.path(generation) {
            Some(path) => explain_write_error(&path.to_string_lossy(), write_atomically(&path, fill)),
            None => print(fill),
        }
    }

    /// Warns of what another program might misread in the written `pattern`, or of what its picture lacks. `warned`
    /// holds the warnings that have been given, so that none is repeated.
    pub fn warn(&self, pattern: &Pattern, canvas: Option<&Canvas>, warned: &mut Vec<&'static str>) {
        let caveat = match self.format_for(pattern) {
            OutputFormat::Text(format) => pattern.caveat(format),
            _ => canvas.and_then(|canvas| self.picture.caveat(canvas)),
        };
        if let Some(caveat) = caveat.filter(|caveat| !warned.contains(caveat)) {
            say(&format!("warning: {caveat}"));
            warned.push(caveat);
        }
    }

    /// Writes a command's only frame, with any warning unless `quiet`. A picture shows `area`, or else the live cells.
    pub fn write_only_frame(&self, pattern: &Pattern, area: Option<Rect>, quiet: bool) -> Result<()> {
        let canvas = self.canvas(pattern, area)?;
        self.write(pattern, canvas.as_ref())?;
        if !quiet {
            self.warn(pattern, canvas.as_ref(), &mut Vec::new());
        }
        Ok(())
    }
}

/// Returns the extension of `path` in lower case, ignoring a final `.gz`. The placeholder `{}` is not an extension.
fn extension_of(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let extension = Path::new(name.strip_suffix(".gz").unwrap_or(&name)).extension()?.to_string_lossy();
    (!extension.is_empty() && extension != "{}").then(|| extension.into())
}

/// Returns the parser for `--format`.
fn output_format() -> impl TypedValueParser<Value = OutputFormat> {
    let names = Format::writable().map(<&str>::from).chain(PICTURES.map(|(name, _)| name));
    PossibleValuesParser::new(names).try_map(|name| match PICTURES.into_iter().find(|(picture, _)| *picture == name) {
        Some((_, picture)) => Ok(picture),
        None => name.parse().map(OutputFormat::Text),
    })
}

/// Returns the extensions that name a format, as a list for a message.
pub fn known_extensions() -> String {
    format!("{}, .png or .gif", Format::list_of_extensions())
}
