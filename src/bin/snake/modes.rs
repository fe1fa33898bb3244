//! The modes of the menu, and what each shows, tick by tick.

use crate::board::Board;
use crate::draw::Picture;
use crate::error::BadInput;
use crate::game::{Game, Outcome, TurnQueue};
use crate::grid::{Cell, Direction};
use crate::paths::{BreadthFirstSearch, PathStretcher, shortest};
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

/// A mode that has been started. It knows nothing of time or of the terminal: `ui.rs` decides when it ticks.
pub trait RunningMode {
    /// Returns what to draw.
    fn picture(&self) -> Picture<'_>;
    fn is_over(&self) -> bool;
    /// Goes on by one move, or by one frame of a demonstration. It must not be called once the mode is over.
    fn tick(&mut self);
    /// Takes a turn that the user has asked for. Only a game with no solver acts on it.
    fn steer(&mut self, _direction: Direction) {}
}

impl Mode {
    /// Starts this mode on `board`. `seed` decides where the food appears.
    pub fn start(self, board: &Board, seed: u64) -> Result<Box<dyn RunningMode + '_>, BadInput> {
        let game = if self == Self::Play { Game::for_player(board, seed) } else { Game::new(board, seed) };
        let strategy = match self {
            Self::Shortest => return Ok(Box::new(ShortestPathDemo::new(game))),
            Self::Longest => return Ok(Box::new(LongestPathDemo::new(game))),
            Self::Play => None,
            Self::Hamilton => Some(Strategy::Hamilton),
            Self::Shortcut => Some(Strategy::Shortcut),
            Self::Repair => Some(Strategy::Repair),
            Self::Ai => Some(Strategy::Ai),
        };
        let solver = strategy.map(|strategy| Solver::new(strategy, board, seed)).transpose()?;
        Ok(Box::new(Gameplay { game, solver, turns: TurnQueue::default() }))
    }
}

const NO_WAY: &str = "The snake's own body bars the way to the food";

/// Returns a caption with the snake's length, the number of moves, and how the game ended if it has.
fn score(game: &Game) -> String {
    let outcome = match game.outcome {
        None => "",
        Some(Outcome::Won) => "Won! ",
        Some(Outcome::Crashed) => "Game over. ",
        Some(Outcome::Looped) => "Stuck in a loop. ",
    };
    let moves = if game.moves == 1 { "1 move".into() } else { format!("{} moves", game.moves) };
    format!("{outcome}Length {} of {}, {moves}", game.snake.body.len(), game.board.playable.len())
}

/// A game, which a solver or the user plays.
struct Gameplay<'a> {
    game: Game<'a>,
    /// The solver that plays, or `None` if the user does.
    solver: Option<Solver>,
    turns: TurnQueue,
}

impl RunningMode for Gameplay<'_> {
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

/// A demonstration that reveals a search cell by cell, walks the snake along the path found, and starts again for the
/// next food.
struct ShortestPathDemo<'a> {
    game: Game<'a>,
    /// The cells that the search visited, in order.
    visited: Vec<Cell>,
    /// How many of the visited cells are shown so far.
    revealed: usize,
    /// The shortest path to the food. It is empty if there is no path.
    path: Vec<Cell>,
    /// How many moves the snake has made along the path.
    walked: usize,
}

impl<'a> ShortestPathDemo<'a> {
    fn new(game: Game<'a>) -> Self {
        let mut demo = Self { game, visited: Vec::new(), revealed: 0, path: Vec::new(), walked: 0 };
        demo.search();
        demo
    }

    /// Makes the whole search for the current food, which later ticks reveal.
    fn search(&mut self) {
        let Game { board, snake, food, .. } = &self.game;
        let mut search = BreadthFirstSearch::new(&board.grid, snake.blocked.clone());
        self.path = search.shortest(snake.head(), *food, Direction::ALL).unwrap_or_default();
        (self.visited, self.revealed, self.walked) = (search.visited, 0, 0);
    }

    fn is_searching(&self) -> bool {
        self.revealed < self.visited.len()
    }
}

impl RunningMode for ShortestPathDemo<'_> {
    fn picture(&self) -> Picture<'_> {
        let (path, progress) = match self.path.len().checked_sub(1) {
            _ if self.game.outcome.is_some() => return Picture::of(&self.game, score(&self.game)),
            _ if self.is_searching() => (&[][..], format!("Searching: {} cells visited", self.revealed)),
            Some(moves) => (&self.path[self.walked..], format!("Shortest path: {moves} moves")),
            None => (&[][..], NO_WAY.into()),
        };
        let caption = format!("{progress}. Length {}", self.game.snake.body.len());
        Picture { visited: &self.visited[..self.revealed], path: path.to_vec(), ..Picture::of(&self.game, caption) }
    }

    fn is_over(&self) -> bool {
        self.game.outcome.is_some() || (self.path.is_empty() && !self.is_searching())
    }

    fn tick(&mut self) {
        if self.is_searching() {
            // The edge of a search grows as the square root of its area. Revealing that many cells a tick therefore
            // makes it spread at a steady speed.
            self.revealed = (self.revealed + 1 + self.revealed.isqrt() / 2).min(self.visited.len());
            return;
        }
        self.walked += 1;
        self.game.advance(self.game.board.grid.direction(self.game.snake.head(), self.path[self.walked]));
        if self.walked + 1 == self.path.len() && self.game.outcome.is_none() {
            self.search();
        }
    }
}

/// A demonstration that stretches the shortest path to the food into a long one, by one pair of cells each tick.
struct LongestPathDemo<'a> {
    game: Game<'a>,
    /// The path being stretched, or `None` if there is no way to the food.
    stretcher: Option<PathStretcher<'a>>,
    is_over: bool,
}

impl<'a> LongestPathDemo<'a> {
    fn new(game: Game<'a>) -> Self {
        let (board, snake) = (game.board, &game.snake);
        let path = shortest(&board.grid, &snake.blocked, snake.head(), game.food, Direction::ALL);
        let stretcher = path.map(|path| PathStretcher::new(&board.grid, snake.blocked.clone(), &path));
        Self { is_over: stretcher.is_none(), game, stretcher }
    }
}

impl RunningMode for LongestPathDemo<'_> {
    fn picture(&self) -> Picture<'_> {
        let path = self.stretcher.as_ref().map(PathStretcher::path).unwrap_or_default();
        let caption = path.len().checked_sub(1).map_or(NO_WAY.into(), |moves| format!("Longest path: {moves} moves"));
        Picture { path, ..Picture::of(&self.game, caption) }
    }

    fn is_over(&self) -> bool {
        self.is_over
    }

    fn tick(&mut self) {
        self.is_over = !self.stretcher.as_mut().is_some_and(PathStretcher::push);
    }
}
