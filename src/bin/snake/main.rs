//! Snake, and the classic algorithms that play it.

mod bench;
mod board;
mod draw;
mod game;
mod paths;
mod setup;
mod show;
mod solvers;
#[path = "../../terminal.rs"]
mod terminal;
#[cfg(test)]
mod tests;
mod tour;

use clap::Parser;
use setup::{Refusal, Setup};
use solvers::Strategy;
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::process::ExitCode;

/// Snake, and the classic algorithms that play it. With no command, shows a menu.
#[derive(Parser)]
#[command(name = "snake", version, after_help = "Example:\n  snake ai --size 12x12 --seed 3")]
struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    #[command(flatten)]
    setup: Setup,
}

#[derive(Clone, Copy, clap::Subcommand)]
enum Mode {
    /// Play: W, A, S, D or the arrows steer, Space pauses, Esc ends
    #[command(after_help = "Example:\n  snake play --speed 12")]
    Play,
    /// Show a breadth-first search for the shortest path to the food
    #[command(after_help = "Example:\n  snake shortest --walls examples/gosper-gun.rle")]
    Shortest,
    /// Show the shortest path being stretched into a long one
    #[command(after_help = "Example:\n  snake longest --size 16x10")]
    Longest,
    /// Follow a tour of every cell
    #[command(visible_aliases = ["cycle", "hamiltonian"], after_help = "Example:\n  snake hamilton --size 8x8")]
    Hamilton,
    /// Follow that tour, but take safe shortcuts
    #[command(after_help = "Example:\n  snake shortcut --speed 200")]
    Shortcut,
    /// Take the shortest path to the food whenever the tail stays within reach
    #[command(after_help = "Example:\n  snake ai --size 12x12")]
    Ai,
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

const MENU: [(&str, Mode); 5] = [
    ("Play", Mode::Play),
    ("Show the shortest path", Mode::Shortest),
    ("Show the longest path", Mode::Longest),
    ("Hamiltonian cycle", Mode::Hamilton),
    ("AI", Mode::Ai),
];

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

fn run(Arguments { mode, setup }: &Arguments) -> anyhow::Result<()> {
    let Some(mode) = mode.map_or_else(menu, |mode| Ok(Some(mode)))? else { return Ok(()) };
    let summary = match mode {
        Mode::Play => show::play(setup)?,
        Mode::Shortest => show::shortest(setup)?,
        Mode::Longest => show::longest(setup)?,
        Mode::Hamilton => show::solve(setup, Strategy::Hamilton)?,
        Mode::Shortcut => show::solve(setup, Strategy::Shortcut)?,
        Mode::Ai => show::solve(setup, Strategy::Ai)?,
        Mode::Bench { games, move_limit, solver } => return bench::run(setup, games.get(), move_limit, solver),
    };
    Ok(writeln!(io::stdout(), "{summary}")?)
}

/// `None` is the choice to quit.
fn menu() -> io::Result<Option<Mode>> {
    let mut out = io::stdout();
    (1..).zip(MENU).try_for_each(|(number, (name, _))| writeln!(out, "{number}  {name}"))?;
    loop {
        write!(out, "Choose from 1 to {}; any other number quits: ", MENU.len())?;
        out.flush()?;
        let Some(answer) = io::stdin().lines().next().transpose()? else { return writeln!(out).map(|()| None) };
        if let Ok(number) = answer.trim().parse::<f64>() {
            return Ok((1..).zip(MENU).find(|&(place, _)| f64::from(place) == number).map(|(_, (_, mode))| mode));
        }
    }
}
