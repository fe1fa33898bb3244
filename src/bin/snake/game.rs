//! The rules. The tail moves as the head does, so the head may enter the cell that the tail is leaving.

use crate::board::{Board, Cell, Direction};
use std::collections::VecDeque;

/// Key presses kept for later moves.
const MOST_QUEUED: usize = 4;

#[derive(Clone)]
pub struct Snake {
    /// Tail first.
    pub body: VecDeque<Cell>,
    /// The body and the walls.
    pub blocked: Vec<bool>,
}

impl Snake {
    pub fn head(&self) -> Cell {
        self.body[self.body.len() - 1]
    }

    pub fn tail(&self) -> Cell {
        self.body[0]
    }

    pub fn can_enter(&self, cell: Cell) -> bool {
        !self.blocked[cell] || cell == self.tail()
    }

    pub fn enter(&mut self, cell: Cell, grows: bool) {
        if !grows && let Some(tail) = self.body.pop_front() {
            self.blocked[tail] = false;
        }
        self.body.push_back(cell);
        self.blocked[cell] = true;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Won,
    Crashed,
    /// It went too long without eating.
    Looped,
}

pub struct Game<'a> {
    pub board: &'a Board,
    pub snake: Snake,
    /// Once the board is full, the last that was eaten.
    pub food: Cell,
    pub moves: u64,
    pub outcome: Option<Outcome>,
    /// The moves allowed between meals.
    pub move_limit: u64,
    last_meal: u64,
    random: fastrand::Rng,
}

impl<'a> Game<'a> {
    pub fn new(board: &'a Board, seed: u64) -> Self {
        Self::with_body(board, &board.start, seed)
    }

    /// A player cannot loop, and starts halfway down an open board, where no first key is fatal.
    pub fn for_player(board: &'a Board, seed: u64) -> Self {
        let has_room = board.height > 2 && board.width > board.start.len() && !board.walls.contains(&true);
        let shift = if has_room { board.height / 2 * board.width } else { 0 };
        let body = Vec::from_iter(board.start.iter().map(|cell| cell + shift));
        Self { move_limit: u64::MAX, ..Self::with_body(board, &body, seed) }
    }

    fn with_body(board: &'a Board, body: &[Cell], seed: u64) -> Self {
        let mut snake = Snake { body: VecDeque::new(), blocked: board.walls.clone() };
        body.iter().for_each(|&cell| snake.enter(cell, true));
        let (random, move_limit) = (fastrand::Rng::with_seed(seed), 10 * board.room.len() as u64);
        let mut game = Self { board, snake, food: 0, moves: 0, outcome: None, move_limit, last_meal: 0, random };
        game.place_food();
        game
    }

    fn place_food(&mut self) {
        let free: Vec<Cell> = self.board.room.iter().copied().filter(|&cell| !self.snake.blocked[cell]).collect();
        match self.random.choice(free) {
            Some(cell) => (self.food, self.last_meal) = (cell, self.moves),
            None => self.outcome = Some(Outcome::Won),
        }
    }

    pub fn heading(&self) -> Direction {
        self.board.direction(self.snake.body[self.snake.body.len() - 2], self.snake.head())
    }

    pub fn advance(&mut self, direction: Direction) {
        let next = self.board.step(self.snake.head(), direction).filter(|&next| self.snake.can_enter(next));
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

/// A player's turns, one for each move, so that two quick presses make a U-turn and not a crash.
#[derive(Default)]
pub struct Turns(VecDeque<Direction>);

impl Turns {
    /// Going straight on, or back into the neck, is no turn.
    pub fn press(&mut self, direction: Direction, heading: Direction) {
        let last = self.0.back().copied().unwrap_or(heading);
        if direction != last && direction != last.turned(2) && self.0.len() < MOST_QUEUED {
            self.0.push_back(direction);
        }
    }

    pub fn next(&mut self, heading: Direction) -> Direction {
        self.0.pop_front().unwrap_or(heading)
    }
}
