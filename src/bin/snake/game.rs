//! The rules of the game. The tail moves at the same time as the head, so the head may enter the cell that the tail is
//! leaving.

use crate::board::Board;
use crate::grid::{Cell, Direction};
use std::collections::VecDeque;

/// The most turns that are kept for later moves. With more, the snake would lag far behind a player who hammers keys.
const MAX_QUEUED_TURNS: usize = 4;
/// By default, a solver is taken to be stuck once it has made this many moves for each cell without eating.
const MOVES_PER_CELL_TO_LOOP: u64 = 10;

#[derive(Clone)]
pub struct Snake {
    /// The snake's cells, tail first.
    pub body: VecDeque<Cell>,
    /// Whether each cell is taken, by the snake or by a wall.
    pub blocked: Vec<bool>,
}

impl Snake {
    pub fn head(&self) -> Cell {
        self.body[self.body.len() - 1]
    }

    pub fn tail(&self) -> Cell {
        self.body[0]
    }

    /// Returns whether the head can move onto `cell` without a crash.
    pub fn can_enter(&self, cell: Cell) -> bool {
        !self.blocked[cell] || cell == self.tail()
    }

    /// Moves the head onto `cell`. Unless the snake `grows`, its tail moves up too.
    pub fn enter(&mut self, cell: Cell, grows: bool) {
        if !grows && let Some(tail) = self.body.pop_front() {
            self.blocked[tail] = false;
        }
        self.body.push_back(cell);
        self.blocked[cell] = true;
    }
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The snake fills every cell that it can reach.
    Won,
    Crashed,
    /// The snake went too long without eating.
    Looped,
}

pub struct Game<'a> {
    pub board: &'a Board,
    pub snake: Snake,
    /// Where the food is, or once the board is full, where the last was eaten.
    pub food: Cell,
    pub moves: u64,
    /// How the game ended, or `None` while it goes on.
    pub outcome: Option<Outcome>,
    /// The number of moves without eating at which the game ends as looped.
    pub move_limit: u64,
    /// The value of `moves` when the snake last ate.
    last_meal: u64,
    random: fastrand::Rng,
}

impl<'a> Game<'a> {
    /// Starts a game for a solver. `seed` decides where the food appears.
    pub fn new(board: &'a Board, seed: u64) -> Self {
        Self::with_body(board, &board.start, seed)
    }

    /// Starts a game for a person, which has no limit on moves. On a board without walls the snake starts halfway
    /// down, where no first key is fatal.
    pub fn for_player(board: &'a Board, seed: u64) -> Self {
        let has_room =
            board.grid.height > 2 && board.grid.width > board.start.len() && !board.grid.walls.contains(&true);
        let shift = if has_room { board.grid.height / 2 * board.grid.width } else { 0 };
        let body = Vec::from_iter(board.start.iter().map(|cell| cell + shift));
        Self { move_limit: u64::MAX, ..Self::with_body(board, &body, seed) }
    }

    fn with_body(board: &'a Board, body: &[Cell], seed: u64) -> Self {
        let mut snake = Snake { body: VecDeque::new(), blocked: board.grid.walls.clone() };
        body.iter().for_each(|&cell| snake.enter(cell, true));
        let (random, move_limit) =
            (fastrand::Rng::with_seed(seed), MOVES_PER_CELL_TO_LOOP * board.playable.len() as u64);
        let mut game = Self { board, snake, food: 0, moves: 0, outcome: None, move_limit, last_meal: 0, random };
        game.place_food();
        game
    }

    /// Puts the food on a random free cell. If there is none, the game is won.
    fn place_food(&mut self) {
        let free: Vec<Cell> = self.board.playable.iter().copied().filter(|&cell| !self.snake.blocked[cell]).collect();
        match self.random.choice(free) {
            Some(cell) => (self.food, self.last_meal) = (cell, self.moves),
            None => self.outcome = Some(Outcome::Won),
        }
    }

    /// Returns the direction that the snake is facing.
    pub fn heading(&self) -> Direction {
        self.board.grid.direction(self.snake.body[self.snake.body.len() - 2], self.snake.head())
    }

    /// Makes one move in `direction`, which may end the game.
    pub fn advance(&mut self, direction: Direction) {
        let next = self.board.grid.step(self.snake.head(), direction).filter(|&next| self.snake.can_enter(next));
        let Some(next) = next else {
            self.outcome = Some(Outcome::Crashed);
            return;
        };
        self.snake.enter(next, next == self.food);
        self.moves += 1;
        if next == self.food {
            self.place_food();
        } else if self.moves - self.last_meal >= self.move_limit {
            self.outcome = Some(Outcome::Looped);
        }
    }
}

/// The turns that a player has asked for. Each move takes one, so two quick presses make a U-turn and not a crash.
#[derive(Default)]
pub struct TurnQueue(VecDeque<Direction>);

impl TurnQueue {
    /// Queues a turn to `direction`, for a snake that now faces `heading`. It is ignored if it would go straight on, or
    /// back into the snake's neck.
    pub fn press(&mut self, direction: Direction, heading: Direction) {
        let last = self.0.back().copied().unwrap_or(heading);
        if direction != last && direction != last.turned(2) && self.0.len() < MAX_QUEUED_TURNS {
            self.0.push_back(direction);
        }
    }

    /// Removes and returns the direction of the next move, which is `heading` if no turn is queued.
    pub fn next(&mut self, heading: Direction) -> Direction {
        self.0.pop_front().unwrap_or(heading)
    }
}
