//! Choosing a mode: with the arrows in a terminal, and by its number from a script.

use crate::modes::Mode;
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Constraint;
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};
use std::io::{self, Write};

/// Each mode, its name, and what it does.
const ENTRIES: [(Mode, &str, &str); 7] = [
    (Mode::Play, "Play", "steer with the arrows"),
    (Mode::Shortest, "Show the shortest path", "a breadth-first search"),
    (Mode::Longest, "Show the longest path", "a path, stretched"),
    (Mode::Hamilton, "Hamiltonian cycle", "always wins, slowly"),
    (Mode::Ai, "AI", "greedy, and seldom wins"),
    (Mode::Shortcut, "Cycle with shortcuts", "always wins, sooner"),
    (Mode::Repair, "Cycle with repairs", "always wins, soonest"),
];
/// How many entries the menu has outside a terminal. Scripts rely on any higher number to quit, so this cannot grow.
const SCRIPTED_ENTRIES: usize = 5;
const TITLE: [&str; 3] = ["╔═╗ ╔╗╔ ╔═╗ ╦╔═ ╔═╗", "╚═╗ ║║║ ╠═╣ ╠╩╗ ╠╣ ", "╚═╝ ╝╚╝ ╩ ╩ ╩ ╩ ╚═╝"];
/// The columns and rows that the menu takes.
const SIZE: [u16; 2] = [54, 18];

/// The menu that is shown in a terminal.
pub struct Menu {
    /// The index in [`ENTRIES`] of the highlighted mode.
    selected: usize,
    /// Why the selected mode could not start.
    pub error: Option<String>,
}

/// Returns the index of `mode` in [`ENTRIES`].
fn index_of(mode: Mode) -> usize {
    ENTRIES.iter().position(|entry| entry.0 == mode).expect("every mode is listed")
}

/// Returns the name that the menu gives `mode`.
pub fn title(mode: Mode) -> &'static str {
    ENTRIES[index_of(mode)].1
}

impl Menu {
    /// Makes a menu with `mode` highlighted.
    pub fn at(mode: Mode) -> Self {
        Self { selected: index_of(mode), error: None }
    }

    /// Returns the highlighted mode.
    pub fn mode(&self) -> Mode {
        ENTRIES[self.selected].0
    }

    /// Moves the highlight, if `key` is one for up or down, or is an entry's number.
    pub fn press(&mut self, key: KeyCode) {
        let selected = match key {
            KeyCode::Up | KeyCode::Char('w' | 'k') => self.selected + ENTRIES.len() - 1,
            KeyCode::Down | KeyCode::Char('s' | 'j') => self.selected + 1,
            KeyCode::Char(digit @ '1'..='7') => digit as usize - '1' as usize,
            _ => return,
        };
        *self = Self { selected: selected % ENTRIES.len(), error: None };
    }

    /// Draws the menu in the middle of the screen. `best` is the player's best length, if they have finished a game.
    pub fn draw(&self, frame: &mut Frame, best: Option<usize>, has_colour: bool) {
        let green = if has_colour { Color::Green } else { Color::Reset };
        let entry = |(index, (_, name, purpose)): (usize, (Mode, &str, &str))| {
            let line = Line::from(format!(" {}  {name:<24} {purpose:<24}", index + 1));
            if index == self.selected { line.reversed() } else { line }
        };
        let mut lines = TITLE.map(|line| Line::from(line).fg(green).centered()).to_vec();
        lines.push(Line::from(best.map(|best| format!("Best length {best}")).unwrap_or_default()).centered());
        lines.extend(ENTRIES.into_iter().enumerate().map(entry));
        lines.extend([Line::default(), Line::from("Up and Down choose, Enter starts, Esc ends").centered()]);
        lines.extend([Line::default(), Line::from(self.error.as_deref().unwrap_or_default()).bold()]);
        let area = frame.area().centered(Constraint::Length(SIZE[0]), Constraint::Length(SIZE[1]));
        frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }), area);
    }
}

/// Prints a numbered menu and reads a number from standard input, for use outside a terminal. Returns `None` for the
/// choice to quit, or at the end of the input.
pub fn ask() -> io::Result<Option<Mode>> {
    let (mut out, mut entries) = (io::stdout(), (1..).zip(&ENTRIES[..SCRIPTED_ENTRIES]));
    entries.clone().try_for_each(|(number, (_, name, _))| writeln!(out, "{number}  {name}"))?;
    loop {
        write!(out, "Choose from 1 to {SCRIPTED_ENTRIES}; any other number quits: ")?;
        out.flush()?;
        let Some(answer) = io::stdin().lines().next().transpose()? else { return writeln!(out).map(|()| None) };
        if let Ok(number) = answer.trim().parse::<f64>() {
            return Ok(entries.find(|&(index, _)| f64::from(index) == number).map(|(_, entry)| entry.0));
        }
    }
}
