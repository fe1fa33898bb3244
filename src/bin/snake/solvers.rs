//! The algorithms that play Snake. Each looks at the game, and chooses one move.

use crate::board::Board;
use crate::error::BadInput;
use crate::game::{Game, Snake};
use crate::grid::{Cell, Direction};
use crate::paths::{longest, shortest};
use crate::repair::repair;
use crate::tour::Tour;

/// Shortcuts stop once the snake fills this share of the board. Each one leaves a gap behind the head, and food that
/// appears there waits for a whole lap, so on a fuller board they cost more than they save.
const MAX_FILL_FOR_SHORTCUTS: f64 = 0.5;

// The name of a solver. A doc comment on a variant would show up in `--help`, so they are described on `Solver`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Strategy {
    Hamilton,
    Shortcut,
    Ai,
    Repair,
}

/// An algorithm that plays, with what it remembers between moves.
#[derive(Clone)]
pub enum Solver {
    /// Follows a tour.
    Hamilton(Tour),
    /// Follows a tour, but skips ahead where that is safe.
    Shortcut(Tour),
    /// Follows a tour, and rewires it before each move to bring the food nearer.
    Repair(Tour),
    /// Heads for the food whenever that seems safe. It breaks ties at random, which gets it out of most loops.
    Ai(fastrand::Rng),
}

impl Solver {
    /// Makes the solver for `strategy`. Fails if that needs a tour, and `board` has none.
    pub fn new(strategy: Strategy, board: &Board, seed: u64) -> Result<Self, BadInput> {
        Ok(match strategy {
            Strategy::Hamilton => Self::Hamilton(Tour::closing_longest_path(board)?),
            Strategy::Shortcut => Self::Shortcut(Tour::zigzag(board)?),
            Strategy::Repair => Self::Repair(Tour::zigzag(board)?),
            Strategy::Ai => Self::Ai(fastrand::Rng::with_seed(!seed)),
        })
    }

    /// Returns the tour that the solver follows, if it follows one.
    pub fn tour(&self) -> Option<&Tour> {
        match self {
            Self::Hamilton(tour) | Self::Shortcut(tour) | Self::Repair(tour) => Some(tour),
            Self::Ai(_) => None,
        }
    }

    /// Returns the direction of the next move. If every move would crash, the snake goes straight on.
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
        next.map_or(game.heading(), |next| game.board.grid.direction(game.snake.head(), next))
    }
}

/// Returns the head's neighbour that is farthest along the tour, without passing the food or reaching the tail.
///
/// That keeps the body's cells in the tour's order. The next cell of the tour is therefore always free or the tail, so
/// there is always a safe move.
fn shortcut(tour: &Tour, Game { board, snake, food, .. }: &Game) -> Cell {
    let ahead = |cell| tour.distance(snake.head(), cell);
    let has_room = (snake.body.len() as f64) < MAX_FILL_FOR_SHORTCUTS * board.playable.len() as f64;
    let safe = board
        .grid
        .neighbours(snake.head())
        .filter(|&next| has_room && ahead(next) <= ahead(*food) && ahead(next) < ahead(snake.tail()));
    safe.max_by_key(|&next| ahead(next)).unwrap_or(tour.after(snake.head()))
}

/// Returns the next cell for the head, or `None` if every move would crash. It takes the first of these that exists:
///
/// 1. the shortest path to the food, if the snake would then fill the board or could still reach its tail;
/// 2. the longest path to the tail, which passes the time safely;
/// 3. the longest path to the food;
/// 4. the safe move that is farthest from the food.
fn ai(&Game { board, ref snake, food, .. }: &Game, order: [Direction; 4]) -> Option<Cell> {
    let is_safe = |path: &Vec<Cell>| {
        let mut fed: Snake = snake.clone();
        path[1..].iter().for_each(|&cell| fed.enter(cell, cell == food));
        // Any path to the tail shows that there is a longest one, and the shortest is the quickest to find.
        fed.body.len() == board.playable.len()
            || shortest(&board.grid, &fed.blocked, fed.head(), fed.tail(), order).is_some()
    };
    let (head, blocked) = (snake.head(), &snake.blocked);
    let path = shortest(&board.grid, blocked, head, food, order)
        .filter(is_safe)
        .or_else(|| longest(&board.grid, blocked, head, snake.tail(), order))
        .or_else(|| longest(&board.grid, blocked, head, food, order));
    let farthest = || {
        board
            .grid
            .neighbours(head)
            .filter(|&next| snake.can_enter(next))
            .max_by_key(|&next| board.grid.distance(next, food))
    };
    path.map(|path| path[1]).or_else(farthest)
}
