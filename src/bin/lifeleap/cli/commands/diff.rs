//! `lifeleap diff`: whether two patterns have the same cells.

use crate::cli::options::input::SeveralInputs;
use crate::cli::support::failure::report;
use crate::cli::support::streams::print;
use lifeleap::{Placement, Transform};
use std::path::PathBuf;

/// Compare the cells of two patterns; exit with 0 if they are the same, 1 if not, and 2 on any trouble
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  lifeleap diff 'bo$2bo$3o!' 'bo$o$3o!' --up-to symmetry")]
pub struct Arguments {
    /// A pattern, - for standard input, an apgcode or an RLE
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Allow A to be moved, or also turned and flipped, and say how
    #[arg(long, value_name = "WHAT")]
    up_to: Option<UpTo>,
    #[command(flatten)]
    inputs: SeveralInputs,
}

/// What may be done to the first pattern to make it match the second.
#[derive(Clone, Copy, clap::ValueEnum)]
enum UpTo {
    Shift,
    Symmetry,
}

impl UpTo {
    fn transforms(self) -> &'static [Transform] {
        match self {
            Self::Shift => &[Transform::Identity],
            Self::Symmetry => Transform::ALL,
        }
    }
}

/// Compares the patterns, reports any error itself, and returns the exit code. As with Unix's `diff`, that is 0 if they
/// are the same, 1 if they differ, and 2 after an error.
pub fn run(Arguments { a, b, up_to, inputs }: &Arguments) -> u8 {
    let mut is_same = false;
    let outcome = inputs.load_pair([a, b]).and_then(|[a, b]| {
        let placement = up_to.map(|up_to| a.placement_on(&b, up_to.transforms())).transpose()?;
        is_same = placement.as_ref().map_or_else(|| a.has_same_cells(&b), |placement| Ok(placement.is_some()))?;
        let verdict = match placement.flatten() {
            Some(Placement { transform: Transform::Identity, dx, dy, .. }) => {
                format!("the same after --move {dx},{dy}")
            }
            Some(Placement { transform, dx, dy, .. }) => {
                format!("the same after --transform {transform} --move {dx},{dy}")
            }
            None if is_same => return Ok(()),
            None => format!("different: {} and {} live cells", a.population(), b.population()),
        };
        print(|out| Ok(writeln!(out, "{verdict}")?))
    });
    // A closed pipe is not an error, and does not change the verdict.
    let is_trouble = outcome.is_err_and(|error| report(&error) != 0);
    if is_trouble { 2 } else { u8::from(!is_same) }
}
