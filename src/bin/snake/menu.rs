//! Choosing a mode: with the arrows in a terminal, and by its number from a script.

use crate::show::Mode;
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
/// Scripts rely on any higher number to quit.
const SCRIPTED_ENTRIES: usize = 5;
const TITLE: [&str; 3] = ["╔═╗ ╔╗╔ ╔═╗ ╦╔═ ╔═╗", "╚═╗ ║║║ ╠═╣ ╠╩╗ ╠╣ ", "╚═╝ ╝╚╝ ╩ ╩ ╩ ╩ ╚═╝"];
const SIZE: [u16; 2] = [54, 18];

pub struct Menu {
    selected: usize,
    /// Why the selected mode could not start.
    pub refusal: Option<String>,
}

fn place(mode: Mode) -> usize {
    ENTRIES.iter().position(|entry| entry.0 == mode).expect("every mode is listed")
}

pub fn title(mode: Mode) -> &'static str {
    ENTRIES[place(mode)].1
}

impl Menu {
    pub fn at(mode: Mode) -> Self {
        Self { selected: place(mode), refusal: None }
    }

    pub fn mode(&self) -> Mode {
        ENTRIES[self.selected].0
    }

    pub fn press(&mut self, key: KeyCode) {
        let selected = match key {
            KeyCode::Up | KeyCode::Char('w' | 'k') => self.selected + ENTRIES.len() - 1,
            KeyCode::Down | KeyCode::Char('s' | 'j') => self.selected + 1,
            KeyCode::Char(digit @ '1'..='7') => digit as usize - '1' as usize,
            _ => return,
        };
        *self = Self { selected: selected % ENTRIES.len(), refusal: None };
    }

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
        lines.extend([Line::default(), Line::from(self.refusal.as_deref().unwrap_or_default()).bold()]);
        let area = frame.area().centered(Constraint::Length(SIZE[0]), Constraint::Length(SIZE[1]));
        frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: false }), area);
    }
}

/// `None` is the choice to quit.
pub fn ask() -> io::Result<Option<Mode>> {
    let (mut out, mut entries) = (io::stdout(), (1..).zip(&ENTRIES[..SCRIPTED_ENTRIES]));
    entries.clone().try_for_each(|(number, (_, name, _))| writeln!(out, "{number}  {name}"))?;
    loop {
        write!(out, "Choose from 1 to {SCRIPTED_ENTRIES}; any other number quits: ")?;
        out.flush()?;
        let Some(answer) = io::stdin().lines().next().transpose()? else { return writeln!(out).map(|()| None) };
        if let Ok(number) = answer.trim().parse::<f64>() {
            return Ok(entries.find(|&(place, _)| f64::from(place) == number).map(|(_, entry)| entry.0));
        }
    }
}
