//! A line of text that the user types, and what it means once they press Enter. `tui_input` does the editing.

use super::species_edits::{change_species, rename_species};
use crate::rectangles::{Cell, parse_coordinate};
use crate::viewer::messages::Command;
use anyhow::{Context, Result};
use lifeleap::{Mask, parse_counts, parse_steps};
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use std::path::PathBuf;
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

/// The most characters that one paste adds to a prompt, which is enough for any path.
const MAX_PASTED_CHARACTERS: usize = 4096;

/// What a prompt asks for. A variant with a number asks about the species with that index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Generation,
    Position,
    Rule,
    Grid,
    Open,
    Save,
    Name(usize),
    Survival(usize),
    Birth(usize),
    Colour(usize),
    Neighbourhood(usize),
}

/// What the text of a finished prompt asks for.
pub enum Answer {
    /// Send this command to the document.
    Send(Command),
    /// Move the cursor and the camera to this cell.
    GoTo(Cell),
}

/// A line that is being typed.
pub struct Prompt {
    purpose: Purpose,
    /// The text, and the cursor within it.
    pub input: Input,
    /// Whether the text is still the untouched suggestion, which typing or pasting replaces.
    pub is_suggestion: bool,
}

impl Prompt {
    pub fn new(purpose: Purpose, suggestion: impl ToString) -> Self {
        Self { purpose, input: Input::new(suggestion.to_string()), is_suggestion: true }
    }

    /// Returns the words that are shown before the text.
    pub fn label(&self) -> &'static str {
        match self.purpose {
            Purpose::Generation => "Go to generation (or +N, -N)",
            Purpose::Position => "Go to x,y",
            Purpose::Rule => "Rule, or grid (such as B36/S23:T80,60, or 80x60)",
            Purpose::Grid => "Grid (such as 80x60, :T80,60, :P80,60 or plane)",
            Purpose::Open => "Open a file or an apgcode",
            Purpose::Name(_) => "Name",
            Purpose::Save => "Save as (.rle, .mc, .png or another format)",
            Purpose::Survival(_) => "Survives on (such as 2 3, or 2-5)",
            Purpose::Birth(_) => "Is born on (such as 3 6, or 3-4)",
            Purpose::Colour(_) => "Colour (#rrggbb)",
            Purpose::Neighbourhood(_) => "Neighbourhood (moore, von neumann, cross, x or diamond; then a range)",
        }
    }

    /// Edits the line by one key. Any key but a character keeps the suggestion, as text to edit.
    pub fn edit(&mut self, key: KeyEvent) {
        let request = match key.code {
            // The crate would ignore these two under some modifiers, such as Alt with a letter or Shift with Backspace.
            KeyCode::Char(letter) if !key.modifiers.contains(KeyModifiers::CONTROL) => {
                Some(InputRequest::InsertChar(letter))
            }
            KeyCode::Backspace => Some(InputRequest::DeletePrevChar),
            _ => to_input_request(&Event::Key(key)),
        };
        if std::mem::take(&mut self.is_suggestion) && matches!(request, Some(InputRequest::InsertChar(_))) {
            self.input.reset();
        }
        if let Some(request) = request {
            self.input.handle(request);
        }
    }

    /// Inserts the first line of `text` at the cursor, without its control characters. It never ends the prompt.
    pub fn paste(&mut self, text: &str) {
        if std::mem::take(&mut self.is_suggestion) {
            self.input.reset();
        }
        let line = text.trim().split(['\r', '\n']).next().unwrap_or_default();
        for letter in line.chars().filter(|letter| !letter.is_control()).take(MAX_PASTED_CHARACTERS) {
            self.input.handle(InputRequest::InsertChar(letter));
        }
    }

    /// Parses the text as what the prompt asked for. An error is a message for the user.
    pub fn answer(&self) -> Result<Answer> {
        let text = self.input.value().trim();
        Ok(Answer::Send(match self.purpose {
            Purpose::Position => return parse_cell(text).map(Answer::GoTo),
            Purpose::Generation => match text.replace(',', "").split_at_checked(1) {
                Some(("+", steps)) => Command::Step(parse_steps(steps)?),
                Some(("-", steps)) => Command::StepBack(parse_steps(steps)?),
                _ => Command::GoTo(parse_steps(&text.replace(',', ""))?),
            },
            Purpose::Open => Command::Open { path: parse_path(text)?, may_lose_edits: false },
            Purpose::Save => Command::Save(parse_path(text)?),
            Purpose::Rule | Purpose::Grid => Command::SetRule(text.into()),
            Purpose::Name(index) => rename_species(index, text.into()),
            Purpose::Survival(index) => {
                parse_counts(text).map(|counts| change_species(index, |species| species.survival = counts))?
            }
            Purpose::Birth(index) => {
                parse_counts(text).map(|counts| change_species(index, |species| species.birth = counts))?
            }
            Purpose::Neighbourhood(index) => {
                text.parse().map(|mask: Mask| change_species(index, move |species| species.neighbourhood = mask))?
            }
            Purpose::Colour(index) => {
                // At a prompt the # need not be typed.
                let colour = lifeleap::parse_colour(&format!("#{}", text.trim_start_matches('#')))?;
                change_species(index, move |species| species.colour = colour)
            }
        }))
    }
}

/// Parses a file's name. It does two of a shell's jobs: it removes the quotes that a terminal may put round a file
/// that is dragged onto it, and it reads `~/` as the home folder.
fn parse_path(text: &str) -> Result<PathBuf> {
    let text = ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text);
    anyhow::ensure!(!["", "-"].contains(&text), "give a file's name");
    Ok(text.strip_prefix("~/").zip(std::env::home_dir()).map_or(text.into(), |(rest, home)| home.join(rest)))
}

/// Parses a column and a row, such as `100,-20` or `(3 4)`.
fn parse_cell(text: &str) -> Result<Cell> {
    let words = text.split([',', ' ', '(', ')']).filter(|word| !word.is_empty());
    let [x, y] = Vec::from_iter(words).try_into().ok().context("give a column and a row, such as 100,-20")?;
    Ok([parse_coordinate(x)?, parse_coordinate(y)?])
}
