//! `lifeleap view`: opens the terminal viewer and editor.
//!
//! The viewer knows nothing of the command line. It is given functions with which it opens, saves and describes
//! patterns just as the other commands do.

use crate::cli::options::input::{Overrides, read};
use crate::cli::options::knobs::Knobs;
use crate::cli::options::output::{OutputOptions, known_extensions};
use crate::cli::support::describe::describe_identity;
use crate::cli::support::failure::bad_input;
use crate::viewer::Services;
use anyhow::Result;
use lifeleap::{Pattern, Rule, Topology};
use std::path::{Path, PathBuf};

/// Watch and edit a pattern or a world in the terminal; ? lists the keys
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:\n  lifeleap view examples/gosper-gun.rle\n  lifeleap view --torus 80x60")]
pub struct Arguments {
    /// What to open [default: an empty plane]
    file: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    knobs: Knobs,
}

pub fn run(Arguments { file, overrides, knobs }: &Arguments) -> Result<()> {
    crate::terminal::require_terminal().map_err(|error| bad_input(error.to_string()))?;
    let pattern = match file {
        Some(file) => overrides.load(file, &knobs.settings(), true)?,
        None => {
            let mut blank = Pattern::new(Rule::life(), Topology::Plane, &knobs.settings())?;
            overrides.apply(&mut blank).map(|()| blank)?
        }
    };
    let open = |file: &Path, settings: &_, options: &_| read(file, settings, options, true);
    // `--input-format` and `--upgrade` are about the first file, and not about those that are opened or pasted later.
    let mut options = overrides.read_options(file.as_deref())?;
    (options.format, options.upgrade) = (None, false);
    let services = Services { options, open, save, describe: describe_identity };
    crate::viewer::run(pattern, file.as_deref().filter(|file| file.is_file()), services)
}

/// Writes `pattern` to `path`, in the format that the extension names.
fn save(pattern: &Pattern, path: &Path) -> Result<()> {
    let output = OutputOptions::to_file(path);
    if output.requested_format().is_none() {
        return Err(bad_input(format!("end the name with {}", known_extensions())));
    }
    output.write(pattern, None)
}
