//! Arguments in, library calls, an exit code out. One file for each command.

mod algebra;
mod clash;
mod contest;
mod failure;
mod film;
mod identify;
mod info;
mod knobs;
mod look;
mod looping;
mod manual;
mod output;
mod period;
mod process;
mod progress;
mod refuge;
mod reshape;
mod run;
mod session;
mod soup;
mod source;
mod span;
mod sweep;
mod tracer;
mod values;
mod view;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use std::io::Write;
use std::process::ExitCode;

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
    Combine(algebra::Combine),
    Diff(algebra::Diff),
    Find(algebra::Find),
    Soup(soup::Arguments),
    Sweep(sweep::Arguments),
    View(view::Arguments),
    Completions(manual::Completions),
    Man(manual::Man),
}

pub fn main() -> ExitCode {
    process::quieten_drivers();
    let code = dispatch().unwrap_or_else(|error| failure::report(&error));
    process::leave_driver_behind(code);
    code.into()
}

/// Returns the exit code.
fn dispatch() -> Result<u8> {
    let done = |outcome: Result<()>| outcome.map(|()| 0);
    // Building the parser would take longer than a small contest job does.
    if std::env::args_os().len() <= 1 && std::env::var_os(knobs::ISA_VARIABLE).is_none() {
        return done(contest::run(&contest::Arguments::default()));
    }
    let matches = match Arguments::command().try_get_matches() {
        Ok(matches) => matches,
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => return done(output::writing("the help", help.print().and_then(|()| std::io::stdout().flush()))),
    };
    let Arguments { command, contest } = Arguments::from_arg_matches(&matches)?;
    command.map_or_else(|| done(contest::run(&contest)), |command| command.run(&matches))
}

impl Command {
    fn run(&self, matches: &ArgMatches) -> Result<u8> {
        match self {
            Self::Run(arguments) => run::run(arguments),
            Self::Info(arguments) => info::run(arguments),
            Self::Period(arguments) => period::run(arguments),
            Self::Identify(arguments) => identify::run(arguments),
            Self::Combine(arguments) => algebra::combine(arguments),
            Self::Diff(arguments) => return Ok(algebra::diff(arguments)),
            Self::Find(arguments) => algebra::find(arguments),
            Self::Soup(arguments) => soup::run(arguments),
            Self::Sweep(arguments) => sweep::run(arguments, matches.subcommand().map_or(matches, |(_, own)| own)),
            Self::View(arguments) => view::run(arguments),
            Self::Completions(arguments) => manual::completions(arguments),
            Self::Man(arguments) => manual::man(arguments),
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
