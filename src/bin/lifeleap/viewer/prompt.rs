//! A line of text that the user types, and what it is for.

use super::messages::Command;
use super::species_editor::{change, rename};
use crate::boxes::{Cell, parse_coordinate};
use anyhow::{Context, Result};
use lifeleap::{Mask, parse_counts, parse_steps};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::path::PathBuf;

const LONGEST_PASTE: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Generation,
    Place,
    Rule,
    Grid,
    Open,
    File,
    /// These are about the species at a place in the list.
    Name(usize),
    Survival(usize),
    Birth(usize),
    Colour(usize),
    Preset(usize),
}

pub enum Answer {
    Send(Command),
    Place(Cell),
}

pub struct Prompt {
    pub question: Purpose,
    pub text: String,
    /// Whether the text is still the suggestion, which typing replaces.
    pub is_fresh: bool,
}

impl Prompt {
    pub fn new(question: Purpose, suggestion: impl ToString) -> Self {
        Self { question, text: suggestion.to_string(), is_fresh: true }
    }

    pub fn label(&self) -> &'static str {
        match self.question {
            Purpose::Generation => "Go to generation (or +N, -N)",
            Purpose::Place => "Go to x,y",
            Purpose::Rule => "Rule, or grid (such as B36/S23:T80,60, or 80x60)",
            Purpose::Grid => "Grid (such as 80x60, :T80,60, :P80,60 or plane)",
            Purpose::Open => "Open a file or an apgcode",
            Purpose::Name(_) => "Name",
            Purpose::File => "Save as (.rle .mc .cells .lif .life .in .toml .png .gif)",
            Purpose::Survival(_) => "Survives on (such as 2 3, or 2-5)",
            Purpose::Birth(_) => "Is born on (such as 3 6, or 3-4)",
            Purpose::Colour(_) => "Colour (#rrggbb)",
            Purpose::Preset(_) => "Neighbourhood (moore, von neumann, cross, x or diamond; then a range)",
        }
    }

    pub fn edit(&mut self, key: KeyEvent) {
        let is_fresh = std::mem::take(&mut self.is_fresh);
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('u'), true) => self.text.clear(),
            (KeyCode::Char(letter), false) if is_fresh => self.text = letter.into(),
            (KeyCode::Char(letter), false) => self.text.push(letter),
            (KeyCode::Backspace, _) => drop(self.text.pop()),
            _ => {}
        }
    }

    /// Takes the first line of some text, as if it had been typed, and does not end the prompt.
    pub fn paste(&mut self, text: &str) {
        if std::mem::take(&mut self.is_fresh) {
            self.text.clear();
        }
        let line = text.trim().split(['\r', '\n']).next().unwrap_or_default();
        self.text.extend(line.chars().filter(|letter| !letter.is_control()).take(LONGEST_PASTE));
    }

    pub fn answer(&self) -> Result<Answer> {
        let text = self.text.trim();
        Ok(Answer::Send(match self.question {
            Purpose::Place => return cell(text).map(Answer::Place),
            Purpose::Generation => match text.replace(',', "").split_at_checked(1) {
                Some(("+", steps)) => Command::Step(parse_steps(steps)?),
                Some(("-", steps)) => Command::StepBack(parse_steps(steps)?),
                _ => Command::GoTo(parse_steps(&text.replace(',', ""))?),
            },
            Purpose::Open => Command::Open { path: path(text)?, may_lose_edits: false },
            Purpose::File => Command::Save(path(text)?),
            Purpose::Rule | Purpose::Grid => Command::SetRule(text.into()),
            Purpose::Name(index) => rename(index, text.into()),
            Purpose::Survival(index) => {
                parse_counts(text).map(|counts| change(index, |species| species.survival = counts))?
            }
            Purpose::Birth(index) => {
                parse_counts(text).map(|counts| change(index, |species| species.birth = counts))?
            }
            Purpose::Preset(index) => {
                text.parse().map(|mask: Mask| change(index, move |species| species.neighbourhood = mask))?
            }
            Purpose::Colour(index) => {
                // At a prompt the # need not be typed.
                let colour = lifeleap::parse_colour(&format!("#{}", text.trim_start_matches('#')))?;
                change(index, move |species| species.colour = colour)
            }
        }))
    }
}

/// A file that is dragged onto a terminal may come in quotes, and no shell is here to read `~`.
fn path(text: &str) -> Result<PathBuf> {
    let text = ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text);
    anyhow::ensure!(!["", "-"].contains(&text), "give a file's name");
    Ok(text.strip_prefix("~/").zip(std::env::home_dir()).map_or(text.into(), |(rest, home)| home.join(rest)))
}

fn cell(text: &str) -> Result<Cell> {
    let words = text.split([',', ' ', '(', ')']).filter(|word| !word.is_empty());
    let [x, y] = Vec::from_iter(words).try_into().ok().context("give a column and a row, such as 100,-20")?;
    Ok([parse_coordinate(x)?, parse_coordinate(y)?])
}
