//! The programs that play.

use crate::board::{Board, Cell, Direction};
use crate::game::{Game, Snake};
use crate::paths::{longest, shortest};
use crate::repair::repair;
use crate::setup::Refusal;
use crate::tour::Tour;

/// Shortcuts stop once the snake fills this share of the board. Each leaves a gap in which food waits a whole lap.
const MOST_FILLED_FOR_SHORTCUTS: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Strategy {
    Hamilton,
    Shortcut,
    Ai,
    Repair,
}

#[derive(Clone)]
pub enum Solver {
    Hamilton(Tour),
    Shortcut(Tour),
    Repair(Tour),
    /// Ties between paths are broken at random, which gets it out of most loops.
    Ai(fastrand::Rng),
}

impl Solver {
    pub fn new(strategy: Strategy, board: &Board, seed: u64) -> Result<Self, Refusal> {
        Ok(match strategy {
            Strategy::Hamilton => Self::Hamilton(Tour::closing_longest_path(board)?),
            Strategy::Shortcut => Self::Shortcut(Tour::zigzag(board)?),
            Strategy::Repair => Self::Repair(Tour::zigzag(board)?),
            Strategy::Ai => Self::Ai(fastrand::Rng::with_seed(!seed)),
        })
    }

    pub fn tour(&self) -> Option<&Tour> {
        match self {
            Self::Hamilton(tour) | Self::Shortcut(tour) | Self::Repair(tour) => Some(tour),
            Self::Ai(_) => None,
        }
    }

    pub fn choose(&mut self, game: &Game) -> Direction {
        let next = match self {
            Self::Hamilton(tour) => Some(tour.after(game.snake.head())),
            Self::Shortcut(tour) => Some(shortcut(tour, game)),
            Self::Repair(tour) => {
                repair(tour, game);
                Some(tour.after(game.snake.head()))
            }
            Self::Ai(random) => {
                let mut order = Direction::ALL;
                random.shuffle(&mut order);
                ai(game, order)
            }
        };
        next.map_or(game.heading(), |next| game.board.direction(game.snake.head(), next))
    }
}

/// The neighbour that is farthest along the tour without passing the food or reaching the tail.
///
/// So the body always lies in the tour's order. The tour's next cell is then free or the tail, and never a crash.
fn shortcut(tour: &Tour, Game { board, snake, food, .. }: &Game) -> Cell {
    let ahead = |cell| tour.distance(snake.head(), cell);
    let has_room = (snake.body.len() as f64) < MOST_FILLED_FOR_SHORTCUTS * board.room.len() as f64;
    let safe = board
        .neighbours(snake.head())
        .filter(|&next| has_room && ahead(next) <= ahead(*food) && ahead(next) < ahead(snake.tail()));
    safe.max_by_key(|&next| ahead(next)).unwrap_or(tour.after(snake.head()))
}

/// `None` if every move is a crash.
fn ai(&Game { board, ref snake, food, .. }: &Game, order: [Direction; 4]) -> Option<Cell> {
    let is_safe = |path: &Vec<Cell>| {
        let mut fed: Snake = snake.clone();
        path[1..].iter().for_each(|&cell| fed.enter(cell, cell == food));
        // There is a longest path to the tail whenever there is any.
        fed.body.len() == board.room.len() || shortest(board, &fed.blocked, fed.head(), fed.tail(), order).is_some()
    };
    let (head, blocked) = (snake.head(), &snake.blocked);
    let path = shortest(board, blocked, head, food, order)
        .filter(is_safe)
        .or_else(|| longest(board, blocked, head, snake.tail(), order))
        .or_else(|| longest(board, blocked, head, food, order));
    let farthest =
        || board.neighbours(head).filter(|&next| snake.can_enter(next)).max_by_key(|&next| board.distance(next, food));
    path.map(|path| path[1]).or_else(farthest)
}
