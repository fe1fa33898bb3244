//! The command line: turns arguments into calls of the library, and the outcome into an exit code.
//!
//! This file has the parser, and passes the parsed arguments to one of the commands. The doc comments on the types that
//! derive clap's traits are the text of `--help`, the man pages and the completions. To see a whole command, read
//! `commands/period.rs` first.
//!
//! Each folder uses only those below it.
//!
//! | folder | job |
//! |---|---|
//! | `commands/` | a module for each command, with its `Arguments` and its `run` |
//! | `options/` | groups of options that several commands share, each with the code that acts on it |
//! | `support/` | messages, exit codes, streams, signals and progress bars |
//!
//! # Adding a command
//!
//! 1. Add a module to `commands/`, with `Arguments` and `run`. Flatten into `Arguments` the groups that it needs from
//!    `options/`, and give it an example in `after_help`.
//! 2. Add a variant to `Command` in this file, and an arm to `Command::run`.
//! 3. Describe it in `docs/commands.md`.

mod commands;
mod options;
mod support;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use commands::{combine, contest, diff, find, identify, info, manual, period, run, soup, sweep, view};
use options::knobs;
use std::io::Write;
use std::process::ExitCode;
use support::streams::explain_write_error;
use support::{failure, process};

/// A fast Hashlife simulator.
///
/// With no command, reads a contest job on standard input: a line `w h n m A B C`, then h rows of w cells ('.' dead,
/// '#' alive). Prints the grid after steps 1, 1+m, 1+2m, ... and n.
#[derive(clap::Parser)]
#[command(version, args_conflicts_with_subcommands = true, args_override_self = true)]
#[command(after_help = "Example:\n  lifeleap < examples/contest.in")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    contest: contest::Arguments,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(Box<run::Arguments>),
    Info(info::Arguments),
    Identify(identify::Arguments),
    Period(period::Arguments),
    Combine(combine::Arguments),
    Diff(diff::Arguments),
    Find(find::Arguments),
    Soup(soup::Arguments),
    Sweep(sweep::Arguments),
    View(view::Arguments),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// Runs the command that the process's arguments name, and reports any error.
pub fn main() -> ExitCode {
    process::silence_gpu_drivers();
    let code = dispatch().unwrap_or_else(|error| failure::report(&error));
    process::exit_without_gpu_cleanup(code);
    code.into()
}

/// Parses the arguments, runs the command, and returns the exit code.
fn dispatch() -> Result<u8> {
    let done = |outcome: Result<()>| outcome.map(|()| 0);
    // Building the parser would take longer than a small contest job does.
    if std::env::args_os().len() <= 1 && std::env::var_os(knobs::ISA_VARIABLE).is_none() {
        return done(contest::run(&contest::Arguments::default(), Arguments::command));
    }
    let matches = match Arguments::command().try_get_matches() {
        Ok(matches) => matches,
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => {
            return done(explain_write_error("the help", help.print().and_then(|()| std::io::stdout().flush())));
        }
    };
    let Arguments { command, contest } = Arguments::from_arg_matches(&matches)?;
    command.map_or_else(|| done(contest::run(&contest, Arguments::command)), |command| command.run(&matches))
}

impl Command {
    /// Runs the command, and returns the exit code. `matches` holds the arguments as they were typed.
    fn run(&self, matches: &ArgMatches) -> Result<u8> {
        match self {
            Self::Run(arguments) => run::run(arguments),
            Self::Info(arguments) => info::run(arguments),
            Self::Period(arguments) => period::run(arguments),
            Self::Identify(arguments) => identify::run(arguments),
            Self::Combine(arguments) => combine::run(arguments),
            Self::Diff(arguments) => return Ok(diff::run(arguments)),
            Self::Find(arguments) => find::run(arguments),
            Self::Soup(arguments) => soup::run(arguments),
            Self::Sweep(arguments) => sweep::run(arguments, matches.subcommand().map_or(matches, |(_, own)| own)),
            Self::View(arguments) => view::run(arguments),
            Self::Completions(arguments) => manual::completions(arguments, Arguments::command()),
            Self::Man(arguments) => manual::man(arguments, Arguments::command()),
        }?;
        Ok(0)
    }
}

#[test]
fn the_options_are_consistent_and_every_command_has_an_example() {
    let command = Arguments::command();
    assert!(
        command
            .get_subcommands()
            .all(|command| command.get_after_help().is_some_and(|help| help.to_string().contains("Example")))
    );
    command.debug_assert();
}
