//! The `lifeleap` command: arguments in, library calls, an exit code out.

mod contest;
mod failure;
mod knobs;
mod output;
mod progress;

use clap::Parser;
use std::process::ExitCode;

/// A fast Hashlife simulator.
///
/// Reads a contest job on standard input: a line `w h n m A B C`, then h rows of w cells ('.' dead, '#' alive).
/// Prints the grid after steps 1, 1+m, 1+2m, ... and n.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  lifeleap < examples/contest.in")]
struct Arguments {
    #[command(flatten)]
    contest: contest::Arguments,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    contest::run(&arguments.contest).map_or_else(|error| failure::report(&error), |()| ExitCode::SUCCESS)
}
