//! The modes that use the screen. Each returns a line to print when the screen has gone.

use crate::board::{Cell, Direction};
use crate::draw::{self, Picture};
use crate::game::{Game, Outcome, Turns};
use crate::paths::{Search, Stretch};
use crate::setup::{Refusal, Setup};
use crate::solvers::{Solver, Strategy};
use crate::terminal::{self, Screen};
use anyhow::Result;
use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers};
use std::time::{Duration, Instant};

const DEFAULT_SIDE: usize = 20;
/// Moves a second.
const PLAYING_RATE: f64 = 8.0;
const WATCHING_RATE: f64 = 40.0;
/// Moves that come faster than this share a drawing.
const FRAME: Duration = Duration::from_millis(16);

/// Something that moves on tick by tick.
trait Show {
    fn picture(&self) -> Picture<'_>;
    fn is_over(&self) -> bool;
    fn tick(&mut self);
    fn steer(&mut self, _direction: Direction) {}
}

/// Runs a show until Esc. One that is over stays on the screen until then.
fn present(mut show: impl Show, tick: Duration) -> Result<String> {
    terminal::check().map_err(|error| Refusal(error.to_string()))?;
    let (mut screen, has_colour) = (Screen::enter(false)?, terminal::wants_colour());
    let (mut due, mut is_paused) = (Instant::now() + tick, false);
    loop {
        let mut fits = true;
        screen.draw(|frame| fits = draw::picture(frame, &show.picture(), is_paused, has_colour))?;
        let is_still = is_paused || !fits || show.is_over();
        let wait = if is_still { Duration::MAX } else { due.saturating_duration_since(Instant::now()).max(FRAME) };
        if let Some(Event::Key(key)) = screen.event(wait)? {
            let code = if let KeyCode::Char(letter) = key.code {
                KeyCode::Char(letter.to_ascii_lowercase())
            } else {
                key.code
            };
            match code {
                KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => break,
                KeyCode::Esc | KeyCode::Char('q') => break,
                KeyCode::Char(' ') => is_paused = !is_paused,
                KeyCode::Up | KeyCode::Char('w') => show.steer(Direction::North),
                KeyCode::Left | KeyCode::Char('a') => show.steer(Direction::West),
                KeyCode::Down | KeyCode::Char('s') => show.steer(Direction::South),
                KeyCode::Right | KeyCode::Char('d') => show.steer(Direction::East),
                _ => {}
            }
        }
        // Time lost to a pause or to a slow solver is not made up.
        let now = Instant::now();
        due = if is_still || is_paused { now + tick } else { due.max(now.checked_sub(FRAME * 2).unwrap_or(now)) };
        while due <= now && !show.is_over() && now.elapsed() < FRAME * 2 {
            show.tick();
            due += tick;
        }
    }
    Ok(show.picture().caption)
}

struct Playing<'a> {
    game: Game<'a>,
    /// Without one, the keys steer.
    solver: Option<Solver>,
    turns: Turns,
}

impl Show for Playing<'_> {
    fn picture(&self) -> Picture<'_> {
        let outcome = match self.game.outcome {
            None => "",
            Some(Outcome::Won) => "Won! ",
            Some(Outcome::Crashed) => "Game over. ",
            Some(Outcome::Looped) => "Stuck in a loop. ",
        };
        let (length, most, moves) = (self.game.snake.body.len(), self.game.board.room.len(), self.game.moves);
        let caption = format!("{outcome}Length {length} of {most}, {moves} moves");
        Picture { game: &self.game, visited: &[], path: Vec::new(), caption }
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

fn seed(setup: &Setup) -> u64 {
    setup.seed.unwrap_or_else(|| fastrand::u64(..))
}

pub fn play(setup: &Setup) -> Result<String> {
    let board = setup.board(DEFAULT_SIDE)?;
    let mut game = Game::new(&board, seed(setup));
    game.move_limit = u64::MAX;
    present(Playing { game, solver: None, turns: Turns::default() }, setup.tick(PLAYING_RATE))
}

pub fn solve(setup: &Setup, strategy: Strategy) -> Result<String> {
    let (board, seed) = (setup.board(DEFAULT_SIDE)?, seed(setup));
    let solver = Some(Solver::new(strategy, &board, seed)?);
    present(Playing { game: Game::new(&board, seed), solver, turns: Turns::default() }, setup.tick(WATCHING_RATE))
}

/// A search revealed cell by cell, then its path, and then perhaps that path being stretched.
struct Pathfinding<'a> {
    game: Game<'a>,
    visited: Vec<Cell>,
    path: Vec<Cell>,
    revealed: usize,
    stretch: Option<Stretch<'a>>,
    name: &'static str,
}

impl Show for Pathfinding<'_> {
    fn picture(&self) -> Picture<'_> {
        let visited = &self.visited[..self.revealed.min(self.visited.len())];
        let path = self.path[..self.path.len().min(self.revealed - visited.len())].to_vec();
        let caption = match path.len().checked_sub(1) {
            Some(moves) => format!("{} path: {moves} moves", self.name),
            None if self.is_over() => "The snake's own body bars the way to the food".into(),
            None => format!("Searching: {} cells visited", visited.len()),
        };
        Picture { game: &self.game, visited, path, caption }
    }

    fn is_over(&self) -> bool {
        self.revealed >= self.visited.len() + self.path.len() && self.stretch.is_none()
    }

    fn tick(&mut self) {
        if self.revealed < self.visited.len() + self.path.len() {
            self.revealed += 1;
        } else if let Some(mut stretch) = self.stretch.take()
            && stretch.push()
        {
            self.path = stretch.path();
            (self.revealed, self.stretch) = (self.path.len(), Some(stretch));
        }
    }
}

fn find_path(setup: &Setup, stretches: bool) -> Result<String> {
    let board = setup.board(DEFAULT_SIDE)?;
    let game = Game::new(&board, seed(setup));
    let mut search = Search::new(&board, game.snake.blocked.clone());
    let path = search.shortest(game.snake.head(), game.food, Direction::ALL);
    let stretch =
        path.as_ref().filter(|_| stretches).map(|path| Stretch::new(&board, game.snake.blocked.clone(), path));
    let (name, visited) = if stretches { ("Longest", Vec::new()) } else { ("Shortest", search.visited) };
    present(
        Pathfinding { game, visited, path: path.unwrap_or_default(), revealed: 0, stretch, name },
        setup.tick(WATCHING_RATE),
    )
}

pub fn shortest(setup: &Setup) -> Result<String> {
    find_path(setup, false)
}

pub fn longest(setup: &Setup) -> Result<String> {
    find_path(setup, true)
}
