//! `lifeleap find`: the places where a small pattern occurs in another, as CSV.

use crate::cli::options::input::SeveralInputs;
use crate::cli::support::streams::print;
use anyhow::Result;
use lifeleap::{Occurrence, Transform};
use std::path::PathBuf;

/// List the places where a small pattern occurs, with a dead border one cell wide around its box
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Example:\n  lifeleap run examples/acorn.rle --steps 6000 | lifeleap find xs6_696 - --any-orientation"
)]
pub struct Arguments {
    /// The pattern to find: a file, - for standard input, an apgcode or an RLE
    small: PathBuf,
    /// The pattern to look in
    file: PathBuf,
    /// Also find it turned or flipped
    #[arg(long)]
    any_orientation: bool,
    #[command(flatten)]
    inputs: SeveralInputs,
}

pub fn run(Arguments { small, file, any_orientation, inputs }: &Arguments) -> Result<()> {
    let [small, pattern] = inputs.load_pair([small, file])?;
    let places = pattern.find(&small, if *any_orientation { Transform::ALL } else { &[Transform::Identity] })?;
    print(|out| {
        writeln!(out, "x,y,transform")?;
        Ok(places.for_each_sorted(|Occurrence { x, y, transform, .. }| Ok(writeln!(out, "{x},{y},{transform}")?))?)
    })
}
