//! Snake, and the classic algorithms that play it.

mod bench;
mod board;
mod draw;
mod game;
mod menu;
mod paths;
mod repair;
mod setup;
mod show;
mod solvers;
mod stage;
#[path = "../terminal/mod.rs"]
mod terminal;
#[cfg(test)]
mod tests;
mod tour;

use clap::Parser;
use setup::{Refusal, Setup};
use show::Mode;
use solvers::Strategy;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroU32;
use std::process::ExitCode;

/// Snake, and the classic algorithms that play it. With no command, shows a menu.
#[derive(Parser)]
#[command(name = "snake", version, after_help = "Example:\n  snake repair --size 12x12 --seed 3")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    setup: Setup,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Show(Mode),
    /// Let each solver play many games without a screen, and print how it did
    #[command(after_help = "Example:\n  snake bench --size 8x8 --games 1000")]
    Bench {
        /// Games for each solver
        #[arg(long, value_name = "N", default_value = "100")]
        games: NonZeroU32,
        /// End a game after this many moves without eating [default: 10 for each cell]
        #[arg(long, value_name = "N")]
        move_limit: Option<NonZeroU32>,
        /// Run this solver alone
        #[arg(long)]
        solver: Option<Strategy>,
    },
}

fn main() -> ExitCode {
    let outcome = match Arguments::try_parse() {
        Ok(arguments) => run(&arguments),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => help.print().and_then(|()| io::stdout().flush()).map_err(Into::into),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    // With standard error gone, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "snake: {}", format!("{error:#}").replace(char::is_control, " "));
    ExitCode::from(if error.is::<Refusal>() { 2 } else { 1 })
}

fn run(Arguments { command, setup }: &Arguments) -> anyhow::Result<()> {
    let mode = match *command {
        Some(Command::Bench { games, move_limit, solver }) => {
            return bench::run(setup, games.get(), move_limit, solver);
        }
        Some(Command::Show(mode)) => Some(mode),
        None if io::stdin().is_terminal() && io::stdout().is_terminal() => None,
        None => match menu::ask()? {
            None => return Ok(()),
            chosen => chosen,
        },
    };
    Ok(stage::run(setup, mode)?.map_or(Ok(()), |summary| writeln!(io::stdout(), "{summary}"))?)
}
