//! `lifeleap soup`: a repeatable random grid.

use crate::cli::options::input::{Overrides, read};
use crate::cli::options::knobs::Knobs;
use crate::cli::options::output::{OutputFormat, OutputOptions};
use crate::cli::options::values::{size, small_number};
use crate::cli::support::failure::bad_input;
use anyhow::Result;
use lifeleap::{Format, Pattern, Rule, Size, Soup, Topology};
use std::path::PathBuf;

/// Make a repeatable random grid
///
/// The soup lies on the plane, unless an option gives it a grid. In the contest's format it fills a torus.
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap soup 1000x1000 --seed 7 -o soup.rle
  lifeleap soup 100x100 --format contest --contest-steps 1e6,1e8 | lifeleap
  lifeleap soup 512x512 --world examples/multilife.toml -o big.toml")]
pub struct Arguments {
    /// The soup's width and height
    #[arg(value_name = "WxH", value_parser = size)]
    size: Size,
    /// The share of cells that are alive, from 0 to 1
    #[arg(long, value_name = "D", default_value_t = Soup::DEFAULT_DENSITY, allow_negative_numbers = true)]
    density: f64,
    /// The same seed always gives the same cells
    #[arg(long, value_name = "S", default_value_t = Soup::DEFAULT_SEED, value_parser = small_number)]
    seed: u64,
    /// Fill a field of this world's species, with its kind of border
    #[arg(long, value_name = "FILE")]
    world: Option<PathBuf>,
    /// Show no warnings
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    knobs: Knobs,
}

pub fn run(
    &Arguments { size, density, seed, ref world, quiet, ref overrides, ref output, ref knobs }: &Arguments,
) -> Result<()> {
    let settings = knobs.settings();
    let world = world.as_ref().map(|file| read(file, &settings, &Default::default(), quiet)).transpose()?;
    let is_contest = output.requested_format() == Some(OutputFormat::Text(Format::Contest));
    let topology = match world.as_ref().map(|world| (world.automaton().species(), world.topology())) {
        Some(([], _)) => return Err(bad_input("the file given to --world has no species")),
        Some((_, Topology::Bounded(_))) => Topology::Bounded(size),
        Some((_, Topology::Plane)) | None => Topology::Plane,
        Some(_) => Topology::Torus(size),
    };
    let mut pattern = if is_contest {
        Pattern::literal_torus(Rule::life(), size, &settings)?
    } else {
        Pattern::new(Rule::life(), topology, &settings)?
    };
    world.map(|world| pattern.set_species(world.automaton().species().to_vec())).transpose()?;
    overrides.apply(&mut pattern)?;
    output.check(&pattern, None)?;
    let area = Soup { size, density, seed }.fill(&mut pattern)?;
    output.write_only_frame(&pattern, Some(area), quiet)
}
