//! `snake bench`: each solver plays the same seeded games with no screen, and a table says how it did.

use crate::board::Board;
use crate::error::BadInput;
use crate::game::{Game, Outcome};
use crate::options::Options;
use crate::solvers::{Solver, Strategy};
use clap::ValueEnum;
use std::io::{Write, stdout};
use std::num::NonZeroU32;

/// The board's width and height, unless the options say otherwise.
const DEFAULT_SIDE: usize = 8;

/// How one solver did over many games.
pub struct Score {
    pub wins: u64,
    /// The number of games that ended because the snake went too long without eating.
    pub loops: u64,
    pub mean_length: f64,
    pub mean_moves: f64,
}

/// Plays `games` games with one solver, on all the cores. Game i has the seed `seed + i`, so the score is the same on
/// any machine.
pub fn score(
    strategy: Strategy,
    board: &Board,
    games: u32,
    seed: u64,
    move_limit: Option<NonZeroU32>,
) -> Result<Score, BadInput> {
    let play = |index: u32| {
        let seed = seed.wrapping_add(index.into());
        let (mut game, mut solver) = (Game::new(board, seed), Solver::new(strategy, board, seed)?);
        game.move_limit = move_limit.map_or(game.move_limit, |limit| limit.get().into());
        while game.outcome.is_none() {
            game.advance(solver.choose(&game));
        }
        let [won, looped] = [Outcome::Won, Outcome::Looped].map(|outcome| u64::from(game.outcome == Some(outcome)));
        Ok([won, looped, game.snake.body.len() as u64, game.moves])
    };
    let add = |a: [u64; 4], b: Result<[u64; 4], BadInput>| b.map(|b| std::array::from_fn(|index| a[index] + b[index]));
    let shares = rayon_core::broadcast(|thread| {
        (0..games).skip(thread.index()).step_by(thread.num_threads()).map(play).try_fold([0; 4], add)
    });
    let [wins, loops, length, moves] = shares.into_iter().try_fold([0; 4], add)?;
    Ok(Score {
        wins,
        loops,
        mean_length: length as f64 / f64::from(games),
        mean_moves: moves as f64 / f64::from(games),
    })
}

/// Prints a table of the score of every solver, or of `only` that one.
pub fn run(
    options: &Options,
    games: u32,
    move_limit: Option<NonZeroU32>,
    only: Option<Strategy>,
) -> anyhow::Result<()> {
    let (board, seed) = (options.board(DEFAULT_SIDE)?, options.seed.unwrap_or(1));
    // A solver that cannot play on this board is an error if it was asked for by name. Any other is just skipped.
    only.map(|strategy| Solver::new(strategy, &board, seed)).transpose()?;
    writeln!(
        stdout(),
        "{games} games on {} x {}, with {} cells to fill",
        board.grid.width,
        board.grid.height,
        board.playable.len()
    )?;
    writeln!(stdout(), "{:<8} {:>8} {:>12} {:>12} {:>8}", "solver", "wins", "mean length", "mean moves", "looped")?;
    for &strategy in Strategy::value_variants().iter().filter(|&&strategy| only.is_none_or(|only| only == strategy)) {
        let figures = match score(strategy, &board, games, seed, move_limit) {
            Ok(Score { wins, loops, mean_length, mean_moves }) => {
                format!("{wins:>8} {mean_length:>12.2} {mean_moves:>12.1} {loops:>8}")
            }
            Err(error) => format!("skipped: {error}"),
        };
        writeln!(stdout(), "{strategy:<8} {figures}")?;
    }
    Ok(())
}
