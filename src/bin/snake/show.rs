//! What each mode puts on the screen, tick by tick.

use crate::board::{Board, Cell, Direction};
use crate::draw::Picture;
use crate::game::{Game, Outcome, Turns};
use crate::paths::{Search, Stretch, shortest};
use crate::setup::Refusal;
use crate::solvers::{Solver, Strategy};

#[derive(Clone, Copy, PartialEq, Eq, clap::Subcommand)]
pub enum Mode {
    /// Play: W, A, S, D or the arrows steer, Space pauses, Esc ends
    #[command(after_help = "Example:\n  snake play --speed 12")]
    Play,
    /// Show a breadth-first search for the shortest path to each food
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
    /// Follow a tour, and keep rewiring it to bring the food nearer
    #[command(after_help = "Example:\n  snake repair --size 30x20")]
    Repair,
    /// Take the shortest path to the food whenever the tail stays within reach
    #[command(after_help = "Example:\n  snake ai --size 12x12")]
    Ai,
}

pub trait Show {
    fn picture(&self) -> Picture<'_>;
    fn is_over(&self) -> bool;
    fn tick(&mut self);
    fn steer(&mut self, _direction: Direction) {}
}

impl Mode {
    pub fn start(self, board: &Board, seed: u64) -> Result<Box<dyn Show + '_>, Refusal> {
        let game = if self == Self::Play { Game::for_player(board, seed) } else { Game::new(board, seed) };
        let strategy = match self {
            Self::Shortest => return Ok(Box::new(Seeking::new(game))),
            Self::Longest => return Ok(Box::new(Stretching::new(game))),
            Self::Play => None,
            Self::Hamilton => Some(Strategy::Hamilton),
            Self::Shortcut => Some(Strategy::Shortcut),
            Self::Repair => Some(Strategy::Repair),
            Self::Ai => Some(Strategy::Ai),
        };
        let solver = strategy.map(|strategy| Solver::new(strategy, board, seed)).transpose()?;
        Ok(Box::new(Playing { game, solver, turns: Turns::default() }))
    }
}

const NO_WAY: &str = "The snake's own body bars the way to the food";

fn score(game: &Game) -> String {
    let outcome = match game.outcome {
        None => "",
        Some(Outcome::Won) => "Won! ",
        Some(Outcome::Crashed) => "Game over. ",
        Some(Outcome::Looped) => "Stuck in a loop. ",
    };
    let moves = if game.moves == 1 { "1 move".into() } else { format!("{} moves", game.moves) };
    format!("{outcome}Length {} of {}, {moves}", game.snake.body.len(), game.board.room.len())
}

struct Playing<'a> {
    game: Game<'a>,
    /// Without one, the keys steer.
    solver: Option<Solver>,
    turns: Turns,
}

impl Show for Playing<'_> {
    fn picture(&self) -> Picture<'_> {
        Picture { tour: self.solver.as_ref().and_then(Solver::tour), ..Picture::of(&self.game, score(&self.game)) }
    }

    fn is_over(&self) -> bool {
        self.game.outcome.is_some()
    }

    fn tick(&mut self) {
        let game = &mut self.game;
        game.advance(
            self.solver.as_mut().map_or_else(|| self.turns.next(game.heading()), |solver| solver.choose(game)),
        );
    }

    fn steer(&mut self, direction: Direction) {
        self.turns.press(direction, self.game.heading());
    }
}

/// A search revealed cell by cell, then the snake on its path, and then the same for the next food.
struct Seeking<'a> {
    game: Game<'a>,
    visited: Vec<Cell>,
    revealed: usize,
    /// Empty if there is none.
    path: Vec<Cell>,
    walked: usize,
}

impl<'a> Seeking<'a> {
    fn new(game: Game<'a>) -> Self {
        let mut seeking = Self { game, visited: Vec::new(), revealed: 0, path: Vec::new(), walked: 0 };
        seeking.search();
        seeking
    }

    fn search(&mut self) {
        let Game { board, snake, food, .. } = &self.game;
        let mut search = Search::new(board, snake.blocked.clone());
        self.path = search.shortest(snake.head(), *food, Direction::ALL).unwrap_or_default();
        (self.visited, self.revealed, self.walked) = (search.visited, 0, 0);
    }

    fn is_searching(&self) -> bool {
        self.revealed < self.visited.len()
    }
}

impl Show for Seeking<'_> {
    fn picture(&self) -> Picture<'_> {
        let (path, news) = match self.path.len().checked_sub(1) {
            _ if self.game.outcome.is_some() => return Picture::of(&self.game, score(&self.game)),
            _ if self.is_searching() => (&[][..], format!("Searching: {} cells visited", self.revealed)),
            Some(moves) => (&self.path[self.walked..], format!("Shortest path: {moves} moves")),
            None => (&[][..], NO_WAY.into()),
        };
        let caption = format!("{news}. Length {}", self.game.snake.body.len());
        Picture { visited: &self.visited[..self.revealed], path: path.to_vec(), ..Picture::of(&self.game, caption) }
    }

    fn is_over(&self) -> bool {
        self.game.outcome.is_some() || (self.path.is_empty() && !self.is_searching())
    }

    fn tick(&mut self) {
        if self.is_searching() {
            // The front grows with the root of the area behind it, and so spreads at a steady pace.
            self.revealed = (self.revealed + 1 + self.revealed.isqrt() / 2).min(self.visited.len());
            return;
        }
        self.walked += 1;
        self.game.advance(self.game.board.direction(self.game.snake.head(), self.path[self.walked]));
        if self.walked + 1 == self.path.len() && self.game.outcome.is_none() {
            self.search();
        }
    }
}

/// The shortest path, pushed sideways pair by pair.
struct Stretching<'a> {
    game: Game<'a>,
    stretch: Option<Stretch<'a>>,
    is_over: bool,
}

impl<'a> Stretching<'a> {
    fn new(game: Game<'a>) -> Self {
        let (board, snake) = (game.board, &game.snake);
        let path = shortest(board, &snake.blocked, snake.head(), game.food, Direction::ALL);
        let stretch = path.map(|path| Stretch::new(board, snake.blocked.clone(), &path));
        Self { is_over: stretch.is_none(), game, stretch }
    }
}

impl Show for Stretching<'_> {
    fn picture(&self) -> Picture<'_> {
        let path = self.stretch.as_ref().map(Stretch::path).unwrap_or_default();
        let caption = path.len().checked_sub(1).map_or(NO_WAY.into(), |moves| format!("Longest path: {moves} moves"));
        Picture { path, ..Picture::of(&self.game, caption) }
    }

    fn is_over(&self) -> bool {
        self.is_over
    }

    fn tick(&mut self) {
        self.is_over = !self.stretch.as_mut().is_some_and(Stretch::push);
    }
}
