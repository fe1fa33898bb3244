//! `lifeleap combine`: the union, intersection or difference of several patterns.

use crate::cli::options::input::SeveralInputs;
use crate::cli::options::output::OutputOptions;
use crate::cli::options::values::variant;
use crate::cli::support::failure::in_file;
use anyhow::Result;
use lifeleap::Operation;
use std::path::{Path, PathBuf};

/// Combine patterns cell by cell, each where it is
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap combine or examples/gosper-gun.rle examples/acorn.rle -o both.rle
  lifeleap combine minus examples/gosper-gun.rle xs4_33 --format cells")]
pub struct Arguments {
    /// The cells to keep: those in any, in all, in an odd number, or in the first alone
    #[arg(value_parser = variant::<Operation>())]
    operation: Operation,
    /// Two or more patterns; the result has the rule, the grid and the generation of the first
    #[arg(value_name = "FILE", num_args = 2.., required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    inputs: SeveralInputs,
    #[command(flatten)]
    output: OutputOptions,
}

pub fn run(Arguments { operation, files, inputs, output }: &Arguments) -> Result<()> {
    let files: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    let mut patterns = inputs.load(&files)?;
    let mut all = patterns.next().expect("there are two")?;
    output.check(&all, Some(files[0]))?;
    for (next, file) in patterns.zip(&files[1..]) {
        all = all.combined(*operation, &next?).map_err(|error| in_file(&file.to_string_lossy(), error))?;
    }
    output.write_only_frame(&all, None, inputs.quiet)
}
