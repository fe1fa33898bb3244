//! The screen from start to end: the menu, one show after another, and the keys that pace them.

use crate::board::Direction;
use crate::draw::{self, Trimmings};
use crate::menu::{self, Menu};
use crate::setup::{RATES, Refusal, Setup};
use crate::show::{Mode, Show};
use crate::terminal::{self, Input, Screen};
use anyhow::Result;
use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers};
use std::io;
use std::time::{Duration, Instant};

const DEFAULT_SIDE: usize = 20;
/// Moves a second.
const PLAYING_RATE: f64 = 8.0;
const WATCHING_RATE: f64 = 40.0;
/// What one press of a key does to the rate.
const PLAYING_GEAR: f64 = 1.25;
const WATCHING_GEAR: f64 = 2.0;
/// Moves that come faster than this share a drawing.
const FRAME: Duration = Duration::from_millis(16);

struct Stage {
    screen: Screen<io::Sink>,
    has_colour: bool,
    /// For watching, and for playing.
    rates: [f64; 2],
    /// The longest that the player's snake has been at the end of a game.
    best: Option<usize>,
}

enum Exit {
    Again,
    Menu,
    Quit,
}

/// Starts with a mode, or else with the menu. Returns the last caption, to print when the screen has gone.
pub fn run(setup: &Setup, mut next: Option<Mode>) -> Result<Option<String>> {
    let board = setup.board(DEFAULT_SIDE)?;
    let start = |mode: Mode| mode.start(&board, setup.seed.unwrap_or_else(|| fastrand::u64(..)));
    // A mode that was asked for by name is refused before the screen is taken.
    let mut first = next.map(start).transpose()?;
    terminal::check().map_err(|error| Refusal(error.to_string()))?;
    let rates = [WATCHING_RATE, PLAYING_RATE].map(|rate| setup.speed.unwrap_or(rate));
    let mut stage = Stage { screen: Screen::enter(false)?, has_colour: terminal::wants_colour(), rates, best: None };
    let (mut menu, mut summary) = (Menu::at(next.unwrap_or(Mode::Play)), None);
    while let Some(mode) = next.take().map_or_else(|| stage.choose(&mut menu), |mode| Ok(Some(mode)))? {
        match first.take().map_or_else(|| start(mode), Ok) {
            Err(Refusal(cause)) => menu.refusal = Some(cause),
            Ok(mut show) => {
                let exit = stage.present(&mut *show, mode)?;
                summary = Some(show.picture().caption);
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

impl Stage {
    /// Letters come in lower case, and every way of quitting as Esc.
    fn key(&mut self, wait: Duration) -> io::Result<Option<KeyCode>> {
        let Some(Input::Event(Event::Key(key))) = self.screen.input(wait)? else { return Ok(None) };
        Ok(Some(match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('c'), true) | (KeyCode::Char('q' | 'Q'), _) => KeyCode::Esc,
            (KeyCode::Char('j'), true) => KeyCode::Enter,
            (KeyCode::Char(letter), _) => KeyCode::Char(letter.to_ascii_lowercase()),
            (code, _) => code,
        }))
    }

    /// `None` is the choice to quit.
    fn choose(&mut self, menu: &mut Menu) -> io::Result<Option<Mode>> {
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

    /// A show that is over stays on the screen until a key says what comes next.
    fn present(&mut self, show: &mut dyn Show, mode: Mode) -> io::Result<Exit> {
        let is_played = mode == Mode::Play;
        let (mut last_tick, mut is_waiting, mut is_paused) = (Instant::now(), is_played, false);
        loop {
            let (picture, rate, mut fits) = (show.picture(), &mut self.rates[usize::from(is_played)], true);
            if is_played && show.is_over() {
                self.best = self.best.max(Some(picture.game.snake.body.len()));
            }
            let keys = match () {
                _ if show.is_over() => "Enter plays again, M shows the menu, Esc ends".into(),
                _ if is_waiting => "An arrow, or W, A, S or D, starts. M menu, Esc ends".into(),
                _ if is_paused => "Paused: Space resumes, M menu, Esc ends".into(),
                _ => format!("+ - speed {}/s, Space pauses, M menu, Esc ends", (*rate * 100.0).round() / 100.0),
            };
            let (best, has_colour) = (self.best.filter(|_| is_played), self.has_colour);
            let trimmings = Trimmings { title: menu::title(mode), best, keys, has_colour };
            let tick = Duration::from_secs_f64(1.0 / *rate);
            self.screen.draw(|frame| fits = draw::picture(frame, &picture, &trimmings))?;

            let is_still = is_waiting || is_paused || !fits || show.is_over();
            let key =
                self.key(if is_still { Duration::MAX } else { tick.saturating_sub(last_tick.elapsed()).max(FRAME) })?;
            let gear = if is_played { PLAYING_GEAR } else { WATCHING_GEAR };
            let rate = &mut self.rates[usize::from(is_played)];
            match key {
                Some(KeyCode::Esc) => return Ok(Exit::Quit),
                Some(KeyCode::Char('m')) => return Ok(Exit::Menu),
                Some(KeyCode::Enter) if show.is_over() => return Ok(Exit::Again),
                Some(KeyCode::Enter | KeyCode::Char(' ')) if is_waiting => is_waiting = false,
                Some(KeyCode::Char(' ')) => is_paused = !is_paused,
                Some(KeyCode::Char('+' | '=' | '>' | '.')) => *rate = RATES.end().min(*rate * gear),
                Some(KeyCode::Char('-' | '_' | '<' | ',')) => *rate = RATES.start().max(*rate / gear),
                _ => {}
            }
            if let Some(direction) = key.and_then(direction) {
                show.steer(direction);
                is_waiting = false;
            }
            // Time lost to a pause or to a slow solver is not made up.
            let now = Instant::now();
            last_tick = if is_still || is_paused {
                now
            } else {
                last_tick.max(now.checked_sub(tick + FRAME * 2).unwrap_or(last_tick))
            };
            while last_tick + tick <= now && !show.is_over() && now.elapsed() < FRAME * 2 {
                show.tick();
                last_tick += tick;
            }
        }
    }
}

fn direction(key: KeyCode) -> Option<Direction> {
    match key {
        KeyCode::Up | KeyCode::Char('w') => Some(Direction::North),
        KeyCode::Left | KeyCode::Char('a') => Some(Direction::West),
        KeyCode::Down | KeyCode::Char('s') => Some(Direction::South),
        KeyCode::Right | KeyCode::Char('d') => Some(Direction::East),
        _ => None,
    }
}
