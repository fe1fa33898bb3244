//! The options of `lifeleap sweep`.

use crate::cli::options::input::Overrides;
use crate::cli::options::knobs::Knobs;
use crate::cli::options::values::{duration, steps};
use crate::cli::support::streams::is_standard_stream;
use crate::experiment::CacheGeometry;
use lifeleap::BigUint;
use std::path::PathBuf;
use std::time::Duration;

/// Time one run under every combination of some settings
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap sweep examples/acorn.rle --steps 2^20 --engine hashlife \\
      --vary max-memory=256KiB..4MiB --vary gc=drop-all,keep-useful --reuse -o rows.csv --plots plots
  lifeleap sweep examples/acorn.rle --steps 2^20 --ablate")]
pub struct Arguments {
    /// A pattern, contest input or world, or an apgcode; unless the pattern is varied
    pub(super) file: Option<PathBuf>,
    #[command(flatten)]
    pub(super) overrides: Overrides,
    /// Advance this many generations in each run, unless the steps are varied
    #[arg(long, value_name = "N", value_parser = steps)]
    pub(super) steps: Option<BigUint>,
    /// pattern, steps, rule or an engine option, and its values: gc=drop-all,keep-live, or a range such as
    /// max-memory=1MiB..64MiB, steps=1e3..1e6:x10 or batch=16..64:+16. The first is the plots' x axis
    #[arg(long, value_name = "KNOB=A,B,...")]
    pub(super) vary: Vec<String>,
    /// Try each value by itself, beside a run with none; with no --vary, turn off each of Hashlife's tricks
    #[arg(long)]
    pub(super) ablate: bool,
    /// Add a run with no cap that forecasts the misses under any
    #[arg(long)]
    pub(super) reuse: bool,
    /// Runs of each combination
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u16).range(1..))]
    pub(super) repeat: u16,
    /// The time limit of each run; the forecast has 3 times as long, and cachegrind 50
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "60s")]
    pub(super) timeout: Duration,
    /// Write a row for each run as it ends: JSON if the name ends in .json, else CSV; - prints CSV in place of the
    /// table
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: Option<PathBuf>,
    /// Draw SVG plots in this directory
    #[arg(long, value_name = "DIR")]
    pub(super) plots: Option<PathBuf>,
    /// Add a run of each combination under valgrind, for simulated cache misses
    #[arg(long)]
    pub(super) cachegrind: bool,
    /// Its first-level cache of data, such as 32KiB or 48KiB,12,64 [default: like the machine's]
    #[arg(long, value_name = "SIZE[,WAYS[,LINE]]", requires = "cachegrind")]
    pub(super) l1: Option<CacheGeometry>,
    /// Its last-level cache [default: like the machine's]
    #[arg(long, value_name = "SIZE[,WAYS[,LINE]]", requires = "cachegrind")]
    pub(super) ll: Option<CacheGeometry>,
    /// Show no progress bar and no warnings
    #[arg(long, short)]
    pub(super) quiet: bool,
    #[command(flatten)]
    pub(super) knobs: Knobs,
}

impl Arguments {
    /// Returns the file for the rows, or `None` if they are printed or not wanted.
    pub(super) fn rows_file(&self) -> Option<&PathBuf> {
        self.output.as_ref().filter(|path| !is_standard_stream(path))
    }
}
