//! `lifeleap view`: the terminal viewer and editor.

use super::failure::bad_input;
use super::identify::describe;
use super::knobs::Knobs;
use super::output::{KNOWN_EXTENSIONS, Output};
use super::source::{Overrides, read};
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
    crate::terminal::check().map_err(|error| bad_input(error.to_string()))?;
    let pattern = match file {
        Some(file) => overrides.load(file, &knobs.settings(), true)?,
        None => {
            let mut blank = Pattern::new(Rule::life(), Topology::Plane, &knobs.settings())?;
            overrides.apply(&mut blank).map(|()| blank)?
        }
    };
    let open = |file: &Path, settings: &_, options: &_| read(file, settings, options, true);
    // What was said of the first file's format is not true of those that are opened or pasted later.
    let mut options = overrides.options(file.as_deref())?;
    (options.format, options.upgrade) = (None, false);
    let services = Services { options, open, save, describe };
    crate::viewer::run(pattern, file.as_deref().filter(|file| file.is_file()), services)
}

fn save(pattern: &Pattern, path: &Path) -> Result<()> {
    let output = Output::to_file(path);
    if output.requested().is_none() {
        return Err(bad_input(format!("end the name with {KNOWN_EXTENSIONS}")));
    }
    output.write(pattern, None)
}
