//! `snake bench`: many seeded games, with no screen.

use crate::board::Board;
use crate::game::{Game, Outcome};
use crate::setup::{Refusal, Setup};
use crate::solvers::{Solver, Strategy};
use clap::ValueEnum;
use std::io::{Write, stdout};
use std::num::NonZeroU32;

const DEFAULT_SIDE: usize = 8;

pub struct Score {
    pub wins: u64,
    pub loops: u64,
    pub mean_length: f64,
    pub mean_moves: f64,
}

/// Game i has the seed `seed + i`, for every solver.
pub fn score(
    strategy: Strategy,
    board: &Board,
    games: u32,
    seed: u64,
    move_limit: Option<NonZeroU32>,
) -> Result<Score, Refusal> {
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
    let add = |a: [u64; 4], b: Result<[u64; 4], Refusal>| b.map(|b| std::array::from_fn(|index| a[index] + b[index]));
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

pub fn run(setup: &Setup, games: u32, move_limit: Option<NonZeroU32>, only: Option<Strategy>) -> anyhow::Result<()> {
    let (board, seed) = (setup.board(DEFAULT_SIDE)?, setup.seed.unwrap_or(1));
    only.map(|strategy| Solver::new(strategy, &board, seed)).transpose()?;
    writeln!(stdout(), "{games} games on {} x {}, with {} cells to fill", board.width, board.height, board.room.len())?;
    writeln!(stdout(), "{:<8} {:>8} {:>12} {:>12} {:>8}", "solver", "wins", "mean length", "mean moves", "looped")?;
    for &strategy in Strategy::value_variants().iter().filter(|&&strategy| only.is_none_or(|only| only == strategy)) {
        let figures = match score(strategy, &board, games, seed, move_limit) {
            Ok(Score { wins, loops, mean_length, mean_moves }) => {
                format!("{wins:>8} {mean_length:>12.2} {mean_moves:>12.1} {loops:>8}")
            }
            Err(refusal) => format!("skipped: {refusal}"),
        };
        writeln!(stdout(), "{:<8} {figures}", format!("{strategy:?}").to_lowercase())?;
    }
    Ok(())
}
