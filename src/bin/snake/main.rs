//! Snake, and the classic algorithms that play it.
//!
//! This program has nothing to do with Hashlife. It shares `terminal/` with the viewer, and uses the library only to
//! read a pattern as walls. A *solver* is an algorithm that plays. A *tour* is a closed path through every cell of the
//! board: a snake that keeps to one can never crash. A *mode* is an entry of the menu.
//!
//! Read `game.rs` first, and then `solvers.rs`.
//!
//! | file | job |
//! |---|---|
//! | `grid.rs` | cells, walls and directions |
//! | `board.rs` | the part of a grid that is played on, and where the snake starts |
//! | `game.rs` | the rules |
//! | `paths.rs` | shortest and longest paths |
//! | `tour.rs` | making a tour |
//! | `repair.rs` | rewiring a tour so that it comes to the food sooner |
//! | `solvers.rs` | the algorithms that choose each move |
//! | `modes.rs` | what each mode shows, tick by tick |
//! | `menu.rs` | choosing a mode |
//! | `draw.rs` | the board as characters |
//! | `ui.rs` | the loop that reads keys, keeps time and draws |
//! | `bench.rs` | many games with no screen, to compare the solvers |
//! | `options.rs`, `error.rs` | the options of every subcommand, and the error for a bad one |

mod bench;
mod board;
mod draw;
mod error;
mod game;
mod grid;
mod menu;
mod modes;
mod options;
mod paths;
mod repair;
mod solvers;
#[path = "../terminal/mod.rs"]
mod terminal;
#[cfg(test)]
mod tests;
mod tour;
mod ui;

use clap::Parser;
use error::BadInput;
use modes::Mode;
use options::Options;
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
    options: Options,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Mode(Mode),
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
    // If standard error is closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "snake: {}", format!("{error:#}").replace(char::is_control, " "));
    ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
}

/// Runs the chosen subcommand. If there is none, a menu asks for one.
fn run(Arguments { command, options }: &Arguments) -> anyhow::Result<()> {
    let mode = match *command {
        Some(Command::Bench { games, move_limit, solver }) => {
            return bench::run(options, games.get(), move_limit, solver);
        }
        Some(Command::Mode(mode)) => Some(mode),
        None if io::stdin().is_terminal() && io::stdout().is_terminal() => None,
        None => match menu::ask()? {
            None => return Ok(()),
            chosen => chosen,
        },
    };
    Ok(ui::run(options, mode)?.map_or(Ok(()), |summary| writeln!(io::stdout(), "{summary}"))?)
}
