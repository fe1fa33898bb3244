//! `lifeleap combine`, `diff` and `find`: the commands that take several patterns, and run none.

use super::failure::{bad_input, in_file, report};
use super::knobs::limited_settings;
use super::output::{Output, print};
use super::source::Overrides;
use super::values::{memory_size, one_of};
use anyhow::Result;
use lifeleap::{Occurrence, Operation, Pattern, Placement, Transform};
use std::path::{Path, PathBuf};

const OPERATIONS: &[(&str, Operation)] =
    &[("or", Operation::Or), ("and", Operation::And), ("xor", Operation::Xor), ("minus", Operation::Minus)];
const FREEDOMS: &[(&str, &[Transform])] = &[("shift", &[Transform::Identity]), ("symmetry", Transform::ALL)];

/// How each of the files is read.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Reading {
    #[command(flatten)]
    overrides: Overrides,
    /// The most memory to use, such as 512MiB or 4GB [default: 3/4 of what is available]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    max_memory: Option<u64>,
    /// Show no warnings
    #[arg(long, short)]
    quiet: bool,
}

impl Reading {
    /// Each file is read only when it is asked for.
    fn load<'a>(&'a self, files: &'a [&'a Path]) -> Result<impl Iterator<Item = Result<Pattern>> + 'a> {
        if files.iter().filter(|file| file.as_os_str() == "-").count() > 1 {
            return Err(bad_input("only one pattern can come from standard input"));
        }
        let settings = limited_settings(self.max_memory);
        Ok(files.iter().map(move |file| self.overrides.load(file, &settings, self.quiet)))
    }

    fn load_pair(&self, files: [&Path; 2]) -> Result<[Pattern; 2]> {
        Ok(self.load(&files)?.collect::<Result<Vec<_>>>()?.try_into().expect("there are two"))
    }
}

/// Combine patterns cell by cell, each where it is
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:
  lifeleap combine or examples/gosper-gun.rle examples/acorn.rle -o both.rle
  lifeleap combine minus examples/gosper-gun.rle xs4_33 --format cells")]
pub struct Combine {
    /// The cells to keep: those in any, in all, in an odd number, or in the first alone
    #[arg(value_parser = one_of(OPERATIONS))]
    operation: Operation,
    /// Two or more patterns; the result has the rule, the grid and the generation of the first
    #[arg(value_name = "FILE", num_args = 2.., required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    output: Output,
}

pub fn combine(Combine { operation, files, reading, output }: &Combine) -> Result<()> {
    let files: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    let mut patterns = reading.load(&files)?;
    let mut all = patterns.next().expect("there are two")?;
    output.check(&all, Some(files[0]))?;
    for (next, file) in patterns.zip(&files[1..]) {
        all = all.combined(*operation, &next?).map_err(|error| in_file(&file.to_string_lossy(), error))?;
    }
    output.write_alone(&all, None, reading.quiet)
}

/// Compare the cells of two patterns; exit with 0 if they are the same, 1 if not, and 2 on any trouble
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  lifeleap diff xq4_153 xq4_163 --up-to symmetry")]
pub struct Diff {
    /// A pattern, - for standard input, an apgcode or an RLE
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Allow A to be moved, or also turned and flipped, and say how
    #[arg(long, value_name = "WHAT", value_parser = one_of(FREEDOMS))]
    up_to: Option<&'static [Transform]>,
    #[command(flatten)]
    reading: Reading,
}

/// Returns the exit code.
pub fn diff(Diff { a, b, up_to, reading }: &Diff) -> u8 {
    let mut is_same = false;
    let outcome = reading.load_pair([a, b]).and_then(|[a, b]| {
        let placement = up_to.map(|transforms| a.placement_on(&b, transforms)).transpose()?;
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
    // A reader that has gone is no trouble, and changes no verdict.
    let is_trouble = outcome.is_err_and(|error| report(&error) != 0);
    if is_trouble { 2 } else { u8::from(!is_same) }
}

/// List the places where a small pattern occurs, with a dead border one cell wide around its box
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Example:\n  lifeleap run examples/acorn.rle --steps 6000 | lifeleap find xs6_696 - --any-orientation"
)]
pub struct Find {
    /// The pattern to find: a file, - for standard input, an apgcode or an RLE
    small: PathBuf,
    /// The pattern to look in
    file: PathBuf,
    /// Also find it turned or flipped
    #[arg(long)]
    any_orientation: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn find(Find { small, file, any_orientation, reading }: &Find) -> Result<()> {
    let [small, pattern] = reading.load_pair([small, file])?;
    let places = pattern.find(&small, if *any_orientation { Transform::ALL } else { &[Transform::Identity] })?;
    print(|out| {
        writeln!(out, "x,y,transform")?;
        Ok(places.for_each_sorted(|Occurrence { x, y, transform, .. }| Ok(writeln!(out, "{x},{y},{transform}")?))?)
    })
}
