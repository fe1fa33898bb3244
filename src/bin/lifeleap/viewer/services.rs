//! The functions that the viewer borrows from the command line.

use anyhow::Result;
use lifeleap::{Identity, Pattern, ReadOptions, Settings};
use std::io::{self, Write};
use std::path::Path;

/// How to open, save and describe patterns. The caller supplies these, so that the viewer does each just as the other
/// subcommands do, without depending on their code.
#[derive(Clone)]
pub struct Services {
    /// The options for reading whatever is opened or pasted, and any rule that is typed.
    pub options: ReadOptions,
    /// Reads a file, or an apgcode that stands in place of a file's name.
    pub open: fn(&Path, &Settings, &ReadOptions) -> Result<Pattern>,
    /// Writes a file, in the format that its extension names.
    pub save: fn(&Pattern, &Path) -> Result<()>,
    /// Writes what an object was identified as, in lines for the user to read.
    pub describe: fn(&mut dyn Write, &Identity) -> io::Result<()>,
}
