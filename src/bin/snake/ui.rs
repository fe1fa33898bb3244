//! The loop that has the terminal from start to end. It shows the menu, runs one mode after another, reads the keys and
//! keeps time.

use crate::draw::{self, Decorations};
use crate::error::BadInput;
use crate::grid::Direction;
use crate::menu::{self, Menu};
use crate::modes::{Mode, RunningMode};
use crate::options::{Options, RATES};
use crate::terminal::{self, Input, Screen};
use anyhow::Result;
use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers};
use std::io;
use std::time::{Duration, Instant};

/// The board's width and height, unless the options say otherwise.
const DEFAULT_SIDE: usize = 20;
// The default speeds in moves a second, for a game that the user plays and for any other mode.
const PLAYING_RATE: f64 = 8.0;
const WATCHING_RATE: f64 = 40.0;
// The factors by which one press of + or - changes those speeds.
const PLAYING_RATE_FACTOR: f64 = 1.25;
const WATCHING_RATE_FACTOR: f64 = 2.0;
/// The least time between two drawings, unless a key is pressed. Moves that come faster than this share a drawing.
const FRAME: Duration = Duration::from_millis(16);

/// The terminal, and what is remembered from one game to the next.
struct Ui {
    /// The terminal. Pasted text is thrown away.
    screen: Screen<io::Sink>,
    has_colour: bool,
    /// The speed for watching and the speed for playing, in moves a second.
    rates: [f64; 2],
    /// The longest that the player's snake has been at the end of a game.
    best: Option<usize>,
}

/// What the user wants after leaving a mode.
enum Exit {
    Again,
    Menu,
    Quit,
}

/// Runs until the user quits, starting with the mode `next`, or with the menu if that is `None`. Returns the last
/// caption, which is to be printed once the terminal has been restored.
pub fn run(options: &Options, mut next: Option<Mode>) -> Result<Option<String>> {
    let board = options.board(DEFAULT_SIDE)?;
    let start = |mode: Mode| mode.start(&board, options.seed.unwrap_or_else(|| fastrand::u64(..)));
    // A mode that the command line names is started first, so that any error comes before the screen is taken over.
    let mut first = next.map(start).transpose()?;
    terminal::require_terminal().map_err(|error| BadInput(error.to_string()))?;
    let rates = [WATCHING_RATE, PLAYING_RATE].map(|rate| options.speed.unwrap_or(rate));
    let mut ui = Ui { screen: Screen::enter(false)?, has_colour: terminal::wants_colour(), rates, best: None };
    let (mut menu, mut summary) = (Menu::at(next.unwrap_or(Mode::Play)), None);
    while let Some(mode) = next.take().map_or_else(|| ui.run_menu(&mut menu), |mode| Ok(Some(mode)))? {
        match first.take().map_or_else(|| start(mode), Ok) {
            Err(BadInput(cause)) => menu.error = Some(cause),
            Ok(mut running) => {
                let exit = ui.run_mode(&mut *running, mode)?;
                summary = Some(running.picture().caption);
                match exit {
                    Exit::Again => next = Some(mode),
                    Exit::Menu => {}
                    Exit::Quit => break,
                }
            }
        }
    }
    Ok(summary)
}

impl Ui {
    /// Waits for a key, for `wait` at most. Letters are returned in lower case, and every key that quits as Esc.
    fn key(&mut self, wait: Duration) -> io::Result<Option<KeyCode>> {
        let Some(Input::Event(Event::Key(key))) = self.screen.input(wait)? else { return Ok(None) };
        Ok(Some(match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('c'), true) | (KeyCode::Char('q' | 'Q'), _) => KeyCode::Esc,
            (KeyCode::Char('j'), true) => KeyCode::Enter,
            (KeyCode::Char(letter), _) => KeyCode::Char(letter.to_ascii_lowercase()),
            (code, _) => code,
        }))
    }

    /// Shows `menu` until the user chooses a mode. Returns `None` if they quit instead.
    fn run_menu(&mut self, menu: &mut Menu) -> io::Result<Option<Mode>> {
        loop {
            self.screen.draw(|frame| menu.draw(frame, self.best, self.has_colour))?;
            match self.key(Duration::MAX)? {
                Some(KeyCode::Esc) => return Ok(None),
                Some(KeyCode::Enter | KeyCode::Char(' ')) => return Ok(Some(menu.mode())),
                Some(key) => menu.press(key),
                None => {}
            }
        }
    }

    /// Draws and ticks `running` until the user leaves it. Once it is over, it stays on the screen until they do.
    fn run_mode(&mut self, running: &mut dyn RunningMode, mode: Mode) -> io::Result<Exit> {
        let is_played = mode == Mode::Play;
        // A game that the user plays waits for their first key.
        let (mut last_tick, mut is_waiting, mut is_paused) = (Instant::now(), is_played, false);
        loop {
            let (picture, rate, mut fits) = (running.picture(), &mut self.rates[usize::from(is_played)], true);
            if is_played && running.is_over() {
                self.best = self.best.max(Some(picture.game.snake.body.len()));
            }
            let keys = match () {
                _ if running.is_over() => "Enter plays again, M shows the menu, Esc ends".into(),
                _ if is_waiting => "An arrow, or W, A, S or D, starts. M menu, Esc ends".into(),
                _ if is_paused => "Paused: Space resumes, M menu, Esc ends".into(),
                _ => format!("+ - speed {}/s, Space pauses, M menu, Esc ends", (*rate * 100.0).round() / 100.0),
            };
            let (best, has_colour) = (self.best.filter(|_| is_played), self.has_colour);
            let decorations = Decorations { title: menu::title(mode), best, keys, has_colour };
            let tick = Duration::from_secs_f64(1.0 / *rate);
            self.screen.draw(|frame| fits = draw::picture(frame, &picture, &decorations))?;

            let is_frozen = is_waiting || is_paused || !fits || running.is_over();
            let key =
                self.key(if is_frozen { Duration::MAX } else { tick.saturating_sub(last_tick.elapsed()).max(FRAME) })?;
            let factor = if is_played { PLAYING_RATE_FACTOR } else { WATCHING_RATE_FACTOR };
            let rate = &mut self.rates[usize::from(is_played)];
            match key {
                Some(KeyCode::Esc) => return Ok(Exit::Quit),
                Some(KeyCode::Char('m')) => return Ok(Exit::Menu),
                Some(KeyCode::Enter) if running.is_over() => return Ok(Exit::Again),
                Some(KeyCode::Enter | KeyCode::Char(' ')) if is_waiting => is_waiting = false,
                Some(KeyCode::Char(' ')) => is_paused = !is_paused,
                Some(KeyCode::Char('+' | '=' | '>' | '.')) => *rate = RATES.end().min(*rate * factor),
                Some(KeyCode::Char('-' | '_' | '<' | ',')) => *rate = RATES.start().max(*rate / factor),
                _ => {}
            }
            if let Some(direction) = key.and_then(direction) {
                running.steer(direction);
                is_waiting = false;
            }
            // Make the ticks that are due. Time that was lost to a pause or to a slow solver is not made up.
            let now = Instant::now();
            last_tick = if is_frozen || is_paused {
                now
            } else {
                last_tick.max(now.checked_sub(tick + FRAME * 2).unwrap_or(last_tick))
            };
            while last_tick + tick <= now && !running.is_over() && now.elapsed() < FRAME * 2 {
                running.tick();
                last_tick += tick;
            }
        }
    }
}

/// Returns the direction that an arrow, or W, A, S or D, steers in.
fn direction(key: KeyCode) -> Option<Direction> {
    match key {
        KeyCode::Up | KeyCode::Char('w') => Some(Direction::North),
        KeyCode::Left | KeyCode::Char('a') => Some(Direction::West),
        KeyCode::Down | KeyCode::Char('s') => Some(Direction::South),
        KeyCode::Right | KeyCode::Char('d') => Some(Direction::East),
        _ => None,
    }
}
